//! Changes whose parts may need each other: a codemod's under `apply`, and a diff's in a walk.

mod commands;
mod dependents;
mod diffs;
mod grouping;
mod left_out;
mod searching;
mod whole;
mod work;

use crate::sandbox::{Ran, Sandbox};

/// `apply --yes` of a shell script, with these flags.
#[track_caller]
fn apply(repo: &Sandbox, flags: &[&str], script: &str) -> Ran {
    repo.fix(&[&["apply", "-y", "-m", "Rewrite"], flags, &["--", "sh", "-c", script]].concat())
}

/// The tree that a script makes of HEAD's, by git alone.
#[track_caller]
fn tree_after(repo: &Sandbox, script: &str) -> String {
    repo.write("../by-git.sh", script);
    repo.sh(
        "git clone -q . ../by-git; cd ../by-git; sh ../by-git.sh >&2; git add -A; git write-tree
        cd ..; rm -rf by-git",
    )
}

#[track_caller]
fn tree(repo: &Sandbox) -> String {
    repo.sh("git rev-parse HEAD^{tree}")
}

/// These lines, with `gap` others between each two.
fn spaced(lines: &[&str], gap: usize) -> String {
    let with_gap = |(at, line): (usize, &&str)| {
        format!("{line}\n{}", String::from_iter((0..gap).map(|it| format!(": gap {at} {it}\n"))))
    };
    lines.iter().enumerate().map(with_gap).collect()
}

const RENAME: &str = "sed -i s/old_name/new_name/ lib.sh one.sh two.sh";
const BREAK: &str = "sed -i s/limit=10/limit=0/ lib.sh";
const GATE: [&str; 2] = ["--test", "sh test.sh"];

/// A function with callers in three files, and between its definition and one of them a limit.
fn library(gap: usize) -> Sandbox {
    let lib = ["old_name() { echo ok; }", "limit=10", "# old_name works", "run() { old_name; }"];
    Sandbox::with(&[
        ("lib.sh", &spaced(&lib, gap)),
        ("one.sh", "one() { old_name; }\n"),
        ("two.sh", "two() { old_name; }\n"),
        (
            "test.sh",
            ". ./lib.sh; . ./one.sh; . ./two.sh\n[ $(run)$(one)$(two)$limit = okokok10 ]\n",
        ),
    ])
}

const FILES: &str = r"printf 'a\nb\nc\nd\ne\nf\ng\nh\n' | tee text moved edited gone copied tool >/dev/null
    for name in moved edited gone copied tool; do echo $name >>$name; done
    printf 'caf\350\n' >latin; printf 'a\r\nb\r\n' >crlf; printf 'a\nb\n' >lf; printf '\357\273\277a\nb\n' >bom
    printf 'a\nb\n' >no-bom; printf 'a\nb' >open-end; : >empty; ln -s text link; echo file >swap
    { printf '\0'; seq 9000; } >large.bin; printf '\0\1' >small.bin; mkdir folder; echo in >folder/file
    echo x >'sp ace'; echo x >$(printf 'n\351'); echo flat >flat; echo run >script; chmod +x script";

/// A change of each kind that git knows, to the files of `every_kind_of_file`.
const CHANGES: [&str; 23] = [
    "sed -i s/d/D/ text",
    "mkdir to; mv moved to/",
    "mv edited renamed; sed -i s/b/B/ renamed; chmod +x renamed",
    "rm gone",
    "cp copied copy; echo more >>copy; sed -i s/a/A/ copied",
    "chmod +x tool; sed -i s/a/A/ tool",
    "chmod -x script",
    r"printf 'caf\351\n' >latin",
    r"printf 'a\nb\n' >crlf",
    r"printf 'a\r\nb\r\n' >lf",
    r"printf 'a\nb\n' >bom",
    r"printf '\357\273\277a\nb\n' >no-bom",
    "echo >>open-end",
    "rm empty",
    "echo new >new; chmod +x new; printf '\\0new' >new.bin",
    "ln -sf latin link; ln -s text new-link",
    "rm swap; ln -s text swap",
    "echo end >>large.bin; printf '\\0\\2' >small.bin",
    "rm -r folder; echo now a file >folder",
    "rm flat; mkdir flat; echo deep >flat/file",
    "mv 'sp ace' 'é \"q\"'",
    r"echo y >>$(printf 'n\351')",
    "echo rules >CLAUDE.md; echo 'repos: []' >.pre-commit-config.yaml",
];

fn every_kind_of_file() -> Sandbox {
    let repo = Sandbox::with(&[("README", "")]);
    repo.sh(FILES);
    repo.commit_all();
    repo
}
