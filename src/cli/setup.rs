//! `git fix setup`: installing the manual and the shell completions.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{App, Exit, manual};
use crate::console::Console as _;
use crate::error::{Context as _, Result};
use crate::{store, text};

/// Install the manual and the shell completions
///
/// Afterwards `git fix --help` opens the manual, and bash and fish complete commands, flags and
/// finding ids; zsh needs one line, which is printed. The pages go beside the program, where man
/// looks, and the rest into the user's data folder. No shell's start-up file is changed.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git fix setup")]
pub struct Args {
    /// Put everything under DIR/share, as a package does
    #[arg(long, value_name = "DIR")]
    prefix: Option<PathBuf>,
    /// List the files and write nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
}

/// Man searches `../share/man` from each folder on PATH. `None` if the user may not write there.
fn beside_program() -> Option<PathBuf> {
    let program = which::which("git-fix").ok()?;
    let share = program.parent()?.parent()?.join("share");
    let is_writable =
        crate::process::os::is_writable(share.join("man").ancestors().find(|dir| dir.exists())?);
    is_writable.then_some(share)
}

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let given = self.prefix.as_ref().map(|prefix| prefix.join("share"));
        let data = given.clone().or_else(|| store::user_folder("XDG_DATA_HOME", ".local/share"));
        let data = data.ok_or("HOME is not set").cannot("find", "the user's data folder")?;
        let found_by_man = given.or_else(beside_program);
        let pages = found_by_man.as_ref().unwrap_or(&data);
        let mut files = Vec::new();
        for (path, content) in manual::files() {
            let file = if path.starts_with("man/") { pages } else { &data }.join(path);
            if !self.dry_run {
                store::write(&file, content.as_bytes())?;
            }
            files.push(file.to_string_lossy().into_owned());
        }
        let done = if self.dry_run {
            files.join("\n")
        } else {
            let (pages, data) = (pages.join("man"), data.display());
            let manual = format!("installed the manual in {}", pages.display());
            format!("{manual}\ninstalled completions for bash, zsh and fish in {data}")
        };
        app.ui.result(&json!({"files": files, "written": !self.dry_run}), || {
            text::printable(&done) + "\n"
        })?;
        let word = |dir: &Path| text::shell_word(&dir.to_string_lossy());
        if found_by_man.is_none() {
            app.ui.hint(&format!(
                "if `git fix --help` finds no page: export MANPATH={}:$MANPATH",
                word(&data.join("man"))
            ));
        }
        if self.prefix.is_none() && !self.dry_run {
            app.ui.hint(&format!(
                "for zsh, add before compinit in .zshrc: fpath+=({})",
                word(&data.join("zsh/site-functions"))
            ));
        }
        Ok(Exit::Done)
    }
}
