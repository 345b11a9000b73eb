//! What the user asked of a walk, and what follows from it for the queue and the engine.

use std::collections::{BTreeSet, HashMap};

use super::{Crew, Strategy};
use crate::config::{self, Config, GateConfig, WipMode};
use crate::console::Console;
use crate::engine::{Proof, Reach, Setup, Testing};
use crate::error::{Error, Result};
use crate::finding::{Safety, Severity};
use crate::gate::Gate;
use crate::ledger::claims::{Claims, Writer};
use crate::ledger::{Action, Record};
use crate::path::{Globs, RepoPath};
use crate::policy::guard::Rules;
use crate::repo::Repo;
use crate::wip::Leave;
use crate::workflow::docket::{Docket, Filter, Item};
use crate::workflow::spec::Feature;

/// Who decides on each finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Consent {
    Ask,
    /// Every suggestion that is at least this safe is applied.
    Given(Safety),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Group {
    /// One commit for each rule
    Rule,
    /// One commit for each file
    File,
}

/// How fixes are tested and committed, in every workflow.
#[derive(Debug, Clone, Default)]
pub struct Conduct {
    /// Gates that replace the configured ones.
    pub tests: Vec<String>,
    pub no_test: bool,
    pub no_cache: bool,
    pub check_reach: bool,
    pub no_hooks: bool,
    pub allow_out_of_tree: bool,
}

#[derive(Debug, Clone)]
pub struct Options {
    pub consent: Consent,
    pub filter: Filter,
    pub limit: Option<usize>,
    pub group: Option<Group>,
    pub strategy: Strategy,
    pub jobs: usize,
    pub wip: Option<WipMode>,
    pub conduct: Conduct,
    pub rounds: Option<usize>,
    pub feature: Option<Feature>,
    pub crew: Crew,
    /// The run that this goes on with.
    pub run: Option<String>,
    /// It makes the one commit of a pass.
    pub within_pass: bool,
}

impl Consent {
    pub(super) fn covers(self, item: &Item) -> bool {
        match (self, &item.finding.suggestion) {
            (Self::Given(_), _)
                if item.finding.discussion().is_some_and(|thread| thread.is_contested) =>
            {
                false
            }
            (Self::Ask, _) | (Self::Given(Safety::Unsafe), Some(_)) => true,
            (Self::Given(Safety::Safe), Some(suggestion)) => suggestion.safety == Safety::Safe,
            (Self::Given(_), None) => false,
        }
    }
}

impl Options {
    /// Unattended, a fixer takes only grave findings, unless the filter says which.
    pub fn suits_fixer(&self, item: &Item) -> bool {
        let is_chosen = self.filter.severity.is_some() || !self.filter.ids.is_empty();
        self.crew.fixer.is_some() && (is_chosen || item.finding.severity >= Severity::High)
    }

    /// The open findings that this walk takes up, in order.
    pub fn queue(&self, docket: &Docket, selected: &[usize]) -> Vec<usize> {
        let takes = |item: &Item| {
            item.standing.status.is_open() && (self.consent.covers(item) || self.suits_fixer(item))
        };
        let queue = selected.iter().copied().filter(|&index| takes(&docket.items[index]));
        queue.take(self.limit.unwrap_or(usize::MAX)).collect()
    }

    /// The queue in the groups that share a commit, each where its first finding was.
    pub(super) fn groups(&self, docket: &Docket, queue: &[usize]) -> Vec<Vec<usize>> {
        let (mut groups, mut places) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for &index in queue {
            let item = &docket.items[index];
            let key = match self.group {
                Some(Group::Rule) => {
                    item.finding.rule.as_ref().map(|rule| format!("{} {rule}", item.finding.source))
                }
                Some(Group::File) => item.path_text().map(String::from),
                None => None,
            };
            let place = key.map_or(groups.len(), |key| *places.entry(key).or_insert(groups.len()));
            groups.resize(groups.len().max(place + 1), Vec::new());
            groups[place].push(index);
        }
        groups
    }
}

impl Conduct {
    /// The engine's setup, for a run that sets all uncommitted work aside.
    pub fn setup(
        &self,
        command: &'static str,
        config: &Config,
        targets: BTreeSet<RepoPath>,
    ) -> Result<Setup> {
        if self.tests.iter().any(|test| test.trim().is_empty()) {
            return Err(Error::usage(
                "`--test` needs a command; an empty one would pass every fix",
            ));
        }
        config
            .commit
            .subject
            .iter()
            .try_for_each(|subject| super::describe::check_template(subject))?;
        let named: Vec<_> = self.tests.iter().map(|test| GateConfig::command(test)).collect();
        let gates = if named.is_empty() { &config.gates } else { &named };
        Ok(Setup {
            command,
            gates: gates.iter().map(Gate::new).collect::<Result<_>>()?,
            testing: if self.no_test { Testing::Off } else { Testing::Required },
            wip: config.wip.mode,
            reach: Reach::WholeTree,
            leave: Leave {
                files: RepoPath::new(config::FILE_NAME).into_iter().collect(),
                untracked: Globs::new(&config.wip.leave)?,
                except: BTreeSet::new(),
            },
            targets,
            format: config.format.clone(),
            run_hooks: !self.no_hooks,
            writer: Writer::current(config),
            sets_aside_broken_gates: false,
            proof: if self.check_reach { Proof::EachFile } else { Proof::None },
            uses_cache: !self.no_cache,
            is_elsewhere: false,
        })
    }

    /// Checks the placement rule before any work is done. Gives the trailers that close each
    /// commit, and the records of the overrides.
    pub fn clear(
        &self,
        repo: &Repo,
        config: &Config,
        targets: &BTreeSet<RepoPath>,
        console: &dyn Console,
    ) -> Result<(Vec<String>, Vec<Record>)> {
        let committed =
            Config::committed(repo, repo.tree_of(repo.head()?.commit)?, &mut Vec::new())?;
        let rules =
            Rules { repo, config: &committed.guard, claims: &Claims::default(), writer: None };
        let paths: Vec<_> = targets.iter().collect();
        let (mut trailers, mut records) = (Vec::new(), Vec::new());
        let placed = rules.placement(&paths, self.allow_out_of_tree);
        let placed = placed.map_err(|error| {
            error.hint("`walk`, `one` and `bug` make their own with `--worktree`")
        });
        if let Some(lifted) = placed? {
            lifted.announce(console);
            trailers.push(lifted.trailer());
            records.push(lifted.record(&paths));
        }
        if self.no_test && !self.tests.is_empty() {
            console.warn("with `--no-test`, the `--test` command is not run");
        }
        if self.no_hooks {
            console.warn("the repository's hooks are skipped (--no-hooks); this is logged");
            records.push(
                Record::new(Action::Override, None)
                    .noting("the repository's hooks were skipped with --no-hooks"),
            );
        }
        if config.commit.signoff {
            trailers.push(repo.sign_off()?);
        }
        Ok((trailers, records))
    }
}
