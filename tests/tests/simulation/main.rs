//! Plays writes against two replicas whose store and connections fail, on paused time, and checks that each
//! write runs once and that nobody is told something untrue.
//!
//! `SEEDS=123..124 cargo test -p tests --test simulation` plays one seed again. A failure prints its story.

mod clients;
mod site;
mod store;
mod world;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::thread;

use crate::world::World;

/// Gives the promise that was broken, with all that happened.
fn play(seed: u64) -> Result<(), (String, String)> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    runtime.unwrap().block_on(async {
        let world = World::new(seed);
        let replicas = site::replicas(&world);
        let jobs = (0..2).map(|job| clients::play(&world, &replicas, job));
        let played = futures_util::future::try_join_all(jobs).await;
        played.map(drop).map_err(|broken| (broken, world.story()))
    })
}

#[test]
fn a_write_runs_once_and_everyone_is_told_the_truth() {
    let seeds = std::env::var("SEEDS").unwrap_or("0..2000".into());
    let (first, end) = seeds.split_once("..").expect("SEEDS is a range, such as 0..100");
    let seeds = Mutex::new(first.parse().unwrap()..end.parse().unwrap());
    let failures = Mutex::new(BTreeMap::<_, Vec<_>>::new());
    let next = || seeds.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while let Some(seed) = next() {
                    if let Err((broken, story)) = play(seed) {
                        failures.lock().unwrap().entry(broken).or_default().push((seed, story));
                    }
                }
            });
        }
    });
    let failures = failures.into_inner().unwrap();
    for (broken, seeds) in &failures {
        let (seed, story) = seeds.iter().min_by_key(|(_, story)| story.len()).unwrap();
        println!("{broken}, in {} seeds. The shortest is {seed}:\n{story}\n", seeds.len());
    }
    assert!(failures.is_empty(), "{:#?}", failures.keys());
}
