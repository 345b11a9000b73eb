//! A JavaScript package's linter and tests. The tests run under the package's own manager, and never
//! in a watch mode.

use serde_json::Value;

use super::{Folder, Guess, Language, WATCHES};
use crate::text::pattern;

const MANIFEST: &str = "package.json";
const BINS: [&str; 1] = ["node_modules/.bin"];

pub(super) fn detect(folder: &Folder) -> Option<Language> {
    let package: Value = serde_json::from_str(&folder.text(MANIFEST)?).unwrap_or_default();
    let program = |name| folder.program(name, &BINS);
    let biome = folder.first_of(&["biome.json", "biome.jsonc"]).and_then(|from| {
        let lint = format!("{} lint --reporter=rdjson --max-diagnostics=none", program("biome")?);
        Some(Guess::new("biome", lint, from))
    });
    let eslint =
        || Some(Guess::new("eslint", format!("{} --format json .", program("eslint")?), MANIFEST));
    Some(Language {
        linter: biome.or_else(eslint),
        build: None,
        test: tests(folder, &package).map(|run| Guess::new("package test", run, MANIFEST)),
        install: "npm install --save-dev eslint",
    })
}

fn tests(folder: &Folder, package: &Value) -> Option<String> {
    let placeholder =
        pattern(r"no test specified|^\s*(true|exit 0|echo [^;&|]*(&& *exit \d)?)?\s*$");
    let script = |name: &str| {
        package["scripts"][name].as_str().filter(|script| !placeholder.is_match(script))
    };
    // A test script that lints first is red until every finding is fixed.
    let linter = pattern(r"lint|\bxo\b|\bstandard\b");
    let lints = |name: &str| script(name).is_some_and(|script| linter.is_match(script));
    // What takes its place must be all the tests that it runs.
    let is_check = pattern(r"build|\btsc\b|format|prettier|type");
    let steps = script("test").unwrap_or_default().split("&&").map(str::trim);
    let suites = Vec::from_iter(steps.filter(|it| !(linter.is_match(it) || is_check.is_match(it))));
    let is_all = |name: &&str| {
        suites
            .iter()
            .all(|suite| suite.ends_with(&format!(" {name}")) || Some(*suite) == script(name))
    };
    let without_lint = ["test:unit", "unit", "tests-only", "test:only"]
        .into_iter()
        .filter(|name| is_all(name) && (lints("test") || lints("pretest")));
    let watching = |name: &str| script(name).is_some_and(|script| watches(package, script, 3));
    let without_watch =
        ["test:ci", "test:run", "test:once"].into_iter().filter(|_| watching("test"));
    let mut names = without_lint.chain(without_watch).chain(["test"]);
    match names.find(|name| script(name).is_some() && !watching(name)) {
        Some(name) => {
            Some(format!("{} run {name}", folder.program(manager(folder, package), &BINS)?))
        }
        None => once(folder, script("test").filter(|_| script("pretest").is_none())?),
    }
}

fn manager<'a>(folder: &Folder, package: &'a Value) -> &'a str {
    let by_lockfile = [
        ("pnpm-lock.yaml", "pnpm"),
        ("yarn.lock", "yarn"),
        ("bun.lock", "bun"),
        ("bun.lockb", "bun"),
    ];
    let named = package["packageManager"].as_str().and_then(|it| it.split('@').next());
    let named = named.filter(|name| matches!(*name, "npm" | "pnpm" | "yarn" | "bun"));
    let locked = by_lockfile.into_iter().find(|(file, _)| folder.first_of(&[file]).is_some());
    named.or(locked.map(|(_, manager)| manager)).unwrap_or("npm")
}

/// Whether the command asks for a watch mode, or runs a script of the package's that does.
pub(super) fn starts_watch(folder: &Folder, command: &str) -> bool {
    let package = folder.text(MANIFEST).and_then(|text| serde_json::from_str(&text).ok());
    watches(&package.unwrap_or_default(), command, 3)
}

fn watches(package: &Value, command: &str, depth: usize) -> bool {
    let runs = pattern(r"\b(?:npm|pnpm|yarn|bun) +(?:run +)?(?:-\S+ +)*([\w:.-]+)");
    let mut scripts =
        runs.captures_iter(command).filter_map(|it| package["scripts"][&it[1]].as_str());
    pattern(WATCHES).is_match(command)
        || (depth > 0 && scripts.any(|it| watches(package, it, depth - 1)))
}

/// A script that is one runner in its watch mode, as a command that ends.
fn once(folder: &Folder, script: &str) -> Option<String> {
    let found = pattern(r"^(jest|vitest|mocha|ava|node|bun)( [^;&|]*)$").captures(script.trim())?;
    let watch = pattern(r"^(--watch(All)?(=true)?|-w|watch|dev)$");
    let arguments = found[2]
        .split(' ')
        .filter(|word| !watch.is_match(word) || (*word, &found[1]) == ("-w", "jest"));
    let command = folder.program(&found[1], &BINS)? + &Vec::from_iter(arguments).join(" ");
    Some(command).filter(|command| !pattern(WATCHES).is_match(command))
}
