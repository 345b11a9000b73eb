//! Judges vouch for what is committed, and cost nobody their work.

use super::modes::{Author, MODES, project};
use super::two_files;

#[test]
fn judges_see_what_the_hook_made_of_the_change() {
    for mode in MODES.into_iter().filter(|mode| mode.author() != Author::Linter) {
        let repo = project("", "new");
        repo.hook("pre-commit", "sed -i 's/^new$/new UNSEEN/' shop/a.py; git add shop/a.py");
        repo.script(
            "../judge",
            "if grep -q UNSEEN $GIT_FIX_DIFF; then echo REJECTED: odd; else echo PASS; fi",
        );
        let said = mode.run(&repo, "--judge ~/judge");
        assert!(repo.commits() == 1 && said.contains("odd"), "{mode:?}\n{said}");
    }
}

#[test]
fn what_is_saved_while_a_judge_runs_stays_unless_it_is_on_the_fix() {
    let repo = two_files(&[]);
    repo.write("a.txt", "new\n");
    let judge = "echo precious | tee -a a.txt b.txt >notes.txt; git add b.txt; echo APPROVED";
    let ran = repo.fix(&["one", "-m", "why", "--yes", "--test", "true", "--judge", judge]).exits(1);
    ran.stderr_has("notes.txt changed while the judges ran; that stays in place");
    assert_eq!(
        repo.sh("git show :b.txt; cat b.txt notes.txt"),
        "old\nprecious\nold\nprecious\nprecious"
    );
    assert_eq!(repo.sh("cat .git/fix/kept/*/*"), "new\nprecious");
}
