//! A linter's findings in another version of the tree, and which of the queue's findings they are.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::input::Input;
use super::paths::Resolver;
use super::{Item, Queue};
use crate::error::{Error, Result};
use crate::finding::identity::{Kind, Known, Spot, Version, match_up};
use crate::finding::{Finding, Severity, Status, Text};
use crate::path::RepoPath;
use crate::repo::{Oid, Repo};
use crate::report;
use crate::workspace::disk;

/// Texts that have been read.
pub(super) type Read = RefCell<HashMap<RepoPath, Option<Rc<Text>>>>;

fn once(
    read: &Read,
    path: &RepoPath,
    text: impl FnOnce() -> Result<Option<Rc<Text>>>,
) -> Result<Option<Rc<Text>>> {
    if let Some(known) = read.borrow().get(path) {
        return Ok(known.clone());
    }
    text().inspect(|text| drop(read.borrow_mut().insert(path.clone(), text.clone())))
}

pub(super) fn committed_text(
    repo: &Repo,
    tree: Oid,
    path: &RepoPath,
    read: &Read,
) -> Result<Option<Rc<Text>>> {
    once(read, path, || {
        let entry = repo.file_entry(tree, path)?.filter(|entry| entry.mode.is_regular());
        entry.map(|entry| Ok(Rc::new(Text::new(repo.blob(entry.id)?)))).transpose()
    })
}

/// A symlink has none.
pub(super) fn text_on_disk(repo: &Repo, path: &RepoPath) -> Result<Option<Rc<Text>>> {
    let content = disk::read(repo, path)?.filter(|it| it.permissions.is_some());
    Ok(content.map(|content| Rc::new(Text::new(content.bytes.to_vec()))))
}

/// A line, and a number of bytes into it. Unlike an offset, it holds when git converts line ends.
type Point = (u32, usize);

#[derive(Serialize, Deserialize)]
struct Found {
    kind: Kind,
    path: Option<RepoPath>,
    place: Option<[Point; 2]>,
}

/// What is needed to match the findings of one run.
#[derive(Default, Serialize, Deserialize)]
pub struct Scan {
    findings: Vec<Found>,
    /// As the linter wrote them.
    #[serde(skip)]
    written_paths: Vec<PathBuf>,
    /// The files that it could not parse, and so has not looked into.
    unparsed: BTreeSet<RepoPath>,
    /// An error has kept it from looking into other files as well.
    is_cut_short: bool,
}

/// Rustc and mypy go no further after these. In cargo's JSON, only a lint has a name as its rule.
fn stops_the_tool(finding: &Finding, format: &str) -> bool {
    match (format, finding.rule.as_deref()) {
        ("cargo" | "rustc", Some(rule)) => rule.starts_with("E0"),
        ("cargo", None) => finding.severity == Severity::from_level("error"),
        _ => &*finding.source == "mypy" && is_syntax_error(finding),
    }
}

/// Ruff and flake8 report a path that they were given and cannot open, such as a mistyped one.
const UNREADABLE: &str = "E902";

fn is_syntax_error(finding: &Finding) -> bool {
    match (&*finding.source, finding.rule.as_deref()) {
        (_, Some("invalid-syntax" | "syntax-error" | "syntax" | "E999")) => true,
        ("biome", Some("parse")) | ("golangci-lint", Some("typecheck")) => true,
        ("oxlint", None) => finding.severity == Severity::High,
        _ => finding.title.starts_with("Parsing error"),
    }
}

impl Scan {
    /// `output` was made from the files that `repo` has now. `None` is that of a clean run.
    pub fn of(repo: &Repo, output: Option<&Input>) -> Result<Self> {
        Self::read(repo, output, |_, _, _| ())
    }

    /// `visit` is shown each finding that has a file, with that file's text.
    pub(super) fn read(
        repo: &Repo,
        output: Option<&Input>,
        mut visit: impl FnMut(&Finding, &RepoPath, &Text),
    ) -> Result<Self> {
        let Some(Input { origin, bytes, format, .. }) = output else { return Ok(Self::default()) };
        let report = report::read(&origin.name, bytes, *format)?;
        let (paths, read) = (Resolver::new(repo).resolve_report(origin, &report)?, Read::default());
        let (mut findings, mut unparsed) = (Vec::new(), BTreeSet::new());
        for finding in &report.findings {
            let main = finding.locations.first();
            let path = main.and_then(|at| paths.get(&at.path)?.clone().ok());
            if path.is_none() && finding.rule.as_deref() == Some(UNREADABLE) {
                continue;
            }
            let text = path.as_ref().map(|path| once(&read, path, || text_on_disk(repo, path)));
            let place = text.transpose()?.flatten().and_then(|text| {
                path.iter().for_each(|path| visit(finding, path, &text));
                let range = finding.marked_in(&text)?;
                Some([range.start, range.end].map(|offset| text.point(offset)))
            });
            unparsed.extend(path.clone().filter(|_| is_syntax_error(finding)));
            findings.push(Found { kind: Kind::of(finding, path.as_ref()), path, place });
        }
        Ok(Self {
            findings,
            unparsed,
            is_cut_short: report.findings.iter().any(|it| stops_the_tool(it, report.format)),
            written_paths: paths.keys().map(|path| PathBuf::from(&**path)).collect(),
        })
    }

    /// For a run in a `worktree`, whose command may have led back to the `checkout`.
    pub fn check_is_of(&self, worktree: &Repo, checkout: &Repo) -> Result<()> {
        let is_astray =
            |it: &PathBuf| it.starts_with(&checkout.root) && !it.starts_with(&worktree.root);
        if self.written_paths.iter().any(is_astray) {
            let problem = "it read this checkout, and not the worktree that it ran in";
            return Err(Error::input(report::FAILED_SCAN, problem));
        }
        Ok(())
    }

    pub fn is_complete(&self) -> bool {
        !self.is_cut_short && self.unparsed.is_empty()
    }

    /// Whether the file may have had more findings than these.
    pub fn may_have_missed(&self, path: &RepoPath) -> bool {
        self.is_cut_short || self.unparsed.contains(path)
    }

    pub fn retain(&mut self, is_wanted: impl Fn(&RepoPath) -> bool) {
        self.findings.retain(|found| found.path.as_ref().is_none_or(&is_wanted));
    }

    pub fn rename(&mut self, names: &BTreeMap<RepoPath, RepoPath>) {
        for path in self.findings.iter_mut().filter_map(|found| found.path.as_mut()) {
            *path = names.get(path).unwrap_or(path).clone();
        }
    }

    fn spots(&self, text: impl Fn(&RepoPath) -> Result<Option<Rc<Text>>>) -> Result<Vec<Spot>> {
        let spot = |Found { kind, path, place }: &Found| {
            let text = path.as_ref().map(&text).transpose()?.flatten();
            let range = text.zip(*place).and_then(|(text, [start, end])| {
                Some(text.offset_of(start)?..text.offset_of(end).unwrap_or(text.bytes().len()))
            });
            Ok(Spot { kind: *kind, path: path.clone(), range })
        };
        self.findings.iter().map(spot).collect()
    }
}

impl Queue {
    /// The indexes of one report's findings.
    pub fn indexes_from(&self, source: usize) -> Vec<usize> {
        (0..self.items.len()).filter(|&index| self.items[index].source == source).collect()
    }

    /// Those of a report's findings that are also in a scan of `tree`.
    pub fn found_in_tree(
        &self,
        repo: &Repo,
        source: usize,
        (scan, tree): (&Scan, Oid),
    ) -> Result<Vec<usize>> {
        let (own, source, read) =
            (self.indexes_from(source), &self.sources[source], Read::default());
        let then = |path: &RepoPath| committed_text(repo, tree, path, &read);
        let spots = Vec::from_iter(own.iter().map(|&index| source.spot(&self.items[index])));
        let now = Version { spots: &spots, text: &|path| source.text(repo, path) };
        let matches =
            match_up(Version { spots: &scan.spots(then)?, text: &then }, now, Known::All)?;
        Ok(own.into_iter().zip(matches).filter_map(|(index, old)| old.map(|_| index)).collect())
    }

    /// The files that a linter says that it cannot parse or compile.
    pub fn unparsed_files(&self) -> BTreeSet<RepoPath> {
        let is_error = |item: &&Item| {
            let Item { finding, source, .. } = item;
            is_syntax_error(finding) || stops_the_tool(finding, self.sources[*source].format)
        };
        self.items.iter().filter(is_error).filter_map(|item| item.path.clone()).collect()
    }

    /// Whether the line above or below the finding is the same as its own. No diff can tell which of
    /// such lines is gone, and only the number of findings shows whether one is.
    pub fn is_among_equals(&self, item: &Item) -> bool {
        let Some((text, line)) = self.sources[item.source].text_of(item).zip(item.line) else {
            return false;
        };
        let written = |number| text.line_text(number).map(<[u8]>::trim_ascii);
        let is_code = |it: &Option<&[u8]>| it.is_none_or(|it| !it.is_empty());
        [
            (1..line).rev().map(written).find(is_code),
            (line.saturating_add(1)..).map(written).find(is_code),
        ]
        .contains(&Some(written(line)))
    }

    /// What is needed to tell later whether an edit has removed a linter's finding.
    pub fn watch(&self, item: &Item) -> Watched {
        let source = &self.sources[item.source];
        let is_alike = |other: &&Item| {
            (other.source, other.kind_in_file()) == (item.source, item.kind_in_file())
                && other.state.status != Status::Fixed
                && other.number != item.number
        };
        let alike = self.items.iter().filter(is_alike).chain([item]);
        Watched {
            spots: alike.map(|it| source.spot(it)).collect(),
            text: source.text_of(item).cloned(),
            was_parsed: !self
                .items
                .iter()
                .any(|it| it.path == item.path && is_syntax_error(&it.finding)),
            is_among_equals: self.is_among_equals(item),
        }
    }
}

/// A finding, after the others of its kind in its file that are not fixed.
#[derive(Debug)]
pub struct Watched {
    spots: Vec<Spot>,
    text: Option<Rc<Text>>,
    is_among_equals: bool,
    was_parsed: bool,
}

impl Watched {
    /// `scan` is of the files that `repo` has now. An edit that breaks the file hides the finding, and
    /// has not removed it.
    pub fn is_in(&self, repo: &Repo, scan: &Scan) -> Result<bool> {
        let (Some(own), read) = (self.spots.last(), Read::default()) else { return Ok(false) };
        if own.path.as_ref().is_some_and(|path| scan.unparsed.contains(path)) && self.was_parsed {
            return Ok(true);
        }
        let now = |path: &RepoPath| once(&read, path, || text_on_disk(repo, path));
        let then = |path: &RepoPath| {
            if Some(path) == own.path.as_ref() { Ok(self.text.clone()) } else { now(path) }
        };
        let mut spots = scan.spots(now)?;
        spots.retain(|spot| spot.kind == own.kind && spot.path == own.path);
        let matches = match_up(
            Version { spots: &self.spots, text: &then },
            Version { spots: &spots, text: &now },
            Known::All,
        )?;
        let may_be_gone = self.is_among_equals && spots.len() < self.spots.len();
        Ok(!may_be_gone && matches.contains(&Some(self.spots.len() - 1)))
    }
}
