//! A comment's diff hunk, which ends at the last line that the comment is on.

fn lines(hunk: &str) -> impl Iterator<Item = &str> {
    hunk.lines().filter(|line| !line.starts_with(['@', '\\']))
}

/// The last `count` lines of its new side.
pub fn quoted(hunk: &str, count: usize) -> Option<String> {
    let new = lines(hunk).filter(|line| !line.starts_with('-'));
    let new = Vec::from_iter(new.map(|line| line.get(1..).unwrap_or_default()));
    Some(new[new.len().checked_sub(count)?..].iter().flat_map(|line| [line, "\n"]).collect())
}

/// How many lines its new side has, from where this line of the old side stands.
pub fn new_lines_from(hunk: &str, old_line: u32) -> Option<u32> {
    let first: u32 = hunk.strip_prefix("@@ -")?.split([',', ' ']).next()?.parse().ok()?;
    let mut old = lines(hunk).enumerate().filter(|(_, line)| !line.starts_with('+'));
    let (start, _) = old.nth(old_line.checked_sub(first)? as usize)?;
    lines(hunk).skip(start).filter(|line| !line.starts_with('-')).count().try_into().ok()
}
