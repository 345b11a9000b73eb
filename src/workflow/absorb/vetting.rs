//! What speaks against a rewritten history: a commit that has gained a finding, or that fails the gates.
//! Each check gives the fixes that are to stay on top for that.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::linting::{Linting, Question, Subject};
use super::placement::{Placed, Placement};
use super::versions::Snapshot;
use crate::engine::{Arrangement, Home, PastCommit, PastVerdict, Pipeline};
use crate::error::Result;
use crate::finding::identity::Kind;
use crate::ledger::Key;
use crate::path::RepoPath;
use crate::rejection::Stop;

type Culprits = Vec<(Key, String)>;

/// The commits that were linted in the search are linted again. What the `tested` tip gains, any may.
pub(super) fn gained_findings(
    placement: &Placement<'_, '_>,
    linting: &mut Linting<'_>,
    tested: &Rc<Snapshot>,
) -> Result<Culprits, Stop> {
    let (versions, mut places) = (placement.versions, BTreeSet::new());
    for Placed { fix, sightings, .. } in &placement.placed {
        let Some(linter) = fix.linter.as_ref().and_then(|it| linting.number_of(it)) else {
            continue;
        };
        let paths = fix.paths();
        places.extend(
            sightings.iter().flat_map(|it| paths.iter().map(|&path| (it.at, linter, path))),
        );
    }
    let mut questions = Vec::new();
    for &(at, linter, path) in &places {
        questions.extend(before_and_after(
            placement,
            linting,
            (linter, path),
            &placement.history[at],
        )?);
    }
    linting.ask(versions, questions)?;

    for (at, linter, path) in places {
        let mut gains =
            |snapshot: &Rc<Snapshot>| gains(placement, linting, (linter, path), snapshot);
        let mut gained = gains(&placement.history[at])?;
        if !gained.is_empty() {
            let unavoidable = gains(tested)?;
            gained.retain(|(kind, _)| unavoidable.iter().all(|(other, _)| other != kind));
        }
        let Some((kind, name)) = gained.pop() else { continue };
        let mut suspects = Vec::from_iter(placement.placed.iter().filter(|it| it.target <= at));
        // Those in its file are the likeliest, and a search blames the first that will do.
        suspects.sort_by_key(|placed| !placed.fix.paths().contains(path));
        let objection = format!("{} would gain a finding: {name}", versions.branch.name(at));
        return placement.culprits(&suspects, objection.clone(), |fixes| {
            let gained = gains(&placement.with(fixes, at)?.history[at])?;
            Ok(gained.iter().any(|(other, _)| *other == kind).then(|| objection.clone()))
        });
    }
    Ok(Vec::new())
}

fn before_and_after(
    Placement { versions, .. }: &Placement<'_, '_>,
    linting: &Linting<'_>,
    file: (usize, &RepoPath),
    snapshot: &Rc<Snapshot>,
) -> Result<[Question; 2]> {
    let before = Snapshot::new(snapshot.at, Default::default());
    Ok([linting.question(versions, file, &before)?, linting.question(versions, file, snapshot)?])
}

/// The findings that a commit has more of with its fixes, by kind and name. With no kind, the linter fails.
fn gains(
    placement: &Placement<'_, '_>,
    linting: &mut Linting<'_>,
    file: (usize, &RepoPath),
    snapshot: &Rc<Snapshot>,
) -> Result<Vec<(Option<Kind>, String)>> {
    let questions = before_and_after(placement, linting, file, snapshot)?;
    linting.ask(placement.versions, questions.to_vec())?;
    let [old, new] = questions.each_ref().map(|it| linting.answer(it).unwrap_or_default());
    if old.failure.is_some() || old.scan.may_have_missed(&questions[0].name) {
        return Ok(Vec::new());
    }
    let reads_all = matches!(questions[0].subject, Subject::Tree(_));
    let [old_findings, new_findings] = [&old, &new].map(|answer| {
        let files =
            answer.by_file.iter().filter(|(name, _)| reads_all || **name == questions[0].name);
        Vec::from_iter(files.flat_map(|(_, findings)| findings))
    });
    // Whatever their files, which a fix may rename.
    let mut had = HashMap::<_, usize>::new();
    old_findings.iter().for_each(|it| *had.entry(it.kind).or_default() += 1);
    let mut gained = Vec::from_iter(new.failure.iter().map(|why| (None, why.clone())));
    for finding in new_findings {
        match had.get_mut(&finding.kind).filter(|count| **count > 0) {
            Some(count) => *count -= 1,
            None => gained.push((Some(finding.kind), finding.name.clone())),
        }
    }
    gained.sort_by(|a, b| a.1.cmp(&b.1));
    Ok(gained)
}

/// The gates run on each commit whose tree has changed, oldest first. `setup` prepares their worktree.
pub(super) fn broken_commits(
    placement: &Placement<'_, '_>,
    pipeline: &mut Pipeline<'_>,
    setup: Option<&str>,
) -> Result<Culprits, Stop> {
    let branch = &placement.versions.branch;
    let mut object = |snapshot: &Snapshot| -> Result<Option<String>, Stop> {
        let (name, old_tree) = (&branch.name(snapshot.at), branch.commits[snapshot.at].tree);
        let new_tree = placement.versions.tree(snapshot)?;
        Ok(match pipeline.test_past(PastCommit { name, old_tree, new_tree, setup })? {
            PastVerdict::NoWorse => None,
            PastVerdict::Worse(it) => Some(format!("with it, {name} fails the gates: {}", it.note)),
            PastVerdict::Untestable(why) => Some(why.into()),
        })
    };
    for snapshot in placement.history.iter().filter(|snapshot| !snapshot.edited.is_empty()) {
        let (at, Some(objection)) = (snapshot.at, object(snapshot)?) else { continue };
        let suspects = Vec::from_iter(placement.placed.iter().filter(|it| it.target <= at));
        return placement.culprits(&suspects, objection, |fixes| {
            object(&placement.with(fixes, at)?.history[at])
        });
    }
    Ok(Vec::new())
}

/// So that they can say so. One that fails says that only a later commit was tested.
pub(super) fn test_commits_on_top(
    pipeline: &mut Pipeline<'_>,
    arrangement: &Arrangement,
    setup: Option<&str>,
) -> Result<()> {
    let (old_tree, mut new_tree) = (pipeline.workspace.tree(), pipeline.workspace.tree());
    for share in &arrangement.shares {
        new_tree = pipeline.workspace.repo.edit_tree(new_tree, &share.files)?;
        if matches!(share.home, Home::OnTop(_)) {
            pipeline.test_past(PastCommit { name: "the tip", old_tree, new_tree, setup })?;
        }
    }
    Ok(())
}
