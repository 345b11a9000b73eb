//! The command of an `apply`: how it is run in a worktree, written down, and known to have failed.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::process::{Ended, Job, ROLE, os};
use crate::queue::linter::gave_up;
use crate::repo::Repo;
use crate::{store, text};

/// What commitlint allows a line of the body, less the indentation and a backslash.
const LONGEST_LINE: usize = 92;

/// Linters that exit with 1 for the findings that they leave, after whatever launches them.
static LINTER: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"^(?:(?:\S*/)?(?:env|npx|pnpx|bunx|uvx|yarn|pnpm|node|python[0-9.]*",
        r"|(?:npm|pnpm|yarn|bun|bundle) (?:exec|dlx|x)|(?:uv|uv tool|pipx|poetry|pdm|pipenv|hatch|pixi) run) ",
        r"(?:(?:-\S+|\w+=\S*) )*)*(?:\S*/)?",
        r"(?:ruff(?:@\S+)? check|eslint(?:\.js)?|oxlint|biome(?:@\S+)? (?:check|lint)|golangci-lint run|rubocop)",
        r"(?:@\S+)?(?: |$)"
    ))
});

static INTERPRETER: LazyLock<Regex> =
    LazyLock::new(|| text::pattern(r"(?:^|/)(?:(?:ba|da|z)?sh|python[0-9.]*|node|bun|ruby|perl)$"));

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExitCodes {
    /// Only success, or what a known linter gives for its findings.
    Known,
    Any,
}

pub struct Command {
    /// The program and its arguments, which no shell reads.
    pub words: Vec<OsString>,
    pub exit_codes: ExitCodes,
}

impl Command {
    fn program(&self) -> &OsStr {
        self.words.first().map_or(OsStr::new(""), OsString::as_os_str)
    }

    /// For a shell, on one line.
    pub fn line(&self) -> String {
        Vec::from_iter(self.words.iter().map(|word| quoted(word))).join(" ")
    }

    /// The same for a commit's body, with the folder that it is given in.
    pub(super) fn block(&self, dir: &Path) -> String {
        let cd = ["cd".into(), quoted(dir.as_os_str()), "&&".into()];
        let cd = cd.into_iter().filter(|_| !dir.as_os_str().is_empty());
        let mut lines = Vec::<String>::new();
        for word in cd.chain(self.words.iter().map(|word| quoted(word))) {
            match lines.last_mut().filter(|line| line.len() + word.len() < LONGEST_LINE) {
                Some(line) => *line += &format!(" {word}"),
                None => lines.push(word),
            }
        }
        format!("    {}\n", lines.join(" \\\n      "))
    }

    /// The file in the checkout that is the program, or that the program interprets or applies.
    pub(super) fn script(&self, repo: &Repo) -> Option<RepoPath> {
        let program = self.program();
        let named = match INTERPRETER.is_match(&program.to_string_lossy()) {
            true => self.words.get(1)?,
            false if self.words.starts_with(&["git".into(), "apply".into()]) => {
                self.words.last()?
            }
            false => Some(program).filter(|it| it.as_encoded_bytes().contains(&b'/'))?,
        };
        repo.locate(named.as_ref())
    }

    /// In the worktree's version of the current folder.
    pub(super) fn job(&self, checkout: &Repo, worktree: &Repo) -> Result<Job> {
        let dir = worktree.root.join(&checkout.prefix);
        store::make_dir(&dir)?;
        let words = self.words.iter().map(|word| relocated(word, checkout, &worktree.root));
        Ok(Job::shell(r#"exec "$@""#, &dir).args(words).env("PWD", &dir).env(ROLE, "apply"))
    }

    /// Fails unless it has done all its work. `said` is its output.
    pub(super) fn check(&self, ended: Ended, said: &str) -> Result<()> {
        let program = text::shorten(&quoted(self.program()), 60);
        let words =
            Vec::from_iter(self.words.iter().map(|it| it.to_string_lossy().replace(' ', "_")));
        let failed = || {
            let problem =
                format!("{program} {ended} and may have stopped half way, so nothing is committed");
            Error::refused("command-failed", problem)
        };
        match ended {
            _ if ended.could_not_start() => {
                let error = Error::input("cannot-start", format!("{program} could not start"));
                Err(match self.program().as_encoded_bytes().contains(&b' ') {
                    true => error.hint("give it as separate words, or as a script after `sh -c`"),
                    false => error,
                })
            }
            Ended::Exit(0) => Ok(()),
            Ended::Exit(_) if self.exit_codes == ExitCodes::Any => Ok(()),
            Ended::Exit(1) if LINTER.is_match(&words.join(" ")) && gave_up(said).is_none() => {
                Ok(())
            }
            Ended::Exit(_) => Err(failed()
                .hint("if it has done its work all the same, add `--any-exit` before the `--`")),
            Ended::Killed(_) | Ended::TimedOut(_) => Err(failed()),
        }
    }
}

/// A path into the checkout leads to the worktree instead, and one that climbs far out of the checkout
/// still leads where it did. Any other `../` stays, since it may be the text that is to be replaced.
fn relocated(word: &OsStr, checkout: &Repo, worktree: &Path) -> OsString {
    let (path, real) = (Path::new(word), checkout.current_dir().join(word).canonicalize());
    let is_far = path.starts_with(Path::new(&"../".repeat(checkout.prefix.iter().count() + 1)));
    match real {
        Ok(real) if path.is_absolute() || is_far => match real.strip_prefix(&checkout.root) {
            Ok(inside) if !inside.starts_with(".git") => return worktree.join(inside).into(),
            _ if is_far && path.file_name().is_some() => return real.into(),
            _ => {}
        },
        _ => {}
    }
    let root = regex::escape(&checkout.root.to_string_lossy());
    let root = text::byte_pattern(&format!(r#"(^|[\s'"=:<>]){root}(/\.git\b|[/\s'";&|)]|$)"#));
    let moved = root.replace_all(word.as_encoded_bytes(), |found: &regex::bytes::Captures<'_>| {
        let folder = if found[2] == *b"/.git" { &checkout.root } else { worktree };
        [&found[1], folder.as_os_str().as_encoded_bytes(), &found[2]].concat()
    });
    os::path(&moved).into()
}

/// As a shell reads it, with nothing in it that would begin a line or reach the terminal.
fn quoted(word: &OsStr) -> String {
    let is_plain = |word: &&str| text::printable(word) == *word && !word.contains(['\n', '\t']);
    let escaped = || format!("$'{}'", word.as_encoded_bytes().escape_ascii());
    word.to_str().filter(is_plain).map_or_else(escaped, text::shell_word)
}
