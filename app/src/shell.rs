//! The document around the page. Only the server renders it.

use std::sync::Arc;

use agui_leptos::{AguiHead, Page};
use leptos::{nonce::use_nonce, prelude::*};

use crate::{
    App, Brain,
    gallery::{self, Gallery},
    header,
};

/// Inlined, so that the first paint takes one request.
pub const STYLE: &str =
    concat!(include_str!("../../style/theme.css"), include_str!("../../style/page.css"));

/// A page of the product.
#[derive(Clone, Copy)]
pub enum Route {
    /// The conversation and its report.
    Analyst,
    /// Every component beside its JSON.
    Gallery,
}

/// The whole document. `bundle` is the path of the app's script and wasm, less their extensions.
pub fn shell(options: LeptosOptions, bundle: &str, route: Route) -> impl IntoView + use<> {
    let language = expect_context::<Arc<Page>>().settings.language;
    let (title, style, start, body): (_, _, _, fn() -> AnyView) = match route {
        Route::Analyst => (header::title(language), "", "hydrate", || App().into_any()),
        Route::Gallery => {
            let style = include_str!("../../style/gallery.css");
            (gallery::title(language), style, "gallery", || Gallery().into_any())
        }
    };
    let (script, wasm) = (format!("{bundle}.js"), format!("{bundle}.wasm"));
    // Leptos's <HydrationScripts> preloads with no nonce, which the page's policy would refuse.
    let start = format!(
        "import init, {{ {start} }} from {script:?}; await init({{ module_or_path: {wasm:?} }}); {start}();"
    );
    view! {
        <!DOCTYPE html>
        <html lang=language.tag()>
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>{title}</title>
                <link rel="icon" href="/favicon.svg" />
                <AguiHead />
                <style nonce=use_nonce() inner_html=[STYLE, style].concat()></style>
                <link
                    rel="preload"
                    href=wasm
                    r#as="fetch"
                    crossorigin=""
                    fetchpriority="low"
                    media="(scripting: enabled)"
                />
                <script type="module" nonce=use_nonce() inner_html=start></script>
                <AutoReload options />
            </head>
            <body data-brain=Brain::current().name()>{body()}</body>
        </html>
    }
}
