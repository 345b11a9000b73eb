//! The second tier: real runners, called as people call them. Each suite has a known failure, so it
//! guards only if per-test results are asked for and read.

use crate::sandbox::Sandbox;

/// `total` has three fixes, and only the second breaks a test, which is named `wanted`.
#[track_caller]
fn assert_guards(files: &[(&str, &str)], total: (&str, &str), gates: &[&str], wanted: &str) {
    let ignored = (".gitignore", "node_modules\ntarget\nCargo.lock\n");
    for gate in gates {
        let repo = Sandbox::with(&[files, &[total, ignored]].concat());
        repo.sh("ln -s \"$(dirname \"$(command -v vitest)\")/..\" node_modules");
        repo.report(
            &[["11", "12"], ["22", "23"], ["33", "34"]].map(|[old, new]| [total.0, "R", old, new]),
        );
        let ran = repo.run(&format!(
            "{TOOLCHAINS}; git fix walk ../report.json --yes --json --test '{gate}'"
        ));
        assert_eq!(ran.fates(), ["fixed", "regression", "fixed"], "{gate}\n{ran}");
        let ran = ran.stderr_has(&format!("broke {wanted}"));
        assert_eq!(super::tested(&repo), "Fix-Verified: each", "{gate}\n{ran}");
    }
}

/// rustup finds its toolchain through HOME, and go would build its library anew in each.
pub const TOOLCHAINS: &str = concat!(
    "export PATH=$(dirname '",
    env!("CARGO"),
    "'):$PATH GOFLAGS=-buildvcs=false GOCACHE='",
    env!("CARGO_TARGET_TMPDIR"),
    "/go'"
);

const PYTHON: (&str, &str) = ("till.py", "A = 11\nTOTAL = 22\nC = 33\n");
const PYTESTS: &str = "import till, uuid, pytest\n\ndef test_known(): assert 0\n\n\
    @pytest.mark.parametrize('key', [str(uuid.uuid4())])\ndef test_key(key): pass\n\n\
    def test_total(): assert till.TOTAL == 22\n";

#[test]
#[ignore = "needs pytest with rerunfailures"]
fn pytest() {
    let files = [
        ("test_till.py", PYTESTS),
        (
            "Makefile",
            "test:\n\t-pytest -q -k total\n\tpytest -q \\\n\t  -k 'not total'\n\nother:\n\tfalse\n",
        ),
    ];
    let gates = [
        "pytest -x --lf",
        "pytest --junitxml ../own.xml",
        "python -m pytest --reruns 2 2>&1 | tail",
        "make test",
    ];
    assert_guards(&files, PYTHON, &gates, "test_till::test_total");
}

#[test]
#[ignore = "needs python"]
fn unittest() {
    let tests = "import till, unittest\nclass T(unittest.TestCase):\n  def test_known(self): assert 0\n  \
        def test_total(self):\n    'Adds up.'\n    print('ok', flush=True); assert till.TOTAL == 22\n";
    assert_guards(
        &[("test_till.py", tests)],
        PYTHON,
        &["python -m unittest"],
        "test_till.T.test_total",
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_failing_subtest_does_not_hide_another() {
    let tests = "import till, unittest\nclass T(unittest.TestCase):\n  def test_loads(self): pass\n  \
        def test_rows(self):\n    for row in [0, till.TOTAL]:\n      with self.subTest(known=row == 0): assert row == 22\n";
    assert_guards(
        &[("test_till.py", tests)],
        PYTHON,
        &["pytest", "python -m unittest"],
        "test_till.T",
    );
}

#[test]
#[ignore = "needs pytest with rerunfailures"]
fn a_test_that_pytest_reruns_is_named() {
    let repo = super::one_fix();
    repo.write(
        "test_a.py",
        "tries = []\ndef test_moody():\n    tries.append(1)\n    assert tries[1:]\n",
    );
    repo.commit_all();
    repo.walk("pytest --reruns 2", &[]).ok().stderr_has("test_a::test_moody is flaky");
    assert_eq!(super::tested(&repo), "Fix-Verified: each");
}

#[test]
#[ignore = "needs pytest and make"]
fn a_known_failure_that_may_hide_another_command_gives_partial() {
    for gate in ["make both", "make all", "sh check.sh"] {
        let repo = super::one_fix();
        repo.write("test_a.py", "def test_known(): assert 0\ndef test_good(): pass\n");
        repo.write("Makefile", "both:\n\tpytest\n\tfalse\nall: unit\n\tfalse\nunit:\n\tpytest\n");
        repo.write("check.sh", "pytest || exit\nfalse\n");
        repo.commit_all();
        repo.walk(gate, &[]).ok();
        assert_eq!(super::tested(&repo), format!("Fix-Verified: partial\nFix-Set-Aside: {gate}"));
    }
}

const JAVASCRIPT: (&str, &str) =
    ("till.cjs", "exports.a = 11\nexports.total = 22\nexports.c = 33\n");

/// The suite in the words that these runners share, and a package whose `test` is `script`.
fn assert_script_guards(import: &str, script: &str, gates: &[&str], wanted: &str) {
    let tests = format!(
        "{import}\nconst till = require('./till.cjs')\ndescribe('till', () => {{\n  \
        it('known', () => {{ throw new Error('no') }})\n  it('loads', () => {{}})\n  \
        it('adds', () => {{ if (till.total !== 22) throw new Error('wrong') }})\n}})\n"
    );
    let package = format!(r#"{{"scripts": {{"test": "npm run unit", "unit": "{script}"}}}}"#);
    assert_guards(
        &[("till.test.js", &tests), ("package.json", &package)],
        JAVASCRIPT,
        gates,
        wanted,
    );
}

#[test]
#[ignore = "needs vitest"]
fn vitest() {
    let gates = ["vitest --bail 1 --globals", "npm test"];
    assert_script_guards("", "vitest --globals", &gates, "till.test.js::till > adds");
}

#[test]
#[ignore = "needs mocha"]
fn mocha() {
    let gates = ["mocha --bail -R dot till.test.js", "npm test"];
    assert_script_guards("", "mocha till.test.js; exit $?", &gates, "till adds");
}

#[test]
#[ignore = "needs jest"]
fn jest() {
    assert_script_guards("", "jest", &["npm test"], "till.test.js > till > adds");
}

#[test]
#[ignore = "needs node"]
fn node() {
    let (import, script) =
        ("const { describe, it } = require('node:test')", "node --test till.test.js");
    assert_script_guards(import, script, &["node --test", "npm test"], "till > adds");
    assert_script_guards(import, script, &["node --test --test-reporter=spec"], "till::adds");
}

#[test]
#[ignore = "needs go"]
fn go() {
    let tests = "package till\n\nimport \"testing\"\n\nfunc TestKnown(t *testing.T) { t.Fail() }\n\
        func TestTotal(t *testing.T) {\n\tif Total != 22 {\n\t\tt.Fail()\n\t}\n}\n";
    let files = [
        ("go.mod", "module till\n\ngo 1.21\n"),
        ("till_test.go", tests),
        ("Makefile", "test:\n\tgo vet ./...\n\tgo test ./...\n"),
    ];
    let total = ("till.go", "package till\n\nconst A = 11\nconst Total = 22\nconst C = 33\n");
    assert_guards(&files, total, &["go test -failfast ./...", "make test"], "till.TestTotal");
}

const CRATE: (&str, &str) = ("Cargo.toml", "[package]\nname = \"till\"\nedition = \"2021\"\n");

#[test]
#[ignore = "builds a crate"]
fn cargo() {
    let lib = "pub const A: u8 = 11;\npub const TOTAL: u8 = 22;\npub const C: u8 = 33;\n\
        #[test] fn known() { panic!() }\n";
    let files = [
        CRATE,
        ("tests/sums.rs", "#[test] fn total() { print!(\"ok\"); assert_eq!(till::TOTAL, 22) }"),
    ];
    let gates = ["cargo test -q --color always -- --nocapture --test-threads 1"];
    assert_guards(&files, ("src/lib.rs", lib), &gates, "sums: total");
}

#[test]
#[ignore = "builds a crate"]
fn the_detected_gates_of_a_crate_guard_code_that_its_tests_leave_out() {
    let main =
        "use std::process::id;\n#[cfg(not(test))]\nfn main() { id(); }\n#[test] fn works() {}\n";
    let repo =
        Sandbox::with(&[CRATE, ("src/main.rs", main), (".gitignore", "target\nCargo.lock\n")]);
    let ran = repo.run(&format!("{TOOLCHAINS}; git fix walk --yes --json --rule unused_imports"));
    assert_eq!(
        (ran.stderr_has("'cargo build'").fates(), repo.commits()),
        (vec!["regression".into()], 1)
    );
}
