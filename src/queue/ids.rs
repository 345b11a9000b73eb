//! The ids of a tool's findings, and the keys of written ones. Stored decisions hold both, so the way
//! that they are made must never change.

use std::collections::HashSet;

use super::decisions::Decisions;
use super::input::ReportOrigin;
use super::{Item, Source};
use crate::finding::Finding;
use crate::ledger::Key;
use crate::repo::Repo;
use crate::text;

/// Of a longer line, an id holds the digest.
pub(super) const LONGEST_LINE: usize = 2000;

/// It holds the line's text and not its number, so it survives moved lines and a new run.
pub(super) fn content_id(finding: &Finding, path: &str, code: &[u8]) -> String {
    let rule = finding.rule.as_deref().unwrap_or(&finding.source);
    // Messages such as "redefinition from line 12" move with the lines too.
    let mut words = finding
        .message()
        .split(' ')
        .scan("", |last, word| Some((std::mem::replace(last, word), word)));
    let title: Vec<_> =
        words.by_ref().filter(|(last, _)| *last != "line").map(|(_, word)| word).collect();
    let digest = text::digest(&[
        finding.source.as_bytes(),
        rule.as_bytes(),
        path.as_bytes(),
        title.join(" ").as_bytes(),
        code.trim_ascii(),
    ]);
    let short = rule.rsplit([':', '/', '.']).next().unwrap_or(rule).trim_start_matches("-W");
    let short: String =
        short.chars().filter(|c| c.is_ascii_alphanumeric() || "_-".contains(*c)).take(24).collect();
    format!("{}-{}", short.trim_matches('-'), &digest[..10]).trim_start_matches('-').to_owned()
}

/// Next month's SEC-001 is another finding, even in a file of the same name.
pub(super) fn written_key(repo: &Repo, origin: &ReportOrigin, finding: &Finding) -> Key {
    let file = origin.file.as_ref().map(|file| {
        repo.locate(file)
            .map_or_else(|| file.to_string_lossy().into_owned(), |file| file.lossy().into_owned())
    });
    let content = [&*finding.title, finding.why.as_deref().unwrap_or_default()]
        .map(text::one_line)
        .join("\n");
    let place = finding
        .locations
        .first()
        .map(|at| format!("{}:{}", at.path, at.line().unwrap_or_default()));
    let symbol = finding.written.as_ref().and_then(|written| written.symbol.clone());
    let parts = [file, finding.author_id().map(str::to_owned), Some(content), place, symbol]
        .map(Option::unwrap_or_default);
    Key(text::digest(&parts.each_ref().map(String::as_bytes)).into())
}

/// What the ledger's findings have to do with a report's.
#[derive(Default)]
pub(super) struct Followed {
    /// For each finding, the key that it has had before.
    pub keys: Vec<Option<Key>>,
    /// Those, and the keys of findings that are known not to be in this report.
    pub reserved: HashSet<Key>,
}

/// Gives each of a tool's findings, which have their content ids, the id that it has had before. The
/// others with the same content are numbered in the order of the file, from the numbers that are left.
pub(super) fn settle(
    decisions: &Decisions<'_>,
    source: &Source,
    items: &mut [Item],
    followed: Followed,
) {
    let mut order = Vec::from_iter((0..items.len()).filter(|&index| items[index].key.is_none()));
    order.sort_unstable_by_key(|&index| (&items[index].id, items[index].line, index));
    let groups = order.chunk_by(|&a, &b| items[a].id == items[b].id).map(<[usize]>::len);
    let mut rest = &order[..];
    for size in Vec::from_iter(groups) {
        let (group, base) = (&rest[..size], items[rest[0]].id.clone());
        rest = &rest[size..];
        let key = |number: u32| {
            Key(if number == 1 { base.clone() } else { format!("{base}.{number}").into() })
        };
        // Where the ledger cannot say where a twin was, it may still say that one was fixed.
        let earlier = decisions.twins_of(&base).unwrap_or_default();
        let is_gone =
            |&number: &u32| decisions.was_fixed_before(&key(number), source, &items[group[0]]);
        let mut gone = Vec::from_iter((1..=earlier).filter(is_gone));
        if gone.len() + size != earlier as usize {
            gone.clear();
        }
        let total = (gone.len() + size) as u32;
        let numbers = (1..).filter(|number| gone.binary_search(number).is_err());
        let mut free = numbers.map(key).filter(|key| !followed.reserved.contains(key));
        for &index in group {
            if let Some(Key(id)) = followed.keys[index].clone().or_else(|| free.next()) {
                (items[index].id, items[index].twins) = (id, Some(total).filter(|&it| it > 1));
            }
        }
    }
}
