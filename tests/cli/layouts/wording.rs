//! Words whose meaning depends on where they stand.

use super::check;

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
=> A-2 medium labels.py:24 pending Shell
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
