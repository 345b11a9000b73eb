//! Verifying a pass and finishing it.

use std::path::PathBuf;

use crate::cli::{App, Exit};
use crate::console::Console as _;
use crate::error::{Error, Result};
use crate::forge::PullRequest;
use crate::policy::pass::Pass;
use crate::repo::{Oid, Repo};
use crate::text;
use crate::workflow::docket::Docket;
use crate::workflow::input::Input;
use crate::workflow::pass;
use crate::workflow::pass::finish::{self, Finish};
use crate::workflow::pass::verify::Verdict;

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

fn commit_named(repo: &Repo, name: &str) -> Result<Oid> {
    repo.resolve(name)?.ok_or_else(|| {
        Error::input("unknown-revision", format!("there is no commit '{name}' here"))
            .hint("in a shallow clone, fetch it first: git fetch --deepen=1")
    })
}

impl Checking {
    fn policy(&self, repo: &Repo) -> Result<Option<Oid>> {
        self.policy_from.as_ref().map(|name| commit_named(repo, name)).transpose()
    }

    /// The open pass, or one made up from the flags.
    pub(super) fn pass(&self, app: &App, repo: &Repo, manifest: Option<&PathBuf>) -> Result<Pass> {
        let mut pass = match self.start.as_ref().zip(self.expect_branch.clone()) {
            None => Pass::open(&repo.store)?,
            Some((start, branch)) => {
                let inputs = self
                    .threads
                    .iter()
                    .map(|file| Input::open(repo, file, None))
                    .collect::<Result<_>>()?;
                let threads = Docket::load(repo, inputs, &app.ui)?
                    .items
                    .iter()
                    .map(|item| item.id.to_string())
                    .collect();
                let start = commit_named(repo, start)?;
                let in_ci = std::env::var("GITHUB_BASE_REF")
                    .ok()
                    .map(|base| repo.resolve(&format!("refs/remotes/origin/{base}")))
                    .transpose()?
                    .flatten();
                let target = self
                    .pr
                    .filter(|_| self.policy_from.is_none())
                    .map(|number| pass::target_of(repo, &PullRequest::find(repo, Some(number))?))
                    .transpose()?;
                let (manifest, excused) = (
                    Pass::folder(&repo.store).join("manifest.json"),
                    self.threads.iter().filter_map(|file| repo.locate(file)).collect(),
                );
                Pass {
                    start,
                    branch,
                    pull_request: None,
                    policy: target.or(in_ci).unwrap_or(start),
                    threads,
                    manifest,
                    excused,
                }
            }
        };
        pass.manifest = manifest.map_or(pass.manifest, |file| repo.current_dir().join(file));
        Ok(Pass {
            policy: self.policy(repo)?.unwrap_or(pass.policy),
            pull_request: self.pr.or(pass.pull_request),
            ..pass
        })
    }
}

/// Prints the violations, if there are any.
pub(super) fn holds(app: &App, verdict: &Verdict) -> Result<bool> {
    verdict.warnings.iter().for_each(|warning| app.ui.warn(warning));
    if !verdict.violations.is_empty() {
        app.ui.result(verdict, || {
            text::printable(
                &verdict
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
    Ok(verdict.violations.is_empty())
}

impl Finishing {
    pub(super) fn run(&self, app: &App, repo: &Repo, manifest: Option<&PathBuf>) -> Result<Exit> {
        let (checking, import) = (&self.checking, self.import.as_ref());
        let how =
            Finish { push: self.push, dry_run: self.dry_run, knows_threads: import.is_none() };
        let find = |number: Option<u64>| {
            number.map(|number| PullRequest::find(repo, Some(number))).transpose()
        };
        let (pass, verdict, request) = match import
            .map(|file| Ok(find(checking.pr)?.map(|request| (file, request))))
            .transpose()?
            .flatten()
        {
            Some((file, request)) => finish::import(repo, file, &request, checking.policy(repo)?)
                .map(|(pass, verdict)| (pass, verdict, Some(request)))?,
            None => {
                let pass = checking.pass(app, repo, manifest)?;
                let verdict = Verdict::of_checkout(repo, &pass)?;
                let request = find(
                    pass.pull_request.filter(|_| verdict.violations.is_empty() && !how.dry_run),
                )?;
                (pass, verdict, request)
            }
        };
        if !holds(app, &verdict)? {
            return Ok(Exit::No);
        }
        let finished = finish::finish(repo, &app.ui, (&pass, &verdict), request.as_ref(), how)?;
        if !how.dry_run && import.is_none() {
            Pass::close(&repo.store)?;
        }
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
