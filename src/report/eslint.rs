//! `eslint -f json`.

use serde::Deserialize;

use super::json::{self, Probe};
use super::{Read, Report, offer, some_text};
use crate::finding::{Edit, Finding, Grid, Location, Safety, Severity, Span, Suggestion};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    file_path: String,
    messages: Vec<Message>,
    source: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    rule_id: Option<String>,
    severity: u8,
    message: String,
    line: Option<u32>,
    column: Option<u32>,
    end_line: Option<u32>,
    end_column: Option<u32>,
    fix: Option<Fix>,
    #[serde(default)]
    suggestions: Vec<Alternative>,
}

#[derive(Deserialize)]
struct Fix {
    range: (i32, i32),
    text: String,
}

#[derive(Deserialize)]
struct Alternative {
    #[serde(default)]
    desc: String,
    fix: Fix,
}

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    probe.is_list_with(&["filePath", "messages"])
}

pub(super) fn read(text: &str, report: &mut Report) -> Read {
    json::items(text, |file: File| {
        let path = report.name(&file.file_path);
        report.sources.extend(file.source.map(|source| (path.clone(), source)));
        for found in file.messages {
            let advice: Vec<_> =
                found.suggestions.iter().map(|choice| choice.desc.as_str()).collect();
            let advice = some_text(advice.join("\n"));
            let suggest = |safety, Fix { range: (start, end), text }| {
                let span = Span::Offsets { start, end, grid: Grid::ESLINT };
                Suggestion::new(safety, [Edit::new(&path, span, text)])
            };
            let choices = found.suggestions.into_iter().filter_map(|choice| {
                Some((choice.desc.into(), suggest(Safety::Unsafe, choice.fix)?))
            });
            let fix = found.fix.and_then(|fix| suggest(Safety::Safe, fix));
            let (suggestion, alternatives) = offer(fix, choices.collect());
            let span =
                Grid::ESLINT.place(found.line, found.column, found.end_line.zip(found.end_column));
            let finding = Finding {
                source: report.name("eslint"),
                rule: found.rule_id.and_then(some_text),
                severity: if found.severity >= 2 { Severity::High } else { Severity::Medium },
                title: found.message.into(),
                advice,
                locations: [Location { path: path.clone(), span }].into(),
                suggestion,
                alternatives,
                ..Finding::default()
            };
            report.push(finding)?;
        }
        Ok(())
    })
}
