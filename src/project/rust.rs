//! A crate's or a workspace's tools.

use std::path::{Path, PathBuf};

use super::{Folder, Formatter, Guess, Language, LinterGuess};
use crate::text::pattern;

const MANIFEST: &str = "Cargo.toml";

fn is_workspace(manifest: &str) -> bool {
    pattern(r"(?m)^\[workspace[\].]").is_match(manifest)
}

/// The folder at which the paths of a cargo that runs in `dir` start. Both are from `root`.
pub fn workspace_root(root: &Path, dir: &Path) -> Option<PathBuf> {
    let manifest = |dir: &Path| Folder::at(root.join(dir)).text(MANIFEST);
    let package = dir.ancestors().find(|dir| manifest(dir).is_some())?;
    let mut workspaces = package.ancestors().filter_map(|dir| Some((dir, manifest(dir)?)));
    let workspace = workspaces.find(|(_, text)| is_workspace(text)).filter(|(dir, text)| {
        let lists = pattern(r"(?m)^exclude *= *\[([^\]]*)");
        let excluded = lists.captures_iter(text).flat_map(|list| {
            Vec::from_iter(list[1].split(['"', '\'']).skip(1).step_by(2).map(|it| dir.join(it)))
        });
        !{ excluded }.any(|folder| package.starts_with(folder))
    });
    Some(workspace.map_or(package, |(dir, _)| dir).to_owned())
}

pub(super) fn detect(folder: &Folder) -> Option<Language> {
    let manifest = folder.text(MANIFEST)?;
    let root = folder.path.ancestors().nth(folder.depth)?;
    let dir = folder.path.strip_prefix(root).ok()?;
    // A member is linted and tested with its workspace.
    let is_package = workspace_root(root, dir).as_deref() == Some(dir);
    let all = if is_workspace(&manifest) { " --workspace" } else { "" };
    let with = |program: &str, name: &str, run: String| {
        folder.program(program, &[]).filter(|_| is_package).map(|_| Guess::new(name, run, MANIFEST))
    };
    // A bench that needs nightly must not keep the rest from being linted.
    let lint = format!("cargo clippy{all} --all-targets --keep-going --message-format json");
    let linter = |guess| LinterGuess { guess, is_own: true, leave_out: None };
    Some(Language {
        name: "Rust",
        linters: with("cargo-clippy", "clippy", lint).map(linter).into_iter().collect(),
        formatters: Vec::from_iter(folder.program("rustfmt", &[]).map(|rustfmt| {
            let edition = edition(folder, &manifest);
            // Or it would also format the modules that a file declares.
            Formatter::new(format!("{rustfmt} --edition {edition} --config skip_children=true"))
        })),
        // `cargo test` builds a program without tests/ only under `cfg(test)`.
        build: with("cargo", "cargo build", format!("cargo build{all}")),
        test: with("cargo", "cargo test", format!("cargo test{all} --no-fail-fast")),
        is_package,
        install: "rustup component add clippy",
    })
}

fn edition(folder: &Folder, manifest: &str) -> String {
    let stated = pattern(r#"(?m)^\s*edition *= *["'](\d+)"#);
    let levels = if manifest.contains("edition") { usize::MAX } else { 1 };
    let mut manifests = folder.and_above().take(levels).filter_map(|(_, it)| it.text(MANIFEST));
    manifests.find_map(|text| Some(stated.captures(&text)?[1].to_owned())).unwrap_or("2015".into())
}
