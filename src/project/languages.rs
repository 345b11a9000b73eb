//! What each language's projects are linted and tested with. Test commands are chosen to give
//! per-test results, so that a suite with a known failure still guards.

use super::{Folder, Guess};
use crate::store;
use crate::text::pattern;

pub(super) struct Language {
    pub linter: Option<Guess>,
    pub test: Option<Guess>,
    /// A command that installs the usual linter.
    pub install: &'static str,
}

pub(super) const ALL: [fn(&Folder) -> Option<Language>; 4] = [rust, python, javascript, go];

fn rust(folder: &Folder) -> Option<Language> {
    let from = "Cargo.toml";
    let all = if pattern(r"(?m)^\[workspace[\].]").is_match(&folder.text(from)?) {
        " --workspace"
    } else {
        ""
    };
    let lint = format!("cargo clippy{all} --all-targets --message-format json");
    let test = format!("cargo test{all} --no-fail-fast");
    Some(Language {
        linter: folder.program("cargo-clippy", &[]).map(|_| Guess::new("clippy", lint, from)),
        test: folder.program("cargo", &[]).map(|_| Guess::new("cargo test", test, from)),
        install: "rustup component add clippy",
    })
}

fn python(folder: &Folder) -> Option<Language> {
    let from = folder.first_of(&[
        "pyproject.toml",
        "setup.py",
        "setup.cfg",
        "tox.ini",
        "pytest.ini",
        "ruff.toml",
        ".ruff.toml",
        "requirements.txt",
    ])?;
    let program = |name| folder.program(name, &[".venv/bin", "venv/bin"]);
    // A project may configure `fix = true`, and the linter must only report.
    let ruff = program("ruff").map(|ruff| {
        Guess::new("ruff", format!("{ruff} check --no-fix --output-format json ."), from)
    });
    let flake8 = || {
        Some(Guess::new(
            "flake8",
            format!("{} --extend-exclude .venv,venv", program("flake8")?),
            from,
        ))
    };
    let pytest = program("pytest").map(|pytest| {
        // Unlike `pytest`, `python -m pytest` finds a package that is not installed.
        let home = |program: &str| {
            Some(
                which::which_in(program, std::env::var_os("PATH"), &folder.0)
                    .ok()?
                    .parent()?
                    .to_owned(),
            )
        };
        let beside = ["python", "python3"]
            .into_iter()
            .filter_map(program)
            .find(|python| home(python) == home(&pytest));
        let start = beside.map_or(pytest.clone(), |python| format!("{python} -m pytest"));
        Guess::new("pytest", format!(r#"{start} -q --junitxml="$GIT_FIX_RESULTS""#), from)
    });
    let unittest = || {
        let dir = ["tests", "test", "."].into_iter().find(|dir| has_unittests(folder, dir))?;
        Some(Guess::new(
            "unittest",
            format!("{} -m unittest discover -s {dir}", program("python3")?),
            from,
        ))
    };
    Some(Language {
        linter: ruff.or_else(flake8),
        test: pytest.or_else(unittest),
        install: "pip install ruff",
    })
}

/// With none, `unittest` would pass every fix.
fn has_unittests(folder: &Folder, dir: &str) -> bool {
    let files = store::list(&folder.0.join(dir)).unwrap_or_default();
    let mut names = files
        .iter()
        .filter_map(|file| file.file_name()?.to_str())
        .filter(|name| name.starts_with("test"));
    names.any(|name| {
        folder.text(&format!("{dir}/{name}")).is_some_and(|text| text.contains("TestCase"))
    })
}

fn javascript(folder: &Folder) -> Option<Language> {
    let from = "package.json";
    let package: serde_json::Value = serde_json::from_str(&folder.text(from)?).unwrap_or_default();
    let program = |name| folder.program(name, &["node_modules/.bin"]);
    let biome = folder.first_of(&["biome.json", "biome.jsonc"]).and_then(|from| {
        Some(Guess::new(
            "biome",
            format!("{} lint --reporter=rdjson --max-diagnostics=none", program("biome")?),
            from,
        ))
    });
    let eslint =
        || Some(Guess::new("eslint", format!("{} --format json .", program("eslint")?), from));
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
    let name = without_lint.chain(["test"]).find(|name| script(name).is_some());
    let by_lockfile =
        [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), (from, "npm")];
    let manager = by_lockfile
        .into_iter()
        .find_map(|(file, manager)| folder.first_of(&[file]).and_then(|_| program(manager)));
    Some(Language {
        linter: biome.or_else(eslint),
        test: name.zip(manager).map(|(name, manager)| {
            Guess::new("package test", format!("{manager} run {name}"), from)
        }),
        install: "npm install --save-dev eslint",
    })
}

fn go(folder: &Folder) -> Option<Language> {
    let from = folder.first_of(&["go.mod"])?;
    let go = folder.program("go", &[]);
    let lint = "golangci-lint run --output.json.path=stdout --show-stats=false --max-issues-per-linter=0 --max-same-issues=0";
    let golangci =
        folder.program("golangci-lint", &[]).map(|_| Guess::new("golangci-lint", lint, from));
    Some(Language {
        linter: golangci.or_else(|| go.as_ref().map(|_| Guess::new("vet", "go vet ./...", from))),
        test: go.map(|_| Guess::new("go test", "go test -json ./...", from)),
        install: "install Go, and golangci-lint for findings that come with fixes",
    })
}
