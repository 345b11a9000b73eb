//! Random work and random fixes, against a model of lines that never consults the tool.

use fastrand::Rng;

use crate::sandbox::Sandbox;

const NAMES: [&str; 6] = ["a", "b c", "dir/d", "dir/deep/é", "[e]", "-f"];

/// Each is run with the file's name in `$f`, and `edit N WORD` to add a word to its line N.
const WORK: [&str; 17] = [
    ":",
    "edit $n w",
    "edit $n w; git add -- \"$f\"",
    "edit $n w; git add -- \"$f\"; edit $m v",
    "cp -- \"$f\" ../old; edit $n w; git add -- \"$f\"; cp -- ../old \"$f\"",
    "edit $n w; git add -- \"$f\"; rm -- \"$f\"",
    "rm -- \"$f\"",
    "git rm -q -- \"$f\"",
    "git rm -q --cached -- \"$f\"",
    "git rm -q --cached -- \"$f\"; git add -N -- \"$f\"",
    "git mv -- \"$f\" \"$f.moved\"",
    "chmod 751 ./\"$f\"; edit $n w",
    "git update-index --skip-worktree -- \"$f\"; edit $n w",
    "git update-index --assume-unchanged -- \"$f\"; edit $n w",
    "rm -- \"$f\"; ln -s nowhere ./\"$f\"",
    "rm -- \"$f\"; mkdir -- \"$f\"; echo in >\"$f/in\"",
    "echo new >\"$f.new\"; git add -N -- \"$f.new\"; printf '\\0\\351' >\"$f.bin\"",
];

const GATE: &str = "! grep -rq -e BAD -e '[(]' --exclude=.git --exclude-dir=.git .";

const EDIT: &str = r#"export GIT_LITERAL_PATHSPECS=1
    edit() { sed "$1s/;/ $2;/" ./"$f" >../edited; cat ../edited >"$f"; }"#;

/// A repository where these lines are fixed already, with the work that `seed` gives.
fn with_work(seed: u64, fixed: &[String], before_work: impl FnOnce(&Sandbox)) -> Sandbox {
    let (repo, mut random) = (Sandbox::unborn(""), Rng::with_seed(seed));
    for (file, name) in NAMES.iter().enumerate() {
        let end = if random.bool() { "\n" } else { "\r\n" };
        let line = |line| {
            let word = format!("old{file}{line}");
            format!("{};{end}", if fixed.contains(&word) { word.to_uppercase() } else { word })
        };
        repo.write(name, (1..=5).map(line).collect::<String>());
    }
    repo.commit_all();
    before_work(&repo);
    let work = NAMES.map(|name| {
        let (n, m) = (random.u8(1..=5), random.u8(1..=5));
        format!("f='{name}' n={n} m={m}; {}", random.choice(WORK).unwrap())
    });
    repo.sh(&format!("{EDIT}\n{}", work.join("\n")));
    repo
}

#[test]
fn random_work_ends_as_if_it_had_been_done_after_the_fixes() {
    let seeds = std::env::var("GIT_FIX_SEEDS").map_or(20, |count| count.parse().unwrap());
    let mut fates = std::collections::BTreeSet::new();
    for seed in 0..seeds {
        let mut random = Rng::with_seed(!seed);
        let mut fixes = Vec::new();
        for (file, name) in NAMES.iter().enumerate() {
            for line in random.choose_multiple(1..=5, 2).into_iter().take(random.usize(..=2)) {
                let old = format!("old{file}{line}");
                let new = if random.u8(..5) == 0 { "BAD".into() } else { old.to_uppercase() };
                fixes.push((*name, old, new));
            }
        }
        let repo = with_work(seed, &[], |repo| {
            let found = fixes.iter().map(|(name, old, new)| repo.finding(name, "R", old, new));
            repo.report_of(&found.collect::<Vec<_>>());
        });
        let before = repo.state();
        let mode = ["stash", "isolate", "stash", "keep", "isolate"][seed as usize % 5];
        fates.extend(repo.walk(GATE, &["--wip", mode]).ok().fates());
        let committed = repo.sh("git grep -h . HEAD");
        assert!(!committed.contains(' ') && !committed.contains("BAD"), "seed {seed}");
        let mut fixed: Vec<_> = fixes.into_iter().map(|(_, old, _)| old).collect();
        fixed.retain(|old| committed.contains(&old.to_uppercase()));
        assert_eq!(repo.work(), with_work(seed, &fixed, |_| ()).work(), "seed {seed}");
        if !fixed.is_empty() {
            repo.fix(&["undo"]).ok();
        }
        assert_eq!(repo.state(), before, "seed {seed}");
    }
    assert!(["fixed", "regression", "wip-conflict"].iter().all(|&fate| fates.contains(fate)));
}
