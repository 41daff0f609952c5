//! A Leptos app that is set up as `leptos_axum` documents it. Its body is the product's, whose
//! bundle is built already.

use agui_gateway::{Gateway, with_page};
use agui_leptos::AguiHead;
use app::App;
use axum::{Router, middleware::from_fn_with_state};
use leptos::prelude::*;
use leptos_axum::{LeptosRoutes, file_and_error_handler, generate_route_list};

pub fn routes(gateway: &Gateway, options: LeptosOptions) -> Router {
    let page = options.clone();
    Router::new()
        .leptos_routes(&options, generate_route_list(App), move || shell(page.clone()))
        .route_layer(from_fn_with_state(gateway.clone(), with_page))
        .merge(gateway.router())
        .fallback(file_and_error_handler(|_| "Not found"))
        .with_state(options)
}

fn shell(options: LeptosOptions) -> impl IntoView {
    view! {
        <!DOCTYPE html>
        <html>
            <head>
                <meta charset="utf-8" />
                <AguiHead />
                <HydrationScripts options />
            </head>
            <body>
                <App />
            </body>
        </html>
    }
}
