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
    let script = |name: &str| {
        package["scripts"][name].as_str().filter(|script| !script.contains("no test specified"))
    };
    // A test script that lints first is red until every finding is fixed.
    let lints = |name: &str| {
        script(name).is_some_and(|script| pattern(r"lint|\bxo\b|\bstandard\b").is_match(script))
    };
    let without_lint = ["test:unit", "unit", "tests-only", "test:only"]
        .into_iter()
        .filter(|_| lints("test") || lints("pretest"));
    let watching = |name: &str| watches(package, name, 3);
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

/// Whether the script asks for a watch mode, or runs one that does.
fn watches(package: &Value, name: &str, depth: usize) -> bool {
    let Some(script) = package["scripts"][name].as_str() else { return false };
    let runs = pattern(r"\b(?:npm|pnpm|yarn|bun) +(?:run +)?(?:-\S+ +)*([\w:.-]+)");
    pattern(WATCHES).is_match(script)
        || (depth > 0 && runs.captures_iter(script).any(|it| watches(package, &it[1], depth - 1)))
}

/// A script that is one runner in its watch mode, as a command that ends.
fn once(folder: &Folder, script: &str) -> Option<String> {
    let found = pattern(r"^(jest|vitest|mocha|ava|node|bun)( [^;&|]*)$").captures(script.trim())?;
    let watch = pattern(r"^(--watch(All)?(=true)?|-w|watch|dev)$");
    let arguments = found[2].split(' ').filter(|word| !watch.is_match(word));
    let command = folder.program(&found[1], &BINS)? + &Vec::from_iter(arguments).join(" ");
    Some(command).filter(|command| !pattern(WATCHES).is_match(command))
}
