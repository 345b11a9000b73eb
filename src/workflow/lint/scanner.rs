//! Running the linters of a `lint`, first on the user's files and then on its fixes, and choosing the
//! findings to fix.

use std::collections::HashSet;

use crate::error::{Error, Kind, Result};
use crate::ledger::Key;
use crate::path::RepoPath;
use crate::project::may_read;
use crate::queue::input::Input;
use crate::queue::linter::Linter;
use crate::queue::{Filter, Item, Queue};
use crate::repo::Repo;
use crate::workflow::own_fix::OwnFixes;
use crate::workflow::run::{Context, Run};
use crate::workflow::since::Since;
use crate::workflow::sources::Sources;
use crate::workflow::uncommitted::UncommittedSettings;
use crate::workflow::walk::WalkOptions;
use crate::workspace::{Changes, Workspace};

/// One run of the linters.
pub(super) struct Scan {
    pub queue: Queue,
    /// The findings to fix, by their places in the queue.
    pub wanted: Vec<usize>,
    /// Of each linter. `None` is that of a clean run.
    pub outputs: Vec<Option<Input>>,
}

pub(super) struct Scanner<'a> {
    run: &'a Run<'a>,
    pub options: &'a WalkOptions,
    linters: Vec<Linter>,
    since: Option<Since<'a>>,
    own_fixes: OwnFixes<'a>,
    /// With `--id` or `--limit`, the findings that the first run chose.
    pub chosen: Option<HashSet<Key>>,
    settings: UncommittedSettings,
    failure: Option<Error>,
}

impl<'a> Scanner<'a> {
    pub fn new(run: &'a Run<'a>, options: &'a WalkOptions, linters: &[Linter]) -> Result<Self> {
        Ok(Self {
            run,
            options,
            linters: linters.to_vec(),
            since: options.since(run.context, &run.checkout.head()?)?,
            own_fixes: OwnFixes::new(run.context, options.accepted),
            chosen: None,
            settings: UncommittedSettings::default(),
            failure: None,
        })
    }

    /// Of one of several linters. The others' findings are fixed all the same.
    pub fn failure(&mut self) -> Option<Error> {
        self.failure.take()
    }

    /// The first run saw uncommitted code, and so says nothing certain about HEAD.
    pub fn saw_work(&self) -> bool {
        self.settings.has_work
    }

    pub fn first(&mut self) -> Result<Scan> {
        let (Context { console, config, .. }, repo) = (self.run.context, self.run.tree_to_fix()?);
        let commands = Vec::from_iter(self.linters.iter().map(|linter| linter.command.as_str()));
        self.run.name_unused_settings(self.run.context.isolates()?.is_some(), &commands)?;
        self.settings = UncommittedSettings::of(repo, config)?;
        if let Some(since) = self.since.as_ref().filter(|_| self.linters.len() > 1) {
            let trees = [Some(since.base), repo.head()?.commit].map(|commit| repo.tree_of(commit));
            let [base, head] = trees;
            let (changed, status) = (repo.changes(base?, head?)?, repo.status_with_conflicts()?);
            let is_changed = |linter: &Linter| {
                changed.keys().chain(status.paths()).any(|it| it.as_path().starts_with(&linter.dir))
            };
            // Only among several is it worth not saying what a project has that is old.
            if self.linters.iter().any(is_changed) {
                self.linters.retain(is_changed);
            }
        }
        let mut outputs = Vec::new();
        for linter in std::mem::take(&mut self.linters) {
            match (Sources { linters: vec![linter.clone()], ..Sources::default() })
                .read(repo, console)
            {
                Ok(output) => {
                    outputs.push(output.into_iter().next());
                    self.linters.push(linter);
                }
                Err(error) if error.kind == Kind::Input => {
                    let earlier = self.failure.replace(error);
                    earlier.inspect(|error| console.warn(&error.message));
                }
                Err(error) => return Err(error),
            }
        }
        self.failure.take_if(|_| self.linters.is_empty()).map_or(Ok(()), Err)?;
        let mut queue = self.load(repo, &outputs)?;
        let selected = self.options.filter.select(&queue)?;
        let mut wanted = self.with_a_fix(repo, &mut queue, selected)?;
        wanted.truncate(self.options.limit.unwrap_or(usize::MAX));
        if self.options.limit.is_some() || !self.options.filter.ids.is_empty() {
            self.chosen = Some(wanted.iter().map(|&index| queue.items[index].key()).collect());
        }
        Ok(Scan { queue, wanted, outputs })
    }

    /// Lints HEAD with the `fixes`, which stay laid out. A linter that reads none of the files that have
    /// `changed` since the `earlier` scan is not run again. With no such files known, all are.
    pub fn again(
        &self,
        workspace: &mut Workspace<'_>,
        fixes: &Changes,
        (earlier, changed): (&Scan, &[&RepoPath]),
    ) -> Result<Scan> {
        let repo = workspace.repo;
        self.settings.lay_out(workspace, fixes)?;
        let mut outputs = Vec::new();
        for (linter, output) in self.linters.iter().zip(&earlier.outputs) {
            let reads = |path: &&RepoPath| {
                path.as_path().starts_with(&linter.dir) && may_read(&linter.command, path)
            };
            let is_reported = |it: &Item| {
                it.path.as_ref().is_some_and(|path| changed.contains(&path))
                    && Linter::of(&earlier.queue.sources[it.source].origin).as_ref() == Some(linter)
            };
            if !(changed.is_empty()
                || changed.iter().any(reads)
                || earlier.queue.items.iter().any(is_reported))
            {
                outputs.push(output.as_ref().map(Input::as_if_made_now));
                continue;
            }
            outputs.push(linter.run_in(workspace, None)?);
        }
        Ok(Scan { queue: self.load(repo, &outputs)?, wanted: Vec::new(), outputs })
    }

    fn load(&self, seen_in: &Repo, outputs: &[Option<Input>]) -> Result<Queue> {
        let (branch, inputs) = (self.run.checkout.head()?, outputs.iter().flatten().cloned());
        let mut queue =
            Queue::load_for(seen_in, &branch, inputs.collect(), self.run.context.console)?;
        self.since.iter().try_for_each(|since| since.mark(seen_in, &mut queue)).map(|()| queue)
    }

    /// The findings that pass the filters. An id that was named need not be there any more.
    pub fn selected(&self, queue: &Queue) -> Result<Vec<usize>> {
        let mut selected =
            Filter { ids: Vec::new(), ..self.options.filter.clone() }.select(queue)?;
        if let Some(chosen) = self.chosen.as_ref().filter(|_| !self.options.filter.ids.is_empty()) {
            selected.retain(|&index| chosen.contains(&queue.items[index].key()));
        }
        Ok(selected)
    }

    /// Chooses the findings to fix in a later scan, which have their ids by now.
    pub fn choose(&self, seen_in: &Repo, scan: &mut Scan) -> Result<()> {
        let mut selected = self.selected(&scan.queue)?;
        if let Some(chosen) = &self.chosen {
            selected.retain(|&index| chosen.contains(&scan.queue.items[index].key()));
        }
        scan.wanted = self.with_a_fix(seen_in, &mut scan.queue, selected)?;
        Ok(())
    }

    fn with_a_fix(
        &self,
        seen_in: &Repo,
        queue: &mut Queue,
        mut selected: Vec<usize>,
    ) -> Result<Vec<usize>> {
        self.own_fixes.add_to(queue, &selected, seen_in)?;
        selected.retain(|&index| {
            let item = &queue.items[index];
            item.state.status.is_open() && item.has_suggestion_for(self.options.accepted)
        });
        Ok(selected)
    }
}
