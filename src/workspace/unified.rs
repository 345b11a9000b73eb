//! A change as a unified diff, for people and agents to read.

use std::collections::{HashMap, HashSet};

use similar::TextDiff;

use super::{Change, Changes, Content};
use crate::finding::lines::{self, is_binary};
use crate::path::RepoPath;
use crate::repo::Mode;

impl Changes {
    /// `git apply` takes it, if the files are UTF-8. It has git's headers where only they can say it all.
    pub fn diff(&self) -> String {
        let mut removed = HashMap::<_, Vec<_>>::new();
        for (path, Change { old, new }) in self.iter() {
            if let (Some(old), None) = (old, new) {
                removed.entry((&old.bytes, old.mode())).or_default().push(path);
            }
        }
        let added = self.iter().filter(|(_, change)| change.old.is_none());
        let renames = added.filter_map(|(to, Change { new, .. })| {
            let new = new.as_ref()?;
            Some((removed.get_mut(&(&new.bytes, new.mode()))?.pop()?, to))
        });
        let renames = HashMap::<_, _>::from_iter(renames);
        let moved_to = HashSet::<_>::from_iter(renames.values().copied());
        let is_gits = !renames.is_empty() || self.iter().any(|(_, it)| needs_header(it));
        let patch = |(path, change): (&RepoPath, &Change)| match renames.get(path) {
            Some(to) => {
                let (from, to) = (path.lossy(), to.lossy());
                format!("diff --git a/{from} b/{to}\nrename from {from}\nrename to {to}\n")
            }
            None if moved_to.contains(path) => String::new(),
            None if is_gits => header(&path.lossy(), change) + &hunks(&path.lossy(), change),
            None => hunks(&path.lossy(), change),
        };
        self.iter().map(patch).collect()
    }
}

fn needs_header(Change { old, new }: &Change) -> bool {
    match (old, new) {
        (Some(old), Some(new)) => old.mode() != new.mode(),
        (Some(only), None) | (None, Some(only)) => {
            only.bytes.is_empty() || only.mode() != Mode::File
        }
        (None, None) => false,
    }
}

fn header(path: &str, Change { old, new }: &Change) -> String {
    let modes = match [old, new].map(|side| side.as_ref().map(|it| it.mode().octal())) {
        [None, Some(new)] => format!("new file mode {new}\n"),
        [Some(old), None] => format!("deleted file mode {old}\n"),
        [Some(old), Some(new)] if old != new => format!("old mode {old}\nnew mode {new}\n"),
        _ => String::new(),
    };
    format!("diff --git a/{path} b/{path}\n{modes}")
}

fn hunks(path: &str, Change { old, new }: &Change) -> String {
    let name = |side, file: &Option<Content>| {
        file.as_ref().map_or("/dev/null".into(), |_| format!("{side}/{path}"))
    };
    let names = format!("--- {}\n+++ {}\n", name("a", old), name("b", new));
    let [old, new] = [old, new].map(|side| side.as_ref().map_or(&[][..], |it| &it.bytes));
    if old == new {
        return String::new();
    }
    if is_binary(old) || is_binary(new) {
        return format!("{names}Binary files differ\n");
    }
    let [old, new] = [old, new].map(|side| Vec::from_iter(lines::split(side)));
    let diff = TextDiff::configure().newline_terminated(true).diff_slices(&old, &new);
    format!("{names}{}", diff.unified_diff())
}
