//! Checking a pass from the facts alone, whoever made it.

use std::collections::HashSet;

use serde::Serialize;

use super::manifest::{Ending, Manifest};
use crate::config::PassConfig;
use crate::error::Result;
use crate::policy::change::{FileChange, Protection};
use crate::policy::pass::Pass;
use crate::repo::{Mode, Oid, Repo};
use crate::text::{self, pattern};

pub const MAX_REPLY_UNITS: usize = 1000;

#[derive(Debug, Serialize)]
pub struct Violation {
    pub code: &'static str,
    pub message: String,
    pub remedy: String,
}

#[derive(Debug, Default, Serialize)]
pub struct PassCheck {
    pub violations: Vec<Violation>,
    pub warnings: Vec<String>,
    /// The pass's one commit.
    pub commit: Option<Oid>,
    pub manifest: Option<Manifest>,
}

/// What is wrong with a subject, if anything is.
pub fn subject_fault(subject: &str, rules: &PassConfig) -> Option<String> {
    let (length, limit) = (subject.chars().count(), rules.max_subject.unwrap_or(50));
    if rules.conventional != Some(false)
        && !pattern(r"^[a-z]+(?:\([^()]+\))?!?: \S").is_match(subject)
    {
        return Some(format!(
            "the subject '{subject}' is not conventional, as in 'fix: close the file'"
        ));
    }
    (length > limit).then(|| format!("the subject has {length} characters, and may have {limit}"))
}

impl PassCheck {
    fn refuse(
        &mut self,
        code: &'static str,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) {
        self.violations.push(Violation { code, message: message.into(), remedy: remedy.into() });
    }

    /// The pass as it stands in this checkout.
    pub fn of_checkout(repo: &Repo, pass: &Pass) -> Result<Self> {
        let (head, manifest) = (repo.head()?, Manifest::load(&pass.manifest));
        let mut check = Self::of_commit(repo, pass, head.commit.unwrap_or(pass.start), manifest)?;
        if head.branch() != Some(&pass.branch) {
            check.refuse(
                "wrong-branch",
                format!("{} is checked out, and not {}", head.label(), pass.branch),
                format!("git switch {}", text::shell_word(&pass.branch)),
            );
        }
        let manifest = repo.locate(&pass.manifest);
        let status = repo.status()?;
        let dirty: Vec<_> = status
            .paths()
            .filter(|path| {
                Some(*path) != manifest.as_ref()
                    && !(pass.excused.contains(path) && status.untracked.contains(path))
            })
            .collect();
        if !dirty.is_empty() {
            check.refuse(
                "dirty-tree",
                format!("there are uncommitted changes in {}", text::some_of(dirty)),
                "add them with `git fix publish --amend --no-edit -- FILE...`, or take them back",
            );
        }
        Ok(check)
    }

    /// All that does not depend on a checkout. A manifest that cannot be read is a violation.
    pub fn of_commit(
        repo: &Repo,
        pass: &Pass,
        tip: Oid,
        manifest: Result<Option<Manifest>>,
    ) -> Result<Self> {
        let unreadable = manifest.as_ref().err().cloned();
        let (mut check, start) = (Self::default(), pass.start.short());
        let redo =
            format!("git reset --soft {start}, then `git fix publish -s -m SUBJECT -- FILE...`");
        let is_rewritten = !repo.is_ancestor(pass.start, &tip.to_string())?;
        let commits =
            if is_rewritten { Vec::new() } else { repo.commits_between(pass.start, tip)? };
        let manifest = manifest.ok().flatten().map(|manifest| manifest.given(tip != pass.start));
        let status = manifest.as_ref().map_or(Ending::Done, |manifest| manifest.status);
        if is_rewritten {
            // A soft reset would stage the reversal of whatever the branch has lost.
            let (branch, tip) = (text::shell_word(&pass.branch), tip.short());
            check.refuse(
                "rewritten",
                format!("the branch no longer contains {start}, where the pass began"),
                format!("git switch -C {branch} {start} && git cherry-pick {tip}"),
            );
        } else {
            check.check_count(status, commits.len(), &redo);
        }
        for &commit in &commits {
            check.check_commit(repo, pass, commit, &redo)?;
        }
        match &manifest {
            Some(manifest) => check.check_manifest(repo, pass, manifest)?,
            None if let Some(error) = unreadable => check.refuse(
                "bad-manifest",
                error.message,
                r#"write it as {"status": "done", "threads": [{"id": "...", "reply": "..."}]}"#,
            ),
            None if pass.threads.is_empty() => {}
            None => check.refuse(
                "no-manifest",
                format!("there is no manifest at {}", pass.manifest.display()),
                "git fix pass answer ID -m REPLY, or git fix pass block -m REASON",
            ),
        }
        Ok(Self { commit: commits.last().copied(), manifest, ..check })
    }

    fn check_count(&mut self, status: Ending, commits: usize, redo: &str) {
        let count = text::count(commits, "new commit");
        match (status, commits) {
            (Ending::Done, 0) => self.refuse(
                "no-commit",
                "there is no new commit",
                "commit with `git fix publish -s -m SUBJECT -- FILE...`, or give the status `answered`",
            ),
            (Ending::Done, 1) | (_, 0) => {}
            (Ending::Done, _) => self.refuse("many-commits", format!("there are {count}, and a pass is one"), redo),
            _ => self.refuse(
                "unexpected-commit",
                format!("the status says that no code changed, and the branch has {count}"),
                "give the status `done`, or drop the commit",
            ),
        }
    }

    fn check_commit(&mut self, repo: &Repo, pass: &Pass, id: Oid, redo: &str) -> Result<()> {
        let (commit, config) = (repo.commit(id)?, pass.config(repo)?);
        let (base, protection) =
            (repo.tree_of(commit.parents.first().copied())?, Protection::new(&config.protected)?);
        if commit.parents.len() > 1 {
            self.refuse("merge-commit", format!("{} is a merge", id.short()), redo);
        }
        if commit.tree == base {
            self.refuse(
                "empty-commit",
                format!("{} changes nothing", id.short()),
                "drop it, and give the status `answered`",
            );
        }
        // Without rename detection, both sides of a rename are seen.
        for (path, new) in repo.changes(base, commit.tree)? {
            let old = repo.file_entry(base, &path)?;
            let bytes = |entry: Option<crate::repo::Entry>| {
                entry
                    .filter(|entry| entry.mode != Mode::Gitlink)
                    .map(|entry| repo.blob(entry.id))
                    .transpose()
            };
            let (old_bytes, new_bytes) = (bytes(old)?, bytes(new)?);
            let is_new_symlink = new.is_some_and(|new| new.mode == Mode::Symlink);
            let remedy = format!(
                "take that out of {path}, then `git fix publish --amend --no-edit -- {}`",
                text::shell_word(&path.lossy())
            );
            for breach in (FileChange {
                path: &path,
                old: old_bytes.as_deref(),
                new: new_bytes.as_deref(),
                is_new_symlink,
            })
            .breaches(&protection)
            {
                self.refuse("forbidden-change", breach.note, &remedy);
            }
            if Some(&path) == repo.locate(&pass.manifest).as_ref() {
                self.refuse(
                    "manifest-committed",
                    format!("the manifest {path} is in {}", id.short()),
                    redo,
                );
            }
        }
        if let Some(fault) = subject_fault(&repo.subject(&commit)?, &config.pass) {
            self.refuse("bad-subject", fault, "git fix publish --amend -s -m 'fix: ...'");
        }
        let message = String::from_utf8_lossy(&commit.message);
        let trailers = message.trim_end().rsplit_once("\n\n").map_or("", |(_, last)| last);
        if config.pass.signoff != Some(false)
            && !trailers.lines().any(|line| line.starts_with("Signed-off-by: "))
        {
            self.refuse(
                "no-signoff",
                format!("{} is not signed off", id.short()),
                "git fix publish --amend --no-edit -s",
            );
        }
        Ok(())
    }

    fn check_manifest(&mut self, repo: &Repo, pass: &Pass, manifest: &Manifest) -> Result<()> {
        let is_blocked = manifest.status == Ending::Blocked;
        if is_blocked && manifest.reason.as_ref().is_none_or(|reason| reason.trim().is_empty()) {
            self.refuse(
                "no-reason",
                "a blocked pass needs a reason",
                "git fix pass block -m REASON",
            );
        }
        if is_blocked && !manifest.threads.is_empty() {
            self.refuse(
                "blocked-with-threads",
                "a blocked pass answers no thread",
                "git fix pass block -m REASON",
            );
        }
        if !is_blocked
            && manifest.threads.is_empty()
            && !(pass.threads.is_empty() && manifest.status == Ending::Done)
        {
            self.refuse("no-threads", "no thread is answered", "git fix pass answer ID -m REPLY");
        }
        let mut seen = HashSet::new();
        for thread in &manifest.threads {
            let (id, units) = (&thread.id, thread.reply.encode_utf16().count());
            if !pass.threads.contains(id) {
                self.refuse(
                    "unknown-thread",
                    format!("'{id}' is not a thread that was handed over"),
                    format!("use one of {}", text::some_of(&pass.threads)),
                );
            }
            if !seen.insert(id) {
                self.refuse(
                    "repeated-thread",
                    format!("'{id}' is answered more than once"),
                    "keep one reply",
                );
            }
            if thread.reply.trim().is_empty() || units > MAX_REPLY_UNITS {
                let needed = format!("needs 1 to {MAX_REPLY_UNITS}");
                self.refuse(
                    "bad-reply",
                    format!("the reply to '{id}' has {units} UTF-16 units, and {needed}"),
                    format!("git fix pass answer {} -m REPLY", text::shell_word(id)),
                );
            }
            self.warnings.extend(
                super::style::faults(repo, &thread.reply)?
                    .into_iter()
                    .map(|fault| format!("the reply to '{id}' {fault}")),
            );
        }
        Ok(())
    }
}
