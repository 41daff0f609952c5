//! Frames as viewers get them: those of a recording, or saved from `watch`.

use std::{collections::HashMap, sync::Arc};

use agui_gateway::{DryRun, recording::Header};
use agui_protocol::{
    Block, Body, Content, Data, Edit, Fault, Frame, Limits, Meta, Op, Reset, SlotName,
    decode::Decode,
    ledger::Verdict,
    push::{Change, Payload, Write},
};
use serde_json::Value;

use super::{Item, Purpose, Step, Weight, explain};

pub struct Viewed {
    gateway: DryRun,
    purpose: Purpose,
    cursors: HashMap<SlotName, u64>,
    /// The seq that the header says the file ends at.
    promised: u64,
    last_line: usize,
    /// Whether a line has been refused, which may be why a frame is missing.
    has_hole: bool,
}

/// Whether a frame has what only a gateway adds.
pub fn is_sent_to_viewers(frame: &Value) -> bool {
    let (meta, payload) = (&frame["meta"], &frame["payload"]);
    let marks = [&meta["prev"], &payload["epoch"], &payload["parts"], &payload["by"]];
    meta["streamId"].is_string() && marks.iter().any(|mark| !mark.is_null())
}

impl Viewed {
    pub fn new(gateway: DryRun, purpose: Purpose, header: Option<&Header>) -> Self {
        let promised = header.map_or(0, |header| header.seq);
        Self { gateway, purpose, cursors: HashMap::new(), promised, last_line: 1, has_hole: false }
    }

    pub fn read(&mut self, line: usize, text: &str, out: &mut Vec<Item>) -> Result<(), String> {
        self.last_line = line;
        self.take(line, text, out).inspect_err(|_| self.has_hole = true)
    }

    pub fn finish(self, out: &mut Vec<Item>) {
        let (reached, promised) = (self.cursors.into_values().max().unwrap_or(0), self.promised);
        if reached < promised && !self.has_hole {
            let message =
                format!("the file is cut off after this line, at seq {reached} of {promised}");
            out.push(Item::problem(self.last_line, Weight::Flaw, message));
        }
    }

    fn take(&mut self, line: usize, text: &str, out: &mut Vec<Item>) -> Result<(), String> {
        let mut json = self.parse(text)?;
        if json["type"] == "rows" {
            let rows = serde_json::from_value(json["payload"].take());
            out.push(Item::Rows(rows.map_err(|error| format!("`payload`: {error}"))?));
            return Ok(());
        }
        let Some(Frame { meta, body }) = Frame::decode(&mut json) else {
            return Err(explain::frame(&self.parse(text)?));
        };
        let edits = match body {
            Body::Data(Data::Slot(edit)) | Body::End(Data::Slot(edit)) => {
                Vec::from_iter(self.follows(line, &edit.slot, &meta, out)?.then_some(edit))
            }
            Body::Reset(reset) => {
                *self.cursor(&reset.slot)? = meta.seq.ok_or(NO_SEQ)?;
                restoring(reset)
            }
            _ => return Ok(()),
        };
        if self.purpose == Purpose::Play {
            out.push(Item::Step(Step { ts: Some(meta.ts), edits }));
        } else {
            let faults = edits.iter().filter_map(|edit| self.judge(edit.op.block()?));
            out.extend(faults.map(|fault| Item::problem(line, Weight::Flaw, fault.message)));
        }
        Ok(())
    }

    fn parse(&self, text: &str) -> Result<Value, String> {
        // A value takes far more memory than its text, which is two bytes at the least.
        let input_values = self.gateway.rules.limits.push_values;
        if text.len() > 2 * input_values {
            let limits = Limits { input_values, ..Limits::default() };
            limits.check_input(text.as_bytes()).map_err(|fault| fault.message)?;
        }
        serde_json::from_str(text).map_err(|error| agui_protocol::push::not_json(error).message)
    }

    /// Gives whether an edit is new.
    fn follows(
        &mut self,
        line: usize,
        slot: &SlotName,
        meta: &Meta,
        out: &mut Vec<Item>,
    ) -> Result<bool, String> {
        let (seq, has_hole) = (meta.seq.ok_or(NO_SEQ)?, self.has_hole);
        let cursor = self.cursor(slot)?;
        if seq <= *cursor {
            let message = format!("`{slot}` is past seq {seq} already, so this frame is ignored");
            out.push(Item::problem(line, Weight::Remark, message));
            return Ok(false);
        }
        if let Some(prev) = meta.prev.filter(|prev| prev != cursor && !has_hole) {
            let message = format!(
                "a frame is missing: this one follows seq {prev} of `{slot}`, which is at {cursor}"
            );
            out.push(Item::problem(line, Weight::Flaw, message));
        }
        *cursor = seq;
        Ok(true)
    }

    fn cursor(&mut self, slot: &SlotName) -> Result<&mut u64, String> {
        let limit = self.gateway.rules.limits.slots;
        if self.cursors.len() > limit && !self.cursors.contains_key(slot) {
            return Err(format!("over the limit of {limit} slots in a stream"));
        }
        Ok(self.cursors.entry(slot.clone()).or_default())
    }

    /// A recording may have been edited since its gateway checked it.
    fn judge(&self, block: &Block) -> Option<Fault> {
        match &block.content {
            Content::Component(component) if !component.refused => {
                let verdict = (self.gateway.rules.check_component)(None, component);
                // Apps are the operator's to allow, and its gateway did.
                let is_judged = component.kind != agui_gateway::mcp::COMPONENT;
                if let (Verdict::Unfit(fault), true) = (verdict, is_judged) {
                    Some(fault)
                } else {
                    None
                }
            }
            Content::Form(_) => {
                let change = Change::Append(block.content.clone());
                let write = Write { slot: None, id: None, change, depends_on: Vec::new() };
                self.gateway.check_payload(&Payload::Write(write.into())).err()
            }
            _ => None,
        }
    }
}

const NO_SEQ: &str = "`meta.seq`: missing; give the frame's place in its stream";

/// The edits that do what a part of a reset does.
fn restoring(Reset { slot, part, blocks, .. }: Reset) -> Vec<Edit> {
    let insert = |block: Arc<Block>| Op::Insert { block, position: None };
    let ops = (part <= 1).then_some(Op::Delete { id: None }).into_iter();
    ops.chain(blocks.into_iter().map(insert)).map(|op| Edit { slot: slot.clone(), op }).collect()
}
