//! The Vercel AI SDK's UI message stream: what `useChat` posts, and what it reads.
//!
//! The history is flat. An item is the head of a message, `{id, role}`, or a part of the message
//! whose head comes before it.

mod request;
mod tools;
mod translate;

use reqwest::Method;

use self::translate::Answer;
use crate::{
    failure::Failure,
    session::{self, Input, Session},
    upstream::Upstream,
};

pub(crate) async fn converse(
    upstream: &Upstream,
    session: &mut Session,
    input: Input,
) -> Result<(), Failure> {
    let body = request::body(session, input);
    session.flush()?;
    let response = upstream.send(upstream.request(Method::POST, None).json(&body)).await?;
    let mut answer = Answer::new(session);
    session.pump(upstream, response, &mut answer).await?;
    if answer.is_aborted {
        session::stop(&session.ui);
        return Ok(());
    }
    answer.finish(session)?;
    Ok(session.keep_rejections()?)
}
