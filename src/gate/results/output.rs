//! Reading results from a command's output as it comes, so that none is lost where the log is cut.

use std::sync::LazyLock;

use regex::RegexSet;

use super::{Case, Found, Outcome, cargo, go, tap, unittest};

/// A longer line is read in pieces.
const MAX_LINE_BYTES: usize = 64 * 1024;
/// A gate may print results without end.
const MOST_RESULTS: usize = 1_000_000;
const MOST_BYTES_OF_RESULTS: usize = 200_000_000;

#[derive(Default)]
pub(in crate::gate) struct OutputReader {
    line: Vec<u8>,
    /// The length of all the lines of which something was kept.
    kept_bytes: usize,
    found: Found,
    cargo: cargo::Reader,
    go: go::Reader,
    tap: tap::Reader,
    unittest: unittest::Reader,
}

impl OutputReader {
    pub fn feed(&mut self, bytes: &[u8]) {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend(part);
            if part.ends_with(b"\n") || self.line.len() > MAX_LINE_BYTES {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        let line = anstream::adapter::strip_str(&String::from_utf8_lossy(&self.line)).to_string();
        self.line.clear();
        let kept = self.len();
        if kept >= MOST_RESULTS || self.kept_bytes >= MOST_BYTES_OF_RESULTS {
            return;
        }
        let (line, cases) = (line.trim_end(), &mut self.found.cases);
        let event = go::Event::parse(line);
        let printed = event.as_ref().map_or(line, go::Event::printed);
        self.go.line(event.as_ref(), printed, cases);
        if event.is_none() && !self.cargo.line(line, cases) {
            self.tap.line(line);
            self.unittest.line(line, cases);
        }
        cases.extend(unhandled_errors(line));
        note_summary(printed, &mut self.found);
        self.kept_bytes += line.len() * usize::from(self.len() > kept);
    }

    fn len(&self) -> usize {
        self.found.cases.len()
            + self.cargo.len()
            + self.go.len()
            + self.tap.len()
            + self.unittest.len()
    }

    /// `found` holds what the runners wrote to files.
    pub(super) fn finish(mut self, found: &mut Found) {
        self.end_line();
        self.cargo.end_binary(None, &mut self.found.cases);
        self.tap.finish(&mut found.cases);
        found.cases.append(&mut self.found.cases);
        found.said_none |= self.found.said_none;
        found.said_some |= self.found.said_some;
        found.stopped_early = self.found.stopped_early;
    }
}

/// vitest fails a run for these, and leaves them out of its results.
fn unhandled_errors(line: &str) -> impl Iterator<Item = Case> {
    let count =
        line.strip_prefix("Vitest caught ").and_then(|it| it.split(' ').next()?.parse().ok());
    (0..count.unwrap_or(0u8))
        .map(|_| Case::group("the run, with an unhandled error", Outcome::Failed))
}

/// A runner's own last words, which it says with per-test results or without.
fn note_summary(line: &str, found: &mut Found) {
    static SUMMARIES: LazyLock<RegexSet> = LazyLock::new(|| {
        let none = r"^[= ]*no tests ran|\[no tests to run\]$|^No test(s| files) found|^ *0 passing|^Ran 0 tests|^1\.\.0\b|^test result: .* [1-9][0-9]* filtered out";
        let some = r"[1-9][0-9]* pass(ed|ing)|^Ran [1-9]|^ok  \t[^\[]*$";
        let stopped = r"^!+ .*stopping after [0-9]+ failure|^error: test failed, to rerun pass";
        // cargo's words after `--no-fail-fast`.
        let went_on = r"^error: [0-9]+ targets? failed";
        RegexSet::new([none, some, stopped, went_on]).expect("valid patterns")
    });
    if SUMMARIES.is_match(line) {
        let said = SUMMARIES.matches(line);
        found.said_none |= said.matched(0);
        found.said_some |= said.matched(1);
        found.stopped_early = (found.stopped_early || said.matched(2)) && !said.matched(3);
    }
}
