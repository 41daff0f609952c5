//! Frames and chunks from an outside agent.

use agui_protocol::{
    Fault, SlotName,
    ledger::{Producer, Receipt},
};
use axum::{
    Extension, Json,
    body::Body,
    extract::Path,
    http::{StatusCode, request::Parts},
};

use super::request::{IDEMPOTENCY_KEY, Refusal, Upload, header, query, read_body};
use crate::{Gateway, access::Access, edge, hub::Hub};

/// A larger push could hold up other requests while it is parsed and cleaned.
const INLINE_BYTES: usize = 16 << 10;

pub(super) async fn push(
    Extension(gateway): Extension<Gateway>,
    Path(id): Path<String>,
    request: Parts,
    body: Body,
) -> Result<(StatusCode, Json<Receipt>), Refusal> {
    let body = Upload::from(body);
    let grant = gateway.authorize((&request).into(), &id, Access::Push).await?;
    let (stream, limits) = (grant.stream, gateway.limits());
    stream.change(|state, now| state.pushes.admit(now, limits.push_rate, "pushes"))?;
    gateway.check_room(&stream).await?;
    let producer = producer(&request, grant.domains)?;
    let key = header(&request, IDEMPOTENCY_KEY)?.map(str::to_owned);
    let body = read_body(body, limits.push_bytes).await?;

    // A small schema can take long to compile.
    let has_schema = || body.windows(7).any(|part| part.eq_ignore_ascii_case(b"+schema"));
    let (is_small, target) = (body.len() <= INLINE_BYTES && !has_schema(), stream.clone());
    let apply = move |hub: &Hub| edge::push(hub, &target, &producer, key.as_deref(), &body);
    let receipt = if is_small {
        apply(&gateway.hub)?
    } else {
        let _turn = gateway.hub.large_pushes.acquire().await;
        gateway.hub.blocking(apply).await?
    };
    stream.stored().await?;
    Ok((if receipt.parked > 0 { StatusCode::ACCEPTED } else { StatusCode::OK }, Json(receipt)))
}

fn producer(request: &Parts, domains: Option<Vec<agui_protocol::Id>>) -> Result<Producer, Fault> {
    let given = |name| query(request, name).next().map(Into::into);
    let default = Producer::default();
    let own = domains.as_ref().and_then(|domains| domains.first().cloned());
    let agent = given("agent").or(own).unwrap_or(default.agent);
    SlotName::transcript(&agent).map_err(|fault| fault.in_field("agent"))?;
    let mut name = given("producer").unwrap_or(default.name);
    if let Some(domains) = &domains {
        // Or a confined agent could use up another's numbers and keys by taking its name.
        name = format!("{name}@{}", domains.join("+")).into();
    }
    Ok(Producer { name, agent, run: given("run"), domains })
}
