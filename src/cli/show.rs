//! `git fix show`: one finding, with the evidence of each attempt. It only reads.

use owo_colors::OwoColorize as _;
use serde::Serialize;
use serde_json::json;

use super::findings::FindingJson;
use super::flags::ReportFlags;
use super::log::{EntryJson, local_time};
use super::{App, Exit, render};
use crate::error::Result;
use crate::ledger::evidence::Evidence;
use crate::ledger::{self, Action, Record};
use crate::queue::display;
use crate::repo::Repo;
use crate::workspace::disk;
use crate::{process, text};

/// Show a finding, with each attempt's diff and output
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git fix show SEC-001")]
pub struct Args {
    /// The finding, as `git fix list` names it
    id: String,
    #[command(flatten)]
    report: ReportFlags,
}

#[derive(Serialize)]
struct Attempt<'a> {
    #[serde(flatten)]
    entry: EntryJson<'a>,
    diff: Option<String>,
    /// The end of the log.
    output: Option<String>,
    log: Option<String>,
    overwritten: Vec<String>,
}

impl<'a> Attempt<'a> {
    fn new(repo: &Repo, record: &'a Record) -> Self {
        let evidence = record.evidence.as_ref().map(|name| Evidence::named(&repo.store, name));
        let log = evidence.as_ref().and_then(Evidence::log);
        let committed = record
            .commit
            .filter(|_| record.action == Action::Fix && !record.is_absorbed)
            .and_then(|commit| repo.patch_of(commit).ok());
        Self {
            entry: record.into(),
            diff: evidence.as_ref().and_then(Evidence::diff).or(committed),
            output: log.as_deref().map(process::tail),
            log: log.map(|log| log.display().to_string()),
            overwritten: evidence
                .iter()
                .flat_map(Evidence::overwritten)
                .map(|file| file.display().to_string())
                .collect(),
        }
    }

    fn text(&self) -> String {
        let mut out = format!("\n{} {}\n", local_time(self.entry.time).yellow(), self.entry.what());
        out += &self.diff.as_deref().map(render::diff).unwrap_or_default();
        if let Some((output, log)) = self.output.as_ref().zip(self.log.as_ref()) {
            out +=
                &format!("{}the log is in {log}\n", render::quoted(text::last_lines(output, 40)));
        }
        self.overwritten.iter().fold(out, |out, file| {
            out + &format!(
                "the edited file that was rolled back is kept in {}\n",
                text::printable(file)
            )
        })
    }
}

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let repo = app.repo_to_read()?;
        let (queue, index) = self.report.finding(app, &repo, &self.id)?;
        let item = &queue.items[index];
        let (key, records) = (item.key(), ledger::read(&repo.store)?);
        let attempts: Vec<_> = records
            .iter()
            .filter(|record| record.key() == Some(&key))
            .map(|record| Attempt::new(&repo, record))
            .collect();
        let untried = item.state.status.is_open()
            && item.finding.suggestion.is_some()
            && attempts.iter().all(|attempt| attempt.diff.is_none());
        let preview = if untried {
            queue.suggested_diff(item, |path| disk::read(&repo, path))?
        } else {
            None
        };
        let finding = &item.finding;
        let json = json!({"finding": FindingJson::from(item), "why": finding.why, "advice": finding.advice, "diff": preview, "attempts": attempts});
        app.ui.result(&json, || {
            let status = item.state.status;
            let note = item
                .state
                .note
                .as_deref()
                .filter(|_| attempts.is_empty())
                .map(|note| format!(" ({})", text::one_line(note)));
            let mut out = render::card(&display::card(&queue, item), app.ui.width());
            out += &format!(
                "{} {}{}\n",
                "status:".bold(),
                status.style(render::status_style(status)),
                note.unwrap_or_default()
            );
            out.extend(item.cost.map(|cost| format!("{} {cost}\n", "cost:".bold())));
            out += &preview.as_deref().map(render::diff).unwrap_or_default();
            attempts.iter().fold(out, |out, attempt| out + &attempt.text())
        })?;
        Ok(Exit::Done)
    }
}
