//! A finding through history: its decisions, its status, failed scans, and what a branch introduced.

mod decisions;
mod failed_scans;
mod pushed;
mod ratchet;
mod real_tools;
mod since;
mod statuses;
mod survivors;

use crate::sandbox::{Ran, Sandbox};

/// Prints ruff's JSON for the `.py` files. Each line of `rules.cfg` has a word to report, and may have
/// what to put in its place. `import X` is reported where no other line of the file has `X.`.
const LINTER: &str = r#"[ "$1" != --version ] || exec cat "$HOME/version"
pwd >>"$HOME/runs"
awk -v dir="$PWD" '
function report(file, row, at, code, old, new,  range) {
    range = "\"location\":{\"row\":" row ",\"column\":" at "},\"end_location\":{\"row\":" row ",\"column\":" at + length(old) "}"
    printf "%s{\"code\":\"%s\",\"message\":\"Found %s\",\"filename\":\"%s/%s\",%s", count++ ? "," : "", code, old, dir, file, range
    if (new != "") printf ",\"fix\":{\"applicability\":\"safe\",\"edits\":[{\"content\":\"%s\",%s}]}", new, range
    printf "}"
}
BEGIN { printf "[" }
FILENAME == "rules.cfg" { rules[$1] = $2; next }
{ text[FILENAME] = text[FILENAME] $0 }
$1 == "import" { imports[FILENAME, FNR] = $2 }
{ for (word in rules) if (index($0, word)) report(FILENAME, FNR, index($0, word), "W1", word, rules[word]) }
END {
    for (place in imports) { split(place, at, SUBSEP); if (!index(text[at[1]], imports[place] ".")) report(at[1], at[2], 8, "F1", imports[place], "") }
    print "]"; exit count > 0
}' rules.cfg $(find . -name '*.py' | cut -c3- | sort)"#;

const CONFIG: &str = "sources: {lint: $HOME/lint}\ngates: [{run: '! grep -rsq --include=*.py -e BREAKS -e broken .'}]\n";

/// With that linter configured, which turns `bad` into `good`.
fn linted(files: &[(&str, &str)]) -> Sandbox {
    let own = [("rules.cfg", "bad good\n"), (".git-fix.yaml", CONFIG)];
    let repo = Sandbox::with(&[&own, files].concat());
    repo.script("../lint", LINTER);
    repo.write("../version", "1.0\n");
    repo
}

/// The same, on a branch from `main`.
fn branched(files: &[(&str, &str)]) -> Sandbox {
    let repo = linted(files);
    repo.sh("git switch -qc topic");
    repo
}

fn function(name: &str) -> String {
    format!("def {name}(x):\n    x.run(bad)\n    return x\n\n")
}

/// Each finding as `path:line`.
#[track_caller]
fn places(ran: &Ran) -> Vec<String> {
    let place = |it: &serde_json::Value| format!("{}:{}", it["path"].as_str().unwrap(), it["line"]);
    ran.json()["findings"].as_array().unwrap().iter().map(place).collect()
}

#[track_caller]
fn listed(repo: &Sandbox) -> Ran {
    repo.fix(&["list", "--from", "$HOME/lint", "--json"]).ok()
}

#[track_caller]
fn id_of(ran: &Ran, number: usize) -> String {
    ran.json()["findings"][number]["id"].as_str().unwrap().into()
}

#[track_caller]
fn new_places(repo: &Sandbox) -> Vec<String> {
    places(&repo.fix(&["list", "--since", "main", "--json"]).ok())
}
