//! What a pass has to say to each thread. An agent may write this file itself.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::config::MAX_BYTES;
use crate::error::{Error, Result};
use crate::{store, text};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    /// With one commit.
    Done,
    /// With replies alone.
    #[default]
    Answered,
    Blocked,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Reply {
    pub id: String,
    pub reply: String,
    /// The pass's commit holds nothing for this thread.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_change: bool,
}

impl Reply {
    pub fn new(id: impl Into<String>, reply: impl Into<String>) -> Self {
        Self { id: id.into(), reply: reply.into(), no_change: false }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Manifest {
    pub status: Ending,
    #[serde(default)]
    pub threads: Vec<Reply>,
    pub summary: Option<String>,
    pub reason: Option<String>,
    /// `pass answer` cannot know whether a commit will follow, and leaves the status to the facts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub status_follows_commit: bool,
}

impl Manifest {
    pub fn load(file: &Path) -> Result<Option<Self>> {
        let bad = |cause: String| {
            Error::input(
                "bad-manifest",
                format!("cannot read the manifest {}: {cause}", file.display()),
            )
        };
        let Some(bytes) = store::read_up_to(file, MAX_BYTES + 1)? else { return Ok(None) };
        if bytes.len() as u64 > MAX_BYTES {
            return Err(bad("it is larger than the limit of 1 MiB".into()));
        }
        serde_json::from_str(&text::decode(&bytes))
            .map(Some)
            .map_err(|cause| bad(cause.to_string()))
    }

    #[must_use]
    pub fn given(self, has_commit: bool) -> Self {
        let by_facts = if has_commit { Ending::Done } else { Ending::Answered };
        Self { status: if self.status_follows_commit { by_facts } else { self.status }, ..self }
    }

    /// With more replies, which a blocked pass cannot have.
    #[must_use]
    pub fn with(mut self, replies: Vec<Reply>) -> Self {
        if self.status == Ending::Blocked && !replies.is_empty() {
            (self.status, self.reason) = (Ending::Answered, None);
        }
        self.threads.extend(replies);
        self
    }

    pub fn blocked(reason: String) -> Self {
        Self { status: Ending::Blocked, reason: Some(reason), ..Self::default() }
    }
}
