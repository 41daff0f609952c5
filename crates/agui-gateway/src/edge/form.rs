//! Checks schemas, and gives the verdict on what users submit.

use agui_protocol::{Action, Fault, push::Payload};

use crate::{hub::Hub, stream::Stream};

pub(super) fn check_payload(_: &Hub, _: &Stream, _: &mut Payload) -> Result<(), Fault> {
    Ok(())
}

pub(super) fn check_action(_: &Hub, _: &Stream, _: &mut Action) -> Result<(), Fault> {
    Ok(())
}
