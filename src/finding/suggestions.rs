//! Suggestions that are anchored to the text that their report saw, and which of them are in the
//! files already.

use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;

use super::{AppliedEdits, Misfit, Splice, Text};
use crate::path::RepoPath;

/// One suggestion's edits in one file.
#[derive(Debug, Clone)]
pub struct AnchoredEdits {
    /// Which of the run's reports it comes from.
    pub report: usize,
    pub path: RepoPath,
    /// The file as that report saw it.
    pub seen: Rc<Text>,
    pub splices: Vec<Splice>,
    /// The report's edits were made to go together, as a diff's are. A linter makes each alone.
    pub is_part_of_a_whole: bool,
}

impl AnchoredEdits {
    /// `current` with these made, where it has the `applied` ones.
    pub fn apply(&self, applied: &AppliedEdits, current: &[u8]) -> Result<Vec<u8>, Misfit> {
        if self.is_part_of_a_whole {
            applied.apply_wherever_it_fits(&self.splices, current)
        } else {
            applied.apply(&self.splices, current)
        }
    }
}

/// For each report and file, the edits that have been made.
///
/// These stack: the edits of a commit that is being built lie over those that have landed, and can
/// be dropped without a trace. A file's entry in an upper layer includes the layers below.
#[derive(Debug, Clone, Default)]
pub struct AppliedSuggestions(HashMap<(usize, RepoPath), AppliedEdits>);

impl AppliedSuggestions {
    /// What is applied to the file of `edits`, in this layer or else the first of `below` to know.
    pub fn in_file_of<'a>(
        &'a self,
        edits: &AnchoredEdits,
        below: &[&'a Self],
    ) -> Cow<'a, AppliedEdits> {
        let key = (edits.report, edits.path.clone());
        let known = [self].iter().chain(below).find_map(|layer| layer.0.get(&key));
        known.map_or_else(|| Cow::Owned(AppliedEdits::new(edits.seen.clone())), Cow::Borrowed)
    }

    pub fn record(&mut self, edits: &AnchoredEdits, below: &[&Self]) {
        let key = (edits.report, edits.path.clone());
        let mut applied = match self.0.remove(&key) {
            Some(own) => own,
            None => self.in_file_of(edits, below).into_owned(),
        };
        applied.record(&edits.splices);
        self.0.insert(key, applied);
    }

    /// Takes in the layer that lay over this one.
    pub fn absorb(&mut self, upper: Self) {
        self.0.extend(upper.0);
    }
}
