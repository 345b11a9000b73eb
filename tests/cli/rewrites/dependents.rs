//! What a hunk that is left out takes along, where no test would show the need.

use super::{BREAK, RENAME, apply, library, tree, tree_after};
use crate::sandbox::Sandbox;

#[test]
fn a_rename_that_cannot_land_takes_its_untested_callers_along() {
    let repo = library(1);
    let wanted = tree_after(&repo, BREAK);
    apply(&repo, &["--test", ". ./lib.sh; old_name"], &format!("{RENAME}; {BREAK}")).ok();
    assert_eq!(tree(&repo), wanted);
}

#[test]
fn a_method_that_cannot_be_renamed_takes_its_untested_callers_along() {
    let repo = Sandbox::with(&[
        ("a.js", "class A {\n  oldName(x) {\n    return x\n  }\n}\n"),
        ("cli.js", "if (new A().oldName(1)) {\n}\n"),
    ]);
    apply(&repo, &["--test", "grep -q oldName a.js"], "sed -i s/oldName/newName/ *.js").exits(1);
    assert_eq!(repo.commits(), 1);
}

#[test]
fn a_string_that_only_looks_like_the_renamed_name_is_left_out_alone() {
    let repo = library(1);
    repo.write("key.sh", "key=old_name\n");
    repo.commit_all();
    let wanted = tree_after(&repo, RENAME);
    let gate = ["--test", "sh test.sh && grep -q old_name key.sh"];
    apply(&repo, &gate, "sed -i s/old_name/new_name/ *.sh").ok();
    assert_eq!(tree(&repo), wanted);
}

#[test]
fn a_caller_that_is_left_out_for_another_edit_takes_the_rename_along() {
    let repo = library(1);
    let script = format!("{RENAME}; sed -i 's/}}$/bad; }}/' two.sh");
    apply(&repo, &["--test", "! grep -q bad two.sh"], &script).exits(1);
    assert_eq!(repo.commits(), 1);
}

#[test]
fn a_bad_hunk_that_has_the_name_only_in_a_comment_leaves_the_rename() {
    let repo = library(1);
    repo.write("flag.sh", "# for old_name\nflag=on\n");
    repo.commit_all();
    let wanted = tree_after(&repo, RENAME);
    let gate = ["--test", "sh test.sh && grep -q =on flag.sh"];
    apply(&repo, &gate, "sed -i 's/old_name/new_name/; s/=on/=off/' *.sh").ok();
    assert_eq!(tree(&repo), wanted);
}

#[test]
fn a_line_that_becomes_what_another_was_is_no_move() {
    let repo = Sandbox::with(&[("a", "value = 1\n-\n-\nvalue = 2\n")]);
    apply(&repo, &["--test", "grep -q 1 a"], "sed -i 's/2/3/; s/1/2/' a").ok();
    assert_eq!(repo.read("a"), "value = 1\n-\n-\nvalue = 3\n");
}

#[test]
fn code_that_cannot_move_stays_where_it_was() {
    let moves = [
        "tail -n +3 a.js >>b.js; sed -i '3,$d' a.js",
        "sed -n 4,5p a.js >>b.js; sed -i 4,5d a.js",
        "{ seq 100; tail -n +3 a.js; } >c.js; rm a.js",
    ];
    for script in moves {
        let code = "exports.a = 1\n\nfunction helper() {\n  prepare(moved)\n  return moved\n}\n";
        let repo = Sandbox::with(&[("a.js", code), ("b.js", "exports.b = 1\n")]);
        apply(
            &repo,
            &["--test", "! grep -q moved [bc].js"],
            &format!("{script}; echo notes >notes"),
        )
        .ok();
        assert_eq!(repo.sh("git show --format= --name-only"), "notes", "{script}");
    }
}

#[test]
fn a_caller_does_not_land_without_what_it_needs() {
    let cases = [
        ("timeout = 5", "print(lib.timeout)", "s/timeout/TIMEOUT/"),
        ("    self.size = 5", "print(c.size)", "s/size/length/"),
        ("def area(w: int):", "area(w=3)", r"s/\bw\b/width/"),
        ("# none", "lib.other(3)", "s/# none/def show(x):/; s/other/show/"),
        ("    def fetch(self):", "a.fetch()", "s/fetch/load/"),
    ];
    for (definition, call, edit) in cases {
        let [definition, call] = [definition, call].map(|line| format!("{line}\n"));
        let repo =
            Sandbox::with(&[("lib.py", &definition), ("twin.py", &definition), ("cli.py", &call)]);
        apply(
            &repo,
            &["--test", "git diff --quiet -- lib.py"],
            &format!("sed -i '{edit}' *.py; touch notes"),
        )
        .ok();
        assert_eq!(repo.sh("git show --format= --name-only | grep -v twin"), "notes", "{edit}");
    }
}

#[test]
fn an_import_or_a_function_stays_for_a_use_that_is_left_out() {
    let code = "from typing import List\n#\nimport os\n#\ndef old():\n#\nx: List = old()\n";
    let repo = Sandbox::with(&[("m.py", code)]);
    repo.write("m.py", code.replace("x:", "mine:"));
    apply(&repo, &["--test", "true"], "sed -i '/import\\|def/d; s/List = old()/list = 1/' m.py")
        .ok();
    assert_eq!(repo.sh("git show HEAD:m.py"), code.replace("import os\n", "").trim_end());
}

#[test]
fn a_file_that_keeps_its_own_function_holds_back_no_other_files() {
    let code = "def old():\n    pass\n\nold()\n";
    let repo = Sandbox::with(&[("a.py", code), ("b.py", code), ("c.py", code)]);
    apply(&repo, &["--test", "grep -q 'def old' b.py"], "sed -i s/old/new/ *.py").ok();
    assert_eq!(repo.sh("git grep -c new HEAD"), "HEAD:a.py:2\nHEAD:c.py:2");
}
