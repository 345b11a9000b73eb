//! Text from outside: decoding it, and making it harmless in a terminal, a message or a command.

use std::borrow::Cow;
use std::ops::Range;

use sha2::{Digest as _, Sha256};

pub const BOM: &[u8] = b"\xEF\xBB\xBF";

/// UTF-8, or whatever a byte order mark announces.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Makes edits, given in order for the decoded text, and leaves every other byte as it is.
pub fn edit_encoded<'a>(
    bytes: &[u8],
    edits: impl IntoIterator<Item = (Range<usize>, &'a str)>,
) -> Vec<u8> {
    let (encoding, bom) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
    let unit = if encoding == encoding_rs::UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
    let (is_wide, decoded) = (encoding != encoding_rs::UTF_8, decode(bytes));
    // How many of the first `bytes` a part of the decoded text comes from.
    let width = |part: Range<usize>, bytes: &[u8]| match &decoded {
        _ if is_wide => 2 * decoded.get(part).unwrap_or_default().encode_utf16().count(),
        Cow::Borrowed(_) => part.len(),
        Cow::Owned(_) => lossy_width(&bytes[..bytes.len().min(part.len())], part.len()),
    };
    let (mut out, mut rest, mut done) = (bytes[..bom].to_vec(), &bytes[bom..], 0);
    for (range, text) in edits {
        let (kept, after) = rest.split_at(width(done..range.start, rest).min(rest.len()));
        out.extend(kept);
        if is_wide {
            out.extend(text.encode_utf16().flat_map(unit))
        } else {
            out.extend(text.as_bytes())
        }
        (rest, done) =
            (&after[width(range.clone(), after).min(after.len())..], range.end.max(done));
    }
    [&out, rest].concat()
}

/// How many `bytes` decode to `length`, where each damaged sequence gives a replacement character.
fn lossy_width(bytes: &[u8], mut length: usize) -> usize {
    let mut width = 0;
    for chunk in bytes.utf8_chunks() {
        if length <= chunk.valid().len() {
            break;
        }
        width += chunk.valid().len() + chunk.invalid().len();
        length =
            length.saturating_sub(chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8());
    }
    width + length
}

/// A regular expression that is written in this source, and so is known to be valid.
pub fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a valid pattern")
}

/// The same, for what need not be text.
pub fn byte_pattern(source: &str) -> regex::bytes::Regex {
    regex::bytes::Regex::new(source).expect("a valid pattern")
}

/// The value of an XML attribute.
pub fn attribute(element: &quick_xml::events::BytesStart<'_>, name: &str) -> Option<String> {
    let value = element.try_get_attribute(name).ok()??;
    Some(value.normalized_value(quick_xml::XmlVersion::Implicit1_0).ok()?.into_owned())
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
    // `tput sgr0` resets the character set too.
    let Some(parameters) = text.strip_prefix('[') else { return text.strip_prefix("(B") };
    parameters.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m')
}

pub fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// The parts that are not empty, on one line.
pub fn words(parts: &[&str]) -> String {
    one_line(&parts.join(" "))
}

/// For a list that is written with spaces between its words.
pub fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// `path:line`, or as much of that as is known.
pub fn place(path: Option<&str>, line: Option<u32>) -> String {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    path.map(|path| one_line(&format!("{path}{line}"))).unwrap_or_default()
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

/// Roughly, which is enough to see which files a command line names.
pub fn command_words(command: &str) -> impl Iterator<Item = &str> {
    command.split(|c: char| c.is_whitespace() || "'\";&|()<>".contains(c))
}

pub fn count(n: usize, noun: &str) -> String {
    match n {
        1 => format!("1 {noun}"),
        _ if noun.ends_with('x') => format!("{n} {noun}es"),
        _ => format!("{n} {noun}s"),
    }
}

pub fn local_time(time: jiff::Timestamp) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %T").to_string()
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
