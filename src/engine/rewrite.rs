//! The part of `land` that writes the branch's own commits anew, with fixes in them.
//!
//! Each keeps its message, its author, its dates and its notes. Only what it says of how it was tested
//! changes, where that was true of another tree.

use super::Rewrite;
use super::test::{Tested, Verification};
use crate::error::{Error, Result};
use crate::finding::lines;
use crate::rejection::Stop;
use crate::repo::{BranchUpdate, NewCommit, Repo, Rewritten};

/// Writes the objects, which no ref leads to yet.
pub(super) fn write<P, R>(
    repo: &Repo,
    update: &BranchUpdate<'_>,
    tested: &Tested<P>,
    rewrites: &[Rewrite],
) -> Result<Vec<Rewritten>, Stop<R>> {
    let mut done = Vec::<Rewritten>::new();
    for Rewrite { commit: id, files } in rewrites {
        let old = repo.commit(*id)?;
        let [mut parent] = old.parents[..] else { return Err(unfit().into()) };
        if let Some(before) = done.last() {
            parent = Some(before.new).filter(|_| before.old == parent).ok_or_else(unfit)?;
        }
        let tree = repo.edit_tree(old.tree, files)?;
        if !repo.has_all(tree, files) {
            return Err(Stop::HeadMoved);
        }
        let mut message = old.message;
        if tree != old.tree && claims_a_test(&message) {
            let changed = repo.changes(repo.tree_of(Some(parent))?, tree)?;
            message = with_verification(&message, &tested.verification(tree, &changed));
        }
        let new = update.rewrite_commit(*id, NewCommit::new(tree, &[parent], &message))?;
        done.push(Rewritten { old: *id, new });
    }
    let Some(last) = done.last() else { return Ok(done) };
    let absorbed = tested.draft().commits().iter().rfind(|it| it.absorbed_into.is_some());
    if Some(last.old) != update.from().commit
        || absorbed.map(|it| it.tree) != Some(repo.tree_of(Some(last.new))?)
    {
        return Err(unfit().into());
    }
    // Before the branch moves, so that no crash leaves a commit without its notes.
    repo.copy_all_notes(&done)?;
    Ok(done)
}

fn unfit() -> Error {
    Error::system("internal", "the rewritten commits do not lead to the tree that was tested")
}

fn value_of<'l>(line: &'l [u8], trailer: &str) -> Option<&'l [u8]> {
    Some(line.strip_prefix(trailer.as_bytes())?.strip_prefix(b":")?.trim_ascii())
}

/// `none` stays, since it may say that no gate notices the commit's files.
fn claims_a_test(message: &[u8]) -> bool {
    let mut values =
        lines::split(message).skip(1).filter_map(|it| value_of(it, Verification::TRAILERS[0]));
    values.any(|value| value != b"none")
}

/// A message that was squashed from several may have the trailers more than once.
fn with_verification(message: &[u8], verification: &Verification) -> Vec<u8> {
    let (new, mut out) = (verification.trailers().join("\n") + "\n", Vec::new());
    for (number, line) in lines::split(message).enumerate() {
        match Verification::TRAILERS
            .iter()
            .position(|it| number > 0 && value_of(line, it).is_some())
        {
            None => out.extend(line),
            Some(0) => out.extend(new.as_bytes()),
            Some(_) => {}
        }
    }
    out
}
