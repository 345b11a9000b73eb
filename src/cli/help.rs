//! What `-h` prints: one screen of the commands, made from their own descriptions, and for each its
//! everyday flags.

use std::fmt::Write as _;

use clap::{Arg, Command, CommandFactory as _};
use owo_colors::OwoColorize as _;

use crate::text;

const GROUPS: [(&str, &[&str]); 5] = [
    ("Fix", &["lint", "walk", "apply", "one", "bug", "pass"]),
    ("Triage", &["list", "show", "skip", "defer", "reopen", "check", "log", "summary"]),
    ("Commit", &["publish", "claim", "hook"]),
    ("Repair", &["status", "recover", "undo"]),
    ("Set up", &["demo", "init", "setup"]),
];

const EVERYDAY: [(&str, &str); 2] = [
    ("walk", "from test yes unsafe dry-run since rule path group strategy wip fixer step"),
    ("lint", "all yes unsafe dry-run from since rule path test absorb fixup"),
];
/// In every other command.
const RARE: &str = "color repo no-cache check-reach panel attempts allow allow-protected \
    allow-test-edits allow-out-of-tree input-format exclude-severity exclude-rule exclude-path goal";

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
        "{} git fix [--json] [--color WHEN] [--repo DIR] [COMMAND]\n",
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
        screen + "Start with `git fix demo` or `git fix lint`. `git fix COMMAND -h` says more.\n",
    )
}

/// The command line as it is parsed. For `-h`, each command has only its everyday flags.
pub fn command_to_parse() -> Command {
    if std::env::args_os().any(|word| word == "-h") { shortened(command()) } else { command() }
}

fn shortened(command: Command) -> Command {
    let everyday = EVERYDAY.iter().find(|(name, _)| *name == command.get_name()).map(|it| it.1);
    let is_among =
        |flags: &str, flag: &Arg| flag.get_long().is_some_and(|long| text::is_among(flags, long));
    let shorten = |flag: Arg| {
        let is_rare = match everyday {
            Some(everyday) => !(flag.is_positional() || is_among(everyday, &flag)),
            None => is_among(RARE, &flag),
        };
        // The help of these names their values.
        let flag = if is_among("wip group strategy", &flag) {
            flag.hide_possible_values(true)
        } else {
            flag
        };
        flag.help_heading(None).hide_short_help(is_rare)
    };
    command.mut_args(shorten).mut_subcommands(shortened)
}
