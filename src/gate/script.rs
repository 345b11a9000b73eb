//! A gate of several lines, made to say which of them fail.
//!
//! A shell gives only the status of its last command. `set -e` overlooks `! a` and `a && b`, and after
//! a suite with a known failure it would never reach the next line. So every line runs, in one shell,
//! and a note of its status follows each that ends a command. The shell is asked which those are,
//! since only it knows its grammar.

use std::collections::BTreeMap;
use std::path::Path;

use crate::error::Result;
use crate::process::Exec;
use crate::{store, text};

const MAX_NOTE_BYTES: u64 = 1024 * 1024;

/// The lines that are checked, counted from 1. There are none in a gate of one line.
#[derive(Debug, Clone, Default)]
pub(super) struct CheckedLines(Vec<usize>);

/// For each line that failed, by its number, its status each time.
pub(super) type FailedLines = BTreeMap<usize, Vec<i32>>;

fn parses(parts: &[&str]) -> Result<bool> {
    Ok(Exec::new("sh").arg("-n").input(parts.concat() + "\n").output()?.succeeded())
}

fn is_blank(line: &str) -> bool {
    line.trim_start().chars().next().is_none_or(|first| first == '#')
}

/// Whether a command ends between these two parts of a script. A lone `;` is an error unless a quote,
/// a here-document or a backslash takes it in, and `&&` can follow only a command.
fn ends_command(above: &str, below: &str) -> Result<bool> {
    if parses(&[above])? {
        return Ok(!parses(&[above, "\n;"])?);
    }
    let code = text::pattern(r#"[ \t]#[^'"\n]*$"#).replace(above, "");
    let code = code.trim_end().strip_suffix(';').unwrap_or(&code);
    Ok(!parses(&[above, "\n;\n", below])? && parses(&[code, " && :\n", below])?)
}

impl CheckedLines {
    pub fn of(script: &str) -> Result<Self> {
        let lines: Vec<_> = script.lines().collect();
        let code = Vec::from_iter((0..lines.len()).filter(|&at| !is_blank(lines[at])));
        // The status is that of a condition or a function, or the script looks at it itself.
        let takes_status = text::pattern(r"^\s*(then\b|do\b|\}|\w+=\$\?|(\[|test|if|case) .*\$\?)");
        let mut checked = Vec::new();
        for (place, &at) in code.iter().enumerate().filter(|_| code.len() > 1) {
            let is_taken =
                code.get(place + 1).is_some_and(|&next| takes_status.is_match(lines[next]));
            if !is_taken && ends_command(&lines[..=at].join("\n"), &lines[at + 1..].join("\n"))? {
                checked.push(at + 1);
            }
        }
        Ok(Self(checked))
    }

    /// `script` has the lines that these were found in. It will note their failures in `file`, and
    /// pass each status on.
    pub fn noting(&self, script: &str, file: &Path) -> String {
        if self.0.is_empty() {
            return script.to_owned();
        }
        let file = text::shell_word(&file.to_string_lossy());
        let note = format!(
            r#"git_fix_ended() {{ [ "$2" = 0 ] || echo "$1 $2" >>{file}; return "$2"; }}; "#
        );
        (1..).zip(script.lines()).fold(note, |out, (number, line)| {
            // Not last in a list, so that the gate's own `set -e` takes no notice of it.
            let check =
                self.0.contains(&number).then(|| format!("git_fix_ended {number} $? && :\n"));
            out + line + "\n" + &check.unwrap_or_default()
        })
    }
}

/// The file is removed.
pub(super) fn failed_lines(file: &Path) -> Result<FailedLines> {
    let noted = store::read_up_to(file, MAX_NOTE_BYTES)?.unwrap_or_default();
    store::remove(file)?;
    let mut failed = FailedLines::new();
    for (number, status) in text::decode(&noted).lines().filter_map(|line| line.split_once(' ')) {
        if let (Ok(number), Ok(status)) = (number.parse(), status.parse()) {
            failed.entry(number).or_default().push(status);
        }
    }
    Ok(failed)
}
