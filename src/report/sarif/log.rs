//! The parts of SARIF 2.1.0 that we read.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Deserialize)]
pub struct Log<'a> {
    pub version: Option<String>,
    #[serde(borrow)]
    pub runs: Vec<Run<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run<'a> {
    pub tool: Tool,
    /// Read one at a time. Absent when the tool failed to run.
    #[serde(borrow)]
    pub results: Option<&'a RawValue>,
    pub column_kind: Option<String>,
    #[serde(default)]
    pub newline_sequences: Vec<String>,
    #[serde(default)]
    pub artifacts: Vec<Artifact>,
    #[serde(default)]
    pub original_uri_base_ids: HashMap<String, ArtifactLocation>,
    #[serde(default)]
    pub invocations: Vec<Invocation>,
}

#[derive(Deserialize)]
pub struct Tool {
    pub driver: Component,
    #[serde(default)]
    pub extensions: Vec<Component>,
}

#[derive(Deserialize)]
pub struct Component {
    pub name: String,
    pub guid: Option<String>,
    #[serde(default)]
    pub rules: Vec<Rule>,
    #[serde(default, rename = "globalMessageStrings")]
    pub message_strings: HashMap<String, Message>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub struct Rule {
    pub id: String,
    pub guid: Option<String>,
    pub short_description: Message,
    pub help_uri: Option<String>,
    pub default_configuration: Configuration,
    pub message_strings: HashMap<String, Message>,
    pub properties: Properties,
}

#[derive(Deserialize, Default)]
pub struct Configuration {
    pub level: Option<String>,
}

#[derive(Deserialize, Default)]
pub struct Properties {
    /// A number, usually written as a string.
    #[serde(rename = "security-severity")]
    security_severity: Option<Value>,
    /// Ours, and that of some tools which have more steps than SARIF's levels.
    pub severity: Option<Value>,
}

impl Properties {
    pub fn score(&self) -> Option<f64> {
        let score = self.security_severity.as_ref()?;
        score.as_f64().or_else(|| score.as_str()?.trim().parse().ok())
    }
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Message {
    pub text: Option<String>,
    markdown: Option<String>,
    pub id: Option<String>,
    pub arguments: Vec<Value>,
}

impl Message {
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref().or(self.markdown.as_deref())
    }
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub struct Invocation {
    pub execution_successful: Option<bool>,
    pub rule_configuration_overrides: Vec<Override>,
    pub tool_configuration_notifications: Vec<Outcome>,
    pub tool_execution_notifications: Vec<Outcome>,
}

#[derive(Deserialize)]
pub struct Override {
    pub descriptor: RuleReference,
    pub configuration: Configuration,
}

#[derive(Deserialize)]
pub struct Artifact {
    pub location: Option<ArtifactLocation>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct ArtifactLocation {
    pub uri: Option<String>,
    pub uri_base_id: Option<String>,
    pub index: Option<i64>,
}

/// A `result` or a notification.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub struct Outcome {
    pub rule_id: Option<String>,
    pub rule_index: Option<i64>,
    pub rule: Option<RuleReference>,
    pub kind: Option<String>,
    pub level: Option<String>,
    pub baseline_state: Option<String>,
    pub message: Message,
    pub locations: Vec<Location>,
    pub suppressions: Option<Vec<Suppression>>,
    pub fixes: Option<Vec<Fix>>,
    pub properties: Properties,
}

#[derive(Deserialize, Default, Clone)]
#[serde(rename_all = "camelCase")]
pub struct RuleReference {
    pub id: Option<String>,
    pub index: Option<i64>,
    pub guid: Option<String>,
    pub tool_component: Option<ComponentReference>,
}

#[derive(Deserialize, Clone)]
pub struct ComponentReference {
    pub name: Option<String>,
    pub index: Option<i64>,
    pub guid: Option<String>,
}

#[derive(Deserialize)]
pub struct Suppression {
    pub status: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Location {
    pub physical_location: Option<PhysicalLocation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PhysicalLocation {
    #[serde(default)]
    pub artifact_location: ArtifactLocation,
    pub region: Option<Region>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Region {
    pub start_line: Option<u32>,
    pub start_column: Option<u32>,
    pub end_line: Option<u32>,
    pub end_column: Option<u32>,
    pub char_offset: Option<i32>,
    pub char_length: Option<i32>,
    pub byte_offset: Option<i32>,
    pub byte_length: Option<i32>,
    pub snippet: Option<Content>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fix {
    #[serde(default)]
    pub description: Message,
    pub artifact_changes: Vec<ArtifactChange>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ArtifactChange {
    pub artifact_location: ArtifactLocation,
    pub replacements: Vec<Replacement>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Replacement {
    pub deleted_region: Region,
    pub inserted_content: Option<Content>,
}

#[derive(Deserialize, PartialEq)]
pub struct Content {
    pub text: Option<String>,
    pub binary: Option<String>,
}
