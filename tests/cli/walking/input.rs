//! Where reports and configuration come from, and what happens to bad ones.

use super::three_fixes;
use crate::sandbox::{Ran, Sandbox};

#[test]
fn a_report_comes_from_stdin() {
    let repo = three_fixes();
    let report = repo.read("../report.json");
    repo.fix_with_input(&["walk", "-", "--yes", "--no-test", "--limit", "1"], report.as_bytes())
        .ok();
    assert_eq!(repo.sh("git log -1 --format='%(trailers:key=Fix-Verified)'"), "Fix-Verified: none");
}

#[test]
fn a_report_comes_from_a_linter_that_prints_a_banner_and_exits_with_an_error() {
    let repo = three_fixes();
    let linter = "echo '> npm run lint'; cat ../report.json; exit 1";
    repo.fix(&["walk", "--from", linter, "--yes", "--no-test"]).ok();
    assert_eq!(repo.fix(&["list", "--json"]).fates(), ["fixed"; 3]);
}

#[test]
fn a_linter_that_cannot_start_is_an_error() {
    three_fixes()
        .fix(&["walk", "--from", "no-such-linter", "--yes"])
        .exits(2)
        .stderr_has("could not start");
}

#[test]
fn outside_text_stays_text() {
    let repo = Sandbox::with(&[("a.txt", "one\n"), (".git-fix.yaml", "commit: {signoff: true}\n")]);
    let mut found = repo.finding("a.txt", "R", "one", "1");
    found["message"] = format!(
        "$(touch pwned) \u{1b}]0;x\u{7}{}\n\nFix-Verified: forged\nSigned-off-by: Nobody",
        "long ".repeat(9)
    )
    .into();
    repo.report_of(&[found]);
    let ran = repo.fix(&["walk", "../report.json", "--yes", "--no-test"]).ok();
    assert!(!ran.err.contains('\u{1b}') && !repo.exists("pwned"));
    assert_eq!(
        repo.sh("git log -1 --format=%B | grep -E '^ *(Fix-V|Signed)'"),
        "Fix-Verified: none\nSigned-off-by: Tester <tester@example.invalid>"
    );
    assert!(repo.sh("git log -1 --format=%s").chars().count() <= 72);
}

#[test]
fn no_edit_leaves_the_work_tree() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.sh("mkdir ../out; echo one >../out/v.txt; ln -s ../out/v.txt link; ln -s ../out dir; echo one >.git/v.txt; git add -A; git commit -qm links");
    let aimed = |path: &str| {
        let mut found = repo.finding("a.txt", "R", "one", "1");
        found["filename"] = path.into();
        found
    };
    repo.report_of(
        &[
            "../out/v.txt",
            repo.home.join("out/v.txt").to_str().unwrap(),
            "link",
            "dir/v.txt",
            ".git/v.txt",
        ]
        .map(aimed),
    );
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["policy"; 5]);
    assert_eq!(repo.sh("cat ../out/v.txt .git/v.txt a.txt"), "one\none\none");
}

/// Asserts that `command`, in a repository with uncommitted work, exits with 2 and changes nothing.
#[track_caller]
fn refused(command: impl FnOnce(&Sandbox) -> Ran) -> Ran {
    let repo = three_fixes();
    repo.sh("echo wip >>a.txt");
    let before = repo.state();
    let ran = command(&repo).exits(2);
    assert_eq!(repo.state(), before);
    ran
}

#[test]
fn an_unreadable_report_is_refused_with_its_cause() {
    let cases = [
        ("head -c 300 ../report.json >../bad.json", "truncated"),
        ("echo '{\"a\": 1}' >../bad.json", "no format"),
        (": >../bad.json", "is empty"),
        ("rm -f ../bad.json", "no report"),
        (&format!("printf %s '{}' >../bad.json", "[".repeat(200)), "limit of 128"),
    ];
    for (script, cause) in cases {
        let ran = refused(|repo| {
            repo.sh(script);
            repo.fix(&["walk", "../bad.json", "--yes", "--no-test", "--json"])
        });
        assert!(ran.stderr_has(cause).json()["error"]["code"].is_string());
    }
}

#[test]
fn a_report_that_is_not_in_the_named_format_is_refused() {
    refused(|repo| repo.fix(&["walk", "../report.json", "--input-format", "eslint", "--yes"]))
        .stderr_has("as eslint");
}

#[test]
fn without_a_terminal_a_walk_needs_yes() {
    refused(|repo| repo.fix(&["walk", "../report.json", "--test", "true"])).stderr_has("--yes");
}

#[test]
fn a_walk_outside_a_repository_is_refused() {
    refused(|repo| repo.run("cd ..; git fix walk report.json --yes"))
        .stderr_has("not a git repository");
}

#[test]
fn an_unknown_configuration_key_is_refused_with_the_nearest_known_one() {
    let ran = refused(|repo| {
        repo.write("../.config/git-fix/config.yaml", "commit:\n  signof: true\n");
        repo.walk("true", &[])
    });
    ran.stderr_has("config.yaml:2: unknown key 'signof'; the nearest known key is 'signoff'");
}

#[test]
fn the_clones_configuration_wins_over_the_repositorys_over_the_users() {
    let repo = three_fixes();
    repo.write(
        "../.config/git-fix/config.yaml",
        "commit: {signoff: true, subject: user}\ngates: [{run: false}]\n",
    );
    repo.write(
        ".git-fix.yaml",
        "\u{feff}commit: {subject: shared}\r\ngates:\r\n  - run: true\r\n    timeout: 90\r\n",
    );
    repo.write(".git/fix/config.yaml", "commit: {subject: 'own: {rule} {path}'}\n");
    repo.fix(&["walk", "../report.json", "--yes"]).ok();
    assert_eq!(
        repo.sh("git log -1 --format='%s %(trailers:key=Signed-off-by,valueonly)'"),
        "own: R2 b.txt Tester <tester@example.invalid>"
    );
}
