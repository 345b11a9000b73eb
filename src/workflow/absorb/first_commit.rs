//! Finding the first commit that has a linter's finding: the one from which it is there up to the tip.
//!
//! All findings are sought at once, so that a linter's run serves as many as it can. Each is followed
//! down from the tip through the commits that have been linted, until it needs one that has not.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::fix::Fix;
use super::linting::{Findings, Linting, Question, Subject};
use super::surroundings::{Blocks, Surroundings, Words, changed_words};
use super::versions::{History, Versions};
use crate::error::Result;
use crate::finding::identity::{Known, Spot, Version, match_up};
use crate::finding::{AnchoredEdits, Safety, Splice, Text, lines};
use crate::path::RepoPath;
use crate::project::LintRole;
use crate::queue::reported::Reported;

/// A linted commit that has the finding.
pub(super) struct Sighting {
    pub at: usize,
    /// The linter's own fix there, if that is what the run made at the tip.
    pub suggestion: Option<AnchoredEdits>,
}

pub(super) enum Found {
    /// With the sightings from there on, oldest first.
    In(usize, Vec<Sighting>),
    /// The tip does not have it.
    Nowhere,
    /// Why that cannot be told.
    Unknown(String),
}

enum Progress {
    Needs(usize),
    Ends(Found),
}

/// One file through the branch, as one linter sees it.
struct Timeline<'f> {
    path: &'f RepoPath,
    /// For each commit.
    questions: Vec<Question>,
    /// By their places among all that are sought.
    fixes: Vec<(usize, &'f Fix)>,
    /// For each of them, which of the tip's findings it is.
    at_tip: Option<Vec<Option<usize>>>,
    /// For each finding of a later commit, which of an earlier commit's it is.
    links: HashMap<[usize; 2], Vec<Option<usize>>>,
    blocks: HashMap<usize, Rc<Blocks>>,
    changed_words: HashMap<usize, Words>,
    surroundings: HashMap<[usize; 2], Rc<Surroundings>>,
}

/// One for each fix, which must have a linter and a file.
pub(super) fn find(
    versions: &Versions<'_>,
    linting: &mut Linting<'_>,
    history: &History,
    fixes: &[(usize, &RepoPath, &Fix)],
) -> Result<Vec<Found>> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for (number, &(linter, path, fix)) in fixes.iter().enumerate() {
        by_file.entry((linter, path)).or_default().push((number, fix));
    }
    let mut timelines = Vec::new();
    for (file, fixes) in by_file {
        let questions = history.iter().map(|snapshot| linting.question(versions, file, snapshot));
        let (at_tip, links, blocks, changed_words, surroundings) = Default::default();
        let (path, questions) = (file.1, questions.collect::<Result<_>>()?);
        timelines.push(Timeline {
            path,
            questions,
            fixes,
            at_tip,
            links,
            blocks,
            changed_words,
            surroundings,
        });
    }
    let mut elsewhere = Elsewhere { versions, words: HashMap::new() };
    loop {
        let (mut needed, mut found) = (Vec::new(), BTreeMap::new());
        for timeline in &mut timelines {
            let answers = Vec::from_iter(timeline.questions.iter().map(|it| linting.answer(it)));
            for own in 0..timeline.fixes.len() {
                match timeline.follow(own, &answers, &mut elsewhere)? {
                    Progress::Needs(at) => needed.push(timeline.questions[at].clone()),
                    Progress::Ends(end) => drop(found.insert(timeline.fixes[own].0, end)),
                }
            }
        }
        if needed.is_empty() {
            return Ok(found.into_values().collect());
        }
        linting.ask(versions, needed)?;
    }
}

/// The words that each commit changed in any file, for a linter that reads them all.
struct Elsewhere<'v, 'r> {
    versions: &'v Versions<'r>,
    words: HashMap<usize, Words>,
}

impl Elsewhere<'_, '_> {
    fn changed_in(&mut self, at: usize) -> Result<&Words> {
        let (commits, mut words) = (&self.versions.branch.commits, Words::new());
        let names = commits[at].difference.paths.iter().filter(|_| !self.words.contains_key(&at));
        for name in names.filter(|name| LintRole::of(name) == LintRole::Code) {
            let [old, new] = [at - 1, at].map(|at| self.versions.in_tree(commits[at].tree, name));
            let [old, new] =
                [old?, new?].map(|side| side.map(|it| it.bytes).filter(|it| !lines::is_binary(it)));
            words.extend(changed_words(&old.unwrap_or_default(), &new.unwrap_or_default()));
        }
        Ok(self.words.entry(at).or_insert(words))
    }
}

type Answers = [Option<Rc<Findings>>];

impl Timeline<'_> {
    fn findings<'a>(&self, answers: &'a Answers, at: usize) -> &'a [Reported] {
        let own = answers[at].as_ref().and_then(|it| it.by_file.get(&self.questions[at].name));
        own.map_or(&[], Vec::as_slice)
    }

    fn bytes(&self, at: usize) -> &[u8] {
        self.questions[at].text.as_ref().map_or(&[], |text| text.bytes())
    }

    fn follow(
        &mut self,
        own: usize,
        answers: &Answers,
        elsewhere: &mut Elsewhere<'_, '_>,
    ) -> Result<Progress> {
        let (branch, fix) = (&elsewhere.versions.branch, self.fixes[own].1);
        let failure = |at: usize| {
            let why = answers[at].as_ref()?.failure.as_ref()?;
            Some(Progress::Ends(Found::Unknown(format!(
                "the linter fails on {}: {why}",
                branch.name(at)
            ))))
        };
        let mut at = branch.tip();
        if let Some(progress) =
            answers[at].as_ref().map_or(Some(Progress::Needs(at)), |_| failure(at))
        {
            return Ok(progress);
        }
        let Some(mut index) = self.at_tip(answers)?[own] else {
            return Ok(Progress::Ends(Found::Nowhere));
        };
        let mut sightings = Vec::new();
        let lower = loop {
            sightings.push((at, index));
            // A commit that does not parse or compile says nothing either way.
            let has_spoken = |it: &usize| {
                answers[*it]
                    .as_ref()
                    .is_some_and(|found| !found.scan.may_have_missed(&self.questions[*it].name))
            };
            let lower = (0..at).rev().find(has_spoken);
            let unasked = Vec::from_iter(
                (lower.map_or(0, |it| it + 1)..at).filter(|&it| answers[it].is_none()),
            );
            let here = (at, index);
            for &next in unasked.iter().rev() {
                if next == 0 || self.may_take_away(next, (answers, here, fix), elsewhere)? {
                    return Ok(Progress::Needs(next));
                }
            }
            let Some(lower) = lower else { break None };
            // Where the linter has no fix for it, as in an `__init__.py`, it is not the same mistake.
            let earlier = self.link(answers, [lower, at])?[index].filter(|&earlier| {
                fix.suggested.is_none()
                    || offered(&self.findings(answers, lower)[earlier], fix).is_some()
            });
            match (earlier, &unasked[..]) {
                (Some(earlier), _) => (at, index) = (lower, earlier),
                (None, []) => break Some(lower),
                (None, [.., last])
                    if self.may_take_away(at, (answers, here, fix), elsewhere)? =>
                {
                    return Ok(Progress::Needs(*last));
                }
                (None, _) => return Ok(Progress::Needs(unasked[unasked.len() / 2])),
            }
        };
        // Of the commits that the linter could not read, those count that have the finding's line.
        let marked =
            self.findings(answers, at)[index].range.as_ref().zip(self.questions[at].text.as_ref());
        let line = marked.and_then(|(range, text)| text.line_text(text.line_of(range.start)));
        let has_line = |at: &usize| {
            lines::split(self.bytes(*at)).any(|it| Some(lines::bare(it)) == line.map(lines::bare))
        };
        let first =
            (lower.map_or(0, |it| it + 1)..at).rev().take_while(has_line).last().unwrap_or(at);
        if let Some(progress) = lower.filter(has_line).and_then(failure) {
            return Ok(progress);
        }
        let today = &self.findings(answers, sightings[0].0)[sightings[0].1];
        let sightings =
            sightings.iter().rev().map(|&seen| self.sighting(answers, seen, (fix, today)));
        Ok(Progress::Ends(Found::In(first, sightings.collect())))
    }

    /// `today` is the finding at the tip. A suggestion for more names than that has is of no use.
    fn sighting(
        &self,
        answers: &Answers,
        (at, index): (usize, usize),
        (fix, today): (&Fix, &Reported),
    ) -> Sighting {
        let then = &self.findings(answers, at)[index];
        let splices = offered(then, fix).filter(|_| !today.is_part_of(then)).map(Vec::from);
        let suggestion =
            splices.zip(self.questions[at].text.clone()).map(|(splices, seen)| AnchoredEdits {
                report: 0,
                path: self.path.clone(),
                seen,
                splices,
                is_part_of_a_whole: false,
            });
        Sighting { at, suggestion }
    }

    /// Whether the `commit` changed something that a finding depends on, as a later one has it.
    fn may_take_away(
        &mut self,
        commit: usize,
        (answers, (at, index), fix): (&Answers, (usize, usize), &Fix),
        elsewhere: &mut Elsewhere<'_, '_>,
    ) -> Result<bool> {
        let (question, before) = (&self.questions[commit], &self.questions[commit - 1]);
        let reads_all = matches!(question.subject, Subject::Tree(_));
        if question.subject == before.subject {
            return Ok(false);
        }
        let Some(text) = self.questions[at].text.clone() else { return Ok(true) };
        if !self.surroundings.contains_key(&[at, index]) {
            let (blocks, range) =
                (self.blocks(at), self.findings(answers, at)[index].range.as_ref());
            self.surroundings.insert(
                [at, index],
                Surroundings::of(&text, &blocks, range, &fix.inserted()).into(),
            );
        }
        if !self.changed_words.contains_key(&commit) {
            self.changed_words
                .insert(commit, changed_words(self.bytes(commit - 1), self.bytes(commit)));
        }
        let own = self.surroundings[&[at, index]].clone();
        Ok(!(own.are_in(&self.blocks(commit)) && own.are_in(&self.blocks(commit - 1)))
            || own.have_any_of(&self.changed_words[&commit])
            || (reads_all && own.have_any_of(elsewhere.changed_in(commit)?)))
    }

    fn blocks(&mut self, at: usize) -> Rc<Blocks> {
        if !self.blocks.contains_key(&at) {
            self.blocks.insert(at, Blocks::of(self.bytes(at)).into());
        }
        self.blocks[&at].clone()
    }

    fn spots(&self, answers: &Answers, at: usize) -> Vec<Spot> {
        let spot = |it: &Reported| Spot {
            kind: it.kind,
            path: Some(self.path.clone()),
            range: it.range.clone(),
        };
        self.findings(answers, at).iter().map(spot).collect()
    }

    fn link(&mut self, answers: &Answers, commits: [usize; 2]) -> Result<&[Option<usize>]> {
        if !self.links.contains_key(&commits) {
            let [old, new] =
                commits.map(|at| (self.spots(answers, at), self.questions[at].text.clone()));
            let mut links = match_in_file(old, new, Known::All)?;
            let [old, new] = commits.map(|at| self.findings(answers, at));
            for (index, later) in new.iter().enumerate() {
                let is_akin = |&it: &usize| {
                    (old[it].is_part_of(later) || later.is_part_of(&old[it]))
                        && !links.contains(&Some(it))
                };
                links[index] = links[index].or_else(|| (0..old.len()).find(is_akin));
            }
            self.links.insert(commits, links);
        }
        Ok(&self.links[&commits])
    }

    fn at_tip(&mut self, answers: &Answers) -> Result<&[Option<usize>]> {
        let (tip, mut found) = (self.questions.len() - 1, vec![None; self.fixes.len()]);
        let mut by_text = BTreeMap::<_, (Vec<_>, Vec<_>, _)>::new();
        for (own, (_, fix)) in self.fixes.iter().enumerate().filter(|_| self.at_tip.is_none()) {
            if let Some((spot, seen)) = &fix.spot {
                let (owners, spots, _) =
                    by_text.entry(seen.digest()).or_insert((Vec::new(), Vec::new(), seen));
                owners.push(own);
                spots.push(spot.clone());
            }
        }
        for (owners, spots, seen) in by_text.into_values() {
            let now = (self.spots(answers, tip), self.questions[tip].text.clone());
            let matches = match_in_file((spots, Some(seen.clone())), now, Known::Some)?
                .into_iter()
                .enumerate();
            matches.for_each(|(index, old)| {
                old.into_iter().for_each(|old| found[owners[old]] = Some(index))
            });
        }
        Ok(self.at_tip.get_or_insert(found))
    }
}

/// The linter's own edits, if the run took those at the tip, and they are as safe here.
fn offered<'r>(reported: &'r Reported, fix: &Fix) -> Option<&'r [Splice]> {
    let (safety, splices) = reported.suggestion.as_ref()?;
    (fix.suggested? == Safety::Unsafe || *safety == Safety::Safe).then_some(splices)
}

/// Some findings of one file, with its text.
type InFile = (Vec<Spot>, Option<Rc<Text>>);

fn match_in_file(
    (old, then): InFile,
    (new, now): InFile,
    known: Known,
) -> Result<Vec<Option<usize>>> {
    match_up(
        Version { spots: &old, text: &|_| Ok(then.clone()) },
        Version { spots: &new, text: &|_| Ok(now.clone()) },
        known,
    )
}
