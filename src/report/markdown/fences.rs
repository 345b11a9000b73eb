//! The fences that are suggestions.

use crate::finding::{Edit, Location, Safety, Suggestion};
use crate::report::{Report, diff};

/// The first place's lines, with those that follow on directly, as in "lines 17 and 18".
fn main_lines(places: &[Location]) -> Option<(u32, u32)> {
    let (main, others) = places.split_first()?;
    let (first, mut last) = main.span?.lines()?;
    let same_file = others.iter().filter(|other| other.path == main.path);
    for (from, to) in same_file.filter_map(|other| other.span?.lines()) {
        last = if from == last.saturating_add(1) { to } else { last };
    }
    Some((first, last))
}

/// GitLab's `suggestion:-1+2` takes in lines above and below.
fn widened(language: &str, (first, last): (u32, u32)) -> Option<(u32, u32)> {
    let Some((_, reach)) = language.split_once(":-") else { return Some((first, last)) };
    let (above, below) = reach.split_once('+')?;
    let from = first.checked_sub(above.parse().ok()?).filter(|&line| line > 0)?;
    Some((from, first.checked_add(below.parse().ok()?)?.max(last)))
}

/// The edits of a finding's `diff` fences, or of its one `suggestion` fence.
pub fn suggestion(
    fences: &[(String, String)],
    places: &[Location],
    report: &mut Report,
) -> Option<Suggestion> {
    let of_kind = |kinds: &'static [&str]| {
        fences.iter().filter(|(language, _)| {
            kinds.contains(&language.split([' ', ':']).next().unwrap_or_default())
        })
    };
    let (main, lines) = (places.first(), main_lines(places));
    let mut edits = Vec::new();
    let diffs = of_kind(&["diff", "patch"]).map(|(_, code)| diff::quoted(code));
    for file in diffs.collect::<Option<Vec<_>>>()?.iter().flatten() {
        let path = if file.from.is_some() { report.name(&file.name()) } else { main?.path.clone() };
        for hunk in Some(&file.hunks).filter(|hunks| file.is_edit() && !hunks.is_empty())? {
            let own = hunk.edits(&path, lines.map(|(first, _)| first));
            // A fix applies whole or not at all.
            edits.extend(Some(own).filter(|own| !own.is_empty())?);
        }
    }
    let mut replacements: Vec<_> = of_kind(&["suggestion"]).collect();
    replacements.dedup();
    if let ([(language, code)], Some(lines), true) = (&replacements[..], lines, edits.is_empty()) {
        let (first, last) = widened(language, lines)?;
        edits.push(Edit::of_lines(&main?.path, first, last, code));
    }
    edits.dedup();
    Suggestion::new(Safety::Unsafe, edits)
}
