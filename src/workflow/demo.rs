//! A small repository to try a walk on. It needs only git and sh.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::publish::{Request, publish};
use crate::console::Console;
use crate::error::{Context as _, Error, Result};
use crate::repo::{DraftOptions, Repo};
use crate::store;

pub const REPORT: &str = "report.sarif";

const SHOP: &str = r#"# Prices are in cents.

greet() {
    echo "Welcome to teh shop, $1"
}

total() {
    sum=0
    for price in $1; do
        sum=`expr $sum + $price`
    done
    echo "$sum"
}

receipt() {
    echo "$(total "$1") cents";
}

# Opening hours
opens=9
"#;

const TESTS: &str = r#"# Prints TAP, so that git fix can name the test that a fix breaks.
. ./shop.sh
status=0
check() {
    if [ "$3" = "$4" ]; then echo "ok $1 - $2"; else echo "not ok $1 - $2"; status=1; fi
}
echo 1..3
check 1 "greets by name" "$(greet Ada | sed 's/.*, //')" Ada
check 2 "adds up a basket" "$(total '120 80')" 200
check 3 "prints a receipt" "$(receipt 50)" "50 cents"
exit $status
"#;

const CONFIG: &str = "gates:\n  - name: tests\n    run: sh test.sh\n";

/// The rule, the level, the message, the text in `SHOP` and its replacement. Quoting `$1` looks
/// harmless and breaks the loop.
const FINDINGS: [[&str; 5]; 4] = [
    ["quote", "error", "Quote `$1` to prevent word splitting", "$1; do", "\"$1\"; do"],
    [
        "arithmetic",
        "warning",
        "Use $((...)) instead of `expr`",
        "`expr $sum + $price`",
        "$((sum + price))",
    ],
    ["typo", "warning", "`teh` should be `the`", "teh", "the"],
    ["semicolon", "note", "The trailing semicolon does nothing", "cents\";", "cents\""],
];

fn report() -> String {
    let results = FINDINGS.map(|[rule, level, message, old, new]| {
        let region = json!({"charOffset": SHOP.find(old), "charLength": old.len(), "snippet": {"text": old}});
        let file = json!({"uri": "shop.sh"});
        let replacement = json!({"deletedRegion": region, "insertedContent": {"text": new}});
        json!({
            "ruleId": rule, "level": level, "message": {"text": message},
            "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
            "fixes": [{"artifactChanges": [{"artifactLocation": file, "replacements": [replacement]}]}],
        })
    });
    let run = json!({"tool": {"driver": {"name": "demo"}}, "columnKind": "unicodeCodePoints", "results": results});
    format!("{:#}\n", json!({"version": "2.1.0", "runs": [run]}))
}

/// Makes the repository in `dir`, which must be new or empty, or else in a temporary folder.
pub fn create(dir: Option<&Path>, console: &dyn Console) -> Result<Repo> {
    let temporary =
        || tempfile::Builder::new().prefix("git-fix-demo-").tempdir().map(tempfile::TempDir::keep);
    let dir = dir
        .map_or_else(temporary, |dir| Ok(dir.to_owned()))
        .cannot("create", "a temporary folder")?;
    if dir.is_file() || !store::list(&dir)?.is_empty() {
        return Err(Error::input(
            "not-empty",
            format!("{} exists and is not an empty folder", dir.display()),
        )
        .hint("name a new folder, or none for a temporary one"));
    }
    store::make_dir(&dir)?;
    let repo = Repo::create(&dir, "git fix demo", "demo@example.invalid")?;
    let write = |name: &str, text: &str| store::write(&repo.root.join(name), text.as_bytes());
    let files = [("shop.sh", SHOP), ("test.sh", TESTS), (crate::config::FILE_NAME, CONFIG)];
    files.iter().try_for_each(|(name, text)| write(name, text))?;
    let paths = files.iter().map(|(name, _)| PathBuf::from(name)).collect();
    publish(
        &repo,
        console,
        &Request {
            paths,
            doubtful: super::publish::Doubtful::Committed,
            draft: DraftOptions { text: Some(b"Open the shop".into()), ..DraftOptions::default() },
            ..Request::default()
        },
    )?;
    write("shop.sh", &format!("{SHOP}closes=17\n"))?;
    repo.add(&["shop.sh"])?;
    write("shop.sh", &format!("{SHOP}closes=17\nclosed_on=sunday\n"))?;
    write("ideas.txt", "Sell gift cards?\n")?;
    write(REPORT, &report())?;
    Ok(repo)
}
