//! A finding as the pipeline knows it: enough for a message, a brief and a ledger entry.

use crate::agent::{self, Role, Task};
use crate::console::Console;
use crate::ledger::{Action, Record, Subject};
use crate::path::RepoPath;
use crate::policy::scope::Scope;
use crate::repo::{Oid, Repo};
use crate::text;

#[derive(Debug, Clone)]
pub struct FindingSummary {
    pub subject: Subject,
    /// The recorded commits of its fixes on this branch, which a later decision overrules.
    pub fixes: Vec<Oid>,
    pub source: String,
    /// What people know it by: the author's id, or the rule.
    pub label: Option<String>,
    pub title: String,
    pub why: Option<String>,
    pub advice: Option<String>,
    pub symbol: Option<String>,
    pub path: Option<RepoPath>,
    pub line: Option<u32>,
    /// The trailer for a reviewer whose suggestion is applied.
    pub credit: Option<String>,
}

impl FindingSummary {
    /// For a finding that only the ledger knows.
    pub fn of(subject: Subject, fixes: Vec<Oid>) -> Self {
        Self {
            fixes,
            source: String::new(),
            label: None,
            title: subject.title.clone(),
            why: None,
            advice: None,
            symbol: None,
            path: None,
            line: None,
            credit: None,
            subject,
        }
    }

    pub fn place(&self) -> String {
        text::place(self.subject.path.as_deref(), self.line)
    }

    /// One line that tells it from the others.
    pub fn describe(&self) -> String {
        text::words(&[&self.place(), self.label.as_deref().unwrap_or_default(), &self.title])
    }

    pub fn record(&self, action: Action) -> Record {
        Record::about(self.subject.clone(), action, &self.fixes)
    }

    /// The finding as an agent's task. Warns of guidance that is named but missing.
    pub fn task(&self, repo: &Repo, console: &dyn Console, scope: &Scope) -> Task {
        let (guidance, missing) = agent::guidance(repo, self.path.as_ref());
        missing.iter().for_each(|warning| console.warn(warning));
        Task {
            role: Role::Fixer,
            phase: "fix",
            request: "Fix the finding below at its root cause, with the smallest change that does."
                .into(),
            rules: String::new(),
            finding: self.subject.key.clone(),
            id: self.subject.id.clone(),
            severity: self.subject.severity,
            title: self.title.clone(),
            why: self.why.clone(),
            advice: self.advice.clone(),
            path: self.path.as_ref().map(|path| path.lossy().into()),
            line: self.line,
            symbol: self.symbol.clone(),
            excerpt: None,
            scope: scope.own.iter().map(|path| path.lossy().into()).collect(),
            goal: None,
            instruction: None,
            guidance,
            context: Vec::new(),
            attempt: 1,
            failures: Vec::new(),
            diff: None,
        }
    }
}
