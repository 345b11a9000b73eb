//! Which version of each file a report was made from.
//!
//! In order of trust: what an earlier walk of this report stored, what the report embeds, and the
//! work tree. If the file is newer than the report, or the findings do not fit it, its committed
//! versions are weighed too. A finding that the evidence leaves in doubt is marked as drifted.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::input::Age;
use crate::error::Result;
use crate::finding::{Edit, Finding, Fit, Span, Text, fit};
use crate::path::RepoPath;
use crate::process::os;
use crate::repo::{Oid, Replaced, Repo};
use crate::store;
use crate::workspace::disk;

const MAX_VERSIONS: usize = 12;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Seen {
    #[serde(skip)]
    pub text: Rc<Text>,
    /// When this was known to be the file's content. `None` for an earlier version.
    pub current_at: Option<Timestamp>,
    /// Findings, by their place in the report, that may have been made from another text.
    pub drifted: BTreeSet<usize>,
}

/// A finding's part in one file.
pub struct Claim<'a> {
    pub number: usize,
    pub finding: &'a Finding,
    pub place: Option<&'a Span>,
    pub edits: Vec<&'a Edit>,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    files: Vec<(RepoPath, Seen)>,
}

/// Where a walked report's folder has the text that it saw.
pub fn copy_in(dir: &Path, path: &RepoPath) -> PathBuf {
    dir.join("seen").join(path.as_path())
}

pub fn store_all(dir: &Path, seen: &HashMap<RepoPath, Seen>) -> Result<()> {
    // The copies hold uncommitted work.
    os::make_private_dir(&dir.join("seen"))?;
    for (path, seen) in seen {
        let file = copy_in(dir, path);
        if store::read(&file)?.as_deref() != Some(seen.text.bytes()) {
            store::write(&file, seen.text.bytes())?;
        }
    }
    store::save(&dir.join("seen.json"), &Stored { files: seen.clone().into_iter().collect() })
}

pub struct Anchorer<'r> {
    repo: &'r Repo,
    history: OnceCell<(Oid, HashMap<RepoPath, Vec<Replaced>>)>,
}

/// What is known of one report.
pub struct Clues {
    made: Timestamp,
    age: Age,
    dir: PathBuf,
    stored: HashMap<RepoPath, Seen>,
}

impl Clues {
    pub fn load(dir: PathBuf, made: Timestamp, age: Age) -> Result<Self> {
        let stored: Stored = store::load_if_whole(&dir.join("seen.json"))?.unwrap_or_default();
        Ok(Self { made, age, dir, stored: stored.files.into_iter().collect() })
    }
}

struct Version {
    text: Text,
    fits: Vec<Fit>,
}

impl Version {
    fn new(bytes: Vec<u8>, claims: &[Claim<'_>]) -> Self {
        let text = Text::new(bytes);
        Self {
            fits: claims
                .iter()
                .map(|claim| fit(claim.finding, claim.place, &claim.edits, &text))
                .collect(),
            text,
        }
    }

    fn count(&self, wanted: impl Fn(Fit) -> bool) -> usize {
        self.fits.iter().filter(|&&fit| wanted(fit)).count()
    }

    fn flaws(&self) -> usize {
        self.count(|fit| fit <= Fit::Odd)
    }

    fn score(&self) -> isize {
        self.fits.iter().map(|&fit| [-3, -1, 0, 0, 1][fit as usize]).sum()
    }

    /// Whether the edits would do the same in `other`: they replace the same bytes there, and what they
    /// only insert is not there yet.
    fn is_edited_alike(&self, other: &[u8], claims: &[Claim<'_>]) -> bool {
        let other = Text::new(other.into());
        let is_alike = |edit: &&Edit| {
            let Some((own, theirs)) = self.text.range(&edit.span).zip(other.range(&edit.span))
            else {
                return false;
            };
            let is_inserted =
                own.is_empty() && other.bytes()[theirs.start..].starts_with(&edit.text);
            self.text.bytes()[own] == other.bytes()[theirs] && !is_inserted
        };
        self.text.bytes() == other.bytes() || claims.iter().flat_map(|it| &it.edits).all(is_alike)
    }

    /// The whole lines that a claim's edits are in.
    fn lines(&self, claim: &Claim<'_>) -> Vec<Option<&[u8]>> {
        let lines = |edit: &&Edit| {
            Some(&self.text.bytes()[self.text.lines_near(&self.text.range(&edit.span)?)])
        };
        claim.edits.iter().map(lines).collect()
    }
}

impl<'r> Anchorer<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self { repo, history: OnceCell::new() }
    }

    /// `has_fixes` says that fixes from this report are in the file already. `None` if no version
    /// of the file is known.
    pub fn seen(
        &self,
        clues: &Clues,
        path: &RepoPath,
        claims: &[Claim<'_>],
        embedded: Option<String>,
        has_fixes: bool,
    ) -> Result<Option<Seen>> {
        let on_disk = disk::read(self.repo, path)?.filter(|content| content.permissions.is_some());
        if let Some(stored) = clues.stored.get(path)
            && let Some(bytes) = store::read(&copy_in(&clues.dir, path))?
            && !bytes.is_empty()
        {
            let version = Version::new(bytes, claims);
            // A linter may say the same of another text. A command may also print a saved report.
            let now = on_disk.as_ref().filter(|_| clues.age != Age::Saved);
            let is_about_now = now.is_some_and(|now| version.is_edited_alike(&now.bytes, claims));
            // One that fits badly may be from a walk on the wrong branch, and deserves another look.
            if !is_about_now && (has_fixes || version.count(|fit| fit == Fit::Wrong) == 0) {
                return Ok(Some(Seen { text: Rc::new(version.text), ..stored.clone() }));
            }
        }
        if let Some(source) = embedded {
            let is_current =
                on_disk.is_some_and(|now| String::from_utf8_lossy(&now.bytes) == source);
            let text = Rc::new(Text::new(source.into_bytes()));
            return Ok(Some(Seen {
                text,
                current_at: is_current.then(Timestamp::now),
                drifted: BTreeSet::new(),
            }));
        }
        let repo = self.repo;
        let on_disk = match on_disk {
            Some(content) => content,
            // Its deletion is not committed yet.
            None => match repo.file_entry(repo.tree_of(repo.head()?.commit)?, path)? {
                Some(entry) if entry.mode.is_regular() => {
                    crate::workspace::content_of(repo, path, entry)?
                }
                _ => return Ok(None),
            },
        };
        let modified = disk::metadata(&self.repo.root, path)?
            .and_then(|found| found.modified().ok()?.try_into().ok());
        let is_newer = modified.is_some_and(|modified: Timestamp| modified > clues.made);
        let mut versions = vec![Version::new(on_disk.bytes.to_vec(), claims)];
        let has_edits = claims.iter().any(|claim| !claim.edits.is_empty());
        if has_edits
            && clues.age != Age::OfWhatIsLaidOut
            && (is_newer
                || versions[0].flaws() > 0
                || (clues.age == Age::Saved && versions[0].count(|fit| fit == Fit::Silent) > 0))
        {
            let since = Some(clues.made).filter(|_| is_newer && versions[0].flaws() == 0);
            for bytes in self.committed(path, since, &on_disk.bytes)? {
                versions.push(Version::new(bytes, claims));
            }
        }
        Ok(Some(choose(versions, claims, is_newer)))
    }

    /// The file in HEAD and before, newest first, without versions that were replaced before `since`.
    fn committed(
        &self,
        path: &RepoPath,
        since: Option<Timestamp>,
        on_disk: &[u8],
    ) -> Result<Vec<Vec<u8>>> {
        let repo = self.repo;
        if self.history.get().is_none() {
            let head = repo.head()?.commit;
            let earlier =
                head.map(|tip| repo.earlier_versions(tip)).transpose()?.unwrap_or_default();
            let _ = self.history.set((repo.tree_of(head)?, earlier));
        }
        let Some((tree, earlier)) = self.history.get() else { return Ok(Vec::new()) };
        let head = repo
            .file_entry(*tree, path)?
            .filter(|entry| entry.mode.is_regular())
            .map(|entry| entry.id);
        // Commit times are whole seconds.
        let is_recent =
            |old: &&Replaced| since.is_none_or(|since| old.at.as_second() >= since.as_second());
        let earlier = earlier.get(path).into_iter().flatten().filter(is_recent).map(|old| old.blob);
        let mut known = BTreeSet::from([repo.blob_id(on_disk)?]);
        let ids = head.into_iter().chain(earlier).filter(|&id| known.insert(id) && repo.has(id));
        let crlf = |bytes: &[u8]| bytes.windows(2).any(|pair| pair == b"\r\n");
        let as_checked_out = |bytes: Vec<u8>| {
            if crlf(on_disk) && !crlf(&bytes) {
                crate::finding::lines::to_crlf(&bytes)
            } else {
                bytes
            }
        };
        ids.take(MAX_VERSIONS).map(|id| repo.blob(id).map(as_checked_out)).collect()
    }
}

/// The work tree's version is the first. Unless it is newer than the report, another must fit
/// without a flaw to be preferred.
fn choose(mut versions: Vec<Version>, claims: &[Claim<'_>], is_newer: bool) -> Seen {
    let confirmed = |version: &Version| version.count(|fit| fit == Fit::Confirmed);
    let is_rival = |other: &Version| {
        let explains_more = confirmed(other) > confirmed(&versions[0])
            || versions[0].count(|fit| fit == Fit::Wrong) > 0;
        is_newer || (other.flaws() == 0 && explains_more)
    };
    let eligible = (0..versions.len()).filter(|&index| index == 0 || is_rival(&versions[index]));
    let eligible: Vec<_> = eligible.collect();
    let top = eligible.iter().map(|&index| versions[index].score()).max();
    let tied: Vec<_> =
        eligible.into_iter().filter(|&index| Some(versions[index].score()) == top).collect();
    let best = &versions[tied[0]];
    let mostly_flawed = best.count(|fit| fit == Fit::Wrong) > 0
        && best.flaws() >= 2
        && best.flaws() * 2 >= claims.len();
    let mut drifted =
        if is_newer || mostly_flawed { near_flaws(best, claims) } else { BTreeSet::new() };
    for (index, claim) in claims.iter().enumerate() {
        // Versions that the evidence cannot tell apart must agree on what an edit would change.
        let disagrees = |&other: &usize| versions[other].lines(claim) != best.lines(claim);
        let has_witness =
            claim.edits.iter().all(|edit| edit.witness != crate::finding::Witness::None);
        if best.fits[index] == Fit::Wrong || (!has_witness && tied[1..].iter().any(disagrees)) {
            drifted.insert(claim.number);
        }
    }
    Seen {
        current_at: (tied[0] == 0).then(Timestamp::now),
        drifted,
        text: Rc::new(versions.swap_remove(tied[0]).text),
    }
}

/// Findings that fit badly, and those without evidence of their own that are next to one.
fn near_flaws(version: &Version, claims: &[Claim<'_>]) -> BTreeSet<usize> {
    let mut in_order: Vec<_> = claims.iter().zip(&version.fits).collect();
    in_order.sort_by_key(|(claim, _)| claim.finding.line());
    let mut drifted = BTreeSet::new();
    for _direction in 0..2 {
        let mut after_flaw = false;
        for &(claim, &fit) in &in_order {
            after_flaw = if fit == Fit::Silent { after_flaw } else { fit <= Fit::Moved };
            if after_flaw && fit != Fit::Moved {
                drifted.insert(claim.number);
            }
        }
        in_order.reverse();
    }
    drifted
}
