//! Which commands of a gate are given a runner's flags. The programs are stand-ins.

use super::{one_fix, tested};

/// What the stand-ins were given at the baseline, without the names of our files.
fn arguments(gate: &str) -> String {
    let repo = one_fix();
    for tool in ["npx", "npm", "uv", "mocha", "cargo"] {
        repo.script(
            &format!("../bin/{tool}"),
            "grep -q after ~/repo/a.txt || echo \"${0##*/}\" \"$@\" >>~/given",
        );
    }
    repo.write("package.json", r#"{"scripts": {"test": "mocha && eslint $(ls a.txt)"}}"#);
    repo.write("web/package.json", r#"{"scripts": {"test": "nyc mocha $(ls)"}}"#);
    repo.commit_all();
    repo.write("../gate", gate);
    repo.sh("PATH=~/bin:$PATH git fix walk ../report.json --yes --test \"$(cat ../gate)\" >&2; sed 's|=/[^ ]*||g' ~/given")
}

#[test]
fn a_runner_is_found_behind_a_launcher() {
    let wanted = "uv run --with x pytest --junitxml --maxfail=0";
    assert_eq!(arguments("A=1 uv run --with x pytest"), wanted);
}

#[test]
fn an_argument_with_a_runners_name_is_no_runner() {
    for gate in ["npx eslint jest.config.js jest", "uv pip install pytest"] {
        assert_eq!(arguments(gate), gate);
    }
}

#[test]
fn flags_go_before_those_of_the_test_binary() {
    assert_eq!(arguments("cargo test -q -- a 2>&1"), "cargo test --no-fail-fast -- a");
}

#[test]
fn a_runner_whose_output_is_piped_keeps_its_form() {
    assert_eq!(arguments("mocha a | cat"), "mocha a");
}

#[test]
fn a_script_gets_flags_only_if_its_last_command_is_a_runner() {
    let wanted = "npm test -- --reporter tap --no-bail\nnpm test";
    assert_eq!(arguments("(cd web && npm test)\nnpm test"), wanted);
}

#[test]
fn a_script_is_looked_up_in_the_folder_that_the_manager_is_given() {
    assert_eq!(
        arguments("npm --prefix web test"),
        "npm --prefix web test -- --reporter tap --no-bail"
    );
}

#[test]
fn a_gate_that_stops_at_a_known_failure_gives_partial() {
    for (gate, says) in [
        ("../mocha && true", ""),
        ("set -e; ../mocha; true", ""),
        ("../mocha", "!! stopping after 1 failures !!"),
    ] {
        let repo = one_fix();
        repo.script("../mocha", &format!("printf 'ok 1 a\\nnot ok 2 b\\n{says}\\n'; false"));
        repo.walk(gate, &[]).ok().stderr_has("may stop at that failure");
        assert_eq!(tested(&repo), format!("Fix-Verified: partial\nFix-Set-Aside: {gate}"));
    }
}
