//! How everything below the command line speaks to the user without printing.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use crate::error::Result;
use crate::finding::{Finding, Reason, Status};
use crate::{process, text};

#[derive(Debug, Clone, Copy)]
pub struct Choice {
    pub key: char,
    /// Typing this word, or its start, chooses it too.
    pub word: &'static str,
    pub help: &'static str,
}

impl Choice {
    pub const fn new(key: char, word: &'static str, help: &'static str) -> Self {
        Self { key, word, help }
    }
}

/// A finding as it is shown before a question.
pub struct Card<'a> {
    pub id: &'a str,
    pub finding: &'a Finding,
    pub place: String,
    pub excerpt: Option<Excerpt>,
}

pub struct Excerpt {
    pub text: String,
    pub first_line: usize,
    pub marked: Range<usize>,
}

pub enum Event<'a> {
    Note(&'a str),
    Warning(&'a str),
    Hint(&'a str),
    /// What a command printed.
    Output(&'a str),
    /// What a hook is printing now. It may be a question, so it goes to a terminal as it is.
    HookOutput(&'a [u8]),
    Diff(&'a str),
    Finding(&'a Card<'a>),
    Settled {
        status: Status,
        reason: Option<Reason>,
        what: &'a str,
        note: Option<&'a str>,
    },
    /// What is taking time now. It is shown until the next event.
    Busy(&'a str),
    Progress {
        done: usize,
        total: usize,
    },
    /// Someone else is about to use the terminal.
    Idle,
}

/// Whether the user decides as the run goes, or has agreed beforehand, as with `--yes`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Attendance {
    Attended,
    Unattended,
}

pub trait Console {
    fn tell(&self, event: Event<'_>);

    fn can_ask(&self) -> bool;

    /// The key chosen, or `None` at the end of input.
    fn choose(&self, question: &str, choices: &[Choice]) -> Result<Option<char>>;

    /// A line of text, which is empty at the end of input.
    fn ask(&self, question: &str) -> Result<String>;

    fn note(&self, text: &str) {
        self.tell(Event::Note(text));
    }

    fn warn(&self, text: &str) {
        self.tell(Event::Warning(text));
    }

    fn hint(&self, text: &str) {
        self.tell(Event::Hint(text));
    }

    /// The end of what a command printed.
    fn show_log(&self, log: Option<&Path>) {
        log.inspect(|log| self.tell(Event::Output(text::last_lines(&process::tail(log), 20))));
    }

    fn confirm(&self, question: &str) -> Result<bool> {
        let choices = [Choice::new('y', "yes", "yes"), Choice::new('n', "no", "no")];
        Ok(self.choose(question, &choices)? == Some('y'))
    }
}

/// Says nothing and asks nothing.
pub struct Quiet;

impl Console for Quiet {
    fn tell(&self, _: Event<'_>) {}

    fn can_ask(&self) -> bool {
        false
    }

    fn choose(&self, _: &str, _: &[Choice]) -> Result<Option<char>> {
        Ok(None)
    }

    fn ask(&self, _: &str) -> Result<String> {
        Ok(String::new())
    }
}

/// Passes everything on, but gives each warning once, however many fixes it applies to.
pub struct WarnsOnce<'a> {
    inner: &'a dyn Console,
    given: RefCell<HashSet<String>>,
}

impl<'a> WarnsOnce<'a> {
    pub fn new(inner: &'a dyn Console) -> Self {
        Self { inner, given: RefCell::default() }
    }
}

impl Console for WarnsOnce<'_> {
    fn tell(&self, event: Event<'_>) {
        match event {
            Event::Warning(text) if !self.given.borrow_mut().insert(text.into()) => {}
            event => self.inner.tell(event),
        }
    }

    fn can_ask(&self) -> bool {
        self.inner.can_ask()
    }

    fn choose(&self, question: &str, choices: &[Choice]) -> Result<Option<char>> {
        self.inner.choose(question, choices)
    }

    fn ask(&self, question: &str) -> Result<String> {
        self.inner.ask(question)
    }
}
