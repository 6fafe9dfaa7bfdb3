//! Streams the members of a tar archive.

use std::{
    cell::Cell,
    io::{self, Read},
    ops::Range,
};

use super::budget::{Budget, LimitedReader};

const HEADER_LEN: usize = 512;
const CHECKSUM_FIELD: Range<usize> = 148..156;
/// The `tar` crate holds a member's long name and attributes in memory.
const MAX_HEADER: u64 = 1 << 20;

/// The oldest format has no magic number, but every header has a checksum.
pub(super) fn has_header(head: &[u8]) -> bool {
    let Some(block) = head.get(..HEADER_LEN) else { return false };
    let summand = |(index, &byte): (usize, &u8)| u32::from(if CHECKSUM_FIELD.contains(&index) { b' ' } else { byte });
    let sum: u32 = block.iter().enumerate().map(summand).sum();
    block.contains(&0) && tar::Header::from_byte_slice(block).cksum().is_ok_and(|written| written == sum)
}

/// Gives `visit` the path and the contents of each regular file, and the path alone of each symbolic link.
pub(super) fn read(
    reader: &mut dyn Read,
    budget: &Budget,
    visit: &mut dyn FnMut(&str, Option<&mut dyn Read>),
) -> io::Result<()> {
    let allowance = Cell::new(MAX_HEADER);
    let mut archive = tar::Archive::new(LimitedReader::new(reader, &allowance));
    let mut total_size = 0u64;
    for entry in archive.entries()? {
        let mut entry = entry.map_err(without_quoted_bytes)?;
        total_size = total_size.saturating_add(entry.size());
        budget.check_size(total_size)?;
        allowance.set(u64::MAX);
        let entry_type = entry.header().entry_type();
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        if entry_type.is_file() || entry_type.is_gnu_sparse() {
            visit(&path, Some(&mut entry));
        } else if entry_type.is_symlink() {
            visit(&path, None);
        }
        io::copy(&mut entry, &mut io::sink())?;
        allowance.set(MAX_HEADER);
    }
    // A compressed stream has its checksum at its end.
    io::copy(archive.into_inner().reader, &mut io::sink())?;
    Ok(())
}

/// The `tar` crate's own errors quote the bytes that it took for a header.
fn without_quoted_bytes(error: io::Error) -> io::Error {
    if error.kind() == io::ErrorKind::Other { io::Error::other("the archive is damaged") } else { error }
}
