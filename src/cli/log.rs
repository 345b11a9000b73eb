//! `git fix log`, and how a ledger entry is shown anywhere. It only reads.

use jiff::Timestamp;
use owo_colors::OwoColorize as _;
use serde::Serialize;
use serde_json::json;

use super::{App, Exit};
use crate::error::Result;
use crate::finding::Reason;
use crate::ledger::{self, Action, Proposer, Record};
use crate::repo::Oid;
use crate::text;

/// Show every decision, attempt and override, newest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git fix log --limit 20")]
pub struct Args {
    /// At most N entries
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
}

#[derive(Serialize)]
pub struct EntryJson<'a> {
    pub time: Timestamp,
    action: Action,
    id: Option<&'a str>,
    title: Option<&'a str>,
    path: Option<&'a str>,
    by: Option<Proposer>,
    reason: Option<Reason>,
    note: Option<&'a str>,
    commit: Option<Oid>,
}

impl<'a> From<&'a Record> for EntryJson<'a> {
    fn from(record: &'a Record) -> Self {
        let finding = record.finding.as_ref();
        Self {
            time: record.time,
            action: record.action,
            id: finding.map(|finding| finding.id.as_str()),
            title: finding.map(|finding| finding.title.as_str()),
            path: finding.and_then(|finding| finding.path.as_deref()),
            by: record.by,
            reason: record.reason,
            note: record.note.as_deref(),
            commit: record.commit,
        }
    }
}

impl EntryJson<'_> {
    pub fn what(&self) -> String {
        let parts = [
            self.id.map(str::to_owned),
            self.commit.map(Oid::short),
            self.reason.map(|reason| format!("({reason})")),
            self.note.or(self.title).map(str::to_owned),
        ];
        format!(
            "{:8} {}",
            self.action,
            text::one_line(&parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
        )
    }
}

pub use crate::text::local_time;

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let records = ledger::read(&app.repo_to_read()?.store)?;
        let entries: Vec<EntryJson<'_>> =
            records.iter().rev().take(self.limit.unwrap_or(usize::MAX)).map(Into::into).collect();
        let line = |entry: &EntryJson<'_>| {
            format!("{} {}\n", local_time(entry.time).yellow(), entry.what())
        };
        app.ui.result(&json!({"entries": entries}), || entries.iter().map(line).collect())?;
        Ok(Exit::Done)
    }
}
