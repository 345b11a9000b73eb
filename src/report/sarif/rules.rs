//! The rule that a result refers to, and the message and the severity that the two give together.
//! The numbers are sections of the specification.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::log::{Component, Outcome, Rule, RuleReference, Run};
use super::nth;
use crate::finding::Severity;
use crate::text::pattern;

/// Each argument may be used any number of times.
const MOST_ARGUMENT_BYTES: usize = 64 * 1024;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\{|\}\}|\{([0-9]{1,9})\}"));
/// To a related location or to an address (3.11.6). `handlers[0](event)` is code.
static LINK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(^|[^\w\]])\[((?:\\.|[^\[\]\\])*)\]\((?:[0-9]+|[a-z]+:[^\s)]*)\)"));
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\([\[\]\\])"));
static LABEL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[A-Z][a-z]+(?: [A-Za-z]+)?: \S+$"));

pub struct Rules<'a> {
    run: &'a Run<'a>,
    /// By id and by GUID, with the component's place: the driver, and then the extensions.
    by_name: HashMap<&'a str, Vec<(usize, &'a Rule)>>,
    /// The levels that this run gave to rules, by id.
    levels: HashMap<&'a str, &'a str>,
}

/// What a result says, given its rule.
pub struct Described<'a> {
    pub rule: Option<&'a Rule>,
    pub id: Option<String>,
    pub severity: Severity,
    pub message: String,
}

impl<'a> Rules<'a> {
    pub fn of(run: &'a Run<'a>) -> Self {
        let mut rules = Self { run, by_name: HashMap::new(), levels: HashMap::new() };
        for (number, component) in components(run).enumerate() {
            for rule in &component.rules {
                for name in rule.guid.iter().chain([&rule.id]) {
                    rules.by_name.entry(name).or_default().push((number, rule));
                }
            }
        }
        for changed in run.invocations.iter().flat_map(|it| &it.rule_configuration_overrides) {
            let id = rules.find(&changed.descriptor).1.map(|rule| &*rule.id);
            rules.levels.extend(id.zip(changed.configuration.level.as_deref()));
        }
        rules
    }

    /// An index counts in the driver, unless a component is named (3.52, 3.54). Ids need not be unique.
    fn find(&self, wanted: &RuleReference) -> (&'a Component, Option<&'a Rule>) {
        let tool = &self.run.tool;
        let named = wanted.tool_component.as_ref().and_then(|wanted| {
            let is_it = |it: &Component| {
                wanted.guid.is_some() && it.guid == wanted.guid
                    || wanted.name.as_ref() == Some(&it.name)
            };
            let by_index =
                wanted.index.and_then(|index| usize::try_from(index).ok()?.checked_add(1));
            by_index.or_else(|| components(self.run).position(is_it))
        });
        let component = |number: usize| {
            number.checked_sub(1).and_then(|it| tool.extensions.get(it)).unwrap_or(&tool.driver)
        };
        let number = named.unwrap_or(0);
        // A result's id may add one part to its rule's, as in `CA5350/md5` (3.27.5).
        let ids =
            wanted.id.iter().flat_map(|id| [Some(&**id), id.rsplit_once('/').map(|(id, _)| id)]);
        let ids = Vec::from_iter(ids.flatten());
        let by_index = nth(&component(number).rules, wanted.index).map(|rule| (number, rule));
        let by_name = || {
            let found =
                wanted.guid.as_deref().iter().chain(&ids).find_map(|it| self.by_name.get(it))?;
            found.iter().take(8).find(|(own, _)| *own == number).or(found.first()).copied()
        };
        let found = by_index.filter(|(_, rule)| ids.is_empty() || ids.contains(&&*rule.id));
        let found = found.or_else(by_name).or(by_index);
        (component(found.map_or(number, |(number, _)| number)), found.map(|(_, rule)| rule))
    }

    pub fn describe(&self, found: &Outcome) -> Described<'a> {
        let reference = found.rule.clone().unwrap_or_default();
        let id = found.rule_id.clone().or(reference.id);
        let index = found.rule_index.filter(|&index| index >= 0).or(reference.index);
        let (component, rule) = self.find(&RuleReference { id: id.clone(), index, ..reference });
        Described {
            rule,
            id: id.or_else(|| Some(rule?.id.clone())),
            severity: self.severity(found, rule),
            message: message(found, rule, component),
        }
    }

    /// `security-severity` is a CVSS score, and has the steps that GitHub gives it.
    fn severity(&self, found: &Outcome, rule: Option<&Rule>) -> Severity {
        let stated =
            found.properties.severity.as_ref().and_then(|it| Severity::from_word(it.as_str()?));
        let is_ours = self.run.tool.driver.name == "git-fix";
        if let Some(stated) = stated.filter(|&it| is_ours || it == Severity::Critical) {
            return stated;
        }
        match found.properties.score().or_else(|| rule?.properties.score()).unwrap_or_default() {
            9.0.. => Severity::Critical,
            7.0.. => Severity::High,
            4.0.. => Severity::Medium,
            0.1.. => Severity::Low,
            _ => {
                let by_kind = found.kind.as_deref().filter(|kind| *kind != "fail").map(|_| "none");
                let by_rule = rule.and_then(|rule| {
                    self.levels
                        .get(&*rule.id)
                        .copied()
                        .or(rule.default_configuration.level.as_deref())
                });
                Severity::from_level(
                    found.level.as_deref().or(by_kind).or(by_rule).unwrap_or("warning"),
                )
            }
        }
    }
}

fn components<'a>(run: &'a Run<'a>) -> impl Iterator<Item = &'a Component> {
    [&run.tool.driver].into_iter().chain(&run.tool.extensions)
}

/// With its arguments put in (3.11.5, 3.11.7). Tools that give none do not escape their braces.
fn message(found: &Outcome, rule: Option<&Rule>, component: &Component) -> String {
    let stored = found.message.id.as_ref().and_then(|id| {
        rule.and_then(|rule| rule.message_strings.get(id))
            .or(component.message_strings.get(id))?
            .text()
    });
    let text = found.message.text.as_deref().or(stored).or(found.message.text());
    let text = text.or_else(|| rule?.short_description.text()).unwrap_or_default();
    if found.message.arguments.is_empty() && stored.is_none() {
        return text.into();
    }
    let mut room = MOST_ARGUMENT_BYTES;
    let filled = PLACEHOLDER.replace_all(text, |mark: &Captures<'_>| {
        let Some(number) = mark.get(1) else { return mark[0][..1].to_owned() };
        let argument =
            nth(&found.message.arguments, number.as_str().parse().ok()).filter(|_| room > 0);
        let argument = argument.map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned));
        room = room.saturating_sub(argument.as_ref().map_or(0, String::len));
        argument.unwrap_or_else(|| mark[0].to_owned())
    });
    filled.into_owned()
}

impl Described<'_> {
    /// The title, and what else the message says.
    pub fn wording(&self) -> (String, String) {
        let shown =
            |link: &Captures<'_>| format!("{}{}", &link[1], ESCAPE.replace_all(&link[2], "$1"));
        let plain = LINK.replace_all(self.message.trim(), shown);
        let (first, rest) = plain.split_once('\n').unwrap_or((&plain, ""));
        // Trivy's message is a form, whose first line only names the package or the file.
        let is_form = LABEL.is_match(first.trim()) && !rest.is_empty();
        match self.rule.and_then(|rule| rule.short_description.text()?.lines().next()) {
            Some(summary) if is_form => (summary.trim().into(), plain.to_string()),
            _ => (first.trim_end().into(), rest.into()),
        }
    }
}
