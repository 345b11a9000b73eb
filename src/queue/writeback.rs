//! Keeping a Markdown report's statuses and fix log in step with the ledger.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use super::ids::written_key;
use super::input::WriteBack;
use super::state::Basis;
use super::{Queue, Source};
use crate::console::Console;
use crate::error::{Error, Result};
use crate::finding::Reason;
use crate::ledger::{Action, Key, Record};
use crate::repo::{Oid, Repo};
use crate::report::markdown::{Row, Writer};
use crate::store::Lock;
use crate::{report, store, text};

const PATIENCE: Duration = Duration::from_mins(1);

fn row(record: &Record, tag: Option<String>) -> Option<Row> {
    let (action, result) = match (record.action, record.reason) {
        (Action::Fix, _) => ("fix", "success"),
        (Action::Defer, Some(Reason::Regression)) => ("fix", "reverted"),
        (Action::Defer, Some(Reason::Error)) => ("defer", "error"),
        (Action::Defer, _) => ("defer", ""),
        (Action::Skip, _) => ("skip", ""),
        (Action::Reopen, _) => ("reopen", ""),
        // An attempt that will be tried again is no action yet.
        (Action::Attempt, None) => ("fix", "error"),
        (Action::Attempt | Action::Override | Action::Rewrite, _) => return None,
    };
    Some(Row {
        time: text::local_time(record.time),
        finding: record.finding.as_ref()?.id.clone(),
        action: action.into(),
        result: result.into(),
        commit: record.commit.map(Oid::short).unwrap_or_default(),
        note: record.note.clone().unwrap_or_default(),
        tag,
    })
}

/// A report that is being written to.
pub(super) struct OpenReport {
    writer: Writer,
    /// Where each finding is in it, by the key of its content.
    places: HashMap<Key, usize>,
    /// What its file holds, unless someone has edited it.
    written: Vec<u8>,
}

impl Source {
    /// It is read afresh if it is not as we left it. `None` if it is gone.
    fn open_report(&mut self, repo: &Repo, file: &Path) -> Result<Option<OpenReport>> {
        let Some(bytes) = store::read(file)? else { return Ok(None) };
        if let Some(open) = self.open_report.take().filter(|open| open.written == bytes) {
            return Ok(Some(open));
        }
        let fresh = report::read(&self.origin.name, &bytes, Some(report::format(self.format)?))?;
        let keys = fresh.findings.iter().map(|found| written_key(repo, &self.origin, found));
        let places = keys.zip(0..).collect();
        let writer = fresh.tracking.map(|tracking| Writer::new(bytes, tracking));
        Ok(writer.map(|writer| OpenReport { writer, places, written: Vec::new() }))
    }

    pub fn is_written_back(&self) -> bool {
        let wanted = match self.origin.write_back {
            WriteBack::IfTracked => self.tracks_itself == Some(true),
            WriteBack::Always => self.tracks_itself.is_some(),
            WriteBack::Never => false,
        };
        wanted && self.origin.file.is_some() && !self.origin.superseded
    }
}

impl Queue {
    /// Whether writing back was asked for, and no report can take it.
    pub fn is_written_back_in_vain(&self) -> bool {
        let is_asked =
            self.sources.iter().any(|it| matches!(it.origin.write_back, WriteBack::Always));
        is_asked && self.sources.iter().all(|source| source.tracks_itself.is_none())
    }

    /// Keeps other commands from writing to the reports, if there is any that the records may go to.
    pub(super) fn lock_reports(&self, repo: &Repo, records: &[Record]) -> Result<Option<Lock>> {
        if records.is_empty() || !self.sources.iter().any(Source::is_written_back) {
            return Ok(None);
        }
        let busy = || Error::system("io", "another git fix has been writing a report for a minute");
        Lock::take(&repo.store.shared.join("reports.lock"), PATIENCE)?.ok_or_else(busy).map(Some)
    }

    pub(super) fn write_back(&mut self, repo: &Repo, records: &[(usize, &Record)]) -> Result<()> {
        for (number, source) in
            self.sources.iter_mut().enumerate().filter(|(_, source)| source.is_written_back())
        {
            let own: Vec<_> =
                records.iter().filter(|(index, _)| self.items[*index].source == number).collect();
            let Some(file) = source.origin.file.clone().filter(|_| !own.is_empty()) else {
                continue;
            };
            let Some(mut open) = source.open_report(repo, &file)? else { continue };
            for (index, record) in &own {
                let finding = &self.items[*index].finding;
                let place = open.places.get(&written_key(repo, &source.origin, finding)).copied();
                if let Some((place, status)) = place.zip(record.status()) {
                    open.writer.set_status(place, status);
                }
                // A finding that has gone from the report must not pass its number on.
                let gone = || finding.author_id().is_none().then(|| "gone".into());
                let row = row(record, place.map_or_else(gone, |at| open.writer.tag(at)));
                row.into_iter().for_each(|row| open.writer.add_row(row));
            }
            open.written = open.writer.to_bytes();
            crate::process::signal::crash_point();
            store::write(&file, &open.written)?;
            source.open_report = Some(open);
            for (index, record) in own {
                if let Some((written, status)) =
                    self.items[*index].finding.written.as_mut().zip(record.status())
                {
                    (written.status, written.logged) = (status, Some(status));
                }
            }
        }
        Ok(())
    }

    /// Logs the statuses that were edited by hand, and writes what a report has not been told yet.
    pub fn reconcile(&mut self, repo: &Repo, console: &dyn Console) -> Result<()> {
        let behind = std::mem::take(&mut self.behind);
        self.follow(repo, &behind)?;
        let by_hand: Vec<_> = (0..self.items.len())
            .filter(|&index| self.items[index].state.basis == Basis::EditedReport)
            .map(|index| {
                let item = &self.items[index];
                console
                    .note(&format!("{} is {} in the report, by hand", item.id, item.state.status));
                let note = item.state.note.as_deref().unwrap_or("edited by hand in the report");
                Record {
                    reason: item.state.reason,
                    commit: item.state.commit,
                    ..self.record(index, item.state.status.into())
                }
                .noting(note)
            })
            .collect();
        self.enter(repo, &by_hand)
    }
}
