//! The gateway's log, which is the only place where the cause of a failed run goes.

use std::{cell::RefCell, io};

thread_local! {
    static LOG: RefCell<String> = RefCell::default();
}

/// What has been logged on this thread, where `#[tokio::test]` runs a test's agents. A test that
/// fails prints it too. It stays empty if the tests set a `tracing` subscriber of their own first.
pub fn log() -> String {
    LOG.with_borrow(String::clone)
}

pub(crate) fn capture() {
    _ = tracing_subscriber::fmt().with_ansi(false).with_writer(|| Writer).try_init();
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
