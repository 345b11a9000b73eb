//! Whether make, which stops at the first failure, had more to run.

use std::path::Path;

use crate::{store, text};

const MAX_MAKEFILE_BYTES: u64 = 1024 * 1024;

/// From the line with which make ends its `output`, if there is one. It ran in `dir`, for `command`.
pub(super) fn had_more_to_run(command: &str, dir: &Path, output: &str) -> Option<bool> {
    let failure = text::pattern(r"(?m)^g?make: \*\*\* \[([^:\n]+):([0-9]+): ([^\]\n]+)\]");
    let [file, line, target] = failure.captures_iter(output).last()?.extract().1;
    let makefile = store::read_up_to(&dir.join(file), MAX_MAKEFILE_BYTES).ok()??;
    let makefile = text::decode(&makefile).replace("\\\n\t", "\\\n ");
    let mut lines = makefile.lines().skip(line.parse::<usize>().ok()?.checked_sub(1)?);
    let is_chained = text::pattern("(test|mocha).*&&").is_match(lines.next()?);
    let mut recipe = lines.take_while(|it| it.is_empty() || it.starts_with(['\t', ' ', '#']));
    let is_last_goal =
        text::command_words(command).filter(|word| !word.is_empty()).last() == Some(target);
    Some(is_chained || !is_last_goal || recipe.any(|line| line.starts_with('\t')))
}
