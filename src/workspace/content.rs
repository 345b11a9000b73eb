//! One version of a file, in memory.

use std::collections::HashSet;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::finding::{lines, removes_import_in_use};
use crate::repo::Mode;

/// A file, or a symlink with its target as the bytes.
#[derive(Debug, Clone, Eq, Serialize, Deserialize)]
pub struct Content {
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    pub bytes: Arc<[u8]>,
    /// Permission bits. `None` for a symlink.
    pub permissions: Option<u32>,
    /// What a tree or a diff says, for a checkout whose permission bits git ignores.
    #[serde(skip)]
    pub stated_mode: Option<Mode>,
    /// Set for a file with a `working-tree-encoding`, whose `bytes` are git's form of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoded: Option<Encoded>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Encoded {
    /// The exact bytes, if this version was read from a file.
    pub on_disk: Option<Arc<[u8]>>,
}

impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        (&self.bytes, self.permissions) == (&other.bytes, other.permissions)
    }
}

fn to_base64<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&BASE64_STANDARD.encode(bytes))
}

fn from_base64<'de, D: Deserializer<'de>>(from: D) -> Result<Arc<[u8]>, D::Error> {
    BASE64_STANDARD
        .decode(String::deserialize(from)?)
        .map(Arc::from)
        .map_err(serde::de::Error::custom)
}

impl Content {
    pub fn new(bytes: Vec<u8>, mode: Mode) -> Self {
        let permissions = if mode == Mode::Executable { 0o755 } else { 0o644 };
        let permissions = (mode != Mode::Symlink).then_some(permissions);
        Self { bytes: bytes.into(), permissions, stated_mode: None, encoded: None }
    }

    #[must_use]
    pub fn with_bytes(&self, bytes: Vec<u8>) -> Self {
        let encoded = self.encoded.as_ref().map(|_| Encoded::default());
        Self { bytes: bytes.into(), encoded, ..*self }
    }

    /// With `mode` as its stated one, and the usual permission bits of that if it had another.
    #[must_use]
    pub fn with_mode(self, mode: Option<Mode>) -> Self {
        let other = mode.filter(|&mode| mode != self.mode());
        let permissions =
            other.map_or(self.permissions, |it| Self::new(Vec::new(), it).permissions);
        Self { permissions, stated_mode: mode.or(self.stated_mode), ..self }
    }

    /// With the permission bits of `file`, where git sees the same mode in both.
    #[must_use]
    pub fn with_permissions_of(self, file: Option<&Self>) -> Self {
        let alike = file.filter(|file| file.mode() == self.mode());
        Self { permissions: alike.map_or(self.permissions, |file| file.permissions), ..self }
    }

    pub fn mode(&self) -> Mode {
        match self.permissions {
            None => Mode::Symlink,
            Some(bits) if bits & 0o100 != 0 => Mode::Executable,
            Some(_) => Mode::File,
        }
    }

    /// Whether git would store these very bytes, whatever the file's attributes.
    pub fn is_in_gits_form(&self) -> bool {
        self.encoded.is_some() || self.permissions.is_none()
    }

    /// Whether git would see no difference.
    pub fn same(a: Option<&Self>, b: Option<&Self>) -> bool {
        a.map(|a| (&a.bytes, a.mode())) == b.map(|b| (&b.bytes, b.mode()))
    }

    /// Whether `version` has the change from `old` to `new`, or has been edited on top of it: it
    /// has most of the lines that the change adds, or if it adds none, few of those that it removes.
    pub fn may_have_change(version: Option<&Self>, old: Option<&Self>, new: Option<&Self>) -> bool {
        if Self::same(version, old) || Self::same(version, new) {
            return !Self::same(version, old);
        }
        if let Some(with_change) = Self::merge(old, version, new) {
            return !Self::same(old, new) && Self::same(with_change.as_ref(), version);
        }
        let [version, old, new] = [version, old, new].map(|side| {
            HashSet::<_>::from_iter(
                side.into_iter().flat_map(|it| lines::split(&it.bytes)).map(lines::bare),
            )
        });
        let (added, removed) = (&new - &old, &old - &new);
        if added.is_empty() {
            return 2 * (&removed & &version).len() < removed.len();
        }
        2 * (&added & &version).len() >= added.len()
    }

    /// Whether the change from `old` to `new` could still be made to `version`, with no collision.
    pub fn lacks_change(version: Option<&Self>, old: Option<&Self>, new: Option<&Self>) -> bool {
        Self::merge(old, version, new).is_some_and(|with| !Self::same(with.as_ref(), version))
    }

    /// Whether `version` has one of the runs of lines that changed from `old` to `new`.
    pub fn has_part_of_change(
        version: Option<&Self>,
        old: Option<&Self>,
        new: Option<&Self>,
    ) -> bool {
        let [version, old, new] = [version, old, new].map(|it| it.map_or(&[][..], |it| &it.bytes));
        let [own, wanted] = [version, new].map(|later| {
            HashSet::<_>::from_iter(
                lines::hunks(old, later).into_iter().map(|it| (it.old, &later[it.new])),
            )
        });
        !own.is_disjoint(&wanted)
    }

    /// Whether they differ in more than layout: spacing, quotes, brackets and separators.
    pub fn is_reworded(a: Option<&Self>, b: Option<&Self>) -> bool {
        let is_layout = |byte: &&u8| byte.is_ascii_whitespace() || b"'\"(),;\\".contains(byte);
        let [a, b] = [a, b].map(|side| {
            side.into_iter().flat_map(|it| it.bytes.iter()).filter(move |byte| !is_layout(byte))
        });
        a.ne(b)
    }

    pub fn words(version: Option<&Self>) -> HashSet<&[u8]> {
        let is_gap = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
        version.iter().flat_map(|it| it.bytes.split(is_gap)).filter(|it| !it.is_empty()).collect()
    }

    /// The user's `work` with the fix from `old` to `new` in it, as `merge` gives it. The fix must
    /// not take away an import that the work needs.
    #[allow(clippy::option_option)]
    pub fn merge_fix(
        old: Option<&Self>,
        work: Option<&Self>,
        new: Option<&Self>,
    ) -> Option<Option<Self>> {
        let merged = Self::merge(old, work, new)?;
        let [old, new, work, both] =
            [old, new, work, merged.as_ref()].map(|it| it.map_or(&[][..], |it| &it.bytes));
        (!removes_import_in_use(old, new, work, both)).then_some(merged)
    }

    /// Both sides' changes to `base`. The outer `None` is a collision, the inner one no file.
    #[allow(clippy::option_option)]
    pub fn merge(
        base: Option<&Self>,
        ours: Option<&Self>,
        theirs: Option<&Self>,
    ) -> Option<Option<Self>> {
        if Self::same(base, theirs) || Self::same(ours, theirs) {
            return Some(ours.cloned());
        }
        let Some(((base, ours), theirs)) = base.zip(ours).zip(theirs) else {
            return Self::same(base, ours).then(|| theirs.cloned());
        };
        if [base, ours, theirs].iter().any(|side| side.permissions.is_none()) {
            return Self::same(Some(base), Some(ours)).then(|| Some(theirs.clone()));
        }
        let bytes = crate::finding::merge(&base.bytes, &ours.bytes, &theirs.bytes)?;
        Some(Some(if theirs.mode() == base.mode() { ours } else { theirs }.with_bytes(bytes)))
    }
}
