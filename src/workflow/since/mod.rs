//! `--since`: telling the findings that a branch introduced from those that its merge base has.
//!
//! | File | Job |
//! |---|---|
//! | `base` | Finding the merge base, or saying what to fetch |
//! | `past_run`, `settings` | A linter's run on it; today's settings for that run |
//! | `changed_lines` | For findings that no linter can be asked about again |
//! | `foreign` | Findings in files that no branch of this repository holds |

mod base;
mod changed_lines;
mod foreign;
mod past_run;
mod settings;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};

pub(super) use base::{default_branch, default_branches, find as merge_base};
pub(super) use past_run::folder;
pub(super) use settings::Settings;

use crate::config::Config;
use crate::console::Console;
use crate::error::Result;
use crate::path::RepoPath;
use crate::queue::Queue;
use crate::queue::linter::Linter;
use crate::queue::scan::Scan;
use crate::repo::{Head, Oid, Repo};
use changed_lines::ChangedLines;
use past_run::PastRun;

/// One command's comparison with a merge base.
pub struct Since<'a> {
    /// The user's checkout, which has the dependencies.
    repo: &'a Repo,
    console: &'a dyn Console,
    config: &'a Config,
    pub base: Oid,
    /// As messages call it.
    name: String,
    /// For later rounds.
    runs: RefCell<HashMap<Linter, PastRun>>,
    /// The reports that the user has been told go by the changed lines.
    told: RefCell<HashSet<String>>,
}

impl<'a> Since<'a> {
    /// `None` without a `reference`.
    pub fn open(
        (repo, console, config): (&'a Repo, &'a dyn Console, &'a Config),
        reference: Option<&str>,
        branch: &Head,
    ) -> Result<Option<Self>> {
        let Some(reference) = reference else { return Ok(None) };
        let base = base::find(repo, reference, branch)?;
        let name = format!("the merge base with {reference} ({})", base.short());
        let (runs, told) = Default::default();
        Ok(Some(Self { repo, console, config, base, name, runs, told }))
    }

    /// Marks the old findings of a queue that was made from the files of `seen_in`.
    pub fn mark(&self, seen_in: &Repo, queue: &mut Queue) -> Result<()> {
        let lines = ChangedLines::new(seen_in, self.base)?;
        for source in 0..queue.sources.len() {
            let (origin, mut by_lines) =
                (&queue.sources[source].origin, queue.indexes_from(source));
            let is_from_a_tool =
                by_lines.iter().all(|&it| queue.items[it].finding.written.is_none());
            let mut old = Vec::new();
            match Linter::of(origin).filter(|_| is_from_a_tool) {
                // Of an earlier round's report, only what this walk has taken is left.
                _ if by_lines.is_empty() || origin.superseded => continue,
                Some(linter) => {
                    let mut runs = self.runs.borrow_mut();
                    if !runs.contains_key(&linter) {
                        let files = by_lines.iter().filter_map(|&it| queue.items[it].path.as_ref());
                        let format = queue.sources[source].forced_format;
                        let run = PastRun::of(self, seen_in, (&linter, format), &BTreeSet::from_iter(files))?;
                        runs.insert(linter.clone(), run);
                    }
                    let PastRun { scan, replaced } = &runs[&linter];
                    old = queue.found_in_tree(seen_in, source, (scan, lines.tree))?;
                    let path = |index: usize| queue.items[index].path.as_ref();
                    let missed = missed_files(scan, &lines, by_lines.iter().filter_map(|&it| path(it)))?;
                    let is_missed = |index: usize| path(index).is_some_and(|it| missed.contains(it));
                    let found = HashSet::<_>::from_iter(&old);
                    if by_lines.iter().any(|it| is_missed(*it) && !found.contains(it)) {
                        self.tell_once(&origin.name, &format!(
                            "{} has code that does not compile, so findings that this may have hidden go by the changed lines",
                            self.name
                        ));
                    }
                    // The run saw today's version of those that were replaced.
                    by_lines.retain(|&it| is_missed(it) || path(it).is_some_and(|it| replaced.contains(it)));
                }
                None => self.tell_once(&origin.name, &format!(
                    "{} cannot be made again for {}, so its findings on changed lines count as new",
                    origin.name, self.name
                )),
            }
            for index in by_lines {
                old.extend(lines.is_untouched(queue, index)?.then_some(index));
            }
            old.into_iter().for_each(|index| queue.items[index].is_old = true);
        }
        for index in foreign::findings(seen_in, queue)? {
            queue.items[index].is_old = true;
        }
        Ok(())
    }

    fn tell_once(&self, report: &str, note: &str) {
        if self.told.borrow_mut().insert(report.to_owned()) {
            self.console.note(note);
        }
    }
}

/// Those of today's files in which the scan may have missed findings, under this name or their old one.
fn missed_files<'a>(
    scan: &Scan,
    lines: &ChangedLines<'_>,
    files: impl Iterator<Item = &'a RepoPath>,
) -> Result<HashSet<&'a RepoPath>> {
    let mut missed = HashSet::new();
    for path in files.filter(|_| !scan.is_complete()) {
        let names = [Some(path), lines.old_name(path)?];
        missed
            .extend(names.into_iter().flatten().any(|it| scan.may_have_missed(it)).then_some(path));
    }
    Ok(missed)
}
