//! SARIF 2.1.0, by the specification and with the habits of the tools that depart from it.

mod log;

use std::collections::HashMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use percent_encoding::percent_decode_str;

use super::json::{self, Probe};
use super::{Fault, Read, Report, some_text};
use crate::finding::{
    Breaks, Edit, Finding, Grid, Location, Position, Safety, Severity, Span, Suggestion, Unit,
    Witness,
};
use log::{ArtifactLocation, Fix, Log, Outcome, Region, Rule, Run};

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    probe.is_object_with(&["runs"])
}

pub(super) fn read(text: &str, report: &mut Report) -> Read {
    let log: Log<'_> = json::document(text)?;
    if let Some(version) = log.version.filter(|version| !version.starts_with("2.")) {
        return Err(Fault::Malformed(format!(
            "it is version {version}, and only version 2 is read"
        )));
    }
    for run in &log.runs {
        let reader = Reader::new(run, report);
        let notes = run.invocations.iter().flat_map(|invocation| {
            invocation
                .tool_configuration_notifications
                .iter()
                .chain(&invocation.tool_execution_notifications)
        });
        // ESLint reports a file that it cannot parse with a place, and calls the run a failure.
        let errors = notes.filter(|note| note.level.as_deref() == Some("error"));
        let (placed, others): (Vec<_>, Vec<_>) = errors.partition(|it| !it.locations.is_empty());
        let has_failed = run.invocations.iter().any(|it| it.execution_successful == Some(false));
        let is_whole = others.is_empty() && !(has_failed && placed.is_empty());
        let Some(results) = run.results.filter(|_| is_whole) else {
            let cause = others.first().and_then(|note| note.message.text());
            let cause =
                cause.unwrap_or(if has_failed { "it says so" } else { "it has no results" });
            return Err(Fault::FailedScan(format!("{} failed: {cause}", reader.source)));
        };
        json::items(results.get(), |result| reader.result(&result, report))?;
        placed.into_iter().try_for_each(|note| reader.result(note, report))?;
    }
    Ok(())
}

struct Reader<'a> {
    run: &'a Run<'a>,
    source: Arc<str>,
    grid: Grid,
    rules: HashMap<&'a str, &'a Rule>,
}

impl<'a> Reader<'a> {
    fn new(run: &'a Run<'a>, report: &mut Report) -> Self {
        let name = run.tool.driver.name.to_lowercase();
        let name = if name.starts_with("semgrep") { "semgrep" } else { name.trim() };
        let mut grid = match name {
            "ruff" => Grid::RUFF,
            "eslint" => Grid::ESLINT,
            "semgrep" | "golangci-lint" => Grid::BYTES,
            "typos" => Grid::CODE_POINTS.counting_bom(),
            "biome" => Grid::CODE_POINTS,
            _ => Grid::of(Unit::Utf16),
        };
        match run.column_kind.as_deref() {
            Some("unicodeCodePoints") => grid.unit = Unit::CodePoint,
            Some("utf16CodeUnits") => grid.unit = Unit::Utf16,
            Some("bytes") => grid.unit = Unit::Byte,
            _ => {}
        }
        for (sequence, breaks) in [("\r", Breaks::LoneCr), ("\u{2028}", Breaks::JavaScript)] {
            if run.newline_sequences.iter().any(|listed| listed == sequence) {
                grid.breaks = breaks;
            }
        }
        let rules =
            run.tool.extensions.iter().chain([&run.tool.driver]).flat_map(|tool| &tool.rules);
        Self {
            run,
            source: report.name(name),
            grid,
            rules: rules.map(|rule| (rule.id.as_str(), rule)).collect(),
        }
    }

    fn result(&self, found: &Outcome, report: &mut Report) -> Read {
        let mut suppressions = found.suppressions.iter().flatten();
        if suppressions.any(|by| matches!(by.status.as_deref(), None | Some("accepted")))
            || matches!(found.kind.as_deref(), Some("pass" | "notApplicable"))
            || found.baseline_state.as_deref() == Some("absent")
        {
            return Ok(());
        }
        let id = found.rule_id.as_deref().or_else(|| found.rule.as_ref()?.id.as_deref());
        let index = found.rule_index.or_else(|| found.rule.as_ref()?.index);
        let rule = id
            .and_then(|id| self.rules.get(id).copied())
            .or_else(|| nth(&self.run.tool.driver.rules, index));
        let message = message(found, rule);
        let (title, rest) = message.trim().split_once('\n').unwrap_or((message.trim(), ""));
        let link = rule.and_then(|rule| rule.help_uri.as_ref()).map(|uri| format!("See {uri}"));
        let places = || found.locations.iter().filter_map(|at| at.physical_location.as_ref());
        let locations = places().filter_map(|at| {
            let path = report.name(&self.path(&at.artifact_location)?);
            let span = at
                .region
                .as_ref()
                .and_then(|region| self.span(region))
                .filter(|_| !self.is_notebook(&path));
            Some(Location { path, span })
        });
        let locations = locations.collect();
        let fixes = found.fixes.as_deref().unwrap_or_default();
        let advice: Vec<_> =
            fixes.iter().filter_map(|fix| fix.description.text()?.lines().next()).collect();
        // Each fix is a proposal of its own, and the first is the tool's best.
        let marked = places().find_map(|at| at.region.as_ref());
        let mut offers = fixes.iter().map(|fix| {
            let words = fix.description.text().and_then(|it| it.lines().next()).unwrap_or_default();
            Some((words.into(), self.suggestion(fix, marked, report)?))
        });
        let suggestion = offers.next().flatten().map(|(_, suggestion)| suggestion);
        let alternatives = offers.flatten().collect();
        let finding = Finding {
            source: self.source.clone(),
            rule: id.or(rule.map(|rule| rule.id.as_str())).and_then(some_text),
            severity: severity(found, rule),
            title: title.into(),
            why: some_text(format!("{rest}\n{}", link.unwrap_or_default())),
            advice: some_text(advice.join("\n")).filter(|advice| **advice != *title),
            locations,
            suggestion,
            alternatives,
            written: None,
        };
        report.push(finding)
    }

    /// ruff counts a notebook's lines through its cells, and nothing in the log says so.
    fn is_notebook(&self, path: &str) -> bool {
        &*self.source == "ruff" && path.ends_with(".ipynb")
    }

    fn suggestion(
        &self,
        fix: &Fix,
        marked: Option<&Region>,
        report: &mut Report,
    ) -> Option<Suggestion> {
        let mut edits = Vec::new();
        for change in &fix.artifact_changes {
            let path = report.name(&self.path(&change.artifact_location)?);
            // typos lists alternative corrections as replacements of one region.
            if self.is_notebook(&path)
                || (&*self.source == "typos" && change.replacements.len() > 1)
            {
                return None;
            }
            for replacement in &change.replacements {
                let text = match &replacement.inserted_content {
                    Some(log::Content { text: Some(text), .. }) => text.clone().into_bytes(),
                    Some(log::Content { binary: Some(binary), .. }) => {
                        BASE64_STANDARD.decode(binary).ok()?
                    }
                    _ => Vec::new(),
                };
                let edit = Edit::new(&path, self.span(&replacement.deleted_region)?, text);
                let witness = self.witness(&replacement.deleted_region, marked, &edit);
                edits.push(edit.witnessed(witness));
            }
        }
        // SARIF cannot say how safe a fix is. These two report only what they would apply.
        let applied_by_default = matches!(&*self.source, "semgrep" | "typos");
        Suggestion::new(if applied_by_default { Safety::Safe } else { Safety::Unsafe }, edits)
    }

    fn witness(&self, deleted: &Region, marked: Option<&Region>, edit: &Edit) -> Witness {
        let snippet =
            |region: &Region| region.snippet.as_ref()?.text.as_deref().map(Arc::<str>::from);
        if &*self.source == "semgrep" {
            let lines = marked.and_then(|region| region.start_line.zip(snippet(region)));
            return Witness::Surroundings(lines.filter(|_| edit.span.lines().is_some()));
        }
        snippet(deleted)
            .filter(|text| !text.contains('\n'))
            .map_or(Witness::None, Witness::Replaced)
    }

    fn span(&self, region: &Region) -> Option<Span> {
        let offsets = |start: Option<i32>, length: Option<i32>, grid| {
            let start = start.filter(|&start| start >= 0)?;
            Some(Span::Offsets { start, end: start.checked_add(length.unwrap_or(0))?, grid })
        };
        let by_offset = offsets(region.char_offset, region.char_length, self.grid)
            .or_else(|| offsets(region.byte_offset, region.byte_length, Grid::BYTES));
        let by_line = region.start_line.filter(|&line| line > 0).map(|line| Span::Between {
            start: Position { line, column: region.start_column.or(Some(1)) },
            end: Position { line: region.end_line.unwrap_or(line), column: region.end_column },
            grid: self.grid,
        });
        // A line without columns beside an offset only says where the offset is.
        if region.end_column.is_none() { by_offset.or(by_line) } else { by_line.or(by_offset) }
    }

    fn path(&self, location: &ArtifactLocation) -> Option<String> {
        let mut location = match location.uri {
            Some(_) => location,
            None => nth(&self.run.artifacts, location.index)?.location.as_ref()?,
        };
        let mut uri = location.uri.clone()?;
        // Bounded, because bases may name each other.
        for _ in 0..8 {
            let base =
                location.uri_base_id.as_ref().and_then(|id| self.run.original_uri_base_ids.get(id));
            let Some(base) = base.filter(|_| !uri.starts_with('/') && !uri.starts_with("file:"))
            else {
                break;
            };
            if let Some(folder) = base.uri.as_deref().filter(|folder| !folder.is_empty()) {
                uri = format!("{}/{uri}", folder.strip_suffix('/').unwrap_or(folder));
            }
            location = base;
        }
        let path = match uri.strip_prefix("file:") {
            Some(rest) => {
                rest.strip_prefix("//").map_or(rest, |rest| &rest[rest.find('/').unwrap_or(0)..])
            }
            None if matches!(&*self.source, "semgrep" | "typos" | "biome") => return Some(uri),
            None => &uri,
        };
        Some(percent_decode_str(path).decode_utf8_lossy().into_owned())
    }
}

fn nth<T>(items: &[T], index: Option<i64>) -> Option<&T> {
    items.get(usize::try_from(index?).ok()?)
}

fn message(found: &Outcome, rule: Option<&Rule>) -> String {
    let by_id = || rule?.message_strings.get(found.message.id.as_ref()?)?.text();
    let text = found.message.text().or_else(by_id).or_else(|| rule?.short_description.text());
    let arguments = found.message.arguments.iter().take(16).enumerate();
    arguments.fold(text.unwrap_or_default().to_owned(), |text, (index, argument)| {
        text.replacen(&format!("{{{index}}}"), argument, 4)
    })
}

fn severity(found: &Outcome, rule: Option<&Rule>) -> Severity {
    if found
        .properties
        .score()
        .or_else(|| rule?.properties.score())
        .is_some_and(|score| score >= 9.0)
    {
        return Severity::Critical;
    }
    let by_kind = found.kind.as_deref().filter(|kind| *kind != "fail").map(|_| "none");
    let level =
        found.level.as_deref().or(by_kind).or_else(|| rule?.default_configuration.level.as_deref());
    Severity::from_level(level.unwrap_or("warning"))
}
