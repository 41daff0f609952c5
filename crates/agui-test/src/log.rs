//! The gateway's log, which is the only place where the cause of a failed run goes.

use std::{cell::RefCell, io};

use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    fmt,
    prelude::*,
};

thread_local! {
    static LOG: RefCell<String> = RefCell::default();
}

/// What has been logged on this thread, where `#[tokio::test]` runs a test's agents, as under
/// `--log debug`. A test that fails prints it too. It stays empty if the tests set a `tracing`
/// subscriber of their own first.
///
/// ```
/// # use agui_gateway::{Agent, AgentError, Prompt, Ui};
/// # use agui_test::{Chat, RunStatus};
/// struct Careless;
///
/// impl Agent for Careless {
///     async fn run(&self, ui: Ui, _: Prompt) -> Result<(), AgentError> {
///         Ok(ui.slot("summary").text("Done."))
///     }
/// }
///
/// # #[tokio::main(flavor = "current_thread")] async fn main() {
/// assert_eq!(Chat::new(Careless).await.ask("Go").await, RunStatus::Failed);
/// assert!(agui_test::log().contains("`summary` is not a slot name"));
/// # }
/// ```
pub fn log() -> String {
    LOG.with_borrow(String::clone)
}

pub(crate) fn capture() {
    let filter =
        Targets::new().with_default(LevelFilter::INFO).with_target("agui", LevelFilter::DEBUG);
    let lines = fmt::layer().with_ansi(false).with_writer(|| Writer);
    _ = tracing_subscriber::registry().with(lines).with(filter).try_init();
}

struct Writer;

impl io::Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(bytes);
        eprint!("{text}");
        _ = LOG.try_with(|log| log.borrow_mut().push_str(&text));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
