//! What follows `GIT binary patch`: a size, and deflated bytes in base 85.

use zlib_rs::{InflateConfig, ReturnCode};

use crate::finding::BinaryPatch;
use crate::finding::lines::bare;

const DIGITS: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";

/// The first of a patch's two blocks, of which the second leads back. `None` if it is damaged, or
/// larger than `room`.
pub(super) fn read<'a>(
    mut lines: impl Iterator<Item = &'a [u8]>,
    room: usize,
) -> Option<BinaryPatch> {
    let (kind, size) = str::from_utf8(bare(lines.next()?)).ok()?.split_once(' ')?;
    let size = size.parse().ok().filter(|&size: &usize| size <= room)?;
    let mut deflated = Vec::new();
    for line in lines.map(bare).take_while(|line| !line.is_empty()) {
        deflated.extend(decoded(line)?);
    }
    let mut data = vec![0; size + 1];
    let (data, code) = zlib_rs::decompress_slice(&mut data, &deflated, InflateConfig::default());
    (code == ReturnCode::Ok && data.len() == size && ["literal", "delta"].contains(&kind))
        .then(|| BinaryPatch { is_delta: kind == "delta", data: (&*data).into() })
}

/// A letter gives the number of bytes, and each five digits hold four of them.
fn decoded(line: &[u8]) -> Option<Vec<u8>> {
    let (length, digits) = match *line {
        [letter @ b'A'..=b'Z', ref digits @ ..] => (letter - b'A' + 1, digits),
        [letter @ b'a'..=b'z', ref digits @ ..] => (letter - b'a' + 27, digits),
        _ => return None,
    };
    let mut bytes = Vec::new();
    for five in digits.chunks_exact(5) {
        let value = five.iter().try_fold(0_u32, |sum, digit| {
            sum.checked_mul(85)?.checked_add(DIGITS.iter().position(|it| it == digit)? as u32)
        })?;
        bytes.extend(value.to_be_bytes());
    }
    bytes.get(..length.into()).map(Vec::from)
}
