//! Finding the lines that a report quotes in a text.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;

use super::Text;
use super::lines::{self, bare};

/// What keeps the searches in one text from costing its size each.
#[derive(Debug, Default)]
pub(super) struct Quotations {
    /// The edits of one hunk all quote the whole of it.
    last: RefCell<Option<Search>>,
    numbers: OnceCell<HashMap<Box<[u8]>, Vec<u32>>>,
}

#[derive(Debug)]
struct Search {
    quoted: Arc<[u8]>,
    expected: u32,
    found: Option<Found>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Found {
    pub line: u32,
    /// The line ends and the BOM are the same too.
    pub is_exact: bool,
}

/// Where the quoted lines start: at `expected`, or at the only other place that has them.
pub(super) fn find(text: &Text, expected: u32, quoted: &Arc<[u8]>) -> Option<Found> {
    let mut last = text.quotations.last.borrow_mut();
    last.take_if(|last| !Arc::ptr_eq(&last.quoted, quoted) || last.expected != expected);
    let found = |line| {
        let start = text.offset_of((line, 0));
        Found { line, is_exact: start.is_some_and(|at| text.bytes()[at..].starts_with(quoted)) }
    };
    let search = || Search {
        quoted: quoted.clone(),
        expected,
        found: search(text, expected, quoted).map(found),
    };
    last.get_or_insert_with(search).found
}

fn search(text: &Text, expected: u32, quoted: &[u8]) -> Option<u32> {
    let quoted: Vec<_> = lines::split(quoted).map(bare).collect();
    let line = |number| text.line_text(number).unwrap_or_default();
    let is_at = |first: u32| {
        (0..)
            .zip(&quoted)
            .all(|(offset, wanted)| first.checked_add(offset).map(line) == Some(wanted))
    };
    if is_at(expected) {
        return Some(expected);
    }
    let numbers = text.quotations.numbers.get_or_init(|| {
        let mut numbers = HashMap::<_, Vec<_>>::new();
        for number in 1..=text.line_of(text.bytes().len()) {
            numbers.entry(line(number).into()).or_default().push(number);
        }
        numbers
    });
    let places = (0..).zip(&quoted).map(|(offset, wanted)| (offset, numbers.get(*wanted)));
    let (offset, rarest) = places.min_by_key(|(_, numbers)| numbers.map_or(0, Vec::len))?;
    let starts = rarest?.iter().filter_map(|number| number.checked_sub(offset));
    let mut found = starts.filter(|&first| first > 0 && is_at(first));
    found.next().filter(|_| found.next().is_none())
}
