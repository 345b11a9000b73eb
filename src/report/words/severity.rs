//! Severities, as linters and reviewers word them.

use super::{Meaning, Term, terms};
use crate::finding::Severity;

const LEVELS: [Meaning; 5] =
    [Meaning::Critical, Meaning::High, Meaning::Medium, Meaning::Low, Meaning::Info];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rating {
    pub severity: Severity,
    pub is_vague: bool,
}

impl Rating {
    /// The first, but a clear word before a vague one, and critical before all. "No blockers" has none.
    pub fn among(terms: &[Term]) -> Option<Self> {
        let rate = |(at, term): (usize, &Term)| {
            let severity = Severity::DESCENDING[LEVELS.iter().position(|&it| term.is(it))?];
            let denies = |it: &Term| it.is(Meaning::Not) && it.languages & term.languages != 0;
            let rating = Self { severity, is_vague: term.is(Meaning::Vague) };
            (!terms[..at].last().is_some_and(denies)).then_some(rating)
        };
        let ratings = terms.iter().enumerate().filter_map(rate);
        ratings.min_by_key(|it| (it.is_vague, it.severity != Severity::Critical))
    }

    /// From a text that says nothing else: "High", "Critical issue", "CVSS 8.1 - HIGH".
    pub fn of(text: &str) -> Option<Self> {
        use Meaning::{Filler, Findings, Title, Why};
        let terms = terms(text);
        let is_beside = |term: &Term| {
            term.is_any(&[Filler, Findings, Title, Why, Meaning::Severity])
                || text[term.at.clone()].eq_ignore_ascii_case("cvss")
        };
        Self::among(&terms)
            .filter(|_| terms.iter().all(|term| term.is_any(&LEVELS) || is_beside(term)))
    }
}

impl Severity {
    pub fn from_word(word: &str) -> Option<Self> {
        let is_note = word.trim().eq_ignore_ascii_case("note");
        Rating::of(word).map(|it| it.severity).or(is_note.then_some(Self::Low))
    }

    /// A linter's level. Whatever is milder than its warning counts as its note.
    pub fn from_level(level: &str) -> Self {
        match level.to_lowercase().as_str() {
            "info" | "style" | "help" | "hint" | "remark" => Self::Low,
            "none" | "ignore" => Self::Info,
            "" | "warning" => Self::Medium,
            level if level.contains("error") => Self::High,
            level => Self::from_word(level).unwrap_or_default(),
        }
    }

    /// From the value of a label or a column, which may go on to explain.
    pub fn stated(text: &str) -> Option<Self> {
        let clauses = text.split(['(', '（', ',', '—', '.', ';']).flat_map(|it| it.split(" - "));
        let first = clauses.clone().find(|it| it.contains(char::is_alphabetic)).unwrap_or("");
        let start = |text: &str| Rating::among(terms(text).chunks(4).next()?).map(|it| it.severity);
        // "Medium, upgraded to critical".
        let all = terms(text);
        let last = all.last().filter(|it| it.is(Meaning::Critical)).and(Rating::among(&all));
        let in_words = last
            .map(|it| it.severity)
            .or(Self::abbreviated(first.trim()))
            .or(start(first))
            .or(start(text));
        in_words.or(text.chars().find_map(colour))
    }

    /// In a narrow column, or at the start of an id.
    pub fn abbreviated(word: &str) -> Option<Self> {
        let letter = ["C", "H", "M", "L", "I"].iter().position(|it| *it == word);
        letter.map(|at| Self::DESCENDING[at]).or(Self::in_capitals(word))
    }

    pub fn in_capitals(word: &str) -> Option<Self> {
        let word = Some(word).filter(|it| it.chars().all(char::is_uppercase))?;
        Rating::of(word).filter(|it| !it.is_vague).map(|it| it.severity)
    }
}

/// What a coloured dot stands for.
pub fn colour(dot: char) -> Option<Severity> {
    let at = ["🔴", "🟠", "🟡", "🟢🔵"].iter().position(|it| it.contains(dot))?;
    Some(Severity::DESCENDING[at])
}
