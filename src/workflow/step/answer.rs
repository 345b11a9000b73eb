//! What a step gives back: what became of the last action, and the finding to work on.

use std::collections::BTreeSet;

use super::{Driver, Pause, Stepper};
use crate::console::{Console, Excerpt};
use crate::error::Result;
use crate::finding::Text;
use crate::path::RepoPath;
use crate::queue::{Queue, display};
use crate::rejection::Cause;
use crate::repo::Repo;
use crate::text;
use crate::workflow::run::RunSummary;
use crate::workflow::walk::Walked;
use crate::workspace::content_of;

pub struct Stepped {
    pub walked: Walked,
    pub driver: Driver,
    /// `None` at the first step.
    pub last: Option<Last>,
    /// `None` once the walk has ended.
    pub current: Option<Current>,
}

pub struct Last {
    /// The finding's place in the queue.
    pub index: usize,
    pub refusal: Option<Refusal>,
    /// Files that were changed during the pause, and are in no commit.
    pub left_out: BTreeSet<RepoPath>,
}

impl Last {
    pub(super) fn mention_left_out(&self, console: &dyn Console) {
        if !self.left_out.is_empty() {
            console.warn(&format!(
                "{} changed too, and is left out; `git fix publish` commits a file by itself",
                text::some_of(&self.left_out)
            ));
        }
    }
}

/// Why a change was not committed.
pub struct Refusal {
    pub cause: Cause,
    pub note: String,
    /// The end of what the gate, the hook or the judges printed.
    pub output: String,
    pub attempts_left: Option<usize>,
    /// The walk is still at that finding, and any edit is in place.
    pub stays: bool,
}

/// A finding as HEAD has it, after the earlier fixes and without any edit for it.
pub struct Current {
    pub index: usize,
    pub line: Option<u32>,
    /// As far as an agent may read it.
    pub why: Option<String>,
    /// Those that it is about, besides that of its place.
    pub other_files: BTreeSet<RepoPath>,
    pub excerpt: Option<Excerpt>,
    /// Its suggestion, if that still fits.
    pub diff: Option<String>,
}

impl Current {
    fn of(repo: &Repo, queue: &Queue, index: usize) -> Result<Self> {
        let (item, tree) = (&queue.items[index], repo.tree_of(repo.head()?.commit)?);
        let committed = |path: &RepoPath| {
            repo.file_entry(tree, path)?.map(|it| content_of(repo, path, it)).transpose()
        };
        let now = item.path.as_ref().map(committed).transpose()?.flatten();
        let place = now.and_then(|now| {
            let marked = queue.locate(item, &queue.applied_suggestions(), &now.bytes)?;
            Some((Text::new(now.bytes.to_vec()), marked))
        });
        Ok(Self {
            index,
            why: queue.why(item),
            line: place.as_ref().map(|(text, marked)| text.line_of(marked.start)).or(item.line),
            other_files: &queue.files(item) - &item.path.iter().cloned().collect(),
            excerpt: place.and_then(|(text, marked)| display::excerpt(&text, marked)),
            diff: queue.suggested_diff(item, committed)?.filter(|diff| !diff.is_empty()),
        })
    }
}

impl Stepper<'_> {
    pub(super) fn answer(
        &self,
        queue: Queue,
        pause: &Pause,
        summary: RunSummary,
        last: Option<Last>,
    ) -> Result<Stepped> {
        let (context, index) =
            (self.run.context, pause.current.as_ref().and_then(|key| queue.index_of(key)));
        let current = index.map(|index| Current::of(context.repo, &queue, index)).transpose()?;
        Ok(Stepped {
            walked: self.walk.conclude(context, queue, summary)?,
            driver: pause.driver,
            last,
            current,
        })
    }
}
