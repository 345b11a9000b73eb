//! One trial: some fixes go on a draft, the gates run, and all of it lands or none of it.

use std::collections::HashMap;

use super::suggest::{Patchworks, Texts};
use super::{Group, Walker, describe};
use crate::console::Event;
use crate::engine::{Changes, Draft, Engine, Plan, Polish, Rejection};
use crate::error::Result;
use crate::finding::{Misfit, Reason, Status};
use crate::ledger::evidence::Evidence;
use crate::ledger::{Action, Proposer, Record};
use crate::path::RepoPath;
use crate::text;
use crate::wip::{Content, Kept};
use crate::workflow::docket::Item;

/// Findings, by their places in the docket, that have one and the same suggestion.
pub(super) type Fix = Vec<usize>;

/// The fixes of one commit.
pub(super) type Unit = Vec<Fix>;

/// An attempt that did not land.
#[derive(Debug, Clone)]
pub(super) struct Failed {
    pub rejection: Rejection,
    pub diff: String,
    pub overwritten: Vec<Kept>,
}

impl From<Rejection> for Failed {
    fn from(rejection: Rejection) -> Self {
        Self { rejection, diff: String::new(), overwritten: Vec::new() }
    }
}

/// A draft, and what would become of each finding if it landed.
pub(super) struct Built {
    pub draft: Draft,
    /// The findings of each link.
    links: Vec<Vec<usize>>,
    /// Their edits are in the files already.
    closed: Vec<usize>,
    refused: Vec<(Vec<usize>, Failed)>,
    patchworks: Patchworks,
}

pub(super) struct AtTip<'a, 'r>(pub &'a mut Engine<'r>, pub &'a mut Draft);

impl Texts for AtTip<'_, '_> {
    fn text(&mut self, path: &RepoPath) -> Result<Result<Content, Rejection>> {
        self.0.text(self.1, path)
    }

    fn explain(&self, path: &RepoPath, misfit: Misfit) -> Rejection {
        if misfit == Misfit::Changed && self.0.holds_work_in(path) {
            return Rejection::wip_conflict(format!(
                "it lies within your uncommitted work in {path}"
            ));
        }
        crate::workflow::docket::stale(misfit)
    }
}

impl Walker<'_, '_> {
    /// One unit for each group. A finding whose suggestion repeats another's joins that one's fix.
    pub(super) fn units(&self, groups: &[Vec<usize>]) -> Vec<Unit> {
        let mut units: Vec<Unit> = Vec::new();
        let mut places: HashMap<_, (usize, usize)> = HashMap::new();
        for group in groups {
            units.push(Unit::new());
            for &index in group {
                let (item, unit) = (&self.docket.items[index], units.len() - 1);
                let next = (unit, units[unit].len());
                let (unit, fix) = self
                    .docket
                    .patch(item)
                    .map_or(next, |patch| *places.entry((item.source, patch)).or_insert(next));
                match units[unit].get_mut(fix) {
                    Some(same) => same.push(index),
                    None => units[unit].push(vec![index]),
                }
            }
        }
        units.retain(|unit| !unit.is_empty());
        units
    }

    /// A finding's suggestion as a change to the draft's tip and `so_far`.
    pub(super) fn suggested(
        &mut self,
        draft: &mut Draft,
        over: &mut Patchworks,
        index: usize,
        so_far: &Changes,
    ) -> Result<Result<Changes, Rejection>> {
        let item = &self.docket.items[index];
        let patch = match self.docket.patch(item) {
            Ok(patch) => patch,
            Err(Rejection { reason: Some(Reason::Stale), note, .. })
                if item.path.as_ref().is_some_and(|path| self.engine.holds_work_in(path)) =>
            {
                return Ok(Err(Rejection::wip_conflict(format!(
                    "{note}, and the file has uncommitted work"
                ))));
            }
            Err(rejection) => return Ok(Err(rejection)),
        };
        if let Some(path) = patch.keys().find(|path| {
            item.finding.written.is_some() && self.options.crew.protection.forbids(path)
        }) {
            return Ok(Err(Rejection::new(Reason::Policy, format!("{path} is a protected path"))));
        }
        let changes = over.apply(
            &self.patchworks,
            self.docket,
            (item, &patch),
            so_far,
            &mut AtTip(self.engine, draft),
        )?;
        for (path, content) in changes.iter().flatten() {
            if let Err(rejection) = self.engine.carries(draft, path, content.as_ref())? {
                return Ok(Err(rejection));
            }
        }
        if changes.is_ok() {
            over.record(&self.patchworks, self.docket, item, &patch);
        }
        Ok(changes)
    }

    pub(super) fn build(&mut self, units: &[Unit], polish: Polish) -> Result<Built> {
        let mut built = Built {
            draft: self.engine.draft()?,
            links: Vec::new(),
            closed: Vec::new(),
            refused: Vec::new(),
            patchworks: Patchworks::default(),
        };
        for unit in units {
            crate::process::signal::check()?;
            let (mut changes, mut items, mut repeats) = (Changes::new(), Fix::new(), Fix::new());
            for fix in unit.iter().filter(|fix| !self.done.contains(&fix[0])).collect::<Vec<_>>() {
                fix.iter().for_each(|&index| self.start(index));
                match self.suggested(&mut built.draft, &mut built.patchworks, fix[0], &changes)? {
                    Ok(more) if more.is_empty() => repeats.extend(fix),
                    Ok(more) => {
                        changes.extend(more);
                        items.extend(fix);
                    }
                    Err(rejection) => built.refused.push((fix.clone(), rejection.into())),
                }
            }
            if items.is_empty() {
                built.closed.extend(repeats);
                continue;
            }
            items.extend(repeats);
            let failed = match self.add(&mut built.draft, changes, polish)? {
                Ok(()) => {
                    built.links.push(items);
                    continue;
                }
                Err(failed) => failed,
            };
            for fix in unit.iter().filter(|fix| items.contains(&fix[0])) {
                let item = &self.docket.items[fix[0]];
                self.docket
                    .patch(item)
                    .iter()
                    .for_each(|patch| built.patchworks.forget(item, patch));
            }
            if failed.rejection.reason.is_none() {
                // At once, so that a hook which rejects everything stops the walk early.
                self.reject(&items, &failed, Proposer::Suggestion)?;
            } else {
                built.refused.push((items, failed));
            }
        }
        Ok(built)
    }

    /// Puts a proposal on the draft as one commit.
    pub(super) fn add(
        &mut self,
        draft: &mut Draft,
        changes: Changes,
        polish: Polish,
    ) -> Result<Result<(), Failed>> {
        let rejection = match self.engine.add(draft, changes.clone(), polish) {
            Ok(Ok(true)) => return Ok(Ok(())),
            Ok(Ok(false)) => Rejection::new(
                Reason::Declined,
                "nothing is left of the change once it is formatted",
            ),
            Ok(Err(rejection)) => rejection,
            // Other files may have no findings left after their fixes.
            Err(error)
                if error.code == "hook-rejects-file" && self.options.group == Some(Group::File) =>
            {
                Rejection::new(Reason::Policy, format!("{error}, and with all its fixes"))
            }
            Err(error) => return Err(error),
        };
        Ok(Err(Failed { diff: draft.diff_of(&changes), ..rejection.into() }))
    }

    /// Takes the draft out of the work tree again.
    pub(super) fn failed(&mut self, draft: &Draft, rejection: Rejection) -> Result<Failed> {
        Ok(Failed {
            rejection: self.in_spec_terms(rejection),
            diff: draft.diff(),
            overwritten: self.engine.roll_back()?,
        })
    }

    fn announce(&self, links: &[Vec<usize>]) {
        let doing = match links {
            [only] if only.len() == 1 => {
                format!("testing {}", self.docket.items[only[0]].describe())
            }
            _ => format!("testing {}", text::count(links.iter().map(Vec::len).sum(), "fix")),
        };
        self.engine.console.tell(Event::Busy(&doing));
    }

    /// Only learns whether the units pass.
    pub(super) fn probe(&mut self, units: &[Unit]) -> Result<Result<(), Failed>> {
        let built = self.build(units, Polish::FormatOnly)?;
        self.announce(&built.links);
        if !built.draft.is_empty()
            && let Err(rejection) = self.engine.verify(&built.draft)?
        {
            return self.failed(&built.draft, rejection).map(Err);
        }
        self.engine.roll_back()?;
        Ok(Ok(()))
    }

    /// Lands the units if they pass together. If not, no finding is blamed yet.
    pub(super) fn attempt(&mut self, units: &[Unit]) -> Result<Result<(), Failed>> {
        loop {
            let built = self.build(units, Polish::Full)?;
            if built.draft.is_empty() {
                self.engine.roll_back()?;
            } else {
                self.announce(&built.links);
                if let Err(rejection) = self.engine.verify(&built.draft)? {
                    // Nobody is shown the diff of a whole batch.
                    let shown =
                        if units.len() > 1 { &Draft::empty(&built.draft) } else { &built.draft };
                    return self.failed(shown, rejection).map(Err);
                }
                let plans: Vec<_> = built
                    .links
                    .iter()
                    .map(|items| self.plan(items, Proposer::Suggestion))
                    .collect();
                if let Err((link, failed)) = self.land(&built.draft, &built.links, &plans)? {
                    if failed.rejection.reason.is_some_and(|reason| reason != Reason::Stale) {
                        return Ok(Err(failed));
                    }
                    self.reject(&built.links[link], &failed, Proposer::Suggestion)?;
                    continue;
                }
            }
            self.patchworks.absorb(built.patchworks);
            self.close(&built.closed)?;
            for (items, failed) in &built.refused {
                self.reject(items, failed, Proposer::Suggestion)?;
            }
            return Ok(Ok(()));
        }
    }

    pub(super) fn plan(&self, indexes: &[usize], by: Proposer) -> Plan {
        let items: Vec<_> = indexes.iter().map(|&index| &self.docket.items[index]).collect();
        let credit = |item: &&Item| {
            item.finding.discussion()?.credit.clone().filter(|_| by == Proposer::Suggestion)
        };
        let credits: std::collections::BTreeSet<_> = items.iter().filter_map(credit).collect();
        Plan {
            text: describe::message(&items, self.options.group, self.subject()),
            trailers: items
                .iter()
                .map(|item| format!("Fix-Id: {}", text::one_line(&item.id)))
                .collect(),
            closing: credits.into_iter().chain(self.closing.clone()).collect(),
            records: indexes
                .iter()
                .map(|&index| Record { by: Some(by), ..self.docket.record(index, Action::Fix) })
                .collect(),
        }
    }

    /// Commits a verified draft. On a refusal it is rolled back, and the link to blame is given.
    pub(super) fn land(
        &mut self,
        draft: &Draft,
        links: &[Vec<usize>],
        plans: &[Plan],
    ) -> Result<Result<(), (usize, Failed)>> {
        let records = match self.engine.land(draft.clone(), plans)? {
            Ok(records) => records,
            Err((link, rejection)) => return Ok(Err((link, self.failed(draft, rejection)?))),
        };
        self.commits += links.len();
        self.streaks.reset();
        self.docket.follow(self.engine.repo, &records)?;
        for &index in links.iter().flatten() {
            self.emit("attempt", index, None);
            self.settled(index);
        }
        Ok(Ok(()))
    }

    /// Closes findings whose edits another finding's fix has made, with that fix's commit.
    fn close(&mut self, indexes: &[usize]) -> Result<()> {
        for &index in indexes {
            let item = &self.docket.items[index];
            let own = self.docket.patch(item).unwrap_or_default();
            let shares_an_edit = |other: &&Item| {
                other.standing.status == Status::Fixed
                    && other.path == item.path
                    && self.docket.patch(other).is_ok_and(|theirs| {
                        own.iter().any(|(path, own)| {
                            theirs
                                .get(path)
                                .is_some_and(|theirs| own.iter().any(|edit| theirs.contains(edit)))
                        })
                    })
            };
            let Some(other) = self.docket.items.iter().find(shares_an_edit) else {
                let nothing = Rejection::new(Reason::Declined, "the suggestion changes nothing");
                self.reject(&[index], &nothing.into(), Proposer::Suggestion)?;
                continue;
            };
            let record = Record {
                commit: other.standing.commit,
                by: Some(Proposer::Suggestion),
                ..self.docket.record(index, Action::Fix)
            };
            self.enter(vec![record.noting(format!("by the fix for {}", other.id))])?;
            self.settled(index);
        }
        Ok(())
    }

    pub(super) fn enter(&mut self, mut records: Vec<Record>) -> Result<()> {
        for record in &mut records {
            record.run = Some(self.engine.run.clone());
        }
        self.docket.enter(self.engine.repo, &records)
    }

    /// Keeps a failed attempt's diff and output, and gives a record of it for each finding.
    pub(super) fn evidence(
        &self,
        indexes: &[usize],
        failed: &Failed,
        action: Action,
        by: Proposer,
    ) -> Result<Vec<Record>> {
        let Failed { rejection, diff, overwritten } = failed;
        let evidence = Evidence::new(&self.engine.repo.store);
        if !diff.is_empty() {
            evidence.keep_diff(diff)?;
        }
        rejection.log.as_deref().map_or(Ok(()), |log| evidence.keep_log(log))?;
        evidence.keep_overwritten(
            &overwritten.iter().map(|kept| kept.copy.clone()).collect::<Vec<_>>(),
        )?;
        let evidence = (!diff.is_empty() || rejection.log.is_some()).then_some(evidence.name);
        let record = |&index: &usize| {
            Record {
                reason: rejection.reason,
                by: Some(by),
                evidence: evidence.clone(),
                ..self.docket.record(index, action)
            }
            .noting(&rejection.note)
        };
        let records: Vec<_> = indexes.iter().map(record).collect();
        if !diff.is_empty() || action == Action::Attempt {
            indexes
                .iter()
                .zip(&records)
                .for_each(|(&index, record)| self.emit("attempt", index, Some(record)));
        }
        Ok(records)
    }

    /// Tells what has become of a finding, which this walk is now done with.
    pub(super) fn settled(&mut self, index: usize) {
        self.done.insert(index);
        self.emit("finish", index, None);
        let item = &self.docket.items[index];
        let standing = &item.standing;
        let console = self.engine.console;
        console.tell(Event::Progress { done: self.done.len(), total: self.total });
        console.tell(Event::Settled {
            status: standing.status,
            reason: standing.reason,
            what: &item.describe(),
            note: standing.note.as_deref(),
        });
    }
}
