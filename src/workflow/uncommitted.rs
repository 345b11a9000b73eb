//! The user's uncommitted settings, which the linters go on seeing while those are set aside.

use super::run::left_in_place;
use crate::config::Config;
use crate::error::Result;
use crate::project::LintRole;
use crate::repo::Repo;
use crate::workspace::{BaseFiles as _, Change, Changes, Contents, Workspace, disk};

#[derive(Clone, Default)]
pub(super) struct UncommittedSettings {
    files: Contents,
    /// Whether anything is uncommitted, settings or not.
    pub has_work: bool,
}

impl UncommittedSettings {
    /// Before the work is set aside.
    pub fn of(repo: &Repo, config: &Config) -> Result<Self> {
        let (status, left, mut found) =
            (repo.status_with_conflicts()?, left_in_place(config)?, Self::default());
        let work = status.tracked.keys().chain(left.untracked_work(repo, &status.untracked));
        for path in work.filter(|path| !repo.file(path).is_dir()) {
            found.has_work = true;
            if LintRole::of(path) != LintRole::Code {
                found.files.insert(path.clone(), disk::read(repo, path)?);
            }
        }
        Ok(found)
    }

    /// Makes the workspace hold HEAD with the `fixes` and these.
    pub fn lay_out(&self, workspace: &mut Workspace<'_>, fixes: &Changes) -> Result<()> {
        workspace.lay_out(&[fixes])?;
        let mut settings = Vec::new();
        for (path, new) in self.files.iter().filter(|(path, _)| workspace.holds_work_in(path)) {
            settings.push((
                path.clone(),
                Change { old: disk::read(workspace.repo, path)?, new: new.clone() },
            ));
        }
        workspace.lay_out(&[fixes, &settings.into_iter().collect()])
    }
}
