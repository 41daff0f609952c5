//! Where a project gets agui's crates from.

use std::{
    collections::BTreeSet,
    env, fmt, fs,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// In the template, this stands for the source of each of agui's crates.
const UNDECIDED: &str = " = { version = \"*\" }";

/// Where a project gets agui's crates from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A clone of agui's repository.
    Checkout(PathBuf),
    /// agui's repository.
    Git {
        /// Its URL.
        url: String,
        /// A commit or tag. With none, the project's lock file gets the newest commit.
        rev: Option<String>,
    },
    /// A folder into which the `.crate` files of `cargo package` have been unpacked.
    Packages(PathBuf),
    /// Cargo's default registry.
    Registry,
}

impl Source {
    /// Where the running program came from.
    ///
    /// ```
    /// println!("agui is in {}", agui_template::Source::of_this_program()?);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    /// If that was a folder which is gone.
    pub fn of_this_program() -> Result<Self> {
        // `cargo install` notes each program's source beside its `bin` folder.
        let record = env::current_exe()?.ancestors().nth(2).map(|root| root.join(".crates.toml"));
        let record = record.and_then(|file| fs::read_to_string(file).ok());
        record.and_then(|it| Self::installed(&it)).or_else(Self::compiled).context(
            "the sources of this program are gone; say where agui is with --git URL or --path DIR",
        )
    }

    fn installed(record: &str) -> Option<Self> {
        let line = record.lines().find(|line| line.starts_with("\"agui-cli "))?;
        let (kind, place) = line.split_once('(')?.1.rsplit_once(")\"")?.0.split_once('+')?;
        match kind {
            "git" => {
                let (url, rev) = place.rsplit_once('#')?;
                let url = without_credentials(url.split('?').next()?);
                Some(Self::Git { url, rev: Some(rev.into()) })
            }
            "registry" | "sparse" => Some(Self::Registry),
            _ => None,
        }
    }

    fn compiled() -> Option<Self> {
        let own = Path::new(env!("CARGO_MANIFEST_DIR"));
        if own.join("Cargo.toml.orig").exists() {
            return Some(Self::Packages(own.parent()?.into()));
        }
        own.ancestors().nth(2).filter(|_| own.exists()).map(|root| Self::Checkout(root.into()))
    }

    /// The root manifest, with this source for each of agui's crates.
    pub(crate) fn fill_in(&self, manifest: &str) -> Result<String> {
        let (mut filled, mut crates) = (String::new(), Vec::new());
        for line in manifest.lines() {
            filled += &match line.strip_suffix(UNDECIDED) {
                Some(name) => {
                    crates.push(name.to_owned());
                    format!("{name} = {}\n", self.dependency(name)?)
                }
                None => format!("{line}\n"),
            };
        }
        if let Self::Packages(folder) = self {
            filled += &patches(folder, crates)?;
        }
        Ok(filled)
    }

    /// The versions that agui was tested with, if they are at hand. Cargo drops the unused ones.
    pub(crate) fn lock_file(&self) -> Option<String> {
        let mut sources = [self.clone()].into_iter().chain(Self::compiled());
        sources.find_map(|source| match source {
            Self::Checkout(root) => fs::read_to_string(root.join("Cargo.lock")).ok(),
            _ => None,
        })
    }

    fn dependency(&self, name: &str) -> Result<String> {
        Ok(match self {
            Self::Checkout(root) => {
                let folder = root.join("crates").join(name);
                ensure!(
                    folder.is_dir(),
                    "{} has no crates/{name}; name a clone of agui",
                    root.display()
                );
                path_dependency(&folder)?
            }
            Self::Git { url, rev } => {
                let rev = rev.as_deref().map(|rev| format!(", rev = {}", quoted(rev)));
                format!("{{ git = {}{} }}", quoted(url), rev.unwrap_or_default())
            }
            Self::Packages(_) | Self::Registry => quoted(VERSION),
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Checkout(folder) | Self::Packages(folder) => folder.display().fmt(f),
            Self::Git { url, .. } => url.fmt(f),
            Self::Registry => "cargo's registry".fmt(f),
        }
    }
}

/// Packages name each other by version, so each one that the project reaches needs a patch.
fn patches(folder: &Path, mut wanted: Vec<String>) -> Result<String> {
    let mut lines = BTreeSet::new();
    while let Some(name) = wanted.pop() {
        let package = folder.join(format!("{name}-{VERSION}"));
        let manifest = fs::read_to_string(package.join("Cargo.toml")).with_context(|| {
            format!("{} has no {name}-{VERSION}; unpack each .crate file there", folder.display())
        })?;
        if lines.insert(format!("{name} = {}\n", path_dependency(&package)?)) {
            let tables = manifest.lines().filter(|line| !line.contains("dev-dependencies"));
            let named = tables.filter_map(|it| it.strip_suffix(']')?.split_once("dependencies."));
            wanted.extend(named.filter(|(_, it)| it.starts_with("agui-")).map(|(_, it)| it.into()));
        }
    }
    Ok(format!("\n[patch.crates-io]\n{}", String::from_iter(lines)))
}

fn path_dependency(folder: &Path) -> Result<String> {
    Ok(format!("{{ path = {} }}", quoted(&path::absolute(folder)?.to_string_lossy())))
}

/// A TOML string.
fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|it| match it {
        '"' | '\\' => format!("\\{it}"),
        _ if it.is_control() => format!("\\u{:04x}", u32::from(it)),
        _ => it.into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// A manifest gets committed, so a token that the installer typed must not go into it.
fn without_credentials(url: &str) -> String {
    let Some((scheme @ ("http" | "https"), rest)) = url.split_once("://") else {
        return url.into();
    };
    let host = rest.split('/').next().and_then(|it| it.rfind('@')).map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_installed_program_knows_its_repository_and_commit() {
        let installed = |source| {
            Source::installed(&format!("[v1]\n\"agui-cli 0.1.0 ({source})\" = [\"agui\"]\n"))
        };
        let git = |url: &str| Some(Source::Git { url: url.into(), rev: Some("c0ffee".into()) });
        assert_eq!(installed("git+file:///a/b?branch=next#c0ffee"), git("file:///a/b"));
        assert_eq!(installed("git+https://me:pw@a.example/@b#c0ffee"), git("https://a.example/@b"));
        assert_eq!(installed("git+ssh://git@a.example/b#c0ffee"), git("ssh://git@a.example/b"));
        assert_eq!(installed("path+file:///a/crates/agui-cli"), None);
    }

    #[test]
    fn each_package_that_a_project_reaches_is_patched() {
        let folder = tempfile::tempdir().unwrap();
        for (name, manifest) in [
            ("agui-a", "[dependencies.agui-b]\n[dev-dependencies.agui-z]\n[dependencies.serde]"),
            ("agui-b", "[target.'cfg(unix)'.dependencies.agui-c]"),
            ("agui-c", ""),
        ] {
            let package = folder.path().join(format!("{name}-{VERSION}"));
            fs::create_dir(&package).unwrap();
            fs::write(package.join("Cargo.toml"), manifest).unwrap();
        }
        let filled = Source::Packages(folder.path().into()).fill_in(&format!("agui-a{UNDECIDED}"));
        let filled = filled.unwrap();
        let keys: Vec<_> = filled.lines().filter_map(|line| line.split(' ').next()).collect();
        assert_eq!(keys, ["agui-a", "", "[patch.crates-io]", "agui-a", "agui-b", "agui-c"]);
    }

    #[test]
    fn a_path_stays_one_string() {
        assert_eq!(quoted("C:\\项目 \"a\"\n"), r#""C:\\项目 \"a\"\u000a""#);
    }
}
