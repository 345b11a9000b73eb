//! Typing the commands of a plan, as its user would.

use std::fmt::Write as _;

use serde_json::Value;

use crate::plan::{Fix, Mode, Place, Plan, old_line, path};
use crate::scene::Scene;

#[derive(Default)]
pub struct Transcript {
    pub text: String,
    /// The fixes that the user typed into the files by hand.
    pub typed: Vec<usize>,
    /// The code of the last error that a command gave.
    pub error: Option<String>,
    pub was_signalled: bool,
}

impl Transcript {
    /// The command's JSON, which is null if it was killed.
    fn run(&mut self, scene: &Scene, arguments: &str) -> Value {
        let output = scene.run(&format!("echo $$ >~/pid; exec git-fix --json {arguments}"));
        let said = String::from_utf8_lossy(&output.stderr);
        writeln!(self.text, "$ git fix {arguments}\n{said}{}", output.status).unwrap();
        let json: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        self.error = json["error"]["code"].as_str().map(str::to_owned).or(self.error.take());
        json
    }

    fn type_in(&mut self, scene: &Scene, fix: &Fix) {
        let text = scene.read(&format!("cat {}", path(fix.file)));
        scene.write(&path(fix.file), &text.replace(&old_line(fix.file, fix.line), &fix.new_line()));
        self.typed.push(fix.number);
    }
}

pub fn drive(plan: &Plan, scene: &Scene) -> Transcript {
    let mut transcript = Transcript::default();
    let place = match plan.place {
        Place::Stash => "",
        Place::Isolate => "--wip isolate",
        Place::Keep => "--wip keep",
        Place::Worktree => "--worktree",
    };
    let walk = format!("walk ../report.json {place} {}", plan.waiver);
    match plan.mode {
        Mode::Suggestions(flags) => drop(transcript.run(scene, &format!("{walk} --yes {flags}"))),
        Mode::Lint => {
            let lint = format!("lint --all --yes --from 'sh ~/linter' {place} {}", plan.waiver);
            transcript.run(scene, &lint);
        }
        Mode::Apply => {
            let edit =
                |fix: &Fix| format!("s/^{}$/{}/\n", old_line(fix.file, fix.line), fix.new_line());
            scene.write("../edits.sed", &String::from_iter(plan.fixes.iter().map(edit)));
            let codemod = "sh -c 'sh ~/step; find . -name \"*.txt\" | xargs sed -i -f ~/edits.sed'";
            transcript
                .run(scene, &format!("apply -y -m rewrite {place} {} -- {codemod}", plan.waiver));
        }
        Mode::Absorb(command) => {
            let flags = format!("--absorb --all --yes --from 'sh ~/linter' {place}");
            transcript.run(scene, &format!("{command} {flags} {}", plan.waiver));
        }
        Mode::Fixer(_) => {
            let jobs = if plan.is_for_agents { 3 } else { 1 };
            transcript.run(
                scene,
                &format!("{walk} --yes --fixer 'sh ~/fixer' --attempts 1 --jobs {jobs}"),
            );
        }
        Mode::One => {
            let fix = &plan.fixes[0];
            transcript.type_in(scene, fix);
            transcript.run(
                scene,
                &format!("one --yes {} -m {} -- {}", plan.waiver, fix.name(), path(fix.file)),
            );
        }
        Mode::Step => {
            let agent = if plan.is_for_agents { "--agent --attempts 2" } else { "" };
            let mut step = transcript.run(scene, &format!("{walk} --step {agent}"));
            while let Some(title) =
                step["current"]["title"].as_str().filter(|_| step["error"].is_null())
            {
                let fix = plan.fixes.iter().find(|fix| title.starts_with(&fix.name())).unwrap();
                transcript.type_in(scene, fix);
                step = transcript.run(scene, "walk --continue");
                if step["last"]["attempts_left"] == 1 {
                    transcript.error = None;
                    step = transcript.run(scene, "walk --continue");
                }
            }
        }
    }
    transcript.was_signalled = scene.home.join("signalled").exists();
    if transcript.was_signalled {
        transcript.run(scene, "recover");
    }
    transcript
}
