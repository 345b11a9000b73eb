//! Where changes come from: a file for each kind of proposal.
//!
//! Each makes a [`Proposal`](crate::engine::Proposal) and says truly who its author is. None checks a
//! rule, tests or records: that is the pipeline's, whatever the kind.
//!
//! | File | The change is |
//! |---|---|
//! | `suggestion` | The edits in a linter's or a reviewer's report |
//! | `fixer` | Whatever a coding agent changed while it ran |
//! | `command` | Whatever a configured command changed while it ran |
//! | `person` | The user's own edit, from an editor or from the work tree |
//! | `revert` | The reversal of a commit |
//!
//! | Other files | Job |
//! |---|---|
//! | `assignment`, `rescan` | What an author is asked; whether the linter agrees that it is done |
//! | `order`, `workers` | One call of a fixer; several at once |
//! | `saved` | A fixer's finished change, for a later run |

pub mod assignment;
pub mod command;
pub mod fixer;
pub mod order;
pub mod person;
mod rescan;
pub mod revert;
pub mod saved;
pub mod suggestion;
pub mod workers;
