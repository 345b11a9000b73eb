//! Asking a linter for its own fix, where its report has none, only a part, or does not say whether it
//! is safe. The answer becomes the finding's suggestion, and goes the way of any other.
//!
//! The linter fixes one rule at a time, in a worktree of ours, so it never writes to the user's files.
//!
//! | File | Job |
//! |---|---|
//! | `tool` | Which linters are asked, and how |
//! | `shares` | Which of a file's changes belong to which finding |
//! | `go_imports` | Taking only the imports from goimports |

mod go_imports;
mod shares;
mod tool;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::run::{Context, left_in_place};
use crate::console::Event;
use crate::error::{Context as _, Result};
use crate::finding::{AppliedEdits, Safety, Suggestion};
use crate::ledger::Key;
use crate::path::RepoPath;
use crate::process::{Job, ROLE};
use crate::project::LintRole;
use crate::queue::Queue;
use crate::queue::linter::Linter;
use crate::repo::Repo;
use crate::text;
use crate::workspace::{PastTree, disk};
use tool::Tool;

/// Whether a finding's suggestion may be another than the one that this linter's report has.
pub(super) fn is_asked(linter: &Linter) -> bool {
    Tool::of(&linter.command).is_some()
}

/// One rule's findings, by their places in the queue.
type ByFile = BTreeMap<RepoPath, Vec<usize>>;

pub(super) struct OwnFixes<'a> {
    context: Context<'a>,
    /// Unsafe fixes are asked for only if they would be used.
    accepted: Safety,
    scratch: RefCell<Option<Scratch>>,
    /// The findings that a linter has had no fix for.
    unfixable: RefCell<HashSet<Key>>,
}

struct Scratch {
    tree: PastTree,
    /// The files that may differ from its commit.
    written: BTreeSet<RepoPath>,
}

impl<'a> OwnFixes<'a> {
    pub fn new(context: Context<'a>, accepted: Safety) -> Self {
        Self { context, accepted, scratch: RefCell::default(), unfixable: RefCell::default() }
    }

    /// For those of the `wanted` findings that are open. The queue was made from the files of `seen_in`.
    pub fn add_to(&self, queue: &mut Queue, wanted: &[usize], seen_in: &Repo) -> Result<()> {
        let tools = Vec::from_iter(queue.sources.iter().map(|source| {
            let linter = Linter::of(&source.origin).filter(|_| !source.origin.superseded)?;
            Some((Tool::of(&linter.command)?, linter))
        }));
        let mut rules = BTreeMap::<_, ByFile>::new();
        for &index in wanted {
            let item = &queue.items[index];
            let Some((((tool, _), rule), path)) =
                tools[item.source].as_ref().zip(item.finding.rule.clone()).zip(item.path.clone())
            else {
                continue;
            };
            if item.state.status.is_open()
                && tool.has_more_for(&item.finding)
                && queue.seen(item.source, &path).is_some()
                && !self.unfixable.borrow().contains(&item.key())
            {
                rules.entry((item.source, rule)).or_default().entry(path).or_default().push(index);
            }
        }
        if rules.is_empty() {
            return Ok(());
        }
        let mut scratch = self.scratch_like(seen_in, rules.values().flat_map(ByFile::keys))?;
        for ((source, rule), mut files) in rules {
            let Some((tool, linter)) = &tools[source] else { continue };
            let command = linter.relocated(&self.context.repo.root, &scratch.tree.worktree.root);
            let reported = queue.items.iter().filter(|item| item.source == source);
            let reported = BTreeSet::from_iter(reported.filter_map(|it| it.finding.rule.clone()));
            for safety in tool.safeties(self.accepted) {
                let line = tool.fixing(&command, &rule, &reported, safety);
                let fix = Linter { command: line, ..linter.clone() };
                self.context.console.tell(Event::Busy(&format!("asking for the fixes of {rule}")));
                self.ask(&mut scratch, queue, (*tool, &fix, safety), &mut files)?;
            }
            let left = files.values().flatten().map(|&index| &queue.items[index]);
            let left = left.filter(|item| !item.has_suggestion_for(self.accepted));
            self.unfixable.borrow_mut().extend(left.map(|item| item.key()));
        }
        self.scratch.replace(Some(scratch));
        Ok(())
    }

    /// With the code and the settings of `seen_in`, and these files even if they are untracked there.
    fn scratch_like<'p>(
        &self,
        seen_in: &Repo,
        paths: impl Iterator<Item = &'p RepoPath>,
    ) -> Result<Scratch> {
        let Context { repo, console, config, .. } = self.context;
        let commit = seen_in.head()?.commit.ok_or_else(crate::workspace::no_commits)?;
        let open = || -> Result<_> {
            let (left, setup) = (left_in_place(config)?, config.setup.as_deref());
            let tree = PastTree::open(repo, console, ("fixes", commit), &left, setup)?;
            Ok(Scratch { tree, written: BTreeSet::new() })
        };
        let mut scratch =
            self.scratch.take().filter(|it| it.tree.commit == commit).map_or_else(open, Ok)?;
        let status = seen_in.status_with_conflicts()?;
        let left = left_in_place(config)?;
        let settings = left.untracked_work(seen_in, &status.untracked);
        let settings = settings.filter(|path| LintRole::of(path) != LintRole::Code);
        scratch.written.extend(status.tracked.keys().chain(settings).cloned());
        scratch.written.extend(paths.cloned());
        let there = &scratch.tree.worktree;
        for path in &scratch.written {
            if !(disk::is_under_a_file(&there.root, path) || there.file(path).is_dir()) {
                disk::write(there, path, disk::read(seen_in, path)?.as_ref())?;
            }
        }
        Ok(scratch)
    }

    /// Runs one fixing command, and takes the findings that it has a fix for out of `files`.
    fn ask(
        &self,
        scratch: &mut Scratch,
        queue: &mut Queue,
        (tool, fix, safety): (Tool, &Linter, Safety),
        files: &mut ByFile,
    ) -> Result<()> {
        let (there, mut given) = (&scratch.tree.worktree, BTreeMap::new());
        for (path, indexes) in files.iter().filter(|(_, indexes)| !indexes.is_empty()) {
            let Some(file) = disk::read(there, path)? else { continue };
            let text = file.with_bytes(starting_text(queue, tool, path, indexes));
            disk::write(there, path, Some(&text))?;
            given.insert(path.clone(), (file, text));
        }
        if given.is_empty() {
            return Ok(());
        }
        let logs = tempfile::tempdir().cannot("create", "a temporary folder")?;
        let job = Job::shell(&format!("{} \"$@\"", fix.command), &there.root.join(&fix.dir));
        let job = job.args(given.keys().map(|path| there.file(path))).with(&there.environment);
        let finished = job.env(ROLE, "source").run(&logs.path().join("log"), &|_| Ok(()))?;
        if !tool.has_run(finished.ended) {
            let said = finished.tail();
            let (command, said) = (&fix.command, text::last_lines(&said, 3));
            self.context.console.warn(&format!("`{command}` {}: {said}", finished.ended));
        }
        for (path, (before, text)) in given {
            let fixed = disk::read(there, &path)?.unwrap_or_else(|| text.clone());
            disk::write(there, &path, Some(&before))?;
            let Some(indexes) = files.get_mut(&path) else { continue };
            let first = &queue.items[indexes[0]];
            let Some(seen) = queue.seen(first.source, &path).cloned() else { continue };
            let fixed = match tool.completes_edits_of(&first.finding) {
                true => go_imports::for_edits(seen.bytes(), &text.bytes, &fixed.bytes),
                false => Some(fixed.bytes.to_vec()),
            };
            let Some(fixed) = fixed else { continue };
            for (index, edits) in shares::of(queue, indexes, &seen, &fixed, tool) {
                queue.items[index].finding.suggestion = Suggestion::new(safety, edits);
                indexes.retain(|&other| other != index);
            }
        }
        Ok(())
    }
}

/// The text that the linter saw, with the report's own edits if it is those that need completing.
fn starting_text(queue: &Queue, tool: Tool, path: &RepoPath, indexes: &[usize]) -> Vec<u8> {
    let items = indexes.iter().map(|&index| &queue.items[index]);
    let Some(seen) = items.clone().find_map(|item| queue.seen(item.source, path)) else {
        return Vec::new();
    };
    let (mut applied, mut text) = (AppliedEdits::new(seen.clone()), seen.bytes().to_vec());
    let own = items.filter(|item| tool.completes_edits_of(&item.finding));
    for edits in own.flat_map(|item| queue.edits(item)).flatten().filter(|it| it.path == *path) {
        if let Ok(edited) = applied.apply(&edits.splices, &text) {
            applied.record(&edits.splices);
            text = edited;
        }
    }
    text
}
