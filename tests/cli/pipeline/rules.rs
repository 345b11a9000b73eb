//! Every mode against every rule. A test is one row of the table, and says what each kind of
//! author gets. No row names a mode: the answer may not depend on it.

use serde_json::Value;

use super::modes::{Author, FILE, MODES, Mode, project};
use super::{ledger, trailer};
use crate::sandbox::Sandbox;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Commit {
    verified: String,
    /// The keys and values of the trailers that say what was lifted.
    lifted: String,
    approved_by: String,
    /// From the ledger.
    overrides: usize,
    by: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Answer {
    Committed(Commit),
    /// With words that name the cause.
    Refused(&'static str),
}

fn commit(author: Author) -> Commit {
    let by = match author {
        Author::Linter | Author::Reviewer => "suggestion",
        Author::Fixer => "fixer",
        Author::Person => "person",
    };
    Commit { verified: "each".into(), by: by.into(), ..Commit::default() }
}

fn committed(author: Author) -> Answer {
    Answer::Committed(commit(author))
}

fn lifted(author: Author, trailer: &str) -> Answer {
    Answer::Committed(Commit { lifted: trailer.into(), overrides: 1, ..commit(author) })
}

/// What every rule of policy gives.
fn policy(author: Author, cause: &'static str) -> Answer {
    match author {
        Author::Linter => committed(author),
        Author::Reviewer | Author::Fixer => Answer::Refused(cause),
        Author::Person => lifted(author, "Fix-Override: policy"),
    }
}

struct Row {
    config: &'static str,
    /// A script that is run first.
    setup: &'static str,
    /// What the line is to become.
    line: &'static str,
    flags: &'static str,
    applies_to: fn(Mode) -> bool,
}

const PLAIN: Row = Row { config: "", setup: ":", line: "new", flags: "", applies_to: |_| true };

fn commit_made(repo: &Sandbox) -> Commit {
    let records = ledger(repo);
    let with = |action: &'static str| records.iter().filter(move |it| it["action"] == action);
    let authors = with("fix").map(|record| record["by"].as_str().unwrap());
    Commit {
        verified: trailer(repo, "Fix-Verified"),
        lifted: repo.sh("git log -1 --format='%(trailers:key=Fix-Override,key=Out-Of-Tree)'"),
        approved_by: trailer(repo, "Approved-by"),
        overrides: with("override").count(),
        by: authors.collect::<Vec<_>>().join(","),
    }
}

impl Row {
    /// Fails with every cell that is wrong.
    #[track_caller]
    fn gives(&self, answer: impl Fn(Author) -> Answer) {
        let modes = MODES.into_iter().filter(|&mode| (self.applies_to)(mode));
        let wrong: Vec<_> =
            modes.filter_map(|mode| self.fault(mode, answer(mode.author()))).collect();
        assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
    }

    fn fault(&self, mode: Mode, wanted: Answer) -> Option<String> {
        let repo = project(self.config, self.line);
        repo.sh(self.setup);
        let said = mode.run(&repo, self.flags);
        let logged = Value::from(ledger(&repo)).to_string();
        let got = match (repo.commits(), &wanted) {
            (1, Answer::Refused(cause)) if said.contains(cause) || logged.contains(cause) => {
                Answer::Refused(cause)
            }
            (1, _) => Answer::Refused("another cause"),
            _ => Answer::Committed(commit_made(&repo)),
        };
        let is_edit_kept =
            matches!(mode, Mode::One(Author::Person) | Mode::Step | Mode::StepAsAgent);
        let left = repo.sh("git status --porcelain");
        let is_tidy = left.is_empty() || (is_edit_kept && left == format!(" M {FILE}"));
        (got != wanted || !is_tidy)
            .then(|| format!("{mode:?}: {got:?}, not {wanted:?}\n{left}\n{said}"))
    }
}

#[test]
fn a_change_that_breaks_no_rule() {
    PLAIN.gives(committed);
}

#[test]
fn a_protected_path() {
    Row { config: "protected: [shop/a.py]", ..PLAIN }.gives(|author| policy(author, "protected"));
}

#[test]
fn a_protected_path_that_is_allowed() {
    Row {
        config: "protected: [shop/a.py]",
        flags: "--allow-protected shop/a.py",
        // A pass refuses the flag, since `verify` would refuse its commit. `lint` has no use for it.
        applies_to: |mode| !matches!(mode, Mode::Pass(_) | Mode::Lint),
        ..PLAIN
    }
    .gives(|author| match author {
        Author::Linter => committed(author),
        _ => lifted(author, "Fix-Override: protected"),
    });
}

#[test]
fn a_suppression() {
    Row { line: "new  # noqa", ..PLAIN }.gives(|author| policy(author, "suppression"));
}

#[test]
fn a_suppression_that_the_formatter_adds() {
    let config = "format: \"sed -i 's/^new$/new  # noqa/' shop/a.py; true\"";
    Row { config, ..PLAIN }.gives(|author| policy(author, "suppression"));
}

#[test]
fn a_gate_that_gets_worse() {
    Row { line: "new BAD", ..PLAIN }.gives(|_| Answer::Refused("\"regression\""));
}

#[test]
fn no_gates() {
    Row {
        flags: "--no-test",
        applies_to: |mode| !matches!(mode, Mode::Bug | Mode::Prove),
        ..PLAIN
    }
    .gives(|author| Answer::Committed(Commit { verified: "none".into(), ..commit(author) }));
}

/// An unattended walk of a linter's findings has nothing to judge, and refuses the flag.
fn has_judged_author(mode: Mode) -> bool {
    mode.author() != Author::Linter
}

#[test]
fn a_judge_that_approves() {
    Row { flags: "--judge 'echo APPROVED'", applies_to: has_judged_author, ..PLAIN }.gives(
        |author| {
            Answer::Committed(Commit { approved_by: "echo APPROVED".into(), ..commit(author) })
        },
    );
}

#[test]
fn a_judge_that_rejects() {
    Row { flags: "--judge 'echo REJECTED: too bold'", applies_to: has_judged_author, ..PLAIN }
        .gives(|_| Answer::Refused("too bold"));
}

const REFUSING_PRE_COMMIT: &str = r#"cd .git/hooks
printf '#!/bin/sh\n! git grep -q --cached ^new shop/a.py\n' >pre-commit; chmod +x pre-commit"#;

#[test]
fn a_pre_commit_hook_that_rejects() {
    Row { setup: REFUSING_PRE_COMMIT, ..PLAIN }.gives(|_| Answer::Refused("pre-commit"));
}

#[test]
fn a_commit_msg_hook_that_rejects() {
    let setup = r"cd .git/hooks; printf '#!/bin/sh\nexit 1\n' >commit-msg; chmod +x commit-msg";
    Row { setup, ..PLAIN }.gives(|_| Answer::Refused("commit-msg"));
}

#[test]
fn hooks_that_are_skipped() {
    Row { setup: REFUSING_PRE_COMMIT, flags: "--no-hooks", ..PLAIN }
        .gives(|author| lifted(author, ""));
}

#[test]
fn a_file_that_another_writer_has_claimed() {
    // From inside the run, since one that would set work aside does not start among other writers.
    let config = "format: \"cd ~/repo; GIT_FIX_WRITER=other git fix claim shop/a.py; true\"";
    // A fixer that names no file beforehand cannot be told from that writer.
    let applies_to = |mode| !matches!(mode, Mode::One(Author::Fixer));
    Row { config, setup: "git fix hook install", applies_to, ..PLAIN }
        .gives(|_| Answer::Refused("claimed"));
}

const NOT_HERE: Row =
    Row { config: "guard: {require-worktree: true}", setup: "git fix hook install", ..PLAIN };

#[test]
fn the_primary_checkout_where_a_worktree_is_required() {
    NOT_HERE.gives(|_| Answer::Refused("outside any topic worktree"));
}

#[test]
fn the_primary_checkout_on_record() {
    Row { flags: "--allow-out-of-tree", ..NOT_HERE }
        .gives(|author| lifted(author, "Out-Of-Tree: authorized via ALLOW_OUT_OF_TREE=1"));
}

#[test]
fn an_isolated_run_under_the_guard_and_a_hook() {
    // The hook passes only in a linked worktree.
    let setup =
        "printf '#!/bin/sh\\n[ -f .git ]' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
        git fix hook install";
    Row { config: "wip: {mode: isolate}", setup, ..PLAIN }.gives(committed);
}
