//! Seeded runs of the binary on random repositories, held against the five promises.
//!
//! Nothing here uses the product's library. `plan` draws a scene from a seed, `scene` builds it,
//! `drive` runs the commands, and `check` looks at what is left, with git and the scene's own gate.
//!
//! `SEEDS=0..2000 cargo test --test simulation` runs more seeds, and `SEEDS=7..8` repeats one.
//! `GIT_FIX_BIN` names another build of the binary.

mod check;
mod drive;
mod plan;
mod scene;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

const QUICK_SEEDS: Range<u64> = 0..100;

fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("SEEDS") else { return QUICK_SEEDS };
    let (first, end) = range.split_once("..").expect("SEEDS looks like 0..2000");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn the_five_promises_hold() {
    let (left, broken) = (Mutex::new(seeds()), Mutex::new(BTreeMap::new()));
    let seen = Mutex::new(BTreeMap::<String, usize>::new());
    let work = || {
        while let Some(seed) = { left.lock().unwrap().next() } {
            let plan = plan::Plan::draw(seed);
            let scene = scene::Scene::build(&plan);
            let transcript = drive::drive(&plan, &scene);
            match check::check(&plan, &scene, &transcript) {
                Ok(mut events) => {
                    let is_parallel =
                        plan.is_for_agents && matches!(plan.mode, plan::Mode::Fixer(_));
                    let has_landed = events.iter().any(|event| event == "each");
                    events.extend((is_parallel && has_landed).then(|| "side by side".to_owned()));
                    let mut seen = seen.lock().unwrap();
                    events.into_iter().for_each(|event| *seen.entry(event).or_default() += 1);
                }
                Err(why) => {
                    let story = format!("{plan:?}\n{}", transcript.text);
                    broken.lock().unwrap().insert(seed, (why, story));
                }
            }
        }
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| (0..cores).for_each(|_| drop(scope.spawn(work))));

    let (broken, seen) = (broken.into_inner().unwrap(), seen.into_inner().unwrap());
    println!("{seen:#?}");
    broken.iter().for_each(|(seed, (why, _))| println!("seed {seed}: {why}"));
    if let Some((seed, (_, story))) = broken.first_key_value() {
        panic!("{} seeds broke a promise. This is seed {seed}:\n{story}", broken.len());
    }
    // Otherwise the scenes would prove little.
    if seeds() == QUICK_SEEDS {
        let deeds =
            ["neighbour", "typed", "staged", "stashed", "killed", "side by side", "absorbed"];
        for event in
            ["each", "batch", "partial", "dirty", "regression", "isolated"].into_iter().chain(deeds)
        {
            assert!(seen.contains_key(event), "no seed gave {event}");
        }
    }
}
