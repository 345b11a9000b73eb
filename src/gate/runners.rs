//! Asking the test runners in a gate's command for per-test results, and to run every test.
//!
//! A runner is found by its name, behind a launcher such as `uv run` or `npx`, or in a package's
//! script. One that is hidden in a Makefile or a shell script can be reached only by a variable.
//! No line is added to the command.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::script::LAST_LINE;
use super::words::{self, Command, Word};
use crate::{store, text};

/// Programs that run the rest of their arguments here, with our files and variables.
const LAUNCHERS: &str = "env exec time timeout nice xvfb-run cross-env if then do else ! { npx pnpx \
    bunx npm pnpm yarn bun nyc c8 node tsx uv uvx poetry pdm pipenv hatch coverage python";
const MAX_MANIFEST_BYTES: u64 = 1024 * 1024;
/// Scripts may run each other in a circle.
const MOST_NESTED_SCRIPTS: usize = 4;

const MOCHA_TAP: &str = r#"MOCHA_OPTIONS="${MOCHA_OPTIONS-} --reporter tap""#;
/// With `-json` there, `go vet` would never fail.
const GO_VERBOSE: &str = r#"GOFLAGS="$(go env GOFLAGS 2>/dev/null) -v""#;

/// What one command is given.
#[derive(Default)]
struct Request {
    /// Assignments, as they are typed before a command.
    variables: Vec<String>,
    flags: Vec<String>,
    /// Flags that would hide results.
    dropped: Vec<Range<usize>>,
    /// A `--` that the flags must come before.
    before: Option<usize>,
}

/// The value of `PYTEST_ADDOPTS` for any gate. pytest itself fills in the variable in the path.
pub(super) fn pytest_options(results: &Path) -> String {
    let file = format!("--junitxml={}/pytest-${LAST_LINE}.xml", results.display());
    let own = std::env::var("PYTEST_ADDOPTS").unwrap_or_default();
    format!("{own} --maxfail=0 {}", text::shell_word(&file))
}

/// `line`, which runs in `dir`, with its runners asked to put their files in the folder `results`.
pub(super) fn asking(line: &str, dir: &Path, results: &Path) -> String {
    let (mut dir, mut edits) = (dir.to_owned(), Vec::new());
    for (number, command) in words::commands(line).iter().enumerate() {
        follow_cd(command, &mut dir);
        let file = results.join(number.to_string());
        let Some(request) = request_for(command, &dir, &file, 0) else { continue };
        let is_keyword =
            |word: &&Word| matches!(&*word.text, "if" | "then" | "do" | "else" | "!" | "{");
        let Some((first, last)) =
            command.words.iter().find(|it| !is_keyword(it)).zip(command.words.last())
        else {
            continue;
        };
        let variables = request.variables.iter().map(|it| [it, " "].concat()).collect();
        let flags = request.flags.iter().map(|it| [" ", &text::shell_word(it)].concat());
        let (flags, end) = (flags.collect::<String>(), request.before.unwrap_or(last.at.end));
        edits.push((first.at.start..first.at.start, variables));
        edits.extend(request.dropped.into_iter().map(|flag| (flag, String::new())));
        edits.push((end..end, if request.before.is_some() { flags + " " } else { flags }));
    }
    edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
    let mut line = line.to_owned();
    edits.into_iter().for_each(|(range, text)| line.replace_range(range, &text));
    line
}

fn follow_cd(command: &Command, dir: &mut PathBuf) {
    if let [cd, to] = &command.words[..]
        && cd.text == "cd"
    {
        dir.push(&to.text);
    }
}

/// Without its folder, extension or version, as `python` for `.venv/bin/python3.12`.
fn program(word: &Word) -> &str {
    let name = word.text.rsplit('/').next().unwrap_or_default();
    let name = name.split(['.', '@']).next().unwrap_or_default().trim_start_matches('_');
    if name.starts_with("python") { "python" } else { name }
}

/// `file` is this command's own name for its results.
fn request_for(command: &Command, dir: &Path, file: &Path, depth: usize) -> Option<Request> {
    if command.words.iter().any(|word| word.text.contains("GIT_FIX_RESULTS")) {
        return None;
    }
    let start = command.words.iter().position(|word| !word.text.contains('='))?;
    let words = &command.words[start..];
    let is_launched = LAUNCHERS.split(' ').any(|name| name == program(&words[0]));
    (0..if is_launched { words.len() } else { 1 }).find_map(|at| {
        let call = Call { args: &words[at + 1..], file, keeps_output: command.is_redirected };
        let name = program(&words[at]);
        call.of_runner(name)
            .or_else(|| call.of_task(name, dir))
            .or_else(|| call.of_script(name, dir, depth))
    })
}

/// The arguments of one program.
struct Call<'a> {
    args: &'a [Word],
    file: &'a Path,
    /// What it prints must keep its form.
    keeps_output: bool,
}

impl Call<'_> {
    /// Those of the flags that it is given, with or without a value.
    fn given<'s>(&'s self, flags: &'s [&str]) -> impl Iterator<Item = &'s Word> {
        self.args
            .iter()
            .filter(|word| flags.contains(&word.text.split('=').next().unwrap_or_default()))
    }

    fn has(&self, flags: &[&str]) -> bool {
        self.given(flags).next().is_some()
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
            variables: Vec::new(),
            flags: flags.map(|flag| flag.replace("FILE", &self.file.to_string_lossy())).collect(),
            dropped: self.given(dropped).map(|word| word.at.clone()).collect(),
            before: self.given(&["--", "-args"]).next().map(|word| word.at.start),
        }
    }

    fn of_runner(&self, name: &str) -> Option<Request> {
        let may_print = !self.keeps_output;
        let jest: &[&str] = &["--json", "--outputFile=FILE"];
        let is_plain_jest = !self.has(&["--json", "--outputFile"]);
        Some(match name {
            "pytest" => self.asking(
                &[
                    (!self.has(&["--junitxml", "--junit-xml"]), &["--junitxml=FILE"]),
                    (true, &["--maxfail=0"]),
                    // It would leave out the tests that it thinks a fix cannot reach.
                    (self.has(&["--testmon"]), &["--testmon-noselect"]),
                ],
                &[],
            ),
            "unittest" => self.asking(&[(true, &["-v"])], &["-q", "--quiet", "-f", "--failfast"]),
            "vitest" => self.asking(
                &[
                    (!self.has(&["run", "--run"]), &["--run"]),
                    (!self.has(&["--reporter"]), &["--reporter=default"]),
                    (
                        !self.args.iter().any(|it| {
                            it.text.starts_with("--outputFile")
                                || it.text.contains("junit")
                                || it.text.ends_with("tap")
                                || it.text.ends_with("tap-flat")
                        }),
                        &["--reporter=junit", "--outputFile.junit=FILE"],
                    ),
                ],
                &[],
            ),
            "jest" => self.asking(&[(is_plain_jest, jest)], &[]),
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
            "ava" if may_print => self.asking(&[(!self.has(&["--tap", "-t"]), &["--tap"])], &[]),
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

    /// Whatever the task runs, it is likely to be the runner of the project's language.
    fn of_task(&self, program: &str, dir: &Path) -> Option<Request> {
        let by_manifest = [("go.mod", GO_VERBOSE), ("package.json", MOCHA_TAP)].into_iter();
        let variables =
            by_manifest.filter(|(file, _)| dir.join(file).exists()).map(|it| it.1.into());
        (matches!(program, "make" | "just" | "mise") && !self.keeps_output)
            .then(|| Request { variables: variables.collect(), ..Request::default() })
    }

    /// A package manager hands further arguments to the last command of a script.
    fn of_script(&self, manager: &str, dir: &Path, depth: usize) -> Option<Request> {
        if !matches!(manager, "npm" | "pnpm" | "yarn" | "bun") || depth >= MOST_NESTED_SCRIPTS {
            return None;
        }
        let is_lead =
            |word: &&Word| matches!(&*word.text, "run" | "run-script" | "-s" | "--silent");
        let mut rest = self.args.iter().skip_while(is_lead).map(|word| word.text.as_str());
        let name = rest.next().map(|name| if name == "t" { "test" } else { name })?;
        let manifest = store::read_up_to(&dir.join("package.json"), MAX_MANIFEST_BYTES).ok()??;
        let package: serde_json::Value = serde_json::from_str(&text::decode(&manifest)).ok()?;
        let passed_on = rest.filter(|word| *word != "--").map(text::shell_word);
        let script = [package["scripts"][name].as_str()?.to_owned()].into_iter().chain(passed_on);

        let (mut request, mut dir) = (Request::default(), dir.to_owned());
        for mut command in words::commands(&Vec::from_iter(script).join(" ")) {
            follow_cd(&command, &mut dir);
            command.is_redirected |= self.keeps_output;
            let own = request_for(&command, &dir, self.file, depth + 1).unwrap_or_default();
            request.variables.extend(own.variables);
            request.flags = if own.before.is_none() { own.flags } else { Vec::new() };
        }
        if manager == "npm" && !request.flags.is_empty() && !self.has(&["--"]) {
            request.flags.insert(0, "--".into());
        }
        Some(request)
    }
}
