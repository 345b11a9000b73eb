//! The test task of make, just or mise, without its lint steps. One that starts a watch mode, or a
//! program that is not installed, is passed over.

use super::scripts::{lints, starts_watch};
use super::{Folder, Guess};
use crate::text::pattern;

struct Runner {
    program: &'static str,
    command: &'static str,
    files: &'static [&'static str],
    /// Matches a file that defines the task.
    defines: &'static str,
}

const RUNNERS: [Runner; 3] = [
    Runner {
        program: "mise",
        command: "mise run test",
        files: &["mise.toml", ".mise.toml", ".config/mise.toml", ".mise/config.toml"],
        defines: r#"(?mR)^\[tasks\."?test"?\]|^tasks\.test\b|^\[tasks\].*\s+(?:[^\[\s].*\s+)*?"?test"?\s*="#,
    },
    Runner {
        program: "just",
        command: "just test",
        files: &["justfile", "Justfile", ".justfile"],
        // Only with parameters that may be left out.
        defines: r"(?mR)^@?test(?: +(?:\*\S+|[^\s=]+=\S+))* *:(?:[^=]|$)",
    },
    Runner {
        program: "make",
        command: "make test",
        files: &["GNUmakefile", "makefile", "Makefile"],
        defines: r"(?mR)^(?:[\w.-]+ +)*test(?: +[\w.-]+)* *::?(?:[^=:]|$)",
    },
];

/// What a shell does by itself.
const BUILT_IN: &str =
    "cd echo export set exit if for while case test [ ! . source : true false printf";

pub(super) fn test(folder: &Folder) -> Option<Guess> {
    RUNNERS.iter().find_map(|runner| {
        let file = folder.first_of(runner.files)?;
        folder.program(runner.program, &[])?;
        let text = folder.text(file)?;
        let (before, _) = text.split_at(pattern(runner.defines).find(&text)?.end());
        let mut lines = text[before.trim_end().rfind('\n').map_or(0, |end| end + 1)..].lines();
        let is_own = |line: &&str| line.starts_with([' ', '\t']) || line.starts_with("run");
        let (head, recipe) = (lines.next()?, Vec::from_iter(lines.take_while(is_own)));
        if [head].iter().chain(&recipe).any(|line| starts_watch(folder, line)) {
            return None;
        }
        let command = match runner.program {
            "mise" => Some(runner.command.into()),
            _ => without_lint(runner, head, &recipe.join("\n").replace("\\\n", " ")),
        };
        Some(Guess::new("test", command?, file))
    })
}

/// The command for a rule of make or just, if it can run here.
fn without_lint(runner: &Runner, head: &str, recipe: &str) -> Option<String> {
    let needs = head.split('#').next()?.rsplit(':').next()?.split_whitespace();
    let (lint_needs, needs): (Vec<_>, Vec<_>) = needs.partition(|name| lints(name));
    let steps = recipe.lines().flat_map(|line| line.split("&&"));
    let steps = steps.map(|step| step.trim().trim_start_matches('@')).filter(|it| !it.is_empty());
    let (lint_steps, steps): (Vec<_>, Vec<_>) = steps.partition(|step| lints(step));
    if !steps.iter().all(|step| can_start(step)) {
        return None;
    }
    if lint_steps.is_empty() && (lint_needs.is_empty() || runner.program == "make") {
        // Make takes a target after `-o` to be up to date.
        let skipped = String::from_iter(lint_needs.iter().map(|name| format!(" -o {name}")));
        return Some(format!("{}{skipped} test", runner.program));
    }
    let is_plain = |step: &&str| !(step.contains(['$', '{', '#']) || step.starts_with(['-', '+']));
    let stands_alone = needs.is_empty() && !steps.is_empty() && steps.iter().all(is_plain);
    stands_alone.then(|| steps.join(" && "))
}

/// Only a program that is called by its bare name can be known to be missing.
fn can_start(step: &str) -> bool {
    let program = step.split_whitespace().find(|word| !word.contains('=')).unwrap_or_default();
    !pattern(r"^[A-Za-z][\w.-]*$").is_match(program)
        || step.contains("PATH")
        || BUILT_IN.split(' ').any(|name| name == program)
        || which::which(program).is_ok()
}
