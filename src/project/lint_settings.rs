//! The settings that a linter finds by itself in a folder, and the files that those take in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::Folder;
use crate::{store, text};

static NAMES: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"^\.?(?:(?:eslint|stylelint|oxlint)(?:rc|\.config)(?:\.\w+)?|(?:ruff|pyproject|clippy)\.toml|biome\.jsonc?",
        r"|(?:golangci|rubocop)\.\w+|shellcheckrc|editorconfig)$"
    ))
});

/// The paths in `extend = "base.toml"` and `import rules from "./rules.js"`.
static INCLUDES: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(
        r#"\b(?:extends?|inherit_from|from|import|require)\b["']?\s*[:=(]?\s*\[?\s*["']([^"'\n]+)["']"#,
    )
});

pub fn settings_in(folder: &Path) -> Vec<PathBuf> {
    let is_settings =
        |file: &PathBuf| file.file_name().is_some_and(|it| NAMES.is_match(&it.to_string_lossy()));
    store::list(folder).unwrap_or_default().into_iter().filter(is_settings).collect()
}

/// These files, and all that they take in.
pub fn with_includes(mut files: Vec<PathBuf>) -> BTreeSet<PathBuf> {
    let mut all = BTreeSet::new();
    while let Some(file) = files.pop() {
        let Some(file) = file.canonicalize().ok().filter(|file| all.insert(file.clone())) else {
            continue;
        };
        let folder = Folder::at(file.with_file_name(""));
        let text = file.to_str().and_then(|name| folder.text(name)).unwrap_or_default();
        for found in INCLUDES.captures_iter(&text) {
            let names =
                ["", ".js", ".json", ".ts", "/index.js"].map(|end| format!("{}{end}", &found[1]));
            files.extend(
                folder
                    .first_of(&names.each_ref().map(String::as_str))
                    .map(|it| folder.path.join(it)),
            );
        }
    }
    all
}
