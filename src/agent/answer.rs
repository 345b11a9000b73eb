//! Reading what an agent printed.

use std::path::Path;

use serde_json::{Map, Value};

use crate::error::Result;
use crate::{store, text};

const MAX_BYTES: u64 = 4 * 1024 * 1024;

#[derive(Debug, Clone, Default)]
pub struct Answer {
    pub text: String,
    /// The models that the agent's own wrapper says it used.
    used: Vec<String>,
    /// It was printed on stderr, so it is fit for a note but is not meant for anyone.
    pub is_aside: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Approved,
    Rejected(String),
    Escalated(String),
}

impl Answer {
    /// An agent's CLI may wrap its words in JSON of its own.
    pub fn read(stdout: &Path) -> Result<Self> {
        let is_long = stdout.metadata().is_ok_and(|found| found.len() > MAX_BYTES);
        let text = if is_long {
            crate::process::tail(stdout)
        } else {
            text::printable(&text::decode(&store::read(stdout)?.unwrap_or_default()))
        };
        let wrapper = serde_json::from_str::<Value>(&text).unwrap_or_default();
        let used =
            wrapper["modelUsage"].as_object().into_iter().flat_map(Map::keys).cloned().collect();
        Ok(Self {
            text: wrapper["result"].as_str().map_or(text, str::to_owned),
            used,
            is_aside: false,
        })
    }

    pub fn read_aside(stderr: &Path) -> Result<Self> {
        Ok(Self { is_aside: true, ..Self::read(stderr)? })
    }

    /// With these words, if it printed nothing.
    #[must_use]
    pub fn or_else(self, words: &str) -> Self {
        if self.text.trim().is_empty() { Self { text: words.into(), ..self } } else { self }
    }

    pub fn last_words(&self) -> String {
        text::shorten(&text::one_line(text::last_lines(&self.text, 3)), 500)
    }

    /// The last JSON object that has `key`, and the text after it.
    pub fn object(&self, key: &str) -> Option<(Map<String, Value>, &str)> {
        let (mut found, mut rest) = (None, self.text.as_str());
        while let Some(start) = rest.find('{') {
            let mut stream = serde_json::Deserializer::from_str(&rest[start..])
                .into_iter::<Map<String, Value>>();
            let object = stream.next().and_then(Result::ok);
            rest = &rest[start + if object.is_some() { stream.byte_offset() } else { 1 }..];
            found = object
                .filter(|object| object.contains_key(key))
                .map(|object| (object, rest))
                .or(found);
        }
        found
    }

    /// Only a clear approval approves. `model` is the one that the judge is meant to be.
    pub fn verdict(&self, model: Option<&str>) -> Verdict {
        let object = self
            .object("verdict")
            .filter(|(_, after)| after.trim_matches(['`', '\n', ' ']).is_empty())
            .map(|(object, _)| object);
        let named = object.as_ref().and_then(|object| object.get("model")?.as_str());
        if let Some(wanted) = model {
            let is_other = named.is_some_and(|named| !named.eq_ignore_ascii_case(wanted))
                || !(self.used.is_empty() || self.used.iter().any(|used| used.contains(wanted)));
            if is_other {
                return Verdict::Escalated(format!(
                    "it ran as {}, and not as {wanted}",
                    named.map_or_else(|| self.used.join(", "), str::to_owned)
                ));
            }
        }
        let Some(object) = object else { return by_word(text::last_lines(&self.text, 1), false) };
        let words = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let discrepancies = match object.get("discrepancies") {
            Some(Value::Array(list)) => list.iter().map(words).collect::<Vec<_>>().join("; "),
            None | Some(Value::Null) => String::new(),
            Some(other) => words(other),
        };
        let reason = Some(discrepancies.clone())
            .filter(|text| !text.is_empty())
            .or_else(|| object.get("reason").map(words));
        match by_word(object["verdict"].as_str().unwrap_or_default(), true) {
            Verdict::Approved if discrepancies.is_empty() => Verdict::Approved,
            Verdict::Approved => Verdict::Rejected(discrepancies),
            Verdict::Rejected(word) => Verdict::Rejected(reason.unwrap_or(word)),
            Verdict::Escalated(word) => Verdict::Escalated(reason.unwrap_or(word)),
        }
    }
}

/// Prose may well end in "pass", so outside JSON only capitals count.
fn by_word(line: &str, any_case: bool) -> Verdict {
    let line = line.replace(['*', '`'], "");
    let line = line.trim().trim_start_matches("Verdict: ").trim_start_matches("VERDICT: ");
    let (word, why) = line.split_once(':').unwrap_or((line.trim_end_matches('.'), ""));
    let why = if why.trim().is_empty() { word } else { why.trim() };
    match if any_case { word.to_uppercase() } else { word.to_owned() }.as_str() {
        "APPROVED" | "PASS" if why == word => Verdict::Approved,
        "REJECTED" | "PARTIAL" | "DIRTY" => Verdict::Rejected(why.into()),
        "ESCALATE" => Verdict::Escalated(why.into()),
        _ => Verdict::Escalated("it gave no verdict".into()),
    }
}
