//! Subjects for a tool's findings, as in `style(ruff): remove unused imports (F401)`.
//!
//! Each passes `@commitlint/config-conventional`, and fits without being cut: where the tool's words are
//! too long, fewer of them are taken.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::FindingSummary;
use crate::text::{self, is_among};

pub(super) const WIDTH: usize = 72;

const VERBS: &str = "add apply avoid call change collapse combine convert delete derive drop elide \
    format inline insert merge move organize prefer remove rename replace require rewrite simplify sort \
    split use wrap";
/// A phrase that ends in one of these has lost its object.
const LOOSE_ENDS: &str = "a an and as at be by can could for from in instead is it must not of on or over should \
    than that the these this to using with extraneous redundant unnecessary unused useless";

/// For rules whose names and messages do not say what their fixes do.
const RULES_IN_WORDS: [(&str, &str); 9] = [
    (
        "gofmt gofumpt golines prettier/prettier whitespace wsl wsl_v5 nlreturn",
        "apply the formatting",
    ),
    ("gci goimports", "sort imports"),
    ("misspell", "correct spelling"),
    ("intrange", "use integer ranges in loops"),
    ("perfsprint", "use faster string conversions"),
    ("modernize", "use newer features of Go"),
    ("errorlint", "allow for wrapped errors"),
    ("copyloopvar", "remove copies of loop variables"),
    ("curly", "use braces consistently"),
];

fn in_words(finding: &FindingSummary) -> Option<String> {
    let rule = finding.label.as_deref()?;
    RULES_IN_WORDS
        .iter()
        .find(|(rules, _)| is_among(rules, &rule.to_ascii_lowercase()))
        .map(|(_, it)| (*it).to_owned())
}

fn fits(subject: &str) -> bool {
    subject.chars().count() <= WIDTH
}

/// As many whole words as fit.
pub(super) fn cut(subject: &str) -> String {
    let ends = subject.match_indices(' ').map(|(at, _)| at).chain([subject.len()]);
    let words = ends.map(|end| &subject[..end]).take_while(|start| fits(start)).last();
    words.map_or_else(|| subject.chars().take(WIDTH).collect(), str::to_owned)
}

/// Without what would leave it hanging. `None` if too little is left to say anything.
fn rounded(words: &[&str]) -> Option<String> {
    let is_whole = |end: &usize| {
        let quotes = words[..*end].concat().matches('`').count();
        quotes % 2 == 0 && !is_among(LOOSE_ENDS, &words[end - 1].to_ascii_lowercase())
    };
    let end = (2..=words.len()).rev().find(is_whole)?;
    Some(words[..end].join(" ").trim_end_matches(['.', ',', ':', ';']).to_owned())
}

fn is_order(phrase: &str) -> bool {
    phrase.split(' ').next().is_some_and(|word| is_among(VERBS, &word.to_ascii_lowercase()))
}

/// What all of these texts say, longest first: all of it, a clause, or how an order begins.
fn shared(texts: &BTreeSet<String>) -> Vec<String> {
    static BREAK: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"[.:;] +| \(|\)(?:[ .]|$)"));
    let Some(first) = texts.first() else { return Vec::new() };
    let words = Vec::from_iter(first.split(' '));
    let common = |other: &String| other.split(' ').zip(&words).take_while(|(a, b)| a == *b).count();
    let start = &words[..texts.iter().map(common).min().unwrap_or_default()];
    // As with "Remove `else`" and "Remove `elif`".
    let other_end = texts.last().and_then(|last| last.strip_prefix(&(start.join(" ") + " ")));
    let is_pair = texts.len() == 2 && start.len() + 1 == words.len();
    let either = other_end.filter(|end| is_pair && !end.contains(' ') && !first.contains(": "));
    let clauses = BREAK.split(first).filter(|it| texts.iter().all(|text| text.contains(it)));
    let clauses = clauses.filter_map(|clause| rounded(&Vec::from_iter(clause.split(' '))));
    let start = rounded(start).filter(|it| texts.len() == 1 || is_order(it));
    let either = either
        .map(|end| format!("{} or {}", first.trim_end_matches('.'), end.trim_end_matches('.')));
    either.into_iter().chain(start).chain(clauses).collect()
}

/// Ways to say what was done about the findings, best first: orders, and then the tool's complaints.
fn phrases(findings: &[&FindingSummary]) -> [Vec<String>; 2] {
    let titles = findings.iter().map(|it| text::one_line(&it.title)).collect();
    let advice = findings.iter().map(|it| it.advice.as_deref().and_then(|it| it.lines().next()));
    let advice = advice.map(|line| text::one_line(line.unwrap_or_default())).collect();
    let (mut orders, complaints): (Vec<_>, Vec<_>) =
        shared(&titles).into_iter().partition(|it| is_order(it));
    // "Replace with `x`" does not say what is replaced.
    let has_object =
        |it: &String| it.split(' ').nth(1).is_some_and(|it| !is_among("with it this", it));
    orders.extend(shared(&advice).into_iter().filter(|it| is_order(it) && has_object(it)));
    [orders, complaints].map(|all| all.iter().map(|phrase| in_lower_case(phrase)).collect())
}

/// A name such as `TypeError` keeps its capitals, and so cannot come first.
fn in_lower_case(phrase: &str) -> String {
    let mut letters = phrase.chars();
    match letters.next().filter(|first| first.is_alphabetic() && !first.is_lowercase()) {
        None => phrase.into(),
        Some(first) if letters.clone().take_while(|c| *c != ' ').all(char::is_lowercase) => {
            first.to_lowercase().chain(letters).collect()
        }
        Some(_) => format!("fix {phrase}"),
    }
}

fn scope(findings: &[&FindingSummary]) -> String {
    let sources = BTreeSet::from_iter(findings.iter().map(|it| text::one_line(&it.source)));
    let scope = Vec::from_iter(sources).join(",").replace(['(', ')'], "");
    if scope.is_empty() || scope.len() > 24 { "lint".into() } else { scope }
}

/// The rule's name, whole and then without its groups. Clippy's and Biome's are unique without them.
fn tails(finding: &FindingSummary) -> Vec<String> {
    let Some(rule) = &finding.label else { return vec![String::new()] };
    let short = rule.rsplit([':', '/']).next().unwrap_or(rule);
    let is_unique = rule.starts_with("clippy::") || rule.starts_with("lint/");
    let names = Some(rule.as_str()).filter(|_| !is_unique).into_iter().chain([short]);
    names.map(|name| format!(" ({name})")).collect()
}

fn count(findings: &[&FindingSummary]) -> String {
    format!("fix {}", text::count(findings.len(), "finding"))
}

/// The first that fits, of each phrase with each tail.
fn assemble(
    kind: &str,
    findings: &[&FindingSummary],
    phrases: &[String],
    tails: &[String],
) -> String {
    let (head, count) = (format!("{kind}({}): ", scope(findings)), count(findings));
    let with_tail = |tail| {
        phrases.iter().chain([&count]).map(|it| format!("{head}{it}")).map(move |it| it + tail)
    };
    let mut subjects = tails.iter().flat_map(|tail| with_tail(tail.as_str()));
    subjects.find(|subject| fits(subject)).unwrap_or_else(|| cut(&format!("{head}{count}")))
}

/// For findings of one rule, most often a single one.
pub(super) fn of_findings(kind: &str, findings: &[&FindingSummary]) -> String {
    let Some(first) = findings.first() else { return String::new() };
    let [orders, complaints] = phrases(findings);
    let mut phrases = Vec::from_iter(orders.into_iter().chain(in_words(first)).chain(complaints));
    if let [only] = findings {
        let title = in_lower_case(text::one_line(&only.title).trim_end_matches('.'));
        let words = Vec::from_iter(title.split(' ').take(WIDTH));
        phrases.extend((3..words.len()).rev().filter_map(|end| rounded(&words[..end])));
        phrases.extend(Some(title).filter(|it| !it.is_empty()));
    }
    phrases.extend(name_in_words(first));
    assemble(kind, findings, &phrases, &tails(first))
}

/// Such as "use const" for `useConst`. A rule with a code for a name has a page that is named in words.
fn name_in_words(finding: &FindingSummary) -> Option<String> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| text::pattern("[A-Z]?[a-z][a-z0-9]*|[A-Z0-9]+"));
    let name = finding.label.as_deref()?;
    let page = || Some(finding.why.as_deref()?.strip_prefix("See ")?.rsplit_once("/rules/")?.1);
    let name = if name.contains(char::is_lowercase) { name } else { page()? };
    let words =
        WORD.find_iter(name.rsplit([':', '/']).next()?).map(|it| it.as_str().to_lowercase());
    match Vec::from_iter(words).join(" ") {
        words if !words.contains(' ') => None,
        words if is_order(&words) => Some(words),
        words => Some(format!("fix {}", words.trim_start_matches("no "))),
    }
}

/// For a commit that stands for the rule, and not for the places that it happens to fix.
pub(super) fn of_rule(kind: &str, findings: &[&FindingSummary]) -> String {
    static ONE_UNUSED: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"^(remove (?:the )?unused \w*[^s\W])(?::.*)?$"));
    let Some(first) = findings.first() else { return String::new() };
    let [orders, complaints] = phrases(findings);
    let orders = orders.iter().map(|order| ONE_UNUSED.replace(order, "${1}s").into_owned());
    let phrases = in_words(first).into_iter().chain(orders).chain(name_in_words(first));
    assemble(kind, findings, &Vec::from_iter(phrases.chain(complaints)), &tails(first))
}

pub(super) fn of_rules(kind: &str, findings: &[&FindingSummary], phrase: Option<&str>) -> String {
    let rules = BTreeSet::from_iter(findings.iter().filter_map(|it| it.label.as_deref()));
    let counted = format!("{} of {}", count(findings), text::count(rules.len(), "rule"));
    let phrase = phrase.map_or(counted, str::to_owned);
    let tails = [format!(" ({})", Vec::from_iter(rules).join(", ")), String::new()];
    let head = format!("{kind}({}): {phrase}", scope(findings));
    tails
        .into_iter()
        .map(|tail| head.clone() + &tail)
        .find(|it| fits(it))
        .unwrap_or_else(|| cut(&head))
}

/// For findings in one file, which is named with as many of its folders as fit.
pub(super) fn of_file(kind: &str, findings: &[&FindingSummary], path: &str) -> String {
    let path = text::one_line(path);
    let starts = [0].into_iter().chain(path.match_indices('/').map(|(at, _)| at + 1));
    let tails = Vec::from_iter(starts.map(|start| format!(" in {}", &path[start..])));
    assemble(kind, findings, &phrases(findings).concat(), &tails)
}

/// What follows the scope, for parts of a diff: which files they change, as fully as fits.
pub(super) fn of_diff(findings: &[&FindingSummary]) -> String {
    let paths = BTreeSet::from_iter(findings.iter().filter_map(|it| it.subject.path.as_deref()));
    let names = Vec::from_iter(paths.iter().filter_map(|path| path.rsplit('/').next()));
    let changing = |files: &[&str]| format!("change {}", files.join(", "));
    let exact = match findings {
        [FindingSummary { line: None, title, .. }] => Some(title.clone()),
        [only] => Some(format!("change {}", only.place())),
        _ => None,
    };
    let phrases = exact.into_iter().chain([changing(&Vec::from_iter(paths)), changing(&names)]);
    let mut phrases = phrases.map(|phrase| text::one_line(&phrase));
    let fitting = phrases.find(|phrase| fits(&format!("fix(diff): {phrase}")));
    fitting.unwrap_or_else(|| format!("change {}", text::count(names.len(), "file")))
}
