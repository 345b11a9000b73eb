//! The files that tell an agent how this project wants things done.

use std::path::Path;

use crate::path::RepoPath;
use crate::repo::Repo;
use crate::text;

const POINTERS: [&str; 4] =
    ["workflow_doc", "knowledge_library", "knowledge_library_index", "hypotheses_ledger"];

/// The first of `names` in `folder` or the folders above it.
pub fn nearest(repo: &Repo, folder: &Path, names: &[&str]) -> Option<RepoPath> {
    let candidates = folder.ancestors().flat_map(|folder| {
        names.iter().filter_map(move |name| RepoPath::from_path(&folder.join(name)))
    });
    candidates.into_iter().find(|path| repo.file(path).is_file())
}

/// The guidance for work on `file`, and a warning for each file that is named but missing.
pub fn guidance(repo: &Repo, file: Option<&RepoPath>) -> (Vec<String>, Vec<String>) {
    let folder = file.and_then(|file| file.folders().next()).unwrap_or(Path::new(""));
    let instructions = ["CLAUDE.md", "AGENTS.md"];
    let mut own: Vec<_> = [folder, Path::new("")]
        .into_iter()
        .filter_map(|folder| nearest(repo, folder, &instructions))
        .collect();
    own.dedup();
    let contributing = nearest(repo, folder, &["CONTRIBUTING.md", ".github/CONTRIBUTING.md"]);
    let mut files: Vec<String> =
        own.iter().chain(&contributing).map(|path| path.lossy().into()).collect();
    let mut warnings = Vec::new();
    for path in &own {
        let bytes = std::fs::read(repo.file(path)).unwrap_or_default();
        for (key, value) in text::decode(&bytes).lines().filter_map(|line| line.split_once(':')) {
            let named = value.trim_matches([' ', '*', '`', '"', '\'']);
            if !POINTERS.contains(&key.trim_matches([' ', '-', '*', '`']).to_lowercase().as_str())
                || named.is_empty()
            {
                continue;
            }
            let at_home = named
                .strip_prefix("~/")
                .zip(std::env::home_dir())
                .map(|(rest, home)| home.join(rest));
            let beside = path.folders().next().map(|folder| folder.join(named));
            match at_home
                .into_iter()
                .chain(beside)
                .chain([named.into()])
                .find(|file| repo.root.join(file).exists())
            {
                Some(file) => files.push(file.display().to_string()),
                None => warnings
                    .push(format!("{path} names {named} as guidance, and there is no such file")),
            }
        }
    }
    (files, warnings)
}
