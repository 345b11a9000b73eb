//! From what a writer typed to the files that the commit may hold.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::paths::{self, is_plain_folder, locate};
use super::request::{Doubtful, MoreFiles, Request, Version};
use crate::error::{Error, Result};
use crate::ledger::claims::Writer;
use crate::path::RepoPath;
use crate::policy::guard::Rules;
use crate::policy::publish_command::PublishCommand;
use crate::process::os;
use crate::repo::{Oid, Repo, Untracked};
use crate::text;
use crate::workspace::disk;
use crate::workspace::spellings::{self, Spellings};

/// The pathspec magic that still names one file, and whether it starts at the root.
const MAGIC: [(&str, bool); 5] = [
    (":/", true),
    (":(top)", true),
    (":(top,literal)", true),
    (":(literal,top)", true),
    (":(literal)", false),
];

#[derive(Debug, Default)]
pub(super) struct Declared {
    pub paths: BTreeSet<RepoPath>,
    /// Those that are committed as removed, although their name leads to a file.
    pub removed: BTreeSet<RepoPath>,
}

pub(super) struct Declarer<'a> {
    pub repo: &'a Repo,
    /// HEAD's.
    pub tree: Oid,
    pub request: &'a Request,
    pub rules: &'a Rules<'a>,
}

impl Declarer<'_> {
    /// The files that are named or claimed, as git spells them. They are not checked yet.
    pub fn named(&self) -> Result<BTreeSet<RepoPath>> {
        let Self { repo, request, rules, .. } = *self;
        if request.more_files == MoreFiles::AllChanged {
            let refusal =
                Error::usage("-a is refused, since it could sweep in someone else's work");
            return Err(self.offer_files(refusal, &[], Untracked::Excluded));
        }
        let typed = request.paths.iter().map(|word| self.file_for(word));
        let typed = typed.collect::<Result<_>>().map_err(|error| self.explain(error))?;
        let mut named = self.as_tracked(typed)?;
        if request.more_files == MoreFiles::Claimed {
            let claims = rules.claims.of(Some(rules.writer.ok_or_else(Writer::unknown)?));
            let mine = claims.map(|claim| claim.path.clone()).collect();
            super::check_walk(repo, &mine)?;
            named.extend(self.without_scratch(&mine)?);
        }
        Ok(named)
    }

    pub fn check(&self, paths: BTreeSet<RepoPath>) -> Result<Declared> {
        let Self { repo, tree, request, .. } = *self;
        paths::check(repo, tree, &paths, request.doubtful).map_err(|error| self.explain(error))?;
        let (mut has_added, mut unindexed) = (false, Vec::new());
        for (path, staged) in repo.index().entries(&paths)? {
            match (repo.file_entry(tree, &path)?, staged) {
                (None, Some(_)) => has_added = true,
                (Some(_), None) => unindexed.push(path),
                _ => {}
            }
        }
        // What a user stops tracking and ignores is private by now.
        let mut removed = repo.index().ignored(&self.on_disk(&unindexed))?;
        if has_added || !unindexed.is_empty() {
            self.refuse_half_renames(&paths, removed.is_empty())?;
        }
        removed.retain(|_| request.doubtful == Doubtful::Refused);
        // After a rename of letter case, the old name still opens the file.
        let mut spellings = Spellings::default();
        for path in paths.iter().filter(|_| spellings::names_are_folded(repo)) {
            let on_disk = spellings.on_disk(repo, path);
            removed.extend((on_disk != *path && paths.contains(&on_disk)).then(|| path.clone()));
        }
        Ok(Declared { paths, removed })
    }

    fn on_disk<'p>(&self, paths: impl IntoIterator<Item = &'p RepoPath>) -> Vec<&'p RepoPath> {
        paths
            .into_iter()
            .filter(|path| disk::exists(&self.repo.root, path).unwrap_or(false))
            .collect()
    }

    /// The file that has just this name, if there is or was one.
    fn literal_file(&self, word: &Path) -> Option<RepoPath> {
        let Self { repo, tree, .. } = *self;
        repo.locate(word).filter(|path| {
            repo.file(path).symlink_metadata().is_ok()
                || matches!(repo.entry(tree, path), Ok(Some(_)))
        })
    }

    fn file_for(&self, word: &Path) -> Result<RepoPath> {
        let bytes = word.as_os_str().as_encoded_bytes();
        let magic = MAGIC.iter().find_map(|(magic, is_from_root)| {
            Some((os::path(bytes.strip_prefix(magic.as_bytes())?), *is_from_root))
        });
        match magic.filter(|_| self.literal_file(word).is_none()) {
            Some((rest, true)) => locate(self.repo, &self.repo.root.join(rest)),
            Some((rest, false)) => locate(self.repo, rest),
            None => locate(self.repo, word),
        }
    }

    /// Both spellings stay if both were typed, which is how a rename of letter case is committed.
    fn as_tracked(&self, typed: BTreeSet<RepoPath>) -> Result<BTreeSet<RepoPath>> {
        let tracked = spellings::as_tracked(self.repo, self.tree, &typed)?;
        let mut spellings = Spellings::default();
        let spelt = |path| match tracked.get(path) {
            Some(known)
                if !typed.contains(known) || spellings.on_disk(self.repo, path) != *path =>
            {
                known
            }
            _ => path,
        };
        Ok(typed.iter().map(spelt).cloned().collect())
    }

    /// A claimed file that is ignored, or gone again, is no reason to refuse the rest.
    fn without_scratch(&self, claimed: &BTreeSet<RepoPath>) -> Result<BTreeSet<RepoPath>> {
        let Self { repo, tree, request, .. } = *self;
        let (mut kept, mut new) = (BTreeSet::new(), Vec::new());
        for (path, staged) in repo.index().entries(claimed)? {
            if staged.is_some() || repo.file_entry(tree, &path)?.is_some() {
                kept.insert(path);
            } else if disk::metadata(&repo.root, &path)?.is_some() && !is_plain_folder(repo, &path)
            {
                new.push(path);
            }
        }
        let unforced = new.iter().filter(|_| request.doubtful == Doubtful::Refused);
        let ignored = repo.index().ignored(&Vec::from_iter(unforced))?;
        kept.extend(new.into_iter().filter(|path| !ignored.contains(path)));
        Ok(kept)
    }

    /// Half of a rename would leave the commit with two copies of the file, or none.
    fn refuse_half_renames(&self, paths: &BTreeSet<RepoPath>, may_force: bool) -> Result<()> {
        let Self { repo, tree, request, .. } = *self;
        let mut renames = Vec::new();
        for [old, new] in repo.index().staged_renames(tree)? {
            let is_back = request.version != Version::Staged && disk::exists(&repo.root, &old)?;
            renames
                .extend((request.doubtful == Doubtful::Refused && !is_back).then_some([old, new]));
        }
        // Two spellings of one name cannot be checked out, so nothing allows these.
        if spellings::names_are_folded(repo) {
            let staged = repo.index().staged(tree)?;
            let (old, new): (Vec<_>, Vec<_>) = staged.iter().partition(|(_, it)| it.is_none());
            for (old, _) in old {
                let twin = new.iter().find(|(new, _)| spellings::are_twins(repo, old, new));
                renames.extend(twin.map(|(new, _)| [old.clone(), (*new).clone()]));
            }
        }
        renames.retain(|[old, new]| paths.contains(old) != paths.contains(new));
        if renames.is_empty() {
            return Ok(());
        }
        let named = renames.iter().map(|[old, new]| format!("{old} to {new}"));
        let whole =
            Vec::from_iter(BTreeSet::from_iter(paths.iter().chain(renames.iter().flatten())));
        let problem = format!("this is half of the staged rename of {}", text::some_of(named));
        let refusal = Error::input("half-a-rename", problem);
        if let Version::Lines(_) = request.version {
            let staged = PublishCommand::with_flags(&[("message", None), ("staged", None)]);
            return Err(
                refusal.hint(format!("commit the rename first: {}", staged.naming(repo, &whole)))
            );
        }
        let refusal =
            refusal.hint(format!("commit all of it: {}", request.command.naming(repo, &whole)));
        Err(if may_force { refusal.hint("if it is no rename, add `--force`") } else { refusal })
    }

    /// Adds the files that were meant to the refusal of a folder or a glob.
    fn explain(&self, error: Error) -> Error {
        let pathspec = |word: &PathBuf| {
            let magic = self.literal_file(word).map_or("", |_| ":(literal)");
            OsString::from_iter([magic.as_ref(), word.as_os_str()])
        };
        if !paths::is_about_a_pattern(&error) {
            return error;
        }
        let pathspecs = Vec::from_iter(self.request.paths.iter().map(pathspec));
        self.offer_files(error, &pathspecs, Untracked::Included)
    }

    fn offer_files(&self, refusal: Error, pathspecs: &[OsString], untracked: Untracked) -> Error {
        self.hints_for(pathspecs, untracked).into_iter().flatten().fold(refusal, Error::hint)
    }

    fn hints_for(&self, pathspecs: &[OsString], untracked: Untracked) -> Result<Vec<String>> {
        let Self { repo, tree, request, rules } = *self;
        let mut changed = repo.changed_matching(pathspecs, untracked)?;
        if changed.is_empty() {
            return Ok(vec!["no file there has changed".into()]);
        }
        for rename in repo.index().staged_renames(tree)? {
            if rename.iter().any(|path| changed.contains(path)) {
                changed.extend(rename);
            }
        }
        // Naming a file that the user has stopped tracking would commit its contents.
        let staged = repo.index().staged(tree)?;
        let untracking = self.on_disk(changed.iter().filter(|it| staged.get(it) == Some(&None)));
        let (theirs, free): (Vec<_>, Vec<_>) = (changed.iter())
            .filter(|path| !untracking.contains(path))
            .partition(|path| rules.only_claimant(path).is_some());
        let hint = |files: &[&RepoPath], hint: String| (!files.is_empty()).then_some(hint);
        let hints = [
            hint(&free, format!("if these are all yours: {}", request.command.naming(repo, &free))),
            hint(&theirs, format!("another writer has claimed {}", text::some_of(&theirs))),
            hint(
                &untracking,
                format!("`--staged` commits the removal of {}", text::some_of(&untracking)),
            ),
        ];
        Ok(hints.into_iter().flatten().collect())
    }
}
