//! The product's server: its page, its agent and the gateway between them.

mod analyst;
mod gallery;
mod playground;
mod sales;
mod site;

use std::time::Duration;

use agui_agents::Model;
use agui_gateway::{Config, Gateway};
use agui_mcp::Mcp;
use app::Brain;
use clap::Parser;

use crate::{
    analyst::{Analyst, ModelAnalyst},
    gallery::Gallery,
    playground::Playground,
};

/// Serves the product at LEPTOS_SITE_ADDR (127.0.0.1:3000).
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    gateway: Config,
    #[command(flatten)]
    mcp: Mcp,
    /// Answer with a model, and not by rules: `openai:URL#MODEL` or `anthropic:URL#MODEL`. Its key
    /// is read from AGUI_KEY_CHAT
    #[arg(long, env = "ANALYST_MODEL", value_name = "KIND:URL", hide_env_values = true)]
    model: Option<String>,
    /// The analyst's pause after each word, in milliseconds
    #[arg(long, env = "ANALYST_PACE", value_name = "MS", default_value_t = 60)]
    pace: u64,
    /// Take prompts for this agent too, which pushes its frames over HTTP
    #[arg(long, value_name = "DOMAIN")]
    outside_agent: Vec<String>,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let arguments = agui_gateway::settings::<Arguments>();
    arguments.gateway.log.init();

    let analyst = Analyst::new(Duration::from_millis(arguments.pace));
    let gateway = Gateway::builder(arguments.gateway)
        .components(app::components())
        .mcp(arguments.mcp)
        .inspector(agui_inspector::FILES)
        .agent(app::gallery::AGENT, Gallery)
        .agent(app::playground::AGENT, Playground);
    let (gateway, brain) = match arguments.model.filter(|spec| !spec.is_empty()) {
        Some(spec) => {
            let analyst = ModelAnalyst::new(analyst, Model::from_spec(app::AGENT, &spec)?);
            (gateway.agent(app::AGENT, analyst), Brain::Model)
        }
        None => (gateway.agent(app::AGENT, analyst), Brain::Rules),
    };
    let gateway =
        arguments.outside_agent.iter().fold(gateway, |all, it| all.outside_agent(it)).open()?;
    let site = site::site(&gateway, brain)?;
    let router = site.router().merge(gateway.under_base_path(site::actions()));
    Ok(gateway.serve(site.address(), router).await?)
}
