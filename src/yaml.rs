//! YAML from outside, which is refused if it would take the parser time or memory out of all proportion.

use std::cell::Cell;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// The parser refuses more than 128 levels, but only after it has spent their square on them. This is
/// higher, since brackets in prose are counted too.
const MOST_BRACKETS: usize = 1024;
/// About what any value takes in memory.
const VALUE_BYTES: u64 = 48;

#[derive(Debug, thiserror::Error)]
pub enum Excess {
    #[error("is nested deeper than the limit of 128")]
    Nesting,
    #[error("has aliases that expand past the limit of {} MiB", .0 >> 20)]
    Aliases(u64),
}

/// Other faults are left to the parser that reads it next.
pub fn check(text: &str, most_bytes: u64) -> Result<(), Excess> {
    if nests_too_deeply(text) {
        return Err(Excess::Nesting);
    }
    let room = Cell::new(Some(most_bytes));
    if text.contains('*') && text.contains('&') {
        let _ = Room(&room).deserialize(serde_yaml::Deserializer::from_str(text));
    }
    room.get().map(drop).ok_or(Excess::Aliases(most_bytes))
}

fn nests_too_deeply(text: &str) -> bool {
    let (mut depth, mut quote) = (0usize, None);
    for line in text.split(['\n', '\r']) {
        // No entry of a block list can stand inside brackets.
        if line.trim_start().starts_with("- ") {
            (depth, quote) = (0, None);
        }
        let mut last = b' ';
        for byte in line.bytes() {
            let opens = b" \t[{,:".contains(&last);
            match (quote, byte) {
                (Some(open), _) => quote = quote.filter(|_| byte != open || last == b'\\'),
                (_, b'#') if last == b' ' => break,
                (_, b'"' | b'\'') if opens && depth > 0 => quote = Some(byte),
                (_, b'[' | b'{') if opens || depth > 0 => depth += 1,
                (_, b']' | b'}') => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth > MOST_BRACKETS {
                return true;
            }
            last = byte;
        }
    }
    false
}

/// Takes the size of each value from what is left, and keeps none.
#[derive(Clone, Copy)]
struct Room<'a>(&'a Cell<Option<u64>>);

impl Room<'_> {
    fn take<E: de::Error>(self, bytes: u64) -> Result<(), E> {
        self.0.set(self.0.get().and_then(|left| left.checked_sub(bytes)));
        self.0.get().map(drop).ok_or_else(|| E::custom("too large"))
    }
}

impl<'de> DeserializeSeed<'de> for Room<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        self.take(VALUE_BYTES)?;
        value.deserialize_any(self)
    }
}

macro_rules! take_nothing_for {
    ($($visit:ident($kind:ty)),*) => {
        $(fn $visit<E>(self, _: $kind) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for Room<'_> {
    type Value = ();

    take_nothing_for!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_i128(i128),
        visit_u128(u128),
        visit_f64(f64)
    );

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.take(text.len() as u64)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while map.next_entry_seed(self, self)?.is_some() {}
        Ok(())
    }

    /// A value with a tag.
    fn visit_enum<A: de::EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        de::VariantAccess::newtype_variant_seed(tagged.variant::<IgnoredAny>()?.1, self)
    }
}
