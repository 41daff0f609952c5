//! Listing, exporting and importing streams, and moving them between stores.

use agui_gateway::{Archive, Config, Dump, Gateway};
use serde_json::json;

use crate::{harness::*, redis::Redis, storage::format_1};

async fn export(stream: &Stream<'_>) -> String {
    let answer = stream.server.get(&stream.path("/dump")).bearer_auth(SECRET).answer().await;
    assert_eq!(answer.status, 200);
    answer.text
}

async fn import(server: &Server, dump: &str) -> Answer {
    server.post("/agui/dumps").bearer_auth(SECRET).body(dump.to_owned()).answer().await
}

#[tokio::test]
async fn a_deleted_stream_comes_back_from_its_dump_with_its_events_numbers_and_tokens() {
    let server = Server::new().await;
    let stream = server.create().await;
    stream.ask("三季度?").await;
    stream.push(&[chunk(1, "a"), chunk(3, "c")]).await;
    let dump = export(&stream).await;
    assert!(!dump.lines().next().unwrap().contains("\"key\""), "the signing key stays behind");
    let list = async || server.get("/agui/streams").bearer_auth(SECRET).answer().await.json();
    assert_eq!(list().await[0]["id"], stream.id);
    stream.delete().await;
    assert_eq!(list().await, json!([]));

    let as_saved = format!("\u{feff}{}", dump.replace('\n', "\r\n\r\n"));
    assert_eq!(import(&server, &as_saved).await.json()["added"], json!([stream.id]));
    assert_eq!(import(&server, &dump).await.json()["present"], json!([stream.id]));
    stream.push(&[chunk(1, "repeat"), chunk(2, "b")]).await;
    assert_eq!(stream.shows(MAIN).await, ["abc"]);
    assert_eq!(stream.events(SECRET).await.next_of("prompt").await["text"], "三季度?");
    assert!(
        string(&import(&server, &dump).await.fault(400)["message"]).contains("delete that one")
    );
}

#[tokio::test]
async fn only_the_secret_lists_exports_and_imports() {
    let server = Server::new().await;
    let stream = server.create().await;
    for request in
        [server.get("/agui/streams"), server.get(&stream.path("/dump")), server.post("/agui/dumps")]
    {
        request.bearer_auth(&stream.token).answer().await.fault(403);
    }
    server.get("/agui/streams/none/dump").bearer_auth(SECRET).answer().await.fault(404);
}

#[tokio::test]
async fn a_damaged_dump_is_refused_by_line_and_adds_no_part_of_a_stream() {
    let (from, to) = (Server::new().await, Server::new().await);
    let stream = from.create().await;
    stream.push(&[append("a")]).await;
    let dump = export(&stream).await;
    let lines: Vec<_> = dump.split_inclusive('\n').collect();
    for (damaged, line, cause) in [
        ("{}".to_owned(), 1, "not the header"),
        (dump.replace("\"version\":1", "\"version\":2"), 1, "upgrade agui"),
        (lines[..3].concat(), 4, "cut off before a commit"),
        (lines[..3].concat() + &lines[3][..20], 4, "cut off"),
        (dump.replace("\"lastId\"", "\"last\""), 3, "not a commit"),
        (dump.replace(&stream.id, "a\\tb"), 2, "not a stream's name"),
        (dump.replace(&stream.id, &format!("{:024}.main", 0)), 2, "another signing key"),
    ] {
        let fault = import(&to, &damaged).await.fault(400);
        assert!(fault["line"] == line && string(&fault["message"]).contains(cause), "{fault}");
    }
    assert_eq!(to.get("/agui/streams").bearer_auth(SECRET).answer().await.json(), json!([]));
    assert_eq!(import(&to, &dump).await.json()["keepsCredentials"], false);
}

#[tokio::test]
async fn a_dump_in_format_1_opens_whole() {
    let server = Server::new().await;
    let commits = crate::storage::FORMAT_1;
    let header = r#"{"format":"agui-dump","version":1,"keyHash":"0"}"#;
    let name = json!({ "stream": "log", "commits": commits.lines().count() });
    import(&server, &format!("{header}\n{name}\n{commits}{{\"streams\":1}}\n")).await.json();
    let stream = Stream { server: &server, id: "log".into(), token: SECRET.into() };
    assert_eq!(stream.shows(MAIN).await, ["first", "销售 up", "<b>bold</b>"]);
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_store_moves_to_redis_and_its_visitors_keep_their_conversations() {
    let old = Server::open(format_1("1").unwrap(), Gateway::builder).await;
    let visit = old.get("/").answer().await;
    let cookie = visit.header("set-cookie").unwrap().split(';').next().unwrap();
    let prompt = json!({ "stream": visit.json()["stream"], "proof": visit.json()["proof"], "type": "prompt", "text": "Mine" });
    old.post("/agui/input").header("cookie", cookie).json(&prompt).answer().await.json();
    old.nodes[0].close();

    let (from, mut file) = (Archive::open(&Config::new(old.folder.path())).unwrap(), Vec::new());
    from.export(from.list().await.unwrap().into_keys().collect(), &mut file).await.unwrap();
    let (redis, dump) = (Redis::new().await, Dump::read(&file[..]).await.unwrap());
    let config = Config { cluster: redis.config(), ..Config::new("unused") };
    let done = Archive::open_for(&config, &dump).unwrap().import(dump).await.unwrap();
    assert!(done.keeps_credentials && done.added.len() == 3);

    let new = Server::on_redis(&redis.into(), 2, Gateway::builder).await;
    let html = format!("/agui/streams/{}/html?slot={TRANSCRIPT}", string(&visit.json()["stream"]));
    assert!(new.get(&html).header("cookie", cookie).answer().await.text.contains("Mine"));
    for id in ["log", "trimmed"] {
        let stream = Stream { server: &new, id: id.into(), token: SECRET.into() };
        stream.push(&[append("more")]).await;
        assert_eq!(stream.shows(MAIN).await, ["first", "销售 up", "<b>bold</b>", "more"]);
    }
}
