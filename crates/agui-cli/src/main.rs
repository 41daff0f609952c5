//! The `agui` command.

mod check;
mod file;
mod forms;
mod new;
mod replay;
mod streams;

use std::{net::SocketAddr, process::ExitCode};

use agui_agents::AgentFlags;
use agui_gateway::{Config, Gateway};
use agui_mcp::Mcp;
use anyhow::{Result, ensure};
use clap::Parser;

/// Charts and surfaces are trees of JSON, and glibc's allocator takes half the time spent on them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Streams an agent's UI into the slots of any web page.
#[derive(Parser)]
#[command(name = "agui", version)]
#[expect(clippy::large_enum_variant, reason = "there is only ever one")]
enum Command {
    /// Run a gateway for agents and pages written in any stack
    Serve {
        /// The address to listen on
        #[arg(long, env = "AGUI_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8787")]
        listen: SocketAddr,
        #[command(flatten)]
        config: Config,
        #[command(flatten)]
        agents: AgentFlags,
        #[command(flatten)]
        mcp: Mcp,
        #[command(flatten)]
        forms: forms::FormFlags,
    },
    /// Play a recording to pages with no agent, or print it as text
    Replay(replay::Replay),
    /// Find what is wrong in a file of frames, chunks or A2UI messages
    Check(file::Source),
    /// Make a small product of your own, with an agent, a page and their tests
    New(new::New),
    /// List, export, import or delete the streams of a store
    #[command(subcommand)]
    Streams(streams::Streams),
}

#[tokio::main]
async fn main() -> ExitCode {
    let outcome = match agui_gateway::settings() {
        Command::Serve { listen, config, agents, mcp, forms } => {
            serve(listen, config, &agents, mcp, forms).await
        }
        Command::Replay(replay) => replay.run().await,
        Command::Check(source) => check::run(&source),
        Command::New(new) => new.run(),
        Command::Streams(streams) => streams.run().await,
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

async fn serve(
    address: SocketAddr,
    config: Config,
    agents: &AgentFlags,
    mcp: Mcp,
    forms: forms::FormFlags,
) -> Result<()> {
    config.log.init();
    ensure!(
        config.secret.as_ref().is_some_and(|secret| !secret.trim().is_empty()),
        "agents need a secret to push with; set one, as in `export AGUI_TOKEN=$(openssl rand -hex 16)`"
    );
    let builder = Gateway::builder(config).mcp(mcp).inspector(agui_inspector::FILES);
    let gateway = agents.add_to(forms.add_to(builder)?)?.open()?;
    Ok(gateway.serve(address, gateway.router().merge(agui_runtime::router(&gateway))).await?)
}
