//! `walk --step --agent`, and what every stepped walk does among other writers.

use serde_json::Value;

use super::reviewed;
use crate::sandbox::{Ran, Sandbox, project_file};

/// It says which line it found, as a test runner would.
const GATE: &str = "! grep -n BAD src/a.py";

fn walk(repo: &Sandbox, flags: &str) -> Ran {
    repo.run(&format!("git fix walk --json {flags}"))
}

fn begin(repo: &Sandbox, flags: &str) -> Value {
    walk(repo, &format!("../report.json --step --test '{GATE}' {flags}")).ok().json()
}

fn paused(count: usize, flags: &str) -> Sandbox {
    let repo = reviewed(count);
    begin(&repo, flags);
    repo
}

/// Suggestions for the first and the third line.
fn suggested(first: &str) -> Sandbox {
    let repo = reviewed(0);
    repo.report(&[["src/a.py", "R1", "one", first], ["src/a.py", "R2", "three", "THREE"]]);
    repo
}

#[test]
fn an_edit_that_fails_a_gate_stays_and_can_be_mended() {
    let repo = reviewed(2);
    let first = begin(&repo, "--agent");
    repo.sh("echo BAD >>src/a.py");
    let refused = walk(&repo, "--continue").exits(1).json();
    assert_eq!(refused["current"], first["current"]);
    assert_eq!(refused["error"]["code"], "not-committed");
    let last = &refused["last"];
    assert_eq!(
        [&last["outcome"], &last["reason"], &last["output"]],
        ["refused", "regression", "5:BAD"]
    );
    assert_eq!(last["attempts_left"], 2);

    repo.sh("sed s/BAD/good/ src/a.py >~/a; cp ~/a src/a.py");
    let next = walk(&repo, "--continue").ok().json();
    assert_eq!([&next["last"]["outcome"], &next["current"]["id"]], ["fixed", "A-2"]);
    assert_eq!(repo.sh("git show HEAD:src/a.py | tail -1; git status --porcelain"), "good");
}

#[test]
fn the_last_attempt_is_rolled_back_with_a_copy_and_the_walk_goes_on() {
    let repo = paused(2, "--agent --attempts 2");
    repo.sh("echo BAD >>src/a.py");
    walk(&repo, "--continue").exits(1);
    let next = walk(&repo, "--continue").ok().json();
    assert_eq!([&next["last"]["outcome"], &next["last"]["reason"]], ["deferred", "escalated"]);
    assert_eq!((repo.commits(), repo.sh("git status --porcelain")), (1, String::new()));
    let attempts = repo.fix(&["show", "A-1", "--json"]).json()["attempts"].clone();
    assert_eq!(repo.sh(&format!("tail -1 {}", attempts[1]["overwritten"][0])), "BAD");
}

#[test]
fn a_file_outside_the_finding_is_refused_with_the_flag_that_allows_it() {
    let repo = paused(1, "--agent");
    repo.sh("echo more | tee -a src/a.py src/b.py");
    let note = walk(&repo, "--continue -- src/b.py").exits(1).json()["last"]["note"].to_string();
    assert!(note.contains("`--allow src/b.py` would allow it"), "{note}");
    assert_eq!(repo.sh("git status --porcelain"), " M src/a.py\n M src/b.py");
}

#[test]
fn a_flag_that_lifts_a_refusal_holds_for_the_walk_or_for_one_step() {
    for (at_first, at_the_step, second) in
        [("--allow src/b.py", "", 0), ("", "--allow src/b.py", 1)]
    {
        let repo = paused(2, &format!("--agent {at_first}"));
        repo.sh("echo more | tee -a src/a.py src/b.py");
        walk(&repo, &format!("--continue {at_the_step} -- src/b.py")).ok();
        assert_eq!(repo.sh("git show --name-only --format="), "src/a.py\nsrc/b.py");
        repo.sh("echo again | tee -a src/a.py src/b.py");
        walk(&repo, "--continue -- src/b.py").exits(second);
    }
}

#[test]
fn a_hook_that_rejects_the_whole_file_is_a_refusal_that_the_edit_can_mend() {
    let repo = paused(1, "--agent");
    repo.script(".git/hooks/pre-commit", "! grep -n three src/a.py");
    repo.sh("echo more >>src/a.py");
    let last = walk(&repo, "--continue").exits(1).json()["last"].clone();
    assert_eq!([&last["outcome"], &last["output"]], ["refused", "3:three"]);
    repo.write("src/a.py", "more\n");
    walk(&repo, "--continue").ok();
    assert_eq!(repo.sh("git show HEAD:src/a.py"), "more");
}

fn about_two_files() -> Sandbox {
    let repo = reviewed(0);
    let hunk = |path: &str| {
        let line = repo.read(path).lines().next().unwrap().to_owned();
        serde_json::json!({"artifactLocation": {"uri": path}, "replacements": [{"insertedContent": {"text": "new"},
            "deletedRegion": {"startLine": 1, "startColumn": 1, "endColumn": line.len() + 1}}]})
    };
    let result = serde_json::json!({"ruleId": "R1", "message": {"text": "Rename it"},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": "src/a.py"}, "region": {"startLine": 1}}}],
        "fixes": [{"artifactChanges": [hunk("src/a.py"), hunk("src/b.py")]}]});
    let log = serde_json::json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "t"}}, "results": [result]}]});
    repo.write("../report.json", log.to_string());
    repo
}

#[test]
fn a_finding_about_several_files_names_them_all() {
    assert_eq!(begin(&about_two_files(), "--agent")["current"]["other_files"][0], "src/b.py");
}

#[test]
fn a_finding_with_work_in_any_of_its_files_is_deferred_and_not_half_fixed() {
    let repo = about_two_files();
    repo.sh("echo mine >>src/b.py");
    assert_eq!(begin(&repo, "--agent")["summary"]["deferred"], 1);
}

#[test]
fn a_step_is_short_in_any_script() {
    let (repo, long) = (reviewed(0), "語".repeat(900));
    repo.write(
        "src/a.py",
        format!("{long}\n").repeat(3) + &format!("old {long}\n") + &format!("{long}\n").repeat(3),
    );
    repo.commit_all();
    repo.report(&[["src/a.py", "R1", "old", "new"]]);
    let ran = walk(&repo, "../report.json --step --agent --no-test").ok();
    assert!(ran.out.len() < 1200 && ran.out.contains("+new 語"), "{ran}");
}

#[test]
fn only_an_agents_own_variable_implies_the_flag() {
    for (variable, has_findings) in [("CODEX_THREAD_ID", false), ("GIT_FIX_WRITER", true)] {
        let begin = format!("{variable}=w git fix walk ../report.json --step --no-test --json");
        assert_eq!(reviewed(1).run(&begin).ok().json().get("findings").is_some(), has_findings);
    }
}

#[test]
fn without_the_flag_the_current_finding_comes_before_all_the_others() {
    let out = walk(&reviewed(2), "../report.json --step --no-test").ok().out;
    assert!(out.find("\"current\"").unwrap() < out.find("\"findings\"").unwrap(), "{out}");
}

#[test]
fn an_accepted_suggestion_is_committed_and_the_next_place_is_as_it_is_now() {
    let repo = suggested("one\nand a half");
    begin(&repo, "");
    let next = walk(&repo, "--accept").ok().json();
    assert_eq!(next["current"]["line"], 4);
    assert_eq!(walk(&repo, "--accept").ok().json()["state"], "done");
    assert_eq!(repo.sh("git show HEAD:src/a.py"), "one\nand a half\ntwo\nTHREE\nfour");
}

#[test]
fn an_agent_can_make_its_own_edit_after_a_suggestion_that_fails() {
    let repo = suggested("BAD");
    begin(&repo, "--agent");
    assert_eq!(walk(&repo, "--accept").exits(1).json()["current"]["rule"], "R1");
    repo.sh("git diff --exit-code; echo good >>src/a.py");
    assert_eq!(walk(&repo, "--continue").ok().json()["last"]["outcome"], "fixed");
}

#[test]
fn accepting_is_refused_over_an_edit_and_without_a_suggestion() {
    let repo = suggested("ONE");
    begin(&repo, "");
    repo.sh("echo mine >>src/a.py");
    assert_eq!(walk(&repo, "--accept").exits(1).json()["error"]["code"], "edit-in-the-way");
    assert_eq!(walk(&paused(1, ""), "--accept").exits(1).json()["error"]["code"], "no-suggestion");
}

#[test]
fn a_gate_that_cannot_guard_is_refused_before_the_first_step() {
    let repo = reviewed(1);
    assert_eq!(
        walk(&repo, "../report.json --step --test false").exits(1).json()["error"]["code"],
        "no-usable-gate"
    );
    assert_eq!(repo.fix(&["status", "--json"]).json()["state"], "idle");
}

#[test]
fn the_answer_names_each_file_that_changed_and_was_left_out() {
    let repo = reviewed(1);
    repo.sh("echo mine | tee notes untouched");
    begin(&repo, "");
    repo.sh("echo more | tee -a src/a.py src/b.py notes");
    assert_eq!(
        walk(&repo, "--continue").ok().json()["last"]["left_out"],
        serde_json::json!(["notes", "src/b.py"])
    );
}

#[test]
fn an_agent_is_asked_once_about_a_file_that_it_has_not_named() {
    for (named, committed) in
        [("-- tests/test_new.py", "src/a.py\ntests/test_new.py"), ("", "src/a.py")]
    {
        let repo = paused(1, "--agent --attempts 1");
        repo.sh("echo more | tee -a src/a.py tests/test_new.py");
        let last = walk(&repo, "--continue").exits(1).json()["last"].clone();
        assert_eq!([&last["outcome"], &last["left_out"][0]], ["refused", "tests/test_new.py"]);
        walk(&repo, &format!("--continue {named}")).ok();
        assert_eq!(repo.sh("git show --name-only --format="), committed);
    }
}

#[test]
fn an_ignored_file_that_an_agent_wrote_makes_its_commit_dirty() {
    let repo = reviewed(1);
    repo.sh("echo local.py >.gitignore; git add .gitignore; git commit -qm ignore");
    begin(&repo, "--agent");
    repo.sh("echo more | tee -a src/a.py local.py");
    walk(&repo, "--continue").ok();
    assert_eq!(repo.sh("git log -1 --format=%B | grep Verified"), "Fix-Verified: dirty");
}

#[test]
fn another_writer_can_neither_go_on_with_a_walk_nor_end_it_nor_begin_one() {
    let repo = reviewed(1);
    repo.sh("GIT_FIX_WRITER=a git fix walk ../report.json --step --no-test");
    for flags in
        ["--defer", "--abort", "../report.json --yes --no-test", "../report.json --step --no-test"]
    {
        let ran = repo.run(&format!("GIT_FIX_WRITER=b git fix walk {flags}"));
        ran.exits(1).stderr_has("paused at A-1").stderr_has("--abort --writer a");
    }
    walk(&repo, "--abort --writer c").exits(1);
    assert_eq!(repo.fix(&["status", "--json"]).json()["state"], "paused");
}

#[test]
fn the_walk_of_a_writer_who_is_gone_is_ended_on_record() {
    let repo = reviewed(1);
    repo.sh("GIT_FIX_WRITER=a git fix walk ../report.json --step --no-test");
    repo.sh("GIT_FIX_WRITER=b git fix walk --abort --writer a");
    assert_eq!(repo.fix(&["status", "--json"]).json()["state"], "idle");
    repo.fix(&["log"]).stdout_has("b ended the walk of a");
}

#[test]
fn a_claim_that_comes_during_the_pause_does_not_hold_the_edit_up() {
    let blind = "! grep -q BAD ~/repo/src/a.py";
    let seeing = "! grep -q -e BAD -e '[(]' src/a.py";
    for (gate, wip, verified) in
        [(seeing, None, "each"), (blind, None, "dirty"), (seeing, Some("--wip=stash"), "dirty")]
    {
        let repo = reviewed(1);
        repo.fix(&[&["walk", "../report.json", "--step", "--test", gate], wip.as_slice()].concat())
            .ok();
        repo.sh("echo theirs >>src/b.py; GIT_FIX_WRITER=b git fix claim -- src/b.py; echo good >>src/a.py");
        walk(&repo, "--continue").ok();
        let state = repo.sh("git log -1 --format=%B | grep Verified; git status --porcelain");
        assert_eq!(state, format!("Fix-Verified: {verified}\n M src/b.py"));
    }
}

#[test]
fn a_finding_whose_file_another_writer_takes_can_be_deferred() {
    let repo = paused(2, "--agent");
    repo.sh("echo theirs >>src/a.py; GIT_FIX_WRITER=b git fix claim -- src/a.py");
    walk(&repo, "--continue").exits(1).stderr_has("--defer");
    assert_eq!(walk(&repo, "--defer").ok().json()["summary"]["deferred"], 2);
    assert_eq!(repo.sh("tail -1 src/a.py"), "theirs");
}

/// It accepts every suggestion, mends every tenth by hand after a refusal, and counts both streams.
#[test]
fn a_script_that_knows_only_the_skill_reads_little_of_a_large_report() {
    let text = |file| {
        String::from_iter(
            (0..30).map(|line| format!("value_{file}_{line} = compute(old_{file}_{line}_)\n")),
        )
    };
    let repo = Sandbox::unborn("");
    (0..10).for_each(|file| repo.write(format!("src/m{file}.py"), text(file)));
    repo.commit_all();
    let finding = |n: usize| {
        let new = if n.is_multiple_of(30) { "BAD" } else { "new" };
        repo.finding(
            &format!("src/m{}.py", n / 30),
            "R1",
            &format!("old_{}_{}_", n / 30, n % 30),
            new,
        )
    };
    repo.report_of(&Vec::from_iter((0..300).map(finding)));
    let skill = std::fs::read_to_string(project_file("SKILL.md")).unwrap();
    let taught = |flag: &str| {
        skill
            .lines()
            .map(str::trim)
            .find(|it| it.starts_with("git fix walk") && it.contains(flag))
            .unwrap()
    };

    let mut command = taught("--step")
        .replace("REPORT", "../report.json")
        .replace("pytest -q", "! grep -r BAD src");
    let mut read = 0;
    let summary = loop {
        let ran = repo.run(&command);
        assert!(ran.out.len() < 2000, "{ran}");
        read += ran.out.len() + ran.err.len();
        let step = ran.json();
        if step["state"] != "paused" {
            break step["summary"].clone();
        }
        command = taught("--accept").into();
        if step["last"]["outcome"] == "refused" {
            let Value::Object(current) = &step["current"] else { panic!("{ran}") };
            let (path, line) = (current["path"].as_str().unwrap(), &current["line"]);
            repo.sh(&format!("sed '{line}s/old/mended/' {path} >~/new; cp ~/new {path}"));
            command = taught("--continue").into();
        }
    };
    assert_eq!((&summary["fixed"], repo.commits()), (&300.into(), 301));
    assert_eq!(repo.run("git grep -e old -e BAD").out, "");
    println!("{read} bytes");
    assert!(read < 600_000, "{read} bytes");
}

#[test]
fn status_tells_only_its_own_writer_to_go_on_with_a_paused_walk() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.report(&[["a.txt", "R", "one", "ONE"]]);
    repo.sh("GIT_FIX_WRITER=a git fix walk ../report.json --step --no-test");
    let next = |writer| {
        repo.run(&format!("GIT_FIX_WRITER={writer} git fix status --json")).json()["next"].clone()
    };
    assert_eq!([next("a"), next("b")], ["git fix walk --continue", "git fix status"]);
}
