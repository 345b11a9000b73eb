//! The arguments of `lint`, and what it prints.

use owo_colors::OwoColorize as _;
use serde_json::json;

use super::flags::{AbsorbFlags, CommitFlags, FilterFlags, PlaceFlags, TestFlags, WipFlag};
use super::{App, Exit, walked};
use crate::error::Result;
use crate::finding::Safety;
use crate::queue::linter::Linter;
use crate::schedule::Strategy;
use crate::workflow::lint::{self, Committed, Extent, Linted};
use crate::workflow::run::RunOptions;
use crate::workflow::sources::Sources;
use crate::workflow::walk::{Request, WalkOptions};

/// Fix what the linters can, as one tested commit for each rule
///
/// It finds the project's linters, formatters and tests, and takes what this branch introduced since
/// the default branch. It shows a plan and asks once. Then it lints and fixes until nothing changes,
/// runs the tests once, and commits. A fix that breaks a test is left out alone. Uncommitted work is
/// set aside and put back.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  git fix lint\n  git fix lint --all --yes\n  git fix lint --absorb"
)]
#[command(mut_arg("since", |flag| flag.help("Take what was introduced since REF [default: the default branch]")))]
pub struct Args {
    /// Fix everything, also what is older than this branch
    #[arg(long, conflicts_with = "since")]
    all: bool,
    /// Go ahead without asking
    #[arg(short, long)]
    yes: bool,
    /// Take unsafe suggestions too
    #[arg(long = "unsafe")]
    take_unsafe: bool,
    /// Show the plan and the first round's diffs, and change nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// Run this linter [default: the configured sources, or the project's own]
    #[arg(long, value_name = "CMD")]
    from: Vec<String>,
    #[command(flatten)]
    wip: WipFlag,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    test: TestFlags,
    /// With --absorb or --fixup: test `each` rewritten commit, or as a `batch` (default)
    #[arg(long, value_name = "HOW", requires = "absorbing", help_heading = "Testing")]
    strategy: Option<Strategy>,
    #[command(flatten)]
    absorb: AbsorbFlags,
    #[command(flatten)]
    commit: CommitFlags,
    #[command(flatten)]
    place: PlaceFlags,
}

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let repo = &app.repo()?;
        let accepted = if self.take_unsafe { Safety::Unsafe } else { Safety::Safe };
        let linters =
            self.from.iter().map(|it| Linter::new(it, &repo.root, &repo.prefix)).collect();
        let run = self.place.added_to(self.test.added_to(self.commit.options()));
        let strategy = self.strategy.unwrap_or(Strategy::Batch);
        let request = Request {
            sources: Sources { linters, ..Sources::default() },
            walk: WalkOptions {
                accepted,
                strategy,
                absorb: self.absorb.how(),
                ..self.filter.for_walk(repo)?
            },
            run: RunOptions {
                attendance: super::flags::attendance(self.yes),
                wip: self.wip.mode,
                ..run
            },
        };
        let extent = if self.all { Extent::All } else { Extent::Branch };
        if self.dry_run {
            let (dry_run, plan) = lint::dry_run(repo, &app.ui, request, extent)?;
            let text = if plan.commits.is_empty() {
                String::new()
            } else {
                plan.text(dry_run.targets.as_ref()) + "\n"
            };
            return walked::dry_run(app, &dry_run, Some(("plan", json!(plan.commits), text)));
        }
        let Linted { walked, commits } = lint::lint(repo, &app.ui, request, extent)?;
        let row = |Committed { commit, subject, .. }: &Committed| {
            format!("{} {}\n", commit.short().yellow(), crate::text::one_line(subject))
        };
        walked::ended(
            app,
            &walked,
            Some(("commits", json!(commits), commits.iter().map(row).collect())),
        )
    }
}
