//! What the store keeps, what it erases, and which formats it opens.

use std::{fs, path::Path, sync::Arc, time::Duration};

use agui_gateway::{Config, Gateway};
use redb::{Database, TableDefinition};
use serde_json::json;
use tempfile::TempDir;

use crate::{harness::*, viewer::TRANSPORTS};

pub const FORMAT_1: &str = include_str!("../../../agui-protocol/tests/fixtures/format-1.jsonl");
const CHECKPOINT: &str =
    include_str!("../../../agui-protocol/tests/fixtures/format-1-checkpoint.jsonl");

/// Whether the store holds this text anywhere. Redis's own files are its operator's to rewrite.
fn is_stored(server: &Server, text: &str) -> bool {
    let Some(redis) = &server.redis else { return is_on_disk(server.folder.path(), text) };
    redis.ask::<()>("CONFIG SET rdbcompression no");
    let mut values = redis.ask::<Vec<String>>("KEYS *").into_iter();
    values.any(|key| {
        let value: Option<Vec<u8>> = redis.ask(&format!("DUMP {key}"));
        String::from_utf8_lossy(&value.unwrap_or_default()).contains(text)
    })
}

/// Whether any file in the folder holds this text.
fn is_on_disk(folder: &Path, text: &str) -> bool {
    let mut files = fs::read_dir(folder).expect("a folder").flatten();
    // A file that is gone has been renamed, and must be looked at again.
    files.any(|file| {
        fs::read(file.path()).map_or(true, |it| String::from_utf8_lossy(&it).contains(text))
    })
}

/// A store as format 1 lays it out, written without the gateway's code. The stream `log` is half
/// sorted and half in the journal, and `trimmed` has a checkpoint in the journal.
pub fn format_1(version: &str) -> Result<Arc<TempDir>, Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let database = Database::create(folder.path().join("streams.redb"))?;
    let write = database.begin_write()?;
    {
        let mut meta = write.open_table(TableDefinition::<&str, &[u8]>::new("meta"))?;
        meta.insert("version", version.as_bytes())?;
        meta.insert("key", &[7; 32][..])?;
        let lines: Vec<_> = FORMAT_1.split_inclusive('\n').collect();
        let (sorted, recent) = lines.split_at(10);
        let mut logs = write.open_table(TableDefinition::<(&str, u64), &str>::new("logs"))?;
        let mut streams = write.open_table(TableDefinition::<&str, (u64, u64)>::new("streams"))?;
        for (id, lines) in [("log", sorted), ("trimmed", &lines)] {
            logs.insert((id, lines.len() as u64), &*lines.concat())?;
            streams.insert(id, (lines.len() as u64, 0))?;
        }
        let mut journal = write.open_table(TableDefinition::<u64, (u64, &str)>::new("journal"))?;
        let groups = recent.iter().map(|line| format!("log\t{line}"));
        for (group, number) in groups.chain([format!("trimmed\t={CHECKPOINT}")]).zip(0..) {
            journal.insert(number, (0, &*group))?;
        }
    }
    write.commit()?;
    Ok(folder.into())
}

#[tokio::test]
async fn a_store_in_format_1_opens_whole_and_takes_more() {
    let server = Server::open(format_1("1").unwrap(), Gateway::builder).await;
    for id in ["log", "trimmed"] {
        let stream = Stream { server: &server, id: id.into(), token: SECRET.into() };
        assert_eq!(stream.shows(MAIN).await, ["first", "销售 up", "<b>bold</b>"]);
        assert_eq!(stream.shows(TRANSCRIPT).await[..3], ["> Q3?", "sum: Done", "Send it?"]);
        assert_eq!(stream.events(SECRET).await.next_of("prompt").await["text"], "Q3?");
        let mut missing = chunk(2, "b");
        missing["slot"] = json!("order:a:b");
        stream.push(&[missing]).await;
        assert_eq!(stream.shows("order:a:b").await, ["abc"]);
    }
}

#[tokio::test]
async fn a_store_in_a_newer_format_is_refused_and_left_as_it_is() {
    let folder = format_1("2").unwrap();
    for _ in 0..2 {
        let error = Gateway::builder(Config::new(folder.path())).open().err().unwrap().to_string();
        assert!(error.contains("format version 2") && error.contains("upgrade agui"), "{error}");
    }
    assert!(is_on_disk(folder.path(), "销售"));
}

#[tokio::test]
async fn deleting_a_stream_ends_its_readers_revokes_its_tokens_and_erases_its_frames() {
    let server = Server::new().await;
    let (stream, kept) = (server.create().await, server.create().await);
    let mut viewers = Vec::new();
    for transport in TRANSPORTS {
        stream.push(&[append("confidential")]).await;
        kept.push(&[append("kept")]).await;
        viewers.push(stream.watch(transport, json!({})).await);
        viewers.last_mut().unwrap().next_of("data").await;
    }
    assert!(is_stored(&server, "confidential"));

    stream.delete().await;
    for viewer in &mut viewers {
        viewer.next_of("error").await;
    }
    stream.input(json!({ "type": "stop" })).await.fault(404);
    eventually(async || !is_stored(&server, "confidential")).await;

    kept.push(&[append("!")]).await;
    let server = server.restart(Gateway::builder).await;
    assert_eq!(kept.on(&server).shows(MAIN).await, ["keptkept!"]);
    stream.on(&server).offer(&[append("x")]).await.fault(404);
}

#[tokio::test]
async fn old_streams_expire_only_with_a_retention() {
    let server = Server::open(format_1("1").unwrap(), Gateway::builder).await;
    let fresh = server.create().await;
    fresh.push(&[append("fresh")]).await;
    assert!(is_on_disk(server.folder.path(), "Send it?"));

    let retention = Some(Duration::from_secs(3_600));
    let server = server.restart(|config| Gateway::builder(Config { retention, ..config })).await;
    eventually(async || !is_on_disk(server.folder.path(), "Send it?")).await;
    server.get("/agui/streams/log").bearer_auth(SECRET).answer().await.fault(404);
    assert_eq!(fresh.on(&server).shows(MAIN).await, ["fresh"]);
}

#[tokio::test]
async fn retention_spares_a_stream_that_is_being_watched() {
    let retention = Some(Duration::from_secs(2));
    let server = Server::with(|config| Gateway::builder(Config { retention, ..config })).await;
    // An owner's stream can be watched before it exists.
    let owned =
        |name| Stream { server: &server, id: format!("{:024}.{name}", 0), token: SECRET.into() };
    let watched = owned("watched");
    let mut viewer = watched.watch(TRANSPORTS[1], json!({})).await;
    watched.push(&[append("watched")]).await;
    // It is newer than the watched one, so once it has gone, that has been passed over.
    owned("idle").push(&[append("newest")]).await;
    eventually(async || !is_stored(&server, "newest")).await;
    watched.push(&[append("?")]).await;
    viewer.sees(MAIN, &["watched?"]).await;
}

#[tokio::test]
async fn a_stream_that_keeps_replacing_its_content_does_not_fill_the_disk() {
    let server = Server::new().await;
    let stream = server.create().await;
    stream.ask("Hi").await;
    let text = |round: usize| format!("{round}{}", "x".repeat(250_000));
    for round in 0..80 {
        stream.push(&[op("replace", MAIN, &text(round))]).await;
    }
    let bytes = match &server.redis {
        Some(redis) => redis.info("used_memory:"),
        None => fs::metadata(server.folder.path().join("streams.redb")).unwrap().len(),
    };
    assert!(bytes < 80 * 250_000, "{bytes}");

    let server = server.restart(Gateway::builder).await;
    assert!(stream.on(&server).shows(MAIN).await == [text(79)]);
    assert_eq!(stream.on(&server).shows(TRANSCRIPT).await, ["> Hi"]);
}
