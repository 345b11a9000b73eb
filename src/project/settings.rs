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

/// By its name, or because one of the `commands` names it.
pub fn holds_settings<'a>(path: &RepoPath, mut commands: impl Iterator<Item = &'a str>) -> bool {
    let is_it =
        |word: &str| RepoPath::new(word.rsplit('=').next().unwrap_or(word)).as_ref() == Some(path);
    NAMES.is_match(&path.lossy()) || commands.any(|it| text::command_words(it).any(is_it))
}
