//! Making a published commit: the hooks around it, its object, and the move of the branch.

use super::checked::Checked;
use super::message::Composer;
use super::{
    Editing, IfUnchanged, Published, Publisher, Request, Source, Version, head_moved,
    refuse_during_operation,
};
use crate::error::{Error, Result};
use crate::hook::{HookEnd, Hooks};
use crate::policy::guard::Override;
use crate::process::Exec;
use crate::repo::{
    BranchMove, BranchUpdate, Commit, CommitFacts, CommitLock, Files, Head, HookName, Ident,
    NewCommit, Oid, first_line,
};
use crate::text;

const HOOKS_BEFORE: [HookName; 3] =
    [HookName::PreCommit, HookName::PrepareCommitMsg, HookName::CommitMsg];

fn uncommitted(head: Head, files: Files) -> Published {
    Published { commit: None, head, subject: String::new(), files }
}

fn begin<'l>(lock: &'l CommitLock<'_>, request: &Request) -> Result<BranchUpdate<'l>> {
    BranchUpdate::begin_if(lock, |repo| refuse_during_operation(repo, request))
}

/// Where no hook, editor or prompt comes first, the index is locked at once, and git reads it while
/// the request is being checked.
pub(super) fn begin_early<'l>(
    lock: &'l CommitLock<'_>,
    request: &Request,
) -> Result<Option<BranchUpdate<'l>>> {
    let is_plain = request.draft.is_plain()
        && (&request.version, request.editing, request.dry_run)
            == (&Version::WorkTree, Editing::Never, false)
        && !Hooks::has_any(lock.repo(), &HOOKS_BEFORE);
    let update = is_plain.then(|| begin(lock, request)).transpose()?;
    Ok(update.inspect(|update| update.index().expect_staging()))
}

impl Publisher<'_> {
    pub(super) fn publish<'l>(
        &self,
        lock: &'l CommitLock<'_>,
        early: Option<BranchUpdate<'l>>,
        lifted: &[Override],
    ) -> Result<Published> {
        let Self { repo, request, console, .. } = *self;
        let tree = repo.tree_of(self.start.commit)?;
        let offer = || self.take(&repo.private_index()?, tree);
        if request.dry_run {
            return Ok(uncommitted(self.start.clone(), repo.changes_among(tree, &offer()?)?));
        }
        let trailers = lifted.iter().map(|lifted| lifted.trailer().into()).collect();
        let composer = Composer::new(lock, request, trailers, console)?;
        let (author, opens_editor) = (&composer.draft.author, composer.editor.is_some());
        let run =
            |hook: Exec| Ok(if hook.attached()? { HookEnd::Passed } else { HookEnd::Failed(None) });
        let commit = CommitFacts { author: Some(author), opens_editor };
        let hooks = Hooks { repo, run: &run, commit, skipped: request.skipped_hooks };

        let (checked, message) = if opens_editor || HOOKS_BEFORE.iter().any(|&it| hooks.runs(it)) {
            let offered = offer()?;
            if repo.changes_among(tree, &offered)?.is_empty() && !request.needs_no_change() {
                return Ok(uncommitted(self.start.clone(), Files::new()));
            }
            self.check(&hooks, &composer, offered).map(|(checked, text)| (Some(checked), text))?
        } else if let Source::Parts(parts) = &self.source {
            (Some(Checked::by_no_hook(parts.committed.clone())), composer.compose_alone()?)
        } else {
            (None, composer.compose_alone()?)
        };
        let published = self.commit(lock, early, checked.as_ref(), &message, author)?;
        if let Some(commit) = published.commit {
            lifted.iter().for_each(|lifted| console.warn(&lifted.warning()));
            repo.forget_prepared_message().unwrap_or_else(|error| console.warn(&error.message));
            hooks.after_commit(&message);
            if let Some(old) = self.start.commit.filter(|_| request.amends()) {
                hooks.after_amend(old, commit).unwrap_or_else(|error| console.warn(&error.message));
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

    fn refuse_emptied(&self, amended: &Commit, tree: Oid) -> Result<()> {
        let may_be_empty = tree == amended.tree || self.request.if_unchanged == IfUnchanged::Commit;
        match amended.parents[..] {
            [parent] if !may_be_empty && self.repo.commit(parent)?.tree == tree => {
                Err(Error::refused("empty-commit", "the amended commit would be empty")
                    .hint("drop it with `git reset --soft HEAD~`"))
            }
            _ => Ok(()),
        }
    }

    /// Builds the commit on whatever HEAD is by now, and again if it moves.
    fn commit<'l>(
        &self,
        lock: &'l CommitLock<'_>,
        mut early: Option<BranchUpdate<'l>>,
        checked: Option<&Checked>,
        message: &[u8],
        author: &Ident,
    ) -> Result<Published> {
        let Self { repo, request, .. } = *self;
        let amended = self.start.commit.filter(|_| request.amends());
        let amended = amended.map(|commit| repo.commit_to_amend(commit)).transpose()?;
        let subject = text::one_line(&repo.message_as_text(first_line(message))?);
        loop {
            let update = early.take().map_or_else(|| begin(lock, request), Ok)?;
            let head = update.from().clone();
            if head.name != self.start.name || (request.amends() && head != self.start) {
                return Err(head_moved());
            }
            let base = repo.tree_of(head.commit)?;
            let files = self.settle(update.index(), checked, base)?;
            if files.is_empty() && !request.needs_no_change() {
                return Ok(uncommitted(head, files));
            }
            let tree = repo.edit_tree(base, &files)?;
            let mut new = NewCommit::new(tree, head.commit.as_slice(), message);
            (new.author, new.signing) = (Some(author), &request.signing);
            if let Some(amended) = &amended {
                self.refuse_emptied(amended, tree)?;
                (new.parents, new.extra_headers) = (&amended.parents, &amended.extra_headers);
            }
            let commit = update.write_commit(new)?;
            if update.finish(commit, &self.reflog(&head, &subject))? == BranchMove::Done {
                return Ok(Published { commit: Some(commit), head, subject, files });
            }
        }
    }
}
