//! `git fix lint`, and what it shares with a first walk. Most of these tests have a stand-in linter, which
//! reads the files each time that it runs.

mod formatting;
mod history;
mod hooks;
mod projects;
mod real_runners;
mod real_tools;
mod scope;
mod summary;
mod testing;
mod work;

use crate::sandbox::{Ran, Sandbox};

/// A gate with a TAP result for each file, which fails for one that holds `BAD`. It logs each run.
const GATE: &str = r#"echo >>~/runs; n=0; failed=0
for f in *.txt; do n=$((n + 1)); grep -q BAD "$f" && { failed=1; printf 'not '; }; echo "ok $n - $f"; done
echo "1..$n"; exit $failed"#;

/// `rules` are for `linter.awk`, which lints `*.txt` as the project's configured linter.
fn project(rules: &str, files: &[(&str, &str)]) -> Sandbox {
    let repo = Sandbox::with(files);
    add_tools(&repo, rules);
    repo
}

fn add_tools(repo: &Sandbox, rules: &str) {
    add_linter(repo, rules);
    repo.script("../gate", GATE);
    configure(repo, "");
}

/// As `~/linter FILE...`. It takes its rules from `lint.toml` if there is one.
pub fn add_linter(repo: &Sandbox, rules: &str) {
    repo.write("../linter.awk", include_str!("linter.awk"));
    repo.write("../rules", format!("{}\n", rules.replace("; ", "\n")));
    repo.script("../linter", "rules=~/rules; [ ! -e lint.toml ] || rules=lint.toml\nexec awk -f ~/linter.awk $rules \"$@\"");
}

fn configure(repo: &Sandbox, more: &str) {
    let tools = "sources: {stand-in: ~/linter *.txt}\ngates: [{name: tests, run: ~/gate}]\n";
    repo.write(".git/fix/config.yaml", [tools, more].concat());
}

#[track_caller]
fn lint(repo: &Sandbox, more: &[&str]) -> Ran {
    repo.fix(&[&["lint", "--all", "--yes", "--json"], more].concat())
}

/// Of the commits after the first, oldest first.
fn subjects(repo: &Sandbox) -> Vec<String> {
    repo.sh("git log --reverse --format=%s | sed 1d").lines().map(str::to_owned).collect()
}

fn test_runs(repo: &Sandbox) -> usize {
    repo.sh("cat ~/runs 2>/dev/null | wc -l").trim().parse().unwrap()
}

/// The committed files, where nothing is left uncommitted.
#[track_caller]
fn committed(repo: &Sandbox) -> String {
    assert_eq!(repo.sh("git status --porcelain"), "");
    repo.sh("cat *.txt")
}
