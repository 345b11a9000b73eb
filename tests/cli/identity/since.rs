//! `--since`: which findings are new, and the linter's run on the merge base.

use super::{branched, function, linted, new_places, places};
use crate::sandbox::Sandbox;

const NONE: [&str; 0] = [];

#[test]
fn a_deletion_elsewhere_in_the_file_makes_a_finding_new() {
    let repo = branched(&[("a.py", "import os\nimport re\n\nos.run()\n")]);
    repo.sh("sed -i /run/d a.py; git commit -qam less");
    assert_eq!(new_places(&repo), ["a.py:1"]);
}

#[test]
fn a_twin_above_an_old_finding_is_the_new_one() {
    let repo = branched(&[("a.py", &function("f"))]);
    repo.write("a.py", function("g") + &function("f"));
    assert_eq!(new_places(&repo), ["a.py:2"]);
}

#[test]
fn a_finding_is_new_though_another_was_fixed() {
    let repo = branched(&[("a.py", &function("f"))]);
    repo.write("a.py", function("f").replace("bad", "good") + &function("g"));
    assert_eq!(new_places(&repo), ["a.py:6"]);
}

#[test]
fn moving_commenting_and_reformatting_make_nothing_new() {
    let all = ["f", "g", "h"].map(function).concat();
    let repo = branched(&[("a.py", &all), ("b.py", &function("i")), ("c.py", "C = 1\n")]);
    repo.write("a.py", "# Top\ndef h(x):\n  x.run(bad)  # why\n  return x\ndef f(x):\n  x.run(\n    bad,\n  )\n  return x\n");
    repo.write("c.py", "C = 1\n".to_owned() + &function("g"));
    repo.sh("mkdir ui; git mv b.py ui/d.py; git commit -qam tidy");
    assert_eq!(new_places(&repo), NONE);
}

#[test]
fn what_the_reference_did_after_the_merge_base_makes_no_difference() {
    let repo = branched(&[("a.py", &function("f"))]);
    repo.write("b.py", function("g"));
    repo.sh("git add b.py; git commit -qm new; git switch -q main; git checkout topic b.py
        sed -i s/bad/good/ a.py; git commit -qam other; git switch -q topic");
    assert_eq!(new_places(&repo), ["b.py:2"]);
}

#[test]
fn a_newly_enabled_rule_does_not_make_old_code_new() {
    for settle in ["true", "git commit -qam more"] {
        let repo = branched(&[("a.py", "x = worse\n")]);
        repo.sh(&format!("echo worse >>rules.cfg; echo 'def f(): return worse' >>a.py; {settle}"));
        assert_eq!(new_places(&repo), ["a.py:2"]);
    }
}

#[test]
fn a_script_and_its_word_list_that_the_branch_added_run_on_the_merge_base() {
    let repo = branched(&[("a.py", "x = worse\n")]);
    repo.write("words.txt", "worse\n");
    repo.script("tools/lint", "grep -Hnf words.txt *.py | sed 's/: *\\([a-z]\\) .*/: W1 a word/'");
    repo.sh("echo 'y = 2 * worse' >b.py");
    let ran = repo.fix(&["list", "--since", "main", "--from", "tools/lint", "--json"]).ok();
    assert_eq!(places(&ran), ["b.py:1"]);
}

#[test]
fn a_command_may_name_a_new_file_or_the_checkouts_own_path() {
    let repo = branched(&[("a.py", "bad\n")]);
    repo.write("new/b.py", "bad\n");
    let (root, shape) = (repo.root.display(), "sed 's/:bad/: W1 a word/'");
    let commands = [
        format!("cat new/b.py >/dev/null && grep -n bad a.py new/b.py | {shape}"),
        format!("grep -rn --include='*.py' bad {root} | {shape}"),
    ];
    for command in commands {
        let ran = repo.fix(&["list", "--since", "main", "--from", &command, "--json"]).ok();
        assert_eq!(places(&ran), ["new/b.py:1"], "{command}");
    }
}

#[test]
fn a_linter_that_reads_the_checkout_from_the_worktree_is_an_error() {
    let repo = branched(&[("a.py", "x\n")]);
    repo.script("../back", "cd ~/repo; ../lint");
    repo.write("a.py", "bad\n");
    repo.fix(&["check", "--since", "main", "--from", "../back"])
        .exits(2)
        .stderr_has("read this checkout");
}

#[test]
fn a_linter_that_fails_on_the_merge_base_is_an_error_and_is_not_remembered() {
    let repo = branched(&[("a.py", "old\n")]);
    repo.script("../picky", "! grep -q old a.py || test -e ~/mended || exit 3; ~/lint");
    repo.write("a.py", "bad\n");
    let check = ["check", "--since", "main", "--from", "../picky"];
    repo.fix(&check).exits(2).stderr_has("fails on the merge base");
    repo.write("../mended", "");
    repo.fix(&check).exits(1);
}

fn runs_elsewhere(repo: &Sandbox) -> usize {
    repo.read("../runs").lines().filter(|dir| **dir != *repo.root.to_string_lossy()).count()
}

#[test]
fn the_run_on_the_merge_base_is_remembered_until_something_that_it_depends_on_changes() {
    let repo = branched(&[("a.py", "bad\n")]);
    let changes = [
        ("true", 1),
        ("echo more >b.py; echo x >notes.txt; git add .; git commit -qm more", 1),
        ("echo 2.0 >../version", 2),
        ("echo worse >>rules.cfg", 3),
        ("git commit -qam rule", 3),
        ("echo '# changed' >>../lint", 4),
        ("git branch -f main HEAD~", 5),
        ("sed -i 's|/lint|/lint -q|' .git-fix.yaml", 6),
    ];
    for (change, runs) in changes {
        repo.sh(change);
        assert_eq!((new_places(&repo).len(), runs_elsewhere(&repo)), (0, runs), "{change}");
    }
}

#[test]
fn the_checkout_is_not_touched_and_ignored_tools_are_at_hand() {
    let repo = branched(&[("a.py", "bad\n"), (".gitignore", "node_modules\n")]);
    repo.script("node_modules/.bin/lint", "exec ~/lint");
    repo.sh(
        "echo 'x(bad)' >b.py; echo worse >>rules.cfg; git add rules.cfg; echo worst >>rules.cfg",
    );
    let (before, stamps) = (repo.state(), repo.sh("stat -c %y a.py rules.cfg"));
    let ran =
        repo.fix(&["list", "--since", "main", "--from", "node_modules/.bin/lint", "--json"]).ok();
    assert_eq!(places(&ran), ["b.py:1"]);
    assert_eq!((repo.state(), repo.sh("stat -c %y a.py rules.cfg")), (before, stamps));
}

#[test]
fn line_ends_that_git_converts_make_nothing_new() {
    let repo = branched(&[
        ("a.py", &["f", "g"].map(function).concat()),
        (".gitattributes", "*.py eol=crlf\n"),
    ]);
    repo.sh("rm a.py; git checkout -q a.py; printf 'h(bad)\\r\\n' >>a.py");
    assert_eq!(new_places(&repo), ["a.py:9"]);
}

#[test]
fn a_saved_report_goes_by_the_changed_lines_and_says_so() {
    let old = ["f", "g", "h"].map(function).concat();
    let repo = branched(&[("a.py", &old)]);
    repo.sh(
        "git mv a.py b.py; echo 'i(bad)' >>b.py; echo bad >c.py; ../lint >../report.json || true",
    );
    let ran = repo.fix(&["list", "../report.json", "--since", "main", "--json"]).ok();
    assert_eq!(places(&ran.stderr_has("changed lines")), ["b.py:13", "c.py:1"]);
    assert_eq!(runs_elsewhere(&repo), 0);
}

#[test]
fn a_walk_fixes_only_what_is_new_in_every_mode() {
    for flags in ["", "--strategy batch", "--wip isolate", "--group rule"] {
        let repo = branched(&[("a.py", &function("f")), ("rules.cfg", "bad good\nworse bad\n")]);
        repo.write("a.py", function("g").replace("bad", "worse") + &function("f"));
        repo.sh(&format!("git commit -qam new; git fix walk --since main --yes {flags}"));
        assert_eq!(
            repo.read("a.py"),
            function("g").replace("bad", "good") + &function("f"),
            "{flags}"
        );
    }
}

#[test]
fn a_dry_run_and_a_stepped_walk_take_only_what_is_new() {
    let repo = branched(&[("a.py", &function("f"))]);
    repo.sh("echo 'g(bad)' >>a.py; git commit -qam new");
    assert_eq!(places(&repo.fix(&["walk", "--since", "main", "-n", "--json"]).ok()), ["a.py:5"]);
    let paused = repo.fix(&["walk", "--since", "main", "--step", "--json"]).ok().json();
    assert_eq!(paused["current"]["line"], 5);
    assert_eq!(repo.fix(&["walk", "--defer", "--json"]).ok().json().get("current"), None);
}

#[test]
fn an_old_critical_finding_does_not_fail_a_walk_of_what_is_new() {
    let repo = linted(&[("a.py", "one\n")]);
    repo.write("../review.md", "## R-1: Injection (critical)\n\n`a.py:1` is wrong.\n");
    repo.fix(&["walk", "../review.md", "--yes"]).exits(1);
    repo.fix(&["walk", "../review.md", "--yes", "--since", "main"]).ok();
}

#[test]
fn a_folder_that_the_command_names_or_runs_in_is_followed_through_its_rename() {
    let repo = branched(&[("web/a.py", &function("f")), ("web/rules.cfg", "bad\n")]);
    repo.sh("git mv web site; echo 'g(bad)' >>site/a.py");
    for script in ["git fix list --from 'cd site && ~/lint'", "cd site; git fix list --from ~/lint"]
    {
        assert_eq!(
            places(&repo.run(&format!("{script} --since main --json")).ok()),
            ["site/a.py:5"]
        );
    }
}

#[test]
fn a_new_version_is_noticed_behind_a_wrapper() {
    for wrapped in ["env A=1 lint", "timeout 20 lint", "sh ./wrapper"] {
        let repo = branched(&[("a.py", "bad\n"), ("wrapper", "lint\n")]);
        let list = format!("PATH=$PATH:$HOME git fix list --since main --from '{wrapped}'");
        repo.sh(&format!("{list}; {list}; echo 2.0 >../version; {list}"));
        assert_eq!(runs_elsewhere(&repo), 2, "{wrapped}");
    }
}

#[test]
fn findings_in_a_symlink_an_ignored_file_and_a_submodule_are_not_new() {
    let repo = linted(&[("a.py", &function("f")), (".gitignore", "dist\n")]);
    repo.sh(
        "git init -q ../lib; cp a.py ../lib; git -C ../lib add .; git -C ../lib commit -qm lib
        git -c protocol.file.allow=always submodule -q add ../lib lib
        ln -s a.py b.py; git add b.py; git commit -qm more; mkdir dist; cp a.py dist; cp a.py c.py",
    );
    assert_eq!(places(&super::listed(&repo)).len(), 5);
    assert_eq!(new_places(&repo), ["c.py:2"]);
}
