//! Copying a command's output from a pipe to a file, of which only the start and the end are kept.
//!
//! A test that prints in a loop must not fill the disk that holds the user's set-aside work.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read as _, Write as _};
use std::path::Path;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::invocation::Invocation;
use crate::error::{Context as _, Result};

/// The most that a file holds, unless the job asks for another limit.
pub const KEPT_BYTES: u64 = 10_000_000;
const KEPT_AT_END: usize = 4_000_000;
/// For the notes of the cut, and for what `Finished::add_to_log` adds.
const ROOM_FOR_NOTES: u64 = 20_000;

pub(super) struct Capture {
    /// `None` once every writer has closed it.
    pipe: Option<PipeReader>,
    file: File,
    /// How much more may go straight to the file.
    room: u64,
    end: VecDeque<u8>,
    left_out: u64,
}

impl Capture {
    /// With the end of the pipe that the command writes to.
    pub fn to(path: &Path, limit: u64) -> Result<(Self, PipeWriter)> {
        let file = File::create(path).cannot("create", path.display())?;
        let (pipe, writer) = io::pipe().cannot("create", "a pipe")?;
        let room = limit.saturating_sub(KEPT_AT_END as u64 + ROOM_FOR_NOTES);
        Ok((Self { pipe: Some(pipe), file, room, end: VecDeque::new(), left_out: 0 }, writer))
    }

    pub fn is_open(&self) -> bool {
        self.pipe.is_some()
    }

    fn read(&mut self, seen: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        let mut buffer = [0; 64 * 1024];
        let length = self.pipe.as_mut().map_or(Ok(0), |pipe| pipe.read(&mut buffer))?;
        if length == 0 {
            self.pipe = None;
        }
        seen(&buffer[..length]);
        let (start, rest) = buffer[..length].split_at(self.room.min(length as u64) as usize);
        self.file.write_all(start)?;
        self.room -= start.len() as u64;
        self.end.extend(rest);
        self.left_out += self.end.drain(..self.end.len().saturating_sub(KEPT_AT_END)).len() as u64;
        Ok(())
    }

    /// A process that writes to a pipe with no reader is killed, so `cat` takes our place for as
    /// long as anyone has the other end.
    pub fn discard_the_rest(&mut self) {
        let Some(pipe) = self.pipe.take() else { return };
        if let Ok(cat) = Invocation::new("cat").in_own_group() {
            let _ = cat.dir("/").stdin_file(pipe).stdout_null().stderr_null().start();
        }
    }

    /// The cut is also noted in the last line, since people are shown the end.
    pub fn finish(mut self) -> io::Result<()> {
        let note = match self.left_out {
            0 => String::new(),
            bytes => format!("\n[the output was cut: {bytes} bytes of its middle are left out]\n"),
        };
        [note.as_bytes(), self.end.make_contiguous(), note.as_bytes()]
            .into_iter()
            .try_for_each(|part| self.file.write_all(part))
    }
}

/// Waits up to `patience` for output, and copies some. `seen` gets all of it, cut or not. Says
/// whether there was any.
pub(super) fn copy_some(
    captures: &mut [Capture],
    patience: Duration,
    seen: &mut dyn FnMut(&[u8]),
) -> io::Result<bool> {
    let pipes = captures.iter().filter_map(|capture| capture.pipe.as_ref());
    let mut pipes: Vec<_> = pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    // It fails when a signal comes, and then nothing is ready.
    let _ = poll(&mut pipes, Timespec::try_from(patience).ok().as_ref());
    let ready: Vec<_> = pipes.iter().map(|pipe| !pipe.revents().is_empty()).collect();
    let open = captures.iter_mut().filter(|capture| capture.is_open());
    for (capture, _) in open.zip(&ready).filter(|(_, is_ready)| **is_ready) {
        capture.read(seen)?;
    }
    Ok(ready.contains(&true))
}
