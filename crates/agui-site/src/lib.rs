//! Serves a Leptos product's pages and files beside agui's gateway.
//!
//! A [`Site`] renders each page with the visitor's conversation, under a strict Content Security
//! Policy. It serves the bundle under a hashed path, and a release has all files inside the binary.
//!
//! ```
//! use agui_gateway::{Config, Gateway};
//! use agui_site::{Document, Site, SiteError};
//! use leptos::prelude::*;
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let gateway = Gateway::builder(Config::new(folder.path())).open()?;
//! let home = || view! { <Document title="Help" style="h1 { margin: 0 }"><h1>"Help"</h1></Document> };
//! match Site::new(&gateway) {
//!     Ok(site) => drop::<axum::Router>(site.page("/", home).router()),
//!     Err(SiteError::Files { folder, .. }) => println!("build {} first", folder.display()),
//!     Err(other) => return Err(other.into()),
//! }
//! # Ok(()) }
//! ```

mod document;
mod files;
mod folder;
mod policy;

use std::{io, net::SocketAddr, path::PathBuf, sync::Arc};

use agui_gateway::{Assets, Gateway, Opening, with_page};
use agui_leptos::Page;
use axum::{
    Extension, Router,
    extract::{RawQuery, Request},
    http::{HeaderName, HeaderValue, header, request::Parts},
    middleware::from_fn_with_state,
    response::Redirect,
    routing::{MethodRouter, get},
};
use leptos::{config::errors::LeptosConfigError, nonce::use_nonce, prelude::*};
use leptos_axum::{ResponseOptions, render_app_to_stream_in_order_with_context};
use tower_http::{compression::CompressionLayer, set_header::SetResponseHeaderLayer};

pub use self::document::Document;
#[doc(hidden)]
pub use self::document::DocumentProps;
use self::{document::Context, files::Files, policy::Policy};

/// A product's pages, its bundle and its public files.
///
/// ```
/// use agui_gateway::{AgentError, Gateway, Opening};
/// use agui_site::{Document, Site};
/// use leptos::prelude::*;
///
/// async fn serve(gateway: Gateway) -> Result<(), AgentError> {
///     let page = || view! { <Document title="Sales" style=""><h1>"Sales"</h1></Document> };
///     let (conversation, agent, prompt) = ("today".into(), "chat".into(), "Sum up".into());
///     let site = Site::new(&gateway)?
///         .page("/", page)
///         .opening_page("/today", Opening { conversation, agent, prompt }, page)
///         .sub_app("", "")
///         .allow("font-src", "https://fonts.example");
///     Ok(gateway.serve(site.address(), site.router()).await?)
/// }
/// ```
#[must_use]
pub struct Site {
    gateway: Gateway,
    context: Context,
    policy: Policy,
    files: Files,
    pages: Vec<(String, MethodRouter)>,
}

/// Why a site cannot be served.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SiteError {
    /// A `LEPTOS_…` variable is wrong.
    #[error(
        "{0}; check LEPTOS_SITE_ADDR, which is like 127.0.0.1:3000, and the other LEPTOS_ variables"
    )]
    Settings(#[from] LeptosConfigError),
    /// The files are not in the binary, and cannot be read.
    #[error(
        "cannot read the site in {} ({cause}); run this with `cargo xtask dev`, build it with \
         `cargo xtask build`, or set LEPTOS_SITE_ROOT",
        .folder.display()
    )]
    Files {
        /// Where they were looked for.
        folder: PathBuf,
        /// What stood in the way.
        cause: io::Error,
    },
}

impl Site {
    /// A site with no pages yet. Unless its files are in the binary, they are read from
    /// `LEPTOS_SITE_ROOT`, which is `target/site` by default.
    ///
    /// # Errors
    /// If a setting is wrong, or the site has not been built.
    pub fn new(gateway: &Gateway) -> Result<Self, SiteError> {
        // It fails only if the application has done this already.
        _ = any_spawner::Executor::init_tokio();
        let options = get_configuration(None)?.leptos_options;
        let (files, mut policy) = (Files::new(&options)?, Policy::new(gateway));
        if files::is_watched() {
            policy.allow("connect-src", &format!("ws://*:{}", options.reload_port));
        }
        let base_path = gateway.base_path().to_owned();
        let context = Context { options, bundle: base_path.clone() + &files.bundle, base_path };
        Ok(Self { gateway: gateway.clone(), context, policy, files, pages: Vec::new() })
    }

    /// Where to listen: `LEPTOS_SITE_ADDR`, which is `127.0.0.1:3000` by default.
    pub fn address(&self) -> SocketAddr {
        self.context.options.site_addr
    }

    /// Adds a page that shows the visitor's conversation. `view` gives a [`Document`].
    pub fn page<V: IntoView + 'static>(
        mut self,
        path: &str,
        view: impl Fn() -> V + Clone + Send + Sync + 'static,
    ) -> Self {
        self.pages.push((path.into(), self.render(view)));
        self
    }

    /// Adds a page whose conversation an agent begins. See [`Opening`].
    pub fn opening_page<V: IntoView + 'static>(
        mut self,
        path: &str,
        opening: Opening,
        view: impl Fn() -> V + Clone + Send + Sync + 'static,
    ) -> Self {
        self.pages.push((path.into(), self.render(view).layer(Extension(opening))));
        self
    }

    /// Adds `/qiankun`, the entry by which a portal loads the product as a sub-app. The bundle must
    /// export `mountSubApp`, which calls `agui_leptos::mount_sub_app`. `style` and `data` are as
    /// for a [`Document`].
    pub fn sub_app(mut self, style: &str, data: &str) -> Self {
        const FILL: &str = ":host { height: 100%; color-scheme: inherit } body { height: 100%; min-height: 30rem }";
        // qiankun would apply a <style> to the portal, or rewrite it.
        let entry = view! {
            <div id="product" data-app=data.to_owned()>
                <script type="text/css" inner_html=[style, FILL].concat()></script>
            </div>
            <script inner_html=include_str!("../js/qiankun.js")></script>
        };
        self.files.code = self.files.code.route("/qiankun", file("entry.html", entry.to_html()));
        self
    }

    /// Adds a source to a directive of the pages' Content Security Policy, as in
    /// `.allow("font-src", "https://fonts.example")`.
    ///
    /// # Panics
    /// If either has a `;`, a `,` or a character that a header cannot hold.
    pub fn allow(mut self, directive: &str, source: &str) -> Self {
        self.policy.allow(directive, source);
        self
    }

    /// The pages, the files and the gateway's own routes, all under the gateway's base path.
    pub fn router(&self) -> Router {
        let Files { bundle, code, public } = &self.files;
        // This module makes the product's wasm the runtime of another page.
        let runtime = format!(
            "import init, {{ installAgui }} from '..{bundle}.js'; export * from '..{bundle}.js'; \
             await init({{ module_or_path: new URL('..{bundle}.wasm', import.meta.url) }}); installAgui();"
        );
        // Portals on any origin may load this code. What it may read is up to `--allow-origin`.
        let code = code.clone().route("/agui/runtime.js", file("runtime.js", runtime));
        let code = code.route_layer(set(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"));
        let files = code.merge(public.clone()).layer(set(header::CACHE_CONTROL, "no-cache"));
        self.gateway
            .under_base_path(files)
            .merge(self.pages())
            .layer(set(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
            // Not `no-referrer`: a form posted without JavaScript needs its `Origin` and `Referer`.
            .layer(set(header::REFERRER_POLICY, "same-origin"))
            .merge(self.gateway.router())
    }

    fn pages(&self) -> Router {
        let (base, policy) = (self.gateway.base_path(), Arc::new(self.policy.clone()));
        let mut router = Router::new();
        for (path, page) in &self.pages {
            let page = page.clone().layer::<_, !>(Extension(policy.clone()));
            router = router.route(&[base, path].concat(), page.layer(CompressionLayer::new()));
            // Relative links need the slash.
            if path == "/" && !base.is_empty() {
                let home = format!("{base}/");
                let redirect = async move |RawQuery(query)| {
                    let query = query.map_or_default(|query| format!("?{query}"));
                    Redirect::temporary(&(home + &query))
                };
                router = router.route(base, get(redirect));
            }
        }
        router
    }

    fn render<V: IntoView + 'static>(
        &self,
        view: impl Fn() -> V + Clone + Send + Sync + 'static,
    ) -> MethodRouter {
        let context = self.context.clone();
        let render = move |Extension(page): Extension<Arc<Page>>,
                           Extension(policy): Extension<Arc<Policy>>,
                           request: Request| {
            let provide = move || {
                let nonce = use_nonce().expect("leptos_axum gives each response a nonce");
                let response = expect_context::<ResponseOptions>();
                response.insert_header(header::CONTENT_SECURITY_POLICY, policy.header(&nonce));
                provide_context(page.clone());
                provide_context(context.clone());
            };
            render_app_to_stream_in_order_with_context(provide, view)(request)
        };
        get(render).layer(from_fn_with_state(self.gateway.clone(), with_page))
    }
}

fn file(name: &'static str, content: String) -> MethodRouter {
    let assets = Assets::from_iter([(name, content)]);
    get(async move |request: Parts| assets.serve(name, &request))
}

fn set(name: HeaderName, value: &'static str) -> SetResponseHeaderLayer<HeaderValue> {
    SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value))
}
