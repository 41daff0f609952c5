//! Checks that need heavy libraries. They run before a stream is locked for a change.

mod form;

use agui_protocol::{Action, Fault, push::Payload};

use crate::{hub::Hub, stream::Stream};

/// Checks what an agent sends, whether it runs in this process or pushes over HTTP.
pub(crate) fn check_payload(
    hub: &Hub,
    stream: &Stream,
    payload: &mut Payload,
) -> Result<(), Fault> {
    form::check_payload(hub, stream, payload)
}

/// Checks what a user sends.
pub(crate) fn check_action(hub: &Hub, stream: &Stream, action: &mut Action) -> Result<(), Fault> {
    form::check_action(hub, stream, action)
}
