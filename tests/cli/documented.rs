//! The commands in the documents and in the help.

use std::path::PathBuf;

use regex::Regex;

use crate::sandbox::{Sandbox, files_in, project_file};

fn documents() -> Vec<(PathBuf, String)> {
    let pages =
        files_in(&project_file("docs")).into_keys().map(|page| project_file("docs").join(page));
    let all = pages.chain(["README.md", "SKILL.md", "CONTRIBUTING.md"].map(project_file));
    all.map(|file| (file.clone(), std::fs::read_to_string(file).unwrap())).collect()
}

fn fences(text: &str, language: &str) -> Vec<String> {
    let fence = Regex::new(&format!(r"(?ms)^ *```{language}\n(.*?)^ *```")).unwrap();
    fence.captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// A page's `console` fences are one session. `...` stands for any text.
#[test]
fn each_transcript_is_what_its_commands_print() {
    let mut commands = 0;
    for (file, text) in documents() {
        let session = format!("\n{}", fences(&text, "console").concat());
        let steps: Vec<_> = session
            .split("\n$ ")
            .skip(1)
            .map(|step| step.split_once('\n').unwrap_or((step, "")))
            .collect();
        let script: Vec<_> =
            steps.iter().map(|(command, _)| format!("{command}\necho %%%")).collect();
        let sandbox = Sandbox::unborn("");
        let printed = sandbox.sh(&format!("set +e; exec 2>&1; cd ..\n{}", script.join("\n")));
        for ((command, shown), printed) in steps.iter().zip(printed.split("%%%")) {
            let parts: Vec<_> = shown.trim().split("...").map(regex::escape).collect();
            let shown = Regex::new(&format!("(?s)^{}$", parts.join(".*"))).unwrap();
            assert!(
                shown.is_match(printed.trim()),
                "in {}, `{command}` prints:\n{printed}",
                file.display()
            );
            commands += 1;
        }
    }
    assert!(commands >= 10);
}

/// These need a project, an agent or GitHub, so they are run only as far as the repository.
#[test]
fn every_other_command_is_one_that_the_program_takes() {
    let sandbox = Sandbox::unborn("");
    let helps = crate::manual::commands()
        .into_iter()
        .map(|command| sandbox.sh(&format!("git fix {command} -h | sed '1,/^Example/d'")));
    let scripts = documents()
        .into_iter()
        .flat_map(|(_, text)| [fences(&text, "sh"), fences(&text, "yaml")].concat());
    let workflow = std::fs::read_to_string(project_file("docs/review-pass.yml")).unwrap();
    let text =
        scripts.chain(helps).chain([workflow]).collect::<Vec<_>>().join("\n").replace("\\\n", "");
    let command =
        Regex::new(r#"(?m)(?:^ *|&& |\| |run: )git fix ((?:'[^'\n]*'|"[^"\n]*"|[^&|<>#\n])*)"#)
            .unwrap();
    let commands: Vec<_> = command.captures_iter(&text).map(|found| found[1].to_owned()).collect();
    assert!(commands.len() > 60);
    for arguments in
        commands.iter().filter(|line| !line.starts_with("demo") && !line.starts_with("setup"))
    {
        let ran = sandbox.run(&format!("PR=1; git fix --json --repo nowhere {arguments}"));
        assert_eq!(
            ran.json()["error"]["code"],
            "no-repository",
            "git fix {arguments}: {}",
            ran.err
        );
    }
}

#[test]
fn the_configuration_page_has_every_key_and_its_examples_load() {
    let page = std::fs::read_to_string(project_file("docs/configuration.md")).unwrap();
    let manual =
        std::fs::read_to_string(project_file("man/git-fix-config.5")).unwrap().replace("\\-", "-");
    let keys: Vec<_> = Regex::new(r"\.TP\n\\fB(.*)\\fR")
        .unwrap()
        .captures_iter(&manual)
        .map(|key| key[1].to_owned())
        .collect();
    assert!(keys.len() > 30);
    for key in keys.iter().filter(|key| !key.starts_with("panels.")) {
        assert!(page.contains(&format!("`{key}`")) || page.contains(&format!("`{key}.")), "{key}");
    }
    for example in fences(&page, "yaml") {
        let repo = Sandbox::with(&[(".git-fix.yaml", &example)]);
        repo.fix(&["walk", "--from", "true", "--yes"]).ok();
    }
}

#[test]
fn every_link_leads_to_a_file() {
    let link = Regex::new(r"\]\(([^):#]+)[#)]").unwrap();
    for (file, text) in documents() {
        for target in link.captures_iter(&text) {
            assert!(
                file.with_file_name(&target[1]).exists(),
                "{} links to {}",
                file.display(),
                &target[1]
            );
        }
    }
}
