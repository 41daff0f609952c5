//! `agui.connect`, and the handle that it gives to JavaScript.

use std::rc::Rc;

use agui_view::Address;
use js_sys::{Function, Object, TypeError};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::EventTarget;

use crate::{
    Connection, Options, Transport,
    connection::Change,
    js::{self, Outcome},
};

const TRANSPORTS: [(&str, Transport); 2] =
    [("websocket", Transport::WebSocket), ("sse", Transport::Sse)];

/// Makes an input of a method's two arguments.
type Method = fn(JsValue, JsValue) -> JsValue;

const METHODS: [(&str, Method); 3] = [
    ("prompt", |text, agent| {
        js::object(&[("type", &"prompt".into()), ("text", &text), ("agent", &agent)])
    }),
    ("stop", |agent, _| {
        // Used as a listener, it is given an event, which names no agent.
        js::object(&[("type", &"stop".into()), ("agent", &agent.as_string().into())])
    }),
    ("send", |input, _| input),
];

/// Connects, and gives the handle. The loader passes the one that it has given out already.
pub fn connect(options: &JsValue, handle: &JsValue) -> Outcome {
    let options = read_options(options)
        .map_err(|problem| TypeError::new(&["agui.connect: ", problem].concat()))?;
    let handle = handle.dyn_ref::<EventTarget>().cloned().map_or_else(EventTarget::new, Ok)?;
    let connection = Connection::open(options, None);

    for (name, input) in METHODS {
        let connection = connection.clone();
        let method =
            js::function(move |first, second| Ok(send(&connection, &input(first, second))));
        js::set(&handle, name, &method);
    }
    let closing = connection.clone();
    js::set(&handle, "close", &js::callback(move |_: JsValue| closing.close()));

    js::set(&handle, "state", &connection.status().as_str().into());
    js::set(&handle, "runs", &runs(&connection));
    let target = handle.clone();
    connection.listen(Rc::new(move |connection, change| relay(&target, connection, change)));
    Ok(handle.into())
}

/// Calls the `agui.connect` of another bundle.
pub fn connect_foreign(
    Options { address, token, transport, max_chunk_rate, .. }: &Options,
) -> JsValue {
    let transport =
        TRANSPORTS.iter().find(|(_, it)| Some(*it) == *transport).map(|(name, _)| *name);
    let options = js::object(&[
        ("url", &address.url.as_str().into()),
        ("stream", &address.stream.as_str().into()),
        ("proof", &address.proof.as_deref().into()),
        ("token", token),
        ("transport", &transport.into()),
        ("maxChunkRate", &(*max_chunk_rate).into()),
    ]);
    let agui = js::get(&js::window(), "agui");
    js::get(&agui, "connect")
        .unchecked_into::<Function>()
        .call1(&agui, &options)
        .unwrap_or_default()
}

fn read_options(options: &JsValue) -> Result<Options, &'static str> {
    let given = |name| Some(js::get(options, name)).filter(|it| !it.is_null_or_undefined());
    let text = |name| given(name)?.as_string().filter(|text| !text.is_empty());
    let url = text("url").ok_or("`url` must be the gateway's address, which ends in /agui")?;
    let stream = text("stream").ok_or("`stream` must be the id of a stream")?;
    let token = given("token").unwrap_or_default();
    if !(token.is_undefined() || token.is_string() || token.is_function()) {
        return Err("`token` must be a string, or a function that gives one");
    }
    let transport = given("transport").map(|given| {
        let known = TRANSPORTS.into_iter().find(|(name, _)| given == *name);
        known.map(|(_, it)| it).ok_or(r#"`transport` must be "websocket" or "sse""#)
    });
    let rate = given("maxChunkRate").map(|rate| {
        rate.as_f64().filter(|rate| *rate > 0.0).ok_or("`maxChunkRate` must be a number above 0")
    });
    Ok(Options {
        address: Address { url: url.trim_end_matches('/').into(), stream, proof: text("proof") },
        token,
        transport: transport.transpose()?,
        max_chunk_rate: rate.transpose()?,
        ..Options::default()
    })
}

/// A promise, which rejects with an `Error` that has the fault's fields.
fn send(connection: &Connection, input: &JsValue) -> JsValue {
    let sent = connection.submit(input);
    let to_error = |fault: agui_protocol::Fault| {
        let error: Object = js_sys::Error::new(&fault.message).into();
        Object::assign(&error, js::fault(&fault).unchecked_ref::<Object>()).into()
    };
    js::promise(async move { sent.await.map_err(to_error) }).into()
}

fn relay(handle: &EventTarget, connection: &Connection, change: Change<'_>) {
    let (event, property, value) = match change {
        Change::Status => ("agui-state", "state", connection.status().as_str().into()),
        Change::Runs => ("agui-runs", "runs", runs(connection)),
        Change::Fault(fault) => return js::emit(handle, "agui-error", &js::fault(fault)),
    };
    js::set(handle, property, &value);
    js::emit(handle, event, &js::object(&[(property, &value)]));
}

fn runs(connection: &Connection) -> JsValue {
    let runs = js::object(&[]);
    for (agent, run) in connection.runs() {
        js::set(&runs, &agent, &js::from_json(serde_json::to_string(&run)));
    }
    runs
}
