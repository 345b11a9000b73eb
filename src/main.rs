fn main() -> std::process::ExitCode {
    git_fix::cli::main()
}
