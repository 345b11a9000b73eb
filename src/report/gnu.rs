//! `file:line:column: severity: message`, as compilers and many linters print it, with gcc's
//! `-fdiagnostics-parseable-fixits`. Columns are in no one unit, so only lines place a finding.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::json::Probe;
use super::{Fault, Read, Report, some_text};
use crate::finding::{Edit, Finding, Grid, Location, Safety, Severity, Span, Suggestion};
use crate::text::{self, pattern};

static DIAGNOSTIC: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^(?<path>(?:[A-Za-z]:)?[^\s:*>|\#-][^:]*) :(?<line>[0-9]{1,9}) (?::(?<column>[0-9]+))? (?::[0-9]+:[0-9]+)? (?::\s*|\s+(?:-\s)?)
          (?:[🔴🟠🟡🟢🔵]\s)?
          (?: (?<level>(?i:fatal\ error|error|warning|note|info|information|style|hint|help|remark|critical|high|medium|low|nit)|[EFWCR])
              (?:\[(?<code>[^\]]+)\]|\s(?<number>[A-Z]+[0-9]+))?:\s*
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

/// Pyright indents its lines, and the TypeScript compiler writes `file(line,column)`.
static DIALECT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^ +(\S+:[0-9]+:[0-9]+ - )|^([^\s(]+)\(([0-9]+),([0-9]+)\): "));

fn plain(line: &str) -> String {
    let line = text::printable(line);
    let usual = |found: &Captures<'_>| match found.get(1) {
        Some(start) => start.as_str().to_owned(),
        None => format!("{}:{}:{}: ", &found[2], &found[3], &found[4]),
    };
    DIALECT.replace(&line, usual).into_owned()
}

fn diagnostic(line: &str) -> Option<Captures<'_>> {
    let found = DIAGNOSTIC.captures(line.trim_end())?;
    // "Date: 10:15 in the morning" has the same shape.
    let names_a_file = found["path"].contains(['.', '/', '\\']) || found.name("level").is_some();
    let is_prose = found["path"].contains(' ')
        && found.name("column").is_none()
        && found.name("level").is_none();
    (names_a_file && !is_prose && !line.starts_with("In file included from")).then_some(found)
}

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    let starts = |line: &str, marks: &[&str]| marks.iter().any(|mark| line.starts_with(mark));
    probe.plain().is_some_and(|text| {
        // Pylint heads each module with stars, and golangci-lint ends with a list of counts.
        let is_bold = |line: &str| line.starts_with("**") && !line.starts_with("****");
        let is_count =
            |line: &str| line.rsplit_once(": ").is_some_and(|(_, n)| n.parse::<u32>().is_ok());
        let is_markdown =
            text.lines().any(|line| is_bold(line) || starts(line, &["```", "## ", "### "]));
        let is_bullet = |line: &&str| starts(line, &["- ", "* ", "1. ", "| "]) && !is_count(line);
        let bullets = text.lines().filter(is_bullet).count();
        !is_markdown
            && text.lines().filter(|line| diagnostic(&plain(line)).is_some()).nth(bullets).is_some()
    })
}

pub(super) fn read(text: &str, report: &mut Report) -> Read {
    let is_gcc = [" [-W", ": In function ", "\nfix-it:"].iter().any(|sign| text.contains(sign));
    let mut heading = None;
    for line in text.lines().map(plain) {
        if let Some(fix) = FIX_IT.captures(&line) {
            let number = |group: usize| fix[group].parse().unwrap_or_default();
            let path = report.name(&String::from_utf8_lossy(&unescape(&fix[1])));
            let edit = Edit::new(
                &path,
                Grid::BYTES.span((number(2), number(3)), (number(4), number(5))),
                unescape(&fix[6]),
            );
            if let Some(last) = report.findings.last_mut() {
                // Two notes that edit one place are alternatives, and the first is kept.
                let is_new = last.edits().iter().all(|earlier| earlier.span != edit.span);
                last.suggestion = Suggestion::new(
                    Safety::Unsafe,
                    last.edits().iter().cloned().chain(is_new.then_some(edit)),
                );
            }
        } else if let Some(found) = diagnostic(&line) {
            add(&found, is_gcc, heading, report)?;
        } else if let Some(word) = line.trim_end().strip_suffix(':') {
            heading = Severity::from_word(word);
        }
    }
    if report.findings.is_empty() {
        return Err(Fault::Malformed("no line has the form file:line: message".into()));
    }
    Ok(())
}

/// `heading` is the severity on a line of its own above it.
fn add(found: &Captures<'_>, is_gcc: bool, heading: Option<Severity>, report: &mut Report) -> Read {
    let message = &found["message"];
    let marked = RULE.captures(message);
    let rule = marked
        .as_ref()
        .and_then(|marked| marked.iter().skip(1).flatten().next())
        .or(found.name("code"))
        .or(found.name("number"));
    let rule = rule.map(|rule| rule.as_str());
    // ESLint writes `[Error/rule]`, and RuboCop a letter.
    let in_rule = rule.and_then(|rule| rule.split_once('/'));
    let in_rule = in_rule.filter(|(level, _)| matches!(*level, "Error" | "Warning"));
    let rule = in_rule.map(|(_, rule)| rule).or(rule);
    let level = found.name("level").or(found.name("tag")).map(|level| level.as_str());
    let level = match level.or(in_rule.map(|(level, _)| level)).unwrap_or_default() {
        "E" | "F" => "error",
        "C" | "R" => "style",
        level => level,
    };
    let line = found["line"].parse().ok().filter(|&line| line > 0);
    let location = Location {
        path: report.name(&found["path"]),
        span: line.map(|line| Span::Lines { first: line, last: line }),
    };
    // A note without a rule of its own explains the diagnostic before it.
    let explains = |last: &&mut Finding| {
        level == "note" && rule.is_none() && (is_gcc || last.locations.first() == Some(&location))
    };
    if let Some(last) = report.findings.last_mut().filter(explains) {
        last.why = some_text(text::shorten(
            &format!("{}\n{message}", last.why.as_deref().unwrap_or_default()),
            2000,
        ));
        return Ok(());
    }
    let source = match rule {
        _ if is_gcc => "gcc",
        Some(rule) if rule.starts_with("SC") => "shellcheck",
        _ if message.contains("  [") || location.path.ends_with(".py") && level == "note" => "mypy",
        _ => "lint",
    };
    let finding = Finding {
        source: report.name(source),
        rule: rule.and_then(some_text),
        severity: heading.filter(|_| level.is_empty()).unwrap_or(Severity::from_level(level)),
        title: RULE.replace(message, "").trim().into(),
        why: found
            .name("column")
            .and_then(|column| some_text(format!("At column {}.", column.as_str()))),
        locations: [location].into(),
        ..Finding::default()
    };
    report.push(finding)
}

/// A C string's content, as gcc and git quote it.
pub(super) fn unescape(quoted: &str) -> Vec<u8> {
    let (mut bytes, mut out) = (quoted.bytes().peekable(), Vec::new());
    while let Some(byte) = bytes.next() {
        out.push(match bytes.next_if(|_| byte == b'\\') {
            None => byte,
            Some(b'n') => b'\n',
            Some(b't') => b'\t',
            Some(b'r') => b'\r',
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
