//! Git's rules for commit messages: clean-up, comments and trailers.

use super::Repo;
use crate::error::{Error, Result};

const SCISSORS: &[u8] = b" ------------------------ >8 ------------------------";
/// What `core.commentChar=auto` chooses from, in order.
const AUTO_MARKS: &[u8] = b"#;@!$%^&|:";
const SIGN_OFF: &[u8] = b"Signed-off-by: ";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Cleanup {
    Verbatim,
    Whitespace,
    Scissors,
    Strip,
}

/// How one commit's message is read.
#[derive(Debug, Clone)]
pub struct MessageRules {
    cleanup: Cleanup,
    /// What follows the scissors goes, whatever the clean-up.
    is_verbose: bool,
    /// `None` for `auto`, until there is a text to choose by.
    mark: Option<Vec<u8>>,
}

fn lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split_inclusive(|&b| b == b'\n')
}

fn trim_end(line: &[u8]) -> &[u8] {
    &line[..line.iter().rposition(|b| !b" \t\r\n".contains(b)).map_or(0, |last| last + 1)]
}

/// Without trailing spaces, needless blank lines and the lines that start with `mark`.
fn strip_space(text: &[u8], mark: Option<&[u8]>) -> Vec<u8> {
    let (mut out, mut gap) = (Vec::new(), false);
    for line in lines(text).filter(|line| mark.is_none_or(|mark| !line.starts_with(mark))) {
        match trim_end(line) {
            [] => gap = !out.is_empty(),
            line => {
                out.extend(std::mem::take(&mut gap).then_some(b'\n'));
                out.extend(line);
                out.push(b'\n');
            }
        }
    }
    out
}

/// Whether a paragraph consists of trailers, so that another belongs right below it.
fn is_trailer_block(paragraph: &[&[u8]]) -> bool {
    let is_trailer = |line: &&[u8]| {
        let name = line.iter().take_while(|b| b.is_ascii_alphanumeric() || **b == b'-').count();
        name > 0 && line[name..].trim_ascii_start().starts_with(b":")
    };
    let starts = || paragraph.iter().filter(|line| !line[0].is_ascii_whitespace());
    let trailers = starts().filter(|line| is_trailer(line)).count();
    // Git lets a sign-off vouch for three other lines.
    let share = if starts().any(|line| line.starts_with(SIGN_OFF)) { 4 } else { 1 };
    trailers > 0 && trailers * share >= starts().count()
}

impl Repo {
    /// `cleanup` is the flag's value, which goes before `commit.cleanup`.
    pub fn message_rules(&self, cleanup: Option<&str>, is_edited: bool) -> Result<MessageRules> {
        let name = cleanup.or(self.settings.get("commit.cleanup")).unwrap_or("default");
        let cleanup = match (name, is_edited) {
            ("verbatim", _) => Cleanup::Verbatim,
            ("strip", _) | ("default", true) => Cleanup::Strip,
            ("scissors", true) => Cleanup::Scissors,
            ("whitespace" | "default" | "scissors", _) => Cleanup::Whitespace,
            _ => {
                return Err(Error::input("bad-config", format!("unknown commit.cleanup '{name}'")));
            }
        };
        let is_mark =
            |(key, _): &(&str, &str)| matches!(*key, "core.commentchar" | "core.commentstring");
        let mark = self.settings.all().rfind(is_mark).map_or("#", |(_, mark)| mark);
        Ok(MessageRules {
            cleanup,
            is_verbose: self.settings.flag("commit.verbose") == Some(true),
            mark: (!mark.eq_ignore_ascii_case("auto")).then(|| mark.into()),
        })
    }

    /// The content of `commit.template`, or nothing.
    pub fn message_template(&self) -> Result<Vec<u8>> {
        if self.settings.get("commit.template").is_none() {
            return Ok(Vec::new());
        }
        let path = self.git(["config", "--path", "commit.template"]).line()?;
        Ok(crate::store::read(&self.root.join(path))?.unwrap_or_default())
    }
}

impl MessageRules {
    /// With `-v` or `--no-verbose`, which go before `commit.verbose`.
    #[must_use]
    pub fn verbose(self, flag: Option<bool>) -> Self {
        Self { is_verbose: flag.unwrap_or(self.is_verbose), ..self }
    }

    /// For a message that starts as `draft`: `auto` takes a mark that starts none of its lines.
    #[must_use]
    pub fn starting_from(self, draft: &[u8]) -> Self {
        let is_free = |mark: &&u8| lines(draft).all(|line| line[0] != **mark);
        let auto = || AUTO_MARKS.iter().find(is_free).map(|&mark| vec![mark]);
        Self { mark: self.mark.or_else(auto), ..self }
    }

    /// For a file in which git has written its comments already, with a mark of its own choice.
    #[must_use]
    pub fn with_mark_of(self, file: &[u8]) -> Self {
        let shown = |line: &[u8]| match trim_end(line) {
            [mark, rest @ ..] if AUTO_MARKS.contains(mark) && matches!(rest, [] | SCISSORS) => {
                Some(vec![*mark])
            }
            _ => None,
        };
        Self { mark: self.mark.or_else(|| lines(file).rev().find_map(shown)), ..self }
            .starting_from(file)
    }

    pub(super) fn cleanup_name(&self) -> &'static str {
        ["verbatim", "whitespace", "scissors", "strip"][self.cleanup as usize]
    }

    fn mark(&self) -> &[u8] {
        self.mark.as_deref().unwrap_or(b"#")
    }

    /// The part that the scissors leave.
    fn uncut<'t>(&self, text: &'t [u8]) -> &'t [u8] {
        let cuts = self.is_verbose || self.cleanup == Cleanup::Scissors;
        let scissors = [self.mark(), SCISSORS, b"\n"].concat();
        &text[..lines(text).take_while(|line| !cuts || *line != scissors).map(<[u8]>::len).sum()]
    }

    /// A given message, as hooks and the editor get it.
    pub(super) fn tidy(&self, text: &[u8]) -> Vec<u8> {
        if self.cleanup == Cleanup::Verbatim { text.into() } else { strip_space(text, None) }
    }

    /// As it is committed.
    pub fn clean(&self, text: &[u8]) -> Vec<u8> {
        match self.cleanup {
            Cleanup::Strip => strip_space(self.uncut(text), Some(self.mark())),
            _ => self.tidy(self.uncut(text)),
        }
    }

    /// Whether `text` says nothing beyond `prefilled`. Sign-offs and `trailers` do not count.
    pub fn is_empty(&self, text: &[u8], prefilled: &[u8], trailers: &[Vec<u8>]) -> bool {
        let text = self.clean(text);
        lines(text.strip_prefix(&self.clean(prefilled)[..]).unwrap_or(&text)).all(|line| {
            line.trim_ascii().is_empty()
                || line.starts_with(SIGN_OFF)
                || trailers.iter().any(|trailer| trailer == trim_end(line))
        })
    }

    /// Adds those of `trailers` that `text` lacks, above its closing comments.
    ///
    /// `git interpret-trailers` is not used, since `trailer.*` settings make it drop or reword them.
    pub fn with_trailers(&self, text: &[u8], trailers: &[Vec<u8>]) -> Vec<u8> {
        let kept = Vec::from_iter(lines(self.uncut(text)));
        let is_missing = |trailer: &&Vec<u8>| kept.iter().all(|line| trim_end(line) != *trailer);
        let missing = Vec::from_iter(trailers.iter().filter(is_missing));
        if missing.is_empty() {
            return text.into();
        }
        let is_blank = |line: &&[u8]| trim_end(line).is_empty();
        let is_comment =
            |line: &&[u8]| self.cleanup == Cleanup::Strip && line.starts_with(self.mark());
        let last = kept.iter().rposition(|line| !is_blank(line) && !is_comment(line));
        let body = &kept[..last.map_or(0, |last| last + 1)];
        let mut out = body.concat();
        let rest = &text[out.len()..];
        out.extend((!out.ends_with(b"\n")).then_some(b'\n'));
        let joins = body.iter().rposition(is_blank).is_some_and(|gap| {
            is_trailer_block(&Vec::from_iter(
                body[gap + 1..].iter().copied().filter(|it| !is_comment(it)),
            ))
        });
        out.extend((!joins).then_some(b'\n'));
        missing.into_iter().for_each(|trailer| out.extend([trailer, &b"\n"[..]].concat()));
        [&out, rest].concat()
    }
}
