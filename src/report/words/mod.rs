//! What the words in a report mean. They are all in `words.tsv`, by meaning and language.
//!
//! A word there also stands for its plural in -s, and one that ends in `*` for up to four more letters.
//! Case and accents do not count, the longest phrase wins, and a phrase may have several meanings.

mod severity;
mod status;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

pub use severity::{Rating, colour};
pub use status::{StatedStatus, TICKS, status_word};

/// Only the start of a text says what it is.
const MOST_TOKENS: usize = 40;
const LANGUAGES: [&str; 9] = ["en", "es", "pt", "fr", "de", "ru", "zh", "ja", "ko"];
const LONGEST_PHRASE: usize = 7;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Meaning {
    Critical,
    High,
    Medium,
    Low,
    Info,
    /// A severity that is as often a subject: "error".
    Vague,
    Pending,
    Fixed,
    Skipped,
    Deferred,
    /// A status that the next one overrules: "accepted and deferred".
    Provisional,
    Not,
    All,
    Partly,
    /// It says that there are no findings.
    Clear,
    /// Advice that opens with it was taken: "added".
    Done,
    /// It tells of a fault that is gone: "was".
    Past,
    // Labels and columns.
    Id,
    Title,
    Severity,
    Location,
    Lines,
    Status,
    Why,
    Advice,
    /// Advice that was taken.
    Applied,
    Category,
    /// A label of no use to a fix.
    Other,
    Count,
    // Headings.
    Findings,
    /// One finding: "issue", and not "description".
    Fault,
    /// Findings that may as well be good ones: "observations".
    Neutral,
    Praise,
    /// What resembles findings and holds none: scenarios, a legend, the contents.
    Scenario,
    Plan,
    Summary,
    Topic,
    /// It changes nothing of what the words beside it mean.
    Filler,
}

/// A phrase of the table, or one token that is not in it.
#[derive(Debug, Clone, Default)]
pub struct Term {
    meanings: u64,
    /// A bit for each of `LANGUAGES` that has it.
    languages: u16,
    pub at: Range<usize>,
}

impl Term {
    pub fn is(&self, meaning: Meaning) -> bool {
        self.meanings & 1 << meaning as u64 != 0
    }

    pub fn is_any(&self, meanings: &[Meaning]) -> bool {
        meanings.iter().any(|&meaning| self.is(meaning))
    }

    pub fn is_known(&self) -> bool {
        self.meanings != 0
    }

    fn language(&self) -> &'static str {
        LANGUAGES.get(self.languages.trailing_zeros() as usize).unwrap_or(&"en")
    }
}

/// "All locales" is not the Portuguese for "all places".
pub fn are_of_one_language(terms: &[Term]) -> bool {
    terms.iter().filter(|it| it.languages != 0).fold(u16::MAX, |shared, it| shared & it.languages)
        != 0
}

fn rows() -> impl Iterator<Item = (Meaning, &'static str, &'static str)> {
    include_str!("words.tsv").lines().filter_map(|row| {
        let [meaning, language, words] = row.split('\t').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some((clap::ValueEnum::from_str(meaning, false).ok()?, language, words))
    })
}

/// As the table has them.
pub fn spellings(wanted: Meaning) -> impl Iterator<Item = &'static str> {
    rows().filter(move |(meaning, ..)| *meaning == wanted).flat_map(|(.., words)| words.split(", "))
}

static TABLE: LazyLock<HashMap<String, Term>> = LazyLock::new(|| {
    let mut table = HashMap::<_, Term>::new();
    for (meaning, language, words) in rows() {
        for phrase in words.split(", ") {
            let tokens = Vec::from_iter(tokens(phrase).map(|(token, _)| token));
            let key = tokens.join(" ") + if phrase.ends_with('*') { "*" } else { "" };
            let term = table.entry(key).or_default();
            term.meanings |= 1 << meaning as u64;
            term.languages |= 1 << LANGUAGES.iter().position(|it| *it == language).unwrap_or(0);
        }
    }
    table
});

/// Of a script in which words are not spaced, or in Korean not from their endings.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}')
}

fn unaccented(c: char) -> char {
    let (accented, plain) = ("áàâãäçéèêëíîïñóôõöúùûüё", "aaaaaceeeeiiinoooouuuuе");
    if c.is_ascii() {
        c
    } else {
        accented.chars().zip(plain.chars()).find(|it| it.0 == c).map_or(c, |it| it.1)
    }
}

/// Words, and single characters of an unspaced script. Code in backticks is one token.
fn tokens(text: &str) -> impl Iterator<Item = (String, Range<usize>)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start =
            end + text[end..].find(|c: char| c.is_alphanumeric() && c != 'ℹ' || c == '`')?;
        let first = text[start..].chars().next()?;
        let rest = &text[start + first.len_utf8()..];
        let is_elision = |at: usize| at == 0 && "dlDL".contains(first);
        let ends_word = |&(at, c): &(usize, char)| {
            is_unspaced(c) || !(c.is_alphanumeric() || "'’".contains(c) && !is_elision(at))
        };
        end = text.len() - rest.len()
            + match first {
                '`' => rest.find('`').map_or(0, |at| at + 1),
                _ if is_unspaced(first) => 0,
                _ => rest.char_indices().find(ends_word).map_or(rest.len(), |(at, _)| at),
            };
        let letters = text[start..end].chars().filter(|c| !"'’".contains(*c)).take(40);
        Some((letters.flat_map(char::to_lowercase).map(unaccented).collect(), start..end))
    })
}

fn look_up(phrase: &str) -> Option<&'static Term> {
    let singulars = ["s", "es"].into_iter().filter_map(|ending| phrase.strip_suffix(ending));
    let ends = phrase.char_indices().rev().take(4).map(|(at, _)| at);
    let mut stems =
        [phrase.len()].into_iter().chain(ends).map(|end| format!("{}*", &phrase[..end]));
    let mut whole = [phrase].into_iter().chain(singulars.filter(|it| it.len() > 2));
    whole.find_map(|it| TABLE.get(it)).or_else(|| stems.find_map(|stem| TABLE.get(&stem)))
}

/// Numbers, dates and commits are fillers.
pub fn terms(text: &str) -> Vec<Term> {
    let (tokens, mut terms) = (Vec::from_iter(tokens(text).take(MOST_TOKENS)), Vec::new());
    let mut rest = &tokens[..];
    while let Some((token, at)) = rest.first() {
        let (mut phrase, mut found) = (token.clone(), (1, look_up(token)));
        for (length, (next, _)) in (2..=LONGEST_PHRASE).zip(&rest[1..]) {
            phrase.extend([" ", next]);
            found = TABLE.get(&phrase).map_or(found, |term| (length, Some(term)));
        }
        let is_number = found.1.is_none()
            && !token.starts_with('`')
            && token.contains(|c: char| c.is_ascii_digit());
        let unknown =
            Term { meanings: u64::from(is_number) << Meaning::Filler as u64, ..Term::default() };
        terms.push(Term {
            at: at.start..rest[found.0 - 1].1.end,
            ..found.1.cloned().unwrap_or(unknown)
        });
        rest = &rest[found.0..];
    }
    terms
}

/// Whether a text is one phrase, of this meaning.
pub fn is(text: &str, meaning: Meaning) -> bool {
    matches!(&terms(text)[..], [only] if only.is(meaning))
}

pub fn has(text: &str, meanings: &[Meaning]) -> bool {
    terms(text).iter().any(|term| term.is_any(meanings))
}

/// Roughly how many words a text has, up to forty.
pub fn length(text: &str) -> usize {
    let halves = tokens(text)
        .take(2 * MOST_TOKENS)
        .map(|(it, _)| if it.starts_with(is_unspaced) { 1 } else { 2 });
    halves.sum::<usize>().div_ceil(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_the_table_is_read_and_every_phrase_found() {
        assert_eq!(rows().count() + 1, include_str!("words.tsv").lines().count());
        for (meaning, _, words) in rows() {
            for phrase in words.split(", ").filter(|phrase| !phrase.ends_with('*')) {
                assert!(is(phrase, meaning), "{phrase}");
            }
        }
    }
}
