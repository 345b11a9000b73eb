//! Tests that drive the built binary on real repositories. Those marked `#[ignore]` need real tools
//! beyond git and sh; `.ci/run` installs the tools and runs them.

mod absorb;
mod agents;
mod anchoring;
mod committing;
mod deciding;
mod documented;
mod edits;
mod first_run;
mod gates;
mod identity;
mod keeping;
mod layouts;
mod lint;
mod linters;
mod manual;
mod own_fix;
mod passes;
mod pipeline;
mod prompts;
mod reading;
mod real_linters;
mod reviews;
mod rewrites;
mod rounds;
mod sandbox;
mod snapshots;
mod spec_cycle;
mod speed;
mod stability;
mod walking;
mod worktrees;
mod write_back;
