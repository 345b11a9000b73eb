//! Git's configuration, as the git on `PATH` reads it.

#[derive(Debug, Default)]
pub struct Settings(Vec<(String, Option<String>)>);

impl Settings {
    pub(super) fn parse(list: &[u8]) -> Self {
        let pairs = super::fields(list).map(String::from_utf8_lossy).map(|field| {
            match field.split_once('\n') {
                Some((key, value)) => (key.to_owned(), Some(value.to_owned())),
                None => (field.into_owned(), None),
            }
        });
        Self(pairs.collect())
    }

    /// Every pair in the order read. Keys are lower case but for their subsection, and a key
    /// without a value is `true`.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_deref().unwrap_or("true")))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.all().rev().find(|(known, _)| known.eq_ignore_ascii_case(key)).map(|(_, value)| value)
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        let off = ["", "0", "false", "no", "off"];
        self.get(key).map(|value| !off.iter().any(|word| word.eq_ignore_ascii_case(value)))
    }
}
