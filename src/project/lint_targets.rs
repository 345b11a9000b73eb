//! Linters that look at each file by itself, and giving such a one only some files.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::{settings_in, with_includes};
use crate::{store, text};

/// One such program, with whatever starts it, its arguments, and an ending that only hides its status.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"^(?<start>\s*(?:[\w./@+=~-]+ +)*?(?:[\w./@+~-]*/)?",
        r"(?<name>ruff|flake8|pycodestyle|pyflakes|shellcheck|codespell|typos|biome|oxlint|eslint)(?:@\S+)?",
        r"(?: +(?:check|lint|ci)\b)?)(?<arguments>(?: +[^\s|;&<>$`()]+)*)(?<end>(?: +2>\S+)?(?: *\|\| *(?:true|:))?\s*)$"
    ))
});
static WORD: LazyLock<Regex> = LazyLock::new(|| text::pattern(r#"(?:'[^']*'|"[^"]*"|\S)+"#));
/// A word after which a path is something to lint, and no flag's value.
static TAKES_NO_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(
        r"^(?:[^-].*|--|-q|-.*=.*|--(?:no-.*|quiet|exit-zero|force-exclude|isolated|preview|unsafe-fixes))$",
    )
});
/// With these, a JavaScript linter knows the types of other files.
static USES_TYPES: LazyLock<Regex> =
    LazyLock::new(|| text::pattern(r"(?i)\bproject(?:Service)?\b|type-?(?:checked|aware)"));

/// The command of a linter whose findings in a file depend on no other file's code.
pub struct FileLinter {
    start: String,
    /// Without the files and folders to lint.
    arguments: Vec<String>,
    end: String,
}

impl FileLinter {
    /// For a `command` that runs in `dir`. `None` for any other linter, and for a script.
    pub fn of(command: &str, dir: &Path) -> Option<Self> {
        let call = CALL.captures(command)?;
        if ["eslint", "oxlint"].contains(&&call["name"]) && uses_types(command, dir) {
            return None;
        }
        let (mut arguments, mut may_be_target) = (Vec::new(), true);
        for word in WORD.find_iter(&call["arguments"]).map(|word| word.as_str()) {
            let name = word.trim_matches(['\'', '"']);
            let is_path = !name.starts_with('-') && (name.contains('*') || dir.join(name).exists());
            arguments.extend((!(may_be_target && is_path)).then(|| word.to_owned()));
            may_be_target = TAKES_NO_VALUE.is_match(word);
        }
        Some(Self { start: call["start"].into(), arguments, end: call["end"].into() })
    }

    /// The command for these files, which are named from its folder.
    pub fn command<'p>(&self, files: impl Iterator<Item = &'p Path>) -> String {
        let word = |file: &Path| {
            let name = file.to_string_lossy();
            text::shell_word(&if name.starts_with('-') { format!("./{name}") } else { name.into() })
        };
        let files = files.map(word).filter(|file| !self.arguments.contains(file));
        let words = Vec::from_iter(self.arguments.iter().cloned().chain(files));
        format!("{} {}{}", self.start, words.join(" "), self.end)
    }
}

fn uses_types(command: &str, dir: &Path) -> bool {
    let named = text::command_words(command).map(|word| dir.join(word)).filter(|it| it.is_file());
    let settings = with_includes(dir.ancestors().flat_map(settings_in).chain(named).collect());
    let says_so = |file: &PathBuf| {
        let bytes = store::read(file).ok().flatten().unwrap_or_default();
        !file.ends_with("pyproject.toml") && USES_TYPES.is_match(&text::decode(&bytes))
    };
    USES_TYPES.is_match(command) || settings.iter().any(says_so)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In a folder that has `src` and `rustfmt.toml`.
    fn narrowed(command: &str) -> Option<String> {
        let linter = FileLinter::of(command, Path::new(env!("CARGO_MANIFEST_DIR")))?;
        Some(linter.command(["a b.py", "-c.py"].map(Path::new).into_iter()))
    }

    #[test]
    fn the_files_take_the_place_of_what_it_would_lint() {
        let cases = [
            (
                "ruff check --no-fix --output-format json .",
                "ruff check --no-fix --output-format json",
            ),
            (
                "uv run ruff check src --config rustfmt.toml",
                "uv run ruff check --config rustfmt.toml",
            ),
            (".venv/bin/python -m flake8 -q src/*.py", ".venv/bin/python -m flake8 -q"),
            ("ruff check --src src", "ruff check --src src"),
        ];
        for (command, start) in cases {
            assert_eq!(narrowed(command), Some(format!("{start} 'a b.py' ./-c.py")));
        }
        assert_eq!(
            narrowed("ruff check . || true").unwrap(),
            "ruff check 'a b.py' ./-c.py || true"
        );
    }

    #[test]
    fn a_script_or_a_linter_of_the_whole_project_is_left_as_it_is() {
        for command in [
            "cargo clippy",
            "ruff check . | jq .",
            "ruff check $(git ls-files)",
            "sh ruff.sh",
            "oxlint --type-aware",
        ] {
            assert_eq!(narrowed(command), None, "{command}");
        }
    }
}
