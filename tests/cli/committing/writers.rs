//! Many writers at once.

use super::status;
use crate::sandbox::Sandbox;

/// Each writer has one tracked file, and adds a new one with every second commit.
fn eight_writers_publish_25_times(prepare: &str) {
    let repo = Sandbox::unborn("");
    repo.sh(&format!("for w in 0 1 2 3 4 5 6 7; do echo 0 >w$w; done; {prepare}"));
    repo.sh("git add -A; git commit -qnm base");
    std::thread::scope(|scope| {
        for writer in 0..8 {
            let repo = &repo;
            scope.spawn(move || {
                for n in 1..=25 {
                    let file = if n % 2 == 0 { format!("w{writer}-{n}") } else { format!("w{writer}") };
                    repo.sh(&format!("export GIT_FIX_WRITER={writer}; echo {n} >>{file}; git fix claim {file}; git fix publish -m {file} -- {file}"));
                }
            });
        }
    });
    let log = repo.sh("git log --min-parents=1 --format=%s --numstat | xargs -n4");
    assert_eq!(log.lines().count(), 200);
    for line in log.lines() {
        let (subject, change) = line.split_once(' ').unwrap();
        assert_eq!(change, format!("1 0 {subject}"));
    }
    assert_eq!(status(&repo) + &repo.sh("git fix claim --list"), "");
    assert!(prepare.is_empty() || repo.read("../ran").lines().count() == 200);
}

#[test]
fn each_commit_holds_its_writers_file() {
    eight_writers_publish_25_times("");
}

#[test]
#[ignore = "needs prek"]
fn prek_hides_no_other_writers_edit() {
    eight_writers_publish_25_times(
        r#"echo 'repos: [{repo: local, hooks: [{id: count, name: count, language: system, stages: [pre-commit], entry: "sh -c \"echo >>../ran\""}]}]' >.pre-commit-config.yaml; prek install"#,
    );
}

#[test]
fn publishers_take_turns_hooks_included() {
    let repo = Sandbox::with(&[("a", "a\n")]);
    repo.hook("pre-commit", "mkdir ../busy && sleep 0.05 && [ ! -e .git/index.lock ]");
    repo.hook("post-commit", "rmdir ../busy");
    repo.sh("for f in 1 2 3 4; do touch $f; git fix publish -m $f -- $f & done; wait");
    assert_eq!(repo.commits(), 5);
}
