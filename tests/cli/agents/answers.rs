//! What agents say and leave behind, and what the presets' programs print around it.

use serde_json::{Value, json};

use super::{MENDS, fix_with, reviewed};
use crate::sandbox::{Ran, Sandbox};

fn verified(repo: &Sandbox) -> String {
    repo.sh("git log -1 --format='%(trailers:key=Fix-Verified,valueonly)'")
}

#[test]
fn a_fixer_that_says_it_failed_closes_nothing() {
    let repo = reviewed(1);
    let ran = fix_with(
        &repo,
        &format!(r#"{MENDS}; echo '{{"fixed": false, "notes": "too hard"}}'"#),
        &[],
    );
    assert_eq!(ran.ok().stderr_has("too hard").fates(), ["declined"]);
    assert_eq!((repo.commits(), repo.sh("git status --porcelain")), (1, String::new()));
    repo.fix(&["show", "A-1"]).stdout_has("+fix A-1");
}

#[test]
fn a_change_that_is_only_a_note_closes_nothing() {
    let notes = [
        "echo stuck >src/NOTES.md",
        "echo stuck >src/why.txt",
        "echo {} >src/result.json",
        "echo '# todo: the rate' >>src/a.py",
        "echo '# This needs a human' >>src/a.py",
        r#"echo '"""TODO: the rate"""' >>src/a.py"#,
        "echo stuck >src/TODO; echo '# I could not fix this' >>src/a.py",
        "printf 'one  # FIXME later\\ntwo\\nthree\\nfour\\n' >src/a.py",
    ];
    for note in notes {
        let repo = reviewed(1);
        fix_with(&repo, note, &[]).ok().stderr_has("only leaves a note");
        assert_eq!(repo.commits(), 1, "{note}");
    }
}

#[test]
fn a_comment_that_explains_and_a_note_beside_a_fix_are_fixes() {
    for fix in [
        "echo '# One is the rate.' >>src/a.py",
        "echo 'more  # TODO: faster' >>src/a.py",
        "echo x >src/requirements.txt",
    ] {
        assert_eq!(fix_with(&reviewed(1), fix, &[]).ok().fates(), ["fixed"], "{fix}");
    }
}

#[test]
fn a_wrong_test_is_corrected_only_with_its_flag_and_on_record() {
    let (repo, fixer) = (reviewed(1), "cat >~/brief; echo 'assert not a' >tests/test_a.py");
    fix_with(&repo, fixer, &[])
        .ok()
        .stderr_has("`--allow-test-edits tests/test_a.py` would allow it");
    assert!(!repo.read("../brief").contains("open to correction"));
    fix_with(&repo, &format!("{fixer} "), &["--allow-test-edits", "tests"]).ok();
    assert!(
        repo.read("../brief").contains("open to correction, if they are wrong\n\n```data\ntests\n")
    );
    assert_eq!(repo.sh("git log -1 --format=%B | grep Override"), "Fix-Override: test-edits");
    repo.fix(&["log"]).stdout_has("--allow-test-edits for tests/test_a.py");
}

#[test]
fn no_fixer_is_paid_for_a_protected_file_and_the_flag_puts_it_in_the_scope() {
    let repo = reviewed(0);
    repo.write("../report.json", "- [A-1] [High] Wrong, `CLAUDE.md:1`");
    fix_with(&repo, MENDS, &[]).ok().stderr_has("`--allow-protected CLAUDE.md` would allow it");
    assert!(!repo.exists("../briefs"));
    assert_eq!(fix_with(&repo, MENDS, &["--allow-protected", "CLAUDE.md"]).ok().fates(), ["fixed"]);
    assert!(repo.read("../briefs").contains("## Scope\n\n```data\nCLAUDE.md\n"));
}

/// With ignored settings, packages and build output.
fn with_ignored_files() -> Sandbox {
    let repo = reviewed(1);
    repo.write(
        ".gitignore",
        "local.py\nnode_modules\ndist\n.venv\n__pycache__\n.pytest_cache\n*.log\nrate_cache\n",
    );
    repo.commit_all();
    let files = [
        "local.py",
        "node_modules/dep/a.js",
        "node_modules/dep/b.js",
        "dist/app",
        ".venv/pyvenv.cfg",
        ".venv/CACHEDIR.TAG",
    ];
    files.iter().for_each(|path| repo.write(path, "old\n"));
    repo
}

#[test]
fn a_fixer_that_changes_an_ignored_file_does_not_get_each() {
    let changes = [
        "echo new >local.py",
        "rm local.py",
        "echo new >node_modules/dep/a.js",
        "rm node_modules/dep/b.js",
        "echo >.venv/new.pth",
        "echo >dist/new",
        "echo >src/rate_cache",
        "touch -t 200001010000 ~/old; cp -p ~/old src/local.py",
    ];
    for change in changes {
        let repo = with_ignored_files();
        fix_with(&repo, &format!("{MENDS}; {change}"), &[]).ok().stderr_has("which git ignores");
        assert_eq!(verified(&repo), "dirty", "{change}");
    }
}

#[test]
fn a_fixer_that_only_ran_the_tests_gets_each() {
    let (repo, build) = (with_ignored_files(), "cat src/a.py >dist/app");
    let caches = "for dir in src/__pycache__ .pytest_cache node_modules/.cache; do mkdir $dir; echo >$dir/x; done; echo >run.log";
    repo.walk(build, &["--fixer", &format!("{MENDS}; {caches}; {build}")]).ok();
    assert_eq!(verified(&repo), "each");
}

#[test]
fn only_an_agents_own_lines_may_be_added_to_the_excludes() {
    for (line, commits) in [("**/.claude/worktrees/", 2), ("src/hidden.py", 1)] {
        let repo = reviewed(1);
        let ran = fix_with(
            &repo,
            &format!(
                "{MENDS}; mkdir .git/info; printf '# runtime\\n{line}\\n' >>.git/info/exclude"
            ),
            &[],
        );
        assert_eq!(
            (repo.commits(), ran.err.contains("info/exclude")),
            (commits, commits == 1),
            "{ran}"
        );
    }
}

/// A stand-in for a preset's program, as the judge, which is to be `sonnet`.
fn judged_by(program: &str, output: &str) -> (Sandbox, Ran) {
    let repo = reviewed(1);
    repo.write("../output", output);
    repo.script(&format!("../bin/{program}"), "cat ~/output");
    repo.write(".git-fix.yaml", format!("panels: {{p: [{{run: {program}, model: sonnet}}]}}"));
    let walk = "git fix walk ../report.json --yes --json --test true --panel p --fixer 'echo x >>src/a.py'";
    let ran = repo.run(&format!("PATH=$HOME/bin:$PATH {walk}")).ok();
    (repo, ran)
}

const AIDER: &str =
    "\nAider v0.86.2\nModel: sonnet with ask edit format\nGit repo: .git with 4 files\n\n";

fn claude(more: Value) -> Value {
    let mut result = json!({"type": "result", "subtype": "success", "is_error": false, "result": "Good.\nAPPROVED", "total_cost_usd": 0.25});
    result.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    result
}

#[test]
fn a_verdict_and_its_cost_are_found_within_what_each_program_prints() {
    let init = json!({"type": "system", "subtype": "init"});
    let used = json!({"modelUsage": {"claude-haiku-4-5": {"costUSD": 0.01}, "claude-sonnet-4-5-20250929": {"costUSD": 0.24}}});
    let footer = |session| {
        format!("\n\nTokens: 2.4k sent, 21 received.\nCost: $0.12 message, ${session} session.\n")
    };
    let codex = r#"{"type":"turn.started"}
        {"type":"error","message":"Reconnecting"}
        {"type":"item.completed","item":{"type":"agent_message","text":"APPROVED"}}
        {"type":"turn.completed","usage":{"output_tokens":1}}"#;
    let outputs = [
        ("claude", claude(used).to_string(), Some(0.25)),
        ("claude", json!([init, claude(json!({}))]).to_string(), Some(0.25)),
        (
            "aider",
            format!(
                "{AIDER}litellm.RateLimitError: wait\nShow me a.py{}\nAPPROVED{}",
                footer("0.12"),
                footer("0.25")
            ),
            Some(0.25),
        ),
        (
            "gemini",
            format!(
                "Loaded cached credentials.\n{:#}",
                json!({"response": "APPROVED", "stats": {}})
            ),
            None,
        ),
        ("codex", codex.into(), None),
        ("codex", r#"{"verdict": "PASS", "model_attested": "claude-sonnet-4-5"}"#.into(), None),
    ];
    for (program, output, cost) in outputs {
        let (repo, ran) = judged_by(program, &output);
        assert_eq!(
            (repo.commits(), ran.json()["summary"]["cost_usd"].as_f64()),
            (2, cost),
            "{output}\n{ran}"
        );
    }
}

#[test]
fn a_program_that_fails_with_exit_code_0_or_ran_as_another_model_approves_nothing() {
    let helper_only = json!({"modelUsage": {"claude-sonnet-4-5": {"costUSD": 0.01}, "claude-opus-4-7": {"costUSD": 0.24}}});
    let outputs = [
        ("claude", claude(json!({"is_error": true})).to_string(), "failed: Good."),
        ("claude", claude(json!({"subtype": "error_max_turns"})).to_string(), "error_max_turns"),
        ("claude", claude(helper_only).to_string(), "it ran as claude-opus-4-7"),
        (
            "aider",
            format!("{AIDER}litellm.AuthenticationError: bad key\nAPPROVED"),
            "failed: litellm.Auth",
        ),
        (
            "gemini",
            json!({"response": "APPROVED", "error": {"message": "cut off"}}).to_string(),
            "failed: cut off",
        ),
        ("codex", r#"{"type":"turn.failed","error":{"message":"quota"}}"#.into(), "failed: quota"),
        ("codex", r#"{"verdict": "PASS", "model_attested": "haiku"}"#.into(), "it ran as haiku"),
    ];
    for (program, output, why) in outputs {
        let (repo, ran) = judged_by(program, &output);
        assert_eq!(ran.stderr_has(why).fates(), ["escalated"]);
        assert_eq!(repo.commits(), 1);
    }
}

#[test]
fn a_fixers_edit_before_its_programs_error_is_not_committed() {
    let repo = reviewed(1);
    repo.write(
        "../output",
        format!(
            "{AIDER}Half.\n\nTokens: 9k sent, 4k received.\nModel sonnet has hit a token limit!\n"
        ),
    );
    assert_eq!(fix_with(&repo, &format!("{MENDS}; cat ~/output"), &[]).ok().fates(), ["error"]);
    assert_eq!(repo.commits(), 1);
}

#[test]
fn no_preset_gets_a_way_to_have_a_command_approved() {
    let guards = [
        ("claude", "--tools Read,Grep,Glob"),
        ("codex", "approvals_reviewer=user --sandbox"),
        ("gemini", r#""run_shell_command""#),
        ("aider", "--no-suggest-shell-commands --no-auto-lint --no-auto-test"),
    ];
    for (program, guard) in guards {
        let repo = reviewed(1);
        let stand_in = r#"{ echo "$*"; cat "${GIT_FIX_POLICY:-/dev/null}"; } >~/$GIT_FIX_PHASE
            [ $GIT_FIX_PHASE = judge ] || echo x >>src/a.py; echo APPROVED"#;
        repo.script(&format!("../bin/{program}"), stand_in);
        repo.sh(&format!("PATH=$HOME/bin:$PATH git fix walk ../report.json --yes --test true --fixer {program} --judge {program}"));
        for given in ["../fix", "../judge"].map(|role| repo.read(role)) {
            assert!(
                given.contains(guard) && !given.contains("Bash") && !given.contains("--yes"),
                "{given}"
            );
        }
    }
}

#[test]
fn a_transcript_gives_the_tool_result_with_the_error_however_it_is_marked() {
    let result = |content: Value, is_error: bool| json!({"type": "user", "message": {"role": "user", "content": [{"type": "tool_result", "content": content, "is_error": is_error}]}});
    let errors = [
        result(json!([{"type": "text", "text": "no such rate"}]), true),
        result(format!("{}\nKeyError: no such rate", "chatter\n".repeat(9000)).into(), false),
        json!({"type": "response_item", "payload": {"type": "function_call_output", "output": "Exit code: 1\nno such rate"}}),
    ];
    for error in errors {
        let (repo, last) =
            (reviewed(0), json!({"role": "assistant", "content": "Shall I mend it?"}));
        let read = format!("{}\n", result("a listing\nexcept KeyError:\n".into(), false));
        repo.write("../turns", format!("{error}\n{}{last}\n", read.repeat(30)));
        repo.fix(&[
            "one",
            "-m",
            "why",
            "--transcript",
            "../turns",
            "--fixer",
            "cat >~/brief",
            "--test",
            "true",
            "--yes",
        ]);
        let brief = repo.read("../brief");
        assert!(
            brief.contains("no such rate\n\nassistant: Shall I") && !brief.contains("a listing"),
            "{brief}"
        );
    }
}
