//! A reader for each format: bytes in, findings out. No git and no processes.

mod cargo;
mod checkstyle;
pub mod diff;
mod eslint;
mod gitlab;
mod golangci;
mod json;
pub mod list;
mod log;
pub mod markdown;
mod oxlint;
mod rdjson;
mod ruff;
mod sarif;
mod semgrep;
mod shellcheck;
mod sonarqube;
pub mod threads;
mod typos;
pub mod words;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::finding::{Alternative, Finding, Span, Suggestion};
use crate::text;
use Reader::{Bytes, Text};
use json::Probe;

pub use golangci::is_go_formatter;

pub const MAX_BYTES: u64 = 256 * 1024 * 1024;
/// The code of the error for a linter that did not get through the code.
pub const FAILED_SCAN: &str = "source-failed";
const MAX_FINDINGS: usize = 200_000;
const MAX_NESTING: usize = 128;

#[derive(Debug)]
pub struct Format {
    pub name: &'static str,
    recognises: fn(&Probe<'_>) -> bool,
    read: Reader,
}

#[derive(Debug)]
enum Reader {
    Text(fn(&str, &mut Report) -> Read),
    /// For a format that holds files' own bytes.
    Bytes(fn(&[u8], &mut Report) -> Read),
}

/// In the order tried.
pub const FORMATS: &[Format] = &[
    Format { name: "sarif", recognises: sarif::recognises, read: Text(sarif::read) },
    Format { name: "ruff", recognises: ruff::recognises, read: Text(ruff::read) },
    Format { name: "eslint", recognises: eslint::recognises, read: Text(eslint::read) },
    Format { name: "cargo", recognises: cargo::recognises, read: Text(cargo::read) },
    Format { name: "oxlint", recognises: oxlint::recognises, read: Text(oxlint::read) },
    Format { name: "rdjson", recognises: rdjson::recognises, read: Text(rdjson::read) },
    Format {
        name: "rdjsonl",
        recognises: rdjson::recognises_lines,
        read: Text(rdjson::read_lines),
    },
    Format { name: "shellcheck", recognises: shellcheck::recognises, read: Text(shellcheck::read) },
    Format {
        name: "shellcheck-json1",
        recognises: shellcheck::recognises_json1,
        read: Text(shellcheck::read_json1),
    },
    Format { name: "semgrep", recognises: semgrep::recognises, read: Text(semgrep::read) },
    Format { name: "typos", recognises: typos::recognises, read: Text(typos::read) },
    Format { name: "golangci-lint", recognises: golangci::recognises, read: Text(golangci::read) },
    Format { name: "gitlab", recognises: gitlab::recognises, read: Text(gitlab::read) },
    Format { name: "sonarqube", recognises: sonarqube::recognises, read: Text(sonarqube::read) },
    Format { name: "threads", recognises: threads::recognises, read: Text(threads::read) },
    Format { name: "checkstyle", recognises: checkstyle::recognises, read: Text(checkstyle::read) },
    Format { name: "rustc", recognises: log::rustc::recognises, read: Text(log::rustc::read) },
    Format { name: "diff", recognises: diff::recognises, read: Bytes(diff::read) },
    Format { name: "list", recognises: list::recognises, read: Text(list::read) },
    Format { name: "gnu", recognises: log::recognises, read: Text(log::read) },
    Format { name: "markdown", recognises: markdown::recognises, read: Text(markdown::read) },
];

#[derive(Debug, Default)]
pub struct Report {
    pub format: &'static str,
    pub findings: Vec<Finding>,
    /// The text that the tool saw, where the report holds it.
    pub sources: HashMap<Arc<str>, String>,
    /// What the user should know was not read.
    pub warnings: Vec<String>,
    /// Where a Markdown report keeps its statuses.
    pub tracking: Option<markdown::Tracking>,
    names: HashSet<Arc<str>>,
}

/// Why a text is not a good report, without the report's name.
#[derive(Debug)]
enum Fault {
    Malformed(String),
    Limit(String),
    /// It says that the tool did not get through the code, for this reason.
    FailedScan(String),
}

type Read<T = ()> = std::result::Result<T, Fault>;

impl Report {
    /// Whether a program wrote it, and not a reviewer.
    pub fn is_from_a_tool(&self) -> bool {
        self.findings.iter().all(|finding| finding.written.is_none())
    }

    /// Tells a report that is walked again. Only the findings count, so that it stays the same when
    /// it is saved another way, or when statuses are written back to it.
    pub fn digest(&self) -> String {
        self.findings.iter().fold(text::digest(&[]), |so_far, finding| {
            let places = finding.locations.iter().map(|at| (&at.path, at.span, &[][..]));
            let edits =
                finding.edits().iter().map(|edit| (&edit.path, Some(edit.span), &*edit.text));
            let mut parts = vec![so_far.into_bytes(), finding.message().as_bytes().into()];
            for (path, span, text) in places.chain(edits) {
                let numbers = span.iter().flat_map(Span::numbers).flat_map(i64::to_be_bytes);
                parts.extend([path.as_bytes().into(), numbers.collect(), text.into()]);
            }
            text::digest(&parts.iter().map(Vec::as_slice).collect::<Vec<_>>())
        })
    }

    fn push(&mut self, finding: Finding) -> Read {
        if self.findings.len() >= MAX_FINDINGS {
            return Err(Fault::Limit(format!(
                "holds more than the limit of {MAX_FINDINGS} findings"
            )));
        }
        self.findings.push(finding);
        Ok(())
    }

    /// One copy of each path and tool name, however many findings have it.
    fn name(&mut self, name: &str) -> Arc<str> {
        self.names.get(name).cloned().unwrap_or_else(|| {
            let shared = Arc::<str>::from(name);
            self.names.insert(shared.clone());
            shared
        })
    }
}

/// To be raised whenever a reader comes to word a written finding differently.
pub const READING: u32 = 2;

pub fn too_large(name: &str) -> Error {
    Error::input("limit", format!("{name} is larger than the limit of 256 MiB for a report"))
}

pub fn format(name: &str) -> Result<&'static Format> {
    let short = name.to_lowercase();
    let short = match short.strip_suffix("-json").unwrap_or(&short) {
        "clippy" => "cargo",
        "golangci" => "golangci-lint",
        "json" | "yaml" => "list",
        "text" | "gcc" | "stylish" | "kotlin" => "gnu",
        "codeclimate" => "gitlab",
        other => other,
    };
    FORMATS.iter().find(|format| format.name == short).ok_or_else(|| {
        Error::usage(format!("unknown report format '{name}'"))
            .hint(format!("the formats are {}", names()))
    })
}

fn names() -> String {
    FORMATS.iter().map(|format| format.name).collect::<Vec<_>>().join(", ")
}

/// `name` is what messages call the report.
pub fn read(name: &str, bytes: &[u8], forced: Option<&'static Format>) -> Result<Report> {
    let text = text::decode(bytes);
    let error = |what: &str, fault| match fault {
        Fault::Malformed(cause) => {
            Error::input("bad-report", format!("cannot read {name} as {what}: {cause}"))
        }
        Fault::Limit(limit) => Error::input("limit", format!("{name} {limit}")),
        Fault::FailedScan(cause) => {
            let cause = text::shorten(&text::one_line(&cause), 300);
            Error::input(FAILED_SCAN, format!("{name} is of a scan that did not finish: {cause}"))
        }
    };
    if text.trim().is_empty() {
        return Err(Error::input("empty-report", format!("{name} is empty")));
    }
    // An agent may hand over its whole answer in a fence.
    let fenced =
        text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```")?.split_once('\n'));
    let text = fenced
        .filter(|(kind, inner)| {
            matches!(kind.trim(), "" | "json" | "yaml" | "yml") && !inner.contains("\n```")
        })
        .map_or(&*text, |(_, inner)| inner);
    let probe = Probe::new(text).map_err(|fault| error("JSON", fault))?;
    let Some(format) = forced.or_else(|| FORMATS.iter().find(|format| (format.recognises)(&probe)))
    else {
        return Err(Error::input(
            "unknown-format",
            format!("{name} is in no format that git fix knows"),
        )
        .hint(format!("`--input-format` takes {}", names())));
    };
    let mut report = Report { format: format.name, ..Report::default() };
    match format.read {
        // With a BOM, the report has been saved as text, in an encoding of its own.
        Bytes(read) if encoding_rs::Encoding::for_bom(bytes).is_none() => read(bytes, &mut report),
        Bytes(read) => read(text.as_bytes(), &mut report),
        Text(read) => read(probe.body(), &mut report),
    }
    .map_err(|fault| error(format.name, fault))?;
    // A Markdown report merges its own, and their places must stay as they are.
    if report.tracking.is_none() {
        merge_duplicates(&mut report.findings);
    }
    Ok(report)
}

fn merge_duplicates(findings: &mut Vec<Finding>) {
    let mut seen = HashSet::with_capacity(findings.len());
    let firsts: Vec<bool> = findings.iter().map(|finding| seen.insert(finding)).collect();
    drop(seen);
    let mut firsts = firsts.into_iter();
    findings.retain(|_| firsts.next().unwrap_or(true));
    findings.shrink_to_fit();
}

/// A finding's suggestion and its alternatives, from the fix that a tool would apply and the `choices`
/// that it would not. A lone choice is a suggestion.
fn offer(
    fix: Option<Suggestion>,
    mut choices: Vec<Alternative>,
) -> (Option<Suggestion>, Box<[Alternative]>) {
    let only = (fix.is_none() && choices.len() == 1).then(|| choices.remove(0).1);
    (fix.or(only), choices.into())
}

/// The path in a `file:` URI, or in a relative one.
fn path_of_uri(uri: &str) -> String {
    let path = uri.strip_prefix("file:").map_or(uri, |rest| {
        rest.strip_prefix("//").map_or(rest, |rest| &rest[rest.find('/').unwrap_or(0)..])
    });
    percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned()
}

/// Optional text from a report, where empty means none.
fn some_text(text: impl AsRef<str>) -> Option<Box<str>> {
    Some(text.as_ref().trim()).filter(|text| !text.is_empty()).map(Box::from)
}
