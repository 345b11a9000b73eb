//! Which folders of a repository are projects, and whose tools cover which paths.
//!
//! A project inside another has its own linter where it has settings for one, and its own gates where
//! it has tests. The outer project's tools then leave its folder alone, and otherwise cover it. A
//! project's gates also cover the projects that it uses.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::formatter::endings_of;
use super::uses::Uses;
use super::{Folder, Formatter, Guess, Language, Project, go, javascript, python, rust, tasks};
use crate::error::Result;
use crate::path::RepoPath;
use crate::repo::Repo;
use crate::text;

const LANGUAGES: [fn(&Folder) -> Option<Language>; 4] =
    [rust::detect, python::detect, javascript::detect, go::detect];

/// The files that may make their folder a project.
static MARKS: LazyLock<Regex> = LazyLock::new(|| {
    let names = concat!(
        r"^(?:Cargo\.toml|go\.mod|package\.json|pyproject\.toml|setup\.py|setup\.cfg|requirements\.txt",
        r"|\.?ruff\.toml|\.flake8|\.?biome\.jsonc?|\.(?:ox|es)lintrc(?:\.\w+)?|(?:ox|es)lint\.config\.\w+)$"
    );
    text::byte_pattern(names)
});
/// What these folders hold is a sample or someone else's, unless a command is started there.
const NO_PROJECTS: &str = "fixtures __fixtures__ testdata test_data vendor third_party node_modules \
    template templates example examples fuzz";

/// One folder's tools, as though nothing were above or below it.
struct Part {
    dir: PathBuf,
    languages: Vec<Language>,
    task: Option<Guess>,
    /// Read only where a repository has several projects.
    uses: Uses,
}

impl Project {
    /// The innermost project that the current folder is in, or those that it holds.
    pub fn detect(repo: &Repo) -> Result<Self> {
        let (files, current) = (repo.index().paths()?, repo.prefix.as_path());
        let mut parts = Vec::new();
        for dir in folders(&files, current) {
            let folder = Folder::within(&repo.root, dir);
            let languages = Vec::from_iter(LANGUAGES.iter().filter_map(|detect| detect(&folder)));
            let (task, uses) = (tasks::test(&folder), Uses::default());
            let part = Part { dir: dir.into(), languages, task, uses };
            if !part.languages.is_empty() || part.task.is_some() {
                parts.push(part.without_what_is_covered(&parts, &files).with_languages_apart());
            }
        }
        if parts.len() > 1 {
            let uses =
                Uses::of_each(&repo.root, &Vec::from_iter(parts.iter().map(|it| &*it.dir)), &files);
            parts.iter_mut().zip(uses).for_each(|(part, uses)| part.uses = uses);
        }
        let around = parts.iter().rfind(|part| current.starts_with(&part.dir));
        let holds_some = parts.iter().any(|part| part.dir.starts_with(current));
        let dir = if holds_some { current } else { around.map_or(Path::new(""), |part| &part.dir) };
        let mut project = Self { dir: dir.into(), ..Self::default() };
        project.add_linters_and_formatters(dir, &parts);
        project.add_gates(dir, &parts);
        Ok(project)
    }

    /// `parts` are all of the repository's, outermost first.
    fn add_linters_and_formatters(&mut self, dir: &Path, parts: &[Part]) {
        let all = || parts.iter().flat_map(|part| &part.languages);
        // A linter with no settings is a last resort, since ESLint cannot run without.
        let has_settings = all().flat_map(|it| &it.linters).any(|it| it.is_own);
        let is_inside = |part: &&Part| part.dir.starts_with(dir);
        for part in parts.iter().filter(|part| is_inside(part) || dir.starts_with(&part.dir)) {
            let inner = Vec::from_iter(parts.iter().filter(|inner| part.holds(inner)));
            for language in &part.languages {
                let is_wanted = parts.iter().filter(is_inside).any(|it| it.has(language).is_some());
                let lints = |it: &Part| it.has(language).is_some_and(|it| !it.linters.is_empty());
                let is_taken_over = inner.iter().any(|it| dir.starts_with(&it.dir) && lints(it));
                if !is_wanted || is_taken_over {
                    continue;
                }
                let is_unlinted =
                    !all().any(|it| it.name == language.name && !it.linters.is_empty());
                if is_unlinted && !self.missing.contains(&language.install) {
                    self.missing.push(language.install);
                }
                for linter in &language.linters {
                    if !linter.is_own && has_settings && linter.guess.name == "eslint" {
                        continue;
                    }
                    let mut guess = linter.guess.clone();
                    let left_out = inner.iter().filter(|it| lints(it)).map(|it| part.way_to(it));
                    for (flag, folder) in linter.leave_out.into_iter().cycle().zip(left_out) {
                        guess.run +=
                            &format!(" {flag} {}", text::shell_word(&format!("{folder}/")));
                    }
                    self.sources.push(part.at_root(guess));
                }
            }
            let formatters = part.languages.iter().flat_map(|it| it.formatters.clone());
            self.formatters.splice(0..0, formatters.map(|it| part.formatter_at_root(it)));
        }
    }

    /// Those that cover any project whose files a run in `dir` may fix.
    fn add_gates(&mut self, dir: &Path, parts: &[Part]) {
        let around = parts.iter().rfind(|part| dir.starts_with(&part.dir));
        let fixed = Vec::from_iter(parts.iter().filter(|it| it.dir.starts_with(dir)).chain(around));
        for part in parts {
            let (tested, left_out) = part.reach(parts);
            let is_reached = |it: &&Part| {
                let is_in = |outer: &&Part| it.dir.starts_with(&outer.dir);
                tested.iter().any(is_in) && !left_out.iter().any(is_in)
            };
            if !fixed.iter().any(is_reached) {
                continue;
            }
            let mut paths = Vec::from_iter(tested.iter().map(|it| it.glob()));
            if paths.contains(&String::new()) {
                paths.clear();
            }
            paths.extend(left_out.iter().map(|it| format!("!{}", it.glob())));
            let placed = |guess: Guess| Guess {
                paths: [&*paths, &guess.paths].concat(),
                ..part.at_root(guess)
            };
            self.gates.extend(part.gates().into_iter().map(placed));
            self.runners.extend(part.runners().cloned().map(placed));
        }
    }
}

/// Those that may be projects, outermost first.
fn folders<'a>(files: &'a [RepoPath], current: &'a Path) -> BTreeSet<&'a Path> {
    let marked = files.iter().filter(|path| MARKS.is_match(path.file_name()));
    let is_project = |dir: &&Path| {
        let shared = current.ancestors().find(|above| dir.starts_with(above));
        let mut own = dir.iter().skip(shared.map_or(0, |it| it.iter().count()));
        !own.any(|name| NO_PROJECTS.split(' ').any(|other| name == other))
    };
    let dirs = marked.filter_map(|path| path.folders().next()).filter(is_project);
    dirs.chain(current.ancestors()).collect()
}

impl Part {
    /// The projects that its gates are for, which are itself and those that it uses, and the projects
    /// inside those that they say nothing of.
    fn reach<'p>(&'p self, parts: &'p [Self]) -> (Vec<&'p Self>, Vec<&'p Self>) {
        let (mut tested, mut others) = (vec![self], Vec::from_iter(parts));
        others.retain(|other| other.dir != self.dir);
        let mut users = 0..;
        while let Some(&user) = users.next().and_then(|at| tested.get(at)) {
            tested.extend(others.extract_if(.., |other| {
                user.uses.includes(&other.uses)
                    && other.languages.iter().any(|it| user.has(it).is_some())
            }));
        }
        others.retain(|other| {
            tested.iter().any(|it| it.holds(other) && it.leaves_tests_to(other))
                && !tested.iter().any(|it| other.holds(it))
        });
        (tested, others)
    }

    /// Keeps each language's gates off the files that another's linter is for. Only Rust is commonly
    /// built into another language's package.
    fn with_languages_apart(mut self) -> Self {
        let linted = self.languages.iter().filter(|it| it.name != "Rust");
        let linted = Vec::from_iter(
            linted.filter_map(|it| Some((it.name, endings_of(&it.linters.first()?.guess.run)?))),
        );
        for Language { name, build, test, .. } in &mut self.languages {
            let others = linted.iter().filter(|(other, _)| other != name);
            let globs =
                others.map(|(_, endings)| format!("!**/*.{{{}}}", endings.replace(' ', ",")));
            build.iter_mut().chain(test).for_each(|gate| gate.paths.extend(globs.clone()));
        }
        self
    }

    fn holds(&self, other: &Self) -> bool {
        other.dir != self.dir && other.dir.starts_with(&self.dir)
    }

    fn has(&self, language: &Language) -> Option<&Language> {
        self.languages.iter().find(|own| own.name == language.name)
    }

    /// Without the linters and the tests that a project above it stands for.
    fn without_what_is_covered(mut self, earlier: &[Self], files: &[RepoPath]) -> Self {
        let above = Vec::from_iter(earlier.iter().filter(|outer| outer.holds(&self)));
        for language in &mut self.languages {
            let outer = Vec::from_iter(above.iter().filter_map(|outer| outer.has(language)));
            let outer_linters = Vec::from_iter(outer.iter().flat_map(|it| &it.linters));
            language.linters.retain(|own| {
                // Biome reads the settings of inner folders by itself.
                let is_read = own.guess.name == "biome"
                    && outer_linters.iter().any(|it| it.guess.name == "biome");
                !is_read && (own.is_own || outer_linters.is_empty())
            });
            if !(outer.is_empty() || language.is_package) && language.linters.is_empty() {
                language.formatters.clear();
            }
            let has_outer_tests = outer.iter().any(|it| it.test.is_some());
            let is_root = self.dir.as_os_str().is_empty();
            let lacks_tests =
                language.name == "Python" && !is_root && !has_python_tests(&self.dir, files);
            if lacks_tests || (has_outer_tests && !language.is_package) {
                language.test = None;
            }
        }
        self
    }

    fn runners(&self) -> impl Iterator<Item = &Guess> {
        self.languages.iter().filter_map(|language| language.test.as_ref())
    }

    /// A task of its own is the project's word on how it is tested, if that can run here.
    fn gates(&self) -> Vec<Guess> {
        let builds = self.languages.iter().filter_map(|language| language.build.clone());
        let Some(task) = self.task.clone() else {
            return builds.chain(self.runners().cloned()).collect();
        };
        let or_else = match Vec::from_iter(self.runners())[..] {
            [] => Vec::new(),
            [only] => [std::slice::from_ref(&only.run), &only.or_else].concat(),
            ref all => vec![Vec::from_iter(all.iter().map(|it| it.run.as_str())).join("\n")],
        };
        builds.chain([Guess { or_else, ..task }]).collect()
    }

    /// Whether its gates say nothing of an inner project: that has its own, or is in another language.
    fn leaves_tests_to(&self, inner: &Self) -> bool {
        let is_foreign =
            self.task.is_none() && inner.languages.iter().all(|it| self.has(it).is_none());
        // Such as a docs folder with its requirements.txt.
        let is_package =
            inner.languages.iter().any(|it| it.is_package || it.linters.iter().any(|it| it.is_own));
        !inner.gates().is_empty() || (is_foreign && is_package)
    }

    fn way_to(&self, inner: &Self) -> String {
        inner.dir.strip_prefix(&self.dir).unwrap_or(&inner.dir).to_string_lossy().into_owned()
    }

    fn glob(&self) -> String {
        globset::escape(&self.dir.to_string_lossy())
    }

    fn at_root(&self, mut guess: Guess) -> Guess {
        if self.dir.as_os_str().is_empty() {
            return guess;
        }
        let enter = format!("cd {} && ", text::shell_word(&format!("./{}", self.dir.display())));
        guess.or_else.iter_mut().chain([&mut guess.run]).for_each(|run| run.insert_str(0, &enter));
        guess.name = format!("{} in {}", guess.name, self.dir.display());
        guess.from = self.dir.join(&guess.from).display().to_string();
        guess
    }

    fn formatter_at_root(&self, mut formatter: Formatter) -> Formatter {
        formatter.dir.clone_from(&self.dir);
        formatter
    }
}

fn has_python_tests(dir: &Path, files: &[RepoPath]) -> bool {
    let is_test = |name: &[u8]| {
        name.ends_with(b"_test.py") || (name.starts_with(b"test") && name.ends_with(b".py"))
    };
    files.iter().any(|path| is_test(path.file_name()) && path.as_path().starts_with(dir))
}
