//! What is a finding, and what only stands beside one or repeats it.

use super::check;

#[test]
fn a_critical_finding_is_never_lost() {
    check(
        r#"
=== whatever its id
- **[QUA-001] [Critical]** `store.py:25`
  Issue: It divides by zero
=> QUA-001 critical store.py:25 pending It divides by zero

=== a mark in the middle of a title
## SEC-1: The page shows ✅ although it failed
Severity: critical
## SEC-2: The header (fixed) covers the button
Severity: critical
## SEC-3: An upload gets `✅`
Severity: critical
=> SEC-1 critical -:null pending The page shows ✅ although it failed
=> SEC-2 critical -:null pending The header (fixed) covers the button
=> SEC-3 critical -:null pending An upload gets `✅`

=== a heading that asks for a fix
## Critical issues that must be fixed
1. `store.py:25`: SQL injection
=> - critical store.py:25 pending SQL injection

=== a status that goes on
## Critical
### A-1: SQL injection
Status: Fixed, but it can be bypassed
### A-2: Shell injection
Resolution: Complete the move to lists.
### A-3: Weak codes
상태: 완료 예정
### A-4: Lost rows
Status: Accepted, fix in progress
=> A-1 critical -:null pending SQL injection
=> A-2 critical -:null pending Shell injection
=> A-3 critical -:null pending Weak codes
=> A-4 critical -:null pending Lost rows

=== two statuses
| ID | Title | Severity | Status |
|-|-|-|-|
| A-1 | SQL injection | Critical | Fixed |
### A-1: SQL injection
Status: Reopened
=> A-1 critical -:null pending SQL injection
=! A-1: SQL injection

=== said late, as a kind, or after a bar in code
### A-1: SQL injection
Severity: Medium, upgraded to Critical
### A-2: Shell injection
Type: critical
### A-3: Weak codes
Severity: High, down from critical
## More
| ID | Issue | Severity |
|-|-|-|
| A-4 | `a || b` lets all in | Critical |
=> A-1 critical -:null pending SQL injection
=> A-2 critical -:null pending Shell injection
=> A-3 high -:null pending Weak codes
=> A-4 critical -:null pending `a || b` lets all in

=== one bar in code
| ID | Issue | Severity |
|-|-|-|
| A-1 | `a | b` and `c \| d` let all in | Critical |
=> A-1 critical -:null pending `a | b` and `c | d` let all in

=== advice whose tense alone says that it was taken
### A-1: SQL injection
Severity: Critical
Fix: Updated code follows.
=> A-1 critical -:null pending SQL injection
=! A-1: SQL injection

=== only in the summary
## Summary
- **Critical:** `store.py:25`: SQL injection
## Minor
- `rates.py:4`: Unused import
=> - critical store.py:25 pending SQL injection
=> - low rates.py:4 pending Unused import

=== a tick in a plan
## Critical
### 1. The query is built from text
File: `store.py:25`
## Action plan
1. ✅ The query is built from text
2. ✅ Add a changelog
=> - critical store.py:25 pending The query is built from text

=== a topic with a word such as errors
## Critical
### Logic Errors
- **The limit is left out** (`rates.py:15`)
## High priority (after critical)
- **Codes can be guessed** (`tracking.py:10`)
=> - critical rates.py:15 pending The limit is left out
=> - high tracking.py:10 pending Codes can be guessed
"#,
    );
}

#[test]
fn findings_are_told_apart_without_markup() {
    check(
        r#"
=== runs of labels between rules
---
ISSUE: The query is built from text
SEVERITY: critical
FILE: src/parcel/store.py:25
---

---
ISSUE: The weight is not checked
SEVERITY: low
FILE: src/parcel/__init__.py:21
---
=> - critical store.py:25 pending The query is built from text
=> - low __init__.py:21 pending The weight is not checked

=== numbered lines that open with a label
## rates.py
1. Lines 15-16: The limit is left out.
2. Line 4: The import is unused.
=> - medium rates.py:15 pending The limit is left out.
=> - medium rates.py:4 pending The import is unused.

=== a title that announces a plain list
# Issues found
- The limit is left out
- The import is unused
=> - medium -:null pending The limit is left out
=> - medium -:null pending The import is unused

=== a file named once, above a part that is named like a label
# Review
**File:** rates.py
## Findings
### 1. The limit is left out
**Location:** Lines 15-16
**Fix:** Added the limit.
## Recommendations
Test more.
=> - medium rates.py:15 fixed The limit is left out

=== labels that are indented too little
## Hardening
10. **Codes can be guessed**
   - **Where:** `tracking.py:10`
11. **The import is unused**
   - **Where:** `rates.py:4`
=> - medium tracking.py:10 pending Codes can be guessed
=> - medium rates.py:4 pending The import is unused

=== files that are folded inside a folded part
**Actionable comments posted: 0**

<details><summary>🧹 Nitpick comments (1)</summary><blockquote>
<details><summary>src/parcel/rates.py (1)</summary><blockquote>

`4-4`: **Unused import.**

</blockquote></details></blockquote></details>
=> - info rates.py:4 pending Unused import.

=== a link to another project before its own place
## High
### 1. No timeout
See https://example.com/o/r/blob/main/rates.py#L14 for the default; `labels.py:24` sets none.
=> - high labels.py:24 pending No timeout

=== a table of what was wrong
| Finding | Change |
|-|-|
| The limit was left out | Compare with it |
=> - medium -:null pending The limit was left out
=! The limit was left out

=== a legend, and ids with a dot
# Review
## Legend
- 🟡 **High**: soon
## Findings
### A.1 Codes can be guessed 🟡
File: `tracking.py:10`, e.g. at http://localhost:8000/a.py:3
=> A.1 high tracking.py:10 pending Codes can be guessed
"#,
    );
}

#[test]
fn every_language_has_its_severities_labels_and_statuses() {
    let languages = [
        ["Severidad: Crítica", "Archivo", "Estado: Corregido"],
        ["Gravidade: Crítico", "Arquivo", "Situação: Resolvido"],
        ["Gravité : Critique", "Fichier ", "Statut : Corrigé"],
        ["Schweregrad: Kritisch", "Datei", "Status: Behoben"],
        ["Серьёзность: Критическая", "Файл", "Статус: Исправлено"],
        ["严重程度：严重", "文件", "状态：已修复"],
        ["重要度：致命的", "ファイル", "状態：修正済み"],
        ["심각도: 치명적", "파일", "상태: 수정됨"],
    ];
    let (mut review, mut wanted) = (String::new(), String::new());
    for (line, [severity, file, status]) in (1..).zip(languages) {
        review +=
            &format!("## A-{line}: SQL\n- {severity}\n- {file}: store.py:{line}\n- {status}\n");
        wanted += &format!("=> A-{line} critical store.py:{line} fixed SQL\n");
    }
    check(&format!("\n=== languages\n{review}{wanted}"));
}

#[test]
fn a_status_is_written_back_in_the_reviews_language() {
    let repo = crate::reviews::project();
    repo.write("../review.md", "## A-1: SQL\n- Datei: store.py:25\n- Status: Offen\n");
    repo.fix(&["defer", "A-1", "--report", "../review.md"]).ok();
    assert!(repo.read("../review.md").contains("- Status: Zurückgestellt\n"));
    repo.sh("rm -r .git/fix; sed -i '/Fix log/,$d' ../review.md");
    assert_eq!(
        repo.fix(&["list", "../review.md", "--json"]).json()["findings"][0]["status"],
        "deferred"
    );
}

#[test]
fn a_fence_that_is_left_open_over_a_critical_is_refused() {
    let repo = crate::reviews::project();
    for ending in ["", "```python\nq = x\n```\n"] {
        let open = "### 1. Unused import (Low)\n```python\nimport os\n";
        repo.write("../review.md", format!("{open}### 2. SQL injection (Critical)\n{ending}"));
        repo.fix(&["check", "../review.md"])
            .exits(2)
            .stderr_has("in 'Unused import' is not closed");
    }
}
