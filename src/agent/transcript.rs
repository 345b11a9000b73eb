//! Agents' JSONL transcripts.

use serde_json::Value;

use crate::error::{Error, Result};
use crate::text;

/// The last turns, as text.
pub fn last_turns(transcript: &str, count: usize) -> Result<String> {
    fn words(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(parts) => parts
                .iter()
                .map(words)
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join("\n"),
            Value::Object(keys) => ["message", "payload", "content", "text", "output"]
                .iter()
                .find_map(|key| keys.get(*key))
                .map(words)
                .unwrap_or_default(),
            _ => String::new(),
        }
    }
    let records =
        transcript.lines().rev().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let turn = |record: Value| {
        let role = [&record["role"], &record["message"]["role"], &record["type"]]
            .into_iter()
            .find_map(Value::as_str)
            .unwrap_or("turn");
        Some(words(&record))
            .filter(|said| !said.trim().is_empty())
            .map(|said| format!("{role}: {}", text::shorten(&said, 20_000)))
    };
    let mut turns: Vec<_> = records.filter_map(turn).take(count).collect();
    turns.reverse();
    if turns.is_empty() {
        Err(Error::input("bad-transcript", "the transcript has no JSON line with any text"))
    } else {
        Ok(turns.join("\n\n"))
    }
}
