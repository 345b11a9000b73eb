//! The one owner of stdout, stderr and the terminal.

use std::cell::{Cell, OnceCell, RefCell};
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, IsTerminal as _, Write as _};
use std::time::Duration;

use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressStyle};
use owo_colors::OwoColorize as _;
use serde::Serialize;
use serde_json::{Value, json};

use super::render;
use crate::console::{Choice, Console, Event};
use crate::error::{Context as _, Error, Kind, Result};
use crate::process::os;
use crate::repo::Settings;
use crate::store::Versioned;
use crate::text;

const SIGPIPE: u8 = 13;

pub struct Terminal {
    pub json: bool,
    colour_is_chosen: bool,
    /// Stdin holds a report or a message, so it is no sign that nobody is there.
    stdin_is_data: Cell<bool>,
    tty: OnceCell<Option<File>>,
    bar: RefCell<Option<ProgressBar>>,
    progress: Cell<Option<(usize, usize)>>,
    /// Since when fixes are being counted.
    started: Cell<Option<std::time::Instant>>,
}

fn write_failure(cause: &io::Error) -> Error {
    match cause.kind() {
        ErrorKind::BrokenPipe => Error::signal(SIGPIPE),
        _ => Error::system("io", format!("cannot write the output: {cause}")),
    }
}

pub fn error_json(error: &Error) -> Value {
    json!({"code": error.code, "message": error.message})
}

impl Terminal {
    pub fn new(json: bool, colour: Option<ColorChoice>) -> Self {
        match colour {
            Some(ColorChoice::Always) => anstream::ColorChoice::Always.write_global(),
            Some(ColorChoice::Never) => anstream::ColorChoice::Never.write_global(),
            _ => {}
        }
        let colour_is_chosen =
            colour.is_some() || std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let (tty, bar, progress, started) = Default::default();
        Self {
            json,
            colour_is_chosen,
            stdin_is_data: Cell::new(false),
            tty,
            bar,
            progress,
            started,
        }
    }

    pub fn follow_git(&self, settings: &Settings) {
        match settings.get("color.ui").filter(|_| !self.colour_is_chosen) {
            Some("always") => anstream::ColorChoice::Always.write_global(),
            Some(value) if value == "never" || settings.flag("color.ui") == Some(false) => {
                anstream::ColorChoice::Never.write_global()
            }
            _ => {}
        }
    }

    pub fn stdin_is_data(&self) {
        self.stdin_is_data.set(true);
    }

    /// `None` when the output is not for a person's screen, and so must not be cut.
    pub fn width(&self) -> Option<usize> {
        os::terminal_width().filter(|_| io::stdout().is_terminal())
    }

    /// Results, as text. Outside text in it must have been made printable.
    pub fn print(&self, text: &str) -> Result<()> {
        self.clear();
        let mut out = anstream::stdout().lock();
        out.write_all(text.as_bytes())
            .and_then(|()| out.flush())
            .map_err(|cause| write_failure(&cause))
    }

    /// A file or a pipe gets its very bytes, for `git apply`.
    pub fn print_patch(&self, patch: &[u8]) -> Result<()> {
        if io::stdout().is_terminal() {
            return self.print(&render::diff(&String::from_utf8_lossy(patch)));
        }
        self.clear();
        let mut out = io::stdout().lock();
        out.write_all(patch).and_then(|()| out.flush()).map_err(|cause| write_failure(&cause))
    }

    pub fn print_json(&self, value: &impl Serialize) -> Result<()> {
        self.clear();
        let mut out = BufWriter::new(io::stdout().lock());
        let written =
            serde_json::to_writer(&mut out, &Versioned::new(value)).map_err(io::Error::from);
        written
            .and_then(|()| writeln!(out))
            .and_then(|()| out.flush())
            .map_err(|cause| write_failure(&cause))
    }

    /// One result in whichever form was asked for.
    pub fn result(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        if self.json { self.print_json(value) } else { self.print(&text()) }
    }

    /// A closed terminal must not stop the clean-up, so a failure to write is passed over.
    fn say(&self, text: &str) {
        let write = || drop(anstream::stderr().lock().write_all(text.as_bytes()));
        match &*self.bar.borrow() {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    pub fn explain(&self, error: &Error) {
        self.clear();
        if error.kind != Kind::Signal(SIGPIPE) {
            self.say(&format!("{} {}\n", "error:".red().bold(), text::printable(&error.message)));
            error.hints.iter().for_each(|hint| self.hint(hint));
        }
    }

    pub fn fail(&self, error: &Error) -> u8 {
        self.explain(error);
        if self.json {
            let _ = self.print_json(&json!({"error": error_json(error)}));
        }
        error.exit_code()
    }

    fn clear(&self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    fn busy(&self, doing: &str) {
        if !io::stderr().is_terminal() {
            return;
        }
        let mut bar = self.bar.borrow_mut();
        let bar = bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {prefix}{wide_msg}")
                .unwrap_or_else(|_| ProgressStyle::default_spinner());
            let bar = ProgressBar::new_spinner().with_style(style);
            bar.enable_steady_tick(Duration::from_millis(120));
            bar
        });
        let estimate = |(done, total): (usize, usize)| {
            let each = self
                .started
                .get()
                .filter(|_| done > 0)
                .map(|since| since.elapsed().as_secs_f64() / done as f64);
            let left = each.map(|each| {
                format!(
                    ", about {} left",
                    text::rough_time(each * total.saturating_sub(done) as f64)
                )
            });
            format!("[{done}/{total}{}] ", left.unwrap_or_default())
        };
        bar.set_prefix(self.progress.get().map(estimate).unwrap_or_default());
        bar.set_message(text::one_line(doing));
    }

    fn tty(&self) -> Option<&File> {
        let is_watched =
            io::stderr().is_terminal() && (io::stdin().is_terminal() || self.stdin_is_data.get());
        self.tty.get_or_init(|| is_watched.then(os::terminal)?.ok()).as_ref()
    }

    fn read_answer(&self, prompt: &str) -> Result<Option<String>> {
        self.clear();
        // Time spent thinking says nothing about the time that is left.
        self.started.set(None);
        let tty = self.tty().ok_or("there is none").cannot("ask on", "the terminal")?;
        self.say(&format!("{} ", text::printable(prompt).blue().bold()));
        let answer = os::read_line(tty);
        if !matches!(answer, Ok(Some(_))) {
            self.say("\n");
        }
        answer
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Console for Terminal {
    fn tell(&self, event: Event<'_>) {
        match event {
            Event::Note(note) => self.say(&format!("{}\n", text::printable(note))),
            Event::Warning(warning) => {
                self.say(&format!("{} {}\n", "warning:".yellow().bold(), text::printable(warning)))
            }
            Event::Hint(hint) => {
                self.say(&format!("{}\n", format!("hint: {}", text::printable(hint)).yellow()))
            }
            Event::Output(output) => self.say(&render::quoted(output)),
            Event::HookOutput(bytes) if io::stderr().is_terminal() => {
                let _ = io::stderr().write_all(bytes);
            }
            Event::HookOutput(_) => {}
            Event::Diff(diff) => self.say(&render::diff(diff)),
            Event::Finding(card) => {
                self.say(&format!("\n{}", render::card(card, os::terminal_width())))
            }
            Event::Settled { status, reason, what, note } => {
                self.say(&render::settled(status, reason, what, note, os::terminal_width()))
            }
            Event::Busy(doing) => self.busy(doing),
            Event::Progress { done, total } => {
                self.progress.set(Some((done, total)));
                if done == 0 {
                    self.started.set(Some(std::time::Instant::now()));
                }
            }
            Event::Idle => self.clear(),
        }
    }

    fn can_ask(&self) -> bool {
        self.tty().is_some()
    }

    fn choose(&self, question: &str, choices: &[Choice]) -> Result<Option<char>> {
        let keys: String = choices.iter().flat_map(|choice| [choice.key, ',']).collect();
        loop {
            let Some(answer) = self.read_answer(&format!("{question} [{keys}?]?"))? else {
                return Ok(None);
            };
            let answer = answer.trim().to_lowercase();
            let by_key = choices.iter().find(|choice| {
                answer == choice.key.to_string() || (answer == "yes" && choice.key == 'y')
            });
            let by_word = || {
                choices.iter().find(|choice| {
                    choice.word.starts_with(&answer) || (answer == "no" && choice.key == 'n')
                })
            };
            match by_key.or_else(by_word) {
                _ if answer.is_empty() => {}
                Some(choice) => return Ok(Some(choice.key)),
                None => {
                    let help: String = choices
                        .iter()
                        .flat_map(|choice| {
                            [choice.key.to_string(), format!(" - {}\n", choice.help)]
                        })
                        .collect();
                    self.say(&format!("{}\n", format!("{help}? - print this help").red()));
                }
            }
        }
    }

    fn ask(&self, question: &str) -> Result<String> {
        Ok(self.read_answer(&format!("{question}:"))?.unwrap_or_default())
    }
}
