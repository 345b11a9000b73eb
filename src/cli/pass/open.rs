//! Opening a pass, and answering it unattended.

use std::path::PathBuf;

use serde_json::json;

use super::close::holds;
use crate::cli::findings::Selection;
use crate::cli::flags::{EngineFlags, ThreadFlags};
use crate::cli::{App, Exit};
use crate::config::Config;
use crate::console::Console as _;
use crate::error::{Error, Result};
use crate::finding::Safety;
use crate::forge::PullRequest;
use crate::policy::change::Protection;
use crate::policy::pass::Pass;
use crate::repo::Repo;
use crate::workflow::docket::{Docket, Filter};
use crate::workflow::input::Input;
use crate::workflow::pass;
use crate::workflow::pass::manifest::{Ending, Manifest};
use crate::workflow::pass::verify::Verdict;
use crate::workflow::walk::{Consent, Options};
use crate::{store, text};

#[derive(clap::Args)]
struct Opening {
    /// Review threads saved as JSON; `-` is stdin
    #[arg(long, value_name = "FILE", conflicts_with = "pr")]
    threads: Option<PathBuf>,
    /// Only this thread, even if it was answered before
    #[arg(long, value_name = "THREAD")]
    id: Vec<String>,
    /// Only the threads that the fixer finds this to refer to
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    #[command(flatten)]
    source: ThreadFlags,
}

#[derive(clap::Args)]
pub struct Begin {
    /// The command or preset that picks the threads for --goal
    #[arg(long, value_name = "CMD")]
    fixer: Option<String>,
    #[command(flatten)]
    opening: Opening,
}

#[derive(clap::Args)]
#[command(mut_arg("worktree", |flag| flag.hide(true)), mut_arg("yes", |flag| flag.hide(true)))]
#[command(mut_arg("allow_protected", |flag| flag.hide(true)))]
pub struct Run {
    /// The commit's subject [default: the fixer's]
    #[arg(short, long, value_name = "SUBJECT")]
    message: Option<String>,
    #[command(flatten)]
    opening: Opening,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Opening {
    fn options(
        &self,
        engine: &EngineFlags,
        config: &Config,
        checks_trust: bool,
    ) -> Result<Options> {
        let filter = Filter { ids: self.id.clone(), goal: self.goal.clone(), ..Filter::default() };
        Ok(Options {
            consent: Consent::Given(Safety::Unsafe),
            filter: self.source.narrow(filter, checks_trust),
            within_pass: true,
            ..engine.options(config)?
        })
    }

    fn begin(
        &self,
        app: &App,
        repo: &Repo,
        (engine, config, options): (&EngineFlags, &Config, &Options),
        manifest: Option<&PathBuf>,
    ) -> Result<(Pass, Docket, Vec<usize>)> {
        engine.enter(app, repo, config, options, |walk| {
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
                if request.head_branch != pass.branch {
                    app.ui.warn(&format!(
                        "this is {}, and the pull request's branch is {}",
                        pass.branch, request.head_branch
                    ));
                }
            }
            if Manifest::load(&pass.manifest)
                .is_ok_and(|old| old.is_some_and(|old| !old.threads.is_empty()))
            {
                let file = pass.manifest.display();
                app.ui.warn(&format!(
                    "{file} has replies from before, which count for this pass too"
                ));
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
}

impl Begin {
    pub(super) fn run(&self, app: &App, repo: &Repo, manifest: Option<&PathBuf>) -> Result<()> {
        let (engine, config) = (EngineFlags::with_fixer(self.fixer.clone()), Config::load(repo)?);
        let options =
            self.opening.options(&engine, &config, self.opening.source.names_whom_to_trust())?;
        let (pass, docket, chosen) =
            self.opening.begin(app, repo, (&engine, &config, &options), manifest)?;
        let thread = |&index: &usize| {
            let item = &docket.items[index];
            json!({"id": item.id, "path": item.path_text(), "line": item.line, "title": item.finding.title, "comments": item.finding.why})
        };
        let json = json!({"start": pass.start, "branch": pass.branch, "manifest": pass.manifest.to_string_lossy(), "threads": chosen.iter().map(thread).collect::<Vec<_>>()});
        app.ui.result(&json, || {
            Selection { docket: &docket, indexes: &chosen }.rows(app.ui.width()).collect()
        })?;
        app.ui.hint("make one commit with `git fix publish -s`, reply with `git fix pass answer ID -m REPLY`, then `git fix pass verify`");
        Ok(())
    }
}

impl Run {
    pub(super) fn run(&self, app: &App, repo: &Repo, manifest: Option<&PathBuf>) -> Result<Exit> {
        if self.engine.lifts_protection() {
            return Err(Error::usage(
                "a pass changes no protected path, so it takes no `--allow-protected`",
            ));
        }
        let (opening, config) = (&self.opening, Config::load(repo)?);
        let open = Pass::load(&repo.store)?
            .filter(|_| opening.source.pr.is_none() && opening.threads.is_none());
        let was_open = open.is_some();
        let is_fetched =
            open.as_ref().map_or(opening.source.pr.is_some(), |pass| pass.pull_request.is_some());
        let mut options = opening.options(&self.engine, &config, is_fetched)?;
        let (mut pass, mut docket, mut chosen) = match open {
            Some(pass) => {
                let docket = Docket::load(repo, pass::handed_over(repo)?, &app.ui)?;
                let ids = if opening.id.is_empty() { &pass.threads } else { &opening.id };
                let mut chosen =
                    Filter { ids: ids.clone(), ..options.filter.clone() }.select(&docket)?;
                chosen
                    .retain(|&index| pass.threads.iter().any(|id| **id == *docket.items[index].id));
                (pass, docket, chosen)
            }
            None => opening.begin(app, repo, (&self.engine, &config, &options), manifest)?,
        };
        let by_hand = if was_open { Manifest::load(&pass.manifest)? } else { None };
        let by_hand = by_hand.unwrap_or_default().threads;
        chosen.retain(|&index| by_hand.iter().all(|reply| reply.id != *docket.items[index].id));
        options.crew.protection = Protection::new(
            &[config.protected.clone(), pass.config(repo)?.protected].concat(),
            &[],
        )?;
        let answered = pass.check_commit(repo, &repo.head()?, [], false).and_then(|()| {
            if chosen.is_empty() {
                return Err(Error::refused("no-threads", "there is no thread to answer"));
            }
            self.engine.enter(app, repo, &config, &options, |walk| {
                walk.answer_review(&mut docket, (&mut pass, &chosen), self.message.as_deref())
            })
        });
        if answered.is_err() && !was_open && repo.head()?.commit == Some(pass.start) {
            Pass::close(&repo.store)?;
        }
        let (manifest, outcome) = answered?;
        let (answered_before, manifest) = (by_hand.len(), manifest.with(by_hand));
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
                        text::count(chosen.len() + answered_before, "thread")
                    )
                },
                |reason| format!("blocked: {}", reason.trim_end_matches('.')),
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
