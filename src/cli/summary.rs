//! `git fix summary`: the last run as Markdown.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use super::findings::Selection;
use super::{App, Exit};
use crate::error::Result;
use crate::finding::{Reason, Safety, Status};
use crate::queue::Item;
use crate::text;
use crate::workflow::listing;

/// A pull request's description holds 65,536 characters.
const MOST_ROWS: usize = 50;
const MOST_CELL_CHARS: usize = 200;

/// Print the last lint, walk or apply as Markdown
///
/// It is for a pull request, and has what was fixed, by rule; what was dropped, and which test that broke; and
/// what is left.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git fix summary | gh pr create --fill --body-file -")]
pub struct Args {}

impl Args {
    pub(super) fn run(app: &App) -> Result<Exit> {
        let (queue, indexes) = listing::last_run(&app.repo_to_read()?, &app.ui)?;
        let selection = Selection { queue: &queue, indexes: &indexes };
        app.ui.result(&selection.listing(), || markdown(selection)).map(|()| Exit::Done)
    }
}

/// Outside text as code, in which nothing is markup, a mention or a link.
fn code(text: &str) -> String {
    let text = text::shorten(&text::one_line(text), MOST_CELL_CHARS).replace('|', r"\|");
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    if text.is_empty() { text } else { format!("{fence}{gap}{text}{gap}{fence}") }
}

fn section(heading: &str, columns: [&str; 4], rows: Vec<[String; 4]>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut text = format!("\n### {heading}\n\n| {} |\n|---|---|---|---|\n", columns.join(" | "));
    for row in rows.iter().take(MOST_ROWS) {
        let _ = writeln!(text, "| {} |", row.join(" | "));
    }
    if rows.len() > MOST_ROWS {
        let _ = writeln!(text, "\nAnd {} more.", rows.len() - MOST_ROWS);
    }
    text
}

/// A row for each rule, those with the most findings first. `last` fills its last cell.
fn by_rule(items: &[&Item], last: fn(&[&Item]) -> String) -> Vec<[String; 4]> {
    let mut rules = BTreeMap::<_, Vec<_>>::new();
    for &item in items {
        rules
            .entry(text::words(&[&item.finding.source, &item.label().unwrap_or_default()]))
            .or_default()
            .push(item);
    }
    let mut rules = Vec::from_iter(rules);
    rules.sort_by_key(|(_, items)| std::cmp::Reverse(items.len()));
    let row = |(rule, items): (String, Vec<&Item>)| {
        [code(&rule), items.len().to_string(), code(&items[0].finding.title), last(&items)]
    };
    rules.into_iter().map(row).collect()
}

fn commits(items: &[&Item]) -> String {
    let commits = items.iter().filter_map(|item| item.state.commit).map(|commit| commit.short());
    text::some_of(std::collections::BTreeSet::from_iter(commits))
}

fn why_left(items: &[&Item]) -> String {
    let why = |item: &&Item| match (item.state.status, item.finding.suggestion.as_ref()) {
        (Status::Skipped, _) => "skipped",
        (Status::Deferred, _) => "deferred",
        (_, None) if !item.finding.alternatives.is_empty() => "several fixes to choose from",
        (_, None) => "no automatic fix",
        (_, Some(suggestion)) if suggestion.safety == Safety::Unsafe => "its fix is unsafe",
        _ => "not taken in this run",
    };
    text::some_of(std::collections::BTreeSet::from_iter(items.iter().map(why)))
}

fn markdown(selection: Selection<'_>) -> String {
    let (fixed, open): (Vec<_>, Vec<_>) =
        selection.items().partition(|it| it.state.status == Status::Fixed);
    let was_tried = |item: &&Item| match item.state.status {
        Status::Deferred => item.state.reason != Some(Reason::User),
        status => {
            status == Status::Pending && item.state.note.is_some() && !item.state.is_reopened()
        }
    };
    let (dropped, left): (Vec<_>, Vec<_>) = open.into_iter().partition(was_tried);
    let drop_row = |item: &&Item| {
        let (rule, why) =
            (item.label().unwrap_or_default(), item.state.note.as_deref().unwrap_or_default());
        [&item.place(), &rule, &*item.finding.title, why].map(code)
    };
    [
        format!(
            "## Findings: {} fixed, {} dropped, {} left\n",
            fixed.len(),
            dropped.len(),
            left.len()
        ),
        section("Fixed", ["Rule", "Findings", "For example", "Commits"], by_rule(&fixed, commits)),
        section(
            "Dropped",
            ["Place", "Rule", "Finding", "Why"],
            dropped.iter().map(drop_row).collect(),
        ),
        section("Left", ["Rule", "Findings", "For example", "Why"], by_rule(&left, why_left)),
    ]
    .concat()
}
