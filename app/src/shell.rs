//! The document around the page. Only the server renders it.

use std::sync::Arc;

use agui_leptos::{AguiHead, Page};
use leptos::{nonce::use_nonce, prelude::*};

use crate::{App, header::title};

/// Inlined, so that the first paint takes one request.
pub const STYLE: &str =
    concat!(include_str!("../../style/theme.css"), include_str!("../../style/page.css"));

/// The whole document. `bundle` is the path of the app's script and wasm, less their extensions.
pub fn shell(options: LeptosOptions, bundle: &str) -> impl IntoView + use<> {
    let language = expect_context::<Arc<Page>>().settings.language;
    let (script, wasm) = (format!("{bundle}.js"), format!("{bundle}.wasm"));
    // Leptos's <HydrationScripts> preloads with no nonce, which the page's policy would refuse.
    let start = format!(
        "import init, {{ hydrate }} from {script:?}; await init({{ module_or_path: {wasm:?} }}); hydrate();"
    );
    view! {
        <!DOCTYPE html>
        <html lang=language.tag()>
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>{title(language)}</title>
                <link rel="icon" href="/favicon.svg" />
                <AguiHead />
                <style nonce=use_nonce() inner_html=STYLE></style>
                <link rel="preload" href=wasm r#as="fetch" crossorigin="" fetchpriority="low" />
                <script type="module" nonce=use_nonce() inner_html=start></script>
                <AutoReload options />
            </head>
            <body>
                <App />
            </body>
        </html>
    }
}
