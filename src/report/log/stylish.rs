//! ESLint's default output, which Stylelint and `next lint` imitate: a file's name, and below it rows of
//! `line:column  level  message  rule`.

use std::sync::LazyLock;

use regex::Regex;

use super::Diagnostic;
use crate::text::pattern;

static ROW: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^\s*(?<line>[0-9]{1,9}):(?<column>[0-9]{1,9}) \s+ (?<level>[Ee]rror|[Ww]arning|✖|⚠|×|‼):? \s+
          (?<message>\S.*?) (?:\s{2,}(?<rule>[\w@/-]+))?$",
    )
});

#[derive(Default)]
pub(super) struct Reader {
    /// The last line that was not empty, unless it was a row.
    previous: Option<String>,
    file: Option<String>,
}

impl Reader {
    pub fn diagnostic(&mut self, line: &str) -> Option<Diagnostic> {
        let Some(row) = ROW.captures(line) else {
            if !line.is_empty() {
                self.previous = Some(line.into());
            }
            return None;
        };
        // A message may have several lines, so what stands above a row need not be a file.
        let is_file = |line: &String| {
            let extension = line.rsplit_once('.').map_or("", |(_, extension)| extension);
            (1..=8).contains(&extension.len())
                && extension.chars().all(|c| c.is_ascii_alphanumeric())
                && !line.trim().contains("  ")
        };
        self.file = self.previous.take().filter(is_file).or(self.file.take());
        let is_error = matches!(&row["level"], "error" | "Error" | "✖" | "×");
        Some(Diagnostic {
            source: if row["level"].is_ascii() { "eslint" } else { "stylelint" },
            path: self.file.as_ref()?.trim().into(),
            line: row["line"].parse().ok()?,
            column: row["column"].parse().ok(),
            level: if is_error { "error" } else { "warning" }.into(),
            rule: row.name("rule").map(|rule| rule.as_str().into()),
            message: row["message"].into(),
        })
    }
}
