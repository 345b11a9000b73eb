//! The inside of `git fix`. docs/architecture.md follows one fix through it.
//!
//! This library is not a public interface and may change in any release. The command line, its
//! JSON and the stored files are.

pub mod agent;
pub mod cli;
pub mod config;
pub mod console;
pub mod engine;
pub mod error;
pub mod finding;
pub mod forge;
pub mod gate;
pub mod hook;
pub mod ledger;
pub mod path;
pub mod policy;
pub mod process;
pub mod project;
pub mod proposal;
pub mod queue;
pub mod rejection;
pub mod repo;
pub mod report;
pub mod schedule;
pub mod store;
pub mod text;
pub mod workflow;
pub mod workspace;
pub mod yaml;
