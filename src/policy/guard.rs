//! The scope rule and the placement rule, which the pipeline, `publish` and the guard hook share.

use std::collections::BTreeSet;

use super::publish_command::PublishCommand;
use crate::config::{GuardConfig, Scope};
use crate::console::Console;
use crate::error::{Error, Result};
use crate::ledger::claims::{Claim, Claims, Writer};
use crate::ledger::{Action, Record};
use crate::path::{Globs, RepoPath};
use crate::repo::Repo;
use crate::{hook, text};

/// Each lifts one rule and no other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Override {
    Unscoped,
    OutOfTree,
}

impl Override {
    pub const ALL: [Self; 2] = [Self::Unscoped, Self::OutOfTree];

    fn variable(self) -> &'static str {
        ["ALLOW_UNSCOPED_COMMIT", "ALLOW_OUT_OF_TREE"][self as usize]
    }

    pub fn is_set(self) -> bool {
        std::env::var_os(self.variable()).is_some_and(|value| value == "1")
    }

    pub fn trailer(self) -> String {
        format!(
            "{}: authorized via {}=1",
            ["Unscoped-Publish", "Out-Of-Tree"][self as usize],
            self.variable()
        )
    }

    pub fn warning(self) -> String {
        let rule = ["scope", "placement"][self as usize];
        format!("the {rule} rule is overridden by {}=1; this is logged", self.variable())
    }

    /// `paths` lists the files that it was needed for.
    pub fn record(self, paths: &str) -> Record {
        Record::new(Action::Override, None).noting(format!("{} for {paths}", self.trailer()))
    }
}

/// How a commit says which files it holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Made {
    ByGitFix,
    WithPaths,
    /// Plain, `-a`, or `-p` with no paths.
    FromIndex,
    /// `-i`, or `-p` with paths while other files are staged.
    WithPathsAndIndex,
}

/// A commit that someone is trying to make.
pub struct Attempt<'a> {
    pub made: Made,
    /// All that it would change.
    pub paths: &'a [&'a RepoPath],
    /// Those that the writer has named, and so has called their own.
    pub named: &'a BTreeSet<RepoPath>,
    pub command: &'a PublishCommand,
}

pub struct Rules<'a> {
    pub repo: &'a Repo,
    pub config: &'a GuardConfig,
    pub claims: &'a Claims,
    pub writer: Option<&'a Writer>,
}

fn listing(paths: &[&RepoPath]) -> String {
    let shown: String = paths.iter().take(20).map(|path| format!("\n    {path}")).collect();
    let more = paths
        .len()
        .checked_sub(20)
        .filter(|&more| more > 0)
        .map(|more| format!("\n    and {more} more"));
    shown + &more.unwrap_or_default()
}

fn release_command(claim: &Claim) -> String {
    format!("git fix claim --release --writer {}", text::shell_word(&claim.writer.0))
}

impl Rules<'_> {
    /// Whether a commit made in this way passes whatever it holds, which spares listing it.
    pub fn passes_unseen(&self, made: Made) -> bool {
        let unclaimed = self.claims.of_others(self.writer).next().is_none();
        let scoped = self.config.scope == Scope::Off || (unclaimed && self.accepts(made));
        scoped && !self.restricts_placement()
    }

    /// Whether there is any sign of a second writer, or of a coding agent.
    pub fn is_shared(&self) -> bool {
        self.writer.is_some() || self.claims.of_others(self.writer).next().is_some()
    }

    /// Another writer's claim on a file that this one has not claimed too.
    pub fn only_claimant(&self, path: &RepoPath) -> Option<&Claim> {
        let theirs = self.claims.of_others(self.writer).find(|claim| claim.path == *path);
        theirs.filter(|_| !self.is_claimed_by_me(path))
    }

    fn is_claimed_by_me(&self, path: &RepoPath) -> bool {
        self.claims.of(self.writer).any(|claim| claim.path == *path)
    }

    fn accepts(&self, made: Made) -> bool {
        let names_its_files = matches!(made, Made::ByGitFix | Made::WithPaths);
        match self.config.scope {
            Scope::Publish => made == Made::ByGitFix,
            Scope::Paths | Scope::Warn => names_its_files,
            Scope::Shared => names_its_files || !self.is_shared(),
            Scope::Claims | Scope::Off => true,
        }
    }

    fn restricts_placement(&self) -> bool {
        self.config.require_worktree && !self.repo.is_linked_worktree()
    }

    /// The scope rule for a commit that `git fix` makes. As for any commit, another writer's claim
    /// refuses it only where the guard is live; a file that is shared is always named.
    pub fn check_claims(
        &self,
        paths: &[&RepoPath],
        command: &PublishCommand,
        console: &dyn Console,
    ) -> Result<Option<Override>> {
        let others = self.claims.of_others(self.writer);
        let shared: Vec<_> = others.filter(|claim| paths.contains(&&claim.path)).collect();
        let is_guarded = !shared.is_empty() && hook::is_live(self.repo);
        let named = &paths.iter().copied().cloned().collect();
        let attempt = Attempt { made: Made::ByGitFix, paths, named, command };
        let lifted = if is_guarded { self.scope(&attempt, console)? } else { None };
        for claim in shared {
            console.warn(&format!(
                "{} is also claimed by {}, whose edits may be in this commit",
                claim.path, claim.writer
            ));
        }
        Ok(lifted)
    }

    /// The override that was needed, if one was. An error is the refusal.
    pub fn scope(&self, attempt: &Attempt<'_>, console: &dyn Console) -> Result<Option<Override>> {
        match self.scope_refusal(attempt) {
            None => Ok(None),
            Some(refusal) if self.config.scope == Scope::Warn => {
                console.warn(&refusal.message);
                Ok(None)
            }
            Some(_) if Override::Unscoped.is_set() => Ok(Some(Override::Unscoped)),
            Some(refusal) => {
                Err(refusal
                    .hint("to commit it all the same, on record, set ALLOW_UNSCOPED_COMMIT=1"))
            }
        }
    }

    /// The first line says what happened and what to do, since an editor may show no more.
    fn scope_refusal(&self, attempt: &Attempt<'_>) -> Option<Error> {
        let Attempt { made, paths, named, .. } = attempt;
        if paths.is_empty() || self.config.scope == Scope::Off {
            return None;
        }
        if !self.accepts(*made) {
            let others = Vec::from_iter(paths.iter().filter(|path| !named.contains(path)));
            let problem = match (self.config.scope, made) {
                (Scope::Publish, _) => {
                    "this repository takes commits only from `git fix publish`".into()
                }
                (_, Made::WithPathsAndIndex) => format!(
                    "this commit takes the whole index, {}; use `git fix publish`",
                    match others.is_empty() {
                        true => "whatever is staged there".into(),
                        false => format!("which also holds {}", text::some_of(others)),
                    }
                ),
                _ => {
                    "this commit names no paths; name your files, as with `git fix publish`".into()
                }
            };
            let problem = format!("git fix guard: {problem}\nit would commit:{}", listing(paths));
            let refusal = self.with_offer(Error::refused("unscoped-commit", problem), attempt);
            return Some(self.way_to_commit_as_usual().into_iter().fold(refusal, Error::hint));
        }
        let foreign = Vec::from_iter(paths.iter().filter_map(|path| self.only_claimant(path)));
        let release = release_command(foreign.first()?);
        let files = foreign.iter().map(|claim| format!("{} ({})", claim.path, claim.writer));
        let problem = format!(
            "git fix guard: leave out what only another writer claimed: {}",
            text::some_of(files)
        );
        Some(
            self.with_offer(Error::refused("claimed-by-another", problem), attempt)
                .hint(format!("if that writer is gone: {release}")),
        )
    }

    /// Only for a person: a coding agent is not shown how to lift the rule.
    fn way_to_commit_as_usual(&self) -> Option<String> {
        match (self.config.scope, self.writer, self.claims.of_others(None).next()) {
            (Scope::Paths, None, None) => Some(
                "to commit as usual when you work alone: git fix hook install --scope shared"
                    .into(),
            ),
            (Scope::Shared, None, Some(claim)) => Some(format!(
                "this is because {} has claims; if that writer is gone: {}",
                claim.writer,
                release_command(claim)
            )),
            _ => None,
        }
    }

    /// Adds a command for the writer's own files. It names none that may be someone else's.
    fn with_offer(&self, refusal: Error, attempt: &Attempt<'_>) -> Error {
        let free = attempt.paths.iter().copied().filter(|path| self.only_claimant(path).is_none());
        let (own, unknown): (Vec<_>, Vec<_>) =
            free.partition(|path| attempt.named.contains(path) || self.is_claimed_by_me(path));
        let command = |paths| attempt.command.naming(self.repo, paths);
        match (&own[..], &unknown[..]) {
            ([], []) => refusal,
            ([], [_]) => refusal.hint(format!("if this file is yours: {}", command(&unknown))),
            ([], _) => refusal.hint(format!("choose your own among them: {}", command(&[]))),
            _ => refusal.hint(format!("commit your own files with: {}", command(&own))),
        }
    }

    /// `allowed` is the flag that does what the variable does.
    pub fn placement(
        &self,
        paths: &[&RepoPath],
        allowed: bool,
        command: &PublishCommand,
    ) -> Result<Option<Override>> {
        if !self.restricts_placement() {
            return Ok(None);
        }
        // A bad glob exempts nothing, and must not stop the commit that mends it.
        let is_good = |glob: &&String| Globs::new([glob]).is_ok();
        let anywhere = Globs::new(self.config.anywhere.iter().filter(is_good))?;
        let (exempt, bound): (Vec<_>, Vec<_>) =
            paths.iter().copied().partition(|path| anywhere.matches(path));
        if bound.is_empty() {
            return Ok(None);
        }
        if allowed || Override::OutOfTree.is_set() {
            return Ok(Some(Override::OutOfTree));
        }
        let problem = format!(
            "commit is outside any topic worktree\nthese may be committed only in one:{}",
            listing(&bound)
        );
        let mut refusal = Error::refused("out-of-tree", problem);
        if let Some(bad) = self.config.anywhere.iter().find(|glob| !is_good(glob)) {
            refusal = refusal.hint(format!("'{bad}' under guard.anywhere is no valid glob"));
        }
        if !exempt.is_empty() {
            refusal = refusal.hint(format!(
                "split the commit; this part may be made here: {}",
                command.naming(self.repo, &exempt)
            ));
        }
        Err(refusal
            .hint("make one with `git worktree add ../TOPIC`, and work there")
            .hint("to commit here all the same, on record, set ALLOW_OUT_OF_TREE=1"))
    }
}
