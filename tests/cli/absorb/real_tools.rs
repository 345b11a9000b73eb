//! The second tier: real ruff, with no configuration of ours.

use super::{commit, history};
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
