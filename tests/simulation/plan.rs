//! What one seed stands for.
//!
//! Every file has the same number of lines, and every fix or edit replaces one of them. So the right
//! text of any file can be worked out line by line.

use fastrand::Rng;

pub const LINES: usize = 24;
/// How many commits the user has on a branch that is to absorb the fixes.
pub const OWN_COMMITS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Good,
    Bad,
    /// These two are bad only together.
    Left,
    Right,
    /// A test fails the first time that it sees this fix.
    Flaky,
    /// It passes only beside the user's untracked `helper`.
    NeedsWork,
}

#[derive(Debug, Clone)]
pub struct Fix {
    pub number: usize,
    pub file: usize,
    pub line: usize,
    pub effect: Effect,
    /// Which of the user's commits wrote its line, from 1. With 0 it is older than the branch.
    pub cause: usize,
}

impl Fix {
    /// Its finding's title, and a word in its new line.
    pub fn name(&self) -> String {
        format!("fix{}x", self.number)
    }

    pub fn new_line(&self) -> String {
        format!("{} {:?}", self.name(), self.effect)
    }
}

/// An uncommitted edit of one line in a file that may get fixes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Edit {
    pub file: usize,
    pub line: usize,
    pub is_staged: bool,
}

impl Edit {
    pub fn new_line(&self) -> String {
        format!("typed in line {}", self.line)
    }
}

/// Uncommitted work elsewhere.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Work {
    Helper,
    Binary,
    IntentToAdd,
    HalfStaged,
    Deleted,
    Executable,
    Stash,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// A linter's report, with these flags.
    Suggestions(&'static str),
    Lint,
    /// A codemod that makes every fix.
    Apply,
    /// This command, with `--absorb` and a linter.
    Absorb(&'static str),
    Fixer(Conduct),
    Step,
    One,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Conduct {
    Honest,
    CommitsByItself,
    EditsTheGate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Stash,
    Isolate,
    Keep,
    Worktree,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Suite {
    StatusOnly,
    /// With a second line that always passes.
    TwoLines,
    PerTest,
    PerTestWithKnownFailure,
}

/// What happens at a step, which is a run of the gate or of a hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// The neighbour commits a file of their own with this word in it.
    Commit(Effect),
    Publish,
    /// The neighbour changes a line of a file that may get fixes, and may stage that line.
    Edit(Edit),
    /// The neighbour adds a line to their diary, stashes that file, and may pop it at once.
    Stash {
        pops: bool,
    },
    Signal(&'static str),
}

#[derive(Debug)]
pub struct Plan {
    pub files: usize,
    pub fixes: Vec<Fix>,
    pub edits: Vec<Edit>,
    pub work: Vec<Work>,
    pub mode: Mode,
    pub place: Place,
    pub suite: Suite,
    /// The gate appends to an untracked log on every run.
    pub writes_log: bool,
    /// A second gate, which always fails, covers the first file.
    pub has_red_gate: bool,
    pub hook: Option<&'static str>,
    /// `--no-test`, `--no-hooks` or neither.
    pub waiver: &'static str,
    pub events: Vec<(usize, Event)>,
    /// Fixers work side by side, or a stepped walk is an agent's.
    pub is_for_agents: bool,
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

impl Plan {
    pub fn draw(seed: u64) -> Self {
        use Effect::{Bad, Flaky, Good, Left, NeedsWork, Right};
        let random = &mut Rng::with_seed(seed);
        let files = random.usize(2..5);
        let mode = match random.u8(..18) {
            0..6 => Mode::Suggestions(pick(
                random,
                &[
                    "",
                    "",
                    "--strategy batch",
                    "--strategy batch",
                    "--jobs 2",
                    "--group rule",
                    "--group file",
                    "--group file --strategy batch",
                ],
            )),
            6..8 => Mode::Fixer(pick(
                random,
                &[
                    Conduct::Honest,
                    Conduct::Honest,
                    Conduct::CommitsByItself,
                    Conduct::EditsTheGate,
                ],
            )),
            8 => Mode::Step,
            9..11 => Mode::Lint,
            11..14 => Mode::Absorb(pick(
                random,
                &["lint", "lint --strategy each", "walk", "walk --strategy batch"],
            )),
            14..17 => Mode::Apply,
            _ => Mode::One,
        };
        let places = [
            Place::Stash,
            Place::Stash,
            Place::Isolate,
            Place::Isolate,
            Place::Keep,
            Place::Worktree,
        ];
        let place = match (mode, pick(random, &places)) {
            (Mode::Step | Mode::One | Mode::Absorb(_), Place::Worktree)
            | (Mode::One, Place::Keep) => Place::Stash,
            (_, place) => place,
        };

        // The first line of a file says that it is whole.
        let mut spots: Vec<_> =
            (0..files).flat_map(|file| (1..LINES).map(move |line| (file, line))).collect();
        random.shuffle(&mut spots);
        // Two changed lines in a row are one hunk.
        if mode == Mode::Apply {
            spots.sort_by_key(|(_, line)| line % 2);
        }
        let effects = [Good, Good, Good, Good, Bad, Left, Right, Flaky, NeedsWork];
        let count = if mode == Mode::One { 1 } else { random.usize(1..7) };
        let mut fixes: Vec<_> = (spots.drain(..count).enumerate())
            .map(|(number, (file, line))| Fix {
                number,
                file,
                line,
                effect: pick(random, &effects),
                cause: 0,
            })
            .collect();
        for fix in fixes.iter_mut().filter(|_| matches!(mode, Mode::Absorb(_))) {
            fix.cause = random.usize(..=OWN_COMMITS);
        }
        let mut edits = Vec::new();
        for (file, line) in spots.drain(..pick(random, &[0, 0, 1, 3])) {
            // All that is uncommitted in the file of `one` is its fix.
            if mode != Mode::One || file != fixes[0].file {
                edits.push(Edit { file, line, is_staged: random.bool() });
            }
        }
        let kinds = [
            Work::Helper,
            Work::Binary,
            Work::IntentToAdd,
            Work::HalfStaged,
            Work::Deleted,
            Work::Executable,
            Work::Stash,
        ];
        let share = pick(random, &[0, 3, 6]);
        let work = kinds.into_iter().filter(|_| random.u8(..10) < share).collect();

        let mut events = Vec::new();
        for step in 1..12 {
            let event = match random.u8(..60) {
                0..4 => Event::Commit(pick(random, &[Good, Good, Good, Right, Bad])),
                4 => Event::Publish,
                5 => Event::Signal(pick(random, &["KILL", "KILL", "INT", "TERM"])),
                6..10 => {
                    let (file, line) = spots.pop().unwrap();
                    // As above, and the same holds for each file of a stepped walk.
                    let is_fixed = fixes.iter().any(|fix| fix.file == file);
                    if is_fixed && matches!(mode, Mode::One | Mode::Step) {
                        continue;
                    }
                    Event::Edit(Edit { file, line, is_staged: random.bool() })
                }
                10..12 => Event::Stash { pops: random.bool() },
                _ => continue,
            };
            // A codemod runs before work is set aside, so a later entry would collide with this one.
            if !matches!((mode, step, event), (Mode::Apply, 1, Event::Stash { .. })) {
                events.push((step, event));
            }
        }
        Self {
            files,
            fixes,
            edits,
            work,
            mode,
            place,
            suite: pick(
                random,
                &[
                    Suite::StatusOnly,
                    Suite::TwoLines,
                    Suite::PerTest,
                    Suite::PerTestWithKnownFailure,
                ],
            ),
            writes_log: random.u8(..4) == 0,
            has_red_gate: random.u8(..6) == 0,
            hook: pick(
                random,
                &[None, None, None, Some("pre-commit"), Some("commit-msg"), Some("post-commit")],
            ),
            waiver: pick(random, &["", "", "", "", "", "", "", "", "--no-hooks", "--no-test"]),
            events,
            is_for_agents: random.bool(),
        }
    }

    pub fn has_per_test_results(&self) -> bool {
        matches!(self.suite, Suite::PerTest | Suite::PerTestWithKnownFailure)
    }

    /// The neighbour's edits, each with its step.
    pub fn later_edits(&self) -> impl Iterator<Item = (usize, &Edit)> {
        self.events.iter().filter_map(|(step, event)| match event {
            Event::Edit(edit) => Some((*step, edit)),
            _ => None,
        })
    }

    /// A file's text with these fixes and edits in it, the neighbour's included.
    pub fn text(
        &self,
        file: usize,
        has_fix: impl Fn(&Fix) -> bool,
        has_edit: impl Fn(&Edit) -> bool,
    ) -> String {
        let mut lines: Vec<_> = (0..LINES).map(|line| old_line(file, line)).collect();
        for fix in self.fixes.iter().filter(|fix| fix.file == file && has_fix(fix)) {
            lines[fix.line] = fix.new_line();
        }
        let edits = self.edits.iter().chain(self.later_edits().map(|(_, edit)| edit));
        for edit in edits.filter(|edit| edit.file == file && has_edit(edit)) {
            lines[edit.line] = edit.new_line();
        }
        lines.join("\n") + "\n"
    }

    /// The same without edits, before the user's commits after the `last` wrote their lines.
    pub fn text_after(&self, last: usize, file: usize, has_fix: impl Fn(&Fix) -> bool) -> String {
        let unwritten = self.fixes.iter().filter(|fix| fix.cause > last);
        unwritten.fold(self.text(file, has_fix, |_| false), |text, fix| {
            text.replace(&old_line(fix.file, fix.line), &format!("draft {}", fix.number))
        })
    }

    pub fn own_commits(&self) -> usize {
        if matches!(self.mode, Mode::Absorb(_)) { OWN_COMMITS } else { 0 }
    }
}

pub fn path(file: usize) -> String {
    format!("src/{file}.txt")
}

pub fn old_line(file: usize, line: usize) -> String {
    format!("line {line} of file {file}.")
}
