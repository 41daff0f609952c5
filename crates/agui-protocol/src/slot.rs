//! The reducer.

use std::{mem, sync::Arc};

use indexmap::IndexMap;
use serde::Serialize;

use crate::{Block, Content, Id, Op, Run, decode};

/// Changes to blocks this close together count as changes to one stretch.
const NEARBY: usize = 32;

/// An ordered list of blocks.
///
/// ```
/// use agui_protocol::{Block, Content, Op, Slot};
///
/// let mut slot = Slot::default();
/// for token in ["Rain ", "by noon."] {
///     let block = Block::new("b1".into(), Content::Plain(token.into()), "run-1".into());
///     slot.apply(&Op::Append { block: block.into(), keep: None });
/// }
/// assert_eq!(slot.text(), "Rain by noon.");
/// assert_eq!(slot.get("b1"), slot.blocks().next());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Slot {
    /// The seq of the last edit, or 0 before the first.
    pub seq: u64,
    blocks: IndexMap<Id, (Arc<Block>, Revision)>,
    /// Counts changes, to stamp revisions.
    clock: u64,
    /// So many of the first blocks have not changed since this reading of the clock.
    settled: (usize, u64),
    bytes: usize,
}

/// Tells a view what it may keep of its last rendering of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    /// Differs after any change to the block.
    pub changed: u64,
    /// Stays the same for as long as the block's text and `typeset` only grow, and a component's
    /// lists stay as they are.
    pub written: u64,
}

/// A slot at one seq. Blocks are shared with the slot, so taking one copies no content.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Snapshot {
    /// The seq of the slot's last edit.
    pub seq: u64,
    /// The blocks, in order.
    pub blocks: Vec<Arc<Block>>,
}

decode!(Snapshot, json => Self { seq: json.required("seq")?, blocks: json.required("blocks")? });

impl Slot {
    /// Applies an op. One that names a missing block does nothing, so this cannot fail.
    pub fn apply(&mut self, op: &Op) {
        self.clock += 1;
        match op {
            Op::Append { block, keep } if self.blocks.contains_key(&block.id) => {
                self.append(block, *keep);
            }
            Op::Append { block, .. } => self.insert(block, None),
            Op::Insert { block, position } => self.insert(block, position.as_ref()),
            Op::Replace { block } => {
                self.clear();
                self.insert(block, None);
            }
            Op::Delete { id: None } => self.clear(),
            Op::Delete { id: Some(id) } => {
                if let Some((index, _, (block, _))) = self.blocks.shift_remove_full(id) {
                    self.bytes -= block.bytes();
                    self.unsettle(index);
                }
            }
            Op::Update { id, props } => {
                if let Some((Block { content: Content::Component(component), .. }, revision)) =
                    self.touch(id)
                {
                    if props
                        .iter()
                        .any(|(name, new)| new.is_array() || component.props[name].is_array())
                    {
                        revision.written = revision.changed;
                    }
                    let before = component.bytes_of(props);
                    component.merge(props);
                    let after = component.bytes_of(props);
                    self.bytes = self.bytes + after - before;
                }
            }
            Op::Revise { id, by, deltas } => {
                if let Some((block, _)) = self.touch(id) {
                    let (before, after) = block.revise(by.as_ref(), deltas);
                    self.bytes = (self.bytes + after).saturating_sub(before);
                }
            }
            Op::Mark { id, state } => {
                if let Some((block, _)) = self.touch(id) {
                    block.state = *state;
                }
            }
            Op::Release { id } => {
                if let Some((block, _)) = self.touch(id) {
                    block.depends_on.clear();
                }
            }
            Op::Typeset { id, key, html } => {
                if let Some((block, _)) = self.touch(id) {
                    block.typeset.push((*key, html.clone()));
                    self.bytes += html.len();
                }
            }
        }
    }

    /// Takes the state of a snapshot. Blocks keep their revisions as far as they still hold, so the
    /// page redraws only what differs.
    #[doc(hidden)]
    pub fn restore(&mut self, snapshot: Snapshot) {
        self.clock += 1;
        self.seq = snapshot.seq;
        self.unsettle(0);
        let before = mem::take(&mut self.blocks);
        for block in snapshot.blocks {
            let revision = match before.get(&block.id) {
                Some((old, revision)) if *old == block => *revision,
                Some((old, revision)) if grew(old, &block) => {
                    Revision { changed: self.clock, ..*revision }
                }
                _ => self.fresh(),
            };
            self.blocks.insert(block.id.clone(), (block, revision));
        }
        self.bytes = self.blocks().map(Block::bytes).sum();
    }

    /// The state as it is now.
    #[doc(hidden)]
    pub fn snapshot(&self) -> Snapshot {
        let blocks = self.blocks.values().map(|(block, _)| block.clone()).collect();
        Snapshot { seq: self.seq, blocks }
    }

    /// The blocks, in order.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = &Block> + ExactSizeIterator {
        self.revisions().map(|(block, _)| block)
    }

    /// The blocks, in order, each with its revision.
    #[doc(hidden)]
    pub fn revisions(
        &self,
    ) -> impl DoubleEndedIterator<Item = (&Block, Revision)> + ExactSizeIterator {
        self.revisions_from(0)
    }

    /// As [`Slot::revisions`], without the blocks before `index`, in constant time.
    #[doc(hidden)]
    pub fn revisions_from(
        &self,
        index: usize,
    ) -> impl DoubleEndedIterator<Item = (&Block, Revision)> + ExactSizeIterator {
        let rest = self.blocks.get_range(index..).unwrap_or_default();
        rest.values().map(|(block, revision)| (&**block, *revision))
    }

    /// Counts the slot's changes.
    #[doc(hidden)]
    pub fn clock(&self) -> u64 {
        self.clock
    }

    /// The index of a block, if it is known that neither it nor any before it has changed since
    /// that reading of [`Slot::clock`]. So a view need not look at all of a long transcript.
    #[doc(hidden)]
    pub fn settled_index(&self, id: &str, clock: u64) -> Option<usize> {
        let (count, since) = self.settled;
        self.blocks.get_index_of(id).filter(|index| *index < count && since <= clock)
    }

    /// The block with this id.
    pub fn get(&self, id: &str) -> Option<&Block> {
        self.revision(id).map(|(block, _)| block)
    }

    /// The block with this id, and its revision.
    #[doc(hidden)]
    pub fn revision(&self, id: &str) -> Option<(&Block, Revision)> {
        self.blocks.get(id).map(|(block, revision)| (&**block, *revision))
    }

    /// The block with this id, to keep. While it is kept, the next change to it copies it.
    #[doc(hidden)]
    pub fn share(&self, id: &str) -> Option<(Arc<Block>, Revision)> {
        self.blocks.get(id).cloned()
    }

    /// The source of the text blocks that show, a line apart.
    pub fn text(&self) -> String {
        let shown = self.blocks().filter(|block| block.is_shown());
        shown.filter_map(|block| block.content.text()).collect::<Vec<_>>().join("\n")
    }

    /// In the control slot, the runs that are going and each agent's latest, with their agents.
    ///
    /// ```
    /// use agui_protocol::{Block, Content, Op, Run, RunStatus::Running, Slot, SlotName};
    ///
    /// let (id, agent) = ("run-1".into(), "chat".into());
    /// let run = Run { id, agent, status: Running, outside: false, event: None };
    /// let block = Block::new("chat".into(), Content::Run(run), "run-1".into());
    /// let mut control = Slot::default();
    /// control.apply(&Op::Insert { block: block.into(), position: None });
    /// assert!(control.runs().any(|(agent, run)| &**agent == "chat" && run.is_running()));
    /// assert!(SlotName::runs().is_reserved());
    /// ```
    pub fn runs(&self) -> impl Iterator<Item = (&Id, &Run)> {
        self.blocks().filter_map(|block| match &block.content {
            Content::Run(run) => Some((&run.agent, run)),
            _ => None,
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// The ops that would take `op` back. It costs no more than `op` destroys.
    pub(crate) fn inverse(&self, op: &Op) -> Vec<Op> {
        let insert = |block: &Arc<Block>, position| Op::Insert { block: block.clone(), position };
        if op.overwrites_slot() {
            let blocks = self.blocks.values().map(|(block, _)| insert(block, None));
            return [Op::Delete { id: None }].into_iter().chain(blocks).collect();
        }
        let Some((index, _, (old, _))) = op.id().and_then(|id| self.blocks.get_full(id)) else {
            return vec![Op::Delete { id: op.id().cloned() }];
        };
        match (op, old.content.text()) {
            // Holding on to the old block would make the append copy all of its text.
            (Op::Append { block, keep }, Some(text)) => {
                let keep = text.floor_char_boundary(keep.unwrap_or(usize::MAX));
                let mut tail = Block { state: old.state, by: old.by.clone(), ..(**block).clone() };
                if let Some(tail) = tail.content.text_mut() {
                    text[keep..].clone_into(tail);
                }
                vec![Op::Append { block: tail.into(), keep: Some(keep) }]
            }
            (Op::Update { id, props }, _) if let Content::Component(old) = &old.content => {
                vec![Op::Update { id: id.clone(), props: old.before(props).into() }]
            }
            (Op::Revise { id, deltas, .. }, _)
                if let Some(undo) = old.surface().and_then(|surface| surface.inverse(deltas)) =>
            {
                let undo =
                    Op::Revise { id: id.clone(), by: Some(old.by.clone()), deltas: vec![undo] };
                vec![undo, Op::Mark { id: id.clone(), state: old.state }]
            }
            (Op::Mark { id, .. }, _) => vec![Op::Mark { id: id.clone(), state: old.state }],
            _ => vec![insert(old, self.blocks.get_index(index + 1).map(|(id, _)| id.clone()))],
        }
    }

    fn append(&mut self, more: &Block, keep: Option<usize>) {
        let Some((block, revision)) = self.touch(&more.id) else { return };
        let length = |block: &Block| block.content.text().map_or(0, str::len);
        let before = length(block);
        if keep.is_some() {
            revision.written = revision.changed;
        }
        block.extend(more, keep);
        let after = length(block);
        self.bytes = self.bytes + after - before;
    }

    fn insert(&mut self, block: &Arc<Block>, position: Option<&Id>) {
        let entry = (block.clone(), self.fresh());
        self.bytes += block.bytes();
        if let Some((index, _, old)) = self.blocks.get_full_mut(&block.id) {
            self.bytes -= mem::replace(old, entry).0.bytes();
            self.unsettle(index);
        } else {
            let index = position.and_then(|id| self.blocks.get_index_of(id));
            let index = index.unwrap_or(self.blocks.len());
            self.blocks.shift_insert(index, block.id.clone(), entry);
            self.unsettle(index);
        }
    }

    fn clear(&mut self) {
        self.blocks.clear();
        self.bytes = 0;
        self.unsettle(0);
    }

    fn unsettle(&mut self, index: usize) {
        if index > self.settled.0 + NEARBY {
            self.settled = (index, self.clock - 1);
        }
        self.settled.0 = self.settled.0.min(index);
    }

    fn touch(&mut self, id: &str) -> Option<(&mut Block, &mut Revision)> {
        let index = self.blocks.get_index_of(id)?;
        self.unsettle(index);
        let (block, revision) = &mut self.blocks[index];
        revision.changed = self.clock;
        Some((Arc::make_mut(block), revision))
    }

    fn fresh(&self) -> Revision {
        Revision { changed: self.clock, written: self.clock }
    }
}

impl From<Snapshot> for Slot {
    fn from(snapshot: Snapshot) -> Self {
        let mut slot = Self::default();
        slot.restore(snapshot);
        slot
    }
}

fn grew(old: &Block, new: &Block) -> bool {
    let texts = old.content.text().zip(new.content.text());
    old.content.takes(&new.content)
        && texts.is_some_and(|(old, new)| new.starts_with(old))
        && new.typeset.starts_with(&old.typeset)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::{Map, json};

    use super::*;
    use crate::{Component, Progress};

    fn plain(id: &str, text: &str) -> Arc<Block> {
        Block::new(id.into(), Content::Plain(text.into()), "run-1".into()).into()
    }

    fn any_op(rng: &mut Rng) -> Op {
        let mut any_id = || Id::from(rng.choice(["a", "b", "c"]).unwrap());
        let (id, other) = (any_id(), any_id());
        let block = plain(&id, rng.choice(["x", "销售", "𠮷"]).unwrap());
        let props = |rng: &mut Rng| {
            let value = rng.choice([json!(null), json!(1), json!(["销售"])]).unwrap();
            Map::from_iter([(other.to_string(), value)])
        };
        match rng.u8(..16) {
            12 => {
                let component = Component { props: json!({ "a": 0 }), ..Component::default() };
                Op::put(Block::new(id, Content::Component(component.into()), "run-1".into()))
            }
            13.. => Op::Update { id, props: props(rng).into() },
            0..4 => Op::Append { block, keep: None },
            4 => Op::Append { block, keep: Some(rng.usize(..8)) },
            5 | 6 => Op::Insert { block, position: rng.bool().then_some(other) },
            7 => Op::Replace { block },
            8 => Op::Delete { id: rng.bool().then_some(id) },
            9 => Op::Mark { id, state: Progress::Done },
            10 => Op::Release { id },
            _ => Op::Typeset { id, key: 1, html: "<b></b>".into() },
        }
    }

    fn after<'a>(slot: &Slot, ops: impl IntoIterator<Item = &'a Op>) -> Snapshot {
        let mut slot = slot.clone();
        ops.into_iter().for_each(|op| slot.apply(op));
        assert_eq!(slot.bytes, slot.blocks().map(Block::bytes).sum::<usize>());
        slot.snapshot()
    }

    #[test]
    fn ops_can_be_taken_back_merged_and_sent() {
        let (mut rng, mut slot) = (Rng::with_seed(1), Slot::default());
        for _ in 0..5_000 {
            let (first, second) = (any_op(&mut rng), any_op(&mut rng));
            let inverse = slot.inverse(&first);
            assert_eq!(after(&slot, [&first].into_iter().chain(&inverse)), slot.snapshot());

            let mut merged = first.clone();
            let rest = merged.absorb(second.clone());
            let unmerged = after(&slot, [&first, &second]);
            assert_eq!(after(&slot, [&merged].into_iter().chain(&rest)), unmerged);

            let sent = serde_json::to_string(&first).unwrap();
            assert_eq!(serde_json::from_str::<Op>(&sent).unwrap(), first);
            slot.apply(&first);
        }
    }

    #[test]
    fn a_snapshot_keeps_what_a_view_can_keep() {
        let snapshot = |texts: [&str; 3]| Snapshot {
            seq: 1,
            blocks: ["a", "b", "c"].iter().zip(texts).map(|(id, text)| plain(id, text)).collect(),
        };
        let mut slot = Slot::from(snapshot(["same", "grows", "old"]));
        let before = slot.revision("a").unwrap().1;
        slot.restore(snapshot(["same", "grows more", "new"]));

        let kept = slot.revisions().map(|(_, now)| (now == before, now.written == before.written));
        assert_eq!(kept.collect::<Vec<_>>(), [(true, true), (false, true), (false, false)]);
    }
}
