//! One node's figures for Prometheus. No label holds a stream, a slot or anything that was said.

use agui_protocol::{Fault, ledger::Commit};
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::ConstGauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use serde::Serialize;
use serde_json::json;

use crate::Gateway;

type Labelled<const N: usize> = Family<[(&'static str, String); N], Counter>;

pub(crate) struct Metrics {
    pub commit_seconds: Histogram,
    pub failed_commits: Counter,
    pub forwards: Counter,
    pub takeovers: Counter,
    pub rewinds: Counter,
    frames: Counter,
    runs: Labelled<2>,
    writes: Labelled<2>,
}

impl Default for Metrics {
    fn default() -> Self {
        let commit_seconds = Histogram::new(exponential_buckets(0.000_25, 2.0, 16));
        let (failed_commits, forwards, takeovers, rewinds, frames, runs, writes) =
            Default::default();
        Self { commit_seconds, failed_commits, forwards, takeovers, rewinds, frames, runs, writes }
    }
}

impl Metrics {
    pub fn count(&self, commit: &Commit) {
        self.frames.inc_by(commit.edits().len() as u64);
        for run in commit.runs() {
            // Callers choose the names of outside agents, so those could make labels without end.
            let agent = if run.outside { "(outside)" } else { &run.agent };
            self.runs.get_or_create(&[("agent", agent.into()), ("status", word(run.status))]).inc();
        }
    }

    pub fn wrote(&self, kind: &str, refusal: Option<&Fault>) {
        let outcome = refusal.map_or("stored".into(), |fault| word(fault.code));
        self.writes.get_or_create(&[("kind", kind.into()), ("outcome", outcome)]).inc();
    }
}

impl Gateway {
    /// Whether it should be sent requests: its store is in reach, and it is not draining.
    pub fn is_ready(&self) -> bool {
        !self.hub.store.is_away() && !self.hub.drain.has_begun()
    }

    /// This node's metrics, in the OpenMetrics text format.
    pub fn metrics(&self) -> String {
        let (mut written, mut viewers, mut running) = (0, 0, 0);
        let streams = self.hub.loaded();
        for state in streams.iter().filter_map(|stream| stream.lock().ok()) {
            viewers += state.readers.len();
            if state.is_writer() {
                written += 1;
                running += state.ledger.runs().filter(|(_, run)| run.is_running()).count();
            }
        }
        let mut all = Registry::with_prefix("agui");
        for (name, help, value) in [
            ("ready", "Whether the node should be sent requests", self.is_ready().into()),
            ("streams", "Streams in memory", streams.len()),
            ("streams_written", "Streams in memory that this node writes", written),
            ("viewers", "Connections that watch a stream", viewers),
            ("running", "Runs that are going in the streams that it writes", running),
        ] {
            all.register(name, help, ConstGauge::new(value as i64));
        }
        let own = &self.hub.metrics;
        for (name, help, counter) in [
            ("frames", "Frames stored", &own.frames),
            ("failed_commits", "Commits that the store did not take", &own.failed_commits),
            ("forwards", "Writes handed to another node", &own.forwards),
            ("takeovers", "Claims to streams of a node that has gone", &own.takeovers),
            ("rewinds", "Streams found to have lost their end in a failover", &own.rewinds),
        ] {
            all.register(name, help, counter.clone());
        }
        all.register("runs", "Runs that have reached a status", own.runs.clone());
        all.register("writes", "Pushes and inputs that came to this node", own.writes.clone());
        all.register("commit_seconds", "The store's time for a group", own.commit_seconds.clone());
        let mut text = String::new();
        _ = encode(&mut text, &all);
        text
    }
}

/// A variant as the protocol spells it.
fn word(variant: impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().into()
}
