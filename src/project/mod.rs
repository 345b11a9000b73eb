//! The linter and the test command that a project seems to use, from its files and from what is
//! installed. Nothing is run to find out.

mod javascript;
mod languages;
mod lint_command;
mod lint_settings;
mod python;
mod settings;
mod tasks;

use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use serde::Serialize;

pub use lint_command::LintCommand;
pub use lint_settings::{settings_in, with_includes};
pub use settings::{LintRole, holds_settings, with_lints_of};

use crate::{store, text};

const MAX_MANIFEST_BYTES: u64 = 1024 * 1024;
/// Matches a command that would wait for changes and never end.
const WATCHES: &str = r"(?m)--watch(All)?(=true)?(\s|$|-)|\b(vitest|mocha|ava)\b[^;&|\n]* (-w|watch|dev)(\s|$)|\b(nodemon|ptw|pytest-watch|watchexec|entr|bacon|cargo[ -]watch)\b|--looponfail";

#[derive(Debug, Clone, Serialize)]
pub struct Guess {
    pub name: &'static str,
    /// To be run at the repository's root.
    pub run: String,
    /// The file that it is known from.
    pub from: String,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Project {
    pub sources: Vec<Guess>,
    pub gates: Vec<Guess>,
    /// How to install the usual linter, for each language that has none.
    pub missing: Vec<&'static str>,
    /// Each language's own test command, also where a task takes its place among the gates.
    #[serde(skip)]
    pub runners: Vec<Guess>,
}

struct Language {
    linter: Option<Guess>,
    /// For code that the tests do not compile.
    build: Option<Guess>,
    test: Option<Guess>,
    /// A command that installs the usual linter.
    install: &'static str,
}

struct Folder(PathBuf);

impl Folder {
    fn text(&self, name: &str) -> Option<String> {
        let bytes = store::read_up_to(&self.0.join(name), MAX_MANIFEST_BYTES).ok()??;
        Some(text::decode(&bytes).into_owned())
    }

    fn first_of<'a>(&self, names: &[&'a str]) -> Option<&'a str> {
        names.iter().copied().find(|name| self.0.join(name).is_file())
    }

    /// How to call a program: the project's own copy in one of `bins`, or else the one on PATH.
    fn program(&self, name: &str, bins: &[&str]) -> Option<String> {
        let own =
            bins.iter().map(|bin| format!("{bin}/{name}")).find(|path| self.0.join(path).is_file());
        own.or_else(|| which::which(name).is_ok().then(|| name.into()))
    }
}

impl Guess {
    fn new(name: &'static str, run: impl Into<String>, from: &str) -> Self {
        Self { name, run: run.into(), from: from.into() }
    }
}

impl Project {
    /// The outermost project between the root and `current`, which is a folder from the root.
    pub fn detect(root: &Path, current: &Path) -> Self {
        let mut folders: Vec<_> = current.ancestors().collect();
        folders.reverse();
        let mut found = folders.into_iter().map(|dir| Self::of(&Folder(root.join(dir))).under(dir));
        found
            .find(|project| !(project.is_empty() && project.missing.is_empty()))
            .unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.sources.is_empty() && self.gates.is_empty()
    }

    fn of(folder: &Folder) -> Self {
        let mut project = Self::default();
        for language in languages::ALL.iter().filter_map(|detect| detect(folder)) {
            project.missing.extend(language.linter.is_none().then_some(language.install));
            project.sources.extend(language.linter);
            project.gates.extend(language.build);
            project.runners.extend(language.test);
        }
        // A task of its own is the project's word on how it is tested.
        project
            .gates
            .extend(tasks::test(folder).map_or(project.runners.clone(), |task| vec![task]));
        project
    }

    fn under(mut self, dir: &Path) -> Self {
        let guesses = self.sources.iter_mut().chain(&mut self.gates).chain(&mut self.runners);
        for guess in guesses.filter(|_| !dir.as_os_str().is_empty()) {
            guess.run = format!(
                "cd {} && {}",
                text::shell_word(&format!("./{}", dir.display())),
                guess.run
            );
            guess.from = dir.join(&guess.from).display().to_string();
        }
        self
    }

    /// A configuration file. What was not found is there as a comment, to be filled in.
    pub fn to_yaml(&self, schema: &str) -> String {
        let quoted = |run: &str| {
            serde_yaml::to_string(run).unwrap_or_default().trim_end().replace('\n', "\n    ")
        };
        let mut yaml = format!(
            "# yaml-language-server: $schema={schema}\n# Settings of git fix. `man git-fix-config` has every key.\n\n\
             # Linters. `git fix walk` with no report runs these.\nsources:\n"
        );
        for source in &self.sources {
            let _ = writeln!(yaml, "  {}: {}", source.name, quoted(&source.run));
        }
        if self.sources.is_empty() {
            yaml += "  # lint: a command that prints findings\n";
        }
        yaml += "\n# Commands that must not get worse, cheapest first. A fix that breaks one is rolled back.\ngates:\n";
        for gate in &self.gates {
            let _ = writeln!(yaml, "  - name: {}\n    run: {}", gate.name, quoted(&gate.run));
        }
        if self.gates.is_empty() {
            yaml += "  # - run: make test\n";
        }
        yaml + "\n# A formatter, which gets the files of each fix.\n# format: ./format.sh\n\n\
            # A coding agent or a command, for findings that come with no suggestion.\n# fixer: claude\n"
    }
}
