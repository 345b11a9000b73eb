//! The Test Anything Protocol, with subtests indented before their parent.

use super::{Outcome, Results};

#[derive(Default)]
pub(super) struct Reader {
    /// Each with the indentation of its outermost parent so far.
    tests: Vec<(usize, String, Outcome)>,
    /// The indentation of an open YAML block, whose free text may look like results.
    block: Option<usize>,
    after_result: bool,
    /// A version line, a plan or a numbered result. Without one, "ok" is just a word.
    is_tap: bool,
}

impl Reader {
    pub fn line(&mut self, line: &str) {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        if let Some(open) = self.block {
            if text.is_empty() || indent > open || (indent == open && text != "...") {
                return;
            }
            self.block = None;
        }
        if std::mem::take(&mut self.after_result) && text == "---" && indent > 0 {
            self.block = Some(indent);
        }
        let is_plan = text
            .strip_prefix("1..")
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        self.is_tap |= is_plan || text.starts_with("TAP version");
        let (outcome, rest) = match text.strip_prefix("not ") {
            Some(rest) => (Outcome::Failed, rest),
            None => (Outcome::Passed, text),
        };
        // `go test` prints "ok", two spaces and a tab before each package.
        let is_result =
            |rest: &&str| rest.is_empty() || (rest.starts_with(' ') && !rest.starts_with("  \t"));
        let Some(rest) = rest.strip_prefix("ok").filter(is_result).map(str::trim_start) else {
            return;
        };
        let unnumbered = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        self.is_tap |=
            unnumbered.len() < rest.len() && (unnumbered.is_empty() || unnumbered.starts_with(' '));
        // After a `#` come directives and timings.
        let (name, directive) = unnumbered.split_once(" #").unwrap_or((unnumbered, ""));
        let directive = directive.trim_start().to_lowercase();
        let outcome = if directive.starts_with("skip") || directive.starts_with("todo") {
            Outcome::Skipped
        } else {
            outcome
        };
        let name = name.trim_start().trim_start_matches("- ").trim().replace(r"\#", "#");
        let name = if name.is_empty() {
            format!("test {}", &rest[..rest.len() - unnumbered.len()])
        } else {
            name
        };
        for (depth, child, _) in
            self.tests.iter_mut().rev().take_while(|(depth, ..)| *depth > indent)
        {
            (*depth, *child) = (indent, format!("{name} > {child}"));
        }
        self.tests.push((indent, name, outcome));
        self.after_result = true;
    }

    pub fn finish(self, results: &mut Results) {
        for (_, name, outcome) in self.tests.into_iter().filter(|_| self.is_tap) {
            results.add(name, outcome);
        }
    }
}
