//! A JavaScript package's test script. It runs under the package's own manager, without its lint
//! steps, and never in a watch mode.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::Folder;
use crate::text::pattern;

pub(super) const MANIFEST: &str = "package.json";
pub(super) const BINS: [&str; 1] = ["node_modules/.bin"];

/// Matches a command that would wait for changes and never end.
static WATCHES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)--watch(All)?(=true)?(\s|$|-)|\b(vitest|mocha|ava)\b[^;&|\n]* (-w|watch|dev)(\s|$)",
        r"|\b(nodemon|ptw|pytest-watch|watchexec|entr|bacon|cargo[ -]watch)\b|--looponfail"
    ))
});
/// Scripts may run each other in a circle.
const MOST_NESTED: usize = 3;

/// Whether a command, or a script or task of this name, is a linter or a format check. Such a step is
/// red until every finding is fixed.
pub(super) fn lints(step: &str) -> bool {
    static LINTS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"^[@\s-]*(?:(?:\S*/)?(?:npx|npm|pnpm|yarn|bunx?|uvx?|poetry|pdm|cargo|go|make|just|env|cross-env|\w+=\S*",
            r"|python[0-9.]*|run|exec|-\S+|\$\S+) +)*(?:\S*/)?(?:(?:test:|check:)?(?:\w*-)?(?:es|ox|py|style|ts)?lint\b[\w:*-]*",
            r"|xo|standard|biome|ruff|flake8|black|isort|clippy|vet|prettier\S*|(?:go|rust)?fmt|format\S*|pre-commit)(?:\s|$)"
        ))
    });
    LINTS.is_match(step)
}

struct Package<'a> {
    folder: &'a Folder,
    manifest: Value,
}

/// Each way to run the tests here, best first.
pub(super) fn tests(folder: &Folder) -> Vec<String> {
    let package = Package::of(folder);
    let own = package.manager();
    // Any manager runs a script once the dependencies are there.
    let has_dependencies = folder.and_above().any(|(_, it)| it.path.join("node_modules").is_dir());
    let managers = [own].into_iter().chain((own != "npm" && has_dependencies).then_some("npm"));
    let managers = Vec::from_iter(managers.filter_map(|name| folder.program(name, &BINS)));
    let unit_tests = managers.first().and_then(|manager| package.command(manager, "test:unit"));
    let mut all = Vec::from_iter(managers.iter().filter_map(|manager| package.tests(manager)));
    all.extend(unit_tests.filter(|it| !all.contains(it)));
    all
}

/// Whether the command asks for a watch mode, or runs a script of the package's that does.
pub(super) fn starts_watch(folder: &Folder, command: &str) -> bool {
    Package::of(folder).reaches(command, &|it| WATCHES.is_match(it), MOST_NESTED)
}

impl<'a> Package<'a> {
    fn of(folder: &'a Folder) -> Self {
        let manifest = folder.text(MANIFEST).and_then(|text| serde_json::from_str(&text).ok());
        Self { folder, manifest: manifest.unwrap_or_default() }
    }

    fn script(&self, name: &str) -> Option<&str> {
        static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"no test specified|^\s*(true|exit 0|echo [^;&|]*(&& *exit \d)?)?\s*$")
        });
        self.manifest["scripts"][name].as_str().filter(|script| !PLACEHOLDER.is_match(script))
    }

    /// Whether the command is such a one, or runs a script that is.
    fn reaches(&self, command: &str, is_such: &dyn Fn(&str) -> bool, depth: usize) -> bool {
        let mut scripts = called_by(command).filter_map(|name| self.script(name));
        is_such(command) || (depth > 0 && scripts.any(|it| self.reaches(it, is_such, depth - 1)))
    }

    fn manager(&self) -> &'static str {
        let lockfiles = [
            ("pnpm", "pnpm-lock.yaml"),
            ("yarn", "yarn.lock"),
            ("bun", "bun.lock"),
            ("bun", "bun.lockb"),
            ("npm", "package-lock.json"),
        ];
        let found = self.folder.and_above().find_map(|(_, folder)| {
            let manifest = Package::of(&folder).manifest;
            let named = manifest["packageManager"].as_str().and_then(|it| it.split('@').next());
            (lockfiles.iter().find(|(name, _)| Some(*name) == named))
                .or_else(|| lockfiles.iter().find(|(_, file)| folder.first_of(&[file]).is_some()))
        });
        found.map_or("npm", |(name, _)| name)
    }

    fn tests(&self, manager: &str) -> Option<String> {
        let watches =
            |name: &str| self.script(name).is_some_and(|script| starts_watch(self.folder, script));
        let without_watch =
            ["test:ci", "test:run", "test:once"].into_iter().filter(|_| watches("test"));
        match without_watch.chain(["test"]).find(|it| self.script(it).is_some() && !watches(it)) {
            Some(name) => self.command(manager, name),
            None => self.once(self.script("test").filter(|_| self.script("pretest").is_none())?),
        }
    }

    fn command(&self, manager: &str, name: &str) -> Option<String> {
        self.script(name).filter(|script| !starts_watch(self.folder, script))?;
        Some(self.steps(manager, name, MOST_NESTED).join(" && ")).filter(|it| !it.is_empty())
    }

    /// The commands that do what a script and its `pre` and `post` scripts do, less their lint steps.
    fn steps(&self, manager: &str, name: &str, depth: usize) -> Vec<String> {
        let scripts = [format!("pre{name}"), name.into(), format!("post{name}")];
        let steps = scripts.iter().filter_map(|it| self.script(it));
        let steps = Vec::from_iter(steps.flat_map(|it| self.split(manager, it)));
        let has_lint = |step: &str| self.split(manager, step).iter().any(|it| lints(it));
        let leads_to_lint = |step: &String| self.reaches(step, &has_lint, depth);
        if depth == 0 || !steps.iter().any(leads_to_lint) {
            return vec![format!("{manager} run {name}")];
        }
        let without_lint = |step: String| match called_by(&step).last() {
            Some(inner) if leads_to_lint(&step) => self.steps(manager, inner, depth - 1),
            _ => vec![self.with_own_programs(&step)],
        };
        // As a script named `lint-and-test` does.
        let runner =
            pattern(r"(?:^|[;&] *)(?:npx )?(?:jest|vitest|mocha|ava|tape?|uvu)\b| --test\b");
        let tests = |step: &String| self.reaches(step, &|it| runner.is_match(it), depth);
        steps
            .into_iter()
            .filter(|step| !lints(step) || tests(step))
            .flat_map(without_lint)
            .collect()
    }

    /// A script's commands, with a command for each script that it hands to `run-s` or the like.
    fn split(&self, manager: &str, script: &str) -> Vec<String> {
        let runner = pattern(r"^(?:run-s|run-p|npm-run-all2?) ");
        let one_by_one = |step: &str| {
            if !runner.is_match(step) {
                return vec![step.to_owned()];
            }
            let names = self.manifest["scripts"].as_object().into_iter().flat_map(|it| it.keys());
            let matching = step.split_whitespace().skip(1).flat_map(|word| {
                let word = regex::escape(word.trim_matches(['"', '\'']));
                let glob =
                    pattern(&format!("^{}$", word.replace(r"\*\*", ".*").replace(r"\*", "[^:]*")));
                names.clone().filter(move |name| glob.is_match(name))
            });
            matching.map(|name| format!("{manager} run {name}")).collect()
        };
        let steps = script.split("&&").flat_map(|part| part.split(';')).map(str::trim);
        steps.flat_map(one_by_one).collect()
    }

    /// A manager puts these on the PATH of a script.
    fn with_own_programs(&self, step: &str) -> String {
        let own = step.split_whitespace().filter_map(|it| self.folder.own_program(it, &BINS));
        match own.filter_map(|program| Some(program.rsplit_once('/')?.0.to_owned())).next() {
            Some(bin) => format!(r#"PATH="$PWD/{bin}:$PATH" {step}"#),
            None => step.into(),
        }
    }

    /// A script that is one runner in its watch mode, as a command that ends.
    fn once(&self, script: &str) -> Option<String> {
        let runner = pattern(r"^(jest|vitest|mocha|ava|node|bun)( [^;&|]*)$");
        let found = runner.captures(script.trim())?;
        let watch = pattern(r"^(--watch(All)?(=true)?|-w|watch|dev)$");
        let arguments = found[2]
            .split(' ')
            .filter(|word| !watch.is_match(word) || (*word, &found[1]) == ("-w", "jest"));
        let command = self.folder.program(&found[1], &BINS)? + &Vec::from_iter(arguments).join(" ");
        Some(command).filter(|command| !WATCHES.is_match(command))
    }
}

/// The names of the scripts that a command runs.
fn called_by(command: &str) -> impl Iterator<Item = &str> {
    static RUNS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\b(?:npm|pnpm|yarn|bun) +(?:-\S+ +)*(?:run +)?(?:-\S+ +)*([\w:.-]+)")
    });
    RUNS.captures_iter(command).filter_map(|found| Some(found.get(1)?.as_str()))
}
