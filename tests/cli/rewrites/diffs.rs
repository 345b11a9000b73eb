//! A diff as a report gives what `git apply` gives.

use super::{CHANGES, every_kind_of_file, tree, tree_after};
use crate::sandbox::{Ran, Sandbox};

/// Saves git's diff of what the script does, and gives the tree that this leads to.
#[track_caller]
pub(super) fn diff_of(repo: &Sandbox, script: &str, flags: &str) -> String {
    let diff = format!("git add -A; git diff --cached {flags} >~/change.diff");
    tree_after(repo, &format!("{script}\n{diff}"))
}

#[track_caller]
pub(super) fn walk(repo: &Sandbox, flags: &[&str]) -> Ran {
    repo.fix(&[&["walk", "../change.diff", "--yes", "--json"], flags].concat())
}

#[test]
fn every_kind_of_change_lands_one_by_one_and_together() {
    let forms = [
        ("--binary -C", &[][..]),
        ("--binary -M -U0 --no-prefix", &["--group", "rule"]),
        ("--binary --no-renames --src-prefix=i/ --dst-prefix=w/", &["--strategy", "batch"]),
    ];
    for (form, flags) in forms {
        let repo = every_kind_of_file();
        let wanted = diff_of(&repo, &CHANGES.join("\n"), form);
        let ran = walk(&repo, &[flags, &["--test", "true"]].concat()).ok();
        assert_eq!(
            (tree(&repo), repo.sh("git status --porcelain")),
            (wanted, String::new()),
            "{ran}"
        );
        let again = walk(&repo, &["--test", "true"]).ok();
        assert!(again.fates().iter().all(|fate| fate == "fixed"), "{again}");
    }
}

#[test]
fn a_diff_with_no_hunk_at_all_is_recognised() {
    let repo = Sandbox::with(&[("a", "a\n"), ("b", "b\n")]);
    let wanted = diff_of(&repo, "mv a c; chmod +x b", "-M");
    walk(&repo, &["--test", "true"]).ok();
    assert_eq!(tree(&repo), wanted);
    assert_eq!(
        repo.sh("git log -2 --format=%s"),
        "fix(diff): make b executable\nfix(diff): rename a to c"
    );
}

#[test]
fn a_dry_run_shows_a_rename_and_a_mode() {
    let repo = Sandbox::with(&[("a", "a\n"), ("b", "b\n")]);
    diff_of(&repo, "mv a c; chmod +x b", "-M");
    repo.fix(&["walk", "../change.diff", "-n"])
        .ok()
        .stdout_has("rename to c")
        .stdout_has("new mode 100755");
}

#[test]
fn a_series_that_makes_a_file_and_then_edits_it_lands() {
    let repo = Sandbox::with(&[("a", "a\n")]);
    let series = "echo one >new; git add -A; git commit -qm 'Add it' -m '- a list'
        echo two >>new; git commit -qam More; git format-patch --stdout -2 >~/change.diff";
    let wanted = tree_after(&repo, series);
    walk(&repo, &["--test", "true"]).ok();
    assert_eq!(tree(&repo), wanted);
}

#[test]
fn a_plain_recursive_diff_makes_and_removes_files() {
    let repo = Sandbox::with(&[("gone", "x\n"), ("kept", "x\n")]);
    let change = "rm gone; echo y >kept; echo z >new";
    let wanted = tree_after(&repo, change);
    repo.run(&format!(
        "mkdir ~/a ~/b; cp * ~/a; cp * ~/b; cd ~/b; {change}; cd; diff -urN a b >change.diff"
    ))
    .exits(1);
    walk(&repo, &["--test", "true"]).ok();
    assert_eq!(tree(&repo), wanted);
}

#[test]
fn a_diff_that_was_saved_as_on_windows_gives_the_same_tree() {
    for save in
        ["sed 's/$/\\r/'", "sed 's/$/\\r/' | iconv -t UTF-16", "sed '1s/^/\\xef\\xbb\\xbf/'"]
    {
        let repo = Sandbox::with(&[("a", "a\n"), ("lf", "é\nx\n"), ("crlf", "é\r\nx\r\n")]);
        let wanted =
            diff_of(&repo, "mv a b; sed -i s/x/y/ lf crlf; printf '\\0' >bin", "-M --binary");
        repo.sh(&format!("cd; cat change.diff | {save} >saved; mv saved change.diff"));
        walk(&repo, &["--test", "true"]).ok();
        assert_eq!(tree(&repo), wanted, "{save}");
    }
}

#[test]
fn a_file_that_has_changed_since_is_neither_removed_nor_replaced() {
    let repo = Sandbox::with(&[("bin", "\0one"), ("gone", "x\n")]);
    diff_of(&repo, "printf '\\0two' >bin; rm gone; echo theirs >new", "--binary");
    repo.sh("printf '\\0own' >bin; echo more >>gone; echo mine >new");
    repo.commit_all();
    let before = repo.state();
    assert_eq!(walk(&repo, &["--test", "true"]).ok().fates(), ["stale"; 3]);
    assert_eq!(repo.state(), before);
}

#[test]
fn a_file_of_the_same_name_elsewhere_is_not_removed() {
    let repo = Sandbox::with(&[("empty", ""), ("sub/empty", "")]);
    diff_of(&repo, "rm empty", "");
    repo.sh("git rm -q empty; git commit -qm Remove");
    assert_eq!(walk(&repo, &["--test", "true"]).ok().fates(), ["stale"]);
    assert!(repo.exists("sub/empty"));
}

#[test]
fn a_second_diff_that_makes_a_file_of_the_same_name_is_not_taken_for_fixed() {
    let repo = Sandbox::with(&[("a", "a\n")]);
    diff_of(&repo, "echo one >new", "");
    walk(&repo, &["--test", "true"]).ok();
    repo.sh("git rm -q new; git commit -qm Remove");
    let wanted = diff_of(&repo, "echo two >new", "");
    walk(&repo, &["--test", "true"]).ok();
    assert_eq!(tree(&repo), wanted);
}

#[test]
fn a_mode_that_was_changed_back_is_changed_again_by_a_later_diff() {
    let repo = Sandbox::with(&[("a", "a\n")]);
    diff_of(&repo, "chmod +x a", "");
    walk(&repo, &["--test", "true"]).ok();
    repo.sh("chmod -x a; git commit -qam Back; sleep 0.05");
    let wanted = diff_of(&repo, "chmod +x a; echo b >b", "");
    walk(&repo, &["--test", "true"]).ok();
    assert_eq!(tree(&repo), wanted);
}

#[test]
fn what_cannot_be_applied_is_listed_with_a_warning() {
    let repo = Sandbox::with(&[("bin", "\0one")]);
    diff_of(&repo, "printf '\\0two' >bin", "");
    repo.sh("printf 'diff --git a/sub b/sub\\nnew file mode 160000\\nOnly in b: other\\n' >>~/change.diff");
    let ran = walk(&repo, &["--test", "true"]).ok();
    assert_eq!(ran.fates(), ["pending"; 2]);
    ran.stderr_has("git diff --binary").stderr_has("submodule").stderr_has("Only in b: other");
}

#[test]
fn no_file_is_made_outside_the_tree_behind_a_link_or_in_place_of_a_folder() {
    let repo = Sandbox::with(&[("file", "x\n"), ("folder/file", "x\n")]);
    let new = |name: &str, mode: &str, text: &str| {
        format!(
            "diff --git a/{name} b/{name}\nnew file mode {mode}\n--- /dev/null\n+++ b/{name}\n@@ -0,0 +1 @@\n+{text}\n\\ No newline\n"
        )
    };
    let files = ["../outside", ".git/hooks/pre-commit", "link/outside", "file/inner", "folder"];
    let diff = new("link", "120000", "..") + &files.map(|name| new(name, "100755", "x")).concat();
    repo.write("../change.diff", diff);
    let before = repo.state();
    let fates = walk(&repo, &["--test", "true"]).ok().fates();
    assert!(fates.len() == 5 && !fates.contains(&"fixed".into()), "{fates:?}");
    assert_eq!(repo.state(), before);
    assert!(!repo.exists("../outside") && !repo.exists(".git/hooks/pre-commit"));
}

#[test]
fn a_damaged_binary_patch_is_an_error_that_names_its_line() {
    let repo = Sandbox::with(&[("bin", "\0one")]);
    diff_of(&repo, "printf '\\0two' >bin", "--binary");
    repo.sh("sed -i 's/^literal 4/literal 5/' ~/change.diff");
    walk(&repo, &["--test", "true"]).exits(2).stderr_has("line 3");
}

#[test]
fn hunks_are_not_held_against_each_other_as_a_linters_fixes_are() {
    let repo = Sandbox::with(&[("a.py", "import os\nx = 1\nimport os\ny = 1\n")]);
    let wanted = diff_of(&repo, "sed -i /import/d a.py", "-U0");
    walk(&repo, &["--test", "true"]).ok();
    assert_eq!(tree(&repo), wanted);
}

#[test]
fn modes_are_kept_where_git_ignores_permission_bits() {
    let change = "git mv run moved; git update-index --chmod=+x plain; chmod +x plain";
    for is_walked in [true, false] {
        let repo = Sandbox::with(&[("plain", "plain\n")]);
        repo.script("run", "true");
        repo.commit_all();
        let wanted = diff_of(&repo, change, "-M");
        repo.sh("git config core.fileMode false; chmod -x run");
        let gate = ["--test", "true"];
        if is_walked { walk(&repo, &gate) } else { super::apply(&repo, &gate, change) }.ok();
        assert_eq!(tree(&repo), wanted);
    }
}

#[test]
fn a_bom_goes_where_the_checkout_has_other_line_ends_than_the_diff() {
    let repo = Sandbox::with(&[("a", "\u{feff}a\nb\n")]);
    let wanted = diff_of(&repo, r"printf 'a\nb\n' >a", "");
    repo.sh("git config core.autocrlf true; rm a; git checkout -q a");
    walk(&repo, &["--test", "true"]).ok();
    assert_eq!((tree(&repo), repo.read("a")), (wanted, "a\r\nb\r\n".into()));
}

#[test]
fn a_series_that_changes_a_line_twice_and_a_swap_of_two_files_land() {
    let series =
        "sed -i s/^3$/three/ a; git commit -qam One; sed -i s/three/drei/ a; git commit -qam Two
        git format-patch --stdout -2 >~/change.diff";
    let swap = "mv a c; mv b a; mv c b; git add -A; git diff --cached -B -M >~/change.diff";
    for script in [series, swap] {
        let repo = Sandbox::with(&[("a", ""), ("b", "")]);
        repo.sh("seq 300 >a; seq 1000 1300 >b; git commit -qam Fill");
        let wanted = tree_after(&repo, script);
        walk(&repo, &["--test", "true"]).ok();
        assert_eq!(tree(&repo), wanted, "{script}");
    }
}

#[test]
fn a_diff_without_context_lands_whole_in_a_file_that_is_newer_than_it() {
    let repo = Sandbox::with(&[("a", "1\n2\n3\n4\n5\n")]);
    let wanted = diff_of(&repo, "sed -i -e 2d -e '4i more' -e '$a end' a", "-U0");
    repo.sh("touch -d '1 minute ago' ../change.diff");
    walk(&repo, &["--test", "true"]).ok();
    assert_eq!(tree(&repo), wanted);
}

#[test]
fn a_rename_with_an_edit_is_shown_as_one() {
    let repo = Sandbox::with(&[("a", "1\n2\n3\n4\n5\n6\n7\n8\n9\n")]);
    diff_of(&repo, "mv a b; sed -i s/9/nine/ b", "-M");
    let ran = repo.fix(&["walk", "../change.diff", "-n"]).ok();
    ran.stdout_has("rename to b\n--- a/a\n+++ b/b\n@@ -6,4 +6,4 @@");
}

#[test]
fn a_whole_file_from_a_command_that_prints_a_saved_diff_stays_fixed() {
    let repo = Sandbox::with(&[("bin", "\0one")]);
    let wanted = diff_of(&repo, "printf '\\0two' >bin", "--binary");
    repo.fix(&["walk", "-y", "--from", "cat ../change.diff", "--test", "true"]).ok();
    assert_eq!(tree(&repo), wanted);
}
