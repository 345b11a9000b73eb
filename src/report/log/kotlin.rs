//! The Kotlin compiler as Gradle prints it: `w: file:///A.kt:12:9 message`, and before version 1.8
//! `w: /A.kt: (12, 9): message`.

use std::sync::LazyLock;

use regex::Regex;

use super::Diagnostic;
use crate::report::path_of_uri;
use crate::text::pattern;

static DIAGNOSTIC: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^\s*(?<level>[ew]):\ (?:\[ksp\]\ )? (?<path>.+?\.(?:kts?|java)) :\ ?\(? (?<line>[0-9]{1,9})
          (?:(?::|,\ )(?<column>[0-9]{1,9}))? \)?:?\ (?<message>\S.*)$",
    )
});

pub(super) fn diagnostic(line: &str) -> Option<Diagnostic> {
    let found = DIAGNOSTIC.captures(line)?;
    let path = &found["path"];
    Some(Diagnostic {
        source: "kotlin",
        path: if path.starts_with("file:") { path_of_uri(path) } else { path.into() },
        line: found["line"].parse().ok()?,
        column: found.name("column").and_then(|column| column.as_str().parse().ok()),
        level: if &found["level"] == "e" { "error" } else { "warning" }.into(),
        rule: None,
        message: found["message"].into(),
    })
}
