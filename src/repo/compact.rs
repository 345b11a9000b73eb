//! Each commit stores whole copies of its files and folders. Many of those are packed, as deltas.

use super::{Oid, Repo};

/// A loose file takes at least a block.
const BLOCK_BYTES: u64 = 4096;
/// Less is left to git's own maintenance.
const WORTH_A_PACK: u64 = 4 << 20;
/// A long batch does not wait for its end. The limit doubles, so that there are few packs.
const FIRST_LIMIT: u64 = 64 << 20;

/// The objects that were written since the last pack.
#[derive(Default)]
pub(super) struct LooseObjects {
    ids: Vec<Oid>,
    bytes: u64,
    packs: u32,
}

impl Repo {
    pub(super) fn note_loose(&self, id: Oid, bytes: usize) {
        let mut loose = self.loose_objects.borrow_mut();
        loose.ids.push(id);
        loose.bytes += (bytes as u64).next_multiple_of(BLOCK_BYTES);
        let is_due = loose.bytes >> loose.packs.min(8) >= FIRST_LIMIT;
        drop(loose);
        if is_due {
            self.compact();
        }
    }

    /// Packs what this process has written, if that is much. Should it fail, the objects stay loose.
    pub fn compact(&self) {
        let mut loose = self.loose_objects.borrow_mut();
        if loose.bytes < WORTH_A_PACK {
            return;
        }
        // Newest first, since git makes the later ones of a size deltas of the earlier.
        let ids = String::from_iter(loose.ids.drain(..).rev().map(|id| format!("{id}\n")));
        (loose.bytes, loose.packs) = (0, loose.packs + 1);
        let pack =
            self.git(["pack-objects", "-q", "--delta-base-offset", "--window=4", "--depth=200"]);
        if pack.arg(self.objects_dir.join("pack/pack")).input(ids).run().is_ok() {
            let _ = self.git(["prune-packed", "-q"]).run();
        }
    }
}
