//! The scope rule and the placement rule, which the pipeline, `publish` and the guard hook share.

use crate::config::{GuardConfig, Scope};
use crate::console::Console;
use crate::error::{Error, Result};
use crate::ledger::claims::{Claims, Writer};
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
    /// Plain, `-a` or `-i`.
    FromIndex,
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

impl Rules<'_> {
    /// Whether a commit made in this way passes whatever it holds, which spares listing it.
    pub fn passes_unseen(&self, made: Made) -> bool {
        let unclaimed = self.claims.of_others(self.writer).next().is_none();
        let scoped = self.config.scope == Scope::Off || (unclaimed && self.accepts(made));
        scoped && !self.restricts_placement()
    }

    fn accepts(&self, made: Made) -> bool {
        match self.config.scope {
            Scope::Publish => made == Made::ByGitFix,
            Scope::Paths | Scope::Warn => made != Made::FromIndex,
            Scope::Claims | Scope::Off => true,
        }
    }

    fn restricts_placement(&self) -> bool {
        self.config.require_worktree && !self.repo.is_linked_worktree()
    }

    fn publish_command(&self, paths: &[&RepoPath]) -> String {
        let words: Vec<_> =
            paths.iter().map(|path| text::shell_word(&self.repo.relative(path))).collect();
        let files =
            if (1..=20).contains(&words.len()) { words.join(" ") } else { "FILE...".into() };
        format!("git fix publish -m MESSAGE -- {files}")
    }

    /// The scope rule for a commit that `git fix` makes. As for any commit, another writer's claim
    /// refuses it only where the guard is live; a file that is shared is always named.
    pub fn check_claims(
        &self,
        paths: &[&RepoPath],
        console: &dyn Console,
    ) -> Result<Option<Override>> {
        let others = self.claims.of_others(self.writer);
        let shared: Vec<_> = others.filter(|claim| paths.contains(&&claim.path)).collect();
        let is_guarded = !shared.is_empty() && hook::is_live(self.repo);
        let lifted = if is_guarded { self.scope(Made::ByGitFix, paths, console)? } else { None };
        for claim in shared {
            console.warn(&format!(
                "{} is also claimed by {}, whose edits may be in this commit",
                claim.path, claim.writer
            ));
        }
        Ok(lifted)
    }

    /// The override that was needed, if one was. An error is the refusal.
    pub fn scope(
        &self,
        made: Made,
        paths: &[&RepoPath],
        console: &dyn Console,
    ) -> Result<Option<Override>> {
        match self.scope_refusal(made, paths) {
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

    fn scope_refusal(&self, made: Made, paths: &[&RepoPath]) -> Option<Error> {
        if paths.is_empty() || self.config.scope == Scope::Off {
            return None;
        }
        let is_mine =
            |path: &RepoPath| self.claims.of(self.writer).any(|claim| claim.path == *path);
        let foreign: Vec<_> = self
            .claims
            .of_others(self.writer)
            .filter(|claim| paths.contains(&&claim.path) && !is_mine(&claim.path))
            .collect();
        let own: Vec<_> = paths
            .iter()
            .copied()
            .filter(|path| foreign.iter().all(|claim| claim.path != **path))
            .collect();
        let command = format!("commit your own files with: {}", self.publish_command(&own));
        if !self.accepts(made) {
            let problem = match self.config.scope {
                Scope::Publish => "this repository takes commits only from `git fix publish`",
                _ => "this commit names no paths, so it could sweep in someone else's work",
            };
            let refusal = Error::refused(
                "unscoped-commit",
                format!("{problem}\nit would commit:{}", listing(paths)),
            );
            return Some(refusal.hint(command).hint(
                "for work staged by hunks, use `git fix publish --staged`; it takes `--amend` too",
            ));
        }
        let first = foreign.first()?;
        let named = foreign.iter().map(|claim| format!("{} ({})", claim.path, claim.writer));
        let problem = format!(
            "this commit holds a file that only another writer claimed: {}",
            text::some_of(named)
        );
        let release =
            format!("git fix claim --release --writer {}", text::shell_word(&first.writer.0));
        Some(
            Error::refused("claimed-by-another", problem)
                .hint(command)
                .hint(format!("if that writer is gone: {release}")),
        )
    }

    /// `allowed` is the flag that does what the variable does.
    pub fn placement(&self, paths: &[&RepoPath], allowed: bool) -> Result<Option<Override>> {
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
                self.publish_command(&exempt)
            ));
        }
        Err(refusal
            .hint("make one with `git worktree add ../TOPIC`, and work there")
            .hint("to commit here all the same, on record, set ALLOW_OUT_OF_TREE=1"))
    }
}
