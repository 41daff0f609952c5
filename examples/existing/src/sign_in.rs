//! Stands for the app's own sign-in. It believes any name, so it is fit only for an example.

use axum::{
    Router,
    extract::{Path, Request},
    http::header::{COOKIE, SET_COOKIE},
    middleware::map_request,
    response::Redirect,
    routing::get,
};

#[derive(Clone)]
pub struct User {
    pub name: String,
}

/// Adds `/sign-in/NAME`, and puts the [`User`] into each later request.
pub fn around(routes: Router) -> Router {
    let sign_in = async |Path(name): Path<String>| {
        ([(SET_COOKIE, format!("user={name}; Path=/; HttpOnly; SameSite=Lax"))], Redirect::to("/"))
    };
    routes.route("/sign-in/{name}", get(sign_in)).layer(map_request(recognise))
}

async fn recognise(mut request: Request) -> Request {
    let cookies = request.headers().get(COOKIE).and_then(|it| it.to_str().ok()).unwrap_or_default();
    if let Some(name) = cookies.split("; ").find_map(|it| it.strip_prefix("user=")).map(Into::into)
    {
        request.extensions_mut().insert(User { name });
    }
    request
}
