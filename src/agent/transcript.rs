//! Agents' JSONL transcripts.

use serde_json::Value;

use crate::error::{Error, Result};
use crate::text;

pub const MAX_TURNS: usize = 20;
/// How far back the error is looked for. An agent reads many files after it has met one.
const MOST_SEARCHED_TURNS: usize = 200;
const MOST_CHARS: usize = 20_000;

struct Turn {
    role: String,
    text: String,
    /// For what a tool gave back: whether it is marked as an error.
    tool_failed: Option<bool>,
}

fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(parts) => {
            Vec::from_iter(parts.iter().map(words).filter(|part| !part.is_empty())).join("\n")
        }
        Value::Object(keys) => ["message", "payload", "content", "text", "output"]
            .iter()
            .find_map(|key| keys.get(*key))
            .map(words)
            .unwrap_or_default(),
        _ => String::new(),
    }
}

impl Turn {
    fn read(line: &str) -> Option<Self> {
        let record: Value = serde_json::from_str(line).ok()?;
        let message =
            ["message", "payload"].iter().map(|key| &record[key]).find(|it| it.is_object());
        let message = message.unwrap_or(&record);
        let is_result = |part: &&Value| {
            let kind = part["type"].as_str().unwrap_or_default();
            kind == "tool_result" || kind.ends_with("_call_output") || part["role"] == "tool"
        };
        let parts = message["content"].as_array().into_iter().flatten().chain([message]);
        let tool_failed = parts.filter(is_result).map(|it| it["is_error"] == true).max();
        let role = message["role"].as_str().or(record["type"].as_str()).unwrap_or("turn");
        let role = tool_failed.map_or(role, |_| "tool result").into();
        Some(Self { role, text: words(&record), tool_failed })
            .filter(|it| !it.text.trim().is_empty())
    }

    /// A long output has its error at the end.
    fn shown(&self) -> String {
        let skipped = self.text.chars().count().saturating_sub(MOST_CHARS);
        let text = match self.tool_failed {
            Some(_) => self.text.chars().skip(skipped).collect(),
            None => text::shorten(&self.text, MOST_CHARS),
        };
        format!("{}: {text}", self.role)
    }
}

/// The last `count` turns as text, after the tool result that they are most likely about.
pub fn last_turns(transcript: &str, count: usize) -> Result<String> {
    let newest =
        Vec::from_iter(transcript.lines().rev().filter_map(Turn::read).take(MOST_SEARCHED_TURNS));
    if newest.is_empty() {
        return Err(Error::input(
            "bad-transcript",
            "the transcript has no JSON line with any text",
        ));
    }
    let error = text::pattern(
        r"(?m)^Traceback|\w(?:Error|Exception)(?:: +[^#\s]| at )|^(?i:error|fatal|panic)\b|FAIL|panicked at|(?i:exit(?:ed with)?[ _]code\W+[1-9])",
    );
    let latest = |wanted: &dyn Fn(&Turn, bool) -> bool| {
        newest.iter().position(|turn| turn.tool_failed.is_some_and(|failed| wanted(turn, failed)))
    };
    let results = [latest(&|_, failed| failed), latest(&|turn, _| error.is_match(&turn.text))];
    let fallback = latest(&|_, _| true).filter(|_| results == [None, None]);
    let is_wanted = |at: usize| at < count || results.contains(&Some(at)) || fallback == Some(at);
    let turns = newest.iter().enumerate().rev().filter(|(at, _)| is_wanted(*at));
    Ok(Vec::from_iter(turns.map(|(_, turn)| turn.shown())).join("\n\n"))
}
