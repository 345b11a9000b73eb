//! The user's own edit as a proposal: one that is in the work tree already, or one that they make in
//! git's editor.

use std::collections::BTreeSet;
use std::ffi::OsString;

use crate::console::Event;
use crate::engine::Pipeline;
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::process::Exec;
use crate::rejection::Stop;
use crate::text;
use crate::workspace::Changes;

/// The uncommitted edits of these files, which the run has set aside. They go back as work unless
/// the workspace is told to release them.
pub fn uncommitted_edit(
    pipeline: &mut Pipeline<'_>,
    files: &BTreeSet<RepoPath>,
) -> Result<Changes> {
    pipeline
        .workspace
        .propose_work(files)
        .or_else(|stop| Err(Error::refused("cannot-fix", text::one_line(&stop.rejection()?.note))))
}

pub struct Edited {
    /// From HEAD. They stay laid out until they are submitted or rejected.
    pub changes: Changes,
    /// The editor failed, which is how a user cancels.
    pub is_cancelled: bool,
}

/// Opens the first of `files` at `line`, with `laid` in the work tree. An edit to any of them counts.
pub fn edit(
    pipeline: &mut Pipeline<'_>,
    laid: &Changes,
    files: &[RepoPath],
    line: Option<u32>,
) -> Result<Edited, Stop> {
    for path in files {
        pipeline.text(laid, path)?;
    }
    let (repo, console) = (pipeline.workspace.repo, pipeline.workspace.console);
    let mut is_cancelled = false;
    let changes = pipeline.workspace.capture_edit(laid, files, || {
        let (Some(first), editor) = (files.first(), repo.editor()?) else { return Ok(()) };
        console.tell(Event::Idle);
        let arguments = editor_arguments(&editor, repo.file(first).into_os_string(), line);
        is_cancelled = !Exec::shell(&editor).args(arguments).dir(&repo.root).attached()?;
        Ok(())
    })?;
    Ok(Edited { changes, is_cancelled })
}

/// Most editors take `+LINE`; the others have a way of their own.
fn editor_arguments(editor: &str, mut file: OsString, line: Option<u32>) -> Vec<OsString> {
    let Some(line) = line else { return vec![file] };
    let is = |names: &[&str]| editor.split([' ', '/', '"', '\'']).any(|word| names.contains(&word));
    let takes_goto = is(&["code", "code-insiders", "codium", "cursor", "windsurf"]);
    if takes_goto || is(&["subl", "zed", "hx"]) {
        file.push(format!(":{line}"));
        return takes_goto.then(|| "--goto".into()).into_iter().chain([file]).collect();
    }
    if is(&["idea", "pycharm", "webstorm", "goland", "rustrover", "kate", "mate"]) {
        return vec!["--line".into(), line.to_string().into(), file];
    }
    vec![format!("+{line}").into(), file]
}
