//! Fewer test runs and runs at once, which must end where a plain walk ends.

use crate::keeping::crash;
use crate::sandbox::{Ran, Sandbox};
use crate::walking::{NO_BAD, three_fixes};

/// Also fails on any file that is not made of words, as a compiler would.
pub const STRICT: &str = "! grep -rq -e BAD -e '[(]' --include='*.txt' .";

/// A fix for each of `count` lines in four files. `new` says what each becomes.
pub fn numbered(count: usize, new: impl Fn(usize) -> String) -> Sandbox {
    let text = |file: usize| {
        (0..count)
            .filter(|n| n * 4 / count == file)
            .flat_map(|n| [format!("old{n}."), "\n".into()])
            .collect::<String>()
    };
    let repo = Sandbox::unborn("");
    (0..4).for_each(|file| repo.write(format!("{file}.txt"), text(file)));
    repo.commit_all();
    repo.report_of(
        &(0..count)
            .map(|n| {
                repo.finding(&format!("{}.txt", n * 4 / count), "R", &format!("old{n}."), &new(n))
            })
            .collect::<Vec<_>>(),
    );
    repo
}

fn runs(ran: &Ran) -> u64 {
    ran.json()["summary"]["test_runs"].as_u64().unwrap()
}

pub fn verified(repo: &Sandbox, branch: &str) -> String {
    repo.sh(&format!(
        "git log --reverse --format='%(trailers:key=Fix-Verified,valueonly)' {branch} | xargs"
    ))
}

#[test]
fn every_schedule_ends_in_the_same_commits() {
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..6 {
        // LEFT and RIGHT are bad only together, and USE only without DEF.
        let words = ["ok", "ok", "ok", "ok", "BAD", "LEFT", "RIGHT", "BAD DEF", "USE"];
        let plan: Vec<_> = (0..random.usize(4..14))
            .map(|n| format!("{} {n}", words[random.usize(..words.len())]))
            .collect();
        let gate = format!(
            "{STRICT} && ! (grep -q LEFT *.txt && grep -q RIGHT *.txt) && (grep -q DEF *.txt || ! grep -q USE *.txt)"
        );
        let ends = [&[][..], &["--strategy", "batch"], &["--jobs", "3"]].map(|flags| {
            let repo = numbered(plan.len(), |n| plan[n].clone());
            (
                repo.walk(&gate, flags).ok().fates(),
                repo.sh("git log --format=%T; git status --porcelain"),
            )
        });
        assert!(ends[0] == ends[1] && ends[0] == ends[2], "{plan:?}: {ends:?}");
    }
}

#[test]
fn a_batch_says_which_commits_were_tested_and_the_branch_only_moves_to_those() {
    let repo = numbered(8, |n| if n == 4 { "BAD" } else { "new" }.into());
    let ran = repo
        .walk(&format!("{NO_BAD} && cat *.txt | cksum >>../passed"), &["--strategy", "batch"])
        .ok();
    assert_eq!(verified(&repo, "HEAD"), "batch batch batch each batch batch each");
    repo.fix(&["show", ran.json()["findings"][4]["id"].as_str().unwrap()])
        .stdout_has("-old4.\n+BAD\n");
    repo.sh("for tip in $(git reflog --format=%H); do git show $tip:0.txt $tip:1.txt $tip:2.txt $tip:3.txt | cksum | grep -qf - ../passed; done");
}

#[test]
fn batches_stay_within_their_budget_however_many_fixes_are_bad() {
    for (every, most) in [(1, 70), (2, 70), (3, 70), (40, 12)] {
        let repo = numbered(40, |n| if n % every == 0 { format!("BAD{n}") } else { "new".into() });
        let ran = repo.walk(NO_BAD, &["--strategy", "batch"]).ok();
        assert!(runs(&ran) <= most, "every {every}: {} runs", runs(&ran));
        assert_eq!(repo.commits(), 41 - 40usize.div_ceil(every));
    }
}

#[test]
fn gates_run_in_order_and_only_for_their_paths() {
    let repo = three_fixes();
    let gates = "gates:\n  - {run: '! grep -q BAD a.txt', paths: [a.txt]}\n  - {run: 'echo >>../slow', paths: ['a.*', b.txt]}\n";
    repo.write(".git-fix.yaml", gates);
    let ran = repo.fix(&["walk", "../report.json", "--yes", "--json"]).ok();
    assert_eq!(ran.fates(), ["fixed", "regression", "fixed"]);
    assert_eq!((repo.read("../slow").len(), verified(&repo, "HEAD").as_str()), (3, "each each"));
}

#[test]
fn a_flaky_gate_is_retried_without_the_gates_before_it() {
    let repo = three_fixes();
    let gates = "gates:\n  - {run: 'echo >>../slow'}\n  - {name: moody, run: 'grep -q one a.txt || ! mkdir ../once', retries: 1}\n";
    repo.write(".git-fix.yaml", gates);
    let ran = repo.fix(&["walk", "../report.json", "--yes", "--json", "--limit", "1"]).ok();
    assert_eq!(ran.stderr_has("moody is flaky").fates(), ["fixed", "pending", "pending"]);
    assert_eq!(repo.read("../slow").len(), 2);
}

#[test]
fn jobs_run_at_the_same_time() {
    let repo = numbered(4, |n| format!("new{n}"));
    // The first fix's run waits for the second's, which a serial walk would never start.
    let waits = "if grep -q new1 1.txt; then touch ~/second; elif grep -q new0 0.txt; then until [ -f ~/second ]; do sleep 0.05; done; fi";
    repo.write(".git-fix.yaml", format!("gates: [{{run: \"{waits}; {STRICT}\", timeout: 1m}}]"));
    repo.fix(&["walk", "../report.json", "--yes", "--jobs", "2"]).ok();
    assert_eq!(verified(&repo, "HEAD"), "each each each each");
}

#[test]
fn the_ci_recipe_splits_a_walk_by_path_and_merges_the_branches() {
    let (whole, split) = (numbered(8, |n| format!("new{n}")), numbered(8, |n| format!("new{n}")));
    whole.walk("true", &[]).ok();
    split.sh("for part in 0 1 2 3; do
            git clone -q . ../job$part; cd ../job$part
            git fix walk ../report.json --yes --strategy batch --test true --path \"$part*\" --branch fix/part-$part
            git push -q origin fix/part-$part; cd ../repo
        done
        git merge -q --no-edit fix/part-0 fix/part-1 fix/part-2 fix/part-3");
    assert_eq!(split.sh("git rev-parse HEAD^{tree}"), whole.sh("git rev-parse HEAD^{tree}"));
}

#[test]
fn a_batch_is_recovered_from_a_kill_at_any_step() {
    crash::kill_walk_at_every_step(&["--strategy", "batch"]);
}

#[test]
fn parallel_jobs_are_recovered_from_kills_at_random_times() {
    crash::kill_walk_at_random_times(&["--jobs", "2"]);
}

#[test]
fn a_batch_blames_no_fix_for_a_gate_that_does_not_cover_it() {
    let repo = numbered(4, |n| if n == 3 { "BAD" } else { "new" }.into());
    repo.write(
        ".git-fix.yaml",
        "gates: [{run: '! grep -q BAD 3.txt', paths: [0.txt]}, {run: 'true'}]",
    );
    let ran = repo.fix(&["walk", "../report.json", "--yes", "--json", "--strategy", "batch"]);
    assert_eq!(ran.ok().fates(), ["fixed"; 4]);
}

#[test]
fn splitting_groups_stays_within_the_budget_too() {
    for (by, every) in [("rule", 1), ("file", 1), ("rule", 2)] {
        let repo = numbered(40, |n| if n % every == 0 { format!("BAD{n}") } else { "new".into() });
        let ran = repo.walk(NO_BAD, &["--strategy", "batch", "--group", by]).ok();
        assert!(runs(&ran) <= 70, "by {by}, every {every}: {} runs", runs(&ran));
        assert_eq!(ran.json()["summary"]["deferred"], 40 / every);
    }
}
