//! The manual, the completions and the schemas, made from the definitions that the program itself
//! uses. man/, completions/ and schema/ hold copies, and a test fails when those drift.

mod completions;
mod keys;
mod pages;

/// Every file, by its usual place under a `share` folder.
pub fn files() -> Vec<(String, String)> {
    let root = || super::help::command().disable_help_subcommand(true);
    let others = [
        ("man/man5/git-fix-config.5", keys::page()),
        ("bash-completion/completions/git-fix", completions::bash(root())),
        ("zsh/site-functions/_git-fix", completions::zsh(root())),
        ("fish/vendor_completions.d/git-fix.fish", completions::fish(root())),
        ("fish/vendor_conf.d/git-fix-start-up.fish", completions::FISH_START_UP.into()),
        ("git-fix/config.schema.json", crate::config::schema()),
        ("git-fix/findings.schema.json", crate::report::list::schema()),
    ];
    let pages =
        pages::all(root()).into_iter().map(|(name, page)| (format!("man/man1/{name}.1"), page));
    pages.chain(others.map(|(path, text)| (path.to_owned(), text))).collect()
}
