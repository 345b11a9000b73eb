//! The inside of `git fix`. docs/architecture.md follows one fix through it.
//!
//! This library is not a public interface and may change in any release. The command line, its
//! JSON and the stored files are.

mod agent;
pub mod cli;
mod config;
mod console;
mod engine;
mod error;
pub mod finding;
mod forge;
mod gate;
mod hook;
mod ledger;
mod path;
mod policy;
mod process;
mod project;
mod proposal;
mod queue;
mod rejection;
mod repo;
pub mod report;
mod schedule;
mod store;
mod text;
mod workflow;
mod workspace;
mod yaml;
