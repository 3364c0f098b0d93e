//! The dice, the clock and the record of what really happened.

use std::fmt::Display;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::time::Instant;

#[derive(Clone)]
pub(crate) struct World(Arc<Mutex<State>>);

struct State {
    dice: fastrand::Rng,
    start: Instant,
    /// The share of the store's operations that go wrong, in percent.
    trouble: u32,
    jobs: [Job; 2],
    story: Vec<String>,
}

/// One thing that somebody wants done.
#[derive(Clone, Copy, Default)]
pub(crate) struct Job {
    /// How often the handler has done it.
    pub(crate) runs: u32,
    /// That number when the handler refused it, if it has since the client's last request.
    pub(crate) runs_at_refusal: Option<u32>,
    /// The handler has failed in a way that does not say whether it was done.
    pub(crate) has_broken: bool,
    /// Its handler no longer refuses or breaks.
    pub(crate) is_calm: bool,
}

impl World {
    pub(crate) fn new(seed: u64) -> Self {
        let mut dice = fastrand::Rng::with_seed(seed);
        let trouble = dice.choice([0, 10, 25, 50]).unwrap();
        let state =
            State { dice, start: Instant::now(), trouble, jobs: Default::default(), story: Vec::new() };
        Self(Arc::new(Mutex::new(state)))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    pub(crate) fn chance(&self, percent: u32) -> bool {
        self.state().dice.u32(..100) < percent
    }

    pub(crate) fn pick<T, const N: usize>(&self, items: [T; N]) -> T {
        self.state().dice.choice(items).unwrap()
    }

    pub(crate) fn millis(&self, range: Range<u64>) -> Duration {
        Duration::from_millis(self.state().dice.u64(range))
    }

    pub(crate) fn has_trouble(&self) -> bool {
        let trouble = self.state().trouble;
        self.chance(trouble)
    }

    /// From now on the store works, and so does this job's handler.
    pub(crate) fn calm(&self, job: usize) {
        self.state().trouble = 0;
        self.change(job, |job| job.is_calm = true);
        self.note("the store is well again");
    }

    pub(crate) fn job(&self, job: usize) -> Job {
        self.state().jobs[job]
    }

    pub(crate) fn change(&self, job: usize, change: impl FnOnce(&mut Job)) {
        change(&mut self.state().jobs[job]);
    }

    pub(crate) fn age(&self) -> Duration {
        self.state().start.elapsed()
    }

    pub(crate) fn note(&self, line: impl Display) {
        let mut state = self.state();
        let line = format!("{:9.3} s  {line}", state.start.elapsed().as_secs_f64());
        state.story.push(line);
    }

    pub(crate) fn story(&self) -> String {
        self.state().story.join("\n")
    }
}
