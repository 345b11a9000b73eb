//! The proof that an isolated run's gates read its worktree. What passes there lands on the user's
//! own branch, so each gate is held to it, and then each package.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::coverage::{Noticed, code_among, has_tests, unseen};
use super::{CoverageProbe, Tester};
use crate::error::Result;
use crate::gate::Gate;
use crate::path::RepoPath;
use crate::policy::change::is_test_file;
use crate::project::Project;
use crate::workspace::{Changes, Workspace};

/// Folders that hold packages, and are none.
const CONTAINERS: [&str; 7] = ["src", "lib", "libs", "packages", "crates", "apps", "services"];

/// What has been shown so far, which the later sessions of a command start from.
#[derive(Debug, Clone, Default)]
pub struct Proof {
    /// The numbers of the gates that have been tried on code, and of those tried on tests alone.
    on_code: BTreeSet<usize>,
    on_tests: BTreeSet<usize>,
    /// Whether any gate notices when the package's files are broken.
    packages: BTreeMap<PathBuf, bool>,
}

/// The top folder of the package that a file is in. Each may be installed in its own way.
fn package_of(path: &RepoPath) -> PathBuf {
    let mut package = PathBuf::new();
    for name in path.folders().next().into_iter().flatten() {
        package.push(name);
        if !CONTAINERS.iter().any(|container| name == *container) {
            break;
        }
    }
    package
}

impl Tester {
    pub fn proof(&self) -> &Proof {
        &self.options.proof
    }

    pub(super) fn prove_isolation(
        &mut self,
        workspace: &mut Workspace<'_>,
        paths: &BTreeSet<RepoPath>,
    ) -> Result<()> {
        if workspace.isolation().is_none() {
            return Ok(());
        }
        // What fails only there would guard in the checkout.
        let gates = self.baselines.gates.iter().chain(&self.baselines.set_aside);
        let red = Vec::from_iter(gates.filter(|it| !it.run.is_green()).cloned());
        if self.options.coverage == CoverageProbe::Worktree && !red.is_empty() {
            return Err(unseen(workspace, workspace.repo, &red));
        }
        let files = code_among(paths);
        let is_noticed = self.prove_gates(workspace, &files)?;
        if self.options.coverage == CoverageProbe::EachFile {
            return Ok(());
        }
        let mut packages = BTreeMap::<_, Vec<_>>::new();
        for path in files.into_iter().filter(|path| !is_test_file(path)) {
            packages.entry(package_of(&path)).or_default().push(path);
        }
        if is_noticed && packages.len() == 1 {
            self.options.proof.packages.extend(packages.keys().map(|only| (only.clone(), true)));
        }
        packages
            .into_iter()
            .try_for_each(|(package, files)| self.prove_package(workspace, package, files))
    }

    /// Says whether gates were tried now, and noticed these files.
    fn prove_gates(&mut self, workspace: &mut Workspace<'_>, files: &[RepoPath]) -> Result<bool> {
        let (proof, are_tests) = (&self.options.proof, files.iter().all(is_test_file));
        let is_tried = |number| {
            proof.on_code.contains(&number) || (are_tests && proof.on_tests.contains(&number))
        };
        if self.baselines.gates.iter().all(|it| is_tried(it.number) || !it.gate.covers(files)) {
            return Ok(false);
        }
        let (seeing, mut blind) = self.sort_by_sight(workspace, files)?;
        if seeing.is_empty() && self.options.coverage == CoverageProbe::EachFile {
            // Their fixes will say that they are untested.
            return Ok(false);
        }
        let proof = &mut self.options.proof;
        let tried = if are_tests { &mut proof.on_tests } else { &mut proof.on_code };
        tried.extend(seeing.iter().chain(&blind).map(|baseline| baseline.number));
        if has_tests(&seeing) && !blind.is_empty() {
            // Such as `cargo build` for an example, or another language's tests.
            let Project { gates, runners, .. } = Project::detect(workspace.checkout)?;
            let is_stock =
                |gate: &Gate| gates.iter().chain(&runners).any(|it| it.run == gate.command);
            blind.retain(|baseline| !(are_tests || is_stock(&baseline.gate)));
        }
        if blind.is_empty() {
            return Ok(!seeing.is_empty());
        }
        Err(unseen(workspace, workspace.repo, &blind))
    }

    fn prove_package(
        &mut self,
        workspace: &mut Workspace<'_>,
        package: PathBuf,
        files: Vec<RepoPath>,
    ) -> Result<()> {
        // A linter notices any file, wherever the tests take it from.
        let tests = self
            .baselines
            .gates
            .iter()
            .filter(|it| !it.run.results.is_empty() && it.gate.covers(&files));
        let tests = Vec::from_iter(tests.map(|it| it.gate.command.clone()));
        let is_wanted = |gate: &Gate| tests.is_empty() || tests.contains(&gate.command);
        let is_noticed = match self.options.proof.packages.get(&package) {
            Some(&known) => known,
            None => match self.notices(workspace, &Changes::default(), &files, is_wanted)? {
                Noticed::Untried => return Ok(()),
                noticed => noticed == Noticed::Yes,
            },
        };
        if !is_noticed && self.options.coverage == CoverageProbe::Worktree {
            return Err(unseen(workspace, workspace.repo, &self.baselines.gates));
        }
        if self.options.proof.packages.insert(package, is_noticed).is_none() && !is_noticed {
            workspace.console.warn(&format!(
                "no test notices when {} is broken, so those fixes say `Fix-Verified: none`",
                crate::text::some_of(&files)
            ));
        }
        self.coverage.unnoticed.extend(files.into_iter().filter(|_| !is_noticed));
        Ok(())
    }
}
