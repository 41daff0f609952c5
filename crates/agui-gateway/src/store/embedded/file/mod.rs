//! The embedded store's redb file.
//!
//! A key for each stream would cost a page write for each stream in every group of commits. So a
//! group is appended to a journal as one record, and the journal is sorted into the streams' own
//! logs once it has grown. A commit is a line of JSON in both.

mod sweep;

use std::{
    collections::{BTreeMap, HashMap, hash_map::Entry},
    fs,
    path::{Path, PathBuf},
};

use agui_protocol::{Id, Millis};
use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition, WriteTransaction};

use self::sweep::Sweep;
use crate::store::{Append, Key, StoreError, VERSION};

const FILE: &str = "streams.redb";
const JOURNAL_BYTES: usize = 2 << 20;
const CACHE_BYTES: usize = 16 << 20;

/// In `META` from a deletion until the file has been rewritten.
const UNSWEPT: &str = "unswept";
/// Stands before a checkpoint in the journal.
const CHECKPOINT: &str = "=";

/// `version`; `key`, which signs cookies and tokens; and [`UNSWEPT`].
const META: TableDefinition<&str, &[u8]> = TableDefinition::new("meta");
/// Groups by number: when each was written, and its lines of `STREAM<tab>COMMIT`.
const JOURNAL: TableDefinition<u64, (Millis, &str)> = TableDefinition::new("journal");
/// Lines of commits, by stream and by how many commits the stream had after them.
const LOGS: TableDefinition<(&str, u64), &str> = TableDefinition::new("logs");
/// Each stream's number of commits in `LOGS`, and when the last was written.
const STREAMS: TableDefinition<&str, (u64, Millis)> = TableDefinition::new("streams");

macro_rules! from_redb {
    ($($error:ident),*) => {$(
        impl From<redb::$error> for StoreError {
            fn from(error: redb::$error) -> Self {
                match error.into() {
                    redb::Error::DatabaseAlreadyOpen => Self::InUse,
                    error => Self::File(error),
                }
            }
        }
    )*};
}

from_redb!(DatabaseError, TransactionError, TableError, StorageError, CommitError);

pub(super) struct File {
    /// Gone once the store is closed.
    path: Option<PathBuf>,
    /// Gone after an error, because redb must be opened again to be trusted.
    open: Option<Open>,
}

struct Open {
    database: Database,
    /// What the journal holds, by stream.
    tails: HashMap<Id, Tail>,
    journal_bytes: usize,
    next_group: u64,
    sweep: Option<Sweep>,
}

#[derive(Default)]
struct Tail {
    lines: String,
    /// Whether the lines start with a checkpoint, so that the stream's log no longer counts.
    is_whole: bool,
    /// How many commits the stream has had, in its log and here.
    commits: u64,
    written: Millis,
}

impl File {
    /// Opens or creates the store, and gives its signing key, which is `new_key` for a new one.
    pub fn open(folder: &Path, new_key: Key) -> Result<(Self, Key), StoreError> {
        let mut builder = fs::DirBuilder::new();
        // It holds conversations and the key, which the machine's other users must not read.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder)?;
        let path = folder.join(FILE);
        let database = create(&path)?;
        let key = prepare(&database, new_key)?;
        Ok((Self { path: Some(path), open: Some(Open::new(database)?) }, key))
    }

    pub fn close(&mut self) {
        (self.path, self.open) = (None, None);
    }

    /// Makes a group of commits durable. Gives, for each, whether it followed what its stream has.
    pub fn append(&mut self, now: Millis, group: &[Append]) -> Result<Vec<bool>, StoreError> {
        self.with(|open| {
            if open.journal_bytes >= JOURNAL_BYTES {
                open.sort_journal(|_| Ok(()))?;
            }
            open.append(now, group)
        })
    }

    /// A stream's commits, a line each.
    pub fn load(&mut self, stream: &str) -> Result<String, StoreError> {
        self.with(|open| {
            let (mut lines, tail) = (String::new(), open.tails.get(stream));
            if !tail.is_some_and(|tail| tail.is_whole) {
                let logs = open.database.begin_read()?.open_table(LOGS)?;
                for segment in logs.range((stream, 0)..=(stream, u64::MAX))? {
                    lines.push_str(segment?.1.value());
                }
            }
            lines.extend(tail.map(|tail| tail.lines.as_str()));
            Ok(lines)
        })
    }

    /// The streams whose ids start with `prefix`, and when each was last written to.
    pub fn list(&mut self, prefix: &str) -> Result<BTreeMap<Id, Millis>, StoreError> {
        self.with(|open| {
            let end = format!("{prefix}{}", char::MAX);
            let mut found = BTreeMap::new();
            let streams = open.database.begin_read()?.open_table(STREAMS)?;
            for entry in streams.range(prefix..end.as_str())? {
                let (id, info) = entry?;
                found.insert(id.value().into(), info.value().1);
            }
            let tails = open.tails.iter().filter(|(id, _)| id.starts_with(prefix));
            found.extend(tails.map(|(id, tail)| (id.clone(), tail.written)));
            Ok(found)
        })
    }

    /// When a stream was last written to, if it exists.
    pub fn written(&mut self, stream: &str) -> Result<Option<Millis>, StoreError> {
        self.with(|open| {
            let streams = open.database.begin_read()?.open_table(STREAMS)?;
            let recent = open.tails.get(stream).map(|tail| tail.written);
            Ok(recent.or(streams.get(stream)?.map(|info| info.value().1)))
        })
    }

    /// Removes streams, from the journal too. [`File::sweep`] then erases what is left of them.
    pub fn delete(&mut self, ids: &[Id]) -> Result<(), StoreError> {
        self.with(|open| {
            if let Some(sweep) = &mut open.sweep {
                ids.iter().for_each(|id| sweep.note_change(id, true));
            }
            open.sort_journal(|write| {
                write.open_table(META)?.insert(UNSWEPT, &[][..])?;
                let (mut logs, mut streams) = (write.open_table(LOGS)?, write.open_table(STREAMS)?);
                for id in ids.iter().map(|id| &**id) {
                    logs.retain_in((id, 0)..=(id, u64::MAX), |_, _| false)?;
                    streams.remove(id)?;
                }
                Ok(())
            })
        })
    }

    fn with<T>(
        &mut self,
        work: impl FnOnce(&mut Open) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let mut open = match (self.open.take(), &self.path) {
            (Some(open), _) => open,
            (None, Some(path)) => {
                Open::new(Database::builder().set_cache_size(CACHE_BYTES).open(path)?)?
            }
            (None, None) => return Err(StoreError::Away),
        };
        let value = work(&mut open)?;
        self.open = Some(open);
        Ok(value)
    }
}

/// Opens a database, or creates one that only this user can read.
fn create(path: &Path) -> Result<Database, StoreError> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)?;
    Ok(Database::builder().set_cache_size(CACHE_BYTES).create(path)?)
}

/// Checks the version, or stamps a new store, and gives the key.
fn prepare(database: &Database, new_key: Key) -> Result<Key, StoreError> {
    let (write, ours) = (database.begin_write()?, VERSION.to_string());
    let key = {
        let mut meta = write.open_table(META)?;
        let version = meta.entry("version")?.or_insert(ours.as_bytes())?.value().to_vec();
        if version != ours.as_bytes() {
            return Err(StoreError::Version(String::from_utf8_lossy(&version).into()));
        }
        let key = meta.entry("key")?.or_insert(&new_key[..])?.value().try_into();
        key.map_err(|_| StoreError::Key)?
    };
    write.open_table(JOURNAL)?;
    write.open_table(LOGS)?;
    write.open_table(STREAMS)?;
    write.commit()?;
    Ok(key)
}

impl Open {
    fn new(database: Database) -> Result<Self, StoreError> {
        let read = database.begin_read()?;
        let (journal, streams) = (read.open_table(JOURNAL)?, read.open_table(STREAMS)?);
        let mut open =
            Self { database, tails: HashMap::new(), journal_bytes: 0, next_group: 0, sweep: None };
        for group in journal.iter()? {
            let (_, group) = group?;
            let (written, lines) = group.value();
            for (stream, json) in lines.lines().filter_map(|line| line.split_once('\t')) {
                let sorted = streams.get(stream)?.map_or(0, |info| info.value().0);
                let new = || Tail { commits: sorted, ..Tail::default() };
                let tail = open.tails.entry(stream.into()).or_insert_with(new);
                let checkpoint = json.strip_prefix(CHECKPOINT);
                tail.add(written, checkpoint.unwrap_or(json), checkpoint.is_some());
            }
            open.journal_bytes += lines.len();
            open.next_group += 1;
        }
        Ok(open)
    }

    /// After an error the tails are ahead of the file, so the caller must drop them.
    fn append(&mut self, now: Millis, group: &[Append]) -> Result<Vec<bool>, StoreError> {
        let write = self.database.begin_write()?;
        let (mut record, mut accepted) = (String::new(), Vec::with_capacity(group.len()));
        for Append { stream, after, lines, checkpoint, .. } in group {
            let entry = self.tails.entry(stream.clone());
            let commits = match &entry {
                Entry::Occupied(tail) => tail.get().commits,
                Entry::Vacant(_) => {
                    write.open_table(STREAMS)?.get(&**stream)?.map_or(0, |info| info.value().0)
                }
            };
            accepted.push(commits == after.commits);
            if commits != after.commits {
                continue;
            }
            let tail = entry.or_insert_with(|| Tail { commits, ..Tail::default() });
            let mark = if checkpoint.is_some() { CHECKPOINT } else { "" };
            for json in checkpoint.as_ref().unwrap_or(lines).lines() {
                record.extend([stream, "\t", mark, json, "\n"]);
                tail.add(now, json, checkpoint.is_some());
            }
        }
        write.open_table(JOURNAL)?.insert(self.next_group, (now, record.as_str()))?;
        write.commit()?;
        self.journal_bytes += record.len();
        self.next_group += 1;
        Ok(accepted)
    }

    /// Moves the journal into the streams' logs, and does `also` in the same transaction.
    fn sort_journal(
        &mut self,
        also: impl FnOnce(&WriteTransaction) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let write = self.database.begin_write()?;
        {
            let (mut logs, mut streams) = (write.open_table(LOGS)?, write.open_table(STREAMS)?);
            for (id, tail) in &self.tails {
                let commits = tail.commits;
                if tail.is_whole {
                    logs.retain_in((&**id, 0)..(&**id, commits), |_, _| false)?;
                }
                self.sweep.iter_mut().for_each(|sweep| sweep.note_change(id, false));
                logs.insert((&**id, commits), tail.lines.as_str())?;
                streams.insert(&**id, (commits, tail.written))?;
            }
        }
        write.delete_table(JOURNAL)?;
        write.open_table(JOURNAL)?;
        also(&write)?;
        write.commit()?;
        self.tails.clear();
        (self.journal_bytes, self.next_group) = (0, 0);
        Ok(())
    }
}

impl Tail {
    fn add(&mut self, written: Millis, json: &str, is_checkpoint: bool) {
        if is_checkpoint {
            (self.lines, self.is_whole) = (String::new(), true);
        }
        self.lines.extend([json, "\n"]);
        self.commits += 1;
        self.written = written;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Position;

    fn commit(stream: &str, expected: u64, json: &str) -> Append {
        let after = Position { commits: expected, term: 0 };
        Append { stream: stream.into(), after, lines: json.into(), ..Append::default() }
    }

    #[test]
    fn commits_come_back_in_order_across_sorting_and_reopening() {
        let folder = tempfile::tempdir().unwrap();
        let (mut store, key) = File::open(folder.path(), [7; 32]).unwrap();
        let large = "长".repeat(JOURNAL_BYTES / 5);
        let mut expected = String::new();
        for number in 0..5 {
            let json = format!("{number}{large}");
            store.append(number, &[commit("a", number, &json), commit("ab", number, "x")]).unwrap();
            expected += &(json + "\n");
        }
        drop(store);

        let (mut store, same_key) = File::open(folder.path(), [8; 32]).unwrap();
        assert_eq!(same_key, key);
        assert!(store.load("a").unwrap() == expected);
        assert_eq!(store.list("ab").unwrap(), [("ab".into(), 4)].into());
    }

    #[test]
    fn a_commit_that_does_not_follow_is_refused_alone() {
        let folder = tempfile::tempdir().unwrap();
        let (mut store, _) = File::open(folder.path(), [0; 32]).unwrap();
        let accepted = store.append(0, &[commit("a", 1, "late"), commit("b", 0, "first")]).unwrap();
        assert_eq!(accepted, [false, true]);
        assert_eq!([store.load("a").unwrap(), store.load("b").unwrap()], ["", "first\n"]);
    }

    #[test]
    fn a_deleted_stream_is_gone_from_the_journal_too() {
        let folder = tempfile::tempdir().unwrap();
        let (mut store, _) = File::open(folder.path(), [0; 32]).unwrap();
        store.append(0, &[commit("a", 0, "gone"), commit("b", 0, "kept")]).unwrap();
        store.delete(&["a".into()]).unwrap();
        drop(store);

        let (mut store, _) = File::open(folder.path(), [0; 32]).unwrap();
        assert_eq!([store.load("a").unwrap(), store.load("b").unwrap()], ["", "kept\n"]);
    }

    #[test]
    fn a_store_in_use_or_from_a_newer_release_is_refused_by_name() {
        let folder = tempfile::tempdir().unwrap();
        let (store, _) = File::open(folder.path(), [0; 32]).unwrap();
        assert!(matches!(File::open(folder.path(), [0; 32]), Err(StoreError::InUse)));

        let write = store.open.as_ref().unwrap().database.begin_write().unwrap();
        write.open_table(META).unwrap().insert("version", &b"99"[..]).unwrap();
        write.commit().unwrap();
        drop(store);
        assert!(
            matches!(File::open(folder.path(), [0; 32]), Err(StoreError::Version(v)) if v == "99")
        );
    }
}
