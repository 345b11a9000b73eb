//! What a heading or a lead-in says: an id, a severity and a status.

use std::sync::LazyLock;

use regex::Regex;

use super::places;
use crate::finding::{Severity, Status};
use crate::text::pattern;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:#([0-9]+)[.:)]?|([0-9]+(?:\.[0-9]+)*)[.:)]|([0-9]+(?:\.[0-9]+)+))\s+")
});
static ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^[\[`(]? (?: (?<joined>[A-Z][A-Za-z0-9]{0,11}(?:[-_][A-Z][A-Z0-9]*)*[-_][A-Z]?[0-9]+(?:\.[0-9]+)*[a-z]?) (?:[\]`):.]+|\s|$)
          | (?<other>(?:[A-Z]{1,5}|[A-Z]{2,8}\x20|(?:Bug|Issue|Finding|Problem|Defect|Item|Concern|Vulnerability|Vuln)\x20\#?)[0-9]+(?:\.[0-9]+)*[a-z]?)
            (?:[\]`):.]+|\s[-–—·|\[(]|$) )",
    )
});
static NOT_AN_ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(?:P[0-4]$|(?:CWE|CVE|UTF|SHA|ISO|RFC|PEP|LINES?|STEP|PHASE|AES|HTTP|TOP|OWASP|WEEK|AC)[-_ 0-9])",
    )
});
pub static BRACKETS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\[\]]*)\]|\(([^()]*)\)"));
pub static DIVIDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\s[-–—|·]+\s|[—·]|:\s|:$"));

/// Words that may stand beside a severity without changing what it means.
const FILLERS: &str = "issue issues finding findings severity priority risk risks problem problems bug bugs level items concerns \
    vulnerabilities vulnerability defects comments security found impact sev improvements observations and";

/// `Critical` is the second of five steps in quality reviews, whose ids start with this.
const QUALITY_PREFIX: &str = "QUA";

pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric() && c != '\'')
        .filter(|word| word.contains(char::is_alphabetic))
        .map(str::to_lowercase)
}

pub fn is_filler(word: &str) -> bool {
    FILLERS.split_whitespace().any(|filler| filler == word)
}

/// A severity as it was written, since its meaning may depend on the finding's id.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Level(String);

impl Level {
    pub fn of_word(word: &str) -> Option<Self> {
        let known = |word: &&str| Severity::from_word(word).is_some() && *word != "note";
        [word, word.trim_end_matches('s')].into_iter().find(known).map(|word| Self(word.into()))
    }

    /// From a text that says nothing else.
    pub fn of(text: &str) -> Option<Self> {
        let words: Vec<_> = words(text).filter(|word| !is_filler(word) && word != "cvss").collect();
        match words.join(" ").as_str() {
            "must fix" | "required" => Self::of_word("high"),
            "should fix" => Self::of_word("medium"),
            "nice to have" | "suggestion" | "suggestions" | "optional" | "consider"
            | "cosmetic" | "non blocking" => Self::of_word("low"),
            _ => words
                .iter()
                .map(|word| Self::of_word(word))
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .next(),
        }
    }

    /// From the value of a label or a column, which may go on to explain.
    pub fn stated(text: &str) -> Option<Self> {
        Self::of(text)
            .or_else(|| Self::abbreviated(text.trim()))
            .or_else(|| words(text).take(4).find_map(|word| Self::of_word(&word)))
    }

    /// In a narrow column, or at the start of an id.
    pub fn abbreviated(word: &str) -> Option<Self> {
        let word = match word {
            "C" | "CRIT" | "CRITICAL" | "BLOCKER" => "critical",
            "H" | "HIGH" | "MAJOR" => "high",
            "M" | "MED" | "MEDIUM" => "medium",
            "L" | "LOW" | "MINOR" => "low",
            "I" | "INFO" | "NIT" => "info",
            _ => return None,
        };
        Self::of_word(word)
    }

    /// From a heading that is known to stand over findings: "Critical test gaps", "Merge blockers".
    pub fn of_group(heading: &str) -> Option<Self> {
        let heading = heading.to_lowercase();
        let said = heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let said: Vec<_> = said.skip_while(|word| word.parse::<u32>().is_ok()).collect();
        match said[..] {
            [_, "level" | "path" | "section", ..] | ["no" | "non" | "not", ..] => None,
            [.., "blockers"] => Self::of_word("blocker"),
            ["must", ..] => Self::of_word("high"),
            ["priority", rank, ..] => Self::of_word(&format!("p{rank}")),
            [first, ..] => Self::of_word(first).filter(Self::is_unmistakable),
            [] => None,
        }
    }

    /// From a text that opens with it, perhaps after a place: "`a.py:3` — High — it leaks".
    pub fn set_off(text: &str) -> Option<Self> {
        let parts = DIVIDER.split(text.lines().next()?).flat_map(|part| part.split(". "));
        let mut parts = parts.filter(|part| part.contains(char::is_alphabetic));
        let is_place = |part: &str| {
            places::find(part, false).first().is_some_and(|place| place.at.len() + 4 >= part.len())
        };
        Self::of(parts.find(|part| !is_place(part))?).filter(Self::is_unmistakable)
    }

    /// "Error" and "warning" are as often a subject as a severity.
    pub fn is_unmistakable(&self) -> bool {
        !matches!(self.0.as_str(), "error" | "warning" | "fatal" | "information" | "blocking")
    }

    pub fn of_colour(text: &str) -> Option<Self> {
        Self::of_word(match text.chars().next()? {
            '🔴' => "critical",
            '🟠' => "high",
            '🟡' => "medium",
            '🟢' | '🔵' => "low",
            _ => return None,
        })
    }

    pub fn severity(&self, id: Option<&str>) -> Severity {
        match (self.0.as_str(), id.is_some_and(|id| id.starts_with(QUALITY_PREFIX))) {
            ("critical", true) => Severity::High,
            ("major", true) => Severity::Medium,
            (word, _) => Severity::from_word(word).unwrap_or_default(),
        }
    }
}

/// The word that reads back as this severity for this id.
pub fn severity_word(severity: Severity, id: &str) -> String {
    if severity == Severity::Critical && id.starts_with(QUALITY_PREFIX) {
        "blocker".into()
    } else {
        severity.to_string()
    }
}

#[derive(Debug, Clone, Default)]
pub struct Title {
    pub id: Option<String>,
    /// A bare number is not an id, but it does tie a table's row to a section.
    pub number: Option<String>,
    pub level: Option<Level>,
    /// What a coloured dot in front stands for, if nothing else gives a severity.
    pub colour: Option<Level>,
    pub status: Option<Status>,
    /// What is left, locations included.
    pub rest: String,
}

pub fn trimmed(text: &str) -> &str {
    let is_noise = |c: char| !c.is_alphanumeric() && !"`[(#\"'./_$@<".contains(c);
    text.trim_start_matches(is_noise)
        .trim_start_matches(". ")
        .trim_end_matches(|c: char| c.is_whitespace() || "-–—|·:,✅⬜".contains(c))
}

/// Whether a "high" after this text would not be a severity.
fn rates_something_else(before: &str) -> bool {
    words(before)
        .last()
        .is_some_and(|word| matches!(&*word, "confidence" | "effort" | "likelihood"))
}

pub fn id_of(text: &str) -> Option<(String, usize)> {
    let found = ID.captures(text)?;
    let id = found.name("joined").or(found.name("other"))?;
    let end = id.end() + text[id.end()..].len()
        - text[id.end()..].trim_start_matches([']', '`', ')', ':', '.']).len();
    (!NOT_AN_ID.is_match(id.as_str())).then(|| (id.as_str().to_owned(), end))
}

impl Title {
    pub fn parse(text: &str) -> Self {
        // Among other pictures a tick is only decoration.
        let is_picture =
            |word: &str| word.chars().any(|c| c >= '\u{1F300}' && !"🔴🟠🟡🟢🔵".contains(c));
        let is_confirmed =
            || words(text).any(|word| matches!(&*word, "verified" | "confirmed" | "reproduced"));
        let is_ticked =
            text.contains(['✅', '✔', '☑']) && !text.split(' ').any(is_picture) && !is_confirmed();
        let mut title = Self {
            status: is_ticked.then_some(Status::Fixed),
            colour: Level::of_colour(text),
            ..Self::default()
        };
        let mut rest = trimmed(text).to_owned();
        if let Some((before, after)) = rest.rsplit_once('✅')
            && let Some(status) = Self::status_in(after)
        {
            (title.status, rest) = (Some(status), before.into());
        }
        if let Some(found) = NUMBER.captures(&rest) {
            title.number =
                found.iter().skip(1).flatten().next().map(|number| number.as_str().into());
            rest = trimmed(&rest[found.get_match().end()..]).into();
        }
        title.take_id(&mut rest);
        rest = BRACKETS
            .replace_all(&rest, |found: &regex::Captures<'_>| {
                let inside = found.get(1).or(found.get(2)).map_or("", |inside| inside.as_str());
                let taken = inside
                    .split([',', ';', '/', '|', '–', '—'])
                    .flat_map(|part| part.split(" - "))
                    .filter(|part| title.take_mark(part))
                    .count();
                if taken > 0 { String::new() } else { found[0].to_owned() }
            })
            .into_owned();
        for _ in 0..2 {
            rest = trimmed(&rest).into();
            title.take_id(&mut rest);
            if let Some(first) = DIVIDER
                .find(&rest)
                .filter(|first| title.level.is_none() && title.take_mark(&rest[..first.start()]))
            {
                rest = trimmed(&rest[first.end()..]).into();
            }
            if let Some(last) = DIVIDER.find_iter(&rest).last().filter(|last| {
                !rates_something_else(&rest[..last.start()]) && title.take_mark(&rest[last.end()..])
            }) {
                rest = rest[..last.start()].trim_end_matches("Severity").into();
            }
        }
        if let [place, word, after] = DIVIDER.splitn(&rest, 3).collect::<Vec<_>>()[..]
            && title.level.is_none()
            && let Some(level) =
                Level::of(word).filter(|level| Level::set_off(&rest).as_ref() == Some(level))
        {
            (title.level, rest) = (Some(level), format!("{place} — {after}"));
        }
        // Capitals need no divider: "HIGH SQL injection".
        if let Some((first, after)) = rest
            .split_once(' ')
            .filter(|(first, _)| title.level.is_none() && *first == first.to_uppercase())
        {
            title.level = Level::of(first).filter(|_| after != after.to_uppercase());
            rest = if title.level.is_some() { after.into() } else { rest.clone() };
        }
        Self { rest: trimmed(&rest).split_whitespace().collect::<Vec<_>>().join(" "), ..title }
    }

    fn take_id(&mut self, rest: &mut String) {
        if let Some((id, end)) = id_of(rest).filter(|_| self.id.is_none()) {
            (self.id, *rest) = (Some(id), trimmed(&rest[end..]).into());
        }
    }

    /// From a text that says little else: "Fixed in 9b3e5a0", but not "Fixed width".
    pub fn status_in(text: &str) -> Option<Status> {
        let count = words(text).count();
        Status::from_words(text).filter(|&status| {
            count == 1 || (count <= 3 && (status == Status::Skipped || text.contains(" in ")))
        })
    }

    /// Takes `text` if it is only a severity or a status.
    fn take_mark(&mut self, text: &str) -> bool {
        let status = Self::status_in(text).filter(|_| !text.contains('`'));
        let level = Level::of(text).filter(|_| !text.contains('`'));
        let taken = status.is_some() || level.is_some();
        self.status = status.or(self.status);
        self.level = level.or(self.level.take());
        taken
    }

    /// The words without the place that they start or end with.
    pub fn text(&self) -> String {
        let mut text = self.rest.as_str();
        for _ in 0..2 {
            let spots = places::find(text, false)
                .into_iter()
                .map(|place| place.at)
                .chain(places::lines_said(text).map(|(_, at)| at));
            for at in spots.collect::<Vec<_>>() {
                let (Some(before), Some(after)) = (text.get(..at.start), text.get(at.end..)) else {
                    break;
                };
                let is_set_off = |side: &str| {
                    side.trim().starts_with(['—', '–', '-', ':', '('])
                        || side.trim().ends_with(['—', '–', '-', ':', '(', '[', '.'])
                };
                if trimmed(after.trim_end_matches([')', ']', '.'])).is_empty() && is_set_off(before)
                {
                    text = trimmed(before.trim_end_matches(['(', '[', ' ']));
                    break;
                } else if before.trim_matches(['[', ' ']).is_empty()
                    && is_set_off(after.trim_start_matches(']'))
                {
                    text = trimmed(after);
                    break;
                }
            }
        }
        text.into()
    }
}
