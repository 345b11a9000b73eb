//! The recorded output of real runners, with one thing changed by the fix.

use super::{note, one_fix};
use crate::sandbox::fixture;

/// A red suite that replays a real runner's output, with one replacement once the file is fixed.
/// Gives the fix's note, or `None` if it landed.
fn replay(report: &str, old: &str, new: &str) -> Option<String> {
    let repo = one_fix();
    let output = std::fs::read_to_string(fixture("test-results").join(report)).unwrap();
    assert!(output.contains(old), "{report} has no {old}");
    repo.write("../before", &output);
    repo.write("../after", output.replacen(old, new, 1));
    let redirect = if report.ends_with(".xml") || report.ends_with(".json") {
        ">\"$GIT_FIX_RESULTS\""
    } else {
        ""
    };
    note(&repo, repo.walk(&format!("cat ../$(cat a.txt) {redirect}; exit 1"), &[]))
}

#[test]
fn a_suite_with_known_failures_still_guards_every_passing_test() {
    let go_pass = r#""Action":"pass","Package":"example.com/till/till","Test":"TestAdds","#;
    let cases = [
        (
            "cargo-test-text/report.txt",
            "test tests::adds ... ok",
            "test tests::adds ... FAILED",
            "broke till: tests::adds",
        ),
        (
            "cargo-test-text/report-stdout-only.txt",
            "test tests::adds ... ok",
            "test tests::adds ... ignored",
            "no longer runs tests::adds",
        ),
        ("node-tap/report.tap", "    ok 1 - adds", "    not ok 1 - adds", "broke coins > adds"),
        ("node-tap/report.tap", "ok 2 - adds", "ok 2 - adds # SKIP", "no longer runs adds"),
        ("node-tap/report.xml", "name=\"adds\"", "name=\"other\"", "no longer runs adds"),
        (
            "go-test-json/report.jsonl",
            go_pass,
            &go_pass.replace("pass", "fail"),
            "broke example.com/till/till.TestAdds",
        ),
        (
            "pytest-junit/report.xml",
            r#"test_adds" time="0.000" />"#,
            r#"test_adds"><failure/></testcase>"#,
            "broke tests.test_till::test_adds",
        ),
        ("nextest-junit/report.xml", "tests::refuses", "tests::other", "tests::refuses"),
    ];
    for (report, old, new, note) in cases {
        assert!(
            replay(report, old, new).is_some_and(|said| said.ends_with(note)),
            "{report}: {note}"
        );
        assert_eq!(replay(report, old, old), None, "{report}");
    }
}

#[test]
fn a_moved_doctest_is_no_regression() {
    assert_eq!(replay("cargo-test-text/report.txt", "add (line 1)", "add (line 2)"), None);
}

#[test]
fn a_line_that_a_test_prints_is_not_taken_for_a_result() {
    assert_eq!(
        replay("cargo-test-text/report.txt", "test decoy ... ok", "test decoy ... FAILED"),
        None
    );
}

#[test]
fn a_test_binary_with_a_new_hash_is_no_regression() {
    assert_eq!(
        replay("cargo-test-text/report.txt", "till-08a90677e73daa2f", "till-0000000000000000"),
        None
    );
}

#[track_caller]
fn assert_regression(report: &str, old: &str, new: &str, wanted: &str) {
    assert_eq!(replay(report, old, new).as_deref(), Some(wanted));
    assert_eq!(replay(report, old, old), None);
}

#[test]
fn vitests_subtests_belong_to_the_parent_before_them() {
    let wanted = "broke till.test.mjs > coins > adds";
    assert_regression("vitest/report.tap", "    ok 1 - adds", "    not ok 1 - adds", wanted);
}

#[test]
fn a_new_passing_file_of_vitests_is_no_regression() {
    let file = "ok 2 - cash.test.mjs # time=1ms {\n    1..1\n    ok 1 - counts\n}\nok 2 - drawer";
    assert_eq!(replay("vitest/report.tap", "ok 2 - drawer", file), None);
}

#[test]
fn tapes_assertions_are_named_by_their_test() {
    let wanted = "broke inner > should be strictly equal";
    assert_regression("tape/report.tap", "ok 5 should", "not ok 5 should", wanted);
}

#[test]
fn mochas_results_are_read() {
    assert_regression("mocha/report.tap", "ok 1 coins", "not ok 1 coins", "broke coins adds");
}

#[test]
fn mochas_error_message_is_not_taken_for_a_result() {
    assert_eq!(replay("mocha/report.tap", "  ok 7 decoy", "  not ok 7 decoy"), None);
}

#[test]
fn a_test_that_fails_all_its_reruns_is_a_regression() {
    let case = r#"<testcase classname="test_a" name="test_ok""#;
    let tries = format!("{case}/>{case}/>{case}><failure/></testcase><testcase name=\"other\"");
    assert_regression("pytest-reruns/report.xml", case, &tries, "broke test_a::test_ok");
}

#[test]
fn a_test_that_needs_no_rerun_any_more_is_no_regression() {
    let rerun = r#"<testcase classname="test_a" name="test_flaky""#;
    assert_eq!(replay("pytest-reruns/report.xml", rerun, "<ignored"), None);
}

#[test]
fn a_test_that_becomes_a_jest_todo_is_a_regression() {
    let passing =
        "tests=\"3\">\n    <testcase classname=\"coins adds\" name=\"coins adds\" time=\"0.003\"";
    let todo = passing.replace("\"3\"", "\"2\"").replace("0.003", "0");
    assert_regression("jest/report.xml", passing, &todo, "no longer runs coins adds");
}

#[test]
fn a_jest_test_that_takes_no_time_is_not_taken_for_a_todo() {
    assert_eq!(replay("jest/report.xml", "time=\"0.003\"", "time=\"0\""), None);
}

#[test]
fn a_go_package_without_tests_that_stops_building_is_a_regression() {
    let failed = "{\"ImportPath\":\"example.com/till/app\",\"Action\":\"build-fail\"}\n{";
    let wanted = "broke the build of example.com/till/app";
    assert_regression("go-test-json/report.jsonl", "{", failed, wanted);
}

#[test]
fn cargos_colours_and_a_tests_own_output_hide_no_result() {
    let wanted = "no longer runs rs: prints";
    assert_regression("cargo-test-colour/report.txt", "test prints ... hello ", "", wanted);
}

#[test]
fn a_cargo_test_that_prints_ok_and_fails_is_a_regression() {
    let list = "    prints_ok_and_fails\n";
    let longer = format!("{list}    prints_line\n");
    assert_regression("cargo-test-colour/report.txt", list, &longer, "broke rs: prints_line");
}

#[test]
fn results_in_nested_folders_are_read() {
    let repo = one_fix();
    let gate = r#"mkdir -p "$GIT_FIX_RESULTS/a/b"; cd "$GIT_FIX_RESULTS"
        echo '<testsuite><testcase name="top"/></testsuite>' >top.xml
        if grep -q after ~/repo/a.txt; then why='<failure/>'; fi
        echo "<testsuite><testcase name=\"deep\">$why</testcase></testsuite>" >a/b/deep.xml; false"#;
    assert_eq!(note(&repo, repo.walk(gate, &[])).unwrap(), "broke deep");
}

#[test]
fn a_tests_own_output_hides_no_result_of_tapes() {
    for printed in ["running 2 tests\n", ".."] {
        let wanted = "broke coins > adds";
        assert_regression(
            "tape/report.tap",
            "ok 3 adds",
            &format!("{printed}not ok 3 adds"),
            wanted,
        );
        assert_eq!(replay("tape/report.tap", "ok 3 adds", &format!("{printed}ok 3 adds")), None);
    }
}

#[test]
fn a_stray_ok_is_no_result() {
    one_fix().walk("echo ok 200; false", &[]).exits(1).stderr_has("set aside");
}

#[test]
fn a_crash_in_tapes_last_test_is_a_regression() {
    assert_regression("tape/report.tap", "1..6", "Error: x", "no longer runs to its end");
}

#[test]
fn an_error_that_vitest_puts_down_to_no_test_is_a_regression() {
    let caught = "Vitest caught 1 unhandled error during the test run.\nTAP";
    assert_regression("vitest/report.tap", "TAP", caught, "broke the run, with an unhandled error");
}
