//! The second tier: `--since` and failed scans with real linters. A missing tool fails the test.

use super::places;
use crate::sandbox::Sandbox;

const OLD: &str = "import os, sys\ndef size(path,unit='k'):\n    if unit==None : return os.stat(path)\n    \
    return dict(path=path, unit=unit, first='a long text', second='another long text', flag=unit==True)\n";

#[test]
#[ignore = "needs ruff"]
fn ruffs_old_findings_stay_old_through_its_formatter_a_rename_and_a_new_rule() {
    let repo = Sandbox::with(&[("a.py", OLD), ("ruff.toml", "lint.select = ['F', 'E71']\n")]);
    repo.sh("git switch -qc topic; ruff format -q; git mv a.py b.py; sed -i \"s/'F'/'F', 'C4'/\" ruff.toml
        printf '\\n\\ndef other(unit):\\n    return unit == None\\n' >>b.py");
    let ran = repo.fix(&[
        "check",
        "--since",
        "main",
        "--json",
        "--from",
        "ruff check --output-format json",
    ]);
    assert_eq!(places(&ran.exits(1)), [format!("b.py:{}", repo.read("b.py").lines().count())]);
}

#[test]
#[ignore = "needs eslint"]
fn eslint_runs_on_the_merge_base_with_rules_from_a_new_file() {
    let repo =
        Sandbox::with(&[("a.js", "var a = 1;\n"), ("eslint.config.mjs", "export default [{}];\n")]);
    repo.sh("git switch -qc topic; echo 'var b = 2;' >>a.js");
    repo.write("rules.mjs", "export default {'no-var': 'error'};\n");
    repo.write(
        "eslint.config.mjs",
        "import rules from './rules.mjs';\nexport default [{rules}];\n",
    );
    let ran = repo.fix(&["list", "--since", "main", "--json", "--from", "eslint -f json ."]).ok();
    assert_eq!(places(&ran), ["a.js:2"]);
}

const MANIFEST: &str = "[package]\nname = 's'\nversion = '0.1.0'\nedition = '2021'\n";

/// With the toolchain that built this test.
fn clippy() -> String {
    let tools = std::path::Path::new(env!("CARGO")).parent().unwrap();
    format!("PATH={}:$PATH cargo clippy --offline --message-format json", tools.display())
}

fn crate_with(code: &str) -> Sandbox {
    Sandbox::with(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", code),
        (".gitignore", "target\nCargo.lock\n"),
    ])
}

#[test]
#[ignore = "needs clippy"]
fn a_lint_that_cargo_now_denies_is_new_only_in_new_code() {
    let repo = crate_with("pub fn a(n: u8) -> u32 {\n    n as u32\n}\n");
    repo.sh("git switch -qc topic; mkdir tool; echo 'fn main() {}' >tool/main.rs
        printf 'pub fn b(m: u8) -> u32 {\\n    m as u32\\n}\\n' >>src/lib.rs");
    let more =
        "[[bin]]\nname = 'tool'\npath = 'tool/main.rs'\n[lints.clippy]\ncast_lossless = 'deny'\n";
    repo.write("Cargo.toml", [MANIFEST, more].concat());
    let ran = repo.fix(&["check", "--since", "main", "--json", "--from", &clippy()]);
    assert_eq!(places(&ran.exits(1)), ["src/lib.rs:5"]);
}

#[test]
#[ignore = "needs clippy"]
fn a_build_script_that_fails_is_an_error_with_its_own_words() {
    let repo = crate_with("pub fn a() {}\n");
    repo.write("build.rs", "fn main() {\n    return panic!(\"protoc is missing\");\n}\n");
    repo.fix(&["list", "--from", &clippy()]).exits(2).stderr_has("protoc is missing");
}

#[test]
#[ignore = "needs ruff"]
fn a_rule_from_an_included_file_or_from_above_the_checkout_makes_nothing_new() {
    let places =
        [("ruff.toml", "extend = 'cfg/base.conf'", "cfg/base.conf"), ("other", "", "../ruff.toml")];
    for (name, text, rules) in places {
        let repo =
            Sandbox::with(&[("a.py", "print(1)\n"), (name, text), (rules, "lint.select = ['F']")]);
        repo.write(rules, "lint.select = ['T20']");
        let check = ["check", "--since", "main", "--from", "ruff check --output-format json"];
        repo.fix(&check).ok().stderr_has("running the linter on");
    }
}

#[test]
#[ignore = "needs clippy"]
fn mending_a_compile_error_does_not_make_the_old_lints_new() {
    let repo =
        crate_with("pub fn a() -> u8 {\n    return 1;\n}\npub fn b() -> u8 {\n    nope\n}\n");
    repo.sh("git switch -qc topic; sed -i 's/nope/return 2;/' src/lib.rs");
    let ran = repo.fix(&["list", "--since", "main", "--json", "--from", &clippy()]).ok();
    assert_eq!(places(&ran.stderr_has("does not compile")), ["src/lib.rs:5"]);
}

#[test]
#[ignore = "needs eslint"]
fn mending_a_syntax_error_does_not_make_the_rest_of_the_file_new() {
    let config = "export default [{rules: {'no-var': 'error'}}];\n";
    let repo = Sandbox::with(&[("a.js", "var a = 1;\nvar b = ;\n"), ("eslint.config.mjs", config)]);
    repo.sh("git switch -qc topic; sed -i 's/= ;/= 2;/' a.js");
    let ran = repo.fix(&["list", "--since", "main", "--json", "--from", "eslint -f json ."]).ok();
    assert_eq!(places(&ran), ["a.js:2"]);
}

#[test]
#[ignore = "needs ruff"]
fn a_ratchet_on_a_mistyped_folder_does_not_pass() {
    let repo = Sandbox::with(&[("app/a.py", OLD)]);
    let ran =
        repo.fix(&["check", "--since", "main", "--from", "ruff check --output-format json src"]);
    ran.exits(1).stdout_has("E902");
}

#[test]
#[ignore = "needs ruff"]
fn a_rule_enabled_in_the_users_own_settings_makes_nothing_new() {
    let repo = Sandbox::with(&[("a.py", "import os\nprint(1)\n")]);
    for rule in ["F401", "T201"] {
        repo.sh(&format!(
            r#"own=${{XDG_CONFIG_HOME:-$HOME/.config}}/ruff; mkdir -p "$own"
            echo "lint.select = ['{rule}']" >"$own/ruff.toml""#
        ));
        let from = "ruff check --output-format json";
        repo.fix(&["list", "--from", from]).ok().stdout_has(rule);
        repo.fix(&["check", "--since", "main", "--from", from]).ok();
    }
}

#[test]
#[ignore = "needs eslint"]
fn mending_a_syntax_error_in_a_renamed_file_does_not_make_the_rest_of_it_new() {
    let config = "export default [{rules: {'no-var': 'error'}}];\n";
    let code = "var a = 1;\nvar b = ;\nlet c;\nlet d;\nlet e;\n";
    let repo = Sandbox::with(&[("a.js", code), ("eslint.config.mjs", config)]);
    repo.sh("git switch -qc topic; git mv a.js b.js; sed -i 's/= ;/= 2;/' b.js; git commit -qam b");
    let ran = repo.fix(&["list", "--since", "main", "--json", "--from", "eslint -f json ."]).ok();
    assert_eq!(places(&ran), ["b.js:2"]);
}
