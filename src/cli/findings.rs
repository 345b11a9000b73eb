//! Findings as results: their JSON, the list and the closing table.

use std::borrow::Cow;
use std::collections::BTreeMap;

use owo_colors::OwoColorize as _;
use serde::{Serialize, Serializer};

use super::render::{fitted, severity_style, status_style};
use crate::finding::{Finding, Reason, Safety, Severity, Status};
use crate::ledger::Proposer;
use crate::ledger::costs::Usd;
use crate::queue::{Counts, Item, Queue};
use crate::repo::Oid;
use crate::text;
use crate::workflow::run::RunSummary;

#[derive(Serialize)]
pub struct FindingJson<'a> {
    id: &'a str,
    source: &'a str,
    rule: Option<&'a str>,
    severity: Severity,
    title: &'a str,
    path: Option<Cow<'a, str>>,
    line: Option<u32>,
    suggestion: Option<Safety>,
    status: Status,
    reason: Option<Reason>,
    note: Option<&'a str>,
    commit: Option<Oid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost_usd: Option<Usd>,
}

impl<'a> From<&'a Item> for FindingJson<'a> {
    fn from(item: &'a Item) -> Self {
        let Item { finding, state, .. } = item;
        Self {
            id: &item.id,
            source: &finding.source,
            rule: finding.rule.as_deref(),
            severity: finding.severity,
            title: &finding.title,
            path: item.path_text(),
            line: item.line,
            suggestion: finding.suggestion.as_ref().map(|suggestion| suggestion.safety),
            status: state.status,
            reason: state.reason,
            note: state.note.as_deref(),
            commit: state.commit,
            cost_usd: item.cost,
        }
    }
}

/// Some findings of a queue.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub queue: &'a Queue,
    pub indexes: &'a [usize],
}

/// One by one, so that a long list is never in memory twice.
impl Serialize for Selection<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.items().map(FindingJson::from))
    }
}

#[derive(Serialize)]
pub struct Summary {
    #[serde(flatten)]
    counts: Counts,
    test_runs: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub untested: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost_usd: Option<Usd>,
}

#[derive(Serialize)]
pub struct Listing<'a> {
    findings: Selection<'a>,
    pub summary: Summary,
    /// What only some commands add.
    #[serde(flatten)]
    pub more: BTreeMap<&'static str, serde_json::Value>,
}

impl<'a> Selection<'a> {
    pub fn items(self) -> impl Iterator<Item = &'a Item> + Clone {
        self.indexes.iter().map(|&index| &self.queue.items[index])
    }

    /// With all that these findings have cost.
    pub fn listing(self) -> Listing<'a> {
        let cost = self.items().filter_map(|item| item.cost).reduce(|a, b| a + b);
        self.listing_after(&RunSummary { cost, ..RunSummary::default() })
    }

    /// With what this run took.
    pub fn listing_after(self, run: &RunSummary) -> Listing<'a> {
        let (counts, test_runs, cost_usd) = (self.items().collect(), run.test_runs, run.cost);
        let summary = Summary { counts, test_runs, untested: None, cost_usd };
        Listing { findings: self, summary, more: BTreeMap::new() }
    }

    /// One line for each, but for a narrow screen.
    pub fn rows(self, width: Option<usize>) -> impl Iterator<Item = String> + use<'a> {
        let id_width =
            self.items().map(|item| item.id.chars().count()).max().unwrap_or_default().min(24);
        self.items().map(move |item| {
            let (severity, status) = (item.finding.severity, item.state.status);
            let reason = item.state.reason.map(|reason| format!("({reason}) ")).unwrap_or_default();
            let what = format!("{reason}{} {}", item.place(), text::one_line(&item.finding.title));
            // On a narrow screen, it gets a line of its own.
            let (gap, used) = match width {
                Some(width) if id_width + 19 + what.chars().count().min(60) > width => {
                    ("\n    ", 4)
                }
                _ => (" ", id_width + 19),
            };
            format!(
                "{:id_width$} {:8} {:8}{gap}{}\n",
                text::one_line(&item.id),
                severity.style(severity_style(severity)),
                status.style(status_style(status)),
                fitted(what.trim_start(), used, width)
            )
        })
    }

    /// What became of each finding that was a fixer's to mend.
    pub fn fixer_table(self, width: Option<usize>) -> String {
        let row = |item: &Item| {
            let word = match (item.state.status, item.state.by) {
                (Status::Fixed, Some(Proposer::Fixer)) => "approved",
                (Status::Deferred, _) if item.state.reason == Some(Reason::Escalated) => {
                    "escalated"
                }
                (Status::Deferred, Some(Proposer::Fixer)) => "deferred",
                (Status::Skipped, _) => "skipped",
                (Status::Pending, _) if item.cost.is_some() => "pending",
                (Status::Fixed, _) if item.cost.is_some() => "approved",
                (Status::Deferred, _) if item.cost.is_some() => "deferred",
                _ => return None,
            };
            let lead =
                item.cost.map_or_else(|| format!("{word:9}"), |cost| format!("{word:9} {cost:>7}"));
            Some(format!("{lead} {}\n", fitted(&item.describe(), lead.len() + 1, width)))
        };
        self.items().filter_map(row).collect()
    }

    /// How many have each status, and why those that are open still are.
    pub fn table(self) -> String {
        let counts: Counts = self.items().collect();
        let with = |status| self.items().filter(move |item| item.state.status == status);
        let mut reasons: BTreeMap<Reason, usize> = BTreeMap::new();
        with(Status::Deferred).for_each(|item| {
            *reasons.entry(item.state.reason.unwrap_or(Reason::User)).or_default() += 1
        });
        let deferred = reasons.iter().map(|(reason, count)| (*count, reason.to_string())).collect();
        let offering = |offer| {
            let offer_of = |it: &Finding| match &it.suggestion {
                Some(suggestion) => (Some(suggestion.safety), false),
                None => (None, !it.alternatives.is_empty()),
            };
            with(Status::Pending).filter(|item| offer_of(&item.finding) == offer).count()
        };
        let pending = [
            ((Some(Safety::Safe), false), "with a safe suggestion"),
            ((Some(Safety::Unsafe), false), "with an unsafe suggestion"),
            ((None, true), "with several to choose from"),
            ((None, false), "with no suggestion"),
        ];
        let pending = pending.map(|(offer, words)| (offering(offer), words.to_owned())).to_vec();
        let rows = [
            (Status::Fixed, counts.fixed, Vec::new()),
            (Status::Deferred, counts.deferred, deferred),
            (Status::Skipped, counts.skipped, Vec::new()),
            (Status::Pending, counts.pending, pending),
        ];
        let row = |(status, count, parts): (Status, usize, Vec<(usize, String)>)| {
            let parts: Vec<_> = parts
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, words)| format!("{count} {words}"))
                .collect();
            format!("{:8} {count:>5}  {}", status.style(status_style(status)), parts.join(", "))
                .trim_end()
                .to_owned()
                + "\n"
        };
        rows.map(row).concat()
    }
}

/// Empty if there are none.
pub fn criticals_text(queue: &Queue, width: Option<usize>) -> String {
    let open = queue.open_criticals();
    if open.is_empty() {
        return String::new();
    }
    let rows: String = Selection { queue, indexes: &open }.rows(width).collect();
    format!("{} still open:\n{rows}", text::count(open.len(), "critical finding").red().bold())
}
