//! Random repository states, through `publish` and through `git add` and `git commit --`.

use fastrand::Rng;

use crate::sandbox::Sandbox;

const FILES: [&str; 7] = ["a", "b.up", "dos", "d/e", "d/f/g", "[ab]", "s p"];
const SETTINGS: [&str; 6] = [
    "git config core.autocrlf true",
    "git config core.fileMode false",
    "git config core.symlinks false",
    "git config core.splitIndex true",
    "git config filter.up.clean 'tr a-z A-Z'; git config filter.up.smudge 'tr A-Z a-z'; echo '*.up filter=up' >.gitattributes",
    "printf '#!/bin/sh\\n' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit",
];
/// Each acts on `$f`, and may fail on what an earlier one left.
const STEPS: [&str; 11] = [
    r#"[ -L "$f" ] || echo $n >>"$f""#,
    r#"rm -f "$f" && echo $n >"$f""#,
    r#"rm -f "$f" && printf 'dos\r\n%s\r\n' $n >"$f""#,
    r#"rm -rf "$f""#,
    // Git itself refuses a symlink where the index has a gitlink.
    r#"! git ls-files -s -- ":(literal)$f" | grep -q ^16 && rm -rf "$f" && ln -s nowhere$n "$f""#,
    r#"chmod +x "$f""#,
    r#"rm -rf "$f" && git init -q "$f" && git -C "$f" commit -q --allow-empty -m $n"#,
    r#"git add -- ":(literal)$f""#,
    r#"git add -- ":(literal)$f""#,
    r#"git add -N -- ":(literal)$f""#,
    r#"git rm -qf --cached -- ":(literal)$f""#,
];
const OUTCOME: &str =
    "git ls-tree -r HEAD; git rev-list --count HEAD; git ls-files -s -v; git diff --cached --raw";

fn random_state(rng: &mut Rng) -> String {
    let mut script = String::from("mkdir -p d/f; printf 'dos\\r\\n' >dos\n");
    for file in FILES.iter().filter(|_| rng.u8(..4) > 0) {
        script += &format!("echo base >>'{file}'\n");
    }
    script += "git add .; git commit -qm base\n";
    for setting in SETTINGS.iter().filter(|_| rng.u8(..3) == 0) {
        script += &format!("{setting}\n");
    }
    for n in 0..20 {
        let (file, step) = (rng.choice(FILES).unwrap(), rng.choice(STEPS).unwrap());
        script += &format!("mkdir -p d/f; f='{file}' n={n}; {{ {step}; }} || true\n");
    }
    script
}

#[test]
fn trees_and_indexes_agree_with_gits() {
    let seeds = std::env::var("SEEDS").map_or(40, |count| count.parse().unwrap());
    let mut commits = 0;
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        let (repo, state) = (Sandbox::unborn(""), random_state(&mut rng));
        repo.sh(&format!("{state}cp -a . ../twin; git -C ../twin status; git status"));
        let in_index = repo.sh("git ls-files");
        let known = |file: &&&str| repo.exists(file) || in_index.lines().any(|line| line == **file);
        let mut files: Vec<_> = FILES.iter().filter(known).collect();
        rng.shuffle(&mut files);
        files.truncate(rng.usize(1..5));
        let words =
            |magic| files.iter().map(|f| format!("'{magic}{f}'")).collect::<Vec<_>>().join(" ");
        let (plain, literal) = (words(""), words(":(literal)"));
        let before = repo.sh(OUTCOME);
        // `commit` does not know a path that `add` has just dropped, so it gets those that differ.
        let gits = repo.sh(&format!(
            "cd ../twin; git add -- {literal}; git diff --cached --no-renames --name-only -- {literal} | sed 's/^/:(literal)/' >../changed
            if [ -s ../changed ]; then git commit -qm m --pathspec-from-file=../changed; {OUTCOME}; fi"
        ));
        let ran = repo.run(&format!("git fix publish -m m -- {plain}"));
        let expected = if gits.is_empty() { &before } else { &gits };
        assert_eq!(
            (ran.code, &repo.sh(OUTCOME)),
            (Some(0), expected),
            "seed {seed}: {plain}\n{state}{ran:?}"
        );
        commits += u64::from(!gits.is_empty());
    }
    assert!(commits > seeds / 2);
}
