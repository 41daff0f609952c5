//! The routes of a gateway that pages use, the controls, and the replay's own page.

use std::{net::IpAddr, sync::Arc};

use agui_gateway::{Assets, DryRun, Origin, Refusal};
use agui_protocol::{ClientMessage, Code, Handshake};
use axum::{
    Json, Router,
    body::Bytes,
    extract::{
        DefaultBodyLimit, Request, State,
        ws::{Message, WebSocket, WebSocketUpgrade},
    },
    http::{HeaderValue, Method, header, uri::Authority},
    middleware::{Next, from_fn_with_state},
    response::{Html, IntoResponse, Response, Sse, sse::Event},
    routing::{get, post},
};
use futures_util::stream;
use serde_json::Value;

use super::{inspect, link::Link, page, player::Player, rows::Rows};

struct Server {
    player: Player,
    rows: Rows,
    gateway: DryRun,
}

type Shared = State<Arc<Server>>;

pub fn router(player: Player, rows: Rows, page: String, gateway: DryRun) -> Router {
    let inspector = Assets::from_iter(agui_inspector::FILES.iter().copied());
    let pages = page::router(page, &gateway.rules.media_origins);
    let pages = pages.merge(agui_runtime::routes()).merge(inspector.bundle_routes("inspector"));
    let limit = DefaultBodyLimit::max(gateway.rules.limits.input_bytes);
    let server = Arc::new(Server { player, rows, gateway });
    let refuse_input =
        async || Refusal(Code::Conflict.because("this is a recording, so it takes no input"));
    Router::new()
        .route("/agui/ws", get(upgrade))
        .route("/agui/watch", get(watch).post(watch))
        .route("/agui/replay", get(control).post(control))
        .route("/agui/data", post(data))
        .route("/agui/inspect", post(report))
        .route("/agui/streams/{id}/recording", get(recording))
        .route("/agui/input", post(refuse_input))
        .route_layer(from_fn_with_state(server.clone(), check_origin))
        .route("/agui/elements.css", get(([(header::CONTENT_TYPE, "text/css")], agui_view::STYLE)))
        // A page asks for this while its runtime loads, and takes this answer for an empty slot.
        .route("/agui/streams/{id}/html", get(Html("<template></template>")))
        .route_layer(server.gateway.cors())
        .route_layer(limit)
        .with_state(server.clone())
        .merge(pages)
        .layer(from_fn_with_state(server, check_host))
}

/// A replay asks for no credential, so a page's origin is all that it has to go by.
async fn check_origin(
    State(server): Shared,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let (request, body) = request.into_parts();
    server.gateway.check_origin(&request)?;
    Ok(next.run(Request::from_parts(request, body)).await)
}

/// Any site can make its own name resolve to this machine, and would then count as the same origin.
async fn check_host(
    State(server): Shared,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let host = request.headers().get(header::HOST).map_or(&[][..], HeaderValue::as_bytes);
    let is_allowed = |host: Authority| {
        let is_named = |origin: &Origin| origin.as_str().ends_with(&format!("://{host}"));
        host.host().trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || host.host().eq_ignore_ascii_case("localhost")
            || server.gateway.origins.iter().any(is_named)
    };
    if !Authority::try_from(host).is_ok_and(is_allowed) {
        let fix = "use its IP address or `localhost`, or add the name with --allow-origin";
        return Err(Code::Forbidden
            .because(format!("a replay has no such host name; {fix}"))
            .into());
    }
    Ok(next.run(request).await)
}

async fn control(
    State(server): Shared,
    method: Method,
    body: Bytes,
) -> Result<Json<Value>, Refusal> {
    let changes =
        if method == Method::POST { server.gateway.parse_json(&body)? } else { Default::default() };
    Ok(Json(server.player.control(&changes)))
}

async fn data(State(server): Shared, body: Bytes) -> Result<Json<Value>, Refusal> {
    Ok(Json(server.rows.answer(&server.gateway.parse_json::<Value>(&body)?["query"])?))
}

async fn report(State(server): Shared, body: Bytes) -> Result<String, Refusal> {
    Ok(inspect::report(&server.player, &server.gateway.parse_json(&body)?))
}

async fn recording(State(server): Shared) -> Result<String, Refusal> {
    Ok(inspect::recording(&server.player)?)
}

async fn watch(State(server): Shared, body: Bytes) -> Result<Response, Refusal> {
    let link = Link::open(&server.player, server.gateway.parse_json(&body)?)?;
    let events = stream::unfold(link, async |mut link| {
        Some((Ok::<_, !>(Event::default().data(link.next().await?)), link))
    });
    Ok(Sse::new(events).into_response())
}

async fn upgrade(State(server): Shared, socket: WebSocketUpgrade) -> Response {
    let socket = socket.max_message_size(server.gateway.rules.limits.input_bytes);
    socket.on_upgrade(async move |socket| _ = talk(&server, socket).await)
}

/// Gives `None` when either end has had enough.
async fn talk(server: &Server, mut socket: WebSocket) -> Option<!> {
    let mut link = Link::open(&server.player, handshake(server, &mut socket).await?).ok()?;
    loop {
        tokio::select! {
            message = link.next() => socket.send(Message::text(message?)).await.ok()?,
            handshake = handshake(server, &mut socket) => link.subscribe(handshake?).ok()?,
        }
    }
}

async fn handshake(server: &Server, socket: &mut WebSocket) -> Option<Handshake> {
    loop {
        let message = socket.recv().await?.ok()?.into_data();
        if let Ok(ClientMessage::Handshake(handshake)) = server.gateway.parse_json(&message) {
            return Some(*handshake);
        }
    }
}
