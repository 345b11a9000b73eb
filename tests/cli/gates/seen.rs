//! What the gates saw besides the commit. A gate's script plays the user, so that each edit comes at
//! a known moment: its first run is the baseline, and its second the fix's.

use super::{in_turn, note, one_fix, runs, tested};

/// The commit's trailers, and how often the gate ran.
#[track_caller]
fn assert_tested(scripts: &[&str], trailers: &str, times: usize) {
    let repo = one_fix();
    repo.write(".gitignore", "build/\n");
    repo.sh("mkdir -p lib/deep; echo c >lib/deep/c.txt");
    repo.commit_all();
    let ran = repo.walk(in_turn(&repo, scripts), &[]).ok();
    assert_eq!((tested(&repo).as_str(), runs(&repo)), (trailers, times), "{ran}");
}

const EACH: &str = "Fix-Verified: each";

fn dirty(files: &str) -> String {
    format!("Fix-Verified: dirty\nFix-Uncommitted: {files}")
}

#[test]
fn an_edit_that_is_taken_back_during_the_run_has_it_run_again() {
    assert_tested(&["true", "echo x >lib/deep/c.txt; echo c >lib/deep/c.txt", "true"], EACH, 3);
}

#[test]
fn a_folder_that_is_moved_away_and_back_has_it_run_again() {
    assert_tested(&["true", "mv lib ..; mv ../lib .", "true"], EACH, 3);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_comes_and_goes_during_the_run_has_it_run_again() {
    assert_tested(&["true", ": >helper; rm helper", "true"], EACH, 3);
}

#[test]
fn a_pass_that_rested_on_a_passing_edit_does_not_count() {
    let repo = one_fix();
    let gate =
        in_turn(&repo, &["true", "echo x >b.txt; echo other >b.txt", "grep -q before a.txt"]);
    assert!(note(&repo, repo.walk(gate, &[])).is_some());
}

#[test]
fn a_failure_that_rested_on_a_passing_edit_does_not_count() {
    assert_tested(&["true", "echo x >b.txt; echo other >b.txt; false", "true"], EACH, 3);
}

#[test]
fn files_that_change_in_the_second_run_too_are_named() {
    assert_tested(&["true", "echo x >b.txt; echo other >b.txt"], &dirty("b.txt"), 3);
}

#[test]
fn an_edit_that_stays_gives_dirty() {
    let repo = one_fix();
    repo.walk(in_turn(&repo, &["true", "echo x >b.txt", "true"]), &[]).ok();
    assert_eq!(tested(&repo), dirty("b.txt"));
}

#[test]
fn a_file_in_a_new_folder_gives_dirty() {
    assert_tested(&["true", "mkdir -p new/in; : >new/in/x", "true"], &dirty("new/in/x"), 3);
}

#[test]
fn a_file_that_was_saved_during_the_baseline_gives_dirty() {
    assert_tested(&[": >notes", "true"], &dirty("notes"), 2);
}

#[test]
fn a_log_that_every_run_writes_changes_nothing() {
    assert_tested(&["echo $$ >>out.log"], EACH, 2);
}

#[test]
fn a_lockfile_that_the_baseline_makes_changes_nothing() {
    assert_tested(&[": >Cargo.lock", "true"], EACH, 2);
}

#[test]
fn a_temporary_file_in_every_run_changes_nothing() {
    assert_tested(&[": >tmp$$; rm tmp$$"], EACH, 2);
}

#[test]
fn ignored_files_and_caches_change_nothing() {
    let writes = "mkdir build __pycache__ cache; touch build/a __pycache__/b cache/CACHEDIR.TAG";
    assert_tested(&["true", writes], EACH, 2);
}

#[test]
fn an_edit_is_seen_after_more_writes_than_the_kernel_keeps_track_of() {
    let flood = "for n in $(seq 20000); do echo >>one.log; echo >>two.log; done";
    let quiet = "echo >>one.log; echo >>two.log";
    let edit = format!("{quiet}; echo x >b.txt; echo other >b.txt");
    assert_tested(&[flood, &edit, quiet], EACH, 3);
}

#[test]
fn a_file_that_is_saved_between_two_runs_gives_dirty() {
    let repo = one_fix();
    repo.report(&[["a.txt", "R", "before", "after"], ["b.txt", "R", "other", "new"]]);
    repo.hook("post-commit", ": >notes");
    repo.walk("true", &[]).ok();
    assert_eq!(tested(&repo), dirty("notes"));
}

#[test]
fn a_new_file_that_breaks_the_gate_is_not_blamed_on_the_fix() {
    let repo = one_fix();
    let ran = repo.walk(in_turn(&repo, &["true", ": >broken; false", "! test -e broken"]), &[]);
    assert_eq!(ran.exits(1).stderr_has("no fix is blamed").fates(), ["pending"]);
}

#[test]
fn a_further_edit_of_work_that_is_kept_in_place_is_not_blamed_on_the_fix() {
    let repo = one_fix();
    repo.write("b.txt", "mine\n");
    let gate = in_turn(&repo, &["true", "echo broken >b.txt; false", "grep -q mine b.txt"]);
    assert_eq!(repo.walk(gate, &["--wip", "keep"]).exits(1).fates(), ["pending"]);
}

fn assert_dirty_with(setup: &str) {
    let repo = one_fix();
    repo.sh(setup);
    repo.walk("true", &[]).ok();
    assert_eq!(tested(&repo), "Fix-Verified: dirty");
}

#[test]
fn a_file_that_is_left_in_place_gives_dirty_and_is_not_named() {
    assert_dirty_with("echo 'wip: {leave: [local.env]}' >.git-fix.yaml; : >local.env");
}

#[test]
fn an_edit_in_a_submodule_gives_dirty() {
    assert_dirty_with(
        "git clone -q . ../lib; git submodule -q add ~/lib lib; git commit -qm lib; echo x >lib/b.txt",
    );
}

#[test]
fn the_report_the_settings_and_agents_instructions_do_not_give_dirty() {
    let repo = one_fix();
    repo.sh("cp ../report.json .; echo 'gates: [{run: \"true\"}]' >.git-fix.yaml; : >AGENTS.md");
    repo.fix(&["walk", "report.json", "--yes"]).ok();
    assert_eq!(tested(&repo), EACH);
}

#[test]
fn an_edit_of_a_tracked_file_that_every_run_touches_gives_dirty() {
    let repo = one_fix();
    repo.walk(in_turn(&repo, &["touch b.txt", "echo x >b.txt", "touch b.txt"]), &[]).ok();
    assert_eq!(tested(&repo), dirty("b.txt"));
}

#[test]
fn what_is_saved_during_the_baseline_of_a_gate_that_then_rests_is_not_its_own() {
    let repo = one_fix();
    let red = in_turn(&repo, &[": >notes; : >red.log; false", ": >red.log; false"]);
    repo.walk(red, &["--test", "true"]).ok();
    assert!(tested(&repo).ends_with("Fix-Uncommitted: notes"));
}

#[test]
fn a_log_with_a_new_number_in_its_name_each_time_changes_nothing() {
    assert_tested(&[": >run-2020-$$.log"], EACH, 2);
}

#[test]
fn a_log_that_an_earlier_run_left_is_no_work() {
    let repo = one_fix();
    repo.write("out.log", "");
    repo.walk("echo >>out.log", &["--wip", "keep"]).ok();
    assert_eq!(tested(&repo), EACH);
}

#[test]
fn a_gate_that_the_fix_must_mend_is_no_broken_environment() {
    let repo = one_fix();
    repo.write("a.txt", "after\n");
    let gate = in_turn(&repo, &["false", "false", ": >notes; false"]);
    let ran = repo.fix(&["one", "-m", "Mend it", "--yes", "--test", gate, "--", "a.txt"]).exits(1);
    assert!(!ran.stderr_has("must pass with the fix").err.contains("no fix is blamed"));
    assert_eq!((repo.commits(), &*repo.read("a.txt")), (1, "after\n"));
}

#[test]
fn an_edit_in_a_submodule_during_the_run_gives_dirty() {
    let repo = one_fix();
    repo.sh("git clone -q . ../lib; git submodule -q add ~/lib lib; git commit -qm lib");
    repo.walk(in_turn(&repo, &["true", "echo x >lib/b.txt"]), &[]).ok();
    assert_eq!(tested(&repo), dirty("lib"));
}
