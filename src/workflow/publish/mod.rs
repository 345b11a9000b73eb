//! `publish`: a commit of the declared files and nothing else, in a checkout that others use too.
//!
//! It is no fix: nothing is tested, and only the guard's rules apply. It shares the hooks, those rules
//! and the move of the branch with the pipeline. After a refusal, HEAD and the index are as they were.
//!
//! | File | Job |
//! |---|---|
//! | `request` | What is asked for |
//! | `declared`, `paths` | Which files are meant; whether each may be committed |
//! | `entries`, `parts`, `lines` | Which version of each: whole, or some of its changes |
//! | `checked`, `left_out`, `message` | The hooks before the commit; what they may not stage; its message |
//! | `commit` | Writing it, and moving the branch |

mod checked;
mod commit;
mod declared;
mod entries;
mod left_out;
mod lines;
mod message;
mod parts;
mod paths;
mod request;

use std::collections::BTreeSet;

pub use paths::{is_plain_folder, locate};
pub use request::{Doubtful, Editing, IfUnchanged, MoreFiles, Request, Version};

use crate::config::Config;
use crate::console::Console;
use crate::engine::Placement;
use crate::error::{Error, Result};
use crate::hook::Hooks;
use crate::ledger::claims::{Claim, Claims, Writer};
use crate::ledger::{self, Action, Record};
use crate::path::RepoPath;
use crate::policy::guard::{Override, Rules};
use crate::policy::pass::Pass;
use crate::repo::{Files, Head, Index, Oid, Repo};
use crate::text;
use crate::workspace::{self, Snapshot};
use declared::{Declared, Declarer};
use parts::Parts;

#[derive(Debug)]
pub struct Published {
    /// `None` for a dry run, and if there was no change.
    pub commit: Option<Oid>,
    pub head: Head,
    pub subject: String,
    pub files: Files,
}

/// Where the committed versions come from.
enum Source {
    WorkTree,
    Staged,
    Parts(Parts),
}

struct Publisher<'a> {
    repo: &'a Repo,
    console: &'a dyn Console,
    request: &'a Request,
    declared: Declared,
    source: Source,
    start: Head,
}

pub fn publish(repo: &Repo, console: &dyn Console, request: &Request) -> Result<Published> {
    let names_none = request.paths.is_empty() && request.more_files == MoreFiles::None;
    if names_none && !request.needs_no_change() && request.version != Version::Hunks {
        return Err(Error::usage("no files are named").hint(request.command.naming(repo, &[])));
    }
    if request.dry_run {
        super::recover::mention_waiting_work(repo, console)?;
    } else {
        super::recover::here(repo, console)?;
    }
    // Another writer's hook may hide files while it runs, so nothing is looked at without the lock.
    let commit_lock = repo.commit_lock(|| console.note("waiting for another writer's commit"))?;
    refuse_during_operation(repo, request)?;
    let early = commit::begin_early(&commit_lock, request)?;
    let start = repo.head()?;
    if request.amends() && start.commit.is_none() {
        return Err(Error::refused("no-commits", "there is no commit to amend"));
    }
    let tree = repo.tree_of(start.commit)?;
    let mut warnings = Vec::new();
    let config = Config::committed(repo, tree, &mut warnings)?;
    warnings.iter().for_each(|warning| console.warn(warning));
    let (writer, claims) = (Writer::current(&config), Claims::load(&repo.store)?);
    let rules = Rules { repo, config: &config.guard, claims: &claims, writer: writer.as_ref() };

    let declarer = Declarer { repo, tree, request, rules: &rules };
    let mut paths = declarer.named()?;
    // With no file named, the hunks that are picked say which are meant.
    let picked = (names_none && request.version == Version::Hunks)
        .then(|| Parts::ask_for_hunks(repo, tree, &Declared::default(), console))
        .transpose()?;
    paths.extend(picked.iter().flat_map(Parts::paths));
    check_walk(repo, &paths)?;
    let declared = declarer.check(paths)?;
    let lifted = check_rules(&rules, request, &start, &declared.paths, console)?;
    let source = match (&request.version, picked) {
        (_, Some(parts)) => Source::Parts(parts),
        (Version::Staged, _) => Source::Staged,
        (Version::Hunks, _) if !declared.paths.is_empty() => {
            Source::Parts(Parts::ask_for_hunks(repo, tree, &declared, console)?)
        }
        (Version::Lines(lines), _) => {
            Source::Parts(Parts::of_lines(repo, tree, &declared, lines, console)?)
        }
        (Version::WorkTree | Version::Hunks, _) => Source::WorkTree,
    };

    let publisher = Publisher { repo, console, request, declared, source, start };
    let published = publisher.publish(&commit_lock, early, &lifted)?;
    if published.files.is_empty() && !request.needs_no_change() {
        // Only a hint.
        let _ = publisher.mention_other_version();
    }
    // The commit stands, and a caller that saw a failure would make it again.
    if let Err(error) = publisher.record(&published, &lifted, &rules) {
        console.warn(&error.message);
    }
    Ok(published)
}

/// A rebase that has stopped at an `edit` waits for an amend.
fn refuse_during_operation(repo: &Repo, request: &Request) -> Result<()> {
    match repo.refuse_during_operation() {
        Err(_) if request.amends() && repo.is_at_edit_stop()? => Ok(()),
        Err(refusal) if repo.is_at_edit_stop()? => {
            Err(refusal
                .hint("at this stop, `--amend` changes the commit, and `git commit` adds one"))
        }
        other => other,
    }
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

/// An open pass, placement and claims. Gives the overrides that were needed.
fn check_rules(
    rules: &Rules<'_>,
    request: &Request,
    head: &Head,
    paths: &BTreeSet<RepoPath>,
    console: &dyn Console,
) -> Result<Vec<Override>> {
    if let Some(pass) = Pass::on(rules.repo, head)? {
        pass.check_commit(rules.repo, head, paths, request.amends())?;
    }
    let (paths, command) = (Vec::from_iter(paths), &request.command);
    let placed = rules.placement(&paths, request.placement == Placement::Overridden, command)?;
    Ok(placed.into_iter().chain(rules.check_claims(&paths, command, console)?).collect())
}

impl Publisher<'_> {
    /// The version that was not asked for may be where the change is.
    fn mention_other_version(&self) -> Result<()> {
        let hint = match self.request.version {
            Version::WorkTree => "the change is only in the index; `--staged` commits that",
            Version::Staged => "the change is not staged; leave out `--staged` to commit it",
            Version::Lines(_) => "the file's changes are in other lines, as counted on disk",
            Version::Hunks => return Ok(()),
        };
        if self.repo.status()?.paths().any(|path| self.declared.paths.contains(path)) {
            self.console.hint(hint);
        }
        Ok(())
    }

    /// Logs the overrides, and ends the claims that are published.
    fn record(&self, published: &Published, lifted: &[Override], rules: &Rules<'_>) -> Result<()> {
        if self.request.dry_run {
            return Ok(());
        }
        let Self { repo, declared: Declared { paths, .. }, .. } = self;
        if let commit @ Some(_) = published.commit {
            let listed = text::some_of(paths);
            let unverified = Hooks::has_any(repo, self.request.skipped_hooks).then(|| {
                let note =
                    format!("the repository's hooks were skipped with --no-verify for {listed}");
                Record::new(Action::Override, None).noting(note)
            });
            let records = lifted.iter().map(|lifted| lifted.record(&listed)).chain(unverified);
            ledger::append(
                &repo.store,
                &Vec::from_iter(records.map(|it| Record { commit, ..it })),
            )?;
        }
        let ends = |claim: &Claim| {
            let is_own = Some(&claim.writer) == rules.writer && paths.contains(&claim.path);
            match &self.source {
                Source::WorkTree => is_own || published.files.contains_key(&claim.path),
                // Another writer's hunks may still be waiting in the same file.
                Source::Staged => is_own,
                Source::Parts(_) => is_own && !self.is_rest_own(rules, &claim.path),
            }
        };
        Claims::release(&repo.store, ends).map(drop)
    }

    /// Whether the file still has changes, and no other writer has claimed it.
    fn is_rest_own(&self, rules: &Rules<'_>, path: &RepoPath) -> bool {
        rules.claims.of_others(rules.writer).all(|claim| claim.path != *path)
            && self.repo.status().is_ok_and(|status| status.paths().any(|it| it == path))
    }

    /// Every declared file's entry. Whole files from the work tree are staged in `index` on the way.
    fn take(&self, index: &Index<'_>, tree: Oid) -> Result<Files> {
        match &self.source {
            Source::WorkTree => entries::from_work_tree(self.repo, index, &self.declared),
            Source::Staged => entries::from_index(self.repo, index, &self.declared.paths, tree),
            Source::Parts(parts) => Ok(parts.committed.clone()),
        }
    }
}
