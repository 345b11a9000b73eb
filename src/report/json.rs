//! What the JSON readers share: a first look for recognition, and reading one item at a time.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{self, IgnoredAny, SeqAccess, Visitor};

use super::{Fault, MAX_NESTING, Read};

impl From<serde_json::Error> for Fault {
    fn from(cause: serde_json::Error) -> Self {
        let truncated = if cause.is_eof() { "it is truncated: " } else { "" };
        Self::Malformed(format!("{truncated}{cause}"))
    }
}

/// A first look at a report.
pub(super) struct Probe<'a> {
    body: &'a str,
    shape: Shape,
    /// Those of the first object: the document, or the first item of a list.
    keys: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Shape {
    NotJson,
    Object,
    List,
    EmptyList,
}

impl<'a> Probe<'a> {
    pub fn new(text: &'a str) -> Read<Self> {
        let Some(body) = json_start(text) else {
            return Ok(Self { body: text, shape: Shape::NotJson, keys: Vec::new() });
        };
        check_nesting(body)?;
        let (shape, first) = match body.strip_prefix('[').map(str::trim_start) {
            Some(items) if items.starts_with(']') => (Shape::EmptyList, "{}"),
            Some(items) => (Shape::List, items),
            None => (Shape::Object, body),
        };
        let object = serde_json::Deserializer::from_str(first)
            .into_iter::<BTreeMap<String, IgnoredAny>>()
            .next();
        match object {
            Some(Ok(object)) => Ok(Self { body, shape, keys: object.into_keys().collect() }),
            // The whole text gives the right line number.
            _ => Err(serde_json::from_str::<IgnoredAny>(body).map_or_else(Fault::from, |_| {
                Fault::Malformed("its items are not objects".into())
            })),
        }
    }

    pub fn body(&self) -> &'a str {
        self.body
    }

    /// The text, unless it is JSON.
    pub fn plain(&self) -> Option<&'a str> {
        (self.shape == Shape::NotJson).then_some(self.body)
    }

    pub fn has_exactly(&self, key: &str) -> bool {
        self.shape == Shape::Object && self.keys.iter().any(|known| known == key)
    }

    pub fn is_only(&self, key: &str) -> bool {
        self.keys.len() == 1 && self.has_exactly(key)
    }

    fn has(&self, keys: &[&str]) -> bool {
        keys.iter().all(|key| self.keys.iter().any(|known| known.eq_ignore_ascii_case(key)))
    }

    pub fn is_object_with(&self, keys: &[&str]) -> bool {
        self.shape == Shape::Object && self.has(keys)
    }

    pub fn is_list_with(&self, keys: &[&str]) -> bool {
        self.shape == Shape::List && self.has(keys)
    }

    pub fn is_empty_list(&self) -> bool {
        self.shape == Shape::EmptyList
    }
}

/// Where the JSON starts. Tools such as npm and cargo print lines of their own before it, while a
/// written review may quote JSON, so after a fence or a second heading there is none.
fn json_start(text: &str) -> Option<&str> {
    let mut rest = text.trim_start();
    let mut headings = 0;
    loop {
        let inside = |open| rest.strip_prefix(open).map(str::trim_start);
        let opens_object =
            inside('{').is_some_and(|next| next.is_empty() || next.starts_with(['"', '}']));
        let is_empty_list = inside('[')
            .and_then(|next| next.strip_prefix(']'))
            .is_some_and(|r| r.trim().is_empty());
        if opens_object
            || is_empty_list
            || inside('[').is_some_and(|next| next.is_empty() || next.starts_with(['{', '[']))
        {
            return Some(rest);
        }
        headings += usize::from(rest.starts_with('#'));
        if headings > 1
            || ["```", "~~~", "@@", "- ", "* ", "|", "<"].iter().any(|mark| rest.starts_with(mark))
        {
            return None;
        }
        rest = rest.split_once(['\n', '\r'])?.1.trim_start_matches(['\r', '\n']);
    }
}

fn check_nesting(json: &str) -> Read {
    let (mut depth, mut quoted, mut escaped) = (0usize, false, false);
    for byte in json.bytes() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = quoted,
            b'"' => quoted = !quoted,
            b'[' | b'{' if !quoted => depth += 1,
            b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            return Err(Fault::Limit(format!("is nested deeper than the limit of {MAX_NESTING}")));
        }
    }
    Ok(())
}

/// A document. Lines that a tool prints after it, such as a summary, are passed over.
pub(super) fn document<'a, T: Deserialize<'a>>(text: &'a str) -> Read<T> {
    let mut documents = serde_json::Deserializer::from_str(text).into_iter();
    let first = documents.next().unwrap_or_else(|| serde_json::from_str(text))?;
    match json_start(&text[documents.byte_offset()..]) {
        Some(_) => Err(Fault::Malformed(
            "it holds more than one document; give each as a file of its own".into(),
        )),
        None => Ok(first),
    }
}

/// Hands over a list's items one by one, so that they are never all in memory.
pub(super) fn items<'a, T: Deserialize<'a>>(text: &'a str, each: impl FnMut(T) -> Read) -> Read {
    struct Each<'f, T, F>(F, &'f mut Option<Fault>, PhantomData<T>);

    impl<'de, T: Deserialize<'de>, F: FnMut(T) -> Read> Visitor<'de> for Each<'_, T, F> {
        type Value = ();

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a list of findings")
        }

        fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<(), A::Error> {
            while let Some(item) = list.next_element()? {
                if let Err(fault) = (self.0)(item) {
                    *self.1 = Some(fault);
                    return Err(de::Error::custom("stopped"));
                }
            }
            Ok(())
        }
    }

    let mut fault = None;
    let mut json = serde_json::Deserializer::from_str(text);
    let read = de::Deserializer::deserialize_seq(&mut json, Each(each, &mut fault, PhantomData));
    fault.map_or(Ok(()), Err)?;
    read?;
    if json.end().is_err() {
        document::<IgnoredAny>(text)?;
    }
    Ok(())
}

/// One object on each line, among other output.
pub(super) fn lines<'a, T: Deserialize<'a>>(
    text: &'a str,
    mut each: impl FnMut(T) -> Read,
) -> Read {
    let mut objects = (1..)
        .zip(text.lines().flat_map(|line| line.split('\r')))
        .filter(|(_, line)| line.starts_with('{'))
        .peekable();
    if objects.peek().is_none() {
        return Err(Fault::Malformed("no line is a JSON object".into()));
    }
    let mut read_up_to = 0;
    for (number, line) in objects {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        if start < read_up_to {
            continue;
        }
        // From here on, and not the line alone, in case it was printed with indentation.
        let mut stream = serde_json::Deserializer::from_str(&text[start..]).into_iter();
        match stream.next().transpose().map_err(Fault::from) {
            Ok(object) => object.map_or(Ok(()), &mut each)?,
            Err(Fault::Malformed(cause) | Fault::Limit(cause) | Fault::FailedScan(cause)) => {
                return Err(Fault::Malformed(format!(
                    "in the record that starts on line {number}: {cause}"
                )));
            }
        }
        read_up_to = start + stream.byte_offset();
    }
    Ok(())
}
