//! Finding a fix's commit again after it was rebased, amended, picked or squashed.
//!
//! The `Fix-Id:` trailer leads to it. An author's id is in many reports, so there the commit's content
//! has to agree too.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::presence::Presence;
use crate::error::Result;
use crate::finding::{Sighting, Trace};
use crate::ledger::Record;
use crate::path::RepoPath;
use crate::repo::{Oid, Repo};
use crate::text;

/// A subject may hold no more of a title than this.
const TITLE_CHARS: usize = 40;

/// A fix as it was first committed.
#[derive(Clone)]
pub(super) struct Original {
    pub commit: Oid,
    pub id: String,
    pub title: String,
    /// The id is made from the finding's content.
    pub is_unique: bool,
    /// In seconds since 1970.
    pub time: i64,
    /// The file by which it is known.
    pub path: Option<RepoPath>,
    pub trace: Option<Trace>,
    /// Its commit is the user's, whose message and whole change say nothing of the fix.
    pub is_absorbed: bool,
}

impl Original {
    pub fn of(fix: &Record) -> Option<Self> {
        let (commit, finding) = fix.commit.zip(fix.finding.as_ref())?;
        let path = fix.trace.as_ref().map(|it| &it.path).or(finding.path.as_ref());
        Some(Self {
            commit,
            id: finding.id.clone(),
            title: finding.title.clone(),
            is_unique: *finding.key.0 == *finding.id,
            time: fix.time.as_second(),
            path: path.and_then(RepoPath::new),
            trace: fix.trace.clone(),
            is_absorbed: fix.is_absorbed,
        })
    }
}

/// A commit whose message names an id.
struct Mention {
    commit: Oid,
    time: i64,
    /// On one line.
    message: Rc<str>,
}

pub(super) struct Rewrites<'r> {
    repo: &'r Repo,
    tip: Option<Oid>,
    /// The commits that the ledger has for fixes.
    pub recorded: HashSet<Oid>,
    /// The fixes of written findings, by id.
    written: HashMap<String, Vec<Original>>,
    /// The first fix of each commit. A commit for a whole rule names only some of its findings.
    first_ids: HashMap<Oid, String>,
    /// By id, newest first.
    mentions: OnceCell<HashMap<String, Vec<Mention>>>,
}

impl<'r> Rewrites<'r> {
    pub fn new(repo: &'r Repo, tip: Option<Oid>, fixes: &[Original]) -> Self {
        let mut written: HashMap<_, Vec<_>> = HashMap::new();
        for fix in fixes.iter().filter(|fix| !fix.is_unique) {
            written.entry(fix.id.clone()).or_default().push(fix.clone());
        }
        let recorded = fixes.iter().map(|fix| fix.commit).collect();
        let first_ids = fixes.iter().rev().map(|fix| (fix.commit, fix.id.clone())).collect();
        Self { repo, tip, recorded, written, first_ids, mentions: OnceCell::new() }
    }

    /// The branch's newest commit that is a form of this fix.
    pub fn find(&self, fix: &Original, presence: &Presence<'_>) -> Result<Option<Oid>> {
        if self.mentions.get().is_none() {
            let _ = self.mentions.set(self.read_mentions()?);
        }
        let first = self.first_ids.get(&fix.commit).filter(|_| fix.is_unique);
        let named =
            self.mentions.get().and_then(|all| all.get(&fix.id).or_else(|| all.get(first?)));
        let named = named.into_iter().flatten();
        let named = named.filter(|it| !self.recorded.contains(&it.commit));
        for mention in named.clone() {
            if fix.is_unique || makes_change(mention.commit, fix, presence)? {
                return Ok(Some(mention.commit));
            }
        }
        'named: for mention in named.filter(|it| it.time >= fix.time) {
            for other in self.written.get(&fix.id).into_iter().flatten() {
                if makes_change(mention.commit, other, presence)? {
                    continue 'named;
                }
            }
            if is_amended(mention, fix, presence)? {
                return Ok(Some(mention.commit));
            }
        }
        Ok(None)
    }

    fn read_mentions(&self) -> Result<HashMap<String, Vec<Mention>>> {
        const TRAILER: &str = "Fix-Id: ";
        let mut mentions: HashMap<_, Vec<_>> = HashMap::new();
        let Some(tip) = self.tip else { return Ok(mentions) };
        for (commit, time, message) in self.repo.commits_mentioning(tip, TRAILER)? {
            let (time, flat) = (time.as_second(), Rc::<str>::from(text::one_line(&message)));
            for id in message.lines().filter_map(|line| line.trim().strip_prefix(TRAILER)) {
                let mention = Mention { commit, time, message: flat.clone() };
                mentions.entry(id.to_owned()).or_default().push(mention);
            }
        }
        Ok(mentions)
    }
}

/// Whether `commit` has the fix's change, and its parent has not.
fn makes_change(commit: Oid, fix: &Original, presence: &Presence<'_>) -> Result<bool> {
    let has_it = |later| match &fix.trace {
        Some(trace) => Ok(presence.sighting(trace, later)? == Some(Sighting::Whole)),
        None => presence.has_change(later, fix.commit, None),
    };
    Ok(has_it(commit)? && !presence.parent(commit)?.map_or(Ok(false), has_it)?)
}

/// For a commit with another change than the fix's: whether that is the fix reworked.
fn is_amended(mention: &Mention, fix: &Original, presence: &Presence<'_>) -> Result<bool> {
    let title = String::from_iter(text::one_line(&fix.title).chars().take(TITLE_CHARS));
    let has_title = mention.message.contains(&title);
    let Some(path) = &fix.path else { return Ok(has_title) };
    let parent = presence.parent(mention.commit)?;
    let now = presence.blob(Some(mention.commit), path)?;
    if now.is_some() && now == presence.blob(parent, path)? {
        // Without a trace, the fix may never have been in the finding's own file.
        return Ok(has_title && fix.trace.is_none() && presence.parent(fix.commit)?.is_none());
    }
    let sighting = |at: Option<Oid>| {
        at.zip(fix.trace.as_ref()).map_or(Ok(None), |(at, trace)| presence.sighting(trace, at))
    };
    let change = (sighting(parent)?, sighting(Some(mention.commit))?);
    Ok(has_title || change == (Some(Sighting::Absent), Some(Sighting::Rewritten)))
}
