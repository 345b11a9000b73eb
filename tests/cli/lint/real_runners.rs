//! The second tier: a search runs only the tests that failed, with each real runner.

use super::{lint, project};
use crate::gates::real_runners::TOOLCHAINS;
use crate::sandbox::Sandbox;

/// Of the fixes to the first file, only that of `22` breaks a test.
#[track_caller]
fn assert_searches_narrowly(files: &[(&str, &str)], gate: &str) {
    let ignored = (".gitignore", "node_modules\ntarget\nCargo.lock\n__pycache__\n");
    let repo = project("A 11 12; B 22 23; C 33 34", &[files, &[ignored]].concat());
    repo.sh("ln -s \"$(dirname \"$(command -v vitest)\")/..\" node_modules");
    let lint = format!("git fix lint --all --yes --from '~/linter {}' --test '{gate}'", files[0].0);
    let ran =
        repo.run(&format!("{TOOLCHAINS}; {lint}")).ok().stdout_has("2 commits, 3 test runs, and ");
    assert_eq!(
        repo.sh(&format!("git show HEAD:{} | grep -o '[0-9][0-9]' | xargs", files[0].0)),
        "12 22 34",
        "{ran}"
    );
}

#[test]
#[ignore = "needs pytest"]
fn pytest_and_unittest() {
    let tests = "import till, unittest\n\nclass Till(unittest.TestCase):\n    def test_other(self): pass\n\n    def test_total(self): assert till.TOTAL == 22\n";
    let files = [
        ("till.py", "A = 11\nTOTAL = 22\nC = 33\n"),
        ("test_till.py", tests),
        ("Makefile", "test:\n\tpython -m pytest\n"),
    ];
    for gate in
        ["python -m pytest -q", "python -m pytest test_till.py", "make test", "python -m unittest"]
    {
        assert_searches_narrowly(&files, gate);
    }
}

#[test]
#[ignore = "needs jest, vitest and mocha"]
fn javascript_runners() {
    let tests = "const till = require('./till.js')\ndescribe('till', () => {\n  it('other', () => {})\n  it('total (1+1)', () => require('assert').equal(till.total, 22))\n})\n";
    let code = "exports.a = 11\nexports.total = 22\nexports.c = 33\n";
    let files = [
        ("till.js", code),
        ("till.test.js", tests),
        ("package.json", r#"{"scripts": {"test": "jest"}}"#),
    ];
    for gate in ["npm test", "vitest run --globals", "mocha till.test.js"] {
        assert_searches_narrowly(&files, gate);
    }
}

#[test]
#[ignore = "needs node"]
fn node_test() {
    let tests = "const till = require('./till.js'), test = require('node:test')\ntest('other', () => {})\ntest('till', t => t.test('total (1+1)', () => require('assert').equal(till.total, 22)))\n";
    let code = "exports.a = 11\nexports.total = 22\nexports.c = 33\n";
    assert_searches_narrowly(
        &[("till.js", code), ("till.test.js", tests)],
        "node --test till.test.js",
    );
}

#[test]
#[ignore = "needs go"]
fn go_test() {
    let tests = "package till\n\nimport \"testing\"\n\nfunc TestOther(t *testing.T) {}\n\nfunc TestTotal(t *testing.T) {\n\tt.Run(\"sum\", func(t *testing.T) {\n\t\tif Total != 22 {\n\t\t\tt.Fail()\n\t\t}\n\t})\n}\n";
    let code = "package till\n\nconst A = 11\nconst Total = 22\nconst C = 33\n";
    assert_searches_narrowly(
        &[("till.go", code), ("till_test.go", tests), ("go.mod", "module till\n")],
        "go test ./...",
    );
}

#[test]
#[ignore = "needs cargo"]
fn cargo_test() {
    let tests = "#[test]\nfn other() {}\n#[test]\nfn total() { assert_eq!(till::TOTAL, 22) }\n";
    let code = "pub const A: u8 = 11;\npub const TOTAL: u8 = 22;\npub const C: u8 = 33;\n";
    let manifest = "[package]\nname = 'till'\nedition = '2021'\n";
    assert_searches_narrowly(
        &[("src/lib.rs", code), ("tests/t.rs", tests), ("Cargo.toml", manifest)],
        "cargo test",
    );
}

/// Its test of `till.FAST` is skipped without it.
fn python_project(rules: &str) -> Sandbox {
    let tests = "import pytest, till\n\ndef test_kept(): pass  # 11\n\n@pytest.mark.xfail\ndef test_known(): assert 0\n\n\
        @pytest.mark.skipif(not till.FAST, reason='slow')\ndef test_fast(): pass\n";
    let files =
        [("till.py", "FAST = True\n"), ("test_till.py", tests), (".gitignore", "__pycache__\n")];
    project(rules, &files)
}

const PYTEST: [&str; 4] = ["--from", "~/linter *.py", "--test", "python -m pytest -q"];

#[test]
#[ignore = "needs pytest"]
fn a_fix_to_a_test_file_costs_only_a_listing() {
    let ran = lint(&python_project("A 11 12"), &PYTEST).ok();
    assert_eq!(
        (ran.fates(), &ran.json()["summary"]["test_runs"]),
        (vec!["fixed".into()], &1.into())
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_fix_that_hides_or_skips_a_test_is_left_out() {
    for (rules, test) in [("A kept gone", "test_kept"), ("A True False", "test_fast")] {
        let repo = python_project(rules);
        let ran =
            lint(&repo, &PYTEST).ok().stderr_has(&format!("no longer runs test_till::{test}"));
        assert_eq!((ran.fates(), repo.commits()), (vec!["regression".into()], 1));
    }
}

#[test]
#[ignore = "needs pytest and ruff"]
fn an_import_that_brought_tests_their_parameters_is_not_removed() {
    let test = "import pytest\n\nimport app\n\n\n@pytest.mark.parametrize('name', app.NAMES)\ndef test_name(name): pass\n";
    let repo = Sandbox::with(&[
        ("registry.py", "ALL = ['raw']\n"),
        ("plugin.py", "import registry\n\nregistry.ALL.append('csv')\n"),
        ("app.py", "import plugin\nimport registry\n\nNAMES = registry.ALL\n"),
        ("test_app.py", test),
        ("ruff.toml", "lint.select = ['F401']\n"),
        (".gitignore", "__pycache__\n"),
    ]);
    assert_eq!((lint(&repo, &[]).ok().fates(), repo.commits()), (vec!["regression".into()], 1));
}
