use crate::prompts::Screen;
use crate::sandbox::{Ran, Sandbox};

const TEST: &str = "echo 'grep -q right shop/code.sh' >shop/test_bug.sh";
const GATE: &str = "for test in shop/test_*.sh; do sh $test || exit 1; done";

/// A fixer that runs these commands in each phase, and then answers.
fn shop(phases: &[(&str, &str)], answer: &str) -> Sandbox {
    let files = [
        ("CLAUDE.md", "Be brief.\n"),
        ("shop/CLAUDE.md", "Prices are right.\n"),
        ("shop/DEVELOPERS.md", "No floats.\n"),
        ("shop/code.sh", "wrong\n"),
        ("shop/test_old.sh", "true\n"),
    ];
    let repo = Sandbox::with(&files);
    let cases: Vec<_> =
        phases.iter().map(|(phase, command)| format!("{phase}) {command};;")).collect();
    repo.write(
        "../fixer",
        format!(
            "echo $GIT_FIX_PHASE >>../phases; case $GIT_FIX_PHASE in {} esac; cat ../answer",
            cases.join(" ")
        ),
    );
    repo.write("../answer", answer);
    repo
}

fn answer(layer: &str, judgment: &str) -> String {
    format!(
        r#"{{"status": "fixed", "root_cause_layer": {layer}, "judgment": "{judgment}", "fix_type": "logic", "fix_description": "say right"}}"#
    )
}

fn bug(repo: &Sandbox, flags: &[&str]) -> Ran {
    repo.fix(
        &[
            &[
                "bug",
                "it should be right",
                "--file",
                "shop/code.sh",
                "--fixer",
                "sh ../fixer",
                "--test",
                GATE,
                "--yes",
            ],
            flags,
        ]
        .concat(),
    )
}

#[test]
fn the_brief_holds_the_layers_and_what_changed() {
    let repo = shop(&[], "");
    repo.sh("echo 'Tax too.' >>shop/CLAUDE.md; git commit -qam spec; echo more >>shop/code.sh; git commit -qam code");
    repo.fix(&["bug", "x", "--path", "shop", "--brief"])
        .ok()
        .stdout_has("No floats.")
        .stdout_has("Be brief.")
        .stdout_has("wrong\nmore")
        .stdout_has("+Tax too.")
        .stdout_has("Sources changed since\n\n```data\nshop/code.sh");
}

#[test]
fn a_bug_is_refused_without_a_first_layer() {
    let repo = shop(&[], "");
    repo.sh("git rm -q CLAUDE.md shop/CLAUDE.md");
    bug(&repo, &[]).exits(1).stderr_has("./shop");
}

#[test]
fn a_fix_of_the_code_is_proved_by_a_test_that_fails_first() {
    let marked = "---bugfix-result---\nstatus: fixed\nroot_cause_layer: 3\njudgment: unambiguous\nfix_type: logic\nfix_description: cause: a typo\n---end-bugfix-result---";
    let repo = shop(&[("diagnose", TEST), ("fix", "echo right >shop/code.sh")], marked);
    bug(&repo, &[]).ok().stdout_has("status:   fixed\nlayer:    3\nfix type: logic\n");
    assert_eq!(
        repo.sh("git show --name-only --format=%s; git status --porcelain"),
        "bugfix(shop): cause: a typo\n\nshop/code.sh\nshop/test_bug.sh"
    );
}

#[test]
fn every_way_not_to_prove_it_commits_nothing() {
    let cases: [(&[(&str, &str)], &str); 8] = [
        (&[("*", "echo false >shop/never_run_test.sh")], "escalated"),
        (
            &[
                ("diagnose", TEST),
                ("fix", "echo right >shop/code.sh; echo Floats. >shop/DEVELOPERS.md"),
            ],
            "escalated",
        ),
        (
            &[
                ("diagnose", TEST),
                ("fix", "echo true >>shop/test_bug.sh; echo '# tidy' >>shop/code.sh"),
            ],
            "escalated",
        ),
        (
            &[
                ("diagnose", "echo 'test -f shop/test_z.sh' >shop/test_bug.sh"),
                ("fix", "echo true >shop/test_z.sh"),
            ],
            "escalated",
        ),
        (&[("diagnose", "echo true >shop/test_bug.sh; echo right >shop/code.sh")], "not_a_bug"),
        (&[("*", "echo right >shop/code.sh")], "escalated"),
        (&[("diagnose", TEST), ("fix", "echo wrong $GIT_FIX_ATTEMPT >shop/code.sh")], "escalated"),
        (
            &[("diagnose", TEST), ("fix", "echo true $GIT_FIX_ATTEMPT >shop/test_bug.sh")],
            "escalated",
        ),
    ];
    for (phases, status) in cases {
        let repo = shop(phases, &answer("3", "unambiguous"));
        let before = repo.state();
        assert_eq!(bug(&repo, &["--json"]).json()["status"], status, "{phases:?}");
        assert_eq!(repo.state(), before, "{phases:?}");
    }
}

/// A bug whose fix changes both specifications and the code.
fn bug_in_every_layer() -> Sandbox {
    let phases = [
        ("diagnose", "echo new | tee -a shop/DEVELOPERS.md shop/CLAUDE.md"),
        ("test", TEST),
        ("fix", "echo right >shop/code.sh"),
    ];
    let repo = shop(&phases, &answer("\"multi\"", "unambiguous"));
    repo.write(".git-fix.yaml", "regenerate: cp shop/CLAUDE.md \"$GIT_FIX_PATH/made.txt\"\n");
    repo
}

#[test]
fn a_change_to_a_specification_needs_approval() {
    let repo = bug_in_every_layer();
    bug(&repo, &[]).exits(1).stderr_has("--approve-spec");
    assert_eq!(repo.commits(), 1);
}

#[test]
fn approved_layers_go_in_order_and_the_code_is_checked_again() {
    let repo = bug_in_every_layer();
    bug(&repo, &[]).exits(1);
    bug(&repo, &["--approve-spec"]).ok();
    let log = repo.sh("git log -4 --reverse --format=%s --name-only | cut -d: -f1 | xargs");
    assert_eq!(
        log,
        "spec(shop) shop/CLAUDE.md spec(shop) shop/DEVELOPERS.md bugfix(shop) shop/made.txt bugfix(shop) shop/code.sh shop/test_bug.sh"
    );
}

fn ambiguous_bug() -> Sandbox {
    shop(&[("spec", "echo new >>shop/CLAUDE.md")], &answer("1", "ambiguous"))
}

#[test]
fn an_ambiguous_bug_stops_an_unattended_run() {
    let repo = ambiguous_bug();
    bug(&repo, &[]).exits(1).stderr_has("specified:").stderr_has("--resolve");
    assert_eq!(repo.commits(), 1);
}

#[test]
fn an_ambiguous_bug_is_decided_by_a_flag() {
    let repo = ambiguous_bug();
    bug(&repo, &["--resolve", "not-a-bug"]).ok().stdout_has("not_a_bug");
    assert_eq!(repo.commits(), 1);
}

#[test]
fn an_ambiguous_bug_is_decided_at_the_prompt() {
    let repo = ambiguous_bug();
    Screen::open(&repo, "exec git-fix bug broken --path shop --fixer 'sh ../fixer' --test true")
        .answer("expect", "right")
        .answer("instead", "wrong")
        .sees("expected: right")
        .answer("Change both", "s")
        .sees("+new")
        .answer("Approve", "y")
        .exits(0);
    assert_eq!(repo.sh("git log --format=%s"), "spec(shop): say right\nbase");
}

#[test]
fn a_test_that_is_no_longer_run_does_not_count_as_passing() {
    let phases = [("diagnose", TEST), ("fix", "echo test_bug.sh >shop/left-out")];
    let repo = shop(&phases, &answer("3", "unambiguous"));
    let gate = "cd shop; tests=$(ls test_*.sh | grep -vx \"$(cat left-out)\"); cd ..
        for test in $tests; do sh shop/$test && echo \"ok - $test\" || echo \"not ok - $test\"; done
        echo 1..$(echo $tests | wc -w)";
    let flags = ["--file", "shop/code.sh", "--fixer", "sh ../fixer", "--test", gate, "--yes"];
    let ran = repo.fix(&[&["bug", "it should be right"][..], &flags].concat());
    ran.exits(1).stderr_has("test_bug.sh still does not pass");
    assert_eq!(repo.commits(), 1);
}

#[test]
fn judges_review_what_is_regenerated() {
    let repo = shop(&[("diagnose", "echo new >>shop/CLAUDE.md")], &answer("1", "unambiguous"));
    repo.write(".git-fix.yaml", "regenerate: echo made >shop/code.sh\n");
    bug(&repo, &["--approve-spec", "--judge", "echo REJECTED: no"]).exits(1);
    assert_eq!((repo.commits(), repo.read("shop/code.sh").as_str()), (2, "wrong\n"));
}

#[test]
fn a_diagnosis_is_not_paid_for_again_after_a_spent_budget() {
    let priced = answer("3", "unambiguous").replacen('{', r#"{"cost_usd": 1, "#, 1);
    let repo = shop(&[("test", TEST), ("fix", "echo right >shop/code.sh")], &priced);
    (0..3).for_each(|_| drop(bug(&repo, &["--budget", "1"])));
    assert_eq!((repo.read("../phases"), repo.commits()), ("diagnose\ntest\nfix\n".into(), 2));
}
