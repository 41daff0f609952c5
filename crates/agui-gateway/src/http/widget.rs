//! What widgets need of the gateway: rows, and a stand-in for the script that a browser lacks.

use std::{collections::VecDeque, sync::Arc};

use agui_protocol::{Action, Code, Fault, Id, Input, Slot, SlotName, Snapshot};
use agui_view::{
    Page, Posted, SlotView,
    widget::{BUTTON, Effect, Gesture, draft_key},
};
use axum::{
    Extension, Json,
    body::Body,
    http::request::Parts,
    response::{IntoResponse, Redirect, Response},
};
use serde::Deserialize;
use serde_json::Value;
use url::form_urlencoded;

use super::{
    input::way_back,
    page::page,
    request::{Refusal, read_body},
};
use crate::{
    Gateway,
    access::{Access, Credentials},
    drafts::Draft,
    stream::Stream,
    write::Request,
};

/// The most effects carried out for one widget in one request. A chart leaves the rest of its rows
/// to the browser.
const MOST_EFFECTS: usize = 4;
/// A page comes with the rows of this many blocks, the last ones.
const MOST_PREFETCHED: usize = 16;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DataRequest {
    stream: String,
    proof: Option<String>,
    slot: SlotName,
    block_id: Id,
    query: Value,
}

pub(super) async fn data(
    Extension(gateway): Extension<Gateway>,
    request: Parts,
    body: Body,
) -> Result<Json<Value>, Refusal> {
    let asked: DataRequest = gateway.read_json(body).await?;
    let credentials = Credentials { request: &request, token: None, proof: asked.proof.as_deref() };
    let stream = gateway.authorize(credentials, &asked.stream, Access::Read).await?.stream;
    let rate = gateway.limits().data_rate;
    stream.change(|state, now| state.fetches.admit(now, rate, "requests for rows"))?;
    Ok(Json(gateway.hub.rows(&stream, &asked.slot, &asked.block_id, &asked.query).await?))
}

/// Takes a widget's form from a browser with no script, and sends the browser back to its page.
pub(super) async fn post(
    Extension(gateway): Extension<Gateway>,
    request: Parts,
    body: Body,
) -> Response {
    let back = way_back(&gateway, &request);
    match press(gateway, request, body).await {
        Ok(Some(place)) => Redirect::to(&[&back, "#", &place].concat()).into_response(),
        Ok(None) => Redirect::to(&back).into_response(),
        Err(fault) => Refusal(fault).into_text(),
    }
}

/// Gives the fragment that the page should open at.
async fn press(gateway: Gateway, request: Parts, body: Body) -> Result<Option<String>, Fault> {
    let body = read_body(body, gateway.limits().input_bytes).await?;
    let fields: Vec<(String, String)> = form_urlencoded::parse(&body).into_owned().collect();
    let field = |name: &str| fields.iter().find(|(it, _)| it == name).map(|(_, it)| it.clone());
    let (id, proof) = (field("agui.stream").unwrap_or_default(), field("agui.proof"));
    let credentials = Credentials { request: &request, token: None, proof: proof.as_deref() };
    let stream = gateway.authorize(credentials, &id, Access::Act).await?.stream;
    stream.change(|state, now| state.inputs.admit(now, gateway.limits().input_rate, "inputs"))?;

    let slot: SlotName = field("agui.slot").unwrap_or_default().parse()?;
    let block: Id = field("agui.block").unwrap_or_default().into();
    let posted: Posted = gateway.parse_json(field("agui.state").unwrap_or_default().as_bytes())?;
    let key = draft_key(&id, &slot, &block);
    let mut page = page(&gateway, &request, &stream, |name| *name == slot).await?;
    posted.draft.into_iter().for_each(|draft| page.carried.add_draft(&key, draft));

    let pressed = field(BUTTON);
    let controls =
        fields.into_iter().filter(|(name, _)| !name.starts_with("agui.") && name != BUTTON);
    // The nonce is in the body, so only the very same form counts as a repeat.
    let once = blake3::hash(&body).to_string();
    let user = User { request, proof, once, controls: controls.collect(), pressed };
    let hub = gateway.hub.clone();
    let run = Run { gateway, stream: stream.clone(), slot, block };
    let outcome = run.finish(Arc::new(page), Some(user)).await?;
    let place = outcome.focus.map(|id| form_urlencoded::byte_serialize(id.as_bytes()).collect());
    let draft = Draft { key, draft: outcome.draft, place: place.clone() };
    hub.write(&stream, Request::Draft(draft)).await.map(|_| place)
}

/// Gives a page the first rows of its components that have a `dataRef`.
pub(super) async fn prefetch(gateway: &Gateway, stream: &Arc<Stream>, page: &mut Page) {
    let blocks = page.slots.iter().flat_map(|(slot, snapshot)| {
        let wanting = snapshot.blocks.iter().rev().filter(|block| block.content.has_data_ref());
        wanting.take(MOST_PREFETCHED).map(move |block| (slot.clone(), block.id.clone()))
    });
    let blocks: Vec<_> = blocks.collect();
    if blocks.is_empty() {
        return;
    }
    let before = Arc::new(page.clone());
    for (slot, block) in blocks {
        let key = draft_key(&stream.id, &slot, &block);
        let run = Run { gateway: gateway.clone(), stream: stream.clone(), slot, block };
        // What fails here, the browser asks for again.
        for (query, rows) in run.finish(before.clone(), None).await.unwrap_or_default().rows {
            page.carried.add_rows(&key, &query, rows);
        }
    }
}

/// One block's widget, run on the gateway.
struct Run {
    gateway: Gateway,
    stream: Arc<Stream>,
    slot: SlotName,
    block: Id,
}

/// What a user posted.
struct User {
    request: Parts,
    proof: Option<String>,
    once: String,
    controls: Vec<(String, String)>,
    pressed: Option<String>,
}

#[derive(Default)]
struct Outcome {
    draft: Option<Value>,
    focus: Option<String>,
    /// Each query and its answer.
    rows: Vec<(Value, Value)>,
}

impl Run {
    /// Widgets stay on one thread, which waits for what they ask of the gateway.
    async fn finish(self, page: Arc<Page>, user: Option<User>) -> Result<Outcome, Fault> {
        let hub = self.gateway.hub.clone();
        let _turn = hub.widgets.acquire().await;
        hub.blocking(move |_| self.play(&page, user.as_ref())).await
    }

    fn play(&self, page: &Page, user: Option<&User>) -> Result<Outcome, Fault> {
        let mut blocks = page.slots.get(&self.slot).into_iter().flat_map(|slot| &slot.blocks);
        let block = blocks.find(|block| block.id == self.block && block.is_shown());
        let gone = || Code::Conflict.because("this part of the page is gone; go back and reload");
        let slot = Slot::from(Snapshot { seq: 1, blocks: vec![block.ok_or_else(gone)?.clone()] });
        let (mut view, mut outcome) = (page.view(&self.slot), Outcome::default());
        view.render(&slot);
        self.settle(&mut view, &slot, None, &mut outcome);
        if let Some(User { controls, pressed, .. }) = user {
            view.act(&slot, &self.block, &mut |widget, cx| {
                widget.fill(controls, cx);
                Vec::new()
            });
            view.act(&slot, &self.block, &mut |widget, cx| {
                pressed.iter().flat_map(|it| widget.handle(it, Gesture::Press, cx)).collect()
            });
            self.settle(&mut view, &slot, user, &mut outcome);
            view.act(&slot, &self.block, &mut |widget, cx| {
                outcome.draft = widget.draft();
                // Otherwise the user would find the page back at its top.
                outcome.focus.get_or_insert_with(|| cx.dom_id.into());
                Vec::new()
            });
        }
        Ok(outcome)
    }

    /// Carries out the widget's effects. Nothing is sent to the agent without a user.
    fn settle(&self, view: &mut SlotView, slot: &Slot, user: Option<&User>, outcome: &mut Outcome) {
        let (mut queue, mut done) = (VecDeque::from(view.take_effects()), 0);
        while let Some((_, effect)) = queue.pop_front().filter(|_| done < MOST_EFFECTS) {
            let (hub, block) = (&self.gateway.hub, &self.block);
            let (tag, answer) = match (effect, user) {
                (Effect::Send { tag, name, data }, Some(user)) => {
                    let (slot, block_id) = (self.slot.clone(), block.clone());
                    let input = Input {
                        stream: self.stream.id.to_string(),
                        key: Some(format!("{}-{done}", user.once)),
                        proof: user.proof.clone(),
                        action: Action::Event { name, slot, block_id, data },
                    };
                    let sent = hub.runtime.block_on(self.gateway.act(&user.request, None, input));
                    (tag, sent.map(|receipt| serde_json::to_value(receipt).unwrap_or_default()))
                }
                (Effect::Fetch { tag, query }, _) => {
                    let rows =
                        hub.runtime.block_on(hub.rows(&self.stream, &self.slot, block, &query));
                    outcome.rows.extend(rows.iter().map(|rows| (query.clone(), rows.clone())));
                    (tag, rows)
                }
                (Effect::Focus(id), _) => {
                    outcome.focus = Some(id);
                    continue;
                }
                _ => continue,
            };
            done += 1;
            view.act(slot, block, &mut |widget, cx| widget.answer(&tag, answer.clone(), cx));
            queue.extend(view.take_effects());
        }
    }
}
