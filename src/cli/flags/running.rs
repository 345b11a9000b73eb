//! The flags that say how fixes are made, tested and committed.

use clap::Args;

use crate::agent::AgentOptions;
use crate::config::WipMode;
use crate::console::Attendance;
use crate::engine::{CacheUse, CoverageProbe, HookUse, Placement, Testing};
use crate::error::Result;
use crate::ledger::costs::Usd;
use crate::workflow::absorb::Absorb;
use crate::workflow::run::RunOptions;
use crate::workspace::CheckoutKind;

#[derive(Args, Default)]
pub struct WipFlag {
    /// Your work: `stash` (default), `isolate`, `keep`, `refuse`
    #[arg(id = "wip", long, value_name = "MODE", help_heading = None::<&str>)]
    pub mode: Option<WipMode>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Testing")]
pub struct TestFlags {
    /// Test with CMD, in place of the configured gates
    #[arg(long, value_name = "CMD")]
    test: Vec<String>,
    /// Run no gates; the commits say that they are untested
    #[arg(long)]
    no_test: bool,
    /// Run the gates even on a tree that passed earlier in this run
    #[arg(long)]
    no_cache: bool,
    /// Break each file once; fixes in one that no gate notices say that they are untested
    #[arg(long, conflicts_with = "no_test")]
    check_reach: bool,
}

impl TestFlags {
    pub fn added_to(&self, options: RunOptions) -> RunOptions {
        RunOptions {
            tests: self.test.clone(),
            testing: if self.no_test { Testing::Off } else { Testing::Required },
            cache: if self.no_cache { CacheUse::Off } else { CacheUse::On },
            coverage: if self.check_reach { CoverageProbe::EachFile } else { CoverageProbe::None },
            ..options
        }
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Committing")]
pub struct CommitFlags {
    /// Skip the repository's hooks; this is logged
    #[arg(long, alias = "no-verify")]
    no_hooks: bool,
    /// Commit in the primary checkout despite guard.require-worktree; this is logged
    #[arg(long)]
    allow_out_of_tree: bool,
}

impl CommitFlags {
    pub fn options(&self) -> RunOptions {
        RunOptions {
            hooks: if self.no_hooks { HookUse::Skip } else { HookUse::Run },
            placement: if self.allow_out_of_tree {
                Placement::Overridden
            } else {
                Placement::Enforced
            },
            ..RunOptions::default()
        }
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Agents")]
pub struct AgentFlags {
    /// What edits: a command, claude, codex, gemini or aider
    #[arg(long, value_name = "CMD")]
    fixer: Option<String>,
    /// A command or preset that must approve each tested diff but a linter's
    #[arg(long, value_name = "CMD")]
    judge: Vec<String>,
    /// The judges that the configuration lists under this name
    #[arg(long, value_name = "NAME")]
    panel: Option<String>,
    /// How often the fixer may try, from 1 to 5 [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=5))]
    attempts: Option<u8>,
    /// Let the fixer change these files too
    #[arg(long, value_name = "GLOB")]
    allow: Vec<String>,
    /// Let fixes change these protected files; this is logged
    #[arg(long, value_name = "GLOB")]
    allow_protected: Vec<String>,
    /// Let fixes change the existing tests in these files; this is logged
    #[arg(long, value_name = "GLOB")]
    allow_test_edits: Vec<String>,
    /// Start no more fixers or judges once they have cost this many dollars
    #[arg(long, value_name = "USD", value_parser = budget)]
    budget: Option<Usd>,
}

fn budget(text: &str) -> Result<Usd, &'static str> {
    let amount: Usd = text.parse()?;
    if amount == Usd::default() { Err("it must be more than 0") } else { Ok(amount) }
}

/// What every command that tests and commits fixes takes.
#[derive(Args, Default)]
pub struct EngineFlags {
    /// Go ahead without asking
    #[arg(short, long, help_heading = None::<&str>)]
    pub yes: bool,
    #[command(flatten)]
    wip: WipFlag,
    #[command(flatten)]
    test: TestFlags,
    #[command(flatten)]
    agents: AgentFlags,
    #[command(flatten)]
    commit: CommitFlags,
    #[command(flatten)]
    pub place: PlaceFlags,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Committing")]
pub struct PlaceFlags {
    /// Work on this branch, creating it if needed
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Work in a linked worktree on a fix/... branch, and leave this checkout untouched
    #[arg(long)]
    pub worktree: bool,
}

impl PlaceFlags {
    pub fn added_to(&self, options: RunOptions) -> RunOptions {
        let checkout = if self.worktree { CheckoutKind::OwnWorktree } else { CheckoutKind::Users };
        RunOptions { branch: self.branch.clone(), checkout, ..options }
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Committing")]
#[group(id = "absorbing", multiple = false)]
pub struct AbsorbFlags {
    /// Rewrite the branch, so that each fix is part of the commit that caused its finding
    #[arg(long)]
    absorb: bool,
    /// Make fixup! commits for those commits, and rewrite nothing
    #[arg(long)]
    fixup: bool,
}

impl AbsorbFlags {
    pub fn how(&self) -> Option<Absorb> {
        self.absorb.then_some(Absorb::Rewrite).or(self.fixup.then_some(Absorb::Fixup))
    }
}

pub fn attendance(yes: bool) -> Attendance {
    if yes { Attendance::Unattended } else { Attendance::Attended }
}

impl EngineFlags {
    pub fn options(&self) -> RunOptions {
        let agents = &self.agents;
        RunOptions {
            attendance: attendance(self.yes),
            wip: self.wip.mode,
            agents: AgentOptions {
                fixer: agents.fixer.clone(),
                judges: agents.judge.clone(),
                panel: agents.panel.clone(),
                attempts: agents.attempts.map(usize::from),
                allow: agents.allow.clone(),
                allow_protected: agents.allow_protected.clone(),
                allow_test_edits: agents.allow_test_edits.clone(),
                budget: agents.budget,
            },
            ..self.place.added_to(self.test.added_to(self.commit.options()))
        }
    }
}
