//! A dry run of the HTML parser that builds no tree. It stops at input that would make the real
//! run slow, and tells what state the input leaves the parser in.

use std::{borrow::Cow, cell::Cell, rc::Rc};

use html5ever::{
    Attribute, QualName, TokenizerResult, local_name, ns,
    tendril::StrTendril,
    tokenizer::{BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer},
    tree_builder::{
        ElementFlags, NodeOrText, QuirksMode, Tracer, TreeBuilder, TreeSink, create_element,
    },
};

use super::HtmlError;

pub const MAX_BYTES: usize = 4 << 20;
/// An open formatting element, such as `<b>`, counts twice: the parser keeps it in two lists.
pub const MAX_DEPTH: usize = 200;
pub const MAX_ATTRIBUTES: usize = 100;
/// The tokenizer is quadratic in the attributes of a tag, which it reveals only at the tag's end.
/// Until then, each space or parse error is taken to start one.
const MAX_GAPS: usize = 10_000;
/// Each tag may make the parser visit all open elements and their attributes.
const MAX_VISITS: usize = 10_000_000;
/// Unclosed formatting is copied into every later paragraph, so a tree can outgrow its source.
const MAX_GROWTH: usize = 4;
/// Each misnested `<object>` or the like leaves a marker in a list that the parser keeps scanning.
const MAX_MARKERS: usize = 1000;
/// How much is parsed between looks at the limits.
const STEP: usize = 1024;
/// The document, its root and the `<div>` that the fragment is parsed for.
const ALWAYS_HELD: usize = 3;

pub struct Survey {
    /// See [`super::Cleaned::settled`].
    pub settled: bool,
}

pub fn survey(source: &str) -> Result<Survey, HtmlError> {
    if source.len() > MAX_BYTES {
        return Err(HtmlError::TooLarge);
    }
    let tokenizer = Tokenizer::new(Meter::new(), Default::default());
    let meter = &tokenizer.sink;
    let mut rest = source;
    while !rest.is_empty() {
        let (step, tail) = rest.split_at(rest.floor_char_boundary(STEP));
        add(&meter.gaps, step.bytes().filter(u8::is_ascii_whitespace).count());
        feed(&tokenizer, step);
        meter.check(source.len())?;
        rest = tail;
    }
    // One more letter comes out as text only if no tag or comment is under way.
    meter.saw_text.set(false);
    feed(&tokenizer, "x");
    let at_top_level = meter.saw_text.get() && meter.held().elements.get() == ALWAYS_HELD;
    Ok(Survey { settled: at_top_level && !ends_inside_character(source) })
}

fn feed(tokenizer: &Tokenizer<Meter>, text: &str) {
    let input = BufferQueue::default();
    input.push_back(text.into());
    while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
}

/// Whether the end may be the first part of an entity or of a CRLF.
fn ends_inside_character(source: &str) -> bool {
    let before_name = source.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '#');
    before_name.ends_with('&') || source.ends_with('\r')
}

fn add(counter: &Cell<usize>, amount: usize) {
    counter.set(counter.get() + amount);
}

/// Passes tokens to the tree builder and counts what they cost.
struct Meter {
    builder: TreeBuilder<Rc<Element>, NoTree>,
    gaps: Cell<usize>,
    visits: Cell<usize>,
    deepest: Cell<usize>,
    most_attributes: Cell<usize>,
    saw_text: Cell<bool>,
}

impl Meter {
    /// Parses as ammonia does: a fragment inside a `<div>`.
    fn new() -> Self {
        let div = QualName::new(None, ns!(html), local_name!("div"));
        let document = Element { name: div.clone(), attributes: 0, holds_html: false };
        let sink = NoTree {
            document: Rc::new(document),
            bytes: 0.into(),
            merged: 0.into(),
            markers: 0.into(),
        };
        let context = create_element(&sink, div, Vec::new());
        Self {
            builder: TreeBuilder::new_for_fragment(sink, context, None, Default::default()),
            gaps: 0.into(),
            visits: 0.into(),
            deepest: 0.into(),
            most_attributes: 0.into(),
            saw_text: false.into(),
        }
    }

    fn held(&self) -> Held {
        let held = Held::default();
        self.builder.trace_handles(&held);
        held
    }

    fn check(&self, source_bytes: usize) -> Result<(), HtmlError> {
        let tree = &self.builder.sink;
        let attributes = self.most_attributes.get().max(tree.merged.get());
        let outgrown = tree.bytes.get() > MAX_GROWTH * source_bytes.max(16 * STEP);
        if self.deepest.get() > ALWAYS_HELD + MAX_DEPTH {
            Err(HtmlError::TooDeep)
        } else if attributes > MAX_ATTRIBUTES || self.gaps.get() > MAX_GAPS {
            Err(HtmlError::TooManyAttributes)
        } else if outgrown || self.visits.get() > MAX_VISITS || tree.markers.get() > MAX_MARKERS {
            Err(HtmlError::TooTangled)
        } else {
            Ok(())
        }
    }
}

impl TokenSink for Meter {
    type Handle = Rc<Element>;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<Self::Handle> {
        match &token {
            Token::ParseError(_) => add(&self.gaps, 1),
            _ => self.gaps.set(0),
        }
        self.saw_text.set(matches!(token, Token::CharacterTokens(_)));
        let Token::TagToken(tag) = &token else { return self.builder.process_token(token, line) };
        let attributes = tag.attrs.len();
        let result = self.builder.process_token(token, line);
        let held = self.held();
        self.most_attributes.update(|most| most.max(attributes));
        self.deepest.update(|deepest| deepest.max(held.elements.get()));
        add(&self.visits, held.elements.get() * (1 + attributes) + held.attributes.get());
        result
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

/// A count of what the parser remembers: open elements, formatting to reopen, and an open form.
#[derive(Default)]
struct Held {
    elements: Cell<usize>,
    attributes: Cell<usize>,
}

impl Tracer for Held {
    type Handle = Rc<Element>;

    fn trace_handle(&self, element: &Rc<Element>) {
        add(&self.elements, 1);
        add(&self.attributes, element.attributes);
    }
}

struct Element {
    name: QualName,
    attributes: usize,
    /// Whether this is a MathML annotation whose content is parsed as HTML.
    holds_html: bool,
}

/// Answers the tree builder's questions about elements and ignores where it puts them.
struct NoTree {
    document: Rc<Element>,
    /// Roughly how long the created elements' tags are.
    bytes: Cell<usize>,
    /// How many attributes repeated `<html>` tags have added to the root.
    merged: Cell<usize>,
    markers: Cell<usize>,
}

impl TreeSink for NoTree {
    type Handle = Rc<Element>;
    type Output = ();
    type ElemName<'a> = &'a QualName;

    fn create_element(
        &self,
        name: QualName,
        attributes: Vec<Attribute>,
        flags: ElementFlags,
    ) -> Rc<Element> {
        let lengths = attributes.iter().map(|it| it.name.local.len() + it.value.len());
        add(&self.bytes, "<>".len() + name.local.len() + lengths.sum::<usize>());
        if matches!(&*name.local, "applet" | "marquee" | "object" | "template") {
            add(&self.markers, 1);
        }
        let holds_html = flags.mathml_annotation_xml_integration_point;
        Rc::new(Element { name, attributes: attributes.len(), holds_html })
    }

    fn add_attrs_if_missing(&self, _: &Rc<Element>, attributes: Vec<Attribute>) {
        add(&self.merged, attributes.len());
    }

    fn elem_name<'a>(&'a self, element: &'a Rc<Element>) -> &'a QualName {
        &element.name
    }

    fn is_mathml_annotation_xml_integration_point(&self, element: &Rc<Element>) -> bool {
        element.holds_html
    }

    fn same_node(&self, a: &Rc<Element>, b: &Rc<Element>) -> bool {
        Rc::ptr_eq(a, b)
    }

    fn get_document(&self) -> Rc<Element> {
        self.document.clone()
    }

    fn get_template_contents(&self, _: &Rc<Element>) -> Rc<Element> {
        self.get_document()
    }

    fn create_comment(&self, _: StrTendril) -> Rc<Element> {
        self.get_document()
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Rc<Element> {
        self.get_document()
    }

    fn finish(self) {}
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn append(&self, _: &Rc<Element>, _: Child) {}
    fn append_before_sibling(&self, _: &Rc<Element>, _: Child) {}
    fn append_based_on_parent_node(&self, _: &Rc<Element>, _: &Rc<Element>, _: Child) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn remove_from_parent(&self, _: &Rc<Element>) {}
    fn reparent_children(&self, _: &Rc<Element>, _: &Rc<Element>) {}
}

type Child = NodeOrText<Rc<Element>>;
