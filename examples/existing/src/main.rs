//! agui inside an app that has its own routes and sign-in: `existing-app axum|leptos DATA`.

mod leptos_app;
mod plain_app;
mod sign_in;

use agui_gateway::{Agent, AgentError, Config, Gateway, Prompt, Ui};
use anyhow::bail;
use tokio::net::TcpListener;

use crate::sign_in::User;

struct Helper;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Order {
    #[schemars(title = "Order number")]
    number: u32,
}

impl Agent for Helper {
    async fn run(&self, ui: Ui, _: Prompt) -> Result<(), AgentError> {
        let Order { number } = ui.ask().await?;
        ui.markdown(format!("Order **{number}** is on its way."));
        Ok(())
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, kind, data] = arguments.as_slice() else {
        bail!("usage: existing-app axum|leptos DATA")
    };
    let options = leptos::config::get_configuration(None)?.leptos_options;
    let listener = TcpListener::bind(options.site_addr).await?;

    let base_path = "/help".parse().map_err(anyhow::Error::msg)?;
    let gateway = Gateway::builder(Config { base_path, ..Config::new(data) })
        .identify(async |request| Some(request.extensions.get::<User>()?.name.clone()))
        .agent("chat", Helper)
        .open()?;

    let routes = match kind.as_str() {
        "leptos" => leptos_app::routes(&gateway, options),
        _ => plain_app::routes(&gateway),
    };
    println!("listening on http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, sign_in::around(routes)).await?)
}
