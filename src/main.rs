//! The `git-fix` program. Everything is in the library.

fn main() -> std::process::ExitCode {
    git_fix::cli::main()
}
