//! Statuses, which are read from their first words.

use std::ops::Range;

use super::Meaning::{Filler, Fixed, Not, Partly, Pending, Provisional};
use super::{Meaning, Term, rows, terms};
use crate::finding::Status;

pub const TICKS: [char; 4] = ['✅', '✔', '☑', '✓'];
const STATUSES: [(Meaning, Status); 6] = [
    (Meaning::Skipped, Status::Skipped),
    (Meaning::Deferred, Status::Deferred),
    (Meaning::Fixed, Status::Fixed),
    (Meaning::Pending, Status::Pending),
    (Meaning::Not, Status::Pending),
    (Meaning::Partly, Status::Pending),
];

pub struct StatedStatus {
    pub status: Status,
    /// The words that say so, and that have to go for it to say something else.
    pub at: Range<usize>,
    language: &'static str,
}

fn status_of(term: &Term) -> Option<Status> {
    STATUSES.into_iter().find(|(meaning, _)| term.is(*meaning)).map(|(_, status)| status)
}

impl StatedStatus {
    pub fn of(text: &str) -> Option<Self> {
        let mut terms = terms(text);
        terms.retain(|it| !it.is(Filler) || status_of(it).is_some());
        let Some((first, rest)) = terms.split_first() else {
            let is_picture = |(_, c): &(usize, char)| TICKS.contains(c) || "⬜❌⏳☐".contains(*c);
            let (at, picture) = text.char_indices().find(is_picture)?;
            let status = if TICKS.contains(&picture) { Status::Fixed } else { Status::Pending };
            return Some(Self { status, at: at..at + picture.len_utf8(), language: "en" });
        };
        let mut stated =
            Self { status: status_of(first)?, at: first.at.clone(), language: first.language() };
        // An aside in brackets or after a dash counts only if it is all that follows.
        let after = &text[first.at.end..];
        let clause = after.split(['—', '–', '(', '（', ';', ':', '。', '|', '.']).next()?;
        let end = first.at.end + clause.split(" - ").next()?.len();
        let own = Vec::from_iter(rest.iter().filter(|it| it.at.start < end || rest.len() == 1));
        // "Completed orders can be refunded twice" is a sentence.
        if own.len() > 3
            && status_of(own[0]).is_none()
            && text[first.at.end..own[0].at.start] == *" "
        {
            return Some(stated).filter(|it| it.status == Status::Pending);
        }
        for term in own {
            let next = status_of(term).filter(|_| !term.is_any(&[Filler, Provisional]));
            let is_undone = first.is(Fixed) && (term.is(Partly) || term.is(Not) && rest.len() == 1);
            let is_next = term.at == rest[0].at || rest[0].is(Provisional) || term.is(Pending);
            stated.status = match next {
                Some(_) if first.is_any(&[Not, Partly]) || is_undone => Status::Pending,
                Some(next) if first.is(Provisional) && is_next => next,
                _ => continue,
            };
            (stated.at.end, stated.language) = (term.at.end, term.language());
        }
        Some(stated)
    }

    /// The status in a label's value, and the reason that follows it.
    pub fn with_reason(value: &str) -> Option<(Status, String)> {
        let Self { status, at, .. } = Self::of(value)?;
        let rest = &value[at.end..];
        let reason = rest.split_once(['—', '–', ':', '(', ',']).or(rest.split_once(" - "));
        let whole = if super::length(rest) > 1 { value } else { "" };
        Some((status, reason.map_or(whole, |(_, it)| it.trim_matches([' ', ')'])).into()))
    }

    /// Its words in `text`, with a picture just before them, which would contradict the next status.
    pub fn with_picture(&self, text: &str) -> Range<usize> {
        let before = text[..self.at.start].trim_end_matches([' ', '\u{fe0f}']);
        let picture =
            before.strip_suffix(|c: char| c > '\u{2300}' && !c.is_alphanumeric() && c != '：');
        picture.map_or(self.at.start, str::len)..self.at.end
    }
}

impl Status {
    pub fn from_words(text: &str) -> Option<Self> {
        StatedStatus::of(text).map(|stated| stated.status)
    }

    /// From a text that says little else: "Fixed in 9b3e5a0", but not "Fixed width".
    pub fn from_remark(text: &str) -> Option<Self> {
        let stated = StatedStatus::of(text).filter(|_| text.contains(char::is_alphabetic))?;
        let (words, rest) = (&text[stated.at.clone()], terms(&text[stated.at.end..]));
        let is_bare = super::is(words, Not) || super::is(words, Partly) && rest.is_empty();
        let goes_on = rest.first().is_some_and(|next| !next.is(Filler) || rest.len() > 4);
        (!is_bare && !goes_on && terms(&text[..stated.at.start]).len() < 2).then_some(stated.status)
    }
}

/// The word to put in the place of `old`, in its language: the first of its row in the table.
pub fn status_word(status: Status, old: &str) -> String {
    let language = StatedStatus::of(old).map_or("en", |old| old.language);
    let row = rows().find(|it| STATUSES[..4].contains(&(it.0, status)) && it.1 == language);
    let word = row.and_then(|(.., words)| words.split(", ").next()).filter(|it| !it.ends_with('*'));
    word.map_or_else(|| status.to_string(), str::to_owned)
}
