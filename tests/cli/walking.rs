//! The walk: its commits, its queue, its hooks and its refusals.

use serde_json::json;

use crate::sandbox::Sandbox;

pub const NO_BAD: &str = "! grep -rq BAD --exclude-dir=.git .";

/// Three fixes, of which the second fails `NO_BAD`.
pub fn three_fixes() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", "one\ntwo\n"), ("b.txt", "three\n")]);
    repo.report(&[
        ["a.txt", "R1", "one", "ONE"],
        ["a.txt", "R1", "two", "BAD"],
        ["b.txt", "R2", "three", "THREE"],
    ]);
    repo
}

#[test]
fn each_fix_is_one_commit_and_only_the_bad_one_is_rolled_back() {
    let repo = three_fixes();
    let ran = repo.walk(&format!("echo checking; {NO_BAD}"), &[]).ok();
    assert_eq!(ran.fates(), ["fixed", "regression", "fixed"]);
    assert_eq!(
        ran.json()["summary"],
        json!({"fixed": 2, "skipped": 0, "deferred": 1, "pending": 0, "test_runs": 4})
    );
    assert_eq!(
        repo.sh("cat a.txt b.txt; git status --porcelain; git diff-files"),
        "ONE\ntwo\nTHREE"
    );
    assert_eq!(
        repo.sh("git log -2 --format=%s --name-only"),
        "fix(ruff): R2 — Replace three\n\nb.txt\nfix(ruff): R1 — Replace one\n\na.txt"
    );
    let found = &ran.json()["findings"];
    assert_eq!(
        repo.sh("git log -1 --format='%(trailers)'"),
        format!("Fix-Id: {}\nFix-Verified: each", found[2]["id"].as_str().unwrap())
    );
    assert_eq!(found[2]["commit"], repo.sh("git rev-parse HEAD"));
    repo.fix(&["show", found[1]["id"].as_str().unwrap()])
        .ok()
        .stdout_has("+BAD")
        .stdout_has("checking");
}

#[test]
fn the_demo_keeps_the_good_fixes_and_the_half_staged_work() {
    let repo = Sandbox::unborn("");
    repo.fix(&["demo", "../demo"]).ok().stderr_has("broke adds up a basket");
    let state = repo.sh("cd ../demo; sh test.sh >/dev/null; git rev-list --count HEAD; git status --short; git diff --cached | tail -1; git diff | tail -1");
    assert_eq!(
        state,
        "4\nMM shop.sh\n?? ideas.txt\n?? report.sarif\n+closes=17\n+closed_on=sunday"
    );
    repo.fix(&["demo", "../demo"]).exits(2).stderr_has("not an empty folder");
}

#[test]
fn a_second_walk_carries_on_and_a_reset_reopens() {
    let repo = three_fixes();
    assert_eq!(repo.walk("true", &["--limit", "1"]).ok().fates(), ["fixed", "pending", "pending"]);
    assert_eq!(repo.walk("true", &[]).ok().stderr_has("1 already settled").fates(), ["fixed"; 3]);
    assert_eq!(repo.commits(), 4);
    repo.sh("git reset -q --hard HEAD~; git commit -q --amend --no-edit --date=2001-01-01T00:00");
    assert_eq!(repo.fix(&["list", "--json"]).fates(), ["fixed", "fixed", "pending"]);
}

#[test]
fn the_queue_is_by_severity_file_and_line_and_filters_narrow_it() {
    let repo = Sandbox::with(&[("a.txt", "one\ntwo\n"), ("sub/b.txt", "three\n")]);
    let mut mild = repo.finding("a.txt", "W1", "one", "1");
    mild["severity"] = "warning".into();
    repo.report_of(&[
        mild,
        repo.finding("sub/b.txt", "E2", "three", "3"),
        repo.finding("a.txt", "E1", "two", "2"),
    ]);
    let rules = |flags: &str| {
        let listed = repo.run(&format!("git fix list ../report.json --json {flags}")).ok().json();
        listed["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|found| found["rule"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let wanted = [
        ("", "E1 E2 W1"),
        ("--severity high", "E1 E2"),
        ("--exclude-severity high", "W1"),
        ("--rule 'E*' --exclude-rule E1", "E2"),
        ("--path sub", "E2"),
        ("--exclude-path '*/b.txt'", "E1 W1"),
        ("--limit 1", "E1"),
    ];
    for (flags, rules_wanted) in wanted {
        assert_eq!(rules(flags), rules_wanted, "{flags}");
    }
    assert!(!repo.exists(".git/fix"), "list writes nothing");
    let id = repo.fix(&["list", "../report.json", "--json"]).json()["findings"][2]["id"].clone();
    repo.walk("true", &["--id", id.as_str().unwrap()]).ok();
    assert_eq!(repo.read("a.txt"), "1\ntwo\n");
}

#[test]
fn unsafe_suggestions_wait_for_their_flag() {
    let repo = Sandbox::with(&[("a.txt", "one\ntwo\n")]);
    let (mut risky, mut bare) =
        (repo.finding("a.txt", "R", "one", "1"), repo.finding("a.txt", "R", "two", "2"));
    (risky["fix"]["applicability"], bare["fix"]) = ("unsafe".into(), json!(null));
    repo.report_of(&[risky, bare]);
    assert_eq!(repo.walk("true", &[]).ok().stderr_has("--unsafe").fates(), ["pending", "pending"]);
    assert_eq!(repo.walk("true", &["--unsafe"]).ok().fates(), ["fixed", "pending"]);
}

#[test]
fn a_dry_run_shows_the_diffs_and_changes_nothing() {
    let repo = three_fixes();
    let before = repo.state();
    repo.fix(&["walk", "../report.json", "--dry-run", "--test", "touch ran"])
        .ok()
        .stdout_has(" ONE\n-two\n+BAD\n");
    assert_eq!(repo.state(), before);
    assert!(!repo.exists(".git/fix"));
}

#[test]
fn reports_come_from_stdin_and_from_a_linter_that_exits_with_an_error() {
    let repo = three_fixes();
    repo.fix_with_input(
        &["walk", "-", "--yes", "--no-test", "--limit", "1"],
        repo.read("../report.json").as_bytes(),
    )
    .ok();
    assert_eq!(repo.sh("git log -1 --format='%(trailers:key=Fix-Verified)'"), "Fix-Verified: none");
    repo.fix(&[
        "walk",
        "--from",
        "echo '> npm run lint'; cat ../report.json; exit 1",
        "--yes",
        "--no-test",
    ])
    .ok();
    assert_eq!(repo.fix(&["list", "--json"]).fates(), ["fixed"; 3]);
    repo.fix(&["walk", "--from", "no-such-linter", "--yes"]).exits(2).stderr_has("could not start");
}

#[test]
fn a_failing_group_loses_only_its_bad_fixes() {
    let repo = Sandbox::with(&[("a.txt", "a\nb\nc\nd\ne\n"), ("z.txt", "z\n")]);
    repo.report(&[
        ["a.txt", "R", "a", "A"],
        ["a.txt", "R", "b", "BAD"],
        ["a.txt", "R", "c", "C"],
        ["a.txt", "S", "d", "D"],
        ["a.txt", "R", "e", "BAD"],
        ["z.txt", "R", "z", "Z"],
    ]);
    assert_eq!(
        repo.walk(NO_BAD, &["--group", "rule"]).ok().fates(),
        ["fixed", "regression", "fixed", "fixed", "regression", "fixed"]
    );
    assert_eq!(
        repo.sh("git log -2 --format=%s"),
        "fix(ruff): S — Replace d\nfix(ruff): R — 3 findings"
    );
    assert_eq!(
        repo.sh("git log -1 --format=%B HEAD~ | grep -c ^Fix-Id; cat a.txt z.txt | tr -d '\n'"),
        "3\nAbCDeZ"
    );
    repo.sh("git reset -q --hard HEAD~2");
    repo.walk(NO_BAD, &["--group", "file"]).ok();
    assert_eq!(
        repo.sh("git log -2 --format=%s"),
        "fix(ruff): R — Replace z\nfix(ruff): a.txt — 3 findings"
    );
}

#[test]
fn the_formatter_runs_on_the_touched_files_before_the_gates() {
    let repo = Sandbox::with(&[
        ("a b.txt", "x  =  1\ny  =  2\n"),
        ("other.txt", "z  =  3\n"),
        (".git-fix.yaml", "format: sh ../squeeze\n"),
    ]);
    repo.write("../squeeze", r#"for f; do tr -s ' ' <"$f" >../tmp; cat ../tmp >"$f"; done"#);
    repo.report(&[["a b.txt", "R", "1", "10"], ["a b.txt", "R", "2", "20"]]);
    assert_eq!(repo.walk("! grep -q '  10' 'a b.txt'", &[]).ok().fates(), ["fixed"; 2]);
    assert_eq!(
        repo.sh("git show 'HEAD:a b.txt' HEAD:other.txt; git status --porcelain"),
        "x = 10\ny = 20\nz  =  3"
    );
}

#[test]
fn hooks_run_for_each_commit_and_what_they_reformat_is_tested() {
    let repo = three_fixes();
    repo.hook("pre-commit", "if grep -q THREE b.txt; then echo tidy >b.txt; git add b.txt; fi");
    repo.hook("commit-msg", "echo 'Change-Id: I1' >>\"$1\"");
    repo.hook("post-commit", "git rev-parse HEAD >>../seen");
    repo.walk(&format!("cat b.txt >>../tested; {NO_BAD}"), &[]).ok();
    assert_eq!(
        repo.sh("git show HEAD:b.txt; tail -1 ../tested; git status --porcelain"),
        "tidy\ntidy"
    );
    assert_eq!(repo.sh("git log --format=%B | grep -c Change-Id"), "2");
    assert_eq!(repo.sh("cat ../seen"), repo.sh("git rev-list --reverse -2 HEAD"));
}

#[test]
fn a_hook_that_rejects_a_fix_leaves_it_open_with_its_diff() {
    let repo = three_fixes();
    repo.hook(
        "pre-commit",
        "if git diff --cached | grep -q '^+BAD'; then echo 'no BAD here'; exit 1; fi",
    );
    let ran = repo.walk("true", &[]).ok().stderr_has("no BAD here");
    assert_eq!(ran.fates(), ["fixed", "pending", "fixed"]);
    repo.fix(&["show", ran.json()["findings"][1]["id"].as_str().unwrap()])
        .stdout_has("+BAD")
        .stdout_has("no BAD here");
    assert_eq!(repo.sh("git status --porcelain"), "");
}

#[test]
fn a_lint_hook_stops_the_walk_once_with_the_ways_out() {
    let repo = Sandbox::with(&[("a.txt", "lint1\nlint2\nlint3\nlint4\n")]);
    repo.report(&["lint1", "lint2", "lint3", "lint4"].map(|old| ["a.txt", "R", old, "clean"]));
    repo.hook("pre-commit", "echo >>../calls; for f in $(git diff --cached --name-only); do ! grep lint $f || exit 1; done");
    let before = repo.state();
    repo.walk("true", &[])
        .exits(1)
        .stderr_has("even without the fix")
        .stderr_has("--group file")
        .stderr_has("--no-hooks");
    assert_eq!((repo.state(), repo.read("../calls").len()), (before, 2));
    repo.walk("true", &["--no-hooks", "--limit", "1"]).ok();
    repo.fix(&["log"]).stdout_has("--no-hooks");
    assert_eq!(repo.walk("true", &["--group", "file"]).ok().fates(), ["fixed"; 4]);
    assert_eq!(repo.commits(), 3);
}

#[test]
fn the_report_and_the_configuration_stay_in_place_and_out_of_commits() {
    let repo = three_fixes();
    repo.sh("mv ../report.json .; echo 'gates: [{run: test -f report.json -a -f .git-fix.yaml -a ! -f notes}]' >.git-fix.yaml; echo x >notes");
    repo.fix(&["walk", "report.json", "--yes"])
        .ok()
        .stderr_has("setting aside your uncommitted work (1 file)");
    assert_eq!(
        repo.sh("git ls-files; git status --porcelain"),
        "a.txt\nb.txt\n?? .git-fix.yaml\n?? notes\n?? report.json"
    );
    assert_eq!(repo.commits(), 4);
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

#[test]
fn bad_input_names_its_cause_and_changes_nothing() {
    let repo = three_fixes();
    repo.sh("echo wip >>a.txt; head -c 300 ../report.json >../cut.json; echo '{\"a\": 1}' >../odd.json; : >../empty.json");
    repo.write("../deep.json", "[".repeat(200));
    let before = repo.state();
    for (report, cause) in [
        ("cut", "truncated"),
        ("odd", "no format"),
        ("empty", "is empty"),
        ("none", "no report"),
        ("deep", "limit of 128"),
    ] {
        let ran = repo
            .fix(&["walk", &format!("../{report}.json"), "--yes", "--no-test", "--json"])
            .exits(2)
            .stderr_has(cause);
        assert!(ran.json()["error"]["code"].is_string());
    }
    repo.fix(&["walk", "../report.json", "--input-format", "eslint", "--yes"])
        .exits(2)
        .stderr_has("as eslint");
    repo.fix(&["walk", "../report.json", "--test", "true"]).exits(2).stderr_has("--yes");
    repo.run("cd ..; git fix walk report.json --yes").exits(2).stderr_has("not a git repository");
    repo.write("../.config/git-fix/config.yaml", "commit:\n  signof: true\n");
    repo.walk("true", &[])
        .exits(2)
        .stderr_has("config.yaml:2: unknown key 'signof'; the nearest known key is 'signoff'");
    assert_eq!(repo.state(), before);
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
