//! Running the formatters on the files of a fix.
//!
//! A formatter gets only a file whose committed version it leaves as it is. So it never sweeps a file,
//! and never takes another language's file for its own.

use std::collections::{HashMap, HashSet};

use crate::finding::notebook;
use crate::path::RepoPath;
use crate::process::{Finished, Job, ROLE};
use crate::project::Formatter;
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::Oid;
use crate::text;
use crate::workspace::{BaseFiles as _, Change, Changes, Content, Contents, Workspace};

pub(super) struct Formatters {
    all: Vec<Formatter>,
    /// The tree that `keeps` is about.
    tree: Option<Oid>,
    /// The first formatter that leaves the committed file as it is.
    keeps: HashMap<RepoPath, Option<usize>>,
    /// What has been made of a text, by its digest.
    results: HashMap<(RepoPath, String), Option<Content>>,
}

fn key(path: &RepoPath, content: &Content) -> (RepoPath, String) {
    (path.clone(), text::digest(&[&content.bytes]))
}

impl Formatters {
    pub fn new(all: Vec<Formatter>) -> Self {
        Self { all, tree: None, keeps: HashMap::new(), results: HashMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Our own commit has given this tree, and has left each formatted file formatted.
    pub fn follow(&mut self, tree: Oid) {
        self.tree = Some(tree);
        self.results.clear();
    }

    /// Tries the formatters on the committed versions of these files, all at once.
    pub fn try_on<'a>(
        &mut self,
        workspace: &mut Workspace<'_>,
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> Result<(), Stop> {
        if self.tree.replace(workspace.tree()) != Some(workspace.tree()) {
            self.keeps.clear();
        }
        let mut committed = Contents::new();
        for path in paths.filter(|path| self.all.iter().any(|it| it.argument(path).is_some())) {
            if !self.keeps.contains_key(path) && !committed.contains_key(path) {
                let content =
                    workspace.read(path).or_else(|stop| stop.rejection().map(|_| None))?;
                let file = content.filter(|content| content.permissions.is_some());
                committed.extend(file.map(|file| (path.clone(), Some(file))));
            }
        }
        let (mut rest, mut keeps) = (Changes::staying_at(committed), HashMap::new());
        for (number, formatter) in self.all.iter().enumerate() {
            let own = rest.clone().partition(|path, _| formatter.argument(path).is_some()).0;
            let kept = left_alone_by(workspace, formatter, own)?;
            rest = rest.partition(|path, _| !kept.contains(path)).0;
            keeps.extend(kept.into_iter().map(|path| (path, Some(number))));
        }
        self.keeps.extend(rest.paths().map(|path| (path.clone(), None)).chain(keeps));
        Ok(())
    }

    /// What the formatters make of the new versions in `changes`, which lie over `below`.
    pub fn format(
        &mut self,
        workspace: &mut Workspace<'_>,
        below: &Changes,
        changes: &Changes,
    ) -> Result<Contents, Stop> {
        self.try_on(workspace, changes.paths())?;
        let keys =
            changes.iter().filter(|(path, _)| self.keeps.get(*path).is_some_and(Option::is_some));
        let keys = keys.filter_map(|(path, change)| {
            Some((path, key(path, change.new.as_ref().filter(|new| new.permissions.is_some())?)))
        });
        let keys = HashMap::<_, _>::from_iter(keys);
        let is_due =
            |path: &RepoPath| keys.get(path).is_some_and(|it| !self.results.contains_key(it));
        let (due, _) = changes.clone().partition(|path, _| is_due(path));
        for (number, formatter) in self.all.iter().enumerate() {
            let files = due.clone().partition(|path, _| self.keeps[path] == Some(number)).0;
            if files.is_empty() {
                continue;
            }
            let mut laid = below.clone();
            laid.then(changes.clone().partition(|path, _| files.get(path).is_none()).0);
            let (finished, contents) = run(workspace, formatter, &laid, &files)?;
            if !finished.ended.succeeded() {
                workspace.keep_rewrites(&files, &contents)?;
                let note = format!("the formatter {}", finished.ended);
                return Err(Rejection::new(Cause::CommandFailed, note)
                    .with_log(finished.log)
                    .into());
            }
            for (path, content) in contents {
                self.results.extend(content.as_ref().map(|it| (key(&path, it), content.clone())));
                self.results.extend(keys.get(&path).map(|key| (key.clone(), content)));
            }
        }
        let result =
            |(path, key): (&&RepoPath, _)| Some(((*path).clone(), self.results.get(key)?.clone()));
        Ok(keys.iter().filter_map(result).collect())
    }
}

/// Those of the committed `files` that the formatter accepts and does not change.
fn left_alone_by(
    workspace: &mut Workspace<'_>,
    formatter: &Formatter,
    files: Changes,
) -> Result<HashSet<RepoPath>, Stop> {
    let (mut untried, mut kept) = (vec![files], HashSet::new());
    while let Some(files) = untried.pop().filter(|files| !files.is_empty()) {
        let (finished, contents) = run(workspace, formatter, &Changes::default(), &files)?;
        let (paths, rewritten) = (Vec::from_iter(files.paths()), files.followed_by(&contents));
        if !finished.ended.succeeded() && paths.len() > 1 {
            let (first, second) = files.clone().partition(|it, _| it < paths[paths.len() / 2]);
            untried.extend([first, second]);
            continue;
        }
        if !finished.ended.succeeded() {
            let (files, said) = (text::some_of(&paths), finished.tail());
            workspace.console.warn(&format!(
                "the formatter {} on {files} before any fix, so it is not run there: {}",
                finished.ended,
                text::last_lines(&said, 1)
            ));
        }
        keep_what_may_be_typing(workspace, formatter, &files, contents)?;
        let is_kept =
            |path: &&RepoPath| finished.ended.succeeded() && rewritten.get(path).is_none();
        kept.extend(paths.into_iter().filter(is_kept).cloned());
    }
    Ok(kept)
}

/// A file that was reworded may have been saved meanwhile, unless the formatter does the same again.
fn keep_what_may_be_typing(
    workspace: &mut Workspace<'_>,
    formatter: &Formatter,
    files: &Changes,
    mut contents: Contents,
) -> Result<(), Stop> {
    let is_reworded = |path: &RepoPath, file: &Change| {
        contents.get(path).is_some_and(|now| Content::is_reworded(file.new.as_ref(), now.as_ref()))
    };
    let (reworded, _) = files.clone().partition(is_reworded);
    if reworded.is_empty() || !workspace.is_in_users_checkout() {
        return Ok(());
    }
    let (_, mut again) = run(workspace, formatter, &Changes::default(), &reworded)?;
    contents.retain(|path, first| again.get(path).is_some_and(|second| second != first));
    again.retain(|path, _| contents.contains_key(path));
    Ok([contents, again].iter().try_for_each(|run| workspace.keep_rewrites(&reworded, run))?)
}

/// Of a notebook, only the cells' sources are taken.
fn run(
    workspace: &mut Workspace<'_>,
    formatter: &Formatter,
    below: &Changes,
    files: &Changes,
) -> Result<(Finished, Contents), Stop> {
    let job = Job::shell(&formatter.line(), &workspace.repo.root.join(&formatter.dir))
        .args(files.paths().filter_map(|path| formatter.argument(path)))
        .env(ROLE, "format");
    let (finished, mut contents) = workspace.lend(below, files, |workspace| workspace.run(job))?;
    if finished.ended.could_not_start() {
        let said = finished.tail();
        return Err(workspace.cannot_start("the formatter", &formatter.command, &said).into());
    }
    for (path, content) in contents.iter_mut().filter(|(path, _)| path.bytes().ends_with(b".ipynb"))
    {
        let given = files.get(path).and_then(|change| change.new.as_ref());
        *content = given.map(|given| {
            let taken =
                content.as_ref().and_then(|it| notebook::with_sources_of(&given.bytes, &it.bytes));
            taken.map_or_else(|| given.clone(), |bytes| given.with_bytes(bytes))
        });
    }
    Ok((finished, contents))
}
