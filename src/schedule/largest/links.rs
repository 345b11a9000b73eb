//! Which parts of a change are likely to need each other, as far as their words show.
//!
//! Shared words only say what the search tries together first. A definition that is left out takes its
//! uses along, since a test may never reach those.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::path::RepoPath;
use crate::rejection::Rejection;
use crate::text;

type Words = BTreeSet<Box<[u8]>>;

static WORD: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r"(?-u)\b[A-Za-z_]\w+"));

static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    text::byte_pattern(concat!(
        r"(?m-u)^[ \t]*(?:(?:pub(?:\(\w+\))?|export|default|async|public|private|static|abstract) +)*",
        r"(?:def|class|fn|func(?: +\([^)]*\))?|function|struct|enum|trait|interface|type) +(\w+)",
        r"|^(?:pub +|export +)?(?:const|static|let|var) +(\w+)|^(\w+) *\(\) *\{|^([A-Z_][A-Z0-9_]+) *[:=]"
    ))
});

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    text::byte_pattern(r"(?m-u)^[ \t]*(?:from +\S+ +)?import +(.*?)(?: from .*)?$")
});

/// The words that one side of a part has, and the other lacks.
#[derive(Debug, Default)]
struct Side {
    words: Words,
    defined: Words,
    imported: Words,
}

/// What the search knows of one part.
#[derive(Debug)]
pub struct Shape {
    pub(super) path: Option<RepoPath>,
    removed: Side,
    added: Side,
    /// How many more of `(`, `[` and `{` it leaves open than there were.
    pub(super) brackets: [isize; 3],
}

fn words(text: &[u8]) -> Words {
    WORD.find_iter(text).map(|word| word.as_bytes().into()).collect()
}

fn captured(pattern: &Regex, text: &[u8]) -> Words {
    let groups = pattern.captures_iter(text).filter_map(|it| it.iter().skip(1).flatten().next());
    groups.flat_map(|group| words(group.as_bytes())).collect()
}

impl Side {
    fn of_lines(own: &[u8], other: &[u8]) -> Self {
        let words = &words(own) - &words(other);
        let [defined, imported] = [&DEFINITION, &IMPORT].map(|it| &captured(it, own) & &words);
        Self { words, defined, imported }
    }

    /// A file's name is that of a module.
    fn of_name(own: Option<&RepoPath>, other: Option<&RepoPath>) -> Self {
        let names = |path: Option<&RepoPath>| {
            let stem = path.map(|path| path.as_path().with_extension("")).unwrap_or_default();
            words(stem.as_os_str().as_encoded_bytes())
        };
        let words = &names(own) - &names(other);
        Self { defined: words.clone(), words, imported: Words::new() }
    }
}

impl Shape {
    pub fn of_lines(path: Option<&RepoPath>, old: &[u8], new: &[u8]) -> Self {
        let (removed, added) = (Side::of_lines(old, new), Side::of_lines(new, old));
        let count =
            |text: &[u8], wanted| text.iter().filter(|&&byte| byte == wanted).count() as isize;
        let brackets = [b"()", b"[]", b"{}"].map(|&[open, close]| {
            count(new, open) - count(new, close) - count(old, open) + count(old, close)
        });
        Self { path: path.cloned(), removed, added, brackets }
    }

    /// For a part that makes, moves or removes a file, or changes it as a whole.
    pub fn of_file(from: Option<&RepoPath>, to: Option<&RepoPath>) -> Self {
        let (removed, added) = (Side::of_name(from, to), Side::of_name(to, from));
        Self { path: from.or(to).cloned(), removed, added, brackets: [0; 3] }
    }

    pub(super) fn changed_words(&self) -> impl Iterator<Item = &[u8]> {
        self.removed.words.iter().chain(&self.added.words).map(|word| &**word)
    }

    pub(super) fn changed_definitions(&self) -> impl Iterator<Item = &[u8]> {
        self.removed.defined.iter().chain(&self.added.defined).map(|word| &**word)
    }

    /// The old word and the new, if those are all that it changes.
    pub(super) fn replacement(&self) -> Option<(&[u8], &[u8])> {
        let [old, new] =
            [&self.removed, &self.added].map(|it| it.words.first().filter(|_| it.words.len() == 1));
        Some((old?, new?))
    }

    /// Whether it puts `new` in place of a name that `definition` takes away.
    fn follows_rename(&self, definition: &Self, new: &[u8]) -> bool {
        self.added.words.contains(new)
            && !self.removed.words.is_disjoint(&definition.removed.defined)
    }

    fn gives(&self, name: &[u8]) -> bool {
        self.added.defined.contains(name) || self.added.imported.contains(name)
    }
}

/// For parts that are `left_out` untested, such as a caller among the user's work: adds the renamed
/// definitions, which would leave them with a name that is gone.
pub(super) fn leave_out_definitions(shapes: &[Shape], left_out: &mut BTreeMap<usize, Rejection>) {
    let uses = left_out.clone();
    for (part, shape) in shapes.iter().enumerate() {
        for name in &shape.added.defined {
            let is_use = |other: usize| {
                !shapes[other].gives(name) || shapes[other].added.imported.contains(name)
            };
            let found = uses
                .iter()
                .find(|(it, _)| is_use(**it) && shapes[**it].follows_rename(shape, name));
            if let Some((_, why)) = found {
                left_out.entry(part).or_insert_with(|| because("a use", name, why));
            }
        }
    }
}

/// Adds the parts that use a name which only those `left_out` give them.
pub(super) fn leave_out_uses(shapes: &[Shape], left_out: &mut BTreeMap<usize, Rejection>) {
    let mut by_word = HashMap::<_, Vec<_>>::new();
    for (part, shape) in shapes.iter().enumerate() {
        shape.added.words.iter().for_each(|word| by_word.entry(word).or_default().push(part));
    }
    let mut unseen = Vec::from_iter(left_out.keys().copied());
    while let Some(giver) = unseen.pop() {
        let gone = &shapes[giver];
        for name in gone.added.defined.union(&gone.added.imported) {
            let kept = Vec::from_iter(by_word[name].iter().filter(|it| !left_out.contains_key(it)));
            let is_given_here =
                kept.iter().any(|&&it| shapes[it].path == gone.path && shapes[it].gives(name));
            let is_defined = kept.iter().any(|&&it| shapes[it].added.defined.contains(name));
            let needs_it = |shape: &Shape| match shape.path == gone.path {
                true => !is_given_here,
                false => !is_defined && shape.follows_rename(gone, name),
            };
            for &part in kept.into_iter().filter(|&&part| needs_it(&shapes[part])) {
                left_out.insert(part, because("the definition", name, &left_out[&giver]));
                unseen.push(part);
            }
        }
    }
}

fn because(what: &str, name: &[u8], why: &Rejection) -> Rejection {
    const LEAD: &str = "it goes with";
    if why.note.starts_with(LEAD) {
        return why.clone();
    }
    let note = format!("{LEAD} {what} of `{}`: {}", name.escape_ascii(), why.note);
    Rejection { note, ..why.clone() }
}
