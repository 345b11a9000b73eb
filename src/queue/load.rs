//! From reports to a queue.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::anchor::{Anchorer, Claim, Clues};
use super::decisions::Decisions;
use super::input::{self, Input, ReportOrigin};
use super::paths::{Resolver, Unresolved};
use super::{FindingState, Item, Queue, Source};
use crate::console::Console;
use crate::error::Result;
use crate::finding::{Finding, Status, Written};
use crate::ledger::Key;
use crate::path::RepoPath;
use crate::repo::{Head, Repo};
use crate::report::markdown::Tracking;
use crate::report::{self, Report};
use crate::text;

struct Loader<'r> {
    repo: &'r Repo,
    resolver: Resolver<'r>,
    anchorer: Anchorer<'r>,
    decisions: Decisions<'r>,
}

impl Queue {
    pub fn load(repo: &Repo, inputs: Vec<Input>, console: &dyn Console) -> Result<Self> {
        Self::load_for(repo, &repo.head()?, inputs, console)
    }

    /// With the statuses of `branch`, which need not be the one that is checked out.
    pub fn load_for(
        repo: &Repo,
        branch: &Head,
        inputs: Vec<Input>,
        console: &dyn Console,
    ) -> Result<Self> {
        let loader = Loader {
            repo,
            resolver: Resolver::new(repo),
            anchorer: Anchorer::new(repo),
            decisions: Decisions::load(repo, branch)?,
        };
        let mut queue = Self::default();
        for input in inputs {
            let mut report = report::read(&input.origin.name, &input.bytes, input.format)?;
            for warning in report.warnings.drain(..) {
                console.warn(&format!("{}: {warning}", input.origin.name));
            }
            let source = loader.source(input, &mut report)?;
            tell_unresolved(&source, console);
            queue.sources.push(source);
            loader.add_items(&mut queue, report.findings, console)?;
        }
        if queue.sources.len() > 1 {
            let mut known = HashSet::new();
            queue.items.retain(|item| known.insert(item.key()));
        }
        queue.drop_superseded();
        let rank =
            |item: &Item| (Reverse(item.finding.severity), item.finding.locations.is_empty());
        let column = |item: &Item| item.finding.locations.first().and_then(|at| at.span?.column());
        queue.items.sort_unstable_by(|a, b| {
            let by_place = || a.path_text().cmp(&b.path_text());
            let within = |item: &Item| (item.line, column(item), item.source, item.number);
            rank(a).cmp(&rank(b)).then_with(by_place).then_with(|| within(a).cmp(&within(b)))
        });
        Ok(queue)
    }
}

fn tell_unresolved(source: &Source, console: &dyn Console) {
    let mut unresolved: Vec<_> = source
        .paths
        .iter()
        .filter_map(|(path, found)| Some((path, found.as_ref().err()?)))
        .collect();
    unresolved.sort_by_key(|(path, why)| (!matches!(why, Unresolved::Ambiguous(_)), *path));
    for (path, why) in unresolved.iter().take(5) {
        console.warn(&format!("{}: {}", source.origin.name, why.rejection(path).note));
    }
    if let Some(more) = unresolved.len().checked_sub(5).filter(|&more| more > 0) {
        console.warn(&format!(
            "{}: {more} more of its paths lead to no file here",
            source.origin.name
        ));
    }
}

impl Loader<'_> {
    fn source(&self, Input { origin, bytes, .. }: Input, report: &mut Report) -> Result<Source> {
        let by_tool = report.is_from_a_tool();
        let beside = origin.file.as_ref().and_then(|file| self.repo.locate(file));
        let (root, beside) =
            (Path::new(""), beside.as_ref().and_then(|file| file.folders().next()));
        // Cargo's paths start at the workspace's root, and a reviewer's at the repository's.
        let mut bases: Vec<_> = [origin.dir.as_path(), root].into_iter().chain(beside).collect();
        if !by_tool || report.format == "cargo" {
            bases.swap(0, 1);
        }
        let written: BTreeSet<_> = report.findings.iter().flat_map(Finding::paths).collect();
        let paths = self.resolver.resolve(&written, &bases, by_tool)?;
        let digest = report.digest();
        let clues = Clues::load(input::folder(&self.repo.store).join(&digest), origin.made)?;

        let mut by_file: HashMap<&RepoPath, Vec<usize>> = HashMap::new();
        let file = |path| paths.get(path).and_then(|found| found.as_ref().ok());
        for (number, finding) in report.findings.iter().enumerate() {
            for path in finding.paths().filter_map(file) {
                let numbers = by_file.entry(path).or_default();
                numbers.extend(Some(number).filter(|number| numbers.last() != Some(number)));
            }
        }
        let mut embedded: HashMap<_, _> = report
            .sources
            .drain()
            .filter_map(|(path, text)| Some((paths.get(&path)?.clone().ok()?, text)))
            .collect();
        let fixed = self.decisions.files_fixed_from(&digest);
        let mut seen = HashMap::new();
        for (path, numbers) in by_file {
            let claim = |&number: &usize| {
                let finding = &report.findings[number];
                let place = finding
                    .locations
                    .iter()
                    .find(|at| file(&at.path) == Some(path))
                    .and_then(|at| at.span.as_ref());
                Claim {
                    number,
                    finding,
                    place,
                    edits: finding
                        .edits()
                        .iter()
                        .filter(|edit| file(&edit.path) == Some(path))
                        .collect(),
                }
            };
            let claims: Vec<_> = numbers.iter().map(claim).collect();
            let found = self.anchorer.seen(
                &clues,
                path,
                &claims,
                embedded.remove(path),
                fixed.contains(&*path.lossy()),
            )?;
            seen.extend(found.map(|found| (path.clone(), found)));
        }
        let tracks_itself = report.tracking.as_ref().map(Tracking::is_wanted);
        Ok(Source { origin, tracks_itself, format: report.format, digest, bytes, paths, seen })
    }

    fn add_items(
        &self,
        queue: &mut Queue,
        findings: Vec<Finding>,
        console: &dyn Console,
    ) -> Result<()> {
        let (index, first) = (queue.sources.len() - 1, queue.items.len());
        queue.items.reserve_exact(findings.len());
        for (number, finding) in findings.into_iter().enumerate() {
            let source = &queue.sources[index];
            let main = finding.locations.first();
            let path = main.and_then(|at| source.paths.get(&at.path)?.clone().ok());
            let seen = path.as_ref().and_then(|path| source.seen.get(path));
            let by_offset = || {
                seen.and_then(|seen| Some(seen.text.line_of(seen.text.range(&main?.span?)?.start)))
            };
            let line = finding.line().or_else(by_offset);
            let mut item = Item {
                finding,
                id: "".into(),
                path,
                line,
                state: FindingState::default(),
                source: index,
                number,
                key: None,
                twins: None,
            };
            if item.finding.written.is_some() {
                item.id = item
                    .finding
                    .author_id()
                    .map_or_else(|| Written::generated_id(number), str::to_owned)
                    .into();
                item.key = Some(written_key(self.repo, &source.origin, &item.finding));
                // A fence that does not apply is only prose.
                if let Err(why) = queue.edits(&item)
                    && !self.decisions.knows(&item.key())
                {
                    if item.finding.written.as_ref().is_some_and(|written| written.status.is_open())
                    {
                        console.warn(&format!(
                            "the patch in {} is read as prose: {}",
                            item.id, why.note
                        ));
                    }
                    item.finding.suggestion = None;
                }
            } else {
                let code = seen.zip(line).and_then(|(seen, line)| seen.text.line_text(line));
                item.id = content_id(&item, code.unwrap_or_default()).into();
            }
            queue.items.push(item);
        }
        let (source, items) = (&queue.sources[index], &mut queue.items[first..]);
        self.number_twins(source, items);
        let earlier = self.earlier_statuses(source)?;
        for item in items {
            item.state = match &item.finding.written {
                Some(written) => {
                    let (state, behind) = self.decisions.written_state(
                        item,
                        written,
                        earlier.get(item.number).copied(),
                        console,
                    )?;
                    queue.behind.extend(behind.cloned());
                    state
                }
                None => self.decisions.reported_state(source, item),
            };
        }
        Ok(())
    }

    /// What a written report said when it was last walked.
    fn earlier_statuses(&self, source: &Source) -> Result<Vec<Status>> {
        let copy = input::folder(&self.repo.store).join(&source.digest).join("report");
        let copy = source
            .tracks_itself
            .map(|_| crate::store::read(&copy))
            .transpose()?
            .flatten()
            .filter(|copy| *copy != source.bytes);
        let findings = copy
            .and_then(|copy| report::read("", &copy, None).ok())
            .into_iter()
            .flat_map(|report| report.findings);
        let status = |finding: Finding| {
            finding
                .written
                .as_ref()
                .filter(|_| !finding.lacks_skip_reason())
                .map_or(Status::Pending, |written| written.status)
        };
        Ok(findings.map(status).collect())
    }

    /// Findings with the same content are numbered in the order of the file. Once one is fixed, a
    /// new report lacks it, and its number is left out so that the others keep theirs.
    fn number_twins(&self, source: &Source, items: &mut [Item]) {
        let mut order: Vec<_> =
            (0..items.len()).filter(|&index| items[index].key.is_none()).collect();
        order.sort_unstable_by_key(|&index| (&items[index].id, items[index].line, index));
        let groups: Vec<Vec<usize>> = order
            .chunk_by(|&a, &b| items[a].id == items[b].id)
            .filter(|group| {
                group.len() > 1 || self.decisions.twins_of(&items[group[0]].id).is_some()
            })
            .map(<[usize]>::to_vec)
            .collect();
        for group in groups {
            let base = items[group[0]].id.clone();
            let id = |number: u32| {
                if number == 1 { base.clone() } else { format!("{base}.{number}").into() }
            };
            let earlier = self.decisions.twins_of(&base).unwrap_or_default();
            let is_gone = |&number: &u32| {
                self.decisions.was_fixed_before(&Key(id(number)), source, &items[group[0]])
            };
            let mut numbers: Vec<_> = (1..=earlier).filter(|number| !is_gone(number)).collect();
            let total = if numbers.len() == group.len() { earlier } else { group.len() as u32 };
            if numbers.len() != group.len() {
                numbers = (1..=total).collect();
            }
            for (index, number) in group.into_iter().zip(numbers) {
                (items[index].id, items[index].twins) = (id(number), Some(total));
            }
        }
    }
}

/// It holds the line's text and not its number, so it survives moved lines and a new run.
fn content_id(item: &Item, code: &[u8]) -> String {
    let finding = &item.finding;
    let rule = finding.rule.as_deref().unwrap_or(&finding.source);
    let path = item.path_text().unwrap_or_default();
    // Messages such as "redefinition from line 12" move with the lines too.
    let mut words =
        finding.title.split(' ').scan("", |last, word| Some((std::mem::replace(last, word), word)));
    let title: Vec<_> =
        words.by_ref().filter(|(last, _)| *last != "line").map(|(_, word)| word).collect();
    let digest = text::digest(&[
        finding.source.as_bytes(),
        rule.as_bytes(),
        path.as_bytes(),
        title.join(" ").as_bytes(),
        code.trim_ascii(),
    ]);
    let short = rule.rsplit([':', '/', '.']).next().unwrap_or(rule).trim_start_matches("-W");
    let short: String =
        short.chars().filter(|c| c.is_ascii_alphanumeric() || "_-".contains(*c)).take(24).collect();
    format!("{}-{}", short.trim_matches('-'), &digest[..10]).trim_start_matches('-').to_owned()
}

/// Next month's SEC-001 is another finding, even in a file of the same name.
pub(super) fn written_key(repo: &Repo, origin: &ReportOrigin, finding: &Finding) -> Key {
    let file = origin.file.as_ref().map(|file| {
        repo.locate(file)
            .map_or_else(|| file.to_string_lossy().into_owned(), |file| file.lossy().into_owned())
    });
    let content = [&*finding.title, finding.why.as_deref().unwrap_or_default()]
        .map(text::one_line)
        .join("\n");
    let place = finding
        .locations
        .first()
        .map(|at| format!("{}:{}", at.path, at.line().unwrap_or_default()));
    let symbol = finding.written.as_ref().and_then(|written| written.symbol.clone());
    let parts = [file, finding.author_id().map(str::to_owned), Some(content), place, symbol]
        .map(Option::unwrap_or_default);
    Key(text::digest(&parts.each_ref().map(String::as_bytes)).into())
}
