//! Finds the keys of a configuration that its JSON schema does not have, at any depth.
//!
//! The schema is made from `Config`, so the two cannot disagree. Only the names of keys are checked
//! here: values are left to serde. Making the schema takes time, so call this only for a file that
//! serde has refused.

use schemars::generate::SchemaSettings;
use serde_json::Value as Schema;
use serde_yaml::{Mapping, Value};

use super::Config;
use super::position::Step;

#[derive(Debug)]
pub struct UnknownKey {
    name: String,
    /// The known key of the same mapping that is spelt most like it.
    nearest: Option<String>,
    pub position: Vec<Step>,
}

impl std::fmt::Display for UnknownKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "unknown key '{}'", self.name)?;
        match &self.nearest {
            Some(nearest) => write!(f, "; the nearest known key is '{nearest}'"),
            None => Ok(()),
        }
    }
}

/// Takes the unknown keys out, and gives them in the order of the file.
///
/// A mapping that had one and lacks a required key is taken out whole. For example, nothing usable
/// is left of the gate `{rnu: make}`.
pub fn remove(keys: &mut Mapping) -> Vec<UnknownKey> {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<Config>();
    let mut search = Search::default();
    search.mapping(keys, schema.as_value(), &[]);
    search.found
}

/// What becomes of a value once its unknown keys are gone.
#[derive(PartialEq)]
enum Remainder {
    Keep,
    Drop,
}

#[derive(Default)]
struct Search {
    found: Vec<UnknownKey>,
}

impl Search {
    fn value(&mut self, value: &mut Value, schema: &Schema, position: &[Step]) -> Remainder {
        if let Some(entries) = value.as_mapping_mut()
            && let Some(schema) = alternative_with("additionalProperties", schema)
        {
            return self.mapping(entries, schema, position);
        }
        if let Some(items) = value.as_sequence_mut()
            && let Some(schema) = alternative_with("items", schema)
        {
            self.list(items, &schema["items"], position);
        }
        Remainder::Keep
    }

    fn list(&mut self, items: &mut Vec<Value>, item_schema: &Schema, position: &[Step]) {
        for (index, mut item) in std::mem::take(items).into_iter().enumerate() {
            let position = [position, &[Step::Item(index)]].concat();
            if self.value(&mut item, item_schema, &position) == Remainder::Keep {
                items.push(item);
            }
        }
    }

    fn mapping(&mut self, entries: &mut Mapping, schema: &Schema, position: &[Step]) -> Remainder {
        let found_before = self.found.len();
        for (index, (key, mut value)) in std::mem::take(entries).into_iter().enumerate() {
            let name = name_of(&key);
            let Some(value_schema) = schema_of_entry(&name, schema) else {
                let position = [position, &[Step::Key(index)]].concat();
                self.found.push(UnknownKey { nearest: nearest(&name, schema), name, position });
                continue;
            };
            let position = [position, &[Step::Value(index)]].concat();
            if self.value(&mut value, value_schema, &position) == Remainder::Keep {
                entries.insert(key, value);
            }
        }
        let mut required = list_at("required", schema).filter_map(Schema::as_str);
        let is_complete = required.all(|name| entries.contains_key(name));
        let had_unknown_key = self.found.len() > found_before;
        if had_unknown_key && !is_complete { Remainder::Drop } else { Remainder::Keep }
    }
}

/// The schema itself if it has `keyword`, or else the first of its alternatives that does. For
/// example, a fixer is a string or a mapping, and only the second says which keys it may have.
fn alternative_with<'s>(keyword: &str, schema: &'s Schema) -> Option<&'s Schema> {
    if schema.get(keyword).is_some() {
        return Some(schema);
    }
    let mut alternatives = list_at("anyOf", schema).chain(list_at("oneOf", schema));
    alternatives.find_map(|alternative| alternative_with(keyword, alternative))
}

fn list_at<'s>(keyword: &str, schema: &'s Schema) -> std::slice::Iter<'s, Schema> {
    schema[keyword].as_array().map(|list| list.iter()).unwrap_or_default()
}

/// `None` if the mapping may not have that key. Some, such as `sources`, may have any.
fn schema_of_entry<'s>(name: &str, mapping: &'s Schema) -> Option<&'s Schema> {
    let any_other = Some(&mapping["additionalProperties"]).filter(|schema| **schema != false);
    mapping["properties"].get(name).or(any_other)
}

fn nearest(name: &str, mapping: &Schema) -> Option<String> {
    let name = name.to_lowercase();
    let known = mapping["properties"].as_object()?.keys();
    known.min_by_key(|known| strsim::damerau_levenshtein(known, &name)).cloned()
}

/// YAML allows any value as a key, such as `1` or `true`.
fn name_of(key: &Value) -> String {
    match key.as_str() {
        Some(name) => name.to_owned(),
        None => serde_yaml::to_string(key).unwrap_or_default().trim_end().to_owned(),
    }
}
