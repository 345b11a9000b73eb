//! `publish`: a commit of the declared files and nothing else, in a checkout that others use too.

mod message;
mod paths;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub use paths::locate;

use crate::config::Config;
use crate::console::Console;
use crate::engine::{self, Hooks};
use crate::error::{Error, Result};
use crate::ledger::claims::{Claims, Writer};
use crate::ledger::{self, Record};
use crate::path::RepoPath;
use crate::policy::guard::{Made, Override, Rules};
use crate::process::{Exec, signal};
use crate::repo::{Commit, Files, Head, HookName, Index, NewCommit, Oid, Repo, Signing, Turn};
use crate::wip::Snapshot;
use crate::{hook, text};
use message::Composer;

/// Which version of each file is committed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Version {
    #[default]
    WorkTree,
    Staged,
}

#[derive(Debug, Clone, Default)]
pub struct Request {
    pub paths: Vec<PathBuf>,
    /// Also the files that this writer has claimed.
    pub claimed: bool,
    pub version: Version,
    pub force: bool,
    pub message: Option<Vec<u8>>,
    pub amend: bool,
    pub keep_message: bool,
    pub sign_off: bool,
    pub trailers: Vec<String>,
    pub signing: Signing,
    pub allow_out_of_tree: bool,
    pub dry_run: bool,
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
    if paths.is_empty() && !request.claimed && !request.amend {
        return Err(
            Error::usage("no files are named").hint("git fix publish -m MESSAGE -- FILE...")
        );
    }
    if request.dry_run {
        super::mention_waiting_work(repo, console)?;
    } else {
        super::recover(repo, console)?;
    }
    // Another writer's hook may hide files while it runs, so nothing is looked at before our turn.
    let turn = repo.turn(|| console.note("waiting for another writer's commit"))?;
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
            .map(|claim| claim.path.clone());
        // A scratch file that is ignored, or gone again, is no reason to refuse the rest.
        paths.extend(mine.filter(|path| {
            paths::check(repo, tree, &[path.clone()].into(), request.force).is_ok()
        }));
    }
    paths::check(repo, tree, &paths, request.force)?;
    check_walk(repo, &paths, console)?;
    let amended = match (request.amend, start.commit) {
        (true, None) => return Err(Error::refused("no-commits", "there is no commit to amend")),
        (amend, commit) => {
            commit.filter(|_| amend).map(|commit| repo.commit(commit)).transpose()?
        }
    };
    let rules = Rules { repo, config: &config.guard, claims: &claims, writer: writer.as_ref() };
    let publisher = Publisher { repo, console, request, paths, start, amended };
    let (lifted, records) = publisher.clear(&rules)?;
    let published = publisher.publish(&turn, lifted)?;
    if published.commit.is_some() {
        ledger::append(
            &repo.store,
            &records
                .into_iter()
                .map(|record| Record { commit: published.commit, ..record })
                .collect::<Vec<_>>(),
        )?;
    }
    if !request.dry_run {
        // With `--staged`, another writer's hunks may still be waiting in the same file.
        let ends = |writer_of_claim: &Writer| {
            request.version == Version::WorkTree || Some(writer_of_claim) == writer.as_ref()
        };
        let is_published = |path: &RepoPath, owner: &Writer| {
            published.files.contains_key(path) || Some(owner) == writer.as_ref()
        };
        Claims::release(&repo.store, |claim| {
            publisher.paths.contains(&claim.path)
                && ends(&claim.writer)
                && is_published(&claim.path, &claim.writer)
        })?;
    }
    Ok(published)
}

/// A running walk may have put a fix in a declared file, or set the writer's work in it aside.
fn check_walk(repo: &Repo, paths: &BTreeSet<RepoPath>, console: &dyn Console) -> Result<()> {
    if let Some(path) =
        engine::files_on_trial(&repo.store)?.iter().find(|path| paths.contains(path))
    {
        return Err(Error::refused(
            "on-trial",
            format!("a running walk is testing a fix in {path}"),
        )
        .hint("publish it again in a moment"));
    }
    let snapshots = Snapshot::all(&repo.store)?;
    for path in paths.iter().filter(|path| snapshots.iter().any(|snapshot| snapshot.holds(path))) {
        console.warn(&format!(
            "a running walk has set aside earlier work in {path}, which is not in this commit"
        ));
    }
    Ok(())
}

impl Publisher<'_> {
    /// Checks the guard's rules. Gives the trailers and the records of any overrides.
    fn clear(&self, rules: &Rules<'_>) -> Result<(Vec<String>, Vec<Record>)> {
        let paths: Vec<_> = self.paths.iter().collect();
        let shared: Vec<_> = rules
            .claims
            .of_others(rules.writer)
            .filter(|claim| self.paths.contains(&claim.path))
            .collect();
        let mut lifted: Vec<Override> =
            rules.placement(&paths, self.request.allow_out_of_tree)?.into_iter().collect();
        if !shared.is_empty() && hook::is_live(self.repo) {
            lifted.extend(rules.scope(Made::ByGitFix, &paths, self.console)?);
        }
        for claim in shared {
            self.console.warn(&format!(
                "{} is also claimed by {}, whose edits may be in this commit",
                claim.path, claim.writer
            ));
        }
        lifted.iter().for_each(|lifted| lifted.announce(self.console));
        Ok((
            lifted.iter().map(|lifted| lifted.trailer()).collect(),
            lifted.iter().map(|lifted| lifted.record(&paths)).collect(),
        ))
    }

    /// The declared files' entries, once `index` holds the version that is wanted. Those in
    /// `settled` are set as given.
    fn entries(&self, index: &Index<'_>, settled: &Files, tree: Oid) -> Result<Files> {
        index.set(settled)?;
        if self.request.version == Version::Staged {
            let mut staged = index.staged(tree)?;
            staged.retain(|path, _| self.paths.contains(path));
            return Ok(staged);
        }
        index.stage(self.paths.iter().filter(|path| !settled.contains_key(path)))?;
        let mut changed = Files::new();
        for (path, entry) in index.entries(&self.paths)? {
            let entry = entry.map(|found| found.entry);
            if entry != self.repo.file_entry(tree, &path)? {
                changed.insert(path, entry);
            }
        }
        Ok(changed)
    }

    fn publish(&self, turn: &Turn<'_>, trailers: Vec<String>) -> Result<Published> {
        let Self { repo, request, console, .. } = *self;
        let editor = if request.dry_run { None } else { message::editor(repo, request, console)? };
        let composer = Composer { repo, request, amended: self.amended.as_ref(), trailers, editor };
        let hooks = Hooks { repo, run: &Exec::attached };
        let has_hooks = Hooks::has_any(
            repo,
            &[HookName::PreCommit, HookName::PrepareCommitMsg, HookName::CommitMsg],
        );
        let (mut settled, mut message) = (Files::new(), None);
        if has_hooks || composer.editor.is_some() || request.dry_run {
            let tree = repo.tree_of(self.start.commit)?;
            let offered = self.entries(&repo.private_index()?, &settled, tree)?;
            if request.dry_run || (offered.is_empty() && !request.amend) {
                return Ok(Published {
                    commit: None,
                    head: self.start.clone(),
                    subject: String::new(),
                    files: offered,
                });
            }
            let index = hooks.index(tree, &offered)?;
            let declared = self.paths.iter().map(|path| (path.clone(), None)).collect();
            hooks.call(HookName::PreCommit, &[], Some(&index))?;
            let after = Hooks::changes(&index, &declared)?;
            for path in self.paths.iter().filter(|path| after.get(path) != offered.get(path)) {
                settled.insert(
                    path.clone(),
                    after
                        .get(path)
                        .map_or_else(|| repo.file_entry(tree, path), |&entry| Ok(entry))?,
                );
            }
            message = Some(composer.compose(Some((&hooks, &index)), &after, console)?);
        }
        let published = self.commit(turn, &settled, |files| {
            message.clone().map_or_else(|| composer.compose(None, files, console), Ok)
        })?;
        if let Some(commit) = published.commit {
            hooks.after_commit();
            if let Some(old) = self.start.commit.filter(|_| request.amend) {
                repo.announce_amend(old, commit)?;
            }
        }
        Ok(published)
    }

    /// Builds the commit on whatever HEAD is by now, and again if it moves.
    fn commit(
        &self,
        turn: &Turn<'_>,
        settled: &Files,
        message: impl Fn(&Files) -> Result<Vec<u8>>,
    ) -> Result<Published> {
        let Self { repo, request, .. } = *self;
        loop {
            signal::check()?;
            let lock = turn.lock_index()?;
            let head = repo.head()?;
            if head.name != self.start.name || (request.amend && head != self.start) {
                return Err(Error::refused(
                    "head-moved",
                    "HEAD was moved meanwhile, so nothing is committed",
                )
                .hint("look at `git log -1`, then publish again"));
            }
            repo.refuse_during_operation()?;
            let base = repo.tree_of(head.commit)?;
            let files = repo.with_identity(|| self.entries(lock.index(), settled, base))?;
            if files.is_empty() && !request.amend {
                return Ok(Published { commit: None, head, subject: String::new(), files });
            }
            let message = message(&files)?;
            let parents = self
                .amended
                .as_ref()
                .map_or_else(|| Vec::from_iter(head.commit), |amended| amended.parents.clone());
            let author = self.amended.as_ref().map(|amended| &amended.author[..]);
            let tree = repo.edit_tree(base, &files)?;
            let commit = repo.write_commit(NewCommit {
                tree,
                parents: &parents,
                message: &message,
                author,
                signing: &request.signing,
            })?;
            let subject = text::one_line(
                String::from_utf8_lossy(&message).lines().next().unwrap_or_default(),
            );
            let kind = if request.amend {
                " (amend)"
            } else if parents.is_empty() {
                " (initial)"
            } else {
                ""
            };
            if lock.commit(&head, commit, &format!("commit{kind}: {subject}"))? {
                return Ok(Published { commit: Some(commit), head, subject, files });
            }
        }
    }
}
