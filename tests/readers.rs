//! No input makes a reader panic. This one calls the library, because it tries many thousands.

use std::path::{Path, PathBuf};

use git_fix::finding::{Text, fit, place_all};
use git_fix::report::{self, FORMATS};

const SCRAPS: [&str; 24] = [
    "\n",
    "\r\n",
    "|",
    "`",
    "**",
    "# ",
    "- ",
    "```",
    "~~",
    "é",
    "🎉",
    "—",
    ":",
    "[",
    "]",
    "(",
    "{",
    "\"",
    "0",
    "-1",
    "4294967295",
    "null",
    "\u{feff}",
    "\n---\n",
];

fn reports(dir: &Path, found: &mut Vec<PathBuf>) {
    for path in std::fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            reports(&path, found);
        } else if path.file_stem().is_some_and(|stem| stem == "report")
            || dir.ends_with("reviews/reviews")
            || dir.ends_with("threads")
            || dir.ends_with("fixtures/reports")
        {
            found.push(path);
        }
    }
}

fn mutate(bytes: &mut Vec<u8>, random: &mut fastrand::Rng) {
    let start = random.usize(..=bytes.len());
    let end = (start + random.usize(..12)).min(bytes.len());
    let digit = bytes[start..].iter().position(u8::is_ascii_digit).map(|at| start + at);
    match (random.u8(..8), digit) {
        (0, _) => bytes.truncate(start),
        (1, _) => drop(bytes.drain(start..end)),
        (2..=4, Some(at)) => {
            drop(bytes.splice(
                at..=at,
                ["0", "99", "2147483647", "4294967295"][random.usize(..4)].bytes(),
            ))
        }
        _ => drop(bytes.splice(start..start, SCRAPS[random.usize(..SCRAPS.len())].bytes())),
    }
}

#[test]
fn damaged_reports_are_read_or_refused() {
    let mut files = Vec::new();
    reports(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"), &mut files);
    files.sort();
    let text = Text::new("\u{feff}é = 1\r\n\ttwo 🎉\nthree".into());
    let rounds = std::env::var("GIT_FIX_MUTATIONS").map_or(20, |rounds| rounds.parse().unwrap());
    let (mut random, mut read, mut refused) = (fastrand::Rng::with_seed(5), 0, 0);
    for original in
        files.iter().map(|file| std::fs::read(file).unwrap()).filter(|bytes| bytes.len() < 20_000)
    {
        for _ in 0..rounds {
            let mut bytes = original.clone();
            (0..random.usize(1..8)).for_each(|_| mutate(&mut bytes, &mut random));
            let forced = (random.u8(..5) == 0).then(|| &FORMATS[random.usize(..FORMATS.len())]);
            let Ok(report) = report::read("report", &bytes, forced) else {
                refused += 1;
                continue;
            };
            read += 1;
            for finding in &report.findings {
                let _ = place_all(finding.edits(), &text);
                fit(
                    finding,
                    finding.locations.first().and_then(|at| at.span.as_ref()),
                    &Vec::from_iter(finding.edits()),
                    &text,
                );
            }
        }
    }
    assert!(read > 100 && refused > 100, "{read} read, {refused} refused");
}
