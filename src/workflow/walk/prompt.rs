//! One round on a terminal: a question for each finding. Whatever is chosen goes through the same
//! pipeline as without one.

use std::collections::HashMap;

use super::WalkOptions;
use crate::console::{Choice, Console, Event};
use crate::engine::{Candidate, OnRejection, Rejected, Terms};
use crate::error::Result;
use crate::finding::{Safety, Severity, Suggestion};
use crate::policy::origin::Origin;
use crate::proposal::assignment::{Assignment, place_now};
use crate::proposal::person::{self, Edited};
use crate::proposal::suggestion;
use crate::queue::{Decision, display};
use crate::rejection::{Cause, Rejection};
use crate::schedule::{Session, Strategy, diff, serial};
use crate::text;
use crate::workflow::run::Context;
use crate::workspace::BaseFiles as _;

const FIX: Choice = Choice::new('y', "fix", "apply the suggestion, test it and commit it");
const EDIT: Choice =
    Choice::new('e', "edit", "edit it yourself; your edit is tested and committed");
const AGENT: Choice = Choice::new('g', "agent", "have the fixer fix it");
const INSTRUCT: Choice =
    Choice::new('w', "way", "have the fixer fix it this way: you give the instruction");
const SKIP: Choice = Choice::new('s', "skip", "skip it for good");
const DEFER: Choice = Choice::new('d', "defer", "defer it to a later walk");
const NEXT: Choice = Choice::new('n', "next", "leave it undecided");
const FIX_RULE: Choice = Choice::new('a', "all", "fix this and all later findings of this rule");
const SKIP_RULE: Choice =
    Choice::new('x', "exclude", "skip this and all later findings of this rule");
const QUIT: Choice = Choice::new('q', "quit", "quit; what is committed and decided stays");

const EXCUSES: [Choice; 4] = [
    Choice::new('f', "false positive", "false positive"),
    Choice::new('m', "mitigated elsewhere", "mitigated elsewhere"),
    Choice::new('a', "accepted risk", "accepted risk"),
    Choice::new('c', "cancel", "cancel"),
];

/// For the suggestions of a finding that has several.
const NUMBERED: [Choice; 9] = [
    Choice::new('1', "1", "apply the first suggestion, test it and commit it"),
    Choice::new('2', "2", "the second"),
    Choice::new('3', "3", "the third"),
    Choice::new('4', "4", "the fourth"),
    Choice::new('5', "5", "the fifth"),
    Choice::new('6', "6", "the sixth"),
    Choice::new('7', "7", "the seventh"),
    Choice::new('8', "8", "the eighth"),
    Choice::new('9', "9", "the ninth"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Finished,
    Quit,
}

/// What the user has said about a whole rule.
#[derive(Clone, Copy)]
enum Ruling {
    /// Suggestions as safe as the one that was shown.
    Fix(Safety),
    Skip,
}

/// A suggestion, with the linter's words for it.
type Offer = (Box<str>, Suggestion);

/// What the user said about one finding.
enum Answer {
    Suggestion,
    /// One of its alternatives, which is its suggestion now.
    OtherSuggestion,
    /// It has been dealt with.
    Done,
    /// Nothing came of the choice, so the question is asked again.
    Again,
    Quit,
}

pub(super) struct Prompt<'a, 's, 'r> {
    pub session: &'a mut Session<'s, 'r>,
    pub context: Context<'a>,
    pub options: &'a WalkOptions,
}

impl Prompt<'_, '_, '_> {
    pub fn walk(&mut self, groups: &[Vec<usize>]) -> Result<Ending> {
        // Choosing a suggestion chooses it for every finding that has the same one.
        let same = suggestion::of_groups(self.session.queue, &[groups.concat()]).concat();
        let same: Vec<Vec<_>> =
            same.iter().map(|it| self.session.indexes_of(it).collect()).collect();
        let twins: HashMap<_, _> =
            same.iter().flat_map(|all| all.iter().map(move |&at| (at, all))).collect();
        let mut rulings = HashMap::new();
        for group in groups {
            let (mut chosen, mut has_quit) = (Vec::new(), false);
            for &index in group {
                if has_quit || self.session.progress.is_done(index) || chosen.contains(&index) {
                    continue;
                }
                match self.consider(index, chosen.len(), &mut rulings)? {
                    Answer::Suggestion => {
                        chosen.extend(
                            twins[&index].iter().filter(|&&at| !self.session.progress.is_done(at)),
                        );
                    }
                    Answer::OtherSuggestion => chosen.push(index),
                    Answer::Quit => has_quit = true,
                    Answer::Done | Answer::Again => {}
                }
            }
            let regressed = self.session.regressed().len();
            for candidate in self.options.candidates(self.context, self.session.queue, &[chosen]) {
                diff::land_all(self.session, std::slice::from_ref(&candidate), Strategy::Each, 1)?;
                serial::land(self.session, &candidate)?;
            }
            if has_quit || !self.goes_on(regressed)? {
                return Ok(Ending::Quit);
            }
        }
        Ok(Ending::Finished)
    }

    /// Gives the user a moment with the test's output, if more than `regressed` fixes have failed now.
    fn goes_on(&self, regressed: usize) -> Result<bool> {
        let progress = &self.session.progress;
        let is_worth_asking =
            self.session.regressed().len() > regressed && progress.done() < progress.total;
        Ok(!is_worth_asking || self.context.console.confirm("The fix is rolled back. Go on")?)
    }

    /// `waiting` findings of the same group have been chosen already.
    fn consider(
        &mut self,
        index: usize,
        waiting: usize,
        rulings: &mut HashMap<String, Ruling>,
    ) -> Result<Answer> {
        let finding = &self.session.queue.items[index].finding;
        let rule = finding.rule.as_ref().map(|rule| format!("{} {rule}", finding.source));
        let safety = finding.suggestion.as_ref().map(|suggestion| suggestion.safety);
        match (rule.as_ref().and_then(|rule| rulings.get(rule)), safety) {
            (Some(Ruling::Fix(Safety::Unsafe)), Some(_))
            | (Some(Ruling::Fix(_)), Some(Safety::Safe)) => {
                return Ok(Answer::Suggestion);
            }
            (Some(Ruling::Skip), _) if finding.severity != Severity::Critical => {
                return self.decide(index, Decision::Skip, "skipped with its whole rule");
            }
            _ => {}
        }
        let (is_usable, mut offers) = self.present(index)?;
        let numbered = NUMBERED.into_iter().take(offers.len());
        let choices = Vec::from_iter(numbered.chain(self.choices(index, is_usable)));
        let progress = &self.session.progress;
        let can_fix = is_usable || !offers.is_empty() || self.context.agents.fixer.is_some();
        let words = if can_fix { "Fix this" } else { "What now" };
        let question = format!("({}/{}) {words}", progress.done() + waiting + 1, progress.total);
        loop {
            let key = self.context.console.choose(&question, &choices)?.unwrap_or(QUIT.key);
            let answer = match key {
                'y' | 'a' if is_usable => Answer::Suggestion,
                '1'..='9' => {
                    let (words, chosen) = offers.swap_remove(key as usize - '1' as usize);
                    let finding = &mut self.session.queue.items[index].finding;
                    finding.suggestion = Some(chosen);
                    // The message is to tell of this one alone.
                    finding.advice = Some(words).filter(|it| !it.is_empty());
                    return Ok(Answer::OtherSuggestion);
                }
                'y' | 'g' => self.hand_to_fixer(index, None)?,
                'w' => self.hand_to_fixer(index, Some(self.context.console.ask("How")?))?,
                'e' => self.edit(index)?,
                's' | 'x' => self.skip(index)?,
                'd' => self.decide(index, Decision::Defer, "")?,
                'n' => {
                    self.session.progress.pass_over(index);
                    Answer::Done
                }
                _ => Answer::Quit,
            };
            let ruling = match (&answer, key) {
                (Answer::Again, _) => continue,
                (_, 'a') => safety.map(Ruling::Fix),
                (_, 'x') => Some(Ruling::Skip),
                _ => None,
            };
            rulings.extend(rule.zip(ruling));
            return Ok(answer);
        }
    }

    fn choices(&self, index: usize, is_usable: bool) -> Vec<Choice> {
        let (item, has_fixer) =
            (&self.session.queue.items[index], self.context.agents.fixer.is_some());
        let has_rule = item.finding.rule.is_some();
        let offered = [
            (FIX, is_usable),
            (Choice { key: 'y', word: "fix", ..AGENT }, !is_usable && has_fixer),
            (AGENT, is_usable && has_fixer),
            (INSTRUCT, has_fixer),
            (EDIT, item.path.is_some()),
            (SKIP, true),
            (DEFER, true),
            (NEXT, true),
            (FIX_RULE, is_usable && has_rule),
            (SKIP_RULE, has_rule),
            (QUIT, true),
        ];
        offered
            .into_iter()
            .filter_map(|(choice, is_offered)| is_offered.then_some(choice))
            .collect()
    }

    /// Shows a finding. Says whether it has a suggestion that applies, and if it has others, gives all
    /// that apply.
    fn present(&mut self, index: usize) -> Result<(bool, Vec<Offer>)> {
        let (Session { pipeline, queue, .. }, console) = (&mut *self.session, self.context.console);
        let item = &queue.items[index];
        let mut card = display::card(queue, item);
        if let Some(((text, marked), path)) =
            place_now(pipeline, queue, index, &[])?.zip(item.path.as_ref())
        {
            card.place = format!("{path}:{}", text.line_of(marked.start));
            card.excerpt = display::excerpt(&text, marked);
        }
        console.tell(Event::Finding(&card));
        if let Some(note) = &item.state.note {
            console.note(&format!("last time: {note}"));
        }
        let (own, others) = (item.finding.suggestion.clone(), item.finding.alternatives.clone());
        let all = own.iter().map(|it| ("".into(), it.clone())).chain(others.iter().cloned());
        let (mut is_usable, mut offers) = (false, Vec::new());
        for (words, offer) in all.take(NUMBERED.len()) {
            let number =
                if others.is_empty() { String::new() } else { format!(" {}", offers.len() + 1) };
            let name = text::words(&[&format!("suggestion{number}"), &words]);
            self.session.queue.items[index].finding.suggestion = Some(offer.clone());
            let applies = self.show_suggestion(index, &name, offer.safety);
            self.session.queue.items[index].finding.suggestion.clone_from(&own);
            if applies? {
                is_usable |= own.as_ref() == Some(&offer);
                offers.extend(Some((words, offer)).filter(|_| !others.is_empty()));
            }
        }
        Ok((is_usable, offers))
    }

    /// Says whether it applies.
    fn show_suggestion(&mut self, index: usize, name: &str, safety: Safety) -> Result<bool> {
        let (Session { pipeline, queue, .. }, console) = (&mut *self.session, self.context.console);
        match pipeline.changes_of(&[], &[suggestion::of(queue, index).into()]) {
            Ok(changes) => {
                console.note(&match safety {
                    Safety::Safe => format!("{name}:"),
                    Safety::Unsafe => format!("{name} (unsafe: it may change behaviour):"),
                });
                console.tell(Event::Diff(&changes.diff()));
                Ok(true)
            }
            Err(stop) => {
                console
                    .note(&format!("its suggestion cannot be applied: {}", stop.rejection()?.note));
                Ok(false)
            }
        }
    }

    fn hand_to_fixer(&mut self, index: usize, instruction: Option<String>) -> Result<Answer> {
        let (fixing, mut agents) = (self.options.fixing(self.context), self.context.agents);
        fixing.fix(self.session, &mut agents, index, instruction).map(|()| Answer::Done)
    }

    fn decide(&mut self, index: usize, decision: Decision, why: &str) -> Result<Answer> {
        let record = self.session.queue.decide(index, decision, why)?;
        self.session.settle(index, record).map(|()| Answer::Done)
    }

    fn skip(&mut self, index: usize) -> Result<Answer> {
        let is_critical = self.session.queue.items[index].finding.severity == Severity::Critical;
        let why = if is_critical { ask_excuse(self.context.console)? } else { Some(String::new()) };
        why.map_or(Ok(Answer::Again), |why| self.decide(index, Decision::Skip, &why))
    }

    fn edit(&mut self, index: usize) -> Result<Answer> {
        let (Session { pipeline, queue, .. }, console) = (&mut *self.session, self.context.console);
        let mut assignment =
            Assignment::new(pipeline, queue, index, self.context.agents, Vec::new())?;
        assignment.task.goal.clone_from(&self.options.filter.goal);
        let main = assignment.finding.path.as_ref();
        let others = assignment.scope.own.iter();
        let others =
            others.filter(|file| Some(*file) != main && !pipeline.workspace.holds_work_in(file));
        let files: Vec<_> = main.into_iter().chain(others).cloned().collect();
        let below = pipeline.waiting_changes()?;
        let Edited { changes, is_cancelled } =
            match person::edit(pipeline, &below, &files, assignment.task.line) {
                Ok(edited) => edited,
                Err(stop) => {
                    console.note(&stop.rejection()?.note);
                    return Ok(Answer::Again);
                }
            };
        let changes = changes.after(&below);
        if changes.is_empty() {
            console.note("nothing was changed");
            return pipeline.workspace.roll_back().map(|_| Answer::Again);
        }
        let proposal = assignment.proposal(Origin::Person, changes);
        if is_cancelled {
            let id = text::shell_word(&assignment.finding.subject.id);
            let note = format!(
                "the editor failed, so the edit was taken back; `git fix show {id}` has it"
            );
            let cancelled = Rejected::proposal(Rejection::new(Cause::Unusable, note), proposal);
            return self.session.reject(cancelled, OnRejection::Retry).map(|()| Answer::Again);
        }
        let regressed = self.session.regressed().len();
        let candidate = Candidate::new([proposal], self.options.message(self.context));
        self.session.submit(&[candidate], &Terms::default())?;
        Ok(if self.goes_on(regressed)? { Answer::Done } else { Answer::Quit })
    }
}

/// The written reason that skipping a critical finding needs. `None` if the user cancels.
pub(super) fn ask_excuse(console: &dyn Console) -> Result<Option<String>> {
    console.note("a critical finding is skipped only with a reason:");
    EXCUSES.iter().for_each(|choice| console.note(&format!("  {} - {}", choice.key, choice.help)));
    let key = console.choose("Which is it", &EXCUSES)?;
    let Some(excuse) = EXCUSES[..3].iter().find(|choice| Some(choice.key) == key) else {
        return Ok(None);
    };
    let words = console.ask("In your own words (empty cancels)")?;
    Ok((!words.trim().is_empty()).then(|| format!("{}: {}", excuse.word, words.trim())))
}
