//! Git's configuration, as the git on `PATH` reads it.

use std::collections::BTreeSet;

#[derive(Debug, Default)]
pub struct Settings {
    pairs: Vec<(String, Option<String>)>,
    origins: BTreeSet<String>,
}

impl Settings {
    /// From `git config -z --list --show-origin`.
    pub(super) fn parse(list: &[u8]) -> Self {
        let (mut settings, mut fields) =
            (Self::default(), super::fields(list).map(String::from_utf8_lossy));
        while let Some((origin, field)) = fields.next().zip(fields.next()) {
            settings.origins.insert(origin.into());
            settings.pairs.push(match field.split_once('\n') {
                Some((key, value)) => (key.into(), Some(value.into())),
                None => (field.into(), None),
            });
        }
        settings
    }

    pub(super) fn has_origin(&self, origin: &str) -> bool {
        self.origins.contains(origin)
    }

    /// Every pair in the order read. Keys are lower case but for their subsection, and a key
    /// without a value is `true`.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.pairs.iter().map(|(key, value)| (key.as_str(), value.as_deref().unwrap_or("true")))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        // Only a subsection's name keeps its case.
        let subsection = key.find('.').unwrap_or(0)..key.rfind('.').unwrap_or(0);
        let is_meant = |known: &str| {
            known.eq_ignore_ascii_case(key)
                && known.get(subsection.clone()) == key.get(subsection.clone())
        };
        self.all().rfind(|(known, _)| is_meant(known)).map(|(_, value)| value)
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        let off = ["", "0", "false", "no", "off"];
        self.get(key).map(|value| !off.iter().any(|word| word.eq_ignore_ascii_case(value)))
    }
}
