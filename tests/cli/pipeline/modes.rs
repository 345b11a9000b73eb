//! Each way to ask for the same change: the first line of `shop/a.py` becomes another.

use super::{suggesting, threads};
use crate::prompts::Screen;
use crate::sandbox::Sandbox;

pub const FILE: &str = "shop/a.py";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Linter,
    Reviewer,
    Fixer,
    Person,
}

#[derive(Debug, Clone, Copy)]
pub enum Mode {
    Walk(Author),
    Batch(Author),
    Grouped(Author),
    Jobs(Author),
    Pass(Author),
    One(Author),
    Lint,
    Bug,
    Prove,
    Step,
    StepAsAgent,
    Accept(Author),
    EditAtThePrompt,
}

pub const MODES: [Mode; 22] = [
    Mode::Walk(Author::Linter),
    Mode::Batch(Author::Linter),
    Mode::Grouped(Author::Linter),
    Mode::Jobs(Author::Linter),
    Mode::Lint,
    Mode::Accept(Author::Linter),
    Mode::Walk(Author::Reviewer),
    Mode::Batch(Author::Reviewer),
    Mode::Grouped(Author::Reviewer),
    Mode::Jobs(Author::Reviewer),
    Mode::Pass(Author::Reviewer),
    Mode::Accept(Author::Reviewer),
    Mode::Walk(Author::Fixer),
    Mode::Jobs(Author::Fixer),
    Mode::Prove,
    Mode::StepAsAgent,
    Mode::Pass(Author::Fixer),
    Mode::One(Author::Fixer),
    Mode::Bug,
    Mode::One(Author::Person),
    Mode::Step,
    Mode::EditAtThePrompt,
];

/// The gate fails on `BAD`, on a file that a worktree's probe has broken, and with a failing test.
const GATE: &str = r#"grep -Eqx '(old|new).*' shop/a.py && ! grep -Evxq '(old|new).*' shop/a.py || exit 1
! grep -q BAD shop/a.py || exit 1
for test in shop/test_*.sh; do sh "$test" || exit 1; done"#;

/// In `bug` and with `--prove` it brings a test first. Elsewhere it is asked only for the fix.
const FIXER: &str = r#"case $GIT_FIX_PHASE in
diagnose | test) echo 'grep -q new shop/a.py' >shop/test_bug.sh ;;
fix) cp ~/wanted shop/a.py ;;
esac
echo '{"status": "fixed", "root_cause_layer": 3, "judgment": "unambiguous", "fix_type": "logic",
  "fix_description": "say new"}'"#;

/// A project with everything that any mode needs to change the line to `wanted`.
pub fn project(config: &str, wanted: &str) -> Sandbox {
    let repo = Sandbox::with(&[
        (FILE, "old\n"),
        ("shop/CLAUDE.md", "It says new.\n"),
        ("shop/test_old.sh", "true\n"),
        (".git-fix.yaml", config),
    ]);
    repo.write("../wanted", format!("{wanted}\n"));
    repo.script("../gate", GATE);
    repo.script("../fixer", FIXER);
    repo.script("../editor", "cp ~/wanted shop/a.py");
    repo.script("../linter", "grep -qx old shop/a.py && cat ~/report.json || echo []");
    repo.report(&[[FILE, "R1", "old", wanted]]);
    repo
}

impl Mode {
    pub fn author(self) -> Author {
        match self {
            Self::Walk(author)
            | Self::Batch(author)
            | Self::Grouped(author)
            | Self::Jobs(author)
            | Self::Pass(author)
            | Self::Accept(author)
            | Self::One(author) => author,
            Self::Lint => Author::Linter,
            Self::Bug | Self::Prove | Self::StepAsAgent => Author::Fixer,
            Self::Step | Self::EditAtThePrompt => Author::Person,
        }
    }

    /// Asks for the change with these further flags, and gives what was said on stderr.
    pub fn run(self, repo: &Sandbox, flags: &str) -> String {
        let body = match self.author() {
            Author::Reviewer => suggesting(repo.read("../wanted").trim_end()),
            _ => "It should say new.".into(),
        };
        threads(repo, &[(FILE, &body)]);
        let (report, fixer) = match self.author() {
            Author::Linter | Author::Person => ("../report.json", ""),
            Author::Reviewer => ("../threads.json --unsafe", ""),
            Author::Fixer if matches!(self, Self::StepAsAgent) => ("../report.json --agent", ""),
            Author::Fixer => ("../threads.json --severity info", "--fixer ~/fixer"),
        };
        let common = format!("--test \"sh $HOME/gate\" {fixer} {flags}");
        let script = match self {
            Self::Walk(_) => format!("git fix walk {report} --yes {common}"),
            Self::Batch(_) => format!("git fix walk {report} --yes --strategy batch {common}"),
            Self::Grouped(_) => format!("git fix walk {report} --yes --group file {common}"),
            Self::Jobs(_) => format!("git fix walk {report} --yes --jobs 2 {common}"),
            Self::Lint => format!("git fix lint --all --yes --from ~/linter {common}"),
            Self::Pass(_) => format!("git fix pass run --threads ../threads.json {common}"),
            Self::One(Author::Person) => format!("../editor; git fix one -m why --yes {common}"),
            Self::One(_) => format!("git fix one -m why --error boom --yes {common}"),
            Self::Bug => format!("git fix bug 'it should say new' --file {FILE} --yes {common}"),
            Self::Prove => format!("git fix walk {report} --yes --prove {common}"),
            Self::Accept(_) => {
                format!("git fix walk {report} --step {common}; git fix walk --accept")
            }
            Self::Step | Self::StepAsAgent => {
                format!("git fix walk {report} --step {common}; ../editor; git fix walk --continue")
            }
            Self::EditAtThePrompt => {
                let walk = format!("GIT_EDITOR=~/editor exec git-fix walk {report} {common}");
                return Screen::open(repo, &walk).answering(&["e", "q"]);
            }
        };
        repo.run(&script).err
    }
}
