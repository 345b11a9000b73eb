//! The layout of `src/` is the one that docs/architecture.md gives.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Each source file's path under `src/`, and its text up to its unit tests.
fn sources() -> BTreeMap<String, String> {
    let (root, mut found) = (project_file("src"), BTreeMap::new());
    let mut folders = vec![root.clone()];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|it| it == "rs") {
                let text = fs::read_to_string(&path).unwrap();
                let name = path.strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
                found.insert(name, text.split("#[cfg(test)]").next().unwrap().to_owned());
            }
        }
    }
    found
}

/// The modules in the first column of the table of layers, from the top.
fn layers() -> Vec<String> {
    let page = fs::read_to_string(project_file("docs/architecture.md")).unwrap();
    let section = page.split("\n## ").find(|it| it.starts_with("Layers")).unwrap();
    let cells = section.lines().filter_map(|row| row.strip_prefix("| ")?.split(" |").next());
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(str::to_owned).collect()
}

/// The names that follow `prefix::`, alone or in braces.
fn imported(text: &str, prefix: &str) -> BTreeSet<String> {
    let import = Regex::new(&format!(r"\b{prefix}::(\w+|\{{[^}}]*\}})")).unwrap();
    let lists = import.captures_iter(text).map(|found| found.get(1).unwrap().as_str());
    let names = lists.flat_map(|list| list.trim_matches(['{', '}']).split(','));
    names.filter_map(|name| name.trim().split([':', ' ']).next()).map(str::to_owned).collect()
}

#[test]
fn imports_point_down_the_table() {
    let layers = layers();
    let rank = |module: &str| layers.iter().position(|it| it == module);
    let mut upward = Vec::new();
    for (file, text) in
        sources().iter().filter(|(file, _)| !["lib.rs", "main.rs"].contains(&&***file))
    {
        let module = file.split(['/', '.']).next().unwrap();
        let own = rank(module).unwrap_or_else(|| panic!("{module} is not in the table"));
        let above =
            imported(text, "crate").into_iter().filter(|it| rank(it).is_some_and(|it| it < own));
        upward.extend(above.map(|other| format!("{file} imports {other}")));
    }
    assert_eq!(upward, [""; 0]);
}

#[test]
fn no_two_files_of_a_folder_import_each_other() {
    let sources = sources();
    let siblings = |file: &str| -> Vec<String> {
        let (folder, _) = file.rsplit_once('/').unwrap_or_default();
        let text = sources.get(file).filter(|_| !file.ends_with("mod.rs"));
        let names = text.map(|text| imported(text, "super")).unwrap_or_default();
        names.iter().map(|name| format!("{folder}/{name}.rs")).collect()
    };
    let is_in_a_circle =
        |file: &&String| siblings(file).iter().any(|it| siblings(it).contains(file));
    assert_eq!(Vec::from_iter(sources.keys().filter(is_in_a_circle)), [""; 0]);
}

#[test]
fn only_the_last_stage_and_publish_move_a_branch() {
    let mut users = sources();
    users.retain(|file, text| !file.starts_with("repo/") && text.contains("BranchUpdate::begin"));
    assert_eq!(Vec::from_iter(users.keys()), ["engine/land.rs", "workflow/publish/commit.rs"]);
}

#[test]
fn each_file_opens_with_what_it_is_for() {
    let mut bare = sources();
    bare.retain(|_, text| !text.starts_with("//! "));
    assert_eq!(Vec::from_iter(bare.keys()), [""; 0]);
}
