//! What a diff does to one file.

use std::borrow::Cow;

use super::hunk::Hunk;
use super::names;
use crate::finding::lines::bare;
use crate::finding::{BinaryPatch, FilePatch, PatchBody};
use crate::repo::{Mode, Oid};

#[derive(Debug, Clone, Default)]
pub struct FileDiff {
    /// `None` is no file. A review may name neither.
    pub from: Option<Vec<u8>>,
    pub to: Option<Vec<u8>>,
    pub hunks: Vec<Hunk>,
    /// It has git's header.
    pub(super) is_gits: bool,
    is_copy: bool,
    is_symlink: bool,
    /// Where that is not the old one.
    mode: Option<Mode>,
    /// The header has named it, which the `---` and `+++` lines only repeat.
    is_named: bool,
    old_blob: Option<Oid>,
    pub(super) binary: Option<BinaryPatch>,
    /// Why it cannot be applied.
    pub(super) obstacle: Option<&'static str>,
}

impl FileDiff {
    /// For what follows `diff --git`.
    pub(super) fn of_git(both: &[u8]) -> Self {
        let name = names::in_git_header(both);
        let is_named = name.is_some();
        Self { from: name.clone(), to: name, is_gits: true, is_named, ..Self::default() }
    }

    /// Says whether it is a line of git's header.
    pub(super) fn read_header(&mut self, line: &[u8]) -> bool {
        let after = |start: &str| bare(line).strip_prefix(start.as_bytes());
        if let Some(name) = after("rename from ").or(after("copy from ")) {
            (self.from, self.is_named) = (Some(names::unquoted(name)), true);
            self.is_copy = line.starts_with(b"copy");
        } else if let Some(name) = after("rename to ").or(after("copy to ")) {
            self.to = Some(names::unquoted(name));
        } else if let Some(mode) = after("new file mode ") {
            (self.from, self.mode) = (None, self.read_mode(mode));
        } else if let Some(mode) = after("deleted file mode ") {
            (self.to, _) = (None, self.read_mode(mode));
        } else if let Some(mode) = after("new mode ") {
            self.mode = self.read_mode(mode);
        } else if let Some(ids) = after("index ") {
            self.old_blob =
                ids.split(|&byte| byte == b'.').next().and_then(|it| Oid::parse(it).ok());
            let mode = ids.split(|&byte| byte == b' ').nth(1).and_then(|it| self.read_mode(it));
            self.is_symlink = mode == Some(Mode::Symlink);
        } else if after("Binary files ").is_some() {
            self.obstacle = Some("the diff lacks its bytes, which `git diff --binary` gives");
        } else {
            let others = ["old mode ", "similarity index ", "dissimilarity index "];
            return others.iter().any(|start| after(start).is_some());
        }
        true
    }

    fn read_mode(&mut self, octal: &[u8]) -> Option<Mode> {
        match octal.trim_ascii() {
            b"120000" => return Some(Mode::Symlink),
            [b'1', b'0', b'0', b'1' | b'3' | b'5' | b'7', _, _] => return Some(Mode::Executable),
            [b'1', b'0', b'0', _, _, _] => return Some(Mode::File),
            b"160000" => self.obstacle = Some("it is about a submodule"),
            _ => self.obstacle = Some("its mode is none that git knows"),
        }
        None
    }

    /// For what follows `---` and `+++`. `counts` are those of the first hunk.
    pub(super) fn read_sides(&mut self, old: &[u8], new: &[u8], counts: Option<(u32, u32)>) {
        if self.is_named {
            return;
        }
        [self.from, self.to] = names::of_sides(&names::unquoted(old), &names::unquoted(new));
        if self.from.is_some() && self.to.is_some() {
            if self.from != self.to && !self.is_gits {
                self.obstacle = Some("without git's header, two names need not be a rename");
            }
            match counts {
                Some((0, _)) if names::has_time_zero(old) => self.from = None,
                Some((_, 0)) if names::has_time_zero(new) => self.to = None,
                _ => {}
            }
        }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.from.iter().chain(&self.to).map(Vec::as_slice)
    }

    /// The old one, if there is any.
    pub fn name(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.names().next().unwrap_or_default())
    }

    /// Whether the file stays where it is, and each of its hunks can be made alone.
    pub fn is_edit(&self) -> bool {
        let is_plain = self.names().all(|name| str::from_utf8(name).is_ok());
        self.from == self.to
            && is_plain
            && !self.is_symlink
            && self.binary.is_none()
            && self.obstacle.is_none()
    }

    pub(super) fn changes_mode(&self) -> bool {
        self.mode.is_some()
    }

    pub(super) fn is_nothing(&self) -> bool {
        self.is_edit() && self.hunks.is_empty() && !self.changes_mode()
    }

    pub(super) fn without_hunks(&self) -> Self {
        let (from, to) = (self.from.clone(), self.to.clone());
        Self { from, to, mode: self.mode, ..Self::default() }
    }

    pub(super) fn describe(&self) -> String {
        let [from, to] =
            [&self.from, &self.to].map(|it| it.as_deref().map(String::from_utf8_lossy));
        match (from, to, self.mode) {
            (None, Some(to), _) => format!("add {to}"),
            (Some(from), Some(to), _) if self.is_copy => format!("copy {from} to {to}"),
            (Some(from), Some(to), _) if from != to => format!("rename {from} to {to}"),
            (Some(from), None, _) => format!("delete {from}"),
            _ if !self.hunks.is_empty() || !self.is_edit() => format!("change {}", self.name()),
            (.., Some(Mode::Executable)) => format!("make {} executable", self.name()),
            _ => format!("make {} not executable", self.name()),
        }
    }

    /// All the bytes that it takes away and brings.
    pub(super) fn contents(&self) -> impl Iterator<Item = &[u8]> {
        let lines = self.hunks.iter().flat_map(|hunk| &hunk.lines).map(|(_, line)| &line[..]);
        lines.chain(self.binary.iter().map(|binary| &*binary.data))
    }

    pub(super) fn patch(&self) -> Result<FilePatch, &'static str> {
        self.obstacle.map_or(Ok(()), Err)?;
        let path = self.name().into();
        let body = match &self.binary {
            Some(patch) => PatchBody::Binary { old: self.old_blob, patch: patch.clone() },
            None => {
                PatchBody::Edits(self.hunks.iter().flat_map(|it| it.edits(&path, None)).collect())
            }
        };
        let [from, to] = [&self.from, &self.to].map(|name| name.as_deref().map(Into::into));
        Ok(FilePatch { from, to, is_copy: self.is_copy, mode: self.mode, body })
    }
}
