//! Files with a `working-tree-encoding`.

use crate::sandbox::Sandbox;
use crate::speed::verified;

const TEXT: &str = "# café\nsay recieve\nend\n";

fn utf16(text: &str) -> Vec<u8> {
    let units = "\u{feff}"
        .encode_utf16()
        .chain(text.replace('\n', "\r\n").encode_utf16().collect::<Vec<_>>());
    units.flat_map(u16::to_le_bytes).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|letter| u8::try_from(letter).unwrap()).collect()
}

type Encode = fn(&str) -> Vec<u8>;

const ENCODINGS: [(&str, Encode); 2] =
    [("UTF-16LE-BOM text eol=crlf", utf16), ("ISO-8859-1", latin1)];

/// With a report that counts in git's form of the file.
fn encoded(attributes: &str, encode: Encode, new: &str) -> Sandbox {
    let repo = Sandbox::unborn("");
    repo.write("a.ps1", TEXT);
    repo.report(&[["a.ps1", "R", "recieve", new]]);
    repo.write(".gitattributes", format!("*.ps1 working-tree-encoding={attributes}\n"));
    repo.write("a.ps1", encode(TEXT));
    repo.commit_all();
    repo.sh("touch ../report.json");
    repo
}

fn on_disk(repo: &Sandbox) -> Vec<u8> {
    std::fs::read(repo.root.join("a.ps1")).unwrap()
}

#[test]
fn a_fix_is_made_in_gits_form_and_merged_with_the_work_in_the_files_encoding() {
    for ((attributes, encode), mode) in
        ENCODINGS.iter().flat_map(|it| [(it, "stash"), (it, "isolate")])
    {
        let repo = encoded(attributes, *encode, "reçu");
        repo.write("a.ps1", encode(&format!("{TEXT}staged\n")));
        repo.sh("git add a.ps1");
        repo.write("a.ps1", encode(&format!("{TEXT}staged\nnaïve\n")));
        repo.walk("! git diff | grep -q '[(]'", &["--wip", mode]).ok();
        let fixed = TEXT.replace("recieve", "reçu");
        assert_eq!(
            repo.sh("git show HEAD:a.ps1 :a.ps1"),
            format!("{fixed}{fixed}staged"),
            "{attributes} {mode}"
        );
        assert_eq!(on_disk(&repo), encode(&format!("{fixed}staged\nnaïve\n")));
        assert_eq!(verified(&repo, "HEAD"), "each");
    }
}

#[test]
fn a_rollback_and_an_undo_give_back_the_bytes() {
    for (attributes, encode) in ENCODINGS {
        let repo = encoded(attributes, encode, "receive");
        assert_eq!(repo.walk("git diff --quiet", &[]).ok().fates(), ["regression"]);
        assert_eq!(on_disk(&repo), encode(TEXT));
        assert_eq!(repo.walk("true", &[]).ok().fates(), ["fixed"]);
        repo.fix(&["undo"]).ok();
        assert_eq!(on_disk(&repo), encode(TEXT));
    }
}

#[test]
fn a_fix_that_the_encoding_cannot_hold_is_not_made() {
    let repo = encoded("ISO-8859-1", latin1, "受信");
    repo.walk("true", &[]).ok().stderr_has("cannot hold the new text");
    assert_eq!((on_disk(&repo), repo.commits()), (latin1(TEXT), 1));
}
