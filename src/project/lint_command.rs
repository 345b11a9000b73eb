//! What a linter's result depends on besides the code, read from its command line and from the scripts
//! and tasks that this runs. No shell is parsed, so it is a good guess and no more.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Folder;
use crate::text::{self, pattern};

/// A script may call another, which may call a task.
const MOST_DEPTH: usize = 3;

/// Programs that are known to answer `--version` and do nothing else.
static LINTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:ruff|flake8|pylint|mypy|pyright|bandit|black|eslint|oxlint|biome|tsc|stylelint|prettier|clippy",
        r"|golangci-lint|staticcheck|go|shellcheck|semgrep|typos|codespell|rubocop|yamllint|hadolint",
        r"|actionlint|gcc|g\+\+|clang|clang-tidy|cppcheck|rustc|cargo)$"
    ))
});

/// The words before a program's name when another one starts it, as in `uv run`.
static LAUNCHER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:|(?:\S*/)?(?:cargo|npx|npm|pnpm|yarn|bunx?|uvx?|poetry|pdm|pipx|pixi|bundle|python[0-9.]*)",
        r"(?: (?:run|exec|tool|dlx|python[0-9.]*|[-+]\S*))*)$"
    ))
});
static INTERPRETER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:\S*/)?(?:(?:ba|z|da)?sh|python[0-9.]*|node|ruby|perl|xargs|exec|\.)$")
});
/// What may stand before a command and leave it the same command.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:\w+=.*|env|timeout|nice|time|command|exec|if|then|else|do|!|\{|-.*|[0-9.]+[smh]?)$",
    )
});
static SETTINGS_FLAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:-[cf]|--?[\w-]*(?:config|rc|rules|ignore-path)[\w-]*)$"));
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$\{?([A-Za-z_]\w*)\}?"));

#[derive(Debug, Default)]
pub struct LintCommand {
    /// With its scripts.
    pub programs: BTreeSet<PathBuf>,
    /// The files or folders that it gives to flags such as `--config`.
    pub settings: BTreeSet<PathBuf>,
    /// All the files and folders that it names.
    pub paths: BTreeSet<PathBuf>,
    /// Every word of it and of its scripts, among which are the names of files that they read.
    pub words: BTreeSet<String>,
    /// The variables that it and its scripts name.
    pub variables: BTreeSet<String>,
    /// Command lines that print its tools' versions, with the folders to run them in.
    pub version_commands: BTreeSet<(PathBuf, String)>,
}

impl LintCommand {
    /// For a command that runs in `dir`.
    pub fn read(command: &str, dir: &Path) -> Self {
        let mut found = Self::default();
        found.read_script(command, dir, 0);
        found
    }

    fn read_script(&mut self, script: &str, dir: &Path, depth: usize) {
        self.words.extend(text::command_words(script).map(str::to_owned));
        self.variables.extend(VARIABLE.captures_iter(script).map(|it| it[1].to_owned()));
        let value = |name: &Captures<'_>| std::env::var(&name[1]).unwrap_or_default();
        let (script, mut dir) = (VARIABLE.replace_all(script, value), dir.to_owned());
        for command in script.split(['\n', ';', '&', '|', '(', ')', '`']) {
            let words = command.split_whitespace().map(|word| word.trim_matches(['\'', '"', '@']));
            let words = words.skip_while(|word| PREFIX.is_match(word)).flat_map(|it| it.split('='));
            let words = Vec::from_iter(words);
            let paths = words.iter().filter(|word| !word.is_empty()).map(|word| dir.join(word));
            self.paths.extend(paths.filter(|path| path.exists()));
            match &words[..] {
                ["cd", folder] => dir.push(folder),
                words => self.read_command(words, &dir, depth),
            }
        }
    }

    fn read_command(&mut self, words: &[&str], dir: &Path, depth: usize) {
        let folder = Folder::at(dir);
        for (at, word) in words.iter().enumerate() {
            let (before, name) = (&words[..at], word.rsplit('/').next().unwrap_or(word));
            let follows = |lead: &Regex| before.last().is_some_and(|last| lead.is_match(last));
            let is_linter = LINTER.is_match(name) && LAUNCHER.is_match(&before.join(" "));
            let is_program = at == 0 || follows(&INTERPRETER);
            let here = Some(dir.join(word)).filter(|file| !word.is_empty() && file.exists());
            let file = match here.filter(|file| at > 0 || (word.contains('/') && file.is_file())) {
                None if is_program => which::which(word).ok(),
                here => here.filter(|_| is_program || follows(&SETTINGS_FLAG)),
            };
            let script = file.as_ref().filter(|_| is_program && !is_linter && depth < MOST_DEPTH);
            let script =
                script.and_then(|file| folder.text(file.to_str()?)).filter(|it| !it.contains('\0'));
            // The project's other scripts, which a Makefile names too, are never run.
            let may_ask = depth == 0 || !word.contains('/') && at == 0;
            if is_linter || (may_ask && script.as_ref().is_some_and(|it| it.contains("--version")))
            {
                let flag = if name == "go" { "version" } else { "--version" };
                let asked = words[..=at].iter().chain([&flag]).map(|it| text::shell_word(it));
                self.version_commands.insert((dir.into(), Vec::from_iter(asked).join(" ")));
            }
            if is_program { &mut self.programs } else { &mut self.settings }.extend(file);
            script.iter().for_each(|script| self.read_script(script, dir, depth + 1));
        }
        let task = match words {
            ["npm" | "pnpm" | "yarn" | "bun", rest @ ..] => {
                folder.text("package.json").and_then(|it| {
                    let manifest: serde_json::Value = serde_json::from_str(&it).ok()?;
                    rest.iter()
                        .find_map(|name| Some(manifest["scripts"][name].as_str()?.to_owned()))
                })
            }
            ["make", ..] => folder
                .first_of(&["GNUmakefile", "makefile", "Makefile"])
                .and_then(|it| folder.text(it)),
            ["just", ..] => folder
                .first_of(&["justfile", "Justfile", ".justfile"])
                .and_then(|it| folder.text(it)),
            _ => None,
        };
        task.iter()
            .filter(|_| depth < MOST_DEPTH)
            .for_each(|it| self.read_script(it, dir, depth + 1));
    }
}
