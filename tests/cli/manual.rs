//! Help, the manual and the completions.

use crate::prompts::Screen;
use crate::sandbox::{Sandbox, assert_is_current, files_in, project_file};

/// With the program in a folder of the user's own, where `setup` may write beside it.
const INSTALLED: &str = "export PATH=$HOME/tools/bin:$PATH";

fn set_up() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.write(
        "../review.md",
        "- [SEC-1] [High] Wrong, `a.txt:1`\n- [PERF-2] [Low] Slow, `a.txt:1`\n",
    );
    repo.sh(&format!(
        "mkdir -p ~/tools/bin; ln -s \"$(command -v git-fix)\" ~/tools/bin; {INSTALLED}
        git fix setup; git fix walk ../review.md --yes --no-test; touch findings.json"
    ));
    repo
}

/// Each command's words, from the names of the pages.
pub fn commands() -> Vec<String> {
    let pages = files_in(&project_file("man")).into_keys();
    pages
        .filter_map(|page| {
            Some(page.to_str()?.strip_prefix("git-fix-")?.strip_suffix(".1")?.replace('-', " "))
        })
        .collect()
}

#[test]
fn the_files_in_the_project_are_those_that_the_definitions_give() {
    let repo = Sandbox::unborn("");
    repo.fix(&["setup", "--prefix", "."]).ok();
    let made = files_in(&repo.root.join("share"));
    for (path, bytes) in &made {
        let name = path.file_name().unwrap().to_str().unwrap();
        let kept = match path.iter().next().unwrap().to_str().unwrap() {
            "man" => format!("man/{name}"),
            "git-fix" => format!("schema/{name}"),
            "bash-completion" => format!("completions/{name}.bash"),
            _ => format!("completions/{name}"),
        };
        assert_is_current(&kept, std::str::from_utf8(bytes).unwrap());
    }
    let kept: usize =
        ["man", "schema", "completions"].iter().map(|dir| files_in(&project_file(dir)).len()).sum();
    assert_eq!(kept, made.len(), "a file is left over from something that is gone");
}

#[test]
fn the_help_fits_one_screen_and_names_every_command_and_each_has_an_example() {
    let repo = Sandbox::unborn("");
    let help = repo.sh("git fix -h");
    assert!(help.lines().count() < 24 && help.lines().all(|line| line.len() <= 80), "{help}");
    assert!(commands().len() > 20);
    for command in commands() {
        assert!(command.contains(' ') || help.contains(&format!("  {command}  ")), "{command}");
        let own = repo.sh(&format!("git fix {command} -h"));
        assert!(
            own.split_once("Example:").unwrap().1.contains(&format!("git fix {command}")),
            "{own}"
        );
    }
}

#[test]
fn the_short_help_of_walk_has_the_everyday_flags_and_the_long_one_all() {
    let repo = Sandbox::unborn("");
    let [short, long] =
        ["-h", "--help"].map(|flag| repo.sh(&format!("COLUMNS=80 git fix walk {flag}")));
    assert!(
        short.lines().count() <= 32 && short.contains("--test") && short.contains("--help"),
        "{short}"
    );
    assert!(!short.contains("--allow-protected") && long.contains("--allow-protected"), "{long}");
}

#[test]
#[ignore = "needs man"]
fn after_setup_git_opens_the_manual_and_no_page_draws_a_warning() {
    let repo = set_up();
    repo.run(&format!("{INSTALLED}; git fix --help")).ok().stdout_has("git-fix-walk(1)");
    repo.run(&format!("{INSTALLED}; man git-fix-pass-run git-fix-config"))
        .ok()
        .stdout_has("--trust")
        .stdout_has("gates[].retries");
    assert_eq!(
        repo.sh(
            "for page in ~/tools/share/man/*/*; do man --warnings -l $page 2>&1 >/dev/null; done"
        ),
        ""
    );
}

/// Types each start and a tab into a real shell, and has the line that results printed.
fn completes(shell: &str, start_up: &str) {
    let repo = set_up();
    repo.write("../start-up", start_up);
    let mut screen =
        Screen::open(&repo, &format!("{INSTALLED}; exec {shell}")).answer("", ". ~/start-up");
    let cases = [
        ("git fix wal", "git fix walk"),
        ("git-fix pass fin", "git-fix pass finish"),
        ("git fix walk --strat", "git fix walk --strategy"),
        ("git fix walk --strategy b", "git fix walk --strategy batch"),
        ("git fix walk findi", "git fix walk findings.json"),
        ("git fix show SE", "git fix show SEC-1"),
        ("git -c a.b=c fix skip -m why PE", "git -c a.b=c fix skip -m why PERF-2"),
        ("git-fix list --id PE", "git-fix list --id PERF-2"),
    ];
    for (typed, line) in cases {
        screen = screen.answer("ready42", &format!("{typed}\t\x01say ")).sees(&format!("<{line}>"));
    }
    screen.answer("ready42", "exit 0").exits(0);
}

#[test]
#[ignore = "needs bash-completion"]
fn bash_completes_commands_flags_files_and_ids() {
    completes(
        "bash --norc -i",
        ". /usr/share/bash-completion/bash_completion; say() { echo \"<$*>\"; }; PS1=ready42",
    );
}

#[test]
#[ignore = "needs zsh"]
fn zsh_completes_commands_flags_files_and_ids() {
    let start_up = "fpath+=(~/.local/share/zsh/site-functions); autoload -U compinit; compinit -u; bindkey -e; say() { echo \"<$*>\" }; PS1=ready42";
    completes("zsh -f -i", start_up);
}

#[test]
#[ignore = "needs fish"]
fn fish_completes_commands_flags_files_and_ids() {
    let repo = set_up();
    let cases = [
        ("git fix wal", "walk"),
        ("git-fix pass fin", "finish"),
        ("git fix walk --strat", "--strategy"),
        ("git fix walk --strategy b", "batch"),
        ("git fix walk findi", "findings.json"),
        ("git fix show SE", "SEC-1"),
        ("git-fix list --id PE", "PERF-2"),
    ];
    for (typed, word) in cases {
        assert_eq!(
            repo.sh(&format!("{INSTALLED}; fish -c 'complete -C \"{typed}\"' | cut -f1")),
            word,
            "{typed}"
        );
    }
}

#[test]
#[ignore = "needs bash-completion"]
fn an_id_stays_text_when_it_is_completed() {
    let repo = set_up();
    repo.write("../odd.json", r#"[{"id": "X$(touch ran) *", "issue": "Odd"}]"#);
    repo.sh("git fix walk ../odd.json --yes --no-test");
    repo.write("../try", ". ~/.local/share/bash-completion/completions/git-fix; __git_fix_offer show X; eval \"git fix show $COMPREPLY\"");
    repo.run("bash ../try").ok().stdout_has("Odd");
    assert!(!repo.exists("ran"));
}

/// `cargo install --git URL` searches the whole repository, and refuses if it finds a second program.
#[test]
fn no_fixture_is_a_cargo_package() {
    let mut files = crate::sandbox::files_in(&crate::sandbox::fixture("")).into_keys();
    assert_eq!(files.find(|file| file.ends_with("Cargo.toml")), None);
}
