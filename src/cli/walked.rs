//! What a walk prints: its closing table, the finding that it is paused at, or a dry run.

use serde_json::json;

use super::findings::{FindingJson, Selection, criticals_text};
use super::terminal::error_json;
use super::{App, Exit, render};
use crate::console::Console as _;
use crate::error::Result;
use crate::finding::Reason;
use crate::queue::display;
use crate::repo::Repo;
use crate::text;
use crate::workflow::step::Stepped;
use crate::workflow::walk::{DryRun, Forecast, Walked};

/// A key for the JSON, its value, and the same as text, which goes before the rest.
pub(super) type More = (&'static str, serde_json::Value, String);

pub(super) fn ended(app: &App, walked: &Walked, more: Option<More>) -> Result<Exit> {
    let Walked { queue, summary, .. } = walked;
    let selection = Selection { queue, indexes: &walked.selected };
    let mut listing = selection.listing(summary.test_runs);
    listing.summary.untested = walked.untested;
    listing.more.extend(summary.stopped.as_ref().map(|error| ("error", error_json(error))));
    listing.more.extend(more.iter().map(|(key, value, _)| (*key, value.clone())));
    let printed = app.ui.result(&listing, || {
        let mut work = format!(
            "{}, {}",
            text::count(summary.commits, "commit"),
            text::count(summary.test_runs, "test run")
        );
        if summary.narrow_runs > 0 {
            work += &format!(", and {} of only some tests", summary.narrow_runs);
        }
        if summary.untested > 0 {
            work += &format!("; {} untested", text::count(summary.untested, "fix"));
        }
        let by_fixer =
            if walked.has_fixer { selection.fixer_table(app.ui.width()) } else { String::new() };
        format!(
            "{}\n{by_fixer}{}{work}\n{}",
            more.as_ref().map_or("", |(.., text)| text),
            selection.table(),
            criticals_text(queue, app.ui.width())
        )
    });
    if let Some(error) = &summary.stopped {
        app.ui.explain(error);
        return Ok(Exit::Code(error.exit_code()));
    }
    printed?;
    if let Some(item) = selection.items().find(|item| item.state.reason == Some(Reason::Regression))
    {
        let id = text::shell_word(&item.id);
        app.ui.hint(&format!("`git fix show {id}` has the diff and the test output"));
    }
    walked.hints.iter().for_each(|hint| app.ui.hint(hint));
    Ok(if queue.open_criticals().is_empty() { Exit::Done } else { Exit::No })
}

pub(super) fn stepped(
    app: &App,
    repo: &Repo,
    Stepped { walked, current }: &Stepped,
) -> Result<Exit> {
    let Some(index) = *current else { return ended(app, walked, None) };
    let (queue, item) = (&walked.queue, &walked.queue.items[index]);
    let diff = queue.suggested_diff(repo, item)?.filter(|diff| !diff.is_empty());
    let mut current = json!(FindingJson::from(item));
    current["why"] = json!(item.finding.why);
    current["advice"] = json!(item.finding.advice);
    current["diff"] = json!(diff);
    let mut listing =
        Selection { queue, indexes: &walked.selected }.listing(walked.summary.test_runs);
    listing.more.extend([("state", "paused".into()), ("current", current)]);
    app.ui.result(&listing, || {
        let card = render::card(&display::card(queue, item), app.ui.width());
        card + &diff.as_deref().map(render::diff).unwrap_or_default()
    })?;
    app.ui.hint("edit, then `git fix walk --continue`; or `--skip -m WHY`, `--defer`, `--abort`");
    Ok(Exit::Done)
}

const FOR_THE_FIXER: &str = "would go to the fixer";

pub(super) fn dry_run(
    app: &App,
    DryRun { queue, selected, forecasts, hints, written }: &DryRun,
    more: Option<More>,
) -> Result<Exit> {
    if app.ui.json {
        let row = |(index, forecast): &(usize, Forecast)| {
            let (diff, note) = match forecast {
                Forecast::Tested(diff) => (Some(diff.as_str()), None),
                Forecast::AlreadyMade => (Some(""), None),
                Forecast::GivenToFixer => (None, Some(FOR_THE_FIXER)),
                Forecast::NotTried(why) => (None, Some(why.as_str())),
            };
            json!({"id": queue.items[*index].id, "diff": diff, "note": note})
        };
        let mut listing = Selection { queue, indexes: selected }.listing(0);
        listing.more.insert("diffs", forecasts.iter().map(row).collect());
        listing.more.extend(more.map(|(key, value, _)| (key, value)));
        return app.ui.print_json(&listing).map(|()| Exit::Done);
    }
    more.map_or(Ok(()), |(.., text)| app.ui.print(&text))?;
    for (index, forecast) in forecasts {
        let what = queue.items[*index].describe();
        app.ui.print(&match forecast {
            Forecast::Tested(diff) => format!("# {what}\n{}", render::diff(diff)),
            Forecast::AlreadyMade => format!("# {what}\n# is fixed by an earlier suggestion\n"),
            Forecast::GivenToFixer => format!("# {what}\n# {FOR_THE_FIXER}\n"),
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
    app.ui.note(&format!("dry run: {tested} would be tested{for_fixer}; {changed}"));
    hints.iter().for_each(|hint| app.ui.hint(hint));
    Ok(Exit::Done)
}
