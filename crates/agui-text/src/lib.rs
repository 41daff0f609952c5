//! Renders agui's slots as plain text, for terminals, chat bots and tests.
//!
//! It lays out the tree that a page shows, so every kind of block reads here as it does there.
//!
//! ```
//! use agui_protocol::{Block, Content};
//!
//! let answer = Content::Markdown("Risk is **low**:\n\n* cash\n* [debt](https://example.com)".into());
//! let text = agui_text::Text::default().block(&Block::new("b1".into(), answer, "run-1".into()));
//! assert_eq!(text, "Risk is low:\n\n- cash\n- debt (https://example.com)");
//! ```

mod control;
mod flow;
mod html;
mod layout;
mod table;
mod unfold;

use std::rc::Rc;

use agui_protocol::{Block, Content, Slot, SlotName, Snapshot, a2ui::Platform};
pub use agui_view::Language;
use agui_view::{Address, Settings, SlotView, widget::Host};
use serde_json::Value;

use self::{flow::indent, layout::Layout};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/recordings.md")]
struct Manual;

type Rows = dyn Fn(&Value) -> Option<Value>;

/// The renderer. What it gives is safe to print: see [`printable`].
#[derive(Clone, Default)]
pub struct Text {
    language: Language,
    rows: Option<Rc<Rows>>,
}

impl Text {
    /// Sets the language of labels such as "Done". The default is English.
    #[must_use]
    pub fn language(self, language: Language) -> Self {
        Self { language, ..self }
    }

    /// Supplies the rows behind `dataRef`s. `answer` is given `{ref, offset, limit}`, and gives
    /// `{rows, total}`. Without rows, such a table or chart reads "Loading…".
    ///
    /// ```
    /// use agui_protocol::{Block, Op, Slot};
    /// use serde_json::json;
    ///
    /// let table = json!({ "type": "data-table", "props": { "dataRef": "orders" } });
    /// let content = serde_json::from_value(json!({ "format": "component", "content": table }))?;
    /// let mut slot = Slot::default();
    /// slot.apply(&Op::Replace { block: Block::new("b1".into(), content, "run-1".into()).into() });
    ///
    /// let rows = |_: &_| Some(json!({ "rows": [{ "city": "Oslo" }], "total": 1 }));
    /// assert!(agui_text::Text::default().rows(rows).slot(&slot).contains("Oslo"));
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    #[must_use]
    pub fn rows(self, answer: impl Fn(&Value) -> Option<Value> + 'static) -> Self {
        Self { rows: Some(Rc::new(answer)), ..self }
    }

    /// The blocks that show, an empty line apart.
    pub fn slot(&self, slot: &Slot) -> String {
        let texts = slot.blocks().filter(|block| block.is_shown()).map(|block| self.block(block));
        texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    /// One block, with no line break at its end.
    pub fn block(&self, block: &Block) -> String {
        let lines = |text: &str| printable(text).lines().map(Into::into).collect();
        let lines = match &block.content {
            Content::Plain(text) => lines(text),
            Content::Prompt(text) => indent("> ", "> ", lines(text)),
            Content::Reasoning(text) => {
                let label = self.language.pick("Reasoning:", "思考过程：").into();
                [vec![label], indent("  ", "  ", lines(text))].concat()
            }
            _ => self.lay_out(block),
        };
        printable(&lines.join("\n"))
    }

    fn lay_out(&self, block: &Block) -> Vec<String> {
        let slot = Slot::from(Snapshot { seq: 1, blocks: vec![unfold::block(block).into()] });
        let settings = Settings { language: self.language, ..Settings::default() };
        let view = SlotView::new(SlotName::runs(), Address::default(), settings);
        let tree = view.with_host(Rc::new(self.clone())).render(&slot);
        Layout::new(self.language).lines(&[tree])
    }
}

impl Platform for Text {
    fn matches(&self, _: &str, _: &str) -> Option<bool> {
        None
    }
}

impl Host for Text {
    fn prefetched(&self, _: &str, query: &Value) -> Option<Value> {
        self.rows.as_ref()?(query)
    }
}

/// Makes untrusted text safe for a terminal. Line breaks become `\n`, and tabs stay. Every other
/// control character, and each that reorders the text around it, becomes `�`.
///
/// ```
/// assert_eq!(agui_text::printable("a\x1b[2J\r\nb"), "a�[2J\nb");
/// ```
pub fn printable(text: &str) -> String {
    let harmless = |letter| match letter {
        '\n' | '\r' | '\u{2028}' | '\u{2029}' => '\n',
        '\t' => letter,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if letter.is_control() => char::REPLACEMENT_CHARACTER,
        _ => letter,
    };
    text.replace("\r\n", "\n").chars().map(harmless).collect()
}
