//! Carries out the client's commands, and tells the page what has changed.

use std::rc::Rc;

use agui_protocol::{Code, Frame, Millis, client::Command, decode};
use agui_view::catalog::deferred;

use super::{Change, Connection, tabs::Tabs, wire::Wire};
use crate::{
    Status, Transport,
    element::{self, components, painter},
    js, page,
    registry::{feed, handle, tap},
};

impl Connection {
    /// Takes the text of one frame.
    pub(super) fn receive(&self, json: &str) {
        tap::received(self.stream(), json);
        match decode::parse(json) {
            Some(frame) if self.must_hold(&frame) => {
                self.0.client.borrow_mut().handle_bytes(js::now());
                self.0.held.borrow_mut().push(frame);
            }
            Some(frame) => self.apply(frame),
            None => {
                self.0.client.borrow_mut().handle_bytes(js::now());
                let message = "a frame cannot be read; reload the page";
                self.tell(Change::Fault(&Code::Invalid.because(message)));
            }
        }
    }

    /// The components have been fetched, or could not be.
    pub(crate) fn release_held(&self) {
        self.0.held.take().into_iter().for_each(|frame| self.apply(frame));
        self.pump();
    }

    fn must_hold(&self, frame: &Frame) -> bool {
        !self.0.held.borrow().is_empty() || components::must_wait(&|| deferred::is_in_frame(frame))
    }

    fn apply(&self, frame: Frame) {
        let news = page::news(&self.client(), &frame);
        if let Some((slot, block)) = news {
            element::showing(self, &slot).first().inspect(|mount| mount.announce(block));
        }
        self.0.client.borrow_mut().handle_frame(js::now(), frame);
    }

    /// Lets all the changes of one task go into one handshake.
    pub(super) fn pump_soon(&self) {
        if !self.0.is_pump_due.replace(true) {
            let connection = self.clone();
            js::spawn(async move {
                connection.0.is_pump_due.set(false);
                connection.pump();
            });
        }
    }

    /// Does all that the client wants done.
    pub(super) fn pump(&self) {
        if self.0.is_closed.get() {
            return;
        }
        self.share_connections();
        let next = || self.0.client.borrow_mut().poll_command(js::now());
        std::iter::from_fn(next).for_each(|command| self.obey(command));
        self.set_alarm();
        self.tell_status();
        self.tell_slots();
    }

    fn obey(&self, command: Command) {
        match command {
            Command::Open(transport) => {
                // The new link starts from what has been applied, and so brings these again.
                self.0.held.take();
                if transport == Transport::Sse {
                    self.0.tabs.borrow_mut().get_or_insert_with(|| Tabs::join(self));
                }
                self.0.wire.replace(Some(Wire::open(self, transport)));
            }
            Command::Send(message) => self.0.wire.borrow().iter().for_each(|it| it.send(&message)),
            Command::Close => self.0.wire.take().iter().for_each(|wire| wire.close()),
        }
    }

    fn share_connections(&self) {
        let (mut client, mut tabs) = (self.0.client.borrow_mut(), self.0.tabs.borrow_mut());
        tabs.take_if(|_| client.status() == Status::Live && client.transport() != Transport::Sse);
        client.set_polling(tabs.as_ref().is_some_and(Tabs::must_poll));
    }

    /// Every frame puts the deadline off, so a timer is set only when it has come nearer.
    fn set_alarm(&self) {
        let deadline = self.client().deadline();
        if deadline < self.0.alarm.get() {
            self.0.alarm.set(deadline);
            let connection = Rc::downgrade(&self.0);
            js::spawn(async move {
                let _ = js::sleep(deadline.saturating_sub(js::now())).await;
                if let Some(shared) = connection.upgrade().filter(|it| it.alarm.get() == deadline) {
                    shared.alarm.set(Millis::MAX);
                    Self(shared).pump();
                }
            });
        }
    }

    fn tell_status(&self) {
        let (status, fault) = (self.client().status(), self.client().fault().cloned());
        if self.0.told_status.replace(status) != status {
            for mount in element::fed_by(self) {
                mount.show_status();
                // The gateway's welcome may have changed which images are allowed.
                painter::request(&mount);
            }
            if status == Status::Live {
                components::retry();
            }
            page::show_connections();
            self.tell(Change::Status);
        }
        if self.0.told_fault.replace(fault.clone()) != fault {
            fault.inspect(|fault| self.tell(Change::Fault(fault)));
        }
    }

    fn tell_slots(&self) {
        let changed = self.0.client.borrow_mut().take_changed();
        let mut runs_changed = false;
        for slot in changed {
            runs_changed |= slot.is_reserved();
            element::showing(self, &slot).iter().for_each(painter::request);
            feed::changed(self, &slot);
        }
        if runs_changed {
            // Whoever hears that a run has ended must find its last words on the page.
            painter::flush();
            self.tell(Change::Runs);
        }
    }

    fn tell(&self, change: Change<'_>) {
        if let Change::Fault(fault) = change {
            for mount in element::fed_by(self) {
                js::emit(&mount.element, "agui-error", &js::fault(fault));
            }
        }
        handle::tell(self, change);
    }
}
