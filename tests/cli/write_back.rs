//! Statuses and the fix log in a Markdown report.

use crate::sandbox::Sandbox;

const REVIEW: &str = "# Review\n\n### A-1: First\nSeverity: High\nFile: `a.txt:1`\n**Status:** Pending\n```suggestion\nONE\n```\n\n\
    ### A-2: Second\nSeverity: High\nFile: `a.txt:2`\nStatus: pending\n```suggestion\nBAD\n```\n\n\
    ### A-3: Third\nSeverity: Critical\nFile: `a.txt:3`\nStatus: pending";

pub fn reviewed() -> Sandbox {
    Sandbox::with(&[("a.txt", "one\ntwo\nthree\n"), ("review.md", REVIEW)])
}

pub const WALK: [&str; 7] =
    ["walk", "review.md", "--yes", "--unsafe", "--json", "--test", "! grep -q BAD a.txt"];

/// The log's rows without their times and commits.
fn rows(report: &str) -> Vec<String> {
    let cells = report
        .lines()
        .filter(|line| line.starts_with("| 2"))
        .map(|row| row.split(" | ").collect::<Vec<_>>());
    cells.map(|cells| [cells[1], cells[2], cells[3], cells[5]].join(" ")).collect()
}

#[test]
fn statuses_change_in_place_and_rows_are_added_with_every_other_byte_kept() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| [b"caf\xe9\r\n", text.replace('\n', "\r\n").as_bytes()].concat(),
        |text| format!("\u{feff}🎉\n{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encodings {
        let repo = reviewed();
        repo.write("review.md", encode(REVIEW));
        repo.fix(&WALK)
            .exits(1)
            .stderr_has("git fix publish -m 'Record the review fixes' -- review.md");
        let wanted = REVIEW.replace("Pending", "Fixed").replacen("pending", "deferred", 1)
            + "\n\n## Fix log\n\n| time | finding | action | result | commit | note |\n";
        assert!(std::fs::read(repo.root.join("review.md")).unwrap().starts_with(&encode(&wanted)));
        assert_eq!(repo.sh("git show --name-only --format= HEAD"), "a.txt");
    }
}

#[test]
fn a_report_with_its_log_resumes_in_another_clone() {
    let repo = reviewed();
    repo.fix(&WALK).exits(1);
    repo.fix(&["skip", "A-3", "-m", "mitigated: a | b <i>"]).ok();
    assert_eq!(
        rows(&repo.read("review.md")),
        [
            "A-1 fix success - |",
            "A-2 fix reverted '! grep -q BAD a.txt' exited with 1 |",
            r"A-3 skip - mitigated: a \| b \<i> |"
        ]
    );
    repo.sh("git fix publish -m record -- review.md; git clone -q . ../clone");
    let listed = repo.run("cd ../clone; git fix list review.md --json").ok();
    assert_eq!(listed.fates(), ["skipped", "fixed", "regression"]);
    assert_eq!(listed.json()["findings"][0]["note"], "mitigated: a | b <i>");
    assert_eq!(listed.json()["findings"][1]["commit"], repo.sh("git rev-parse HEAD~"));
    repo.sh("cd ../clone; git fix walk review.md --yes --unsafe --test true");
    assert_eq!(repo.read("../clone/a.txt"), "ONE\nBAD\nthree\n");
}

#[test]
fn a_status_edited_by_hand_wins_and_is_logged_but_a_critical_needs_its_reason() {
    let repo = reviewed();
    repo.fix(&WALK).exits(1);
    repo.write(
        "review.md",
        repo.read("review.md")
            .replace("Status: deferred", "Status: skipped")
            .replace("Status: pending", "Status: skipped"),
    );
    assert_eq!(
        repo.fix(&WALK).exits(1).stderr_has("without a reason").fates(),
        ["pending", "fixed", "skipped"]
    );
    repo.write(
        "review.md",
        repo.read("review.md")
            .replace("a.txt:3`\nStatus: skipped", "a.txt:3`\nStatus: skipped — false positive"),
    );
    repo.fix(&WALK).ok();
    assert_eq!(
        rows(&repo.read("review.md"))[2..],
        ["A-2 skip - edited by hand in the report |", "A-3 skip - false positive |"]
    );
    repo.fix(&["log"]).stdout_has("edited by hand");
}

#[test]
fn a_failed_commit_leaves_the_status_alone() {
    let repo = reviewed();
    repo.hook("commit-msg", "exit 1");
    repo.fix(&WALK).exits(1);
    assert!(repo.read("review.md").contains("**Status:** Pending"));
    assert_eq!(
        rows(&repo.read("review.md"))[0],
        "A-1 fix error the commit-msg hook rejected the commit |"
    );
}

#[test]
fn a_flag_keeps_a_report_with_statuses_from_being_written() {
    let repo = reviewed();
    repo.fix(&[&WALK[..], &["--no-write-report"]].concat()).exits(1);
    repo.fix(&["defer", "A-3"]).ok();
    assert_eq!(
        (repo.read("review.md").as_str(), repo.fix(&["list", "--json"]).fates()),
        (REVIEW, vec!["user".into(), "fixed".into(), "regression".into()])
    );
}

#[test]
fn a_report_without_statuses_is_written_only_with_a_flag() {
    let repo = reviewed();
    let untracked = REVIEW.replace("**Status:** Pending\n", "").replace("Status: pending", "");
    repo.write("review.md", &untracked);
    repo.fix(&[&WALK[..], &["--limit", "1"]].concat()).exits(1);
    assert_eq!(repo.read("review.md"), untracked);
    repo.fix(&[&WALK[..], &["--write-report"]].concat()).exits(1);
    assert_eq!(rows(&repo.read("review.md")).len(), 2);
}

#[test]
fn undo_reopens_the_finding_in_the_report() {
    let repo = reviewed();
    repo.fix(&WALK).exits(1);
    repo.fix(&["undo"]).ok();
    assert!(repo.read("review.md").contains("**Status:** Pending"));
    assert_eq!(repo.fix(&["list", "--json"]).fates(), ["pending", "pending", "regression"]);
}

#[test]
fn a_row_of_the_log_settles_only_the_finding_that_it_was_written_for() {
    let fixable = "`a.txt:1`\n```suggestion\nONE\n```\n";
    for title in ["", "Issue 1: "] {
        let repo = Sandbox::with(&[("a.txt", "one\ntwo\n")]);
        let critical = format!("## Critical\n### {title}It leaks\n`a.txt:2`\n");
        let first = if title.is_empty() { "" } else { &critical };
        repo.write("../report.json", format!("{first}## Low\n### {title}Too quiet\n{fixable}"));
        repo.walk("true", &["--unsafe", "--write-report"]);
        let written = repo.read("../report.json");
        repo.write("../report.json", critical.clone() + written.trim_start_matches(&critical));
        repo.sh("rm -r .git/fix");
        assert_eq!(repo.fix(&["list", "../report.json", "--json"]).fates(), ["pending", "fixed"]);
    }
}

#[test]
fn odd_statuses_and_endings_are_written_back_too() {
    for (status, ending) in [
        ("🔴 Open", "```\nnever closed\n"),
        ("Needs fix", "## Fix log\n| Date | Who |\n|---|---|\n| May | me |\n"),
        ("Fixed in part", ""),
    ] {
        let repo = Sandbox::with(&[("a.txt", "one\n")]);
        let review = format!("### A-1 Too quiet\nFile: a.txt:1\nStatus: {status}\n\n{ending}");
        repo.write("../review.md", review);
        repo.sh("git fix defer A-1 --report ../review.md; git fix skip A-1 --report ../review.md");
        let written = repo.read("../review.md");
        assert!(written.to_lowercase().contains("status: skipped\n"), "{written}");
        let count = |part| written.matches(part).count();
        assert_eq!([count("## Fix log"), count("| time |"), count("| A-1 |")], [1, 1, 2]);
    }
}
