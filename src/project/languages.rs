//! What each language's projects are linted and tested with.

use super::{Folder, Guess, Language, javascript, python};
use crate::text::pattern;

pub(super) const ALL: [fn(&Folder) -> Option<Language>; 4] =
    [rust, python::detect, javascript::detect, go];

fn rust(folder: &Folder) -> Option<Language> {
    let from = "Cargo.toml";
    let all = if pattern(r"(?m)^\[workspace[\].]").is_match(&folder.text(from)?) {
        " --workspace"
    } else {
        ""
    };
    let lint = format!("cargo clippy{all} --all-targets --message-format json");
    let test = format!("cargo test{all} --no-fail-fast");
    let cargo = folder.program("cargo", &[]);
    Some(Language {
        linter: folder.program("cargo-clippy", &[]).map(|_| Guess::new("clippy", lint, from)),
        // `cargo test` builds a program without tests/ only under `cfg(test)`.
        build: cargo.as_ref().map(|_| Guess::new("cargo build", format!("cargo build{all}"), from)),
        test: cargo.map(|_| Guess::new("cargo test", test, from)),
        install: "rustup component add clippy",
    })
}

fn go(folder: &Folder) -> Option<Language> {
    let from = folder.first_of(&["go.mod"])?;
    let go = folder.program("go", &[]);
    let lint = "golangci-lint run --fix=false --output.json.path=stdout --show-stats=false --max-issues-per-linter=0 --max-same-issues=0";
    let golangci =
        folder.program("golangci-lint", &[]).map(|_| Guess::new("golangci-lint", lint, from));
    Some(Language {
        linter: golangci.or_else(|| go.as_ref().map(|_| Guess::new("vet", "go vet ./...", from))),
        build: None,
        test: go.map(|_| Guess::new("go test", "go test -json ./...", from)),
        install: "install Go, and golangci-lint for findings that come with fixes",
    })
}
