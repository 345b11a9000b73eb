//! The merge base of a branch and a reference, or the `git fetch` that would bring it.

use crate::error::{Error, Result};
use crate::repo::{Head, Oid, Repo};
use crate::text;

pub(in crate::workflow) fn find(repo: &Repo, reference: &str, branch: &Head) -> Result<Oid> {
    let (other, name) = (repo.resolve(reference)?, text::one_line(reference));
    let problem = match other.zip(branch.commit) {
        None if other.is_some() => "this branch has no commit yet".into(),
        None => format!("there is no commit '{name}' in this clone"),
        Some((other, tip)) => match repo.merge_base(other, tip)? {
            Some(base) => return Ok(base),
            None if repo.is_shallow() => {
                format!("this clone is shallow, and lacks the merge base with {name}")
            }
            None => format!("{name} and {} have no commit in common", branch.label()),
        },
    };
    // `origin/main~1` needs `origin/main`.
    let start = reference.split(['~', '^']).next().unwrap_or(reference);
    let hints = mends(repo, start, repo.resolve(start)?.is_some())?;
    Err(hints.into_iter().fold(Error::input("no-merge-base", problem), Error::hint))
}

/// The full names that a remote's default branch may have: the one that its HEAD names, `main` and `master`.
pub(in crate::workflow) fn default_branches(repo: &Repo) -> Vec<String> {
    let mut remotes = Vec::from_iter(repo.remotes());
    // In a fork, pull requests go to `upstream`.
    remotes.sort_by_key(|&remote| (remote != "upstream", remote != "origin"));
    let names =
        |remote: &&str| ["HEAD", "main", "master"].map(|it| format!("refs/remotes/{remote}/{it}"));
    remotes.iter().flat_map(names).collect()
}

/// The first of those that exists, or else the clone's own.
pub(in crate::workflow) fn default_branch(repo: &Repo) -> Result<String> {
    let own = ["main", "master"].into_iter().chain(repo.settings.get("init.defaultBranch"));
    for name in default_branches(repo).into_iter().chain(own.map(|it| format!("refs/heads/{it}"))) {
        if repo.resolve(&name)?.is_some() {
            return Ok(name.splitn(3, '/').last().unwrap_or_default().into());
        }
    }
    let problem = "there is no default branch to compare with: no remote has a HEAD here, and there \
        is no `main` or `master`";
    Err(Error::input("no-merge-base", problem)
        .hint("name one with `--since REF`, or fix everything with `--all`"))
}

fn mends(repo: &Repo, reference: &str, is_known: bool) -> Result<Option<String>> {
    let remotes = repo.remotes();
    let short = reference.trim_start_matches("refs/remotes/").trim_start_matches("refs/heads/");
    let tracked =
        remotes.iter().find_map(|&it| Some((it, short.strip_prefix(it)?.strip_prefix('/')?)));
    let usual = remotes.get("origin").or(remotes.first()).copied();
    let Some(remote) = tracked.map(|(remote, _)| remote).or(usual) else { return Ok(None) };
    let fetch = if repo.is_shallow() { "git fetch --unshallow" } else { "git fetch" };
    let fetch = format!("{fetch} {}", text::shell_word(remote));
    // Such as `@{upstream}` or an abbreviated id, which no remote can be asked for.
    let is_relative = short.contains(['@', ':']) || short.starts_with('-') || short.is_empty();
    let is_id = short.len() >= 7 && short.bytes().all(|byte| byte.is_ascii_hexdigit());
    let wanted = match tracked {
        _ if is_known || is_relative || (is_id && short.len() < 40) => {
            return Ok(repo.is_shallow().then_some(fetch));
        }
        _ if is_id => short.into(),
        Some((_, "HEAD")) => format!("+HEAD:refs/remotes/{short}"),
        Some((_, branch)) => format!("+refs/heads/{branch}:refs/remotes/{short}"),
        None => format!("{short}:{short}"),
    };
    Ok(Some(format!("{fetch} {}", text::shell_word(&wanted))))
}
