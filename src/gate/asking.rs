//! A gate's command, with its test runners asked for per-test results.
//!
//! A runner is found by its name, behind a launcher such as `uv run` or `npx`, or in a package's
//! script. One that is hidden in a Makefile or a shell script can be reached only by a variable.
//! No line is added to the command.

use std::path::{Path, PathBuf};

use super::runners::{Call, Request};
use super::selection::Selection;
use super::words::{self, Command, Word};
use crate::{store, text};

const KEYWORDS: [&str; 6] = ["if", "then", "do", "else", "!", "{"];
/// Programs that run the rest of their arguments here, with our files and variables, and their words
/// for that.
const LAUNCHERS: &str = "env exec time timeout nice xvfb-run cross-env npx pnpx bunx npm pnpm yarn \
    bun nyc c8 node tsx uv uvx poetry pdm pipenv hatch coverage python run dlx x";
const MAX_MANIFEST_BYTES: u64 = 1024 * 1024;
/// Scripts may run each other in a circle.
const MOST_NESTED_SCRIPTS: usize = 4;

#[derive(Default)]
pub(super) struct Asking {
    pub line: String,
    /// Where runners write results because the command itself tells them to.
    pub own_files: Vec<PathBuf>,
    /// A command follows a runner after `&&` or under `set -e`, and does not run while a test fails.
    pub stops_at_failure: bool,
    pub names_runner: bool,
}

/// `line` runs in `dir`, and its runners are to put their files in the folder `results`.
pub(super) fn asking(line: &str, dir: &Path, results: &Path, selection: &Selection) -> Asking {
    let (mut asking, mut edits) = (Asking::default(), Vec::new());
    let commands = commands_in(line, dir);
    let (count, mut exits_on_failure) = (commands.len(), false);
    for (number, (mut command, dir)) in commands.into_iter().enumerate() {
        exits_on_failure |= matches!(&command.words[..], [set, flags, ..]
            if set.text == "set" && flags.text.starts_with('-') && flags.text.contains('e'));
        command.is_before_and |= exits_on_failure && number + 1 < count;
        let file = results.join(number.to_string());
        let Some(request) = request_for(&command, &dir, (&file, selection), 0) else { continue };
        let first = command.words.iter().find(|word| !KEYWORDS.contains(&word.text.as_str()));
        let Some((first, last)) = first.zip(command.words.last()) else { continue };
        let variables = request.variables.iter().map(|it| [it, " "].concat()).collect();
        let flags = request.flags.iter().map(|it| [" ", &text::shell_word(it)].concat());
        let (flags, end) = (flags.collect::<String>(), request.before.unwrap_or(last.at.end));
        edits.push((first.at.start..first.at.start, variables));
        edits.extend(request.dropped.into_iter().map(|flag| (flag, String::new())));
        edits.push((end..end, if request.before.is_some() { flags + " " } else { flags }));
        asking.own_files.extend(request.own_file.map(|file| dir.join(file)));
        asking.names_runner |= request.is_for_runner;
        asking.stops_at_failure |= request.stops_at_failure;
    }
    edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
    asking.line = line.to_owned();
    edits.into_iter().for_each(|(range, text)| asking.line.replace_range(range, &text));
    asking
}

/// Each with the folder that it runs in.
fn commands_in(line: &str, dir: &Path) -> Vec<(Command, PathBuf)> {
    // The folder of each subshell that is open.
    let mut dirs = vec![dir.to_owned()];
    let placed = |command: Command| {
        dirs.truncate(command.subshells.start + 1);
        let mut dir = dirs.last().cloned().unwrap_or_default();
        dirs.resize(command.subshells.end, dir.clone());
        if let [cd, to] = &command.words[..]
            && cd.text == "cd"
        {
            dir.push(&to.text);
        }
        dirs.push(dir.clone());
        (command, dir)
    };
    words::commands(line).into_iter().map(placed).collect()
}

/// Without its folder or version, as `python` for `.venv/bin/python3.12`.
fn program(word: &Word) -> &str {
    let name = word.text.rsplit('/').next().unwrap_or_default().trim_start_matches('_');
    let name = name.split('@').next().unwrap_or(name);
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "python" => "python",
        _ if word.text.contains("node_modules/") => name.split('.').next().unwrap_or(name),
        _ => name,
    }
}

/// `file` is this command's own name for its results.
fn request_for(
    command: &Command,
    dir: &Path,
    (file, selection): (&Path, &Selection),
    depth: usize,
) -> Option<Request> {
    if command.words.iter().any(|word| word.text.contains("GIT_FIX_RESULTS")) {
        return None;
    }
    let mut may_be_value = false;
    for (at, word) in command.words.iter().enumerate() {
        let (name, args) = (program(word), &command.words[at + 1..]);
        let call = Call { args, file, keeps_output: command.is_redirected };
        if let Some(mut request) = call.of_runner(name) {
            selection.narrow(name, &call, dir, &mut request);
            (request.is_for_runner, request.stops_at_failure) = (true, command.is_before_and);
            return Some(request);
        }
        if let Some(request) = call
            .of_task(name, dir)
            .or_else(|| of_script((&call, selection), name, command, dir, depth))
        {
            return Some(request);
        }
        let is_setting = word.text.contains('=')
            || word.text.starts_with(|c: char| c == '-' || c.is_ascii_digit());
        if !(is_setting
            || may_be_value
            || LAUNCHERS.split(' ').chain(KEYWORDS).any(|it| it == name))
        {
            return None;
        }
        may_be_value = word.text.starts_with('-') && !word.text.contains('=');
    }
    None
}

/// A package manager hands further arguments to the last command of a script.
fn of_script(
    (call, selection): (&Call<'_>, &Selection),
    manager: &str,
    outer: &Command,
    dir: &Path,
    depth: usize,
) -> Option<Request> {
    if !matches!(manager, "npm" | "pnpm" | "yarn" | "bun") || depth >= MOST_NESTED_SCRIPTS {
        return None;
    }
    let is_lead = |word: &&Word| matches!(&*word.text, "run" | "run-script" | "-s" | "--silent");
    let elsewhere = call.value(&["--prefix", "-C", "--dir", "--cwd"]).unwrap_or_default();
    let dir = &dir.join(elsewhere.0);
    let args = call.args.iter().filter(|word| !elsewhere.1.contains(&word.at.start));
    let mut rest = args.skip_while(is_lead).map(|word| word.text.as_str());
    let name = rest.next().map(|name| if name == "t" { "test" } else { name })?;
    let manifest = store::read_up_to(&dir.join("package.json"), MAX_MANIFEST_BYTES).ok()??;
    let package: serde_json::Value = serde_json::from_str(&text::decode(&manifest)).ok()?;
    let passed_on = rest.filter(|word| *word != "--").map(text::shell_word);
    let script = [package["scripts"][name].as_str()?.to_owned()].into_iter().chain(passed_on);

    let mut request = Request::default();
    for (mut command, dir) in commands_in(&Vec::from_iter(script).join(" "), dir) {
        command.is_redirected |= outer.is_redirected;
        command.is_before_and |= outer.is_before_and;
        let own =
            request_for(&command, &dir, (call.file, selection), depth + 1).unwrap_or_default();
        request.variables.extend(own.variables);
        request.is_for_runner |= own.is_for_runner;
        request.stops_at_failure |= own.stops_at_failure;
        request.flags = if own.before.is_none() { own.flags } else { Vec::new() };
    }
    if manager == "npm" && !request.flags.is_empty() && !call.has(&["--"]) {
        request.flags.insert(0, "--".into());
    }
    Some(request)
}
