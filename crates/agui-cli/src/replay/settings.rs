//! How a replay plays. Flags give the first settings, and `POST /agui/replay` changes them.

use std::{num::NonZero, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, clap::Args, Serialize)]
pub struct Settings {
    /// How many times as fast as it was recorded, or `max`
    #[arg(long, value_name = "TIMES", default_value = "1")]
    pub speed: Speed,

    /// Wait to be stepped or resumed
    #[arg(long)]
    pub paused: bool,

    /// Hold each frame up for this long on its way
    #[arg(long, value_name = "MS", default_value_t = 0)]
    pub delay: u16,

    /// Cause these faults, in turn
    #[arg(long, value_name = "FAULT,…", value_delimiter = ',', ignore_case = true)]
    pub inject: Vec<Fault>,

    /// The frames from one fault to the next
    #[arg(long, value_name = "FRAMES", default_value = "10")]
    pub every: NonZero<usize>,
}

/// A request to the controls. What it leaves out stays as it is.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Changes {
    speed: Option<Speed>,
    paused: Option<bool>,
    delay: Option<u16>,
    inject: Option<Vec<Fault>>,
    every: Option<NonZero<usize>>,
    /// Pauses, and plays so many frames.
    pub step: Option<usize>,
    /// Goes to the state after so many frames.
    pub seek: Option<usize>,
    /// Causes one fault on each connection.
    pub fault: Option<Fault>,
}

/// What can go wrong between a gateway and a page.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    /// A frame is lost
    Drop,
    /// A frame comes twice
    Repeat,
    /// A frame comes after the next
    Swap,
    /// Half of a frame comes before the whole
    Garbage,
    /// The connection breaks
    Disconnect,
}

/// Infinite for `max`.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub struct Speed(pub f64);

impl Settings {
    pub fn change(&mut self, changes: &Changes) {
        self.speed = changes.speed.unwrap_or(self.speed);
        self.paused = changes.paused.unwrap_or(self.paused || changes.step.is_some());
        self.delay = changes.delay.unwrap_or(self.delay);
        self.every = changes.every.unwrap_or(self.every);
        changes.inject.iter().for_each(|faults| self.inject.clone_from(faults));
    }
}

impl FromStr for Speed {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let times = if text.eq_ignore_ascii_case("max") { Ok(f64::INFINITY) } else { text.parse() };
        let times = times.ok().filter(|times| *times >= 0.01);
        times.map(Self).ok_or("a speed is a number from 0.01, or `max`")
    }
}

impl TryFrom<Value> for Speed {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl From<Speed> for Value {
    fn from(Speed(times): Speed) -> Self {
        if times.is_finite() { times.into() } else { "max".into() }
    }
}
