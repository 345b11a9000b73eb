//! The guard at work inside someone's `git commit`. It runs no configured command.

use std::path::Path;

use crate::config::Config;
use crate::console::{Console, Quiet};
use crate::error::Result;
use crate::ledger::claims::{Claims, Writer};
use crate::policy::guard::{Made, Override, Rules};
use crate::policy::pass::Pass;
use crate::repo::{HookName, Repo};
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
    super::recover::mention_waiting_work(repo, console)?;
    let head = repo.head()?;
    let tree = repo.tree_of(head.commit)?;
    if let Some(pass) = Pass::on(repo, &head)? {
        pass.check_commit(repo, &head, repo.index().staged(tree)?.keys(), false)?;
    }
    if repo.is_replaying()? {
        return Ok(());
    }
    let mut warnings = Vec::new();
    let config = Config::committed(repo, tree, &mut warnings)?;
    warnings.iter().for_each(|warning| console.warn(warning));
    let (writer, claims) = (Writer::current(&config), Claims::load(&repo.store)?);
    let rules = Rules { repo, config: &config.guard, claims: &claims, writer: writer.as_ref() };
    let made = if repo.commit_names_paths() { Made::WithPaths } else { Made::FromIndex };
    if rules.passes_unseen(made) {
        return Ok(());
    }
    let staged = repo.index().staged(tree)?;
    let paths: Vec<_> = staged.keys().collect();
    let lifted: Vec<_> = [rules.scope(made, &paths, console)?, rules.placement(&paths, false)?]
        .into_iter()
        .flatten()
        .collect();
    lifted.iter().for_each(|lifted| console.warn(&lifted.warning()));
    if name == speaker {
        ledger::append(
            &repo.store,
            &lifted.iter().map(|lifted| lifted.record(&text::some_of(&paths))).collect::<Vec<_>>(),
        )?;
    }
    match message_file.filter(|_| !lifted.is_empty()) {
        Some(file) => mark_message(
            repo,
            file,
            &lifted.iter().map(|lifted| lifted.trailer()).collect::<Vec<_>>(),
        ),
        None => Ok(()),
    }
}

/// Adds the trailers, unless the message is empty or the bare template: they would make it a commit.
fn mark_message(repo: &Repo, file: &Path, trailers: &[String]) -> Result<()> {
    let message = store::read(file)?.unwrap_or_default();
    // Git sets this for its hooks when it opens no editor.
    let cleanup =
        repo.cleanup(std::env::var_os("GIT_EDITOR").is_none_or(|editor| editor != ":"))?;
    let template = repo.clean_message(&repo.message_template()?, cleanup);
    let cleaned = repo.clean_message(&message, cleanup);
    let typed = cleaned.strip_prefix(&template[..]).unwrap_or(&cleaned);
    if !repo.is_empty_message(typed, cleanup, trailers) {
        return store::write(file, &repo.add_trailers(&message, trailers)?);
    }
    let is_ours =
        |line: &&[u8]| trailers.iter().any(|trailer| trailer.as_bytes() == line.trim_ascii());
    store::write(
        file,
        &crate::finding::lines::split(&message)
            .filter(|line| !is_ours(line))
            .collect::<Vec<_>>()
            .concat(),
    )
}
