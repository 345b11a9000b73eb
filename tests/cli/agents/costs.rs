//! What agents cost, and that no finished diff is paid for twice.

use super::{MENDS, fix_with, reviewed};
use crate::sandbox::{Ran, Sandbox};

fn priced(command: &str, cost: &str) -> String {
    format!(r#"{command}; echo '{{"cost_usd": {cost}}}'"#)
}

/// Each call gives another diff.
const COUNTS: &str = "echo >>~/calls; echo version $(wc -l <~/calls) >>src/a.py";

fn calls(repo: &Sandbox) -> usize {
    repo.read("../calls").len()
}

#[test]
fn a_findings_cost_has_its_failed_attempts_and_its_judges() {
    let repo = reviewed(2);
    let fixer = priced(
        &format!("{MENDS}; [ $GIT_FIX_ID$GIT_FIX_ATTEMPT != A-11 ] || echo BAD >>src/a.py"),
        "0.1",
    );
    let json = fix_with(&repo, &fixer, &["--judge", &priced("echo APPROVED", "0.05")]).ok().json();
    assert_eq!([&json["findings"][0]["cost_usd"], &json["findings"][1]["cost_usd"]], [0.25, 0.15]);
    assert_eq!((&json["summary"]["cost_usd"], repo.commits()), (&0.4.into(), 3));
    repo.fix(&["show", "A-1"]).stdout_has("cost: $0.25");
}

#[test]
fn a_spent_budget_leaves_the_rest_pending_for_the_next_run() {
    let (repo, fixer) = (reviewed(3), priced(MENDS, "0.1"));
    let ran = fix_with(&repo, &fixer, &["--budget", "0.2"])
        .ok()
        .stderr_has("the budget of $0.20 is spent");
    assert_eq!(ran.fates(), ["fixed", "fixed", "pending"]);
    let again = fix_with(&repo, &fixer, &["--budget", "0.2"]).ok();
    assert_eq!((&again.json()["summary"]["cost_usd"], repo.commits()), (&0.1.into(), 4));
}

#[test]
fn a_spent_budget_pays_for_no_second_attempt() {
    let repo = reviewed(1);
    let ran = fix_with(
        &repo,
        &priced(&format!("{COUNTS}; echo BAD >>src/a.py"), "1"),
        &["--budget", "1"],
    );
    assert_eq!((ran.ok().fates(), calls(&repo)), (vec!["pending".to_owned()], 1));
}

#[test]
fn a_budget_says_that_it_cannot_limit_an_agent_with_no_cost() {
    let ran = fix_with(&reviewed(1), MENDS, &["--budget", "1"]).ok().stderr_has("reports no cost");
    assert!(ran.json()["summary"].get("cost_usd").is_none());
}

#[test]
fn a_budget_is_an_amount_above_nothing() {
    for amount in ["0", "-1", "NaN", "lots"] {
        fix_with(&reviewed(1), MENDS, &[&format!("--budget={amount}")])
            .exits(2)
            .stderr_has("--budget");
    }
}

#[test]
fn a_diff_whose_judge_was_interrupted_lands_in_the_next_run() {
    for signal in ["TERM", "KILL"] {
        let repo = reviewed(1);
        let judge =
            format!("if mkdir ~/once; then kill -{signal} $PPID; sleep 60; fi; echo APPROVED");
        assert_ne!(fix_with(&repo, COUNTS, &["--judge", &judge]).code, Some(0));
        fix_with(&repo, COUNTS, &["--judge", &judge]).ok();
        assert_eq!(
            (calls(&repo), repo.sh("git show HEAD:src/a.py | tail -1")),
            (1, "version 1".into())
        );
    }
}

#[test]
fn a_diff_that_failed_is_not_taken_up_again_and_nor_is_another_fixers() {
    let (repo, fixer) = (reviewed(1), format!("{COUNTS}; echo BAD >>src/a.py"));
    (0..2).for_each(|_| drop(fix_with(&repo, &fixer, &["--attempts", "1"]).ok()));
    assert_eq!(calls(&repo), 2);
    fix_with(&repo, COUNTS, &["--judge", "kill $PPID; sleep 60"]);
    fix_with(&repo, "echo other >>src/a.py", &[]).ok();
    assert_eq!(repo.sh("git show HEAD:src/a.py | tail -1"), "other");
}

#[test]
fn the_flag_that_a_refusal_names_lands_the_diff_that_was_refused() {
    let (repo, fixer) = (reviewed(1), format!("{COUNTS}; echo more >>src/b.py"));
    fix_with(&repo, &fixer, &["--attempts", "1"])
        .ok()
        .stderr_has("`--allow src/b.py` would allow it");
    fix_with(&repo, &fixer, &["--attempts", "1"]).ok();
    fix_with(&repo, &fixer, &["--allow", "src/b.py"]).ok();
    assert_eq!(
        (calls(&repo), repo.sh("git show HEAD:src/a.py | tail -1")),
        (2, "version 2".into())
    );
}

fn one(repo: &Sandbox, flags: &[&str]) -> Ran {
    let common =
        ["one", "-m", "why", "--fixer", COUNTS, "--judge", "echo DIRTY", "--test", "true", "--yes"];
    repo.fix(&[&common, flags].concat())
}

#[test]
fn an_override_lands_the_very_diff_that_was_shown() {
    let repo = reviewed(0);
    one(&repo, &["--error", "boom"]).exits(1).stderr_has("+version 2");
    one(&repo, &["--error", "boom", "--override-judges"]).ok();
    assert_eq!(
        (calls(&repo), repo.sh("git show HEAD:src/a.py | tail -1")),
        (2, "version 2".into())
    );
}

#[test]
fn an_override_lands_the_users_own_edit_if_that_is_newer_than_the_fixers_revision() {
    for (then, landed) in [(":", "version 1"), ("echo newer >>src/a.py", "newer")] {
        let repo = reviewed(0);
        repo.write("src/a.py", "mine\ntwo\nthree\nfour\n");
        one(&repo, &[]).exits(1);
        repo.sh(then);
        one(&repo, &["--override-judges"]).ok();
        assert_eq!(
            repo.sh("git show HEAD:src/a.py | tail -1; head -1 src/a.py"),
            format!("{landed}\nmine")
        );
    }
}

#[test]
fn a_refused_diff_outlasts_the_attempts_after_it() {
    let later = ["true", "echo BAD >>src/a.py", "echo '# noqa' $GIT_FIX_ATTEMPT >>src/a.py"];
    for (later, jobs) in later.into_iter().zip(["1", "2", "1"]) {
        let repo = reviewed(1);
        let fixer = format!(
            "if [ $GIT_FIX_ATTEMPT = 1 ]; then {COUNTS}; echo more >>src/b.py; else {later}; fi"
        );
        fix_with(&repo, &fixer, &["--jobs", jobs]).ok();
        fix_with(&repo, &fixer, &["--jobs", jobs, "--allow", "src/b.py"]).ok();
        assert_eq!(
            (calls(&repo), repo.sh("git show HEAD:src/a.py | tail -1")),
            (1, "version 1".into()),
            "{later}"
        );
    }
}

#[test]
fn the_attempt_that_a_budget_left_unpaid_is_the_next_runs_first() {
    for jobs in ["1", "2"] {
        let repo = reviewed(1);
        let fixer = priced(
            &format!("cat >~/brief; {COUNTS}; [ $GIT_FIX_ATTEMPT = 2 ] || echo BAD >>src/a.py"),
            "1",
        );
        let walk = || fix_with(&repo, &fixer, &["--budget", "1", "--jobs", jobs]).ok().fates();
        assert_eq!([walk(), walk()], [["pending"], ["fixed"]]);
        assert!(repo.read("../brief").contains("Why attempt 1 failed"));
    }
}

#[test]
fn a_diff_outlasts_a_run_that_a_change_of_settings_stops() {
    let (repo, fixer) = (reviewed(1), format!("{COUNTS}; git config core.pager less"));
    fix_with(&repo, &fixer, &[]).exits(1);
    assert_eq!(repo.commits(), 1);
    fix_with(&repo, &fixer, &[]).ok();
    assert_eq!((calls(&repo), repo.commits()), (1, 2));
}

#[test]
fn no_fixer_is_paid_for_a_finding_that_an_earlier_fix_has_removed() {
    let repo = reviewed(0);
    let linter = "grep -q version src/a.py || printf 'src/a.py:%s:1: error: undefined name\\n' 1 4";
    let ran = repo
        .fix(&["walk", "--from", linter, "--yes", "--json", "--test", "true", "--fixer", COUNTS])
        .ok();
    assert_eq!(
        (calls(&repo), repo.commits(), &ran.json()["summary"]["deferred"]),
        (1, 2, &0.into()),
        "{ran}"
    );
}
