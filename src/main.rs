//! The `git-fix` program. Everything is in the library.

/// Writing an object takes a large aligned buffer for a moment. Between small allocations that last,
/// glibc 2.36 never reuses one, and a batch of 10,000 commits then takes gigabytes.
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

fn main() -> std::process::ExitCode {
    git_fix::cli::main()
}
