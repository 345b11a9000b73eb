//! `git fix skip`, `defer` and `reopen`, which take the same arguments.

use serde_json::json;

use super::findings::FindingJson;
use super::flags::ReportFlags;
use super::{App, Exit, render};
use crate::error::Result;
use crate::queue::Decision;
use crate::workflow::decide::decide;

#[derive(clap::Args)]
pub struct Args {
    /// The findings, as `git fix list` names them
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    /// The reason, for the log
    #[arg(short, long, value_name = "WHY", allow_hyphen_values = true)]
    message: Option<String>,
    #[command(flatten)]
    report: ReportFlags,
}

impl Args {
    pub(super) fn run(&self, app: &App, decision: Decision) -> Result<Exit> {
        let repo = app.repo()?;
        crate::workflow::recover::here(&repo, &app.ui)?;
        let mut queue = self.report.queue_with(app, &repo, &self.ids[0])?;
        let why = self.message.as_deref().unwrap_or_default();
        let indexes = decide(&repo, &app.ui, &mut queue, &self.ids, (decision, why))?;
        let items = || indexes.iter().map(|&index| &queue.items[index]);
        app.ui.result(
            &json!({"findings": items().map(FindingJson::from).collect::<Vec<_>>()}),
            || {
                items()
                    .map(|item| {
                        render::settled(
                            item.state.status,
                            None,
                            &item.describe(),
                            None,
                            app.ui.width(),
                        )
                    })
                    .collect()
            },
        )?;
        Ok(Exit::Done)
    }
}
