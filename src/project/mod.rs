//! The linters, formatters and test commands that a repository's projects seem to use, from their
//! files and from what is installed. Nothing is run to find out.
//!
//! | File | Job |
//! |---|---|
//! | `layout` | Which folders are projects, and whose tools cover which paths |
//! | `uses` | Whether one project uses another |
//! | `folder` | One folder's files and programs |
//! | `rust`, `python`, `javascript`, `go` | Each language's tools |
//! | `scripts`, `tasks` | The test script of a package; the test task of make, just or mise |
//! | `formatter` | A formatter, and the files that a program is for |
//! | `settings`, `lint_settings`, `lint_command` | Which files hold a tool's settings |
//! | `lint_targets` | Giving a linter only some files |

mod folder;
mod formatter;
mod go;
mod javascript;
mod layout;
mod lint_command;
mod lint_settings;
mod lint_targets;
mod python;
mod rust;
mod scripts;
mod settings;
mod tasks;
mod uses;

use std::fmt::Write as _;
use std::path::PathBuf;

use serde::Serialize;

pub use formatter::{Formatter, may_read};
pub use lint_command::LintCommand;
pub use lint_settings::{settings_in, with_includes};
pub use lint_targets::FileLinter;
pub use rust::workspace_root;
pub use settings::{LintRole, holds_settings, with_lints_of};

use crate::config::GateConfig;
use folder::Folder;

#[derive(Debug, Clone, Serialize)]
pub struct Guess {
    pub name: String,
    /// To be run at the repository's root.
    pub run: String,
    /// The file that it is known from.
    pub from: String,
    /// For a gate, as in the configuration.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// The commands that take a gate's place in turn, if it cannot run here.
    #[serde(skip)]
    pub or_else: Vec<String>,
}

/// The tools of the project that a command was started in, and of the projects inside it.
#[derive(Debug, Clone, Default)]
pub struct Project {
    /// From the root.
    pub dir: PathBuf,
    pub sources: Vec<Guess>,
    pub gates: Vec<Guess>,
    /// Innermost first. A file gets the first that leaves it as it is.
    pub formatters: Vec<Formatter>,
    /// How to install the usual linter, for each language that has none.
    pub missing: Vec<&'static str>,
    /// Each language's own test command, also where a task takes its place among the gates.
    pub runners: Vec<Guess>,
}

/// What one folder has for one language.
struct Language {
    name: &'static str,
    linters: Vec<LinterGuess>,
    /// Best first.
    formatters: Vec<Formatter>,
    /// For code that the tests do not compile.
    build: Option<Guess>,
    test: Option<Guess>,
    /// The folder has a manifest of its own, and not just a tool's settings.
    is_package: bool,
    /// A command that installs the usual linter.
    install: &'static str,
}

struct LinterGuess {
    guess: Guess,
    /// The folder has settings for it, or it reads no other project's files.
    is_own: bool,
    /// The flag that keeps it out of a folder, if it would enter a project inside.
    leave_out: Option<&'static str>,
}

impl Guess {
    fn new(name: &str, run: impl Into<String>, from: &str) -> Self {
        let (paths, or_else) = Default::default();
        Self { name: name.into(), run: run.into(), from: from.into(), paths, or_else }
    }

    /// The first of these commands, with the others to take its place.
    fn first_of(name: &str, commands: Vec<String>, from: &str) -> Option<Self> {
        let (first, others) = commands.split_first()?;
        Some(Self { or_else: others.to_vec(), ..Self::new(name, first, from) })
    }

    pub fn as_gate(&self) -> GateConfig {
        let Self { name, paths, or_else, .. } = self.clone();
        GateConfig { name: Some(name), paths, or_else, ..GateConfig::command(&self.run) }
    }
}

impl Project {
    /// A configuration file. What was not found is there as a comment, to be filled in.
    pub fn to_yaml(&self, schema: &str) -> String {
        let quoted = |run: &str| {
            serde_yaml::to_string(run).unwrap_or_default().trim_end().replace('\n', "\n    ")
        };
        let mut yaml = format!(
            "# yaml-language-server: $schema={schema}\n# Settings of git fix. `man git-fix-config` has every key.\n\n\
             # Linters. `git fix lint`, and `git fix walk` with no report, run these.\nsources:\n"
        );
        for source in &self.sources {
            let _ = writeln!(yaml, "  {}: {}", quoted(&source.name), quoted(&source.run));
        }
        if self.sources.is_empty() {
            yaml += "  # lint: a command that prints findings\n";
        }
        yaml += "\n# Commands that must not get worse, cheapest first. A fix that breaks one is rolled back.\ngates:\n";
        for gate in &self.gates {
            let _ =
                writeln!(yaml, "  - name: {}\n    run: {}", quoted(&gate.name), quoted(&gate.run));
            if !gate.paths.is_empty() {
                let _ = writeln!(yaml, "    paths: {}", serde_json::json!(gate.paths));
            }
        }
        if self.gates.is_empty() {
            yaml += "  # - run: make test\n";
        }
        yaml + "\n# A formatter for the files of each fix, in place of the project's own.\n# format: ./format.sh\n\n\
            # A coding agent or a command, for findings that come with no suggestion.\n# fixer: claude\n"
    }
}
