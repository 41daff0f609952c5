//! The rows of the waterfall, and the one word for how each has gone.

use agui_protocol::{Id, inspect::Kind};

use super::Session;
use crate::{
    Time,
    history::{Carrier, Logged},
};

pub enum Row {
    /// The frame with this seq.
    Frame(u64),
    Mark(Box<Mark>),
}

/// Something that happened between frames, in the gateway or on the link.
#[derive(Clone)]
pub struct Mark {
    /// By the page's clock.
    pub at: Time,
    pub status: Status,
    pub slot: Option<String>,
    pub by: Option<Id>,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Painted,
    Received,
    InFlight,
    Earlier,
    Merged,
    Snapshot,
    Throttled,
    NoElement,
    Refused,
    Parked,
    Gap,
    Repeat,
    Log,
    Event,
    Connected,
    Lost,
    Error,
}

/// How much something stands out, the gravest first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Error,
    Warning,
    Notice,
    #[default]
    Plain,
}

impl Mark {
    /// The id of the component that it finds fault with, and the fault.
    pub fn component(&self) -> Option<(&str, &str)> {
        self.text.strip_prefix("the component `")?.split_once("`: ")
    }
}

impl Status {
    /// Its word, its tone and what it means.
    const fn parts(self) -> (&'static str, Tone, &'static str) {
        use Tone::{Error, Notice, Plain, Warning};
        match self {
            Self::Painted => ("painted", Plain, "An element shows it."),
            Self::Received => ("received", Plain, "The page has it. No element has changed yet."),
            Self::InFlight => ("in flight", Plain, "It is stored. The page has not received it."),
            Self::Earlier => ("earlier", Plain, "It was stored before the inspector opened."),
            Self::Merged => ("merged", Notice, "It travelled as a part of a later frame."),
            Self::Snapshot => ("snapshot", Notice, "The page got its slot's whole state instead."),
            Self::Throttled => {
                ("throttled", Warning, "Its slot renders slowly, so it had to wait.")
            }
            Self::NoElement => ("no element", Warning, "Nothing on this page shows its slot."),
            Self::Refused => ("refused", Error, "The gateway refused it."),
            Self::Parked => ("parked", Warning, "It came before a lower number, and waited."),
            Self::Gap => ("gap", Error, "Something that should have come first is missing."),
            Self::Repeat => ("repeat", Warning, "It came twice, and counted once."),
            Self::Log => ("log", Plain, "An agent noted it for developers."),
            Self::Event => ("event", Plain, "A user acted. What they entered is not shown."),
            Self::Connected => ("connected", Notice, "The gateway answered a handshake."),
            Self::Lost => ("lost", Warning, "The page resumes where it was when it is back."),
            Self::Error => ("error", Error, "The page raised `agui-error`."),
        }
    }

    pub fn word(self) -> &'static str {
        self.parts().0
    }

    pub fn tone(self) -> Tone {
        self.parts().1
    }

    pub fn meaning(self) -> &'static str {
        self.parts().2
    }
}

impl From<Kind> for Status {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Refused => Self::Refused,
            Kind::Parked => Self::Parked,
            Kind::Gap => Self::Gap,
            Kind::Repeat => Self::Repeat,
            Kind::Log => Self::Log,
            Kind::Event => Self::Event,
        }
    }
}

impl Tone {
    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Notice => "notice",
            Self::Plain => "plain",
        }
    }

    pub fn is_problem(self) -> bool {
        self <= Self::Warning
    }
}

impl Session {
    pub fn status(&self, frame: &Logged) -> Status {
        let slot = &frame.edit.slot;
        match (frame.received, frame.carrier) {
            _ if frame.is_refused() => Status::Refused,
            _ if frame.painted.is_none()
                && !self.is_shown(slot.as_str())
                && !slot.is_reserved() =>
            {
                Status::NoElement
            }
            (None, _) if self.was_earlier(frame) => Status::Earlier,
            (None, _) => Status::InFlight,
            _ if frame.was_throttled => Status::Throttled,
            (_, Carrier::Snapshot) => Status::Snapshot,
            (_, Carrier::Merged(_)) => Status::Merged,
            _ if frame.painted.is_some() => Status::Painted,
            _ => Status::Received,
        }
    }

    pub fn was_earlier(&self, frame: &Logged) -> bool {
        self.local(frame.committed) < self.opened
    }
}
