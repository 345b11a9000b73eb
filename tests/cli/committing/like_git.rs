//! Flags and settings, through `publish` and through `git commit -- FILE`. Both must give the same
//! commit, and show the same to each hook and to the editor.

use fastrand::Rng;

use super::{git_is_at_least, inert, shared};
use crate::sandbox::Sandbox;

const HOOKS: [&str; 5] =
    ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "post-rewrite"];

/// Notes its arguments, git's variables, its folder, its input and the message.
const WITNESS: &str = r#"{
    echo "== ${0##*/} $# $* in $PWD"; env | grep ^GIT_ | grep -v -e ^GIT_FIX -e _WARNING_GIVEN= | sed 's/index-[0-9]*/index/' | sort
    cat; [ ${0##*/} = pre-commit ] || [ ${0##*/} = post-rewrite ] || git stripspace -s <"$(git rev-parse --git-path COMMIT_EDITMSG)" | head -1
    case $0 in *-msg) cat "$1";; esac
} >>~/seen"#;

/// It types above what it is given.
const EDITOR: &str = r#"{ echo "== editor $GIT_AUTHOR_NAME $GIT_AUTHOR_DATE"; git diff --cached --name-only; cat "$1"; } >>~/seen
{ printf 'typed\n# dropped\n; too\n'; cat "$1"; } >~/edited; cp ~/edited "$1""#;

const CLOCK: &str = "export GIT_AUTHOR_DATE='@1700000000 +0130' GIT_COMMITTER_DATE='@1700000001 -0800' GIT_EDITOR=~/editor";

/// `a` is edited and `b` staged, on top of two commits by other authors.
fn scene() -> Sandbox {
    let repo = shared();
    repo.sh(&format!(
        "{CLOCK}; echo 1 >>sub/c; git commit -qm 'First' -m 'Its body.' --author='Ann Lee <ann@example.invalid>' --date=@1600000000 sub/c
        echo 2 >>sub/c; git commit -qm '#42 Second' -m '; and more' --author='Bo <bo@example.invalid>' sub/c"
    ));
    repo.write("../text", "\n\nsubject  \r\n\n\n# kept\n---\nbody");
    repo.write(
        "../cut",
        "subject\n# ------------------------ >8 ------------------------\nbelow\n",
    );
    repo.write("../template", "# advice\nfrom the template\n");
    repo.script("../editor", EDITOR);
    repo
}

fn with_hooks(repo: Sandbox) -> Sandbox {
    HOOKS.iter().for_each(|name| repo.hook(name, WITNESS));
    repo
}

/// `script` has `COMMIT` for the command. Says whether a commit was made.
#[track_caller]
fn agree(repo: &Sandbox, script: &str) -> bool {
    let [ours, gits] = ["fix publish", "commit"].map(|command| {
        let script = script.replace("COMMIT", command);
        repo.sh(&format!(
            "{CLOCK}; start=$(git rev-parse HEAD); cp .git/index ~/index; : >~/seen
            if ({script}) >&2; then git cat-file commit HEAD; git log -g -1 --format=%gs | LC_ALL=C tr -cd '\\n -~'; git status --porcelain; cat ~/seen; fi
            git update-ref HEAD $start; cp ~/index .git/index"
        ))
    });
    assert_eq!(ours, gits, "{script}");
    !ours.is_empty()
}

#[track_caller]
fn all_agree(repo: &Sandbox, scripts: &[&str]) {
    scripts.iter().for_each(|script| assert!(agree(repo, script), "no commit: {script}"));
}

#[test]
fn a_given_message() {
    all_agree(
        &scene(),
        &[
            "git COMMIT -m one -m 'two  ' -m '# three' a",
            "git COMMIT --cleanup=verbatim -m '' -m 'one\n' -m two a",
            "git COMMIT -F ../text a",
            "git COMMIT -F - a <../text",
            "git COMMIT -s -m '-x: y' --trailer 'Acked-by: Ann' --trailer Fixes=7 a",
            "git COMMIT -s -F ../text a",
            "git -c commit.cleanup=strip COMMIT -F ../text a",
            "git -c commit.cleanup=strip COMMIT --cleanup=verbatim -F ../text a",
            "git -c commit.cleanup=strip COMMIT -F ../cut a",
            "git -c commit.verbose=true COMMIT -F ../cut a",
            "git -c commit.verbose=true COMMIT --no-verbose -F ../cut a",
            "git COMMIT -qo -m one --allow-empty",
        ],
    );
}

#[test]
fn a_message_from_the_editor() {
    all_agree(
        &scene(),
        &[
            "git COMMIT a",
            "git COMMIT -s --trailer A=b a",
            "git COMMIT -e -m given a",
            "git COMMIT -v a",
            "git COMMIT -vv a",
            "git COMMIT --no-status a",
            "git -c commit.verbose=true COMMIT a",
            "git -c commit.status=false COMMIT a",
            "git COMMIT --cleanup=scissors a",
            "git COMMIT --cleanup=whitespace a",
            "git -c 'core.commentChar=;' COMMIT -v a",
            "git -c core.commentChar=auto COMMIT -v --amend a",
            "git -c commit.template=../template COMMIT a",
            "cd sub; git COMMIT -t ../../template :/a",
        ],
    );
}

#[test]
fn a_message_for_an_autosquash() {
    all_agree(
        &with_hooks(scene()),
        &[
            "git COMMIT --fixup HEAD~ a",
            "git COMMIT --fixup :/First -m more a",
            "git COMMIT --fixup HEAD~ -e a",
            "git COMMIT --fixup=amend:HEAD~ a",
            "git COMMIT --fixup=amend:HEAD~ --no-edit a",
            "git COMMIT --fixup=reword:HEAD~",
            "git COMMIT --squash HEAD~ a",
            "git COMMIT --squash HEAD~ -m more a",
            "git COMMIT --squash HEAD~ -C HEAD a",
        ],
    );
}

#[test]
fn an_author_and_a_date() {
    all_agree(
        &with_hooks(scene()),
        &[
            "git COMMIT -m m --author='Cy <cy@example.invalid>' a",
            "git COMMIT -m m --author=lee a",
            "git COMMIT -m m --date='2005-04-07T22:13:13 +0200' a",
            "git COMMIT -C HEAD~ a",
            "git COMMIT -c HEAD~ a",
            "git COMMIT -C HEAD~ --reset-author a",
            "git COMMIT --amend -m m a",
            "git COMMIT --amend --no-edit --reset-author a",
            "git COMMIT --amend --only --no-edit --date=@1500000000",
        ],
    );
}

#[test]
fn what_hooks_are_given() {
    all_agree(
        &with_hooks(scene()),
        &[
            "git COMMIT -m m a",
            "cd sub; git COMMIT -m m ../a",
            "cd sub; git COMMIT --amend ../a",
            "git COMMIT a",
            "git COMMIT -t ../template a",
            "git COMMIT --no-verify -m m a",
            "echo Squashed >.git/SQUASH_MSG; git COMMIT a",
            "echo Picked >.git/MERGE_MSG; git COMMIT --no-edit a",
        ],
    );
}

#[test]
fn what_hooks_are_given_in_a_linked_worktree() {
    let mut repo = with_hooks(scene());
    repo.sh("git worktree add -q ../linked");
    repo.root = repo.home.join("linked");
    let seen = ["fix publish", "commit"].map(|command| {
        repo.sh(&format!("{CLOCK}; : >~/seen; echo x >>a; git {command} -m m a >&2; cat ~/seen"))
    });
    assert!(seen[0].contains("worktrees/linked/COMMIT_EDITMSG"));
    assert_eq!(seen[0], seen[1]);
}

#[test]
fn what_hooks_are_given_in_a_walk() {
    let repo = with_hooks(Sandbox::with(&[("a", "one\n"), ("sub/c", "")]));
    repo.report(&[["a", "R", "one", "ONE"]]);
    let seen = |script| {
        repo.sh(&format!(
            "{CLOCK}; : >~/seen; cd sub; {script} >&2; cat ~/seen; git cat-file commit @"
        ))
    };
    let ours = seen("git fix walk ~/report.json --yes --test true");
    repo.sh("git log -1 --format=format:%B >~/text; git reset -q HEAD~");
    assert_eq!(ours, seen("git commit -F ~/text ../a"));
}

#[test]
fn a_list_of_files() {
    all_agree(
        &scene(),
        &[
            r#"printf 'a\r\n"\\142"\n' >~/list; git COMMIT -m m --pathspec-from-file ~/list"#,
            r"cd sub; printf '../a\0' | git COMMIT -m m --pathspec-from-file=- --pathspec-file-nul",
            "cd sub; git COMMIT -m m :/a ':(top)b'",
            "git COMMIT -m m ':(literal)a'",
        ],
    );
}

#[test]
fn an_encoding() {
    let repo = scene();
    all_agree(
        &repo,
        &[
            r#"git -c i18n.commitEncoding=latin1 COMMIT -m "$(printf 'caf\351')" a"#,
            "git -c i18n.commitEncoding=utf8 COMMIT -m café a",
            r#"git COMMIT -m "$(printf 'caf\351')" a; git commit -q --amend --only -C HEAD"#,
        ],
    );
    repo.sh(r"printf '\223\372\226\173\n' | git -c i18n.commitEncoding=SHIFT_JIS commit -qF - b");
    all_agree(
        &repo,
        &[
            "git COMMIT --amend --no-edit a",
            "git COMMIT --fixup HEAD a",
            "git -c i18n.commitEncoding=EUC-JP COMMIT -C HEAD a",
        ],
    );
}

/// The last commit gets a header of two lines, another of one, and a signature.
fn with_extra_headers(repo: &Sandbox) {
    repo.sh(r#"git cat-file commit HEAD | awk '{print} /^committer/ {print "mergetag one\n two\ngpgsig old\n lines\nchange-id kxyz"}' >~/object
        git update-ref HEAD $(git hash-object -t commit -w ~/object)"#);
    repo.script(
        "../signer",
        r"cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; echo signature",
    );
}

#[test]
fn the_extra_headers_of_an_amended_commit() {
    let repo = with_hooks(scene());
    with_extra_headers(&repo);
    all_agree(
        &repo,
        &[
            "git COMMIT --amend --no-edit a",
            "git -c gpg.program=$HOME/signer COMMIT -S --amend --no-edit a",
            "git COMMIT -C HEAD a",
        ],
    );
}

#[test]
fn a_signed_amend_keeps_extra_headers_with_reftable() {
    if git_is_at_least(&Sandbox::unborn(""), 45) {
        let repo = Sandbox::unborn("--ref-format=reftable");
        repo.sh("echo a >a; git add a; git commit -qm m; echo edited >a");
        with_extra_headers(&repo);
        all_agree(&repo, &["git -c gpg.program=$HOME/signer COMMIT -S --amend --no-edit a"]);
    }
}

#[test]
fn random_mixtures_of_flags_and_settings() {
    const SOURCES: [&str; 9] = [
        "",
        "-m one",
        "-F ../text",
        "-F ../cut",
        "-C HEAD~",
        "-c HEAD",
        "--fixup HEAD~",
        "--fixup amend:HEAD",
        "-t ../template",
    ];
    const FLAGS: [&str; 11] = [
        "--amend",
        "-s",
        "-e",
        "--no-edit",
        "-v",
        "--no-verify",
        "--reset-author",
        "--squash HEAD",
        "--author=Bo",
        "--trailer K=v",
        "--cleanup=scissors",
    ];
    const SETTINGS: [&str; 7] = [
        "core.commentChar=auto",
        "core.commentChar=%",
        "commit.cleanup=strip",
        "commit.verbose=true",
        "commit.template=../template",
        "i18n.commitEncoding=latin1",
        "trailer.ifmissing=doNothing",
    ];
    let seeds = std::env::var("SEEDS").map_or(30, |count| count.parse().unwrap());
    let repo = with_hooks(scene());
    let commits = (0..seeds).filter(|&seed| {
        let mut rng = Rng::with_seed(seed);
        let source = rng.choice(SOURCES).unwrap();
        let mut some = |all: &[&str], lead| -> String {
            all.iter().filter(|_| rng.u8(..5) == 0).flat_map(|word| [lead, *word]).collect()
        };
        let (settings, flags) = (some(&SETTINGS, " -c "), some(&FLAGS, " "));
        // Git would commit a message that is nothing but a template and a trailer.
        let is_blank = matches!(source, "" | "-t ../template")
            && flags.contains("--no-edit")
            && flags.contains("--trailer");
        !is_blank && agree(&repo, &format!("git{settings} COMMIT {source}{flags} a"))
    });
    assert!(commits.count() as u64 > seeds / 2);
}

#[test]
fn flags_that_git_refuses_are_refused_before_any_hook_runs() {
    let repo = with_hooks(scene());
    for (flags, words) in [
        ("--fixup nowhere", "nowhere"),
        ("--fixup typo:HEAD", "not `typo:`"),
        ("--fixup reword:HEAD", "takes no files"),
        ("--fixup amend:HEAD -m m", "-m cannot be used"),
        ("-m m -C HEAD", "cannot be used with"),
        ("-m m --author=nobody", "matches no existing author"),
        ("-m m --date=never-ever", "invalid date format"),
        ("-m m --reset-author", "--reset-author can be used only"),
        ("-t nowhere", "nowhere"),
        ("-m m --cleanup=much", "invalid value"),
    ] {
        inert(&repo, &format!("GIT_EDITOR=true git fix publish {flags} a"))
            .exits(2)
            .stderr_has(words);
    }
    assert!(!repo.exists("../seen"));
}

#[test]
fn a_signed_amend_with_extra_headers_a_split_index_and_the_branchs_own_signer() {
    let repo = scene();
    with_extra_headers(&repo);
    repo.sh(
        "git config -f ~/own gpg.program ~/signer; git config includeIf.onbranch:main.path ~/own
        git update-index --split-index",
    );
    all_agree(&repo, &["git COMMIT -S --amend --no-edit a"]);
}

#[test]
fn an_amend_in_a_shallow_clone() {
    let mut repo = scene();
    repo.sh("git clone -q --depth 1 file://$PWD ../shallow; echo edited >>../shallow/a");
    repo.root = repo.home.join("shallow");
    all_agree(&repo, &["git COMMIT --amend --no-edit a"]);
}
