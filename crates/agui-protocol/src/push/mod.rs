//! Reads what a producer sends. Every spelling is checked here, once, and becomes a [`Payload`].

mod component;
mod fields;
mod form;
mod format;
#[cfg(test)]
pub(crate) mod schema;
mod words;

use serde_json::{Map, Value};

use self::fields::Fields;
pub use self::format::image;
use crate::{
    Code, Component, Content, Fault, Id, Limits, Question, RunStatus, SlotName, Tool,
    a2ui::Message,
    limits::{check_values, count_values},
};

/// One line of a push.
#[derive(Clone, Debug)]
pub struct Line<'a> {
    /// Its number in the push, from 1.
    pub number: usize,
    /// The line as it came. A frame that arrives early is stored like this.
    pub source: &'a str,
    /// Its place in its producer's numbering.
    pub order: Option<Order>,
    /// The run that it names.
    pub run: Option<Id>,
    /// What it asks for.
    pub payload: Payload,
}

/// A place in a producer's numbering.
#[derive(Clone, Debug)]
pub struct Order {
    /// The slot, for a chunk. Chunks count from 1 in each slot, and frames from 0 across slots.
    pub slot: Option<SlotName>,
    /// The number.
    pub seq: u64,
}

/// What a producer asks for.
#[derive(Clone, Debug)]
pub enum Payload {
    /// A change to a slot.
    Write(Box<Write>),
    /// A line for developers, which no page shows.
    Log(String),
    /// The end of the producer's turn.
    End(RunStatus),
    /// Nothing but a sign of life.
    Alive,
}

/// A change to a slot.
#[derive(Clone, Debug)]
pub struct Write {
    /// The slot. Without one, the agent's transcript.
    pub slot: Option<SlotName>,
    /// The block.
    pub id: Option<Id>,
    /// The change.
    pub change: Change,
    /// Block ids and slot names that must be there before the block shows.
    pub depends_on: Vec<String>,
}

/// The ways to change a slot.
#[derive(Clone, Debug)]
pub enum Change {
    /// Continues the named block, or the last one if it has the same format, or else adds one.
    Append(Content),
    /// Replaces the named block, or the whole slot.
    Replace(Content),
    /// Adds a block before the one with this id, or last.
    Insert(Content, Option<Id>),
    /// Removes the named block, or all.
    Delete,
    /// Shows or updates a tool's status.
    Tool(Tool),
    /// Shows a component, or takes the place of the one with this id.
    Mount(Component),
    /// Changes a component.
    Update {
        /// The props to set. A `null` removes its prop.
        props: Map<String, Value>,
        /// The actions that go back to the agent, if those change.
        actions: Option<Vec<String>>,
        /// Whether more props are still to come.
        loading: bool,
    },
    /// Removes a component.
    Unmount,
    /// Applies an A2UI message, to its surface wherever that is.
    A2ui(Message),
}

/// Reads a push: JSON Lines, with or without a BOM, CRLF and blank lines.
///
/// ```
/// use agui_protocol::{Limits, push};
///
/// let chunk = r#"{"slot":"a:b:c","data":{"op":"add","content":"Hi","format":"text/plain"}}"#;
/// let fault = push::parse(chunk.as_bytes(), &Limits::default()).unwrap_err();
/// assert_eq!(
///     fault.message,
///     "line 1: `data.op`: `add` is unknown; use append, replace, insert or delete"
/// );
/// ```
///
/// # Errors
/// On the first bad line, naming it, the field and the fix.
pub fn parse<'a>(body: &'a [u8], limits: &Limits) -> Result<Vec<Line<'a>>, Fault> {
    let (mut lines, mut values) = (Vec::new(), 0);
    for (bytes, number) in body.split(|byte| *byte == b'\n').zip(1..) {
        let source = text_of(bytes, &mut values, limits).map_err(|fault| fault.on_line(number))?;
        if !source.is_empty() {
            lines.push(parse_line(source, number).map_err(|fault| fault.on_line(number))?);
        }
    }
    if lines.is_empty() {
        return Err(Code::Invalid.because("the push is empty; send one frame or chunk per line"));
    }
    Ok(lines)
}

/// Checks a line before the parser spends memory on it. `values` counts those of the push so far.
fn text_of<'a>(bytes: &'a [u8], values: &mut usize, limits: &Limits) -> Result<&'a str, Fault> {
    let (size, limit) = (bytes.len(), limits.frame_bytes);
    if size > limit {
        return Err(Code::TooLarge.because(format!(
            "the frame is {size} bytes, over the limit of {limit}; send it as several appends"
        )));
    }
    *values += count_values(bytes)?;
    check_values(*values, limits.push_values, "send several pushes")?;
    let text = str::from_utf8(bytes)
        .map_err(|error| Code::Invalid.because(format!("not UTF-8 ({error}); send UTF-8")))?;
    Ok(text.trim_start_matches('\u{feff}').trim())
}

pub(crate) fn parse_line(source: &str, number: usize) -> Result<Line<'_>, Fault> {
    let mut fields = Fields::root(serde_json::from_str(source).map_err(not_json)?)?;
    let (order, run, payload) = if fields.has("type") {
        let mut meta = fields.optional_object("meta")?;
        let order = meta.count("seq")?.map(|seq| Order { slot: None, seq });
        let (numbered, payload) = frame(&mut fields)?;
        (order.filter(|_| numbered), meta.id("run")?, payload)
    } else if fields.has("slot") || fields.has("data") {
        let slot = fields.required("slot", Fields::slot, "name a slot, as `domain:type:id`")?;
        let order = fields.count("seq")?.map(|seq| Order { slot: Some(slot.clone()), seq });
        if order.as_ref().is_some_and(|order| order.seq == 0) {
            return Err(fields.fault("seq", "chunks are numbered from 1"));
        }
        let mut data = fields.object("data")?;
        let change = slot_change(&mut data)?;
        (order, fields.id("run")?, write(&mut data, Some(slot), change)?)
    } else {
        let shapes =
            r#"send a frame, {"type":"data","payload":{…}}, or a chunk, {"slot":…,"data":{…}}"#;
        return Err(fields.fault("type", &format!("missing; {shapes}")));
    };
    Ok(Line { number, source, order, run, payload })
}

/// The fault of a line that is not JSON.
pub fn not_json(error: serde_json::Error) -> Fault {
    let text = error.to_string();
    let (cause, column) = (text.split(" at line ").next().unwrap_or_default(), error.column());
    Code::Invalid.because(format!(
        "not JSON ({cause} at column {column}); send one whole JSON object per line"
    ))
}

/// Gives whether this type of frame takes a number, and its payload.
fn frame(fields: &mut Fields) -> Result<(bool, Payload), Fault> {
    Ok(match fields.choice("type", words::TYPES)? {
        "data" => (true, data(&mut fields.object("payload")?)?),
        "end" => (true, Payload::End(RunStatus::Completed)),
        "error" => (true, Payload::End(RunStatus::Failed)),
        other => (other == "init", Payload::Alive),
    })
}

fn data(fields: &mut Fields) -> Result<Payload, Fault> {
    let kind = fields.choice("kind", words::KINDS)?;
    let slot = match kind {
        "slot" => {
            Some(fields.required("slot", Fields::slot, "name a slot, as `domain:type:id`")?)
        }
        _ => fields.slot("slot")?,
    };
    let change = match kind {
        "slot" => slot_change(fields)?,
        "text" => Change::Append(Content::Markdown(content(fields)?)),
        "reasoning" => Change::Append(Content::Reasoning(content(fields)?)),
        "tool" => Change::Tool(tool(fields)?),
        "agui" => return component::payload(fields, slot),
        "a2ui" => {
            let message = fields.required("message", Fields::json, "give one A2UI message")?;
            Change::A2ui(Message::parse(message)?)
        }
        "permission" => Change::Insert(Content::Question(question(fields)?), None),
        _ => return Ok(Payload::Log(fields.rest().to_string())),
    };
    write(fields, slot, change)
}

fn write(fields: &mut Fields, slot: Option<SlotName>, change: Change) -> Result<Payload, Fault> {
    let mut depends_on = fields.ids("dependsOn")?;
    depends_on.extend(fields.optional_object("options")?.ids("dependsOn")?);
    Ok(Payload::Write(Write { slot, id: fields.id("id")?, change, depends_on }.into()))
}

fn slot_change(fields: &mut Fields) -> Result<Change, Fault> {
    Ok(match fields.choice("op", words::OPS)? {
        "append" => Change::Append(format::content(fields)?),
        "replace" => Change::Replace(format::content(fields)?),
        "insert" => Change::Insert(format::content(fields)?, fields.id("position")?),
        _ => Change::Delete,
    })
}

fn content(fields: &mut Fields) -> Result<String, Fault> {
    fields.required("content", Fields::string, "give the content as a string")
}

fn tool(fields: &mut Fields) -> Result<Tool, Fault> {
    let name = fields.required("name", Fields::string, "give the tool's name")?;
    if name.trim().is_empty() {
        return Err(fields.fault("name", "empty; give the tool's name"));
    }
    let fix = "use pending, running, done or failed";
    let word = fields.required("status", Fields::string, fix)?;
    let spelling = word.to_ascii_lowercase().replace('-', "_");
    let status = words::STATUSES.iter().find(|(_, spellings)| spellings.contains(&&*spelling));
    let &(status, _) = status.ok_or_else(|| fields.unknown("status", &word, fix))?;

    Ok(Tool { name, status, args: fields.json("args")?, result: fields.json("result")? })
}

fn question(fields: &mut Fields) -> Result<Question, Fault> {
    Ok(Question {
        title: fields.required("title", Fields::string, "say what is to be approved")?,
        description: fields.string("description")?.unwrap_or_default(),
        approved: None,
    })
}
