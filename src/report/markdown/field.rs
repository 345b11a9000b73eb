//! The labels and column names that findings are written with.

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::Table;
use crate::finding::{Severity, Status};
use crate::report::words::{Meaning, Rating, Term, are_of_one_language, terms};
use crate::text::pattern;

static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^[^\w`]*(\p{L}[\p{L} /&'’-]{0,34}?)\.?(?:\s?[(（]([^)）]{0,80})[)）])?(?:\s?:(?:\s+|$)|\s?：\s*| [-–—] )",
    )
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Field {
    Status,
    Severity,
    Location,
    Lines,
    Id,
    Category,
    /// Advice that was taken.
    Applied,
    Advice,
    Why,
    Title,
    /// Known, and of no use to a fix.
    Other,
}

/// Of several in one name, the first counts: "Fix status", "File name", "Issue type".
const FIELDS: [(Meaning, Field); 11] = [
    (Meaning::Status, Field::Status),
    (Meaning::Severity, Field::Severity),
    (Meaning::Location, Field::Location),
    (Meaning::Lines, Field::Lines),
    (Meaning::Id, Field::Id),
    (Meaning::Category, Field::Category),
    (Meaning::Applied, Field::Applied),
    (Meaning::Advice, Field::Advice),
    (Meaning::Why, Field::Why),
    (Meaning::Title, Field::Title),
    (Meaning::Other, Field::Other),
];

/// A label at the start of a line.
pub struct Label<'a> {
    pub field: Field,
    pub value: &'a str,
    /// As in "issue (blocking):".
    pub level: Option<Severity>,
}

impl Field {
    /// For a label, a column or a heading inside a finding.
    pub fn named(name: &str) -> Option<Self> {
        if matches!(name.trim(), "#" | "№") {
            return Some(Self::Id);
        }
        let terms = terms(Some(name).filter(|name| name.len() < 60)?);
        let fits = |it: &Term| it.is(Meaning::Filler) || FIELDS.iter().any(|field| it.is(field.0));
        let has = |meaning| terms.iter().any(|term| term.is(meaning));
        // "Path resolution" is a subject, and "No description" a remark.
        let is_subject = has(Meaning::Location) && has(Meaning::Advice)
            || terms.len() > 1 && terms[0].is(Meaning::Not);
        let is_label = !is_subject && are_of_one_language(&terms) && terms.iter().all(fits);
        FIELDS.into_iter().find(|(meaning, _)| is_label && has(*meaning)).map(|(_, field)| field)
    }
}

impl<'a> Label<'a> {
    pub fn of(line: &'a str) -> Option<Self> {
        let Some(found) = LABEL.captures(line) else {
            let field = Field::named(line).filter(|it| *it != Field::Id)?;
            let is_bare = !line.contains(|c: char| c.is_ascii_digit());
            return is_bare.then_some(Self { field, value: "", level: None });
        };
        let (name, value) = (found[1].to_lowercase(), &line[found.get_match().end()..]);
        let aside = found.get(2).map_or("", |aside| aside.as_str());
        let outcome = || Status::from_remark(value.split(['.', ',', ':', '—', '(']).next()?);
        let is_outcome = ["resolution", "update", "outcome"].contains(&&*name)
            && outcome().is_some_and(|it| it != Status::Pending);
        let field = match Field::named(&name) {
            _ if is_outcome => Field::Status,
            // "suggestion (non-blocking):" opens a remark of its own.
            Some(Field::Advice) if aside.contains("blocking") => Field::Why,
            field => field?,
        };
        let level = Rating::of(aside).filter(|_| field != Field::Advice).map(|it| it.severity);
        let may_be_dashed = matches!(field, Field::Severity | Field::Location | Field::Status);
        (may_be_dashed || found[0].contains([':', '：'])).then_some(Self { field, value, level })
    }
}

/// The labels of one finding, with their values beside them.
pub fn is_pairs(table: &Table) -> bool {
    table.header.len() == 2 && table.rows.iter().any(|row| Field::named(&row[0].text).is_some())
}

/// A table inside a finding, as labels with their values. A first pair may stand as the header.
pub fn as_lines(table: &Table) -> Vec<String> {
    let line = |label: &String, value: &String| format!("{}: {value}", label.trim_end_matches(':'));
    if !is_pairs(table) {
        let cells = table.rows.iter().flat_map(|row| table.header.iter().zip(row));
        return cells.map(|(label, cell)| line(label, &cell.text)).collect();
    }
    let is_pair =
        Field::named(&table.header[0]).is_some() && Field::named(&table.header[1]).is_none();
    let first = is_pair.then(|| line(&table.header[0], &table.header[1]));
    first.into_iter().chain(table.rows.iter().map(|row| line(&row[0].text, &row[1].text))).collect()
}
