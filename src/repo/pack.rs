//! Keeping objects outside the object store, as a pack.

use super::{Oid, Repo};
use crate::error::Result;

impl Repo {
    /// A pack of these objects, which no garbage collection can reach.
    pub fn pack(&self, ids: impl IntoIterator<Item = Oid>) -> Result<Vec<u8>> {
        let input: String = ids.into_iter().map(|id| format!("{id}\n")).collect();
        self.git(["pack-objects", "-q", "--stdout", "--window=0"]).input(input).run()
    }

    /// Of a damaged pack, it stores what can be read.
    pub fn unpack(&self, pack: Vec<u8>) -> Result<()> {
        let is_whole = self.is_whole_pack(&pack);
        let output = self.git(["unpack-objects", "-q", "-r"]).input(pack).output()?;
        if is_whole { output.checked().map(drop) } else { Ok(()) }
    }

    /// A pack ends in the hash of the rest.
    fn is_whole_pack(&self, pack: &[u8]) -> bool {
        let (body, sum) = pack.split_at(pack.len().saturating_sub(self.hash.len_in_bytes()));
        let mut hasher = gix::hash::hasher(self.hash);
        hasher.update(body);
        hasher.try_finalize().is_ok_and(|id| id.as_bytes() == sum)
    }
}
