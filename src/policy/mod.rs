//! The rules, each enforced on what a change or a commit really holds. Nothing here changes a file.
//!
//! | File | Rules |
//! |---|---|
//! | `change` | What a fix may hold: protected paths, suppressions, tests |
//! | `scope` | Which files one finding's fix may touch |
//! | `notes`, `briefing` | Which changes are only a note; those rules as a fixer is told them |
//! | `origin` | Which of those bind which kind of author |
//! | `guard` | Who may commit a file, and in which checkout: claims and placement |
//! | `pass` | What an open pass forbids |
//! | `publish_command` | The command that a refusal offers |

mod briefing;
pub mod change;
pub mod guard;
mod notes;
pub mod origin;
pub mod pass;
pub mod publish_command;
pub mod scope;
