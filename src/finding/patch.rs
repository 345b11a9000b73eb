//! What a diff does to a file as a whole: it makes, moves, copies or removes it, gives it another mode,
//! or gives it bytes that are no lines.

use std::sync::Arc;

use super::together::Edited;
use super::{Edit, Misfit, Text, place_all};
use crate::repo::{Mode, Oid};

/// No delta gives more, so that a short one cannot use up the memory.
const MOST_BYTES: usize = 1 << 30;

/// `Name` is a file's name as the diff writes it, until that is resolved.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct FilePatch<Name = Arc<[u8]>> {
    /// `None` is no file.
    pub from: Option<Name>,
    pub to: Option<Name>,
    /// The old file stays.
    pub is_copy: bool,
    /// Where that is not the old one.
    pub mode: Option<Mode>,
    pub body: PatchBody,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum PatchBody {
    Edits(Arc<[Edit]>),
    /// For the blob `old` alone.
    Binary {
        old: Option<Oid>,
        patch: BinaryPatch,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct BinaryPatch {
    /// Otherwise the data is the new file.
    pub is_delta: bool,
    pub data: Arc<[u8]>,
}

impl<Name> FilePatch<Name> {
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.from.iter().chain(&self.to)
    }

    pub fn with_names<Other, E>(
        &self,
        resolve: impl Fn(&Name) -> Result<Other, E>,
    ) -> Result<FilePatch<Other>, E> {
        let [from, to] = [&self.from, &self.to].map(|it| it.as_ref().map(&resolve).transpose());
        let Self { is_copy, mode, .. } = *self;
        Ok(FilePatch { from: from?, to: to?, is_copy, mode, body: self.body.clone() })
    }
}

impl PatchBody {
    /// `old` is `None` for a new file.
    pub fn applied_to(&self, old: Option<&[u8]>) -> Result<Vec<u8>, Misfit> {
        let bytes = old.unwrap_or_default();
        match self {
            Self::Edits(edits) => {
                let splices = place_all(edits.iter(), &Text::new(bytes.into()))?;
                Ok(Edited::new(bytes, splices.iter().map(|it| (it.range(), &*it.text))).after)
            }
            Self::Binary { old: id, .. }
                if old.is_some() && !id.is_some_and(|it| it.names(bytes)) =>
            {
                Err(Misfit::OtherText)
            }
            Self::Binary { patch, .. } if patch.is_delta => {
                with_delta(bytes, &patch.data).ok_or(Misfit::OtherText)
            }
            Self::Binary { patch, .. } => Ok(patch.data.to_vec()),
        }
    }
}

/// A delta has the two sizes, and then orders to copy from the old bytes or to insert its own.
fn with_delta(old: &[u8], delta: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = delta.iter().copied();
    let mut size = || {
        let mut size = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = bytes.next()?;
            size |= usize::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Some(size);
            }
        }
        None
    };
    let (_, wanted, mut new) = (size()?, size()?, Vec::new());
    while let Some(order) = bytes.next().filter(|_| new.len() <= wanted.min(MOST_BYTES)) {
        if order < 0x80 {
            new.extend(bytes.by_ref().take(order.into()));
            continue;
        }
        // The order's bits say which bytes of each number follow.
        let mut number = |bits: std::ops::Range<u8>| {
            let mut given = bits.clone().filter(|bit| order >> bit & 1 == 1);
            given.try_fold(0, |sum, bit| {
                Some(sum | usize::from(bytes.next()?) << (8 * (bit - bits.start)))
            })
        };
        let (start, length) = (number(0..4)?, number(4..7)?);
        new.extend(old.get(start..start + if length == 0 { 0x10000 } else { length })?);
    }
    (new.len() == wanted).then_some(new)
}
