//! The names of files in a diff's headers, which may be quoted and may have a prefix such as `a/`.

use crate::finding::lines::bare;
use crate::report::log::gnu::unescape;

pub(super) const NO_FILE: &[u8] = b"/dev/null";

/// Without its quotes, or the time that follows it.
pub(super) fn unquoted(written: &[u8]) -> Vec<u8> {
    let written = bare(written);
    let inner = written.strip_prefix(b"\"").and_then(|rest| {
        let end = rest.iter().rposition(|&byte| byte == b'"')?;
        Some(&rest[..end])
    });
    match inner {
        Some(inner) => unescape(inner),
        None => written.split(|&byte| byte == b'\t').next().unwrap_or(written).into(),
    }
}

/// `diff -N` gives a missing file the time 0, in the local zone.
pub(super) fn has_time_zero(written: &[u8]) -> bool {
    let time = written.split(|&byte| byte == b'\t').nth(1).unwrap_or_default();
    time.starts_with(b"1970-01-01 ") || time.starts_with(b"1969-12-31 ")
}

fn prefixed(name: &[u8]) -> Option<(&[u8], &[u8])> {
    let slash = name.iter().position(|&byte| byte == b'/')?;
    Some((&name[..slash], &name[slash + 1..]))
}

/// The file that both names mean, if they differ in a prefix at most.
fn common(old: &[u8], new: &[u8]) -> Option<Vec<u8>> {
    let inner = prefixed(old).zip(prefixed(new)).filter(|((_, old), (_, new))| old == new);
    if old == new { Some(old.into()) } else { inner.map(|((_, name), _)| name.into()) }
}

/// For what follows `diff --git`. `None` if those are two files, which other lines then name.
pub(super) fn in_git_header(both: &[u8]) -> Option<Vec<u8>> {
    /// More than any two paths take, and it keeps the search short.
    const LONGEST: usize = 40_000;
    let both = Some(bare(both)).filter(|both| both.len() < LONGEST)?;
    let mut gaps = (0..both.len()).filter(|&at| both[at] == b' ');
    gaps.find_map(|at| common(&unquoted(&both[..at]), &unquoted(&both[at + 1..])))
}

/// The file before and after, for the names on the `---` and `+++` lines. `None` is no file.
pub(super) fn of_sides(old: &[u8], new: &[u8]) -> [Option<Vec<u8>>; 2] {
    let without =
        |prefix: &[u8], name: &[u8]| Some(name.strip_prefix(prefix).unwrap_or(name).into());
    let same = |name: Vec<u8>| [Some(name.clone()), Some(name)];
    match common(old, new) {
        _ if old == NO_FILE => [None, without(b"b/", new)],
        _ if new == NO_FILE => [without(b"a/", old), None],
        Some(name) => same(name),
        None if old.starts_with(b"a/") && new.starts_with(b"b/") => {
            [without(b"a/", old), without(b"b/", new)]
        }
        // As in `x.go.orig` and `x.go`.
        None => same(if new.len() < old.len() { new } else { old }.into()),
    }
}
