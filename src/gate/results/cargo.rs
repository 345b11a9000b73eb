//! The ordinary output of `cargo test`.
//!
//! What a test or its child prints can come before, inside or after a test's line. So the lines give
//! the names, and the list that ends a binary's output has the last word on which failed.

use std::collections::HashSet;

use super::{Case, Outcome};

#[derive(Default)]
pub(super) struct Reader {
    binary: String,
    part: Part,
    /// This binary's tests, each with what its line seemed to say.
    tests: Vec<(String, Option<Outcome>)>,
    listed_as_failed: HashSet<String>,
}

#[derive(Default, PartialEq)]
enum Part {
    #[default]
    Outside,
    Results,
    /// What tests printed, which may look like results, and then a list of those tests.
    Failures,
    Successes,
}

impl Reader {
    pub fn len(&self) -> usize {
        self.tests.len() + self.listed_as_failed.len()
    }

    /// Says whether the line is part of a test binary's output.
    pub fn line(&mut self, line: &str, cases: &mut Vec<Case>) -> bool {
        let header = line.trim_start();
        if let Some(result) = line.strip_prefix("test result: ") {
            self.end_binary(Some(result.starts_with("ok")), cases);
        } else if !self.tests.is_empty() && line == "failures:" {
            self.part = Part::Failures;
            self.listed_as_failed.clear();
        } else if self.part == Part::Results && line == "successes:" {
            self.part = Part::Successes;
        } else if matches!(self.part, Part::Failures | Part::Successes) {
            let listed = line.strip_prefix("    ").filter(|_| self.part == Part::Failures);
            self.listed_as_failed.extend(listed.map(str::to_owned));
        } else if let Some(target) = line.split_once("test failed, to rerun pass ") {
            // The only sign of a binary that crashes, or that has a harness of its own.
            self.end_binary(None, cases);
            let name = format!("cargo test {}", target.1.trim_matches(['`', '\'']));
            cases.push(Case::group(&name, Outcome::Failed));
        } else if let Some(binary) = binary_in(header) {
            self.end_binary(None, cases);
            binary.clone_into(&mut self.binary);
        } else if line.starts_with("running ")
            && (line.ends_with(" tests") || line.ends_with(" test"))
        {
            self.part = Part::Results;
        } else if self.part == Part::Results {
            self.result(line);
        }
        !self.tests.is_empty()
    }

    fn result(&mut self, line: &str) {
        let started = line.split_once(" ...").and_then(|(head, rest)| {
            Some((head.strip_prefix("test ").or_else(|| Some(head.rsplit_once("test ")?.1))?, rest))
        });
        if let Some((name, _)) = started {
            self.tests.push((name.trim_end().trim_end_matches(" - should panic").into(), None));
        }
        let Some((_, said)) = self.tests.last_mut() else { return };
        *said = match started.map_or(line, |(_, rest)| rest.trim()) {
            rest if started.is_some() && rest.starts_with("ignored") => Some(Outcome::Skipped),
            rest if rest.ends_with("FAILED") && said.is_none() => Some(Outcome::Failed),
            "ok" if *said == Some(Outcome::Failed) => Some(Outcome::Passed),
            rest if rest.ends_with("ok") && said.is_none() => Some(Outcome::Passed),
            _ => *said,
        };
    }

    /// `passed` is the binary's own verdict, if it lived to give one.
    pub fn end_binary(&mut self, passed: Option<bool>, cases: &mut Vec<Case>) {
        // Doctests of one item have one name, and run in any order.
        self.tests.sort_by_cached_key(|(name, _)| without_line(name).1);
        for (name, said) in self.tests.drain(..) {
            let is_listed = [name.as_str(), name.trim_end_matches(" - compile fail")]
                .iter()
                .any(|name| self.listed_as_failed.contains(*name));
            let outcome = match (said, passed) {
                _ if is_listed => Outcome::Failed,
                (Some(Outcome::Skipped), _) => Outcome::Skipped,
                (_, Some(true)) | (None, Some(false)) => Outcome::Passed,
                (said, _) => said.unwrap_or(Outcome::Failed),
            };
            let separator = if self.binary.is_empty() { "" } else { ": " };
            let name = [&self.binary, separator, without_line(&name).0].concat();
            cases.push(Case::test(&name, outcome));
        }
        self.listed_as_failed.clear();
        self.part = Part::Outside;
    }
}

/// The binary that a line of cargo's own announces.
fn binary_in(header: &str) -> Option<&str> {
    let Some(running) = header.strip_prefix("Running ").and_then(|it| it.strip_suffix(')')) else {
        return header.strip_prefix("Doc-tests ");
    };
    // The hash at the end changes with the build's settings.
    Some(running.rsplit_once('/')?.1.rsplit_once('-')?.0)
}

/// A doctest's name holds its line, which moves with every fix above it.
fn without_line(name: &str) -> (&str, Option<u32>) {
    name.split_once(" (line ").map_or((name, None), |(name, line)| {
        (name, line.split(')').next().and_then(|line| line.parse().ok()))
    })
}
