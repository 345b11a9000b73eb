//! The command lines of the processes that started this one.

use std::ffi::OsString;

/// Nearest first. A hook is a few shells and hook managers away from git.
pub fn ancestors() -> impl Iterator<Item = Vec<OsString>> {
    let parent = describe(std::os::unix::process::parent_id());
    std::iter::successors(parent, |(parent, _)| describe(*parent)).map(|(_, words)| words).take(32)
}

/// A process's parent and its words.
#[cfg(target_os = "linux")]
fn describe(id: u32) -> Option<(u32, Vec<OsString>)> {
    let status = std::fs::read(format!("/proc/{id}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let parent = status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()?;
    let line = std::fs::read(format!("/proc/{id}/cmdline")).ok()?;
    let words = line.strip_suffix(b"\0").unwrap_or(&line).split(|&b| b == 0);
    Some((parent, words.map(|word| super::os::path(word).into()).collect()))
}

/// A process's parent and its words. `ps` does not say where an argument with spaces ends.
#[cfg(not(target_os = "linux"))]
fn describe(id: u32) -> Option<(u32, Vec<OsString>)> {
    let ps = super::Exec::new("ps").args(["-ww", "-o", "ppid=", "-o", "args=", "-p"]);
    let line = ps.arg(id.to_string()).line().ok()?;
    let mut words = line.split_whitespace();
    Some((words.next()?.parse().ok()?, words.map(OsString::from).collect()))
}

/// Whether those words are the very arguments, so that they may be repeated.
pub const WORDS_ARE_EXACT: bool = cfg!(target_os = "linux");
