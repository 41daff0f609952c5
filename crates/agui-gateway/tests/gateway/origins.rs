//! Owners, known by a cookie or by the app's hook, and the pages that may act for them.

use std::assert_matches;

use agui_gateway::{Builder, Config, Gateway};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Error;

use crate::{
    access::{Ledgers, Needs, check_routes, furnish, routes, with_agent},
    harness::*,
    viewer::{Viewer, socket},
};

const SHOP: &str = "https://shop.example";
const ELSEWHERE: &str = "https://elsewhere.example";
const OWNERS: [Needs; 2] = [Needs::Read, Needs::Act];

struct Visitor<'a> {
    stream: Stream<'a>,
    cookie: String,
    proof: Value,
}

async fn visit<'a>(server: &'a Server, request: RequestBuilder) -> Visitor<'a> {
    let answer = request.answer().await;
    let cookie = answer.header("set-cookie").and_then(|it| it.split(';').next()).unwrap_or("");
    let page = answer.json();
    let stream = Stream { server, id: string(&page["stream"]), token: SECRET.into() };
    Visitor { stream, cookie: cookie.into(), proof: page["proof"].clone() }
}

fn allowing_shop(config: Config) -> Builder {
    let allow_origin = vec![SHOP.parse().expect("an origin")];
    Gateway::builder(Config { allow_origin, ..config }).agent("chat", Ledgers)
}

#[tokio::test]
async fn a_cookie_opens_its_owners_streams_only() {
    let server = with_agent().await;
    let [ada, bob] = [visit(&server, server.get("/")).await, visit(&server, server.get("/")).await];
    furnish(&ada.stream).await;
    check_routes(&ada.stream, |it| it.header("cookie", &ada.cookie), &OWNERS, 403).await;
    check_routes(&ada.stream, |it| it.header("cookie", &bob.cookie), &[], 403).await;
    let altered = ada.cookie.replacen('=', "=A", 1);
    check_routes(&ada.stream, |it| it.header("cookie", &altered), &[], 401).await;

    for (cookie, first) in [(&ada.cookie, "init"), (&bob.cookie, "error")] {
        let mut viewer = Viewer::from(socket(&server, &[("cookie", cookie)]).await.unwrap());
        viewer.send(json!({ "type": "handshake", "stream": ada.stream.id })).await;
        assert_eq!(viewer.next().await.unwrap()["type"], first);
    }
}

#[tokio::test]
async fn a_page_is_never_cached_or_buffered_and_its_cookie_is_hidden_from_scripts() {
    let server = Server::new().await;
    let page = server.get("/").header("x-forwarded-proto", "https").answer().await;
    let cookie = page.header("set-cookie").unwrap();
    assert!(
        ["HttpOnly", "SameSite=Lax", "Secure"].iter().all(|it| cookie.contains(it)),
        "{cookie}"
    );
    let headers = ["cache-control", "x-accel-buffering"].map(|name| page.header(name));
    assert_eq!(headers, [Some("no-store"), Some("no")]);
}

#[tokio::test]
async fn the_hook_decides_whose_a_stream_is() {
    let by_header = |request: axum::http::request::Parts| async move {
        Some(request.headers.get("x-user")?.to_str().ok()?.to_owned())
    };
    let server = Server::with(|config| allowing_shop(config).identify(by_header)).await;
    assert_eq!(server.get("/").answer().await.status, 401);
    let ada = visit(&server, server.get("/").header("x-user", "ada")).await;
    assert_eq!(ada.cookie, "");

    let made = server.post("/agui/streams").bearer_auth(SECRET).json(&json!({ "owner": "ada" }));
    let made = Stream { id: string(&made.answer().await.json()["id"]), ..ada.stream.on(&server) };
    for stream in [&ada.stream, &made] {
        furnish(stream).await;
        check_routes(stream, |it| it.header("x-user", "ada"), &OWNERS, 403).await;
        check_routes(stream, |it| it.header("x-user", "bob"), &[], 403).await;
        check_routes(stream, |it| it.bearer_auth("unknown to the hook"), &[], 401).await;
    }
}

#[tokio::test]
async fn a_post_with_a_cookie_must_come_from_an_own_or_allowed_page() {
    let server = Server::with(allowing_shop).await;
    let ada = visit(&server, server.get("/")).await;
    furnish(&ada.stream).await;
    let own = format!("http://{}", server.address);
    for (origin, site, is_allowed) in [
        (&*own, Some("same-origin"), true),
        (&own, None, true),
        (SHOP, Some("cross-site"), true),
        (ELSEWHERE, Some("cross-site"), false),
        (ELSEWHERE, Some("same-site"), false),
        (ELSEWHERE, None, false),
        ("http://127.0.0.1:1", None, false),
        ("https://shop.example.elsewhere.example", None, false),
        ("null", None, false),
    ] {
        for (_, request) in routes(&ada.stream).into_iter().filter(|it| OWNERS.contains(&it.0)) {
            let request = request.header("cookie", &ada.cookie).header("origin", origin);
            let request =
                site.into_iter().fold(request, |it, site| it.header("sec-fetch-site", site));
            let (client, request) = request.build_split();
            let request = request.unwrap();
            if request.method() == Method::POST {
                let path = request.url().path().to_owned();
                let status = RequestBuilder::from_parts(client, request).answer().await.status;
                assert!(if is_allowed { status < 400 } else { status == 403 }, "{origin} {path}");
            }
        }
    }
}

#[tokio::test]
async fn behind_a_proxy_that_hides_the_host_only_the_owners_proof_helps() {
    let server = Server::new().await;
    let [ada, bob] = [visit(&server, server.get("/")).await, visit(&server, server.get("/")).await];
    for (proof, status) in [(&ada.proof, 200), (&bob.proof, 403), (&Value::Null, 403)] {
        let input = json!({ "stream": ada.stream.id, "type": "stop", "proof": proof });
        let request = server.post("/agui/input").header("origin", "http://intranet.example");
        assert_eq!(
            request.header("cookie", &ada.cookie).json(&input).answer().await.status,
            status
        );
    }
}

#[tokio::test]
async fn a_websocket_must_come_from_an_own_or_allowed_page() {
    let server = Server::with(allowing_shop).await;
    for origin in [SHOP, &format!("http://{}", server.address)] {
        socket(&server, &[("origin", origin)]).await.unwrap();
    }
    for origin in [ELSEWHERE, "null"] {
        let refusal = socket(&server, &[("origin", origin)]).await.err();
        assert_matches!(refusal, Some(Error::Http(response)) if response.status() == 403);
    }
}

#[tokio::test]
async fn cors_is_off_until_an_origin_is_allowed() {
    let (closed, open) = (Server::new().await, Server::with(allowing_shop).await);
    for (server, origin, granted) in
        [(&closed, SHOP, None), (&open, ELSEWHERE, None), (&open, SHOP, Some(SHOP))]
    {
        let preflight = server.request(Method::OPTIONS, "/agui/input");
        let preflight = preflight.header("access-control-request-method", "POST");
        let stream = server.create().await;
        let requests = routes(&stream).into_iter().map(|(_, it)| it.bearer_auth(&stream.token));
        for request in requests.chain([preflight]) {
            let answer = request.header("origin", origin).answer().await;
            assert_eq!(answer.header("access-control-allow-origin"), granted, "{answer:?}");
        }
    }
}

#[tokio::test]
async fn a_form_never_leads_to_a_site_that_is_not_allowed() {
    let server = Server::with(allowing_shop).await;
    let stream = server.create().await;
    for (referer, back) in [
        ("https://shop.example/cart?x=1", "https://shop.example/cart?x=1"),
        ("https://elsewhere.example/page", "/page"),
        ("https://elsewhere.example//elsewhere.example", "/elsewhere.example"),
    ] {
        let form = server.post("/agui/input").bearer_auth(&stream.token).header("referer", referer);
        let form = form.header("content-type", "application/x-www-form-urlencoded");
        let answer = form.body(format!("stream={}&type=stop", stream.id)).answer().await;
        assert_eq!(answer.header("location"), Some(back));
    }
}

#[tokio::test]
async fn images_load_from_allowed_origins_only() {
    let allow_media = vec![SHOP.parse().unwrap()];
    let server = Server::with(|config| Gateway::builder(Config { allow_media, ..config })).await;
    let stream = server.create().await;
    for origin in [SHOP, ELSEWHERE] {
        let sources = [
            ("text/markdown", format!("![a]({origin}/a.png)")),
            ("text/html", format!("<img src='{origin}/b.png'>")),
        ];
        let chunks = sources.map(|(format, content)| {
            json!({ "slot": MAIN, "data": { "op": "insert", "format": format, "content": content } })
        });
        stream.push(&chunks).await;
    }
    let html = server.get(&stream.path(&format!("/html?slot={MAIN}"))).bearer_auth(SECRET);
    let html = html.answer().await.text;
    let loads = [SHOP, ELSEWHERE].map(|origin| html.matches(&format!("src=\"{origin}")).count());
    assert_eq!(loads, [2, 0], "{html}");
}

#[tokio::test]
async fn a_form_with_no_referer_leads_back_under_the_base_path() {
    let base_path: agui_gateway::BasePath = "/help".parse().unwrap();
    let set_up = |config| Gateway::builder(Config { base_path, ..config });
    let server = Server::with(set_up).await;
    let created = server.post("/help/agui/streams").bearer_auth(SECRET).answer().await.json();
    let form = server.post("/help/agui/input").bearer_auth(SECRET);
    let form = form.header("content-type", "application/x-www-form-urlencoded");
    let answer = form.body(format!("type=stop&stream={}", string(&created["id"]))).answer().await;
    assert_eq!(answer.header("location"), Some("/help/"));
}
