//! Which files may hold the settings of a linter or a test runner.

use std::sync::LazyLock;

use regex::Regex;

use crate::path::RepoPath;
use crate::text;

static NAMES: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"(?:^|/)(?:[^/]*\.(?:toml|ini|cfg)|[^/]*\.(?:config|workspace|setup)\.\w+|\.[^/]*rc(?:\.\w+)?",
        r"|\.flake8|\.golangci\.\w+|\.(?:eslint|prettier|semgrep)ignore|\.semgrep\.ya?ml|pylintrc",
        r"|conftest\.py|noxfile\.py|package\.json|tsconfig[^/]*\.json|biome\.jsonc?|go\.(?:mod|work)",
        r"|(?:GNUm|[Mm])akefile|\.?[Jj]ustfile)$"
    ))
});

/// What may stand before a script or a settings file in a command.
static LEAD: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(r"^(?:|(?:ba|z)?sh|python3?|node|-[cf]|--?[\w-]*(?:config|rc)[\w-]*)$")
});

/// By its name, or because one of the `commands` runs it or takes its settings from it.
pub fn holds_settings<'a>(path: &RepoPath, mut commands: impl Iterator<Item = &'a str>) -> bool {
    let names_it = |command: &str| {
        let words = Vec::from_iter(
            [""].into_iter().chain(text::command_words(command)).flat_map(|it| it.split('=')),
        );
        words.windows(2).any(|pair| {
            (LEAD.is_match(pair[0]) || pair[1].starts_with("./"))
                && RepoPath::new(pair[1]).as_ref() == Some(path)
        })
    };
    NAMES.is_match(&path.lossy()) || commands.any(names_it)
}

static LINT_NAMES: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"(?:^|/)(?:\.[^/]*(?:\.(?:jsonc?|ya?ml)|ignore)|\.editorconfig|\.clang-tidy|\.yamllint",
        r"|(?:\.config|\.semgrep)/.*|pyrightconfig\.json|sgconfig\.yml|rust-toolchain)$"
    ))
});
static LOCK_FILES: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(r"(?:\.lock|-lock\.(?:json|yaml)|(?:^|/)requirements[^/]*\.txt)$")
});

/// What a file is to a linter, by its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LintRole {
    Code,
    Settings,
    /// It has settings in some tables, and in the others what the code of its own time needs to build.
    CargoManifest,
    /// It says which plugins are installed.
    Lock,
}

impl LintRole {
    pub fn of(path: &RepoPath) -> Self {
        match path.file_name() {
            b"Cargo.toml" => Self::CargoManifest,
            b"conftest.py" | b"noxfile.py" | b"go.mod" | b"go.work" | b"Cargo.lock" => Self::Code,
            _ if LOCK_FILES.is_match(&path.lossy()) => Self::Lock,
            _ if [&NAMES, &LINT_NAMES].iter().any(|it| it.is_match(&path.lossy())) => {
                Self::Settings
            }
            _ => Self::Code,
        }
    }
}

/// A `Cargo.toml` with the lint tables of another in place of its own.
pub fn with_lints_of(manifest: &str, other: &str) -> String {
    let header = text::pattern(r"^\s*\[\[?\s*(?<lints>(?:workspace\.)?lints[].\s])?");
    let lines = |text: &str, wanted: bool| {
        let mut is_lints = false;
        let own = text.split_inclusive('\n').filter(|line| {
            is_lints = header.captures(line).map_or(is_lints, |it| it.name("lints").is_some());
            is_lints == wanted
        });
        String::from_iter(own)
    };
    if lines(manifest, true) == lines(other, true) {
        return manifest.into();
    }
    format!("{}\n{}", lines(manifest, false), lines(other, true))
}
