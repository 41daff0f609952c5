//! How a page keeps its connection, and what it shows meanwhile.

use std::{assert_matches, collections::HashSet, iter};

use agui_protocol::{
    Body, ClientMessage, Code, Frame, Millis, Reader, Slot,
    client::{
        Client,
        Command::{self, Close, Open, Send},
        Options, Status,
        Transport::{self, Sse, WebSocket},
    },
    ledger::Ledger,
};

use crate::{
    common::{name, rules},
    harness::*,
};

struct Tab {
    stream: Stream,
    client: Client,
    reader: Option<Reader>,
}

impl Tab {
    fn new(transport: Option<Transport>, seed: u64) -> Self {
        let mut client = Client::new(Options { transport, seed, ..Options::default() });
        client.watch(name(MAIN));
        Self { stream: Stream::new(), client, reader: None }
    }

    fn live(transport: Transport) -> Self {
        let mut tab = Self::new(Some(transport), 0);
        tab.connect();
        tab
    }

    fn commands(&mut self) -> Vec<Command> {
        iter::from_fn(|| self.client.poll_command(self.stream.now)).collect()
    }

    /// Lets time pass until the client does something.
    fn next_command(&mut self) -> (Millis, Command) {
        let start = self.stream.now;
        loop {
            if let Some(command) = self.client.poll_command(self.stream.now) {
                return (self.stream.now - start, command);
            }
            self.stream.now = self.client.deadline();
        }
    }

    /// Lets time pass until the client tries to connect.
    fn next_attempt(&mut self) -> (Millis, Transport) {
        loop {
            if let (delay, Open(transport)) = self.next_command() {
                return (delay, transport);
            }
        }
    }

    fn connect(&mut self) {
        self.next_attempt();
        self.accept();
    }

    fn accept(&mut self) {
        self.reader =
            Reader::new(self.stream.now, &self.client.handshake(), &self.stream.ledger).ok();
        self.receive();
    }

    fn take_frames(&mut self) -> Vec<Frame> {
        let deliveries = self.stream.deliveries(self.reader.as_mut().expect("a connection"));
        deliveries.into_iter().map(|delivery| delivery.frame).collect()
    }

    fn receive(&mut self) {
        self.take_frames().into_iter().for_each(|it| self.client.handle_frame(self.stream.now, it));
    }

    fn say(&mut self, text: &str) {
        self.stream.push([append(MAIN, text)]);
    }

    fn lose(&mut self, code: Option<Code>) {
        self.client.handle_lost(self.stream.now, code.map(|code| code.because("no")));
    }

    fn text(&self) -> String {
        self.client.slot(&name(MAIN)).map_or_default(Slot::text)
    }
}

#[test]
fn a_tab_that_reconnects_sees_each_word_once() {
    for transport in [WebSocket, Sse] {
        let mut tab = Tab::live(transport);
        tab.say("Rain ");
        tab.receive();
        tab.lose(None);
        tab.say("by noon.");
        assert_eq!((tab.client.status(), tab.text()), (Status::Reconnecting, "Rain ".into()));
        tab.connect();
        assert_eq!((tab.client.status(), tab.text()), (Status::Live, "Rain by noon.".into()));
    }
}

#[test]
fn a_repeated_frame_is_skipped_and_a_missing_one_is_never_papered_over() {
    let mut tab = Tab::live(WebSocket);
    let [a, _, c] = ["a", "b", "c"].map(|letter| {
        tab.say(letter);
        tab.take_frames().remove(0)
    });
    [a.clone(), a, c].into_iter().for_each(|frame| tab.client.handle_frame(0, frame));
    assert_eq!((tab.commands(), tab.text()), (vec![Close], "a".into()));
    tab.connect();
    assert_eq!(tab.text(), "abc");
}

#[test]
fn a_page_continues_from_the_frame_that_its_html_held() {
    let mut tab = Tab::new(None, 0);
    tab.say("Rain ");
    tab.client.unwatch(&name(MAIN));
    tab.client.adopt(EPOCH, name(MAIN), tab.stream.ledger.slots()[&name(MAIN)].snapshot());
    tab.client.watch(name(MAIN));
    tab.say("by noon.");
    assert_eq!(tab.client.handshake().cursors[&name(MAIN)], 1);
    tab.connect();
    assert_eq!(tab.text(), "Rain by noon.");
}

#[test]
fn content_of_a_deleted_log_stays_until_the_new_log_replaces_it() {
    let mut tab = Tab::live(Sse);
    tab.say("old");
    tab.receive();
    tab.lose(None);
    tab.stream.ledger = Ledger::new("s".into(), EPOCH + 1, rules(Default::default()));
    ["new", "er"].into_iter().for_each(|text| tab.say(text));
    assert_eq!(tab.text(), "old");
    tab.connect();
    assert_eq!(tab.text(), "newer");
}

#[test]
fn heartbeats_keep_a_quiet_link_and_45_seconds_without_them_end_it() {
    let mut tab = Tab::live(Sse);
    for _ in 0..40 {
        tab.stream.wait(15_000);
        tab.receive();
        assert_eq!(tab.commands(), []);
    }
    assert_eq!(tab.next_command(), (45_000, Close));
    assert_eq!(tab.client.status(), Status::Reconnecting);
}

#[test]
fn a_timer_that_fires_late_in_a_frozen_tab_is_no_timeout() {
    let mut tab = Tab::live(WebSocket);
    tab.say("meanwhile");
    tab.stream.wait(600_000);
    assert_eq!(tab.commands(), []);
    tab.receive();
    tab.stream.wait(2_000);
    assert_eq!((tab.commands(), tab.text()), (vec![], "meanwhile".into()));
}

#[test]
fn a_large_frame_on_a_slow_link_is_no_timeout() {
    let mut tab = Tab::live(Sse);
    for _ in 0..10 {
        tab.stream.wait(40_000);
        tab.client.handle_bytes(tab.stream.now);
        assert_eq!(tab.commands(), []);
    }
}

#[test]
fn delays_double_up_to_15_seconds_and_differ_between_tabs() {
    let delays = |seed| {
        let mut tab = Tab::new(Some(Sse), seed);
        tab.next_attempt();
        [250, 500, 1_000, 2_000, 4_000, 8_000, 15_000, 15_000].map(|longest| {
            tab.lose(Some(Code::Unavailable));
            let (delay, _) = tab.next_attempt();
            assert!((longest / 2..=longest).contains(&delay), "{delay} for {longest}");
            assert_ne!(tab.client.status(), Status::Failed);
            delay
        })
    };
    assert_eq!((0..20).map(delays).collect::<HashSet<_>>().len(), 20);
}

#[test]
fn delays_start_over_only_after_a_link_that_lasted() {
    let mut tab = Tab::live(Sse);
    let mut delay_after = |lasted| {
        tab.stream.wait(lasted);
        tab.lose(None);
        let (delay, _) = tab.next_attempt();
        tab.accept();
        delay
    };
    assert!([0; 5].map(&mut delay_after)[4] >= 2_000);
    assert!(delay_after(5_000) <= 250);
}

#[test]
fn a_tab_that_wakes_does_not_wait_out_its_delay() {
    let mut tab = Tab::live(Sse);
    tab.lose(None);
    tab.client.handle_wake(tab.stream.now);
    assert_eq!(tab.commands(), [Close, Open(Sse)]);
}

#[test]
fn a_websocket_that_fails_or_hangs_gives_way_to_sse() {
    let mut refused = Tab::new(None, 0);
    assert_eq!(refused.commands(), [Open(WebSocket)]);
    refused.lose(None);
    assert_eq!(refused.commands(), [Close, Open(Sse)]);
    assert_eq!(refused.client.status(), Status::Connecting);

    let mut hanging = Tab::new(None, 0);
    hanging.next_attempt();
    assert_eq!((hanging.next_command(), hanging.commands()), ((5_000, Close), vec![Open(Sse)]));
}

#[test]
fn a_lasting_refusal_shows_with_its_reason_until_a_credential_works() {
    let mut tab = Tab::new(None, 0);
    let statuses = [(); 3].map(|()| {
        assert_eq!(tab.next_attempt().1, WebSocket);
        let refusal = Body::Error(Code::Unauthorized.because("expired"));
        tab.client.handle_frame(tab.stream.now, Frame::unnumbered("s".into(), 0, refusal));
        tab.lose(None);
        tab.client.status()
    });
    assert_eq!(statuses, [Status::Connecting, Status::Reconnecting, Status::Failed]);
    assert_eq!(tab.client.fault().unwrap().message, "expired");
    tab.connect();
    assert_eq!((tab.client.status(), tab.client.fault()), (Status::Live, None));
}

#[test]
fn new_slots_cost_one_message_on_a_websocket_and_one_reconnect_over_sse() {
    let commands = |transport| {
        let mut tab = Tab::live(transport);
        [SIDE, TRANSCRIPT].into_iter().for_each(|slot| tab.client.watch(name(slot)));
        (tab.commands(), tab.client.status())
    };
    assert_matches!(commands(WebSocket).0[..], [Send(ClientMessage::Handshake(_))]);
    assert_eq!(commands(Sse), (vec![Close, Open(Sse)], Status::Live));
}

#[test]
fn three_slow_renders_running_throttle_a_slot_and_three_quick_ones_release_it() {
    let mut tab = Tab::live(WebSocket);
    let mut after = |renders: &[f64]| {
        renders.iter().for_each(|millis| _ = tab.client.handle_render(&name(MAIN), *millis));
        tab.commands()
    };
    let asks = |throttle| [Send(ClientMessage::Backpressure { slot: name(MAIN), throttle })];
    assert_eq!(after(&[101.0, 101.0, 100.0, 101.0, 101.0]), []);
    assert_eq!(after(&[101.0]), asks(true));
    assert_eq!(after(&[5.0, 5.0, 300.0, 5.0, 5.0]), []);
    assert_eq!(after(&[5.0]), asks(false));
}

#[test]
fn over_sse_a_throttle_travels_in_the_next_handshake() {
    let mut tab = Tab::live(Sse);
    (0..3).for_each(|_| _ = tab.client.handle_render(&name(MAIN), 200.0));
    assert_eq!(tab.commands(), [Close, Open(Sse)]);
    assert_eq!(tab.client.handshake().throttled, [name(MAIN)]);
}

#[test]
fn a_polling_tab_stays_live_between_its_requests() {
    let mut tab = Tab::new(Some(Sse), 0);
    tab.client.set_polling(true);
    tab.connect();
    assert!(tab.client.handshake().once);
    tab.client.handle_ended(0);
    assert_eq!((tab.next_attempt(), tab.client.status()), ((1_000, Sse), Status::Live));
}
