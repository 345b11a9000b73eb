//! After a crash: what commands say, and what may have happened before `recover` runs.

use super::{LINES, assert_work_on, dirty, has_ended, kept, kill_walk, on_trial};
use crate::sandbox::{Sandbox, eventually};

fn crashed() -> Sandbox {
    let repo = dirty();
    kill_walk(&repo);
    repo
}

#[test]
fn commands_that_read_say_that_work_is_waiting() {
    let repo = crashed();
    let before = repo.state();
    for command in ["list", "log", "check", "walk -n ../report.json"] {
        repo.run(&format!("git fix {command}")).stderr_has("git fix recover");
    }
    repo.fix(&["status"])
        .ok()
        .stdout_has("git fix recover")
        .stdout_has("was stopped")
        .stdout_has("(3 files) is held in")
        .stdout_has("guard");
    assert_eq!(repo.state(), before);
}

#[test]
fn the_guard_says_that_work_is_waiting() {
    let repo = dirty();
    repo.sh("git fix hook install");
    kill_walk(&repo);
    repo.run("echo x >>c.txt; git commit -m x -- c.txt").stderr_has("git fix recover");
}

#[test]
fn commands_that_write_recover_first() {
    let id = "$(git fix list --json | sed 's/.*\"id\": *\"\\([^\"]*\\)\".*/\\1/p;d')";
    let commands = [
        ("walk ../report.json --yes --test true", "ONE"),
        ("publish -m notes -- notes", "one"),
        (&format!("skip {id} -m no"), "one"),
    ];
    for (command, first) in commands {
        let repo = crashed();
        repo.run(&format!("git fix {command}")).ok().stderr_has("work is back");
        assert_work_on(&repo, first);
    }
}

#[test]
fn recover_ends_the_commands_of_the_dead_run() {
    let repo = dirty();
    repo.walk(&on_trial("sleep 600 & echo $! >../pid; kill -9 $PPID; wait"), &[]);
    assert!(!has_ended(&repo, "../pid"));
    assert_eq!(repo.fix(&["recover", "--json"]).ok().json()["commands_ended"], 1);
    eventually("its end", || has_ended(&repo, "../pid"));
    assert_work_on(&repo, "one");
}

#[test]
fn a_process_with_the_same_id_and_another_start_time_is_spared() {
    let repo = dirty();
    repo.walk(&on_trial("echo $$ >../pid; kill -9 $PPID; exec sleep 600"), &[]);
    let journal = ".git/fix/main/journal.jsonl";
    repo.write(
        journal,
        repo.read(journal).replace("\"started\":\"", "\"started\":\"9").replacen(
            "\"started\":\"9",
            "\"started\":\"",
            1,
        ),
    );
    repo.fix(&["recover"]).ok();
    assert!(!has_ended(&repo, "../pid"));
    repo.sh("kill $(cat ../pid)");
}

#[test]
fn someone_elses_lock_is_never_removed() {
    let repo = crashed();
    repo.write(".git/index.lock", "");
    repo.fix(&["recover"])
        .exits(128)
        .stderr_has("held by another process")
        .stderr_has("work is safe in");
    repo.sh("rm .git/index.lock; git gc -q --prune=now; git fix recover");
    assert_work_on(&repo, "one");
}

#[test]
fn an_edit_made_after_the_crash_is_merged() {
    let repo = crashed();
    repo.write("a.txt", repo.read("a.txt").replace("three", "3"));
    repo.fix(&["recover"]).ok();
    assert_eq!(repo.read("a.txt"), LINES.replace("three", "3") + "staged\nunstaged\n");
}

#[test]
fn a_fix_that_was_staged_after_the_crash_is_taken_out_and_a_committed_one_is_not() {
    for (since, first) in [("git add -A", "one"), ("git commit -qam mine", "ONE")] {
        let repo = crashed();
        repo.sh(since);
        repo.fix(&["recover"]).ok();
        assert_work_on(&repo, first);
    }
}

#[test]
fn a_file_of_another_branch_is_not_rolled_back() {
    let repo = Sandbox::with(&[("a.txt", LINES)]);
    repo.report(&[["a.txt", "R", "one", "ONE"]]);
    repo.sh("git checkout -qb side; echo side >a.txt; git commit -qam side; git checkout -q main");
    kill_walk(&repo);
    repo.sh("git checkout -qf side; git fix recover");
    assert_eq!((repo.read("a.txt"), kept(&repo)), ("side\n".into(), vec![]));
}

#[test]
fn a_conflict_in_the_index_is_not_settled_by_a_restore() {
    let repo = crashed();
    repo.sh("git checkout -q a.txt; echo 1 >b.txt; git stash -q; echo 2 >b.txt; git commit -qam 2");
    repo.run("git stash pop").exits(1);
    repo.fix(&["recover"]).exits(1).stderr_has("unresolved conflicts");
    repo.sh("git reset -q --hard HEAD~; git fix recover");
    assert_work_on(&repo, "one");
}

#[test]
fn work_outlives_the_removal_of_its_worktree() {
    let repo = dirty();
    repo.sh("git worktree add -q ../side; echo theirs >../side/notes
        sed s,/repo/,/side/, ../report.json >../side.json");
    repo.run("cd ../side; git fix walk ../side.json --yes --test 'kill -9 $PPID'");
    repo.sh("git worktree remove ../side");
    let dir = repo.fix(&["status", "--json"]).ok().json()["wip"][0]["dir"].clone();
    assert_eq!(repo.read(&format!("{}/files/notes", dir.as_str().unwrap())), "theirs\n");
}

#[test]
fn the_manuals_recipe_gets_the_work_back_with_git_and_cp() {
    let page = include_str!("../../../docs/safety.md");
    let recipe = page.split("```sh\n").find(|block| block.starts_with("held=")).unwrap();
    let repo = crashed();
    repo.sh("git gc -q --prune=now");
    repo.sh(recipe.split("```").next().unwrap());
    assert_work_on(&repo, "one");
    repo.fix(&["recover"]).ok();
    assert_work_on(&repo, "one");
}

#[test]
fn pruning_takes_old_records_and_never_work() {
    let repo = dirty();
    repo.walk(&(on_trial("echo newer >notes") + "; ! grep -q ONE a.txt"), &[]).ok();
    repo.sh("mkdir -p .git/fix/restored/old; find .git/fix -exec touch -t 200101010000 {} +
        mkdir .git/fix/attempts/recent");
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["fixed"]);
    assert_eq!(repo.sh("ls .git/fix/attempts"), "recent");
    assert!(!repo.exists(".git/fix/restored/old"));
    assert_eq!(kept(&repo), ["mine\n"]);
    repo.sh("rm ../report.json");
    assert_eq!(repo.fix(&["list", "--json"]).ok().fates(), ["fixed"]);
}
