//! Files with a `working-tree-encoding`, between their bytes on disk and git's form, which is UTF-8.
//!
//! Git does the conversion, on objects in a temporary folder, since the text may be uncommitted work.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use super::{Repo, fields};
use crate::error::{Context as _, Result};
use crate::path::RepoPath;

impl Repo {
    /// Of the files that were tracked when this was first asked.
    pub fn is_encoded(&self, path: &RepoPath) -> Result<bool> {
        if self.encoded_files.get().is_none() {
            let list = self.git(["ls-files", "-z", "--", ":(exclude,attr:!working-tree-encoding)"]);
            let list = list.arg(":(exclude,attr:-working-tree-encoding)");
            let files: BTreeSet<_> = fields(&list.run()?).filter_map(RepoPath::new).collect();
            let _ = self.encoded_files.set(files);
        }
        Ok(self.encoded_files.get().is_some_and(|files| files.contains(path)))
    }

    /// `None` if the bytes are not in the file's encoding.
    pub fn decode(&self, path: &RepoPath, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        self.convert(bytes, &["--path".as_ref(), path.as_path().as_ref()], &["blob".as_ref()])
    }

    /// `None` if the file's encoding cannot hold the text.
    pub fn encode(&self, path: &RepoPath, text: &[u8]) -> Result<Option<Vec<u8>>> {
        let as_checked_out = ["--filters".as_ref(), "--path".as_ref(), path.as_path().as_ref()];
        self.convert(text, &["--no-filters".as_ref()], &as_checked_out)
    }

    fn convert(&self, bytes: &[u8], write: &[&OsStr], read: &[&OsStr]) -> Result<Option<Vec<u8>>> {
        let objects = tempfile::tempdir().cannot("create", "a temporary folder")?;
        let git = |command| {
            self.git(["-c", "core.safecrlf=false", command])
                .env("GIT_OBJECT_DIRECTORY", objects.path())
        };
        let written =
            git("hash-object").args(["-w", "--stdin"]).args(write).input(bytes).output()?;
        if !written.succeeded() {
            return Ok(None);
        }
        let id = String::from_utf8_lossy(written.stdout.trim_ascii()).into_owned();
        let output = git("cat-file").args(read).arg(id).output()?;
        // What git cannot encode, it complains of and passes through.
        let has_failed = output.stdout == bytes && !output.complaint().is_empty();
        output.checked().map(|converted| Some(converted).filter(|_| !has_failed))
    }
}
