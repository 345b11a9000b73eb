use super::{App, Exit};
use crate::error::Result;
use crate::{engine, text, workflow};

pub(super) fn run(app: &App) -> Result<Exit> {
    let repo = app.repo()?;
    let mut done = workflow::recover(&repo, &app.ui)?.ok_or_else(|| engine::busy(&repo))?;
    for there in workflow::worktree::recover(&repo, &app.ui)? {
        done.recovered |= there.recovered;
        done.commands_ended += there.commands_ended;
        done.commit_finished |= there.commit_finished;
    }
    app.ui.result(&done, || {
        if !done.recovered {
            return "nothing to recover\n".into();
        }
        let parts = [
            Some(format!("{} put back", text::count(done.files_restored, "file"))),
            (done.commands_ended > 0)
                .then(|| format!("{} ended", text::count(done.commands_ended, "command"))),
            done.commit_finished.then(|| "the last commit recorded".into()),
            (!done.kept.is_empty())
                .then(|| format!("{} kept aside", text::count(done.kept.len(), "version"))),
        ];
        format!("recovered: {}\n", parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    })?;
    Ok(Exit::Done)
}
