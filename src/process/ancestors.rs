//! The processes that started this one, with their command lines.

use std::ffi::OsString;

pub struct Ancestor {
    pub id: u32,
    pub words: Vec<OsString>,
}

/// Nearest first. A hook is a few shells and hook managers away from git.
pub fn ancestors() -> impl Iterator<Item = Ancestor> {
    let mut next = std::os::unix::process::parent_id();
    let step = move || {
        let (parent, words) = describe(next)?;
        Some(Ancestor { id: std::mem::replace(&mut next, parent), words })
    };
    std::iter::from_fn(step).take(32)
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
