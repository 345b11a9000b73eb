//! Files and lines as people write them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

/// Without a line or a folder, only these tell `rates.py` from `self.db`.
const EXTENSIONS: &str = "c cc cfg clj cmake conf cpp cs css cjs dart ex exs erl go gradle h hpp hs html ini ipynb java jl js json jsx kt \
    lock lua m md mjs ml nix php pl proto ps1 py pyi r rb rs rst scala scss sh sol sql svelte swift tf toml ts tsx txt vue xml yaml yml zig";

const RANGES: &str = r"~?L?[0-9]{1,9}(?:\s?(?:[-–—]|\.\.|to)\s?L?[0-9]{1,9})?\b";

static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?:\.[A-Za-z][A-Za-z0-9]{0,9}|Makefile|Dockerfile|Justfile|Gemfile|Rakefile)";
    let lines = format!(r"(?:(?::\s?|\#){RANGES}(?::[0-9]+)?(?:,\s?:?{RANGES})*)");
    pattern(&format!(
        r"(?x) `(?<quoted>(?:[A-Za-z]:)?[^`:\n=;,'\x22<>{{}}]*{name}|[^`:\s]+/[^`:\s]+)(?<lines1>{lines})?(?:::?[\w.]+(?:\(\))?|\s\([^`]*\))?`(?<lines2>:{RANGES})?
            | (?<bare>(?:[A-Za-z]:[\\/])?[\w./\\@~+-]*{name})\b(?<lines3>{lines})?"
    ))
});
static LINES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?:(?i:\b(?:lines?|line\(s\)|ll?\.))\s*:?\s*`?|\bL)(?<lines>{RANGES}(?:(?:,|,? and| &)\s?{RANGES})*)"
    ))
});
static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"([0-9]{1,9})(?:\s?(?:[-–—]|\.\.|to)\s?L?([0-9]{1,9}))?(?::[0-9]+)?")
});

pub type Lines = (u32, u32);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub path: String,
    pub lines: Vec<Lines>,
    /// In the text that it was found in.
    pub at: Range<usize>,
}

impl Place {
    pub fn file_name(&self) -> &str {
        self.path.rsplit(['/', '\\']).next().unwrap_or_default()
    }
}

/// `10, 13-14`, from a text that starts with a number.
pub fn line_ranges(text: &str) -> Vec<Lines> {
    let text = text.trim_start_matches([':', '#', 'L', '~', '`', ' ']);
    let text = &text[..text
        .find(|c: char| c.is_alphabetic() && !"Ltoand".contains(c) || c == '(')
        .unwrap_or(text.len())];
    let ranges = RANGE
        .captures_iter(text)
        .filter(|_| text.starts_with(|c: char| c.is_ascii_digit()))
        .filter_map(|found| {
            let first: u32 = found[1].parse().ok().filter(|&first| first > 0)?;
            Some((
                first,
                found
                    .get(2)
                    .and_then(|last| last.as_str().parse().ok())
                    .unwrap_or(first)
                    .max(first),
            ))
        });
    ranges.collect()
}

/// `line 25` or `Lines L23–L25`, and where that is said.
pub fn lines_said(text: &str) -> Option<(Vec<Lines>, Range<usize>)> {
    let found = LINES.captures(text)?;
    Some((line_ranges(&found["lines"]), found.get_match().range()))
}

/// With `labelled`, the text is known to name files, so any name with an extension counts.
pub fn find(text: &str, labelled: bool) -> Vec<Place> {
    let mut places = Vec::new();
    for found in PATH.captures_iter(text) {
        let Some(path) = found.name("quoted").or(found.name("bare")).map(|path| path.as_str())
        else {
            continue;
        };
        let at = found.get_match().range();
        let lines = ["lines1", "lines2", "lines3"].iter().find_map(|name| found.name(name));
        let lines = lines.map(|lines| line_ranges(lines.as_str())).unwrap_or_default();
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let extension = name.rsplit_once('.').map(|(_, extension)| extension);
        let is_known = extension.map_or(name.ends_with("file"), |e| {
            EXTENSIONS.split_whitespace().any(|known| known.eq_ignore_ascii_case(e))
        });
        let has_folder = path.contains(['/', '\\']);
        let is_host = path.starts_with("//")
            || matches!(extension, Some("com" | "org" | "net" | "io")) && !has_folder;
        let is_command = path.contains(' ') && !has_folder && lines.is_empty() && !labelled;
        let is_product = found.name("bare").is_some()
            && matches!(path, "Node.js" | "Next.js" | "Vue.js" | "Express.js");
        let is_file = !lines.is_empty()
            || (is_known && name.len() > 3 && !name.starts_with('.'))
            || (labelled && (has_folder || places.is_empty()))
            || (has_folder && extension.is_some());
        if is_file && !is_host && !is_command && !is_product && !text[at.end..].starts_with("()") {
            places.push(Place { path: path.into(), lines, at });
        }
    }
    for index in 0..places.len() {
        let next = places.get(index + 1).map_or(text.len(), |next| next.at.start);
        let previous = index.checked_sub(1).map_or(0, |previous| places[previous].at.end);
        let place = &mut places[index];
        let after = text[place.at.end..next]
            .split(['\n', ';'])
            .next()
            .unwrap_or_default()
            .split(". ")
            .next()
            .unwrap_or_default();
        let before = text[previous.min(place.at.start)..place.at.start].trim_end();
        let leads_in =
            |(_, at): &(_, Range<usize>)| matches!(before[at.end..].trim(), "of" | "in" | ",");
        if place.lines.is_empty()
            && let Some((lines, _)) =
                lines_said(before).filter(leads_in).or_else(|| lines_said(after))
        {
            place.lines = lines;
        }
    }
    places
}
