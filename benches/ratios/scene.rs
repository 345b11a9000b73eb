//! Repositories to measure on, in a sealed environment.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use serde_json::{Value, json};

pub struct Scene {
    pub home: PathBuf,
    files: usize,
    _dir: tempfile::TempDir,
}

impl Scene {
    /// A packed repository of `files` one-line files, 300 to a folder.
    pub fn new(files: usize) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let scene = Self { home: dir.path().canonicalize().unwrap(), files, _dir: dir };
        fs::create_dir(scene.home.join("repo")).unwrap();
        fs::write(
            scene.home.join(".gitconfig"),
            "[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n",
        )
        .unwrap();
        for number in 0..files {
            let file = scene.home.join("repo").join(Self::name(number));
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "old value\n").unwrap();
        }
        // A second passes, so that no file counts as racily clean.
        scene.time("git init -q -b main; sleep 1; git add -A; git commit -q --allow-empty -m base; git tag base; git repack -adq");
        scene
    }

    pub fn name(number: usize) -> String {
        format!("d{}/f{number}.txt", number / 300)
    }

    /// `count` files, spread over the whole tree.
    pub fn spread(&self, count: usize) -> impl Iterator<Item = String> {
        (0..count).map(move |n| Self::name(n * self.files / count))
    }

    /// Writes `../report.json` with one fix for each of `count` files. Gives its size.
    pub fn report(&self, count: usize, is_bad: impl Fn(usize) -> bool) -> usize {
        let finding = |(n, file): (usize, String)| {
            let (from, to) = (json!({"row": 1, "column": 1}), json!({"row": 1, "column": 4}));
            let edit = json!({"content": if is_bad(n) { "BAD".into() } else { format!("new{n}") }, "location": from, "end_location": to});
            json!({
                "cell": null, "code": "X001", "message": format!("`old` is outdated ({n})"), "name": "outdated", "severity": "error", "noqa_row": 1,
                "filename": self.home.join("repo").join(file), "location": from, "end_location": to, "url": "https://docs.astral.sh/ruff/rules/outdated",
                "fix": {"applicability": "safe", "message": "Replace it", "edits": [edit]},
            })
        };
        let report = self.spread(count).enumerate().map(finding).collect::<Value>().to_string();
        fs::write(self.home.join("report.json"), &report).unwrap();
        report.len()
    }

    /// Writes functions with a finding each, and `report.out`. The `later` version has one more.
    pub fn functions(&self, count: usize, per_file: usize, later: bool) {
        let (numbers, mut report) = (Vec::from_iter(0..count + usize::from(later)), String::new());
        for (file, numbers) in numbers.chunks(per_file).enumerate() {
            let name = format!("{}{file}.py", if later && file % 10 == 0 { "moved" } else { "m" });
            let (body, lines) = match later {
                true => ("\n    return check(\n        a == None,\n    )\n\n", 5),
                false => ("\n  return check(a==None)\n", 2),
            };
            let text = String::from_iter(numbers.iter().map(|n| format!("def f{n}(a):{body}")));
            fs::write(self.home.join("repo").join(&name), text).unwrap();
            let line = |at: usize| at * lines + 2 + usize::from(later);
            report.extend(
                (0..numbers.len())
                    .map(|at| format!("{name}:{}:1: E711 comparison to None\n", line(at))),
            );
        }
        fs::write(self.home.join("repo/report.out"), report).unwrap();
    }

    fn run(&self, script: &str) -> (f64, String) {
        let mut path = vec![Path::new(env!("CARGO_BIN_EXE_git-fix")).parent().unwrap().to_owned()];
        path.extend(env::split_paths(&env::var_os("PATH").unwrap()));
        let mut command = Command::new("sh");
        command
            .args(["-ec", script])
            .current_dir(self.home.join("repo"))
            .env_clear()
            .stdin(Stdio::null());
        command
            .env("PATH", env::join_paths(path).unwrap())
            .env("HOME", &self.home)
            .env("GIT_CONFIG_NOSYSTEM", "1");
        let start = Instant::now();
        let output = command.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        (start.elapsed().as_secs_f64(), String::from_utf8_lossy(&output.stdout).trim().into())
    }

    /// In seconds.
    pub fn time(&self, script: &str) -> f64 {
        self.run(script).0
    }

    pub fn output(&self, script: &str) -> String {
        self.run(script).1
    }

    /// The median time of each script, taking turns so that a change of load hits them alike.
    pub fn medians<const N: usize>(&self, rounds: usize, scripts: [&str; N]) -> [f64; N] {
        self.medians_after(rounds, scripts, || ())
    }

    /// The same, with `prepare` run before each, and not timed.
    pub fn medians_after<const N: usize>(
        &self,
        rounds: usize,
        scripts: [&str; N],
        prepare: impl Fn(),
    ) -> [f64; N] {
        let time = |script| {
            prepare();
            self.time(script)
        };
        let times: Vec<_> = (0..rounds).map(|_| scripts.map(time)).collect();
        std::array::from_fn(|which| {
            let mut own: Vec<_> = times.iter().map(|round| round[which]).collect();
            own.sort_by(f64::total_cmp);
            own[rounds / 2]
        })
    }

    pub fn reset(&self) {
        self.time("git reset -q --hard base; rm -rf .git/fix; sleep 1; git status >/dev/null");
    }

    /// A command's time, and its peak memory in MB by GNU time.
    pub fn measure(&self, command: &str) -> (f64, f64) {
        let seconds =
            self.time(&format!("/usr/bin/time -f %M -o ../peak {command} >../result.json"));
        (seconds, self.output("cat ../peak").parse::<f64>().unwrap() / 1024.0)
    }

    /// A walk from the first commit: its time, its peak memory and its test runs.
    pub fn walk(&self, flags: &str) -> (f64, f64, u64) {
        self.reset();
        let (seconds, peak) =
            self.measure(&format!("git-fix walk ../report.json --yes --json {flags}"));
        let result: Value = serde_json::from_str(&self.output("cat ../result.json")).unwrap();
        assert_eq!(result["summary"]["fixed"].as_u64().map(|fixed| fixed > 0), Some(true));
        (seconds, peak, result["summary"]["test_runs"].as_u64().unwrap())
    }
}
