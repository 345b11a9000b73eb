//! The Test Anything Protocol, as node, vitest, tape and mocha write it.
//!
//! Subtests are indented. node prints them before their parent, and vitest after it, between braces.
//! tape has no subtests: it prints a test's name as a comment, and then a result for each assertion.

use super::{Case, Outcome, add_detail};
use crate::text;

#[derive(Default)]
pub(super) struct Reader {
    /// Each with the indentation of its outermost parent so far.
    tests: Vec<(usize, Case)>,
    /// The parents whose braces are open, by their places in `tests`.
    open: Vec<usize>,
    heading: Option<String>,
    state: State,
    /// A version line or a plan.
    is_announced: bool,
    /// Without that or a result with the number 1, "ok" is just a word.
    is_numbered: bool,
    /// That of the last result that was not indented.
    last_number: u64,
}

/// Free text after a result may look like results. Each has the indentation of that text.
#[derive(Default, Clone, Copy)]
enum State {
    #[default]
    Results,
    AfterResult(usize, Outcome),
    Yaml(usize),
    /// mocha's message and stack, which have no marks around them.
    Message(usize),
}

struct ResultLine<'a> {
    outcome: Outcome,
    number: &'a str,
    name: String,
    has_dash: bool,
    opens_braces: bool,
}

fn parse(text: &str) -> Option<ResultLine<'_>> {
    let (outcome, rest) =
        text.strip_prefix("not ").map_or((Outcome::Passed, text), |rest| (Outcome::Failed, rest));
    // `go test` prints "ok", two spaces and a tab before each package.
    let is_result =
        |rest: &&str| rest.is_empty() || (rest.starts_with(' ') && !rest.starts_with("  \t"));
    let rest = rest.strip_prefix("ok").filter(is_result)?.trim_start();
    let first = rest.split(' ').next().unwrap_or(rest);
    let number = if first.bytes().all(|byte| byte.is_ascii_digit()) { first } else { "" };
    // After a `#` come directives and timings.
    let (name, directive) =
        rest[number.len()..].split_once(" #").unwrap_or((&rest[number.len()..], ""));
    let is_left_out =
        ["skip", "todo"].iter().any(|word| directive.trim_start().to_lowercase().starts_with(word));
    let name = name.trim();
    Some(ResultLine {
        outcome: if is_left_out { Outcome::Skipped } else { outcome },
        number,
        name: name.trim_start_matches("- ").trim_end_matches(" {").replace(r"\#", "#"),
        has_dash: name.starts_with("- "),
        opens_braces: text.ends_with(" {"),
    })
}

impl Reader {
    pub fn len(&self) -> usize {
        self.tests.len()
    }

    pub fn line(&mut self, line: &str) {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        if self.is_free_text(text, indent) {
            if let Some((_, case)) =
                self.tests.last_mut().filter(|it| it.1.outcome == Outcome::Failed)
            {
                add_detail(&mut case.detail, line);
            }
            return;
        }
        let is_plan = text
            .strip_prefix("1..")
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        self.is_announced |= is_plan || text.starts_with("TAP version");
        if let Some(result) = parse(text) {
            self.add(result, indent);
        } else if let Some(comment) = line.strip_prefix("# ") {
            self.heading = Some(text::shorten(comment, 200));
        } else if text.starts_with("Bail out!") {
            self.tests.push((0, Case::group("Bail out!", Outcome::Failed)));
        } else if text == "}" {
            self.close_braces(indent);
        } else if is_plan && indent == 0 {
            self.heading = None;
            // After a crash in the last test, only this is missing.
            let is_last = std::mem::take(&mut self.last_number) > 0;
            self.tests.extend(is_last.then(|| (0, Case::group("to its end", Outcome::Passed))));
        } else if let Some(result) = self.after_other_output(text) {
            self.add(result, 0);
        }
    }

    /// The next result, where a test has printed something without ending its line.
    fn after_other_output<'a>(&self, text: &'a str) -> Option<ResultLine<'a>> {
        let is_due = (self.is_announced || self.is_numbered) && !text.starts_with('#');
        let next = is_due.then(|| format!("ok {} ", self.last_number.saturating_add(1)))?;
        let before = &text[..text.find(&next)?];
        parse(&text[before.strip_suffix("not ").unwrap_or(before).len()..])
    }

    fn is_free_text(&mut self, text: &str, indent: usize) -> bool {
        self.state = match self.state {
            State::AfterResult(depth, _) if text == "---" && indent >= depth.max(1) => {
                State::Yaml(indent)
            }
            State::AfterResult(depth, Outcome::Failed) if indent == depth + 2 => {
                State::Message(indent)
            }
            State::Yaml(depth) if indent == depth && text == "..." => State::Results,
            state @ (State::Yaml(depth) | State::Message(depth))
                if text.is_empty() || indent >= depth =>
            {
                state
            }
            _ => State::Results,
        };
        !matches!(self.state, State::Results)
    }

    fn add(&mut self, result: ResultLine<'_>, indent: usize) {
        self.is_numbered |= result.number == "1";
        if indent == 0 {
            self.last_number = result.number.parse().unwrap_or_default();
        }
        self.state = State::AfterResult(indent, result.outcome);
        self.open.retain(|&parent| self.tests[parent].0 < indent);
        let mut name =
            if result.name.is_empty() { format!("test {}", result.number) } else { result.name };
        if let Some(heading) = self.heading.as_ref().filter(|_| !result.has_dash && indent == 0) {
            name = format!("{heading} > {name}");
        }
        let mut case = Case::test(&name, result.outcome);
        let children = self.tests.iter_mut().rev().take_while(|(depth, _)| *depth > indent);
        for (depth, child) in children {
            (*depth, child.name) = (indent, format!("{} > {}", case.name, child.name));
            case.is_group = true;
        }
        self.open.extend(result.opens_braces.then_some(self.tests.len()));
        self.tests.push((indent, case));
    }

    fn close_braces(&mut self, indent: usize) {
        let Some(parent) = self.open.pop_if(|parent| self.tests[*parent].0 == indent) else {
            return;
        };
        let Some(((_, parent), children)) = self.tests[parent..].split_first_mut() else { return };
        parent.is_group = true;
        for (depth, child) in children {
            (*depth, child.name) = (indent, format!("{} > {}", parent.name, child.name));
        }
    }

    /// Where a runner has written a file of results, a stray "ok 200" is only a test's output.
    pub fn finish(mut self, cases: &mut Vec<Case>) {
        while let Some(&parent) = self.open.last() {
            self.close_braces(self.tests[parent].0);
        }
        if self.is_announced || (self.is_numbered && cases.is_empty()) {
            cases.extend(self.tests.into_iter().map(|(_, case)| case));
        }
    }
}
