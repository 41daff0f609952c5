//! The point that the user is at, and the range that they select.

use serde_json::Value;

use super::data::Data;
use crate::{
    catalog::{
        Cx, Prop,
        extra::{parts::object, rows::Row},
    },
    widget::{Effect, Gesture, Pointer},
};

/// A press that moves less than this part of the width is a click.
const SLIP: f64 = 0.015;

#[derive(Default)]
pub struct Cursor {
    pub at: usize,
    /// Where the range that is being selected began.
    anchor: Option<usize>,
    /// Where the pointer went down.
    pressed: Option<f64>,
    /// What came with the last `range-change`.
    pub selected: Option<Value>,
}

impl Cursor {
    /// The range to show: the one being selected, or else the last, if its ends are still there.
    pub fn range(&self, data: &Data, rows: &[Row]) -> Option<(usize, usize)> {
        if let Some(anchor) = self.anchor {
            return Some((anchor.min(self.at), anchor.max(self.at)));
        }
        let selected = self.selected.as_ref()?;
        let (from, to) = (Prop::read(&selected["fromIndex"])?, Prop::read(&selected["toIndex"])?);
        let holds = from < to && to < data.len() && describe(from, to, data, rows) == *selected;
        holds.then_some((from, to))
    }

    /// Follows a change of the data.
    pub fn fit(&mut self, data: &Data, rows: &[Row], is_whole: bool) {
        self.at = self.at.min(data.len().saturating_sub(1));
        self.anchor.take_if(|anchor| *anchor >= data.len());
        // An agent that has narrowed the data to the range leaves nothing to mark.
        let is_marked = self.range(data, rows).is_some_and(|(from, to)| to - from + 1 < data.len());
        if is_whole && !is_marked {
            self.selected = None;
        }
    }

    pub fn clear(&mut self, cx: &Cx<'_>) -> Effect {
        (self.anchor, self.selected) = (None, None);
        cx.raise("range-change", ends(Default::default()))
    }

    pub fn handle(
        &mut self,
        gesture: Gesture<'_>,
        data: &Data,
        rows: &[Row],
        cx: &Cx<'_>,
    ) -> Vec<Effect> {
        match gesture {
            Gesture::Pointer { phase, x, .. } if self.point(phase, x, data) => {
                vec![self.commit(data, rows, cx)]
            }
            Gesture::Key { key: "Enter" | " ", .. } => {
                vec![self.commit(data, rows, cx), Effect::Consume]
            }
            Gesture::Key { key: "Escape", .. } if self.anchor.is_some() => {
                (self.anchor, self.pressed) = (None, None);
                vec![Effect::Consume]
            }
            Gesture::Key { key: "Escape", .. } if self.selected.is_some() => {
                vec![self.clear(cx), Effect::Consume]
            }
            Gesture::Key { key, shift } if self.step(key, shift, data.len()) => {
                vec![Effect::Consume]
            }
            _ => Vec::new(),
        }
    }

    /// Gives whether a press has ended.
    fn point(&mut self, phase: Pointer, x: f64, data: &Data) -> bool {
        match (phase, self.pressed) {
            (Pointer::Down, _) => (self.pressed, self.anchor) = (Some(x), None),
            // The browser has taken the touch over, to scroll.
            (Pointer::Leave, Some(_)) => (self.pressed, self.anchor) = (None, None),
            (_, Some(start)) if (x - start).abs() > SLIP => self.anchor = Some(data.nearest(start)),
            // A mouse that is nudged must not spoil what the keys are selecting.
            (_, None) if self.anchor.is_some() => return false,
            _ => {}
        }
        if phase != Pointer::Leave {
            self.at = data.nearest(x);
        }
        phase == Pointer::Up && self.pressed.take().is_some()
    }

    /// Gives whether the key is one that moves.
    fn step(&mut self, key: &str, selects: bool, count: usize) -> bool {
        let leap = (count / 10).max(2);
        let next = match key {
            "ArrowLeft" | "ArrowDown" => self.at.saturating_sub(1),
            "ArrowRight" | "ArrowUp" => self.at + 1,
            "PageDown" => self.at.saturating_sub(leap),
            "PageUp" => self.at + leap,
            "Home" => 0,
            "End" => count,
            _ => return false,
        };
        self.anchor = selects.then_some(self.anchor.unwrap_or(self.at));
        self.at = next.min(count - 1);
        true
    }

    fn commit(&mut self, data: &Data, rows: &[Row], cx: &Cx<'_>) -> Effect {
        let Some(anchor) = self.anchor.take().filter(|anchor| *anchor != self.at) else {
            return click(self.at, data, rows, cx);
        };
        let selected = describe(anchor.min(self.at), anchor.max(self.at), data, rows);
        cx.raise("range-change", self.selected.insert(selected).clone())
    }
}

pub fn click(at: usize, data: &Data, rows: &[Row], cx: &Cx<'_>) -> Effect {
    let point =
        [("index", at.into()), ("x", data.label(rows, at)), ("row", rows[at].clone().into())];
    cx.raise("point-click", object(&point))
}

fn describe(from: usize, to: usize, data: &Data, rows: &[Row]) -> Value {
    ends([data.label(rows, from), data.label(rows, to), from.into(), to.into()])
}

fn ends([from, to, from_index, to_index]: [Value; 4]) -> Value {
    object(&[("from", from), ("to", to), ("fromIndex", from_index), ("toIndex", to_index)])
}
