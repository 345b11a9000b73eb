//! The pipeline: the only way for a fix to become a commit.
//!
//! A command hands over [`Candidate`]s, and each goes through these stages, a file each:
//!
//! | Stage | Does | Gives |
//! |---|---|---|
//! | `admit` | Applies the proposals; policy, claims and placement | `Admitted` |
//! | `prepare` | The formatter and `pre-commit`; what they change is admitted again | `Prepared` |
//! | `test` | The gates, against the baseline and what is expected | `Tested` |
//! | `approve` | The judges, then the user | `Approved` |
//! | `land` | The message hooks, the commits, one move of the branch | `Landed` |
//!
//! Each result has private fields and cannot be cloned, and each stage takes only the result of the
//! one before. So a commit that skipped a stage cannot be written.
//!
//! | Other files | Job |
//! |---|---|
//! | `pipeline/`, `preview` | Running the stages, and starting again when HEAD moves; the dry run |
//! | `candidate`, `summary`, `options`, `terms` | What a command hands over |
//! | `apply`, `rules`, `draft` | Proposals as changes of files; the run's rules; commits to be |
//! | `testing/`, `judges` | The baseline, the gates' runs and what they notice; asking the judges |
//! | `format` | Which files a formatter gets |
//! | `message`, `subject`, `record`, `overrides` | Subject and body; trailers and ledger entries |
//! | `arrangement`, `rewrite` | Dividing what has passed among other commits; writing the branch's own anew |
//! | `recorder` | Rejections, with their evidence |

mod admit;
mod apply;
mod approve;
mod arrangement;
mod candidate;
mod draft;
mod format;
mod judges;
mod land;
mod message;
mod options;
mod overrides;
mod pipeline;
mod prepare;
mod preview;
mod record;
mod recorder;
mod rewrite;
mod rules;
mod subject;
mod summary;
mod terms;
mod test;
mod testing;

pub use apply::Applied;
pub use approve::{Confirmation, Waiver};
pub use arrangement::{Arrangement, Home, Rewrite, Share};
pub use candidate::{Candidate, Cohesion, Proposal, Proposed, Rejected, Removal};
pub use message::{Group, LONGEST_LINE, MOST_LISTED, Message, Rules, check_template};
pub use options::{HookUse, PipelineOptions, Placement, SignOff};
pub use pipeline::{Pipeline, WaitingCommit};
pub use prepare::NO_HOOKS_HINT;
pub use preview::{Preview, preview};
pub use recorder::{News, OnRejection};
pub use summary::FindingSummary;
pub use terms::{Outcome, ProbeHook, Terms, Trial};
pub use test::Expect;
pub use testing::{
    BaselineTiming, BrokenGate, CacheUse, CoverageProbe, FailedTests, NewTest, PastCommit,
    PastVerdict, Proof, TestOptions, Testing, no_gate,
};
