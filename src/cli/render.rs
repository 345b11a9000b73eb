//! Text for people. Colour is always written here, and stripped on the way out if it is not wanted.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use owo_colors::{OwoColorize as _, Style};

use crate::console::Card;
use crate::finding::{Reason, Severity, Status};
use crate::text;

pub fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Critical => Style::new().red().bold(),
        Severity::High => Style::new().red(),
        Severity::Medium => Style::new().yellow(),
        Severity::Low | Severity::Info => Style::new().cyan(),
    }
}

pub fn status_style(status: Status) -> Style {
    match status {
        Status::Fixed => Style::new().green(),
        Status::Deferred => Style::new().yellow(),
        Status::Skipped => Style::new().dimmed(),
        Status::Pending => Style::new(),
    }
}

/// `text` within what is left of the screen's width after `used` columns.
pub fn fitted(text: &str, used: usize, width: Option<usize>) -> String {
    width.map_or_else(
        || text.to_owned(),
        |width| text::shorten(text, width.saturating_sub(used).max(20)),
    )
}

pub fn settled(
    status: Status,
    reason: Option<Reason>,
    what: &str,
    note: Option<&str>,
    width: Option<usize>,
) -> String {
    let why: Vec<_> = reason
        .map(|reason| reason.to_string())
        .into_iter()
        .chain(note.map(text::one_line))
        .collect();
    let why = if why.is_empty() {
        String::new()
    } else {
        format!("{:9}{}\n", "", fitted(&why.join(": "), 9, width.map(|it| 3 * it)))
    };
    format!("{:8} {}\n{why}", status.style(status_style(status)), fitted(what, 9, width))
}

/// What a command printed, set off from what we say.
pub fn quoted(output: &str) -> String {
    text::printable(output)
        .lines()
        .flat_map(|line| [format!("  {} {line}", "|".dimmed()), "\n".into()])
        .collect()
}

pub fn diff(diff: &str) -> String {
    let line = |line: &str| {
        let style = match line.as_bytes() {
            [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] => Style::new().bold(),
            [b'@', ..] => Style::new().cyan(),
            [b'-', ..] => Style::new().red(),
            [b'+', ..] => Style::new().green(),
            _ => Style::new(),
        };
        format!("{}\n", line.style(style))
    };
    text::printable(diff).lines().map(line).collect()
}

pub fn card(card: &Card<'_>, width: Option<usize>) -> String {
    let finding = card.finding;
    let rule = finding.rule.as_deref().map(|rule| format!(" {rule}")).unwrap_or_default();
    let origin = text::one_line(&format!("{} ({}{rule})", card.id, finding.source));
    let severity = finding.severity.style(severity_style(finding.severity)).to_string();
    let mut out =
        format!("{severity}: {}\n{}", text::one_line(&finding.title).bold(), origin.dimmed());
    if !card.place.is_empty() {
        out += &format!(" at {}", card.place);
    }
    out += "\n";
    if let Some(excerpt) = &card.excerpt {
        let snippet = Snippet::source(&excerpt.text).line_start(excerpt.first_line).fold(false);
        let group = Group::with_level(Level::WARNING)
            .element(snippet.annotation(AnnotationKind::Primary.span(excerpt.marked.clone())));
        out += &Renderer::styled().term_width(width.unwrap_or(140).max(40)).render(&[group]);
        out += "\n";
    }
    for (label, words) in [("why", &finding.why), ("advice", &finding.advice)] {
        if let Some(words) = words {
            out += &format!(
                "{} {}\n",
                format!("{label}:").bold(),
                text::printable(words).replace('\n', "\n  ")
            );
        }
    }
    out
}
