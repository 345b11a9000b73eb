//! `demo`: a walk in a sample project.

use crate::sandbox::Sandbox;

#[test]
fn the_demo_keeps_the_good_fixes_and_the_half_staged_work() {
    let repo = Sandbox::unborn("");
    repo.fix(&["demo", "../demo"]).ok().stderr_has("broke adds up a basket");
    let state = repo.sh("cd ../demo; sh test.sh >/dev/null; git rev-list --count HEAD; git status --short; git diff --cached | tail -1; git diff | tail -1");
    assert_eq!(
        state,
        "4\nMM shop.sh\n?? ideas.txt\n?? report.sarif\n+closes=17\n+closed_on=sunday"
    );
}

#[test]
fn the_demo_needs_an_empty_folder() {
    let repo = Sandbox::unborn("");
    repo.write("../demo/mine", "");
    repo.fix(&["demo", "../demo"]).exits(2).stderr_has("not an empty folder");
}
