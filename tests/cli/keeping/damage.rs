//! Stored files that are damaged or cannot be written.

use super::{LINES, assert_work_on, dirty, kill_walk};
use crate::sandbox::Sandbox;

const HELD: &str = ".git/fix/main/wip/*";
/// What a crash or a careless hand makes of the file `$f`.
const DAMAGE: [&str; 3] = [": >$f", "echo '{\"version\": 1, \"files\": 7}' >$f", "rm $f"];

#[test]
fn work_comes_back_without_its_manifest() {
    for damage in DAMAGE {
        let repo = dirty();
        kill_walk(&repo);
        repo.sh(&format!("git gc -q --prune=now; f=$(echo {HELD}/manifest.json); {damage}"));
        repo.fix(&["status"]).ok().stdout_has("(3 files) is held in");
        repo.fix(&["recover"]).ok().stderr_has("was damaged");
        assert_work_on(&repo, "one");
    }
}

#[test]
fn a_file_that_the_manifest_lacks_is_kept() {
    let repo = dirty();
    kill_walk(&repo);
    repo.sh(&format!("cd {HELD}/files; echo unlisted >more"));
    repo.fix(&["recover"]).ok().stderr_has(".git/fix/kept/");
    assert_eq!(super::kept(&repo), ["unlisted\n"]);
}

#[test]
fn no_emptied_file_of_a_dead_run_costs_work_or_blocks_the_next() {
    let dead = || {
        let repo = dirty();
        repo.sh("GIT_FIX_WRITER=me git fix claim notes; git fix claim --release --writer me");
        kill_walk(&repo);
        repo
    };
    let list = "find .git/fix -type f -size +0 ! -path '*/files/*' ! -path '*/scratch/*' | sort";
    let count = dead().sh(list).lines().count();
    assert!(count > 8, "only {count} files");
    for line in 1..=count {
        let repo = dead();
        let file = repo
            .sh(&format!("f=$({list} | sed -n {line}p); : >$f; git gc -q --prune=now; echo $f"));
        println!("{file}");
        repo.walk("true", &[]).ok();
        assert!(repo.read("a.txt").ends_with("six\nstaged\nunstaged\n"));
        assert_eq!(repo.read("b.txt") + &repo.read("notes"), format!("{LINES}edited\nmine\n"));
        assert_eq!(repo.fix(&["status", "--json"]).ok().json()["state"], "idle");
    }
}

#[test]
fn a_damaged_pause_says_what_to_type_and_can_be_aborted() {
    let repo = dirty();
    repo.write("../report.json", "- [A-1] [High] Wrong, `c.txt:1`");
    repo.sh("git fix walk ../report.json --step --test true; : >.git/fix/main/paused.json");
    repo.walk("true", &[]).exits(128).stderr_has("to go on without it: mv ");
    repo.fix(&["walk", "--abort"]).ok();
    repo.walk("true", &[]).ok();
}

#[test]
fn work_is_put_back_before_the_ledger_is_written() {
    let repo = dirty();
    repo.write(".git/fix/ledger.jsonl", "\n".repeat(200_000));
    for command in ["walk ../report.json --yes --test true", "recover"] {
        let ran = repo.run(&format!("trap '' XFSZ; ulimit -f 100; git fix {command}"));
        ran.exits(128).stderr_has("ledger.jsonl").stderr_has("your work is in place");
        assert_work_on(&repo, "ONE");
    }
    repo.fix(&["recover"]).ok();
    assert_work_on(&repo, "ONE");
    assert_eq!(repo.sh("grep -c . .git/fix/ledger.jsonl"), "1");
}

#[test]
fn a_rollback_that_fails_holds_up_only_its_own_files() {
    let repo = dirty();
    let gate = super::on_trial("mkdir -p .git/fix/main/draft/obstacle") + "; ! grep -q ONE a.txt";
    repo.walk(&gate, &[]).exits(128).stderr_has("is safe in");
    assert_eq!(repo.read("b.txt") + &repo.read("notes"), format!("{LINES}edited\nmine\n"));
    repo.sh("rm -r .git/fix/main/draft; git fix recover");
    assert_work_on(&repo, "one");
}

#[test]
#[ignore = "needs strace"]
fn the_journal_is_flushed_before_a_file_is_overwritten_and_before_the_branch_moves() {
    let repo = Sandbox::with(&[("a.txt", LINES)]);
    repo.report(&[["a.txt", "R", "one", "ONE"]]);
    let calls = repo.sh(
        "strace -y -o ../calls -e trace=fdatasync,renameat2,write git-fix walk ../report.json --yes --no-test >&2
        sed -n 's/^fdatasync.*journal.*/flush/p; s/^renameat2.*a.txt.*/file/p; s/^renameat2.*heads.main.lock.*/move/p' ../calls | uniq",
    );
    assert_eq!(calls, "flush\nfile\nflush\nmove");
}
