//! `publish`: a commit of the declared files and nothing else, in a checkout that others use too.
//!
//! It is no fix: nothing is tested, and only the guard's rules apply. It shares the hooks, those rules
//! and the move of the branch with the pipeline. After a refusal, HEAD and the index are as they were.

mod checked;
mod entries;
mod message;
mod paths;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub use paths::{is_plain_folder, locate};

use crate::config::Config;
use crate::console::Console;
use crate::engine::{Placement, SignOff};
use crate::error::{Error, Result};
use crate::hook::{HookEnd, Hooks};
use crate::ledger::claims::{Claims, Writer};
use crate::ledger::{self, Record};
use crate::path::RepoPath;
use crate::policy::guard::{Override, Rules};
use crate::policy::pass::Pass;
use crate::process::Exec;
use crate::repo::{
    BranchMove, BranchUpdate, Commit, CommitLock, Files, Head, HookName, Index, NewCommit, Oid,
    Repo, Signing,
};
use crate::text;
use crate::workspace::{self, Snapshot};
use checked::Checked;
use message::Composer;

/// Which version of each file is committed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Version {
    #[default]
    WorkTree,
    Staged,
}

/// What is done with a new file that git ignores.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Ignored {
    #[default]
    Refused,
    Committed,
}

/// Which commit is made.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    New,
    Amended,
    AmendedWithItsMessage,
}

#[derive(Debug, Clone, Default)]
pub struct Request {
    pub paths: Vec<PathBuf>,
    /// Also the files that this writer has claimed.
    pub claimed: bool,
    pub version: Version,
    pub ignored: Ignored,
    pub kind: Kind,
    pub message: Option<Vec<u8>>,
    pub sign_off: SignOff,
    pub trailers: Vec<String>,
    pub signing: Signing,
    pub placement: Placement,
    pub dry_run: bool,
}

impl Request {
    fn amends(&self) -> bool {
        self.kind != Kind::New
    }
}

#[derive(Debug)]
pub struct Published {
    /// `None` for a dry run, and if there was no change.
    pub commit: Option<Oid>,
    pub head: Head,
    pub subject: String,
    pub files: Files,
}

struct Publisher<'a> {
    repo: &'a Repo,
    console: &'a dyn Console,
    request: &'a Request,
    paths: BTreeSet<RepoPath>,
    start: Head,
    amended: Option<Commit>,
}

pub fn publish(repo: &Repo, console: &dyn Console, request: &Request) -> Result<Published> {
    let mut paths =
        request.paths.iter().map(|path| locate(repo, path)).collect::<Result<BTreeSet<_>>>()?;
    if paths.is_empty() && !request.claimed && !request.amends() {
        return Err(
            Error::usage("no files are named").hint("git fix publish -m MESSAGE -- FILE...")
        );
    }
    if request.dry_run {
        super::recover::mention_waiting_work(repo, console)?;
    } else {
        super::recover::here(repo, console)?;
    }
    // Another writer's hook may hide files while it runs, so nothing is looked at without the lock.
    let commit_lock = repo.commit_lock(|| console.note("waiting for another writer's commit"))?;
    repo.refuse_during_operation()?;
    let start = repo.head()?;
    let tree = repo.tree_of(start.commit)?;
    let mut warnings = Vec::new();
    let config = Config::committed(repo, tree, &mut warnings)?;
    warnings.iter().for_each(|warning| console.warn(warning));
    let (writer, claims) = (Writer::current(&config), Claims::load(&repo.store)?);
    if request.claimed {
        let mine = claims
            .of(Some(writer.as_ref().ok_or_else(Writer::unknown)?))
            .map(|claim| claim.path.clone())
            .collect();
        check_walk(repo, &mine)?;
        paths.extend(paths::without_scratch(repo, tree, Vec::from_iter(mine), request.ignored)?);
    }
    check_walk(repo, &paths)?;
    paths::check(repo, tree, &paths, request.ignored)?;
    Pass::on(repo, &start)?
        .map_or(Ok(()), |pass| pass.check_commit(repo, &start, &paths, request.amends()))?;
    let amended = match (request.amends(), start.commit) {
        (true, None) => return Err(Error::refused("no-commits", "there is no commit to amend")),
        (amend, commit) => {
            commit.filter(|_| amend).map(|commit| repo.commit(commit)).transpose()?
        }
    };
    let rules = Rules { repo, config: &config.guard, claims: &claims, writer: writer.as_ref() };
    let publisher = Publisher { repo, console, request, paths, start, amended };
    let lifted = publisher.check_rules(&rules)?;
    let published = publisher.publish(&commit_lock, &lifted)?;
    if published.files.is_empty() && !request.amends() {
        // Only a hint.
        let _ = publisher.mention_other_version();
    }
    // The commit stands, and a caller that saw a failure would make it again.
    if let Err(error) = publisher.record(&published, &lifted, writer.as_ref()) {
        console.warn(&error.message);
    }
    Ok(published)
}

fn subject(message: &[u8]) -> String {
    text::one_line(&crate::repo::subject(message))
}

fn head_moved() -> Error {
    Error::refused("head-moved", "HEAD was moved meanwhile, so nothing is committed")
        .hint("look at `git log -1`, then publish again")
}

/// A running walk may have put a fix in a declared file, or set the writer's work in it aside.
fn check_walk(repo: &Repo, paths: &BTreeSet<RepoPath>) -> Result<()> {
    if let Some(path) =
        workspace::files_under_test(&repo.store)?.iter().find(|path| paths.contains(path))
    {
        return Err(Error::refused(
            "on-trial",
            format!("a running walk is testing a fix in {path}"),
        )
        .hint("publish it again in a moment"));
    }
    let snapshots = Snapshot::all(&repo.store)?;
    let held =
        Vec::from_iter(paths.iter().filter(|path| snapshots.iter().any(|it| it.holds(path))));
    if held.is_empty() {
        return Ok(());
    }
    let files = text::some_of(held);
    let problem = format!("a walk has set aside the work in {files}, so nothing is committed");
    Err(Error::refused("set-aside", problem).hint(
        "publish it when the walk has ended; with `--wip isolate`, a walk sets nothing aside",
    ))
}

impl Publisher<'_> {
    /// Placement and claims. Gives the overrides that were needed.
    fn check_rules(&self, rules: &Rules<'_>) -> Result<Vec<Override>> {
        let paths: Vec<_> = self.paths.iter().collect();
        let placed = rules.placement(&paths, self.request.placement == Placement::Overridden)?;
        Ok(placed.into_iter().chain(rules.check_claims(&paths, self.console)?).collect())
    }

    /// The version that was not asked for may be where the change is.
    fn mention_other_version(&self) -> Result<()> {
        let status = self.repo.status()?;
        if status.paths().any(|path| self.paths.contains(path)) {
            self.console.hint(match self.request.version {
                Version::WorkTree => "the change is only in the index; `--staged` commits that",
                Version::Staged => "the change is not staged; leave out `--staged` to commit it",
            });
        }
        Ok(())
    }

    /// Logs the overrides, and ends the claims that are published.
    fn record(
        &self,
        published: &Published,
        lifted: &[Override],
        me: Option<&Writer>,
    ) -> Result<()> {
        if self.request.dry_run {
            return Ok(());
        }
        if let commit @ Some(_) = published.commit {
            let paths = text::some_of(&self.paths);
            let records = lifted.iter().map(|lifted| Record { commit, ..lifted.record(&paths) });
            ledger::append(&self.repo.store, &records.collect::<Vec<_>>())?;
        }
        // With `--staged`, another writer's hunks may still be waiting in the same file.
        let is_whole = self.request.version == Version::WorkTree;
        Claims::release(&self.repo.store, |claim| {
            (Some(&claim.writer) == me && self.paths.contains(&claim.path))
                || (is_whole && published.files.contains_key(&claim.path))
        })
        .map(drop)
    }

    fn take(&self, index: &Index<'_>, tree: Oid) -> Result<Files> {
        entries::take(self.repo, index, &self.paths, self.request.version, tree)
    }

    fn publish(&self, commit_lock: &CommitLock<'_>, lifted: &[Override]) -> Result<Published> {
        let Self { repo, request, console, .. } = *self;
        let editor = if request.dry_run { None } else { message::editor(repo, request, console)? };
        let trailers = lifted.iter().map(|lifted| lifted.trailer()).collect();
        let composer = Composer { repo, request, amended: self.amended.as_ref(), trailers, editor };
        let run =
            |hook: Exec| Ok(if hook.attached()? { HookEnd::Passed } else { HookEnd::Failed(None) });
        let hooks = Hooks { repo, run: &run };
        let has_hooks = Hooks::has_any(
            repo,
            &[HookName::PreCommit, HookName::PrepareCommitMsg, HookName::CommitMsg],
        );
        let mut checked = None;
        if has_hooks || composer.editor.is_some() || request.dry_run {
            let tree = repo.tree_of(self.start.commit)?;
            let offered = self.take(&repo.private_index()?, tree)?;
            let files = entries::changes(repo, tree, &offered)?;
            if request.dry_run || (files.is_empty() && !request.amends()) {
                let head = self.start.clone();
                return Ok(Published { commit: None, head, subject: String::new(), files });
            }
            checked = Some(self.check(&hooks, &composer, offered)?);
        }
        let published = self.commit(commit_lock, &composer, checked.as_ref())?;
        if let Some(commit) = published.commit {
            lifted.iter().for_each(|lifted| console.warn(&lifted.warning()));
            repo.forget_prepared_message().unwrap_or_else(|error| console.warn(&error.message));
            hooks.after_commit();
            if let Some(old) = self.start.commit.filter(|_| request.amends()) {
                repo.announce_amend(old, commit)
                    .unwrap_or_else(|error| console.warn(&error.message));
            }
        }
        Ok(published)
    }

    fn reflog(&self, head: &Head, subject: &str) -> String {
        let action = match head.commit {
            _ if self.request.amends() => "commit (amend)",
            None => "commit (initial)",
            Some(_) => "commit",
        };
        format!("{}: {subject}", std::env::var("GIT_REFLOG_ACTION").as_deref().unwrap_or(action))
    }

    /// Builds the commit on whatever HEAD is by now, and again if it moves.
    fn commit(
        &self,
        commit_lock: &CommitLock<'_>,
        composer: &Composer<'_>,
        checked: Option<&Checked>,
    ) -> Result<Published> {
        let Self { repo, request, .. } = *self;
        loop {
            let mut update = BranchUpdate::begin(commit_lock)?;
            let head = update.from().clone();
            if head.name != self.start.name || (request.amends() && head != self.start) {
                return Err(head_moved());
            }
            if let Some(message) =
                checked.map(|checked| &checked.message).or(request.message.as_ref())
            {
                update.expect(&self.reflog(&head, &subject(message)));
            }
            let base = repo.tree_of(head.commit)?;
            let files = repo.with_identity(|| self.settle(update.index(), checked, base))?;
            if files.is_empty() && !request.amends() {
                return Ok(Published { commit: None, head, subject: String::new(), files });
            }
            let message = match checked {
                Some(checked) => checked.message.clone(),
                None => composer.compose(None, &files, self.console)?,
            };
            let parents = self
                .amended
                .as_ref()
                .map_or_else(|| Vec::from_iter(head.commit), |amended| amended.parents.clone());
            let author = self.amended.as_ref().map(|amended| &amended.author[..]);
            let tree = repo.edit_tree(base, &files)?;
            if let ([parent], true) = (&parents[..], request.amends() && tree != base)
                && repo.commit(*parent)?.tree == tree
            {
                return Err(Error::refused("empty-commit", "the amended commit would be empty")
                    .hint("drop it with `git reset --soft HEAD~`"));
            }
            let commit = update.write_commit(NewCommit {
                tree,
                parents: &parents,
                message: &message,
                author,
                signing: &request.signing,
            })?;
            let subject = subject(&message);
            if update.finish(commit, &self.reflog(&head, &subject))? == BranchMove::Done {
                return Ok(Published { commit: Some(commit), head, subject, files });
            }
        }
    }
}
