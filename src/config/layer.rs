//! One configuration file, read and checked by itself.
//!
//! An error names the file, and for an unknown key also the key's line and the nearest known key.
//! The schema is not made for a file that serde accepts.

use std::path::Path;

use serde_yaml::{Mapping, Value};

use super::unknown::{self, UnknownKey};
use super::{Config, MAX_BYTES, position};
use crate::error::{Error, Result};
use crate::{store, text};

/// Finding a key's line takes a pass over the file, so further unknown keys are only counted.
const MAX_KEYS_NAMED: usize = 10;

pub struct Layer {
    /// What messages call the file.
    name: String,
    pub text: String,
}

impl Layer {
    pub fn new(name: &str, bytes: &[u8]) -> Result<Self> {
        if bytes.len() as u64 > MAX_BYTES {
            let problem = format!("{name} is larger than the limit of 1 MiB for a configuration");
            return Err(Error::input("limit", problem));
        }
        Ok(Self { name: name.into(), text: text::decode(bytes).into_owned() })
    }

    pub fn read(file: &Path) -> Result<Option<Self>> {
        Self::read_as(&file.display().to_string(), file)
    }

    pub fn read_as(name: &str, file: &Path) -> Result<Option<Self>> {
        store::read_up_to(file, MAX_BYTES + 1)?.map(|bytes| Self::new(name, &bytes)).transpose()
    }

    /// The keys that the file sets. An unknown one is an error.
    pub fn keys(&self) -> Result<Mapping> {
        let (keys, unknown) = self.parse()?;
        match unknown.first() {
            Some(key) => Err(Error::input("bad-config", self.describe(key))),
            None => Ok(keys),
        }
    }

    /// The keys that the file sets. An unknown one is left out, with a warning.
    pub fn known_keys(&self, warnings: &mut Vec<String>) -> Result<Mapping> {
        let (keys, unknown) = self.parse()?;
        to_config(keys.clone()).map_err(|cause| {
            let problem = format!("{}, without its unknown and empty keys: {cause}", self.name);
            Error::input("bad-config", problem)
        })?;
        warnings.extend(unknown.iter().take(MAX_KEYS_NAMED).map(|key| self.describe(key)));
        if unknown.len() > MAX_KEYS_NAMED {
            warnings.push(format!("{}: {} unknown keys in all", self.name, unknown.len()));
        }
        Ok(keys)
    }

    /// The known keys and the unknown ones. The values are checked only if none is unknown.
    fn parse(&self) -> Result<(Mapping, Vec<UnknownKey>)> {
        crate::yaml::check(&self.text, 64 * super::MAX_BYTES)
            .map_err(|excess| Error::input("bad-config", format!("{} {excess}", self.name)))?;
        let keys = serde_yaml::from_str::<Option<Mapping>>(&self.text);
        let mut keys = keys.map_err(|cause| self.error(&cause))?.unwrap_or_default();
        let mut unknown = Vec::new();
        if let Err(cause) = serde_yaml::from_str::<Option<Config>>(&self.text) {
            unknown = unknown::remove(&mut keys);
            if unknown.is_empty() {
                return Err(self.error(&cause));
            }
        }
        // A key with nothing after it, such as one whose entries are commented out, sets nothing.
        keys.retain(|_, value| !value.is_null());
        Ok((keys, unknown))
    }

    fn describe(&self, key: &UnknownKey) -> String {
        format!("{}: {key}", self.place(position::line(&self.text, &key.position)))
    }

    fn error(&self, cause: &serde_yaml::Error) -> Error {
        let place = self.place(cause.location().map(|location| location.line()));
        Error::input("bad-config", format!("{place}: {cause}"))
    }

    fn place(&self, line: Option<usize>) -> String {
        line.map_or_else(|| self.name.clone(), |line| format!("{}:{line}", self.name))
    }
}

fn to_config(keys: Mapping) -> serde_yaml::Result<Config> {
    // Through text, where `run: true` is a command and not a boolean.
    serde_yaml::from_str(&to_text(keys)?)
}

/// A key with nothing after it counts as not set, at any depth.
pub fn to_text(keys: Mapping) -> serde_yaml::Result<String> {
    let mut keys = Value::Mapping(keys);
    remove_empty_keys(&mut keys);
    serde_yaml::to_string(&keys)
}

fn remove_empty_keys(value: &mut Value) {
    match value {
        Value::Mapping(entries) => {
            entries.retain(|_, value| !value.is_null());
            entries.values_mut().for_each(remove_empty_keys);
        }
        Value::Sequence(items) => items.iter_mut().for_each(remove_empty_keys),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layer(text: &str) -> Layer {
        Layer::new("c.yaml", text.as_bytes()).unwrap()
    }

    fn error(text: &str) -> String {
        layer(text).keys().unwrap_err().message
    }

    fn unknown(line: usize, key: &str, nearest: &str) -> String {
        format!("c.yaml:{line}: unknown key '{key}'; the nearest known key is '{nearest}'")
    }

    fn mapping(text: &str) -> Mapping {
        serde_yaml::from_str(text).unwrap()
    }

    fn known_keys(text: &str) -> (Mapping, Vec<String>) {
        let mut warnings = Vec::new();
        (layer(text).known_keys(&mut warnings).unwrap(), warnings)
    }

    #[test]
    fn an_unknown_key_is_found_at_the_top() {
        assert_eq!(
            error("# gatse\nformat: gatse\ngatse:\n  - run: a\n"),
            unknown(3, "gatse", "gates")
        );
    }

    #[test]
    fn an_unknown_key_is_found_in_a_section() {
        assert_eq!(error("guard:\n  anywhere: [a]\n  SCOPE: off\n"), unknown(3, "SCOPE", "scope"));
    }

    #[test]
    fn an_unknown_key_is_found_in_a_list() {
        let text = "gates:\n  - run: a\n  - run: b\n    timout: 1m\n";
        assert_eq!(error(text), unknown(4, "timout", "timeout"));
    }

    #[test]
    fn an_unknown_key_is_found_in_the_fixer() {
        assert_eq!(error("fixer:\n  run: a\n  modle: b\n"), unknown(3, "modle", "model"));
    }

    #[test]
    fn an_unknown_key_is_found_in_a_panel() {
        let text = "panels:\n  one: [a]\n  two:\n    - a\n    - run: b\n      nmae: c\n";
        assert_eq!(error(text), unknown(6, "nmae", "name"));
    }

    #[test]
    fn the_line_is_right_in_flow_style() {
        let text = "{gates: [{run: a},\n  {run: b,\n  \"path\":\n  [c]}]}";
        assert_eq!(error(text), unknown(3, "path", "paths"));
    }

    #[test]
    fn the_line_is_right_with_a_bom_and_crlf() {
        let text = "\u{feff}format: a\r\ncommit:\r\n  signof: true\r\n";
        assert_eq!(error(text), unknown(3, "signof", "signoff"));
    }

    #[test]
    fn the_line_of_an_aliased_key_is_where_it_is_written() {
        let text = "fixer: &agent\n  run: a\n  model: b\ngates: [*agent]\n";
        assert!(error(text).starts_with("c.yaml:3: unknown key 'model'"));
    }

    #[test]
    fn a_key_that_is_not_a_string_is_unknown() {
        assert_eq!(error("one:\n  12: a\n"), unknown(2, "12", "prefix"));
    }

    #[test]
    fn sources_and_panels_may_have_any_name() {
        let text = "sources: {any: a}\npanels: {other: [b]}\nfromat: c\n";
        assert_eq!(error(text), unknown(3, "fromat", "format"));
    }

    #[test]
    fn a_bad_value_that_reads_like_an_unknown_key_is_a_bad_value() {
        let said = error("commit:\n  signoff: 'unknown field `a`, expected `b`'\n");
        assert!(said.starts_with("c.yaml:2: commit.signoff: invalid type"), "{said}");
    }

    #[test]
    fn each_dropped_key_warns_with_its_own_line() {
        let (keys, warnings) =
            known_keys("# a\n\nfromat: a\nwip:\ngates:\n  - {run: true, nmae: b}\nsetup: c\n");
        assert_eq!(keys, mapping("{gates: [{run: true}], setup: c}"));
        assert_eq!(warnings, [unknown(3, "fromat", "format"), unknown(6, "nmae", "name")]);
    }

    #[test]
    fn an_entry_whose_required_key_is_misspelt_is_dropped_whole() {
        let (keys, warnings) = known_keys("gates: [{rnu: a}, {run: b}]\nfixer: {rnu: c}\n");
        assert_eq!(keys, mapping("gates: [{run: b}]"));
        assert_eq!(warnings, [unknown(1, "rnu", "run"), unknown(2, "rnu", "run")]);
    }

    #[test]
    fn a_dropped_key_does_not_hide_a_bad_value() {
        let layer = layer("novel: 1\nguard: {scope: none}\n");
        let said = layer.known_keys(&mut Vec::new()).unwrap_err().message;
        assert!(said.contains("unknown variant `none`"), "{said}");
    }

    #[test]
    fn an_empty_list_inside_a_section_is_not_set() {
        let text = "guard:\n  anywhere:\n  # - docs/**\ngates:\n  - run: a\n    paths:\n";
        let config = to_config(known_keys(text).0).unwrap();
        assert!(config.guard.anywhere.is_empty());
        assert!(config.gates[0].paths.is_empty());
    }

    #[test]
    fn many_unknown_keys_are_counted() {
        let lines: Vec<_> = (0..5000).map(|number| format!("key{number}: 1")).collect();
        let (keys, warnings) = known_keys(&lines.join("\n"));
        assert!(keys.is_empty());
        assert_eq!(warnings[MAX_KEYS_NAMED..], ["c.yaml: 5000 unknown keys in all"]);
    }
}
