//! Which findings a run has dealt with, and telling the user and the `on-event:` command.
//!
//! Each finding is announced as started once. That command's failure only warns.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::json;

use crate::console::Event;
use crate::engine::Pipeline;
use crate::finding::Status;
use crate::ledger::Record;
use crate::process::{Job, ROLE};
use crate::queue::{Item, Queue};
use crate::store;

const EVENT_TIMEOUT: Duration = Duration::from_mins(1);

pub struct Progress {
    /// How many findings the run has taken up.
    pub total: usize,
    pub lists_fixed: bool,
    on_event: Option<String>,
    started: HashSet<usize>,
    done: HashSet<usize>,
}

impl Progress {
    pub fn new(total: usize, on_event: Option<String>) -> Self {
        Self { total, lists_fixed: true, on_event, started: HashSet::new(), done: HashSet::new() }
    }

    pub fn is_done(&self, index: usize) -> bool {
        self.done.contains(&index)
    }

    pub fn done(&self) -> usize {
        self.done.len()
    }

    /// The run moves on, and the finding stays as it is.
    pub fn pass_over(&mut self, index: usize) {
        self.done.insert(index);
    }

    pub(super) fn begin_again(&mut self, total: usize) {
        (self.total, self.started, self.done) = (total, HashSet::new(), HashSet::new());
    }

    /// Its fix has passed, and waits to land.
    pub(super) fn wait(&mut self, pipeline: &Pipeline<'_>, queue: &Queue, index: usize) {
        let console = pipeline.workspace.console;
        if self.done.insert(index) && self.lists_fixed {
            console.tell(Event::Progress { done: self.done.len(), total: self.total });
            console.note(&format!("passed   {}", queue.items[index].describe()));
        }
    }

    pub(super) fn start(&mut self, pipeline: &Pipeline<'_>, queue: &Queue, index: usize) {
        if self.started.insert(index) {
            self.emit(pipeline, "start", &queue.items[index], None);
        }
    }

    /// `record` is that of an attempt which failed.
    pub(super) fn attempted(&self, pipeline: &Pipeline<'_>, item: &Item, record: Option<&Record>) {
        self.emit(pipeline, "attempt", item, record);
    }

    /// Tells what has become of a finding, which the run is now done with.
    pub(super) fn finish(&mut self, pipeline: &Pipeline<'_>, queue: &Queue, index: usize) {
        let (item, console) = (&queue.items[index], pipeline.workspace.console);
        self.done.insert(index);
        self.emit(pipeline, "finish", item, None);
        console.tell(Event::Progress { done: self.done.len(), total: self.total });
        if item.state.status == Status::Fixed && !self.lists_fixed {
            return;
        }
        console.tell(Event::Settled {
            status: item.state.status,
            reason: item.state.reason,
            what: &item.describe(),
            note: item.state.note.as_deref(),
        });
    }

    fn emit(&self, pipeline: &Pipeline<'_>, event: &str, item: &Item, record: Option<&Record>) {
        let Some(command) = &self.on_event else { return };
        let (workspace, state) = (&pipeline.workspace, &item.state);
        let value = json!({
            "event": event,
            "time": jiff::Timestamp::now(),
            "run": pipeline.run_name(),
            "id": item.id,
            "severity": item.finding.severity,
            "title": item.finding.title,
            "path": item.path_text(),
            "line": item.line,
            "status": state.status,
            "commit": state.commit,
            "reason": record.map_or(state.reason, |record| record.reason),
            "note": record.map_or(state.note.as_deref(), |record| record.note.as_deref()),
        });
        let file = workspace.scratch().join("event.json");
        let job = Job::shell(command, &workspace.checkout.root)
            .env(ROLE, "event")
            .stdin_from(&file)
            .timeout(EVENT_TIMEOUT);
        let log = workspace.scratch_name().with_added_extension("log");
        match store::save(&file, &value).and_then(|()| job.run(&log, &workspace.process_watcher()))
        {
            Ok(finished) if finished.ended.succeeded() => {}
            Ok(finished) => {
                workspace.console.warn(&format!("the on-event command {}", finished.ended))
            }
            Err(error) => workspace.console.warn(&format!("the on-event command failed: {error}")),
        }
    }
}
