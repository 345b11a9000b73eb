use super::{MENDS, fix_with, reviewed};

#[test]
fn only_a_clear_approval_approves() {
    let answers = [
        ("echo fine; echo APPROVED", "fixed", 1),
        (r#"echo '{"verdict": "pass", "discrepancies": []}'"#, "fixed", 1),
        (r#"echo '{"result": "Good.\\nPASS"}'"#, "fixed", 1),
        (
            r#"echo '{"verdict": "APPROVED", "discrepancies": ["a caller is missed"]}'"#,
            "escalated",
            3,
        ),
        ("echo 'REJECTED: a symptom'", "escalated", 3),
        ("echo 'PARTIAL: a test'", "escalated", 3),
        ("echo DIRTY", "escalated", 3),
        ("echo ESCALATE", "escalated", 1),
        ("echo APPROVED; echo on second thought", "escalated", 1),
        ("echo APPROVED; exit 1", "escalated", 1),
        ("echo x >>src/a.py; echo APPROVED", "escalated", 1),
    ];
    for (answer, fate, attempts) in answers {
        let repo = reviewed(1);
        repo.write("../judge", answer.replace("echo '{", "printf %s '{").replace(r"\\n", r"\n"));
        assert_eq!(
            fix_with(&repo, MENDS, &["--judge", "sh ../judge", "--judge", "echo PASS"])
                .ok()
                .fates(),
            [fate],
            "{answer}"
        );
        assert_eq!(repo.read("../briefs").matches("# Task").count(), attempts, "{answer}");
        assert_eq!(repo.sh("git status --porcelain"), "", "{answer}");
    }
}

#[test]
fn a_panel_runs_at_once_on_the_diff_alone_and_signs_the_commit() {
    let repo = reviewed(1);
    // Each waits for the other, so they end only if they run together.
    repo.write("../judge", "cat - \"$GIT_FIX_DIFF\" >../saw-$1; until [ -f ../saw-$2 ]; do sleep 0.05; done; echo APPROVED");
    repo.write(".git-fix.yaml", "panels:\n  pair:\n    - {name: left, run: sh ../judge l r, timeout: 1m}\n    - {name: right, run: sh ../judge r l, timeout: 1m}\n");
    fix_with(&repo, &format!("{MENDS}; echo my reasoning"), &["--panel", "pair"]).ok();
    assert_eq!(
        repo.sh("git log -1 --format='%(trailers:key=Approved-by)'"),
        "Approved-by: left\nApproved-by: right"
    );
    assert!(
        repo.read("../saw-l").contains("+fix A-1 1")
            && !repo.read("../saw-l").contains("my reasoning")
    );
}

#[test]
fn a_time_out_or_another_model_escalates() {
    for (judge, why) in [
        ("{run: sleep 600, timeout: 1s}", "timed out"),
        ("{run: cat ../answer, model: big}", "ran as small"),
    ] {
        let repo = reviewed(1);
        repo.write(
            "../answer",
            r#"{"verdict": "APPROVED", "discrepancies": [], "model": "small"}"#,
        );
        repo.write(".git-fix.yaml", format!("panels: {{p: [{judge}]}}"));
        assert_eq!(
            fix_with(&repo, MENDS, &["--panel", "p"]).ok().stderr_has(why).fates(),
            ["escalated"]
        );
    }
}

/// Flags for a judge that rejects everything, and adds a line to `../asked` each time.
const REJECTS: [&str; 4] =
    ["--judge", "echo >>../asked; echo 'REJECTED: the other way'", "--attempts", "5"];

#[test]
fn judges_are_asked_only_after_the_gates_pass() {
    let repo = reviewed(1);
    fix_with(&repo, "echo BAD$GIT_FIX_ATTEMPT >>src/a.py", &REJECTS).ok();
    assert!(!repo.exists("../asked"));
}

#[test]
fn a_repeated_diff_ends_the_attempts() {
    let repo = reviewed(1);
    fix_with(&repo, "cat >../brief; echo $((GIT_FIX_ATTEMPT % 2)) >>src/a.py", &REJECTS)
        .ok()
        .stderr_has("repeated a change");
    assert_eq!(repo.read("../asked").len(), 2);
    assert!(repo.read("../brief").contains("the other way"));
}
