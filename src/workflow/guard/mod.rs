//! The guard at work inside someone's `git commit`. It runs no configured command.

mod offer;
mod prepared;

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;

use super::recover::WAITING;
use crate::config::Config;
use crate::console::{Console, Quiet};
use crate::error::{Error, Result};
use crate::ledger::claims::{Claims, Writer};
use crate::path::RepoPath;
use crate::policy::guard::{Attempt, Made, Override, Rules};
use crate::policy::pass::Pass;
use crate::policy::publish_command::PublishCommand;
use crate::repo::{GitCommit, HookName, Oid, Repo, Takes};
use crate::{hook, ledger, store, text};

/// Whether this hook has anything to do, which can be told without opening the repository.
pub fn is_needed(name: HookName) -> bool {
    let is_set = |name| std::env::var_os(name).is_some();
    // `pre-commit run` calls its hooks with no commit under way.
    let is_trial = is_set("PRE_COMMIT") && !is_set("GIT_INDEX_FILE");
    !Repo::in_own_commit()
        && !is_trial
        && (name != HookName::CommitMsg || Override::ALL.into_iter().any(Override::is_set))
}

pub fn check(
    repo: &Repo,
    console: &dyn Console,
    name: HookName,
    message_file: Option<&Path>,
) -> Result<()> {
    // Only one of the three speaks: the one that always runs, if it is installed.
    let speaker = if hook::route(repo, HookName::PrepareCommitMsg).is_some() {
        HookName::PrepareCommitMsg
    } else {
        HookName::PreCommit
    };
    let console = if name == speaker { console } else { &Quiet };
    let waiting = super::recover::is_work_waiting(repo)?;
    let mut warnings = Vec::from_iter(waiting.then(|| format!("{WAITING}; run `git fix recover`")));
    let lifted = check_rules(repo, console, &mut warnings);
    // An editor may show only the first line, and that must be the refusal.
    let (lifted, paths) = lifted.map_err(|refusal| warnings.iter().fold(refusal, Error::hint))?;
    warnings.extend(lifted.iter().map(|lifted| lifted.warning()));
    warnings.iter().for_each(|warning| console.warn(warning));
    if name == speaker {
        let records = lifted.iter().map(|lifted| lifted.record(&paths));
        ledger::append(&repo.store, &Vec::from_iter(records))?;
    }
    let trailers = Vec::from_iter(lifted.iter().map(|lifted| lifted.trailer().into()));
    match message_file.filter(|_| !trailers.is_empty()) {
        Some(file) => mark_message(repo, file, &trailers),
        None => Ok(()),
    }
}

/// The overrides that were needed, and a list of the files that they were needed for.
fn check_rules(
    repo: &Repo,
    console: &dyn Console,
    warnings: &mut Vec<String>,
) -> Result<(Vec<Override>, String)> {
    let head = repo.head()?;
    let tree = repo.tree_of(head.commit)?;
    if let Some(pass) = Pass::on(repo, &head)? {
        pass.check_commit(repo, &head, repo.index().staged(tree)?.keys(), false)?;
    }
    if repo.operation()?.is_some() {
        return Ok(Default::default());
    }
    let config = Config::committed(repo, tree, warnings)?;
    let (writer, claims) = (Writer::current(&config), Claims::load(&repo.store)?);
    let rules = Rules { repo, config: &config.guard, claims: &claims, writer: writer.as_ref() };
    let words = LazyCell::new(GitCommit::running);
    let takes = repo.commit_takes(|| &words);
    if rules.passes_unseen(if takes == Takes::Paths { Made::WithPaths } else { Made::FromIndex }) {
        return Ok(Default::default());
    }
    let staged = repo.index().staged(tree)?;
    if prepared::is_by_git(&rules, &head, &staged)? {
        return Ok(Default::default());
    }
    let paths = Vec::from_iter(staged.keys());
    let named = named_files(repo, tree, takes, &words)?;
    let made = match takes {
        Takes::Paths => Made::WithPaths,
        _ if takes == Takes::Index || words.pathspecs.is_empty() => Made::FromIndex,
        Takes::IndexAndHunks if paths.iter().all(|path| named.contains(path)) => Made::WithPaths,
        _ => Made::WithPathsAndIndex,
    };
    let check = |command: &PublishCommand| {
        let attempt = Attempt { made, paths: &paths, named: &named, command };
        Ok::<_, Error>([rules.scope(&attempt, console)?, rules.placement(&paths, false, command)?])
    };
    // Working out the command looks at every file, so it is done only for a refusal.
    let lifted = check(&PublishCommand::default())
        .or_else(|_| check(&offer::command(repo, takes, &words, &staged)?))?;
    Ok((lifted.into_iter().flatten().collect(), text::some_of(paths)))
}

/// A folder may hold anyone's files, so of those only the ones count whose hunks were just picked.
fn named_files(
    repo: &Repo,
    tree: Oid,
    takes: Takes,
    words: &GitCommit,
) -> Result<BTreeSet<RepoPath>> {
    let mut named =
        BTreeSet::from_iter(words.pathspecs.iter().filter_map(|it| repo.locate(it.as_ref())));
    if takes == Takes::IndexAndHunks && !words.pathspecs.is_empty() {
        let before = repo.index_before_commit().staged(tree)?;
        let matched = repo.index().staged_matching(tree, &words.pathspecs)?;
        named.extend(matched.into_iter().filter(|path| !before.contains_key(path)));
    }
    Ok(named)
}

/// Adds the trailers, unless the message is empty or the bare template: they would make it a commit.
fn mark_message(repo: &Repo, file: &Path, trailers: &[Vec<u8>]) -> Result<()> {
    let message = store::read(file)?.unwrap_or_default();
    let cleanup = GitCommit::running().flags.into_iter().rfind(|(name, _)| *name == "cleanup");
    let rules = repo.message_rules(cleanup.and_then(|it| it.1).as_deref(), opens_editor())?;
    let rules = rules.verbose(opens_editor().then_some(true)).with_mark_of(&message);
    if !rules.is_empty(&message, &repo.message_template()?, trailers) {
        return store::write(file, &rules.with_trailers(&message, trailers));
    }
    let is_ours = |line: &&[u8]| trailers.iter().any(|trailer| trailer == line.trim_ascii());
    let others = crate::finding::lines::split(&message).filter(|line| !is_ours(line));
    store::write(file, &Vec::from_iter(others).concat())
}

/// Git tells its hooks so when it opens none.
fn opens_editor() -> bool {
    std::env::var_os("GIT_EDITOR").is_none_or(|editor| editor != ":")
}
