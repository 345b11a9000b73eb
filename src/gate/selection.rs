//! Which tests a run is for, and the flags that tell each runner so. It may take more than those.

use std::collections::BTreeSet;
use std::path::Path;

use super::runners::{Call, Request};

#[derive(Debug, Clone)]
pub(super) enum Selection {
    All,
    /// By their names in the results.
    Only(Vec<String>),
    /// pytest names its tests and runs none.
    Listing,
}

impl Selection {
    /// What `own` finds in each name.
    fn parts(&self, own: impl Fn(&str) -> Option<&str>) -> Vec<&str> {
        let Self::Only(tests) = self else { return Vec::new() };
        let parts = tests.iter().filter_map(|test| own(test)).filter(|part| !part.is_empty());
        BTreeSet::from_iter(parts).into_iter().collect()
    }

    pub(super) fn pytest_flags(&self) -> Vec<String> {
        let is_keyword = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
        match self {
            Self::All => Vec::new(),
            Self::Listing => vec!["--collect-only".into(), "--verbosity=-1".into()],
            Self::Only(_) => {
                let names = self.parts(|test| function(test).filter(is_keyword));
                vec!["-k".into(), names.join(" or ")]
            }
        }
    }

    /// Adds what makes `runner` take these tests.
    pub(super) fn narrow(&self, runner: &str, call: &Call<'_>, dir: &Path, request: &mut Request) {
        let any_of = |titles: Vec<&str>| Vec::from_iter(titles.into_iter().map(escaped)).join("|");
        let titles = || any_of(self.parts(|test| test.rsplit("::").next()?.rsplit(" > ").next()));
        let flags = match (runner, self) {
            ("pytest" | "py.test", _) => {
                [self.pytest_flags(), self.pytest_files(call, dir)].concat()
            }
            (_, Self::All | Self::Listing) => Vec::new(),
            ("unittest", _) => {
                let names = self.parts(|test| test.split(' ').next().and_then(function));
                names.into_iter().flat_map(|name| ["-k".into(), name.into()]).collect()
            }
            ("vitest" | "jest" | "bun", _) => vec!["-t".into(), titles()],
            ("mocha", _) => vec!["--grep".into(), titles()],
            ("node" | "tsx", _) => {
                // After a file it would be another file. A subtest runs only if its parent does.
                request.before = call.args.first().map(|word| word.at.start);
                let Self::Only(tests) = self else { return };
                let names =
                    tests.iter().flat_map(|it| it.split("::")).flat_map(|it| it.split(" > "));
                vec![format!("--test-name-pattern={}", any_of(names.collect()))]
            }
            ("go", _) => vec![format!("-run=^({})$", any_of(self.parts(go_function)))],
            ("cargo", _) => {
                // A doctest's name starts with its file, and rustdoc parts its filters at spaces.
                let names = self.parts(|test| test.split(' ').rfind(|word| *word != "-"));
                let names = names.into_iter().map(str::to_owned);
                // They go to the test programs, after any flags for cargo.
                request.before.is_none().then(|| "--".into()).into_iter().chain(names).collect()
            }
            _ => Vec::new(),
        };
        // Cargo takes only one name before a `--`.
        if runner != "cargo" || request.before.is_none() {
            request.flags.extend(flags);
        }
    }

    /// The tests' files, which spare collecting the others, if the command names none of its own.
    fn pytest_files(&self, call: &Call<'_>, dir: &Path) -> Vec<String> {
        let file = |module: &str| {
            let ends = module.match_indices('.').map(|(at, _)| at).chain([module.len()]);
            let mut files = ends.map(|end| module[..end].replace('.', "/") + ".py");
            files.find(|file| dir.join(file).is_file())
        };
        let modules = self.parts(|test| test.split("::").next());
        let files: Option<BTreeSet<_>> = modules.into_iter().map(file).collect();
        let names_none = call.args.iter().all(|word| word.text.starts_with('-'));
        files.filter(|_| names_none).into_iter().flatten().collect()
    }
}

/// `test_a` of `tests.test_shop.Cart::test_a[1]`.
fn function(test: &str) -> Option<&str> {
    test.split('[').next()?.rsplit([':', '.']).next()
}

/// `TestA` of `example.com/shop.TestA/empty`.
fn go_function(test: &str) -> Option<&str> {
    let start = [".Test", ".Example", ".Fuzz"].iter().find_map(|start| test.find(start))?;
    test[start + 1..].split('/').next()
}

/// For a regular expression of JavaScript or Go.
fn escaped(title: &str) -> String {
    let escape = |c: char| r"\^$.*+?()[]{}|/".contains(c).then_some('\\').into_iter().chain([c]);
    title.chars().flat_map(escape).collect()
}
