//! The product's pages.

use std::{sync::Arc, time::SystemTime};

use agui_gateway::Gateway;
use agui_site::{Document, Site, SiteError};
use agui_view::{Language, Page};
use app::{App, Brain, gallery::Gallery};
use axum::{Router, response::Redirect, routing::get};
use leptos::prelude::*;

const STYLE: &str =
    concat!(include_str!("../../style/theme.css"), include_str!("../../style/page.css"));

pub fn site(gateway: &Gateway, brain: Brain) -> Result<Site, SiteError> {
    let analyst = move || {
        provide_context(brain);
        view! {
            <Document title=app::title(language()) style=STYLE data=brain.name()>
                <App />
            </Document>
        }
    };
    let gallery = || {
        let style = [STYLE, include_str!("../../style/gallery.css")].concat();
        view! {
            <Document title=app::gallery::title(language()) style start="gallery">
                <Gallery />
            </Document>
        }
    };
    Ok(Site::new(gateway)?
        .page("/", analyst)
        .opening_page("/gallery", crate::gallery::opening(), gallery)
        .sub_app(STYLE, brain.name()))
}

/// The routes that are no pages.
pub fn actions() -> Router {
    Router::new().route("/new", get(new_conversation))
}

/// Names need differ only among one visitor's conversations, so the time will do.
async fn new_conversation() -> Redirect {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    Redirect::to(&format!("./?c={:x}", now.as_millis()))
}

fn language() -> Language {
    expect_context::<Arc<Page>>().settings.language
}
