//! The `git fix publish` that makes the same commit as a refused `git commit`, file by file.

use crate::error::Result;
use crate::hook::Manager;
use crate::policy::publish_command::PublishCommand;
use crate::process::ancestors::WORDS_ARE_EXACT;
use crate::repo::{Files, GitCommit, Repo, Takes};
use crate::workspace::disk;

/// The flags of `git commit` that `publish` lacks, or that name files.
const NOT_REPEATED: [&str; 8] = [
    "all",
    "include",
    "patch",
    "interactive",
    "pathspec-from-file",
    "untracked-files",
    "unified",
    "inter-hunk-context",
];

/// `staged` is what the refused commit would change.
pub(super) fn command(
    repo: &Repo,
    takes: Takes,
    words: &GitCommit,
    staged: &Files,
) -> Result<PublishCommand> {
    let mut flags = words.flags.clone();
    flags.retain(|(name, _)| !NOT_REPEATED.contains(name));
    if !WORDS_ARE_EXACT {
        flags.retain(|(name, value)| value.is_none() || ["fixup", "squash"].contains(name));
    }
    let has_message = ["message", "file", "reuse-message", "fixup", "no-edit"];
    if !super::opens_editor() && flags.iter().all(|(name, _)| !has_message.contains(name)) {
        flags.push(("message", None));
    }
    // Git forgets the hunks that were picked for a commit that fails.
    flags.extend((takes == Takes::IndexAndHunks).then_some(("patch", None)));
    flags.extend(words.runs_elsewhere.then(|| ("repo", Some(repo.root.display().to_string()))));
    let mut command = PublishCommand::with_flags(&flags);
    if matches!(takes, Takes::IndexAndHunks | Takes::Paths) {
        return Ok(command);
    }
    // These take unstaged edits out of the work tree while the guard runs.
    let is_disk_hidden = Manager::of(repo).is_some_and(|manager| manager != Manager::Husky);
    let unstaged = repo.index().unstaged()?;
    for (path, found) in repo.index().entries(staged.keys())? {
        let differs = match found {
            None => disk::exists(&repo.root, &path)?,
            Some(found) => unstaged.contains(&path) || found.flags != Default::default(),
        };
        command
            .staged_only
            .extend((differs || (is_disk_hidden && takes == Takes::Index)).then_some(path));
    }
    Ok(command)
}
