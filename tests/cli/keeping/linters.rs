//! Linters that write.

use super::{LINES, dirty, kept};
use crate::sandbox::Sandbox;

const REPORTS: &str = "echo 'c.txt:1: one ==> ONE'";

#[test]
fn a_linter_that_fixes_a_file_stops_a_walk_and_a_dry_run() {
    for flags in [&["--dry-run"][..], &["--yes", "--test", "true"]] {
        let repo = dirty();
        let linter = format!("sed -i s/one/ONE/ c.txt; {REPORTS}");
        let ran = repo.fix(&[&["walk", "--from", &linter], flags].concat()).exits(1);
        assert!(!ran.err.contains("nothing was changed"), "{ran}");
        ran.stderr_has("error: c.txt changed while");
        assert_eq!((repo.read("c.txt"), repo.commits()), (LINES.replace("one", "ONE"), 1));
    }
}

#[test]
fn the_work_that_it_wrote_over_is_kept_and_named() {
    let repo = dirty();
    repo.fix(&["walk", "-n", "--from", "echo gone | tee b.txt >notes; exit 3"])
        .exits(1)
        .stderr_has("your b.txt from before is kept");
    assert_eq!(kept(&repo), [format!("{LINES}edited\n"), "mine\n".into()]);
}

#[test]
fn a_cache_or_a_saved_report_stops_nothing_and_a_dry_run_names_it() {
    let repo = dirty();
    let linter = "echo $$ >.lintcache; sed -i s/none// b.txt; echo c.txt:1: $$ | tee found";
    for _ in 0..2 {
        repo.fix(&["walk", "-n", "--from", linter])
            .ok()
            .stderr_has("the linter wrote .lintcache, found");
    }
}

#[test]
#[ignore = "needs ruff"]
fn a_projects_own_fix_mode_is_turned_off() {
    for key in ["fix", "fix-only"] {
        let repo =
            Sandbox::with(&[("a.py", "import os\n"), ("ruff.toml", &format!("{key} = true\n"))]);
        repo.fix(&["walk", "--yes", "--dry-run"]).ok().stdout_has("-import os");
        assert_eq!(repo.read("a.py"), "import os\n");
    }
}

#[test]
fn a_write_to_a_dotfile_or_to_a_file_that_git_overlooks_stops_it_too() {
    for file in [".lintrc", "CLAUDE.md", "c.txt"] {
        let repo = dirty();
        repo.sh(&format!("git update-index --skip-worktree c.txt; echo mine >{file}"));
        repo.fix(&["walk", "-n", "--from", &format!("echo gone >{file}")]).exits(1);
        assert_eq!(kept(&repo), ["mine\n"], "{file}");
    }
}
