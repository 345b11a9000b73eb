//! The one screen that `git fix -h` prints, made from the commands' own descriptions.

use std::fmt::Write as _;

use clap::{Command, CommandFactory as _};
use owo_colors::OwoColorize as _;

const GROUPS: [(&str, &[&str]); 5] = [
    ("Fix", &["lint", "walk", "apply", "one", "bug", "pass"]),
    ("Triage", &["list", "show", "skip", "defer", "reopen", "check", "log", "summary"]),
    ("Commit", &["publish", "claim", "hook"]),
    ("Repair", &["status", "recover", "undo"]),
    ("Set up", &["demo", "init", "setup"]),
];

/// For the three commands that share a line.
const DECISIONS: &str = "Close a finding, put it off, or reopen it";

/// Each task, with its commands.
pub fn groups(root: &Command) -> impl Iterator<Item = (&'static str, Vec<&Command>)> {
    GROUPS.into_iter().map(|(task, names)| {
        (task, names.iter().filter_map(|name| root.find_subcommand(name)).collect())
    })
}

/// The whole command line.
pub fn command() -> Command {
    let root = super::Cli::command();
    let mut screen = format!(
        "{} git fix [--json] [--color WHEN] [--repo DIR] [COMMAND]\n\n",
        "Usage:".bold().underline()
    );
    for (task, commands) in groups(&root) {
        for (number, command) in commands.into_iter().enumerate() {
            let (label, about) =
                (if number == 0 { task } else { "" }, command.get_about().unwrap_or_default());
            let _ = match command.get_name() {
                "skip" => {
                    writeln!(screen, "{label:8}{}  {DECISIONS}", "skip  defer  reopen".bold())
                }
                "defer" | "reopen" => Ok(()),
                name => writeln!(screen, "{label:8}{:9}{about}", name.bold()),
            };
        }
    }
    root.override_help(
        screen + "`git fix COMMAND -h` has its flags and an example. Start with `git fix lint`.\n",
    )
}
