//! What rustc, clippy and ruff print for people: a message, and `--> file:line:column` below it.

use std::sync::LazyLock;

use regex::Regex;

use crate::finding::{Finding, Location, Severity, Span};
use crate::report::json::Probe;
use crate::report::{Fault, Read, Report, some_text};
use crate::text::pattern;

static DIAGNOSTIC: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?mx) ^(?: (?<level>error|warning)(?:\[(?<code>[^\]\s]+)\])?: | (?<rule>[A-Z]+[0-9]+|[a-z]+(?:-[a-z]+)+:) )
          \ (?:\[\*\]\ )? (?<message>.+) \n \ *-->\ (?<path>.+?):(?<line>[0-9]{1,9}):[0-9]+$",
    )
});

fn plain(log: &str) -> String {
    super::lines(log).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n".into()]).collect()
}

pub(in crate::report) fn recognises(probe: &Probe<'_>) -> bool {
    probe.plain().is_some_and(|text| {
        text.contains("-->")
            && !text.lines().any(|line| line.starts_with("```") || line.starts_with("## "))
            && DIAGNOSTIC.is_match(&plain(text))
    })
}

pub(in crate::report) fn read(text: &str, report: &mut Report) -> Read {
    for found in DIAGNOSTIC.captures_iter(&plain(text)) {
        let part = |name| found.name(name).map(|part| part.as_str());
        let line = found["line"].parse().ok().filter(|&line| line > 0);
        let span = line.map(|line| Span::Lines { first: line, last: line });
        let finding = Finding {
            source: report.name(if part("rule").is_some() { "ruff" } else { "lint" }),
            rule: part("code")
                .or(part("rule"))
                .and_then(|rule| some_text(rule.trim_end_matches(':'))),
            severity: Severity::from_level(part("level").unwrap_or("error")),
            title: found["message"].trim().into(),
            locations: [Location { path: report.name(&found["path"]), span }].into(),
            ..Finding::default()
        };
        report.push(finding)?;
    }
    if report.findings.is_empty() {
        return Err(Fault::Malformed("no message has `--> file:line:column` below it".into()));
    }
    report
        .warnings
        .push("the fixes in this output cannot be read; the linter's JSON has them".into());
    Ok(())
}
