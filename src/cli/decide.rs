use serde_json::json;

use super::findings::FindingJson;
use super::flags::ReportFlags;
use super::{App, Exit, render};
use crate::error::Result;
use crate::workflow::decide::{Decision, decide};

#[derive(clap::Args)]
pub struct Args {
    /// The findings, as `git fix list` names them
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    /// The reason; skipping a critical finding needs one
    #[arg(short, long, value_name = "WHY", allow_hyphen_values = true)]
    message: Option<String>,
    #[command(flatten)]
    report: ReportFlags,
}

impl Args {
    pub(super) fn run(&self, app: &App, decision: Decision) -> Result<Exit> {
        let repo = app.repo()?;
        crate::workflow::recover(&repo, &app.ui)?;
        let mut docket = self.report.docket(app, &repo, &[])?;
        docket.reconcile(&repo, &app.ui)?;
        let indexes = self.ids.iter().map(|id| docket.find(id)).collect::<Result<Vec<_>>>()?;
        let why = self.message.as_deref().unwrap_or_default();
        let records = indexes
            .iter()
            .map(|&index| decide(&docket, index, decision, why))
            .collect::<Result<Vec<_>>>()?;
        docket.enter(&repo, &records)?;
        let items = || indexes.iter().map(|&index| &docket.items[index]);
        app.ui.result(
            &json!({"findings": items().map(FindingJson::from).collect::<Vec<_>>()}),
            || {
                items()
                    .map(|item| {
                        render::settled(
                            item.standing.status,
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
