//! Arguments, prompts, progress, colour and JSON. The only code that prints.
//!
//! Each command has a file, which turns its arguments into a request to `workflow` and prints the
//! answer. No rule is decided here.

mod annotations;
mod apply;
mod bug;
mod check;
mod claim;
mod decide;
mod demo;
mod export;
mod findings;
mod flags;
mod guard_state;
mod help;
mod hook;
mod init;
mod lint;
mod list;
mod log;
mod manual;
mod one;
mod pass;
mod publish;
mod recover;
mod render;
mod setup;
mod show;
mod status;
mod step;
mod stepped;
mod summary;
mod terminal;
mod undo;
mod walk;
mod walked;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgMatches, Args as _, ColorChoice, FromArgMatches as _, Parser, Subcommand};

use crate::error::{Error, Result};
use crate::queue::Decision;
use crate::repo::Repo;
use terminal::Terminal;

/// Turn findings into tested, scoped commits
///
/// Linters, reviewers and coding agents produce findings. git fix applies one fix at a time, runs
/// the tests, and commits it or rolls it back alone. Uncommitted work is set aside and put back, and
/// never enters a commit. With no command, it shows the status and the next useful command.
///
/// A gate is a command that must not get worse, such as the tests. A fixer is a command that makes
/// an edit, and a judge one that reviews it. A writer is a person or an agent at work in a checkout.
#[derive(Parser)]
#[command(
    after_help = "Example:\n  git fix demo\n  git fix lint\n  git fix walk\n  git fix publish -m 'Close the file' -- src/labels.py"
)]
#[command(name = "git-fix", bin_name = "git fix", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    /// Print the result as one JSON object
    #[arg(long, global = true, help_heading = "Common options")]
    json: bool,
    /// When to use colour [default: as color.ui says]
    #[arg(long, global = true, value_name = "WHEN", help_heading = "Common options")]
    color: Option<ColorChoice>,
    /// Work on the repository at DIR; file paths then start at its root
    #[arg(long, global = true, value_name = "DIR", help_heading = "Common options")]
    repo: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    Lint(Box<lint::Args>),
    Walk(Box<walk::Args>),
    Apply(Box<apply::Args>),
    List(list::Args),
    Show(show::Args),
    /// Close a finding without fixing it
    ///
    /// A critical finding is skipped only with a reason.
    #[command(
        after_help = "Example:\n  git fix skip SEC-001 -m 'false positive: the value is a constant'"
    )]
    Skip(decide::Args),
    /// Put a finding off until a later walk
    #[command(after_help = "Example:\n  git fix defer SEC-001 -m 'after the release'")]
    Defer(decide::Args),
    /// Make a finding pending again
    #[command(after_help = "Example:\n  git fix reopen SEC-001")]
    Reopen(decide::Args),
    Check(check::Args),
    Log(log::Args),
    Summary(summary::Args),
    One(Box<one::Args>),
    Bug(Box<bug::Args>),
    Pass(Box<pass::Args>),
    Publish(Box<publish::Args>),
    Claim(claim::Args),
    Hook(hook::Args),
    /// Show what is running, what is held and what is open
    #[command(after_help = "Example:\n  git fix status")]
    Status,
    /// Put back what an interrupted run left
    #[command(after_help = "Example:\n  git fix recover")]
    Recover,
    Undo(undo::Args),
    Demo(demo::Args),
    Init(init::Args),
    Setup(setup::Args),
}

/// What a command that ran to its end has to say.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done,
    No,
    /// An error that has been printed with the results.
    Code(u8),
}

/// What every command gets.
struct App {
    ui: Terminal,
    dir: Option<PathBuf>,
}

impl App {
    fn repo(&self) -> Result<Repo> {
        let repo = match &self.dir {
            Some(dir) if !dir.is_dir() => {
                return Err(Error::input(
                    "no-repository",
                    format!("there is no folder {}", dir.display()),
                ));
            }
            Some(dir) => Repo::at(dir)?.seen_from_root(),
            None => Repo::discover(Path::new("."))?,
        };
        self.ui.follow_git(&repo.settings);
        Ok(repo)
    }

    /// For a command that only reads.
    fn repo_to_read(&self) -> Result<Repo> {
        let repo = self.repo()?;
        crate::workflow::recover::mention_waiting_work(&repo, &self.ui).map(|()| repo)
    }
}

/// `given` are the arguments of the command itself.
fn run(app: &App, command: Option<Command>, given: &ArgMatches) -> Result<Exit> {
    match command {
        Some(Command::Lint(args)) => args.run(app),
        Some(Command::Walk(args)) => args.run(app, given),
        Some(Command::Apply(args)) => args.run(app),
        Some(Command::List(args)) => args.run(app),
        Some(Command::Show(args)) => args.run(app),
        Some(Command::Skip(args)) => args.run(app, Decision::Skip),
        Some(Command::Defer(args)) => args.run(app, Decision::Defer),
        Some(Command::Reopen(args)) => args.run(app, Decision::Reopen),
        Some(Command::Check(args)) => args.run(app),
        Some(Command::Log(args)) => args.run(app),
        Some(Command::Summary(_)) => summary::Args::run(app),
        Some(Command::One(args)) => args.run(app),
        Some(Command::Bug(args)) => args.run(app),
        Some(Command::Pass(args)) => args.run(app),
        Some(Command::Publish(args)) => args.run(app, given),
        Some(Command::Claim(args)) => args.run(app),
        Some(Command::Hook(args)) => args.run(app),
        Some(Command::Status) | None => status::run(app),
        Some(Command::Recover) => recover::run(app),
        Some(Command::Undo(args)) => args.run(app),
        Some(Command::Demo(args)) => args.run(app),
        Some(Command::Init(args)) => args.run(app),
        Some(Command::Setup(args)) => args.run(app),
    }
}

/// Defining every command's flags would take a tenth of a `publish`. So the commands that run with each
/// commit or edit are first tried alone.
fn parse_alone() -> Option<ArgMatches> {
    let (name, define): (_, fn(_) -> _) = match std::env::args_os().nth(1)?.to_str()? {
        "publish" => ("publish", publish::Args::augment_args),
        "hook" => ("hook", hook::Args::augment_args),
        "claim" => ("claim", claim::Args::augment_args),
        _ => return None,
    };
    let root = Common::augment_args(clap::Command::new("git-fix"));
    root.subcommand(define(clap::Command::new(name))).try_get_matches().ok()
}

pub fn main() -> ExitCode {
    let parse = |given: ArgMatches| Ok((Cli::from_arg_matches(&given)?, given));
    let given = parse_alone().map_or_else(|| help::command_to_parse().try_get_matches(), Ok);
    let (Cli { command, common }, given) = match given.and_then(parse) {
        Ok(parsed) => parsed,
        Err(usage) if usage.use_stderr() && std::env::args_os().any(|arg| arg == "--json") => {
            let said = usage.to_string();
            let problem =
                said.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            return Terminal::new(true, None).fail(&Error::usage(problem)).into();
        }
        Err(usage) => usage.exit(),
    };
    let app = App { ui: Terminal::new(common.json, common.color), dir: common.repo };
    let own = given.subcommand().map_or(&given, |(_, own)| own);
    ExitCode::from(match run(&app, command, own) {
        Ok(Exit::Done) => 0,
        Ok(Exit::No) => 1,
        Ok(Exit::Code(code)) => code,
        Err(error) => app.ui.fail(&error),
    })
}
