//! Text from outside: decoding it, and making it harmless in a terminal, a message or a command.

use std::borrow::Cow;

use sha2::{Digest as _, Sha256};

pub const BOM: &[u8] = b"\xEF\xBB\xBF";

/// UTF-8, or whatever a byte order mark announces.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Control and direction-changing characters, which could rewrite what a reader sees.
fn is_hazard(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Keeps lines and tabs, drops colour codes, and spells out every other control character.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        let rest = chars.as_str();
        match c {
            '\n' | '\t' => out.push(c),
            '\r' if rest.is_empty() || rest.starts_with('\n') => {}
            '\x1b' if let Some(after) = skip_colour(rest) => chars = after.chars(),
            c if is_hazard(c) => out.extend(c.escape_default()),
            c => out.push(c),
        }
    }
    out
}

fn skip_colour(text: &str) -> Option<&str> {
    let parameters = text.strip_prefix('[')?;
    parameters.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m')
}

pub fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

pub fn shorten(text: &str, max_chars: usize) -> String {
    if text.chars().count() <= max_chars {
        return text.to_owned();
    }
    let kept: String = text.chars().take(max_chars.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

pub fn last_lines(text: &str, count: usize) -> &str {
    let text = text.trim_end();
    let cut = text.rmatch_indices('\n').nth(count.saturating_sub(1));
    cut.map_or(text, |(at, _)| &text[at + 1..])
}

/// One word of a command that a user can paste into a shell.
pub fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "_-./:=@%+,".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

pub fn count(n: usize, noun: &str) -> String {
    match n {
        1 => format!("1 {noun}"),
        _ if noun.ends_with('x') => format!("{n} {noun}es"),
        _ => format!("{n} {noun}s"),
    }
}

pub fn rough_time(seconds: f64) -> String {
    match seconds {
        ..90.0 => count(seconds.ceil() as usize, "second"),
        ..5400.0 => count((seconds / 60.0).round() as usize, "minute"),
        _ => format!("{:.1} hours", seconds / 3600.0),
    }
}

/// The first few items, and how many more there are.
pub fn some_of<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(8).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// 128 bits of SHA-256 in hex. Stored data depends on it, so it must never change.
pub fn digest(parts: &[&[u8]]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    let high = hasher.finalize().iter().take(16).fold(0u128, |sum, &b| sum << 8 | u128::from(b));
    format!("{high:032x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_never_reach_the_terminal() {
        assert_eq!(printable("\x1b[1;31mred\x1b[0m\r\n"), "red\n");
        assert_eq!(printable("\x1b]0;title\x07\rx"), r"\u{1b}]0;title\u{7}\rx");
    }

    #[test]
    fn the_digest_keeps_its_parts_apart() {
        assert_ne!(digest(&[b"ab", b"c"]), digest(&[b"a", b"bc"]));
    }
}
