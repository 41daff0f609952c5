//! Reads a block of HTML as a tree. The gateway has balanced it, so its tags are enough.

use std::cell::{Cell, RefCell};

use agui_view::markup::{Element, Node, el};
use html5ever::tokenizer::{
    BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer,
};

/// The tags that the layout tells apart. Any other is a `span`.
const TAGS: &str = "a article blockquote br caption dd del details div dl dt figcaption figure \
    footer h1 h2 h3 h4 h5 h6 header hr img li ol p pre s section summary sup table tbody td tfoot \
    th thead tr ul";
const EMPTY_TAGS: [&str; 5] = ["br", "col", "hr", "img", "wbr"];
/// The layout recurses, so deeper elements give only their text.
const DEEPEST: usize = 64;

pub fn parse(html: &str) -> Vec<Node> {
    let builder = Builder { open: vec![el("div")].into(), too_deep: 0.into() };
    let (tokenizer, input) = (Tokenizer::new(builder, Default::default()), BufferQueue::default());
    input.push_back(html.into());
    _ = tokenizer.feed(&input);
    tokenizer.end();
    let mut open = tokenizer.sink.open.take();
    while close(&mut open) {}
    open.remove(0).children.clone()
}

struct Builder {
    /// The root, and the elements that are open in it.
    open: RefCell<Vec<Element>>,
    too_deep: Cell<usize>,
}

impl TokenSink for Builder {
    type Handle = ();

    fn process_token(&self, token: Token, _: u64) -> TokenSinkResult<()> {
        let open = &mut *self.open.borrow_mut();
        match token {
            Token::CharacterTokens(text) => {
                let is_verbatim = open.iter().any(|element| element.tag == "pre");
                let space = |letter: char| letter.is_ascii_whitespace();
                let mut text =
                    if is_verbatim { text.to_string() } else { text.replace(space, " ") };
                while !is_verbatim && text.contains("  ") {
                    text = text.replace("  ", " ");
                }
                // Joining it to the text before would copy that again for each entity.
                open.iter_mut().last().into_iter().for_each(|parent| {
                    parent.children.push(Node::Text(text.as_str().into()));
                });
            }
            Token::TagToken(tag) => self.tag(&tag, open),
            _ => {}
        }
        TokenSinkResult::Continue
    }
}

impl Builder {
    fn tag(&self, tag: &Tag, open: &mut Vec<Element>) {
        let (is_empty, too_deep) = (EMPTY_TAGS.contains(&&*tag.name), self.too_deep.get());
        match tag.kind {
            TagKind::StartTag if is_empty => {
                open.push(element(tag));
                close(open);
            }
            TagKind::StartTag if open.len() > DEEPEST => self.too_deep.set(too_deep + 1),
            TagKind::StartTag => open.push(element(tag)),
            TagKind::EndTag if too_deep > 0 => self.too_deep.set(too_deep - 1),
            TagKind::EndTag => _ = close(open),
        }
    }
}

fn element(tag: &Tag) -> Element {
    let name = TAGS.split(' ').find(|it| *it == &*tag.name).unwrap_or("span");
    ["alt", "href", "start"].into_iter().fold(el(name), |element, name| {
        let given = tag.attrs.iter().find(|it| &*it.name.local == name);
        element.attr_if(name, given.map(|it| &*it.value))
    })
}

/// Closes the innermost element, unless that is the root.
fn close(open: &mut Vec<Element>) -> bool {
    let [.., parent, child] = &mut open[..] else { return false };
    parent.children.push(child.clone().into());
    open.pop().is_some()
}
