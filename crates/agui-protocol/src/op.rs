//! The small set of operations that every spelling of a frame comes down to.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Block, Content, Id, Progress, a2ui::Delta, block::json_bytes, decode};

/// Everything that can happen to a slot.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "op", rename_all = "kebab-case")]
pub enum Op {
    /// Adds text to the block with this id, or else adds the block at the end.
    Append {
        /// The block, holding only the new text.
        #[serde(flatten)]
        block: Arc<Block>,
        /// First cuts the old text to this many bytes. Cleaned HTML ends in closing tags that the
        /// next piece takes back.
        #[serde(skip_serializing_if = "Option::is_none")]
        keep: Option<usize>,
    },
    /// Takes the place of the block with this id, or else adds the block.
    Insert {
        /// The block.
        #[serde(flatten)]
        block: Arc<Block>,
        /// The block that a new one goes before. Without it, a new one goes last.
        #[serde(skip_serializing_if = "Option::is_none")]
        position: Option<Id>,
    },
    /// Makes this the slot's only block.
    Replace {
        /// The block.
        #[serde(flatten)]
        block: Arc<Block>,
    },
    /// Removes a block, or all of them.
    Delete {
        /// The block.
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<Id>,
    },
    /// Changes some props of a component.
    Update {
        /// The block.
        id: Id,
        /// The new values. A `null` removes its prop.
        props: Arc<Map<String, Value>>,
    },
    /// Changes an A2UI surface.
    Revise {
        /// The block.
        id: Id,
        /// The run or producer that writes, which opens the block.
        #[serde(skip_serializing_if = "Option::is_none")]
        by: Option<Id>,
        /// The changes, in order.
        deltas: Vec<Delta>,
    },
    /// Says whether more may come to a block.
    Mark {
        /// The block.
        id: Id,
        /// Its new state.
        state: Progress,
    },
    /// Shows a block, now that what it depends on is there.
    Release {
        /// The block.
        id: Id,
    },
    /// Supplies highlighted code or MathML for a piece of a Markdown block.
    Typeset {
        /// The block.
        id: Id,
        /// The hash of the piece's source.
        key: u64,
        /// What to show in its place.
        html: Arc<str>,
    },
}

decode!(Op, json => match &*json.required::<String>("op")? {
    "append" => Self::Append { block: Decode::decode(json)?, keep: json.optional("keep")? },
    "insert" => Self::Insert { block: Decode::decode(json)?, position: json.optional("position")? },
    "replace" => Self::Replace { block: Decode::decode(json)? },
    "delete" => Self::Delete { id: json.optional("id")? },
    "update" => Self::Update { id: json.required("id")?, props: json.required("props")? },
    "revise" => Self::Revise {
        id: json.required("id")?,
        by: json.optional("by")?,
        deltas: json.required("deltas")?,
    },
    "mark" => Self::Mark { id: json.required("id")?, state: json.required("state")? },
    "release" => Self::Release { id: json.required("id")? },
    "typeset" => Self::Typeset {
        id: json.required("id")?,
        key: json.required("key")?,
        html: json.required("html")?,
    },
    _ => return None,
});

impl Op {
    /// Adds or overwrites a block.
    pub(crate) fn put(block: Block) -> Self {
        Self::Insert { block: Arc::new(block), position: None }
    }

    /// The block that it carries.
    pub fn block(&self) -> Option<&Block> {
        match self {
            Self::Append { block, .. } | Self::Insert { block, .. } | Self::Replace { block } => {
                Some(block)
            }
            _ => None,
        }
    }

    /// The id of the one block that it names.
    pub fn id(&self) -> Option<&Id> {
        match self {
            Self::Update { id, .. }
            | Self::Revise { id, .. }
            | Self::Mark { id, .. }
            | Self::Release { id }
            | Self::Typeset { id, .. } => Some(id),
            Self::Delete { id } => id.as_ref(),
            _ => self.block().map(|block| &block.id),
        }
    }

    /// Whether nothing that the slot held before matters afterwards.
    pub(crate) fn overwrites_slot(&self) -> bool {
        matches!(self, Self::Replace { .. } | Self::Delete { id: None })
    }

    /// Whether it takes back nothing that was written. An append's `keep` only cleans HTML anew.
    pub(crate) fn only_adds(&self) -> bool {
        matches!(
            self,
            Self::Append { .. } | Self::Mark { .. } | Self::Release { .. } | Self::Typeset { .. }
        )
    }

    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Typeset { html, .. } => 128 + html.len(),
            Self::Update { props, .. } => 128 + props.values().map(json_bytes).sum::<usize>(),
            Self::Revise { deltas, .. } => 128 + deltas.iter().map(Delta::bytes).sum::<usize>(),
            _ => self.block().map_or(128, Block::bytes),
        }
    }

    /// Becomes the one op that does what `self` and then `next` do, or else hands `next` back.
    pub(crate) fn absorb(&mut self, next: Self) -> Option<Self> {
        let same_block = self.id() == next.id();
        match (&mut *self, next) {
            (_, next) if next.overwrites_slot() => *self = next,
            (
                Self::Append { block, .. } | Self::Insert { block, .. } | Self::Replace { block },
                Self::Append { block: more, keep: None },
            ) if same_block => Arc::make_mut(block).extend(&more, None),
            // Each change of a run stays a frame of its own, or an `end` could go missing.
            (Self::Insert { block, .. }, Self::Insert { block: newer, .. })
                if same_block && !matches!(block.content, Content::Run(_)) =>
            {
                *block = newer;
            }
            (Self::Update { props, .. }, Self::Update { props: newer, .. }) if same_block => {
                Arc::make_mut(props).extend(Arc::unwrap_or_clone(newer));
            }
            (Self::Insert { block, .. }, Self::Revise { by, deltas, .. }) if same_block => {
                Arc::make_mut(block).revise(by.as_ref(), &deltas);
            }
            (Self::Revise { by, deltas, .. }, Self::Revise { by: later, deltas: more, .. })
                if same_block =>
            {
                *by = later.or(by.take());
                more.into_iter().for_each(|delta| delta.merge_into(deltas));
            }
            (_, next) => return Some(next),
        }
        None
    }
}

impl Block {
    pub(crate) fn extend(&mut self, more: &Self, keep: Option<usize>) {
        if let (Some(text), Some(tail)) = (self.content.text_mut(), more.content.text()) {
            text.truncate(text.floor_char_boundary(keep.unwrap_or(usize::MAX)));
            text.push_str(tail);
        }
        self.state = more.state;
        self.by.clone_from(&more.by);
    }
}
