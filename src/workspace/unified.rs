//! A change as a unified diff, for people and agents to read.

use std::collections::{HashMap, HashSet};

use similar::TextDiff;

use super::{Change, Changes, Content};
use crate::finding::lines::{self, is_binary};
use crate::path::RepoPath;
use crate::repo::Mode;

/// A file before or after, by its name then.
type Side<'a> = (&'a RepoPath, Option<&'a Content>);

impl Changes {
    /// `git apply` takes it, if the files are UTF-8. It has git's headers where only they can say it all.
    pub fn diff(&self) -> String {
        let renames = self.renames();
        let moved_to = HashSet::<_>::from_iter(renames.values().map(|(to, _)| *to));
        let is_gits = !renames.is_empty() || self.iter().any(|(_, it)| needs_header(it));
        let patch = |(path, Change { old, new }): (&RepoPath, &Change)| {
            let sides =
                [(path, old.as_ref()), renames.get(path).copied().unwrap_or((path, new.as_ref()))];
            if is_gits { header(sides) + &hunks(sides) } else { hunks(sides) }
        };
        self.iter().filter(|(path, _)| !moved_to.contains(path)).map(patch).collect()
    }

    /// By the old name: those of files that stay the same, or else that of the only file which goes,
    /// if the only new one has most of its lines.
    fn renames(&self) -> HashMap<&RepoPath, Side<'_>> {
        let removed = self.iter().filter(|(_, it)| it.new.is_none());
        let removed =
            Vec::from_iter(removed.filter_map(|(path, it)| Some((path, it.old.as_ref()?))));
        let added = self.iter().filter(|(_, it)| it.old.is_none());
        let added = Vec::from_iter(added.filter_map(|(path, it)| Some((path, it.new.as_ref()?))));
        if let ([(from, old)], [(to, new)]) = (&removed[..], &added[..]) {
            let [kept, all] = [new, old].map(|it| HashSet::<_>::from_iter(lines::split(&it.bytes)));
            if 2 * (&kept & &all).len() > all.len()
                && old.mode().is_regular()
                && new.mode().is_regular()
            {
                return HashMap::from([(*from, (*to, Some(*new)))]);
            }
        }
        let mut by_content = HashMap::<_, _>::from_iter(
            removed.iter().map(|(path, it)| ((&it.bytes, it.mode()), *path)),
        );
        added
            .into_iter()
            .filter_map(|(to, new)| {
                Some((by_content.remove(&(&new.bytes, new.mode()))?, (to, Some(new))))
            })
            .collect()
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

fn header([(from, old), (to, new)]: [Side<'_>; 2]) -> String {
    let modes = match [old, new].map(|side| side.map(|it| it.mode().octal())) {
        [None, Some(new)] => format!("new file mode {new}\n"),
        [Some(old), None] => format!("deleted file mode {old}\n"),
        [Some(old), Some(new)] if old != new => format!("old mode {old}\nnew mode {new}\n"),
        _ => String::new(),
    };
    let (from, to) = (from.lossy(), to.lossy());
    let rename =
        if from == to { String::new() } else { format!("rename from {from}\nrename to {to}\n") };
    format!("diff --git a/{from} b/{to}\n{modes}{rename}")
}

fn hunks([old, new]: [Side<'_>; 2]) -> String {
    let name = |prefix, (path, file): Side<'_>| {
        file.map_or("/dev/null".into(), |_| format!("{prefix}/{}", path.lossy()))
    };
    let names = format!("--- {}\n+++ {}\n", name("a", old), name("b", new));
    let [old, new] = [old, new].map(|(_, file)| file.map_or(&[][..], |it| &it.bytes));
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
