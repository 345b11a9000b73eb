//! A test task of make, just or mise, unless it starts a watch mode.

use super::{Folder, Guess, javascript};
use crate::text::pattern;

struct Runner {
    program: &'static str,
    command: &'static str,
    files: &'static [&'static str],
    /// Matches a file that defines the task.
    defines: &'static str,
}

const RUNNERS: [Runner; 3] = [
    Runner {
        program: "mise",
        command: "mise run test",
        files: &["mise.toml", ".mise.toml", ".config/mise.toml", ".mise/config.toml"],
        defines: r#"(?mR)^\[tasks\."?test"?\]|^tasks\.test\b|^\[tasks\].*\s+(?:[^\[\s].*\s+)*?"?test"?\s*="#,
    },
    Runner {
        program: "just",
        command: "just test",
        files: &["justfile", "Justfile", ".justfile"],
        // Only with parameters that may be left out.
        defines: r"(?mR)^@?test(?: +(?:\*\S+|[^\s=]+=\S+))* *:(?:[^=]|$)",
    },
    Runner {
        program: "make",
        command: "make test",
        files: &["GNUmakefile", "makefile", "Makefile"],
        defines: r"(?mR)^(?:[\w.-]+ +)*test(?: +[\w.-]+)* *::?(?:[^=:]|$)",
    },
];

pub(super) fn test(folder: &Folder) -> Option<Guess> {
    RUNNERS.iter().find_map(|runner| {
        let file = folder.first_of(runner.files)?;
        folder.program(runner.program, &[])?;
        let text = folder.text(file)?;
        let (before, _) = text.split_at(pattern(runner.defines).find(&text)?.end());
        let mut lines = text[before.trim_end().rfind('\n').map_or(0, |end| end + 1)..].lines();
        let is_own = |line: &&str| line.starts_with([' ', '\t']) || line.starts_with("run");
        let mut task = lines.next().into_iter().chain(lines.take_while(is_own));
        (!task.any(|line| javascript::starts_watch(folder, line)))
            .then(|| Guess::new("test", runner.command, file))
    })
}
