//! What programs and users rely on from one release to the next: the JSON, and the stored files.

use regex::Regex;
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_is_current, files_in, fixture};
use crate::walking::{NO_BAD, three_fixes};

/// Without what differs from run to run.
fn steady(repo: &Sandbox, json: &Value) -> String {
    let varying = [
        (r"\b[0-9a-f]{40}\b", "COMMIT"),
        (r"\b[0-9a-f]{7}\b", "SHORT"),
        (r"\d{4}-\d\d-\d\dT[\d:.]+Z", "TIME"),
        (r"\d{8}T\d{6}\.\d+-\d+", "STAMP"),
        (r"git-fix:[0-9a-f]+", "git-fix:KEY"),
    ];
    let text = format!("{json:#}\n").replace(repo.home.to_str().unwrap(), "HOME");
    varying.iter().fold(text, |text, (pattern, name)| {
        Regex::new(pattern).unwrap().replace_all(&text, *name).into()
    })
}

/// Keys may be added to a snapshot. Anything else breaks someone's program.
#[test]
fn the_json_of_every_command_is_as_it_was() {
    let repo = three_fixes();
    repo.write(
        "../review.md",
        "- [SEC-1] [Critical] It leaks, `a.txt:1`\n- [SEC-2] [Low] It is slow, `b.txt:1`\n",
    );
    repo.write("../threads.json", r#"[{"id": 7, "path": "b.txt", "line": 1, "diff_hunk": "@@ -0,0 +1 @@\n+three", "body": "```suggestion\n3\n```", "user": null}]"#);
    repo.write("../verdict", r#"{"status": "not_a_bug", "root_cause_layer": 3, "judgment": "unambiguous", "fix_type": "none", "fix_description": "as designed"}"#);
    repo.write("CLAUDE.md", "Count.\n");
    repo.write(
        ".git-fix.yaml",
        format!("gates: [{{name: tests, run: \"{NO_BAD} --exclude=*.yaml\"}}]"),
    );
    repo.commit_all();
    crate::lint::add_linter(&repo, "L two TWO");
    let steps = [
        ("list", "fix list ../report.json"),
        ("walk-dry-run", "fix walk ../report.json --dry-run --limit 1"),
        ("walk", "fix walk ../report.json --yes"),
        ("show", "fix show $(git fix list --format ids | sed -n 2p)"),
        ("summary", "fix summary"),
        ("undo", "fix undo"),
        ("log", "fix log"),
        ("walk-step", "fix walk ../review.md --step"),
        ("status", "fix status"),
        ("walk-abort", "fix walk --abort"),
        ("check", "fix check"),
        ("skip", "fix skip SEC-1 -m 'accepted risk'"),
        ("error", "fix show SEC-9"),
        ("recover", "fix recover"),
        ("claim", "fix claim --writer api -- a.txt"),
        ("claim-list", "fix claim --list"),
        ("publish", "echo more >>a.txt; fix publish -m More -- a.txt"),
        ("one", "echo again >>a.txt; fix one -m Again --yes"),
        ("bug", "fix bug 'it should count' --yes --fixer 'cat ../verdict'"),
        ("pass-begin", "fix pass begin --threads ../threads.json"),
        ("pass-violations", "fix pass verify"),
        ("pass-run", "fix pass run"),
        ("pass-verify", "fix pass verify"),
        ("pass-finish", "fix pass finish"),
        ("hook", "fix hook install"),
        ("init", "fix init --dry-run"),
        ("lint-dry-run", "fix lint --all --dry-run --from '~/linter a.txt'"),
        ("lint", "fix lint --all --yes --from '~/linter a.txt'"),
        ("apply-dry-run", "fix apply --dry-run -- sh -c 'echo one >b.txt'"),
        (
            "apply",
            "fix apply --yes -m Add --test '! ls bad' -- sh -c 'echo one >b.txt; echo two >bad'",
        ),
        (
            "lint-absorb",
            "git switch -qc topic; echo two >>a.txt; git commit -qm Count -- a.txt
            fix lint --absorb --yes --from '~/linter a.txt'",
        ),
    ];
    for (name, script) in steps {
        let ran = repo.run(&format!("fix() {{ git fix --json \"$@\"; }}; {script}"));
        assert_is_current(&format!("tests/fixtures/json/{name}.json"), &steady(&repo, &ran.json()));
    }
}

/// A home folder as format version 1 left it. See the README beside the fixtures.
fn stored(name: &str) -> Sandbox {
    let repo = Sandbox::unborn("");
    repo.sh("rm -r .git");
    for (path, bytes) in files_in(&fixture(&format!("stored-v1/{name}"))) {
        let path = format!("../{}", path.display()).replace("dot-git", ".git");
        let text = String::from_utf8(bytes)
            .map(|text| text.replace("@HOME@", repo.home.to_str().unwrap()).into_bytes());
        repo.write(path, text.unwrap_or_else(std::string::FromUtf8Error::into_bytes));
    }
    repo
}

#[test]
fn a_ledger_of_version_1_opens_with_its_evidence_and_can_be_undone() {
    let repo = stored("walked");
    assert_eq!(repo.fix(&["list", "--json"]).fates(), ["skipped", "fixed", "regression"]);
    repo.fix(&["show", "A-3"]).ok().stdout_has("+BAD").stdout_has("checking");
    repo.fix(&["log"]).ok().stdout_has("accepted risk").stdout_has("--no-hooks");
    repo.fix(&["undo"]).ok().stdout_has("rewound 1 commit");
    assert_eq!(repo.sh("git show HEAD:a.txt; cat notes"), "one\ntwo\nmine");
}

#[test]
fn a_skip_of_version_1_holds_for_a_finding_that_is_now_worded_differently() {
    let repo = stored("reworded");
    let listed =
        repo.fix(&["list", "review.md", "--json"]).stdout_has(r#""The name is too short""#);
    assert_eq!(listed.fates(), ["skipped", "pending"]);
    let listed = repo.fix(&["list", "scan.sarif", "--json"]).stdout_has("It flows to a sink.");
    assert_eq!(listed.fates(), ["skipped"]);
}

#[test]
fn a_report_with_a_fix_log_of_version_1_resumes_without_the_ledger() {
    let repo = stored("walked");
    repo.sh("rm -r .git/fix");
    assert_eq!(
        repo.fix(&["list", "review.md", "--json"]).fates(),
        ["skipped", "fixed", "regression"]
    );
}

#[test]
fn a_walk_that_version_1_left_in_mid_test_is_recovered() {
    let repo = stored("killed");
    assert_eq!(repo.fix(&["status", "--json"]).json()["state"], "stopped");
    repo.fix(&["recover"]).ok();
    assert_eq!(
        repo.sh("git status --porcelain; git show :b.txt; cat a.txt b.txt notes"),
        "MM b.txt\n?? notes\n?? review.md\nthree\nstaged\none\ntwo\nthree\nstaged\nunstaged\nmine"
    );
}

#[test]
fn a_commit_that_version_1_left_half_made_is_finished() {
    let repo = stored("committing");
    repo.fix(&["recover"]).ok();
    assert_eq!(repo.sh("git status --porcelain; git log --format=%s"), "more\nbase");
}

#[test]
fn a_pause_claims_and_hooks_of_version_1_still_work() {
    let repo = stored("paused");
    // A claim expires, so only its time is brought up to date.
    let claims = repo.read(".git/fix/main/claims.json");
    let now = jiff::Timestamp::now().to_string();
    repo.write(
        ".git/fix/main/claims.json",
        &*Regex::new(r"\d{4}-[\d-]+T[\d:.]+Z").unwrap().replace(&claims, now),
    );
    repo.fix(&["claim", "--list"]).ok().stdout_has("api");
    repo.sh("chmod -R +x .git/hooks*; git fix claim --release --writer api; echo edit >>a.txt; git fix walk --continue; git fix walk --abort");
    assert_eq!(repo.commits(), 2);
    repo.run("echo x >>b.txt; git commit -qm m -- b.txt").exits(1).stderr_has("git fix publish");
    repo.sh("git fix hook uninstall; git commit -qm m -- b.txt; test -f ../earlier-ran");
}

#[test]
fn a_pass_of_version_1_is_verified_and_exported_as_before() {
    let repo = stored("pass");
    repo.fix(&["pass", "export", "../again.json"]).ok();
    let read = |file| {
        Value::Object(
            serde_json::from_str::<serde_json::Map<_, _>>(&repo.read(file))
                .unwrap()
                .into_iter()
                .filter(|(key, _)| key != "pack")
                .collect(),
        )
    };
    assert_eq!(read("../again.json"), read("../export.json"));
    repo.fix(&["pass", "finish"]).ok().stdout_has("Applied the suggestion.");
}
