//! `file:line:column: severity: message` and its near relatives, with gcc's
//! `-fdiagnostics-parseable-fixits`.

use std::sync::LazyLock;

use regex::Regex;

use super::Diagnostic;
use crate::finding::{Edit, Grid};
use crate::report::Report;
use crate::text::pattern;

/// Maven puts the level first. Pyright indents, and TypeScript and MSBuild write `file(line,column)`.
static DIAGNOSTIC: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^(?: \[(?<first>ERROR|WARNING|WARN)\]\ | (?<indent>\s+) )?
          (?<path>(?:/?[A-Za-z]:)?[^\s:*>|\#-][^:]*?)
          (?: :(?<line>[0-9]{1,9}) (?::(?<column>[0-9]{1,9}))? (?::[0-9]+:[0-9]+)? (?<gap>:\s*|\s+(?:-\s)?)
            | (?:\(|:\[) (?<line2>[0-9]{1,9}) (?:,(?<column2>[0-9]{1,9}))? (?:,[0-9]+,[0-9]+)? (?:\)\ ?:|\])\s+ )
          (?:[🔴🟠🟡🟢🔵]\s)?
          (?: (?<level>(?i:fatal\ error|error|warning|note|message|info|information|style|hint|help|remark|blocker|critical|high|major|medium|minor|low|nit)|[EFWCR])
              (?:\[(?<code>[^\]]+)\]|\s(?<number>[A-Z]+[0-9]+))?(?:\ ?:|\ [-—]\ )\s*
            | \[(?<tag>(?i:error|warning|info|critical|high|medium|low))\]\s* )?
          (?<message>\S.*)$",
    )
});
static FIX_IT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^fix-it:"(.*)":\{([0-9]{1,9}):([0-9]{1,9})-([0-9]{1,9}):([0-9]{1,9})\}:"(.*)"$"#)
});
static RULE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^([A-Z]{1,6}[0-9]{2,4}):? |\s+\[([\w:./@=,+-]+)\]$|\s\(([a-z][a-z0-9-]+)\)$")
});
/// MSBuild names the project that it was building.
static PROJECT: LazyLock<Regex> = LazyLock::new(|| pattern(r" \[[^\[\]]*\.\w+proj(?:::.*)?\]$"));
/// Quoted source, and gcc's account of how it came to a place.
static CONTEXT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*[0-9]* +\||^In file included from |:[0-9]+: +(?:recursively )?(?:required|instantiated) (?:from|by|for) ",
    )
});

pub(super) fn diagnostic(line: &str) -> Option<Diagnostic> {
    let line = PROJECT.replace(line, "");
    let found = DIAGNOSTIC.captures(&line).filter(|_| !CONTEXT.is_match(&line))?;
    let part = |names: &[&str]| names.iter().find_map(|name| Some(found.name(name)?.as_str()));
    let (path, message) = (&found["path"], &found["message"]);
    let (level, column) = (part(&["level", "tag", "first"]), part(&["column", "column2"]));
    // "Date: 10:15 in the morning" has the same shape, and so has a stack trace.
    let is_bare_place = path.contains(['.', '/', '\\'])
        && (column.is_some() || !path.contains(' ') && found.name("line").is_some())
        && found.name("indent").is_none()
        && part(&["gap"]) != Some(":   ");
    let is_file = path.contains(['.', '/', '\\']) || !path.contains(' ');
    // In a line that is only a place, the column would pass for the message.
    let is_column = part(&["gap"]) == Some(":") && message.parse::<u32>().is_ok();
    if !(is_bare_place || level.is_some() && is_file) || is_column {
        return None;
    }
    let marked = RULE.captures(message);
    let marked = marked.as_ref().and_then(|it| Some(it.iter().skip(1).flatten().next()?.as_str()));
    let rule = marked.or(part(&["code", "number"]));
    // ESLint writes `[Error/rule]`, and RuboCop a letter.
    let in_rule = rule.and_then(|rule| rule.split_once('/'));
    let in_rule = in_rule.filter(|(level, _)| matches!(*level, "Error" | "Warning"));
    let rule = in_rule.map(|(_, rule)| rule).or(rule);
    let level = match level.or(in_rule.map(|(level, _)| level)).unwrap_or_default() {
        "E" | "F" => "error".into(),
        "C" | "R" => "style".into(),
        "message" => "note".into(),
        level => level.to_lowercase(),
    };
    let source = match rule {
        Some(rule) if rule.starts_with("SC") => "shellcheck",
        _ if message.contains("  [") || path.ends_with(".py") && level == "note" => "mypy",
        _ => "lint",
    };
    Some(Diagnostic {
        source,
        path: path.into(),
        line: part(&["line", "line2"])?.parse().ok()?,
        column: column.and_then(|column| column.parse().ok()),
        level,
        rule: rule.map(str::to_owned),
        message: RULE.replace(message, "").trim().into(),
    })
}

pub(super) fn fix_it(line: &str, report: &mut Report) -> Option<Edit> {
    let fix = FIX_IT.captures(line)?;
    let number = |group: usize| fix[group].parse().unwrap_or_default();
    let path = report.name(&String::from_utf8_lossy(&unescape(fix[1].as_bytes())));
    let span = Grid::BYTES.span((number(2), number(3)), (number(4), number(5)));
    Some(Edit::new(&path, span, unescape(fix[6].as_bytes())))
}

/// A header is named by the way that led to it, as in `src/../include/a.h`.
pub(super) fn normal(path: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).filter(|part| *part != ".") {
        if part != ".." || parts.pop_if(|last| last != "..").is_none() {
            parts.push(part.to_owned());
        }
    }
    parts
}

/// A C string's content, as gcc and git quote it.
pub(in crate::report) fn unescape(quoted: &[u8]) -> Vec<u8> {
    let (mut bytes, mut out) = (quoted.iter().copied().peekable(), Vec::new());
    while let Some(byte) = bytes.next() {
        out.push(match bytes.next_if(|_| byte == b'\\') {
            None => byte,
            Some(b'n') => b'\n',
            Some(b't') => b'\t',
            Some(b'r') => b'\r',
            Some(b'a') => 7,
            Some(b'b') => 8,
            Some(b'v') => 11,
            Some(b'f') => 12,
            Some(first @ b'0'..=b'7') => {
                let digits =
                    std::iter::from_fn(|| bytes.next_if(|digit| (b'0'..=b'7').contains(digit)))
                        .take(2);
                digits
                    .fold(first - b'0', |sum, digit| sum.wrapping_mul(8).wrapping_add(digit - b'0'))
            }
            Some(other) => other,
        });
    }
    out
}
