//! Blobs and trees.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use gix::objs::tree::{Editor, EntryKind};
use gix::objs::{Exists as _, Find as _, Kind, TreeRef, TreeRefIter, WriteTo as _};
use serde::{Deserialize, Serialize};

use super::{Repo, fields, listed};
use crate::error::{Context as _, Error, Result};
use crate::path::RepoPath;
use crate::process::signal;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Oid(pub(super) gix::ObjectId);

impl Oid {
    pub fn parse(hex: impl AsRef<[u8]>) -> Result<Self> {
        let hex = hex.as_ref().trim_ascii();
        gix::ObjectId::from_hex(hex).map(Self).cannot("read the object id", hex.escape_ascii())
    }

    /// Whether it is the id of a blob of these bytes.
    pub fn names(self, bytes: &[u8]) -> bool {
        gix::objs::compute_hash(self.0.kind(), Kind::Blob, bytes).is_ok_and(|id| id == self.0)
    }

    pub fn short(self) -> String {
        self.0.to_hex_with_len(7).to_string()
    }
}

impl fmt::Display for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl From<Oid> for String {
    fn from(id: Oid) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for Oid {
    type Error = Error;

    fn try_from(hex: String) -> Result<Self> {
        Self::parse(hex)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Gitlink,
    Folder,
}

impl Mode {
    const ALL: [(Self, &str, EntryKind); 5] = [
        (Self::File, "100644", EntryKind::Blob),
        (Self::Executable, "100755", EntryKind::BlobExecutable),
        (Self::Symlink, "120000", EntryKind::Link),
        (Self::Gitlink, "160000", EntryKind::Commit),
        (Self::Folder, "040000", EntryKind::Tree),
    ];

    pub fn octal(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn is_regular(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entry {
    pub mode: Mode,
    pub id: Oid,
}

impl Entry {
    /// From git's own output. `None` for the zero mode of an absent entry.
    pub(super) fn parse(mode: &[u8], id: &[u8]) -> Option<Self> {
        let (mode, ..) = Mode::ALL.into_iter().find(|(_, octal, _)| octal.as_bytes() == mode)?;
        Some(Self { mode, id: Oid::parse(id).ok()? })
    }
}

/// The most that git may do to a file's content as it checks it out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conversion {
    None,
    LineEnds,
    /// Also `ident` and `working-tree-encoding`.
    Filter,
}

/// What some paths hold, or are to hold. `None` is no file.
pub type Files = BTreeMap<RepoPath, Option<Entry>>;

impl Repo {
    fn objects(&self) -> Result<&gix::odb::Handle> {
        if let Some(objects) = self.objects.get() {
            return Ok(objects);
        }
        let opened = gix::odb::at(&self.objects_dir, self.hash);
        let opened = opened.cannot("open", self.objects_dir.display())?;
        Ok(self.objects.get_or_init(|| opened))
    }

    pub fn has(&self, id: Oid) -> bool {
        self.objects().is_ok_and(|objects| objects.exists(&id.0))
    }

    pub(super) fn read(&self, kind: Kind, id: Oid) -> Result<Vec<u8>> {
        if id == self.empty_tree() {
            return Ok(Vec::new());
        }
        if let Some(bytes) = self.recent_objects.borrow().get(&(kind, id)) {
            return Ok(bytes.clone());
        }
        let mut buffer = Vec::new();
        let bytes = match self.objects()?.try_find(&id.0, &mut buffer) {
            Ok(Some(found)) if found.kind == kind => found.data.to_vec(),
            // Only git can fetch what a partial clone lacks.
            _ => self.git(["cat-file", &kind.to_string(), &id.to_string()]).foreground().run()?,
        };
        if kind != Kind::Blob {
            self.remember(kind, id, bytes.clone());
        }
        Ok(bytes)
    }

    /// Each path that is looked up or edited reads the same commit and the same few trees again.
    fn remember(&self, kind: Kind, id: Oid, bytes: Vec<u8>) {
        const MOST: usize = 64;
        let mut recent = self.recent_objects.borrow_mut();
        if recent.len() == MOST {
            recent.clear();
        }
        recent.insert((kind, id), bytes);
    }

    pub(super) fn write(&self, kind: Kind, bytes: &[u8]) -> Result<Oid> {
        if self.leaves_writing_to_git() {
            let write = self.git(["hash-object", "-w", "--stdin", "-t", &kind.to_string()]);
            return self.written_by_git(write.input(bytes).run()?, bytes);
        }
        let id =
            gix::objs::compute_hash(self.hash, kind, bytes).map(Oid).cannot("hash", "an object")?;
        let size = super::loose_object::write(&self.objects_dir, id, kind, bytes)
            .cannot("write", "an object")?;
        self.note_loose(id, size);
        Ok(id)
    }

    /// Source code compresses to about a quarter.
    fn written_by_git(&self, id: Vec<u8>, bytes: &[u8]) -> Result<Oid> {
        Oid::parse(id).inspect(|&id| self.note_loose(id, bytes.len() / 4))
    }

    pub fn blob(&self, id: Oid) -> Result<Vec<u8>> {
        self.read(Kind::Blob, id)
    }

    pub fn write_blob(&self, bytes: &[u8]) -> Result<Oid> {
        self.write(Kind::Blob, bytes)
    }

    /// The id that these bytes would have as a blob, with no conversion.
    pub fn blob_id(&self, bytes: &[u8]) -> Result<Oid> {
        gix::objs::compute_hash(self.hash, Kind::Blob, bytes).map(Oid).cannot("hash", "a file")
    }

    /// Stores a work tree file's bytes as git would, through filters and line-end conversion.
    pub fn write_converted(&self, path: &RepoPath, bytes: &[u8]) -> Result<Oid> {
        let write = self.git(["hash-object", "-w", "--stdin", "--path"]).arg(path.as_path());
        self.written_by_git(write.input(bytes).run()?, bytes)
    }

    /// The id that `write_converted` would give. Nothing is stored, since anyone may read objects.
    pub fn converted_id(&self, path: &RepoPath, bytes: &[u8]) -> Result<Oid> {
        let hash = self.git(["hash-object", "--stdin", "--path"]).arg(path.as_path());
        Oid::parse(hash.input(bytes).run()?)
    }

    /// A blob as a checkout would write it at `path`.
    pub fn checked_out(&self, path: &RepoPath, id: Oid) -> Result<Vec<u8>> {
        let read = self.git(["cat-file", "--filters", "--path"]).arg(path.as_path());
        // A filter may ask for a password, but Ctrl-C must not reach it while we clean up.
        let read = if signal::check().is_ok() { read.foreground() } else { read };
        read.arg(id.to_string()).run()
    }

    pub fn conversions<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<HashMap<RepoPath, Conversion>> {
        let check = self.git(["check-attr", "-z", "--stdin", "eol", "filter", "ident"]);
        let output = check.arg("working-tree-encoding").input(listed(paths)).run()?;
        let prefers_crlf = self.settings.flag("core.autocrlf") == Some(true)
            || self.settings.get("core.eol") == Some("crlf");
        let mut conversions = HashMap::new();
        for row in output.split(|&b| b == 0).collect::<Vec<_>>().chunks_exact(3) {
            let own = match (row[1], row[2]) {
                (b"eol", ending) if prefers_crlf || ending == b"crlf" => Conversion::LineEnds,
                (b"eol", _) | (_, b"unspecified" | b"unset") => Conversion::None,
                _ => Conversion::Filter,
            };
            if let Some(path) = RepoPath::new(row[0]) {
                let known = conversions.entry(path).or_insert(own);
                *known = own.max(*known);
            }
        }
        Ok(conversions)
    }

    pub fn empty_tree(&self) -> Oid {
        Oid(gix::ObjectId::empty_tree(self.hash))
    }

    /// What `tree` has at `path`, which may be a folder.
    pub fn entry(&self, tree: Oid, path: &RepoPath) -> Result<Option<Entry>> {
        let mut found = Entry { mode: Mode::Folder, id: tree };
        for name in path.parts() {
            if found.mode != Mode::Folder {
                return Ok(None);
            }
            let bytes = self.read(Kind::Tree, found.id)?;
            let mut entries = TreeRefIter::from_bytes(&bytes, self.hash).map_while(Result::ok);
            let Some(next) = entries.find(|entry| entry.filename == name) else { return Ok(None) };
            let known = Mode::ALL.into_iter().find(|&(.., kind)| kind == next.mode.kind());
            found = Entry {
                mode: known.map_or(Mode::File, |(mode, ..)| mode),
                id: Oid(next.oid.into()),
            };
        }
        Ok(Some(found))
    }

    /// What `tree` has at `path`, unless that is a folder.
    pub fn file_entry(&self, tree: Oid, path: &RepoPath) -> Result<Option<Entry>> {
        Ok(self.entry(tree, path)?.filter(|entry| entry.mode != Mode::Folder))
    }

    /// Those of `files` that would change `tree`.
    pub fn changes_among(&self, tree: Oid, files: &Files) -> Result<Files> {
        let mut changes = Files::new();
        for (path, &entry) in files {
            if entry != self.file_entry(tree, path)? {
                changes.insert(path.clone(), entry);
            }
        }
        Ok(changes)
    }

    /// Whether the objects are there that `edit_tree` made `tree` of. A garbage collection may take
    /// them until a commit leads to them.
    pub fn has_all(&self, tree: Oid, files: &Files) -> bool {
        let folders = BTreeSet::from_iter(files.keys().flat_map(RepoPath::folders));
        let is_there = |entry: &Entry| entry.mode == Mode::Gitlink || self.has(entry.id);
        (self.has(tree) || tree == self.empty_tree())
            && files.values().flatten().all(is_there)
            && folders.into_iter().filter_map(RepoPath::from_path).all(|folder| {
                self.entry(tree, &folder).is_ok_and(|entry| entry.iter().all(is_there))
            })
    }

    pub fn edit_tree(&self, tree: Oid, files: &Files) -> Result<Oid> {
        let source = Trees { repo: self, failure: RefCell::default() };
        let root = self.read(Kind::Tree, tree)?;
        let root = TreeRef::from_bytes(&root, self.hash).cannot("read the tree", tree)?;
        let mut editor = Editor::new(root.into(), &source, self.hash);
        // Removals go first, so that a file can take a folder's place and a folder a file's.
        let (removed, written): (Vec<_>, Vec<_>) = files.iter().partition(|(_, e)| e.is_none());
        for (path, entry) in removed.into_iter().chain(written) {
            let parts = path.parts().map(gix::bstr::BStr::new);
            let edited = match entry {
                Some(entry) => editor.upsert(parts, Mode::ALL[entry.mode as usize].2, entry.id.0),
                None => editor.remove_if_leaf(parts),
            };
            source.failure.take().map_or(Ok(()), Err)?;
            edited.cannot("edit the tree at", path)?;
        }
        let written = editor.write(|tree| {
            let mut bytes = Vec::new();
            tree.write_to(&mut bytes).cannot("write", "a tree")?;
            let id = self.write(Kind::Tree, &bytes)?;
            self.remember(Kind::Tree, id, bytes);
            Ok(id.0)
        });
        written.map(Oid)
    }

    /// What `new` has wherever it differs from `old`. Either may be a commit.
    pub fn changes(&self, old: Oid, new: Oid) -> Result<Files> {
        let diff = self.git(["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none"]);
        Ok(raw_diff(&diff.args([old.to_string(), new.to_string()]).run()?))
    }
}

/// The new side of `--raw -z` output.
pub(super) fn raw_diff(output: &[u8]) -> Files {
    let fields: Vec<_> = fields(output).collect();
    let rows = fields.chunks_exact(2).filter_map(|row| {
        let words: Vec<_> = row[0].split(|&b| b == b' ').collect();
        Some((RepoPath::new(row[1])?, Entry::parse(words.get(1)?, words.get(3)?)))
    });
    rows.collect()
}

/// Lets gix's tree editor read through us, and so through git in a partial clone.
struct Trees<'r> {
    repo: &'r Repo,
    failure: RefCell<Option<Error>>,
}

impl gix::objs::Find for Trees<'_> {
    fn try_find<'a>(
        &self,
        id: &gix::oid,
        buffer: &'a mut Vec<u8>,
    ) -> gix::Result<Option<gix::objs::Data<'a>>> {
        match self.repo.read(Kind::Tree, Oid(id.into())) {
            Ok(bytes) => *buffer = bytes,
            Err(failure) => {
                self.failure.replace(Some(failure));
                return Ok(None);
            }
        }
        Ok(Some(gix::objs::Data { kind: Kind::Tree, object_hash: self.repo.hash, data: buffer }))
    }
}
