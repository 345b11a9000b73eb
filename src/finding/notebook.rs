//! Editing the source of a Jupyter notebook's cells. Every other byte stays, and so does each line of a
//! source that does not change.

use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Span, Text};
use crate::text::BOM;

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Vec<Cell<'a>>,
}

#[derive(Deserialize)]
struct Cell<'a> {
    #[serde(borrow)]
    source: &'a RawValue,
}

/// One cell's source, which is a string or a list of them.
struct Source {
    at: Range<usize>,
    /// Each string of the list, with its place in the file. `None` if there is no list.
    parts: Option<Vec<(Range<usize>, String)>>,
    text: String,
}

fn sources(file: &[u8]) -> Option<Vec<Source>> {
    let notebook: Notebook<'_> =
        serde_json::from_slice(file.strip_prefix(BOM).unwrap_or(file)).ok()?;
    let place = |raw: &RawValue| {
        let start = raw.get().as_ptr().addr() - file.as_ptr().addr();
        start..start + raw.get().len()
    };
    let string = |raw: &RawValue| serde_json::from_str::<String>(raw.get()).ok();
    let source = |Cell { source }: Cell<'_>| {
        let Ok(list) = serde_json::from_str::<Vec<&RawValue>>(source.get()) else {
            return Some(Source { at: place(source), parts: None, text: string(source)? });
        };
        let parts = list.into_iter().map(|part| Some((place(part), string(part)?)));
        let parts: Vec<_> = parts.collect::<Option<_>>()?;
        let text = parts.iter().map(|(_, part)| part.as_str()).collect();
        Some(Source { at: place(source), parts: Some(parts), text })
    };
    notebook.cells.into_iter().map(source).collect()
}

impl Source {
    /// The bytes of the file to replace, and with what, for the source to be `new`.
    fn edit(&self, file: &[u8], new: &str) -> (Range<usize>, Vec<u8>) {
        let quoted = |text: &str| serde_json::Value::from(text).to_string().into_bytes();
        let Some(old) = &self.parts else { return (self.at.clone(), quoted(new)) };
        let lines = Vec::from_iter(new.split_inclusive('\n'));
        let (Some((first, _)), false) = (old.first(), lines.is_empty()) else {
            return (self.at.clone(), serde_json::json!(lines).to_string().into_bytes());
        };
        let gap = match old.get(1) {
            Some((second, _)) => file[first.end..second.start].to_vec(),
            None => [b",", &file[self.at.start + 1..first.start]].concat(),
        };
        let is_same = |((_, old), new): &(&(Range<usize>, String), &&str)| old == **new;
        let shortest = old.len().min(lines.len());
        let after = old.iter().rev().zip(lines.iter().rev()).take_while(is_same).count();
        // With nothing after it, the change holds a line, so that no comma is left over.
        let most = shortest - after.max(1);
        let before = old.iter().zip(&lines).take(most).take_while(is_same).count();
        let changed = lines[before..lines.len() - after].iter().map(|line| quoted(line));
        let mut text = Vec::from_iter(changed.flat_map(|line| [line, gap.clone()].concat()));
        let end = if after > 0 {
            old[old.len() - after].0.start
        } else {
            text.truncate(text.len() - gap.len());
            old[old.len() - 1].0.end
        };
        (old[before].0.start..end, text)
    }
}

/// The edit of the file that puts `new` at a span of a cell. Cells count from 1, and as for ruff, each
/// source is followed by a newline that is not saved.
pub(super) fn place(
    file: &[u8],
    cell: u32,
    span: &Span,
    new: &[u8],
) -> Option<(Range<usize>, Vec<u8>)> {
    let source = sources(file)?.into_iter().nth((cell as usize).checked_sub(1)?)?;
    let mut text = source.text.clone() + "\n";
    let range = Text::new(text.clone().into_bytes()).range(span)?;
    text.get(range.clone())?;
    text.replace_range(range, str::from_utf8(new).ok()?);
    Some(source.edit(file, text.strip_suffix('\n').unwrap_or(&text)))
}

/// `file` with the sources of `other`, if both are notebooks with as many cells.
pub fn with_sources_of(file: &[u8], other: &[u8]) -> Option<Vec<u8>> {
    let (own, theirs) = sources(file).zip(sources(other)).filter(|(a, b)| a.len() == b.len())?;
    let mut edited = file.to_vec();
    for (own, theirs) in own.iter().zip(theirs).rev().filter(|(a, b)| a.text != b.text) {
        let (range, text) = own.edit(file, &theirs.text);
        edited.splice(range, text);
    }
    Some(edited)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::{Value, json};

    fn notebook(source: &str, layout: u8) -> String {
        let lines = json!(Vec::from_iter(source.split_inclusive('\n')));
        let source = if layout == 0 { json!(source) } else { lines };
        let cells = json!({"cells": [{"outputs": [1.5], "source": source}]});
        if layout == 1 { cells.to_string() } else { format!("{cells:#}") }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, cases: 2000, ..Config::default() })]

        #[test]
        fn any_source_can_become_any_other(old in "[aé\"\n]{0,8}", new in "[aé\"\n]{0,8}", layout in 0..3u8) {
            let (file, wanted) = (notebook(&old, layout), notebook(&new, layout));
            let edited = super::with_sources_of(file.as_bytes(), wanted.as_bytes()).unwrap();
            let read = |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).unwrap();
            prop_assert_eq!(read(&edited), read(wanted.as_bytes()));
        }
    }
}
