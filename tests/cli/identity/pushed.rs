//! `undo` never rewinds what was pushed, also where no remote-tracking branch shows it.

use crate::sandbox::Sandbox;

/// The repository is a clone with these flags, and has one fix on `topic`.
fn cloned(flags: &str) -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.sh(&format!(
        "git commit -q --allow-empty -m second; git clone -q --bare . ../remote; rm -rf .git a.txt
        git clone -q {flags} \"file://$HOME/remote\" .; git switch -qc topic"
    ));
    repo.report(&[["a.txt", "R", "one", "ONE"]]);
    repo.walk("true", &[]).ok();
    repo
}

fn method(repo: &Sandbox) -> String {
    repo.fix(&["undo", "--json"]).ok().json()["method"].as_str().unwrap().into()
}

#[test]
fn a_fix_that_was_pushed_is_reverted() {
    let pushes = [
        ("--depth 1", "git push -q origin topic"),
        ("--single-branch", "git push -qu origin topic"),
        (
            "--single-branch",
            "git push -q origin $(git commit-tree -p HEAD -m on HEAD^{tree}):refs/heads/other",
        ),
        ("", "git tag v1; git push -q origin v1"),
        ("", "git push -qu ../remote topic"),
    ];
    for (flags, push) in pushes {
        let repo = cloned(flags);
        repo.sh(push);
        assert_eq!(method(&repo), "reverted", "{flags}: {push}");
    }
}

#[test]
fn a_fix_that_was_not_pushed_is_rewound_in_a_shallow_clone() {
    assert_eq!(method(&cloned("--depth 1")), "rewound");
}

#[test]
fn a_remote_that_cannot_be_asked_may_have_the_fix() {
    for (flags, wanted) in [("--single-branch", "reverted"), ("", "rewound")] {
        let repo = cloned(flags);
        repo.sh("rm -rf ../remote");
        assert_eq!(method(&repo), wanted);
    }
}
