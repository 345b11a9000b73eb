//! The questions, through a real pseudo-terminal.

use rexpect::process::WaitStatus;
use rexpect::session::{PtySession, spawn_command};

use crate::deciding::critical;
use crate::sandbox::Sandbox;
use crate::walking::{NO_BAD, three_fixes};

pub struct Screen(PtySession);

impl Screen {
    pub fn open(repo: &Sandbox, script: &str) -> Self {
        let mut command = repo.command("sh");
        command
            .args(["-c", script])
            .env("TERM", "xterm")
            .env("NO_COLOR", "1")
            .stdin(std::process::Stdio::inherit());
        Self(spawn_command(command, Some(60_000)).unwrap())
    }

    #[track_caller]
    pub fn sees(mut self, words: &str) -> Self {
        self.0.exp_string(words).unwrap();
        self
    }

    #[track_caller]
    pub fn answer(self, question: &str, answer: &str) -> Self {
        let mut screen = self.sees(question);
        screen.0.send_line(answer).unwrap();
        screen
    }

    /// Types the answers ahead, ends the input, and gives all that the screen showed.
    #[track_caller]
    pub fn answering(mut self, answers: &[&str]) -> String {
        let typed: String = answers.iter().flat_map(|answer| [answer, "\n"]).collect();
        self.0.send(&typed).unwrap();
        self.0.send_control('d').unwrap();
        self.0.exp_eof().unwrap()
    }

    #[track_caller]
    pub fn exits(mut self, code: i32) {
        let rest = self.0.exp_eof().unwrap();
        let status = self.0.process_mut().wait().unwrap();
        assert!(
            matches!(status, WaitStatus::Exited(_, exited) if exited == code),
            "{status:?}:\n{rest}"
        );
    }
}

fn walk(repo: &Sandbox) -> Screen {
    Screen::open(repo, &format!("exec git-fix walk ../report.json --test '{NO_BAD}'"))
}

fn fates(repo: &Sandbox) -> Vec<String> {
    repo.fix(&["list", "--json"]).fates()
}

#[test]
fn a_finding_is_shown_with_its_code_and_its_diff() {
    let repo = three_fixes();
    walk(&repo)
        .sees("high: Replace one")
        .sees("1 | one")
        .sees("^^^")
        .sees("+ONE")
        .answer("(1/3)", "q")
        .exits(0);
}

#[test]
fn a_question_mark_explains_the_answers_and_asks_again() {
    let repo = three_fixes();
    walk(&repo)
        .answer("(1/3) Fix this [y,e,s,d,n,a,x,q,?]?", "?")
        .sees("a - fix this and all later")
        .answer("(1/3)", "q")
        .exits(0);
}

#[test]
fn each_finding_is_fixed_skipped_or_deferred() {
    let repo = three_fixes();
    walk(&repo).answer("(1/3)", "y").answer("(2/3)", "s").answer("(3/3)", "defer").exits(0);
    assert_eq!(fates(&repo), ["fixed", "skipped", "user"]);
    assert_eq!(repo.commits(), 2);
}

#[test]
fn a_regression_is_shown_and_the_user_may_stop() {
    let repo = three_fixes();
    walk(&repo).answer("(1/3)", "a").sees("regression").answer("Go on", "n").exits(0);
    assert_eq!(fates(&repo), ["fixed", "regression", "pending"]);
}

#[test]
fn the_user_may_go_on_after_a_regression() {
    let repo = three_fixes();
    walk(&repo).answer("(1/3)", "a").answer("Go on", "n").exits(0);
    walk(&repo).answer("(1/2)", "y").answer("Go on", "y").answer("(2/2)", "y").exits(0);
    assert_eq!(repo.sh("cat a.txt b.txt"), "ONE\ntwo\nTHREE");
}

/// `three_fixes`, with a staged edit and an untracked file.
fn with_work() -> Sandbox {
    let repo = three_fixes();
    repo.sh("echo wip >>b.txt; git add b.txt; echo more >new.txt");
    repo
}

#[test]
fn a_whole_rule_is_skipped_and_not_asked_about_again() {
    let repo = three_fixes();
    walk(&repo).answer("(1/3)", "x").answer("(3/3)", "q").exits(0);
    assert_eq!(fates(&repo), ["skipped", "skipped", "pending"]);
    walk(&repo).answer("(1/1)", "q").exits(0);
}

#[test]
fn quitting_puts_work_back() {
    let repo = with_work();
    let before = repo.state();
    walk(&repo).answer("(1/3)", "q").exits(0);
    assert_eq!(repo.state(), before);
}

#[test]
fn an_interrupt_at_the_prompt_puts_work_back() {
    let repo = with_work();
    let before = repo.state();
    let mut screen = walk(&repo).sees("(1/3)");
    screen.0.send_control('c').unwrap();
    screen.exits(130);
    assert_eq!(repo.state(), before);
}

#[test]
fn the_editor_opens_at_the_line_and_the_edit_is_tested_and_committed() {
    let repo = Sandbox::with(&[("a.txt", "one\ntwo\n")]);
    repo.report(&[["a.txt", "R", "one", "1\n1"], ["a.txt", "R", "two", "2"]]);
    repo.script("../editor", "echo \"$1\" >../line; echo mine >>\"$2\"");
    repo.sh("git config core.editor ../editor");
    walk(&repo).answer("(1/2)", "y").answer("(2/2)", "e").exits(0);
    assert_eq!(
        repo.sh("cat ../line; git show HEAD:a.txt; git status --porcelain"),
        "+3\n1\n1\ntwo\nmine"
    );
}

#[test]
fn each_of_several_suggestions_is_offered() {
    let repo = Sandbox::with(&[("a.js", "a = b\n")]);
    let choice = |text| serde_json::json!({"desc": format!("Use {text}."), "fix": {"range": [2, 3], "text": text}});
    let message = serde_json::json!({"ruleId": "r", "severity": 2, "message": "Which?", "line": 1, "suggestions": [choice("=="), choice("===")]});
    repo.report_of(&[serde_json::json!({"filePath": "a.js", "messages": [message]})]);
    let screen = walk(&repo).sees("suggestion 1 Use ==.").sees("+a == b").sees("suggestion 2");
    screen.answer("Fix this [1,2,e,", "2").exits(0);
    assert_eq!(repo.sh("git show HEAD:a.js"), "a === b");
    assert!(!repo.sh("git log -1 --format=%B").contains("se ==."));
}

#[test]
fn a_piped_report_still_prompts_on_the_terminal() {
    let repo = three_fixes();
    Screen::open(&repo, "cat ../report.json | git-fix walk - --no-test --limit 1")
        .answer("(1/1)", "y")
        .exits(0);
    assert_eq!(repo.commits(), 2);
}

#[test]
fn skipping_a_critical_finding_asks_for_the_reason() {
    let repo = three_fixes();
    critical(&repo);
    let screen = Screen::open(&repo, "exec git-fix walk ../critical.sarif --no-test")
        .answer("(1/1)", "s")
        .sees("accepted risk");
    let screen = screen.answer("Which is it", "c").answer("(1/1)", "s").answer("Which is it", "m");
    screen.answer("own words", "the proxy filters it").exits(0);
    assert_eq!(
        repo.fix(&["list", "--json"]).json()["findings"][0]["note"],
        "mitigated elsewhere: the proxy filters it"
    );
}
