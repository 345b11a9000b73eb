//! A whole `walk`: finding the reports, walking them, and reviewing again while that helps.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::{Consent, Options, Outcome, Walk, prompt};
use crate::console::Choice;
use crate::error::Result;
use crate::finding::{Patchwork, Reason, Severity, Status, Text};
use crate::forge::{self, PullRequest};
use crate::ledger::{Action, Key, Proposer, Record};
use crate::path::RepoPath;
use crate::repo::Repo;
use crate::report::Format;
use crate::wip::disk;
use crate::workflow::decide::{Decision, decide};
use crate::workflow::docket::{Docket, Item};
use crate::workflow::input::{self, Input, Linter, WriteBack};

const DEFAULT_ROUNDS: usize = 3;

/// Where a walk's findings come from.
#[derive(Clone, Default)]
pub struct Sources {
    pub reports: Vec<PathBuf>,
    pub linters: Vec<Linter>,
    pub pull_request: Option<forge::Which>,
    pub format: Option<&'static Format>,
    pub write_back: WriteBack,
}

impl Sources {
    /// With nothing named: the configured linters, or else the newest review.
    pub fn or_default(
        mut self,
        repo: &Repo,
        config: &crate::config::Config,
        options: &Options,
    ) -> Result<Self> {
        if !self.is_empty() {
            return Ok(self);
        }
        if let Some(feature) = &options.feature {
            self.reports.push(feature.report(repo)?);
        } else if config.sources.is_empty() {
            self.reports.extend(input::newest_review(repo, input::REVIEW_PREFIX)?);
        } else {
            self.linters.extend(
                config
                    .sources
                    .values()
                    .map(|command| Linter { command: command.clone(), dir: PathBuf::new() }),
            );
        }
        Ok(self)
    }

    pub fn is_empty(&self) -> bool {
        self.reports.is_empty() && self.linters.is_empty() && self.pull_request.is_none()
    }

    pub fn read(&self, repo: &Repo, console: &dyn crate::console::Console) -> Result<Vec<Input>> {
        let mut inputs = self
            .reports
            .iter()
            .map(|path| Input::open(repo, path, self.format))
            .collect::<Result<Vec<_>>>()?;
        if let Some(which) = self.pull_request {
            let request = PullRequest::find(repo, which)?;
            inputs.push(Input::of_threads(
                &format!("pull request {}", request.number),
                request.threads()?.into(),
            )?);
        }
        for linter in &self.linters {
            inputs.extend(Input::run(repo, linter, self.format, console)?);
        }
        inputs.iter_mut().for_each(|input| input.origin.write_back = self.write_back);
        Ok(inputs)
    }
}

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

impl Walk<'_> {
    pub fn run(&self, sources: &Sources) -> Result<(Docket, Outcome)> {
        let Self { repo, console, options, .. } = *self;
        // A report was made from the user's files, while a linter can be run where the fixes go.
        let seen_in = if sources.reports.is_empty() { self.site } else { repo };
        let mut docket = Docket::load(seen_in, sources.read(seen_in, console)?, console)?;
        let mut outcome = self.round(&mut docket, &HashSet::new())?;
        let mut trees = HashSet::<_>::from_iter(outcome.from_tree);
        let (mut commits, mut round) = (outcome.commits, 1);
        while commits > 0
            && outcome.stopped.is_none()
            && options.limit.is_none()
            && trees.insert(repo.tree_of(self.site.head()?.commit)?)
        {
            round += 1;
            match self.again(sources, &mut docket, round) {
                Ok(next) => commits = next.map_or(0, |next| outcome.add(next)),
                Err(error) => outcome.stopped = Some(error),
            }
        }
        if let Some(feature) = &options.feature {
            while outcome.stopped.is_none()
                && options.consent == Consent::Ask
                && let Some(next) = self.settle_criticals(&mut docket)?
            {
                outcome.add(next);
            }
            if outcome.stopped.is_none() || docket.items.iter().any(Item::is_open_critical) {
                feature.end(repo, &docket)?;
            }
        }
        Ok((docket, outcome))
    }

    /// One more round, if there is a way to review again and it is wanted.
    fn again(
        &self,
        sources: &Sources,
        docket: &mut Docket,
        round: usize,
    ) -> Result<Option<Outcome>> {
        let Self { repo, console, options, .. } = *self;
        let review = self
            .config
            .review
            .as_ref()
            .filter(|_| docket.items.iter().any(|item| item.finding.written.is_some()));
        if review.is_none() && sources.linters.is_empty() {
            return Ok(None);
        }
        let wanted = match options.rounds {
            None if options.consent == Consent::Ask => console.confirm(if review.is_some() {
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
        let mut inputs = Sources { reports: Vec::new(), pull_request: None, ..sources.clone() }
            .read(self.site, console)?;
        inputs.extend(
            review
                .map(|command| Input::review(self.site, command, sources.write_back, console))
                .transpose()?,
        );
        for mut earlier in Input::last_walked(repo)? {
            earlier.origin.superseded |= earlier.origin.file.is_none() || review.is_some();
            inputs.push(earlier);
        }
        let old = std::mem::replace(docket, Docket::load(self.site, inputs, console)?);
        let mut passed_over = self.compare(&old, docket)?;
        if review.is_some() && !docket.items.iter().any(Item::is_open_critical) {
            passed_over.extend(
                docket.items.iter().filter(|item| item.finding.written.is_some()).map(Item::key),
            );
        }
        self.round(docket, &passed_over).map(Some)
    }

    /// Reopens what a fix did not remove. Gives the findings that are not worth another try.
    fn compare(&self, old: &Docket, new: &mut Docket) -> Result<HashSet<Key>> {
        let known: HashMap<_, _> = old.items.iter().map(|item| (item.key(), item)).collect();
        let mut by_signature: HashMap<_, Vec<_>> = HashMap::new();
        let was_tried = |item: &&Item| {
            item.standing.status == Status::Fixed
                || item.standing.reason == Some(Reason::Regression)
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
            if earlier.standing.reason != Some(Reason::Stale) {
                passed_over.insert(item.key());
            }
            if earlier.standing.status == Status::Fixed
                && (item.standing.status.is_open() || self.is_still_there(new, item)?)
            {
                records.push(
                    new.record(index, Action::Reopen).noting("it is still reported after its fix"),
                );
                replaced.extend(Some(earlier.key()).filter(|key| *key != item.key()));
            } else if earlier.standing.reason == Some(Reason::Regression)
                && item.standing.status == Status::Pending
            {
                let note = earlier.standing.note.as_deref().unwrap_or_default();
                records.push(
                    Record { reason: earlier.standing.reason, ..new.record(index, Action::Defer) }
                        .noting(note),
                );
            }
        }
        let replaced =
            (0..new.items.len()).filter(|&index| replaced.contains(&new.items[index].key()));
        records.extend(replaced.map(|index| {
            new.record(index, Action::Reopen).noting("it is still reported after its fix")
        }));
        new.enter(self.repo, &records)?;
        new.drop_superseded();
        Ok(passed_over)
    }

    /// For a report that came back unchanged, which a saved file also does: whether the text that
    /// the finding is about is still in its place.
    fn is_still_there(&self, docket: &Docket, item: &Item) -> Result<bool> {
        let (Ok(patch), None) = (docket.patch(item), &item.finding.written) else {
            return Ok(false);
        };
        if item.standing.by != Some(Proposer::Suggestion) {
            return Ok(true);
        }
        let mut is_there = patch.values().flatten().any(|splice| splice.start < splice.end);
        for (path, splices) in &patch {
            let (now, seen) = (disk::read(&self.site.root, path)?, docket.seen(item.source, path));
            is_there &= splices.iter().all(|splice| {
                now.as_ref().and_then(|now| now.bytes.get(splice.range()))
                    == seen.map(|seen| &seen.bytes()[splice.range()])
            });
        }
        Ok(is_there)
    }

    /// Offers the ways out while criticals are open. `None` when there is nothing more to do.
    fn settle_criticals(&self, docket: &mut Docket) -> Result<Option<Outcome>> {
        let open: Vec<_> = (0..docket.items.len())
            .filter(|&index| docket.items[index].is_open_critical())
            .collect();
        if open.is_empty() || !self.console.can_ask() {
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
        match self.console.choose(&question, &choices)? {
            Some('w') => {
                let milder = docket
                    .items
                    .iter()
                    .filter(|item| item.finding.severity != Severity::Critical)
                    .map(Item::key)
                    .collect();
                self.round(docket, &milder).map(Some)
            }
            Some('s') => {
                for index in open {
                    self.console.note(&docket.items[index].describe());
                    let skip = prompt::ask_excuse(self.console)?
                        .map(|why| decide(docket, index, Decision::Skip, &why))
                        .transpose()?;
                    docket.enter(self.repo, skip.as_slice())?;
                }
                Ok(Some(Outcome::default()))
            }
            _ => Ok(None),
        }
    }
}

/// The line that an earlier round's finding is on in the text of a later round's.
fn line_now(old: &Docket, earlier: &Item, new: &Docket, later: &Item) -> Option<u32> {
    let path = earlier.path.as_ref()?;
    let (seen, now): (_, &Text) = (old.seen(earlier.source, path)?, new.seen(later.source, path)?);
    let marked = super::describe::marked(earlier, seen)?;
    Some(now.line_of(Patchwork::new(seen.clone()).locate(marked, now.bytes()).start))
}
