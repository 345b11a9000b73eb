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
