//! What a walk prints: its closing table, or a dry run.

use serde_json::json;

use super::findings::{Selection, criticals_text};
use super::terminal::error_json;
use super::{App, Exit, render};
use crate::console::Console as _;
use crate::error::Result;
use crate::finding::Reason;
use crate::text;
use crate::workflow::absorb::Targets;
use crate::workflow::run::RunSummary;
use crate::workflow::walk::{DryRun, Forecast, Walked};

/// A key for the JSON, its value, and the same as text, which goes before the rest.
pub(super) type More = (&'static str, serde_json::Value, String);

pub(super) fn ended(app: &App, walked: &Walked, more: Option<More>) -> Result<Exit> {
    let Walked { queue, summary, .. } = walked;
    let mut listing = Selection { queue, indexes: &walked.selected }.listing_after(summary);
    listing.summary.untested = walked.untested;
    listing.more.extend(summary.stopped.as_ref().map(|error| ("error", error_json(error))));
    listing.more.extend(more.iter().map(|(key, value, _)| (*key, value.clone())));
    listing.more.extend(walked.targets.iter().flat_map(targets_json));
    let lead = walked.targets.iter().map(Targets::text).chain(more.map(|(.., text)| text));
    let lead = String::from_iter(lead);
    let printed = app.ui.result(&listing, || lead + &closing_table(app, walked));
    if summary.stopped.is_none() {
        printed?;
    }
    Ok(conclude(app, walked))
}

fn targets_json(targets: &Targets) -> [(&'static str, serde_json::Value); 3] {
    [
        ("targets", json!(targets.all)),
        ("rewritten", json!(targets.rewritten)),
        ("needs_force_push", json!(targets.needs_force_push)),
    ]
}

pub(super) fn closing_table(app: &App, walked: &Walked) -> String {
    let Walked { queue, summary, .. } = walked;
    let selection = Selection { queue, indexes: &walked.selected };
    let commits = match walked.targets.as_ref().map_or(0, |it| it.rewritten.len()) {
        0 => text::count(summary.commits, "commit"),
        rewritten => {
            format!("{} rewritten, {} added", text::count(rewritten, "commit"), summary.commits)
        }
    };
    let mut work = format!("{commits}, {}", test_runs(summary));
    work.extend(summary.cost.map(|cost| format!("; the agents cost {cost}")));
    let has_agents = walked.has_fixer || summary.cost.is_some();
    let by_fixer = if has_agents { selection.fixer_table(app.ui.width()) } else { String::new() };
    format!("\n{by_fixer}{}{work}\n{}", selection.table(), criticals_text(queue, app.ui.width()))
}

pub(super) fn test_runs(summary: &RunSummary) -> String {
    let mut runs = text::count(summary.test_runs, "test run");
    if summary.narrow_runs > 0 {
        runs += &format!(", and {} of only some tests", summary.narrow_runs);
    }
    if summary.untested > 0 {
        runs += &format!("; {} untested", text::count(summary.untested, "fix"));
    }
    runs
}

/// Says why it stopped, or else what to do next.
pub(super) fn conclude(app: &App, Walked { queue, selected, summary, hints, .. }: &Walked) -> Exit {
    if let Some(error) = &summary.stopped {
        app.ui.explain(error);
        return Exit::Code(error.exit_code());
    }
    let mut items = Selection { queue, indexes: selected }.items();
    if let Some(item) = items.find(|item| item.state.reason == Some(Reason::Regression)) {
        let id = text::shell_word(&item.id);
        app.ui.hint(&format!("`git fix show {id}` has the diff and the test output"));
    }
    hints.iter().for_each(|hint| app.ui.hint(hint));
    if queue.open_criticals().is_empty() { Exit::Done } else { Exit::No }
}

const FOR_THE_FIXER: &str = "would go to the fixer";

pub(super) fn dry_run(
    app: &App,
    DryRun { queue, selected, forecasts, hints, written, targets }: &DryRun,
    more: Option<More>,
) -> Result<Exit> {
    if app.ui.json {
        let row = |(index, forecast): &(usize, Forecast)| {
            let (diff, note) = match forecast {
                Forecast::Tested(diff) => (Some(diff.as_str()), None),
                Forecast::AlreadyMade => (Some(""), None),
                Forecast::GivenToFixer => (None, Some(FOR_THE_FIXER)),
                Forecast::InALaterRound(why) | Forecast::NotTried(why) => {
                    (None, Some(why.as_str()))
                }
            };
            json!({"id": queue.items[*index].id, "diff": diff, "note": note})
        };
        let mut listing =
            Selection { queue, indexes: selected }.listing_after(&RunSummary::default());
        listing.more.insert("diffs", forecasts.iter().map(row).collect());
        listing.more.extend(more.map(|(key, value, _)| (key, value)));
        listing.more.extend(targets.iter().flat_map(targets_json));
        return app.ui.print_json(&listing).map(|()| Exit::Done);
    }
    let plan = more.map(|(.., text)| text).or(targets.as_ref().map(Targets::text));
    plan.map_or(Ok(()), |plan| app.ui.print(&plan))?;
    for (index, forecast) in forecasts {
        let what = queue.items[*index].describe();
        app.ui.print(&match forecast {
            Forecast::Tested(diff) => format!("# {what}\n{}", render::diff(diff)),
            Forecast::AlreadyMade => format!("# {what}\n# is fixed by an earlier suggestion\n"),
            Forecast::GivenToFixer => format!("# {what}\n# {FOR_THE_FIXER}\n"),
            Forecast::InALaterRound(why) => {
                format!("# {what}\n# waits for a later round: {}\n", text::one_line(why))
            }
            Forecast::NotTried(why) => {
                format!("# {what}\n# cannot be applied: {}\n", text::one_line(why))
            }
        })?;
    }
    let tested = forecasts.iter().filter(|(_, it)| matches!(it, Forecast::Tested(_))).count();
    let for_fixer =
        match forecasts.iter().filter(|(_, it)| matches!(it, Forecast::GivenToFixer)).count() {
            0 => String::new(),
            findings => format!(", and {} {FOR_THE_FIXER}", text::count(findings, "finding")),
        };
    let tested = text::count(tested, "fix");
    let changed = if written.is_empty() {
        "nothing was changed".into()
    } else {
        format!("the linter wrote {}", text::some_of(written))
    };
    let later = forecasts.iter().any(|(_, it)| matches!(it, Forecast::InALaterRound(_)));
    let first = if later { " in the first round" } else { "" };
    app.ui.note(&format!("dry run: {tested} would be tested{first}{for_fixer}; {changed}"));
    hints.iter().for_each(|hint| app.ui.hint(hint));
    Ok(Exit::Done)
}
