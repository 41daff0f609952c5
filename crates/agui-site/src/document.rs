//! The HTML around a page.

use std::sync::{Arc, LazyLock};

use agui_leptos::{AguiHead, Page};
use leptos::{nonce::use_nonce, prelude::*};

/// Every page carries it, so it goes without its comments and indentation.
static START: LazyLock<String> = LazyLock::new(|| {
    let lines = include_str!("../js/start.js").lines().map(str::trim);
    let code = lines.filter(|line| !line.is_empty() && !line.starts_with(['/', '*']));
    code.flat_map(|line| [line, "\n"]).collect()
});

/// What a [`Site`](crate::Site) tells its documents.
#[derive(Clone)]
pub(crate) struct Context {
    pub options: LeptosOptions,
    pub base_path: String,
    /// The path of the script and the wasm, less their extensions.
    pub bundle: String,
}

/// A whole HTML document, for [`Site::page`](crate::Site::page). It has the visitor's language, the
/// icon `public/favicon.svg` and the slots' styles, and loads the bundle. After a deploy it reloads
/// by itself, and keeps what has been typed.
#[component]
pub fn Document(
    /// The page's title.
    #[prop(into)]
    title: String,
    /// CSS. It is inlined, so that the first paint takes one request.
    #[prop(into)]
    style: String,
    /// The bundle's function that brings this page to life.
    #[prop(default = "hydrate")]
    start: &'static str,
    /// The body's `data-app`, for what the browser must know before it hydrates.
    #[prop(optional, into)]
    data: Option<String>,
    /// More for the head. Scripts and styles need `nonce=use_nonce()`.
    #[prop(optional, into)]
    head: ViewFn,
    /// The body.
    children: Children,
) -> impl IntoView {
    let Context { options, base_path, bundle } =
        use_context().expect("<Document> belongs in a view for `Site::page`");
    let language = expect_context::<Arc<Page>>().settings.language;
    // Leptos's <HydrationScripts> preloads with no nonce, which the policy would refuse.
    let script = format!("{}start({bundle:?}, {start:?});", *START);
    view! {
        <!DOCTYPE html>
        <html lang=language.tag()>
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>{title}</title>
                <link rel="icon" href=base_path + "/favicon.svg" />
                <AguiHead />
                <style nonce=use_nonce() inner_html=style></style>
                <link
                    rel="preload"
                    href=bundle + ".wasm"
                    r#as="fetch"
                    crossorigin=""
                    fetchpriority="low"
                    media="(scripting: enabled)"
                />
                <script type="module" nonce=use_nonce() inner_html=script></script>
                <AutoReload options />
                {head.run()}
            </head>
            <body data-app=data>{children()}</body>
        </html>
    }
}
