//! The application's hooks on committed frames.

use std::panic::{AssertUnwindSafe, catch_unwind};

use agui_protocol::{Edit, Frame, Id, Meta};

use crate::now;

type Hook = Box<dyn Fn(&Frame) + Send + Sync>;

#[derive(Default)]
pub(crate) struct Subscribers(Vec<Hook>);

impl Subscribers {
    pub fn add(&mut self, hook: Hook) {
        self.0.push(hook);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Tells of the edits of a stored commit, the last of which has the seq `through`.
    pub fn tell(&self, stream: &Id, through: u64, edits: &[Edit]) {
        let ts = now();
        for (edit, seq) in edits.iter().zip(through + 1 - edits.len() as u64..) {
            let meta = Meta { stream_id: stream.clone(), seq: Some(seq), prev: None, ts };
            let frame = Frame { meta, body: edit.clone().into() };
            for hook in &self.0 {
                // The rest of the group must outlive a hook's panic.
                if catch_unwind(AssertUnwindSafe(|| hook(&frame))).is_err() {
                    tracing::error!(%stream, seq, "a subscriber panicked");
                }
            }
        }
    }
}
