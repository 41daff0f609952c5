//! Copies the store to a new file after a deletion, because the old file's free pages still hold
//! what was deleted. It works in short steps, between which the store takes commits.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use agui_protocol::Id;
use redb::{Database, ReadTransaction, ReadableDatabase, ReadableTable, WriteTransaction};

use super::{File, JOURNAL, LOGS, META, STREAMS, StoreError, UNSWEPT, create};

/// A step ends with the stream that takes it past this.
const STEP_BYTES: usize = 2 << 20;
/// What a stream counts for, however little it holds.
const STREAM_BYTES: usize = 1 << 10;

pub(super) struct Sweep {
    copy: Database,
    file: Scratch,
    /// The streams that the copy is behind on, and whether each has been deleted meanwhile.
    pending: BTreeMap<Id, bool>,
    /// Whether the copy may hold what has been deleted, and so needs a sweep of its own.
    is_tainted: bool,
}

/// A file that is removed unless it has been renamed.
struct Scratch(PathBuf);

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

impl File {
    /// Takes a step towards a file with no trace of deleted streams. Gives whether more are needed.
    pub fn sweep(&mut self) -> Result<bool, StoreError> {
        self.sweep_by(STEP_BYTES)
    }

    fn sweep_by(&mut self, step_bytes: usize) -> Result<bool, StoreError> {
        // A store that has failed is opened again by whoever needs it, and not by a chore.
        let (Some(path), Some(open)) = (&self.path, &mut self.open) else { return Ok(false) };
        let source = open.database.begin_read()?;
        let mut sweep = match open.sweep.take() {
            Some(sweep) => sweep,
            None if source.open_table(META)?.get(UNSWEPT)?.is_none() => return Ok(false),
            None => Sweep::new(path, &source)?,
        };
        if !sweep.step(&source, step_bytes)? {
            open.sweep = Some(sweep);
            return Ok(true);
        }
        let Sweep { copy, file, .. } = sweep;
        drop((source, copy, self.open.take()));
        fs::rename(&file.0, path)?;
        // Nothing may be acknowledged from the new file while a power cut could bring back the old.
        #[cfg(unix)]
        fs::File::open(path.with_file_name("."))?.sync_all()?;
        self.with(|_| Ok(false))
    }
}

impl Sweep {
    fn new(path: &Path, source: &ReadTransaction) -> Result<Self, StoreError> {
        let path = path.with_extension("sweep");
        // A crash may have left one.
        drop(Scratch(path.clone()));
        let (file, mut pending) = (Scratch(path), BTreeMap::new());
        for entry in source.open_table(STREAMS)?.iter()? {
            pending.insert(entry?.0.value().into(), false);
        }
        Ok(Self { copy: create(&file.0)?, file, pending, is_tainted: false })
    }

    pub fn note_change(&mut self, stream: &Id, is_deletion: bool) {
        *self.pending.entry(stream.clone()).or_default() |= is_deletion;
        self.is_tainted |= is_deletion;
    }

    /// Gives whether the copy is complete.
    fn step(&mut self, source: &ReadTransaction, step_bytes: usize) -> Result<bool, StoreError> {
        let (write, mut bytes) = (self.copy.begin_write()?, 0);
        while bytes < step_bytes
            && let Some((stream, was_deleted)) = self.pending.pop_first()
        {
            bytes += STREAM_BYTES + copy_stream(source, &write, &stream, was_deleted)?;
        }
        if self.pending.is_empty() {
            self.copy_the_rest(source, &write)?;
        }
        write.commit()?;
        Ok(self.pending.is_empty())
    }

    fn copy_the_rest(
        &self,
        source: &ReadTransaction,
        write: &WriteTransaction,
    ) -> Result<(), StoreError> {
        let (mut journal, mut meta) = (write.open_table(JOURNAL)?, write.open_table(META)?);
        for entry in source.open_table(JOURNAL)?.iter()? {
            let (number, group) = entry?;
            journal.insert(number.value(), group.value())?;
        }
        for entry in source.open_table(META)?.iter()? {
            let (name, value) = entry?;
            if name.value() != UNSWEPT || self.is_tainted {
                meta.insert(name.value(), value.value())?;
            }
        }
        // An empty store has these too.
        write.open_table(LOGS)?;
        write.open_table(STREAMS)?;
        Ok(())
    }
}

/// Brings one stream of the copy up to date, and gives the bytes that took.
fn copy_stream(
    source: &ReadTransaction,
    write: &WriteTransaction,
    id: &str,
    was_deleted: bool,
) -> Result<usize, StoreError> {
    let (mut logs, mut streams) = (write.open_table(LOGS)?, write.open_table(STREAMS)?);
    let copied = streams.remove(id)?.filter(|_| !was_deleted).map_or(0, |info| info.value().0);
    let segments = source.open_table(LOGS)?;
    // A checkpoint has taken the place of all that comes before the first segment.
    let first = segments.range((id, 0)..=(id, u64::MAX))?.next().transpose()?;
    let first = first.filter(|_| !was_deleted).map_or(u64::MAX, |(key, _)| key.value().1);
    logs.retain_in((id, 0)..(id, first), |_, _| false)?;

    let mut bytes = 0;
    for segment in segments.range((id, copied + 1)..=(id, u64::MAX))? {
        let (key, lines) = segment?;
        bytes += lines.value().len();
        logs.insert(key.value(), lines.value())?;
    }
    if let Some(info) = source.open_table(STREAMS)?.get(id)? {
        streams.insert(id, info.value())?;
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use fastrand::Rng;

    use super::*;
    use crate::store::{Append, Position};

    #[test]
    fn commits_checkpoints_and_deletions_between_its_steps_all_count() {
        let folder = tempfile::tempdir().unwrap();
        let (mut store, key) = File::open(folder.path(), [7; 32]).unwrap();
        let (mut rng, mut model) = (Rng::with_seed(1), HashMap::<Id, (u64, String)>::new());
        let mut steps_in_between = 0;
        for round in 0..120 {
            let stream = Id::from(rng.u16(..3).to_string());
            let (commits, lines) = model.entry(stream.clone()).or_default();
            match rng.u8(..12) {
                0 | 1 => {
                    (*commits, *lines) = Default::default();
                    store.delete(&[stream]).unwrap();
                }
                2..5 => {
                    steps_in_between += usize::from(store.sweep_by(1).unwrap());
                }
                kind => {
                    let (json, is_checkpoint) = (round.to_string(), kind == 5);
                    lines.truncate(if is_checkpoint { 0 } else { lines.len() });
                    *lines += &format!("{json}\n");
                    let (after, checkpoint) = (
                        Position { commits: *commits, term: 0 },
                        is_checkpoint.then(|| json.clone()),
                    );
                    let append = Append { stream, after, term: 0, lines: json, checkpoint };
                    assert_eq!(store.append(0, &[append]).unwrap(), [true]);
                    *commits += 1;
                }
            }
            if rng.bool() {
                store.with(|open| open.sort_journal(|_| Ok(()))).unwrap();
            }
            for (stream, (_, lines)) in &model {
                assert_eq!(store.load(stream).unwrap(), *lines, "round {round}");
            }
        }
        assert!(steps_in_between > 5);
        drop(store);
        assert_eq!(File::open(folder.path(), [8; 32]).unwrap().1, key);
    }
}
