//! The second tier: real linters, with no configuration of ours.

use super::{commit, history};
use crate::gates::real_runners::TOOLCHAINS;
use crate::sandbox::Sandbox;

#[test]
#[ignore = "needs ruff"]
fn ruffs_findings_go_from_the_commits_that_first_have_them() {
    let settings = ("ruff.toml", "lint.select = ['F', 'I']\n");
    let repo = Sandbox::with(&[settings, ("a.py", "import re\n\nprint(re)\n")]);
    repo.sh("git checkout -qb topic");
    commit(&repo, ("one", &[("a.py", "import re; from os import path, sep; ; print(re, sep)")]));
    commit(&repo, ("two", &[("a.py", "import re; from os import name, path, sep; ; print(sep)")]));
    repo.sh("git mv a.py b.py");
    commit(&repo, ("three", &[]));
    repo.fix(&["lint", "--absorb", "--yes", "--no-test"]).ok();
    assert_eq!(
        history(&repo, "a.py b.py"),
        [
            "one: import re; from os import sep; ; print(re, sep)",
            "two: from os import sep; ; print(sep)",
            "three: from os import sep; ; print(sep)"
        ]
    );
}

#[test]
#[ignore = "needs ruff"]
fn a_version_for_which_ruff_has_no_fix_is_left_as_it_is() {
    let repo = Sandbox::with(&[("ruff.toml", "lint.select = ['F']\n")]);
    repo.sh("git checkout -qb topic");
    commit(&repo, ("one", &[("p/__init__.py", "from os import sep; ; X = 1; Y = 2; Z = 3")]));
    repo.sh("git mv p/__init__.py p/core.py");
    commit(&repo, ("two", &[]));
    repo.fix(&["lint", "--absorb", "--yes", "--no-test"]).ok();
    assert_eq!(
        history(&repo, "p/__init__.py p/core.py"),
        ["one: from os import sep; ; X = 1; Y = 2; Z = 3", "two: X = 1; Y = 2; Z = 3"]
    );
}

#[test]
#[ignore = "needs ruff"]
fn fixes_that_are_one_edit_at_the_tip_are_all_tested() {
    let repo = Sandbox::with(&[("ruff.toml", "lint.select = ['F']\n")]);
    repo.sh("git checkout -qb topic");
    commit(&repo, ("one", &[("a.py", "import os, sys; X = 1")]));
    commit(&repo, ("two", &[("a.py", "import os, sys, re; X = 2")]));
    let ran = repo.fix(&["lint", "--absorb", "--yes", "--test", "true"]).ok();
    assert!(!ran.out.contains("untested"), "{ran}");
    assert_eq!(history(&repo, "a.py"), ["one: X = 1", "two: X = 2"]);
}

#[test]
#[ignore = "needs clippy"]
fn names_that_rustc_reports_together_each_go_from_their_own_commit() {
    let manifest = "[package]\nname = 'a'\nversion = '0.1.0'\nedition = '2021'\n";
    let repo = Sandbox::with(&[
        ("Cargo.toml", manifest),
        ("src/lib.rs", ""),
        (".gitignore", "target\nCargo.lock\n"),
    ]);
    let import = "use std::collections::{BTreeMap, HashSet};\n";
    repo.sh("git checkout -qb topic");
    repo.write("src/lib.rs", format!("{import}pub fn a() {{}}\npub type S = HashSet<u8>;\n"));
    commit(&repo, ("one", &[]));
    repo.write("src/lib.rs", format!("{import}pub fn a() {{}}\n"));
    commit(&repo, ("two", &[]));
    let ran = repo.run(&format!("{TOOLCHAINS}; git fix lint --absorb --yes --no-test")).ok();
    assert_eq!(
        repo.sh("git show HEAD~:src/lib.rs HEAD:src/lib.rs; git rev-list --count main.."),
        "use std::collections::HashSet;\npub fn a() {}\npub type S = HashSet<u8>;\npub fn a() {}\n2",
        "{ran}"
    );
}
