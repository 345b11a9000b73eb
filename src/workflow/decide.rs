//! `skip`, `defer` and `reopen`. Either every named finding gets the decision, or none does.

use crate::console::Console;
use crate::error::Result;
use crate::queue::{Decision, Queue};
use crate::repo::Repo;

/// Gives the findings' places in the queue.
pub fn decide(
    repo: &Repo,
    console: &dyn Console,
    queue: &mut Queue,
    ids: &[String],
    (decision, why): (Decision, &str),
) -> Result<Vec<usize>> {
    queue.reconcile(repo, console)?;
    let indexes = ids.iter().map(|id| queue.find(id)).collect::<Result<Vec<_>>>()?;
    let records = indexes.iter().map(|&index| queue.decide(index, decision, why));
    let records = records.collect::<Result<Vec<_>>>()?;
    queue.enter(repo, &records).map(|()| indexes)
}
