//! What the words of one part of a change say of it. No language is parsed.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::finding::lines;
use crate::path::RepoPath;
use crate::text;

pub(super) type Words = BTreeSet<Box<[u8]>>;

/// A shorter line is too common to tell that code has moved.
const SHORTEST_TELLING_LINE: usize = 8;

/// Of one part. One that has more replaces code, and renames nothing.
const MOST_RENAMES: usize = 16;

static WORD: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r"(?-u)\b[A-Za-z_]\w*"));

/// After a keyword, as a constant, or before parameters and a body. A statement such as `if` defines nothing.
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    text::byte_pattern(concat!(
        r"(?m-u)^[ \t}]*(?:if|else|for|while|switch|match|catch|return)\b.*",
        r"|^[ \t]*(?:(?:pub(?:\(\w+\))?|export|default|async|public|private|static|abstract) +)*",
        r"(?:def|class|fn|func(?: +\([^)]*\))?|function|struct|enum|trait|interface|type) +(\w+)",
        r"|^(?:pub +|export +)?(?:const|static|let|var) +(\w+)|^([A-Z_][A-Z0-9_]+) *[:=]",
        r"|^[ \t]*(?:[\w<>\[\]*&:,]+ +)*\*?(\w+) *\([^()\n]*\)[^(){}=;\n]*\{"
    ))
});

/// Variables of a module, attributes, and a function's parameters, whose names are too common to go by alone.
static BINDING: LazyLock<Regex> = LazyLock::new(|| {
    text::byte_pattern(concat!(
        r"(?m-u)^(\w+) *=[^=]|\b(?:self|this)\.(\w+) *=[^=]",
        r"|\b(?:def|fn|func|function) +\w+ *\(([^()\n]*)"
    ))
});

/// What follows a parameter's name.
static TYPE_OR_DEFAULT: LazyLock<Regex> =
    LazyLock::new(|| text::byte_pattern(r"(?-u)[:=](?:\[[^\]]*\]|<[^>]*>|[^,])*"));

static STRING_OR_COMMENT: LazyLock<Regex> =
    LazyLock::new(|| text::byte_pattern(r#"(?m-u)"[^"\n]*"|'[^'\n]*'|(?:^|[ \t])(?:#[ \t]|//).*"#));

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    text::byte_pattern(r"(?m-u)^[ \t]*(?:from +\S+ +)?import +(.*?)(?: from .*)?$")
});

/// What one side of a part has, and the other lacks.
#[derive(Debug)]
pub(super) struct Side {
    pub words: Words,
    /// Those outside strings and comments.
    pub in_code: Words,
    pub defined: Words,
    pub imported: Words,
    pub bound: Words,
    /// Without their indentation.
    pub lines: Words,
}

#[derive(Debug)]
pub struct Shape {
    pub(super) path: Option<RepoPath>,
    pub(super) removed: Side,
    pub(super) added: Side,
    /// The words that both sides have, and those of them that both define, as in a new signature.
    pub(super) mentioned: Words,
    pub(super) redefined: Words,
    /// It changes words in strings and comments alone.
    pub(super) is_quoted: bool,
    /// How many more of `(`, `[` and `{` it leaves open than there were.
    pub(super) brackets: [isize; 3],
}

/// One side of a part: its lines, and the file's name if that comes or goes with them.
pub type Version<'a> = (Option<&'a RepoPath>, &'a [u8]);

fn words(text: &[u8]) -> Words {
    WORD.find_iter(text).map(|word| word.as_bytes().into()).collect()
}

impl Side {
    /// All that it has. A file's name is that of a module.
    fn of((name, text): Version<'_>) -> Self {
        let text = if lines::is_binary(text) { &[] } else { text };
        let stem = name.map(|path| path.as_path().with_extension("")).unwrap_or_default();
        let name = words(stem.as_os_str().as_encoded_bytes());
        let [defined, imported, bound] = [&DEFINITION, &IMPORT, &BINDING].map(|pattern| {
            let groups =
                pattern.captures_iter(text).filter_map(|it| it.iter().skip(1).flatten().next());
            Words::from_iter(
                groups.flat_map(|it| words(&TYPE_OR_DEFAULT.replace_all(it.as_bytes(), &b""[..]))),
            )
        });
        let lines = lines::split(text).map(<[u8]>::trim_ascii);
        let lines = lines.filter(|it| it.len() >= SHORTEST_TELLING_LINE).map(Box::from).collect();
        let in_code = &words(&STRING_OR_COMMENT.replace_all(text, &b" "[..])) | &name;
        Self {
            words: &words(text) | &name,
            in_code,
            defined: &defined | &name,
            imported,
            bound,
            lines,
        }
    }

    fn without(&self, other: &Self) -> Self {
        let words = &self.words - &other.words;
        let (defined, imported) = (&self.defined & &words, &self.imported & &words);
        Self {
            in_code: &self.in_code & &words,
            bound: &self.bound & &words,
            words,
            defined,
            imported,
            lines: &self.lines - &other.lines,
        }
    }
}

impl Shape {
    pub fn of_lines(path: Option<&RepoPath>, old: &[u8], new: &[u8]) -> Self {
        Self { path: path.cloned(), ..Self::of_file((None, old), (None, new)) }
    }

    /// For a part that makes, moves or removes a file, or changes it as a whole.
    pub fn of_file(from: Version<'_>, to: Version<'_>) -> Self {
        let count = |text: &[u8], wanted| text.iter().filter(|&&it| it == wanted).count() as isize;
        let open = |text, &[open, close]: &[u8; 2]| count(text, open) - count(text, close);
        let (old, new) = (Side::of(from), Side::of(to));
        Self {
            is_quoted: old.words != new.words && old.in_code == new.in_code,
            path: from.0.or(to.0).cloned(),
            removed: old.without(&new),
            added: new.without(&old),
            mentioned: &old.words & &new.words,
            redefined: &old.defined & &new.defined,
            brackets: [b"()", b"[]", b"{}"].map(|pair| open(to.1, pair) - open(from.1, pair)),
        }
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

    /// Each old word with a new one that it may have become.
    pub(super) fn renames(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        let (old, new) = (&self.removed.defined, &self.added.defined);
        let pairs = old.iter().flat_map(|old| new.iter().map(|new| (&**old, &**new)));
        pairs.filter(|_| old.len() * new.len() <= MOST_RENAMES).chain(self.replacement())
    }

    /// Whether it puts `new` in place of a name that `definition` takes away.
    pub(super) fn follows_rename(&self, definition: &Self, new: &[u8]) -> bool {
        let old = [&definition.removed.defined, &definition.removed.bound];
        self.added.words.contains(new) && old.iter().any(|it| !self.removed.words.is_disjoint(it))
    }

    /// Whether it lies in the other's file, or names that as a module.
    pub(super) fn reaches(&self, other: &Self) -> bool {
        let stem = other.path.as_ref().and_then(|path| path.as_path().file_stem());
        let words = [&self.mentioned, &self.added.words, &self.removed.words];
        self.path == other.path
            || stem.is_some_and(|stem| words.iter().any(|it| it.contains(stem.as_encoded_bytes())))
    }

    pub(super) fn defines(&self, name: &[u8]) -> bool {
        self.added.defined.contains(name) || self.added.bound.contains(name)
    }
}
