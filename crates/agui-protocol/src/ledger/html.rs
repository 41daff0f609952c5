//! Streams HTML through the cleaner.
//!
//! A piece may end inside a tag, so pieces cannot be cleaned one by one. The ledger keeps the source
//! since the last point where nothing was open, cleans that as a whole, and sends readers only what
//! differs from before. The source itself never leaves the gateway.

use serde::{Deserialize, Serialize};

use super::{Ledger, commit::Note, transaction::Transaction};
use crate::{
    Code, Content, Fault, Id, Millis, SlotName,
    push::{Change, Payload, Write},
};

/// Open HTML up to this size is cleaned again for each piece.
const CHEAP_BYTES: usize = 2 << 10;

/// Cleans HTML, or says why it will not.
pub type CleanHtml = Box<dyn Fn(&str) -> Result<Cleaned, String> + Send + Sync>;

/// HTML that is safe to show.
pub struct Cleaned {
    /// The HTML.
    pub html: String,
    /// Whether the source ended with nothing open, so that what follows can be cleaned by itself.
    pub settled: bool,
}

/// The part of an HTML block that later pieces can still change.
#[derive(Clone, Default)]
pub(super) struct OpenHtml {
    /// Where in the block's text it starts.
    start: usize,
    source: String,
}

/// Makes the open part start at `start`, and its source the first `keep` bytes and then `more`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct HtmlStep {
    start: usize,
    keep: usize,
    pub more: String,
}

impl OpenHtml {
    /// The step that brings it about from nothing.
    pub fn step(&self) -> HtmlStep {
        HtmlStep { start: self.start, keep: 0, more: self.source.clone() }
    }
}

impl Transaction<'_> {
    pub(super) fn start_html(
        &mut self,
        slot: &SlotName,
        id: &Id,
        more: &str,
    ) -> Result<Content, Fault> {
        self.clean(slot, id, OpenHtml::default(), more).map(Content::Html)
    }

    /// Gives how much of the block's text to keep, if not all, and what to add to that.
    pub(super) fn continue_html(
        &mut self,
        slot: &SlotName,
        id: &Id,
        more: &str,
    ) -> Result<(Option<usize>, Content), Fault> {
        let text = |ledger: &Ledger| ledger.block(slot, id)?.content.text().map(str::len);
        let length = text(self.ledger).unwrap_or(0);
        let open = self.open(slot, id).filter(|open| !open.source.is_empty()).cloned();
        let open = open.unwrap_or(OpenHtml { start: length, source: String::new() });
        let start = open.start;
        let html = self.clean(slot, id, open, more)?;

        let shown =
            self.ledger.block(slot, id).and_then(|block| block.content.text()?.get(start..));
        let same = html.bytes().zip(shown.unwrap_or_default().bytes()).take_while(|(a, b)| a == b);
        let same = html.floor_char_boundary(same.count());
        Ok((Some(start + same).filter(|keep| *keep < length), Content::Html(html[same..].into())))
    }

    /// How many bytes of the pieces that follow in a push to join to this one. Cleaning a long table
    /// again for each row would take quadratic time, so its open part doubles between cleanings.
    pub(super) fn html_appetite(&self, payload: &Payload) -> usize {
        let open = html_append(payload).and_then(|(write, _)| {
            let slot = write.slot.as_ref()?;
            let last = || Some(&self.ledger.slots.get(slot)?.blocks().next_back()?.id);
            self.open(slot, write.id.as_ref().or_else(last)?)
        });
        open.map_or(0, |open| open.source.len().saturating_sub(CHEAP_BYTES))
    }

    fn open(&self, slot: &SlotName, id: &Id) -> Option<&OpenHtml> {
        let key = (slot.clone(), id.clone());
        self.open_html.get(&key).or_else(|| self.ledger.open_html.get(&key))
    }

    fn clean(
        &mut self,
        slot: &SlotName,
        id: &Id,
        mut open: OpenHtml,
        more: &str,
    ) -> Result<String, Fault> {
        let (rules, keep) = (&self.ledger.rules, open.source.len());
        let refuse = |message| Code::TooLarge.because(message).in_field("content");
        let limit = rules.limits.html_bytes;
        if keep + more.len() > limit {
            let fix = "send it as several appends, each of whole elements";
            return Err(refuse(format!("over the limit of {limit} bytes of HTML at once; {fix}")));
        }
        open.source.push_str(more);
        let Cleaned { html, settled } = (rules.clean_html)(&open.source).map_err(refuse)?;

        let step = match settled {
            true => HtmlStep::default(),
            false => HtmlStep { start: open.start, keep, more: more.into() },
        };
        if !settled || self.open(slot, id).is_some() {
            self.note(Note::Html { slot: slot.clone(), id: id.clone(), step });
            let open = if settled { OpenHtml::default() } else { open };
            self.open_html.insert((slot.clone(), id.clone()), open);
        }
        Ok(html)
    }
}

/// Adds `next` to `payload` if both append HTML to the same block, and it fits in `room` bytes.
pub(super) fn join_html(payload: &mut Payload, next: &Payload, room: usize) -> bool {
    let (Payload::Write(write), Some((next, more))) = (payload, html_append(next)) else {
        return false;
    };
    let same_block = (&write.slot, &write.id) == (&next.slot, &next.id);
    match &mut write.change {
        Change::Append(Content::Html(source))
            if same_block && next.depends_on.is_empty() && source.len() + more.len() <= room =>
        {
            source.push_str(more);
            true
        }
        _ => false,
    }
}

fn html_append(payload: &Payload) -> Option<(&Write, &str)> {
    let Payload::Write(write) = payload else { return None };
    let Change::Append(Content::Html(source)) = &write.change else { return None };
    Some((write, source))
}

impl Ledger {
    pub(super) fn note_html(&mut self, slot: &SlotName, id: &Id, step: &HtmlStep) {
        let key = (slot.clone(), id.clone());
        let mut source = self.open_html.remove(&key).unwrap_or_default().source;
        self.bytes -= source.len();
        source.truncate(source.floor_char_boundary(step.keep));
        source.push_str(&step.more);
        self.bytes += source.len();
        if !source.is_empty() {
            self.open_html.insert(key, OpenHtml { start: step.start, source });
        }
    }

    /// Forgets the source of blocks that have been deleted or replaced. That is stored, or a restart
    /// would bring the source back for a later block with the same id.
    pub(super) fn forget_html(&mut self, now: Millis) {
        let is_gone = |(slot, id): &&(SlotName, Id)| {
            !self.block(slot, id).is_some_and(|block| matches!(block.content, Content::Html(_)))
        };
        for (slot, id) in self.open_html.keys().filter(is_gone).cloned().collect::<Vec<_>>() {
            self.log_note(Note::Html { slot, id, step: HtmlStep::default() }, now);
        }
    }
}
