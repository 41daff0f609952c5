//! The handles that `agui.connect` and `agui.join` give. Those of one stream share its connection.

use std::{cell::RefCell, rc::Rc};

use agui_protocol::{Code, Fault};
use agui_view::Address;
use js_sys::{JSON, Object, TypeError};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::EventTarget;

use super::feed;
use crate::{
    Status, Transport,
    connection::{Change, Connection, Options},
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

thread_local! {
    /// The handles that are not closed, oldest first.
    static OPEN: RefCell<Vec<Rc<Handle>>> = RefCell::default();
}

struct Handle {
    target: EventTarget,
    /// With none, it follows the page's first connection.
    stream: Option<String>,
    /// There if it holds its connection open.
    token: Option<JsValue>,
}

/// Brings a handle to life, which the registry has given out already.
pub fn attach(target: JsValue, options: &JsValue, holds: bool) -> Outcome {
    let stream = js::get(options, "stream").as_string();
    let options = holds.then(|| read_options(options)).transpose();
    let options =
        options.map_err(|problem| TypeError::new(&["agui.connect: ", problem].concat()))?;
    let token = options.as_ref().map(|options| options.token.clone());
    let handle = Rc::new(Handle { target: target.unchecked_into(), stream, token });

    // These are the target's own functions, so they must not keep the handle, which keeps the target.
    for (name, input) in METHODS {
        let own = Rc::downgrade(&handle);
        let method = js::function(move |first, second| {
            Ok(send(own.upgrade().and_then(|it| it.connection()), &input(first, second)))
        });
        js::set(&handle.target, name, &method);
    }
    let own = Rc::downgrade(&handle);
    let close = js::callback(move |_: JsValue| own.upgrade().inspect(Handle::close));
    js::set(&handle.target, "close", &close);

    OPEN.with_borrow_mut(|open| open.push(handle.clone()));
    match options.filter(|_| handle.connection().is_none()) {
        Some(options) => {
            Connection::open(options);
            connections_changed();
        }
        None => handle.show(),
    }
    Ok(JsValue::UNDEFINED)
}

/// Tells a connection's handles what has happened to it.
pub fn tell(connection: &Connection, change: Change<'_>) {
    for handle in open().iter().filter(|it| it.connection().as_ref() == Some(connection)) {
        match change {
            Change::Fault(fault) => js::emit(&handle.target, "agui-error", &js::fault(fault)),
            Change::Status | Change::Runs => handle.show(),
        }
    }
}

fn connections_changed() {
    js::spawn(async {
        feed::refresh();
        open().iter().for_each(|handle| handle.show());
    });
}

fn open() -> Vec<Rc<Handle>> {
    OPEN.with_borrow(Vec::clone)
}

impl Handle {
    fn connection(&self) -> Option<Connection> {
        Connection::named(self.stream.as_deref())
    }

    fn close(self: &Rc<Self>) {
        OPEN.with_borrow_mut(|open| open.retain(|other| !Rc::ptr_eq(other, self)));
        let Some(connection) = self.connection().filter(|_| self.token.is_some()) else { return };
        // The token must not come from an app that has gone.
        match open().iter().filter(|it| it.stream == self.stream).find_map(|it| it.token.clone()) {
            Some(token) => connection.use_token(token),
            None => {
                connection.close();
                connections_changed();
            }
        }
    }

    fn show(&self) {
        let connection = self.connection();
        let status = connection.as_ref().map_or(Status::Connecting, Connection::status);
        let runs = js::object(&[]);
        for (agent, run) in connection.iter().flat_map(Connection::runs) {
            js::set(&runs, &agent, &js::from_json(serde_json::to_string(&run)));
        }
        for (event, name, value) in
            [("agui-state", "state", status.as_str().into()), ("agui-runs", "runs", runs)]
        {
            if JSON::stringify(&js::get(&self.target, name)) != JSON::stringify(&value) {
                js::set(&self.target, name, &value);
                js::emit(&self.target, event, &js::object(&[(name, &value)]));
            }
        }
    }
}

/// A promise, which rejects with an `Error` that has the fault's fields.
fn send(connection: Option<Connection>, input: &JsValue) -> JsValue {
    let sent = connection.map(|connection| connection.submit(input));
    let closed = || Code::Conflict.because("the connection is closed; connect again");
    let to_error = |fault: Fault| {
        let error: Object = js_sys::Error::new(&fault.message).into();
        Object::assign(&error, js::fault(&fault).unchecked_ref::<Object>()).into()
    };
    js::promise(async move { async { sent.ok_or_else(closed)?.await }.await.map_err(to_error) })
        .into()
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
    // A page that the server has rendered says which runs it shows.
    let runs = given("runs").and_then(|runs| JSON::stringify(&runs).ok()?.as_string());
    Ok(Options {
        address: Address { url: url.trim_end_matches('/').into(), stream, proof: text("proof") },
        token,
        transport: transport.transpose()?,
        max_chunk_rate: rate.transpose()?,
        epoch: js::get(options, "epoch").as_f64().unwrap_or_default() as u32,
        runs: runs.and_then(|json| agui_protocol::decode::parse(&json)).unwrap_or_default(),
    })
}
