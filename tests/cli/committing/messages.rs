//! Messages, the editor and signatures.

use super::{inert, message, shared};
use crate::sandbox::Sandbox;

#[test]
fn a_message_comes_out_as_git_would_write_it() {
    let repo = shared();
    repo.write("../text", "\n\nsubject  \r\n\n\n# kept\n---\nbody");
    repo.write("../template", "# advice\nfrom the template\n");
    repo.script(
        "../editor",
        r#"{ printf 'typed\n# dropped\n; too\n'; cat "$1"; } >../edited; cp ../edited "$1""#,
    );
    for (config, flags) in [
        ("a.b=c", "-m one -m 'two  ' -m '# three'"),
        ("a.b=c", "-F ../text"),
        ("a.b=c", "-F - <../text"),
        ("a.b=c", "-s -m '-x: y' --trailer 'Acked-by: Ann' --trailer Fixes=7"),
        ("a.b=c", "-s -F ../text"),
        ("commit.cleanup=strip", "-F ../text"),
        ("commit.cleanup=verbatim", "-F ../text"),
        ("i18n.commitEncoding=latin1", "-m \"$(printf 'caf\\351')\""),
        ("a.b=c", ""),
        ("a.b=c", "-s"),
        ("core.commentChar=;", ""),
        ("commit.cleanup=scissors", ""),
        ("commit.template=../template", ""),
    ] {
        let [ours, gits] = ["fix publish", "commit"].map(|command| {
            repo.sh(&format!(
                "export GIT_EDITOR=../editor GIT_AUTHOR_DATE='@1 +0130' GIT_COMMITTER_DATE='@2 -0800'
                git -c '{config}' {command} {flags} -- a >&2; git cat-file commit HEAD; git reset -q --soft HEAD~"
            ))
        });
        assert_eq!(ours, gits, "{config} {flags}");
    }
}

#[test]
fn with_an_empty_message_nothing_is_committed() {
    let repo = shared();
    repo.write("../template", "fill this in\n");
    for script in [
        "git fix publish -m ' ' -s --trailer A=b -- a",
        "GIT_EDITOR=true git fix publish -s -- a",
        "GIT_EDITOR=true git -c commit.template=../template fix publish -- a",
        "GIT_EDITOR=true git -c commit.template=../template fix publish -s -- a",
    ] {
        inert(&repo, script).exits(1).stderr_has("message is empty");
    }
}

#[test]
fn a_failing_editor_means_no_commit() {
    let repo = shared();
    inert(&repo, "GIT_EDITOR=false git fix publish -- a").exits(1).stderr_has("editor failed");
}

#[test]
fn without_an_editor_a_message_must_be_given() {
    let repo = shared();
    inert(&repo, "git fix publish -- a").exits(2).stderr_has("-m MESSAGE");
}

#[test]
fn a_missing_message_file_means_no_commit() {
    let repo = shared();
    inert(&repo, "git fix publish -F nope -- a").exits(2).stderr_has("cannot read the message");
}

#[test]
fn a_failing_signer_means_no_commit() {
    let repo = shared();
    repo.sh("git config gpg.program false");
    inert(&repo, "git fix publish -S -m m -- a").exits(128).stderr_has("sign");
    repo.sh("git config commit.gpgSign true");
    inert(&repo, "git fix publish -m m -- a").exits(128).stderr_has("sign");
    repo.sh("git fix publish --no-gpg-sign -m unsigned -- a");
    assert_eq!(message(&repo), "unsigned");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn commits_are_signed_with_a_real_key() {
    let repo = shared();
    repo.sh("ssh-keygen -q -t ed25519 -N '' -f ~/key; echo \"tester@example.invalid $(cat ~/key.pub)\" >~/signers
        git config gpg.format ssh; git config gpg.ssh.allowedSignersFile ~/signers
        git fix publish -S=$HOME/key -m named -- a; git config user.signingKey ~/key
        echo x >>a; git fix publish -m plain -- a; git fix publish -S -m flag -- b
        echo x >>a; git -c commit.gpgSign=true fix publish -m configured -- a");
    assert_eq!(
        repo.sh("git log -4 --format='%s %G?' | xargs"),
        "configured G flag G plain N named G"
    );
}

#[test]
fn the_author_the_committer_and_the_zone_are_those_that_git_would_write() {
    let setups = [
        "export TZ=Asia/Kathmandu",
        "export TZ=XYZ+3:30; git config user.name 'Zoë Q. Tester'",
        "git config user.name ' Tester, Jr. <x>'",
        "git config author.email other@example.invalid",
        "export GIT_COMMITTER_NAME=Robot",
    ];
    for setup in setups {
        let repo = Sandbox::with(&[("a", "")]);
        let who = "git cat-file commit HEAD | grep -e ^author -e ^committer | sed 's/ [0-9]* / /'";
        let by =
            |commit: &str| repo.sh(&format!("{setup}; echo x >>a; {commit} -m m -- a >&2; {who}"));
        assert_eq!(by("git fix publish"), by("git commit"), "{setup}");
    }
}
