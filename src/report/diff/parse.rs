//! From the lines of a diff to its files.

use super::binary;
use super::file::FileDiff;
use super::hunk::Hunk;
use crate::finding::lines::{self, bare};
use crate::report::{Fault, MAX_BYTES, Read};

/// What the numbers of lines in a hunk's header are worth.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Counts {
    /// The hunk ends where they say, and must be whole.
    Binding,
    /// As in a review, which may have no header at all.
    Ignored,
}

#[derive(Default)]
struct Parser {
    files: Vec<FileDiff>,
    /// The last file has had only lines of git's header.
    is_in_header: bool,
    /// Its last hunk takes the next line.
    is_in_hunk: bool,
    /// How many lines that hunk still has to have on each side.
    left: (u32, u32),
    binary_bytes: usize,
}

pub(super) fn files(diff: &[u8], counts: Counts) -> Read<Vec<FileDiff>> {
    // A CR is part of the file's lines, unless the diff itself was saved with CRLF.
    let is_header = |line: &&[u8]| line.starts_with(b"@@") || line.starts_with(b"diff --git ");
    let is_crlf = lines::split(diff).find(is_header).is_some_and(|line| line.ends_with(b"\r\n"));
    let with_lf =
        |line: &[u8]| line.strip_suffix(b"\r\n").map_or(line.into(), |it| [it, b"\n"].concat());
    let converted = is_crlf.then(|| Vec::from_iter(lines::split(diff).flat_map(with_lf)));
    let lines = Vec::from_iter(lines::split(converted.as_deref().unwrap_or(diff)));
    let (mut parser, mut at) = (Parser::default(), 0);
    while at < lines.len() {
        let read = parser.read(&lines[at..], counts);
        at += read.map_err(|why| Fault::Malformed(format!("line {} {why}", at + 1)))?;
    }
    if parser.left != (0, 0) {
        return Err(Fault::Malformed("it is truncated: the last hunk is not whole".into()));
    }
    for file in &mut parser.files {
        for hunk in file.hunks.iter_mut().filter(|_| counts == Counts::Ignored) {
            let is_blank = |it: &mut (u8, Vec<u8>)| it.0 == b' ' && it.1.trim_ascii().is_empty();
            while hunk.lines.pop_if(is_blank).is_some() {}
        }
        file.hunks.retain(|hunk| hunk.count(b' ') < hunk.lines.len());
    }
    parser.files.retain(|file| !file.is_nothing());
    Ok(parser.files)
}

/// A warning for each file that `diff -r` only mentions.
pub(super) fn unread_files(diff: &[u8]) -> impl Iterator<Item = String> {
    let pairs = [&b""[..]].into_iter().chain(lines::split(diff)).zip(lines::split(diff));
    let unread = pairs.filter(|(before, line)| {
        line.starts_with(b"Only in ")
            || (line.starts_with(b"Binary files ") && !before.starts_with(b"index "))
    });
    unread.map(|(_, line)| {
        format!("there is nothing to apply for '{}'", String::from_utf8_lossy(bare(line)))
    })
}

impl Parser {
    /// Gives how many of the `lines` it has read, or what is wrong with the first.
    fn read(&mut self, lines: &[&[u8]], counts: Counts) -> Result<usize, &'static str> {
        let (line, was_in_header) = (lines[0], std::mem::take(&mut self.is_in_header));
        let new_side = lines.get(1).and_then(|next| next.strip_prefix(b"+++ "));
        if line.starts_with(b"\\") {
            let hunk = self.files.last_mut().and_then(|file| file.hunks.last_mut());
            hunk.and_then(|hunk| hunk.lines.last_mut()?.1.pop_if(|end| *end == b'\n'));
        } else if self.left != (0, 0) {
            self.add_line(line, counts)?;
        } else if let Some(both) = line.strip_prefix(b"diff --git ") {
            self.begin(FileDiff::of_git(both));
            self.is_in_header = true;
        } else if let Some((old, new)) = line.strip_prefix(b"--- ").zip(new_side) {
            if !was_in_header {
                self.begin(FileDiff::default());
            }
            let header = lines.get(2).and_then(|line| Hunk::header(line));
            self.file().read_sides(old, new, header.map(|it| it.counts));
            return Ok(2);
        } else if was_in_header && bare(line) == b"GIT binary patch" {
            let room = MAX_BYTES as usize - self.binary_bytes;
            let patch = binary::read(lines[1..].iter().copied(), room);
            let patch = patch.ok_or("begins a binary patch that is damaged, or over 256 MiB")?;
            self.binary_bytes += patch.data.len();
            self.file().binary = Some(patch);
        } else if was_in_header && self.file().read_header(line) {
            self.is_in_header = true;
        } else if line.starts_with(b"@@@ ") && counts == Counts::Binding {
            return Err("begins a hunk of a merge, which cannot be applied");
        } else if line.starts_with(b"@@") {
            let header = Hunk::header(line);
            let binding = header.as_ref().filter(|_| counts == Counts::Binding);
            (self.left, self.is_in_hunk) = (binding.map_or((0, 0), |it| it.counts), true);
            self.file().hunks.push(Hunk { first: header.map(|it| it.first), lines: Vec::new() });
        } else if counts == Counts::Ignored
            && !(line.starts_with(b"diff ") || line.starts_with(b"index "))
        {
            self.add_line(line, counts)?;
        }
        Ok(1)
    }

    fn begin(&mut self, file: FileDiff) {
        self.files.push(file);
        self.is_in_hunk = false;
    }

    fn file(&mut self) -> &mut FileDiff {
        if self.files.is_empty() {
            self.begin(FileDiff::default());
        }
        let last = self.files.len() - 1;
        &mut self.files[last]
    }

    fn add_line(&mut self, line: &[u8], counts: Counts) -> Result<(), &'static str> {
        let (sign, body) = match *line {
            [sign @ (b'+' | b'-' | b' '), ref body @ ..] => (sign, body),
            _ if counts == Counts::Ignored || line.trim_ascii().is_empty() => (b' ', line),
            _ => return Err("is not part of the hunk that it is in"),
        };
        self.left = (
            self.left.0.saturating_sub((sign != b'+').into()),
            self.left.1.saturating_sub((sign != b'-').into()),
        );
        if !self.is_in_hunk {
            self.file().hunks.push(Hunk::default());
            self.is_in_hunk = true;
        }
        let body = [body.strip_suffix(b"\n").unwrap_or(body), b"\n"].concat();
        self.file().hunks.last_mut().into_iter().for_each(|it| it.lines.push((sign, body.clone())));
        Ok(())
    }
}
