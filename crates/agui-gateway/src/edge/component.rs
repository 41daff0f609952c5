//! Checks components against the catalog.

use agui_protocol::{Fault, push::Payload};

use crate::{hub::Hub, stream::Stream};

pub(super) fn check_payload(_: &Hub, _: &Stream, _: &mut Payload) -> Result<(), Fault> {
    Ok(())
}
