//! Checks that need heavy libraries. They run before a stream is locked for a change.

pub(crate) mod form;

use std::sync::Arc;

use agui_protocol::{
    Fault,
    ledger::{Producer, Receipt},
    push::{self, Payload},
};

pub(crate) use self::form::{check_action, refuse};
use crate::{hub::Hub, stream::Stream};

/// Checks what an agent sends, whether it runs in this process or pushes over HTTP.
pub(crate) fn check_payload(_: &Hub, _: &Stream, payload: &mut Payload) -> Result<(), Fault> {
    form::check_payload(payload)
}

/// Reads, checks and applies JSON Lines, whole or not at all.
pub(crate) fn push(
    hub: &Hub,
    stream: &Arc<Stream>,
    producer: &Producer,
    key: Option<&str>,
    body: &[u8],
) -> Result<Receipt, Fault> {
    let lines = push::parse(body, &hub.rules.limits).and_then(|mut lines| {
        for line in &mut lines {
            check_payload(hub, stream, &mut line.payload)
                .map_err(|fault| fault.on_line(line.number))?;
        }
        Ok(lines)
    });
    stream.change(|state, now| {
        let outcome = lines.and_then(|lines| state.ledger.push(now, producer, key, lines));
        state.ledger.remark_on_push(now, producer, &outcome);
        outcome
    })
}
