//! Whether two names are of one model, as an alias and its full name are.

use std::collections::BTreeSet;

/// Words that one name of a model has and another leaves out.
const OPTIONAL: [&str; 7] = ["claude", "gemini", "anthropic", "latest", "preview", "1m", "context"];

/// The words that say which model it is, and the numbers of its version.
fn parts(name: &str) -> (BTreeSet<String>, Vec<String>) {
    let name = name.to_lowercase();
    // A provider comes before the name, and the date of a snapshot after it.
    let name = name.rsplit('/').next().unwrap_or_default();
    let name = name.rsplit("anthropic.").next().unwrap_or_default();
    let is_number = |part: &&str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_date = |part: &&str| is_number(part) && part.len() >= 4;
    let parts = name.split(|c: char| !c.is_alphanumeric());
    let parts = parts.filter(|it| !it.is_empty() && !OPTIONAL.contains(it));
    let (version, words): (Vec<_>, Vec<_>) =
        parts.take_while(|it| !is_date(it)).partition(is_number);
    (words.into_iter().map(Into::into).collect(), version.into_iter().map(Into::into).collect())
}

pub fn is_same(a: &str, b: &str) -> bool {
    let ((a_words, a_version), (b_words, b_version)) = (parts(a), parts(b));
    let has_alias = !a_words.is_empty() && (a_version.is_empty() || b_version.is_empty());
    a_words == b_words && (has_alias || a_version == b_version)
}

#[cfg(test)]
mod tests {
    use super::is_same;

    #[test]
    fn an_alias_matches_its_full_name_either_way_round() {
        for (alias, full) in [
            ("sonnet", "claude-sonnet-4-5-20250929"),
            ("Sonnet", "claude-3-5-sonnet-latest"),
            ("Claude Sonnet 4.5", "us.anthropic.claude-sonnet-4-5-20250929-v1:0"),
            ("Sonnet 4.5 (1M context)", "claude-sonnet-4-5"),
            ("opus[1m]", "claude-opus-4-7"),
            ("gpt-5", "openai/gpt-5-2025-08-07"),
            ("pro", "gemini-2.5-pro"),
        ] {
            assert!(is_same(alias, full) && is_same(full, alias), "{alias} {full}");
        }
    }

    #[test]
    fn another_size_or_version_is_another_model() {
        for (a, b) in [
            ("sonnet", "haiku"),
            ("gpt-5", "gpt-5-mini"),
            ("flash", "gemini-2.5-flash-lite"),
            ("claude-sonnet-4", "claude-sonnet-4-5"),
            ("sonnet", "claude"),
            ("sonnet", ""),
        ] {
            assert!(!is_same(a, b), "{a} {b}");
        }
    }
}
