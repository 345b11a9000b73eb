//! What the user asked of a walk, and what follows from it for the queue and the pipeline.

use std::collections::{BTreeSet, HashMap, VecDeque};

use super::{diff_hints, lint_hook};
use crate::agent::Agents;
use crate::console::Attendance;
use crate::engine::{Candidate, Cohesion, Group, HookUse, Message, PipelineOptions};
use crate::error::{Error, Result};
use crate::finding::{Safety, Severity, Status};
use crate::path::RepoPath;
use crate::proposal::suggestion;
use crate::queue::{Filter, Item, Queue};
use crate::repo::Head;
use crate::schedule::{Evidence, Fixing, Strategy};
use crate::workflow::absorb::{Absorb, Targets};
use crate::workflow::run::{Context, RunSummary, refuse_flags};
use crate::workflow::since::Since;
use crate::workflow::spec::{self, Feature};

#[derive(Debug, Clone)]
pub struct WalkOptions {
    /// Unattended, every suggestion that is at least this safe is applied.
    pub accepted: Safety,
    pub filter: Filter,
    /// The reference whose merge base has the findings that are left out.
    pub since: Option<String>,
    pub limit: Option<usize>,
    pub group: Option<Group>,
    pub strategy: Strategy,
    pub jobs: usize,
    pub evidence: Evidence,
    pub rounds: Option<usize>,
    pub feature: Option<Feature>,
    pub absorb: Option<Absorb>,
}

impl Default for WalkOptions {
    fn default() -> Self {
        let (filter, since, limit, group, strategy, rounds, feature, absorb) = Default::default();
        Self {
            accepted: Safety::Safe,
            filter,
            since,
            limit,
            group,
            strategy,
            jobs: 1,
            evidence: Evidence::Gates,
            rounds,
            feature,
            absorb,
        }
    }
}

/// How a walk ended, and what it left that a flag would have taken.
pub struct Walked {
    pub queue: Queue,
    /// The findings that pass the filters.
    pub selected: Vec<usize>,
    pub summary: RunSummary,
    /// With `--check-reach`, how many fixes no gate notices.
    pub untested: Option<usize>,
    pub has_fixer: bool,
    pub hints: Vec<String>,
    /// With `--absorb` or `--fixup`, where the fixes have gone.
    pub targets: Option<Targets>,
}

impl WalkOptions {
    pub(in crate::workflow) fn since<'a>(
        &self,
        context: Context<'a>,
        branch: &Head,
    ) -> Result<Option<Since<'a>>> {
        Since::open((context.repo, context.console, context.config), self.since.as_deref(), branch)
    }

    /// Unattended, a fixer takes only grave findings, unless the filter says which.
    pub(super) fn suits_fixer(&self, agents: &Agents, item: &Item) -> bool {
        let is_chosen = self.filter.severity.is_some() || !self.filter.ids.is_empty();
        agents.fixer.is_some() && (is_chosen || item.finding.severity >= Severity::High)
    }

    /// Those of these findings that an unattended walk is sure to give to the fixer.
    pub(super) fn for_fixer(
        &self,
        agents: &Agents,
        queue: &Queue,
        indexes: &[usize],
    ) -> VecDeque<usize> {
        let is_for_it =
            |item: &Item| self.suits_fixer(agents, item) && !item.has_suggestion_for(self.accepted);
        indexes.iter().copied().filter(|&index| is_for_it(&queue.items[index])).collect()
    }

    pub(super) fn fixing<'a>(&self, context: Context<'a>) -> Fixing<'a> {
        Fixing {
            agents: context.agents,
            attendance: context.options.attendance,
            evidence: self.evidence,
            goal: self.filter.goal.clone(),
            message: self.message(context),
        }
    }

    /// Those of the `selected` findings that this walk takes up, in order.
    pub(super) fn take_up(
        &self,
        context: Context<'_>,
        queue: &Queue,
        selected: &[usize],
    ) -> Vec<usize> {
        let is_asked = context.options.attendance == Attendance::Attended;
        let takes = |item: &Item| {
            item.state.status.is_open()
                && (is_asked
                    || item.has_suggestion_for(self.accepted)
                    || self.suits_fixer(context.agents, item))
        };
        let taken = selected.iter().copied().filter(|&index| takes(&queue.items[index]));
        taken.take(self.limit.unwrap_or(usize::MAX)).collect()
    }

    /// Refuses the flags that nothing in these reports could honour.
    pub(in crate::workflow) fn check_reports(&self, queue: &Queue) -> Result<()> {
        if queue.items.is_empty() {
            return Ok(());
        }
        let is_idle = !self.filter.authors.is_empty() && !queue.has_threads();
        refuse_flags(&[("--author", is_idle)], "chooses among review threads, and there are none")?;
        let is_saved = |item: &&Item| {
            item.finding.written.is_none() && queue.sources[item.source].origin.command.is_none()
        };
        if let Some((absorb, item)) = self.absorb.zip(queue.items.iter().find(is_saved)) {
            let (flag, report) = (absorb.flag(), &queue.sources[item.source].origin.name);
            let problem = format!(
                "`{flag}` runs the linter on earlier commits, and {report} is a saved report"
            );
            return Err(Error::usage(problem).hint("name the linter with `--from CMD`"));
        }
        let is_idle = queue.is_written_back_in_vain();
        refuse_flags(&[("--write-report", is_idle)], "is for a Markdown report, and there is none")
    }

    /// The same, for the flags that depend on who makes the fixes in an unattended walk.
    pub(super) fn check_authors(&self, context: Context<'_>, queue: &Queue) -> Result<()> {
        let Context { options, agents, .. } = context;
        if options.attendance == Attendance::Attended || queue.items.is_empty() {
            return Ok(());
        }
        let findings = || queue.items.iter().map(|item| &item.finding);
        if agents.fixer.is_some() && findings().all(|finding| finding.suggestion.is_none()) {
            let flags = [
                ("--group", self.group.is_some()),
                ("--strategy batch", self.strategy == Strategy::Batch),
            ];
            refuse_flags(
                &flags,
                "is for suggestions, and there are none; a fixer makes one commit for each finding",
            )?;
        }
        let is_judged =
            agents.fixer.is_some() || findings().any(|finding| finding.written.is_some());
        if agents.judges.is_empty() || is_judged {
            return Ok(());
        }
        Err(Error::usage("`--judge` and `--panel` need a fixer here: a linter's fix is not judged")
            .hint("name one with `--fixer CMD`"))
    }

    /// The findings in the groups that share a commit, each where its first finding was.
    pub(super) fn groups(&self, queue: &Queue, indexes: &[usize]) -> Vec<Vec<usize>> {
        group_by(indexes, |index| {
            let (item, finding) = (&queue.items[index], &queue.items[index].finding);
            match self.group? {
                Group::Rule if finding.is_part_of_a_diff() => Some(item.source.to_string()),
                Group::Rule => Some(format!("{} {}", finding.source, finding.rule.as_ref()?)),
                Group::File => item.path_text().map(String::from),
            }
        })
    }

    /// A candidate of the suggestions in each group. One whose suggestions all repeat earlier ones is empty.
    pub(super) fn candidates(
        &self,
        context: Context<'_>,
        queue: &Queue,
        groups: &[Vec<usize>],
    ) -> Vec<Candidate> {
        let message = self.message(context);
        let candidate = |proposals| Candidate {
            proposals,
            cohesion: Cohesion::Independent,
            message: message.clone(),
        };
        suggestion::of_groups(queue, groups).into_iter().map(candidate).collect()
    }

    pub(in crate::workflow) fn message(&self, context: Context<'_>) -> Message {
        let of_feature = self.feature.as_ref().map(|_| spec::SUBJECT);
        let template = of_feature.or(context.config.commit.subject.as_deref());
        Message::Findings { group: self.group, template: template.map(Into::into) }
    }

    pub(in crate::workflow) fn pipeline_options(
        &self,
        context: Context<'_>,
        queue: &Queue,
        targets: BTreeSet<RepoPath>,
    ) -> Result<PipelineOptions> {
        let mut options = context.pipeline_options("walk", queue, targets)?;
        if self.group == Some(Group::File) {
            options.hooks = options.hooks.or_skipped(HookUse::RunOnWholeFiles);
        }
        if let Some(feature) = &self.feature {
            options.workspace.left_in_place.files.insert(feature.status_file.clone());
            options.tests.rename_regression = Some(spec::by_criterion);
        }
        Ok(options)
    }

    pub(in crate::workflow) fn conclude(
        &self,
        context: Context<'_>,
        queue: Queue,
        mut summary: RunSummary,
    ) -> Result<Walked> {
        let selected = self.filter.select(&queue)?;
        let mut hints = Vec::new();
        if context.options.attendance == Attendance::Unattended {
            hints.extend(self.hint_at_unsafe(&queue, &selected));
            hints.extend(self.hint_at_fixer(context.agents, &queue, &selected));
        }
        hints.extend(diff_hints::for_failed_hunks(
            &queue,
            &selected,
            self.tries_hunks_together(context),
        ));
        hints.extend(self.absorb.and_then(|_| self.hint_at_all(&queue)));
        hints.extend(self.hint_at_publish(context, &queue)?);
        let untested = context.options.counts_untested().then_some(summary.untested);
        if let Some(error) =
            summary.stopped.as_mut().filter(|it| it.code.starts_with("hook-rejects"))
        {
            error.hints.splice(0..0, lint_hook::way_out(self, &queue, &selected));
        }
        Ok(Walked {
            queue,
            selected,
            summary,
            untested,
            has_fixer: context.agents.fixer.is_some(),
            hints,
            targets: None,
        })
    }

    pub(in crate::workflow) fn hint_at_unsafe(
        &self,
        queue: &Queue,
        selected: &[usize],
    ) -> Option<String> {
        let is_unsafe = |item: &&Item| {
            item.finding.suggestion.as_ref().is_some_and(|it| it.safety == Safety::Unsafe)
        };
        let left = pending(queue, selected).filter(is_unsafe).count();
        let suggestions = crate::text::count(left, "unsafe suggestion");
        (left > 0 && self.accepted == Safety::Safe)
            .then(|| format!("`--unsafe` also takes the {suggestions}"))
    }

    pub(in crate::workflow) fn hint_at_all(&self, queue: &Queue) -> Option<String> {
        let is_left =
            |it: &Item| it.has_suggestion_for(self.accepted) || it.finding.written.is_some();
        let has_old =
            queue.items.iter().any(|it| it.is_old && it.state.status.is_open() && is_left(it));
        has_old.then(|| "`--all` also fixes what is older than this branch".into())
    }

    fn tries_hunks_together(&self, context: Context<'_>) -> bool {
        match self.group {
            Some(Group::Rule) => true,
            Some(Group::File) => context.options.attendance == Attendance::Unattended,
            None => self.strategy == Strategy::Batch,
        }
    }

    fn hint_at_fixer(&self, agents: &Agents, queue: &Queue, selected: &[usize]) -> Option<String> {
        if agents.fixer.is_none() {
            let hint = "what has no suggestion needs `--fixer CMD`, or your own edit in a walk without `--yes`";
            return pending(queue, selected)
                .any(|item| item.finding.suggestion.is_none())
                .then(|| hint.into());
        }
        let left = pending(queue, selected).filter(|item| !self.suits_fixer(agents, item)).count();
        (left > 0).then(|| {
            format!(
                "the fixer takes only critical and high findings, which leaves {left}; \
                 `--severity LEVEL` takes more"
            )
        })
    }

    /// The files that record the walk are left for the user to commit.
    fn hint_at_publish(
        &self,
        Context { repo, .. }: Context<'_>,
        queue: &Queue,
    ) -> Result<Option<String>> {
        let written = queue.sources.iter().filter(|source| source.is_written_back());
        let mut files: Vec<_> =
            written.filter_map(|it| repo.locate(it.origin.file.as_ref()?)).collect();
        files.extend(self.feature.iter().map(|feature| feature.status_file.clone()));
        if !files.is_empty() {
            let status = repo.status()?;
            files.retain(|file| status.paths().any(|changed| changed == file));
        }
        let words: Vec<_> =
            files.iter().map(|file| crate::text::shell_word(&repo.relative(file))).collect();
        let command =
            format!("git fix publish -m 'Record the review fixes' -- {}", words.join(" "));
        Ok((!files.is_empty()).then(|| format!("commit the record with: {command}")))
    }
}

fn pending<'a>(queue: &'a Queue, selected: &'a [usize]) -> impl Iterator<Item = &'a Item> {
    selected
        .iter()
        .map(|&index| &queue.items[index])
        .filter(|item| item.state.status == Status::Pending)
}

/// An index without a key is a group of its own.
fn group_by(indexes: &[usize], key: impl Fn(usize) -> Option<String>) -> Vec<Vec<usize>> {
    let (mut groups, mut places) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for &index in indexes {
        let place =
            key(index).map_or(groups.len(), |key| *places.entry(key).or_insert(groups.len()));
        groups.resize(groups.len().max(place + 1), Vec::new());
        groups[place].push(index);
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::group_by;

    #[test]
    fn a_group_stands_where_its_first_finding_did_and_one_without_a_key_stands_alone() {
        let keys = [Some("b"), None, Some("a"), Some("b"), None];
        let groups = group_by(&[0, 1, 2, 3, 4], |index| keys[index].map(String::from));
        assert_eq!(groups, [vec![0, 3], vec![1], vec![2], vec![4]]);
    }
}
