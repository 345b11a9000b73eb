use serde_json::json;

use super::{FIRST, threads};
use crate::reviews::project;
use crate::sandbox::Sandbox;

const COMMIT: &str = "git add -A; git commit -qsm 'fix: a thing'";

fn begun() -> Sandbox {
    let repo = project();
    repo.write("CODEOWNERS", "* @owner\n");
    repo.commit_all();
    repo.fix(&[
        "pass",
        "begin",
        "--threads",
        &threads("graphql.json"),
        "--manifest",
        "manifest.json",
    ])
    .ok();
    repo.sh("mkdir -p .git/info; echo manifest.json >.git/info/exclude");
    repo
}

fn codes(repo: &Sandbox, flags: &[&str]) -> String {
    let ran = repo.fix(&[&["pass", "verify", "--json"], flags].concat());
    let codes: Vec<_> = ran.json()["violations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| found["code"].as_str().unwrap().to_owned())
        .collect();
    ran.exits(i32::from(!codes.is_empty()));
    codes.join(" ")
}

#[test]
fn each_fault_of_the_commit_is_a_violation() {
    let faults = [
        (format!("echo x >new; {COMMIT}"), ""),
        (":".into(), "no-commit"),
        (format!("echo x >new; {COMMIT}; echo y >new; {COMMIT}"), "many-commits"),
        (
            format!("git commit -q --amend --allow-empty -m other; echo x >new; {COMMIT}"),
            "rewritten",
        ),
        (format!("git reset -q --soft HEAD~; echo x >new; {COMMIT}"), "rewritten"),
        (format!("{COMMIT} --allow-empty"), "empty-commit"),
        (
            "echo x >new; git add new; git reset -q $(git commit-tree -p HEAD -p HEAD~ -m 'fix: m' -m 'Signed-off-by: T' $(git write-tree))".into(),
            "merge-commit",
        ),
        (format!("git switch -qc other; echo x >new; {COMMIT}"), "wrong-branch"),
        (format!("echo x >new; {COMMIT}; echo y >new"), "dirty-tree"),
        (format!("git add -f manifest.json; {COMMIT}"), "manifest-committed"),
        (format!("git mv CODEOWNERS owners; {COMMIT}"), "forbidden-change"),
        (format!("ln -s /etc/hosts link; {COMMIT}"), "forbidden-change"),
        (format!("echo 'x  # type: ignore' >a.py; {COMMIT}"), "forbidden-change"),
        (format!("echo '@unittest.skip' >>tests/test_parcel.py; {COMMIT}"), "forbidden-change"),
        ("echo x >new; git add new; git commit -qm 'Fixed it'".into(), "bad-subject no-signoff"),
        (
            format!("echo x >new; git add new; git commit -qsm 'fix: {}'", "x".repeat(46)),
            "bad-subject",
        ),
    ];
    for (script, wanted) in faults {
        let repo = begun();
        repo.write(
            "manifest.json",
            json!({"status": "done", "threads": [{"id": FIRST, "reply": "Done."}]}).to_string(),
        );
        repo.sh(&script);
        assert_eq!(codes(&repo, &[]), wanted, "{script}");
    }
}

#[test]
fn a_pass_that_has_only_begun_lacks_a_commit_and_a_manifest() {
    assert_eq!(codes(&begun(), &[]), "no-commit no-manifest");
}

#[test]
fn each_fault_of_the_manifest_is_a_violation() {
    let repo = begun();
    let reply = |id: &str, reply: &str| json!({"id": id, "reply": reply});
    let faults = [
        (json!({"status": "answered", "threads": [reply(FIRST, &"🎉".repeat(500))]}), ""),
        (json!({"status": "answered", "threads": [reply(FIRST, &"🎉".repeat(501))]}), "bad-reply"),
        (json!({"status": "answered", "threads": [reply(FIRST, "")]}), "bad-reply"),
        (
            json!({"status": "answered", "threads": [reply(&FIRST.to_lowercase(), "x")]}),
            "unknown-thread",
        ),
        (
            json!({"status": "answered", "threads": [reply("PRRT_kwDOExample42T05", "resolved")]}),
            "unknown-thread",
        ),
        (
            json!({"status": "answered", "threads": [reply(FIRST, "x"), reply(FIRST, "y")]}),
            "repeated-thread",
        ),
        (json!({"status": "answered"}), "no-threads"),
        (
            json!({"status": "blocked", "threads": [reply(FIRST, "x")]}),
            "no-reason blocked-with-threads",
        ),
        (json!({"status": "finished"}), "no-commit bad-manifest"),
    ];
    for (manifest, wanted) in faults {
        repo.write("manifest.json", manifest.to_string());
        assert_eq!(codes(&repo, &[]), wanted, "{manifest}");
    }
}

#[test]
fn a_blocked_pass_may_have_no_commit() {
    let repo = begun();
    repo.sh(&format!("git fix pass block -m 'needs a decision'; echo x >new; {COMMIT}"));
    assert_eq!(codes(&repo, &[]), "unexpected-commit");
}

#[test]
fn replies_that_would_read_badly_only_warn() {
    let repo = begun();
    repo.sh("git remote add origin https://github.com/example/parcel.git");
    let link = format!(
        "https://github.com/example/parcel/blob/{}/CODEOWNERS",
        repo.sh("git rev-parse HEAD")
    );
    let replies = [
        (format!("See `rates.py`:\n\n{link}#L1"), ""),
        ("It is wrapped\nby hand".into(), "hard-wrapped"),
        ("One. Two. Three.".into(), "two sentences"),
        ("See rates.py".into(), "bare file name"),
        (format!("See {link}#L1"), "a line of its own"),
        (format!("{link}#L1-L9"), "lines that exist"),
        (format!("{}#L1", link.replace("parcel", "other")), "this repository"),
        ("https://github.com/example/parcel/blob/main/a.md#L1".into(), "a full sha"),
        ("https://github.com/example/parcel/blob/main/a.md#L1".into(), "?plain=1"),
    ];
    for (reply, warning) in replies {
        repo.fix(&["pass", "answer", FIRST, "-m", &reply]).ok();
        assert_eq!(
            repo.fix(&["pass", "verify"]).ok().stderr_has(warning).err.is_empty(),
            warning.is_empty(),
            "{reply}"
        );
    }
}

/// An open pass with the guard installed, one thread answered, and the untracked file `new`.
fn guarded() -> Sandbox {
    let repo = begun();
    repo.sh(&format!("git fix hook install; git fix pass answer {FIRST} -m Done.; echo x >new"));
    repo
}

/// `guarded`, with the pass's commit made and `new` edited again.
fn committed() -> Sandbox {
    let repo = guarded();
    repo.sh("git fix publish -s -m 'fix: x' -- new; echo y >new");
    repo
}

#[test]
fn an_open_pass_refuses_a_commit_of_a_protected_file() {
    let repo = guarded();
    repo.sh("echo y >>CODEOWNERS");
    for commit in ["git commit --no-verify", "git fix publish"] {
        repo.run(&format!("{commit} -m 'fix: x' -- CODEOWNERS"))
            .exits(1)
            .stderr_has("may not change CODEOWNERS");
    }
    assert_eq!(repo.commits(), 2);
}

#[test]
fn an_open_pass_refuses_to_amend_an_earlier_commit() {
    guarded()
        .run("git fix publish --amend --no-edit -- new")
        .exits(1)
        .stderr_has("not this pass's own");
}

#[test]
fn an_open_pass_refuses_a_second_commit() {
    let repo = committed();
    for commit in ["git commit --no-verify", "git fix publish"] {
        repo.run(&format!("{commit} -m 'fix: y' -- new"))
            .exits(1)
            .stderr_has("git fix publish --amend");
    }
    assert_eq!(repo.commits(), 3);
}

#[test]
fn an_open_pass_allows_its_own_commit_to_be_amended() {
    let repo = committed();
    repo.fix(&["publish", "--amend", "--no-edit", "--", "new"]).ok();
    repo.fix(&["pass", "verify"]).ok();
    assert_eq!(repo.commits(), 3);
}

#[test]
fn an_aborted_pass_no_longer_limits_commits() {
    let repo = committed();
    repo.sh("git fix pass abort; git commit -qm free -- new");
    assert_eq!(repo.commits(), 4);
}

#[test]
fn begin_needs_a_clean_tree() {
    project().run("echo x >new; git fix pass begin").exits(1).stderr_has("clean tree");
}

#[test]
fn begin_needs_a_branch() {
    project()
        .run("git checkout -q --detach; git fix pass begin")
        .exits(1)
        .stderr_has("needs a branch");
}

#[test]
fn a_finished_pass_is_no_longer_open() {
    let repo = project();
    repo.sh(&format!("git fix pass begin; echo x >new; {COMMIT}; git fix pass finish"));
    repo.fix(&["pass", "verify"]).exits(1).stderr_has("no pass is open");
}

#[test]
fn without_stored_state_the_rules_come_from_a_ref_that_the_pass_cannot_change() {
    let repo = project();
    repo.sh("git branch target; echo 'pass: {signoff: false}' >.git-fix.yaml; git add -A; git commit -qm loosen; echo x >new; git add new; git commit -qm 'fix: x'");
    let flags = ["--start", "HEAD~", "--expect-branch", "main"];
    assert_eq!(codes(&repo, &flags), "");
    assert_eq!(codes(&repo, &[&flags[..], &["--policy-from", "target"]].concat()), "no-signoff");
}
