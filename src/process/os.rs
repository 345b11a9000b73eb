//! File and terminal facts that only Unix has.
//!
//! They are gathered here so that other modules need no Unix-only call. Paths keep their exact bytes.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Read as _};
use std::os::unix::ffi::OsStrExt as _;
use std::os::unix::fs::{
    DirBuilderExt as _, MetadataExt as _, OpenOptionsExt as _, PermissionsExt as _,
};
use std::path::Path;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{AtFlags, CWD, RenameFlags, Timestamps, UTIME_NOW, renameat_with, utimensat};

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

/// Swaps two files in one step. Not every file system can.
pub fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    Ok(renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE)?)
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

pub fn signature(path: &Path) -> Option<Signature> {
    let m = fs::symlink_metadata(path).ok()?;
    let modified = (m.mtime(), m.mtime_nsec());
    Some(Signature { device: m.dev(), inode: m.ino(), size: m.size(), modified })
}

/// The controlling terminal, which is there even when stdin is a pipe.
pub fn terminal() -> io::Result<File> {
    File::options().read(true).write(true).open("/dev/tty")
}

pub fn terminal_width() -> Option<usize> {
    let size = rustix::termios::tcgetwinsize(io::stderr()).ok()?;
    (size.ws_col > 0).then_some(size.ws_col.into())
}

/// A line from the terminal, or `None` at its end. A signal ends the wait.
pub fn read_line(mut terminal: &File) -> Result<Option<String>> {
    let tick = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };
    let mut line = Vec::new();
    loop {
        signal::check()?;
        if !matches!(poll(&mut [PollFd::new(&terminal, PollFlags::IN)], Some(&tick)), Ok(1..)) {
            continue;
        }
        let mut byte = [0];
        match terminal.read(&mut byte) {
            Ok(1) if byte == *b"\n" => return Ok(Some(String::from_utf8_lossy(&line).into())),
            Ok(1) => line.extend(byte),
            _ => return signal::check().map(|()| None),
        }
    }
}
