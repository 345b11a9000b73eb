//! Sorting the fixes of all rounds into commits. The last commit of each file gives it the very text that
//! the linters last saw, however the fixes were sorted.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::fixes::Fixes;
use super::rule::Rule;
use super::step::Step;
use crate::config::Config;
use crate::engine::{
    Applied, Candidate, FindingSummary, Message, Pipeline, Proposal, Proposed, Rules,
};
use crate::error::Result;
use crate::finding::Safety;
use crate::path::RepoPath;
use crate::workspace::{Change, Changes, Contents};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Grouping {
    /// A commit for each rule. Fixes that need a later rule's, where that needs theirs too, come last.
    ByRule,
    /// Each file changes once: with its rule, or in one commit of the files that have several.
    WholeFiles,
    AllAtOnce,
}

struct Commit<'f> {
    /// `None` for one of several rules.
    rule: Option<&'f Rule>,
    steps: Vec<&'f Step>,
    /// The files that it changes, as it leaves them.
    files: Contents,
}

/// An unsafe fix may change what the code does.
pub(super) fn message(
    config: &Config,
    mut fixes: impl Iterator<Item = Safety>,
    rules: Rules,
) -> Message {
    let kind = if fixes.any(|it| it == Safety::Unsafe) { "refactor" } else { "style" };
    Message::Rules { kind, rules, template: config.commit.subject.as_deref().map(Into::into) }
}

pub(super) fn series(
    pipeline: &mut Pipeline<'_>,
    fixes: &Fixes<'_>,
    grouping: Grouping,
    config: &Config,
) -> Result<Vec<Candidate>> {
    let tip = fixes.tip();
    let mut commits = match grouping {
        Grouping::ByRule => by_rule(pipeline, fixes)?,
        Grouping::WholeFiles => by_whole_files(fixes),
        Grouping::AllAtOnce => vec![Commit::of(None, fixes.steps().collect())],
    };
    settle_files(pipeline, &mut commits, &tip)?;
    let findings = share_findings(&commits, fixes);
    let candidate = |(commit, findings): (Commit<'_>, Vec<FindingSummary>)| {
        let rules = match commit.rule {
            Some(_) => Rules::One,
            None if grouping == Grouping::ByRule => Rules::FollowUp,
            None if findings.iter().all(|it| it.label == findings[0].label) => Rules::One,
            None => Rules::Several,
        };
        let message = message(config, commit.steps.iter().map(|step| step.safety), rules);
        let version = |(path, new): (RepoPath, _)| {
            let old = tip.get(&path)?.old.clone();
            Some((path, Change { old, new }))
        };
        let files = Changes::with_all(commit.files.into_iter().filter_map(version));
        Candidate::new([Rc::new(Proposal::by_linter(findings, Proposed::Versions(files)))], message)
    };
    let commits = commits.into_iter().zip(findings).filter(|(commit, _)| !commit.files.is_empty());
    Ok(commits.map(candidate).collect())
}

impl<'f> Commit<'f> {
    /// Its files are still to be given their text.
    fn of(rule: Option<&'f Rule>, steps: Vec<&'f Step>) -> Self {
        let paths = steps.iter().flat_map(|step| step.proposal.paths());
        Self { rule, files: paths.map(|path| (path.clone(), None)).collect(), steps }
    }
}

/// In the order to be preferred. A rule whose findings came up late may have needed the others' fixes.
fn rules_of<'f>(fixes: &'f Fixes<'_>) -> Vec<(&'f Rule, Vec<&'f Step>)> {
    let mut rules = BTreeMap::<_, Vec<_>>::new();
    fixes.steps().for_each(|step| rules.entry(&step.rule).or_default().push(step));
    let mut rules = Vec::from_iter(rules);
    rules.sort_by_key(|(rule, steps)| {
        (rule.stage, steps.last().map(|it| it.round), fixes.order.size_of(rule))
    });
    rules
}

/// Each commit is that of the first rule whose fixes all fit on the commits so far, if there is one.
fn by_rule<'f>(pipeline: &mut Pipeline<'_>, fixes: &'f Fixes<'_>) -> Result<Vec<Commit<'f>>> {
    let (mut rules, mut below) = (rules_of(fixes), Applied::default());
    let (mut commits, mut late) = (Vec::new(), Vec::new());
    while let Some((first, _)) = rules.first() {
        let (stage, mut best) = (first.stage, None::<(usize, Applied, HashSet<_>)>);
        for (at, (_, steps)) in rules.iter().enumerate().take_while(|(_, it)| it.0.stage == stage) {
            let proposals = Vec::from_iter(steps.iter().map(|step| step.proposal.clone()));
            let (applied, refused) = pipeline.admit(&below, &proposals)?;
            let misfits =
                HashSet::from_iter(refused.iter().flat_map(|it| &it.proposals).map(Rc::as_ptr));
            let is_whole = misfits.is_empty();
            if best.as_ref().is_none_or(|(.., fewest)| misfits.len() < fewest.len()) {
                best = Some((at, applied, misfits));
            }
            if is_whole {
                break;
            }
        }
        let Some((at, applied, misfits)) = best else { break };
        let (rule, mut steps) = rules.remove(at);
        late.extend(steps.extract_if(.., |step| misfits.contains(&Rc::as_ptr(&step.proposal))));
        let files =
            applied.changes.iter().map(|(path, it)| (path.clone(), it.new.clone())).collect();
        commits.push(Commit { rule: Some(rule), steps, files });
        below.then(applied);
    }
    commits.push(Commit::of(None, late));
    Ok(commits)
}

fn by_whole_files<'f>(fixes: &'f Fixes<'_>) -> Vec<Commit<'f>> {
    let mut rules_in = HashMap::<_, BTreeSet<_>>::new();
    for step in fixes.steps() {
        for path in step.proposal.paths() {
            // A fix of several files goes with the others that cannot be told apart.
            let shared = (step.proposal.paths().len() > 1).then_some(None);
            rules_in.entry(path).or_default().extend([Some(&step.rule)].into_iter().chain(shared));
        }
    }
    let is_mixed = |step: &&Step| step.proposal.paths().iter().any(|path| rules_in[path].len() > 1);
    let own = |(rule, mut steps): (_, Vec<_>)| {
        steps.retain(|step| !is_mixed(step));
        Commit::of(Some(rule), steps)
    };
    let mixed = Commit::of(None, fixes.steps().filter(is_mixed).collect());
    let mut commits = Vec::from_iter(rules_of(fixes).into_iter().map(own));
    // It may have what the others need, such as a name that they use.
    commits.insert(0, mixed);
    commits
}

/// Gives each file its text in the `tip` in its last commit, and a formatted one before that. A file that
/// a commit then leaves as it was is taken out of it.
fn settle_files(
    pipeline: &mut Pipeline<'_>,
    commits: &mut [Commit<'_>],
    tip: &Changes,
) -> Result<()> {
    for (path, change) in tip.iter() {
        let last = commits.iter().rposition(|commit| commit.files.contains_key(path));
        if let Some(commit) = commits.get_mut(last.unwrap_or(commits.len().saturating_sub(1))) {
            commit.files.insert(path.clone(), change.new.clone());
        }
    }
    let mut current =
        Contents::from_iter(tip.iter().map(|(path, it)| (path.clone(), it.old.clone())));
    for commit in commits {
        let own = tip.clone().partition(|path, _| commit.files.contains_key(path)).0;
        // A text between two fixes that the formatter refuses is left to the next commit of its file.
        let formatted = pipeline.format(&own.ending_in(&commit.files));
        match formatted {
            Ok(formatted) => commit.files.extend(formatted),
            Err(stop) => {
                stop.rejection()?;
                commit.files.retain(|path, text| tip.get(path).is_some_and(|it| it.new == *text));
            }
        }
        commit.files.retain(|path, text| {
            current.get_mut(path).is_some_and(|now| std::mem::replace(now, text.clone()) != *text)
        });
    }
    Ok(())
}

/// The findings of each commit. One that has no change of its own goes with the last commit of its file,
/// which is its rule's if there is a choice.
fn share_findings(commits: &[Commit<'_>], fixes: &Fixes<'_>) -> Vec<Vec<FindingSummary>> {
    let (mut shares, mut strays) = (vec![Vec::new(); commits.len()], Vec::new());
    for (commit, share) in commits.iter().zip(&mut shares) {
        for step in &commit.steps {
            if step.proposal.paths().iter().any(|path| commit.files.contains_key(path)) {
                share.extend(step.proposal.findings.iter().cloned());
            } else {
                strays.extend(step.proposal.findings.iter().map(|finding| (finding, &step.rule)));
            }
        }
    }
    for (finding, rule) in strays.into_iter().chain(fixes.vanished().map(|(it, rule)| (it, rule))) {
        let has_file = |at: &usize| {
            finding.path.as_ref().is_some_and(|it| commits[*at].files.contains_key(it))
        };
        let at =
            (0..commits.len()).filter(has_file).max_by_key(|&at| commits[at].rule == Some(rule));
        if let Some(at) = at {
            shares[at].push(finding.clone());
        }
    }
    // A finding that took several fixes is closed by the last commit that has one.
    let mut closed = HashSet::new();
    for share in shares.iter_mut().rev() {
        let is_last = |it: &FindingSummary| !closed.contains(&it.subject.key);
        if share.iter().any(is_last) {
            share.retain(is_last);
        }
        closed.extend(share.iter().map(|finding| finding.subject.key.clone()));
    }
    shares
}
