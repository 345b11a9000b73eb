//! What a coding agent's program prints around the model's words.
//!
//! Each is known by its shape, so a command of the user's own that calls one is read alike.

use serde_json::Value;

use super::Answer;
use crate::ledger::costs::Usd;
use crate::text;

/// A program may greet before its JSON.
const MOST_LINES_BEFORE_JSON: usize = 20;

/// The keys of the answers that we ask for, which no wrapper has.
const OWN_KEYS: [&str; 4] = ["fixed", "verdict", "reply", "status"];

/// `None` if the output is the answer itself.
pub(super) fn unwrap(output: &str) -> Option<Answer> {
    let messages = messages(output);
    claude(&messages)
        .or_else(|| codex(&messages))
        .or_else(|| gemini(&messages))
        .or_else(|| aider(output))
}

/// The JSON that the output ends with: one object, an array of them, or one on each line.
fn messages(output: &str) -> Vec<Value> {
    let starts = [0].into_iter().chain(output.match_indices('\n').map(|(at, _)| at + 1));
    let parse = |start: usize| {
        serde_json::Deserializer::from_str(&output[start..])
            .into_iter()
            .collect::<Result<Vec<Value>, _>>()
            .ok()
    };
    let values = starts.take(MOST_LINES_BEFORE_JSON).find_map(parse).unwrap_or_default();
    values
        .into_iter()
        .flat_map(|it| if let Value::Array(all) = it { all } else { vec![it] })
        .collect()
}

pub(super) fn amount(value: &Value) -> Option<Usd> {
    value.as_str().map_or_else(|| value.as_f64()?.try_into().ok(), |text| text.parse().ok())
}

fn words(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

/// The models that did the most by this measure. Small ones help with titles and routing.
fn main_models(usage: &Value, measure: &str) -> Vec<String> {
    let models = usage.as_object().into_iter().flatten();
    let share = |usage: &Value| usage.pointer(measure).and_then(Value::as_f64).unwrap_or_default();
    let most = models.clone().map(|(_, usage)| share(usage)).fold(0.0, f64::max);
    models.filter(|(_, usage)| share(usage) >= most).map(|(name, _)| name.clone()).collect()
}

/// `claude -p --output-format json`. With `verbose` set, the result is the last of many messages.
fn claude(messages: &[Value]) -> Option<Answer> {
    let is_result = |it: &&Value| {
        it["type"] == "result"
            || (it["result"].is_string() && OWN_KEYS.iter().all(|key| it.get(key).is_none()))
    };
    let result = messages.iter().rfind(is_result)?;
    let subtype = result["subtype"].as_str().filter(|subtype| *subtype != "success");
    let errors = result["errors"].as_array().into_iter().flatten().map(words);
    let why = errors.chain([words(&result["result"])]).chain(subtype.map(Into::into));
    Some(Answer {
        text: words(&result["result"]),
        cost: amount(&result["total_cost_usd"]).or_else(|| amount(&result["cost_usd"])),
        used: main_models(&result["modelUsage"], "/costUSD"),
        failure: (result["is_error"] == true || subtype.is_some())
            .then(|| Vec::from_iter(why).join(" ")),
        ..Answer::default()
    })
}

/// `codex exec --json`. It counts tokens, and no dollars. An `error` event may be only a retry.
fn codex(events: &[Value]) -> Option<Answer> {
    let is_turn = |it: &&Value| it["type"].as_str().is_some_and(|kind| kind.starts_with("turn."));
    let last = events.iter().rfind(is_turn)?;
    let said = events.iter().rfind(|event| event["item"]["type"] == "agent_message");
    let why = last["error"]["message"].as_str().unwrap_or("its turn did not end");
    Some(Answer {
        text: said.map(|event| words(&event["item"]["text"])).unwrap_or_default(),
        failure: (last["type"] != "turn.completed").then(|| why.into()),
        ..Answer::default()
    })
}

/// `gemini --output-format json`. It counts tokens, and no dollars.
fn gemini(messages: &[Value]) -> Option<Answer> {
    let stops = ["Loop detected", "Maximum session turns", "Agent execution"];
    let result = messages.last().filter(|it| {
        (it["response"].is_string() || it["error"].is_object())
            && OWN_KEYS.iter().all(|key| it.get(key).is_none())
    })?;
    let mut warnings = result["warnings"].as_array().into_iter().flatten().map(words);
    let stop = warnings.find(|warning| stops.iter().any(|stop| warning.contains(stop)));
    Some(Answer {
        text: words(&result["response"]),
        used: main_models(&result["stats"]["models"], "/tokens/total"),
        failure: result["error"].is_object().then(|| words(&result["error"]["message"])).or(stop),
        ..Answer::default()
    })
}

/// aider prints a banner, and then each reply with a footer. It exits with 0 after any error.
fn aider(output: &str) -> Option<Answer> {
    let banner = text::pattern(r"(?m)^Aider v\d.*\n(?:.+\n)*").find(output);
    let footer = text::pattern(r"(?m)^Tokens: .* sent, .*received\..*(?:\nCost: .*)?");
    let footers = Vec::from_iter(footer.find_iter(output));
    let start = footers.iter().nth_back(1).copied().or(banner).map_or(0, |before| before.end());
    let (reply, after) = match footers.last() {
        Some(last) => (output.get(start..last.start()).unwrap_or_default(), &output[last.end()..]),
        None => (&output[start..], &output[start..]),
    };
    // An error before the last footer was followed by a try that worked.
    let error = text::pattern(
        r"(?m)^(?:litellm\.\w+.*|Model .* has hit a token limit!|Only \d+ reflections allowed.*|The API provider.*)",
    );
    let error =
        error.find(after).or_else(|| text::pattern(r"(?m)^Empty response received.*").find(reply));
    if banner.is_none() && footers.is_empty() && error.is_none() {
        return None;
    }
    let session = text::pattern(r"\$([\d.]+)\s+session");
    Some(Answer {
        text: reply.rsplit("► **ANSWER**").next().unwrap_or_default().trim().into(),
        cost: session.captures_iter(output).last().and_then(|found| found[1].parse().ok()),
        failure: error.map(|error| error.as_str().into()),
        ..Answer::default()
    })
}
