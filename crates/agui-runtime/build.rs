//! Bundles the browser runtime for the library to embed.

fn main() -> anyhow::Result<()> {
    agui_bundle::embed(agui_bundle::Workspace::build_elements)
}
