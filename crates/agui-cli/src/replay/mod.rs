//! `agui replay`: plays a file to pages, or prints how it ends.

mod inspect;
mod link;
mod page;
mod player;
mod routes;
mod rows;
mod settings;
mod untrusted;

use std::{
    io::{self, Write},
    net::SocketAddr,
    ops::ControlFlow,
};

use agui_gateway::{Config, DryRun, Gateway, Origin};
use agui_protocol::{Slot, SlotName};
use agui_text::{Language, Text, printable};
use anyhow::{Context, Result, anyhow, bail};
use indexmap::IndexMap;
use tokio::net::TcpListener;

use self::{player::Player, rows::Rows, settings::Settings};
use crate::file::{Item, Purpose, Source, Step, Weight};

/// More would bury the text.
const MOST_WARNINGS: usize = 20;

#[derive(clap::Args)]
pub struct Replay {
    #[command(flatten)]
    source: Source,

    /// Print the final state as plain text, and serve nothing
    #[arg(long)]
    text: bool,

    /// Print only this slot
    #[arg(long, value_name = "NAME", requires = "text")]
    slot: Option<SlotName>,

    /// The language of labels: `en` or `zh`
    #[arg(long, value_name = "TAG", default_value = "en")]
    lang: String,

    /// Start after this many frames. With --text, print the state there
    #[arg(long, value_name = "FRAMES")]
    seek: Option<usize>,

    /// The address to listen on. Whoever can reach it can see the recording
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8788")]
    listen: SocketAddr,

    /// Let pages on this origin watch and control the replay
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',')]
    allow_origin: Vec<Origin>,

    /// Let the recording show images from this origin
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',')]
    allow_media: Vec<Origin>,

    #[command(flatten)]
    settings: Settings,
}

impl Replay {
    pub async fn run(self) -> Result<()> {
        let (allow_origin, allow_media) = (self.allow_origin.clone(), self.allow_media.clone());
        let config = Config { allow_origin, allow_media, ..Config::new("") };
        let gateway = Gateway::builder(config).dry_run()?;
        if self.text { self.print(&gateway) } else { self.serve(gateway).await }
    }

    fn print(&self, gateway: &DryRun) -> Result<()> {
        let (mut slots, mut left) = (IndexMap::<_, Slot>::new(), self.seek.unwrap_or(usize::MAX));
        let rows = self.load(gateway, |step| {
            for edit in step.edits.into_iter().filter(|it| left > 0 && !it.slot.is_reserved()) {
                slots.entry(edit.slot).or_default().apply(&edit.op);
            }
            left = left.saturating_sub(1);
        })?;
        slots.values_mut().for_each(|slot| untrusted::clean_slot(slot, &gateway.rules));
        let text = Text::default().language(Language::from_tag(&self.lang));
        let text = text.rows(move |query| rows.answer(query).ok());
        let printed = match &self.slot {
            Some(name) => text.slot(slots.get(name).with_context(|| no_such_slot(name, &slots))?),
            None => {
                let texts = slots.iter().map(|(name, slot)| (name, text.slot(slot)));
                let texts = texts.filter(|(_, text)| !text.is_empty());
                let titled =
                    |(name, text)| format!("── {} ──\n{text}", printable(SlotName::as_str(name)));
                texts.map(titled).collect::<Vec<_>>().join("\n\n")
            }
        };
        match writeln!(io::stdout(), "{printed}") {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    async fn serve(self, gateway: DryRun) -> Result<()> {
        let mut steps = Vec::new();
        let rows = self.load(&gateway, |step| steps.push(step))?;
        let page = page::html(&self.source.name(), Language::from_tag(&self.lang), &steps);
        let player = Player::start(steps, self.seek.unwrap_or(0), self.settings, &gateway);
        let router = routes::router(player, rows, page, gateway);
        let listener = TcpListener::bind(self.listen).await.map_err(|error| {
            anyhow!("cannot listen on {}: {error}; choose another with --listen", self.listen)
        })?;
        println!("listening on http://{}", listener.local_addr()?);
        Ok(axum::serve(listener, router).await?)
    }

    /// Fails at the first line that cannot be used, and warns of lesser problems.
    fn load(&self, gateway: &DryRun, mut take: impl FnMut(Step)) -> Result<Rows> {
        let (mut rows, mut refusal, mut warnings) = (Rows::default(), None, Vec::new());
        self.source.read(Purpose::Play, |item| {
            match item {
                Item::Step(step) => take(step),
                Item::Rows(recorded) => rows.add(recorded),
                Item::Header(header) => {
                    let is_off =
                        |it: &&String| !self.text && !gateway.rules.media_origins.contains(it);
                    warnings.extend(header.media_origins.iter().find(is_off).map(|origin| {
                        format!(
                            "images from {} stay hidden without --allow-media",
                            printable(origin)
                        )
                    }));
                }
                Item::Problem(problem) if problem.weight == Weight::Refusal => {
                    refusal = Some(self.source.describe(&problem));
                    return ControlFlow::Break(());
                }
                // The last one stays, since that says if the file is cut off.
                Item::Problem(problem) => {
                    warnings.truncate(MOST_WARNINGS - 1);
                    warnings.push(self.source.describe(&problem));
                }
            }
            ControlFlow::Continue(())
        })?;
        if let Some(refusal) = refusal {
            bail!(refusal);
        }
        warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        Ok(rows)
    }
}

fn no_such_slot(name: &SlotName, slots: &IndexMap<SlotName, Slot>) -> String {
    let known: Vec<_> = slots.keys().take(50).map(SlotName::as_str).collect();
    printable(&format!("nothing is written to `{name}`; the slots are: {}", known.join(", ")))
}
