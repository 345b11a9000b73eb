//! Writing an object as a loose file. gix sets up half a megabyte to compress one, however small.

use std::fs;
use std::io::{self, Write as _};
use std::path::Path;

use gix::objs::Kind;
use zlib_rs::{DeflateConfig, ReturnCode};

use super::Oid;
use crate::process::os;

/// `objects` is the object store's folder. Gives the file's size.
pub(super) fn write(objects: &Path, id: Oid, kind: Kind, bytes: &[u8]) -> io::Result<usize> {
    let object = [&gix::objs::encode::loose_header(kind, bytes.len() as u64), bytes].concat();
    // A tree is mostly hashes, which do not compress.
    let (window_bits, mem_level) = if kind == Kind::Blob { (15, 8) } else { (10, 3) };
    let config = DeflateConfig { window_bits, mem_level, ..DeflateConfig::new(1) };
    let mut room = vec![0; 2 * object.len() + 64];
    let (compressed, ReturnCode::Ok) = zlib_rs::compress_slice(&mut room, &object, config) else {
        return Err(io::Error::other("it cannot be compressed"));
    };
    let name = id.to_string();
    let folder = objects.join(&name[..2]);
    fs::create_dir_all(&folder)?;
    // A garbage collection knows a file that a crash has left by this name.
    let mut draft = tempfile::Builder::new();
    let mut draft = draft.prefix("tmp_obj_").make_in(&folder, os::create_read_only)?;
    draft.as_file_mut().write_all(compressed)?;
    draft.persist(folder.join(&name[2..])).map(|_| compressed.len()).map_err(Into::into)
}
