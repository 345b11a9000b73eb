//! A dry run: the first stage alone, on the files as a run would find them. It writes nothing.

use std::rc::Rc;

use super::admit::{LeftOut, admit};
use super::apply::{Applied, Applier};
use super::rules::Rules;
use super::{Candidate, Message, PipelineOptions, Proposal};
use crate::console::Console;
use crate::error::Result;
use crate::finding::AppliedSuggestions;
use crate::rejection::Rejection;
use crate::repo::Repo;
use crate::workspace::Forecast;

pub enum Preview {
    /// This diff would go on to the formatter, the hooks and the gates.
    Admitted(String),
    AlreadyMade,
    Rejected(Rejection),
}

/// One for each proposal, on top of those before it. `landed` are the suggestions that the files
/// have. Fails if the run may not commit here.
pub fn preview(
    repo: &Repo,
    console: &dyn Console,
    options: &PipelineOptions,
    (files, landed): (&mut Forecast<'_>, &AppliedSuggestions),
    proposals: &[Rc<Proposal>],
) -> Result<Vec<Preview>> {
    let mut rules = Rules::new(repo, console, options)?;
    let (mut earlier, mut previews) = (Applied::default(), Vec::new());
    for proposal in proposals {
        let candidate = Candidate::new([proposal.clone()], Message::Text(String::new()));
        let (applier, mut left_out) = (Applier::new(files, landed, &earlier), LeftOut::default());
        previews.push(
            match (admit(applier, &mut rules, &candidate, &mut left_out)?, left_out.rejected.pop())
            {
                (Some(admitted), _) => {
                    let diff = admitted.changes().diff();
                    earlier.then(admitted.into_pieces().2);
                    Preview::Admitted(diff)
                }
                (None, Some(rejected)) => Preview::Rejected(rejected.rejection),
                (None, None) => Preview::AlreadyMade,
            },
        );
    }
    Ok(previews)
}
