//! Copies of the files that findings were in when they were skipped or deferred, named by their digests.
//!
//! A commit would not do: the file may have held uncommitted work, and a rebase drops commits.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::{anchor, input};
use crate::error::Result;
use crate::finding::Text;
use crate::ledger::{self, Action, Record, Subject};
use crate::path::RepoPath;
use crate::process::os;
use crate::store::{self, Store};

pub fn folder(store: &Store) -> PathBuf {
    store.shared.join("texts")
}

/// A fix needs no copy of its own, since its finding is gone.
pub(super) fn is_needed_by(record: &Record) -> bool {
    !matches!(record.action, Action::Fix | Action::Override)
        && record.finding.as_ref().is_some_and(|subject| subject.site.is_some())
}

pub(super) fn keep(store: &Store, text: &Text) -> Result<()> {
    let file = folder(store).join(text.digest());
    if file.exists() {
        return Ok(());
    }
    os::make_private_dir(&folder(store))?;
    store::write(&file, text.bytes())
}

/// The text that a finding was in: its own copy, or else that of its report, which is pruned in time.
pub(super) fn of(store: &Store, subject: &Subject, path: &RepoPath) -> Result<Option<Text>> {
    let digest = subject.site.as_ref().map(|site| &*site.text);
    let with_report = anchor::copy_in(&input::folder(store).join(&subject.report), path);
    for file in digest.map(|it| folder(store).join(it)).into_iter().chain([with_report]) {
        let text = store::read(&file)?.map(Text::new);
        if text.as_ref().is_some_and(|text| digest.is_none_or(|it| it == text.digest())) {
            return Ok(text);
        }
    }
    Ok(None)
}

/// The copies that some finding's last record needs.
pub fn in_use(store: &Store) -> Result<HashSet<PathBuf>> {
    let records = ledger::read(store)?;
    let decisions = records.iter().filter(|it| is_needed_by(it));
    let last = HashMap::<_, _>::from_iter(decisions.map(|it| (it.key(), it)));
    let sites = last.into_values().filter_map(|it| it.finding.as_ref()?.site.as_ref());
    Ok(sites.map(|site| folder(store).join(&site.text)).collect())
}
