//! `git fix init`: saving what a first run would find as the project's configuration.

use serde_json::json;

use super::{App, Exit};
use crate::config::{self, FILE_NAME};
use crate::console::Console as _;
use crate::error::{Context as _, Error, Result};
use crate::project::Project;
use crate::{store, text};

/// Write a configuration for this project
///
/// It finds the installed linter and the test command, runs neither, and writes them to
/// .git-fix.yaml, unless that exists. The file's JSON schema, for editors, goes into the git dir.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git fix init && git fix walk")]
pub struct Args {
    /// Print the file and write nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
}

/// From the root of a primary checkout.
const SCHEMA: &str = ".git/fix/config.schema.json";

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let repo = app.repo_to_read()?;
        let project = Project::detect(&repo)?;
        let yaml = project.to_yaml(SCHEMA);
        if !self.dry_run {
            // Also in a clone whose configuration a teammate wrote.
            store::write(
                &repo.store.shared.join("config.schema.json"),
                config::schema().as_bytes(),
            )?;
            create(&repo.root.join(FILE_NAME), &yaml)?;
        }
        let json = json!({"file": FILE_NAME, "written": !self.dry_run, "sources": project.sources, "gates": project.gates});
        app.ui.result(&json, || text::printable(&yaml))?;
        if self.dry_run {
            return Ok(Exit::Done);
        }
        app.ui.note(&format!("\nwrote {FILE_NAME}"));
        if !project.dir.as_os_str().is_empty() {
            app.ui.hint("that has only this folder's tools; at the root, `git fix init --dry-run` prints those of every project");
        }
        project.missing.iter().for_each(|install| app.ui.hint(&format!("get a linter: {install}")));
        app.ui.hint(match (project.sources.is_empty(), project.gates.is_empty()) {
            (false, false) => "next: git fix walk, or all at once: git fix lint",
            (false, true) => "put your test command under `gates:`, then run `git fix walk`",
            (true, false) => "put your linter under `sources:` and run `git fix walk`, or run `git fix walk REPORT`",
            (true, true) => "put your linter under `sources:` and your test command under `gates:`, then run `git fix walk`",
        });
        Ok(Exit::Done)
    }
}

fn create(file: &std::path::Path, text: &str) -> Result<()> {
    match std::fs::File::create_new(file) {
        Err(cause) if cause.kind() == std::io::ErrorKind::AlreadyExists => Err(Error::refused(
            "config-exists",
            format!("{FILE_NAME} exists already, and is left as it is"),
        )
        .hint("`git fix init --dry-run` prints what would be written")),
        made => made
            .and_then(|mut made| std::io::Write::write_all(&mut made, text.as_bytes()))
            .cannot("write", FILE_NAME),
    }
}
