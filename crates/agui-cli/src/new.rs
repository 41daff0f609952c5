//! `agui new`.

use std::path::{Path, PathBuf};

use agui_template::{Source, create};
use anyhow::{Result, anyhow};
use url::Url;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct New {
    /// The folder to make
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// The name of the product and its binary [default: the folder's]
    #[arg(long)]
    name: Option<String>,

    /// Depend on agui in this git repository [default: where this program came from]
    #[arg(long, value_name = "URL", group = "source")]
    git: Option<String>,

    /// The commit or tag in that repository
    #[arg(long, requires = "git")]
    rev: Option<String>,

    /// Depend on agui in this clone
    #[arg(long, value_name = "DIR", group = "source")]
    path: Option<PathBuf>,

    /// Depend on agui's .crate files, unpacked in this folder
    #[arg(long, value_name = "DIR", group = "source")]
    packages: Option<PathBuf>,
}

impl New {
    pub fn run(self) -> Result<()> {
        let source = match (self.git, self.path, self.packages) {
            (Some(place), ..) => Source::Git { url: git_url(&place)?.into(), rev: self.rev },
            (_, Some(clone), _) => Source::Checkout(clone),
            (.., Some(folder)) => Source::Packages(folder),
            _ => Source::of_this_program()?,
        };
        println!("{}", create(&self.folder, self.name.as_deref(), &source)?);
        Ok(())
    }
}

/// Cargo takes only URLs, where git also takes a folder or `host:path`.
fn git_url(place: &str) -> Result<Url> {
    let folder = Path::new(place).canonicalize().ok().and_then(|it| Url::from_file_path(it).ok());
    folder.or_else(|| Url::parse(place).ok().filter(|url| !url.cannot_be_a_base())).ok_or_else(|| {
        anyhow!("`{place}` is no folder and no URL; write it as `https://HOST/PATH` or `ssh://git@HOST/PATH`")
    })
}
