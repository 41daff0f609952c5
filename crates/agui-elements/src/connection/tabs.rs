//! Shares out the six connections that HTTP/1.1 allows a browser, among tabs that use SSE.
//!
//! Each tab tells the others when it was last used. The most recent hold a connection, and the rest
//! poll, which leaves room to load pages and to submit.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use agui_protocol::{HEARTBEAT, Millis};
use js_sys::Date;
use web_sys::{BroadcastChannel, MessageEvent};

use super::Connection;
use crate::js;

const HOLDERS: usize = 4;
/// A tab that has been silent this long has crashed. A hidden one may wake only once a minute.
const GONE: Millis = 150_000;
/// The time of last use that a tab leaves with.
const LEFT: f64 = 0.0;

pub struct Tabs(Rc<Member>);

struct Member {
    /// A sandboxed frame may have none.
    channel: Option<BroadcastChannel>,
    id: f64,
    used: Cell<f64>,
    spoke: Cell<Millis>,
    others: RefCell<Vec<Other>>,
}

struct Other {
    id: f64,
    used: f64,
    heard: Millis,
}

impl Tabs {
    pub fn join(connection: &Connection) -> Self {
        let name = ["agui-sse ", &connection.address().url].concat();
        let member = Rc::new(Member {
            channel: BroadcastChannel::new(&name).ok(),
            id: js::random() as f64,
            used: Cell::new(Date::now()),
            spoke: Cell::new(0),
            others: RefCell::default(),
        });
        let (listener, connection) = (member.clone(), connection.clone());
        let on_message = js::callback(move |message: MessageEvent| {
            listener.hear(&message);
            connection.pump();
        });
        member.channel.iter().for_each(|channel| channel.set_onmessage(Some(&on_message)));
        member.speak();
        Self(member)
    }

    /// The user has turned to this tab.
    pub fn touch(&self) {
        self.0.used.set(Date::now());
        self.0.speak();
    }

    /// Heartbeats see to it that this is asked regularly, so it also tells the others of this tab.
    pub fn must_poll(&self) -> bool {
        let (me, now) = (&self.0, js::now());
        if now >= me.spoke.get() + HEARTBEAT {
            me.speak();
        }
        let mut others = me.others.borrow_mut();
        others.retain(|other| now < other.heard + GONE);
        others.iter().filter(|it| (it.used, it.id) > (me.used.get(), me.id)).count() >= HOLDERS
    }
}

impl Drop for Tabs {
    fn drop(&mut self) {
        self.0.used.set(LEFT);
        self.0.speak();
        if let Some(channel) = &self.0.channel {
            channel.set_onmessage(None);
            channel.close();
        }
    }
}

impl Member {
    fn speak(&self) {
        self.spoke.set(js::now());
        let message = js::object(&[("id", &self.id.into()), ("used", &self.used.get().into())]);
        let _ = self.channel.as_ref().map(|channel| channel.post_message(&message));
    }

    fn hear(&self, message: &MessageEvent) {
        let number = |name| js::get(&message.data(), name).as_f64().unwrap_or_default();
        let other = Other { id: number("id"), used: number("used"), heard: js::now() };
        let mut others = self.others.borrow_mut();
        let is_new = others.iter().all(|known| known.id != other.id);
        others.retain(|known| known.id != other.id);
        if other.used != LEFT {
            others.push(other);
            if is_new {
                self.speak();
            }
        }
    }
}
