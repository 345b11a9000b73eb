//! A Go module's tools.

use super::{Folder, Formatter, Guess, Language, LinterGuess};

const LINT: &str = "golangci-lint run --fix=false --output.json.path=stdout --show-stats=false \
    --max-issues-per-linter=0 --max-same-issues=0";

pub(super) fn detect(folder: &Folder) -> Option<Language> {
    let from = folder.first_of(&["go.mod"])?;
    let (go, golangci) = (folder.program("go", &[]), folder.program("golangci-lint", &[]));
    let linter = (golangci.as_ref().map(|_| Guess::new("golangci-lint", LINT, from)))
        .or_else(|| go.as_ref().map(|_| Guess::new("vet", "go vet ./...", from)));
    let settings = folder.and_above().find_map(|(_, it)| it.text(&it.file_like(r"^\.golangci\.")?));
    let configured = golangci.filter(|_| settings.is_some_and(|it| it.contains("formatters")));
    let formatter = (configured.map(|program| program + " fmt"))
        .or_else(|| Some(folder.program("gofmt", &[])? + " -w"));
    Some(Language {
        name: "Go",
        linters: Vec::from_iter(linter.map(|guess| LinterGuess {
            guess,
            is_own: true,
            leave_out: None,
        })),
        formatters: formatter.map(Formatter::new).into_iter().collect(),
        build: None,
        test: go.map(|_| Guess::new("go test", "go test -json ./...", from)),
        is_package: true,
        install: "install Go, and golangci-lint for findings that come with fixes",
    })
}
