//! The git command whose hook we are running in.
//!
//! Git tells a hook only which index it commits, and `-a`, `-i` and `-p` all use the same one. So
//! the flags are read from git's command line. An alias runs as a second git, with them spelt out.

use std::ffi::OsString;
use std::path::Path;

use super::Repo;
use crate::process::ancestors::ancestors;

/// Those before the subcommand that have their value in the next word.
const GLOBAL_WITH_VALUE: [&str; 7] =
    ["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    None,
    Required,
    /// Only in the same word.
    Optional,
}

/// The flags of `git commit` that take a value, have a letter, or matter to us.
const FLAGS: [(&str, Option<char>, Value); 29] = [
    ("message", Some('m'), Value::Required),
    ("file", Some('F'), Value::Required),
    ("reuse-message", Some('C'), Value::Required),
    ("reedit-message", Some('c'), Value::Required),
    ("template", Some('t'), Value::Required),
    ("unified", Some('U'), Value::Required),
    ("author", None, Value::Required),
    ("date", None, Value::Required),
    ("fixup", None, Value::Required),
    ("squash", None, Value::Required),
    ("trailer", None, Value::Required),
    ("cleanup", None, Value::Required),
    ("pathspec-from-file", None, Value::Required),
    ("inter-hunk-context", None, Value::Required),
    ("gpg-sign", Some('S'), Value::Optional),
    ("untracked-files", Some('u'), Value::Optional),
    ("all", Some('a'), Value::None),
    ("include", Some('i'), Value::None),
    ("patch", Some('p'), Value::None),
    ("edit", Some('e'), Value::None),
    ("signoff", Some('s'), Value::None),
    ("verbose", Some('v'), Value::None),
    ("no-verify", Some('n'), Value::None),
    ("interactive", None, Value::None),
    ("amend", None, Value::None),
    ("no-edit", None, Value::None),
    ("no-gpg-sign", None, Value::None),
    ("reset-author", None, Value::None),
    ("allow-empty", None, Value::None),
];

/// What a `git commit` puts in its commit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    /// The index as it is.
    Index,
    /// The index after `-a` or `-i`.
    IndexAndFiles,
    /// The index after `-p`.
    IndexAndHunks,
    /// The named paths alone.
    Paths,
}

/// The words of a `git commit`. Empty if they cannot be found.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct GitCommit {
    /// By their long names.
    pub flags: Vec<(&'static str, Option<String>)>,
    pub pathspecs: Vec<OsString>,
    /// With `git -C`, the user is not in the folder that the paths start from.
    pub runs_elsewhere: bool,
}

/// The nearest git above this process that runs this subcommand: the flags before it, and the words
/// after it.
fn running_git(subcommand: &str) -> Option<(Vec<OsString>, impl Iterator<Item = OsString>)> {
    ancestors().find_map(|process| {
        let (mut flags, mut words) = (Vec::new(), process.words.into_iter().peekable());
        words.next_if(|program| Path::new(program).ends_with("git"))?;
        while let Some(flag) = words.next_if(|word| word.as_encoded_bytes().starts_with(b"-")) {
            words.next_if(|_| GLOBAL_WITH_VALUE.iter().any(|known| flag == *known));
            flags.push(flag);
        }
        words.next_if(|word| word == subcommand).map(|_| (flags, words))
    })
}

impl GitCommit {
    pub fn running() -> Self {
        running_git("commit").map_or_else(Self::default, |(flags, words)| Self {
            runs_elsewhere: flags.iter().any(|flag| flag == "-C"),
            ..Self::parse(words)
        })
    }

    /// Whether `git revert` makes the commit, by itself or through `git commit`.
    pub fn is_by_revert() -> bool {
        running_git("revert").is_some()
    }

    fn parse(mut words: impl Iterator<Item = OsString>) -> Self {
        let mut commit = Self::default();
        while let Some(word) = words.next() {
            let mut next = || words.next().map(|word| word.to_string_lossy().into_owned());
            let text = word.to_string_lossy();
            match (text.strip_prefix("--"), text.strip_prefix('-')) {
                (Some(""), _) => commit.pathspecs.extend(words.by_ref()),
                (Some(long), _) => commit.add_long(long, &mut next),
                (_, Some(letters)) if !letters.is_empty() => commit.add_letters(letters, &mut next),
                _ => commit.pathspecs.push(word),
            }
        }
        commit
    }

    /// Git takes any start of a name that is not ambiguous.
    fn add_long(&mut self, word: &str, next: &mut impl FnMut() -> Option<String>) {
        let (start, given) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
        let known = FLAGS.iter().filter(|(name, ..)| name.starts_with(start));
        if let Some(&(name, _, value)) = known.min_by_key(|(name, ..)| name.len()) {
            let following = || (value == Value::Required).then(next).flatten();
            self.flags.push((name, given.map(str::to_owned).or_else(following)));
        }
    }

    fn add_letters(&mut self, word: &str, next: &mut impl FnMut() -> Option<String>) {
        let mut letters = word.chars();
        while let Some(letter) = letters.next() {
            let known = FLAGS.iter().find(|(_, short, _)| *short == Some(letter));
            let Some(&(name, _, value)) = known else { continue };
            let given = match (value, letters.as_str()) {
                (Value::Required, "") => next(),
                (Value::None, _) | (Value::Optional, "") => None,
                _ => Some(letters.by_ref().collect()),
            };
            self.flags.push((name, given));
        }
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|(name, _)| *name == flag)
    }
}

impl Repo {
    /// For the commit whose hook is running. `words` are asked for only if the index does not say.
    pub fn commit_takes<'w>(&self, words: impl FnOnce() -> &'w GitCommit) -> Takes {
        let name = self.index_file.file_name().unwrap_or_default().as_encoded_bytes();
        if name.starts_with(b"next-index-") {
            return Takes::Paths;
        }
        match name.ends_with(b".lock").then(words) {
            None => Takes::Index,
            Some(words) if words.has("patch") || words.has("interactive") => Takes::IndexAndHunks,
            Some(_) => Takes::IndexAndFiles,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(line: &str) -> String {
        let GitCommit { flags, pathspecs, .. } =
            GitCommit::parse(line.split(' ').map(OsString::from));
        let flag =
            |(name, value): (_, Option<String>)| format!("{name}={}", value.unwrap_or_default());
        format!("{} {pathspecs:?}", Vec::from_iter(flags.into_iter().map(flag)).join(" "))
    }

    #[test]
    fn a_value_is_neither_a_flag_nor_a_path() {
        assert_eq!(parsed("-qam -p a"), r#"all= message=-p ["a"]"#);
        assert_eq!(parsed("--mess -p --author=x -pmy"), "message=-p author=x patch= message=y []");
        assert_eq!(
            parsed("-S a -uno --all -- -p"),
            r#"gpg-sign= untracked-files=no all= ["a", "-p"]"#
        );
    }
}
