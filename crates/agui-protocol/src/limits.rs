//! The bounds on everything that an agent or a user can make grow.

use serde::Deserialize;
use serde_json::Value;

use crate::{Code, Fault, Millis};

const MIB: usize = 1 << 20;

/// The gateway's limits. Input past one is refused whole, with a message that names the limit.
///
/// ```
/// let limits = agui_protocol::Limits { stream_bytes: 256 << 20, ..Default::default() };
/// assert_eq!((limits.slots, agui_protocol::Limits::NESTING), (10_000, 64));
/// ```
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Limits {
    /// Bytes in one frame or chunk. 8 MiB.
    pub frame_bytes: usize,
    /// Bytes in one push. 16 MiB.
    pub push_bytes: usize,
    /// JSON values in one push, each of which takes far more memory than its text. 1,000,000.
    pub push_values: usize,
    /// Bytes in one message from a page, such as a prompt or a handshake. 1 MiB.
    pub input_bytes: usize,
    /// JSON values in one message from a page. 100,000.
    pub input_values: usize,
    /// Bytes of HTML that may stand open at once, since it is cleaned as a whole. 1 MiB.
    pub html_bytes: usize,
    /// Slots in one stream, or in one handshake. 10,000.
    pub slots: usize,
    /// Blocks in one slot. 50,000.
    pub blocks: usize,
    /// Bytes that one stream holds: its blocks, its events and its parked frames. 64 MiB.
    pub stream_bytes: usize,
    /// Frames that may wait for one gap to close. 1,024.
    pub parked: usize,
    /// How long a gap may stay open before its producer gets an error. 30 seconds.
    pub gap_timeout: Millis,
    /// How long an outside agent may stay silent before its run counts as interrupted. 5 minutes.
    pub lease: Millis,
    /// Streams of one owner. 10,000.
    pub streams_per_owner: usize,
    /// Connections to one stream. 10,000.
    pub viewers: usize,
    /// Inputs a second to one stream, with bursts of five seconds' worth. 20.
    pub input_rate: u32,
    /// Pushes a second to one stream, with bursts of five seconds' worth. 10,000.
    pub push_rate: u32,
    /// Requests a second for the rows of one stream's components, likewise. 200.
    pub data_rate: u32,
}

impl Limits {
    /// Levels of nesting in a JSON value. It is fixed, because a stored frame must stay within
    /// what the parser reads back.
    pub const NESTING: usize = 64;

    /// Checks a message from a page, before a parser spends memory on it.
    ///
    /// # Errors
    /// If it has too many levels or values.
    #[doc(hidden)]
    pub fn check_input(&self, json: &[u8]) -> Result<(), Fault> {
        check_values(count_values(json)?, self.input_values, "send less at once")
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            frame_bytes: 8 * MIB,
            push_bytes: 16 * MIB,
            push_values: 1_000_000,
            input_bytes: MIB,
            input_values: 100_000,
            html_bytes: MIB,
            slots: 10_000,
            blocks: 50_000,
            stream_bytes: 64 * MIB,
            parked: 1_024,
            gap_timeout: 30_000,
            lease: 300_000,
            streams_per_owner: 10_000,
            viewers: 10_000,
            input_rate: 20,
            push_rate: 10_000,
            data_rate: 200,
        }
    }
}

pub(crate) fn check_nesting(value: &Value) -> Result<(), Fault> {
    fn within(value: &Value, levels: usize) -> bool {
        match value {
            Value::Array(items) => levels > 0 && items.iter().all(|item| within(item, levels - 1)),
            Value::Object(map) => levels > 0 && map.values().all(|item| within(item, levels - 1)),
            _ => true,
        }
    }
    if within(value, Limits::NESTING) { Ok(()) } else { Err(too_deep()) }
}

/// About how many values a JSON text holds, unless it has too many levels.
pub(crate) fn count_values(json: &[u8]) -> Result<usize, Fault> {
    /// The levels of a frame around the values that it carries.
    const ENVELOPE: usize = 4;
    let (mut depth, mut values, mut quoted) = (0_usize, 0, false);
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match (byte, quoted) {
            (b'"', _) => quoted = !quoted,
            (b'\\', true) => _ = bytes.next(),
            (b'[' | b'{', false) if depth == Limits::NESTING + ENVELOPE => return Err(too_deep()),
            (b'[' | b'{', false) => (depth, values) = (depth + 1, values + 1),
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            (b',', false) => values += 1,
            _ => {}
        }
    }
    Ok(values)
}

pub(crate) fn check_values(count: usize, limit: usize, fix: &str) -> Result<(), Fault> {
    if count > limit {
        return Err(Code::TooLarge.because(format!("over the limit of {limit} JSON values; {fix}")));
    }
    Ok(())
}

fn too_deep() -> Fault {
    let limit = Limits::NESTING;
    Code::TooLarge.because(format!("nesting is over the limit of {limit} levels; flatten the JSON"))
}
