//! A status is true of this branch, now.

use crate::sandbox::Sandbox;

const TEXT: &str = "one\n\n\n\ntwo\n\n\n\nend\n";

fn review(title: &str, place: &str, new: &str) -> String {
    format!("## SEC-1: {title} (critical)\n\n`{place}` is wrong.\n\n```suggestion\n{new}\n```\n")
}

/// `upstream` is two commits ahead of where `main` began.
fn scene() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", TEXT), ("b.txt", TEXT)]);
    repo.sh("git switch -qc upstream; for n in 1 2; do echo $n >>c.txt; git add c.txt; git commit -qm up; done; git switch -q main");
    repo
}

fn walk(repo: &Sandbox, name: &str, review: &str) {
    repo.write(format!("../{name}.md"), review);
    repo.sh(&format!("git fix walk ../{name}.md --yes --unsafe --no-test"));
}

/// With a fix that is written back to `../first.md`.
fn fixed() -> Sandbox {
    let repo = scene();
    walk(&repo, "first", &(review("It leaks", "a.txt:1", "ONE") + "\nStatus: pending\n"));
    repo
}

fn fate(repo: &Sandbox, name: &str) -> String {
    repo.fix(&["list", &format!("../{name}.md"), "--json"]).ok().fates().concat()
}

const COLLECT: &str = "git reflog expire --expire=now --all; git gc -q --prune=now";

#[test]
fn a_fix_that_is_taken_back_in_any_way_is_open_again() {
    let ways = [
        "git revert --no-edit HEAD",
        "git revert --no-edit HEAD; sed -i 's/one/one # later/' a.txt; git commit -qam note",
        "git checkout HEAD~ a.txt; git commit -qm back; sed -i s/one/1/ a.txt; git commit -qam edit",
        "git reset -q --hard HEAD~",
        "git rebase -q --onto upstream HEAD",
        "git rebase -q upstream; git revert --no-edit HEAD",
        "git rebase -q upstream~; git revert --no-edit HEAD; git rebase -q upstream",
        "git revert -n HEAD; echo more >>a.txt; git commit -qam 'Not like that'",
        "git checkout HEAD~ a.txt; git commit -qm back; git mv a.txt d.txt; git commit -qm move",
        "git checkout HEAD~ a.txt; echo more >>b.txt; git commit -qa --amend --no-edit",
    ];
    for way in ways {
        let repo = fixed();
        for step in [way, COLLECT] {
            repo.sh(step);
            assert_eq!(fate(&repo, "first"), "pending", "{way}: {step}");
        }
    }
}

#[test]
fn a_fix_that_is_rewritten_in_any_way_stays_fixed() {
    let ways = [
        "git rebase -q upstream",
        "git commit -q --amend -m 'Other words'",
        "sed -i s/ONE/UNO/ a.txt; git commit -qa --amend --no-edit",
        "git switch -q upstream; git merge -q --squash main; git commit -qm all; git branch -qD main",
        "git switch -q upstream; git cherry-pick main; git branch -qD main",
        "git switch -q upstream; git mv a.txt d.txt; git commit -qm move; git rebase -q upstream main",
        "git revert --no-edit HEAD; git cherry-pick HEAD~",
        "git switch -q upstream; git merge -q --squash main; git commit -qm all; git branch -qD main
            git mv a.txt d.txt; git commit -qm move",
        "sed -i 's/is wrong/is bad/' ../first.md; git rebase -q upstream",
        "sed -i 's/ONE/ONE # ok/' a.txt; git commit -qam note
            git switch -q upstream; git merge -q --squash main; git commit -qm all",
        "sed -i s/ONE/UNO/ a.txt; git commit -qam later",
    ];
    for way in ways {
        let repo = fixed();
        for step in [way, COLLECT] {
            repo.sh(step);
            assert_eq!(fate(&repo, "first"), "fixed", "{way}: {step}");
        }
    }
}

#[test]
fn a_written_fix_that_was_reverted_is_open_in_another_clone_too() {
    let repo = fixed();
    repo.sh("git revert --no-edit HEAD; git clone -q . ../clone");
    repo.run("cd ../clone; git fix check ../first.md").exits(1);
}

#[test]
fn after_a_revert_a_persons_own_status_wins_and_the_next_walk_fixes_it_again() {
    let repo = fixed();
    repo.sh("git revert --no-edit HEAD; cp ../first.md ../kept; sed -i 's/Status: fixed/Status: skipped — by design/' ../first.md");
    assert_eq!(fate(&repo, "first"), "skipped");
    repo.sh("mv ../kept ../first.md; git fix walk ../first.md --yes --unsafe --no-test");
    assert_eq!((fate(&repo, "first"), repo.sh("head -1 a.txt")), ("fixed".into(), "ONE".into()));
}

/// A second review with the same id, for another file, another line, and with the same title too.
fn second_reviews() -> [String; 3] {
    [("Open redirect", "b.txt:1"), ("Open redirect", "a.txt:5"), ("It leaks", "a.txt:5")]
        .map(|(title, place)| review(title, place, "NEW"))
}

#[test]
fn a_dropped_fix_is_not_given_the_commit_of_another_report_with_its_id() {
    for second in second_reviews() {
        let repo = fixed();
        repo.sh("git reset -q --hard HEAD~");
        walk(&repo, "second", &second);
        repo.sh("git rebase -q upstream");
        assert_eq!([fate(&repo, "first"), fate(&repo, "second")], ["pending", "fixed"], "{second}");
    }
}

#[test]
fn a_dropped_fix_is_not_given_a_commit_with_its_id_from_another_clone() {
    for second in second_reviews() {
        let repo = fixed();
        repo.sh("git reset -q --hard HEAD~; mv .git/fix ../store");
        walk(&repo, "second", &second);
        repo.sh("rm -r .git/fix; mv ../store .git/fix");
        assert_eq!(fate(&repo, "first"), "pending", "{second}");
    }
}

#[test]
fn undo_takes_back_each_reports_own_commit_after_a_rebase() {
    for second in second_reviews() {
        let repo = fixed();
        walk(&repo, "second", &second);
        repo.sh("git rebase -q upstream; git fix undo SEC-1 --report ../first.md");
        assert_eq!(repo.sh("cat a.txt b.txt | grep '[A-Z]'"), "NEW", "{second}");
        assert_eq!([fate(&repo, "first"), fate(&repo, "second")], ["pending", "fixed"]);
    }
}

#[test]
fn decisions_made_at_the_same_moment_all_reach_the_report_once() {
    let repo = scene();
    let finding =
        |n| format!("## R-{n}: Problem {n} (low)\n\n`a.txt:1` is wrong.\n\nStatus: pending\n\n");
    repo.write("../review.md", String::from_iter((1..=12).map(finding)));
    repo.sh("for n in $(seq 12); do git fix skip R-$n --report ../review.md & done; wait");
    let written = repo.read("../review.md");
    assert_eq!(
        ["Status: skipped", "| skip |"].map(|it| written.matches(it).count()),
        [12, 12],
        "{written}"
    );
}

/// The statuses of three fixes of one line, after `script`.
fn three_fixes_of_one_line(script: &str) -> Vec<String> {
    let repo = Sandbox::with(&[("a.txt", "one two three\n")]);
    repo.report(&[
        ["a.txt", "R", "one", "ONE"],
        ["a.txt", "R", "two", "TWO"],
        ["a.txt", "R", "three", "THREE"],
    ]);
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["fixed"; 3]);
    repo.sh(script);
    repo.fix(&["list", "--json"]).fates()
}

#[test]
fn fixes_of_one_line_are_all_open_once_the_line_is_as_it_was() {
    let fates = three_fixes_of_one_line("git checkout HEAD~3 a.txt; git commit -qm back");
    assert_eq!(fates, ["pending"; 3]);
}

#[test]
fn reverting_the_later_fixes_of_one_line_leaves_the_first_fixed() {
    let fates = three_fixes_of_one_line("git revert --no-edit HEAD~2..");
    assert_eq!(fates, ["fixed", "pending", "pending"]);
}

#[test]
fn fixes_of_one_line_stay_fixed_when_it_is_edited_again() {
    let fates = three_fixes_of_one_line("echo ONE TWO THREE four >a.txt; git commit -qam more");
    assert_eq!(fates, ["fixed"; 3]);
}

#[test]
fn a_reverted_deletion_stays_open_when_its_line_gains_a_comment() {
    let repo = Sandbox::with(&[("a.txt", TEXT)]);
    walk(
        &repo,
        "first",
        &review("It leaks", "a.txt:1", "").replace("suggestion\n\n", "suggestion\n"),
    );
    assert_eq!(repo.read("a.txt"), TEXT.replace("one\n", ""));
    repo.sh("git revert --no-edit HEAD; sed -i 's/one/one # later/' a.txt; git commit -qam note");
    assert_eq!(fate(&repo, "first"), "pending");
}

#[test]
fn a_persons_own_word_for_fixed_outlasts_a_revert() {
    let repo = fixed();
    repo.sh(
        "git revert --no-edit HEAD; sed -i 's/: fixed/: resolved (in the caller)/' ../first.md",
    );
    assert_eq!(fate(&repo, "first"), "fixed");
}

#[test]
fn a_saved_report_keeps_its_statuses_when_its_files_are_renamed() {
    let repo = Sandbox::with(&[("s/a.txt", TEXT)]);
    repo.report(&[["s/a.txt", "R", "one", "ONE"], ["s/a.txt", "R", "two", "TWO"]]);
    let list = || repo.fix(&["list", "../report.json", "--json"]).ok();
    let id = super::id_of(&list(), 1);
    repo.fix(&["skip", &id, "--report", "../report.json", "-m", "it is meant"]).ok();
    repo.walk("true", &[]).ok();
    for rename in ["git mv s t", "git mv t/a.txt t/b.txt"] {
        repo.sh(&format!("{rename}; git commit -qm move"));
        assert_eq!(list().fates(), ["fixed", "skipped"], "{rename}");
        assert_eq!(super::id_of(&list(), 1), id);
    }
    repo.fix(&["undo"]).stderr_has("renamed or removed s/a.txt");
}
