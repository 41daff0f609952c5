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
use crate::{Gateway, access::Access, write::Request};

pub(super) async fn push(
    Extension(gateway): Extension<Gateway>,
    Path(id): Path<String>,
    request: Parts,
    body: Body,
) -> Result<(StatusCode, Json<Receipt>), Refusal> {
    let body = Upload::from(body);
    let grant = gateway.authorize((&request).into(), &id, Access::Push).await?;
    gateway.check_room(&grant.stream).await?;
    let producer = producer(&request, grant.domains)?;
    let key = header(&request, IDEMPOTENCY_KEY)?.map(str::to_owned);
    let body = read_body(body, gateway.limits().push_bytes).await?;
    let receipt = gateway.hub.write(&grant.stream, Request::Push { producer, key, body }).await?;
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
