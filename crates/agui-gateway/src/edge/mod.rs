//! Checks that need heavy libraries. They run before a stream is locked for a change.

mod form;

use std::sync::Arc;

use agui_protocol::{
    Fault,
    ledger::{Producer, Receipt},
    push,
};

pub(crate) use self::form::{check_action, check_payload, refuse};
use crate::{hub::Hub, stream::Stream};

/// Reads, checks and applies JSON Lines, whole or not at all.
pub(crate) fn push(
    hub: &Hub,
    stream: &Arc<Stream>,
    producer: &Producer,
    key: Option<&str>,
    body: &[u8],
) -> Result<Receipt, Fault> {
    let lines = push::parse(body, &hub.rules.limits).and_then(|lines| {
        for line in &lines {
            check_payload(&line.payload).map_err(|fault| fault.on_line(line.number))?;
        }
        Ok(lines)
    });
    stream.change(|state, now| {
        let outcome = lines.and_then(|lines| state.ledger.push(now, producer, key, lines));
        state.ledger.remark_on_push(now, producer, &outcome);
        outcome
    })
}
