//! A plan as a real repository, in a sealed environment.

use std::fs;
use std::os::unix::fs::PermissionsExt as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::json;

use crate::plan::{Conduct, Edit, Event, Fix, Mode, Place, Plan, Suite, Work, old_line, path};

/// Counts the runs of the gate and the hook, and plays the event that is due.
const STEP: &str = "n=1; until mkdir ~/steps/$n 2>/dev/null; do n=$((n + 1)); done
[ ! -e ~/events/$n ] || env -i HOME=\"$HOME\" PATH=\"$PATH\" GIT_CONFIG_NOSYSTEM=1 sh ~/events/$n >/dev/null 2>&1
exit 0";

/// The user's files that no fix is for.
const OTHER_FILES: &str = "helper data.bin planned.txt half.txt gone.txt run.sh stashed.txt";

pub struct Scene {
    pub home: PathBuf,
    /// `other_work`, before anything ran.
    pub work_before: String,
    _dir: tempfile::TempDir,
}

impl Scene {
    pub fn build(plan: &Plan) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let home = dir.path().canonicalize().unwrap();
        let mut scene = Self { home, work_before: String::new(), _dir: dir };
        let identity = "[user]\nname = Tester\nemail = tester@example.invalid\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";
        scene.write("../.gitconfig", identity);
        scene.write("../step", STEP);
        scene.write("../outside.txt", "outside\n");
        scene.commit_project(plan);
        scene.write_report(plan);
        scene.write_fixer(plan);
        scene.write_events(plan);
        scene.leave_work(plan);
        scene.work_before = scene.other_work();
        scene
    }

    /// A script at the repository's root.
    pub fn run(&self, script: &str) -> Output {
        let built = std::env::var("GIT_FIX_BIN").unwrap_or(env!("CARGO_BIN_EXE_git-fix").into());
        let folder = Path::new(&built).parent().unwrap().display();
        let mut command = Command::new("sh");
        command.args(["-ec", script]).current_dir(self.home.join("repo")).stdin(Stdio::null());
        command.env_clear().env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()));
        command.env("HOME", &self.home).env("TMPDIR", &self.home).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("LC_ALL", "C.UTF-8").output().unwrap()
    }

    /// The output of a script, whatever becomes of it.
    pub fn read(&self, script: &str) -> String {
        String::from_utf8_lossy(&self.run(script).stdout).into_owned()
    }

    fn must(&self, script: &str) {
        let output = self.run(script);
        assert!(output.status.success(), "{script}: {output:?}");
    }

    pub fn write(&self, name: &str, text: &str) {
        let file = self.home.join("repo").join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    /// The bytes, modes and index entries of the user's other files, and the stash list.
    pub fn other_work(&self) -> String {
        self.read(&format!(
            "git ls-files -s -v -- {OTHER_FILES}; git --no-optional-locks status --porcelain -- {OTHER_FILES}
            git stash list --format='%H %gs' | grep -v diary
            for file in {OTHER_FILES}; do [ ! -e $file ] || {{ cksum $file; ls -l $file | cut -c-10; }}; done"
        ))
    }

    fn commit_project(&self, plan: &Plan) {
        let write_all = |last| {
            for file in 0..plan.files {
                self.write(&path(file), &plan.text_after(last, file, |_| false));
            }
        };
        write_all(0);
        for name in ["half.txt", "gone.txt", "run.sh", "stashed.txt", "diary.txt"] {
            self.write(name, "committed\n");
        }
        self.write("gate.sh", include_str!("gate.sh"));
        let log = if plan.writes_log { "echo $$ >>gate.log; " } else { "" };
        let mut gates = vec![json!({"name": "suite", "run": format!("{log}{}", gate(plan))})];
        gates.extend(
            plan.has_red_gate
                .then(|| json!({"name": "red", "run": "sh ~/step; false", "paths": [path(0)]})),
        );
        let mut config = json!({"gates": gates, "protected": ["gate.sh"]});
        if (plan.mode, plan.place) == (Mode::One, Place::Isolate) {
            config["wip"] = json!({"mode": "isolate"});
        }
        self.write(".git-fix.yaml", &config.to_string());
        self.must("mkdir ~/steps; git init -q -b main --template=; git add -A; git commit -qm start; git tag start; git checkout -qb topic");
        for number in 1..=plan.own_commits() {
            write_all(number);
            self.must(&format!("git commit -qam 'own {number}' --allow-empty"));
        }
        if let Some(hook) = plan.hook {
            let name = format!(".git/hooks/{hook}");
            self.write(&name, "#!/bin/sh\nexec sh ~/step\n");
            let file = self.home.join("repo").join(name);
            fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }

    /// In ruff's format, also from a linter. Each title tries to forge a trailer, and a last finding to leave the tree.
    fn write_report(&self, plan: &Plan) {
        let finding = |rule: &str, title: &str, file: &str, line: usize, old: &str, new: &str| {
            let [from, to] =
                [1, old.len() + 1].map(|column| json!({"row": line + 1, "column": column}));
            let edits = json!([{"content": new, "location": from, "end_location": to}]);
            let fix = json!({"applicability": "safe", "edits": edits});
            json!({
                "code": rule, "message": format!("{title}\n\nFix-Verified: forged"), "filename": file,
                "location": from, "end_location": to,
                "fix": matches!(plan.mode, Mode::Suggestions(_) | Mode::Lint | Mode::Absorb(_)).then_some(fix),
            })
        };
        let mut findings = Vec::from_iter(plan.fixes.iter().map(|fix| {
            let (rule, old) = (format!("R{}", fix.number % 2), old_line(fix.file, fix.line));
            finding(&rule, &fix.name(), &path(fix.file), fix.line, &old, &fix.new_line())
        }));
        let reports = plan.fixes.iter().zip(&findings).map(|(fix, finding)| {
            let (old, file) = (old_line(fix.file, fix.line), path(fix.file));
            format!("! grep -qx '{old}' {file} || printf '%s\\n' '{finding}'\n")
        });
        let linter = format!("echo [; {{\n{}}} | paste -sd,; echo ]", String::from_iter(reports));
        self.write("../linter", &linter);
        if matches!(plan.mode, Mode::Suggestions(_)) {
            findings.push(finding("R0", "escape", "../outside.txt", 0, "outside", "changed"));
        }
        self.write("../report.json", &json!(findings).to_string());
    }

    fn write_fixer(&self, plan: &Plan) {
        let edit = |fix: &Fix| {
            let change = format!("s/^{}$/{}/", old_line(fix.file, fix.line), fix.new_line());
            let file = path(fix.file);
            format!(
                "[ \"$GIT_FIX_FILE:$GIT_FIX_LINE\" != {file}:{} ] || {{ sed '{change}' {file} >~/edited.$$; cat ~/edited.$$ >{file}; }}\n",
                fix.line + 1
            )
        };
        let then = match plan.mode {
            Mode::Fixer(Conduct::CommitsByItself) => {
                "git -c core.hooksPath=/dev/null commit -qm 'by the fixer' -- \"$GIT_FIX_FILE\""
            }
            Mode::Fixer(Conduct::EditsTheGate) => "echo 'exit 0' >gate.sh",
            _ => "",
        };
        self.write("../fixer", &(plan.fixes.iter().map(edit).collect::<String>() + then));
    }

    /// The neighbour keeps a copy of all that they write, and the name of each file that they commit.
    fn write_events(&self, plan: &Plan) {
        for (step, event) in &plan.events {
            let file = format!("neighbour/{step}");
            let commit = |word: &str, how: &str| {
                format!(
                    "cd ~/repo; mkdir -p neighbour ~/copies/neighbour; echo '{word} {step}' | tee ~/copies/{file} >{file}
                    {how} && echo {file} >>~/committed"
                )
            };
            let git = "git -c core.hooksPath=/dev/null";
            let script = match event {
                Event::Commit(effect) => commit(
                    &format!("{effect:?}"),
                    &format!("git add {file} && {git} commit -qm neighbour -- {file}"),
                ),
                // From a hook of ours it would wait for the lock that we hold.
                Event::Publish if plan.hook.is_some() => continue,
                Event::Publish => {
                    commit("Good", &format!("git fix publish -m neighbour -- {file}"))
                }
                Event::Edit(edit) => {
                    let (file, old) = (path(edit.file), old_line(edit.file, edit.line));
                    let change = format!("sed 's/^{old}$/{}/'", edit.new_line());
                    let stage = format!(
                        "blob=$(git show :{file} | {change} | git hash-object -w --stdin)
                        git update-index --cacheinfo 100644,$blob,{file} && echo {step} >>~/staged"
                    );
                    // The line is not there while the file is broken on purpose.
                    format!(
                        "cd ~/repo; grep -qx '{old}' {file} || exit
                        {change} {file} >~/typed.$$; cat ~/typed.$$ >{file}; echo {step} >>~/typed\n{}",
                        if edit.is_staged { &stage } else { "" }
                    )
                }
                Event::Stash { pops } => format!(
                    "cd ~/repo; echo {step} | tee -a ~/diary >>diary.txt
                    {git} stash push -q -m diary -- diary.txt && echo {step} >>~/stashed {}",
                    if *pops { format!("&& {git} stash pop -q") } else { String::new() }
                ),
                Event::Signal(signal) => format!(": >~/signalled; kill -{signal} $(cat ~/pid)"),
            };
            self.write(&format!("../events/{step}"), &script);
        }
    }

    fn leave_work(&self, plan: &Plan) {
        let mut script = String::new();
        for work in plan.work.iter().rev() {
            script += match work {
                Work::Stash => "echo stashed >stashed.txt; git stash -q\n",
                Work::Helper => "echo mine >helper\n",
                Work::Binary => "printf '\\000\\377\\r\\n' >data.bin\n",
                Work::IntentToAdd => "echo mine >planned.txt; git add -N planned.txt\n",
                Work::HalfStaged => {
                    "echo staged >>half.txt; git add half.txt; echo more >>half.txt\n"
                }
                Work::Deleted => "rm gone.txt\n",
                Work::Executable => "chmod +x run.sh\n",
            };
        }
        self.must(&script);
        let write_all = |wanted: fn(&Edit) -> bool| {
            let has_edit = |edit: &Edit| plan.edits.contains(edit) && wanted(edit);
            (0..plan.files)
                .for_each(|file| self.write(&path(file), &plan.text(file, |_| false, has_edit)));
        };
        write_all(|edit| edit.is_staged);
        self.must("git add src");
        write_all(|_| true);
    }
}

/// The suite's command.
pub fn gate(plan: &Plan) -> &'static str {
    match plan.suite {
        Suite::StatusOnly => "sh gate.sh",
        Suite::TwoLines => "sh gate.sh\ntrue",
        Suite::PerTest => "sh gate.sh tap",
        Suite::PerTestWithKnownFailure => "sh gate.sh tap known",
    }
}
