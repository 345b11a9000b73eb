use std::path::PathBuf;

use serde_json::json;

use super::findings::Selection;
use super::flags::{EngineFlags, ThreadFlags};
use super::{App, Exit};
use crate::config::Config;
use crate::console::Console as _;
use crate::error::{Error, Result};
use crate::finding::Safety;
use crate::forge::PullRequest;
use crate::policy::change::Protection;
use crate::policy::pass::Pass;
use crate::repo::{Oid, Repo};
use crate::workflow::docket::{Docket, Filter};
use crate::workflow::input::Input;
use crate::workflow::pass;
use crate::workflow::pass::finish::{self, Finish};
use crate::workflow::pass::manifest::{Ending, Manifest};
use crate::workflow::pass::verify::Verdict;
use crate::workflow::walk::{Consent, Options};
use crate::{store, text};

/// Answer a whole pull-request review in one commit, or none
///
/// While a pass is open, the guard and `publish` refuse a second commit and any protected path.
/// `verify` checks the result without trusting whoever made it, and only `finish` pushes and posts.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  git fix pass run --pr 42 --test 'pytest -q' && git fix pass finish --push"
)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// The manifest [default: one in the git dir]
    #[arg(long, global = true, value_name = "PATH")]
    manifest: Option<PathBuf>,
}

#[derive(clap::Args)]
struct Opening {
    #[command(flatten)]
    source: ThreadFlags,
    /// Review threads saved as JSON; `-` is stdin
    #[arg(long, value_name = "FILE", conflicts_with = "pr")]
    threads: Option<PathBuf>,
    /// Only this thread, even if it was answered before
    #[arg(long, value_name = "ID")]
    id: Vec<String>,
    /// Only the threads that the fixer finds this to refer to
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    #[command(flatten)]
    engine: EngineFlags,
}

#[derive(clap::Args)]
struct Checking {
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

#[derive(clap::Subcommand)]
enum Action {
    /// Open a pass, and hand over the threads
    Begin(Opening),
    /// Open a pass, and answer it with suggestions and a fixer
    Run {
        #[command(flatten)]
        opening: Opening,
        /// The commit's subject [default: the fixer's]
        #[arg(short, long, value_name = "SUBJECT")]
        message: Option<String>,
    },
    /// Put the reply to a thread in the manifest
    Answer {
        /// The thread
        id: String,
        /// The reply
        #[arg(short, long, value_name = "REPLY", allow_hyphen_values = true)]
        message: String,
    },
    /// Put in the manifest that the review cannot be answered
    Block {
        /// Why, and what should happen next
        #[arg(short, long, value_name = "REASON", allow_hyphen_values = true)]
        message: String,
    },
    /// List every violation, each with its remedy
    Verify(Checking),
    /// Pack the commit and the manifest for another job
    Export {
        /// Where to write them
        file: PathBuf,
        #[command(flatten)]
        checking: Checking,
    },
    /// Verify, push, and post the replies and a summary
    Finish {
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
    },
    /// Close the pass, and keep the work
    Abort,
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
    fn pass(&self, app: &App, repo: &Repo, manifest: Option<&PathBuf>) -> Result<Pass> {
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
fn holds(app: &App, verdict: &Verdict) -> Result<bool> {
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

impl Opening {
    fn options(&self, config: &Config, is_unattended: bool) -> Result<Options> {
        let filter = self.source.narrow(
            Filter { ids: self.id.clone(), goal: self.goal.clone(), ..Filter::default() },
            is_unattended,
        );
        Ok(Options {
            consent: Consent::Given(Safety::Unsafe),
            filter,
            within_pass: true,
            ..self.engine.options(config)?
        })
    }

    fn begin(
        &self,
        app: &App,
        repo: &Repo,
        manifest: Option<&PathBuf>,
        is_unattended: bool,
    ) -> Result<(Pass, Docket, Vec<usize>)> {
        let config = Config::load(repo)?;
        let options = self.options(&config, is_unattended)?;
        self.engine.enter(app, repo, &config, &options, |walk| {
            let mut pass = pass::prepare(repo, self.threads.as_ref(), manifest)?;
            let request = self.source.pr.map(|which| PullRequest::find(repo, which)).transpose()?;
            let fetched = request.as_ref().map(|request| {
                Input::of_threads(
                    &format!("pull request {}", request.number),
                    request.threads()?.into(),
                )
            });
            let input = fetched
                .or_else(|| Some(Input::open(repo, self.threads.as_ref()?, None)))
                .transpose()?;
            if let Some(request) = &request {
                (pass.pull_request, pass.policy) =
                    (Some(request.number), pass::target_of(repo, request)?);
            }
            let saved = input.as_ref().map(|input| input.bytes.clone()).unwrap_or_default();
            let mut docket = Docket::load(repo, input.into_iter().collect(), &app.ui)?;
            let mut chosen = options.filter.select(&docket)?;
            crate::workflow::walk::introduce(&docket, &chosen, &app.ui);
            if self.goal.is_some() && !chosen.is_empty() {
                chosen = walk.pick(&mut docket, &chosen)?;
            }
            pass::hand_over(repo, &mut pass, (&docket, &chosen), &saved)
                .map(|()| (pass, docket, chosen))
        })
    }

    fn run(
        &self,
        app: &App,
        repo: &Repo,
        manifest: Option<&PathBuf>,
        subject: Option<&str>,
    ) -> Result<Exit> {
        let open =
            Pass::load(&repo.store)?.filter(|_| self.source.pr.is_none() && self.threads.is_none());
        let was_open = open.is_some();
        let (mut pass, mut docket, chosen) = match open {
            Some(pass) => {
                let docket = Docket::load(repo, pass::handed_over(repo)?, &app.ui)?;
                let chosen = (0..docket.items.len())
                    .filter(|&index| pass.threads.iter().any(|id| **id == *docket.items[index].id))
                    .collect();
                (pass, docket, chosen)
            }
            None => self.begin(app, repo, manifest, true)?,
        };
        let config = Config::load(repo)?;
        let mut options = self.options(&config, true)?;
        options.crew.protection = Protection::new(
            &[config.protected.clone(), pass.config(repo)?.protected].concat(),
            &[],
        )?;
        let answered = pass.check_commit(repo, &repo.head()?, [], false).and_then(|()| {
            if chosen.is_empty() {
                return Err(Error::refused("no-threads", "there is no thread to answer"));
            }
            self.engine.enter(app, repo, &config, &options, |walk| {
                walk.answer_review(&mut docket, (&mut pass, &chosen), subject)
            })
        });
        if answered.is_err() && !was_open && repo.head()?.commit == Some(pass.start) {
            Pass::close(&repo.store)?;
        }
        let (manifest, outcome) = answered?;
        store::save(&pass.manifest, &manifest)?;
        pass.save(&repo.store)?;
        let verdict = Verdict::of_checkout(repo, &pass)?;
        if !holds(app, &verdict)? {
            return Ok(Exit::No);
        }
        let mut listing =
            Selection { docket: &docket, indexes: &chosen }.listing(outcome.test_runs);
        listing.more.extend([
            ("status", json!(manifest.status)),
            ("manifest", json!(manifest)),
            ("commit", json!(verdict.commit)),
        ]);
        app.ui.result(&listing, || {
            let headline = manifest.reason.as_ref().map_or_else(
                || {
                    format!(
                        "answered {} of {}",
                        manifest.threads.len(),
                        text::count(chosen.len(), "thread")
                    )
                },
                |reason| format!("blocked: {reason}"),
            );
            text::printable(&format!(
                "{headline}; {}\n{}",
                verdict
                    .commit
                    .map_or("no commit".into(), |commit| format!("commit {}", commit.short())),
                manifest.summary.iter().flat_map(|summary| [summary, "\n"]).collect::<String>()
            ))
        })?;
        app.ui.hint("see what would be posted with `git fix pass finish --dry-run`, and do it with `--push`");
        Ok(if manifest.status == Ending::Blocked { Exit::No } else { Exit::Done })
    }
}

impl Args {
    fn open(&self, repo: &Repo) -> Result<Pass> {
        let pass = Pass::open(&repo.store)?;
        Ok(Pass {
            manifest: self
                .manifest
                .as_ref()
                .map_or(pass.manifest.clone(), |file| repo.current_dir().join(file)),
            ..pass
        })
    }

    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let (repo, manifest) = (&app.repo()?, self.manifest.as_ref());
        match &self.action {
            Action::Begin(opening) => {
                let (pass, docket, chosen) = opening.begin(app, repo, manifest, false)?;
                let thread = |&index: &usize| {
                    let item = &docket.items[index];
                    json!({"id": item.id, "path": item.path_text(), "line": item.line, "title": item.finding.title, "comments": item.finding.why})
                };
                let json = json!({"start": pass.start, "branch": pass.branch, "manifest": pass.manifest.to_string_lossy(), "threads": chosen.iter().map(thread).collect::<Vec<_>>()});
                app.ui.result(&json, || {
                    Selection { docket: &docket, indexes: &chosen }.rows(app.ui.width()).collect()
                })?;
                app.ui.hint("make one commit with `git fix publish -s`, reply with `git fix pass answer ID -m REPLY`, then `git fix pass verify`");
            }
            Action::Run { opening, message } => {
                return opening.run(app, repo, manifest, message.as_deref());
            }
            Action::Answer { id, message } => {
                app.ui.result(&pass::answer(repo, &self.open(repo)?, id, message)?, String::new)?
            }
            Action::Block { message } if message.trim().is_empty() => {
                return Err(Error::usage("a blocked pass needs a reason"));
            }
            Action::Block { message } => {
                let blocked = Manifest::blocked(message.clone());
                store::save(&self.open(repo)?.manifest, &blocked)?;
                app.ui.result(&blocked, String::new)?;
            }
            Action::Verify(checking) | Action::Export { checking, .. } => {
                let pass = checking.pass(app, repo, manifest)?;
                let verdict = Verdict::of_checkout(repo, &pass)?;
                if !holds(app, &verdict)? {
                    return Ok(Exit::No);
                }
                if let Action::Export { file, .. } = &self.action {
                    finish::export(repo, &pass, &verdict, file)?;
                }
                app.ui.result(&verdict, || "the pass holds\n".into())?;
            }
            Action::Finish { push, dry_run, import, checking } => {
                return self.finish(
                    app,
                    repo,
                    checking,
                    import.as_ref(),
                    Finish { push: *push, dry_run: *dry_run, knows_threads: import.is_none() },
                );
            }
            Action::Abort => {
                Pass::open(&repo.store).and_then(|_| Pass::close(&repo.store))?;
                app.ui.result(&json!({"status": "aborted"}), || {
                    "the pass is closed; its commit and your edits stay\n".into()
                })?;
            }
        }
        Ok(Exit::Done)
    }

    fn finish(
        &self,
        app: &App,
        repo: &Repo,
        checking: &Checking,
        import: Option<&PathBuf>,
        how: Finish,
    ) -> Result<Exit> {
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
                let pass = checking.pass(app, repo, self.manifest.as_ref())?;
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
            let push = finished
                .commit
                .filter(|_| finished.pushed || (how.dry_run && how.push))
                .map(|commit| format!("{verb} {} to {}\n", commit.short(), pass.branch));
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
        Ok(Exit::Done)
    }
}
