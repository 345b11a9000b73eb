//! The `git fix publish` that a refusal offers in place of what it refused.

use std::collections::BTreeSet;

use crate::path::RepoPath;
use crate::repo::Repo;
use crate::text;

/// More would not fit on a screen, and might not on a command line.
const MOST_FILES: usize = 500;

const ANY_MESSAGE: &str = "-m MESSAGE";

#[derive(Debug, Clone)]
pub struct PublishCommand {
    /// As a shell takes them.
    flags: Vec<String>,
    /// The files for which `--staged` is needed, since the disk may hold another version.
    pub staged_only: BTreeSet<RepoPath>,
}

impl Default for PublishCommand {
    fn default() -> Self {
        Self { flags: vec![ANY_MESSAGE.into()], staged_only: BTreeSet::new() }
    }
}

impl PublishCommand {
    /// With these flags, by their long names. A message that one line cannot repeat is left to fill in.
    pub fn with_flags(flags: &[(&str, Option<String>)]) -> Self {
        let is_message = |name: &str| matches!(name, "message" | "file");
        let is_repeatable = |(name, value): &(&str, Option<String>)| match (*name, value.as_deref())
        {
            ("message" | "file", None) | ("file", Some("-")) => false,
            ("message", Some(text)) => {
                !text.contains(['\n', '\u{FFFD}']) && text::printable(text) == text
            }
            _ => true,
        };
        let repeats_message = flags.iter().all(is_repeatable);
        let word =
            |(name, value): &(&str, Option<String>)| match value.as_deref().map(text::shell_word) {
                Some(message) if *name == "message" => format!("-m {message}"),
                Some(value) => format!("--{name}={value}"),
                None => format!("--{name}"),
            };
        let (messages, others): (Vec<_>, Vec<_>) =
            flags.iter().partition(|(name, _)| is_message(name));
        let mut flags = match repeats_message {
            true => Vec::from_iter(messages.into_iter().map(word)),
            false => vec![ANY_MESSAGE.into()],
        };
        flags.extend(others.into_iter().map(word));
        Self { flags, staged_only: BTreeSet::new() }
    }

    /// The whole command, from the user's folder. With no `paths`, the choice is left to the user.
    pub fn naming(&self, repo: &Repo, paths: &[&RepoPath]) -> String {
        let is_from_root = self.flags.iter().any(|flag| flag.starts_with("--repo="));
        let typed =
            |path: &RepoPath| if is_from_root { path.lossy().into() } else { repo.relative(path) };
        let words = Vec::from_iter(paths.iter().map(|path| text::shell_word(&typed(path))));
        let is_named = (1..=MOST_FILES).contains(&words.len());
        let is_staged = self.staged_only.iter().any(|path| !is_named || paths.contains(&path));
        let files = if is_named { words.join(" ") } else { "FILE...".into() };
        let flags = self.flags.iter().map(String::as_str).chain(is_staged.then_some("--staged"));
        Vec::from_iter(["git fix publish"].into_iter().chain(flags).chain(["--", &files])).join(" ")
    }
}
