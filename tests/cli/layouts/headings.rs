//! Reviews with a heading for each finding.

use super::check;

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
=> H5 high tracking.py:10 pending Weak codes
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
