//! The second tier, against real ruff and pytest. A missing tool fails the test.

use crate::sandbox::Sandbox;

const SHOP: &str = "import os\nimport sys\n\n\ndef is_flag(x):\n    return x == True\n\n\ndef name():\n    return f\"shop\"\n";
const TESTS: &str = "import shop\n\n\ndef test_flag():\n    assert shop.is_flag(2) is False\n\n\ndef test_known():\n    assert 1 == 2\n";

#[test]
#[ignore = "needs ruff and pytest"]
fn ruffs_fixes_land_under_a_pytest_suite_with_a_known_failure() {
    let repo = Sandbox::with(&[("shop.py", SHOP), ("test_shop.py", TESTS)]);
    let ruff = "ruff check --isolated --select F,E712 --output-format json .";
    let gate = "python -m pytest -q --junitxml=\"$GIT_FIX_RESULTS\"";
    let ran =
        repo.fix(&["walk", "--from", ruff, "--yes", "--unsafe", "--json", "--test", gate]).ok();
    assert_eq!(
        ran.stderr_has("broke test_shop::test_flag").fates(),
        ["fixed", "fixed", "regression", "fixed"]
    );
    assert_eq!(
        repo.sh(
            "ruff check --isolated --select F -q .; git diff --stat HEAD; git rev-list --count HEAD"
        ),
        "4"
    );
}

#[test]
#[ignore = "needs python"]
fn a_quick_fix_of_equal_size_is_not_hidden_by_pythons_bytecode_cache() {
    let repo =
        Sandbox::with(&[("m.py", "a = 1\nb = 2\nc = 3\nd = 4\n"), (".gitignore", "__pycache__\n")]);
    repo.report(&[
        ["m.py", "R", "1", "5"],
        ["m.py", "R", "2", "0"],
        ["m.py", "R", "3", "7"],
        ["m.py", "R", "4", "0"],
    ]);
    let ran = repo.walk("python -c 'import m; assert m.b and m.d'", &[]).ok();
    assert_eq!(ran.fates(), ["fixed", "regression", "fixed", "regression"]);
}
