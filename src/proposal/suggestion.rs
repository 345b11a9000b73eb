//! A report's own edits as a proposal. A written finding's are a reviewer's, and any other's a
//! linter's, whichever command takes them up.

use std::collections::HashMap;
use std::rc::Rc;

use crate::engine::{Proposal, Proposed};
use crate::policy::origin::Origin;
use crate::policy::scope::Scope;
use crate::queue::Queue;

pub fn of(queue: &Queue, index: usize) -> Proposal {
    let item = &queue.items[index];
    let proposed = match item.finding.patches() {
        [] => queue.edits(item).map(Proposed::Edits),
        _ => queue.patches(item).map(Proposed::Patches),
    };
    Proposal {
        findings: vec![queue.summary(index)],
        origin: if item.finding.written.is_some() { Origin::Reviewer } else { Origin::Linter },
        proposed: proposed.unwrap_or_else(Proposed::Unplaceable),
        scope: Scope { own: queue.files(item), line: item.line, ..Scope::default() },
        task: None,
        removal: None,
    }
}

/// The proposals of each group of findings. A finding whose suggestion repeats an earlier one's joins
/// that one's proposal, so a group may be left with none.
pub fn of_groups(queue: &Queue, groups: &[Vec<usize>]) -> Vec<Vec<Rc<Proposal>>> {
    let mut proposals: Vec<Vec<Proposal>> = Vec::new();
    let mut places = HashMap::new();
    for (number, group) in groups.iter().enumerate() {
        proposals.push(Vec::with_capacity(group.len()));
        for &index in group {
            let (mut proposal, next) = (of(queue, index), (number, proposals[number].len()));
            let (group, at) = match &proposal.proposed {
                Proposed::Edits(files) => {
                    let edits =
                        files.iter().map(|it| (it.report, it.path.clone(), it.splices.clone()));
                    *places.entry(Vec::from_iter(edits)).or_insert(next)
                }
                _ => next,
            };
            match proposals[group].get_mut(at) {
                Some(same) => same.findings.append(&mut proposal.findings),
                None => proposals[group].push(proposal),
            }
        }
    }
    proposals.into_iter().map(|group| group.into_iter().map(Rc::new).collect()).collect()
}
