//! Drives the ledger, readers and clients through seeded schedules of faults.
//!
//! `AGUI_SCHEDULES=N` runs N schedules, and `AGUI_SEED=N` runs that one alone.

#[path = "../common/mod.rs"]
mod common;
mod event_source;
mod page;
mod script;
mod server;
mod wire;
mod writer;

use std::{env, panic, thread};

use agui_protocol::Millis;
use fastrand::Rng;

use self::{event_source::EventSource, page::Page, server::Server, writer::Writer};

const QUICK_SCHEDULES: u64 = 300;
/// Seconds of calm in which all must come right. A link that died silently takes 45 of them.
const CALM_SECONDS: usize = 120;

/// What a batch of schedules must have been through, or it has proved little.
const ORDEALS: [&str; 12] = [
    "a lost commit",
    "a commit that was stored but not answered",
    "a restart from a checkpoint",
    "a recreated log",
    "a parked frame",
    "a repeated frame",
    "a reset",
    "a reset in parts",
    "an adopted snapshot",
    "a throttled slot",
    "a fallback to SSE",
    "a resume by Last-Event-ID",
];

/// Time and chance.
pub struct World {
    now: Millis,
    rng: Rng,
    is_calm: bool,
    seen: [bool; ORDEALS.len()],
}

impl World {
    /// Whether a fault that strikes one time in `times` does so now.
    fn strikes(&mut self, times: u32) -> bool {
        !self.is_calm && self.rng.u32(..times) == 0
    }

    /// How many things a party gets done in its turn.
    fn burst(&mut self) -> usize {
        if self.is_calm { usize::MAX } else { self.rng.usize(1..6) }
    }

    fn saw(&mut self, ordeal: &str, happened: bool) {
        self.seen[ORDEALS.iter().position(|it| *it == ordeal).expect("a listed ordeal")] |=
            happened;
    }
}

struct Schedule {
    world: World,
    server: Server,
    writers: Vec<Writer>,
    pages: Vec<Page>,
    plain: EventSource,
}

impl Schedule {
    fn new(seed: u64) -> Self {
        let mut world =
            World { now: 0, rng: Rng::with_seed(seed), is_calm: false, seen: Default::default() };
        let writers = Writer::cast(&mut world.rng);
        let pages = (0..world.rng.usize(1..3)).map(|_| Page::new(&mut world.rng)).collect();
        let plain = EventSource::new(&mut world.rng);
        Self { world, server: Server::new(), writers, pages, plain }
    }

    fn step(&mut self) {
        let Self { world, server, writers, pages, plain } = self;
        let (writer, page) = (world.rng.usize(..writers.len()), world.rng.usize(..pages.len()));
        match world.rng.u32(..400) {
            0..90 => writers[writer].turn(world, server),
            90..160 => server.turn(world),
            160..280 => pages[page].turn(world, server),
            280..310 => pages[page].meddle(world, server),
            310..350 => plain.turn(world, server),
            350..388 => world.now += world.rng.u64(..400),
            388..395 => world.now += world.rng.u64(..20_000),
            395..399 => server.crash(world),
            _ => {
                server.recreate(world);
                *writers = Writer::cast(&mut world.rng);
            }
        }
    }

    fn calm_second(&mut self) {
        let Self { world, server, writers, pages, plain } = self;
        world.now += 1_000;
        writers.iter_mut().for_each(|writer| writer.turn(world, server));
        server.turn(world);
        pages.iter_mut().for_each(|page| page.turn(world, server));
        plain.turn(world, server);
    }

    fn is_settled(&self) -> bool {
        self.writers.iter().all(Writer::is_done)
            && self.pages.iter().all(|page| page.is_current(&self.server))
            && self.plain.is_current(&self.server)
    }

    fn run(mut self) -> World {
        for _ in 0..self.world.rng.usize(40..240) {
            self.step();
        }
        self.world.is_calm = true;
        let settles = (0..CALM_SECONDS).any(|_| {
            self.calm_second();
            self.is_settled()
        });
        assert!(settles, "a writer or a reader never caught up");
        self.writers.iter().for_each(|writer| writer.check(&self.server));
        self.world
    }
}

fn run_all(seeds: impl Iterator<Item = u64>) -> Vec<[bool; ORDEALS.len()]> {
    let run = |seed| match panic::catch_unwind(|| Schedule::new(seed).run()) {
        Ok(world) => world.seen,
        Err(_) => panic!("a schedule failed; run it alone with AGUI_SEED={seed}"),
    };
    seeds.map(run).collect()
}

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|number| number.parse().expect("a whole number"))
}

#[test]
fn every_reader_ends_where_an_unbroken_run_does() {
    if let Some(seed) = setting("AGUI_SEED") {
        Schedule::new(seed).run();
        return;
    }
    let count = setting("AGUI_SCHEDULES").unwrap_or(QUICK_SCHEDULES);
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let seen: Vec<_> = thread::scope(|scope| {
        let share = |core| scope.spawn(move || run_all((core as u64..count).step_by(cores)));
        let shares: Vec<_> = (0..cores).map(share).collect();
        shares.into_iter().flat_map(|share| share.join().unwrap()).collect()
    });
    for (index, ordeal) in ORDEALS.iter().enumerate() {
        let times = seen.iter().filter(|seen| seen[index]).count();
        println!("{times} of {count} schedules had {ordeal}");
        assert!(times > 0 || count < QUICK_SCHEDULES, "no schedule had {ordeal}");
    }
}
