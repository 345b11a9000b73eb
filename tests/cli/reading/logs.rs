//! What compilers and linters print for people.

use super::{found, list, with_files};

#[test]
fn a_path_may_hold_spaces_and_parentheses() {
    let repo = with_files(&["app/(shop)/page.ts", "my pkg/b.py", "my pkg/C.kt", "my pkg/d.js"]);
    let root = repo.root.display();
    let log = format!(
        "app/(shop)/page.ts(1,1): error TS2304: No name\n  {root}/my pkg/b.py:2:1 - error: No x\n\
         w: file://{root}/my%20pkg/C.kt:3:1 Unused\n\n{root}/my pkg/d.js\n  1:1  warning  No y  no-undef\n"
    );
    assert_eq!(
        found(&repo, log),
        [
            "high app/(shop)/page.ts:1 No name",
            "high my pkg/b.py:2 No x",
            "medium my pkg/C.kt:3 Unused",
            "medium my pkg/d.js:1 No y"
        ]
    );
}

#[test]
fn a_headers_warning_counts_once_and_context_is_no_finding() {
    let log = "In file included from src/a.c:1:\nsrc/../inc/h.h:2:5: warning: Unused [-Wunused]\n    \
        2 | x.c:3: y\nIn file included from b.c:1:\ninc/h.h:2:5: warning: Unused [-Wunused]\n\
        inc/h.h:1:1: note: declared here\ninc/h.h:3:21\n";
    assert_eq!(found(&with_files(&["inc/h.h"]), log), ["medium inc/h.h:2 Unused"]);
}

#[test]
fn trailing_spaces_lose_no_fix_it() {
    let repo = with_files(&["a.c"]);
    let log = "a.c:2:1: warning: Bad [-Wall]  \r\nfix-it:\"a.c\":{2:1-2:4}:\"2\"  \r\n";
    repo.write("../report.json", log);
    repo.walk("true", &["--unsafe"]).ok();
    assert_eq!(repo.sh("git show HEAD:a.c"), "one\n2\nthree");
}

#[test]
fn a_build_log_without_diagnostics_is_not_taken_for_a_review() {
    let log = "> Task :app:compile FAILED\n\n* What went wrong:\n- It failed in `a.kt:2`\n";
    list(&with_files(&["a.kt"]), log).exits(2).stderr_has("no line has the form");
}
