//! Whole streams for the operator: listing and deleting them, and moving them between stores.
//!
//! A dump is JSON Lines: a header, then each stream's name and its commits, then a count. Unlike a
//! recording, it holds what users have sent and what agents keep.

use std::{collections::BTreeMap, io, sync::Arc};

use agui_protocol::{Id, Millis, ledger::Commit};
use base64::{Engine, prelude::BASE64_STANDARD as BASE64};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncWrite, AsyncWriteExt, Lines};

use crate::{
    Config, Gateway, OpenError,
    access::{is_stream_id, prefix_of},
    now, random,
    store::{self, Append, Key, Store, StoreError, VERSION},
};

const FORMAT: &str = "agui-dump";

/// A store, opened to look after its streams.
///
/// ```
/// use agui_gateway::{Archive, ArchiveError, Config, Dump, Imported};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let (old, new) = (tempfile::tempdir()?, tempfile::tempdir()?);
/// let (from, mut file) = (Archive::open(&Config::new(old.path()))?, Vec::new());
/// from.export(from.list().await?.into_keys().collect(), &mut file).await?;
///
/// let dump = Dump::read(&file[..]).await?;
/// let to = Archive::open_for(&Config::new(new.path()), &dump)?;
/// let imported: Imported = to.import(dump).await?;
/// assert!(imported.keeps_credentials);
/// assert!(matches!(to.delete(vec!["gone".into()]).await, Err(ArchiveError::Missing(_))));
/// # Ok(()) }
/// ```
pub struct Archive {
    store: Arc<dyn Store>,
    key: Key,
    shares_key: bool,
}

/// A dump whose header has been read.
pub struct Dump<R> {
    lines: Lines<R>,
    line: usize,
    key: Option<Key>,
    key_hash: String,
}

/// What an import has done.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Imported {
    /// The streams that it has added.
    pub added: Vec<Id>,
    /// Those that the store held already, just as they are in the dump.
    pub present: Vec<Id>,
    /// Whether the streams' cookies and tokens hold in this store too.
    pub keeps_credentials: bool,
}

/// Why a store's streams could not be listed, exported, imported or deleted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ArchiveError {
    /// The store has no stream with this id.
    #[error("the store has no stream `{}`", .0.escape_debug())]
    Missing(Id),
    /// A dump cannot be imported. The streams before the line have been, and may be again.
    #[error("line {line} of the dump: {problem}")]
    Dump {
        /// The line, from 1.
        line: usize,
        /// The cause, and what to do.
        problem: String,
    },
    /// The store or the output has failed.
    #[error(transparent)]
    System(#[from] io::Error),
}

impl From<StoreError> for ArchiveError {
    fn from(error: StoreError) -> Self {
        io::Error::other(format!("the store failed: {error}")).into()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    format: String,
    version: u8,
    key_hash: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Section {
    Stream { stream: Id, commits: usize },
    End { streams: usize },
}

impl Gateway {
    /// Its store. Dumps that are made through this leave out the signing key.
    pub(crate) fn archive(&self) -> Archive {
        Archive { store: self.hub.store.clone(), key: self.guard.signer.key(), shares_key: false }
    }
}

impl Archive {
    /// Opens the store that the settings name. Call it within a Tokio runtime. No gateway may be
    /// using an embedded store, while any number may use Redis.
    ///
    /// # Errors
    /// If the store is in use, out of reach or from a newer release.
    pub fn open(config: &Config) -> Result<Self, OpenError> {
        Self::with_key(config, None)
    }

    /// Opens a store to import a dump into. A new store takes the dump's signing key.
    ///
    /// # Errors
    /// As [`Archive::open`].
    pub fn open_for<R>(config: &Config, dump: &Dump<R>) -> Result<Self, OpenError> {
        Self::with_key(config, dump.key)
    }

    /// Each stream, and when it was last written to, in milliseconds since 1970.
    ///
    /// # Errors
    /// If the store fails.
    pub async fn list(&self) -> Result<BTreeMap<Id, Millis>, ArchiveError> {
        Ok(self.store.list().await?)
    }

    /// Deletes streams, and erases what they leave in the store.
    ///
    /// # Errors
    /// If the store fails, or lacks one of the streams. The others are deleted all the same.
    pub async fn delete(&self, streams: Vec<Id>) -> Result<(), ArchiveError> {
        let mut deleted = self.store.delete(streams.clone(), None).await?;
        while self.store.sweep().await? {}
        deleted.sort();
        let missing = streams.into_iter().find(|id| deleted.binary_search(id).is_err());
        missing.map_or(Ok(()), |id| Err(ArchiveError::Missing(id)))
    }

    /// Writes a dump of streams, each as it is at one moment. It holds the key that signs cookies
    /// and tokens, so guard it as the store itself.
    ///
    /// # Errors
    /// If the store or the output fails, or the store lacks one of the streams.
    pub async fn export(
        &self,
        streams: Vec<Id>,
        mut output: impl AsyncWrite + Unpin,
    ) -> Result<(), ArchiveError> {
        let key = self.shares_key.then(|| BASE64.encode(self.key));
        let header =
            Header { format: FORMAT.into(), version: VERSION, key_hash: hash(&self.key), key };
        output.write_all(&line(&header)?).await?;
        let end = Section::End { streams: streams.len() };
        for stream in streams {
            let lines = self.store.load(&stream).await?;
            let commits = lines.lines().count();
            if commits == 0 {
                return Err(ArchiveError::Missing(stream));
            }
            output.write_all(&line(&Section::Stream { stream, commits })?).await?;
            output.write_all(lines.as_bytes()).await?;
        }
        output.write_all(&line(&end)?).await?;
        Ok(output.flush().await?)
    }

    /// Adds the streams of a dump, each whole or not at all. It overwrites none, and can be repeated.
    ///
    /// # Errors
    /// If the dump is damaged or cut off, the store has another stream with one of its ids, or an
    /// owner could not reach their stream here.
    pub async fn import(
        &self,
        mut dump: Dump<impl AsyncBufRead + Unpin>,
    ) -> Result<Imported, ArchiveError> {
        let keeps_credentials = dump.key_hash == hash(&self.key);
        let mut done = Imported { keeps_credentials, ..Imported::default() };
        loop {
            let count = done.added.len() + done.present.len();
            let (stream, commits) = match dump.next("a stream's name").await? {
                Section::Stream { stream, commits } => (stream, commits),
                Section::End { streams } if streams != count => {
                    return Err(dump.fault(format!("it had {streams} streams, and has {count}")));
                }
                Section::End { .. } if dump.next_line().await?.is_none() => return Ok(done),
                Section::End { .. } => {
                    return Err(dump.fault("it follows the end; import one dump at a time"));
                }
            };
            if !is_stream_id(&stream) || commits == 0 {
                return Err(dump.fault("not a stream's name"));
            }
            if !keeps_credentials && prefix_of(&stream).is_some() {
                return Err(dump.fault(format!(
                    "this store has another signing key, so the owner of `{stream}` could not \
                     reach it; run `agui streams import` on a new store before any node starts"
                )));
            }
            let lines = dump.commits(commits).await?;
            let append =
                Append { stream: stream.clone(), term: random(), lines, ..Append::default() };
            let held = self.store.load(&stream).await?;
            if held.trim_end() == append.lines {
                done.present.push(stream);
            } else if held.is_empty() && self.store.append(now(), vec![append]).await? == [true] {
                done.added.push(stream);
            } else {
                let problem = format!("the store did not take `{stream}`, which it may have");
                return Err(dump.fault(problem + " already; delete that one first"));
            }
        }
    }

    fn with_key(config: &Config, key: Option<Key>) -> Result<Self, OpenError> {
        let store::Opened { store, key, .. } = store::open(config, key)?;
        Ok(Self { store, key, shares_key: true })
    }
}

impl<R: AsyncBufRead + Unpin> Dump<R> {
    /// Reads a dump's header.
    ///
    /// # Errors
    /// If it is not a dump, or is from a newer release.
    pub async fn read(input: R) -> Result<Self, ArchiveError> {
        let mut dump = Self { lines: input.lines(), line: 0, key: None, key_hash: String::new() };
        let what = "the header that `agui streams export` writes";
        let first: serde_json::Value = dump.next(what).await?;
        if first["format"] == FORMAT && first["version"] != VERSION {
            return Err(dump.fault(StoreError::Version(first["version"].to_string())));
        }
        let header = Header::deserialize(first).ok().filter(|header| header.format == FORMAT);
        let header = header.ok_or_else(|| dump.fault(format!("not {what}")))?;
        dump.key = header.key.and_then(|key| BASE64.decode(key).ok()?.try_into().ok());
        Ok(Self { key_hash: header.key_hash, ..dump })
    }

    /// The next commits as the start of a log, with a line break between them.
    async fn commits(&mut self, count: usize) -> Result<String, ArchiveError> {
        let mut lines = Vec::new();
        while lines.len() < count {
            let mut commit: Commit = self.next("a commit").await?;
            if commit.is_checkpoint() && !lines.is_empty() {
                return Err(self.fault("a checkpoint that is not its stream's first commit"));
            }
            commit.make_first();
            lines.push(serde_json::to_string(&commit).map_err(io::Error::from)?);
        }
        Ok(lines.join("\n"))
    }

    async fn next<T: serde::de::DeserializeOwned>(
        &mut self,
        what: &str,
    ) -> Result<T, ArchiveError> {
        let line = self.next_line().await?;
        let line = line.ok_or_else(|| self.fault(format!("it is cut off before {what}")))?;
        serde_json::from_str(line.trim_start_matches('\u{feff}')).map_err(|error| {
            self.fault(if error.is_eof() { "it is cut off".into() } else { format!("not {what}") })
        })
    }

    async fn next_line(&mut self) -> Result<Option<String>, ArchiveError> {
        loop {
            self.line += 1;
            match self.lines.next_line().await.map_err(|error| self.fault(error))? {
                Some(line) if line.trim_start_matches('\u{feff}').trim().is_empty() => {}
                line => return Ok(line),
            }
        }
    }

    fn fault(&self, problem: impl ToString) -> ArchiveError {
        ArchiveError::Dump { line: self.line, problem: problem.to_string() }
    }
}

fn line(value: &impl Serialize) -> io::Result<Vec<u8>> {
    Ok([serde_json::to_vec(value)?, b"\n".into()].concat())
}

/// Tells keys apart, and gives none away.
fn hash(key: &Key) -> String {
    blake3::keyed_hash(key, b"dump").to_hex()[..16].into()
}
