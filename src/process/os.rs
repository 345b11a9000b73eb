//! File and terminal facts that only Unix has.
//!
//! They are gathered here so that other modules need no Unix-only call. Paths keep their exact bytes.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufRead as _, BufReader, IsTerminal as _};
use std::os::unix::ffi::OsStrExt as _;
use std::os::unix::fs::{
    DirBuilderExt as _, MetadataExt as _, OpenOptionsExt as _, PermissionsExt as _,
};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rustix::fs::{
    AtFlags, CWD, FileType, RenameFlags, Timespec, Timestamps, UTIME_NOW, renameat_with, utimensat,
};

use super::signal;
use crate::error::{Context as _, Result};
use crate::store;

pub use std::os::unix::fs::symlink;

pub fn path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

pub fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

/// How many hard links the file has.
pub fn names(metadata: &Metadata) -> u64 {
    metadata.nlink()
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// A folder that only its owner can enter. The folders above it are as any other.
pub fn make_private_dir(dir: &Path) -> Result<()> {
    store::make_parent(dir)?;
    fs::DirBuilder::new().recursive(true).mode(0o700).create(dir).cannot("create", dir.display())
}

/// A new file that only its owner can read.
pub fn create_private(file: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o600).open(file)
}

/// A new file that nobody can write again.
pub fn create_read_only(file: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o444).open(file)
}

/// Swaps two files in one step. Not every file system can.
pub fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    Ok(renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE)?)
}

/// A rename that replaces nothing. Not every file system can.
pub fn rename_if_absent(from: &Path, to: &Path) -> io::Result<()> {
    Ok(renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE)?)
}

pub fn on_one_device(a: &Path, b: &Path) -> bool {
    let device = |path| fs::metadata(path).map(|found| found.dev()).ok();
    device(a) == device(b)
}

pub fn is_writable(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok()
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|m| m.is_file() && m.mode() & 0o111 != 0)
}

/// Sets the mtime to now, without following a symlink.
pub fn touch(path: &Path) -> io::Result<()> {
    let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
    let times = Timestamps { last_access: now, last_modification: now };
    Ok(utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)?)
}

/// A file that is gone once it is closed. It is in memory, so it needs no room on any disk.
#[cfg(target_os = "linux")]
pub(super) fn unnamed_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("git-fix", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

/// A file that is gone once it is closed.
#[cfg(not(target_os = "linux"))]
pub(super) fn unnamed_file() -> io::Result<File> {
    tempfile::tempfile()
}

/// Equal for two names of one file, and different once the file is replaced or written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Signature {
    device: u64,
    inode: u64,
    size: u64,
    modified: (i64, i64),
}

impl Signature {
    /// Whether the file is still the same one, even if it was written.
    pub fn is_of_same_file(self, other: Self) -> bool {
        (self.device, self.inode) == (other.device, other.inode)
    }
}

pub fn signature(path: &Path) -> Option<Signature> {
    let m = fs::symlink_metadata(path).ok()?;
    let modified = (m.mtime(), m.mtime_nsec());
    Some(Signature { device: m.dev(), inode: m.ino(), size: m.size(), modified })
}

/// The controlling terminal, which is there even when stdin is a pipe.
pub fn terminal() -> io::Result<File> {
    File::options().read(true).write(true).open("/dev/tty")
}

/// Whether stdin is `/dev/null` or the like, from which no answer can come.
pub fn stdin_is_void() -> bool {
    let kind = rustix::fs::fstat(io::stdin()).map(|stat| FileType::from_raw_mode(stat.st_mode));
    !io::stdin().is_terminal() && matches!(kind, Ok(FileType::CharacterDevice) | Err(_))
}

pub fn terminal_width() -> Option<usize> {
    let size = rustix::termios::tcgetwinsize(io::stderr()).ok()?;
    (size.ws_col > 0).then_some(size.ws_col.into())
}

/// The terminal by its own name, as another program's stdin. On macOS, `poll` and `kqueue` do not
/// work on `/dev/tty`.
pub(super) fn terminal_for_input() -> io::Result<File> {
    match rustix::termios::ttyname(io::stderr(), Vec::new()) {
        Ok(name) => File::open(path(name.as_bytes())).or_else(|_| terminal()),
        Err(_) => terminal(),
    }
}

/// A line from the terminal, or `None` at its end. A signal ends the wait.
///
/// A thread does the reading, since `poll` does not work on macOS's `/dev/tty`.
pub fn read_line(terminal: &File) -> Result<Option<String>> {
    let terminal = terminal.try_clone().cannot("read", "the terminal")?;
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut line = Vec::new();
        // What is typed ahead must stay for the next reader, which may be an editor.
        let _ = BufReader::with_capacity(1, terminal).read_until(b'\n', &mut line);
        sender.send(line)
    });
    loop {
        let received = receiver.recv_timeout(Duration::from_millis(50));
        signal::check()?;
        if received != Err(RecvTimeoutError::Timeout) {
            let line = received.unwrap_or_default();
            return Ok(line.strip_suffix(b"\n").map(|line| String::from_utf8_lossy(line).into()));
        }
    }
}
