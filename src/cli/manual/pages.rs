//! A man page for `git fix` and for each of its commands.

use clap::Command;
use clap_mangen::Man;
use roff::{Roff, bold, roman};

use crate::cli::help;

const EXIT_CODES: [(&str, &str); 5] = [
    ("0", "Done, even if some findings were deferred."),
    (
        "1",
        "The answer is no: policy refused it, a critical finding is open, or a walk stopped early.",
    ),
    ("2", "Bad usage or bad input."),
    ("128", "Git or the system failed."),
    ("128+n", "Ended by signal n."),
];

/// The start of every page. Lines are not justified, so that flags are never hyphenated.
pub(super) fn title(name: &str, section: &str) -> Roff {
    let mut page = Roff::new();
    page.control(
        "TH",
        [
            &name.to_uppercase(),
            section,
            r#""""#,
            concat!("git-fix ", env!("CARGO_PKG_VERSION")),
            "Git Fix Manual",
        ],
    );
    page.control("nh", []).control("ad", ["l"]);
    page
}

fn page_name(command: &Command) -> &str {
    command.get_display_name().unwrap_or(command.get_name())
}

fn about(command: &Command) -> String {
    command.get_about().unwrap_or_default().to_string()
}

fn list<'a>(page: &mut Roff, commands: impl IntoIterator<Item = &'a Command>) {
    for command in commands {
        page.control("TP", [])
            .text([bold(page_name(command)), roman("(1)")])
            .text([roman(about(command))]);
    }
}

/// What follows the options.
fn ending(command: &Command, is_root: bool) -> Roff {
    let mut page = Roff::new();
    if is_root {
        page.control("SH", ["COMMANDS"]);
        for (task, commands) in help::groups(command) {
            list(page.control("SS", [task]), commands);
        }
        page.control("SH", ["EXIT STATUS"]);
        for (code, meaning) in EXIT_CODES {
            page.control("TP", []).text([bold(code)]).text([roman(meaning)]);
        }
    } else if command.has_subcommands() {
        list(page.control("SH", ["COMMANDS"]), command.get_subcommands());
    }
    page.control("SH", ["EXAMPLES"]).control("nf", []);
    for line in command.get_after_help().unwrap_or_default().to_string().lines().skip(1) {
        page.text([roman(line.trim())]);
    }
    page.control("fi", []).control("SH", ["SEE ALSO"]);
    page.text([
        bold(if is_root { "git" } else { "git-fix" }),
        roman("(1), "),
        bold("git-fix-config"),
        roman("(5)"),
    ]);
    page
}

fn page(command: &Command, is_root: bool) -> std::io::Result<Vec<u8>> {
    let (man, mut page) = (Man::new(command.clone()), Vec::new());
    title(page_name(command), "1").to_writer(&mut page)?;
    man.render_name_section(&mut page)?;
    let usage = command.clone().render_usage().to_string();
    Roff::new()
        .control("SH", ["SYNOPSIS"])
        .text([bold(usage.trim_start_matches("Usage: "))])
        .to_writer(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;
    ending(command, is_root).to_writer(&mut page).map(|()| page)
}

/// Each page, by its name.
pub(super) fn all(mut root: Command) -> Vec<(String, String)> {
    root.build();
    let (mut pages, mut commands) = (Vec::new(), vec![&root]);
    while let Some(command) = commands.pop() {
        let text = page(command, pages.is_empty()).expect("writing to memory cannot fail");
        pages.push((page_name(command).to_owned(), String::from_utf8_lossy(&text).into()));
        commands.extend(command.get_subcommands());
    }
    pages
}
