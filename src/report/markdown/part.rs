//! What kind of section a heading announces.

use std::sync::LazyLock;

use regex::Regex;

use super::places;
use super::title::{BRACKETS, DIVIDER, Level, id_of, is_filler, trimmed, words};
use crate::finding::Status;
use crate::text::pattern;

/// What a heading says of the part under it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Part {
    /// Findings of one severity.
    Level(Level),
    /// Findings with one status.
    Status(Status),
    /// Findings in one file.
    File(String),
    Findings,
    /// It repeats findings or praises, and so does all that is under it.
    Aside,
    /// It sums up or sets the scene.
    Summary,
    Other,
}

static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:[\w']+ ){0,2}(?:priorities|next steps|action (?:plan|items)|roadmap|strengths|positives?|highlights|fix log|contents|checklist|quick wins",
        r"|(?:fix|priority|remediation) (?:order|list|plan|matrix|actions|fixes)|order of \w+|false positives|non issues|(?:done|works|working|went) well|pros|the good|what i liked?|references",
        r"|good (?:practices|parts|things|patterns)|what's good|looks good|praise|out of scope|legend|scores?|scorecard|acceptance criteria|what (?:i|we|was) (?:checked|verified|tested)",
        r"|severity (?:guide|key|scale|definitions|levels|ratings)|test plan|top \w+|(?:recommended|immediate) actions)(?: \w+){0,3}$"
    ))
});
static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:\w+ ){0,3}(?:summary|overview|scope|method|methodology|metadata|totals?|dashboard|assessment|conclusions?|verdict|statistics|metrics",
        r"|background|introduction|appendix|reviewed|change[ds]|recommendations?|tl dr|notes|verification|sign off|disclaimer)(?: (?:of|and|by|table)(?: \w+){0,2}| method)?$"
    ))
});
static FINDINGS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:\w+ ){0,3}(?:findings|issues|bugs|problems|vulnerabilities|defects|concerns|comments|inventory)(?: (?:found|identified|by \w+|list|in detail))?$|^details$",
    )
});

static GROUP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\w+ (?:(?:findings|issues)\b|(?:severity|priority) (?:\w+ ){0,3}(?:findings|issues|recommendations)$|for improvement$)",
    )
});
static SETTLED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:already |previously )?((?:\w+ed|open)\b)(?: \w+(?:ed|y)| (?:since|during|in (?:this|the|commit|earlier|previous|v[0-9]+))\b.*)?$",
    )
});

static TOPIC: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^(?:(?:code )?(?:style|quality)|security|performance|correctness|reliability|maintainability|readability|robustness",
        r"|error handling|tests|testing|test coverage|documentation|docs|design|architecture|concurrency|naming|logic|clean-?up|other|,| |and|&|/)+$"
    ))
});

/// Whether a heading names a kind of finding, and not one.
pub fn is_topic(heading: &str) -> bool {
    TOPIC.is_match(heading)
}

/// "Critical findings requiring action", "High — fix before release" or "Minor / Style".
fn opening_level(plain: &str, said: &str, names_files: bool) -> Option<Level> {
    let level = Level::of(said.split(' ').next()?)?;
    let first_part = DIVIDER.split(plain).next().unwrap_or_default();
    let is_advice = words(&plain[first_part.len()..]).take(2).any(|said| {
        ["fix", "must", "should", "before", "nice", "block"]
            .iter()
            .any(|word| said.starts_with(word))
    });
    let length = said.split(' ').count();
    let is_short = !names_files && length <= 6 && !plain.contains(':');
    let is_explained = is_short && is_advice && Level::of(first_part).is_some();
    let is_paired = length <= 3
        && level.is_unmistakable()
        && plain.split_once(['/', '&']).is_some_and(|(first, _)| Level::of(first).is_some());
    (GROUP.is_match(said) || is_explained || is_paired).then_some(level)
}

/// The file that a heading names, if it says nothing else.
fn only_file(heading: &str, files: &[places::Place]) -> Option<String> {
    let [file] = files else { return None };
    let rest = heading.replace(&heading[file.at.clone()], "");
    let is_alone =
        words(&BRACKETS.replace_all(&rest, "")).all(|word| word == "file" || is_filler(&word));
    (is_alone && file.lines.is_empty()).then(|| file.path.clone())
}

impl Part {
    pub fn of(heading: &str) -> Self {
        let plain = BRACKETS.replace_all(heading, "");
        let all: Vec<_> = words(&plain).collect();
        let said = all.join(" ");
        let core =
            all.iter().filter(|word| !is_filler(word)).cloned().collect::<Vec<_>>().join(" ");
        let files = places::find(heading, false);
        let names_files = !files.is_empty();
        let level = || Level::of(&plain).or_else(|| opening_level(&plain, &said, names_files));
        let status = || {
            let settled = SETTLED.captures(&core)?;
            Status::from_words(&core).or_else(|| Status::from_words(&settled[1]))
        };
        let may_sum_up = !names_files && (all.len() <= 3 || said.contains("summary"));
        match () {
            () if id_of(trimmed(heading)).is_some() => Self::Other,
            () if let Some(path) = only_file(heading, &files) => Self::File(path),
            () if let Some(level) = level() => Self::Level(level),
            () if said == "required changes" => {
                let word =
                    if heading.to_lowercase().contains("(block") { "blocking" } else { "high" };
                Level::of_word(word).map_or(Self::Findings, Self::Level)
            }
            () if !names_files && (said == "good" || ASIDE.is_match(&said)) => Self::Aside,
            () if may_sum_up && SUMMARY.is_match(&said) => Self::Summary,
            () if !names_files && let Some(status) = status() => Self::Status(status),
            () if FINDINGS.is_match(&said) => BRACKETS
                .captures_iter(heading)
                .find_map(|found| Level::of(&found[0]))
                .map_or(Self::Findings, Self::Level),
            () => Self::Other,
        }
    }
}
