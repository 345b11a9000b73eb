//! The linters that are asked for their own fixes, and the command lines for that.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::finding::{Finding, Safety};
use crate::process::Ended;
use crate::report::is_go_formatter;
use crate::text;

/// A command up to the linter's name and its subcommand, and then its arguments.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"^(?<start>(?:[^|;&\n]*[\s/])?(?<name>biome|oxlint|golangci-lint)(?:@\S+)?)",
        r"(?: +(?:lint|check|ci|run)\b)?(?<arguments>(?: +(?:[^\s|;&<>]|\\ )+)*?)(?: +\d?>|\s*[|;&]|\s*$)"
    ))
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tool {
    /// Its report does not say which fixes are safe.
    Biome,
    /// Its report has no fixes.
    Oxlint,
    /// Its report has a fix without the imports that it needs, and a part of a formatter's.
    Golangci,
}

impl Tool {
    pub fn of(command: &str) -> Option<Self> {
        Some(match &CALL.captures(command)?["name"] {
            "biome" => Self::Biome,
            "oxlint" => Self::Oxlint,
            _ => Self::Golangci,
        })
    }

    /// Whether asking may give more than the report has.
    pub fn has_more_for(self, finding: &Finding) -> bool {
        let rule = finding.rule.as_deref().unwrap_or_default();
        match self {
            Self::Biome => {
                rule.starts_with("lint/")
                    && (finding.suggestion.is_some()
                        || finding.advice.is_some()
                        || !finding.alternatives.is_empty())
            }
            Self::Oxlint => true,
            Self::Golangci => is_go_formatter(rule) || finding.suggestion.is_some(),
        }
    }

    /// Whether the fix is the report's, and only its imports are asked for.
    pub fn completes_edits_of(self, finding: &Finding) -> bool {
        self == Self::Golangci && !finding.rule.as_deref().is_some_and(is_go_formatter)
    }

    /// No flag of oxlint's turns off a rule that its `overrides` turn on.
    pub fn may_fix_other_rules(self) -> bool {
        self == Self::Oxlint
    }

    /// The kinds of fix to ask for, one after the other.
    pub fn safeties(self, accepted: Safety) -> impl Iterator<Item = Safety> {
        let takes_unsafe = accepted == Safety::Unsafe && self != Self::Golangci;
        [Safety::Safe].into_iter().chain(takes_unsafe.then_some(Safety::Unsafe))
    }

    /// The linter's `command`, made to fix `rule` alone in the files that follow it. The `reported`
    /// rules are all that have findings.
    pub fn fixing(
        self,
        command: &str,
        rule: &str,
        reported: &BTreeSet<Box<str>>,
        safety: Safety,
    ) -> String {
        let Some(call) = CALL.captures(command) else { return command.into() };
        let (start, arguments) = (&call["start"], &call["arguments"]);
        let settings = text::pattern(r" (?:-c|--config|--config-path)[ =]\S+");
        let settings = settings.find(arguments).map_or("", |found| found.as_str());
        let if_unsafe = |flags| if safety == Safety::Unsafe { flags } else { "" };
        match self {
            Self::Biome => {
                let only = text::shell_word(rule.trim_start_matches("lint/"));
                format!("{start} lint{settings} --write{} --only={only}", if_unsafe(" --unsafe"))
            }
            Self::Oxlint => {
                // With `-A all -D RULE`, the rule would lose the options that the project gives it.
                let others = reported.iter().filter(|other| ***other != *rule);
                let allowed = others.map(|other| format!(" -A {}", text::shell_word(other)));
                let more = if_unsafe(" --fix-suggestions");
                format!("{start}{arguments} --fix{more}{}", String::from_iter(allowed))
            }
            Self::Golangci if is_go_formatter(rule) => format!("{start} fmt{settings}"),
            Self::Golangci => format!("{start} fmt{settings} --enable goimports"),
        }
    }

    /// Biome and oxlint exit with 1 for the findings that they leave.
    pub fn has_run(self, ended: Ended) -> bool {
        ended.succeeded() || (self != Self::Golangci && ended == Ended::Exit(1))
    }
}
