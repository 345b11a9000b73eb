//! Placing the fixes of a run, round by round: a later round's findings are sought in the history that
//! has the earlier rounds' fixes, since those may have brought them up.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::authorship::Authorship;
use super::first_commit::{self, Found};
use super::fix::{Fix, Round};
use super::linting::Linting;
use super::placement::{Placed, Placement};
use super::versions::Versions;
use crate::engine::Pipeline;
use crate::error::Result;
use crate::ledger::Key;
use crate::path::RepoPath;
use crate::rejection::Stop;
use crate::workspace::{BaseFiles as _, Change, Changes, Content};

/// The findings whose fixes stay on top, each with the reason.
pub(super) type OnTop = HashMap<Key, String>;

/// Without a `pipeline` nothing is formatted. Fixes that cannot be placed join those `on_top`.
pub(super) fn place<'f, 'r>(
    (versions, linting): (&'f Versions<'r>, &mut Linting<'_>),
    rounds: &'f [Round],
    on_top: &mut OnTop,
    mut pipeline: Option<&mut Pipeline<'_>>,
) -> Result<Placement<'f, 'r>, Stop> {
    loop {
        let (mut placement, mut wave) = (Placement::new(versions), 0);
        for round in rounds {
            let mut fixes =
                Vec::from_iter(round.fixes.iter().filter(|it| !on_top.contains_key(it.key())));
            let mut first_targets = HashMap::new();
            while !fixes.is_empty() {
                wave += 1;
                fixes = add_wave(
                    &mut placement,
                    linting,
                    (wave, &fixes),
                    (on_top, &mut first_targets),
                )?;
            }
            if let Some(pipeline) = pipeline.as_deref_mut().filter(|_| round.is_formatted) {
                format(&mut placement, pipeline)?;
                placement.formatted_after.insert(wave);
                placement.history = placement.with(&placement.all(), 0)?.history;
            }
        }
        // A finding that took several fixes has them all in one place.
        if placement.placed.iter().all(|placed| !on_top.contains_key(placed.fix.key())) {
            return Ok(placement);
        }
    }
}

/// Gives the fixes to try again, which may have lacked only the room that the others took.
fn add_wave<'f>(
    placement: &mut Placement<'f, '_>,
    linting: &mut Linting<'_>,
    (wave, fixes): (usize, &[&'f Fix]),
    (on_top, first_targets): (&mut OnTop, &mut HashMap<&'f Key, usize>),
) -> Result<Vec<&'f Fix>> {
    let (versions, before) = (placement.versions, placement.placed.len());
    for (&fix, found) in fixes.iter().zip(seek(placement, linting, fixes)?) {
        let reason = match (found, first_targets.get(fix.key())) {
            (Found::In(0, _), _) => versions.branch.too_old.clone(),
            (Found::In(target, sightings), _) => {
                first_targets.entry(fix.key()).or_insert(target);
                placement.placed.push(Placed { fix, target, wave, sightings });
                continue;
            }
            // Another fix has removed it.
            (Found::Nowhere, Some(&target)) => {
                placement.closed_by_others.push((fix, target));
                continue;
            }
            (Found::Nowhere, None) if wave > 1 => {
                "it comes up only with another fix that is on top".into()
            }
            (Found::Nowhere, None) => "the linter does not report it in any commit".into(),
            (Found::Unknown(why), _) => why,
        };
        on_top.insert(fix.key().clone(), reason);
    }
    let mut misfits = Vec::new();
    loop {
        let (outcome, known) = (placement.with(&placement.all(), 0)?, misfits.len());
        let misfit = |it: &mut Placed<'_>| outcome.misfits.contains_key(it.fix.key());
        misfits.extend(
            placement
                .placed
                .extract_if(before.., misfit)
                .map(|it| (it.fix, outcome.misfits[it.fix.key()])),
        );
        if misfits.len() == known {
            placement.history = outcome.history;
            break;
        }
    }
    if placement.placed.len() > before {
        return Ok(misfits.into_iter().map(|(fix, _)| fix).collect());
    }
    for (fix, at) in misfits {
        let reason =
            format!("the fix does not fit the file as {} has it", versions.branch.name(at));
        on_top.insert(fix.key().clone(), reason);
    }
    Ok(Vec::new())
}

/// One for each fix.
fn seek(
    placement: &Placement<'_, '_>,
    linting: &mut Linting<'_>,
    fixes: &[&Fix],
) -> Result<Vec<Found>> {
    let Placement { versions, history, .. } = placement;
    if versions.branch.tip() == 0 {
        return Ok(fixes.iter().map(|_| Found::In(0, Vec::new())).collect());
    }
    let reported = Vec::from_iter(fixes.iter().map(|&fix| {
        Some((linting.number_of(fix.linter.as_ref()?)?, fix.finding.path.as_ref()?, fix))
    }));
    let sought = Vec::from_iter(reported.iter().flatten().copied());
    let mut found = first_commit::find(versions, linting, history, &sought)?.into_iter();
    let mut authorship = Authorship::new(versions, history);
    let of = |(fix, reported): (&&Fix, &Option<_>)| match reported.and_then(|_| found.next()) {
        // Each commit kept enough of its line to pass it on, and all of them together made it another.
        Some(Found::In(0, mut sightings)) if versions.branch.has_caused_all => {
            let target = authorship.commit_for(fix)?.unwrap_or_default();
            sightings.drain(..sightings.partition_point(|it| it.at <= target).saturating_sub(1));
            Ok(Found::In(target, sightings))
        }
        Some(found) => Ok(found),
        None if fix.linter.is_some() => Ok(Found::Unknown("it names no file".into())),
        None => Ok(match authorship.commit_for(fix)? {
            Some(target) => Found::In(target, Vec::new()),
            None => Found::Unknown("it is about no line that a commit wrote".into()),
        }),
    };
    fixes.iter().zip(&reported).map(of).collect()
}

/// As at the tip, a formatter gets only a version that it left as it was before the fixes.
fn format(placement: &mut Placement<'_, '_>, pipeline: &mut Pipeline<'_>) -> Result<(), Stop> {
    let (versions, mut known, mut fixed) = (placement.versions, HashSet::new(), Vec::new());
    let key = |path: &RepoPath, text: &Content| {
        (path.clone(), versions.text_of(text).digest().to_owned())
    };
    for snapshot in &placement.history {
        for (path, text) in
            snapshot.edited.iter().filter_map(|(path, it)| Some((path, it.as_ref()?)))
        {
            let original =
                versions.original(path, snapshot.at)?.filter(|_| known.insert(key(path, text)));
            fixed.extend(original.map(|original| (path, text.clone(), original)));
        }
    }
    let formatted = format_all(pipeline, fixed.iter().map(|(path, text, _)| (*path, text)))?;
    let changed = Vec::from_iter(
        fixed.iter().zip(formatted).filter(|((_, text, _), new)| text.bytes != new.bytes),
    );
    let originals =
        format_all(pipeline, changed.iter().map(|((path, _, original), _)| (*path, original)))?;
    for (((path, text, original), new), again) in changed.into_iter().zip(originals) {
        let new =
            Some(text.with_bytes(new.bytes.to_vec())).filter(|_| again.bytes == original.bytes);
        placement.formatted.extend(new.map(|new| (key(path, text), new)));
    }
    Ok(pipeline.workspace.roll_back().map(drop)?)
}

/// Each run of the formatters gets one version of every file. What they refuse stays as it is, and
/// so does a file that the user has begun to edit.
fn format_all<'a>(
    pipeline: &mut Pipeline<'_>,
    texts: impl Iterator<Item = (&'a RepoPath, &'a Content)>,
) -> Result<Vec<Content>, Stop> {
    let (mut results, mut runs, mut counts) =
        (Vec::new(), BTreeMap::<_, Vec<_>>::new(), HashMap::new());
    for (path, text) in texts {
        let count = counts.entry(path).or_insert(0);
        runs.entry(std::mem::replace(count, *count + 1)).or_default().push((path, results.len()));
        results.push(text.clone());
    }
    for run in runs.into_values() {
        let mut changes = Vec::new();
        for &(path, number) in &run {
            let old = match pipeline.workspace.read(path) {
                Err(Stop::Rejected(_)) => continue,
                old => old?,
            };
            let new = Some(results[number].clone().with_permissions_of(old.as_ref()));
            changes.push((path.clone(), Change { old, new }));
        }
        let mut formatted = match pipeline.format(&Changes::from_iter(changes)) {
            Err(Stop::Rejected(_)) => continue,
            formatted => formatted?,
        };
        for (path, number) in run {
            results[number] =
                formatted.remove(path).flatten().unwrap_or_else(|| results[number].clone());
        }
    }
    Ok(results)
}
