//! `git fix recover`: what was put back, in a line.

use super::{App, Exit};
use crate::error::Result;
use crate::{text, workflow};

pub(super) fn run(app: &App) -> Result<Exit> {
    let done = workflow::recover::everywhere(&app.repo()?, &app.ui)?;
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
