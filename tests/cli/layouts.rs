//! Written reviews in the layouts that people and agents produce.

use serde_json::Value;

use crate::reviews::project;

/// `id severity file:line status title`, with `-` for an id that the review does not give.
fn essence(found: &Value) -> String {
    let text = |key: &str| found[key].as_str().unwrap_or("-");
    let id = if text("id").starts_with("F-00") { "-" } else { text("id") };
    let file = text("path").trim_start_matches("src/parcel/");
    let (severity, status, title) = (text("severity"), text("status"), text("title"));
    format!("{id} {severity} {file}:{} {status} {title}", found["line"])
}

/// Each review opens with `=== name`. Its findings follow it after `=> `, and the start of each
/// part that a warning must name after `=! `.
fn check(reviews: &str) {
    let repo = project();
    for case in reviews.split("\n=== ").skip(1) {
        let (name, case) = case.split_once('\n').unwrap();
        let marked = |mark| case.lines().filter_map(move |line| line.strip_prefix(mark));
        let review = case.lines().take_while(|line| !line.starts_with("=> "));
        repo.write("../review.md", review.flat_map(|line| [line, "\n"]).collect::<String>());
        let ran = repo.fix(&["list", "../review.md", "--json"]).ok();
        let mut found: Vec<_> =
            ran.json()["findings"].as_array().unwrap().iter().map(essence).collect();
        let mut wanted: Vec<_> = marked("=> ").collect();
        found.sort();
        wanted.sort();
        assert_eq!(found, wanted, "{name}");
        assert_eq!(ran.err.lines().count(), marked("=! ").count(), "{name}: {}", ran.err);
        for part in marked("=! ") {
            assert!(ran.err.contains(&format!("not read: {part}")), "{name}: {}", ran.err);
        }
    }
}

#[test]
fn findings_under_headings() {
    check(
        r"
=== emoji sections, with praise and advice
# Code Review Summary
## ✅ What's Working Well
- Prices are whole cents (`rates.py:9`)
## 🚨 Critical Issues (Must Fix)
### 1. SQL is built from text
**Location:** `store.py:25`
**Problem:** A quote changes the query.
## ⚠️ Important Issues (Should Fix)
### 2. Removal is lost ✅ FIXED
**Location:** `store.py:29`
## 💡 Suggestions for Improvement
### 3. Name the rate
**Location:** `rates.py:30`
## Recommendations
1. **Immediate**: bind the recipient in `store.py:25`
2. **Later**: add more tests
=> - critical store.py:25 pending SQL is built from text
=> - high store.py:29 fixed Removal is lost
=> - low rates.py:30 pending Name the rate
=! Prices are whole cents
=== sub-headings of any name inside a finding
# Audit
## Finding 1: Shell injection
**Severity:** High
**File:** `labels.py:24`
### Background
The printer's name comes from a form.
### Attack scenario
1. A clerk types a semicolon.
2. `labels.py:24` runs the rest.
### Recommended fix
Pass a list.
## Finding 2: Weak codes
### Summary
Codes can be guessed.
### Severity
Low
### Affected code
`tracking.py:10`
### Option 1: use secrets
**Fix:** call `randbelow`.
**Impact:** none.
=> Finding 1 high labels.py:24 pending Shell injection
=> Finding 2 low tracking.py:10 pending Weak codes
=== only a colour for severity
# Review
## Findings
### 🔴 SQL is built from text
`store.py:25` pastes the name in.
### 🟡 The file stays open
`labels.py:17` never closes it.
### 🟢 Unused import
`rates.py:4` has it.
=> - critical store.py:25 pending SQL is built from text
=> - medium labels.py:17 pending The file stays open
=> - low rates.py:4 pending Unused import
=== titles that sound like sections
# Review
## High
### 1. Missing validation of scope
- **File:** `rates.py:26`
- **Fix:** Refuse it.
### 2. Shared default notes
- **File:** `labels.py:8`
- **Fix:** Copy the list.
### 3. Rounding issues
- **File:** `rates.py:34`
- **Fix:** Hand out the remainder.
### 4. Circular references
`store.py:12` keeps itself alive.
### 5. Unused import in `rates.py`
Line 4 is not needed.
=> - high rates.py:26 pending Missing validation of scope
=> - high labels.py:8 pending Shared default notes
=> - high rates.py:34 pending Rounding issues
=> - high store.py:12 pending Circular references
=> - high rates.py:4 pending Unused import in `rates.py`
=== a file and a kind in the heading
# Vuln 1: SQL injection: `store.py:25`
* Severity: High
* Description: The name is pasted in.
* Exploit Scenario: A quote lists every parcel.
* Recommendation: Bind it.
# Vuln 2: Shell injection: `labels.py:24`
* Severity: Medium
* Description: The printer is pasted in.
=> Vuln 1 high store.py:25 pending SQL injection
=> Vuln 2 medium labels.py:24 pending Shell injection
=== a table of properties
## Findings
### F1. Shell injection
| Severity | High |
|---|---|
| **File** | `labels.py:24` |
| **Status** | Resolved |

The name reaches a shell.
### F2. Weak codes
| Field | Value |
|---|---|
| Risk | Low |
| Location | `tracking.py:10` |
=> F1 high labels.py:24 fixed Shell injection
=> F2 low tracking.py:10 pending Weak codes
=== other label words
## Problems
### Shell injection
**Risk Rating:** Critical
**Source file:** `labels.py`
**Line no.:** 24
**Resolution:** Fixed in 9b3e5a0
### Weak codes
Unlike `store.py:19`, this one matters.

**Severity level** — Low
**Found in:** `tracking.py:10`
### The file stays open
**Impact:** High - handles run out
**File path:** labels.py:17
**Current status:** Won't fix
=> - critical labels.py:24 fixed Shell injection
=> - low tracking.py:10 pending Weak codes
=> - high labels.py:17 skipped The file stays open
=== sections named in other ways
# Review
## P0 — Release blockers
### SQL is built from text
`store.py:25` pastes the name in.
## Priority 2: Medium
### The file stays open
`labels.py:17` never closes it.
## 3. Low-severity code quality issues
### Unused import
`rates.py:4` has it.
## High Priority Recommendations
### Removal is lost
`store.py:29` never commits.
## Minor / Style
### The width is a literal
`labels.py:10` has it.
=> - critical store.py:25 pending SQL is built from text
=> - medium labels.py:17 pending The file stays open
=> - low rates.py:4 pending Unused import
=> - high store.py:29 pending Removal is lost
=> - low labels.py:10 pending The width is a literal
=== marks of a fix in the heading
## High
### ~~H1: Removal is lost~~
`store.py:29`
### H2: SQL is built from text (FIXED 2026-03-10)
`store.py:25`
### [RESOLVED] H3: Shell injection
`labels.py:24`
### H4: Fixed width cuts names
`labels.py:10`
### H5: Weak codes (not fixed)
`tracking.py:10`
## Fixed since the last review
- `store.py:19` commits the insert
=> H1 high store.py:29 fixed Removal is lost
=> H2 high store.py:25 fixed SQL is built from text
=> H3 high labels.py:24 fixed Shell injection
=> H4 high labels.py:10 pending Fixed width cuts names
=> H5 high tracking.py:10 pending Weak codes (not fixed)
=> - medium store.py:19 fixed `store.py:19` commits the insert
=== a place as the heading
# Review comments
### `src/parcel/store.py:25`
**High** — The name is pasted into the query.
### `src/parcel/labels.py` (lines 17-18)
**Nit:** The file stays open.
=> - high store.py:25 pending The name is pasted into the query.
=> - info labels.py:17 pending The file stays open.
=== folded parts
## Review
<details>
<summary><b>[High]</b> SQL is built from text</summary>

**File:** `store.py:25`
</details>
<details>
<summary>Nitpicks (2)</summary>

- `rates.py:4`: unused import
- `labels.py:10`: the width is a literal
</details>
=> - high store.py:25 pending SQL is built from text
=> - info rates.py:4 pending unused import
=> - info labels.py:10 pending the width is a literal
=== findings with few labels among others with many
# Review
## Security
### 1. SQL is built from text
**Severity:** High
- `store.py:25`
- `store.py:29`
### 2. No rate limit on pickup
Anyone can try all codes in an hour.
## Performance
### 3. Counting loads every row
- `store.py:32` fetches the table
- Ask the database to count
=> - high store.py:25 pending SQL is built from text
=> - medium -:null pending No rate limit on pickup
=> - medium store.py:32 pending Counting loads every row
",
    );
}

#[test]
fn findings_in_lists_and_paragraphs() {
    check(
        r"
=== nested labels
### Strengths
- Clean split of modules (store.py:1-35)
### Issues
#### Critical (Must Fix)
None.
#### Important (Should Fix)
1. **Removal is lost**
   - File: store.py:29
   - Issue: Nothing commits.
   - Fix: Commit.
#### Minor (Nice to Have)
1. **Unused import**
   - File: rates.py:4
### Recommendations
- Add a changelog
### Assessment
**Ready to merge: With fixes**
=> - high store.py:29 pending Removal is lost
=> - low rates.py:4 pending Unused import
=! Clean split
=== a link on the next line
### Code review
Found 2 issues:

1. The name is pasted into the query

https://example.com/o/r/blob/4d1c7e2/src/parcel/store.py#L25-L26

2. The label file stays open

https://example.com/o/r/blob/4d1c7e2/src/parcel/labels.py#L17-L18
=> - medium store.py:25 pending The name is pasted into the query
=> - medium labels.py:17 pending The label file stays open
=== bold sections, with questions
**Findings**
- High: The name is pasted into the query. `src/parcel/store.py:25`
- Low – `os` is not used (`src/parcel/rates.py:4`).

**Open Questions**
- Is a weight of zero meant to be allowed?

**Testing**
- Ran the unit tests; all of them pass.
=> - high store.py:25 pending The name is pasted into the query.
=> - low rates.py:4 pending `os` is not used
=== labels as sibling bullets
## Findings
- **Severity:** High
- **File:** `store.py:25`
- **Issue:** SQL is built from text

- **Severity:** Low
- **File:** `rates.py:4`
- **Issue:** Unused import
=> - high store.py:25 pending SQL is built from text
=> - low rates.py:4 pending Unused import
=== labels as paragraphs
# Review
**File:** `store.py:25`
**Severity:** High
**Issue:** SQL is built from text

---

**File:** `rates.py:4`
**Severity:** Low
**Issue:** Unused import
=> - high store.py:25 pending SQL is built from text
=> - low rates.py:4 pending Unused import
=== bullets grouped by topic
## Issues
- **Storage**
  - [High] `store.py:25`: SQL is built from text
  - [Low] `store.py:32`: counting loads every row
- **Labels**
  - `labels.py:17`: the file stays open
  - `labels.py:10`: the width is a literal
=> - high store.py:25 pending SQL is built from text
=> - low store.py:32 pending counting loads every row
=> - medium labels.py:17 pending the file stays open
=> - medium labels.py:10 pending the width is a literal
=== praise beside faults
# Review
## Security
- ✅ Inserts are bound (`store.py:18`)
- ❌ The search is not bound (`store.py:25`)
## Pros
- Short functions in `rates.py:13`
## Checks
- [x] Tests pass
- [ ] Changelog written
=> - medium store.py:25 pending The search is not bound
=! Inserts are bound
=! Short functions
=== conventional comments
# Notes on the branch
- **issue (blocking):** `store.py:25` pastes the name in
- **nitpick:** `rates.py:4` imports too much
- **suggestion:** `rates.py:30` could name the rate
- **praise:** `rates.py:9` is tidy
=> - critical store.py:25 pending `store.py:25` pastes the name in
=> - info rates.py:4 pending `rates.py:4` imports too much
=> - low rates.py:30 pending `rates.py:30` could name the rate
=! praise
=== a place, then a severity
## Findings
1. `store.py:25` — **High** — SQL is built from text
2. **`rates.py:4`** (low): unused import
3. **The file stays open** (`labels.py:17`) — *Minor*. Close it.
4. **Shell injection** - Severity: Critical - `labels.py:24`
=> - high store.py:25 pending SQL is built from text
=> - low rates.py:4 pending unused import
=> - low labels.py:17 pending The file stays open
=> - critical labels.py:24 pending Shell injection
=== bold file names over their findings
# Review
**src/parcel/store.py**
- L25: SQL is built from text
- L29: removal is lost

**src/parcel/rates.py**
- L4: unused import
=> - medium store.py:25 pending SQL is built from text
=> - medium store.py:29 pending removal is lost
=> - medium rates.py:4 pending unused import
=== findings on adjacent lines
## Findings
**[High]** `store.py:25` - SQL is built from text
**[Low]** `rates.py:4` - unused import
=> - high store.py:25 pending SQL is built from text
=> - low rates.py:4 pending unused import
=== counts and a verdict
# PR Review Summary
## Critical Issues (1 found)
- [code-reviewer]: SQL is built from text [store.py:25]
## Suggestions (0 found)
- No suggestions at this time.
## Issues by severity
- Critical: 1 finding that blocks the release
- Low: 0
## Recommended Action
1. Fix critical issues first
## Final Recommendation
**Request changes** because of `store.py:25`.
=> - critical store.py:25 pending [code-reviewer]: SQL is built from text
=! Issues by severity
",
    );
}

#[test]
fn findings_in_tables() {
    check(
        r"
=== a summary table with other words than the details
# Review
## Overview
| # | Sev. | Short description | Where |
|---|---|---|---|
| 1 | 🔴 High | Injection | `store.py:25` |
| 2 | 🟢 Low | Import | `rates.py:4` |
## Details
### 1. SQL is built from text
The name is pasted in.
### 2. `os` is not used
Delete the line.
=> - high store.py:25 pending SQL is built from text
=> - low rates.py:4 pending `os` is not used
=== changed files are not findings
# Review
## Changes
| File | Description |
|---|---|
| `store.py` | Adds the search |
## Findings
| Priority | File & Line | Issue Description | Suggested Fix | Fixed? |
|---|---|---|---|---|
| P1 | `store.py:25` | SQL is built from text | Bind it | No |
| P3 | `rates.py:4` | Unused import | Delete it | Yes |
=> - high store.py:25 pending SQL is built from text
=> - low rates.py:4 fixed Unused import
=== a table that cannot be read is named
# Review
## High
- `store.py:25`: SQL is built from text
## Others
| Stelle | Befund |
|---|---|
| `rates.py:4` | Unused import |
=> - high store.py:25 pending SQL is built from text
=! `rates.py:4`
=== prose that names a place is named
# Review
## Findings
### [High] SQL is built from text
`store.py:25`
## Conclusion
I also saw that the file in `labels.py:17` stays open.
=> - high store.py:25 pending SQL is built from text
=! I also saw
=== a row and its section under one id
# Review
## Findings
| ID | Title | Severity | Status |
|---|---|---|---|
| [H-1](#h-1) | Shell injection | High | Fixed |
| **L-1** | Unused import | Low | Open |
## H-1 Shell injection
**Files:**
- `labels.py:24`
- `labels.py:23`
## L-1 Unused import
In `rates.py` (line 4).
## Remediation Timeline
| ID | Action | Effort |
|---|---|---|
| L-1 | Delete it | 1 min |
=> H-1 high labels.py:24 fixed Shell injection
=> L-1 low rates.py:4 pending Unused import
",
    );
}

#[test]
fn words_that_could_be_taken_for_something_else() {
    check(
        r"
=== numbered parts after numbered findings
# Review
## 1. SQL is built from text
`store.py:25` pastes it.
## 2. Testing
The suite passes and is quick.
## 3. Conclusion
Fine.
=> - medium store.py:25 pending SQL is built from text
=== titles that open with a status or a severity
## Findings
### Closed in error paths twice
`store.py:20` does.
### Open redirect
`labels.py:16` does.
### Critical section is not locked
`store.py:18` does.
=> - medium store.py:20 pending Closed in error paths twice
=> - medium labels.py:16 pending Open redirect
=> - medium store.py:18 pending Critical section is not locked
=== no-issue titles
## High
- No error is raised for an unknown zone
- No timeout on printing (`labels.py:24`)
- No warning when the disk is full
=> - high -:null pending No error is raised for an unknown zone
=> - high labels.py:24 pending No timeout on printing
=> - high -:null pending No warning when the disk is full
=== location in a fence
## Critical
### SQL is built from text
```python
# src/parcel/store.py:25
rows = x
```
Bind it.
### Shell injection
```24:24:src/parcel/labels.py
x
```
=> - critical store.py:25 pending SQL is built from text
=> - critical labels.py:24 pending Shell injection
=== status that is not fixed
## Findings
### A-1: SQL
**File:** `store.py:25`
**Status:** ✅ Confirmed
### A-2: Shell ✅ verified
**File:** `labels.py:24`
### A-3: Import
**File:** `rates.py:4`
> **Update:** Fixed in 9b3e5a0.
=> A-1 medium store.py:25 pending SQL
=> A-2 medium labels.py:24 pending Shell ✅ verified
=> A-3 medium rates.py:4 fixed Import
=== file section with subparts
# Review
## `src/parcel/store.py`
This module keeps parcels.
### Good
- Small class
### Issues
- **Line 25** (High): SQL is built from text
- **Line 29:** removal is lost
## `src/parcel/rates.py`
Looks good.
=> - high store.py:25 pending SQL is built from text
=> - medium store.py:29 pending removal is lost
=== bold numbered titles
## High Priority
**1. SQL is built from text**
- File: `store.py`, line 25
- Fix: bind it

**2. Removal is lost**
- File: `store.py`, lines 29-30
- Status: ✅ Fixed

**Issue 3:** Shell injection in `labels.py:24`
=> - high store.py:25 pending SQL is built from text
=> - high store.py:29 fixed Removal is lost
=> Issue 3 high labels.py:24 pending Shell injection in `labels.py:24`
=== confidence is no severity
## Findings
### Weak codes (Confidence: High)
**Severity**: Low | **Confidence**: High
`tracking.py:10`
=> - low tracking.py:10 pending Weak codes (Confidence: High)
=== all headings at one level
## Critical
## CR-1: The weight is not checked
File: src/parcel/__init__.py:21
## Low
## LO-1: Unused import
File: rates.py:4
=> CR-1 critical __init__.py:21 pending The weight is not checked
=> LO-1 low rates.py:4 pending Unused import
=== a bold title, then a bold place
## High
**1. SQL is built from text**

**`store.py:25`** — The name is pasted in.
=> - high store.py:25 pending SQL is built from text
",
    );
}

#[test]
fn a_status_is_written_to_its_own_run_of_labels() {
    let repo = project();
    let finding = |place, status| {
        format!("- **File:** `{place}`\n- **Issue:** It is wrong\n- **Status:** {status}\n")
    };
    let first = finding("store.py:25", "pending");
    repo.write("../review.md", format!("## Low\n{first}{}", finding("rates.py:4", "pending")));
    repo.fix(&["skip", "F-002", "--report", "../review.md"]).ok();
    let written = std::fs::read_to_string(repo.root.join("../review.md")).unwrap();
    assert!(written.contains(&(first + &finding("rates.py:4", "skipped"))), "{written}");
}

#[test]
fn severities_that_a_group_or_an_id_states() {
    check(
        r"
=== topics with a severity
## Security (High)
- `store.py:25` — The query is built from text
- `labels.py:24` — A shell gets the name
## Critical Test Gaps
- `store.py:29` — Removal is not tested
## Critical Path Performance
- `store.py:32` — All rows are loaded
## Merge blockers
- `labels.py:17` — The file stays open
## Severity Guide
- **Critical**: blocks the merge
=> - high store.py:25 pending The query is built from text
=> - high labels.py:24 pending A shell gets the name
=> - critical store.py:29 pending Removal is not tested
=> - medium store.py:32 pending All rows are loaded
=> - critical labels.py:17 pending The file stays open
=== an audit's ids
## [C-01] The query is built from text
`store.py:25`
## [L-01] Unused import
`rates.py:4`
=> C-01 critical store.py:25 pending The query is built from text
=> L-01 low rates.py:4 pending Unused import
=== ids that stand for topics
## C-1: The band is wrong
`rates.py:15`
## S-1: A shell gets the name
`labels.py:24`
**CVSS:** 9.8 (Critical)
=> C-1 medium rates.py:15 pending The band is wrong
=> S-1 critical labels.py:24 pending A shell gets the name
",
    );
}

#[test]
fn what_bots_and_agents_write() {
    check(
        r"
=== a finding in a fence
## Review
```
[CRITICAL] SQL injection
File: src/parcel/store.py:25
```
=> - critical store.py:25 pending SQL injection
=== a severity on a line of its own, and a link with a line
### The band is wrong

**High Severity**

See [rates.py](/home/someone/parcel/src/parcel/rates.py:15).
=> - high rates.py:15 pending The band is wrong
=== bare lines under a folded file
<details><summary>src/parcel/store.py (1)</summary>

`25-26`: _⚠️ Potential issue_ | _🔴 Critical_

**SQL injection in find.**
</details>
=> - critical store.py:25 pending SQL injection in find.
=== an alert, and a suggestion that stands alone
> [!CAUTION]
> **Critical: SQL injection** in `store.py:25`
## Comments
**issue (blocking):** The file stays open: `labels.py:17`

**suggestion (non-blocking):** Name the rate: `rates.py:30`
=> - critical store.py:25 pending SQL injection
=> - critical labels.py:17 pending The file stays open: `labels.py:17`
=> - low rates.py:30 pending Name the rate: `rates.py:30`
=== statuses with a history
### A-1 The query is built from text
File: store.py:25
Status: Fixed in part; one branch is left
### A-2 Unused import
File: rates.py:4
Status: ~~Open~~ Fixed
=> A-1 medium store.py:25 pending The query is built from text
=> A-2 medium rates.py:4 fixed Unused import
",
    );
}

#[test]
fn an_all_clear_for_one_part_does_not_cover_the_rest() {
    let repo = project();
    let list = |review: &str| {
        repo.write("../review.md", review);
        repo.fix(&["list", "../review.md"])
    };
    list("# Review\nNo blocking issues. But `labels.py:17` leaks.").exits(2).stderr_has("line 2");
    list("## Security\nNo issues found.\n## Logic\n- `save()` never closes its file.").exits(2);
    list("## Security\nNo issues found.\n## Logic\nNone.").ok();
    list("## Summary\nNo issues found.\n## Design\n- It is small and clear.").ok();
}

#[test]
fn a_suggestion_takes_all_the_lines_that_it_is_for() {
    for (place, fence) in [("lines 1 and 2", "suggestion"), ("line 2", "suggestion:-1+0")] {
        let repo = crate::sandbox::Sandbox::with(&[("a.txt", "1\n2\n3\n")]);
        let review = format!("### A-1 Too long\nFile: `a.txt` {place}\n```{fence}\n12\n```\n");
        repo.write("../report.json", review);
        repo.walk("true", &["--unsafe"]).ok();
        assert_eq!(repo.read("a.txt"), "12\n3\n", "{fence}");
    }
}
