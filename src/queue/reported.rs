//! A linter's findings with their places and suggestions, in files that no queue is made of.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;

use super::input::Input;
use super::scan::Scan;
use super::{Item, Queue};
use crate::error::Result;
use crate::finding::identity::{Kind, Spot};
use crate::finding::{Finding, Safety, Splice, Text, place_all};
use crate::path::RepoPath;
use crate::repo::Repo;
use crate::text;

pub struct Reported {
    pub kind: Kind,
    /// In its file's text.
    pub range: Option<Range<usize>>,
    pub rule: Option<Box<str>>,
    /// What its title has in backticks.
    pub quoted: BTreeSet<String>,
    /// Its rule and its title.
    pub name: String,
    /// Unless that edits another file too.
    pub suggestion: Option<(Safety, Vec<Splice>)>,
}

impl Reported {
    fn of(finding: &Finding, path: &RepoPath, text: &Text) -> Self {
        let own = finding.paths().next();
        let suggestion =
            finding.suggestion.as_ref().filter(|_| finding.paths().all(|it| Some(it) == own));
        Self {
            kind: Kind::of(finding, Some(path)),
            range: finding.marked_in(text),
            rule: finding.rule.clone(),
            quoted: finding.title.split('`').skip(1).step_by(2).map(String::from).collect(),
            name: text::words(&[finding.rule.as_deref().unwrap_or_default(), &finding.title]),
            suggestion: suggestion
                .and_then(|it| Some((it.safety, place_all(&it.edits, text).ok()?))),
        }
    }

    /// Whether it is about some of the names that the `other` is about. Rustc has one finding for all the
    /// unused names of an import.
    pub fn is_part_of(&self, other: &Self) -> bool {
        self.rule == other.rule
            && (1..other.quoted.len()).contains(&self.quoted.len())
            && self.quoted.is_subset(&other.quoted)
    }

    /// By file. `output` was made from the files that `repo` has now.
    pub fn all_in(
        repo: &Repo,
        output: Option<&Input>,
    ) -> Result<(Scan, HashMap<RepoPath, Vec<Self>>)> {
        let mut by_file = HashMap::<_, Vec<_>>::new();
        let scan = Scan::read(repo, output, |finding, path, text| {
            by_file.entry(path.clone()).or_default().push(Self::of(finding, path, text));
        })?;
        Ok((scan, by_file))
    }
}

impl Queue {
    /// Where a finding is, in its file as its report saw that.
    pub fn spot(&self, item: &Item) -> Option<(Spot, Rc<Text>)> {
        let source = &self.sources[item.source];
        Some((source.spot(item), source.text_of(item)?.clone()))
    }
}
