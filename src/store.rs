//! Our files under `fix/` in the common git dir: where they are, and how they are written.
//!
//! Every file, or every line of a log, carries a format version. A newer one is refused. A file is
//! replaced in one step and a log grows by whole records, so a crash leaves nothing half written
//! for a reader to trust.

use std::fs::{self, File, TryLockError};
use std::io::{BufRead as _, BufReader, ErrorKind, Read as _, Seek as _, SeekFrom, Write as _};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Context as _, Error, Result};
use crate::text;

pub const VERSION: u32 = 1;
const DAMAGED: &str = "damaged-store";

#[derive(Debug, Clone)]
pub struct Store {
    /// What all worktrees share.
    pub shared: PathBuf,
    /// What concerns this worktree. It is not in the worktree's own git dir, which
    /// `git worktree remove` deletes.
    pub local: PathBuf,
}

impl Store {
    pub fn new(common_dir: &Path, git_dir: &Path) -> Self {
        let shared = common_dir.join("fix");
        let local = match git_dir.file_name() {
            Some(name) if git_dir != common_dir => shared.join("worktrees").join(name),
            _ => shared.join("main"),
        };
        Self { shared, local }
    }
}

#[derive(Serialize)]
pub struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    value: T,
}

impl<T> Versioned<T> {
    pub fn new(value: T) -> Self {
        Self { version: VERSION, value }
    }
}

/// One of the user's XDG folders, by its variable and its usual place in the home folder.
pub fn user_folder(variable: &str, usual: &str) -> Option<PathBuf> {
    let set = std::env::var_os(variable).filter(|dir| !dir.is_empty()).map(PathBuf::from);
    set.or_else(|| Some(std::env::home_dir()?.join(usual)))
}

/// A name that sorts by time and is unique among processes.
pub fn stamp() -> String {
    format!("{}-{}", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.6f"), std::process::id())
}

pub fn make_dir(dir: &Path) -> Result<()> {
    fs::create_dir_all(dir).cannot("create", dir.display())
}

pub fn make_parent(file: &Path) -> Result<()> {
    file.parent().map_or(Ok(()), make_dir)
}

/// `None` where the operation failed only because nothing is there.
pub fn if_present<T>(result: std::io::Result<T>) -> std::io::Result<Option<T>> {
    match result {
        Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

pub fn read(file: &Path) -> Result<Option<Vec<u8>>> {
    if_present(fs::read(file)).cannot("read", file.display())
}

/// At most `limit` bytes, so that a huge or endless file is refused quickly.
pub fn read_up_to(file: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let read = |opened: File| {
        let mut bytes = Vec::with_capacity(opened.metadata()?.len().min(limit) as usize);
        opened.take(limit).read_to_end(&mut bytes).map(|_| bytes)
    };
    if_present(File::open(file).and_then(read)).cannot("read", file.display())
}

pub fn remove(file: &Path) -> Result<()> {
    if_present(fs::remove_file(file)).map(drop).cannot("remove", file.display())
}

pub fn remove_dir(dir: &Path) -> Result<()> {
    if_present(fs::remove_dir_all(dir)).map(drop).cannot("remove", dir.display())
}

/// A folder's entries in the order of their names; none if it is missing.
pub fn list(dir: &Path) -> Result<Vec<PathBuf>> {
    let entries = if_present(fs::read_dir(dir)).cannot("read", dir.display())?;
    let mut paths: Vec<_> = entries.into_iter().flatten().flatten().map(|e| e.path()).collect();
    paths.sort();
    Ok(paths)
}

/// Every file and symlink below a folder, by its path from there.
pub fn files_below(dir: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![dir.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in list(&folder)? {
            if entry.is_dir() && !entry.is_symlink() {
                folders.push(entry);
            } else {
                files.extend(entry.strip_prefix(dir).map(Path::to_owned));
            }
        }
    }
    Ok(files)
}

/// Readers see the old content or the new, never a part. An existing file keeps its mode, and a new
/// one gets what the umask allows.
///
/// A `kill -9` can leave `FILE.RANDOM.tmp` beside the file. Its ending keeps it apart from the
/// files that callers of [`list`] look for.
pub fn write(file: &Path, bytes: &[u8]) -> Result<()> {
    make_parent(file)?;
    replace(file, bytes).cannot("write", file.display())
}

fn replace(file: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let (folder, name) = file.parent().zip(file.file_name()).ok_or(ErrorKind::IsADirectory)?;
    let mut prefix = name.to_owned();
    prefix.push(".");
    // Left to create the file itself, tempfile would make it private.
    let mut draft = tempfile::Builder::new()
        .prefix(&prefix)
        .suffix(".tmp")
        .make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(file) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file_mut().write_all(bytes)?;
    draft.persist(file)?;
    Ok(())
}

pub fn sync(path: &Path) -> Result<()> {
    File::open(path).and_then(|file| file.sync_all()).cannot("flush", path.display())
}

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec(&Versioned::new(value)).cannot("encode", "a record")?;
    bytes.push(b'\n');
    Ok(bytes)
}

pub fn save(file: &Path, value: &impl Serialize) -> Result<()> {
    write(file, &encode(value)?)
}

pub fn load<T: DeserializeOwned>(file: &Path) -> Result<Option<T>> {
    read(file)?
        .map(|bytes| parse(&bytes, file)?.ok_or_else(|| damaged(file, "it is cut short")))
        .transpose()
}

/// For a file that holds no work and no decision. A damaged one is as good as none.
pub fn load_if_whole<T: DeserializeOwned>(file: &Path) -> Result<Option<T>> {
    unless_damaged(load(file))
}

pub fn is_damage(error: &Error) -> bool {
    error.code == DAMAGED
}

fn unless_damaged<T>(loaded: Result<Option<T>>) -> Result<Option<T>> {
    match loaded {
        Err(error) if is_damage(&error) => Ok(None),
        other => other,
    }
}

fn damaged(file: &Path, cause: impl std::fmt::Display) -> Error {
    let name = text::shell_word(&file.to_string_lossy());
    Error::system(DAMAGED, format!("{} is damaged: {cause}", file.display()))
        .hint(format!("it holds none of your files; to go on without it: mv {name} {name}.damaged"))
}

/// `None` for a record that is not whole JSON.
fn parse<T: DeserializeOwned>(bytes: &[u8], file: &Path) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let Ok(Header { version }) = serde_json::from_slice(bytes) else { return Ok(None) };
    if version > VERSION {
        let problem = format!(
            "{} has format version {version}, and this git fix reads up to {VERSION}",
            file.display()
        );
        return Err(Error::input("newer-format", problem).hint("upgrade git fix"));
    }
    serde_json::from_slice(bytes).map(Some).map_err(|cause| damaged(file, cause))
}

/// An append-only file with one JSON record on each line.
#[derive(Debug)]
pub struct Log {
    file: File,
    path: PathBuf,
}

impl Log {
    pub fn open(path: &Path) -> Result<Self> {
        make_parent(path)?;
        let open = || {
            let mut file = File::options().read(true).append(true).create(true).open(path)?;
            // A writer that died in mid-line must not take the next record with it.
            let mut last = *b"\n";
            if file.seek(SeekFrom::End(-1)).is_ok() {
                file.read_exact(&mut last)?;
            }
            if last != *b"\n" {
                file.write_all(b"\n")?;
            }
            std::io::Result::Ok(file)
        };
        Ok(Self { file: open().cannot("open", path.display())?, path: path.to_owned() })
    }

    /// One write, so that the records of concurrent writers do not mix.
    pub fn append<T: Serialize>(&self, records: &[T]) -> Result<()> {
        let lines = records.iter().map(encode).collect::<Result<Vec<_>>>()?;
        (&self.file).write_all(&lines.concat()).cannot("write", self.path.display())
    }

    pub fn size(&self) -> Result<u64> {
        Ok(self.file.metadata().cannot("read", self.path.display())?.len())
    }

    pub fn truncate(&self, size: u64) -> Result<()> {
        self.file.set_len(size).cannot("write", self.path.display())
    }

    /// What has been appended survives a power cut.
    pub fn flush(&self) -> Result<()> {
        self.file.sync_data().cannot("flush", self.path.display())
    }

    /// Passes over a line that a crash cut short.
    pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
        Self::read_with(path, |record| record)
    }

    /// Passes over any damaged line, for a log that holds no decision.
    pub fn read_whole_records<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
        Self::read_with(path, unless_damaged)
    }

    fn read_with<T: DeserializeOwned>(
        path: &Path,
        take: fn(Result<Option<T>>) -> Result<Option<T>>,
    ) -> Result<Vec<T>> {
        let file = if_present(File::open(path)).cannot("read", path.display())?;
        let mut records = Vec::new();
        for line in file.into_iter().flat_map(|file| BufReader::new(file).split(b'\n')) {
            records.extend(take(parse(&line.cannot("read", path.display())?, path))?);
        }
        Ok(records)
    }
}

/// A lock that the kernel releases when its holder dies, so it is never stale.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    pub fn take(path: &Path, patience: Duration) -> Result<Option<Self>> {
        make_parent(path)?;
        let file = File::options().append(true).create(true).open(path);
        let file = file.cannot("open", path.display())?;
        let taken = retry(patience, || match file.try_lock() {
            Err(TryLockError::WouldBlock) => Ok(None),
            other => other.map(Some).cannot("lock", path.display()),
        })?;
        Ok(taken.map(|()| Self { _file: file }))
    }

    /// Creates nothing.
    pub fn is_held(path: &Path) -> bool {
        File::open(path).is_ok_and(|f| matches!(f.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

/// Tries until something is gained or the patience runs out.
pub fn retry<T>(
    patience: Duration,
    mut attempt: impl FnMut() -> Result<Option<T>>,
) -> Result<Option<T>> {
    let start = Instant::now();
    loop {
        let gained = attempt()?;
        if gained.is_some() || start.elapsed() >= patience {
            return Ok(gained);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::os;

    fn mode(file: &Path) -> u32 {
        os::mode(&fs::metadata(file).unwrap())
    }

    #[test]
    fn a_new_file_gets_the_mode_of_any_other() {
        let dir = tempfile::tempdir().unwrap();
        let (ours, plain) = (dir.path().join("new/ours"), dir.path().join("plain"));
        write(&ours, b"text").unwrap();
        fs::write(&plain, b"text").unwrap();
        assert_eq!(mode(&ours), mode(&plain));
    }

    #[test]
    fn a_replaced_file_keeps_its_mode() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("file");
        fs::write(&file, b"old").unwrap();
        for kept in [0o600, 0o777, 0o444] {
            os::set_mode(&file, kept).unwrap();
            write(&file, b"new").unwrap();
            assert_eq!(mode(&file), kept);
        }
        assert_eq!(fs::read(&file).unwrap(), b"new");
    }

    #[test]
    fn a_failed_write_leaves_no_temporary_file() {
        let dir = tempfile::tempdir().unwrap();
        let folder = dir.path().join("folder");
        make_dir(&folder).unwrap();
        assert!(write(&folder, b"text").is_err());
        assert_eq!(list(dir.path()).unwrap(), [folder]);
    }
}
