//! Where a key is in a YAML document, and which line that is.
//!
//! Parsed values do not keep their lines, but the parser gives one with every error. So the text is
//! read again by a visitor that follows the way to the key and refuses the key. That holds for any
//! style of YAML. A key that is reached through an alias has its line in the anchored value.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// One step on the way from the top of a document to a key. Entries and items count from 0.
#[derive(Debug, Clone, Copy)]
pub enum Step {
    /// Into an item of a list.
    Item(usize),
    /// Into the value of a mapping's entry.
    Value(usize),
    /// To the key of a mapping's entry, which ends the way.
    Key(usize),
}

/// The line, counted from 1, of the key that `steps` lead to.
pub fn line(text: &str, steps: &[Step]) -> Option<usize> {
    let refusal = Follow(steps).deserialize(serde_yaml::Deserializer::from_str(text)).err()?;
    refusal.location().map(|location| location.line())
}

/// Follows the steps, and fails at whatever it finds after the last.
struct Follow<'a>(&'a [Step]);

impl<'de> DeserializeSeed<'de> for Follow<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.0.first() {
            Some(Step::Item(_)) => deserializer.deserialize_seq(self),
            Some(Step::Value(_) | Step::Key(_)) => deserializer.deserialize_map(self),
            None => deserializer.deserialize_any(Refuse),
        }
    }
}

impl<'de> Visitor<'de> for Follow<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list or a mapping")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let [Step::Item(index), rest @ ..] = self.0 else { return Ok(()) };
        for _ in 0..*index {
            items.next_element::<IgnoredAny>()?;
        }
        items.next_element_seed(Follow(rest)).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let [step @ (Step::Value(index) | Step::Key(index)), rest @ ..] = self.0 else {
            return Ok(());
        };
        for _ in 0..*index {
            entries.next_entry::<IgnoredAny, IgnoredAny>()?;
        }
        if let Step::Key(_) = step {
            return entries.next_key_seed(Follow(rest)).map(drop);
        }
        entries.next_key::<IgnoredAny>()?;
        entries.next_value_seed(Follow(rest))
    }
}

/// Accepts no kind of value.
struct Refuse;

impl Visitor<'_> for Refuse {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("nothing")
    }
}
