//! The embedded store: a file, and the one thread that uses it.

mod file;

use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
};

use agui_protocol::{Id, Millis};
use futures_util::FutureExt;
use tokio::sync::oneshot;

use self::file::File;
use super::{Append, Key, Pending, Store, StoreError};

type Job = Box<dyn FnOnce(&mut File) + Send>;

pub(super) struct Embedded {
    file: Arc<Mutex<File>>,
    /// Each job has a request or the committer waiting for it, which bounds this queue.
    jobs: mpsc::Sender<Job>,
    is_closed: AtomicBool,
}

impl Embedded {
    pub fn open(folder: &Path, new_key: Key) -> Result<(Self, Key), StoreError> {
        let (file, key) = File::open(folder, new_key)?;
        let (file, (jobs, queue)) = (Arc::new(Mutex::new(file)), mpsc::channel::<Job>());
        let shared = file.clone();
        thread::Builder::new().name("agui-store".into()).spawn(move || {
            for job in queue {
                let mut file = shared.lock().unwrap_or_else(PoisonError::into_inner);
                // The file is opened afresh after a panic, as after an error.
                _ = catch_unwind(AssertUnwindSafe(|| job(&mut file)));
            }
        })?;
        Ok((Self { file, jobs, is_closed: false.into() }, key))
    }

    fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut File) -> Result<T, StoreError> + Send + 'static,
    ) -> Pending<'static, T> {
        let (done, outcome) = oneshot::channel();
        _ = self.jobs.send(Box::new(move |file| _ = done.send(work(file))));
        outcome.map(|outcome| outcome.unwrap_or(Err(StoreError::Away))).boxed()
    }
}

impl Drop for Embedded {
    fn drop(&mut self) {
        self.close();
    }
}

impl Store for Embedded {
    fn append(&self, now: Millis, group: Vec<Append>) -> Pending<'_, Vec<bool>> {
        self.with(move |file| file.append(now, &group))
    }

    fn load<'a>(&'a self, stream: &'a Id) -> Pending<'a, String> {
        let stream = stream.clone();
        self.with(move |file| file.load(&stream))
    }

    fn list(&self) -> Pending<'_, BTreeMap<Id, Millis>> {
        self.with(|file| file.list(""))
    }

    fn count<'a>(&'a self, prefix: &'a str) -> Pending<'a, usize> {
        let prefix = prefix.to_owned();
        self.with(move |file| Ok(file.list(&prefix)?.len()))
    }

    fn delete(&self, streams: Vec<Id>, unused_since: Option<Millis>) -> Pending<'_, Vec<Id>> {
        self.with(move |file| {
            let mut doomed = Vec::new();
            for id in streams {
                let written = file.written(&id)?;
                if written.is_some_and(|written| written < unused_since.unwrap_or(Millis::MAX)) {
                    doomed.push(id);
                }
            }
            if !doomed.is_empty() {
                file.delete(&doomed)?;
            }
            Ok(doomed)
        })
    }

    fn sweep(&self) -> Pending<'_, bool> {
        self.with(File::sweep)
    }

    fn is_away(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }

    fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        self.file.lock().unwrap_or_else(PoisonError::into_inner).close();
    }
}
