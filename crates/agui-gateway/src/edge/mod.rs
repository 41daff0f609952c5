//! Checks that need heavy libraries. They run before a stream is locked for a change.

pub(crate) mod form;

use agui_protocol::{Fault, push::Payload};

pub(crate) use self::form::{check_action, refuse};
use crate::{hub::Hub, stream::Stream};

/// Checks what an agent sends, whether it runs in this process or pushes over HTTP.
pub(crate) fn check_payload(_: &Hub, _: &Stream, payload: &mut Payload) -> Result<(), Fault> {
    form::check_payload(payload)
}
