//! The rules on what a change may hold. They read the diff, so they do not depend on what its author
//! says. They catch the usual shortcuts, and not every way to weaken a test.
//!
//! A new rule is a variant of [`Rule`], a check here or in `scope.rs`, and an answer for each author in `origin.rs`.

use std::collections::BTreeSet;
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

static TEST_FILE: LazyLock<Regex> = LazyLock::new(|| {
    text::byte_pattern(
        r"(?:^|/)(?:tests?|__tests__|spec|testdata)/|(?:^|/)(?:tests?[_.-][^/]*|conftest\.py)$|[._-](?:tests?|spec)\.\w+$|[a-z]Tests?\.\w+$",
    )
});
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    text::byte_pattern(r"^\s*(?:$|import |from \S+ import |use |#include |const .* = require\()")
});
static SUPPRESSION: LazyLock<Regex> = LazyLock::new(|| {
    text::byte_pattern(concat!(
        r"(?i:#\s*(?:ruff:\s*|flake8:\s*)?noqa|#\s*(?:type|pyright|mypy):\s*ignore|pylint:\s*disable|#\s*nosec|nosemgrep|pragma:\s*no cover|//\s*nolint|nosonar)",
        r"|eslint-disable|biome-ignore|@ts-(?:ignore|expect-error|nocheck)|#!?\[(?:allow|expect)\(|shellcheck disable|rubocop:disable|@Suppress|warning disable|diagnostic ignored|//lint:ignore"
    ))
});
static SKIP: LazyLock<Regex> = LazyLock::new(|| {
    text::byte_pattern(concat!(
        r"(?:pytest|\bmark)\.(?:skip|xfail|importorskip)|\bcollect_ignore|__test__\s*=\s*False|@(?:unittest\.)?(?:skip|expectedFailure)|\.skipTest\(|raise (?:unittest\.)?SkipTest|#\[ignore",
        r"|\b(?:it|test|describe)\.(?:skip|only|todo)\b|\bx(?:it|describe|test)\(|\bt\.Skip(?:f|Now)?\(|@Disabled|@Ignore\b|\{\s*skip:\s*true"
    ))
});

static PYTHON_TEST: LazyLock<Regex> =
    LazyLock::new(|| text::byte_pattern(r"(?m)^(?:async +)?(?:def +test|class +Test)\w*"));
static RUST_TESTS: LazyLock<Regex> =
    LazyLock::new(|| text::byte_pattern(r"#\[cfg\(test\)\]\s*(?:pub(?:\(\w+\))? )?mod \w+\s*\{"));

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
    /// By `--allow-protected`. `None` in a command that takes no such flag.
    pub(super) lifted: Option<Globs>,
    /// By `--allow-test-edits`.
    pub(super) open_tests: Globs,
}

impl Protection {
    pub fn new(configured: &[String]) -> Result<Self> {
        Ok(Self {
            protected: Globs::new(
                PROTECTED.into_iter().chain(configured.iter().map(String::as_str)),
            )?,
            lifted: None,
            open_tests: Globs::default(),
        })
    }

    pub fn lifted_for(self, globs: &[String]) -> Result<Self> {
        Ok(Self { lifted: Some(Globs::new(globs)?), ..self })
    }

    pub fn with_open_tests(self, globs: &[String]) -> Result<Self> {
        Ok(Self { open_tests: Globs::new(globs)?, ..self })
    }

    pub fn forbids(&self, path: &RepoPath) -> bool {
        self.protected.matches(path) && !self.is_lifted_for(path)
    }

    pub fn is_lifted_for(&self, path: &RepoPath) -> bool {
        self.protected.matches(path) && self.lifted.as_ref().is_some_and(|it| it.matches(path))
    }

    /// For a path that it forbids.
    pub fn breach(&self, path: &RepoPath) -> Breach {
        let breach = Breach::new(Rule::Protected, format!("{path} is a protected path"));
        if self.lifted.is_some() { breach.lifted_by("--allow-protected", path) } else { breach }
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
    /// In a file that `--allow-test-edits` names.
    ChangesTestsButAllowed,
    /// It adds notes about the finding, and does nothing else.
    OnlyANote,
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
    /// What would let it through, with its value.
    flag: Option<String>,
}

impl Breach {
    pub(super) fn new(rule: Rule, note: String) -> Self {
        Self { rule, note, flag: None }
    }

    pub(super) fn lifted_by(self, flag: &str, path: &RepoPath) -> Self {
        let glob = text::shell_word(&Globs::literal(&path.to_string()));
        Self { flag: Some(format!("{flag} {glob}")), ..self }
    }

    pub fn notes(breaches: &[&Self]) -> String {
        Vec::from_iter(breaches.iter().map(|it| it.note.as_str())).join("; ")
    }

    /// Why a change with these breaches is refused, and which flags would let it through.
    pub fn refusal(breaches: &[&Self]) -> String {
        let notes = Self::notes(breaches);
        let flags = Option::<BTreeSet<_>>::from_iter(breaches.iter().map(|it| it.flag.as_deref()));
        match flags {
            Some(flags) => {
                format!("{notes} (`{}` would allow it)", Vec::from_iter(flags).join(" "))
            }
            None => format!("{notes} (no flag allows it)"),
        }
    }

    pub fn takes_back(path: &RepoPath) -> Self {
        Self::new(Rule::TakesBack, format!("it takes back an earlier part of the commit in {path}"))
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
        let mut breaches =
            Vec::from_iter(protection.forbids(path).then(|| protection.breach(path)));
        let mut breaks = |rule, note| breaches.push(Breach::new(rule, note));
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
    pub(super) fn tests_from(&self) -> Option<usize> {
        if is_test_file(self.path) {
            return Some(0);
        }
        RUST_TESTS.find(self.old?).map(|module| module.start())
    }

    pub(super) fn changes_tests(&self, from: usize) -> bool {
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
