//! Clap's completion scripts, joined to git's own and taught the ids of findings.
//!
//! An id is outside text, so each shell reads them as data and never expands them.

use std::fmt::Write as _;

use clap::{Arg, Command, ValueHint};
use clap_complete::Shell;

/// The one value that clap is told an id can have. The scripts put the real ones in its place.
const IDS: &str = "GIT_FIX_IDS";

/// Fish loads a command's completions only when that command is typed, so this is read at its start.
pub(super) const FISH_START_UP: &str = include_str!("adapter.fish");

fn takes_id(arg: &Arg) -> bool {
    matches!(arg.get_id().as_str(), "id" | "ids")
        && arg.get_value_names().is_none_or(|names| names == ["ID"])
}

fn with_args(command: Command, change: fn(Arg) -> Arg) -> Command {
    command.mut_args(change).mut_subcommands(|inner| with_args(inner, change))
}

fn generate(shell: Shell, root: Command, name: &str) -> String {
    let mut root =
        with_args(root, |arg| if takes_id(&arg) { arg.value_parser([IDS]) } else { arg });
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut root, name, &mut script);
    String::from_utf8_lossy(&script).into()
}

pub(super) fn bash(root: Command) -> String {
    // Readline completes file names better than clap's script, which also trips over a dash in a name.
    let script = generate(
        Shell::Bash,
        with_args(root, |arg| arg.value_hint(ValueHint::Unknown)),
        "git_fix_words",
    );
    let function = script.rsplit_once("\nif [[").map_or(&*script, |(function, _)| function);
    format!(
        "{}\n{}",
        function.replace(r#"$(compgen -f "${cur}")"#, ""),
        include_str!("adapter.bash")
    )
}

pub(super) fn zsh(root: Command) -> String {
    let about = root.get_about().unwrap_or_default().to_string();
    let script = generate(Shell::Zsh, root, "git-fix").replace(&format!("({IDS})"), "_git-fix_ids");
    script.replacen('\n', &format!("\n#description {about}\n\n{}", include_str!("adapter.zsh")), 1)
}

pub(super) fn fish(root: Command) -> String {
    let ids = "(git-fix list --format ids 2>/dev/null)";
    let mut script = generate(Shell::Fish, root.clone(), "git-fix")
        .replace(&format!("\"{IDS}\\t''\""), &format!("'{ids}'"));
    // Clap offers fish nothing for positional arguments.
    for command in root.get_subcommands().filter(|command| command.get_positionals().any(takes_id))
    {
        let _ = writeln!(
            script,
            "complete -c git-fix -n '__fish_git_fix_using_subcommand {}' -f -a '{ids}'",
            command.get_name()
        );
    }
    script + FISH_START_UP
}
