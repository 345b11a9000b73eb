//! Killing a command, and checking what `recover` makes of it.

use std::process::Stdio;
use std::time::Instant;

use super::{LINES, kept};
use crate::sandbox::{BINARY, Sandbox};

/// Every kind of work, some of it on the line next to a fix. The second of three fixes is bad.
pub fn scene() -> Sandbox {
    let files = ["a.txt", "b.txt", "gone.txt", "hidden.txt"].map(|name| (name, LINES));
    let repo = Sandbox::with(&files);
    repo.report(&[
        ["a.txt", "R", "one", "ONE"],
        ["a.txt", "R", "four", "BAD"],
        ["b.txt", "R", "one", "ONE"],
    ]);
    repo.write("a.txt", LINES.replace("two", "staged"));
    repo.sh("git add a.txt; echo unstaged >>a.txt; rm gone.txt
        git update-index --skip-worktree hidden.txt; echo local >>hidden.txt
        echo soon >intent; git add -N intent
        mkdir new; printf '\\0\\377' >new/binary; chmod 700 new/binary");
    repo
}

/// For a walk with a fixer, the report suggests nothing.
fn scene_for(flags: &[&str]) -> Sandbox {
    let repo = scene();
    if flags.contains(&"--fixer") {
        repo.write(
            "../report.json",
            repo.read("../report.json").replace("\"fix\":", "\"unused\":"),
        );
    }
    repo
}

/// The arguments of a walk of `scene`.
pub fn walk<'a>(flags: &[&'a str]) -> Vec<&'a str> {
    [&["walk", "../report.json", "--yes", "--test", "! grep -q -e BAD -e '[(]' a.txt"], flags]
        .concat()
}

/// The work, the tree of HEAD and the number of commits.
pub fn outcome(repo: &Sandbox) -> String {
    repo.sh("git rev-parse HEAD^{tree}; git rev-list --count HEAD") + "\n" + &repo.work()
}

/// Whether the command got as far as that step, and so was killed.
pub fn dies_at(repo: &Sandbox, args: &[&str], step: usize) -> bool {
    let mut command = repo.command(BINARY);
    let output = command.args(args).env("GIT_FIX_CRASH_AT", step.to_string()).output().unwrap();
    assert!(matches!(output.status.code(), None | Some(0)), "{output:?}");
    output.status.code().is_none()
}

/// Collects garbage and recovers. The repository must then be sound, with no lock or copy left.
pub fn recover(repo: &Sandbox) {
    // A run that died as it moved the branch holds the branch's lock, and `gc` stops at that.
    repo.sh("git gc -q --prune=now || { git repack -adq; git prune --expire=now; }");
    repo.fix(&["recover"]).ok();
    repo.sh("git fsck --no-dangling");
    let left = "find .git -name '*.lock' ! -path '.git/fix/*' -o -name manifest.json";
    assert_eq!(repo.sh(left), "");
    assert_eq!(kept(repo), [""; 0]);
}

/// Runs `case` with 1, 2, 3 and so on until it says that nothing was killed. Gives the last step.
pub fn at_every_step(case: impl Fn(usize) -> bool + Sync) -> usize {
    let died = |&step: &usize| {
        println!("step {step}");
        case(step)
    };
    std::thread::scope(|scope| {
        let even = scope.spawn(|| (2..).step_by(2).take_while(died).count());
        (1..).step_by(2).take_while(died).count() + even.join().unwrap()
    })
}

/// What a walk of `scene` that is never killed goes through.
pub struct Course<'a> {
    flags: &'a [&'a str],
    /// The outcome after each number of commits.
    stages: Vec<String>,
}

impl<'a> Course<'a> {
    pub fn of(flags: &'a [&'a str]) -> Self {
        let (part, whole) = (scene(), scene_for(flags));
        let start = outcome(&part);
        part.fix(&walk(&["--limit", "1"])).ok();
        whole.fix(&walk(flags)).ok();
        assert_eq!((part.commits(), whole.commits()), (2, 3));
        Self { flags, stages: vec![start, outcome(&part), outcome(&whole)] }
    }

    /// Recovers a killed walk, checks the work and the ledger, and walks to the end.
    pub fn finish(&self, repo: &Sandbox) {
        recover(repo);
        let fixes = repo.commits() - 1;
        assert_eq!(outcome(repo), self.stages[fixes]);
        let fates = repo.fix(&["list", "../report.json", "--json"]).fates();
        assert_eq!(fates.iter().filter(|fate| *fate == "fixed").count(), fixes);
        repo.fix(&walk(self.flags)).ok();
        assert_eq!(outcome(repo), self.stages[2]);
    }
}

pub fn kill_walk_at_every_step(flags: &[&str]) {
    let course = Course::of(flags);
    let steps = at_every_step(|step| {
        let repo = scene_for(flags);
        let died = dies_at(&repo, &walk(flags), step);
        course.finish(&repo);
        died
    });
    assert!(steps > 20, "only {steps} steps");
}

/// `GIT_FIX_KILLS` says how many. A walk that ends before its kill is checked but not counted.
pub fn kill_walk_at_random_times(flags: &[&str]) {
    let wanted = std::env::var("GIT_FIX_KILLS").map_or(8, |count| count.parse().unwrap());
    let (course, timed) = (Course::of(flags), scene_for(flags));
    let start = Instant::now();
    timed.fix(&walk(flags)).ok();
    let mut span = start.elapsed();
    let (mut random, mut kills) = (fastrand::Rng::with_seed(4), [0; 3]);
    while kills.iter().sum::<usize>() < wanted {
        let (repo, delay) = (scene_for(flags), span.mul_f64(random.f64()));
        let mut command = repo.command(BINARY);
        command.args(walk(flags)).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        std::thread::sleep(delay);
        child.kill().unwrap();
        let died = child.wait().unwrap().code().is_none();
        kills[repo.commits() - 1] += usize::from(died);
        // The span follows the machine's load, so that the kills keep covering the whole walk.
        span = span.mul_f64(if died { 1.02 } else { 0.85 });
        course.finish(&repo);
    }
    println!("kills after 0, 1 and 2 commits: {kills:?}");
}
