//! The product's bundle and its public files.

use std::{env, fs, io, path::Path};

use agui_gateway::Assets;
use axum::{Router, body::Bytes, http::request::Parts, routing::get};
use leptos::config::LeptosOptions;
use percent_encoding::percent_decode_str;
use tower_http::services::ServeDir;

use crate::{SiteError, folder};

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/site.rs"));

pub struct Files {
    /// The path of the script and the wasm, less their extensions and the base path.
    pub bundle: String,
    /// Serves the bundle's folder.
    pub code: Router,
    /// Serves all else, as its fallback.
    pub public: Router,
}

/// Whether `cargo xtask dev` or `cargo leptos watch` has started this server.
pub fn is_watched() -> bool {
    env::var_os("LEPTOS_WATCH").is_some()
}

impl Files {
    pub fn new(options: &LeptosOptions) -> Result<Self, SiteError> {
        let (root, package) = (Path::new(&*options.site_root), &*options.site_pkg_dir);
        // cargo-leptos replaces files without a restart of the server.
        if is_watched() {
            let code = ServeDir::new(root.join(package));
            return Ok(Self {
                bundle: format!("/{package}/{}", options.output_name),
                code: Router::new().nest_service(&format!("/{package}"), code),
                public: Router::new().fallback_service(ServeDir::new(root)),
            });
        }
        let unbuilt = |cause| SiteError::Files { folder: root.into(), cause };
        let (all, folder) = (read(root).map_err(unbuilt)?, format!("{package}/"));
        let wasm = format!("{folder}{}.wasm", options.output_name);
        if !all.iter().any(|(name, _)| *name == wasm) {
            return Err(unbuilt(io::Error::new(io::ErrorKind::NotFound, format!("no {wasm}"))));
        }
        let (code, public): (Vec<_>, _) =
            all.into_iter().partition(|(name, _)| name.starts_with(&folder));
        // One hash covers the folder, so that no cache pairs one build's script with another's wasm.
        let hashed = format!("{folder}{}/", code.iter().cloned().collect::<Assets>().digest());
        let code =
            code.into_iter().map(|(name, bytes)| (name.replacen(&folder, &hashed, 1), bytes));
        let (code, public): (Assets, Assets) = (code.collect(), public.into_iter().collect());
        let code = async move |request: Parts| code.serve_hashed(&name(&request), &request);
        let public = async move |request: Parts| public.serve(&name(&request), &request);
        Ok(Self {
            bundle: format!("/{hashed}{}", options.output_name),
            code: Router::new().route(&format!("/{folder}{{*file}}"), get(code)),
            public: Router::new().fallback_service(get(public)),
        })
    }
}

fn read(root: &Path) -> io::Result<Vec<(String, Bytes)>> {
    if EMBEDDED.is_empty() {
        let files = folder::files(root)?.into_iter();
        return files.map(|(name, path)| Ok((name, fs::read(path)?.into()))).collect();
    }
    Ok(EMBEDDED.iter().map(|&(name, bytes)| (name.into(), bytes.into())).collect())
}

/// The file that a request asks for.
fn name(request: &Parts) -> String {
    let path = percent_decode_str(request.uri.path()).decode_utf8_lossy();
    let index = if path.ends_with('/') { "index.html" } else { "" };
    [path.trim_start_matches('/'), index].concat()
}
