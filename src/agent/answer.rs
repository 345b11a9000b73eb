//! Reading what an agent printed.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use super::{model, wrapper};
use crate::error::Result;
use crate::ledger::costs::Usd;
use crate::process::Ended;
use crate::{store, text};

/// Of a longer answer, only the end is read.
const MOST_BYTES: usize = 4 * 1024 * 1024;

/// "I could not work out how to fix this", but not "I could not run the tests".
static ADMISSION: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"(?i)\b(?:(?:I|we)(?: am| was| were|['’]m| have)? (?:could ?n[o'’]t|can ?n[o'’]t|can['’]t|did ?n[o'’]t|unable|not able|failed|wasn['’]t able)",
        r"(?: to| manage to)? (?:fix|resolve|address|solve|complete|finish|make th|apply|do th|work out|figure out|find a (?:way|fix))",
        r"|(?:I|we) (?:give|gave) up|(?:I|we) (?:need|lack|do ?n[o'’]t have) (?:\w+ )?permission)",
        r"|(?m)^API Error\b|^\W*(?:sorry, )?(?:could ?n[o'’]t|cannot|can['’]t|unable to|failed to) (?:fix|resolve|address|solve|apply|edit)\b"
    ))
});

#[derive(Debug, Clone, Default)]
pub struct Answer {
    pub text: String,
    pub cost: Option<Usd>,
    /// The error that its program reported, whatever the exit code.
    pub(super) failure: Option<String>,
    /// The models that its program says it used.
    pub(super) used: Vec<String>,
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
    pub fn of(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub(super) fn read(stdout: &Path) -> Result<Self> {
        let output = text::printable(&text::decode(&store::read(stdout)?.unwrap_or_default()));
        let mut answer = wrapper::unwrap(&output).unwrap_or_else(|| Self::of(output));
        let start = answer.text.ceil_char_boundary(answer.text.len().saturating_sub(MOST_BYTES));
        answer.text = text::printable(&answer.text[start..]);
        answer.failure = answer.failure.map(|why| text::shorten(&text::one_line(&why), 300));
        let stated = answer.object("cost_usd").and_then(|(it, _)| wrapper::amount(&it["cost_usd"]));
        answer.cost = answer.cost.or(stated);
        // A script may print the bill after the model's last words.
        let bill = text::pattern(r#"\{\s*"cost_usd"\s*:[^,{}]*\}\s*$"#);
        answer.text = bill.replace(&answer.text, "").into();
        Ok(answer)
    }

    /// With what it printed on stderr as its words.
    #[must_use]
    pub fn or_aside(self, stderr: &str) -> Self {
        Self { text: stderr.into(), is_aside: true, ..self }
    }

    /// With these words, if it printed nothing.
    #[must_use]
    pub fn or_else(self, words: &str) -> Self {
        if self.text.trim().is_empty() { Self { text: words.into(), ..self } } else { self }
    }

    pub fn last_words(&self) -> String {
        text::shorten(&text::one_line(text::last_lines(&self.text, 3)), 500)
    }

    /// How the call failed, if it did.
    pub fn crash(&self, ended: Ended) -> Option<String> {
        let reported = self.failure.as_ref().map(|why| format!("failed: {why}"));
        reported.or_else(|| (!ended.succeeded()).then(|| ended.to_string()))
    }

    /// Why it gave up, if it answers `{"fixed": false}`, or gives no verdict and ends by saying so.
    pub fn gave_up(&self) -> Option<String> {
        let Some((object, _)) = self.object("fixed") else {
            let has_failed = ADMISSION.is_match(text::last_lines(&self.text, 3));
            return has_failed.then(|| format!("the fixer gave up: {}", self.last_words()));
        };
        let fixed = &object["fixed"];
        let is_no = |word: &str| ["false", "no"].contains(&word.to_lowercase().as_str());
        let why = ["reason", "notes", "note", "summary"]
            .iter()
            .find_map(|key| object.get(*key)?.as_str());
        let why = why.map(|why| format!(": {}", text::shorten(&text::one_line(why), 500)));
        (fixed == false || fixed.as_str().is_some_and(is_no))
            .then(|| format!("the fixer says that it is not fixed{}", why.unwrap_or_default()))
    }

    /// The model that it ran as, if that is known to be another.
    fn other_model(&self, wanted: &str) -> Option<String> {
        let is_wanted = |name: &str| model::is_same(name, wanted);
        let stated = ["model", "model_attested"]
            .iter()
            .filter_map(|key| Some(self.object(key)?.0[*key].as_str()?.to_owned()));
        let is_other = !self.used.is_empty() && !self.used.iter().any(|used| is_wanted(used));
        stated
            .into_iter()
            .find(|name| !is_wanted(name))
            .or_else(|| is_other.then(|| self.used.join(", ")))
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
        if let Some((wanted, other)) = model.and_then(|it| Some((it, self.other_model(it)?))) {
            return Verdict::Escalated(format!("it ran as {other}, and not as {wanted}"));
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
