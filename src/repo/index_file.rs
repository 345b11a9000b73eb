//! Looking a few paths up in an index file, as gitformat-index(5) describes it.
//!
//! Every `publish` does this, and decoding all of a large index would take a fifth of its time.

use std::fs::File;
use std::io::{BufRead as _, BufReader, Read as _};
use std::path::Path;

use super::{Entry, Flags, IndexEntry, Oid};
use crate::path::RepoPath;

/// Times, device, inode, mode, owner, group and size.
const STAT_BYTES: usize = 40;
const MODE_AT: usize = 24;
const ASSUME_UNCHANGED: u16 = 0x8000;
const HAS_MORE_FLAGS: u16 = 0x4000;
/// Among those further flags.
const SKIP_WORKTREE: u16 = 0x4000;

type Row = (RepoPath, IndexEntry);

struct Reader(BufReader<File>);

impl Reader {
    fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        self.0.read_exact(&mut bytes).ok().map(|()| bytes)
    }

    /// Version 4 gives how much of the previous name to drop, and what to add.
    fn dropped_bytes(&mut self) -> Option<usize> {
        let mut count = 0usize;
        loop {
            let [byte] = self.bytes()?;
            count |= usize::from(byte & 0x7f);
            if byte & 0x80 == 0 {
                return Some(count);
            }
            count = count.checked_add(1)?.checked_mul(0x80)?;
        }
    }

    /// Turns the previous `name` into the next. `before` is the length of the entry so far.
    fn name(&mut self, name: &mut Vec<u8>, version: u32, before: usize) -> Option<()> {
        let kept = if version == 4 { name.len().checked_sub(self.dropped_bytes()?)? } else { 0 };
        name.truncate(kept);
        let length = before + self.0.read_until(0, name).ok()?;
        name.pop();
        let padding = if version == 4 { 0 } else { length.next_multiple_of(8) - length };
        self.0.seek_relative(padding as i64).ok()
    }

    /// An extension in lower case changes what the entries mean, as in a split or sparse index.
    fn has_only_optional_extensions(&mut self, hash_bytes: usize) -> Option<bool> {
        let mut rest = Vec::new();
        self.0.read_to_end(&mut rest).ok()?;
        let mut rest = rest.get(..rest.len().checked_sub(hash_bytes)?)?;
        while let Some((&[b'A'..=b'Z', _, _, _, a, b, c, d], data)) = rest.split_first_chunk() {
            rest = data.get(u32::from_be_bytes([a, b, c, d]) as usize..)?;
        }
        Some(rest.is_empty())
    }
}

/// The rows of the `wanted` paths, which are sorted. `None` if git has to be asked.
pub(super) fn look_up(file: &Path, hash_bytes: usize, wanted: &[&RepoPath]) -> Option<Vec<Row>> {
    let mut reader = Reader(BufReader::with_capacity(1 << 16, File::open(file).ok()?));
    let (magic, version) = (reader.bytes()?, u32::from_be_bytes(reader.bytes()?));
    if magic != *b"DIRC" || !(2..=4).contains(&version) {
        return None;
    }
    let (mut rows, mut name) = (Vec::<Row>::new(), Vec::new());
    let mut fixed = vec![0; STAT_BYTES + hash_bytes];
    for _ in 0..u32::from_be_bytes(reader.bytes()?) {
        reader.0.read_exact(&mut fixed).ok()?;
        let flags = u16::from_be_bytes(reader.bytes()?);
        let more = if flags & HAS_MORE_FLAGS == 0 { None } else { Some(reader.bytes()?) };
        reader.name(&mut name, version, fixed.len() + if more.is_some() { 4 } else { 2 })?;
        let Ok(at) = wanted.binary_search_by(|path| path.bytes().cmp(&name)) else {
            if rows.len() == wanted.len() {
                return Some(rows);
            }
            continue;
        };
        // Of a conflict's stages, the last counts.
        rows.pop_if(|(path, _)| path == wanted[at]);
        let mode = format!("{:06o}", u32::from_be_bytes(*fixed[MODE_AT..].first_chunk()?));
        let id = Oid(gix::ObjectId::try_from(&fixed[STAT_BYTES..]).ok()?);
        let entry = Entry::parse(mode.as_bytes(), id.to_string().as_bytes())?;
        let flags = Flags {
            intent_to_add: false,
            assume_unchanged: flags & ASSUME_UNCHANGED != 0,
            skip_worktree: more.is_some_and(|more| u16::from_be_bytes(more) & SKIP_WORKTREE != 0),
        };
        rows.push((wanted[at].clone(), IndexEntry { entry, flags }));
    }
    reader.has_only_optional_extensions(hash_bytes)?.then_some(rows)
}
