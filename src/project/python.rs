//! A Python project's linter and tests. The tests run in the project's own environment or not at all,
//! and `unittest` never stands in for pytest, whose tests it would pass over in silence.

use super::{Folder, Guess, Language};
use crate::store;
use crate::text::pattern;

const MANIFESTS: [&str; 8] = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "pytest.ini",
    "ruff.toml",
    ".ruff.toml",
    "requirements.txt",
];
const ENVIRONMENTS: [&str; 2] = [".venv/bin", "venv/bin"];
const TEST_FOLDERS: [&str; 3] = ["tests", "test", "."];

pub(super) fn detect(folder: &Folder) -> Option<Language> {
    let from = folder.first_of(&MANIFESTS)?;
    let program = |name| folder.program(name, &ENVIRONMENTS);
    // A project may configure `fix` or `fix-only`, and the linter must only report.
    let ruff = program("ruff").map(|ruff| {
        Guess::new(
            "ruff",
            format!("{ruff} check --no-fix --no-fix-only --output-format json ."),
            from,
        )
    });
    let flake8 = || {
        let flake8 = program("flake8")?;
        Some(Guess::new("flake8", format!("{flake8} --extend-exclude .venv,venv"), from))
    };
    Some(Language {
        linter: ruff.or_else(flake8),
        build: None,
        test: tests(folder, from),
        install: "pip install ruff",
    })
}

fn tests(folder: &Folder, from: &str) -> Option<Guess> {
    let manager = manager(folder);
    let run = manager.filter(|name| folder.program(name, &[]).is_some());
    let program = |name: &str| match (run, manager) {
        (Some(manager), _) => Some(format!("{manager} run {name}")),
        (None, Some(_)) => folder.program(name, &ENVIRONMENTS).filter(|own| own.contains('/')),
        (None, None) => folder.program(name, &ENVIRONMENTS),
    };
    let unittests = TEST_FOLDERS.into_iter().filter(|_| !uses_pytest(folder));
    let unittests = unittests.into_iter().find(|dir| has_tests_with(folder, dir, "TestCase", 0));
    // A manager's environment has only what the project asks for.
    let pytest = program("pytest").filter(|_| run.is_none() || unittests.is_none());
    if let Some(pytest) = pytest {
        let start = python_beside(folder, &pytest).map_or(pytest, |it| format!("{it} -m pytest"));
        return Some(Guess::new("pytest", format!("{start} -q"), from));
    }
    let (python, dir) = program("python3").zip(unittests)?;
    Some(Guess::new("unittest", format!("{python} -m unittest discover -s {dir}"), from))
}

/// The program that keeps the project's environment.
fn manager(folder: &Folder) -> Option<&'static str> {
    let managers = ["uv", "poetry", "pdm"].into_iter();
    let settings = folder.text("pyproject.toml").unwrap_or_default();
    let by_lockfile =
        managers.clone().find(|it| folder.first_of(&[&format!("{it}.lock")]).is_some());
    // `[tool.pdm.build]` and the like say only how a wheel is made.
    let is_set_up = |name: &&str| {
        let table = format!(r"(?m)^\[tool\.{name}(\]|\.(dev-)?dependencies|\.group)");
        pattern(&table).is_match(&settings)
    };
    by_lockfile.or_else(|| managers.clone().find(is_set_up))
}

/// Unlike `pytest`, `python -m pytest` finds a package that is not installed.
fn python_beside(folder: &Folder, pytest: &str) -> Option<String> {
    let home = |program: &str| {
        let found = which::which_in(program, std::env::var_os("PATH"), &folder.0).ok()?;
        Some(found.parent()?.to_owned())
    };
    let mut pythons =
        ["python", "python3"].into_iter().filter_map(|it| folder.program(it, &ENVIRONMENTS));
    let wanted = home(pytest)?;
    pythons.find(|python| home(python).as_ref() == Some(&wanted))
}

fn uses_pytest(folder: &Folder) -> bool {
    let is_named = |file: &&str| folder.text(file).is_some_and(|text| text.contains("pytest"));
    let own_tests =
        r"(?m)^(async )?def test|^class Test\w*(\(\)|\(object\))?:|^(import|from) pytest";
    MANIFESTS.iter().chain(&["requirements-dev.txt"]).any(is_named)
        || folder.first_of(&["pytest.ini", "conftest.py", "tests/conftest.py"]).is_some()
        || TEST_FOLDERS.iter().any(|dir| has_tests_with(folder, dir, own_tests, 3))
}

/// Whether a test file in `dir`, or up to `depth` folders below it, has a match.
fn has_tests_with(folder: &Folder, dir: &str, wanted: &str, depth: usize) -> bool {
    let entries = store::list(&folder.0.join(dir)).unwrap_or_default();
    let (mut names, regex) =
        (entries.iter().filter_map(|it| it.file_name()?.to_str()), pattern(wanted));
    names.any(|name| {
        let path = format!("{dir}/{name}");
        if folder.0.join(&path).is_dir() {
            return dir != "." && depth > 0 && has_tests_with(folder, &path, wanted, depth - 1);
        }
        (name.starts_with("test") || name.ends_with("_test.py"))
            && folder.text(&path).is_some_and(|text| regex.is_match(&text))
    })
}
