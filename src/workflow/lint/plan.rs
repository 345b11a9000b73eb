//! The plan of a `lint`: a commit for each rule that has fixes. Those fixes may bring up more.

use std::fmt::Write as _;

use serde::Serialize;

use super::commits::message;
use super::rule::RuleOrder;
use crate::config::Config;
use crate::console::Attendance;
use crate::engine::Rules;
use crate::error::{Error, Result};
use crate::queue::Queue;
use crate::text;
use crate::workflow::absorb::Targets;
use crate::workflow::run::{Context, files_of};

#[derive(Serialize)]
pub struct PlannedCommit {
    source: String,
    rule: Option<String>,
    subject: String,
    findings: usize,
}

pub struct Plan {
    pub commits: Vec<PlannedCommit>,
    files: usize,
}

impl Plan {
    pub(super) fn of(config: &Config, queue: &Queue, wanted: &[usize]) -> Self {
        let commit = |indexes: Vec<usize>| {
            let findings = Vec::from_iter(indexes.iter().map(|&index| queue.summary(index)));
            let safeties = indexes.iter().flat_map(|&it| &queue.items[it].finding.suggestion);
            let message = message(config, safeties.map(|it| it.safety), Rules::One);
            let (source, rule) = (findings[0].source.clone(), findings[0].label.clone());
            let subject = message.subject(&Vec::from_iter(&findings));
            PlannedCommit { source, rule, subject, findings: findings.len() }
        };
        let commits = RuleOrder::default().groups(queue, wanted).into_iter().map(commit).collect();
        Self { commits, files: files_of(queue, wanted).len() }
    }

    /// With `targets`, it is told by those.
    pub fn text(&self, targets: Option<&Targets>) -> String {
        let fixes = text::count(self.commits.iter().map(|commit| commit.findings).sum(), "fix");
        let (files, rules) =
            (text::count(self.files, "file"), text::count(self.commits.len(), "rule"));
        if let Some(targets) = targets {
            return format!("{fixes} of {rules} in {files}:\n{}", targets.text().trim_end());
        }
        let mut text = format!("{fixes} of {rules} in {files}, with a commit for each rule:");
        for PlannedCommit { findings, subject, .. } in &self.commits {
            let _ = write!(text, "\n{findings:6}  {subject}");
        }
        text
    }

    pub(super) fn get_consent(
        &self,
        Context { console, options, .. }: Context<'_>,
        targets: Option<&Targets>,
    ) -> Result<()> {
        console.note(&self.text(targets));
        if options.attendance == Attendance::Unattended {
            return Ok(());
        }
        targets.and_then(Targets::hint_at_push).inspect(|hint| console.hint(hint));
        if !console.can_ask() {
            let problem = "there is no terminal to ask on, so nothing was changed";
            return Err(Error::input("no-terminal", problem).hint("go ahead with `--yes`"));
        }
        let question = match targets.map_or(0, Targets::commits_to_rewrite) {
            0 => "Fix, test and commit these".into(),
            commits => {
                format!("Fix and test these, and rewrite {}", text::count(commits, "commit"))
            }
        };
        if console.confirm(&question)? {
            return Ok(());
        }
        Err(Error::refused("declined", "nothing was changed")
            .hint("choose with `--rule` and `--path`, or one by one with `git fix walk`"))
    }
}
