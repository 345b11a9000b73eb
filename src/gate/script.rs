//! A gate of several lines, made to say how each line ended.
//!
//! A shell gives only the status of its last command. `set -e` overlooks `! a` and `a && b`, and after
//! a suite with a known failure it would never reach the next line. So every line runs, in one shell,
//! and notes its status. Inside a loop or an `if`, the first failure ends the gate.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::ops::Range;
use std::path::Path;

use crate::error::Result;
use crate::process::Exec;
use crate::{store, text};

/// Holds the number of the last line that ended, so that each line's results get a file of their own.
pub(super) const LAST_LINE: &str = "GIT_FIX_LAST_LINE";

/// The lines of each whole command, counted from 0. Empty for a gate of one line.
#[derive(Debug, Clone, Default)]
pub(super) struct Commands(Vec<Range<usize>>);

/// The shell is asked, since only it knows its grammar. A lone `;` is an error unless a here-document
/// or a backslash takes it in.
fn is_whole(lines: &str) -> Result<bool> {
    let parses = |text: &str| {
        Exec::new("sh").arg("-n").input(text).output().map(|output| output.succeeded())
    };
    Ok(parses(&format!("{lines}\n"))? && !parses(&format!("{lines}\n;\n"))?)
}

fn is_blank(line: &str) -> bool {
    line.trim_start().chars().next().is_none_or(|first| first == '#')
}

impl Commands {
    pub fn of(script: &str) -> Result<Self> {
        let lines: Vec<_> = script.lines().collect();
        let (mut commands, mut start) = (Vec::new(), 0);
        if lines.iter().filter(|line| !is_blank(line)).count() < 2 {
            return Ok(Self::default());
        }
        for end in 1..=lines.len() {
            if is_blank(lines[start]) {
                start = end;
            } else if is_whole(&lines[start..end].join("\n"))? {
                commands.push(std::mem::replace(&mut start, end)..end);
            }
        }
        Ok(Self(commands))
    }

    /// `script` has the lines that these were found in. It will note their statuses in `file`.
    pub fn noting(&self, script: &str, file: &Path) -> String {
        if self.0.is_empty() {
            return script.to_owned();
        }
        let file = text::shell_word(&file.to_string_lossy());
        // All on the user's own lines or after them, and `$?` is passed on.
        let mut out = format!(
            r#"git_fix_ended() {{ echo "$1 $2" >>{file}; export {LAST_LINE}="$1"; [ -z "$3" ] || set +e; return "$2"; }}; "#
        );
        let (lines, mut done): (Vec<_>, _) = (script.lines().collect(), 0);
        for Range { start, end } in self.0.iter().cloned() {
            let own = lines.get(start..end).unwrap_or_default();
            let is_compound = own.iter().rev().skip(1).any(|line| !line.ends_with('\\'));
            let (before, after) = if is_compound {
                (
                    "case $- in *e*) git_fix_lax= ;; *) git_fix_lax=1 ;; esac; set -e; ",
                    "$git_fix_lax",
                )
            } else {
                ("", "")
            };
            let _ =
                writeln!(out, "{before}{}\ngit_fix_ended {} $? {after}", own.join("\n"), start + 1);
            done = end;
        }
        // What is left is blank, or has a syntax error for the shell to report.
        out + &lines.get(done..).unwrap_or_default().join("\n")
    }
}

/// The status of each line that ended, by its number. The file is removed.
pub(super) fn statuses(file: &Path) -> Result<BTreeMap<usize, i32>> {
    let noted = store::read(file)?.unwrap_or_default();
    store::remove(file)?;
    let status = |line: &str| {
        let (number, status) = line.split_once(' ')?;
        number.parse().ok().zip(status.parse().ok())
    };
    Ok(text::decode(&noted).lines().filter_map(status).collect())
}
