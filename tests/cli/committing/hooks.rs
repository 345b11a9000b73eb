//! The repository's own hooks around a publish, and what may happen while they run.

use super::{git_is_at_least, inert, last, message, shared, status};
use crate::prompts::Screen;
use crate::sandbox::{Sandbox, eventually};

/// Makes a hook's git commands those of another writer.
const ANOTHER: &str = "unset GIT_INDEX_FILE";

#[test]
fn hooks_see_what_they_see_in_a_commit_of_paths() {
    let seen = ["git commit", "git fix publish"].map(|command| {
        let repo = shared();
        for name in ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"] {
            repo.hook(name, r#"echo ${0##*/} $# ${1##*/} $2 $(git diff --cached --name-only) $(git ls-files '*c') \
                $(echo ${GIT_INDEX_FILE##*/} | tr -d 0-9) $GIT_AUTHOR_NAME $GIT_EDITOR $(ls) / $(git diff-files --name-only) >>../seen"#);
        }
        repo.hook("reference-transaction", "! grep -q refs/heads/main || echo $1 >>../refs");
        repo.sh(&format!("cd sub; {command} -m m -- ../a"));
        assert!(repo.read("../refs").ends_with("prepared\ncommitted\n"));
        repo.read("../seen")
    });
    assert_eq!(seen[0].lines().count(), 4);
    assert_eq!(seen[0], seen[1]);
}

#[test]
fn a_failing_hook_is_heard_and_changes_nothing() {
    for name in ["pre-commit", "prepare-commit-msg", "commit-msg", "reference-transaction"] {
        let repo = shared();
        repo.write("n", "new\n");
        repo.hook(name, "echo not today; exit 1");
        let code = if name == "reference-transaction" { 128 } else { 1 };
        inert(&repo, "git fix publish -m m -- a n").exits(code).stderr_has("not today");
    }
}

#[test]
fn a_file_that_a_hook_reformats_is_committed_as_reformatted() {
    for hook in ["echo tidy >a; git add a", "echo tidy >a"] {
        let repo = shared();
        repo.hook("pre-commit", hook);
        repo.sh("git fix publish -m m -- a");
        assert_eq!(repo.sh("git show HEAD:a; git diff-files"), "tidy");
        assert_eq!(status(&repo), "M  b");
    }
}

#[test]
fn a_hook_may_not_stage_another_file() {
    let repo = shared();
    repo.hook("pre-commit", "git add b");
    inert(&repo, "git fix publish -m m -- a").exits(1).stderr_has("a hook staged b");
}

#[test]
fn message_hooks_edit_the_message() {
    let repo = shared();
    repo.hook("prepare-commit-msg", "echo prepared >>$1");
    repo.hook("commit-msg", "printf '\\n\\nchecked  \\n' >>$1");
    repo.sh("git fix publish -m m -- a");
    assert_eq!(message(&repo), "m\nprepared\n\nchecked");
}

#[test]
fn a_commit_that_lands_during_the_hooks_is_built_upon() {
    let repo = shared();
    repo.hook("pre-commit", &format!("{ANOTHER}; git commit -qnm theirs"));
    repo.sh("git fix publish -m mine -- a");
    assert_eq!(repo.sh("git log -2 --format=%s --name-only | xargs"), "mine a theirs b");
    assert_eq!(status(&repo), "");
}

#[test]
fn a_branch_that_moves_at_the_last_moment_is_built_upon() {
    let repo = shared();
    repo.script("../move", "[ -e ../moved ] || { touch ../moved; git update-ref HEAD side; }; cat");
    repo.sh("git branch side $(git commit-tree -p HEAD -m theirs $(git write-tree))");
    repo.script(
        "../signer",
        r#"../move >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; echo signature"#,
    );
    repo.sh("git -c gpg.program=../signer fix publish -S -m mine -- a");
    assert_eq!(repo.sh("git log -2 --format=%s --name-only | xargs"), "mine a theirs b");
}

#[test]
fn an_edit_made_after_the_pre_commit_hook_is_not_committed_unchecked() {
    for (flag, expected) in [("", " M a\nM  b"), ("--staged", "M  a\nM  b")] {
        let repo = shared();
        repo.hook("commit-msg", &format!("{ANOTHER}; echo late >>a; git add a"));
        repo.sh(&format!("git add a; git fix publish {flag} -m m -- a"));
        assert_eq!(repo.sh("git show HEAD:a; tail -1 a"), "a\nmine\nlate");
        assert_eq!(status(&repo), expected);
    }
}

#[test]
fn a_switch_or_a_newer_commit_of_the_same_file_during_the_hooks_stops_it() {
    for meanwhile in ["git switch -qc other", "echo newer >>a; git commit -qnm theirs -- a"] {
        let repo = shared();
        repo.hook("commit-msg", &format!("{ANOTHER}; {meanwhile}"));
        repo.run("git fix publish -m mine -- a").exits(1).stderr_has("HEAD was moved");
        assert_eq!(repo.sh("git log --all --grep=mine"), "");
    }
}

#[test]
fn a_hook_can_publish_after_the_commit() {
    for (name, flag, commits) in [("post-commit", "", 3), ("post-rewrite", "--amend", 2)] {
        let repo = shared();
        repo.hook(name, "echo n >n; git fix publish -m inner -- n");
        repo.sh(&format!("timeout 20 git fix publish {flag} -m outer -- a"));
        assert_eq!(
            (repo.commits(), last(&repo), status(&repo)),
            (commits, "n".into(), "M  b".into())
        );
    }
}

#[test]
fn a_hook_may_not_sweep_in_the_hunks_that_were_left_out() {
    let repo = Sandbox::with(&[("a", "1\n2\n3\n")]);
    repo.hook("pre-commit", "git add a");
    repo.sh("printf 'ONE\\n2\\n3\\n' >a; git add a; echo theirs >>a");
    let before = repo.state();
    repo.fix(&["publish", "--staged", "-m", "Mine", "a"]).exits(1).stderr_has("staged all of a");
    assert_eq!(repo.state(), before);
}

#[test]
fn a_change_during_the_hook_is_announced_and_a_removal_is_left_out() {
    let repo = Sandbox::with(&[("a", "1\n"), ("b", "1\n")]);
    repo.hook("pre-commit", "echo 3 >>a; rm b");
    repo.sh("echo 2 | tee a b");
    repo.fix(&["publish", "-m", "Both", "a", "b"]).ok().stderr_has("a changed while");
    assert_eq!(repo.sh("git show HEAD:a HEAD:b; git status --porcelain"), "2\n3\n2\n D b");
}

#[test]
fn no_verify_skips_two_hooks_on_record() {
    let repo = shared();
    ["pre-commit", "commit-msg"].iter().for_each(|name| repo.hook(name, "exit 1"));
    repo.sh("git fix publish --no-verify -m m a");
    assert_eq!(message(&repo), "m");
    repo.fix(&["log"]).stdout_has("--no-verify");
}

#[test]
fn no_verify_does_not_skip_the_guard() {
    let repo = shared();
    repo.sh("git fix hook install; git fix claim --writer bob a");
    inert(&repo, "git fix publish --no-verify -m m a").exits(1).stderr_has("bob");
}

#[test]
fn a_hook_may_write_the_message_file_by_its_usual_name() {
    let repo = shared();
    repo.hook("prepare-commit-msg", "echo >>../runs; echo other >.git/COMMIT_EDITMSG");
    repo.sh("git fix publish -m mine a");
    assert_eq!((message(&repo), repo.read("../runs").len()), ("other".into(), 1));
}

#[test]
fn the_message_of_a_commit_made_or_tried_during_a_hook_is_not_taken_for_ours() {
    for theirs in ["git commit -qm theirs", "! REJECT=1 git commit -qm 'not mine'"] {
        let repo = shared();
        let once = format!(
            "[ -e ../once ] || {{ touch ../once; sleep 0.05; {ANOTHER}; {theirs}; exit; }}"
        );
        repo.hook(
            "commit-msg",
            &format!("[ -z \"$REJECT\" ] || exit 1; {once}; echo checked >>$1"),
        );
        repo.sh("git fix publish -m mine a");
        assert_eq!((message(&repo), last(&repo)), ("mine\nchecked".into(), "a".into()), "{theirs}");
    }
}

#[test]
fn a_commit_that_is_tried_while_the_editor_is_open_does_not_touch_the_message() {
    let repo = shared();
    repo.script("../editor", &format!("echo mine >$1; {ANOTHER}; git commit -qm theirs"));
    repo.sh("GIT_EDITOR=../editor git fix publish a");
    assert_eq!(repo.sh("git log -2 --format=%s | xargs"), "mine theirs");
}

/// Runs `command` with a fix or an edit in `a`, as a walk, an isolated walk and a publish.
fn in_each_kind_of_commit(prepare: impl Fn(&Sandbox), run: impl Fn(&Sandbox, &str)) {
    let walk = "git fix walk ../report.json --yes --test '! grep -q [\\(] a'";
    for command in [walk, &format!("{walk} --wip isolate"), "echo ONE >a; git fix publish -m m a"] {
        let repo = Sandbox::with(&[("a", "one\n")]);
        repo.report(&[["a", "R", "one", "ONE"]]);
        prepare(&repo);
        run(&repo, command);
    }
}

#[test]
fn a_job_that_a_hook_leaves_in_the_background_goes_on() {
    let job = "(for n in $(seq 600); do [ -e ~/go ] && break; sleep 0.1; done; echo late; touch ~/${0##*/}) &";
    let names = ["pre-commit", "post-commit"];
    in_each_kind_of_commit(
        |repo| names.iter().for_each(|name| repo.hook(name, job)),
        |repo, command| {
            repo.sh(&format!("{command} >~/out 2>&1; touch ~/go"));
            eventually(command, || names.iter().all(|name| repo.exists(&format!("../{name}"))));
        },
    );
}

#[test]
fn a_hook_can_ask_on_the_terminal() {
    let ask = r#"exec </dev/tty; printf 'Ticket? '; read -r ticket; echo "Ticket: $ticket" >>"$1""#;
    in_each_kind_of_commit(
        |repo| repo.hook("prepare-commit-msg", ask),
        |repo, command| {
            Screen::open(repo, command).answer("Ticket? ", "T-1").exits(0);
            assert!(message(repo).contains("Ticket: T-1"), "{command}");
        },
    );
}

#[test]
fn a_hook_finds_the_message_in_the_git_dir() {
    in_each_kind_of_commit(
        |repo| repo.hook("commit-msg", r#"cp "$(git rev-parse --git-dir)/COMMIT_EDITMSG" ~/seen"#),
        |repo, command| {
            repo.sh(command);
            assert_eq!(repo.read("../seen").trim_end(), message(repo), "{command}");
        },
    );
}

#[test]
fn a_hook_that_rejects_a_fix_on_a_terminal_is_on_record() {
    let repo = Sandbox::with(&[("a", "one\n")]);
    repo.report(&[["a", "R", "one", "ONE"]]);
    repo.hook("commit-msg", "echo not today; exit 1");
    Screen::open(&repo, "git fix walk ../report.json --yes --test true")
        .sees("not today")
        .answering(&[]);
    repo.run("git fix show $(git fix list --format ids)").stdout_has("not today");
}

#[test]
fn ctrl_c_at_a_hooks_question_rolls_the_fix_back() {
    let repo = Sandbox::with(&[("a", "one\n")]);
    repo.report(&[["a", "R", "one", "ONE"]]);
    repo.write("notes", "mine\n");
    repo.hook("pre-commit", "echo 'Sure?'; read -r _ </dev/tty");
    let before = repo.state();
    let screen = Screen::open(&repo, "exec git-fix walk ../report.json --yes --test true");
    screen.answer("Sure?", "\u{3}").exits(130);
    assert_eq!(repo.state(), before);
}

#[test]
#[ignore = "needs ps"]
fn a_hook_on_a_terminal_is_ended_with_its_children() {
    for (signal, then) in [("TERM", "true"), ("KILL", "git fix recover")] {
        let repo = Sandbox::with(&[("a", "one\n")]);
        repo.report(&[["a", "R", "one", "ONE"]]);
        repo.script(
            "../child",
            &format!("echo $$ >~/child.pid; kill -{signal} $(cat ~/pid); exec sleep 90"),
        );
        repo.hook("pre-commit", "~/child; true");
        repo.script(
            "../walk",
            "echo $$ >~/pid; exec git-fix walk ../report.json --yes --test true",
        );
        let is_gone = "! ps -o stat= -p $(cat ~/child.pid) | grep -qv Z";
        let wait = format!("for n in $(seq 100); do {is_gone} && exit; sleep 0.1; done; exit 1");
        Screen::open(&repo, &format!("~/walk; {then}; {wait}")).exits(0);
        assert_eq!(status(&repo), "", "{signal}");
    }
}

#[test]
fn the_message_of_a_commit_that_holds_the_index_is_not_overwritten() {
    let repo = shared();
    repo.hook("commit-msg", "true");
    repo.sh("touch .git/index.lock; echo theirs >.git/COMMIT_EDITMSG");
    repo.run("git fix publish -m mine a").exits(128).stderr_has("index.lock is held");
    assert_eq!(repo.read(".git/COMMIT_EDITMSG"), "theirs\n");
}

#[test]
fn a_hooks_background_job_waits_for_its_turn_like_any_writer() {
    let repo = shared();
    let job =
        "until [ -e ~/go ]; do sleep 0.02; done; touch n; git fix publish -m job n; touch ~/done";
    repo.hook("post-commit", &format!("rm $0; ({job}) >~/out 2>&1 &"));
    repo.sh("git fix publish -m first a");
    // It goes on once the job has said that it waits, or has not waited.
    repo.hook("pre-commit", "touch ~/go; until [ -s ~/out ]; do sleep 0.02; done");
    repo.sh("git fix publish -m second b");
    eventually("the job", || repo.exists("../done"));
    assert_eq!(
        repo.sh("git log -3 --format=%s | xargs; git status --porcelain"),
        "job second first"
    );
}

#[test]
fn a_configured_hook_runs_once_and_is_told_from_one_in_another_case() {
    let repo = shared();
    if git_is_at_least(&repo, 54) {
        repo.sh("git config hook.Note.event prepare-commit-msg; git config hook.Note.command 'echo >>~/ran; :'
            git config hook.note.event pre-push; git config hook.note.command true; git config hook.note.enabled false
            git fix publish -sm m a");
        assert_eq!(repo.read("../ran"), "\n");
    }
}
