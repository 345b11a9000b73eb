//! What a step of a walk prints. An agent gets only what it needs for the next one.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};

use super::findings::{FindingJson, Listing, Selection, Summary};
use super::terminal::error_json;
use super::{App, Exit, render, walked};
use crate::console::{Card, Console as _};
use crate::error::Result;
use crate::finding::{Finding, Reason, Safety, Severity};
use crate::path::RepoPath;
use crate::queue::Item;
use crate::repo::Oid;
use crate::text;
use crate::workflow::step::{Current, Driver, Last, Stepped};

/// These keep an agent's step under 2,000 bytes, unless the finding itself has more to say.
const MOST_OUTPUT_BYTES: usize = 800;
const MOST_NOTE_BYTES: usize = 300;
const MOST_DIFF_BYTES: usize = 800;
const MOST_FILES: usize = 10;
/// `git fix show` has the rest.
const MOST_PROSE_CHARS: usize = 4000;

#[derive(Serialize)]
struct StepJson<'a, C> {
    state: &'static str,
    last: Option<LastJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    current: Option<C>,
    #[serde(flatten)]
    rest: Rest<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Value>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Rest<'a> {
    All(Listing<'a>),
    Counts { summary: Summary },
}

#[derive(Serialize)]
struct LastJson<'a> {
    id: &'a str,
    outcome: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<Oid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attempts_left: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<String>,
}

impl<'a> LastJson<'a> {
    fn new(Item { id, state, .. }: &'a Item, Last { refusal, left_out, .. }: &'a Last) -> Self {
        let (refusal, staying) = (refusal.as_ref(), refusal.as_ref().filter(|it| it.stays));
        let note = refusal.map(|it| it.note.as_str()).or(state.note.as_deref());
        Self {
            id,
            outcome: staying.map_or_else(|| state.status.to_string(), |_| "refused".into()),
            commit: state.commit,
            reason: staying.map_or(state.reason, |it| it.cause.reason().or(Some(Reason::Policy))),
            note: note.map(|note| start_of(note, MOST_NOTE_BYTES)),
            output: refusal.map(|it| end_of(&it.output)).filter(|output| !output.is_empty()),
            attempts_left: staying.and_then(|it| it.attempts_left),
            left_out: first_of(left_out),
        }
    }
}

fn first_of(paths: &BTreeSet<RepoPath>) -> Vec<String> {
    let more = (paths.len() > MOST_FILES).then(|| format!("and {} more", paths.len() - MOST_FILES));
    paths.iter().take(MOST_FILES).map(|path| path.lossy().into()).chain(more).collect()
}

fn start_of(text: &str, most_bytes: usize) -> String {
    text::shorten(text, text[..text.floor_char_boundary(most_bytes)].chars().count())
}

fn end_of(output: &str) -> &str {
    let output = output.trim_end();
    let end = &output[output.ceil_char_boundary(output.len().saturating_sub(MOST_OUTPUT_BYTES))..];
    end.split_once('\n')
        .filter(|_| end.len() < output.len())
        .map_or(end, |(_, whole_lines)| whole_lines)
}

/// Nothing in it changes while the walk stays at the finding.
#[derive(Serialize)]
struct AgentsFinding<'a> {
    id: &'a str,
    rule: Option<&'a str>,
    severity: Severity,
    title: String,
    path: Option<String>,
    line: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_files: Vec<String>,
    why: Option<String>,
    advice: Option<String>,
    suggestion: Option<Safety>,
    diff: Option<String>,
}

impl<'a> AgentsFinding<'a> {
    fn new(item: &'a Item, Current { line, why, other_files, diff, .. }: &Current) -> Self {
        let (finding, prose) = (&item.finding, |text: &str| text::shorten(text, MOST_PROSE_CHARS));
        Self {
            id: &item.id,
            rule: finding.rule.as_deref(),
            severity: finding.severity,
            title: start_of(&finding.title, MOST_NOTE_BYTES),
            path: item.path_text().map(String::from),
            line: *line,
            other_files: first_of(other_files),
            why: why.as_deref().map(prose),
            advice: finding.advice.as_deref().map(prose),
            suggestion: finding.suggestion.as_ref().map(|it| it.safety).filter(|_| diff.is_some()),
            diff: diff.as_deref().map(with_short_lines),
        }
    }
}

/// A diff of long lines is for reading, since `--accept` applies it.
fn with_short_lines(diff: &str) -> String {
    if diff.len() <= MOST_DIFF_BYTES {
        return diff.into();
    }
    let shorten = |line: &str| start_of(line, if line.starts_with(' ') { 40 } else { 200 }) + "\n";
    diff.lines().map(shorten).collect()
}

fn persons_finding(item: &Item, Current { line, why, diff, .. }: &Current) -> Value {
    let mut current = json!(FindingJson::from(item));
    current["line"] = json!(line);
    current["why"] = json!(why);
    current["advice"] = json!(item.finding.advice);
    current["diff"] = json!(diff);
    current
}

fn json_of<'a, C>(stepped: &'a Stepped, finding: fn(&'a Item, &Current) -> C) -> StepJson<'a, C> {
    let Stepped { walked, driver, last, current } = stepped;
    let items = &walked.queue.items;
    let mut listing = Selection { queue: &walked.queue, indexes: &walked.selected }
        .listing_after(&walked.summary);
    listing.summary.untested = walked.untested;
    StepJson {
        state: if current.is_some() { "paused" } else { "done" },
        last: last.as_ref().map(|last| LastJson::new(&items[last.index], last)),
        current: current.as_ref().map(|current| finding(&items[current.index], current)),
        rest: match driver {
            Driver::Person => Rest::All(listing),
            Driver::Agent => Rest::Counts { summary: listing.summary },
        },
        error: walked.summary.stopped.as_ref().map(error_json),
    }
}

pub(super) fn print(app: &App, mut stepped: Stepped) -> Result<Exit> {
    match stepped.driver {
        _ if !app.ui.json => print_text(app, &mut stepped)?,
        Driver::Agent => app.ui.print_json(&json_of(&stepped, AgentsFinding::new))?,
        Driver::Person => app.ui.print_json(&json_of(&stepped, persons_finding))?,
    }
    match &stepped.current {
        Some(current) if stepped.walked.summary.stopped.is_none() => {
            let accept = if current.diff.is_some() { "`--accept`, " } else { "" };
            if !(app.ui.json && stepped.driver == Driver::Agent) {
                app.ui.hint(&format!(
                    "edit, then `git fix walk --continue`; or {accept}`--skip -m WHY`, `--defer`, `--abort`"
                ));
            }
            Ok(Exit::Done)
        }
        _ => Ok(walked::conclude(app, &stepped.walked)),
    }
}

fn print_text(app: &App, Stepped { walked, driver, last, current }: &mut Stepped) -> Result<()> {
    let refusal = last.as_ref().and_then(|last| last.refusal.as_ref());
    if let Some(refusal) = refusal.filter(|it| *driver == Driver::Agent && !it.output.is_empty()) {
        app.ui.print(&render::quoted(end_of(&refusal.output)))?;
    }
    let Some(Current { index, line, why, excerpt, diff, .. }) = current else {
        return app.ui.print(&walked::closing_table(app, walked));
    };
    if walked.summary.stopped.is_some() {
        return Ok(());
    }
    let item = &walked.queue.items[*index];
    let place = text::place(item.path_text().as_deref(), *line);
    let finding = &Finding { why: why.as_deref().map(Into::into), ..item.finding.clone() };
    let card = Card { id: &item.id, finding, place, excerpt: excerpt.take() };
    app.ui.print(
        &(render::card(&card, app.ui.width())
            + &diff.as_deref().map(render::diff).unwrap_or_default()),
    )
}
