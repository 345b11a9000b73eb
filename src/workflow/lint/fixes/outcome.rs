//! What became of each finding of all the rounds.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Dropped, Fixes, Step};
use crate::engine::Rejected;
use crate::policy::origin::Origin;
use crate::queue::{Item, Queue};
use crate::rejection::{Cause, Rejection};

impl Fixes<'_> {
    /// The findings that were fixed and those that are left, and why some of those have no commit.
    pub fn finish(mut self, has_landed: bool) -> (Queue, Vec<Rejected>) {
        let mut fixed = HashSet::<_>::from_iter(self.steps().flat_map(Step::keys).cloned());
        fixed.extend(self.vanished().map(|(finding, _)| finding.subject.key.clone()));
        self.rounds.truncate(if has_landed { usize::MAX } else { 1 });
        let on_head =
            HashSet::<_>::from_iter(self.rounds[0].scan.queue.items.iter().map(Item::key));
        let mut queue = self.rounds.pop().map(|round| round.scan.queue).unwrap_or_default();
        for round in self.rounds {
            queue.add_earlier(round.scan.queue, |item| fixed.contains(&item.key()));
        }
        if let Some(mut of_work) = self.of_work {
            of_work.keep_only(|item| !on_head.contains(&item.key()));
            let rejection = Rejection::new(Cause::WipConflict, "only your uncommitted work has it")
                .hint("commit that work, and run this again");
            let dropped = Rc::new(Dropped { rejection, diff: String::new() });
            self.dropped.extend(of_work.items.iter().map(|item| (item.key(), dropped.clone())));
            queue.add_earlier(of_work, |_| true);
        }
        let rejected = (0..queue.items.len()).filter_map(|index| {
            let Dropped { rejection, diff } = &**self.dropped.get(&queue.items[index].key())?;
            let rejected =
                Rejected::finding(rejection.clone(), queue.summary(index), Origin::Linter);
            Some(Rejected { diff: diff.clone(), ..*rejected })
        });
        let rejected = rejected.collect();
        (queue, rejected)
    }
}
