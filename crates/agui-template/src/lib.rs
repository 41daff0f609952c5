//! Makes a new product that depends on agui's crates: the library behind `agui new`.
//!
//! The template is the folder `files`. Its manifests end in `.in`, since cargo leaves a folder with
//! a `Cargo.toml` out of a package.
//!
//! ```
//! use agui_template::{Source, create};
//!
//! let folder = tempfile::tempdir()?;
//! let source = Source::Git { url: "https://git.example/agui".into(), rev: None };
//! create(&folder.path().join("desk"), None, &source)?;
//! let manifest = std::fs::read_to_string(folder.path().join("desk/Cargo.toml"))?;
//! assert!(manifest.contains(r#"agui-site = { git = "https://git.example/agui" }"#));
//! # anyhow::Ok(())
//! ```

mod source;

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};

pub use self::source::Source;

/// The product's name in the template.
const NAME: &str = "my-product";

macro_rules! files {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../files/", $path)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    ".cargo/config.toml",
    ".gitignore.in",
    "Cargo.toml.in",
    "README.md",
    "app/Cargo.toml.in",
    "app/src/components.rs",
    "app/src/lib.rs",
    "end2end/fixtures.js",
    "end2end/playwright.config.js",
    "end2end/product.spec.js",
    "package.json",
    "public/favicon.svg",
    "server/Cargo.toml.in",
    "server/src/agent.rs",
    "server/src/main.rs",
    "style/main.css",
    "xtask/Cargo.toml.in",
    "xtask/src/main.rs",
];

/// Writes a project into `folder`, and gives what to tell its maker. The folder names the product,
/// unless `name` does.
///
/// # Errors
/// If the folder has files in it, the name is not one for a crate, or `source` has no agui.
pub fn create(folder: &Path, name: Option<&str>, source: &Source) -> Result<String> {
    let absolute =
        std::path::absolute(folder).context("give a folder, as in `agui new my-product`")?;
    let own = absolute.file_name().unwrap_or_default().to_string_lossy();
    let name = crate_name(name.unwrap_or(&own))?;
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let place = folder.display();
    ensure!(entries.all(|it| it.file_name() == ".git"), "{place} is not empty; name a new folder");

    // All is worked out before anything is written.
    let mut files = Vec::new();
    for (path, text) in FILES {
        let (path, text) = (path.trim_end_matches(".in"), text.replace(NAME, &name));
        let is_root = path == "Cargo.toml";
        let text = if is_root { source.fill_in(&(text + agui_bundle::PROFILES))? } else { text };
        files.push((path, text));
    }
    files.extend(source.lock_file().map(|lock| ("Cargo.lock", lock)));
    for (path, text) in files {
        let path = folder.join(path);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all);
        let written = written.and_then(|()| fs::write(&path, text));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(format!(
        "Made {name} in {place}, with agui from {source}. In that folder:\n\n  \
         cargo xtask dev     # runs it at http://127.0.0.1:3000\n  \
         cargo xtask test    # tests it"
    ))
}

fn crate_name(given: &str) -> Result<String> {
    // Cargo keeps some of these for itself, and the project has the others.
    const TAKEN: [&str; 8] =
        ["agui", "app", "build", "bundler", "deps", "examples", "incremental", "xtask"];
    let name = given.trim().to_ascii_lowercase().replace([' ', '.'], "-");
    let is_plain = |it: char| it.is_ascii_alphanumeric() || it == '-' || it == '_';
    ensure!(
        name.starts_with(|it: char| it.is_ascii_alphabetic()) && name.chars().all(is_plain),
        "`{given}` cannot name a crate; give `agui new` a --name of ASCII letters, digits and `-`, \
         with a letter first"
    );
    ensure!(!TAKEN.contains(&&*name), "`{name}` is taken; give `agui new` another --name");
    Ok(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_has_its_own_name_and_the_tested_versions() {
        let folder = tempfile::tempdir().unwrap();
        let project = folder.path().join("Help Desk");
        create(&project, None, &Source::of_this_program().unwrap()).unwrap();
        let read = |path: &str| fs::read_to_string(project.join(path)).unwrap();
        assert!(read("server/Cargo.toml").contains(r#"name = "help-desk""#));
        assert!(read("Cargo.toml").contains("agui-site = { path = "));
        assert!(read("Cargo.lock").contains(r#"name = "leptos""#));
    }

    #[test]
    fn a_refusal_names_the_fix_and_writes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let refusal = |name: &str, source| {
            create(&folder.path().join(name), None, &source).unwrap_err().to_string()
        };
        assert!(refusal("客服", Source::Registry).contains("--name"));
        assert!(refusal("xtask", Source::Registry).contains("--name"));
        assert!(refusal("desk", Source::Checkout(folder.path().into())).contains("clone"));
        assert!(refusal("desk", Source::Packages(folder.path().into())).contains("unpack"));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

        fs::write(folder.path().join("README.md"), "Mine").unwrap();
        let full = create(folder.path(), Some("desk"), &Source::Registry).unwrap_err();
        assert!(full.to_string().contains("not empty"));
        assert_eq!(fs::read_to_string(folder.path().join("README.md")).unwrap(), "Mine");
    }
}
