//! A commit's subject and body, made of its findings' words.
//!
//! Outside text stays text: it cannot start a line, and so cannot pose as a trailer.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::FindingSummary;
use crate::error::{Error, Result};
use crate::text;

const WIDTH: usize = 72;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Group {
    /// One commit for each rule
    Rule,
    /// One commit for each file
    File,
}

/// How a commit's message is made, once it is known which findings it fixes.
#[derive(Debug, Clone)]
pub enum Message {
    /// From those findings, with `commit.subject` if that is set.
    Findings {
        group: Option<Group>,
        template: Option<Rc<str>>,
    },
    /// This subject, and the places of the review threads.
    Threads {
        subject: String,
    },
    Text(String),
}

impl Message {
    /// A subject, and a body of labelled paragraphs.
    pub fn labelled(subject: &str, fields: &[(&str, &str)]) -> Self {
        Self::Text(labelled(subject, fields))
    }

    pub(super) fn text(&self, findings: &[&FindingSummary]) -> String {
        match self {
            Self::Findings { group, template } => about(findings, *group, template.as_deref()),
            Self::Threads { subject } => {
                let places = Vec::from_iter(findings.iter().map(|finding| finding.place()));
                labelled(subject, &[("Review threads", &places.join(", "))])
            }
            Self::Text(text) => text.clone(),
        }
    }
}

fn labelled(subject: &str, fields: &[(&str, &str)]) -> String {
    let field =
        |(name, value): &(&str, &str)| wrapped(&format!("{name}: {}", text::shorten(value, 1000)));
    with_subject(subject, &fields.iter().map(field).collect::<String>())
}

fn with_subject(subject: &str, body: &str) -> String {
    format!("{}\n\n{body}", text::shorten(&text::one_line(subject), WIDTH))
}

fn about(findings: &[&FindingSummary], group: Option<Group>, template: Option<&str>) -> String {
    let Some(first) = findings.first() else { return String::new() };
    let count = text::count(findings.len(), "finding");
    let (label, title) = match group.filter(|_| findings.len() > 1) {
        None => (&first.label, first.title.clone()),
        Some(Group::Rule) if findings.iter().all(|finding| finding.title == first.title) => {
            (&first.label, format!("{} ({} places)", first.title, findings.len()))
        }
        Some(Group::Rule) => (&first.label, count),
        Some(Group::File) => (&first.subject.path, count),
    };
    let sources: BTreeSet<_> = findings.iter().map(|finding| finding.source.as_str()).collect();
    let source = Vec::from_iter(sources).join(",");
    let subject = match (template, label) {
        (Some(template), _) => fill(
            template,
            [
                &source,
                &first.subject.id,
                label.as_deref().unwrap_or_default(),
                &title,
                &first.subject.severity.to_string(),
                first.subject.path.as_deref().unwrap_or_default(),
            ],
        ),
        (None, Some(label)) => format!("fix({source}): {label} — {title}"),
        (None, None) => format!("fix({source}): {title}"),
    };
    let line =
        |it: &&FindingSummary| wrapped(&format!("- {} ({})", it.describe(), it.subject.severity));
    let body =
        if let [only] = findings { details(only) } else { findings.iter().map(line).collect() };
    with_subject(&subject, &body)
}

const TEMPLATE_NAMES: [&str; 6] = ["source", "id", "rule", "title", "severity", "path"];

/// A misspelt name would go into every commit as it is.
pub fn check_template(template: &str) -> Result<()> {
    let names = text::pattern(r"\{(\w+)\}");
    let Some(unknown) = names.captures_iter(template).find(|it| !TEMPLATE_NAMES.contains(&&it[1]))
    else {
        return Ok(());
    };
    Err(Error::input("bad-config", format!("commit.subject has the unknown name {}", &unknown[0]))
        .hint(format!("the names are {}", TEMPLATE_NAMES.join(", "))))
}

/// With a value for each of the names. In one pass, so that a title which holds `{path}` stays as it is.
fn fill(template: &str, values: [&str; TEMPLATE_NAMES.len()]) -> String {
    let value = |name| Some(values[TEMPLATE_NAMES.iter().position(|known| *known == name)?]);
    let mut parts = template.split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |out, part| {
        match part.split_once('}').and_then(|(name, rest)| Some((value(name)?, rest))) {
            Some((value, rest)) => out + value + rest,
            None => out + "{" + part,
        }
    })
}

fn details(finding: &FindingSummary) -> String {
    let fields = [
        ("Finding", Some(finding.title.clone())),
        ("Why", finding.why.as_deref().map(|why| text::shorten(why, 1000))),
        ("Severity", Some(finding.subject.severity.to_string())),
        ("Place", Some(finding.place()).filter(|place| !place.is_empty())),
    ];
    let field =
        |(name, value): (&str, Option<String>)| Some(wrapped(&format!("{name}: {}", value?)));
    fields.into_iter().filter_map(field).collect()
}

/// Further lines are indented, so that outside text can never start a line and pose as a trailer.
fn wrapped(paragraph: &str) -> String {
    let (mut out, mut column) = (String::new(), 0);
    for word in text::one_line(paragraph).split(' ') {
        let width = word.chars().count();
        if column > 12 && column + 1 + width > WIDTH && !word.ends_with(':') {
            out += "\n  ";
            column = 2;
        } else if column > 0 {
            out += " ";
            column += 1;
        }
        out += word;
        column += width;
    }
    out + "\n"
}
