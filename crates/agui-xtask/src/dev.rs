//! `cargo xtask dev`.

use std::{
    env, fs,
    net::{SocketAddr, TcpListener, TcpStream},
    path::Path,
    process::{Child, Command},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    time::Duration,
};

use agui_bundle::Profile;
use anyhow::{Context, Result, bail};
use notify::{Event, RecursiveMode, Watcher};

use crate::{Product, reload::Tabs, step};

/// One save is often several file events.
const QUIET: Duration = Duration::from_millis(100);

enum Signal {
    Changed,
    Stop,
}

impl Product {
    /// Runs the server with `args` until Ctrl-C, and rebuilds it and reloads its pages on each change.
    pub fn dev(&self, args: &[&str]) -> Result<()> {
        let address: SocketAddr = setting("LEPTOS_SITE_ADDR", self.setting("site-addr")?)?;
        TcpListener::bind(address).with_context(|| {
            format!("cannot listen on {address}; stop what uses it, or set LEPTOS_SITE_ADDR")
        })?;
        let reload_port = setting("LEPTOS_RELOAD_PORT", &self.reload_port().to_string())?;
        let tabs = Tabs::listen((address.ip(), reload_port).into())?;
        let (sender, signals) = mpsc::channel();
        let _watcher = watch(self, sender.clone())?;
        ctrlc::set_handler(move || drop(sender.send(Signal::Stop)))?;

        let mut server = None;
        loop {
            let rebuilt = self.build(Profile::Dev).and_then(|program| {
                // The old server holds the port and the store.
                server = None;
                server.insert(self.start(&program, args, address, tabs.port)?).wait_for(address)
            });
            match rebuilt {
                Ok(()) => {
                    tabs.reload();
                    step(&format!(
                        "Serving http://{address} and watching for changes; Ctrl-C stops"
                    ));
                }
                Err(error) => step(&format!("Waiting for a change: {error:#}")),
            }
            if let Signal::Stop = next(&signals) {
                return Ok(());
            }
        }
    }

    fn start(
        &self,
        program: &Path,
        args: &[&str],
        address: SocketAddr,
        reload_port: u16,
    ) -> Result<Server> {
        // Windows does not let the next build replace a program that is running.
        let name = format!("{}-running", self.setting("bin-package")?);
        let copy = self.program(Profile::Dev, &name);
        fs::copy(program, &copy)?;
        let mut server = Command::new(copy);
        server.args(args).current_dir(&self.workspace.root).envs(self.locations(Profile::Dev)?);
        server.env("LEPTOS_SITE_ADDR", address.to_string()).env("AGUI_INSPECT", "true");
        // Only this level says in full why a run has failed.
        server.env("AGUI_LOG", env::var_os("AGUI_LOG").unwrap_or_else(|| "debug".into()));
        server.env("LEPTOS_WATCH", "1").env("LEPTOS_RELOAD_PORT", reload_port.to_string());
        Ok(Server(server.spawn()?))
    }
}

fn setting<T: std::str::FromStr>(name: &str, default: &str) -> Result<T> {
    let value = env::var(name).unwrap_or_else(|_| default.to_owned());
    value.parse().ok().with_context(|| format!("{name} is `{value}`; it should be like {default}"))
}

fn watch(product: &Product, sender: Sender<Signal>) -> Result<impl Watcher + use<>> {
    let sources = product.sources();
    let folders: Vec<_> = sources.iter().filter(|source| source.is_dir()).cloned().collect();
    let is_source = move |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_editors_own = name.starts_with(['.', '#']) || name.ends_with('~');
        !is_editors_own && sources.iter().any(|source| path.starts_with(source))
    };
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        let Ok(event) = event else { return };
        if !event.kind.is_access() && event.paths.iter().any(|path| is_source(path)) {
            sender.send(Signal::Changed).ok();
        }
    })?;
    // Editors save by replacing a file, so a single file is watched through its folder.
    watcher.watch(&product.workspace.root, RecursiveMode::NonRecursive)?;
    for folder in folders {
        watcher.watch(&folder, RecursiveMode::Recursive)?;
    }
    Ok(watcher)
}

/// Waits for Ctrl-C, or for a burst of changes to end.
fn next(signals: &Receiver<Signal>) -> Signal {
    let mut signal = signals.recv().unwrap_or(Signal::Stop);
    while let Signal::Changed = signal {
        signal = match signals.recv_timeout(QUIET) {
            Ok(later) => later,
            Err(RecvTimeoutError::Timeout) => break,
            Err(RecvTimeoutError::Disconnected) => Signal::Stop,
        };
    }
    signal
}

/// The running product, which ends when this is dropped.
struct Server(Child);

impl Server {
    fn wait_for(&mut self, address: SocketAddr) -> Result<()> {
        for _ in 0..600 {
            if let Some(status) = self.0.try_wait()? {
                bail!("the server ended ({status})");
            }
            if TcpStream::connect(address).is_ok() {
                return Ok(());
            }
            std::thread::sleep(QUIET);
        }
        bail!("after a minute, the server is still not listening on {address}")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // The store is durable at every moment, so the server needs no time to finish.
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}
