//! `i18n.commitEncoding`. Git does the conversions, so they are those that `git log` will undo.

use gix::objs::Kind;

use super::Repo;
use crate::error::Result;

pub(super) const UTF_8: &str = "UTF-8";

/// What a message's bytes are in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum MessageEncoding {
    /// What `i18n.commitEncoding` says, like all that people and hooks write.
    #[default]
    Configured,
    /// For text of ours that the configured encoding cannot hold.
    Utf8,
}

impl Repo {
    /// `None` for UTF-8.
    pub(super) fn commit_encoding(&self) -> Option<&str> {
        let is_utf8 = |name: &str| [UTF_8, "UTF8"].iter().any(|it| it.eq_ignore_ascii_case(name));
        self.settings.get("i18n.commitEncoding").filter(|name| !is_utf8(name))
    }

    /// `None` if the bytes are not in `from`, or `to` cannot hold them.
    pub(super) fn recode(&self, bytes: &[u8], from: &str, to: &str) -> Result<Option<Vec<u8>>> {
        // ISO-2022 switches between its sets with escapes.
        if from == to || (bytes.is_ascii() && !bytes.contains(&0x1b)) {
            return Ok(Some(bytes.into()));
        }
        let (tree, who) = (self.empty_tree(), "a <a> 0 +0000");
        let header = format!("tree {tree}\nauthor {who}\ncommitter {who}\nencoding {from}\n\n");
        let commit = self.write(Kind::Commit, &[header.as_bytes(), bytes].concat())?;
        let show = self.git(["log", "-1", "--no-show-signature", "--format=format:%B"]);
        let recoded =
            show.args([format!("--encoding={to}"), commit.to_string()]).arg("--").run()?;
        // What git cannot convert, it passes through.
        Ok(Some(recoded).filter(|recoded| recoded != bytes))
    }

    /// Bytes in the configured encoding, as text.
    pub fn message_as_text(&self, bytes: &[u8]) -> Result<String> {
        let recoded = self.recode(bytes, self.commit_encoding().unwrap_or(UTF_8), UTF_8)?;
        Ok(String::from_utf8_lossy(recoded.as_deref().unwrap_or(bytes)).into())
    }

    /// A message that we wrote, in the configured encoding if it fits.
    pub fn encode_message(&self, text: &str) -> Result<(Vec<u8>, MessageEncoding)> {
        let wanted = self.commit_encoding().unwrap_or(UTF_8);
        // Few encodings have our own punctuation.
        for text in [text, &text.replace('—', "-").replace('…', "...")] {
            if let Some(bytes) = self.recode(text.as_bytes(), UTF_8, wanted)? {
                return Ok((bytes, MessageEncoding::Configured));
            }
        }
        Ok((text.into(), MessageEncoding::Utf8))
    }
}
