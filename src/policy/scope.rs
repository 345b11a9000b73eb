//! What one finding's fix may touch, and the rules that follow from that.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::change::{Breach, FileChange, Protection, Rule, is_test_file};
use super::notes;
use crate::finding::lines;
use crate::path::{Globs, RepoPath};
use crate::text;

static LINT_SETTINGS: LazyLock<Regex> = LazyLock::new(|| {
    text::byte_pattern(concat!(
        r"(?:^|/)(?:\.?(?:ruff|clippy|typos)\.toml|\.flake8|\.?pylintrc|\.?mypy\.ini|\.shellcheckrc|biome\.jsonc?",
        r"|\.eslintrc[^/]*|eslint\.config\.\w+|\.(?:eslint|semgrep)ignore|\.golangci\.\w+)$"
    ))
});

/// What a command lets any of its changes touch, whoever makes them.
#[derive(Debug, Clone, Default)]
pub enum Limit {
    #[default]
    None,
    OneFile,
    Folder(PathBuf),
}

/// What one finding's fix may touch.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    /// The finding's own files.
    pub own: BTreeSet<RepoPath>,
    /// The finding's line in the first of them.
    pub line: Option<u32>,
    pub allowed: Globs,
    /// Files that must stay as they are, whatever else would let them through.
    pub frozen: BTreeSet<RepoPath>,
    pub limit: Limit,
}

impl Scope {
    /// Every rule that a change of these files breaks.
    pub fn breaches(&self, files: &[FileChange<'_>], protection: &Protection) -> Vec<Breach> {
        let mut breaches = Vec::from_iter(self.beyond_limit(files));
        if !files.is_empty() && files.iter().all(|file| notes::is_only_a_note(file, &self.own)) {
            let files = text::some_of(files.iter().map(|file| file.path));
            breaches
                .push(Breach::new(Rule::OnlyANote, format!("it only leaves a note in {files}")));
        }
        for file in files {
            breaches.extend(file.breaches(protection));
            breaches.extend(self.breaches_of(file, protection));
        }
        breaches
    }

    /// Whether the fix may touch this file, which `is_new` or not.
    pub fn reaches(&self, path: &RepoPath, is_new: bool) -> bool {
        // A linter's settings beside a file would silence the finding.
        let is_beside = is_new
            && !LINT_SETTINGS.is_match(path.bytes())
            && self.own.iter().any(|own| own.folders().next() == path.folders().next());
        self.own.contains(path) || is_beside || is_test_file(path) || self.allowed.matches(path)
    }

    fn beyond_limit(&self, files: &[FileChange<'_>]) -> Option<Breach> {
        let mut paths = files.iter().map(|file| file.path);
        let note = match &self.limit {
            Limit::None => return None,
            Limit::OneFile => {
                let paths: BTreeSet<_> = paths.chain(&self.own).collect();
                let files = (paths.len() > 1).then(|| text::some_of(paths))?;
                format!(
                    "`one` commits one file, and this is about {files}; for more than one, use \
                     `git fix walk`"
                )
            }
            Limit::Folder(folder) => {
                let path = paths.find(|path| !path.as_path().starts_with(folder))?;
                format!("{path} is outside {}", folder.display())
            }
        };
        Some(Breach::new(Rule::OutsideLimit, note))
    }

    fn breaches_of(&self, change: &FileChange<'_>, protection: &Protection) -> Vec<Breach> {
        let path = change.path;
        let mut breaches = Vec::new();
        if self.frozen.contains(path) {
            breaches
                .push(Breach::new(Rule::Frozen, format!("{path} must stay as it is in this step")));
        }
        let is_own = self.own.contains(path);
        // Whoever may change a protected file may do so for any finding.
        if !(self.reaches(path, change.old.is_none())
            || protection.forbids(path)
            || protection.is_lifted_for(path))
        {
            let breach =
                Breach::new(Rule::OutsideScope, format!("{path} is outside the finding's files"));
            breaches.push(breach.lifted_by("--allow", path));
        }
        let is_about = |from: usize| {
            let first_line = lines::split(&change.old.unwrap_or_default()[..from]).count() as u32;
            is_own && (from == 0 || self.line.is_some_and(|line| line > first_line))
        };
        if change.tests_from().is_some_and(|from| !is_about(from) && change.changes_tests(from)) {
            breaches.push(if protection.open_tests.matches(path) {
                Breach::new(Rule::ChangesTestsButAllowed, format!("--allow-test-edits for {path}"))
            } else {
                let note = format!("it changes or removes existing tests in {path}");
                Breach::new(Rule::ChangesTests, note).lifted_by("--allow-test-edits", path)
            });
        }
        breaches
    }
}
