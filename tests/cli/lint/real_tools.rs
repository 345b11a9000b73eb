//! The second tier: real linters, formatters and hooks, with no configuration.

use super::subjects;
use crate::gates::real_runners::TOOLCHAINS;
use crate::sandbox::Sandbox;

const IGNORED: (&str, &str) = (".gitignore", "node_modules\n__pycache__\ntarget\nCargo.lock\n");

/// Runs `lint`, and `walk` on a copy. Each must give the `wanted` text of the first file.
#[track_caller]
fn assert_fixed(files: &[(&str, &str)], flags: &str, wanted: &str) -> Sandbox {
    let [_, linted] = ["walk", "lint --all"].map(|command| {
        let repo = Sandbox::with(&[files, &[IGNORED]].concat());
        let ran = repo.run(&format!("{TOOLCHAINS}; git fix {command} --yes {flags}")).ok();
        assert_eq!(
            repo.sh(&format!("git show HEAD:{}; git status -s", files[0].0)),
            wanted.trim_end(),
            "{ran}"
        );
        repo
    });
    linted
}

#[test]
#[ignore = "needs ruff, pytest and commitlint"]
fn ruffs_history_passes_the_format_check_and_commitlint() {
    let code = "from typing import List\nimport sys\nimport os\n\n\nclass Oops(Exception):\n    \"\"\"Oops.\"\"\"\n\n    pass\n\n\ndef first(rows: List[int]):\n    return sys.argv\n";
    let settings = "target-version = 'py311'\nlint.select = ['F', 'I', 'UP006', 'PIE']\n";
    let repo = Sandbox::with(&[
        ("shop.py", code),
        ("ruff.toml", settings),
        ("test_shop.py", "def test_it():\n    pass\n"),
        IGNORED,
    ]);
    repo.write(".git/commitlint.json", r#"{"extends": ["@commitlint/config-conventional"]}"#);
    repo.sh("ln -s \"$(dirname \"$(command -v commitlint)\")/..\" node_modules");
    repo.hook("commit-msg", "commitlint -g .git/commitlint.json <$1");
    repo.hook("pre-commit", "ruff format -q --check");
    repo.fix(&["lint", "--all", "--yes"]).ok().stdout_has("1 test run");
    assert!(subjects(&repo).contains(&"style(ruff): remove unused imports (F401)".into()));
    let each = "for c in $(git rev-list HEAD); do git checkout -q $c; python shop.py; done";
    repo.sh(&format!("ruff check -q; {each}"));
}

#[test]
#[ignore = "needs ruff"]
fn a_notebooks_cell_is_fixed_and_formatted_and_every_other_byte_stays() {
    let notebook = |source: &str| {
        format!(
            r#"{{"cells": [{{"cell_type": "code", "id": "a", "execution_count": 1, "metadata": {{"x": 0.10000000000000000555}}, "outputs": [], "source": [{source}]}}], "metadata": {{}}, "nbformat": 4, "nbformat_minor": 5}}"#
        )
    };
    let before = notebook(
        r#""import glob\n", "import math\n", "import re\n", "\n", "print(f\"é\", math.tau)""#,
    );
    let after = notebook(r#""import math\n", "\n", "print(\"é\", math.tau)""#);
    assert_fixed(
        &[("a.ipynb", &before), ("ruff.toml", "lint.select = ['F']")],
        "--no-test",
        &after,
    );
}

const SCRIPT: &str = "let a = 1;\nlet b = [...[a]];\ndebugger;\nexport { b };\n";

#[test]
#[ignore = "needs biome"]
fn biomes_safe_fixes_land_and_its_unsafe_ones_need_the_flag() {
    let (files, safe) = ([("a.js", SCRIPT), ("biome.json", "{}")], SCRIPT.replace("let", "const"));
    assert_fixed(&files, "--no-test", &safe);
    assert_fixed(&files, "--no-test --unsafe", &safe.replace("debugger;\n", ""));
}

#[test]
#[ignore = "needs biome"]
fn a_linters_own_fix_leaves_what_is_older_than_the_branch() {
    let repo = Sandbox::with(&[("a.js", "let a = 1;\nconsole.log(a);\n"), ("biome.json", "{}")]);
    repo.sh("git switch -qc topic; printf 'let b = 2;\\nlet a = 1;\\nconsole.log(a);\\nconsole.log(b);\\n' >a.js
        git commit -qam b; git fix lint --yes --no-test");
    assert_eq!(repo.sh("git show HEAD:a.js | head -2"), "const b = 2;\nlet a = 1;");
}

#[test]
#[ignore = "needs oxlint"]
fn oxlints_fixes_land_with_a_commit_for_each_rule() {
    let files = [("a.js", SCRIPT), (".oxlintrc.json", r#"{"rules": {"prefer-const": "warn"}}"#)];
    let repo = assert_fixed(
        &files,
        "--no-test",
        &SCRIPT.replace("let", "const").replace("[...[a]]", "[a]"),
    );
    assert_eq!(repo.commits(), 3);
}

#[test]
#[ignore = "needs go and golangci-lint"]
fn a_go_fix_lands_with_its_imports_and_a_formatters_whole() {
    let code = |imports: &str, call: &str| {
        format!(
            "package shop\n\nimport (\n{imports})\n\nvar A, B = {call}(\"a\"), {call}(\"b\")\nvar C = os.Args\n"
        )
    };
    let settings = "version: '2'\nlinters: {default: none, enable: [perfsprint]}\n";
    let with = |code: &str, settings: &str, wanted: &str| {
        let files =
            [("a.go", code), ("go.mod", "module shop\n\ngo 1.24\n"), (".golangci.yml", settings)];
        assert_fixed(&files, "--test 'go build ./...'", wanted);
    };
    let fixed = code("\t\"errors\"\n\t\"os\"\n", "errors.New");
    with(&code("\t\"fmt\"\n\t\"os\"\n", "fmt.Errorf"), settings, &fixed);
    with(
        &code("\t\"os\"\n\t\"errors\"\n", "errors.New"),
        "version: '2'\nlinters: {default: none}\nformatters: {enable: [gofmt]}\n",
        &fixed,
    );
}

const GO_MODULE: (&str, &str) = ("go.mod", "module shop\n\ngo 1.24\n");
const GO_LINTERS: (&str, &str) =
    (".golangci.yml", "version: '2'\nlinters: {default: none, enable: [misspell, perfsprint]}\n");

#[test]
#[ignore = "needs go and golangci-lint"]
fn golangcis_cache_does_not_mix_the_branch_with_its_merge_base() {
    let old = ("p/old.go", "package p\n\n// It will recieve.\n");
    let repo = Sandbox::with(&[old, GO_MODULE, GO_LINTERS]);
    repo.write("new.go", "package shop\n\n// It is definately.\n");
    repo.sh(&format!("{TOOLCHAINS}; git switch -qc topic; git add .; git commit -qm new; git fix lint --yes --no-test"));
    assert_eq!(
        repo.sh("git show --name-only --format=%s"),
        "style(golangci-lint): correct spelling (misspell)\n\nnew.go"
    );
}

#[test]
#[ignore = "needs go and golangci-lint"]
fn a_go_fix_that_does_not_compile_keeps_out_no_other_files() {
    let shadows =
        "package shop\n\nimport \"fmt\"\n\nfunc V(errors int) error { return fmt.Errorf(\"x\") }\n";
    let files = [
        ("a.go", "package shop\n\n// It will recieve.\n"),
        ("c.go", shadows),
        GO_MODULE,
        GO_LINTERS,
    ];
    assert_fixed(&files, "--test 'go build ./...'", "package shop\n\n// It will receive.\n");
}

#[test]
#[ignore = "needs oxlint"]
fn a_rule_of_oxlints_overrides_stays_out_of_another_rules_fix() {
    let settings = r#"{"rules": {"no-var": "error"}, "overrides": [{"files": ["*.js"], "rules": {"unicorn/number-literal-case": "error"}}]}"#;
    let code = "export const a = 0XFF;\nexport function f() {\n  var b = 1;\n  return b;\n}\n";
    assert_fixed(
        &[("a.js", code), (".oxlintrc.json", settings)],
        "--no-test --rule no-var",
        &code.replace("var", "const"),
    );
}

#[test]
#[ignore = "needs biome"]
fn biome_formats_a_file_whose_imports_are_not_in_its_order() {
    let (imports, name) =
        ("import { b } from \"./b\";\nimport { a } from \"./a\";\n\n", "n".repeat(66));
    let code = format!("{imports}let {name} = [a, b];\nconsole.log({name});\n");
    let repo = Sandbox::with(&[("a.js", &code), ("biome.json", "{}\n")]);
    repo.sh("biome format --write .; git commit -qam tidy --allow-empty; git fix lint --all --yes --no-test; biome format .");
    assert!(repo.sh("git show HEAD:a.js").starts_with(&format!("{imports}const {name} = [\n")));
}

#[test]
#[ignore = "needs clippy"]
fn clippys_fixes_are_formatted_without_the_modules_beside_them() {
    let code = "pub mod wide;\n\npub fn one() -> u8 {\n    let one = 1;\n    one\n}\n";
    let files = [
        ("tool/src/lib.rs", code),
        ("tool/src/wide.rs", "pub  fn f(){}\n"),
        ("src/lib.rs", code),
        ("tool/Cargo.toml", "[package]\nname = 'tool'\nedition = '2021'\n"),
    ];
    assert_fixed(&files, "", "pub mod wide;\n\npub fn one() -> u8 {\n    1\n}\n");
}

#[test]
#[ignore = "needs eslint, prettier, husky and lint-staged"]
fn under_the_real_lint_staged_a_grouping_passes() {
    let repo = Sandbox::with(&[
        ("a.js", "var a = 1;\nif (a) console.log(a);\n"),
        ("eslint.config.mjs", "export default [{ rules: { curly: 2, \"no-var\": 2 } }];\n"),
        (".prettierrc", "{}\n"),
        ("package.json", r#"{"lint-staged": {"*.js": ["eslint", "prettier --check"]}}"#),
        (".husky/pre-commit", "lint-staged\n"),
    ]);
    repo.sh("husky; git fix lint --all --yes --test 'node a.js'");
    assert_eq!(repo.sh("git show HEAD:a.js"), "let a = 1;\nif (a) {\n  console.log(a);\n}");
}
