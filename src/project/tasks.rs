//! The test task of make, just or mise, without its lint steps. One that starts a watch mode, or a
//! program that is not installed, is passed over.

use super::scripts::{lints, starts_watch};
use super::{Folder, Guess};
use crate::text::{pattern, shell_word};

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
            _ => without_lint(runner, folder, &text, Rule::of(head, &recipe)?),
        };
        Some(Guess::new("test", command?, file))
    })
}

/// Of make or just.
struct Rule {
    needs: Vec<String>,
    steps: Vec<String>,
}

impl Rule {
    fn of(head: &str, recipe: &[&str]) -> Option<Self> {
        let needs = head.split('#').next()?.rsplit(':').next()?.split_whitespace();
        let recipe = recipe.join("\n").replace("\\\n", " ");
        let steps = recipe.lines().flat_map(|line| line.split("&&"));
        let steps = steps.map(|it| it.trim().trim_start_matches('@')).filter(|it| !it.is_empty());
        Some(Self {
            needs: needs.map(Into::into).collect(),
            steps: steps.map(Into::into).collect(),
        })
    }

    fn named(name: &str, file: &str) -> Option<Self> {
        let mut lines = file.lines().skip_while(|line| line.split(':').next() != Some(name));
        let head = lines.next()?;
        Self::of(head, &Vec::from_iter(lines.take_while(|line| line.starts_with([' ', '\t']))))
    }

    /// Its needs and its steps, less those that only print.
    fn work(&self) -> impl Iterator<Item = &String> {
        self.needs.iter().chain(
            self.steps
                .iter()
                .filter(|step| !step.starts_with("echo ") || step.contains(['|', ';', '>'])),
        )
    }
}

/// The command for the rule in this `file`, if it can run here and does something.
fn without_lint(runner: &Runner, folder: &Folder, file: &str, rule: Rule) -> Option<String> {
    rule.work().next()?;
    let only_lints = |need: &String| {
        lints(need)
            || Rule::named(need, file)
                .is_some_and(|it| it.work().next().is_some() && it.work().all(|it| lints(it)))
    };
    let (lint_needs, needs): (Vec<_>, Vec<_>) = rule.needs.into_iter().partition(only_lints);
    let (lint_steps, steps): (Vec<_>, Vec<_>) = rule.steps.into_iter().partition(|it| lints(it));
    if !steps.iter().all(|step| can_start(step)) || (steps.is_empty() && needs.is_empty()) {
        return None;
    }
    let is_make = runner.program == "make";
    if lint_steps.is_empty() && (lint_needs.is_empty() || is_make) {
        // Make takes a target to be up to date after `-o`, or if a folder has its name.
        let mut flags = String::from_iter(lint_needs.iter().map(|name| format!(" -o {name}")));
        let is_phony = pattern(r"(?m)^\.PHONY *:(?:.*\\\r?\n)*.*\btest(\s|$)").is_match(file);
        if is_make && !is_phony && folder.path.join("test").exists() {
            flags += " -B";
        }
        return Some(format!("{}{flags} test", runner.program));
    }
    let (line, needs) = (steps.join(" && "), needs.join(" "));
    if line.contains('#') || steps.iter().any(|step| step.starts_with(['-', '+'])) {
        return None;
    }
    if needs.is_empty() && !line.contains(['$', '{']) {
        return Some(line);
    }
    // Only make knows its variables.
    let rule = shell_word(&format!("--eval=only-tests: {needs} ; {line}"));
    (is_make && !needs.contains('$')).then(|| format!("make {rule} only-tests"))
}

/// Only a program that is called by its bare name can be known to be missing.
fn can_start(step: &str) -> bool {
    let program = step.split_whitespace().find(|word| !word.contains('=')).unwrap_or_default();
    !pattern(r"^[A-Za-z][\w.-]*$").is_match(program)
        || step.contains("PATH")
        || crate::text::is_among(BUILT_IN, program)
        || which::which(program).is_ok()
}
