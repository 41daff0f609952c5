//! What recordings need of a ledger.

use super::{Commit, Ledger};
use crate::{Edit, Millis};

impl Ledger {
    /// Applies edits as they are, with no check and no limit. They come from a ledger that has
    /// checked them already, as those of a recording do.
    pub fn impose(&mut self, now: Millis, edits: impl IntoIterator<Item = Edit>) {
        self.amend(now, |batch| edits.into_iter().for_each(|edit| batch.edit(&edit.slot, edit.op)));
    }
}

impl Commit {
    /// When it was made.
    pub fn ts(&self) -> Millis {
        self.ts
    }
}
