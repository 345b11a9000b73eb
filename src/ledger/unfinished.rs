//! Records that go into the ledger only if a run ends before it has dealt with their change.
//!
//! They lead to a copy of the change, so that an edit by a person or a fixer can be read back with
//! `git fix show` after an error, a signal or `kill -9`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Record;
use super::evidence::Evidence;
use crate::error::Result;
use crate::store::{self, Store};

#[derive(Serialize, Deserialize)]
struct Unfinished {
    records: Vec<Record>,
}

fn file(store: &Store) -> PathBuf {
    store.local.join("unfinished.json")
}

fn load(store: &Store) -> Result<Vec<Record>> {
    Ok(store::load_if_whole::<Unfinished>(&file(store))?
        .map(|held| held.records)
        .unwrap_or_default())
}

/// They take the place of those held before.
pub fn hold(store: &Store, records: Vec<Record>) -> Result<()> {
    discard(store)?;
    if records.is_empty() {
        return Ok(());
    }
    store::save(&file(store), &Unfinished { records })
}

/// The change has landed or has a record of its own, so these and their copies go.
pub fn discard(store: &Store) -> Result<()> {
    let records = load(store)?;
    store::remove(&file(store))?;
    let mut names = records.iter().filter_map(|record| record.evidence.as_ref());
    names.try_for_each(|name| Evidence::named(store, name).remove())
}

/// Puts whatever is still held in the ledger.
pub fn record(store: &Store) -> Result<()> {
    super::append(store, &load(store)?)?;
    store::remove(&file(store))
}
