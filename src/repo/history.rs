//! Questions about commits that exist.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::{Entry, Head, Oid, Repo, fields};
use crate::error::Result;
use crate::path::RepoPath;

/// How far back a file's earlier versions and a rewritten fix are looked for.
const VERSION_DEPTH: &str = "-200";
const MESSAGE_DEPTH: &str = "-20000";

/// A blob that a commit replaced.
#[derive(Debug, Clone, Copy)]
pub struct Replaced {
    pub blob: Oid,
    pub at: Timestamp,
}

fn ids(output: &[u8]) -> Result<Vec<Oid>> {
    output.split(|&b| b == b'\n').filter(|line| !line.is_empty()).map(Oid::parse).collect()
}

/// From `--name-status -z` output that has only renames.
fn renames(output: &[u8]) -> Vec<(RepoPath, RepoPath)> {
    let fields = Vec::from_iter(fields(output));
    fields
        .chunks_exact(3)
        .filter_map(|row| RepoPath::new(row[1]).zip(RepoPath::new(row[2])))
        .collect()
}

impl Repo {
    pub fn is_ancestor(&self, commit: Oid, of: &str) -> Result<bool> {
        Ok(self.git(["merge-base", "--is-ancestor", &commit.to_string(), of]).output()?.succeeded())
    }

    /// Whether a ref was moved to `to`, whatever was committed on top since. `to` lies behind
    /// `from` when a walk is rewound.
    pub fn has_moved(&self, from: &Head, to: Oid) -> Result<bool> {
        let stayed_ahead = |old: Oid| -> Result<bool> {
            Ok(self.is_ancestor(to, &old.to_string())? && self.is_ancestor(old, &from.name)?)
        };
        Ok(self.is_ancestor(to, &from.name)? && !from.commit.map_or(Ok(false), stayed_ahead)?)
    }

    /// Those of `commits` that are gone, or that none of `tips` leads to.
    pub fn not_reached(&self, commits: &HashSet<Oid>, tips: &[Oid]) -> Result<HashSet<Oid>> {
        let (present, mut lost): (HashSet<Oid>, HashSet<Oid>) =
            commits.iter().partition(|&&id| self.has(id));
        if !present.is_empty() {
            let wanted = present.iter().map(|id| format!("{id}\n"));
            let input: String = wanted.chain(tips.iter().map(|tip| format!("^{tip}\n"))).collect();
            let output = self.git(["rev-list", "--stdin"]).input(input).run()?;
            lost.extend(ids(&output)?.into_iter().filter(|id| present.contains(id)));
        }
        Ok(lost)
    }

    /// The commits after `base` up to `tip`, oldest first.
    pub fn commits_between(&self, base: Oid, tip: Oid) -> Result<Vec<Oid>> {
        ids(&self
            .git(["rev-list", "--reverse", "--topo-order", &format!("{base}..{tip}")])
            .run()?)
    }

    /// Whether a ref in this folder, such as `refs/tags`, leads to the commit.
    pub(super) fn is_reached_from(&self, folder: &str, commit: Oid) -> Result<bool> {
        let list =
            self.git(["for-each-ref", "--count=1", "--contains", &commit.to_string(), folder]);
        Ok(!list.run()?.is_empty())
    }

    pub fn merge_base(&self, a: Oid, b: Oid) -> Result<Option<Oid>> {
        let output = self.git(["merge-base", &a.to_string(), &b.to_string()]).output()?;
        output.succeeded().then(|| Oid::parse(&output.stdout)).transpose()
    }

    pub fn is_shallow(&self) -> bool {
        self.common_dir.join("shallow").exists()
    }

    /// For each file of the work tree that has been renamed since `commit`, its name there.
    pub fn renames_since(&self, commit: Oid) -> Result<HashMap<RepoPath, RepoPath>> {
        let diff = self.git(["diff-index", "-z", "-M", "--diff-filter=R", "--name-status"]);
        let output = diff.args([&commit.to_string(), "--"]).run()?;
        Ok(renames(&output).into_iter().map(|(old, new)| (new, old)).collect())
    }

    /// The old and the new name of each file that was renamed in the recent history of `tip`, oldest first.
    pub fn recent_renames(&self, tip: Oid) -> Result<Vec<(RepoPath, RepoPath)>> {
        let list = self.git([
            "rev-list",
            VERSION_DEPTH,
            "--first-parent",
            "--reverse",
            &tip.to_string(),
            "--",
        ]);
        let diff = self.git([
            "diff-tree",
            "--stdin",
            "-r",
            "-z",
            "-M",
            "--diff-filter=R",
            "--name-status",
        ]);
        let diff = diff.args(["--diff-merges=first-parent", "--no-commit-id"]);
        Ok(renames(&diff.input(list.run()?).run()?))
    }

    /// The newest commits on top of this one that a branch or a reflog leads to.
    pub fn descendants(&self, commit: Oid) -> Result<Vec<Oid>> {
        if !self.has(commit) {
            return Ok(Vec::new());
        }
        let list = self.git([
            "rev-list",
            VERSION_DEPTH,
            "--ancestry-path",
            "--branches",
            "--remotes",
            "--reflog",
        ]);
        ids(&list.args([&format!("^{commit}"), "--"]).run()?)
    }

    /// Recent commits up to `tip` whose message holds `needle`, newest first, with their times and
    /// messages.
    pub fn commits_mentioning(
        &self,
        tip: Oid,
        needle: &str,
    ) -> Result<Vec<(Oid, Timestamp, String)>> {
        let log = self.git(["log", "-z", "--no-show-signature", "--encoding=UTF-8"]);
        let log = log.args(["--format=%H %ct %B", MESSAGE_DEPTH]);
        let output = log.args(["-F", &format!("--grep={needle}"), &tip.to_string(), "--"]).run()?;
        let rows = fields(&output).map(String::from_utf8_lossy).filter_map(|row| {
            let mut words = row.splitn(3, ' ');
            let id = Oid::parse(words.next()?).ok()?;
            let time = Timestamp::from_second(words.next()?.parse().ok()?).ok()?;
            Some((id, time, words.next()?.to_owned()))
        });
        Ok(rows.collect())
    }

    /// What `git revert` has taken back from `first` up to `tip`, and has not brought back.
    pub fn reverted_between(&self, first: Oid, tip: Oid) -> Result<HashSet<Oid>> {
        const SAYS: &str = "This reverts commit ";
        let log = self.git(["log", "-z", "--topo-order", "--no-show-signature", "--format=%H %B"]);
        let output = log
            .args(["-F", "--grep", SAYS, &tip.to_string(), "--not", &format!("{first}^@"), "--"])
            .run()?;
        let mut reverted = HashSet::new();
        for row in fields(&output).map(String::from_utf8_lossy) {
            let id = |text: &str| Oid::parse(text.split([' ', '.', ',']).next()?).ok();
            if id(&row).is_none_or(|own| reverted.contains(&own)) {
                continue;
            }
            for said in row.split(SAYS).skip(1) {
                reverted.extend(id(said));
                // Reverting a merge takes back all that it brought in.
                let mainline = said.split_once("changes made to ").and_then(|(_, rest)| id(rest));
                let both = mainline.zip(id(said));
                if let Some((mainline, merge)) = both.filter(|&(a, b)| self.has(a) && self.has(b)) {
                    reverted.extend(self.commits_between(mainline, merge)?);
                }
            }
        }
        Ok(reverted)
    }

    /// Each file's earlier versions in the recent history of `tip`, newest first.
    pub fn earlier_versions(&self, tip: Oid) -> Result<HashMap<RepoPath, Vec<Replaced>>> {
        let commits = self
            .git(["rev-list", VERSION_DEPTH, "--first-parent", &tip.to_string(), "--"])
            .run()?;
        let diff =
            self.git(["diff-tree", "--stdin", "-r", "-z", "--no-renames", "--diff-filter=M"]);
        let output =
            diff.args(["--diff-merges=first-parent", "--format=%ct"]).input(commits).run()?;
        let mut versions: HashMap<_, Vec<_>> = HashMap::new();
        let mut at = Timestamp::UNIX_EPOCH;
        let mut fields = fields(&output);
        while let Some(field) = fields.next() {
            let field = String::from_utf8_lossy(field);
            let Some(change) = field.trim_start().strip_prefix(':') else {
                at = field
                    .trim()
                    .parse()
                    .ok()
                    .and_then(|s| Timestamp::from_second(s).ok())
                    .unwrap_or(at);
                continue;
            };
            let words: Vec<_> = change.split(' ').map(str::as_bytes).collect();
            let old = words.get(2).and_then(|id| Entry::parse(words[0], id));
            if let (Some(path), Some(old)) = (fields.next().and_then(RepoPath::new), old) {
                versions.entry(path).or_default().push(Replaced { blob: old.id, at });
            }
        }
        Ok(versions)
    }

    /// The last commit that touched any of `paths`, and what it did to them.
    pub fn last_change(&self, paths: &[&RepoPath]) -> Result<Option<(Oid, String)>> {
        let log = self.git([
            "log",
            "-1",
            "-p",
            "--no-color",
            "--no-ext-diff",
            "--no-show-signature",
            "--format=%H",
            "--",
        ]);
        let output = String::from_utf8_lossy(
            &log.args(paths.iter().map(|path| super::literal(path))).output()?.stdout,
        )
        .into_owned();
        output
            .split_once('\n')
            .map(|(id, patch)| Ok((Oid::parse(id)?, patch.trim().into())))
            .transpose()
    }

    /// A commit's change as a patch.
    pub fn patch_of(&self, commit: Oid) -> Result<String> {
        let diff =
            self.git(["diff-tree", "-p", "--root", "--no-commit-id", &commit.to_string()]).run()?;
        Ok(String::from_utf8_lossy(&diff).into_owned())
    }
}
