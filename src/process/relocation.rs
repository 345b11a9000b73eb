//! A command that was written for the checkout, made to run in another worktree.

use std::path::{Component, Path, PathBuf};

use regex::Captures;

use crate::text;

/// A path into the checkout leads to the worktree instead, and one that climbs out of the checkout still
/// leads where it did. The command runs in `dir`, which is named from the root.
pub fn relocated(command: &str, dir: &Path, [checkout, worktree]: [&Path; 2]) -> String {
    let root = regex::escape(&checkout.to_string_lossy());
    let paths = text::pattern(&format!(
        r#"(^|[\s'"=:<>])((?:{root}|\.\.)(?:/\.\.)*)(/\.git\b|[/\s'";&|)]|$)"#
    ));
    let moved = |found: &Captures<'_>| {
        let mut folder = checkout.join(dir);
        for part in Path::new(&found[2]).components() {
            match part {
                Component::ParentDir => _ = folder.pop(),
                part => folder.push(part),
            }
        }
        let folder = match folder.strip_prefix(checkout) {
            Ok(inside) if &found[3] != "/.git" => PathBuf::from_iter(&worktree.join(inside)),
            _ => folder,
        };
        let folder = folder.to_string_lossy();
        let is_quoted = ["'", "\""].contains(&&found[1]);
        format!(
            "{}{}{}",
            &found[1],
            if is_quoted { folder.into() } else { text::shell_word(&folder) },
            &found[3]
        )
    };
    paths.replace_all(command, moved).into_owned()
}
