//! Verifying a pass and finishing it.

use std::path::PathBuf;

use crate::cli::{App, Exit};
use crate::console::Console as _;
use crate::error::Result;
use crate::repo::Repo;
use crate::text;
use crate::workflow::pass::finish::{self, Finish};
use crate::workflow::pass::verify::PassCheck;
use crate::workflow::pass::{Facts, Selection};

#[derive(clap::Args)]
pub struct Checking {
    /// Check from this commit on, with no stored state
    #[arg(long, value_name = "SHA", requires = "expect_branch")]
    start: Option<String>,
    /// With --start, the branch that must be checked out
    #[arg(long, value_name = "NAME", requires = "start")]
    expect_branch: Option<String>,
    /// With --start, the threads that were handed over
    #[arg(long, value_name = "FILE", requires = "start")]
    threads: Option<PathBuf>,
    /// The pull request [default: the pass's]
    #[arg(long, value_name = "N")]
    pr: Option<u64>,
    /// Take the rules from this ref [default: the pull request's target branch, or the start]
    #[arg(long, value_name = "REF")]
    policy_from: Option<String>,
}

#[derive(clap::Args)]
pub struct Finishing {
    /// Push the commit, fast-forward only
    #[arg(long)]
    push: bool,
    /// Print what would be pushed and posted
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// Finish an exported pass, trusting nothing in it
    #[arg(long, value_name = "FILE", requires = "pr")]
    import: Option<PathBuf>,
    #[command(flatten)]
    checking: Checking,
}

impl Checking {
    pub(super) fn selection(&self, manifest: Option<&PathBuf>) -> Selection {
        let facts = self.start.clone().zip(self.expect_branch.clone());
        Selection {
            facts: facts.map(|(start, branch)| Facts {
                start,
                branch,
                threads: self.threads.clone(),
            }),
            manifest: manifest.cloned(),
            pull_request: self.pr,
            policy_from: self.policy_from.clone(),
        }
    }
}

/// Prints the violations, if there are any.
pub(super) fn holds(app: &App, check: &PassCheck) -> Result<bool> {
    check.warnings.iter().for_each(|warning| app.ui.warn(warning));
    if !check.violations.is_empty() {
        app.ui.result(check, || {
            text::printable(
                &check
                    .violations
                    .iter()
                    .flat_map(|found| {
                        [
                            format!("violation: {}\n", found.message),
                            format!("  remedy: {}\n", found.remedy),
                        ]
                    })
                    .collect::<String>(),
            )
        })?;
    }
    Ok(check.violations.is_empty())
}

impl Finishing {
    pub(super) fn run(&self, app: &App, repo: &Repo, manifest: Option<&PathBuf>) -> Result<Exit> {
        let how = Finish { push: self.push, dry_run: self.dry_run };
        let selection = self.checking.selection(manifest);
        let finishing =
            finish::Finishing::load(repo, &app.ui, &selection, self.import.as_deref(), how)?;
        if !holds(app, &finishing.check)? {
            return Ok(Exit::No);
        }
        let finished = finishing.finish(repo, &app.ui, how)?;
        let finish::Finishing { pass, request, .. } = finishing;
        app.ui.result(&finished, || {
            let verb = if how.dry_run { "would push" } else { "pushed" };
            let branch = match (&request, pass.pull_request) {
                (Some(request), _) => request.head_branch.clone(),
                (None, Some(number)) => format!("the branch of pull request {number}"),
                (None, None) => pass.branch.clone(),
            };
            let push = finished
                .commit
                .filter(|_| finished.pushed || (how.dry_run && how.push))
                .map(|commit| format!("{verb} {} to {branch}\n", commit.short()));
            let post = |post: &finish::Post| {
                let what = post
                    .thread
                    .as_ref()
                    .map_or("the summary".into(), |id| format!("the reply to {id}"));
                if post.posted {
                    format!("posted {what}\n")
                } else {
                    format!("\n--- {what}, not posted:\n{}\n", post.body)
                }
            };
            text::printable(
                &push.into_iter().chain(finished.posts.iter().map(post)).collect::<String>(),
            )
        })?;
        if finished.commit.is_some() && request.is_none() && !how.push && !how.dry_run {
            app.ui.hint("the pass is closed, and its commit is not pushed; `git push` does that");
        }
        Ok(Exit::Done)
    }
}
