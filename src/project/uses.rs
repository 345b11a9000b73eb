//! Whether one project uses another, so that its tests must see the other's fixes too. That is read from
//! its manifests and from the imports of its tests. A wrong yes only costs a test run.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::Folder;
use crate::path::RepoPath;
use crate::text::pattern;

const MANIFESTS: [&str; 6] =
    ["package.json", "go.mod", "Cargo.toml", "pyproject.toml", "setup.py", "requirements.txt"];
const MOST_TEST_FILES: usize = 100;

static OWN_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)(?:"name" *: *"|\bname *= *["']|^module +)([^"'\s]+)"#));
/// A key, the start of a line, or a requirement of Python's with a version.
static DEPENDENCY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?m)"([^"]+)" *: *"|^\s*(?:require |replace |\[[\w-]*dependencies\.)?([\w./-]+)"#,
        r#"|["']([\w.-]+) *[<>=~!@\[;]"#
    ))
});
static BARE_REQUIREMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"[\[,]\s*["']([\w.-]+)["']"#));
static IMPORTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?m)^\s*(?:from|import) +([\w.]+)|(?:from |import |(?:require|import)\()["']([^"']+)"#,
    )
});

#[derive(Default)]
pub(super) struct Uses {
    /// Its folder's name, and its packages'.
    names: Vec<String>,
    used: HashSet<String>,
}

fn captured<'t>(regex: &'t Regex, text: &'t str) -> impl Iterator<Item = &'t str> {
    regex.captures_iter(text).filter_map(|it| Some(it.iter().skip(1).flatten().next()?.as_str()))
}

/// Python and Rust write a package's name with either.
fn plain(name: &str) -> String {
    name.trim_end_matches(".workspace").replace('-', "_").to_lowercase()
}

impl Uses {
    /// For each of the projects in `dirs`, which are outermost first.
    pub fn of_each(root: &Path, dirs: &[&Path], files: &[RepoPath]) -> Vec<Self> {
        let name =
            pattern(r"^(?:test_.*|.*_test|conftest)\.py$|(?:^|[._-])(?:test|spec)\.[cm]?[jt]sx?$");
        let mut tests = vec![Vec::new(); dirs.len()];
        for file in
            files.iter().filter(|it| name.is_match(&String::from_utf8_lossy(it.file_name())))
        {
            if let Some(at) = dirs.iter().rposition(|dir| file.as_path().starts_with(dir)) {
                tests[at].extend(file.as_path().strip_prefix(dirs[at]).ok().and_then(Path::to_str));
            }
        }
        dirs.iter()
            .zip(tests)
            .map(|(dir, tests)| Self::of(&Folder::within(root, dir), &tests))
            .collect()
    }

    fn of(folder: &Folder, tests: &[&str]) -> Self {
        let mut uses = Self::default();
        let own = folder.path.file_name().filter(|_| folder.depth > 0);
        uses.names.extend(own.map(|name| plain(&name.to_string_lossy())));
        for (file, text) in MANIFESTS.iter().filter_map(|it| Some((it, folder.text(it)?))) {
            uses.names.extend(captured(&OWN_NAME, &text).next().map(plain));
            let bare = captured(&BARE_REQUIREMENT, &text).filter(|_| file.contains("py"));
            uses.used.extend(captured(&DEPENDENCY, &text).chain(bare).map(plain));
        }
        for text in tests.iter().take(MOST_TEST_FILES).filter_map(|file| folder.text(file)) {
            let parts = captured(&IMPORTED, &text).flat_map(|it| it.split(['/', '.']).chain([it]));
            uses.used.extend(parts.map(plain));
        }
        uses
    }

    pub fn includes(&self, other: &Self) -> bool {
        other.names.iter().any(|name| self.used.contains(name) && !self.names.contains(name))
    }
}
