//! Messages, the editor and signatures.

use super::guard::UNSCOPED;
use super::{inert, message, shared};
use crate::sandbox::Sandbox;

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
        "export GIT_AUTHOR_EMAIL=; git config committer.name Other",
        "unset TZ",
    ];
    for setup in setups {
        let repo = Sandbox::with(&[("a", "")]);
        let who = "git cat-file commit HEAD | grep -e ^author -e ^committer | sed 's/ [0-9]* / /'";
        let by =
            |commit: &str| repo.sh(&format!("{setup}; echo x >>a; {commit} -m m -- a >&2; {who}"));
        assert_eq!(by("git fix publish"), by("git commit"), "{setup}");
    }
}

#[test]
fn an_amend_message_with_no_body_is_refused() {
    let repo = shared();
    let script = "GIT_EDITOR='sed -i.old 2,9d' git fix publish --fixup=reword:HEAD";
    inert(&repo, script).exits(1).stderr_has("message is empty");
}

#[test]
fn a_message_that_a_hook_rejects_is_kept_without_its_comments() {
    let repo = shared();
    repo.hook("commit-msg", "[ -e ../fine ]");
    let ran = inert(&repo, "GIT_EDITOR='sed -i.old 1s/^/typed/' git fix publish a").exits(1);
    repo.sh(&format!("touch ../fine; git fix publish {} a", ran.err.split('`').nth(1).unwrap()));
    assert_eq!(message(&repo), "typed");
}

#[test]
fn quiet_prints_nothing_unless_json_is_asked_for() {
    let repo = shared();
    assert_eq!(repo.sh("git fix publish -q -m m a"), "");
    assert_eq!(repo.run("git fix publish -q --json -m m b").json()["status"], "committed");
}

#[test]
fn no_trailer_setting_drops_a_trailer_of_ours() {
    let settings = [
        "trailer.ifmissing=doNothing",
        "trailer.separators=#",
        "trailer.where=start",
        "trailer.unscoped-publish.key=Other",
        "trailer.unscoped-publish.cmd=true",
    ];
    let repo = shared();
    repo.sh("git fix hook install");
    for (setting, command) in
        settings.iter().flat_map(|it| [(it, "commit -a"), (it, "fix publish a")])
    {
        repo.sh(&format!(
            "echo x >>a; git fix claim --writer bob a; ALLOW_UNSCOPED_COMMIT=1 git -c '{setting}' {command} -sm m"
        ));
        let signed = "Signed-off-by: Tester <tester@example.invalid>";
        assert_eq!(message(&repo), format!("m\n\n{signed}\n{UNSCOPED}"), "{setting} {command}");
    }
}

fn one_fix(new: &str) -> Sandbox {
    let repo = Sandbox::with(&[("a", "old\n")]);
    let mut finding = repo.finding("a", "R", "old", "new");
    finding["message"] = new.into();
    repo.report_of(&[finding]);
    repo
}

#[test]
fn a_hook_that_applies_trailer_settings_drops_none_of_a_walks() {
    let repo = one_fix("Title");
    repo.sh("git config trailer.fix-verified.key Other");
    repo.hook("commit-msg", "git interpret-trailers --in-place --trailer Ticket=1 \"$1\"");
    repo.walk("true", &[]).ok();
    assert!(message(&repo).ends_with("\nTicket: 1\nFix-Verified: each"), "{}", message(&repo));
}

#[test]
fn a_walk_writes_the_configured_encoding_where_its_text_fits() {
    for (title, encoding, subject) in
        [("café", "latin1", "fix(ruff): café (R)"), ("日本", "", "fix(ruff): fix 日本 (R)")]
    {
        let repo = one_fix(title);
        repo.write(".git/fix/config.yaml", "commit: {signoff: true}");
        repo.sh(
            r#"git config i18n.commitEncoding latin1; git config user.name "$(printf 'Zo\353 Q')""#,
        );
        repo.walk("true", &[]).ok();
        let shown = repo.sh(
            "git log -1 --encoding=UTF-8 --format='%s|%an|%(trailers:key=Signed-off-by,valueonly)'",
        );
        assert_eq!(shown, format!("{subject}|Zoë Q|Zoë Q <tester@example.invalid>"));
        assert_eq!(repo.sh("git cat-file commit @ | sed -n 's/^encoding //p'"), encoding);
    }
}

#[test]
fn undo_reads_a_subject_in_its_own_encoding() {
    let repo = one_fix("café");
    repo.sh("git config i18n.commitEncoding latin1");
    repo.walk("true", &[]).ok();
    repo.sh("git config --unset i18n.commitEncoding; git commit -q --allow-empty -m later");
    repo.fix(&["undo"]).ok();
    assert!(message(&repo).contains("café"), "{}", message(&repo));
}
