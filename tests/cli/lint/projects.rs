//! Finding the tools of each project. They are stand-ins on a PATH that holds nothing else.

use serde_json::{Value, json};

use crate::first_run::{assert_found, install, run};
use crate::sandbox::Sandbox;

const MONOREPO: [(&str, &str); 8] = [
    ("package.json", r#"{"scripts": {"test": "jest"}}"#),
    ("eslint.config.js", ""),
    ("web/package.json", r#"{"scripts": {"test": "vitest"}}"#),
    ("web/.oxlintrc.json", "{}"),
    ("api/ruff.toml", ""),
    ("api/src/tests/test_a.py", ""),
    ("api/tests/fixtures/go.mod", ""),
    ("tool/go.mod", ""),
];

/// Each linter and each gate, with its paths.
fn found(files: &[(&str, &str)], dir: &str) -> Value {
    let repo = Sandbox::with(files);
    install(&repo, &["npm", "eslint", "oxlint", "ruff", "pytest", "go", "cargo", "cargo-clippy"]);
    let found = run(&repo, &format!("cd {dir}; git fix init --json")).ok().json();
    let guesses = ["sources", "gates"].iter().flat_map(|key| found[key].as_array().unwrap());
    let short = |guess: &Value| match (&guess["name"], &guess["paths"]) {
        (name, Value::Null) => name.clone(),
        (name, paths) => json!([name, paths]),
    };
    guesses.map(short).collect()
}

#[test]
fn each_project_of_a_monorepo_has_its_own_linter_and_gates() {
    let wanted = json!([
        "eslint",
        "ruff in api",
        "vet in tool",
        "oxlint in web",
        ["package test", ["!api", "!tool", "!web"]],
        ["pytest in api", ["api"]],
        ["go test in tool", ["tool"]],
        ["package test in web", ["web"]]
    ]);
    assert_eq!(found(&MONOREPO, "."), wanted);
}

#[test]
fn in_a_subfolder_only_its_project_counts() {
    assert_eq!(found(&MONOREPO, "api/src"), json!(["ruff in api", ["pytest in api", ["api"]]]));
}

#[test]
fn a_projects_gates_also_cover_the_projects_that_it_uses() {
    let package =
        |name, more| format!(r#"{{"name": "@shop/{name}", "scripts": {{"test": "jest"}}{more}}}"#);
    let uses = |name| format!(r#", "dependencies": {{"@shop/{name}": "*"}}"#);
    let [a, b, c, d] =
        [("a", String::new()), ("b", uses("a")), ("c", uses("b")), ("d", String::new())]
            .map(|(name, more)| package(name, more));
    let files = [
        ("a/package.json", &*a),
        ("b/package.json", &b),
        ("c/package.json", &c),
        ("d/package.json", &d),
    ];
    let gates = |dir| {
        Vec::from_iter(
            found(&files, dir).as_array().unwrap().iter().filter_map(|it| it.get(1).cloned()),
        )
    };
    assert_eq!(gates("."), [json!(["a"]), json!(["b", "a"]), json!(["c", "b", "a"]), json!(["d"])]);
    assert_eq!(gates("b"), [json!(["b", "a"]), json!(["c", "b", "a"])]);
}

#[test]
fn a_go_module_covers_the_one_that_it_requires() {
    let files = [
        ("lib/go.mod", "module ex.com/lib"),
        ("app/go.mod", "module ex.com/app\nrequire (\n\tex.com/lib v0.0.0\n)"),
    ];
    assert_eq!(found(&files, ".")[2], json!(["go test in app", ["app", "lib"]]));
}

#[test]
fn an_outer_projects_tests_cover_an_inner_one_that_they_import() {
    let files = [
        ("pyproject.toml", ""),
        ("tests/test_a.py", "from pkg.m import x"),
        ("pkg/pyproject.toml", ""),
        ("pkg/test_m.py", ""),
        ("other/pyproject.toml", ""),
        ("other/test_m.py", ""),
    ];
    assert_eq!(found(&files, ".")[1], json!(["pytest", ["!other"]]));
}

#[test]
fn one_languages_runner_does_not_stand_for_another_that_has_no_tests() {
    let repo =
        Sandbox::with(&[("pyproject.toml", ""), ("eslint.config.js", ""), ("js/a.js", "one\n")]);
    install(&repo, &["pytest"]);
    repo.report(&[["js/a.js", "R", "one", "ONE"]]);
    repo.script("../bin/eslint", "grep -q one js/a.js && cat ~/report.json || echo []");
    run(&repo, "git fix lint --all --yes").stderr_has("gate covers");
    assert_eq!(repo.commits(), 1);
}

#[test]
fn a_task_that_would_run_nothing_is_forced_or_passed_over() {
    assert_found((
        &[("Makefile", "test:\n\tsh t.sh\n"), ("test/a", "")],
        &["make"],
        &["make -B test"],
    ));
    let files = [("Makefile", "test:\n\t@echo to do\n"), ("pyproject.toml", "")];
    assert_found((&files, &["make", "pytest"], &["pytest -q"]));
}

#[test]
fn a_folder_with_only_settings_is_tested_by_the_project_around_it() {
    let files = [("pyproject.toml", ""), ("tests/ruff.toml", ""), ("tests/test_a.py", "")];
    assert_eq!(found(&files, "."), json!(["ruff", "ruff in tests", "pytest"]));
    assert_eq!(found(&files, "tests"), json!(["ruff in tests", "pytest"]));
}

#[test]
fn a_workspaces_member_goes_with_it_and_an_excluded_crate_does_not() {
    let root = ("Cargo.toml", "[workspace]\nexclude = ['b']");
    let files = [root, ("a/Cargo.toml", ""), ("b/Cargo.toml", "")];
    assert_eq!(
        found(&files, "a"),
        json!(["clippy", ["cargo build", ["!b"]], ["cargo test", ["!b"]]])
    );
    assert_eq!(found(&files, "b")[0], "clippy in b");
}

#[test]
fn a_linters_settings_file_is_enough() {
    let tools = ["ruff", "eslint", "oxlint", "biome"];
    for (file, linter) in [
        ("ruff.toml", "ruff check"),
        ("eslint.config.mjs", "eslint --format json"),
        (".oxlintrc.json", "oxlint --format json"),
        ("biome.jsonc", "biome lint"),
    ] {
        assert_found((&[(file, "")], &tools, &[linter]));
    }
}

#[test]
fn a_program_is_found_in_a_folder_above() {
    let files = [("web/eslint.config.js", ""), ("node_modules/.bin/eslint", "")];
    assert_found((&files, &[], &["cd ./web && ../node_modules/.bin/eslint"]));
}

#[test]
fn a_task_that_needs_a_missing_program_gives_way() {
    let files = [("pyproject.toml", ""), ("Makefile", "test:\n\t@tox -e py\n")];
    assert_found((&files, &["make", "pytest"], &["pytest -q"]));
    assert_found((&files, &["make", "pytest", "tox"], &["make test"]));
}

#[test]
fn a_manager_that_is_not_installed_gives_way() {
    assert_found((&[("pyproject.toml", ""), ("poetry.lock", "")], &["pytest"], &["pytest -q"]));
    let package = ("package.json", r#"{"scripts": {"test": "mocha"}}"#);
    let files = [package, ("pnpm-lock.yaml", ""), ("node_modules/a", "")];
    assert_found((&files, &["npm"], &["npm run test"]));
}

#[test]
fn a_test_command_that_turns_out_not_to_run_gives_way() {
    for command in ["lint --all", "walk"] {
        let files = [("pyproject.toml", ""), ("Makefile", "test:\n\t./ci\n"), ("a.txt", "one\n")];
        let repo = Sandbox::with(&files);
        install(&repo, &["pytest"]);
        repo.report(&[["a.txt", "R", "one", "ONE"]]);
        repo.script("../bin/ruff", "grep -q one a.txt && cat ~/report.json || echo []");
        repo.script("../bin/make", "exit 2");
        run(&repo, &format!("git fix {command} --yes"))
            .ok()
            .stderr_has("`pytest -q` takes its place");
        assert!(repo.sh("git log -1 --format=%B").ends_with("Fix-Verified: each"));
    }
}

#[test]
fn of_a_script_that_lints_the_tests_are_taken() {
    let cases = [
        (r#""test": "eslint . && jest --ci""#, "jest --ci"),
        (r#""test": "xo && tsc && ava""#, "tsc && ava"),
        (r#""pretest": "npm run lint", "test": "mocha""#, "mocha"),
        (r#""test": "npm run check && tape", "check": "prettier -c . && eslint .""#, "tape"),
        (
            r#""test": "run-s test:*", "test:lint": "eslint .", "test:unit": "ava""#,
            "npm run test:unit",
        ),
        (r#""test": "env CI=1 eslint .;mocha""#, "mocha"),
        (
            r#""test": "npm run lint-and-unit", "lint-and-unit": "eslint . && node --test""#,
            "node --test",
        ),
        (r#""test": "mocha test/lint-rules""#, "npm run test"),
    ];
    for (scripts, wanted) in cases {
        let package = format!(r#"{{"scripts": {{{scripts}}}}}"#);
        assert_found((&[("package.json", &package)], &["npm"], &[wanted]));
    }
}

#[test]
fn of_a_task_that_lints_the_tests_are_taken() {
    for (rule, wanted) in [
        ("test: lint build\n\tsh t.sh\n", "make -o lint test"),
        ("check:\n\truff check .\ntest: check\n\tsh t.sh\n", "make -o check test"),
        (
            "test: a\n\truff check .\n\t$(SH) t.sh\n",
            "make '--eval=only-tests: a ; $(SH) t.sh' only-tests",
        ),
        ("test:\n\truff check .\n\tsh t.sh\n", "sh t.sh"),
    ] {
        assert_found((&[("Makefile", rule)], &["make"], &[wanted]));
    }
}

#[test]
fn a_linters_paths_start_where_it_ran() {
    let repo = Sandbox::with(&[("src/a", "one\n"), ("web/src/a", "one\n")]);
    repo.write("../fix.diff", "--- src/a\n+++ src/a\n@@ -1 +1 @@\n-one\n+ONE\n");
    let linter = "cd web && ! grep -q one src/a || cat ~/fix.diff";
    repo.fix(&["walk", "--yes", "--no-test", "--from", linter]).ok();
    assert_eq!(repo.sh("git show HEAD:src/a HEAD:web/src/a"), "one\nONE");
}
