//! What ten times the input costs, where one line, hunk or finding is large.

use std::fs;

use serde_json::{Value, json};

use crate::scene::Scene;

const LIST: &str = "list ../report";
const WALK: &str = "walk ../report --yes --unsafe --test true";

/// The text of `a.txt`, and the report.
type Input = (String, String);
type Maker = fn(usize) -> Input;

fn repeated(count: usize, text: impl Fn(usize) -> String) -> String {
    (1..=count).map(text).collect()
}

/// Ruff's findings, each replacing the three letters at a row and a column.
fn fixes(places: impl Iterator<Item = (usize, usize)>) -> String {
    let finding = |(row, column): (usize, usize)| {
        let [from, to] = [column, column + 3].map(|column| json!({"row": row, "column": column}));
        let edit = json!({"content": "new", "location": from, "end_location": to});
        json!({
            "code": "X1", "message": format!("Outdated ({row}, {column})"), "filename": "a.txt",
            "location": from, "end_location": to, "fix": {"applicability": "safe", "edits": [edit]},
        })
    };
    places.map(finding).collect::<Value>().to_string()
}

fn long_line(count: usize) -> Input {
    (repeated(count, |n| format!("old{n:06}=é;")), fixes((0..count).map(|n| (1, n * 12 + 1))))
}

fn hunk(count: usize) -> Input {
    let lines = repeated(count, |n| format!("-old {n}\n+new {n}\n same {n}\n"));
    let header = format!("--- a/a.txt\n+++ b/a.txt\n@@ -1,{0} +1,{0} @@\n", count * 2);
    (repeated(count, |n| format!("old {n}\nsame {n}\n")), header + &lines)
}

fn paragraphs(count: usize) -> Input {
    let text = repeated(count, |n| format!("Words on point {n}.\n\n**Impact:** part {n}\n\n"));
    ("old\n".into(), format!("## A-1: It is outdated\nFile: `a.txt:1`\n\n{text}"))
}

fn fix_its(count: usize) -> Input {
    let edits = repeated(count, |n| format!("fix-it:\"a.txt\":{{{n}:1-{n}:4}}:\"new\"\n"));
    (repeated(count, |n| format!("old {n}\n")), format!("a.txt:1:1: warning: Old [-Wall]\n{edits}"))
}

fn review(count: usize) -> Input {
    let fence = "Status: pending\n```suggestion\nnew\n```";
    let finding = |n| format!("## A-{n}: It is outdated\nFile: `{}:1`\n{fence}\n", Scene::name(n));
    (String::new(), repeated(count, finding))
}

fn brackets(count: usize) -> Input {
    (String::new(), format!("- issue: Old\n  why: {}\n", "[".repeat(count)))
}

fn scene(files: usize, (text, report): Input) -> Scene {
    let scene = Scene::new(files);
    fs::write(scene.home.join("repo/a.txt"), text).unwrap();
    fs::write(scene.home.join("saved"), report).unwrap();
    scene.time("git add -A; git commit -qm text; git tag -f base; git repack -adq");
    scene
}

pub fn growth() {
    let cases: [(&str, Maker, usize, &str); 7] = [
        ("findings on one line, listed", long_line, 5_000, LIST),
        ("findings on one line, fixed", long_line, 500, &format!("{WALK} --group rule")),
        ("changes in one hunk, fixed", hunk, 2_000, WALK),
        ("paragraphs and labels in one finding", paragraphs, 2_000, LIST),
        ("fix-its of one warning, fixed", fix_its, 2_000, WALK),
        ("fixes written back to their review", review, 100, WALK),
        ("open brackets in YAML", brackets, 20_000, "list ../report 2>&1 | grep 'limit of 128'"),
    ];
    for (name, input, count, command) in cases {
        let [small, large] = [count, count * 10].map(|count| {
            let scene = scene(1_001, input(count));
            let start = "git reset -q --hard base; rm -rf .git/fix; cp ../saved ../report";
            scene.medians_after(3, [&format!("git-fix {command}")], || _ = scene.time(start))[0]
        });
        let (count, ratio) = (count * 10, large / small);
        println!("{count} {name}: {large:.2} s against {small:.2} s, {ratio:.1} times the time");
    }
}

pub fn packing() {
    for count in [500, 5_000] {
        let text =
            repeated(20_000, |n| format!("old{n:06} = compute_{}(x{n})\n", n * 7919 % 10_007));
        let scene = scene(0, (text, fixes((0..count).map(|n| (n * (20_000 / count) + 1, 1)))));
        let seconds =
            scene.time(&format!("cp ../saved ../report; git-fix {WALK} --strategy batch"));
        let size = scene.output("du -sk .git/objects | cut -f1").parse::<f64>().unwrap() / 1024.0;
        println!(
            "{count} fixes in a file of 20,000 lines: {seconds:.1} s, {size:.1} MB of objects"
        );
    }
}
