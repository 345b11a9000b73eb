//! Git's rules for commit messages: clean-up, comments and trailers.

use super::Repo;
use crate::error::{Error, Result};

const SCISSORS: &[u8] = b" ------------------------ >8 ------------------------";

/// The values of `commit.cleanup`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cleanup {
    Verbatim,
    Whitespace,
    Scissors,
    Strip,
}

impl Repo {
    pub fn cleanup(&self, edited: bool) -> Result<Cleanup> {
        match (self.settings.get("commit.cleanup").unwrap_or("default"), edited) {
            ("verbatim", _) => Ok(Cleanup::Verbatim),
            ("strip", _) | ("default", true) => Ok(Cleanup::Strip),
            ("scissors", true) => Ok(Cleanup::Scissors),
            ("whitespace" | "default" | "scissors", _) => Ok(Cleanup::Whitespace),
            (other, _) => {
                Err(Error::input("bad-config", format!("unknown commit.cleanup '{other}'")))
            }
        }
    }

    fn comment_mark(&self) -> &str {
        let mark =
            self.settings.get("core.commentString").or(self.settings.get("core.commentChar"));
        mark.filter(|mark| !matches!(*mark, "" | "auto")).unwrap_or("#")
    }

    /// Advice for the editor that `cleanup` removes again. Empty if it would not.
    pub fn commented(&self, advice: &str, cleanup: Cleanup) -> String {
        let mark = self.comment_mark();
        let lines: String = advice.lines().map(|line| format!("{mark} {line}\n")).collect();
        match cleanup {
            Cleanup::Strip => lines,
            Cleanup::Scissors => format!("{mark}{}\n{lines}", SCISSORS.escape_ascii()),
            Cleanup::Verbatim | Cleanup::Whitespace => String::new(),
        }
    }

    pub fn clean_message(&self, message: &[u8], cleanup: Cleanup) -> Vec<u8> {
        if cleanup == Cleanup::Verbatim {
            return message.to_vec();
        }
        let mark = self.comment_mark().as_bytes();
        let (mut out, mut gap) = (Vec::new(), false);
        for line in message.split(|&b| b == b'\n').map(<[u8]>::trim_ascii_end) {
            match line.strip_prefix(mark) {
                Some(SCISSORS) if cleanup != Cleanup::Whitespace => break,
                Some(_) if cleanup == Cleanup::Strip => {}
                _ if line.is_empty() => gap = !out.is_empty(),
                _ => {
                    out.extend(std::mem::take(&mut gap).then_some(b'\n'));
                    out.extend(line);
                    out.push(b'\n');
                }
            }
        }
        out
    }

    /// Whether git would abort for want of a message. Sign-offs and `trailers` do not count.
    pub fn is_empty_message(&self, message: &[u8], cleanup: Cleanup, trailers: &[String]) -> bool {
        self.clean_message(message, cleanup).split(|&b| b == b'\n').all(|line| {
            line.trim_ascii().is_empty()
                || line.starts_with(b"Signed-off-by:")
                || trailers.iter().any(|trailer| trailer.as_bytes() == line)
        })
    }

    pub fn add_trailers(&self, message: &[u8], trailers: &[String]) -> Result<Vec<u8>> {
        if trailers.is_empty() {
            return Ok(message.to_vec());
        }
        let add = self.git(["interpret-trailers", "--no-divider", "--if-exists", "addIfDifferent"]);
        add.args(trailers.iter().map(|trailer| format!("--trailer={trailer}"))).input(message).run()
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
