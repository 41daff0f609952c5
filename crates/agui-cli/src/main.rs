//! The `agui` command.

mod assets;
mod forms;

use std::{io::IsTerminal, net::SocketAddr, process::ExitCode};

use agui_agents::AgentFlags;
use agui_gateway::{Config, Gateway};
use agui_mcp::Mcp;
use anyhow::{Result, ensure};
use clap::Parser;

/// Streams an agent's UI into the slots of any web page.
#[derive(Parser)]
#[command(name = "agui", version)]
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
}

#[tokio::main]
async fn main() -> ExitCode {
    let log = std::io::stderr;
    tracing_subscriber::fmt().with_writer(log).with_ansi(log().is_terminal()).init();
    let outcome = match Command::parse() {
        Command::Serve { listen, config, agents, mcp, forms } => {
            serve(listen, config, &agents, mcp, forms).await
        }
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
    ensure!(
        config.secret.as_ref().is_some_and(|secret| !secret.trim().is_empty()),
        "agents need a secret to push with; set one, as in `export AGUI_TOKEN=$(openssl rand -hex 16)`"
    );
    let gateway = agents.add_to(forms.add_to(Gateway::builder(config).mcp(mcp))?)?.open()?;
    Ok(agui_gateway::serve(address, gateway.router().merge(assets::router(&gateway))).await?)
}
