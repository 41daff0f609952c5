//! Streams for rendering on a server: this one's pages, or another's.

use std::sync::Arc;

use agui_protocol::{Code, Fault, SlotName};
use agui_view::{Address, Carried, Language, MediaPolicy, Page, Services, Settings};
use axum::{
    Extension, Json,
    extract::{Path, Request, State},
    http::{HeaderValue, header, request::Parts},
    middleware::Next,
    response::{Html, IntoResponse, Response},
};
use serde_json::json;

use super::{
    Opening,
    request::{Refusal, query},
    sse::UNBUFFERED,
    widget::prefetch,
};
use crate::{
    Gateway,
    access::{Access, Owner, random_id},
    drafts,
    stream::Stream,
};

/// Middleware for the routes that render pages. It puts an `Arc<`[`Page`]`>` in the request's
/// extensions: the caller's conversation named by `?c=NAME`, or else `main`. A newcomer gets a
/// cookie, unless the gateway has an [`identify`](crate::Builder::identify) hook.
///
/// ```
/// # use std::sync::Arc;
/// # use agui_gateway::{Config, Gateway, with_page};
/// # use agui_view::Page;
/// # use tower::ServiceExt;
/// use axum::{Extension, Router, http::Request, middleware::from_fn_with_state, routing::get};
///
/// # #[tokio::main] async fn main() -> Result<(), agui_gateway::AgentError> {
/// # let folder = tempfile::tempdir()?;
/// # let gateway = Gateway::builder(Config::new(folder.path())).open()?;
/// let home = async |Extension(page): Extension<Arc<Page>>| page.address.stream.clone();
/// let pages = Router::new().route("/", get(home).layer(from_fn_with_state(gateway, with_page)));
/// let response = pages.oneshot(Request::new(String::new())).await?;
/// assert!(response.headers().contains_key("set-cookie"));
/// # Ok(()) }
/// ```
pub async fn with_page(State(gateway): State<Gateway>, request: Request, next: Next) -> Response {
    let (mut request, body) = request.into_parts();
    let (page, cookie) = match visit(&gateway, &request).await {
        Ok(visit) => visit,
        Err(fault) => return Refusal(fault).into_text(),
    };
    request.extensions.insert(Arc::new(page));
    let response = next.run(Request::from_parts(request, body)).await;
    let mut response =
        ([UNBUFFERED, (header::CACHE_CONTROL, "no-store")], response).into_response();
    if let Some(cookie) = cookie {
        response.headers_mut().append(header::SET_COOKIE, cookie);
    }
    response
}

/// The caller's conversation as options for `agui.connect`, for a page that is rendered elsewhere.
pub(super) async fn conversation(
    Extension(gateway): Extension<Gateway>,
    request: Parts,
) -> Result<Response, Refusal> {
    // Another site's request has no cookie, and a newcomer's would replace the visitor's own.
    gateway.guard.check_origin(&request)?;
    let (owner, signer) = (visitor(&gateway, &request).await?, &gateway.guard.signer);
    let stream = owner.stream(signer, &conversation_name(&request))?;
    let options = Json(json!({ "stream": stream, "proof": owner.proof(signer) }));
    let cookie = owner.cookie(signer, &request).map(|cookie| [(header::SET_COOKIE, cookie)]);
    Ok(([(header::CACHE_CONTROL, "no-store")], cookie, options).into_response())
}

async fn visitor(gateway: &Gateway, request: &Parts) -> Result<Owner, Fault> {
    match gateway.guard.owner(request).await {
        Some(owner) => Ok(owner),
        None if gateway.guard.identify.is_none() => Owner::newcomer(),
        None => Err(Code::Unauthorized.because("sign in to see this page")),
    }
}

fn conversation_name(request: &Parts) -> String {
    query(request, "c").next().unwrap_or_else(|| "main".into())
}

async fn visit(gateway: &Gateway, request: &Parts) -> Result<(Page, Option<HeaderValue>), Fault> {
    let (owner, signer) = (visitor(gateway, request).await?, &gateway.guard.signer);
    let opening = request.extensions.get::<Opening>();
    let name = opening.map_or_else(|| conversation_name(request), |it| it.conversation.clone());
    let stream = gateway.hub.stream(&owner.stream(signer, &name)?).await?;
    if let Some(opening) = opening {
        opening.make(gateway, &stream).await?;
    }
    let mut page = page(gateway, request, &stream, |_| true).await?;
    page.address.proof = Some(owner.proof(signer));
    let place = drafts::place(&stream.lock()?.ledger).map(str::to_owned);
    page.reload_from = place.map(|place| reload_from(request, &page.services.nonce, &place));
    add_drafts(&stream, &mut page)?;
    prefetch(gateway, &stream, &mut page).await;
    Ok((page, owner.cookie(signer, request)))
}

pub(super) async fn slot_html(
    Extension(gateway): Extension<Gateway>,
    Path(id): Path<String>,
    request: Parts,
) -> Result<Response, Refusal> {
    let grant = gateway.authorize((&request).into(), &id, Access::Read).await?;
    let slot: SlotName = query(&request, "slot")
        .next()
        .unwrap_or_default()
        .parse()
        .map_err(|fault: Fault| fault.in_field("slot"))?;
    let mut page = page(&gateway, &request, &grant.stream, |name| *name == slot).await?;
    if let Some(tag) = query(&request, "lang").next() {
        page.settings.language = Language::from_tag(&tag);
        page.carried.set_messages(gateway.messages_for(&tag));
    }
    if gateway.authorize((&request).into(), &id, Access::Act).await.is_ok() {
        add_drafts(&grant.stream, &mut page)?;
    }
    prefetch(&gateway, &grant.stream, &mut page).await;
    let html = gateway.hub.blocking(move |_| Ok(page.slot_html(&slot, ""))).await?;
    Ok(([(header::CACHE_CONTROL, "no-store")], Html(html)).into_response())
}

/// A page whose address has a fragment only scrolls when it is refreshed, unless the query changes.
fn reload_from(request: &Parts, nonce: &str, place: &str) -> String {
    const AGAIN: &str = "agui-again=";
    let pairs = request.uri.query().unwrap_or_default().split('&');
    let kept = pairs.filter(|pair| !pair.is_empty() && !pair.starts_with(AGAIN));
    let kept: String = kept.flat_map(|pair| [pair, "&"]).collect();
    format!("?{kept}{AGAIN}{nonce}#{place}")
}

fn add_drafts(stream: &Stream, page: &mut Page) -> Result<(), Fault> {
    let state = stream.lock()?;
    drafts::all(&state.ledger).for_each(|(key, draft)| page.carried.add_draft(key, draft.clone()));
    Ok(())
}

pub(super) async fn page(
    gateway: &Gateway,
    request: &Parts,
    stream: &Stream,
    wanted: impl Fn(&SlotName) -> bool,
) -> Result<Page, Fault> {
    let (epoch, slots, ticket) = {
        let ledger = &mut stream.lock()?.ledger;
        let slots = ledger.slots().iter().filter(|(name, _)| wanted(name));
        let slots = slots.map(|(name, slot)| (name.clone(), slot.snapshot())).collect();
        // Taken under the same lock, so that no later token merges into a seq that the page holds.
        (ledger.epoch(), slots, ledger.ticket())
    };
    stream.until(|ledger| ledger.is_stored(ticket).then_some(())).await?;

    let languages =
        request.headers.get(header::ACCEPT_LANGUAGE).and_then(|list| list.to_str().ok());
    let settings = Settings {
        language: Language::from_tag(languages.unwrap_or_default()),
        media: MediaPolicy { origins: gateway.media_origins().to_vec() },
    };
    let address = Address { url: gateway.url(), stream: stream.id.to_string(), proof: None };
    let catalog = gateway.hub.catalog.clone();
    let services = Services {
        matches: agui_content::matches,
        component_html: Arc::new(move |name, props| catalog.html(name, props)),
        nonce: random_id()?,
    };
    let mut carried = Carried::default();
    carried.set_messages(gateway.messages_for(languages.unwrap_or_default()));
    Ok(Page { address, epoch, slots, settings, reload_from: None, carried, services })
}
