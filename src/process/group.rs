//! A process group, known by its leader's id and start time so that a reused id is never hit.
//!
//! A hook on a terminal runs in our own group. There its first process and all below that stand in.

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group, test_kill_process_group};
use serde::{Deserialize, Serialize};

use crate::store;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    id: u32,
    started: Option<String>,
    boot: Option<String>,
}

impl Group {
    pub(super) fn led_by(id: u32) -> Self {
        Self { id, started: start_time(id), boot: boot_id() }
    }

    pub(super) fn send(&self, signal: Signal) -> bool {
        let Some(pid) = self.pid() else { return false };
        if kill_process_group(pid, signal).is_ok() {
            return true;
        }
        let is_alive = self.started.is_some() && start_time(self.id) == self.started;
        for member in is_alive.then(|| with_descendants(pid)).into_iter().flatten() {
            let _ = kill_process(member, signal);
        }
        is_alive
    }

    fn pid(&self) -> Option<Pid> {
        i32::try_from(self.id).ok().filter(|&id| id > 1).and_then(Pid::from_raw)
    }

    /// Asks the members to stop, so that git can drop its locks, and then makes them.
    /// Says whether there were any.
    pub(super) fn end(&self, grace: Duration) -> bool {
        if !self.send(Signal::TERM) {
            return false;
        }
        let gone = || self.pid().is_none_or(|pid| test_kill_process_group(pid).is_err());
        let _ = store::retry(grace, || Ok(gone().then_some(())));
        self.send(Signal::KILL);
        true
    }

    /// Ends a dead run's group. The kernel does not give out an id while a group has it, so the
    /// group is ours unless a process with another start time now has that id.
    pub fn end_leftovers(&self) -> bool {
        let reused = start_time(self.id).is_some_and(|now| Some(now) != self.started);
        !reused && self.boot == boot_id() && self.end(Duration::from_millis(300))
    }
}

fn with_descendants(first: Pid) -> Vec<Pid> {
    let table = super::Exec::new("ps").args(["-A", "-o", "pid=", "-o", "ppid="]).line();
    let ids = table.iter().flat_map(|table| table.split_whitespace());
    let ids = Vec::from_iter(ids.map(|id| id.parse().ok().and_then(Pid::from_raw)));
    let (mut found, mut done) = (vec![first], 0);
    while let Some(&parent) = found.get(done) {
        let children = ids.chunks_exact(2).filter(|row| row[1] == Some(parent));
        found.extend(children.filter_map(|row| row[0]));
        done += 1;
    }
    found
}

#[cfg(target_os = "linux")]
fn start_time(id: u32) -> Option<String> {
    let stat = std::fs::read(format!("/proc/{id}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // Field 22, counted after the command's name, which may hold spaces.
    stat.rsplit_once(')')?.1.split_whitespace().nth(19).map(str::to_owned)
}

#[cfg(target_os = "linux")]
fn boot_id() -> Option<String> {
    let id = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    Some(id.trim().to_owned())
}

#[cfg(not(target_os = "linux"))]
fn start_time(id: u32) -> Option<String> {
    let ps = super::Exec::new("ps").env("LC_ALL", "C").env("TZ", "UTC");
    let output = ps.args(["-o", "lstart=", "-p", &id.to_string()]).output().ok()?;
    output.succeeded().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

#[cfg(not(target_os = "linux"))]
fn boot_id() -> Option<String> {
    start_time(1)
}
