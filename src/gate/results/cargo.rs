//! The ordinary output of `cargo test`.

use super::{Outcome, Results};

#[derive(Default)]
pub(super) struct Reader {
    binary: String,
    part: Part,
    /// A test whose own output came between its name and its result.
    unfinished: Option<String>,
}

#[derive(Default, PartialEq)]
enum Part {
    #[default]
    Outside,
    Results,
    /// What tests printed, which may look like results.
    Captured,
}

impl Reader {
    /// Says whether the line is part of a test binary's output.
    pub fn line(&mut self, line: &str, results: &mut Results) -> bool {
        let header = line.trim_start();
        if line.starts_with("test result: ") {
            self.part = Part::Outside;
        } else if self.part == Part::Captured {
        } else if let Some(running) =
            header.strip_prefix("Running ").filter(|rest| rest.ends_with(')'))
        {
            let file = running.trim_end_matches(')').rsplit(['/', '(']).next().unwrap_or_default();
            // The hash at the end changes with the build's settings.
            file.rsplit_once('-').map_or(file, |(name, _)| name).clone_into(&mut self.binary);
        } else if let Some(name) = header.strip_prefix("Doc-tests ") {
            name.clone_into(&mut self.binary);
        } else if line.starts_with("running ")
            && (line.ends_with(" tests") || line.ends_with(" test"))
        {
            self.part = Part::Results;
        } else if self.part == Part::Results {
            self.result(line, results);
        }
        self.part != Part::Outside
    }

    fn result(&mut self, line: &str, results: &mut Results) {
        if matches!(line, "failures:" | "successes:") {
            self.part = Part::Captured;
        }
        let word = match line.strip_prefix("test ").and_then(|rest| rest.split_once(" ...")) {
            Some((name, word)) => {
                self.unfinished = Some(self.identity(name));
                word.trim()
            }
            None => line,
        };
        let outcome = match word.split([',', ' ']).next() {
            Some("ok") => Outcome::Passed,
            Some("FAILED") => Outcome::Failed,
            Some("ignored") => Outcome::Skipped,
            _ => return,
        };
        if let Some(name) = self.unfinished.take() {
            results.add(name, outcome);
        }
    }

    /// A doctest's name holds its line, which moves with every fix above it.
    fn identity(&self, name: &str) -> String {
        let name = name.trim_end().trim_end_matches(" - should panic");
        let name = name.split_once(" (line ").map_or(name, |(name, _)| name);
        if self.binary.is_empty() { name.to_owned() } else { format!("{}: {name}", self.binary) }
    }
}
