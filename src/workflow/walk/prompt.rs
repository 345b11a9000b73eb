//! The walk on a terminal: one question for each finding.

use std::collections::HashMap;

use super::suggest::Patchworks;
use super::{Walker, describe};
use crate::console::{Choice, Console, Event};
use crate::engine::{Changes, Draft, Polish};
use crate::error::{Error, Result};
use crate::finding::{Safety, Severity, Text};
use crate::ledger::Proposer;
use crate::path::RepoPath;
use crate::process::Exec;
use crate::repo::Repo;
use crate::text;
use crate::workflow::decide::{Decision, decide};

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

pub(super) fn quit() -> Error {
    Error::refused("quit", "the walk was stopped before its end")
        .hint("run the same command again to carry on from here")
}

/// What the user has said about a whole rule.
#[derive(Clone, Copy)]
enum Ruling {
    /// Suggestions as safe as the one that was shown.
    Fix(Safety),
    Skip,
}

enum Answer {
    Suggestion,
    Done,
    Quit,
}

impl Walker<'_, '_> {
    pub(super) fn ask_about(&mut self, groups: &[Vec<usize>]) -> Result<()> {
        let singles: Vec<_> = groups.concat().into_iter().map(|index| vec![index]).collect();
        let fixes = self.units(&singles).concat();
        let twins: HashMap<_, _> =
            fixes.iter().flat_map(|fix| fix.iter().map(move |&index| (index, fix))).collect();
        let mut rulings = HashMap::new();
        for group in groups {
            let (mut chosen, mut quits) = (Vec::new(), false);
            for &index in group {
                if self.done.contains(&index) || chosen.contains(&index) {
                    continue;
                }
                match self.consider(index, chosen.len(), &mut rulings)? {
                    Answer::Suggestion => {
                        chosen.extend(twins[&index].iter().filter(|twin| !self.done.contains(twin)))
                    }
                    Answer::Done => {}
                    Answer::Quit => quits = true,
                }
                if quits {
                    break;
                }
            }
            self.units(&[chosen]).iter().try_for_each(|unit| self.land_unit(unit))?;
            if quits {
                return Err(quit());
            }
        }
        Ok(())
    }

    fn consider(
        &mut self,
        index: usize,
        waiting: usize,
        rulings: &mut HashMap<String, Ruling>,
    ) -> Result<Answer> {
        let finding = &self.docket.items[index].finding;
        let rule = finding.rule.as_ref().map(|rule| format!("{} {rule}", finding.source));
        let safety = finding.suggestion.as_ref().map(|suggestion| suggestion.safety);
        match (rule.as_ref().and_then(|rule| rulings.get(rule)), safety) {
            (Some(Ruling::Fix(Safety::Unsafe)), Some(_))
            | (Some(Ruling::Fix(_)), Some(Safety::Safe)) => return Ok(Answer::Suggestion),
            (Some(Ruling::Skip), _) if finding.severity != Severity::Critical => {
                return self
                    .decide(index, Decision::Skip, "skipped with its whole rule")
                    .map(|()| Answer::Done);
            }
            _ => {}
        }
        let usable = self.present(index)?;
        let has_file = self.docket.items[index].path.is_some();
        let offered = [
            (FIX, usable),
            (
                Choice { key: 'y', word: "fix", ..AGENT },
                !usable && self.options.crew.fixer.is_some(),
            ),
            (AGENT, usable && self.options.crew.fixer.is_some()),
            (INSTRUCT, self.options.crew.fixer.is_some()),
            (EDIT, has_file),
            (SKIP, true),
            (DEFER, true),
            (NEXT, true),
            (FIX_RULE, usable && rule.is_some()),
            (SKIP_RULE, rule.is_some()),
            (QUIT, true),
        ];
        let choices: Vec<_> =
            offered.into_iter().filter(|(_, offered)| *offered).map(|(choice, _)| choice).collect();
        let question = format!(
            "({}/{}) {}",
            self.done.len() + waiting + 1,
            self.total,
            if usable || self.options.crew.fixer.is_some() { "Fix this" } else { "What now" }
        );
        loop {
            let key = self.engine.console.choose(&question, &choices)?.unwrap_or(QUIT.key);
            match key {
                'y' | 'g' if key == AGENT.key || !usable => self.fix_with_agent(index, None)?,
                'w' => self.fix_with_agent(index, Some(self.engine.console.ask("How")?))?,
                'y' | 'a' => {
                    rulings
                        .extend(rule.filter(|_| key == FIX_RULE.key).zip(safety.map(Ruling::Fix)));
                    return Ok(Answer::Suggestion);
                }
                'e' if self.edit(index)? => {}
                's' | 'x' if self.skip(index)? => rulings
                    .extend(rule.filter(|_| key == SKIP_RULE.key).map(|rule| (rule, Ruling::Skip))),
                'd' => self.decide(index, Decision::Defer, "")?,
                'n' => drop(self.done.insert(index)),
                'q' => return Ok(Answer::Quit),
                _ => continue,
            }
            return Ok(Answer::Done);
        }
    }

    /// The finding's file as it is now, and where the finding has moved to in it.
    pub(super) fn whereabouts(
        &mut self,
        draft: &mut Draft,
        index: usize,
    ) -> Result<Option<(Text, std::ops::Range<usize>)>> {
        let item = &self.docket.items[index];
        let Some(path) = &item.path else { return Ok(None) };
        let Ok(now) = self.engine.text(draft, path)? else { return Ok(None) };
        let marked =
            self.docket.seen(item.source, path).and_then(|seen| describe::marked(item, seen));
        let patchwork = self.patchworks.of(&Patchworks::default(), self.docket, item.source, path);
        Ok(marked.zip(patchwork).map(|(marked, patchwork)| {
            (Text::new(now.bytes.to_vec()), patchwork.locate(marked, &now.bytes))
        }))
    }

    /// Shows a finding. Says whether it has a suggestion that applies.
    fn present(&mut self, index: usize) -> Result<bool> {
        let console = self.engine.console;
        let mut draft = self.engine.draft()?;
        let now = self.whereabouts(&mut draft, index)?;
        let item = &self.docket.items[index];
        let mut card = describe::card(self.docket, item);
        if let (Some((text, marked)), Some(path)) = (now, &item.path) {
            card.place = format!("{path}:{}", text.line_of(marked.start));
            card.excerpt = describe::excerpt(&text, marked);
        }
        console.tell(Event::Finding(&card));
        if let Some(note) = &item.standing.note {
            console.note(&format!("last time: {note}"));
        }
        let Some(safety) = item.finding.suggestion.as_ref().map(|suggestion| suggestion.safety)
        else {
            return Ok(false);
        };
        match self.suggested(&mut draft, &mut Patchworks::default(), index, &Changes::new())? {
            Ok(changes) => {
                console.note(if safety == Safety::Safe {
                    "suggestion:"
                } else {
                    "suggestion (unsafe: it may change behaviour):"
                });
                console.tell(Event::Diff(&draft.diff_of(&changes)));
                Ok(true)
            }
            Err(rejection) => {
                console.note(&format!("its suggestion cannot be applied: {}", rejection.note));
                Ok(false)
            }
        }
    }

    fn decide(&mut self, index: usize, decision: Decision, why: &str) -> Result<()> {
        self.enter(vec![decide(self.docket, index, decision, why)?])?;
        self.settled(index);
        Ok(())
    }

    /// `false` if the user thought better of it.
    fn skip(&mut self, index: usize) -> Result<bool> {
        let is_critical = self.docket.items[index].finding.severity == Severity::Critical;
        let Some(why) =
            (if is_critical { ask_excuse(self.engine.console)? } else { Some(String::new()) })
        else {
            return Ok(false);
        };
        self.decide(index, Decision::Skip, &why).map(|()| true)
    }

    /// `false` if there is no edit to test.
    fn edit(&mut self, index: usize) -> Result<bool> {
        let (repo, console) = (self.engine.repo, self.engine.console);
        let mut draft = self.engine.draft()?;
        let line =
            self.whereabouts(&mut draft, index)?.map(|(text, marked)| text.line_of(marked.start));
        let item = &self.docket.items[index];
        let Some(path) = item.path.clone() else { return Ok(false) };
        let others = self
            .docket
            .files(item)
            .into_iter()
            .filter(|file| *file != path && !self.engine.holds_work_in(file));
        let files: Vec<_> = [path.clone()].into_iter().chain(others).collect();
        let mut finished = true;
        let captured = self.engine.capture(&mut draft, &files, || {
            finished = open_editor(repo, console, &path, line)?;
            Ok(())
        })?;
        let changes = match captured {
            Ok(changes) if !changes.is_empty() => changes,
            other => {
                console.note(
                    &other.err().map_or("nothing was changed".into(), |rejection| rejection.note),
                );
                return Ok(false);
            }
        };
        if !finished {
            let cancelled = crate::engine::Rejection::new(
                crate::finding::Reason::User,
                "the editor failed, so the edit was taken back",
            );
            let failed = super::trial::Failed {
                diff: draft.diff_of(&changes),
                overwritten: self.engine.roll_back()?,
                rejection: cancelled,
            };
            self.enter(self.evidence(
                &[index],
                &failed,
                crate::ledger::Action::Attempt,
                Proposer::Person,
            )?)?;
            console.note(&format!(
                "{}; `git fix show {}` has it",
                failed.rejection.note,
                text::shell_word(&self.docket.items[index].id)
            ));
            return Ok(false);
        }
        self.land_edit(index, draft, changes).map(|()| true)
    }

    /// Tests and commits what a person made of a finding.
    pub(super) fn land_edit(
        &mut self,
        index: usize,
        mut draft: Draft,
        changes: Changes,
    ) -> Result<()> {
        let failed = match self.add(&mut draft, changes, Polish::Full)? {
            Err(failed) => super::trial::Failed { overwritten: self.engine.roll_back()?, ..failed },
            Ok(()) => match self.engine.verify(&draft)? {
                Err(rejection) => self.failed(&draft, rejection)?,
                Ok(()) => match self.land(
                    &draft,
                    &[vec![index]],
                    &[self.plan(&[index], Proposer::Person)],
                )? {
                    Ok(()) => return Ok(()),
                    Err((_, failed)) => failed,
                },
            },
        };
        self.blame(&[index], &failed, Proposer::Person)
    }
}

/// The written reason that skipping a critical finding needs. `None` if the user cancels.
pub fn ask_excuse(console: &dyn Console) -> Result<Option<String>> {
    console.note("a critical finding is skipped only with a reason:");
    EXCUSES.iter().for_each(|choice| console.note(&format!("  {} - {}", choice.key, choice.help)));
    let key = console.choose("Which is it", &EXCUSES)?;
    let Some(excuse) = EXCUSES[..3].iter().find(|choice| Some(choice.key) == key) else {
        return Ok(None);
    };
    let words = console.ask("In your own words (empty cancels)")?;
    Ok((!words.trim().is_empty()).then(|| format!("{}: {}", excuse.word, words.trim())))
}

/// Says whether the editor succeeded.
pub(super) fn open_editor(
    repo: &Repo,
    console: &dyn Console,
    path: &RepoPath,
    line: Option<u32>,
) -> Result<bool> {
    console.tell(Event::Idle);
    let editor = repo.editor()?;
    Exec::shell(&editor)
        .args(editor_arguments(&editor, repo.file(path).into_os_string(), line))
        .dir(&repo.root)
        .attached()
}

/// Most editors take `+LINE`; the others have a way of their own.
fn editor_arguments(
    editor: &str,
    mut file: std::ffi::OsString,
    line: Option<u32>,
) -> Vec<std::ffi::OsString> {
    let Some(line) = line else { return vec![file] };
    let is = |names: &[&str]| editor.split([' ', '/', '"', '\'']).any(|word| names.contains(&word));
    let takes_goto = is(&["code", "code-insiders", "codium", "cursor", "windsurf"]);
    if takes_goto || is(&["subl", "zed", "hx"]) {
        file.push(format!(":{line}"));
        return takes_goto.then(|| "--goto".into()).into_iter().chain([file]).collect();
    }
    if is(&["idea", "pycharm", "webstorm", "goland", "rustrover", "kate", "mate"]) {
        return vec!["--line".into(), line.to_string().into(), file];
    }
    vec![format!("+{line}").into(), file]
}
