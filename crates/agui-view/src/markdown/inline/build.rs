//! Turns the tokens of a run of inline text into nodes.

use super::{
    address,
    parse::{Kind, Marks, Parser},
    target::Target,
};
use crate::{
    markdown::{key, view::Lookup},
    markup::{Element, Node, el},
};

/// Syntax nested deeper than this adds no element, so that no input can overflow the stack.
const MAX_DEPTH: usize = 16;

/// Renders `text`, which follows the character `after`. If it is `growing`, its end is repaired.
pub fn render(
    text: &str,
    after: Option<char>,
    growing: bool,
    lookup: &mut Lookup<'_>,
) -> Vec<Node> {
    let mut parser = Parser::new(text, after, growing);
    parser.finish(&mut |label| lookup.definition(key::link(label)).cloned());
    let mut builder =
        Builder { current: el("span"), outer: Vec::new(), text: String::new(), image: None };
    let mut at = 0;
    for token in &parser.tokens {
        builder.text.push_str(&text[at..token.start]);
        builder.token(&token.kind, &text[token.start..token.end], &parser.runs, lookup);
        at = token.end;
    }
    builder.text.push_str(&parser.read()[at..]);
    while !builder.outer.is_empty() {
        builder.end(lookup);
    }
    builder.flush();
    std::mem::take(&mut builder.current.children)
}

struct Builder<'a> {
    current: Element,
    /// For each open emphasis, link or image, the element around it, or `None` if it made none.
    outer: Vec<Option<Element>>,
    /// Text for the current element, gathered so that it becomes one node.
    text: String,
    /// The image whose description is being read, and its depth.
    image: Option<(&'a Target, usize)>,
}

impl<'a> Builder<'a> {
    fn token(&mut self, kind: &'a Kind<'_>, source: &str, runs: &[Marks], lookup: &mut Lookup<'_>) {
        let in_image = self.image.is_some();
        match kind {
            Kind::Source => self.text.push_str(source),
            Kind::Nothing => {}
            Kind::Space => self.text.push(' '),
            Kind::Text(text) => self.text.push_str(text),
            Kind::Marks(run) => {
                let Marks { closes, left, opens, .. } = &runs[*run];
                (0..*closes).for_each(|_| self.end(lookup));
                self.text.push_str(&source[..*left]);
                opens.iter().rev().for_each(|tag| self.start(Some(el(tag))));
            }
            Kind::Link(Target { url, title }) => self.start(self.link(url, title)),
            Kind::Image(target) => {
                if !in_image {
                    self.flush();
                    self.image = Some((target, self.outer.len()));
                }
                self.start(None);
            }
            Kind::End => self.end(lookup),
            // A description is plain text.
            Kind::Break if in_image => self.text.push(' '),
            Kind::Code(text) | Kind::Address { address: text, .. } if in_image => {
                self.text.push_str(text);
            }
            _ if in_image => self.text.push_str(source),
            Kind::Break => self.push(el("br")),
            Kind::Code(code) => self.push(code_span(code)),
            Kind::Formula(formula) => {
                self.push(lookup.inline_formula(formula.tex, formula.display, formula.closed));
            }
            Kind::Address { scheme, address } => {
                self.push_link(&[*scheme, address].concat(), "", address);
            }
            Kind::Footnote(label) => match lookup.footnote_reference(label, self.in_link()) {
                Some(reference) => self.push(reference),
                None => self.text.push_str(source),
            },
        }
    }

    fn start(&mut self, element: Option<Element>) {
        let element = element.filter(|_| self.image.is_none() && self.outer.len() <= MAX_DEPTH);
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
        } else if let Some((image, _)) = self.image.take_if(|(_, at)| *at == self.outer.len()) {
            self.finish_image(image, lookup);
        }
    }

    fn finish_image(&mut self, Target { url, title }: &Target, lookup: &Lookup<'_>) {
        let (alt, settings) = (std::mem::take(&mut self.text), lookup.cx.settings);
        if settings.media.allows(url) {
            let image = el("img").attr("loading", "lazy").attr("referrerpolicy", "no-referrer");
            self.push(titled(image.attr("src", url.as_str()).attr("alt", alt), title));
        } else {
            let words =
                if alt.is_empty() { settings.language.pick("Image", "图片") } else { &alt };
            self.push_link(url, title, words);
        }
    }

    fn in_link(&self) -> bool {
        let mut outer = self.outer.iter().take(MAX_DEPTH + 1).flatten();
        self.current.tag == "a" || outer.any(|open| open.tag == "a")
    }

    /// An empty link, if `url` is safe and HTML allows a link here.
    fn link(&self, url: &str, title: &str) -> Option<Element> {
        (address::is_safe(url) && !self.in_link()).then(|| {
            titled(el("a").attr("href", url), title)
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

fn titled(element: Element, title: &str) -> Element {
    element.attr_if("title", Some(title).filter(|title| !title.is_empty()))
}

fn code_span(source: &str) -> Element {
    let code = source.replace('\n', " ");
    let unpadded = code.strip_circumfix(' ', ' ');
    el("code").text(unpadded.filter(|code| !code.trim().is_empty()).unwrap_or(&code))
}
