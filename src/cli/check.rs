//! `git fix check`: exit code 1 while a critical finding is open on this branch, or with `--since` any
//! that the branch introduced.

use owo_colors::OwoColorize as _;

use super::findings::Selection;
use super::flags::ListingFlags;
use super::{App, Exit, annotations};
use crate::console::Console as _;
use crate::error::Result;
use crate::finding::Severity;
use crate::queue::Filter;
use crate::text;

/// Fail while a critical finding is open, or a new one
///
/// With --since, a linter also runs on the merge base, so this is a ratchet for CI that needs no
/// baseline file. Under GitHub Actions the new findings are printed as annotations too.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  git fix check --since origin/main --from 'ruff check --output-format json .'"
)]
#[command(mut_arg("severity", |flag| flag.help("Fail from this severity on [default: critical, or with --since any]")))]
pub struct Args {
    #[command(flatten)]
    findings: ListingFlags,
}

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let (queue, filter) = self.findings.load(app, &app.repo_to_read()?)?;
        if let Some(source) = queue.sources.first().filter(|_| !self.findings.names_a_source()) {
            app.ui.note(&format!("checking {}", source.origin.name));
        }
        let is_ratchet = self.findings.filter.since.is_some();
        let least = self.findings.filter.severity.unwrap_or(Severity::Critical);
        let mut open = Filter { takes_answered: true, ..filter }.select(&queue)?;
        open.retain(|&index| {
            let item = &queue.items[index];
            item.state.status.is_open() && (is_ratchet || item.finding.severity >= least)
        });
        let shown = &open[..open.len().min(self.findings.filter.limit.unwrap_or(usize::MAX))];
        let (shown, noun) = (
            Selection { queue: &queue, indexes: shown },
            match least {
                _ if is_ratchet => "new finding".into(),
                Severity::Critical => "critical finding".into(),
                least => format!("{least} or graver finding"),
            },
        );
        app.ui.result(&shown.listing(), || match open.len() {
            0 => format!("no {noun} is open\n"),
            count => {
                let (count, still) =
                    (text::count(count, &noun), if is_ratchet { "" } else { " still" });
                format!(
                    "{}{still} open:\n{}",
                    count.red().bold(),
                    String::from_iter(shown.rows(app.ui.width()).map(annotations::defused))
                )
            }
        })?;
        if is_ratchet {
            annotations::print(app, shown)?;
        }
        Ok(if open.is_empty() { Exit::Done } else { Exit::No })
    }
}
