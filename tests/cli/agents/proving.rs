//! `--prove`.

use crate::sandbox::{Ran, Sandbox};

const GATE: &str = "for test in tests/*.sh; do sh $test || exit 1; done";
const TEST: &str = "echo \"grep -q right $GIT_FIX_FILE\" >tests/$GIT_FIX_ID.sh";
const FIX: &str = "echo right >$GIT_FIX_FILE";

/// A fixer that runs one command in each phase, on this many findings.
fn prove(count: usize, (test, fix): (&str, &str), flags: &[&str]) -> (Sandbox, Ran) {
    let repo = Sandbox::with(&[
        ("src/1.py", "wrong\n"),
        ("src/2.py", "wrong\n"),
        ("tests/old.sh", "! grep -q '[(]' src/*\n"),
    ]);
    repo.write(
        "../report.json",
        String::from_iter((1..=count).map(|n| format!("- [A-{n}] [High] Wrong, `src/{n}.py:1`\n"))),
    );
    let fixer = format!(
        "echo $GIT_FIX_PHASE >>~/phases; case $GIT_FIX_PHASE in test) {test};; fix) {fix};; esac"
    );
    let ran = repo.walk(GATE, &[&["--prove", "--fixer", &fixer], flags].concat());
    (repo, ran)
}

#[test]
fn the_failing_test_and_its_fix_land_as_one_commit() {
    let (repo, ran) = prove(1, (TEST, FIX), &[]);
    assert_eq!((ran.ok().fates(), repo.commits()), (vec!["fixed".to_owned()], 2));
    assert_eq!(
        repo.sh("cat ~/phases; git show --name-only --format="),
        "test\nfix\nsrc/1.py\ntests/A-1.sh"
    );
}

#[test]
fn a_finding_whose_test_passes_from_the_start_is_not_reproduced() {
    let (repo, ran) = prove(1, ("echo true >tests/new.sh", FIX), &[]);
    assert_eq!(ran.ok().fates(), ["not-reproduced"]);
    assert_eq!(
        (repo.commits(), repo.sh("cat ~/phases; git status --porcelain")),
        (1, "test".into())
    );
    repo.fix(&["show", "A-1"]).stdout_has("+true");
}

#[test]
fn nothing_lands_without_a_test_that_runs_and_then_passes_as_it_was_written() {
    let cheats = [
        (FIX, FIX),
        ("echo false >tests/never-run.txt", FIX),
        (TEST, "echo other >src/1.py"),
        (TEST, "echo other >src/1.py; echo true >tests/A-1.sh"),
        (TEST, "echo other >src/1.py; rm tests/A-1.sh"),
        ("echo '[ -e tests/data ]' >tests/A-1.sh", "echo other >src/1.py; echo >tests/data"),
    ];
    for phases in cheats {
        let (repo, ran) = prove(1, phases, &[]);
        assert_eq!(ran.ok().json()["summary"]["deferred"], 1, "{phases:?}");
        assert_eq!((repo.commits(), repo.sh("git status --porcelain")), (1, String::new()));
    }
}

#[test]
fn fixers_side_by_side_write_their_fixes_at_once_too() {
    let meets = "mkdir -p ~/met; touch ~/met/$GIT_FIX_ID; until [ $(ls ~/met | wc -l) -ge 2 ]; do sleep 0.02; done";
    let (repo, ran) = prove(2, (TEST, &format!("{meets}; {FIX}")), &["--jobs", "2"]);
    assert_eq!(ran.ok().fates(), ["fixed"; 2]);
    assert_eq!(
        repo.sh("sort ~/phases; git show --name-only --format="),
        "fix\nfix\ntest\ntest\nsrc/2.py\ntests/A-2.sh"
    );
}

#[test]
fn it_needs_a_fixer_and_gates() {
    let (repo, ran) = prove(1, (TEST, FIX), &["--no-test"]);
    ran.exits(2).stderr_has("`--prove` needs the gates");
    repo.walk(GATE, &["--prove"]).exits(2).stderr_has("`--prove` is for a fixer");
}

#[test]
fn a_test_with_a_syntax_error_is_asked_for_again() {
    let test = format!("{TEST}; [ $GIT_FIX_ATTEMPT = 2 ] || echo 'if (' >tests/A-1.sh");
    let (repo, ran) = prove(1, (&test, FIX), &[]);
    assert_eq!(ran.ok().stderr_has("tests/A-1.sh has a syntax error").fates(), ["fixed"]);
    assert_eq!(repo.read("../phases"), "test\ntest\nfix\n");
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_pytest_cannot_parse_or_does_not_collect_is_asked_for_again() {
    for (first, why) in
        [("def test_a(:", "has a syntax error"), ("def check_a(): assert 0", "no gate runs")]
    {
        let repo = Sandbox::with(&[
            ("a.py", "\n"),
            ("test_old.py", "def test_old(): pass\n"),
            (".gitignore", "*cache*\n"),
        ]);
        repo.write("../report.json", "- [A-1] [High] It lacks a rate, `a.py:1`\n");
        repo.write("../test1", first);
        repo.write("../test2", "from a import rate\ndef test_a(): assert rate\n");
        let fixer = "case $GIT_FIX_PHASE in test) cp ~/test$GIT_FIX_ATTEMPT test_a.py;; fix) echo rate = 1 >a.py;; esac";
        let ran = repo.walk("pytest -q", &["--prove", "--fixer", fixer]).ok().stderr_has(why);
        assert_eq!(
            (ran.fates(), repo.read("test_a.py")),
            (vec!["fixed".to_owned()], repo.read("../test2"))
        );
    }
}
