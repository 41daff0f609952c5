//! Turns the parser's events for a run of inline text into nodes.

use std::cell::RefCell;

use pulldown_cmark::{BrokenLink, Event, Options, Parser, Tag};

use super::{
    adapt::{ATOM, Adapter, Atom, GAP},
    address,
};
use crate::{
    markdown::{key, view::Lookup},
    markup::{Element, Node, el},
};

/// Emphasis nested deeper than this adds no element, so that no input can overflow the stack.
const MAX_DEPTH: usize = 16;

/// Renders `text`, which follows the character `after`. If it is `growing`, its end is repaired.
pub fn render(
    text: &str,
    after: Option<char>,
    growing: bool,
    lookup: &mut Lookup<'_>,
) -> Vec<Node> {
    let mut adapter = Adapter::new(text, after, growing);
    let adapted = adapter.finish();
    let atoms = Atoms(&adapter.atoms);
    let lookup = RefCell::new(lookup);
    let mut builder =
        Builder { atoms, current: el("span"), outer: Vec::new(), text: String::new(), image: None };

    if adapted.contains(['*', '_', '~', '[', '&', '\\']) {
        let resolve = |link: BrokenLink<'_>| {
            let target =
                lookup.borrow_mut().definition(key::link(&atoms.restore(&link.reference)))?;
            Some((target.url.clone().into(), target.title.clone().into()))
        };
        let options = Options::ENABLE_STRIKETHROUGH;
        for event in Parser::new_with_broken_link_callback(&adapted, options, Some(resolve)) {
            builder.event(event, &mut lookup.borrow_mut());
        }
    } else {
        builder.adapted_text(&adapted, &mut lookup.borrow_mut());
    }
    builder.flush();
    builder.current.children
}

#[derive(Clone, Copy)]
struct Atoms<'a>(&'a [(Atom<'a>, &'a str)]);

impl<'a> Atoms<'a> {
    /// Splits adapted text into its atoms and the text between them, each with its source.
    fn split(self, text: &'a str, each: &mut dyn FnMut(Atom<'a>, &'a str)) {
        for (index, part) in text.split(ATOM).enumerate() {
            let atom =
                part.parse().ok().filter(|_| index % 2 == 1).and_then(|n: usize| self.0.get(n));
            match atom {
                Some(&(atom, source)) => each(atom, source),
                None => part.split(GAP).for_each(|text| each(Atom::Text, text)),
            }
        }
    }

    fn restore(self, text: &'a str) -> String {
        let mut restored = String::new();
        self.split(text, &mut |_, source| restored.push_str(source));
        restored
    }
}

struct Builder<'a> {
    atoms: Atoms<'a>,
    current: Element,
    /// For each open tag, the element around it, or `None` if the tag made no element.
    outer: Vec<Option<Element>>,
    /// Text for the current element, gathered so that it becomes one node.
    text: String,
    image: Option<Image>,
}

/// An image whose description is being read.
struct Image {
    url: String,
    title: String,
    depth: usize,
}

impl Builder<'_> {
    fn event(&mut self, event: Event<'_>, lookup: &mut Lookup<'_>) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(_) => self.end(lookup),
            Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => {
                self.adapted_text(&text, lookup);
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>) {
        let element = match tag {
            _ if self.image.is_some() || self.outer.len() > MAX_DEPTH => None,
            Tag::Emphasis => Some(el("em")),
            Tag::Strong => Some(el("strong")),
            Tag::Strikethrough => Some(el("del")),
            Tag::Link { dest_url, title, .. } => {
                self.link(&self.atoms.restore(&dest_url), &self.atoms.restore(&title))
            }
            Tag::Image { dest_url, title, .. } => {
                self.flush();
                let (url, title) = (self.atoms.restore(&dest_url), self.atoms.restore(&title));
                self.image = Some(Image { url, title, depth: self.outer.len() });
                None
            }
            _ => None,
        };
        let outer = element.map(|element| {
            self.flush();
            std::mem::replace(&mut self.current, element)
        });
        self.outer.push(outer);
    }

    fn end(&mut self, lookup: &Lookup<'_>) {
        if let Some(Some(outer)) = self.outer.pop() {
            self.flush();
            let finished = std::mem::replace(&mut self.current, outer);
            self.push(finished);
        } else if let Some(image) = self.image.take_if(|image| image.depth == self.outer.len()) {
            self.finish_image(image, lookup);
        }
    }

    fn finish_image(&mut self, Image { url, title, .. }: Image, lookup: &Lookup<'_>) {
        let (alt, settings) = (std::mem::take(&mut self.text), lookup.cx.settings);
        if settings.media.allows(&url) {
            let image = el("img").attr("loading", "lazy").attr("referrerpolicy", "no-referrer");
            let title = Some(title).filter(|title| !title.is_empty());
            self.push(image.attr("src", url).attr("alt", alt).attr_if("title", title));
        } else {
            let words =
                if alt.is_empty() { settings.language.pick("Image", "图片") } else { &alt };
            self.push_link(&url, &title, words);
        }
    }

    fn adapted_text(&mut self, text: &str, lookup: &mut Lookup<'_>) {
        let atoms = self.atoms;
        atoms.split(text, &mut |atom, source| match atom {
            Atom::Code(code) if self.image.is_some() => self.text.push_str(code),
            _ if self.image.is_some() => self.text.push_str(source),
            Atom::Text => self.text.push_str(source),
            Atom::Break => self.push(el("br")),
            Atom::Code(code) => self.push(code_span(code)),
            Atom::Formula(formula) => {
                self.push(lookup.inline_formula(formula.tex, formula.display, formula.closed));
            }
            Atom::Address { scheme, address } => {
                self.push_link(&[scheme, address].concat(), "", address);
            }
            Atom::Footnote(label) => match lookup.footnote_reference(label, self.in_link()) {
                Some(reference) => self.push(reference),
                None => self.text.push_str(source),
            },
        });
    }

    fn in_link(&self) -> bool {
        self.outer
            .iter()
            .take(MAX_DEPTH + 1)
            .flatten()
            .chain([&self.current])
            .any(|open| open.tag == "a")
    }

    /// An empty link, if `url` is safe and HTML allows a link here.
    fn link(&self, url: &str, title: &str) -> Option<Element> {
        (address::is_safe(url) && !self.in_link()).then(|| {
            el("a")
                .attr("href", url)
                .attr_if("title", Some(title).filter(|title| !title.is_empty()))
                .attr("target", "_blank")
                .attr("rel", "noopener noreferrer nofollow")
        })
    }

    fn push_link(&mut self, url: &str, title: &str, words: &str) {
        match self.link(url, title) {
            Some(link) => self.push(link.text(words)),
            None => self.text.push_str(words),
        }
    }

    fn push(&mut self, element: Element) {
        self.flush();
        self.current.push(element.into());
    }

    fn flush(&mut self) {
        if !self.text.is_empty() {
            self.current.push(Node::Text(self.text.as_str().into()));
            self.text.clear();
        }
    }
}

fn code_span(source: &str) -> Element {
    let code = source.replace('\n', " ");
    let unpadded = code.strip_prefix(' ').and_then(|code| code.strip_suffix(' '));
    el("code").text(unpadded.filter(|code| !code.trim().is_empty()).unwrap_or(&code))
}
