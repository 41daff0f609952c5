//! AG-UI 1.0: one POST for each run, with the whole history, answered by server-sent events.

mod activity;
mod calls;
mod event;
mod request;
mod translate;

use std::time::SystemTime;

use reqwest::{Method, header::ACCEPT};

use self::translate::{Ending, Run};
use crate::{
    MOST_REPAIRS,
    failure::Failure,
    session::{self, Input, Session},
    upstream::Upstream,
};

pub(crate) async fn converse(
    upstream: &Upstream,
    session: &mut Session,
    input: Input,
) -> Result<(), Failure> {
    request::prepare(session, input, SystemTime::now());
    // An agent that leaves `render_a2ui` to its client is called again with the verdict.
    for _ in 0..=MOST_REPAIRS + 1 {
        let body = request::body(session);
        session.flush()?;
        let request = upstream.request(Method::POST, None).header(ACCEPT, "text/event-stream");
        let response = upstream.send(request.json(&body)).await?;
        let mut run = Run::new(session);
        session.pump(upstream, response, &mut run).await?;
        let faults = session.take_faults()?;
        match run.finish(session, &faults)? {
            Ending::Again => continue,
            Ending::Cancelled => session::stop(&session.ui),
            Ending::Done => {}
        }
        return Ok(());
    }
    Err(Failure::malformed("call after call of `render_a2ui`, and no answer"))
}
