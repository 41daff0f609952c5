//! The server: the page, the agent and the gateway between them.

mod agent;

use agui_gateway::{Builder, Config, Gateway};
use agui_site::{Document, Site};
use app::{App, TITLE};
use leptos::prelude::*;

const STYLE: &str = include_str!("../../style/main.css");

/// Serves the product at LEPTOS_SITE_ADDR (127.0.0.1:3000).
#[derive(clap::Parser)]
struct Arguments {
    #[command(flatten)]
    gateway: Config,
}

/// The tests use this too.
fn gateway(config: Config) -> Builder {
    Gateway::builder(config)
        .components(app::components())
        .agent("chat", agent::Assistant)
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let config = agui_gateway::settings::<Arguments>().gateway;
    config.log.init();
    let gateway = gateway(config).inspector(agui_inspector::FILES).open()?;

    let home = || view! { <Document title=TITLE style=STYLE><App /></Document> };
    let site = Site::new(&gateway)?.page("/", home);
    Ok(gateway.serve(site.address(), site.router()).await?)
}
