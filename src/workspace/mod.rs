//! Where changes are laid out to be formatted, tested and judged, and how that is undone.
//!
//! Whatever way a run ends, the user's uncommitted work is back or one `git fix recover` away: each
//! step is in the journal before it is taken. Nothing here decides whether a change is good.
//!
//! | File | Job |
//! |---|---|
//! | `checkout` | [`Workspace`]: a checkout for the length of one run |
//! | `opening`, `commands`, `landing` | Its start and end; running something in it; moving its branch |
//! | `options`, `lock` | What a run may do with uncommitted work; one run at a time |
//! | `content`, `changes`, `disk`, `blobs` | Versions of files: in memory, on disk and as git stores them |
//! | `patching`, `unified` | A change from a diff, and a diff from a change |
//! | `spellings` | Names that ignore case, or are normalised |
//! | `base`, `forecast` | Which files a fix may edit, in a run and in a dry run |
//! | `applied`, `staged` | The files that hold a fix right now; what others have staged |
//! | `stash/`, `kept` | Setting work aside and putting it back; versions that collided |
//! | `isolation/` | Leaving work alone, and merging each fix into it |
//! | `own_edit`, `lending` | Work that is itself the fix; what a formatter or a hook makes of a fix |
//! | `watch`, `meddling`, `ignored` | What an agent changed; what it did to git; and to files that git ignores |
//! | `scan`, `read_only` | What changed without a fix; what changed while a linter ran |
//! | `monitor`, `sight` | Which files were written; what the gates can see besides the fix |
//! | `worktree` | Linked worktrees of our own |
//! | `journal`, `recovery` | What is half done, and finishing or undoing it |

mod applied;
mod base;
mod blobs;
mod changes;
mod checkout;
mod commands;
mod content;
pub mod disk;
mod forecast;
mod ignored;
mod isolation;
mod journal;
mod kept;
mod landing;
mod lending;
mod lock;
mod meddling;
mod monitor;
mod opening;
mod options;
mod own_edit;
mod patching;
mod read_only;
mod recovery;
mod scan;
mod sight;
pub mod spellings;
mod staged;
mod stash;
mod unified;
pub mod watch;
pub mod worktree;

pub use applied::CHANGED_MEANWHILE;
pub use base::BaseFiles;
pub use blobs::{Blobs, content_of, merge_entries};
pub use changes::{Change, Changes, Contents};
pub use checkout::Workspace;
pub use content::Content;
pub use forecast::Forecast;
pub use ignored::IgnoredFiles;
pub use isolation::{Isolation, PastTree, ScratchTree, about_a_submodule};
pub use journal::{Activity, RunInfo, activity, files_under_test};
pub use kept::{Keeper, Kept};
pub use landing::Landing;
pub use lock::RunLock;
pub use opening::Site;
pub use options::{CheckoutKind, WorkHandling, WorkspaceOptions, no_commits};
pub use read_only::ReadOnly;
pub use recovery::{Recovered, busy, recover};
pub use sight::Look;
pub use stash::{LeftInPlace, Snapshot, is_installed_or_cached};
