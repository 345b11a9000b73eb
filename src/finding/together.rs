//! Fixes that are each right alone and wrong together, though their ranges lie apart.
//!
//! A linter makes each fix for the text that it saw. Its own `--fix` keeps some of them apart, and its
//! report does not say which. So a fix is held against whatever has happened to its file since: it
//! may not empty a block, or leave a name without its import, that it would not have alone.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::text;

use super::{Misfit, Splice, lines};

/// A text before and after a fix.
pub(super) struct Edited<'a> {
    before: &'a [u8],
    pub after: Vec<u8>,
    /// Where each edit starts, before and after.
    starts: Vec<(usize, usize)>,
    /// The new texts, with a space between them.
    inserted: Vec<u8>,
}

/// `fix` was made for `seen`, and `now` is what it does to today's text.
pub(super) fn check(seen: &[u8], fix: &[Splice], now: &Edited<'_>) -> Result<(), Misfit> {
    if seen == now.before {
        return Ok(());
    }
    let alone = || Edited::new(seen, fix.iter().map(|splice| (splice.range(), &*splice.text)));
    if now.empties_block() && !alone().empties_block() {
        return Err(Misfit::EmptyBlock);
    }
    let [seen, before, after] = [seen, now.before, &now.after].map(Imports::of);
    // The linter called an import needless because of another one, or because nothing used it.
    let removes_needed_one = before.lost_in(&after).any(|name| {
        seen.lost_in(&before).any(|earlier| earlier == name) || before.uses(name) > seen.uses(name)
    });
    let uses_removed_one = seen.lost_in(&before).any(|name| {
        words(&now.inserted).any(|word| word == name)
            && after.count(name) < seen.count(name)
            && after.uses(name) > before.uses(name)
    });
    if removes_needed_one || uses_removed_one { Err(Misfit::Import) } else { Ok(()) }
}

pub fn removes_import(old: &[u8], new: &[u8]) -> bool {
    Imports::of(old).lost_in(&Imports::of(new)).next().is_some()
}

/// Whether the change from `old` to `new` removes an import that `work`, an edit of `old`, has begun
/// to use. `merged` has both.
pub fn removes_import_in_use(old: &[u8], new: &[u8], work: &[u8], merged: &[u8]) -> bool {
    if work == old {
        return false;
    }
    let [old, new, work, merged] = [old, new, work, merged].map(Imports::of);
    old.lost_in(&new).any(|name| merged.count(name) == 0 && work.uses(name) > old.uses(name))
}

fn is_code(line: &&[u8]) -> bool {
    line.trim_ascii().first().is_some_and(|&byte| byte != b'#')
}

fn indent(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len()
}

fn line_start(text: &[u8], at: usize) -> usize {
    text[..at].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1)
}

/// Whether the line's code ends in a colon.
fn opens_block(line: &[u8]) -> bool {
    (0..line.len()).any(|at| line[at] == b':' && !is_code(&&line[at + 1..]))
}

impl<'a> Edited<'a> {
    /// `edits` are in order and do not overlap.
    pub fn new<'e>(
        before: &'a [u8],
        edits: impl IntoIterator<Item = (Range<usize>, &'e [u8])>,
    ) -> Self {
        let (mut after, mut starts, mut done) = (Vec::with_capacity(before.len()), Vec::new(), 0);
        let mut inserted = Vec::new();
        for (range, text) in edits {
            inserted.extend(text.iter().chain(b" "));
            after.extend(&before[done..range.start]);
            starts.push((range.start, after.len()));
            after.extend(text);
            done = range.end;
        }
        after.extend(&before[done..]);
        Self { before, after, starts, inserted }
    }

    /// Whether an edit takes away the last statement under a line that ends in a colon.
    fn empties_block(&self) -> bool {
        let depth_from =
            |text: &[u8], at| lines::split(&text[line_start(text, at)..]).find(is_code).map(indent);
        self.starts.iter().any(|&(old, new)| {
            let above = &self.after[..line_start(&self.after, new)];
            depth_from(&self.after, new).unwrap_or(0) < depth_from(self.before, old).unwrap_or(0)
                && lines::split(above).rfind(is_code).is_some_and(opens_block)
        })
    }
}

/// The names that a text's `import` statements bind, as Python and JavaScript write them.
struct Imports<'a> {
    text: &'a [u8],
    /// By name and indentation, since an import that moves into a block may no longer run.
    bound: HashMap<(&'a [u8], usize), usize>,
    statements: Vec<Range<usize>>,
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    text.split(move |byte| !is_letter(byte)).filter(|word| !word.is_empty())
}

impl<'a> Imports<'a> {
    fn of(text: &'a [u8]) -> Self {
        static NAMES: LazyLock<Regex> = LazyLock::new(|| {
            let list = r"\((?:#[^\n]*|[^)#])*\)|(?:\\\r?\n|\{[^}]*\}|[^\n;#'\x22])*";
            text::byte_pattern(&format!(r"(?-u)import\b[ \t]*({list})"))
        });
        let mut imports = Self { text, bound: HashMap::new(), statements: Vec::new() };
        for found in NAMES.captures_iter(text) {
            let (whole, Some(names)) = (found.get_match(), found.get(1)) else { continue };
            let start = line_start(text, whole.start());
            let lead = &text[start..whole.start()];
            let last = lead.rsplit(|byte| b";:".contains(byte)).next().unwrap_or(lead);
            let last = lines::bare(last).trim_ascii();
            if last.is_empty() || last.starts_with(b"from ") {
                imports.add(names.as_bytes(), indent(lead));
                imports.statements.push(start..whole.end());
            }
        }
        imports
    }

    /// `a.b` binds `a`, and `a as b` binds `b`.
    fn add(&mut self, list: &'a [u8], depth: usize) {
        let code = lines::split(list).filter_map(|line| line.split(|&byte| byte == b'#').next());
        for item in code.flat_map(|line| line.split(|&byte| byte == b',')) {
            let first = words(item).find(|word| !matches!(*word, b"type" | b"from"));
            let alias = words(item).skip_while(|word| *word != b"as").nth(1);
            if let Some(name) = alias.or(first) {
                *self.bound.entry((name, depth)).or_default() += 1;
            }
        }
    }

    /// The names that lose an import on the way to `later`.
    fn lost_in<'s>(&'s self, later: &'s Self) -> impl Iterator<Item = &'a [u8]> + 's {
        let lost = self.bound.iter().filter(|(key, count)| later.bound.get(key) < Some(count));
        lost.map(|((name, _), _)| *name)
    }

    fn count(&self, name: &[u8]) -> usize {
        self.bound.iter().filter(|((bound, _), _)| *bound == name).map(|(_, count)| count).sum()
    }

    /// How often the name stands outside those statements.
    fn uses(&self, name: &[u8]) -> usize {
        let times = |text: &[u8]| words(text).filter(|word| *word == name).count();
        let inside: usize = self.statements.iter().map(|it| times(&self.text[it.clone()])).sum();
        times(self.text).saturating_sub(inside)
    }
}
