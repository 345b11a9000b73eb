//! Running the linters on earlier commits, in a worktree of ours and with today's settings.
//!
//! A linter that looks at each file by itself gets only the files in question, in today's folders, where
//! today's settings are. One run then answers for a different commit in each file. Any other linter gets a
//! commit's whole tree.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::versions::{Snapshot, Versions};
use crate::console::{Event, Quiet};
use crate::error::{Kind, Result};
use crate::finding::Text;
use crate::path::RepoPath;
use crate::process::signal;
use crate::project::{FileLinter, LintCommand, LintRole, with_lints_of};
use crate::queue::linter::Linter;
use crate::queue::reported::Reported;
use crate::queue::scan::Scan;
use crate::repo::{Oid, Repo};
use crate::report::Format;
use crate::text;
use crate::workflow::run::{Context, left_in_place};
use crate::workflow::since::Settings;
use crate::workspace::{Content, Contents, PastTree, disk};

/// A command line has a limit, and with this many a linter may as well read all.
const MOST_NAMED_FILES: usize = 400;

pub(super) struct PastLinter {
    linter: Linter,
    format: Option<&'static Format>,
    settings: Settings,
    /// The files and folders that its command names.
    named: Vec<RepoPath>,
    reads_files_alone: bool,
}

impl PastLinter {
    /// `seen_in` has today's files, of which the `linted` have findings.
    pub fn new(
        seen_in: &Repo,
        merge_base: Oid,
        (linter, format): (&Linter, Option<&'static Format>),
        linted: &BTreeSet<&RepoPath>,
    ) -> Result<Self> {
        let dir = seen_in.root.join(&linter.dir);
        let named = LintCommand::read(&linter.command, &dir).paths.into_iter().chain([dir.clone()]);
        Ok(Self {
            settings: Settings::of(seen_in, merge_base, linter, linted)?,
            named: named.filter_map(|file| seen_in.locate(&file)).collect(),
            reads_files_alone: FileLinter::of(&linter.command, &dir).is_some(),
            linter: linter.clone(),
            format,
        })
    }

    /// Whether the command would fail without today's file, since the tree lacks what it names.
    fn needs(&self, repo: &Repo, tree: Oid, path: &RepoPath) -> Result<bool> {
        let mut above = self.named.iter().filter(|it| path.as_path().starts_with(it.as_path()));
        above.try_fold(false, |needs, named| Ok(needs || repo.entry(tree, named)?.is_none()))
    }
}

/// What one linter has said of one tree, or of some files.
#[derive(Default)]
pub(super) struct Findings {
    pub by_file: HashMap<RepoPath, Vec<Reported>>,
    pub scan: Scan,
    /// Why it gave no report.
    pub failure: Option<String>,
}

/// All that a linter's answer depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    /// With the digest of its text.
    File(RepoPath, String),
    Tree(Oid),
}

/// What a linter says of one file in one snapshot.
#[derive(Clone)]
pub(super) struct Question {
    linter: usize,
    pub subject: Subject,
    pub snapshot: Rc<Snapshot>,
    path: RepoPath,
    /// The file as the linter is shown it.
    pub name: RepoPath,
    pub text: Option<Rc<Text>>,
}

pub(super) struct Linting<'a> {
    context: Context<'a>,
    linters: Vec<PastLinter>,
    tree: Option<PastTree>,
    /// What that holds in place of its commit's files.
    laid_out: Contents,
    answers: HashMap<(usize, Subject), Rc<Findings>>,
}

impl<'a> Linting<'a> {
    pub fn new(context: Context<'a>, linters: Vec<PastLinter>) -> Self {
        Self { context, linters, tree: None, laid_out: Contents::new(), answers: HashMap::new() }
    }

    pub fn number_of(&self, linter: &Linter) -> Option<usize> {
        self.linters.iter().position(|known| known.linter == *linter)
    }

    pub fn question(
        &self,
        versions: &Versions<'_>,
        (linter, path): (usize, &RepoPath),
        snapshot: &Rc<Snapshot>,
    ) -> Result<Question> {
        let (own, text) = (&self.linters[linter], versions.text(path, snapshot)?);
        let (subject, name) = if own.reads_files_alone {
            let digest = text.as_ref().map(|text| text.digest().to_owned());
            // Rules go by a file's own name too, as with `__init__.py`.
            let then = versions.name(path, snapshot.at)?;
            let name = then.as_path().file_name().map(|it| path.as_path().with_file_name(it));
            let name = name.and_then(|it| RepoPath::from_path(&it)).unwrap_or(then);
            (Subject::File(name.clone(), digest.unwrap_or_default()), name)
        } else {
            let tree = versions.tree(snapshot)?;
            let keeps_name = own.needs(versions.repo, tree, path)?;
            (
                Subject::Tree(tree),
                if keeps_name { path.clone() } else { versions.name(path, snapshot.at)? },
            )
        };
        Ok(Question { linter, subject, snapshot: snapshot.clone(), path: path.clone(), name, text })
    }

    /// `None` until it has been asked.
    pub fn answer(&self, question: &Question) -> Option<Rc<Findings>> {
        let known = || self.answers.get(&(question.linter, question.subject.clone())).cloned();
        question.text.as_ref().map_or(Some(Rc::default()), |_| known())
    }

    /// In as few runs as will do.
    pub fn ask(&mut self, versions: &Versions<'_>, mut questions: Vec<Question>) -> Result<()> {
        loop {
            questions.retain(|question| self.answer(question).is_none());
            let Some(first) = questions.first() else { return Ok(()) };
            signal::check()?;
            let mut names = HashSet::new();
            let goes_along = |it: &&Question| match (&first.subject, it.linter == first.linter) {
                (Subject::File(..), is_same) => is_same && names.insert(it.name.clone()),
                (tree, is_same) => is_same && it.subject == *tree,
            };
            let asked = Vec::from_iter(questions.iter().filter(goes_along));
            let findings = Rc::new(match self.run(versions, &asked) {
                Err(error) if error.kind == Kind::Input => {
                    let said = error.message.lines().next().unwrap_or_default();
                    Findings { failure: Some(text::one_line(said)), ..Findings::default() }
                }
                findings => findings?,
            });
            self.answers
                .extend(asked.iter().map(|it| ((it.linter, it.subject.clone()), findings.clone())));
        }
    }

    /// The questions are for one linter, and have one answer.
    fn run(&mut self, versions: &Versions<'_>, asked: &[&Question]) -> Result<Findings> {
        let Context { repo, console, config, .. } = self.context;
        let tip = versions.branch.commits[versions.branch.tip()].id;
        let past = match self.tree.take().filter(|past| past.commit == tip) {
            Some(past) => self.tree.insert(past),
            None => {
                let (left, setup) = (left_in_place(config)?, config.setup.as_deref());
                self.laid_out.clear();
                self.tree.insert(PastTree::open(repo, console, ("absorb", tip), &left, setup)?)
            }
        };
        let (own, there) = (&self.linters[asked[0].linter], &past.worktree);
        past.link_above(&own.settings.above)?;
        lay_out(versions, there, &mut self.laid_out, files_for(versions, own, asked)?)?;

        let command = own.linter.relocated(&repo.root, &there.root);
        let files = asked.iter().map(|it| it.name.as_path().strip_prefix(&own.linter.dir).ok());
        let files = files.collect::<Option<Vec<_>>>().filter(|it| it.len() <= MOST_NAMED_FILES);
        let files = files
            .filter(|files| own.reads_files_alone && files.iter().all(|it| it.to_str().is_some()));
        let narrowed = files.and_then(|files| {
            Some(
                FileLinter::of(&command, &there.root.join(&own.linter.dir))?
                    .command(files.into_iter()),
            )
        });
        let linter = Linter { command: narrowed.unwrap_or(command), ..own.linter.clone() };
        console.tell(Event::Busy("linting the branch's earlier commits"));
        let output = linter.run(there, own.format, &Quiet)?;
        let (scan, by_file) = Reported::all_in(there, output.as_ref())?;
        scan.check_is_of(there, repo).map(|()| Findings { by_file, scan, failure: None })
    }
}

/// What the worktree is to hold in place of the tip's files.
fn files_for(
    versions: &Versions<'_>,
    linter: &PastLinter,
    asked: &[&Question],
) -> Result<Contents> {
    let (repo, mut files) = (versions.repo, Contents::new());
    let is_manifest = |path: &RepoPath| LintRole::of(path) == LintRole::CargoManifest;
    if let Subject::Tree(tree) = asked[0].subject {
        let snapshot = &asked[0].snapshot;
        for (name, content) in versions.differences_from_tip(snapshot)? {
            if content.is_none() && linter.needs(repo, tree, &name)? {
                // Its text of that time, if it had another name then.
                if let Some(earlier) = versions.content(&name, snapshot)? {
                    files.insert(versions.name(&name, snapshot.at)?, None);
                    files.insert(name, Some(earlier));
                }
            } else if LintRole::of(&name) != LintRole::Settings {
                files.entry(name).or_insert(content);
            }
        }
    }
    for (path, today) in &linter.settings.files {
        if !is_manifest(path) {
            files.insert(path.clone(), today.clone());
        } else if let (Subject::Tree(tree), Some(today)) = (&asked[0].subject, today)
            && let Some(then) = versions.in_tree(*tree, path)?
        {
            let merged = with_lints_of(&text::decode(&then.bytes), &text::decode(&today.bytes));
            files.insert(path.clone(), Some(then.with_bytes(merged.into_bytes())));
        }
    }
    for question in asked.iter().filter(|it| matches!(it.subject, Subject::File(..))) {
        files.insert(question.name.clone(), versions.content(&question.path, &question.snapshot)?);
    }
    Ok(files)
}

/// Makes the worktree hold the tip with the `wanted` files, where it has held it with those `laid_out`.
fn lay_out(
    versions: &Versions<'_>,
    there: &Repo,
    laid_out: &mut Contents,
    wanted: Contents,
) -> Result<()> {
    let (tip, mut writes) = (versions.branch.commits[versions.branch.tip()].tree, Vec::new());
    for name in BTreeSet::from_iter(laid_out.keys().chain(wanted.keys())) {
        let version = |files: &Contents| {
            files.get(name).cloned().map_or_else(|| versions.in_tree(tip, name), Ok)
        };
        let (old, new) = (version(laid_out)?, version(&wanted)?);
        writes.extend((!Content::same(old.as_ref(), new.as_ref())).then(|| (name.clone(), new)));
    }
    // Removals go first, so that a file can take a folder's place.
    writes.sort_by_key(|(_, content)| content.is_some());
    for (name, content) in writes {
        if !(disk::is_under_a_file(&there.root, &name) || there.file(&name).is_dir()) {
            disk::write(there, &name, content.as_ref())?;
            disk::prune_folders(there, &name, &BTreeSet::new());
        }
    }
    *laid_out = wanted;
    Ok(())
}
