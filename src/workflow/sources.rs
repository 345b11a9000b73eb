//! Where findings come from: reports, linters and a pull request.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::config::Config;
use crate::console::{Console, Quiet};
use crate::error::Result;
use crate::forge::{self, PullRequest};
use crate::path::RepoPath;
use crate::queue::Queue;
use crate::queue::input::{self, Input, WriteBack};
use crate::queue::linter::Linter;
use crate::repo::Repo;
use crate::report::Format;
use crate::workflow::spec::Feature;
use crate::workspace::ReadOnly;

#[derive(Clone, Default)]
pub struct Sources {
    pub reports: Vec<PathBuf>,
    pub linters: Vec<Linter>,
    pub pull_request: Option<forge::Which>,
    /// What the last `apply` left out.
    pub left_out: Option<Input>,
    pub format: Option<&'static Format>,
    pub write_back: WriteBack,
}

impl Sources {
    /// With nothing named: the feature's review, the configured linters, or else the newest review.
    /// What an `apply` has just left out comes with those.
    pub(super) fn fill_in(
        &mut self,
        repo: &Repo,
        config: &Config,
        feature: Option<&Feature>,
    ) -> Result<()> {
        if !self.is_empty() {
            return Ok(());
        }
        if let Some(feature) = feature {
            return feature.report(repo).map(|report| self.reports.push(report));
        }
        if let Some(input) = Input::left_out_earlier(repo)? {
            let left = Queue::load(repo, vec![input.clone()], &Quiet)?.items;
            self.left_out = left.iter().any(|item| item.state.status.is_open()).then_some(input);
        }
        if config.sources.is_empty() {
            self.reports.extend(input::newest_review(repo, input::REVIEW_PREFIX)?);
        } else {
            self.add_configured(repo, config);
        }
        Ok(())
    }

    pub(super) fn add_configured(&mut self, repo: &Repo, config: &Config) {
        self.add_linters(repo, config.sources.values());
    }

    /// Commands that are given at the root.
    pub(super) fn add_linters<'a>(
        &mut self,
        repo: &Repo,
        commands: impl Iterator<Item = &'a String>,
    ) {
        self.linters.extend(commands.map(|command| Linter::new(command, &repo.root, "".as_ref())));
    }

    pub fn is_empty(&self) -> bool {
        self.reports.is_empty()
            && self.linters.is_empty()
            && self.pull_request.is_none()
            && self.left_out.is_none()
    }

    pub fn read(&self, repo: &Repo, console: &dyn Console) -> Result<Vec<Input>> {
        self.read_noting(repo, console, &mut BTreeSet::new())
    }

    /// Adds to `written` the files of their own that the linters leave.
    pub(super) fn read_noting(
        &self,
        repo: &Repo,
        console: &dyn Console,
        written: &mut BTreeSet<RepoPath>,
    ) -> Result<Vec<Input>> {
        let mut inputs = self
            .reports
            .iter()
            .map(|path| Input::open(repo, path, self.format))
            .collect::<Result<Vec<_>>>()?;
        inputs.extend(self.left_out.clone());
        if let Some(which) = self.pull_request {
            let request = PullRequest::find(repo, which)?;
            inputs.push(Input::of_threads(
                &format!("pull request {}", request.number),
                request.threads()?.into(),
            )?);
        }
        for linter in &self.linters {
            let read_only = ReadOnly::begin(repo)?;
            let ran = linter.run(repo, self.format, console);
            let output = ran.iter().flatten().next().map_or(&[][..], |input| &input.bytes);
            written.extend(read_only.end(&linter.command, output)?);
            inputs.extend(ran?);
        }
        inputs.iter_mut().for_each(|input| input.origin.write_back = self.write_back);
        Ok(inputs)
    }
}
