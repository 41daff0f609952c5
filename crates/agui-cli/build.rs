//! Bundles the browser runtime for the binary to embed.

fn main() -> anyhow::Result<()> {
    agui_bundle::embed(agui_bundle::Workspace::build_elements)
}
