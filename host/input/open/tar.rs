//! Streams the members of a tar archive.

use std::{
    cell::Cell,
    io::{self, Read},
};

use super::archive::{Archive, Strict};

/// The tar reader holds a member's long name and attributes in memory.
const MAX_HEADER: u64 = 1 << 20;

impl Archive<'_, '_> {
    pub(super) fn tar(&mut self, reader: &mut dyn Read) -> io::Result<()> {
        let allowance = Cell::new(MAX_HEADER);
        let mut archive = tar::Archive::new(Strict::new(reader, &allowance));
        let mut total = 0u64;
        for entry in archive.entries()? {
            let mut entry = entry.map_err(damaged)?;
            total = total.saturating_add(entry.size());
            self.budget.allow(total)?;
            allowance.set(u64::MAX);
            if entry.header().entry_type().is_file() || entry.header().entry_type().is_gnu_sparse() {
                let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                self.member(&path, &mut entry);
            }
            io::copy(&mut entry, &mut io::sink())?;
            allowance.set(MAX_HEADER);
        }
        // A compressed stream has its checksum at its end.
        io::copy(archive.into_inner().reader, &mut io::sink()).map(drop)
    }
}

/// The tar reader's own errors quote the bytes that it took for a header.
fn damaged(error: io::Error) -> io::Error {
    if error.kind() == io::ErrorKind::Other { io::Error::other("the archive is damaged") } else { error }
}
