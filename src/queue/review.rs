//! Running the `review:` command, and finding the report that it made.

use std::path::PathBuf;

use super::input::{Input, REVIEW_PREFIX, WriteBack};
use super::linter::Linter;
use crate::console::Console;
use crate::error::{Error, Result};
use crate::process::os;
use crate::repo::Repo;
use crate::{store, text};

impl Input {
    /// What a reviewing command makes: a new file among the reviews, a file that it names, or its
    /// own output.
    pub fn review(
        repo: &Repo,
        command: &str,
        write_back: WriteBack,
        console: &dyn Console,
    ) -> Result<Self> {
        let reviews = || -> Result<Vec<_>> {
            Ok(store::list(&repo.root.join("reports"))?
                .into_iter()
                .map(|file| (os::signature(&file), file))
                .collect())
        };
        let before = reviews()?;
        let printed =
            Linter { command: command.into(), dir: PathBuf::new() }.run(repo, None, console);
        let is_review = |file: &PathBuf| {
            file.file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(REVIEW_PREFIX.as_bytes()))
        };
        let written = reviews()?
            .into_iter()
            .filter(|found| !before.contains(found))
            .map(|(_, file)| file)
            .rfind(is_review);
        let named = |printed: &Self| {
            Some(repo.root.join(text::last_lines(&text::decode(&printed.bytes), 1).trim()))
                .filter(|file| file.is_file())
        };
        let mut input = match written.or_else(|| named(printed.as_ref().ok()?.as_ref()?)) {
            Some(file) => Self::open(repo, &file, None)?,
            None => printed?.ok_or_else(|| {
                Error::input(
                    "source-failed",
                    format!("the review command `{command}` made no report"),
                )
            })?,
        };
        input.origin.write_back = write_back;
        Ok(input)
    }
}
