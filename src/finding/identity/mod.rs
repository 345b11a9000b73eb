//! Which finding in one version of a tree is which in another.
//!
//! Two are the same if they have one rule and message, and the code under the old one has become the
//! code under the new one. That holds through renames, moved blocks and reformatting.
//!
//! | File | Job |
//! |---|---|
//! | `code` | Files as words and nested lines |
//! | `files` | Which files are read, and which were renamed |
//! | `links` | Which word became which |
//! | `trust` | Whether a link shows that code stayed or moved, and was not written anew |

mod code;
mod files;
mod links;
#[cfg(test)]
mod tests;
mod trust;

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;
use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Finding, Text};
use crate::error::Result;
use crate::path::RepoPath;
use crate::text;
use code::{Code, Word};
use files::Files;

/// How many words of a long finding are followed back.
const MOST_MARKED_WORDS: usize = 128;

/// A digest of a finding's tool, rule and message. Stored decisions hold it, so it must never change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Kind(u64);

impl Kind {
    /// The message counts without its numbers, its punctuation and its file's `path`, as in "too long
    /// (91 > 88)", or the advice after a semicolon. Those change as code moves or is reformatted.
    pub fn of(finding: &Finding, path: Option<&RepoPath>) -> Self {
        let title =
            path.map_or(finding.message().into(), |it| finding.message().replace(&*it.lossy(), ""));
        let title = title.split("; consider ").next().unwrap_or_default();
        let words = title.split(|c: char| !c.is_alphanumeric() && c != '_');
        let words = words.filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()));
        let names = [&*finding.source, finding.rule.as_deref().unwrap_or_default()];
        let digest =
            text::digest(&Vec::from_iter(names.into_iter().chain(words).map(str::as_bytes)));
        Self(u64::from_str_radix(&digest[..16], 16).unwrap_or_default())
    }
}

/// A finding, as far as it is matched.
#[derive(Debug, Clone)]
pub struct Spot {
    pub kind: Kind,
    pub path: Option<RepoPath>,
    /// Bytes of the file. `None` for the file as a whole.
    pub range: Option<Range<usize>>,
}

/// Gives a file's text, if there is such a file.
pub type ReadText<'a> = &'a dyn Fn(&RepoPath) -> Result<Option<Rc<Text>>>;

/// Some findings of one version of a tree.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub spots: &'a [Spot],
    pub text: ReadText<'a>,
}

/// Whether the old findings are all that their files had, or only those that someone decided about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Known {
    All,
    Some,
}

/// For each new finding, the index of the old one that it is. No old one is given twice.
pub fn match_up(old: Version<'_>, new: Version<'_>, known: Known) -> Result<Vec<Option<usize>>> {
    let (kinds, mut files) =
        (HashSet::<_>::from_iter(new.spots.iter().map(|it| it.kind)), Files::default());
    let is_sought = |spot: &&Spot| kinds.contains(&spot.kind);
    for path in old.spots.iter().filter(is_sought).filter_map(|spot| spot.path.as_ref()) {
        files.add(path, old, new)?;
    }
    let old_words = words_of(old, &files.links.old.code, |spot| files.get(spot.path.as_ref()).old)?;
    let has_strays = add_new_homes(&mut files, (old, &old_words), new)?;
    files.link_the_rest(has_strays);
    let new_words = words_of(new, &files.links.new.code, |spot| files.get(spot.path.as_ref()).new)?;

    let mut matcher = Matcher {
        files: &files,
        old: old.spots,
        new: new.spots,
        old_words: &old_words,
        new_words: &new_words,
        matches: vec![None; new.spots.len()],
        is_taken: vec![false; old.spots.len()],
    };
    matcher.match_in_unchanged_files();
    matcher.match_by_word();
    matcher.match_by_line();
    matcher.match_by_file(known);
    Ok(matcher.matches)
}

/// For each finding that has a place in a file that changed, the words that it marks.
fn words_of(
    version: Version<'_>,
    code: &Code,
    file_of: impl Fn(&Spot) -> Option<usize>,
) -> Result<Vec<Option<Range<usize>>>> {
    let words = |spot: &Spot| {
        let Some((file, range)) = file_of(spot).zip(spot.range.as_ref()) else { return Ok(None) };
        Ok(first_word(version, spot)?.map(|(end, _)| {
            let first = code.word_ending_at(file, end);
            first..code.word_ending_at(file, range.end + 1).max(first + 1)
        }))
    };
    version.spots.iter().map(words).collect()
}

fn first_word(version: Version<'_>, spot: &Spot) -> Result<Option<(usize, Word)>> {
    let text = spot.path.as_ref().map(version.text).transpose()?.flatten();
    Ok(text.zip(spot.range.as_ref()).and_then(|(text, at)| code::word_at(text.bytes(), at)))
}

/// Adds the files that an old finding's code may have moved to, and says whether any left its own.
fn add_new_homes(
    files: &mut Files,
    (old, old_words): (Version<'_>, &[Option<Range<usize>>]),
    new: Version<'_>,
) -> Result<bool> {
    let (mut of_gone_files, mut strays) = (HashSet::new(), HashSet::new());
    for (spot, words) in old.spots.iter().zip(old_words) {
        let (side, file) = (&files.links.old, files.get(spot.path.as_ref()));
        if file.old.is_some_and(|old| files.successor(old).is_none()) {
            of_gone_files.insert(spot.kind);
        }
        if let Some(words) = words.as_ref().filter(|words| side.other(words.start).is_none()) {
            strays.extend(side.code.near(words.start).map(|at| (spot.kind, side.code.words[at])));
        }
    }
    let kinds = HashSet::<_>::from_iter(strays.iter().map(|(kind, _)| *kind));
    for spot in new.spots {
        let Some(path) = &spot.path else { continue };
        let is_near_stray = |(_, word)| strays.contains(&(spot.kind, word));
        if (kinds.contains(&spot.kind) && first_word(new, spot)?.is_some_and(is_near_stray))
            || (of_gone_files.contains(&spot.kind) && (old.text)(path)?.is_none())
        {
            files.add(path, old, new)?;
        }
    }
    Ok(!strays.is_empty() || !of_gone_files.is_empty())
}

struct Matcher<'a> {
    files: &'a Files,
    old: &'a [Spot],
    new: &'a [Spot],
    old_words: &'a [Option<Range<usize>>],
    new_words: &'a [Option<Range<usize>>],
    matches: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Matcher<'_> {
    /// Gives each new finding that is left the first old one of its kind that has one of its keys,
    /// unless `is_other` tells them apart.
    fn pair<K: Hash + Eq, Keys: IntoIterator<Item = K>>(
        &mut self,
        old_key: impl Fn(usize) -> Option<K>,
        new_keys: impl Fn(usize) -> Keys,
        is_other: impl Fn(usize, usize) -> bool,
    ) {
        let mut free: HashMap<_, VecDeque<_>> = HashMap::new();
        for old in (0..self.old.len()).filter(|&old| !self.is_taken[old]) {
            if let Some(key) = old_key(old) {
                free.entry((self.old[old].kind, key)).or_default().push_back(old);
            }
        }
        for (new, found) in self.matches.iter_mut().enumerate() {
            if found.is_none() && !free.is_empty() {
                *found = new_keys(new).into_iter().find_map(|key| {
                    free.get_mut(&(self.new[new].kind, key))?
                        .pop_front_if(|old| !is_other(*old, new))
                });
                found.iter().for_each(|&old| self.is_taken[old] = true);
            }
        }
    }

    fn match_in_unchanged_files(&mut self) {
        let Self { files, old, new, .. } = *self;
        let key = |spot: &Spot| {
            let file = files.get(spot.path.as_ref());
            let start = spot.range.as_ref().map(|range| range.start);
            file.old.or(file.new).is_none().then(|| (spot.path.clone(), start))
        };
        self.pair(|at| key(&old[at]), |at| key(&new[at]), |_, _| false);
    }

    /// Those whose first word is the same.
    fn match_by_word(&mut self) {
        let Self { files, old_words, new_words, .. } = *self;
        self.pair(
            |old| Some(old_words[old].as_ref()?.start),
            |new| files.origin(new_words[new].as_ref()?.start),
            |_, _| false,
        );
    }

    /// A finding may mark a whole line, its end, a column or a block, so its first word is not fixed.
    fn match_by_line(&mut self) {
        let Self { files, old_words, new_words, .. } = *self;
        let (before, after) = (&files.links.old.code, &files.links.new);
        let first = |words: &[Option<Range<usize>>], at: usize| Some(words[at].as_ref()?.start);
        let lines_before = |new: usize| {
            let words = new_words[new].iter().flat_map(|marked| {
                after.code.near(marked.start).chain(marked.clone().take(MOST_MARKED_WORDS))
            });
            words.filter_map(|word| Some(before.line_number(files.origin(word)?)))
        };
        // In `a == None or b == None`, the second was there all along.
        let is_twin = |old, new| {
            let origin = first(new_words, new).and_then(|word| after.other(word));
            let both = origin.zip(first(old_words, old));
            both.is_some_and(|(a, b)| a != b && before.words[a] == before.words[b])
        };
        self.pair(|old| Some(before.line_number(first(old_words, old)?)), lines_before, is_twin);
    }

    /// Those about a file as a whole, which tools put at its start.
    fn match_by_file(&mut self, known: Known) {
        let Self { files, old, new, old_words, new_words, .. } = *self;
        let is_whole = |spot: &Spot, words: &Option<_>| {
            words.is_none() || spot.range.as_ref().is_none_or(|range| range.start == 0)
        };
        // A line that has moved up to the start may have had its own finding all along.
        let is_twin = |_, at: usize| {
            let is_marked = new[at].range.as_ref().is_some_and(|range| !range.is_empty());
            let origin = new_words[at].as_ref().and_then(|words| files.origin(words.start));
            known == Known::Some && is_marked && origin.is_some()
        };
        self.pair(
            |at| {
                let file = files.get(old[at].path.as_ref()).old?;
                files.successor(file).filter(|_| is_whole(&old[at], &old_words[at]))
            },
            |at| {
                files.get(new[at].path.as_ref()).new.filter(|_| is_whole(&new[at], &new_words[at]))
            },
            is_twin,
        );
    }
}
