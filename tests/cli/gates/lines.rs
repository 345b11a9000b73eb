//! Gates of several lines.

use super::{note, one_fix};

fn verdict(gate: &str) -> Option<String> {
    let repo = one_fix();
    note(&repo, repo.walk(gate, &[]))
}

#[test]
fn a_failing_line_fails_the_gate_whatever_its_form() {
    let forms = [
        "grep -q before a.txt",
        "! grep -q after a.txt",
        "grep -q before a.txt && true",
        "grep -q before \\\n  a.txt # the fix",
        "for f in a.txt b.txt; do\n  grep -qv after $f\n  true\ndone",
        "for f in a.txt b.txt; do # both\n  ! grep after $f\ndone",
        "check() {\n  grep -q before a.txt\n  echo done\n}\ncheck",
        "case 1 in\n1)\n  grep -q before a.txt && echo fine;\n  true ;;\nesac",
        "sh <<END\ngrep -q before a.txt\nEND",
    ];
    for form in forms {
        assert!(verdict(&format!("{form}\n\n# then\ntrue")).is_some(), "{form}");
        assert!(verdict(&format!("true\n{form}\nexit 0")).is_some(), "{form}");
    }
}

#[test]
fn the_lines_share_a_shell() {
    let gate = "up() {\n  cd ..\n}\nup\nword='a\nb'\nif [ -d repo ]\nthen\n  true\nelse\n  false\nfi\n\
        cat <<E |\n$word\nE\ngrep -q b\ntest -e report.json";
    assert_eq!(verdict(gate), None);
}

#[test]
fn a_line_after_a_suite_with_a_known_failure_still_guards() {
    let gate = "printf 'ok 1 - good\\nnot ok 2 - known\\n'; false\ngrep -q before a.txt";
    assert!(verdict(gate).unwrap().ends_with("fails at its line 2"));
}

#[test]
fn a_gate_that_is_set_aside_says_which_line_failed() {
    let repo = one_fix();
    repo.walk("true\n(exit 3)\ntrue", &[]).exits(1).stderr_has("exited with 3 at its line 2");
    assert_eq!(repo.commits(), 1);
}

#[test]
fn a_status_that_the_script_uses_is_no_failure() {
    let gate = "has() {\n  grep -q $1 a.txt\n}\nif has nothing\nthen false\nfi\nfalse\nstatus=$?\n\
        while false\ndo :\ndone\n[ $status = 1 ] &&  # so\n  true";
    assert_eq!(verdict(gate), None);
}

#[test]
fn a_line_that_cannot_start_is_an_error_beside_a_known_failure_too() {
    let gate = "printf 'ok 1 - good\\nnot ok 2 - known\\n'; false\nno-such-command\ntrue";
    one_fix().walk(gate, &[]).exits(2).stderr_has("could not start");
}
