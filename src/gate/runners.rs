//! What each test runner is given, so that it runs every test once and says what became of each.

use std::ops::Range;
use std::path::Path;

use super::words::Word;
use crate::text;

const MOCHA_TAP: &str = r#"MOCHA_OPTIONS="${MOCHA_OPTIONS-} --reporter tap --no-bail""#;
/// With `-json` there, `go vet` would never fail.
const GO_VERBOSE: &str = r#"GOFLAGS="$(go env GOFLAGS 2>/dev/null) -v""#;

/// What one command is given.
#[derive(Default)]
pub(super) struct Request {
    /// Assignments, as they are typed before a command.
    pub variables: Vec<String>,
    pub flags: Vec<String>,
    /// Flags that would hide results.
    pub dropped: Vec<Range<usize>>,
    /// A word, such as `--`, that the flags must come before.
    pub before: Option<usize>,
    /// Where it was told to write its results already.
    pub own_file: Option<String>,
    /// It is a runner or leads to one, and no task that may.
    pub is_for_runner: bool,
    /// Another command runs only if it passes.
    pub stops_at_failure: bool,
}

/// The value of `PYTEST_ADDOPTS` for any gate.
pub(super) fn pytest_options(results: &Path, more: Vec<String>) -> String {
    let file = format!("--junitxml={}/pytest", results.display());
    let own = std::env::var("PYTEST_ADDOPTS").unwrap_or_default();
    let flags = [file].into_iter().chain(more);
    format!("{own} --maxfail=0 {}", Vec::from_iter(flags.map(|it| text::shell_word(&it))).join(" "))
}

/// The arguments of one program.
pub(super) struct Call<'a> {
    pub args: &'a [Word],
    /// For its results.
    pub file: &'a Path,
    /// What it prints must keep its form.
    pub keeps_output: bool,
}

impl Call<'_> {
    /// Those of the flags that it is given, with or without a value.
    fn given<'s>(&'s self, flags: &'s [&str]) -> impl Iterator<Item = &'s Word> {
        self.args
            .iter()
            .filter(|word| flags.contains(&word.text.split('=').next().unwrap_or_default()))
    }

    pub fn has(&self, flags: &[&str]) -> bool {
        self.given(flags).next().is_some()
    }

    /// The value of the first of these flags, and where both stand.
    pub fn value(&self, flags: &[&str]) -> Option<(&str, Range<usize>)> {
        let flag = self.given(flags).next()?.at.clone();
        let mut rest = self.args.iter().skip_while(|word| word.at != flag);
        match rest.next()?.text.split_once('=') {
            Some((_, value)) => Some((value, flag)),
            None => rest.next().map(|next| (next.text.as_str(), flag.start..next.at.end)),
        }
    }

    /// vitest and jest take `--bail` only once, with a number or without.
    fn without_bail(&self, mut request: Request) -> Request {
        let counted =
            self.value(&["--bail", "-b"]).filter(|(count, _)| count.parse::<u32>().is_ok());
        let bare = self.given(&["--bail", "-b"]).next().map(|word| word.at.clone());
        request.dropped.extend(counted.map(|(_, at)| at).or(bare));
        request.flags.extend(request.dropped.is_empty().then(|| "--bail=0".into()));
        request
    }

    fn is_subcommand(&self, name: &str) -> bool {
        self.args
            .iter()
            .find(|word| !word.text.starts_with(['+', '-']))
            .is_some_and(|it| it.text == name)
    }

    /// Each group of flags whose condition holds.
    fn asking(&self, flags: &[(bool, &[&str])], dropped: &[&str]) -> Request {
        let flags = flags.iter().filter(|(is_wanted, _)| *is_wanted).flat_map(|(_, flags)| *flags);
        Request {
            flags: flags.map(|flag| flag.replace("FILE", &self.file.to_string_lossy())).collect(),
            dropped: self.given(dropped).map(|word| word.at.clone()).collect(),
            before: self.given(&["--", "-args"]).next().map(|word| word.at.start),
            ..Request::default()
        }
    }

    pub fn of_runner(&self, name: &str) -> Option<Request> {
        let may_print = !self.keeps_output;
        let jest: &[&str] = &["--json", "--outputFile=FILE"];
        let is_plain_jest = !self.has(&["--json", "--outputFile"]);
        Some(match name {
            "pytest" | "py.test" => self.of_pytest(),
            "unittest" => self.asking(&[(true, &["-v"])], &["-q", "--quiet", "-f", "--failfast"]),
            "vitest" => self.without_bail(self.of_vitest()),
            "jest" => self.without_bail(self.asking(&[(is_plain_jest, jest)], &[])),
            "react-scripts" | "craco" if self.is_subcommand("test") => self.asking(
                &[(!self.has(&["--watchAll"]), &["--watchAll=false"]), (is_plain_jest, jest)],
                &[],
            ),
            "ng" if self.is_subcommand("test") => {
                self.asking(&[(!self.has(&["--watch", "--no-watch"]), &["--watch=false"])], &[])
            }
            "karma" => self.asking(&[(!self.has(&["--single-run"]), &["--single-run"])], &[]),
            "mocha" if may_print => Request {
                // For a script in which another command follows it.
                variables: vec![MOCHA_TAP.into()],
                ..self.asking(&[(true, &["--reporter", "tap", "--no-bail"])], &[])
            },
            "ava" if may_print => {
                self.asking(&[(!self.has(&["--tap", "-t"]), &["--tap"])], &["--fail-fast"])
            }
            "node" | "tsx" if self.has(&["--test"]) => self.of_node(),
            "bun" if self.is_subcommand("test") => self.asking(
                &[(!self.has(&["--reporter"]), &["--reporter=junit", "--reporter-outfile=FILE"])],
                &[],
            ),
            "go" if self.is_subcommand("test") && may_print => {
                self.asking(&[(!self.has(&["-json", "--json"]), &["-json"])], &["-failfast"])
            }
            "cargo" if self.is_subcommand("test") => self.asking(
                &[(!self.has(&["--no-fail-fast"]), &["--no-fail-fast"])],
                &["-q", "--quiet"],
            ),
            _ => return None,
        })
    }

    fn of_pytest(&self) -> Request {
        let own_file = self.value(&["--junitxml", "--junit-xml"]).map(|(file, _)| file.to_owned());
        let flags: [(bool, &[&str]); 3] = [
            (own_file.is_none(), &["--junitxml=FILE"]),
            (true, &["--maxfail=0"]),
            // It would leave out the tests that it thinks a fix cannot reach.
            (self.has(&["--testmon"]), &["--testmon-noselect"]),
        ];
        Request {
            own_file,
            ..self.asking(&flags, &["--lf", "--last-failed", "--sw", "--stepwise"])
        }
    }

    fn of_vitest(&self) -> Request {
        let reporter = self.value(&["--reporter"]).map(|(name, _)| name);
        let has_results = matches!(reporter, Some("tap" | "tap-flat" | "junit"))
            || self.args.iter().any(|word| word.text.starts_with("--outputFile"));
        let flags: [(bool, &[&str]); 3] = [
            (!self.has(&["run", "--run"]), &["--run"]),
            (reporter.is_none(), &["--reporter=default"]),
            (!has_results, &["--reporter=junit", "--outputFile.junit=FILE"]),
        ];
        let own_file =
            self.value(&["--outputFile.junit", "--outputFile"]).map(|it| it.0.to_owned());
        Request { own_file, ..self.asking(&flags, &[]) }
    }

    /// By a variable, since node takes a flag after a file for another file. Each reporter needs a
    /// destination as soon as there are two.
    fn of_node(&self) -> Request {
        let is_tap =
            self.args.iter().any(|word| matches!(&*word.text, "tap" | "--test-reporter=tap"));
        let to_file = format!(
            r#"--test-reporter=junit --test-reporter-destination="{}""#,
            self.file.display()
        );
        let options = match self.has(&["--test-reporter"]) {
            false if !self.keeps_output => "--test-reporter=tap".into(),
            true if !is_tap && self.has(&["--test-reporter-destination"]) => to_file,
            true if !is_tap => to_file + " --test-reporter-destination=stdout",
            _ => return Request::default(),
        };
        let variable =
            format!(r#"NODE_OPTIONS="${{NODE_OPTIONS-}} "{}"#, text::shell_word(&options));
        Request { variables: vec![variable], ..Request::default() }
    }

    /// Whatever a task or a workspace's script runs, it is likely to be the runner of the project's
    /// language.
    pub fn of_task(&self, program: &str, dir: &Path) -> Option<Request> {
        let by_manifest = [("go.mod", GO_VERBOSE), ("package.json", MOCHA_TAP)].into_iter();
        let variables =
            by_manifest.filter(|(file, _)| dir.join(file).exists()).map(|it| it.1.into());
        let across = [
            "-w",
            "--workspace",
            "--workspaces",
            "-ws",
            "-r",
            "--recursive",
            "--filter",
            "workspace",
            "workspaces",
        ];
        let is_task = match program {
            "npm" | "pnpm" | "yarn" => self.has(&across),
            _ => matches!(program, "make" | "just" | "mise" | "lerna" | "nx"),
        };
        (is_task && !self.keeps_output)
            .then(|| Request { variables: variables.collect(), ..Request::default() })
    }
}
