//! A commit's subject and body, made of its findings' words.
//!
//! Outside text stays text: it cannot start a line, and so cannot pose as a trailer.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::FindingSummary;
use super::subject::{self, WIDTH};
use crate::error::{Error, Result};
use crate::finding::Finding;
use crate::path::RepoPath;
use crate::text;

/// What commitlint allows a line of the body, less a list's mark.
pub const LONGEST_LINE: usize = 98;
/// Of places or rules, and of `Fix-Id:` trailers, so that a message for a whole rule has at most 30 lines.
pub const MOST_LISTED: usize = 8;
const MOST_REASONS: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Group {
    /// One commit for each rule
    Rule,
    /// One commit for each file
    File,
}

/// What a commit of a linter's fixes is named for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rules {
    /// The first finding's rule. Any other was fixed along the way.
    One,
    Several,
    /// Fixes that could not be made before those of other rules.
    FollowUp,
}

/// How a commit's message is made, once it is known which findings it fixes.
#[derive(Debug, Clone)]
pub enum Message {
    /// From those findings, with `commit.subject` if that is set.
    Findings {
        group: Option<Group>,
        template: Option<Rc<str>>,
    },
    /// For all the findings of a rule, or of several: a short one, however many they are.
    Rules {
        /// The type of a conventional commit.
        kind: &'static str,
        rules: Rules,
        template: Option<Rc<str>>,
    },
    /// This subject, and the places of the review threads.
    Threads {
        subject: String,
    },
    /// For `git rebase --autosquash`, which knows the commit by this subject or id.
    Fixup {
        target: String,
    },
    Text(String),
}

impl Message {
    /// A subject, and a body of labelled paragraphs.
    pub fn labelled(subject: &str, fields: &[(&str, &str)]) -> Self {
        Self::Text(labelled(subject, fields))
    }

    /// How many findings its trailers may name.
    pub(super) fn most_ids(&self) -> usize {
        if matches!(self, Self::Rules { .. } | Self::Fixup { .. }) {
            MOST_LISTED
        } else {
            usize::MAX
        }
    }

    /// For when a hook rejects it.
    pub(super) fn hint(&self) -> Option<String> {
        let hint = "set `commit.subject` in .git-fix.yaml to a subject that the hook accepts, as in \
            `commit: {subject: 'chore: fix {rule}'}`";
        matches!(self, Self::Findings { .. } | Self::Rules { .. }).then(|| hint.into())
    }

    /// `reasons` say why it is a commit of its own, where it was to be absorbed.
    pub(super) fn text(
        &self,
        findings: &[&FindingSummary],
        edited_by_hook: &[RepoPath],
        reasons: &BTreeSet<&str>,
    ) -> String {
        let reason =
            |it: &&str| wrapped(&format!("On top because {}.", text::shorten(it, 2 * WIDTH)));
        let mut notes = String::from_iter(reasons.iter().take(MOST_REASONS).map(reason));
        if !edited_by_hook.is_empty() {
            let files = Some(text::some_of(edited_by_hook)).filter(|it| it.len() < 2 * WIDTH);
            let files = files.unwrap_or_else(|| text::count(edited_by_hook.len(), "file"));
            notes += &wrapped(&format!("The pre-commit hook added edits of its own to {files}."));
        }
        format!("{}\n\n{notes}", self.about(findings).trim_end())
    }

    pub fn subject(&self, findings: &[&FindingSummary]) -> String {
        self.about(findings).lines().next().unwrap_or_default().into()
    }

    fn about(&self, findings: &[&FindingSummary]) -> String {
        match self {
            Self::Rules { kind, rules, template } => {
                about_rules(findings, kind, *rules, template.as_deref())
            }
            Self::Findings { group, template } => about(findings, *group, template.as_deref()),
            Self::Threads { subject } => {
                let places = Vec::from_iter(findings.iter().map(|finding| finding.place()));
                labelled(subject, &[("Review threads", &places.join(", "))])
            }
            Self::Fixup { target } => {
                format!(
                    "fixup! {target}\n\n{}",
                    listed(findings.iter().map(|it| it.describe()).collect())
                )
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
    let is_diff =
        findings.iter().all(|it| it.source == Finding::DIFF && it.subject.stated.is_none());
    let (label, title) = match group.filter(|_| findings.len() > 1) {
        _ if is_diff => (&None, subject::of_diff(findings)),
        None => (&first.label, first.title.clone()),
        Some(Group::Rule) if findings.iter().all(|finding| finding.title == first.title) => {
            (&first.label, format!("{} ({} places)", first.title, findings.len()))
        }
        Some(Group::Rule) => (&first.label, count),
        Some(Group::File) => (&first.subject.path, count),
    };
    let (source, is_written) = (sources(findings), first.subject.stated.is_some());
    let file = first.subject.path.as_deref().filter(|_| group == Some(Group::File));
    let subject = match (template, file, label) {
        (Some(template), ..) => filled(template, findings, label.as_deref(), &title),
        (None, ..) if is_diff => format!("fix({source}): {title}"),
        (None, Some(file), _) if !is_written => subject::of_file("fix", findings, file),
        (None, None, _) if !is_written => subject::of_findings("fix", findings),
        (None, Some(file), _) => format!("fix({source}): {file} — {title}"),
        (None, None, Some(label)) => format!("fix({source}): {label} — {title}"),
        (None, None, None) => format!("fix({source}): {title}"),
    };
    let line =
        |it: &&FindingSummary| wrapped(&format!("- {} ({})", it.describe(), it.subject.severity));
    let body =
        if let [only] = findings { details(only) } else { findings.iter().map(line).collect() };
    with_subject(&subject, &body)
}

fn about_rules(
    findings: &[&FindingSummary],
    kind: &str,
    rules: Rules,
    template: Option<&str>,
) -> String {
    let Some(first) = findings.first() else { return String::new() };
    let own = Vec::from_iter(findings.iter().copied().filter(|it| it.label == first.label));
    let (subject, label) = match rules {
        Rules::One => (subject::of_rule(kind, &own), first.label.as_deref()),
        Rules::Several => (subject::of_rules(kind, findings, None), Some("several rules")),
        Rules::FollowUp => (
            subject::of_rules(kind, findings, Some("fix what other fixes brought up")),
            Some("the rest"),
        ),
    };
    let subject = template.map_or(subject.clone(), |template| {
        let title = subject.split_once(": ").map_or("", |(_, title)| title);
        let title = title.rsplit_once(" (").map_or(title, |(title, _)| title);
        subject::cut(&text::one_line(&filled(template, findings, label, title)))
    });
    let mut counts = BTreeMap::<_, usize>::new();
    for finding in findings {
        let name = if own.len() < findings.len() { &finding.label } else { &finding.subject.path };
        *counts.entry(name.as_deref().unwrap_or(&finding.source)).or_default() += 1;
    }
    let lines = match findings.len() {
        ..=MOST_LISTED => Vec::from_iter(findings.iter().map(|it| it.describe())),
        _ => counts
            .iter()
            .map(|(name, count)| format!("{} ({count})", text::one_line(name)))
            .collect(),
    };
    let count = text::count(findings.len(), "finding");
    format!("{subject}\n\nThe linter's own fixes, which close {count}:\n{}", listed(lines))
}

fn listed(mut lines: Vec<String>) -> String {
    if lines.len() > MOST_LISTED {
        let more = lines.split_off(MOST_LISTED - 1).len();
        lines.push(format!("and {more} more"));
    }
    lines.iter().map(|line| format!("- {}\n", text::shorten(line, LONGEST_LINE))).collect()
}

fn sources(findings: &[&FindingSummary]) -> String {
    let sources: BTreeSet<_> = findings.iter().map(|finding| finding.source.as_str()).collect();
    Vec::from_iter(sources).join(",")
}

/// With the first finding's id, severity and path.
fn filled(template: &str, findings: &[&FindingSummary], rule: Option<&str>, title: &str) -> String {
    let Some(FindingSummary { subject, .. }) = findings.first() else { return String::new() };
    let (severity, path) =
        (subject.severity.to_string(), subject.path.as_deref().unwrap_or_default());
    fill(
        template,
        [&sources(findings), &subject.id, rule.unwrap_or_default(), title, &severity, path],
    )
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
    let letters = Vec::from_iter(text::one_line(paragraph).chars());
    let words = letters.split(|&letter| letter == ' ').flat_map(|it| it.chunks(LONGEST_LINE));
    for word in words.map(String::from_iter) {
        let width = word.chars().count();
        let most = if column > 12 && !word.ends_with(':') { WIDTH } else { LONGEST_LINE };
        if column > 0 && column + 1 + width > most {
            out += "\n  ";
            column = 2;
        } else if column > 0 {
            out += " ";
            column += 1;
        }
        out += &word;
        column += width;
    }
    out + "\n"
}
