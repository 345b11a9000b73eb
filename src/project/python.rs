//! A Python project's tools. `unittest` never stands in for pytest, whose tests it would pass over in
//! silence.

use super::{Folder, Formatter, Guess, Language, LinterGuess};
use crate::store;
use crate::text::pattern;

/// The first `PACKAGE_FILES` of them make a folder a package.
const MANIFESTS: [&str; 9] = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "pytest.ini",
    "ruff.toml",
    ".ruff.toml",
    ".flake8",
    "requirements.txt",
];
const PACKAGE_FILES: usize = 5;
/// Where a project says how it is formatted.
const FORMAT_SETTINGS: [&str; 9] = [
    "pyproject.toml",
    "ruff.toml",
    ".ruff.toml",
    ".pre-commit-config.yaml",
    "Makefile",
    "justfile",
    "tox.ini",
    "noxfile.py",
    "requirements-dev.txt",
];
const ENVIRONMENTS: [&str; 2] = [".venv/bin", "venv/bin"];
const TEST_FOLDERS: [&str; 3] = ["tests", "test", "."];

pub(super) fn detect(folder: &Folder) -> Option<Language> {
    let from = folder.first_of(&MANIFESTS)?;
    let linter = |name, arguments, settings: Option<&str>| {
        let run = format!("{} {arguments}", folder.program(name, &ENVIRONMENTS)?);
        let guess = Guess::new(name, run, settings.unwrap_or(from));
        Some(LinterGuess { guess, is_own: settings.is_some(), leave_out: Some("--extend-exclude") })
    };
    let has_table = folder.text("pyproject.toml").is_some_and(|it| it.contains("[tool.ruff"));
    let settings = folder.first_of(&[".ruff.toml", "ruff.toml"]).or(has_table.then_some(from));
    // A project may configure `fix` or `fix-only`, and the linter must only report.
    let ruff = linter("ruff", "check --no-fix --no-fix-only --output-format json .", settings);
    let flake8 = || {
        let found = linter("flake8", "--extend-exclude .venv,venv", folder.first_of(&[".flake8"]));
        // Its flag takes one list.
        found.map(|it| LinterGuess { leave_out: None, ..it })
    };
    Some(Language {
        name: "Python",
        linters: ruff.or_else(flake8).into_iter().collect(),
        formatters: formatter(folder).into_iter().collect(),
        build: None,
        test: tests(folder, from),
        is_package: folder.first_of(&MANIFESTS[..PACKAGE_FILES]).is_some(),
        install: "pip install ruff",
    })
}

/// Ruff needs no settings to be a project's formatter, and gets only the files that it has formatted.
fn formatter(folder: &Folder) -> Option<Formatter> {
    let [ruff, black] = [
        r"ruff[ .-]format|(?m)^\[format\]",
        r"\[tool\.black|psf/black|\bblack *([=>~]|-|\.(\s|$))",
    ]
    .map(pattern);
    let is_black = folder.and_above().find_map(|(_, above)| {
        let said = String::from_iter(FORMAT_SETTINGS.iter().filter_map(|file| above.text(file)));
        if ruff.is_match(&said) { Some(false) } else { black.is_match(&said).then_some(true) }
    });
    let command = |name, flags| Some(folder.program(name, &ENVIRONMENTS)? + flags);
    (command("black", " -q").filter(|_| is_black == Some(true)))
        .or_else(|| command("ruff", " format -q --force-exclude"))
        .map(Formatter::new)
}

/// Under the project's manager, or else without it.
fn tests(folder: &Folder, from: &str) -> Option<Guess> {
    let manager = folder.and_above().find_map(|(_, above)| manager(&above));
    let manager = manager.filter(|name| folder.program(name, &[]).is_some());
    let managed = |command: &str| manager.map(|manager| format!("{manager} run {command}"));
    let unittests = TEST_FOLDERS.into_iter().filter(|_| !uses_pytest(folder));
    let unittests = unittests.into_iter().find(|dir| has_tests_with(folder, dir, "TestCase", 0));
    let pytest = folder.program("pytest", &ENVIRONMENTS).map(|pytest| {
        python_beside(folder, &pytest).map_or(pytest, |it| format!("{it} -m pytest")) + " -q"
    });
    // A manager's environment has only what the project asks for.
    let Some(dir) = unittests.filter(|_| manager.is_some() || pytest.is_none()) else {
        return Guess::first_of(
            "pytest",
            managed("pytest -q").into_iter().chain(pytest).collect(),
            from,
        );
    };
    let discover = |python: &str| format!("{python} -m unittest discover -s {dir}");
    let plain = folder.program("python3", &ENVIRONMENTS).map(|python| discover(&python));
    Guess::first_of(
        "unittest",
        managed(&discover("python3")).into_iter().chain(plain).collect(),
        from,
    )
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
        let found = which::which_in(program, std::env::var_os("PATH"), &folder.path).ok()?;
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
    let entries = store::list(&folder.path.join(dir)).unwrap_or_default();
    let (mut names, regex) =
        (entries.iter().filter_map(|it| it.file_name()?.to_str()), pattern(wanted));
    names.any(|name| {
        let path = format!("{dir}/{name}");
        if folder.path.join(&path).is_dir() {
            return dir != "." && depth > 0 && has_tests_with(folder, &path, wanted, depth - 1);
        }
        (name.starts_with("test") || name.ends_with("_test.py"))
            && folder.text(&path).is_some_and(|text| regex.is_match(&text))
    })
}
