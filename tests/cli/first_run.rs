//! A project with no configuration. The tools are stand-ins on a PATH that holds nothing else.

use serde_json::json;

use crate::prompts::Screen;
use crate::sandbox::{Ran, Sandbox};
use crate::walking::{NO_BAD, three_fixes};

const ONLY_OWN_TOOLS: &str = "export PATH=$HOME/bin";

pub fn install(repo: &Sandbox, tools: &[&str]) {
    repo.sh("mkdir -p ../bin; for tool in git git-fix sh cat grep; do ln -sf \"$(command -v $tool)\" ../bin; done");
    tools.iter().for_each(|tool| repo.script(&format!("../bin/{tool}"), "echo \"$0\" >>~/ran"));
}

pub fn run(repo: &Sandbox, script: &str) -> Ran {
    repo.run(&format!("{ONLY_OWN_TOOLS}; {script}"))
}

/// With three findings from its linter, of which the second fails its tests.
fn python_project() -> Sandbox {
    let repo = three_fixes();
    repo.write("pyproject.toml", "");
    repo.commit_all();
    install(&repo, &[]);
    repo.script(
        "../bin/ruff",
        "echo ruff >>~/ran; grep -q one a.txt && cat ~/report.json || echo []",
    );
    repo.script("../bin/pytest", &format!("echo pytest >>~/ran; {NO_BAD}"));
    repo
}

type Case<'a> = (&'a [(&'a str, &'a str)], &'a [&'a str], &'a [&'a str]);

#[test]
fn each_kind_of_project_gives_its_installed_linter_and_its_test_command() {
    let lints_first = r#"{"scripts": {"test": "eslint . && npm run unit", "unit": "tape"}}"#;
    let cases: [Case<'_>; 11] = [
        (
            &[("Cargo.toml", "\u{feff}[workspace]\r\n")],
            &["cargo", "cargo-clippy"],
            &["cargo clippy --workspace ", "cargo build --workspace", "cargo test --workspace "],
        ),
        (&[("Cargo.toml", "[package]")], &["cargo"], &["cargo build", "cargo test --no-fail-fast"]),
        (
            &[("pyproject.toml", "")],
            &["ruff", "pytest", "python"],
            &["ruff check ", "python -m pytest "],
        ),
        (
            &[("setup.py", ""), (".venv/bin/ruff", ""), ("tests/test_a.py", "TestCase")],
            &["ruff", "python3"],
            &[".venv/bin/ruff ", "python3 -m unittest discover -s tests"],
        ),
        (
            &[("package.json", lints_first), ("node_modules/.bin/eslint", "")],
            &["npm"],
            &["node_modules/.bin/eslint ", "npm run unit"],
        ),
        (
            &[("package.json", r#"{"scripts": {"test": "vitest"}}"#), ("yarn.lock", "")],
            &["npm", "yarn"],
            &["yarn run test"],
        ),
        (
            &[("package.json", r#"{"scripts": {"test": "echo \"Error: no test specified\""}}"#)],
            &["npm"],
            &[],
        ),
        (
            &[("go.mod", ""), ("Makefile", "test := 1\ntests:\n")],
            &["go", "make"],
            &["go vet ", "go test -json "],
        ),
        (
            &[("go.mod", ""), ("Makefile", "all:\r\ncheck test: all\r\n")],
            &["go", "golangci-lint", "make"],
            &["golangci-lint run ", "make test"],
        ),
        (
            &[("justfile", "test *args:\n  true\n"), ("mise.toml", "[tasks.test]\n")],
            &["just"],
            &["just test"],
        ),
        (&[("mise.toml", "[tasks]\nlint = 'x'\ntest = 'y'\n")], &["mise"], &["mise run test"]),
    ];
    cases.into_iter().for_each(assert_found);
}

pub fn assert_found((files, tools, wanted): Case<'_>) {
    let repo = Sandbox::with(files);
    install(&repo, tools);
    let found = run(&repo, "git fix init --json").ok().json();
    let guesses = ["sources", "gates"].iter().flat_map(|key| found[key].as_array().unwrap());
    let commands: Vec<_> = guesses.map(|guess| guess["run"].as_str().unwrap()).collect();
    let agrees = commands.iter().zip(wanted).all(|(command, start)| command.starts_with(start));
    assert!(agrees && commands.len() == wanted.len(), "{files:?}: {commands:?}");
    assert!(!repo.exists("../ran"));
    // Whatever was found, the file is one that loads.
    repo.fix(&["walk", "--from", "true", "--yes", "--no-test"]).ok();
}

#[test]
fn a_python_projects_manager_runs_its_tests() {
    let (manifest, tools) = (("pyproject.toml", ""), ["uv", "poetry", "pdm", "pytest", "python3"]);
    assert_found((&[manifest, ("uv.lock", "")], &tools, &["uv run pytest -q"]));
    assert_found((&[manifest, ("pdm.lock", "")], &tools, &["pdm run pytest -q"]));
    assert_found((&[("pyproject.toml", "[tool.poetry]\n")], &tools, &["poetry run pytest -q"]));
    let only_unittests = [manifest, ("uv.lock", ""), ("tests/test_a.py", "TestCase")];
    assert_found((&only_unittests, &tools, &["uv run python3 -m unittest"]));
}

#[test]
fn no_weaker_gate_is_guessed_for_one_that_is_not_installed() {
    let (manifest, old) = (("pyproject.toml", ""), ("tests/test_a.py", "TestCase"));
    assert_found((&[("pyproject.toml", "[tool.pytest]"), old], &["python3"], &[]));
    assert_found((&[manifest, old, ("tests/b/test_b.py", "def test_b(): 1")], &["python3"], &[]));
    let package = ("package.json", r#"{"scripts": {"test": "mocha"}}"#);
    assert_found((&[package, ("pnpm-lock.yaml", "")], &["npm"], &[]));
}

#[test]
fn a_package_is_tested_with_its_own_manager() {
    let tools = ["npm", "pnpm", "yarn", "bun"];
    let package = ("package.json", r#"{"scripts": {"test": "mocha"}}"#);
    assert_found((&[package, ("pnpm-lock.yaml", "")], &tools, &["pnpm run test"]));
    assert_found((&[package, ("bun.lockb", "")], &tools, &["bun run test"]));
    let named = r#"{"packageManager": "yarn@4.1.0", "scripts": {"test": "mocha"}}"#;
    assert_found((&[("package.json", named)], &tools, &["yarn run test"]));
}

#[test]
fn one_of_two_suites_does_not_stand_for_a_script_that_lints_first() {
    let package =
        r#"{"scripts": {"test": "eslint . && npm run unit && npm run e2e", "unit": "tape"}}"#;
    assert_found((&[("package.json", package)], &["npm"], &["npm run unit && npm run e2e"]));
}

#[test]
fn a_placeholder_is_no_test_script() {
    assert_found((&[("package.json", r#"{"scripts": {"test": "echo none yet"}}"#)], &["npm"], &[]));
}

#[test]
fn no_watch_mode_is_guessed() {
    let cases = [
        (r#""test": "jest --watchAll", "test:ci": "jest""#, &["npm run test:ci"][..]),
        (r#""test": "jest --watch --coverage""#, &["jest --coverage"]),
        (r#""test": "jest --watch -w 2""#, &["jest -w 2"]),
        (r#""test": "vitest watch""#, &["vitest"]),
        (r#""test": "npm run dev", "dev": "nodemon t.js""#, &[]),
        (r#""test": "tsc && mocha -w""#, &[]),
        (r#""test": "jest --watchAll=false""#, &["npm run test"]),
    ];
    for (scripts, wanted) in cases {
        let package = format!(r#"{{"scripts": {{{scripts}}}}}"#);
        assert_found((&[("package.json", &package)], &["npm", "jest", "vitest"], wanted));
    }
    let files = [
        ("package.json", r#"{"scripts": {"test": "nodemon t.js"}}"#),
        ("Makefile", "test:\n\tnpm test\n"),
    ];
    assert_found((&files, &["npm", "make"], &[]));
    let files = [("Cargo.toml", ""), ("Makefile", "test:\n\tcargo watch -x test\n")];
    assert_found((&files, &["cargo", "make"], &["cargo build", "cargo test"]));
}

/// A first walk on a terminal, once it has shown the linter and the tests that it found.
fn first_walk(repo: &Sandbox) -> Screen {
    Screen::open(repo, &format!("{ONLY_OWN_TOOLS}; exec git-fix walk --rounds 1"))
        .sees("ruff check")
        .sees("pytest -q")
}

#[test]
fn without_a_terminal_a_first_walk_shows_what_it_found_and_runs_nothing() {
    let repo = python_project();
    run(&repo, "git fix walk")
        .exits(2)
        .stderr_has("ruff check")
        .stderr_has("pytest -q")
        .stderr_has("adding `--yes`");
    assert!(!repo.exists("../ran"));
}

#[test]
fn a_first_walk_runs_nothing_if_the_user_declines() {
    let repo = python_project();
    first_walk(&repo).answer("Run these", "n").sees("--from LINTER").exits(1);
    assert!(!repo.exists("../ran"));
}

#[test]
fn a_first_walk_runs_what_it_found_if_the_user_agrees() {
    let repo = python_project();
    first_walk(&repo)
        .answer("Run these", "y")
        .answer("Fix this", "y")
        .answer("Fix this", "q")
        .exits(0);
    assert_eq!(repo.sh("git show HEAD:a.txt; git status --porcelain"), "ONE\ntwo");
}

#[test]
fn a_named_report_needs_its_tests_named() {
    let repo = python_project();
    run(&repo, "git fix walk ../report.json --yes").exits(1).stderr_has("--test 'pytest -q");
    assert!(!repo.exists("../ran"));
}

#[test]
fn yes_accepts_what_was_found() {
    let repo = python_project();
    run(&repo, "git fix walk --yes").ok().stderr_has("git fix init");
    assert_eq!(repo.sh("cat a.txt b.txt; git status --porcelain"), "ONE\ntwo\nTHREE");
}

#[test]
fn without_a_test_runner_a_walk_asks_for_the_test_command() {
    let repo = python_project();
    repo.sh("rm ../bin/pytest");
    run(&repo, "git fix walk --yes").exits(1).stderr_has("--test CMD");
    assert!(!repo.exists("../ran"));
}

#[test]
fn without_a_linter_a_walk_says_how_to_install_one() {
    let repo = python_project();
    repo.sh("rm ../bin/pytest ../bin/ruff");
    run(&repo, "git fix walk").exits(2).stderr_has("pip install ruff");
}

#[test]
fn with_no_command_the_next_step_is_named_and_nothing_is_run() {
    let repo = python_project();
    run(&repo, "git fix").ok().stdout_has("next: git fix walk");
    assert!(!repo.exists("../ran"));
}

#[test]
fn outside_a_repository_the_demo_is_suggested() {
    run(&python_project(), "cd ..; git fix").exits(2).stderr_has("git fix demo");
}

#[test]
fn a_dry_run_of_init_only_prints_the_file() {
    let repo = python_project();
    run(&repo, "git fix init --dry-run").ok().stdout_has("sources:\n  ruff: ruff check");
    assert!(!repo.exists(".git-fix.yaml"));
}

#[test]
fn init_writes_a_file_that_a_walk_uses() {
    let repo = python_project();
    run(&repo, "git fix init && git fix walk --yes").ok();
    assert_eq!(repo.commits(), 4);
}

#[test]
fn the_file_that_init_writes_points_to_its_schema() {
    let repo = python_project();
    run(&repo, "git fix init").ok();
    let written = repo.read(".git-fix.yaml");
    let schema = written.lines().next().unwrap().split_once("$schema=").unwrap().1;
    let schema: serde_json::Value = serde_json::from_str(&repo.read(schema)).unwrap();
    assert_eq!(schema["properties"]["gates"]["type"], json!(["array", "null"]));
}

#[test]
fn init_never_overwrites_a_file() {
    let repo = python_project();
    repo.write(".git-fix.yaml", "# mine\n");
    run(&repo, "git fix init").exits(1).stderr_has("exists already");
    assert_eq!(repo.read(".git-fix.yaml"), "# mine\n");
}

#[test]
fn a_project_in_a_subfolder_is_found_from_inside_it() {
    let repo = Sandbox::with(&[("my api: v2/go.mod", ""), ("my api: v2/cmd/a.go", "")]);
    install(&repo, &[]);
    repo.script("../bin/go", "pwd >>~/ran");
    run(&repo, "cd my*/cmd; git fix init; git fix walk --yes").ok();
    assert!(repo.read("../ran").ends_with("/repo/my api: v2\n"));
}

#[test]
#[ignore = "needs ruff and pytest"]
fn a_real_python_project_gets_a_tested_fix_with_no_configuration() {
    let repo = Sandbox::with(&[
        ("pyproject.toml", "[tool.ruff]\nfix = true\nlint.select = ['F']\n"),
        (".gitignore", "__pycache__\n"),
        ("shop.py", "import os\nimport sys\n"),
        ("tests/test_shop.py", "import shop\n\n\ndef test_it():\n    assert shop.sys\n"),
    ]);
    repo.fix(&["walk", "--yes"]).ok().stderr_has("test_it");
    assert_eq!(repo.sh("git show HEAD:shop.py; git status --porcelain"), "import sys");
}

#[test]
fn check_since_finds_the_projects_linter_in_a_fresh_clone() {
    let repo = python_project();
    repo.script("../bin/ruff", "echo []");
    let ran = run(&repo, "git fix check --since main");
    ran.ok().stderr_has("ruff check").stdout_has("no new finding");
}

#[test]
fn one_names_the_tests_that_the_project_seems_to_have() {
    let repo = python_project();
    repo.write("a.txt", "edited\n");
    run(&repo, "git fix one -y -m Edit").exits(1).stderr_has("seems to be tested with --test");
}
