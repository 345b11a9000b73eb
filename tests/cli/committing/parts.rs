//! Committing some of a file's changes, with `-p` and `--lines`.

use fastrand::Rng;

use super::{inert, last, status};
use crate::prompts::Screen;
use crate::sandbox::Sandbox;

/// `a` has three changes, in lines 2, 15 and 29, and another writer has staged `b`.
fn three_changes() -> Sandbox {
    let repo = Sandbox::unborn("");
    repo.sh("seq 30 >a; echo b >b; git add .; git commit -qm base; echo theirs >>b; git add b
        sed -i.old 's/^2$/two/; s/^15$/fifteen/; s/^29$/late/' a; rm a.old");
    repo
}

/// The lines of `a` that are added in the last commit, in the index and on disk.
fn added(repo: &Sandbox) -> [String; 3] {
    ["HEAD~ HEAD", "--cached", ""]
        .map(|sides| repo.sh(&format!("git diff {sides} -- a | sed -n '/^+++/d; s/^+//p' | xargs")))
}

#[test]
fn hunks_are_picked_at_gits_prompt() {
    let repo = three_changes();
    let prompt = "Stage this hunk";
    let screen = Screen::open(&repo, "git fix publish -p -m m a");
    screen.answer(prompt, "y").answer(prompt, "n").answer(prompt, "y").exits(0);
    assert_eq!(added(&repo), ["two late", "", "fifteen"]);
    assert_eq!(status(&repo), " M a\nM  b");
}

#[test]
fn as_in_git_the_hunks_go_on_top_of_what_is_staged_in_the_file() {
    let repo = three_changes();
    repo.sh(r"printf 'y\nq\n' | git add -p a");
    repo.run(r"printf 'n\ny\n' | git fix publish -p -m m a").ok().stderr_has("staged already in a");
    assert_eq!(added(&repo), ["two late", "", "fifteen"]);
}

#[test]
fn with_no_file_named_only_files_with_a_picked_hunk_are_committed() {
    let repo = three_changes();
    let ran =
        repo.run(r"echo more >>b; printf 'n\ny\nn\nn\n' | git fix publish -p -m m --json").ok();
    assert_eq!(ran.json()["paths"], serde_json::json!(["a"]));
    assert_eq!(status(&repo), " M a\nMM b");
}

#[test]
fn a_new_file_is_offered_and_stays_untracked_if_it_is_declined() {
    let repo = three_changes();
    repo.sh(r"echo m >m; echo n >n; printf 'y\nn\n' | git fix publish -p -m m m n");
    assert_eq!((last(&repo), status(&repo)), ("m".into(), " M a\nM  b\n?? n".into()));
}

#[test]
fn with_no_hunk_picked_nothing_changes() {
    inert(&three_changes(), "echo q | git fix publish -p -m m a").ok().stdout_has("skipped");
}

#[test]
fn with_nowhere_to_get_answers_lines_is_suggested() {
    inert(&three_changes(), "git fix publish -p -m m a </dev/null").exits(2).stderr_has("--lines");
}

#[test]
fn a_failing_hook_leaves_the_index_as_it_was() {
    let repo = three_changes();
    repo.hook("pre-commit", "exit 1");
    inert(&repo, "yes | git fix publish -p -m m a").exits(1);
    inert(&repo, "git fix publish --lines 2 -m m a").exits(1);
}

#[test]
fn a_hook_may_not_sweep_in_the_other_lines() {
    let repo = three_changes();
    for hook in [
        "git add a",
        "git add a; echo more >>a",
        r#"git update-index --cacheinfo 100644,$(sed 's/$/;/' a | git hash-object -w --stdin),a"#,
    ] {
        repo.hook("pre-commit", hook);
        repo.run("git fix publish --lines 2 -m m a").exits(1).stderr_has("staged all of a");
    }
    assert_eq!(repo.commits(), 1);
}

#[test]
fn a_hook_may_format_the_lines_that_are_committed() {
    let repo = three_changes();
    let formatted = "$(git show :a | sed 's/two/two;/' | git hash-object -w --stdin)";
    repo.hook("pre-commit", &format!("git update-index --cacheinfo 100644,{formatted},a"));
    repo.sh("git fix publish --lines 2 -m m a");
    assert_eq!(added(&repo)[..2], ["two;", ""]);
}

#[test]
fn staged_lines_that_are_not_on_disk_stay_staged() {
    let repo = three_changes();
    repo.sh(r"cp a ~/a; git show @:a | awk '{print} /^14$/ {print 99}' >a; git add a; cp ~/a a");
    repo.sh("git fix publish --lines 15 -m m a");
    assert_eq!(added(&repo), ["fifteen", "99", "two late"]);
}

#[test]
fn a_claim_lasts_while_the_rest_of_the_file_may_be_the_writers() {
    let repo = three_changes();
    let claims_after = |script: &str| {
        repo.sh(&format!(
            "export GIT_FIX_WRITER=me; git fix claim a; {script} -qm m a; git fix claim --list"
        ))
    };
    assert!(claims_after("git fix publish --lines 2").contains("me  a"));
    assert!(
        !claims_after("git fix claim --writer bob a; git fix publish --lines 15").contains("me  a")
    );
}

#[test]
fn lines_takes_the_changes_that_touch_any_range() {
    let repo = three_changes();
    repo.sh("git fix publish --lines 1-3 --lines 20-99 -m m a");
    assert_eq!(added(&repo), ["two late", "", "fifteen"]);
    assert_eq!(status(&repo), " M a\nM  b");
}

#[test]
fn what_is_staged_in_other_lines_stays_staged() {
    for (stage, staged, unstaged) in
        [(r"printf 'y\nq\n' | git add -p a", "two", "late"), ("git add a", "two late", "")]
    {
        let repo = three_changes();
        repo.sh(&format!("{stage}; git fix publish --lines 15 -m m a"));
        assert_eq!(added(&repo), ["fifteen", staged, unstaged]);
    }
}

#[test]
fn what_is_staged_during_a_hook_stays_staged() {
    let repo = three_changes();
    repo.hook("commit-msg", r"unset GIT_INDEX_FILE; printf 'y\nq\n' | git add -p a");
    repo.sh("git fix publish --lines 15 -m m a");
    assert_eq!(added(&repo), ["fifteen", "two", "late"]);
}

#[test]
fn changes_that_lie_side_by_side_are_taken_apart() {
    for (old, new, lines, committed) in [
        ("a\nb\n", "A\nB\n", "2", "a\nB\n"),
        ("a\n", "a\nmine\ntheirs\n", "2", "a\nmine\n"),
        ("a", "a\ntheirs\nmine", "3", "a\nmine"),
        ("a\r\nlast", "a\r\nlast\r\nmine\r\n", "3", "a\r\nlast\r\nmine\r\n"),
        ("total = price\n", "total = price * 2\nlog(theirs)\n", "1", "total = price * 2\n"),
        ("a\nb\nc\nd\ne\n", "a\nc\ne\n", "1", "a\nc\nd\ne\n"),
        ("a\nb\nc\nd\ne\n", "a\nc\ne\n", "3", "a\nb\nc\ne\n"),
        ("a\nb\n", "a\n", "2", "a\n"),
        ("def f(one):\nold()\n", "# mine\ndef f(one, b):\n", "1", "# mine\ndef f(one):\nold()\n"),
    ] {
        let repo = Sandbox::with(&[("a", old)]);
        repo.write("a", new);
        repo.fix(&["publish", "-m", "m", "--lines", lines, "a"]).ok();
        assert_eq!((&*repo.run("git show @:a").out, &*repo.read("a")), (committed, new));
    }
}

#[test]
fn a_change_that_cannot_be_taken_apart_is_committed_whole_and_named() {
    let repo = Sandbox::with(&[("a", "first\nold\n")]);
    repo.write("a", "first\nx\ny\nz\n");
    repo.run("git fix publish -m m --lines 3 a").ok().stderr_has("lines 2-4 are one change");
    assert_eq!(status(&repo), "");
}

#[test]
fn some_lines_of_a_new_file() {
    let repo = three_changes();
    repo.sh("seq 5 >n; git fix publish -m m --lines 2-3 n");
    assert_eq!(repo.sh("git show @:n | xargs; git status --porcelain n"), "2 3\n M n");
}

#[test]
fn line_ends_are_converted_as_for_a_whole_file() {
    let repo = Sandbox::with(&[("a", "1\n2\n3\n")]);
    repo.write("a", "one\r\n2\r\nthree\r\n");
    repo.sh("git config core.autocrlf true; git fix publish -m m --lines 3 a");
    assert_eq!(repo.run("git show @:a").out, "1\n2\nthree\n");
}

#[test]
fn lines_with_no_change_are_skipped_and_the_claim_stays() {
    let repo = three_changes();
    let script = "export GIT_FIX_WRITER=me; git fix claim a; git fix publish -m m --lines 5-9 a";
    inert(&repo, script).ok().stdout_has("skipped").stderr_has("other lines");
    repo.run("git fix claim --list").stdout_has("me  a");
}

#[test]
fn lines_that_mean_nothing_are_refused() {
    let repo = three_changes();
    repo.sh(r"printf 'x\0' >bin; ln -s a link; seq 3 >big; rm b
        echo 'big filter=one' >.gitattributes; git config filter.one.clean 'tail -1'");
    for (words, problem) in [
        ("0-3 a", "counted from 1"),
        ("9-3 a", "comes after"),
        ("1,3 a", "such as 10-20"),
        ("50-60 a", "only 30 lines"),
        ("2 a big", "exactly one file"),
        ("2 --staged a", "cannot be used with"),
        ("1 bin", "no text file"),
        ("1 link", "no text file"),
        ("1 b", "is removed"),
        ("1 big", "filter"),
    ] {
        inert(&repo, &format!("git fix publish -m m --lines {words}")).exits(2).stderr_has(problem);
    }
}

/// Each writer inserts and rewords lines anywhere, and marks them with their name.
#[test]
fn two_writers_who_name_their_lines_commit_only_their_own() {
    for seed in 0..10 {
        let mut rng = Rng::with_seed(seed);
        let old = Vec::from_iter(
            (0..12).map(|n| format!("{} stays as it is\n", format!("{n}:").repeat(9))),
        );
        let (repo, mut new) = (Sandbox::with(&[("a", &old.concat())]), Vec::new());
        for line in &old {
            let mut writer = || rng.choice(["ann", "bob", "", ""]).unwrap();
            new.extend(
                Some(writer()).filter(|it| !it.is_empty()).map(|it| format!("{it}{}\n", new.len())),
            );
            new.push(line.replace('\n', &format!("{}\n", writer())));
        }
        repo.write("a", new.concat());
        for (writer, other) in [("ann", "bob"), ("bob", "ann")] {
            let own = new.iter().enumerate().filter(|(_, line)| line.contains(writer));
            let flags: String =
                own.flat_map(|(n, _)| [" --lines ".into(), (n + 1).to_string()]).collect();
            repo.sh(&format!("git fix publish -m m {flags} a"));
            assert!(!added(&repo)[0].contains(other), "seed {seed}");
        }
        assert_eq!(status(&repo), "", "seed {seed}");
    }
}
