//! SARIF 2.1.0, by the specification and with the habits of the tools that depart from it.

mod log;
mod rules;

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};

use super::json::{self, Probe};
use super::{Fault, Read, Report, path_of_uri, some_text};
use crate::finding::{
    Breaks, Edit, Finding, Grid, Location, Position, Safety, Span, Suggestion, Unit, Witness,
};
use log::{ArtifactLocation, Fix, Log, Outcome, Region, Run};
use rules::Rules;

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
    rules: Rules<'a>,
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
        Self { run, source: report.name(name), grid, rules: Rules::of(run) }
    }

    fn result(&self, found: &Outcome, report: &mut Report) -> Read {
        let mut suppressions = found.suppressions.iter().flatten();
        if suppressions.any(|by| matches!(by.status.as_deref(), None | Some("accepted")))
            || matches!(found.kind.as_deref(), Some("pass" | "notApplicable"))
            || found.baseline_state.as_deref() == Some("absent")
        {
            return Ok(());
        }
        let described = self.rules.describe(found);
        let (title, rest) = described.wording();
        let message = described.message.trim().split('\n').next().map(Box::<str>::from);
        let link = described.rule.and_then(|rule| Some(format!("See {}", rule.help_uri.as_ref()?)));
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
            rule: described.id.and_then(some_text),
            severity: described.severity,
            message: message.filter(|it| **it != *title),
            title: title.as_str().into(),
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
        let is_raw =
            matches!(&*self.source, "semgrep" | "typos" | "biome") && !uri.starts_with("file:");
        Some(if is_raw { uri } else { path_of_uri(&uri) })
    }
}

fn nth<T>(items: &[T], index: Option<i64>) -> Option<&T> {
    items.get(usize::try_from(index?).ok()?)
}
