//! A plain list of findings in JSON or YAML. The doc comments are the text of its schema.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::json::{self, Probe};
use super::{Fault, MAX_BYTES, Read, Report, some_text};
use crate::finding::{Finding, Location, Severity, Span, Status, Written};
use crate::yaml;

/// What else people call a key. It counts only where the key itself is missing.
const OTHER_NAMES: [(&str, &str); 12] = [
    ("rule", "category"),
    ("path", "file"),
    ("file_path", "file"),
    ("filename", "file"),
    ("location", "file"),
    ("line_number", "line"),
    ("lines", "line"),
    ("title", "issue"),
    ("priority", "severity"),
    ("description", "why"),
    ("recommendation", "fix"),
    ("suggestion", "fix"),
];

/// One finding.
#[derive(Deserialize, JsonSchema)]
struct Entry {
    /// The author's own id, unique within this list.
    id: Option<Scalar>,
    /// critical, high, medium, low or info. The default is medium.
    severity: Option<String>,
    /// The kind of problem, such as SECURITY. `--rule` filters by it.
    category: Option<String>,
    /// The file, from the repository's root.
    file: Option<String>,
    /// A line, counted from 1, or a range such as "12-14".
    line: Option<Scalar>,
    /// The function or class.
    symbol: Option<String>,
    /// What is wrong, in one line.
    issue: String,
    /// Why it matters.
    why: Option<String>,
    /// How to fix it, in words.
    fix: Option<String>,
    /// Whether it stands in the way of the aim that `--goal` names.
    blocks_goal: Option<Scalar>,
    /// pending, fixed, skipped or deferred. The default is pending.
    status: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Scalar {
    Text(String),
    Number(u64),
    Flag(bool),
}

impl Scalar {
    fn text(self) -> String {
        match self {
            Self::Text(text) => text.trim().to_owned(),
            Self::Number(number) => number.to_string(),
            Self::Flag(flag) => flag.to_string(),
        }
    }
}

#[derive(JsonSchema)]
#[schemars(untagged, title = "Findings for git fix")]
#[expect(dead_code, reason = "it only describes the format; `read` forgives more")]
enum List {
    Bare(Vec<Entry>),
    Named { findings: Vec<Entry> },
}

/// The JSON schema of a plain list.
pub fn schema() -> String {
    let schema = schemars::generate::SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<List>();
    format!("{:#}\n", schema.as_value())
}

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    let is_yaml = |text: &str| {
        let text = text.replace('\r', "\n");
        let mut lines = text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#') && *line != "---");
        let key = |line: &str| {
            line.trim_start_matches(['-', ' ', '{', '"'])
                .split([':', '"'])
                .next()
                .unwrap_or_default()
                .to_lowercase()
        };
        let has_issue = text
            .lines()
            .any(|line| line.contains(':') && matches!(key(line).as_str(), "issue" | "title"))
            || [", issue:", "{issue:"].iter().any(|key| text.contains(key));
        let is_entry = |line: &str| {
            line.starts_with('-')
                && (line == "-"
                    || line.starts_with("- &")
                    || (line.contains(':')
                        && key(line).chars().all(|c| c.is_alphabetic() || c == '_')))
        };
        let opens = lines.next().is_some_and(is_entry)
            || text.lines().any(|line| line.trim_end().eq_ignore_ascii_case("findings:"));
        opens && has_issue && !text.contains("\n## ") && !text.contains("\n```")
    };
    ["issue", "title", "severity", "why"].iter().any(|key| probe.is_list_with(&[key]))
        || probe.is_object_with(&["findings"])
        || probe.is_object_with(&["issues"])
        || probe.plain().is_some_and(is_yaml)
}

pub(super) fn read(text: &str, report: &mut Report) -> Read {
    if text.starts_with('[') {
        return json::items(text, |entry| add(entry, report));
    }
    let document: Value = match text.starts_with('{') {
        true => json::document(text)?,
        false => {
            yaml::check(text, MAX_BYTES).map_err(|excess| Fault::Limit(excess.to_string()))?;
            serde_yaml::from_str(text).map_err(|cause| Fault::Malformed(cause.to_string()))?
        }
    };
    let list = match document {
        Value::Object(keys) => keys
            .into_iter()
            .find(|(key, _)| matches!(key.to_lowercase().as_str(), "findings" | "issues"))
            .map(|(_, list)| list),
        list => Some(list),
    };
    let Some(Value::Array(entries)) = list else {
        return Err(Fault::Malformed("it holds no list of findings".into()));
    };
    entries.into_iter().try_for_each(|entry| add(entry, report))
}

fn add(entry: Value, report: &mut Report) -> Read {
    let number = report.findings.len() + 1;
    let fault = |problem: String| Fault::Malformed(format!("in finding {number}: {problem}"));
    let Value::Object(keys) = entry else {
        return Err(fault("it is not a set of keys and values".into()));
    };
    let mut keys: Map<_, _> = keys
        .into_iter()
        .map(|(key, value)| (key.trim().to_lowercase().replace([' ', '-'], "_"), value))
        .collect();
    for (other, key) in OTHER_NAMES {
        let fits = |value: &Value| match (key, value) {
            ("severity", _) => value.as_str().and_then(Severity::from_word).is_some(),
            (_, value) => value.is_string() || (key == "line" && value.is_u64()),
        };
        if let Some(value) = keys.remove(other).filter(fits) {
            keys.entry(key).or_insert(value);
        }
    }
    let entry: Entry =
        serde_json::from_value(keys.into()).map_err(|cause| fault(cause.to_string()))?;
    let severity = entry.severity.and_then(some_text).map(|word| {
        Severity::from_word(&word).ok_or_else(|| {
            fault(format!("'{word}' is not a severity; use critical, high, medium, low or info"))
        })
    });
    let status = entry.status.and_then(some_text).map(|word| {
        Status::from_words(&word).ok_or_else(|| {
            fault(format!("'{word}' is not a status; use pending, fixed, skipped or deferred"))
        })
    });
    let blocks_goal = match entry.blocks_goal.map(|flag| flag.text().to_lowercase()).as_deref() {
        Some("true" | "yes" | "1") => true,
        Some("false" | "no" | "0" | "") | None => false,
        Some(other) => {
            return Err(fault(format!("blocks_goal is '{other}', and not true or false")));
        }
    };
    let lines = entry.line.map(Scalar::text).filter(|line| !matches!(line.as_str(), "" | "0")).map(
        |line| {
            super::markdown::line_ranges(&line)
                .first()
                .copied()
                .ok_or_else(|| fault(format!("'{line}' is not a line")))
        },
    );
    let lines = lines.transpose()?;
    let location = entry.file.and_then(some_text).map(|file| {
        let (file, own) = file
            .rsplit_once(':')
            .map(|(file, line)| (file, super::markdown::line_ranges(line)))
            .filter(|(_, own)| !own.is_empty())
            .unwrap_or((&file, Vec::new()));
        Location {
            path: report.name(file),
            span: lines.or(own.first().copied()).map(|(first, last)| Span::Lines { first, last }),
        }
    });
    let id = entry.id.map(Scalar::text).filter(|id| !id.is_empty());
    let finding = Finding {
        source: report.name("review"),
        rule: entry.category.and_then(some_text),
        severity: severity.transpose()?.unwrap_or_default(),
        title: entry.issue.trim().into(),
        why: entry.why.and_then(some_text),
        advice: entry.fix.and_then(some_text),
        locations: location.into_iter().collect(),
        written: Some(Box::new(Written {
            id,
            symbol: entry.symbol,
            blocks_goal,
            status: status.transpose()?.unwrap_or_default(),
            ..Written::default()
        })),
        ..Finding::default()
    };
    report.push(finding)
}
