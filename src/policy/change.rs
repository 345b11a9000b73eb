//! The rules on what a change may hold. They read the diff, so they do not depend on what its author
//! says. They catch the usual shortcuts, and not every way to weaken a test.
//!
//! A new rule is a variant of [`Rule`], a check here, and an answer for each author in `origin.rs`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::error::Result;
use crate::finding::lines;
use crate::path::{Globs, RepoPath};
use crate::text;

const PROTECTED: [&str; 24] = [
    ".github/workflows",
    ".github/actions",
    ".gitlab-ci.yml",
    ".circleci",
    ".buildkite",
    ".travis.yml",
    "azure-pipelines.yml",
    "**/Jenkinsfile",
    "**/CODEOWNERS",
    "**/CLAUDE.md",
    "**/CLAUDE.local.md",
    "**/AGENTS.md",
    "**/GEMINI.md",
    "**/.claude",
    "**/.codex",
    "**/.gemini",
    "**/.cursor",
    "**/.cursorrules",
    "**/.agents",
    ".mcp.json",
    ".github/copilot-instructions.md",
    ".github/instructions",
    "**/.env*",
    crate::config::FILE_NAME,
];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

static TEST_FILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:^|/)(?:tests?|__tests__|spec|testdata)/|(?:^|/)(?:tests?[_.-][^/]*|conftest\.py)$|[._-](?:tests?|spec)\.\w+$|[a-z]Tests?\.\w+$",
    )
});
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\s*(?:$|import |from \S+ import |use |#include |const .* = require\()")
});
static SUPPRESSION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i:#\s*(?:ruff:\s*|flake8:\s*)?noqa|#\s*(?:type|pyright|mypy):\s*ignore|pylint:\s*disable|#\s*nosec|nosemgrep|pragma:\s*no cover|//\s*nolint|nosonar)",
        r"|eslint-disable|biome-ignore|@ts-(?:ignore|expect-error|nocheck)|#!?\[(?:allow|expect)\(|shellcheck disable|rubocop:disable|@Suppress|warning disable|diagnostic ignored|//lint:ignore"
    ))
});
static SKIP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:pytest|\bmark)\.(?:skip|xfail|importorskip)|\bcollect_ignore|__test__\s*=\s*False|@(?:unittest\.)?(?:skip|expectedFailure)|\.skipTest\(|raise (?:unittest\.)?SkipTest|#\[ignore",
        r"|\b(?:it|test|describe)\.(?:skip|only|todo)\b|\bx(?:it|describe|test)\(|\bt\.Skip(?:f|Now)?\(|@Disabled|@Ignore\b|\{\s*skip:\s*true"
    ))
});

static LINT_SETTINGS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:^|/)(?:\.?(?:ruff|clippy|typos)\.toml|\.flake8|\.?pylintrc|\.?mypy\.ini|\.shellcheckrc|biome\.jsonc?",
        r"|\.eslintrc[^/]*|eslint\.config\.\w+|\.(?:eslint|semgrep)ignore|\.golangci\.\w+)$"
    ))
});
static PYTHON_TEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^(?:async +)?(?:def +test|class +Test)\w*"));
static RUST_TESTS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"#\[cfg\(test\)\]\s*(?:pub(?:\(\w+\))? )?mod \w+\s*\{"));

/// Python keeps only the last of the tests that share a name.
fn shadowed_tests(source: Option<&[u8]>) -> usize {
    let names = PYTHON_TEST.find_iter(source.unwrap_or_default()).map(|found| found.as_bytes());
    let names: Vec<_> = names.collect();
    names.len() - BTreeSet::from_iter(&names).len()
}

pub fn is_test_file(path: &RepoPath) -> bool {
    TEST_FILE.is_match(path.bytes())
}

#[derive(Debug, Clone)]
pub struct Protection {
    protected: Globs,
    lifted: Globs,
}

impl Protection {
    pub fn new(configured: &[String], lifted: &[String]) -> Result<Self> {
        Ok(Self {
            protected: Globs::new(
                PROTECTED.into_iter().chain(configured.iter().map(String::as_str)),
            )?,
            lifted: Globs::new(lifted)?,
        })
    }

    pub fn forbids(&self, path: &RepoPath) -> bool {
        self.protected.matches(path) && !self.lifted.matches(path)
    }

    pub fn is_lifted_for(&self, path: &RepoPath) -> bool {
        self.protected.matches(path) && self.lifted.matches(path)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    Protected,
    /// A protected path that `--allow-protected` names.
    ProtectedButAllowed,
    NewSymlink,
    Suppression,
    TestSkip,
    Frozen,
    OutsideScope,
    ChangesTests,
    /// Beyond the [`Limit`] of the command.
    OutsideLimit,
    /// It undoes an earlier part of the same commit.
    TakesBack,
}

/// A rule that a change breaks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Breach {
    pub rule: Rule,
    pub note: String,
}

impl Breach {
    pub fn takes_back(path: &RepoPath) -> Self {
        Self {
            rule: Rule::TakesBack,
            note: format!("it takes back another thread's fix in {path}"),
        }
    }
}

/// One file of a change. `None` is no file.
#[derive(Debug, Clone, Copy)]
pub struct FileChange<'a> {
    pub path: &'a RepoPath,
    pub old: Option<&'a [u8]>,
    pub new: Option<&'a [u8]>,
    pub is_new_symlink: bool,
}

impl FileChange<'_> {
    /// The rules that it breaks whatever it is meant to fix.
    pub fn breaches(&self, protection: &Protection) -> Vec<Breach> {
        let path = self.path;
        let count =
            |what: &Regex, side: Option<&[u8]>| what.find_iter(side.unwrap_or_default()).count();
        // Prose may mention them.
        let adds = |what: &Regex| {
            count(what, self.new) > count(what, self.old) && !path.bytes().ends_with(b".md")
        };
        let mut breaches = Vec::new();
        let mut breaks = |rule, note| breaches.push(Breach { rule, note });
        if protection.forbids(path) {
            breaks(Rule::Protected, format!("{path} is a protected path"));
        }
        if protection.is_lifted_for(path) {
            breaks(Rule::ProtectedButAllowed, format!("--allow-protected for {path}"));
        }
        if self.is_new_symlink {
            breaks(Rule::NewSymlink, format!("{path} is a new symlink"));
        }
        if adds(&SUPPRESSION) {
            breaks(Rule::Suppression, format!("it adds a lint or type suppression to {path}"));
        }
        if adds(&SKIP) {
            breaks(Rule::TestSkip, format!("it adds a test skip to {path}"));
        }
        breaches
    }

    /// Where its tests start: at the top of a test file, or at Rust's test module.
    fn tests_from(&self) -> Option<usize> {
        if is_test_file(self.path) {
            return Some(0);
        }
        RUST_TESTS.find(self.old?).map(|module| module.start())
    }

    fn changes_tests(&self, from: usize) -> bool {
        let (old, new) = (self.old.unwrap_or_default(), self.new.unwrap_or_default());
        shadowed_tests(self.new) > shadowed_tests(self.old)
            || lines::hunks(old, new).iter().filter(|hunk| hunk.old.end > from).any(|hunk| {
                let kept: BTreeSet<_> =
                    lines::split(&new[hunk.new.clone()]).map(lines::bare).collect();
                lines::split(&old[hunk.old.clone()])
                    .map(lines::bare)
                    .any(|line| !IMPORT.is_match(line) && !kept.contains(line))
            })
    }
}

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
        Some(Breach { rule: Rule::OutsideLimit, note })
    }

    fn breaches_of(&self, change: &FileChange<'_>, protection: &Protection) -> Vec<Breach> {
        let path = change.path;
        let mut breaches = Vec::new();
        let mut breaks = |rule, note| breaches.push(Breach { rule, note });
        if self.frozen.contains(path) {
            breaks(Rule::Frozen, format!("{path} must stay as it is in this step"));
        }
        let is_own = self.own.contains(path);
        if !(self.reaches(path, change.old.is_none()) || protection.is_lifted_for(path)) {
            breaks(Rule::OutsideScope, format!("{path} is outside the finding's files"));
        }
        let is_about = |from: usize| {
            let first_line = lines::split(&change.old.unwrap_or_default()[..from]).count() as u32;
            is_own && (from == 0 || self.line.is_some_and(|line| line > first_line))
        };
        if change.tests_from().is_some_and(|from| !is_about(from) && change.changes_tests(from)) {
            breaks(Rule::ChangesTests, format!("it changes or removes existing tests in {path}"));
        }
        breaches
    }
}
