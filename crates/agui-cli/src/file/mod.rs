//! Reads a recording, or a plain file of frames, chunks or A2UI messages, a line at a time.

mod explain;
mod forget;
mod lines;
mod order;
mod pushed;
mod viewed;

use std::{ops::ControlFlow, path::PathBuf, sync::Arc};

use agui_gateway::{
    Config, DryRun, Gateway,
    recording::{Header, RecordedRows},
};
use agui_protocol::{Edit, Limits, Millis, ledger::Cleaned};
use agui_text::printable;
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use self::{lines::Lines, pushed::Pushed, viewed::Viewed};
use crate::forms::FormFlags;

/// A file, and what its gateway would know.
#[derive(clap::Args)]
pub struct Source {
    /// A recording, or JSON Lines of frames, chunks or A2UI messages. `-` is the standard input
    file: PathBuf,

    /// A JSON file that lists the components that pages register
    #[arg(long, env = "AGUI_CATALOG", value_name = "FILE")]
    catalog: Option<PathBuf>,

    #[command(flatten)]
    forms: FormFlags,
}

/// Whether the content is wanted, or only what is wrong with it.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Check,
    Play,
}

/// What a file gives.
pub enum Item {
    Header(Header),
    Step(Step),
    Rows(RecordedRows),
    Problem(Problem),
}

/// What one frame does.
pub struct Step {
    pub ts: Option<Millis>,
    pub edits: Vec<Edit>,
}

pub struct Problem {
    pub line: usize,
    pub weight: Weight,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Weight {
    /// The line cannot be used.
    Refusal,
    /// Something is wrong or missing, and the rest can be played.
    Flaw,
    /// Nothing is lost.
    Remark,
}

pub struct Totals {
    /// The lines that are not blank, but for a recording's header and rows.
    pub frames: usize,
    pub is_recording: bool,
}

/// The two sides of the gateway that frames may have been saved on.
enum Side {
    Viewed(Viewed),
    Pushed(Box<Pushed>),
}

impl Item {
    fn problem(line: usize, weight: Weight, message: impl Into<String>) -> Self {
        Self::Problem(Problem { line, weight, message: message.into() })
    }
}

impl Source {
    pub fn name(&self) -> String {
        printable(&self.file.to_string_lossy())
    }

    /// A problem as it is printed. It may quote the file, which is not trusted.
    pub fn describe(&self, Problem { line, message, .. }: &Problem) -> String {
        format!("{}, line {line}: {}", self.name(), printable(message).replace('\n', "\n  "))
    }

    /// Gives each item to `take`, until that has had enough. HTML in them has not been cleaned.
    /// Fails if no line can be read.
    pub fn read(
        &self,
        purpose: Purpose,
        mut take: impl FnMut(Item) -> ControlFlow<()>,
    ) -> Result<Totals> {
        let gateway = self.gateway(purpose)?;
        let unreadable = || format!("cannot read {}", self.name());
        let mut lines = Lines::open(&self.file, purpose).with_context(unreadable)?;
        let has_lines = lines.advance().with_context(unreadable)?;
        ensure!(has_lines, "{} is empty; give it one frame or chunk per line", self.name());
        let first = || format!("{}, line {}", self.name(), lines.number);
        let (mut side, header) = open(&lines.line, gateway, purpose).with_context(first)?;

        let mut totals = Totals { frames: 0, is_recording: header.is_some() };
        let mut items = Vec::from_iter(header.map(Item::Header));
        let mut has_line = !totals.is_recording || lines.advance().with_context(unreadable)?;
        let mut is_cut_off = false;
        while has_line {
            let number = lines.number;
            let outcome = lines.text().and_then(|text| match &mut side {
                Side::Viewed(viewed) => viewed.read(number, text, &mut items),
                Side::Pushed(pushed) => pushed.read(number, text, &mut items),
            });
            let is_unfinished = outcome.is_err() && lines.is_unfinished();
            has_line = lines.advance().with_context(unreadable)?;
            is_cut_off = is_unfinished && !has_line;
            totals.frames +=
                usize::from(!is_cut_off && !matches!(items.last(), Some(Item::Rows(_))));
            items.extend(outcome.err().map(|cause| match is_cut_off {
                true => Item::problem(number, Weight::Flaw, CUT_OFF),
                false => Item::problem(number, Weight::Refusal, cause),
            }));
            if items.drain(..).try_for_each(&mut take).is_break() {
                return Ok(totals);
            }
        }
        match side {
            Side::Viewed(_) if is_cut_off => {}
            Side::Viewed(viewed) => viewed.finish(&mut items),
            Side::Pushed(pushed) => pushed.finish(&mut items),
        }
        _ = items.into_iter().try_for_each(take);
        Ok(totals)
    }

    fn gateway(&self, purpose: Purpose) -> Result<DryRun> {
        let limits = match purpose {
            Purpose::Check => Limits::default(),
            // The gateway that a file was meant for may have had its limits raised.
            Purpose::Play => {
                Limits { stream_bytes: 1 << 30, blocks: 1_000_000, ..Limits::default() }
            }
        };
        let config = Config { catalog: self.catalog.clone(), limits, ..Config::new("") };
        let mut gateway = self.forms.add_to(Gateway::builder(config))?.dry_run()?;
        if let Some(rules) = Arc::get_mut(&mut gateway.rules) {
            // With a line for each piece, an open element would be cleaned again for each.
            rules.clean_html = Box::new(|html| Ok(Cleaned { html: html.into(), settled: true }));
        }
        Ok(gateway)
    }
}

const CUT_OFF: &str = "the file is cut off in this line, so it ends with the line before";

/// Tells from the first line what kind of file it is.
fn open(line: &[u8], gateway: DryRun, purpose: Purpose) -> Result<(Side, Option<Header>)> {
    /// Nothing that tells a kind is longer, and the reader of the line checks its limits.
    const LONGEST: usize = 1 << 20;
    match line {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => bail!("the file is UTF-16; save it as UTF-8"),
        b"{" | [b'[', ..] => bail!(
            "the file is one JSON document; put each object on a line of its own, as `jq -c` does"
        ),
        _ => {}
    }
    let first = Some(line).filter(|line| line.len() <= LONGEST);
    let first: Value = first.and_then(|it| serde_json::from_slice(it).ok()).unwrap_or_default();
    let header = (first["format"] == Header::FORMAT).then(|| header(&first)).transpose()?;
    let side = if header.is_some() || viewed::is_sent_to_viewers(&first) {
        Side::Viewed(Viewed::new(gateway, purpose, header.as_ref()))
    } else {
        Side::Pushed(Pushed::new(gateway, purpose).into())
    };
    Ok((side, header))
}

fn header(line: &Value) -> Result<Header> {
    let version = line["version"].as_u64().filter(|version| *version > 0);
    let version = version.context("`version`: not a number from 1; export the recording again")?;
    ensure!(
        version <= Header::VERSION,
        "the recording has format version {version}, and agui {} reads up to version {}; \
         update agui",
        env!("CARGO_PKG_VERSION"),
        Header::VERSION,
    );
    serde_json::from_value(line.clone()).map_err(|error| {
        anyhow::anyhow!(
            "the header is damaged ({}); export it again",
            printable(&error.to_string())
        )
    })
}
