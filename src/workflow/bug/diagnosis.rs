//! What the fixer says about a bug.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use crate::agent::Answer;

pub const FORM: &str = "End with one JSON object: {\"status\": \"fixed|escalated|not_a_bug|failed\", \"root_cause_layer\": \"1|2|3|multi\", \
    \"judgment\": \"unambiguous|ambiguous\", \"fix_type\": \"...\", \"fix_description\": \"the root cause and the fix\"}. \
    If it is ambiguous which layer is wrong, change nothing, and add \"escalation\" with \"expected\", \"actual\" and \"specified\", and \"proposed_change\".";

const OVER_BUDGET: &str = "the budget is spent";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Fixed,
    Escalated,
    NotABug,
    Failed,
}

#[derive(Debug, Clone, Serialize)]
pub struct Diagnosis {
    pub status: Ending,
    /// `1`, `2`, `3` or `multi`.
    pub layer: Option<String>,
    pub fix_type: Option<String>,
    pub summary: String,
    /// Whether a commit changed anything but the specification.
    pub code_changed: bool,
    #[serde(skip)]
    pub is_ambiguous: bool,
    /// Everything that it said, for the user to decide on.
    #[serde(skip)]
    pub details: BTreeMap<String, String>,
}

fn flatten(key: &str, value: &Value, into: &mut BTreeMap<String, String>) {
    match value {
        Value::Object(keys) => keys.iter().for_each(|(key, value)| flatten(key, value, into)),
        Value::Null => {}
        _ => drop(into.insert(
            key.to_lowercase(),
            value.as_str().map_or_else(|| value.to_string(), str::to_owned),
        )),
    }
}

impl Diagnosis {
    pub fn of(status: Ending, summary: impl Into<String>) -> Self {
        Self {
            status,
            layer: None,
            fix_type: None,
            summary: summary.into(),
            code_changed: false,
            is_ambiguous: false,
            details: BTreeMap::new(),
        }
    }

    pub fn over_budget() -> Self {
        Self::of(Ending::Failed, OVER_BUDGET)
    }

    pub fn is_over_budget(&self) -> bool {
        self.summary == OVER_BUDGET
    }

    /// From JSON, or from `key: value` lines between the markers.
    pub fn read(answer: &Answer) -> Option<Self> {
        let mut details = BTreeMap::new();
        let marked = answer
            .text
            .rsplit_once("---bugfix-result---")
            .and_then(|(_, rest)| rest.split_once("---end-bugfix-result---"));
        match marked.filter(|(block, _)| crate::yaml::check(block, 64 << 20).is_ok()) {
            Some((block, _)) => match serde_yaml::from_str::<Value>(block) {
                Ok(value) => flatten("", &value, &mut details),
                // A description with a colon in it is not YAML.
                Err(_) => details.extend(
                    block
                        .lines()
                        .filter_map(|line| line.split_once(':'))
                        .map(|(key, value)| (key.trim().to_lowercase(), value.trim().into())),
                ),
            },
            None => flatten("", &Value::Object(answer.object("status")?.0), &mut details),
        }
        let word = |key: &str| details.get(key).map(|word| word.trim().to_lowercase());
        let status = match word("status")?.replace([' ', '-'], "_").as_str() {
            "fixed" => Ending::Fixed,
            "escalated" => Ending::Escalated,
            "not_a_bug" => Ending::NotABug,
            "failed" => Ending::Failed,
            _ => return None,
        };
        Some(Self {
            status,
            layer: word("root_cause_layer"),
            fix_type: details.get("fix_type").cloned(),
            summary: details
                .get("fix_description")
                .or(details.get("escalation"))
                .cloned()
                .unwrap_or_default(),
            code_changed: false,
            is_ambiguous: word("judgment").as_deref() == Some("ambiguous"),
            details,
        })
    }
}
