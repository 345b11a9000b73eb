//! A real repository in a sealed environment: its own HOME, configuration and identity.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt::{self, Write as _};
use std::os::unix::fs::PermissionsExt as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use insta::internals::SettingsBindDropGuard;
use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_git-fix");

/// Turns a command that hangs into a failed test.
const TIME_LIMIT: Duration = Duration::from_secs(120);

const GIT_CONFIG: &str = "[user]\nname = Tester\nemail = tester@example.invalid\n\
    [init]\ndefaultBranch = main\n[maintenance]\nauto = false\n[gc]\nauto = 0\n[protocol \"file\"]\nallow = always\n";

pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn fixture(path: &str) -> PathBuf {
    project_file("tests/fixtures").join(path)
}

/// Fails unless a file of the project holds what was just made. `UPDATE=1` writes it instead.
#[track_caller]
pub fn assert_is_current(path: &str, made: &str) {
    let file = project_file(path);
    if env::var_os("UPDATE").is_some() {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, made).unwrap();
    }
    let kept = fs::read_to_string(&file).unwrap_or_default();
    let difference = kept.lines().zip(made.lines()).find(|(kept, made)| kept != made);
    assert!(
        kept == made,
        "{path} differs at {difference:?}; if that is meant, run `UPDATE=1 cargo test`"
    );
}

/// Every file under `dir` but git's own, with its bytes or its link's target.
pub fn files_in(dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut files, mut folders) = (BTreeMap::new(), vec![dir.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.strip_prefix(dir).unwrap().to_owned();
            match fs::read_link(&path) {
                _ if path.ends_with(".git") => {}
                Ok(target) => {
                    drop(files.insert(name, target.into_os_string().into_encoded_bytes()))
                }
                Err(_) if path.is_dir() => folders.push(path),
                Err(_) => drop(files.insert(name, fs::read(path).unwrap())),
            }
        }
    }
    files
}

/// Polls, and fails the test if `condition` does not come true.
#[track_caller]
pub fn eventually(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

/// The exit code and the two streams, each under its own heading, for failures and snapshots.
impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.code {
            Some(code) => writeln!(f, "exit code: {code}")?,
            None => writeln!(f, "ended by a signal")?,
        }
        write!(f, "--- stdout\n{}--- stderr\n{}", self.out, self.err)
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{self}");
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn stdout_has(self, words: &str) -> Self {
        assert!(self.out.contains(words), "no {words:?} on stdout\n{self}");
        self
    }

    #[track_caller]
    pub fn stderr_has(self, words: &str) -> Self {
        assert!(self.err.contains(words), "no {words:?} on stderr\n{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|cause| panic!("{cause}\n{self}"))
    }

    /// Each finding's status, or its reason if it is deferred.
    #[track_caller]
    pub fn fates(&self) -> Vec<String> {
        let fate = |found: &Value| {
            found["reason"].as_str().or(found["status"].as_str()).unwrap().to_owned()
        };
        self.json()["findings"].as_array().unwrap().iter().map(fate).collect()
    }
}

pub struct Sandbox {
    /// Outside the repository: HOME, and the place for reports and markers.
    pub home: PathBuf,
    pub root: PathBuf,
    _dir: tempfile::TempDir,
}

impl Sandbox {
    /// With no commit yet.
    pub fn unborn(init_flags: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let home = dir.path().canonicalize().unwrap();
        let sandbox = Self { root: home.join("repo"), home, _dir: dir };
        fs::create_dir(&sandbox.root).unwrap();
        fs::write(sandbox.home.join(".gitconfig"), GIT_CONFIG).unwrap();
        sandbox.sh(&format!("git init -q --template= {init_flags} && mkdir .git/hooks"));
        sandbox
    }

    /// With these files in one commit.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::unborn("");
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox.commit_all();
        sandbox
    }

    /// With a fixture's files in one commit.
    pub fn from_fixture(path: &str) -> Self {
        let sandbox = Self::unborn("");
        files_in(&fixture(path)).iter().for_each(|(path, bytes)| sandbox.write(path, bytes));
        sandbox.commit_all();
        sandbox
    }

    pub fn commit_all(&self) {
        self.sh("git add -A && git commit -q --allow-empty -m base");
    }

    /// A command at the root, with the built `git-fix` first on its PATH.
    ///
    /// For tests that signal a process or give it a terminal. Others use `fix`, `run` or `sh`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut path = vec![Path::new(BINARY).parent().unwrap().to_owned()];
        path.extend(env::split_paths(&env::var_os("PATH").unwrap()));
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env_clear()
            .env("PATH", env::join_paths(path).unwrap())
            .stdin(Stdio::null());
        command
            .env("HOME", &self.home)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", self.home.parent().unwrap());
        command.env("LC_ALL", "C.UTF-8").env("TZ", "UTC").env("TMPDIR", &self.home);
        command
    }

    /// Runs `command` to its end, with `input` on a pipe as its stdin.
    ///
    /// The time limit kills only the program itself. A process that it leaves in the background
    /// is waited for as long as it holds stdout or stderr, so a script must redirect those.
    #[track_caller]
    fn execute(&self, program: &str, args: &[&str], input: &[u8]) -> Ran {
        let mut command = assert_cmd::Command::from_std(self.command(program));
        command.args(args).write_stdin(input).timeout(TIME_LIMIT);
        let start = Instant::now();
        let ran = Ran::from(command.output().unwrap());
        // Without this, a test that expects a crash would take the limit's kill for one.
        assert!(start.elapsed() < TIME_LIMIT, "gave up waiting for {program} {args:?}\n{ran}");
        ran
    }

    /// A shell script, whatever becomes of it.
    #[track_caller]
    pub fn run(&self, script: &str) -> Ran {
        self.execute("sh", &["-ec", script], b"")
    }

    /// A shell script that must succeed. Gives its output.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.run(script).ok().out.trim_end().to_owned()
    }

    #[track_caller]
    pub fn fix(&self, args: &[&str]) -> Ran {
        self.execute(BINARY, args, b"")
    }

    #[track_caller]
    pub fn fix_with_input(&self, args: &[&str], input: &[u8]) -> Ran {
        self.execute(BINARY, args, input)
    }

    /// An unattended walk of the report that `report` wrote, with JSON output.
    #[track_caller]
    pub fn walk(&self, gate: &str, more: &[&str]) -> Ran {
        self.fix(&[&["walk", "../report.json", "--yes", "--json", "--test", gate], more].concat())
    }

    /// Until the result is dropped, `insta` snapshots hide what differs between runs: this
    /// sandbox's path, commit ids, times and estimates.
    pub fn snapshot_filters(&self) -> SettingsBindDropGuard {
        let mut settings = insta::Settings::clone_current();
        settings.add_filter(&regex::escape(self.home.to_str().unwrap()), "[HOME]");
        settings.add_filter(r"\d{8}T\d{6}\.\d+-\d+", "[RUN]");
        settings.add_filter(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", "[TIME]");
        settings.add_filter(r"about [\d.]+ (second|minute|hour)s?", "about [DURATION]");
        settings.add_filter(r"\b([0-9a-f]{40}|[0-9a-f]{7})\b", "[COMMIT]");
        settings.bind_to_scope()
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }

    pub fn script(&self, path: &str, body: &str) {
        self.write(path, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.root.join(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn hook(&self, name: &str, body: &str) {
        self.script(&format!(".git/hooks/{name}"), body);
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn exists(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    pub fn commits(&self) -> usize {
        self.sh("git rev-list --count HEAD").parse().unwrap()
    }

    /// What "intact" means: bytes, modes, index entries with their flags, and the stash list.
    pub fn work(&self) -> String {
        let mut state = self.sh(
            "git ls-files -s -v; git --no-optional-locks status --porcelain -uall; git stash list",
        );
        for (path, bytes) in files_in(&self.root) {
            let mode = self.root.join(&path).symlink_metadata().unwrap().permissions().mode();
            write!(state, "\n{} {mode:o} {}", path.display(), bytes.escape_ascii()).unwrap();
        }
        state
    }

    /// `work`, and where HEAD is.
    pub fn state(&self) -> String {
        format!("{}\n{}", self.run("git rev-parse HEAD; git symbolic-ref HEAD").out, self.work())
    }

    /// A finding in ruff's JSON whose safe fix replaces the first `old` in a file, as it is now.
    #[track_caller]
    pub fn finding(&self, path: &str, rule: &str, old: &str, new: &str) -> Value {
        let text = self.read(path);
        let start = text.find(old).unwrap();
        let point = |at: usize| {
            let before = &text[..at];
            json!({"row": before.matches('\n').count() + 1, "column": before.rsplit('\n').next().unwrap().chars().count() + 1})
        };
        let (from, to) = (point(start), point(start + old.len()));
        json!({
            "code": rule, "message": format!("Replace {}", old.trim()), "filename": self.root.join(path),
            "location": from, "end_location": to,
            "fix": {"applicability": "safe", "edits": [{"content": new, "location": from, "end_location": to}]},
        })
    }

    /// Writes `../report.json` from each finding's path, rule, old text and new text.
    #[track_caller]
    pub fn report(&self, findings: &[[&str; 4]]) {
        self.report_of(
            &findings
                .iter()
                .map(|[path, rule, old, new]| self.finding(path, rule, old, new))
                .collect::<Vec<_>>(),
        );
    }

    pub fn report_of(&self, findings: &[Value]) {
        self.write("../report.json", json!(findings).to_string());
    }
}
