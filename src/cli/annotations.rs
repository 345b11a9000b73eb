//! Findings as workflow commands of GitHub Actions, which shows them beside a pull request's lines.

use super::App;
use super::findings::Selection;
use crate::console::Console as _;
use crate::error::Result;
use crate::queue::Item;
use crate::text;

fn is_in_actions() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// A line with a report's words in it, which the runner must not take for a command.
pub(super) fn defused(line: String) -> String {
    if !is_in_actions() {
        return line;
    }
    let mark = if line.trim_start().starts_with("::") { "- " } else { "" };
    format!("{mark}{}", line.replace("##[", "## ["))
}

/// Does nothing elsewhere. The runner reads both streams, so beside JSON they go to stderr.
pub(super) fn print(app: &App, selection: Selection<'_>) -> Result<()> {
    if !is_in_actions() {
        return Ok(());
    }
    for line in selection.items().map(annotation) {
        if app.ui.json { app.ui.note(&line) } else { app.ui.print(&(line + "\n"))? }
    }
    Ok(())
}

fn annotation(item: &Item) -> String {
    let properties = [
        ("file", item.path_text().map(String::from)),
        ("line", item.line.map(|line| line.to_string())),
        ("title", Some(item.id.to_string())),
    ];
    let property = |(name, value): (&str, Option<String>)| {
        Some(format!("{name}={}", escaped(&value?).replace(':', "%3A").replace(',', "%2C")))
    };
    let properties = Vec::from_iter(properties.into_iter().filter_map(property)).join(",");
    format!("::error {properties}::{}", escaped(&item.finding.title))
}

/// Text that cannot end its command or begin another.
fn escaped(words: &str) -> String {
    text::printable(&words.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}
