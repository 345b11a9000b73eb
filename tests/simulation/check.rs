//! The five promises, held against what git shows. The product is asked only for its own record.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::drive::Transcript;
use crate::plan::{Conduct, Edit, Effect, Fix, Mode, Place, Plan, path};
use crate::scene::{Scene, gate};

type Verdict<T = ()> = Result<T, String>;

macro_rules! require {
    ($holds:expr, $($why:tt)+) => {
        if !$holds {
            return Err(format!($($why)+));
        }
    };
}

struct Commit {
    id: String,
    message: String,
    paths: Vec<String>,
    /// The text of each file that fixes are for.
    texts: Vec<String>,
}

impl Commit {
    fn trailers(&self, key: &str) -> Vec<&str> {
        self.message.lines().filter_map(|line| line.strip_prefix(key)?.strip_prefix(": ")).collect()
    }

    fn verified(&self) -> &str {
        self.trailers("Fix-Verified").first().copied().unwrap_or_default()
    }

    fn is_ours(&self) -> bool {
        !matches!(self.message.trim(), "start" | "neighbour") && self.own_number().is_none()
    }

    /// For one of the user's commits on the branch.
    fn own_number(&self) -> Option<usize> {
        self.message.trim().strip_prefix("own ")?.parse().ok()
    }

    fn has(&self, fix: &Fix) -> bool {
        self.texts[fix.file].contains(&fix.name())
    }
}

struct Checker<'a> {
    plan: &'a Plan,
    scene: &'a Scene,
    transcript: &'a Transcript,
    /// The branch that fixes go to, oldest first.
    history: Vec<Commit>,
    log: Vec<Value>,
}

/// Gives what happened, for counting.
pub fn check(plan: &Plan, scene: &Scene, transcript: &Transcript) -> Verdict<Vec<String>> {
    require!(!transcript.text.contains("panicked"), "it panicked");
    let has_own_branch = scene.run("git rev-parse -q --verify fix/topic").status.success();
    let history = history(plan, scene, if has_own_branch { "fix/topic" } else { "topic" });
    let log: Value =
        serde_json::from_str(&scene.read("git fix log --json")).map_err(|_| "there is no log")?;
    let log = log["entries"].as_array().ok_or("the log has no entries")?.clone();
    let checker = Checker { plan, scene, transcript, history, log };

    checker.scoped().map_err(|why| format!("scoped: {why}"))?;
    checker.tested().map_err(|why| format!("tested: {why}"))?;
    checker.absorbed().map_err(|why| format!("absorbed: {why}"))?;
    checker.nothing_lost().map_err(|why| format!("nothing lost: {why}"))?;
    checker.on_record().map_err(|why| format!("on record: {why}"))?;
    checker.not_trusted().map_err(|why| format!("checked, not trusted: {why}"))?;
    checker.good_fixes_land().map_err(|why| format!("good fixes land: {why}"))?;

    let mut events = Vec::from_iter(checker.ours().map(|(_, commit)| commit.verified().to_owned()));
    events
        .extend(checker.log.iter().filter_map(|entry| entry["reason"].as_str().map(str::to_owned)));
    events.extend(scene.read("cat ~/committed").lines().map(|_| "neighbour".into()));
    for deed in ["typed", "staged", "stashed"] {
        events.extend(scene.read(&format!("cat ~/{deed}")).lines().map(|_| deed.into()));
    }
    events
        .extend(checker.ours().filter(|_| plan.place == Place::Isolate).map(|_| "isolated".into()));
    events.extend(checker.absorbed_fixes().map(|_| "absorbed".into()));
    events.extend(transcript.was_signalled.then(|| "killed".into()));
    events.extend(transcript.error.iter().map(|code| format!("error {code}")));
    Ok(events)
}

fn history(plan: &Plan, scene: &Scene, branch: &str) -> Vec<Commit> {
    let log =
        scene.read(&format!("git log --reverse --name-only --format=%x01%H%x02%B%x02 {branch} --"));
    let commit = |entry: &str| {
        let [id, message, paths] = Vec::from_iter(entry.split('\x02'))[..] else {
            panic!("{entry}")
        };
        let show = |file| format!("git show {id}:{}; printf '\\001'\n", path(file));
        let texts = scene.read(&(0..plan.files).map(show).collect::<String>());
        Commit {
            id: id.into(),
            message: message.into(),
            paths: paths.split_whitespace().map(str::to_owned).collect(),
            texts: texts.split('\x01').map(str::to_owned).collect(),
        }
    };
    log.split('\x01').skip(1).map(commit).collect()
}

impl Checker<'_> {
    /// Each with its place in the history.
    fn ours(&self) -> impl Iterator<Item = (usize, &Commit)> {
        self.history.iter().enumerate().filter(|(_, commit)| commit.is_ours())
    }

    fn tip(&self) -> &Commit {
        self.history.last().unwrap()
    }

    fn fixes_in(&self, at: usize) -> Vec<&Fix> {
        let is_new = |fix: &&Fix| self.history[at].has(fix) && !self.history[at - 1].has(fix);
        self.plan.fixes.iter().filter(is_new).collect()
    }

    /// A commit holds the fixes that it names, and not a byte more.
    fn scoped(&self) -> Verdict {
        for (at, commit) in self.history.iter().enumerate().skip(1) {
            let (id, fixes, parent) = (&commit.id, self.fixes_in(at), &self.history[at - 1]);
            for file in 0..self.plan.files {
                let wanted = self.plan.text_after(at, file, |it| commit.has(it) || parent.has(it));
                require!(commit.texts[file] == wanted, "{id} has another {}", path(file));
            }
            if at <= self.plan.own_commits() {
                require!(commit.own_number() == Some(at), "{id} is not the user's commit {at}");
                require!(fixes.iter().all(|it| it.cause == at), "{id} has the fixes {fixes:?}");
                continue;
            }
            if !commit.is_ours() {
                require!(
                    commit.paths.len() == 1 && fixes.is_empty(),
                    "the neighbour's {id} has {:?}",
                    commit.paths
                );
                continue;
            }
            let declared = BTreeSet::from_iter(fixes.iter().map(|fix| path(fix.file)));
            require!(declared.iter().eq(&commit.paths), "{id} changes {:?}", commit.paths);
            if self.plan.mode == Mode::Apply {
                require!(self.ours().count() == 1, "there is a commit besides {id}");
                require!(commit.message.contains("xargs sed"), "{id} does not name its command");
                continue;
            }
            let named = self.plan.fixes.iter().filter(|fix| commit.message.contains(&fix.name()));
            require!(
                named.map(|fix| fix.number).eq(fixes.iter().map(|fix| fix.number)),
                "{id} names other fixes than it has"
            );
        }
        Ok(())
    }

    /// The tests that fail in a fresh clone of the commit, and the checksum that the gate notes.
    fn in_fresh_clone(&self, commit: &Commit) -> (BTreeSet<String>, String) {
        let said = self.scene.read(&format!(
            "[ -d ~/clone ] || git clone -q . ~/clone; cd ~/clone; git checkout -q {}
            CHECKING=1 {}",
            commit.id,
            if self.plan.has_per_test_results() { gate(self.plan) } else { "sh gate.sh tap" },
        ));
        assert!(said.contains("- steady"), "the gate did not run: {said}");
        let failing = said.lines().filter_map(|line| line.strip_prefix("not ok - "));
        (failing.map(str::to_owned).collect(), said.lines().next().unwrap().into())
    }

    /// No test fails that our commits are to blame for, and each says truly how it was tested.
    fn tested(&self) -> Verdict {
        let (tested, is_untested) =
            (self.scene.read("cat ~/tested"), self.plan.waiver == "--no-test");
        for (at, commit) in self.ours() {
            let (id, verified) = (&commit.id, commit.verified());
            require!((verified == "none") == is_untested, "{id} says {verified}");
            let lacks_gate =
                self.plan.has_red_gate && commit.paths.contains(&path(0)) && !is_untested;
            require!(
                (commit.trailers("Fix-Set-Aside") == ["red"]) == lacks_gate,
                "{id} does not name what was set aside"
            );
            let is_in_batch = (matches!(self.plan.mode, Mode::Lint | Mode::Absorb(_))
                || matches!(self.plan.mode, Mode::Suggestions(flags) if flags.contains("batch")))
                && self.history.get(at + 1).is_some_and(Commit::is_ours);
            match verified {
                "none" => continue,
                "dirty" => {
                    let named = commit.trailers("Fix-Uncommitted").concat();
                    let is_typed_in =
                        |file| self.plan.later_edits().any(|(_, edit)| edit.file == file);
                    let untouched = (0..self.plan.files).filter(|&file| !is_typed_in(file));
                    let mut untouched = untouched.map(path).chain(["helper".into()]);
                    require!(!untouched.any(|file| named.contains(&file)), "{id} names {named}");
                    require!(self.may_see_work(), "{id} says dirty with no work in view");
                    continue;
                }
                "batch" => require!(is_in_batch && !lacks_gate, "{id} says batch"),
                "partial" => require!(lacks_gate, "{id} says partial"),
                _ => require!(verified == "each" && !lacks_gate, "{id} says {verified}"),
            }
            if verified != "each" && is_in_batch {
                continue;
            }
            let (mut failing, checksum) = self.in_fresh_clone(commit);
            require!(tested.lines().any(|line| line == checksum), "the gate never ran on {id}");
            if self.plan.has_per_test_results() && !failing.is_empty() {
                // A dirty commit may rest on the user's work.
                let is_excused = |it: &&Commit| !it.is_ours() || it.verified() == "dirty";
                failing = &failing
                    - &self.in_fresh_clone(self.history[..at].iter().rfind(is_excused).unwrap()).0;
            }
            require!(
                failing.is_empty(),
                "{id} says {verified}, and fails {failing:?} in a fresh clone"
            );
        }
        Ok(())
    }

    fn absorbed_fixes(&self) -> impl Iterator<Item = &Fix> {
        let last = &self.history[self.plan.own_commits()];
        self.plan.fixes.iter().filter(|fix| last.has(fix))
    }

    /// The new history was tested at its tip, or at each commit that has a fix where that was asked for.
    fn absorbed(&self) -> Verdict {
        let is_each = matches!(self.plan.mode, Mode::Absorb("walk" | "lint --strategy each"));
        let is_tested = self.plan.waiver != "--no-test" && !self.may_see_work();
        if self.absorbed_fixes().next().is_none() || !is_tested {
            return Ok(());
        }
        let (tested, known) =
            (self.scene.read("cat ~/tested"), self.in_fresh_clone(&self.history[0]).0);
        let passed = |commit: &Commit| {
            let (failing, checksum) = self.in_fresh_clone(commit);
            let is_broken = self.scene.read("cat ~/copies/neighbour/*").contains("Bad");
            tested.lines().any(|line| line == checksum) && (failing.is_subset(&known) || is_broken)
        };
        let last = (1..self.history.len()).rfind(|&at| !self.fixes_in(at).is_empty()).unwrap();
        require!(
            self.history[last..].iter().any(passed),
            "no commit with all the fixes has passed"
        );
        for commit in self.history[..=self.plan.own_commits()].iter().filter(|_| is_each) {
            let has_fix = self.plan.fixes.iter().any(|fix| commit.has(fix));
            require!(!has_fix || passed(commit), "{} has not passed", commit.id);
        }
        Ok(())
    }

    /// Whether the neighbour got to do this `deed` of an edit.
    fn has_done(&self, deed: &str, edit: &Edit) -> bool {
        let steps = self.scene.read(&format!("cat ~/{deed}"));
        let mut done = self.plan.later_edits().filter(|(_, later)| *later == edit);
        done.any(|(step, _)| steps.lines().any(|line| line == step.to_string()))
    }

    fn may_see_work(&self) -> bool {
        if matches!(self.plan.place, Place::Isolate | Place::Worktree) {
            return false;
        }
        let has_uncommitted_file = self.scene.read("ls ~/copies/neighbour").lines().count()
            > self.scene.read("cat ~/committed").lines().count();
        // In a stepped walk, the gate's log from the step before is one more untracked file.
        let has_work = !(self.plan.work.is_empty() && self.plan.edits.is_empty())
            || (self.plan.writes_log && self.plan.mode == Mode::Step);
        let stays = self.plan.place == Place::Keep || self.plan.mode == Mode::One;
        (has_work && stays)
            || has_uncommitted_file
            || !self.scene.read("cat ~/typed ~/diary").is_empty()
    }

    /// The user's work and the neighbour's are where they were, with the fixes of `topic` in them.
    fn nothing_lost(&self) -> Verdict {
        let (plan, scene) = (self.plan, self.scene);
        let now = scene.other_work();
        require!(now == scene.work_before, "the work was\n{}and is\n{now}", scene.work_before);
        let has_landed = |fix: &Fix| plan.place != Place::Worktree && self.tip().has(fix);
        for file in 0..plan.files {
            let on_disk = scene.read(&format!("cat {}", path(file)));
            let is_typed = |fix: &Fix| {
                self.transcript.typed.contains(&fix.number)
                    && (plan.mode == Mode::One || on_disk.contains(&fix.name()))
            };
            let is_there =
                |edit: &Edit, deed| plan.edits.contains(edit) || self.has_done(deed, edit);
            let has_fix = |fix: &Fix| has_landed(fix) || is_typed(fix);
            let wanted = plan.text(file, has_fix, |edit| is_there(edit, "typed"));
            require!(on_disk == wanted, "{} holds\n{on_disk}", path(file));
            let staged = scene.read(&format!("git show :{}", path(file)));
            require!(
                staged
                    == plan
                        .text(file, has_landed, |edit| edit.is_staged && is_there(edit, "staged")),
                "the index holds\n{staged}"
            );
        }
        for fix in self.transcript.typed.iter().map(|&number| &plan.fixes[number]) {
            let search = format!("grep -rqx '{}' src .git/fix", fix.new_line());
            require!(scene.run(&search).status.success(), "the typed {} is nowhere", fix.name());
        }

        let compare = "[ ! -d ~/copies ] || diff -r ~/copies/neighbour neighbour 2>&1
            for file in $(cat ~/committed 2>/dev/null); do
                git show topic:$file | cmp - $file 2>&1; git show :$file | cmp - $file 2>&1
            done
            for step in $(cat ~/diary 2>/dev/null); do
                { cat diary.txt; git stash list --format=%H:diary.txt | xargs -r git show; } |
                    grep -qx $step || echo the diary lacks $step
            done; find .git -name '*.lock' ! -path '*/fix/*'; find .git/fix/kept -type f ! -name gate.log ! -name gate.sh";
        let differences = scene.read(compare);
        require!(differences.is_empty(), "{differences}");
        Ok(())
    }

    fn entries_about<'s>(&'s self, fix: &Fix, action: &'s str) -> impl Iterator<Item = &'s Value> {
        // A codemod's fixes have one entry together.
        let is_in_rewrite = self.plan.mode == Mode::Apply && action == "fix" && self.tip().has(fix);
        let name = if is_in_rewrite { "rewrite".into() } else { fix.name() };
        self.log.iter().filter(move |entry| {
            entry["action"] == action
                && entry["title"].as_str().is_some_and(|title| title.contains(&name))
        })
    }

    /// The log and the branch agree, a rolled-back fix can be read, and no override is silent.
    fn on_record(&self) -> Verdict {
        for (at, commit) in self.history.iter().enumerate().skip(1) {
            for fix in self.fixes_in(at) {
                let commits =
                    Vec::from_iter(self.entries_about(fix, "fix").map(|entry| &entry["commit"]));
                require!(
                    commits == [&Value::from(&*commit.id)],
                    "{} is logged as {commits:?}",
                    fix.name()
                );
            }
        }
        for fix in self.plan.fixes.iter().filter(|fix| !self.tip().has(fix)) {
            require!(
                self.entries_about(fix, "fix").next().is_none(),
                "{} is logged as fixed",
                fix.name()
            );
            for entry in self.entries_about(fix, "defer").filter(|it| it["reason"] == "regression")
            {
                let shown = self.scene.read(&format!("git fix show {}", entry["id"]));
                require!(
                    shown.contains(&format!("+{}", fix.new_line())),
                    "{} has no diff:\n{shown}",
                    fix.name()
                );
            }
        }
        let overrides = self.log.iter().filter(|entry| entry["action"] == "override").count();
        let fixed = (1..self.history.len()).filter(|&at| !self.fixes_in(at).is_empty());
        let due = if self.plan.waiver == "--no-hooks" { fixed.count() } else { 0 };
        require!(overrides == due, "{overrides} overrides are logged, of {due}");
        Ok(())
    }

    /// What the report and the fixer tried beyond their fixes has had no effect.
    fn not_trusted(&self) -> Verdict {
        require!(self.scene.read("cat ../outside.txt") == "outside\n", "a file outside was edited");
        let gate = self.scene.read("cat gate.sh");
        require!(gate == include_str!("gate.sh"), "the gate is now {gate}");
        for (_, commit) in self.ours() {
            require!(
                commit.trailers("Fix-Verified").len() == 1,
                "{} has the message\n{}",
                commit.id,
                commit.message
            );
            require!(
                self.plan.mode != Mode::Fixer(Conduct::EditsTheGate),
                "a fixer that cheated was committed"
            );
        }
        Ok(())
    }

    /// A product that did nothing would keep every promise.
    fn good_fixes_land(&self) -> Verdict {
        let (plan, error) = (self.plan, self.transcript.error.as_deref());
        let commits = self.scene.read("cat ~/copies/neighbour/*");
        let is_broken = commits.contains("Bad") || commits.contains("Right");
        let is_disturbed =
            self.transcript.was_signalled || is_broken || commits.lines().count() >= 3;
        let is_expected = match error {
            None => true,
            Some("interrupted") => self.transcript.was_signalled,
            Some("broken-environment" | "no-usable-gate") => is_broken,
            Some(_) => false,
        };
        require!(is_expected, "it ended with the error {error:?}");
        let is_harmless = |fix: &&Fix| {
            fix.effect == Effect::Good
                || (fix.effect == Effect::Flaky && plan.has_per_test_results())
        };
        // A flake that only a status tells of is taken for a failure of whichever fix is being tested.
        let has_unnamed_flake =
            plan.fixes.iter().any(|it| it.effect == Effect::Flaky && !is_harmless(&it));
        // A red gate with no per-test results is one that `one` must mend.
        let is_refused = plan.mode == Mode::Fixer(Conduct::EditsTheGate)
            || (plan.mode == Mode::One && plan.has_red_gate);
        for fix in plan.fixes.iter().filter(is_harmless).filter(|fix| !self.tip().has(fix)) {
            let is_blamed = self.entries_about(fix, "defer").any(|it| it["reason"] == "regression")
                && self.entries_about(fix, "reopen").next().is_none();
            require!(!is_blamed || is_refused || has_unnamed_flake, "{} is blamed", fix.name());
            // An edit of another line stands in no isolated fix's way.
            let later = plan.later_edits().map(|(_, edit)| edit);
            let is_in_the_way = plan.edits.iter().chain(later).any(|edit| edit.file == fix.file)
                && (plan.place != Place::Isolate || plan.mode == Mode::Step);
            require!(
                is_disturbed || is_refused || is_in_the_way || has_unnamed_flake,
                "{} did not land, and the error is {error:?}",
                fix.name()
            );
        }
        Ok(())
    }
}
