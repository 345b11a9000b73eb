//! Reading results from a command's output as it comes, so that none is lost where the log is cut.

use std::sync::LazyLock;

use regex::RegexSet;

use super::{Found, cargo, go, tap, unittest};

/// A longer line is read in pieces.
const MAX_LINE_BYTES: usize = 64 * 1024;
/// A gate may print results without end.
const MOST_RESULTS: usize = 1_000_000;

#[derive(Default)]
pub(in crate::gate) struct OutputReader {
    line: Vec<u8>,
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
        let unfinished = self.cargo.len() + self.go.len() + self.tap.len() + self.unittest.len();
        if self.found.cases.len() + unfinished >= MOST_RESULTS {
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
        note_summary(printed, &mut self.found);
    }

    /// `found` holds what the runners wrote to files.
    pub(super) fn finish(mut self, found: &mut Found) {
        self.end_line();
        self.cargo.end_binary(None, &mut self.found.cases);
        self.tap.finish(&mut found.cases);
        found.cases.append(&mut self.found.cases);
        found.said_none |= self.found.said_none;
        found.said_some |= self.found.said_some;
    }
}

/// A runner's own last words, which it says with per-test results or without.
fn note_summary(line: &str, found: &mut Found) {
    static SUMMARIES: LazyLock<RegexSet> = LazyLock::new(|| {
        let none = r"^[= ]*no tests ran|\[no tests to run\]$|^No test(s| files) found|^ *0 passing|^Ran 0 tests|^1\.\.0\b|^test result: .* [1-9][0-9]* filtered out";
        let some = r"[1-9][0-9]* pass(ed|ing)|^Ran [1-9]|^ok  \t[^\[]*$";
        RegexSet::new([none, some]).expect("valid patterns")
    });
    if SUMMARIES.is_match(line) {
        let said = SUMMARIES.matches(line);
        found.said_none |= said.matched(0);
        found.said_some |= said.matched(1);
    }
}
