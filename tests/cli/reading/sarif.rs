//! Rules, severities and messages, as the specification has them.

use serde_json::{Value, json};

use super::{found, list, with_files};

fn log(tool: &Value, mut results: Vec<Value>) -> String {
    for (line, result) in (1..).zip(&mut results) {
        let place = json!({"artifactLocation": {"uri": "a.py"}, "region": {"startLine": line}});
        result["locations"] = json!([{"physicalLocation": place}]);
    }
    json!({"version": "2.1.0", "runs": [{"tool": tool, "results": results}]}).to_string()
}

#[test]
fn a_rule_is_found_by_its_index_also_in_an_extension() {
    let rule = |id, level| json!({"id": id, "defaultConfiguration": {"level": level}});
    let tool = json!({
        "driver": {"name": "scan", "rules": [rule("A", "note"), rule("B", "error")]},
        "extensions": [{"name": "pack", "rules": [rule("C", "none")]}],
    });
    let results = vec![
        json!({"ruleIndex": 1, "message": {"text": "Own"}}),
        json!({"rule": {"index": 0, "toolComponent": {"index": 0}}, "message": {"text": "Pack"}}),
    ];
    let found = found(&with_files(&["a.py"]), log(&tool, results));
    assert_eq!(found, ["high a.py:1 Own", "info a.py:2 Pack"]);
}

#[test]
fn a_security_score_outweighs_the_level() {
    let result = |score| json!({"level": "error", "message": {"text": score}, "properties": {"security-severity": score}});
    let log = log(&json!({"driver": {"name": "scan"}}), ["9.0", "6.9", "3.9"].map(result).into());
    let found = found(&with_files(&["a.py"]), log);
    assert_eq!(found, ["critical a.py:1 9.0", "low a.py:3 3.9", "medium a.py:2 6.9"]);
}

#[test]
fn arguments_are_put_into_a_rules_message() {
    let strings = json!({"unused": {"text": "'{1}' in {{{0}}} is unused"}});
    let tool =
        json!({"driver": {"name": "scan", "rules": [{"id": "A", "messageStrings": strings}]}});
    let result = json!({"ruleId": "A", "message": {"id": "unused", "arguments": ["main", "{0}"]}});
    let found = found(&with_files(&["a.py"]), log(&tool, vec![result]));
    assert_eq!(found, ["medium a.py:1 '{0}' in {main} is unused"]);
}

#[test]
fn a_scan_that_failed_is_no_clean_result() {
    let run = json!({"tool": {"driver": {"name": "scan"}}, "invocations": [{"executionSuccessful": false}], "results": []});
    let log = json!({"version": "2.1.0", "runs": [run]}).to_string();
    assert_eq!(list(&with_files(&["a.py"]), log).exits(2).json()["error"]["code"], "source-failed");
}
