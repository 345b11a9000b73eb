//! Walking the findings, and reviewing again while that helps. A later round does not try again what
//! has failed, and the walk ends when a round commits nothing or a tree repeats.

use std::collections::{HashMap, HashSet};

use super::prompt::{self, Prompt};
use super::{Sources, WalkOptions, unattended};
use crate::console::{Attendance, Choice};
use crate::error::Result;
use crate::finding::{AppliedEdits, Reason, Severity, Status, Text};
use crate::ledger::{Action, Key, Proposer, Record};
use crate::path::RepoPath;
use crate::queue::input::Input;
use crate::queue::{Decision, Item, Queue, display};
use crate::repo::Repo;
use crate::workflow::run::{Context, Run, RunSummary, files_of};
use crate::workspace::disk;

const DEFAULT_ROUNDS: usize = 3;

type Signature = (Option<RepoPath>, Option<Box<str>>, Box<str>, Vec<Box<[u8]>>);

/// What tells a fix that is the same as before, though its line has changed in another place.
fn signature(item: &Item) -> Signature {
    let finding = &item.finding;
    (
        item.path.clone(),
        finding.rule.clone(),
        finding.title.clone(),
        finding.edits().iter().map(|edit| edit.text.clone()).collect(),
    )
}

pub(super) struct Rounds<'a> {
    pub run: &'a Run<'a>,
    pub options: &'a WalkOptions,
}

/// Counts a later round in, and gives its commits.
fn add(summary: &mut RunSummary, later: RunSummary) -> usize {
    summary.test_runs += later.test_runs;
    summary.commits += later.commits;
    summary.untested += later.untested;
    summary.stopped = later.stopped;
    later.commits
}

impl Rounds<'_> {
    pub fn run(&self, sources: &Sources) -> Result<(Queue, RunSummary)> {
        let (Context { repo, console, .. }, options) = (self.run.context, self.options);
        // A report was made from the user's files, while a linter can be run where the fixes go.
        let is_linted = sources.reports.is_empty() && !sources.linters.is_empty();
        let seen_in = if is_linted { self.run.tree_to_fix()? } else { repo };
        self.name_unused_settings(sources)?;
        let inputs = sources.read(seen_in, console)?;
        let mut queue = Queue::load_for(seen_in, &self.run.checkout.head()?, inputs, console)?;
        options.check_reports(&queue)?;
        options.check_authors(self.run.context, &queue)?;
        let mut summary = self.round(&mut queue, &HashSet::new())?;
        let mut trees = HashSet::<_>::from_iter(summary.from_tree);
        let (mut commits, mut round) = (summary.commits, 1);
        while commits > 0
            && summary.stopped.is_none()
            && options.limit.is_none()
            && trees.insert(repo.tree_of(self.run.checkout.head()?.commit)?)
        {
            round += 1;
            match self.again(sources, &mut queue, round) {
                Ok(next) => commits = next.map_or(0, |next| add(&mut summary, next)),
                Err(error) => summary.stopped = Some(error),
            }
        }
        if let Some(feature) = &options.feature {
            while summary.stopped.is_none()
                && self.is_attended()
                && let Some(next) = self.settle_criticals(&mut queue)?
            {
                add(&mut summary, next);
            }
            if summary.stopped.is_none() || queue.items.iter().any(Item::is_open_critical) {
                feature.end(repo, &queue)?;
            }
        }
        Ok((queue, summary))
    }

    /// Before the linter runs, since with other settings it may find nothing.
    fn name_unused_settings(&self, sources: &Sources) -> Result<()> {
        let Context { config, options, .. } = self.run.context;
        let configured = config.gates.iter().filter(|_| options.tests.is_empty()).map(|it| &it.run);
        let commands = sources.linters.iter().map(|it| &it.command).chain(&options.tests);
        let commands = Vec::from_iter(commands.chain(configured).map(String::as_str));
        self.run.name_unused_settings(self.run.context.isolates()?.is_some(), &commands)
    }

    fn is_attended(&self) -> bool {
        self.run.context.options.attendance == Attendance::Attended
    }

    /// Walks a queue once, but for the findings that are `passed_over`.
    fn round(&self, queue: &mut Queue, passed_over: &HashSet<Key>) -> Result<RunSummary> {
        let (context, options) = (self.run.context, self.options);
        queue.reconcile(context.repo, context.console)?;
        let mut selected = options.filter.select(queue)?;
        display::introduce(queue, &selected, context.console);
        selected.retain(|&index| {
            passed_over.is_empty() || !passed_over.contains(&queue.items[index].key())
        });
        let taken = options.take_up(context, queue, &selected);
        if taken.is_empty() {
            return queue.remember(context.repo).map(|()| RunSummary::default());
        }
        let pipeline = options.pipeline_options(context, queue, files_of(queue, &taken))?;
        self.run.with_session(queue, pipeline, taken.len(), |session| {
            session.queue.remember(context.repo)?;
            options.feature.iter().try_for_each(|feature| feature.begin(context.repo))?;
            let groups = options.groups(session.queue, &taken);
            if self.is_attended() {
                Prompt { session, context, options }.walk(&groups)?;
            } else {
                unattended::walk(session, context, options, &groups)?;
            }
            session.scan_tree()
        })
    }

    /// One more round, if there is a way to review again and it is wanted.
    fn again(
        &self,
        sources: &Sources,
        queue: &mut Queue,
        round: usize,
    ) -> Result<Option<RunSummary>> {
        let (Context { repo, console, config, .. }, options) = (self.run.context, self.options);
        let review = config
            .review
            .as_ref()
            .filter(|_| queue.items.iter().any(|item| item.finding.written.is_some()));
        if review.is_none() && sources.linters.is_empty() {
            return Ok(None);
        }
        let wanted = match options.rounds {
            None if self.is_attended() => console.confirm(if review.is_some() {
                "Review again"
            } else {
                "Run the linter again"
            })?,
            rounds => round <= rounds.unwrap_or(DEFAULT_ROUNDS),
        };
        if !wanted {
            return Ok(None);
        }
        console.note(&format!("\nround {round}"));
        let seen_in = if review.is_some() { self.run.checkout } else { self.run.tree_to_fix()? };
        let mut inputs = Sources { reports: Vec::new(), pull_request: None, ..sources.clone() }
            .read(seen_in, console)?;
        inputs.extend(
            review
                .map(|command| {
                    Input::review(self.run.checkout, command, sources.write_back, console)
                })
                .transpose()?,
        );
        for mut earlier in Input::last_walked(repo)? {
            earlier.origin.superseded |= earlier.origin.file.is_none() || review.is_some();
            inputs.push(earlier);
        }
        let new = Queue::load_for(seen_in, &self.run.checkout.head()?, inputs, console)?;
        let old = std::mem::replace(queue, new);
        let mut passed_over = self.compare(seen_in, &old, queue)?;
        if review.is_some() && !queue.items.iter().any(Item::is_open_critical) {
            passed_over.extend(
                queue.items.iter().filter(|item| item.finding.written.is_some()).map(Item::key),
            );
        }
        self.round(queue, &passed_over).map(Some)
    }

    /// Reopens what a fix did not remove. Gives the findings that are not worth another try.
    fn compare(&self, seen_in: &Repo, old: &Queue, new: &mut Queue) -> Result<HashSet<Key>> {
        let known: HashMap<_, _> = old.items.iter().map(|item| (item.key(), item)).collect();
        let mut by_signature: HashMap<_, Vec<_>> = HashMap::new();
        let was_tried = |item: &&Item| {
            item.state.status == Status::Fixed || item.state.reason == Some(Reason::Regression)
        };
        old.items
            .iter()
            .filter(was_tried)
            .for_each(|item| by_signature.entry(signature(item)).or_default().push(item));
        let (mut passed_over, mut records, mut replaced) =
            (HashSet::new(), Vec::new(), HashSet::new());
        let current = new
            .items
            .iter()
            .enumerate()
            .filter(|(_, item)| !new.sources[item.source].origin.superseded);
        for (index, item) in current {
            let alike = || {
                by_signature
                    .get(&signature(item))?
                    .iter()
                    .copied()
                    .find(|earlier| line_now(old, earlier, new, item) == item.line)
            };
            let Some(earlier) = known.get(&item.key()).copied().or_else(alike) else { continue };
            if earlier.state.reason != Some(Reason::Stale) {
                passed_over.insert(item.key());
            }
            if earlier.state.status == Status::Fixed
                && (item.state.status.is_open() || is_still_there(seen_in, new, item)?)
            {
                records.push(
                    new.record(index, Action::Reopen).noting("it is still reported after its fix"),
                );
                replaced.extend(Some(earlier.key()).filter(|key| *key != item.key()));
            } else if earlier.state.reason == Some(Reason::Regression)
                && item.state.status == Status::Pending
            {
                let note = earlier.state.note.as_deref().unwrap_or_default();
                records.push(
                    Record { reason: earlier.state.reason, ..new.record(index, Action::Defer) }
                        .noting(note),
                );
            }
        }
        let replaced =
            (0..new.items.len()).filter(|&index| replaced.contains(&new.items[index].key()));
        records.extend(replaced.map(|index| {
            new.record(index, Action::Reopen).noting("it is still reported after its fix")
        }));
        new.enter(self.run.context.repo, &records)?;
        new.drop_superseded();
        Ok(passed_over)
    }

    /// Offers the ways out while criticals are open. `None` when there is nothing more to do.
    fn settle_criticals(&self, queue: &mut Queue) -> Result<Option<RunSummary>> {
        let open = queue.open_criticals();
        if open.is_empty() || !self.run.context.console.can_ask() {
            return Ok(None);
        }
        let choices = [
            Choice::new('w', "walk", "walk them again"),
            Choice::new('s', "skip", "skip each, with a reason"),
            Choice::new('q', "quit", "stop here"),
        ];
        let question = format!(
            "{} open. Walk again, skip each, or stop",
            crate::text::count(open.len(), "critical finding")
        );
        match self.run.context.console.choose(&question, &choices)? {
            Some('w') => {
                let milder = queue
                    .items
                    .iter()
                    .filter(|item| item.finding.severity != Severity::Critical)
                    .map(Item::key)
                    .collect();
                self.round(queue, &milder).map(Some)
            }
            Some('s') => {
                for index in open {
                    self.run.context.console.note(&queue.items[index].describe());
                    let skip = prompt::ask_excuse(self.run.context.console)?
                        .map(|why| queue.decide(index, Decision::Skip, &why))
                        .transpose()?;
                    queue.enter(self.run.context.repo, skip.as_slice())?;
                }
                Ok(Some(RunSummary::default()))
            }
            _ => Ok(None),
        }
    }
}

/// The line that an earlier round's finding is on in the text of a later round's.
fn line_now(old: &Queue, earlier: &Item, new: &Queue, later: &Item) -> Option<u32> {
    let path = earlier.path.as_ref()?;
    let (seen, now): (_, &Text) = (old.seen(earlier.source, path)?, new.seen(later.source, path)?);
    let marked = display::marked(earlier, seen)?;
    Some(now.line_of(AppliedEdits::new(seen.clone()).locate(marked, now.bytes()).start))
}

/// For a report that came back unchanged, which a saved file also does: whether the text that
/// the finding is about is still in its place.
fn is_still_there(repo: &Repo, queue: &Queue, item: &Item) -> Result<bool> {
    let (Ok(files), None) = (queue.edits(item), &item.finding.written) else {
        return Ok(false);
    };
    if item.state.by != Some(Proposer::Suggestion) {
        return Ok(true);
    }
    let mut is_there = files.iter().flat_map(|file| &file.splices).any(|it| it.start < it.end);
    for file in &files {
        let now = disk::read(repo, &file.path)?;
        is_there &= file.splices.iter().all(|splice| {
            now.as_ref().and_then(|now| now.bytes.get(splice.range()))
                == file.seen.bytes().get(splice.range())
        });
    }
    Ok(is_there)
}
