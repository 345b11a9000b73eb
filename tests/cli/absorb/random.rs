//! Seeded random branches. `SEEDS=0..500` runs more of them.

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;

use super::{LINTERS, branch, configure, fixup};
use crate::sandbox::Sandbox;

const NAMES: [&str; 4] = ["os", "re", "io", "sys"];

fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("SEEDS") else { return 0..24 };
    let (first, end) = range.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

/// Adds, removes or changes a line.
fn edit(lines: &mut Vec<String>, random: &mut Rng) {
    let (name, number) = (NAMES[random.usize(..NAMES.len())], random.u16(..));
    let (at, import) = (random.usize(..=lines.len()), format!("use {name}"));
    match random.u8(..12) {
        0..3 if !lines.contains(&import) => lines.insert(at.min(random.usize(..3)), import),
        3..5 => lines.insert(at, format!("call {name}")),
        5 => lines.insert(at, format!("oops {}", number % 2)),
        6 => lines.insert(at, format!("nothing {name}")),
        7..9 if at < lines.len() => drop(lines.remove(at)),
        9 if at < lines.len() => lines[at] += " more",
        _ => lines.insert(at, format!("line {number}")),
    }
}

/// One seed gives the same files each time. The first commit is on `main`.
fn random_branch(seed: u64) -> Sandbox {
    let (repo, random) = (branch(&[], &[]), &mut Rng::with_seed(seed));
    configure(&repo, LINTERS[random.usize(..2)], "");
    let start = |file| (0..6).map(|line| format!("file {file}, line {line}")).collect();
    let mut files = Vec::from_iter((0..2).map(|file| (format!("{file}.txt"), start(file))));
    for number in 0..random.usize(3..9) {
        for _ in 0..random.usize(1..5) {
            edit(&mut files[random.usize(..2)].1, random);
        }
        if random.u8(..8) == 0 {
            files[0].0 = format!("0-{number}.txt");
        }
        repo.sh("rm -f [01]*.txt");
        files.iter().for_each(|(path, lines)| repo.write(path, lines.join("\n") + "\n"));
        repo.sh(&format!("git add -A; git commit -q --allow-empty -m c{number}"));
        if number == 0 {
            repo.sh("git branch -f main");
        }
    }
    repo
}

/// How often each finding stands in each file.
type Findings = BTreeMap<String, usize>;

/// For each commit of the branch, oldest first.
fn findings(repo: &Sandbox) -> Vec<Findings> {
    let reports = repo.sh("for commit in $(git rev-list --reverse main..); do
        rm -rf ~/tree; mkdir ~/tree; git archive $commit | tar -xC ~/tree; (cd ~/tree; ~/linter *.txt)
    done");
    let count = |report: &str| {
        let mut counts = Findings::new();
        for it in serde_json::from_str::<Vec<serde_json::Value>>(report).unwrap() {
            let file = &it["filename"].as_str().unwrap()[..1];
            *counts.entry(format!("{file} {}", it["message"])).or_default() += 1;
        }
        counts
    };
    reports.lines().map(count).collect()
}

/// Gives how many fixes went into commits and how many on top.
fn check(seed: u64, how: &str) -> [usize; 2] {
    println!("seed {seed}");
    let [repo, plain] = [random_branch(seed), random_branch(seed)];
    let command =
        [&["lint"][..], &["lint", "--all"], &["walk", "--since", "main"]][seed as usize % 3];
    let (before, old) = (findings(&repo), repo.sh("git rev-parse HEAD"));
    let ran = repo.fix(&[command, &["--yes", "--json", how]].concat());
    assert_eq!(ran.code, plain.fix(&[command, &["--yes"]].concat()).code, "{ran}");
    let tree = "git status --porcelain; git rev-parse HEAD^{tree}; cat *.txt";
    assert_eq!(repo.sh(tree), plain.sh(tree), "{ran}");
    if how == "--fixup" {
        fixup::squash(&repo);
    }

    let (after, log) = (findings(&repo), repo.sh("git log -p --reverse main.."));
    let subjects = repo.sh("git log --reverse --format=%s main..");
    assert!(subjects.lines().zip(1..=before.len()).all(|(it, at)| it == format!("c{at}")), "{log}");
    // What the fixes bring up at the tip of a plain run is no fault of their place.
    let (old_tip, plain_tip) = (before.last().unwrap(), findings(&plain).pop().unwrap());
    for (at, (old, new)) in before.iter().zip(&after).enumerate() {
        for (name, count) in new {
            let is_unavoidable = plain_tip.get(name) > old_tip.get(name);
            let has_gained = Some(count) > old.get(name) && !is_unavoidable;
            assert!(!has_gained, "c{} gained {name}\n{ran}\n{log}", at + 1);
        }
    }

    if how == "--absorb" && repo.sh("git rev-parse HEAD") != old {
        repo.fix(&["undo"]).ok();
        assert_eq!(repo.sh("git status --porcelain; git rev-parse HEAD"), old);
    }
    let targets = ran.json()["targets"].as_array().cloned().unwrap_or_default();
    [false, true].map(|is_on_top| {
        let own = targets.iter().filter(|it| it["commit"].is_null() == is_on_top);
        own.map(|it| it["findings"].as_array().unwrap().len()).sum()
    })
}

fn check_all(how: &str) {
    let counts = Vec::from_iter(seeds().map(|seed| check(seed, how)));
    let [placed, on_top] = [0, 1].map(|at| counts.iter().map(|it| it[at]).sum::<usize>());
    println!("{placed} fixes were placed, and {on_top} are on top");
    assert!(placed > on_top || counts.len() < 20, "{placed} placed, {on_top} on top");
}

#[test]
fn an_absorb_ends_in_a_plain_runs_tree_and_no_commit_gains_a_finding() {
    check_all("--absorb");
}

#[test]
fn so_do_fixups_once_git_has_squashed_them() {
    check_all("--fixup");
}
