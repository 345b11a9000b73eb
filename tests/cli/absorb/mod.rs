//! `--absorb` and `--fixup`, on branches with the stand-in linter of `imports.awk`.

mod bounds;
mod crashes;
mod fixup;
mod metadata;
mod placing;
mod random;
mod real_tools;
mod searching;
mod testing;
mod undoing;
mod walking;

use std::collections::BTreeMap;

use crate::sandbox::{Ran, Sandbox};

/// The stand-in under a name that says that it looks at each file by itself, and under one that does not.
const LINTERS: [&str; 2] = ["~/codespell *.txt", "~/linter *.txt"];

/// It fails where a file does not parse or `check` fails, and logs each run.
const GATE: &str = "echo >>~/runs; ! grep -q '[(]' *.txt || exit; [ ! -e check ] || sh -e check";

/// A commit's subject, and the files that it writes. A `;` in a text ends a line.
type Commit<'a> = (&'a str, &'a [(&'a str, &'a str)]);

fn lines(text: &str) -> String {
    text.split("; ").flat_map(|line| [line, "\n"]).collect()
}

/// `main` has the `base` files, and `topic`, which is checked out, has the `commits` on top.
fn branch(base: &[(&str, &str)], commits: &[Commit<'_>]) -> Sandbox {
    let repo = Sandbox::unborn("");
    repo.write("../imports.awk", include_str!("imports.awk"));
    for name in ["../codespell", "../linter"] {
        repo.script(name, "echo \"$@\" >>~/linted; exec awk -f ~/imports.awk \"$@\"");
    }
    repo.script("../gate", GATE);
    configure(&repo, LINTERS[0], "");
    commit(&repo, ("base", &[&[("base.txt", "base")], base].concat()));
    repo.sh("git checkout -qb topic");
    commits.iter().for_each(|&each| commit(&repo, each));
    repo
}

fn configure(repo: &Sandbox, linter: &str, more: &str) {
    let gates = "gates: [{name: tests, run: ~/gate}]";
    repo.write(".git/fix/config.yaml", format!("sources: {{stand-in: {linter}}}\n{gates}\n{more}"));
}

fn commit(repo: &Sandbox, (subject, files): Commit<'_>) {
    files.iter().for_each(|(path, text)| repo.write(path, lines(text)));
    repo.sh(&format!("git add -A; git commit -q --allow-empty -m '{subject}'"));
}

/// Each of two commits adds an unused import, with other lines between them.
fn two_mistakes() -> Sandbox {
    branch(
        &[],
        &[
            ("one", &[("a.txt", "use os; 1; 2; 3; 4")]),
            ("two", &[("a.txt", "use os; 1; 2; 3; 4; use re")]),
            ("three", &[("b.txt", "b")]),
        ],
    )
}

const BOTH_ABSORBED: [&str; 3] = ["one: 1; 2; 3; 4", "two: 1; 2; 3; 4", "three: 1; 2; 3; 4"];

#[track_caller]
fn absorb(repo: &Sandbox, more: &[&str]) -> Ran {
    repo.fix(&[&["lint", "--absorb", "--yes", "--json"], more].concat())
}

/// For each commit after `main`, oldest first, its subject and what these files hold.
fn history(repo: &Sandbox, paths: &str) -> Vec<String> {
    let script = format!(
        "for commit in $(git rev-list --reverse --first-parent main..); do
            printf '%s: ' \"$(git log -1 --format=%s $commit)\"
            for path in {paths}; do git show $commit:$path 2>/dev/null || :; done | paste -sd';' | sed 's/;/; /g'
        done"
    );
    repo.sh(&script).lines().map(|line| line.trim_end().to_owned()).collect()
}

/// Why each fix that is on top is there.
#[track_caller]
fn reasons(ran: &Ran) -> Vec<String> {
    let targets = ran.json()["targets"].as_array().unwrap().clone();
    targets.iter().filter_map(|target| Some(target["reason"].as_str()?.to_owned())).collect()
}

/// How often each line stands in a log that a stand-in keeps.
fn logged(repo: &Sandbox, name: &str) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for line in repo.run(&format!("cat ~/{name}")).out.lines() {
        *counts.entry(line.to_owned()).or_default() += 1;
    }
    counts
}

fn test_runs(repo: &Sandbox) -> usize {
    logged(repo, "runs").values().sum()
}

fn tip(repo: &Sandbox) -> String {
    repo.sh("git rev-parse HEAD")
}

fn short(repo: &Sandbox, revision: &str) -> String {
    repo.sh(&format!("git rev-parse --short=7 {revision}"))
}
