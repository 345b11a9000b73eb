//! Files and lines as people write them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::report::words::{self, Meaning};
use crate::text::pattern;

/// Without a line or a folder, only these tell `rates.py` from `self.db`.
const EXTENSIONS: &str = "astro bat c cc cfg cjs clj cmake conf cpp cs csproj css dart erl ex exs \
    gd go gradle h hcl hpp hs html ini ipynb java jl js json jsx kt kts lock lua m md mjs ml nix \
    php pl prisma properties proto ps1 py pyi r rb rs rst scala scss sh sol sql svelte swift tf \
    toml ts tsx txt vue xml yaml yml zig";
static EXTENSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.[A-Za-z][A-Za-z0-9]{0,9}$"));
/// A host, a product, an abbreviation, a pattern or a call.
static NO_FILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^/*(?:[^/]*\.(?:com|org|net|io|dev)|localhost)(?:/|$)|^(?:(?:Node|Next|Vue|Express|Three)\.js|e\.g|i\.e)$|\*|\)$",
    )
});
const RANGES: &str = r"~?L?[0-9]{1,9}(?:\s?(?:[-–—~〜]|\.\.|to)\s?L?[0-9]{1,9})?(?-u:\b)";
/// Letters of any script that puts spaces between its words.
const LETTER: &str = r"[\w&&[^\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]]";

static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let lines = format!(r"(?:(?::\s?|\#){RANGES}(?::[0-9]+)?(?:,\s?:?{RANGES})*)");
    pattern(&format!(
        r"(?x) `?(?<url>(?:https?://|www\.)[^\s`)>\#]*)(?<lines0>\#{RANGES})?`?
            | `(?<quoted>(?:[A-Za-z]:)?[^`:\n]+?)(?<lines1>{lines})?(?:::?[\w.]+(?:\(\))?|\s\([^`]*\))?`(?<lines2>:\s?{RANGES})?
            | (?<bare>(?:(?-u:\b)[A-Za-z]:[\\/])?(?:[{LETTER}./\\@~+-]|\[[\w.]+\]/|\([\w-]+\)/)*{LETTER})(?<lines3>{lines})?"
    ))
});
static LINES: LazyLock<Regex> = LazyLock::new(|| {
    let names = words::spellings(Meaning::Lines).filter(|it| !it.starts_with(words::is_unspaced));
    let names = Vec::from_iter(names).join("|");
    let ranges = format!(r"{RANGES}(?:(?:[,、・]|,? and| &)\s?{RANGES})*");
    pattern(&format!(
        r"(?:(?i:\b(?:(?:{names})(?:s|\(s\)|\.)?|ll?\.)|라인)\s*:?\s*`?|\bL)(?<lines>{ranges})|第?\s?(?<before>{ranges})\s?(?:行目?|줄|행|번째 줄)"
    ))
});
static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"([0-9]{1,9})(?:\s?(?:[-–—~〜]|\.\.|to)\s?L?([0-9]{1,9}))?(?::[0-9]+)?")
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
    let ends = |c: char| c.is_alphabetic() && !"Ltoand".contains(c) || c == '(';
    let numbers =
        text.split(ends).take(1).filter(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    let ranges = numbers.flat_map(|it| RANGE.captures_iter(it)).filter_map(|found| {
        let first: u32 = found[1].parse().ok().filter(|&first| first > 0)?;
        let last = found.get(2).and_then(|last| last.as_str().parse().ok());
        Some((first, last.unwrap_or(first).max(first)))
    });
    ranges.collect()
}

/// `line 25` or `Lines L23–L25`, and where that is said.
pub fn lines_said(text: &str) -> Option<(Vec<Lines>, Range<usize>)> {
    let found = LINES.captures(text)?;
    Some((line_ranges(found.iter().flatten().nth(1)?.as_str()), found.get_match().range()))
}

pub fn has_line(text: &str) -> bool {
    find(text, false).iter().any(|place| !place.lines.is_empty())
}

/// Whether a text is a place, or a line, and nothing else.
pub fn is_alone(text: &str) -> bool {
    let mut rest = text.to_owned();
    find(text, false).into_iter().take(1).for_each(|place| rest.replace_range(place.at, " "));
    lines_said(&rest).into_iter().for_each(|(_, at)| rest.replace_range(at, " "));
    rest != text && !rest.contains(char::is_alphanumeric)
}

/// The file in a link to a forge, or in a link that is no address at all.
pub fn file_of_link(link: &str) -> Option<String> {
    let on_forge = link.split_once("/blob/").and_then(|(_, rest)| rest.split_once('/'));
    let is_address = link.contains("://") || link.starts_with("www.");
    let file = on_forge.map(|(_, file)| file).or((!is_address).then_some(link))?;
    Some(percent_encoding::percent_decode_str(file).decode_utf8_lossy().replace("?plain=1", ""))
}

/// `is_named` if it stands where a file's name is due.
fn is_file(path: &str, has_lines: bool, is_named: bool) -> bool {
    let (folder, name) = path.rsplit_once(['/', '\\']).unwrap_or(("", path));
    let extension = EXTENSION.find(name).map(|it| it.as_str()[1..].to_lowercase());
    let is_known = extension.iter().any(|own| crate::text::is_among(EXTENSIONS, own))
        || name.ends_with("file") && name.starts_with(char::is_uppercase) && name != "Profile";
    let is_code =
        path.contains(['=', ';', '"', '<', '{']) || path.contains(' ') && folder.is_empty();
    let is_route = path.starts_with('/') && extension.is_none() && !has_lines;
    let signs = [extension.is_some(), !folder.is_empty(), has_lines, is_named];
    match () {
        () if path.contains('*') || !name.contains(char::is_alphabetic) => false,
        () if NO_FILE.is_match(path) => is_named && is_known,
        () if is_named && has_lines => true,
        () if is_code => is_named && is_known,
        () if is_known => has_lines || is_named || !name.starts_with('.') || !folder.is_empty(),
        () => !is_route && signs.into_iter().filter(|&sign| sign).count() > 1,
    }
}

/// With `labelled`, the text is known to name files, so its first name needs no extension.
pub fn find(text: &str, labelled: bool) -> Vec<Place> {
    let place = |found: Captures<'_>| {
        let (at, group) =
            (found.get_match().range(), |name| found.name(name).map(|it| it.as_str()));
        let lines = ["lines0", "lines1", "lines2", "lines3"].into_iter().find_map(group);
        let lines = lines.map(line_ranges).unwrap_or_default();
        let (quoted, bare) = (group("quoted"), group("bare"));
        let path = quoted.or(bare).map(str::to_owned).or_else(|| file_of_link(group("url")?))?;
        let (opens, is_all) = (labelled && at.start == 0, at.end == text.len());
        let is_name = quoted.is_some() && !path.contains(' ');
        // In backticks even a lone word is a file, if it is all that the label says.
        let is_rest_a_line = || text[at.end..].lines().next().is_none_or(is_alone);
        let is_whole = opens && quoted.is_some() && !NO_FILE.is_match(&path) && is_rest_a_line();
        let is_cited = !lines.is_empty() && path.starts_with(char::is_uppercase);
        let is_named = opens || is_name && (is_cited || labelled && path.contains('.'));
        // "and/or", or "Total: 3".
        let is_words = bare.is_some_and(|it| !it.contains('.') && !it.ends_with("file"))
            && (lines.is_empty() || found[0].contains(": "))
            && !(opens && is_all && path.contains('/'));
        let is_file = is_whole || !is_words && is_file(&path, !lines.is_empty(), is_named);
        (is_file && !text[at.end..].starts_with("()")).then_some(Place { path, lines, at })
    };
    let mut places = Vec::from_iter(PATH.captures_iter(text).filter_map(place));
    // Lines may be said in words, just before the file or in the same sentence after it.
    for index in 0..places.len() {
        let (at, next) = (places[index].at.clone(), places.get(index + 1).map(|it| it.at.start));
        let before = &text[places[..index].last().map_or(0, |it| it.at.end)..at.start];
        let after = text[at.end..next.unwrap_or(text.len())].split(['\n', ';']);
        let after = || lines_said(after.flat_map(|it| it.split(". ")).next()?);
        let leads_in =
            |it: &(_, Range<usize>)| ["of", "in", "de", ","].contains(&before[it.1.end..].trim());
        if places[index].lines.is_empty() {
            places[index].lines =
                lines_said(before).filter(leads_in).or_else(after).unwrap_or_default().0;
        }
    }
    // A link may lead to another project.
    places.sort_by_key(|place| text[place.at.clone()].contains("://"));
    places
}
