//! The second stage: the formatter, and then the `pre-commit` hook on the commit as it will be.
//!
//! Both run before the gates, so what they change is tested, and that is admitted again. A probe
//! may stop at [`Formatted`], which can be tested but not landed.

use super::HookUse;
use super::admit::Admitted;
use super::format::Formatters;
use super::rules::Rules;
use crate::error::{Error, Result};
use crate::hook::{HookEnd, Hooks};
use crate::path::RepoPath;
use crate::policy::origin::Origin;
use crate::process;
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::{Files, HookName};
use crate::text;
use crate::workspace::{Changes, Content, Contents, Workspace, content_of};

pub const NO_HOOKS_HINT: &str = "`--no-hooks` skips the repository's hooks, on record";

pub(super) struct Formatted(Admitted);

pub(super) struct Prepared(Admitted);

/// How far a commit has been prepared.
pub(super) trait Preparation: Sized {
    fn make(preparer: &mut Preparer<'_, '_>, admitted: Admitted) -> Result<Self, Stop>;

    fn into_admitted(self) -> Admitted;
}

impl Preparation for Formatted {
    fn make(preparer: &mut Preparer<'_, '_>, admitted: Admitted) -> Result<Self, Stop> {
        preparer.format(admitted)
    }

    fn into_admitted(self) -> Admitted {
        self.0
    }
}

impl Preparation for Prepared {
    fn make(preparer: &mut Preparer<'_, '_>, admitted: Admitted) -> Result<Self, Stop> {
        let formatted = preparer.format(admitted)?;
        preparer.run_pre_commit(formatted)
    }

    fn into_admitted(self) -> Admitted {
        self.0
    }
}

pub(super) struct Preparer<'a, 'r> {
    pub workspace: &'a mut Workspace<'r>,
    pub rules: &'a mut Rules<'r>,
    pub formatters: &'a mut Formatters,
    pub hooks: HookUse,
    /// The commits before this one that have not landed yet.
    pub below: &'a Changes,
}

/// A revert must give back the very text that was there, which a lint hook would reject. As with
/// `git revert`, only its message is shown to hooks.
fn is_revert(admitted: &Admitted) -> bool {
    admitted.proposals().all(|proposal| matches!(proposal.origin, Origin::Revert(_)))
}

impl Preparer<'_, '_> {
    fn format(&mut self, admitted: Admitted) -> Result<Formatted, Stop> {
        if is_revert(&admitted) {
            return Ok(Formatted(admitted));
        }
        let contents = self.formatters.format(self.workspace, self.below, admitted.changes())?;
        admitted.rewritten(&contents, self.workspace, self.rules, self.below).map(Formatted)
    }

    /// Many hooks fail when they reformat a file, so one that did is asked once more.
    fn run_pre_commit(&mut self, Formatted(admitted): Formatted) -> Result<Prepared, Stop> {
        let has_hook = Hooks::has_any(self.workspace.repo, &[HookName::PreCommit]);
        if self.hooks == HookUse::Skip || !has_hook || is_revert(&admitted) {
            return Ok(Prepared(admitted));
        }
        let _commit_lock = self.workspace.hook_lock()?;
        let offered = admitted.changes();
        let mut run = self.ask_hook(offered)?;
        if run.rejection.is_some() && offered.ending_in(&run.contents) != *offered {
            run = self.ask_hook(&offered.ending_in(&run.contents))?;
        }
        match run.rejection {
            None => admitted.after_hook(&run.contents).rewritten(
                &run.contents,
                self.workspace,
                self.rules,
                self.below,
            ),
            Some(rejection) => {
                self.workspace.keep_rewrites(offered, &run.contents)?;
                Err(self.explain(rejection, &offered.ending_in(&run.contents))?.into())
            }
        }
        .map(Prepared)
    }

    fn store(&mut self, changes: &Changes) -> Result<Files> {
        let store = |(path, change): (&RepoPath, _)| {
            let base = &self.below.get(path).unwrap_or(change).old;
            let entry = self.workspace.store_blob(path, base.as_ref(), change.new.as_ref())?;
            Ok((path.clone(), entry))
        };
        changes.iter().map(store).collect()
    }

    fn ask_hook(&mut self, changes: &Changes) -> Result<HookRun, Stop> {
        let files = self.store(changes)?;
        let run_hook = |hooks: &Hooks<'_>, tree| {
            let index = hooks.index(tree, &files)?;
            hooks.call(HookName::PreCommit, &[], Some(&index))?;
            Hooks::changes(&index, &files)
        };
        let ((staged, rejection), mut contents) =
            self.workspace.lend(self.below, changes, |workspace| {
                match workspace.with_hooks(|hooks| run_hook(hooks, workspace.tree())) {
                    Ok(staged) => Ok((staged, None)),
                    Err(stop) => Ok((Files::new(), Some(Stop::from(stop).rejection()?))),
                }
            })?;
        for (path, entry) in staged {
            let (Some(offered), Some(now)) = (changes.get(&path), contents.get_mut(&path)) else {
                continue;
            };
            if files.get(&path) != Some(&entry) {
                // A hook may also change only what is staged.
                if *now == offered.new {
                    let read = |entry| content_of(self.workspace.repo, &path, entry);
                    *now = entry.map(read).transpose()?;
                }
            } else if self.workspace.is_in_users_checkout()
                && Content::is_reworded(offered.new.as_ref(), now.as_ref())
            {
                // Git would not commit what the hook did not stage, and it may be someone's typing.
                self.workspace.leave_rewrite(&path, offered.new.as_ref())?;
                now.clone_from(&offered.new);
            }
        }
        Ok(HookRun { contents, rejection })
    }

    /// A lint hook rejects a file until its last finding is fixed, which is no one fix's fault.
    fn explain(&mut self, rejection: Rejection, changes: &Changes) -> Result<Rejection, Stop> {
        let log = rejection.log.as_ref().filter(|_| self.hooks != HookUse::RunWithoutInquiry);
        let Some(log) = log else { return Ok(rejection) };
        let console = self.workspace.console;
        if console.can_ask() {
            console
                .note("running the hook once more, without the fix, to see if that is the cause");
        }
        if !self.hook_rejects_unfixed(changes)? {
            let hint =
                "if the hook checks formatting, name the formatter as `format:` in .git-fix.yaml";
            let may_help = self.formatters.is_empty()
                && text::pattern("(?i)format|prettier|fmt").is_match(&process::tail(log));
            return Ok(if may_help { rejection.hint(hint) } else { rejection });
        }
        console.show_log(Some(log));
        let files = text::some_of(changes.paths());
        let problem = format!("the pre-commit hook rejects {files} even without the fix");
        if self.hooks == HookUse::RunOnWholeFiles {
            return Ok(Rejection::new(Cause::Policy, format!("{problem}, and with all its fixes")));
        }
        Err(Error::refused("hook-rejects-file", problem).hint(NO_HOOKS_HINT).into())
    }

    /// Hooks look only at files that differ from HEAD. So this one is shown the unfixed files as a
    /// change to a commit that has the fix. lint-staged looks past that commit to the real HEAD, so it
    /// is shown them with another mode as well.
    fn hook_rejects_unfixed(&mut self, changes: &Changes) -> Result<bool, Stop> {
        let (repo, tree) = (self.workspace.repo, self.workspace.tree());
        let fixed = repo.edit_tree(tree, &self.store(changes)?)?;
        let fixed = repo.write_scratch_commit(fixed, self.workspace.head().commit)?;
        let mut unfixed = changes.undone();
        if Hooks::may_run_lint_staged(repo, changes.paths()) {
            let flipped = |file: &Content| Content {
                permissions: file.permissions.map(|it| it ^ 0o100),
                ..file.clone()
            };
            let contents =
                unfixed.iter().map(|(path, it)| (path.clone(), it.new.as_ref().map(flipped)));
            unfixed = unfixed.ending_in(&contents.collect());
        }
        let files = self.store(&unfixed)?;
        let (ended, contents) = self.workspace.lend(self.below, &unfixed, |workspace| {
            workspace.with_hooks(|hooks| {
                let index = hooks.index(tree, &files)?;
                (hooks.run)(repo.pre_commit_on(fixed, &index)?)
            })
        })?;
        // A hook that fails because it reformats would accept the file afterwards.
        Ok(matches!(ended, HookEnd::Failed(_)) && unfixed.followed_by(&contents).is_empty())
    }
}

/// One run of the `pre-commit` hook.
struct HookRun {
    /// The commit's files as it left them.
    contents: Contents,
    rejection: Option<Rejection>,
}
