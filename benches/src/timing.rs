//! Times two pieces of work in turns, so that a busy moment slows both.

use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUNDS: usize = 1001;
const BATCH: Duration = Duration::from_micros(200);

pub fn heading(title: &str, first: &str, second: &str) {
    println!("\n{title:<44}{first:>12}{second:>12}{:>9}", "ratio");
}

pub fn compare<A, B>(name: &str, first: impl FnMut() -> A, second: impl FnMut() -> B) {
    let (mut first, mut second) = (batch(first), batch(second));
    row(name, (0..ROUNDS).map(|_| (first(), second())).collect(), |nanoseconds| match nanoseconds {
        ..1e4 => format!("{nanoseconds:.0} ns"),
        _ => format!("{:.1} µs", nanoseconds / 1e3),
    });
}

/// As `compare`, in runs a second.
pub fn compare_rates<A, B>(name: &str, first: impl FnMut() -> A, second: impl FnMut() -> B) {
    let (mut first, mut second) = (batch(first), batch(second));
    let rounds = (0..ROUNDS).map(|_| (1e9 / first(), 1e9 / second()));
    row(name, rounds.collect(), |rate| format!("{rate:.0}"));
}

/// Prints the round in which the second figure has the median ratio to the first.
pub fn row(name: &str, mut rounds: Vec<(f64, f64)>, show: fn(f64) -> String) {
    rounds.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    let (first, second) = rounds[rounds.len() / 2];
    println!("{name:<44}{:>12}{:>12}{:>8.2}x", show(first), show(second), second / first);
}

/// Warms the work up. Each call of the result runs a batch of it, and gives the nanoseconds for one run.
fn batch<T>(mut work: impl FnMut() -> T) -> impl FnMut() -> f64 {
    let mut time = move |runs: u32| {
        let start = Instant::now();
        (0..runs).for_each(|_| drop(black_box(work())));
        start.elapsed()
    };
    time(1);
    let mut runs = 1;
    while time(runs).min(time(runs)) < BATCH {
        runs *= 2;
    }
    move || time(runs).as_nanos() as f64 / f64::from(runs)
}
