//! In what order rules are fixed. One order for all files and rounds lets a later round's fixes join
//! their rule's commit.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::RegexSet;

use crate::queue::{Item, Queue};

/// What a rule tidies up after. In each file it waits for the stages before its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Stage {
    Code,
    /// What other fixes leave unused.
    Unused,
    /// The order of imports, and formatting.
    Layout,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Rule {
    pub stage: Stage,
    source: String,
    name: Option<String>,
}

impl Rule {
    pub fn of(item: &Item) -> Self {
        static STAGES: LazyLock<RegexSet> = LazyLock::new(|| {
            let unused = r"^(?:F401|RUF100)$|(?i:unused.?imports?)$";
            let layout = concat!(
                r"^(?:I001|gofmt|gofumpt|goimports|gci|golines|prettier/prettier)$",
                r"|(?i:sort.*imports?|import.*(?:order|sort)|organize.?imports)"
            );
            RegexSet::new([unused, layout]).expect("valid patterns")
        });
        let name = item.label();
        let stage = STAGES.matches(name.as_deref().unwrap_or_default()).into_iter().next();
        let stage = stage.map_or(Stage::Code, |at| [Stage::Unused, Stage::Layout][at]);
        Self { stage, source: item.finding.source.to_string(), name }
    }
}

/// Within a stage, a rule with small edits goes before one that rewrites whole blocks around them.
#[derive(Default)]
pub(super) struct RuleOrder(HashMap<Rule, usize>);

impl RuleOrder {
    /// The findings by rule, in order. A rule keeps the place that it first got.
    pub fn groups(&mut self, queue: &Queue, indexes: &[usize]) -> Vec<Vec<usize>> {
        let mut by_rule = HashMap::<_, Vec<_>>::new();
        for &index in indexes {
            by_rule.entry(Rule::of(&queue.items[index])).or_default().push(index);
        }
        for (rule, indexes) in &by_rule {
            let size = |&index: &usize| {
                let files = queue.edits(&queue.items[index]).unwrap_or_default();
                files.iter().flat_map(|file| &file.splices).map(|it| it.range().len()).sum()
            };
            let largest = || indexes.iter().map(size).max().unwrap_or_default();
            self.0.entry(rule.clone()).or_insert_with(largest);
        }
        let mut groups = Vec::from_iter(by_rule);
        groups.sort_by_cached_key(|(rule, _)| (rule.stage, self.size_of(rule), rule.clone()));
        groups.into_iter().map(|(_, indexes)| indexes).collect()
    }

    pub fn size_of(&self, rule: &Rule) -> usize {
        self.0.get(rule).copied().unwrap_or_default()
    }
}
