//! Reviews whose findings are list items, paragraphs or rows.

use super::check;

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
=== conventional comments
# Notes on the branch
- **issue (blocking):** `store.py:25` pastes the name in
- **nitpick:** `rates.py:4` imports too much
- **suggestion:** `rates.py:30` could name the rate
- **praise:** `rates.py:9` is tidy
=> - critical store.py:25 pending `store.py:25` pastes the name in
=> - info rates.py:4 pending `rates.py:4` imports too much
=> - low rates.py:30 pending `rates.py:30` could name the rate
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
=== a table in another language
# Review
## High
- `store.py:25`: SQL is built from text
## Others
| Stelle | Befund |
|---|---|
| `rates.py:4` | Unused import |
=> - high store.py:25 pending SQL is built from text
=> - medium rates.py:4 pending Unused import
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
