//! From reports to a queue.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::anchor::{Anchorer, Claim, Clues};
use super::decisions::Decisions;
use super::input::{self, Input};
use super::paths::{Resolver, Unresolved};
use super::{Item, Queue, Source, following, ids, rereading};
use crate::console::Console;
use crate::error::Result;
use crate::finding::{Finding, Status, Written};
use crate::path::RepoPath;
use crate::repo::{Head, Oid, Repo};
use crate::report::markdown::Tracking;
use crate::report::{self, Report};
use crate::text;

struct Loader<'r> {
    repo: &'r Repo,
    commit: Option<Oid>,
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
            commit: branch.commit,
            resolver: Resolver::new(repo),
            anchorer: Anchorer::new(repo),
            decisions: Decisions::load(repo, branch)?,
        };
        let mut queue =
            Self { branch: branch.branch().map(|_| branch.name.clone()), ..Self::default() };
        for input in inputs {
            let mut report = report::read(&input.origin.name, &input.bytes, input.format)?;
            for warning in report.warnings.drain(..) {
                console.warn(&format!("{}: {warning}", input.origin.name));
            }
            // `find . -name '*.sh' | xargs shellcheck` also reads the copies that we keep.
            report
                .findings
                .retain(|it| !it.locations.first().is_some_and(|at| at.path.contains(".git/fix/")));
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
        queue.sort();
        queue.load_costs(repo).map(|()| queue)
    }

    /// By severity, then file, then line.
    pub(super) fn sort(&mut self) {
        let rank =
            |item: &Item| (Reverse(item.finding.severity), item.finding.locations.is_empty());
        let column = |item: &Item| item.finding.locations.first().and_then(|at| at.span?.column());
        self.items.sort_unstable_by(|a, b| {
            let by_place = || a.path_text().cmp(&b.path_text());
            let within = |item: &Item| (item.line, column(item), item.source, item.number);
            rank(a).cmp(&rank(b)).then_with(by_place).then_with(|| within(a).cmp(&within(b)))
        });
        self.by_key.take();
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
    fn source(
        &self,
        Input { origin, bytes, age, format: forced_format }: Input,
        report: &mut Report,
    ) -> Result<Source> {
        let paths = self.resolver.resolve_report(&origin, report)?;
        let digest = report.digest();
        let clues = Clues::load(input::folder(&self.repo.store).join(&digest), origin.made, age)?;

        let mut by_file: HashMap<&RepoPath, Vec<usize>> = HashMap::new();
        let file = |path| paths.get(path).and_then(|found| found.as_ref().ok());
        // A patch of a whole file is held against that file as it is when its turn comes.
        for (number, finding) in
            report.findings.iter().enumerate().filter(|it| it.1.patches().is_empty())
        {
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
        let (format, commit) = (report.format, self.commit);
        Ok(Source {
            origin,
            tracks_itself,
            open_report: None,
            format,
            forced_format,
            digest,
            bytes,
            paths,
            seen,
            commit,
        })
    }

    fn add_items(
        &self,
        queue: &mut Queue,
        findings: Vec<Finding>,
        console: &dyn Console,
    ) -> Result<()> {
        let (index, first) = (queue.sources.len() - 1, queue.items.len());
        queue.items.reserve_exact(findings.len());
        let mut long_lines = HashMap::new();
        for (number, finding) in findings.into_iter().enumerate() {
            let source = &queue.sources[index];
            let main = finding.locations.first();
            let path = main.and_then(|at| source.paths.get(&at.path)?.clone().ok());
            let seen = path.as_ref().and_then(|path| source.seen.get(path));
            let by_offset = || {
                seen.and_then(|seen| Some(seen.text.line_of(seen.text.range(&main?.span?)?.start)))
            };
            let line = finding.line().or_else(by_offset);
            let mut item = Item { line, source: index, number, ..Item::new(finding, path) };
            if item.finding.written.is_some() {
                item.id = item
                    .finding
                    .author_id()
                    .map_or_else(|| Written::generated_id(number), str::to_owned)
                    .into();
                item.key = Some(ids::written_key(self.repo, &source.origin, &item.finding));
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
                let (path, mut code) =
                    (item.path_text().unwrap_or_default(), code.unwrap_or_default());
                // A minified file has thousands of findings on one line, which is hashed once.
                if code.len() > ids::LONGEST_LINE
                    && !self
                        .decisions
                        .known_by_id
                        .contains(&(path.to_string(), text::shorten(item.finding.message(), 200)))
                {
                    let digest = long_lines.entry((item.path.clone(), line));
                    code = digest.or_insert_with(|| text::digest(&[code.trim_ascii()])).as_bytes();
                }
                item.id = ids::content_id(&item.finding, &path, code).into();
            }
            queue.items.push(item);
        }
        let (source, items) = (&queue.sources[index], &mut queue.items[first..]);
        rereading::keep_keys(self.repo, &self.decisions, source, items)?;
        following::number_within_spots(source, items);
        let followed = following::follow(self.repo, &self.decisions, source, items)?;
        ids::settle(&self.decisions, source, items, followed);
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
}
