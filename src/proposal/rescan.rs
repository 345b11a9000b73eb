//! Running a linter on a fixer's or a person's edit, to see that it removes its finding.
//!
//! The linter's own suggestions are not worth a run each. A walk's next round looks at those.

use std::rc::Rc;

use crate::engine::Removal;
use crate::error::{Kind, Result};
use crate::queue::Queue;
use crate::queue::linter::Linter;
use crate::queue::scan::{Scan, Watched};
use crate::rejection::{Cause, Rejection, Stop};
use crate::report::Format;
use crate::workspace::{Changes, Workspace};

#[derive(Debug)]
pub(super) struct Rescan {
    linter: Linter,
    format: Option<&'static Format>,
    finding: Watched,
}

impl Rescan {
    /// `None` unless a linter reported the finding.
    pub fn of(queue: &Queue, index: usize) -> Option<Rc<dyn Removal>> {
        let (item, source) = (&queue.items[index], &queue.sources[queue.items[index].source]);
        let linter = Linter::of(&source.origin).filter(|_| item.finding.written.is_none())?;
        Some(Rc::new(Self { linter, format: source.forced_format, finding: queue.watch(item) }))
    }

    /// `None` if the linter gives no report: an edit may not build, which the gates will show, or the
    /// linter's script may be set aside. That leaves it to the next round.
    fn scan(&self, workspace: &mut Workspace<'_>, changes: &Changes) -> Result<Option<Scan>> {
        workspace.lay_out(&[changes])?;
        let (repo, output) = (workspace.repo, self.linter.run_in(workspace, self.format));
        match output.and_then(|output| Scan::of(repo, output.as_ref())) {
            Err(error) if error.kind == Kind::Input => Ok(None),
            scan => scan.map(Some),
        }
    }
}

impl Removal for Rescan {
    fn check(&self, workspace: &mut Workspace<'_>, changes: &Changes) -> Result<(), Stop> {
        let Some(scan) = self.scan(workspace, changes)? else { return Ok(()) };
        workspace.check_head()?;
        if workspace.lost_fix(changes)?.is_none() && self.finding.is_in(workspace.repo, &scan)? {
            let note =
                "the linter still reports the finding after this change, or cannot parse its file";
            return Err(Rejection::new(Cause::StillReported, note).into());
        }
        Ok(())
    }

    fn is_gone(&self, workspace: &mut Workspace<'_>, below: &Changes) -> Result<bool> {
        let scan = self.scan(workspace, below)?.filter(Scan::is_complete);
        scan.map_or(Ok(false), |scan| Ok(!self.finding.is_in(workspace.repo, &scan)?))
    }
}
