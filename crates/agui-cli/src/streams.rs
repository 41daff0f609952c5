//! `agui streams`: the operator's commands on a store.

use std::{
    io::{Write, stdout},
    path::PathBuf,
    time::{Duration, UNIX_EPOCH},
};

use agui_gateway::{Archive, ClusterConfig, Config, Dump};
use anyhow::{Context, Result, ensure};
use tokio::{
    fs::File,
    io::{self, AsyncRead, BufReader, BufWriter},
};

#[derive(clap::Subcommand)]
pub enum Streams {
    /// Print each stream's id, and when it was last written to
    List(Store),
    /// Write a dump to standard output. It holds users' input and the signing key
    Export {
        /// The streams [default: all]
        ids: Vec<String>,
        #[command(flatten)]
        store: Store,
    },
    /// Add the streams of a dump
    Import {
        /// The dump [default: standard input]
        file: Option<PathBuf>,
        #[command(flatten)]
        store: Store,
    },
    /// Delete streams
    Delete {
        /// The streams
        #[arg(required = true)]
        ids: Vec<String>,
        #[command(flatten)]
        store: Store,
    },
}

#[derive(clap::Args)]
pub struct Store {
    /// The embedded store's folder. Giving this flag overrides AGUI_REDIS [default: AGUI_DATA, or data]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    #[command(flatten)]
    cluster: ClusterConfig,
}

impl Streams {
    pub async fn run(self) -> Result<()> {
        let ids = |ids: Vec<String>| ids.into_iter().map(Into::into).collect::<Vec<_>>();
        match self {
            Self::List(store) => {
                for (id, written) in store.open()?.list().await? {
                    let written = UNIX_EPOCH + Duration::from_millis(written);
                    writeln!(stdout(), "{id}\t{}", humantime::format_rfc3339_seconds(written))?;
                }
            }
            Self::Export { ids: named, store } => {
                let archive = store.open()?;
                let ids = match named.is_empty() {
                    true => archive.list().await?.into_keys().collect(),
                    false => ids(named),
                };
                archive.export(ids, BufWriter::new(io::stdout())).await?;
            }
            Self::Import { file: None, store } => import(io::stdin(), store).await?,
            Self::Import { file: Some(path), store } => {
                let file = File::open(&path).await;
                import(file.with_context(|| format!("cannot read {}", path.display()))?, store)
                    .await?
            }
            Self::Delete { ids: named, store } => store.open()?.delete(ids(named)).await?,
        }
        Ok(())
    }
}

async fn import(input: impl AsyncRead + Unpin, store: Store) -> Result<()> {
    let dump = Dump::read(BufReader::new(input)).await?;
    let done = Archive::open_for(&store.config(), &dump)?.import(dump).await?;
    println!("imported {} streams; {} were there already", done.added.len(), done.present.len());
    if !done.keeps_credentials {
        println!("this store has another signing key, so make new tokens for them");
    }
    Ok(())
}

impl Store {
    fn config(self) -> Config {
        match self.data {
            Some(folder) => Config::new(folder),
            None => {
                let folder = std::env::var_os("AGUI_DATA").unwrap_or("data".into());
                Config { cluster: self.cluster, ..Config::new(folder) }
            }
        }
    }

    /// A mistyped folder must not pass for an empty store, least of all in a backup.
    fn open(self) -> Result<Archive> {
        let config = self.config();
        ensure!(
            config.cluster.redis.is_some() || config.data.join("streams.redb").exists(),
            "there is no store in {}; give --data or --redis",
            config.data.display()
        );
        Ok(Archive::open(&config)?)
    }
}
