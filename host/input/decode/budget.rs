//! Bounds what an archive or a compressed file may cost.

use std::{
    cell::Cell,
    io::{self, Read},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use crate::model::{Limit, Limits};

/// The bytes that an archive and all within it may unpack to. Clones share the count.
#[derive(Clone)]
pub(super) struct Budget {
    spent: Arc<AtomicU64>,
    limits: Arc<Limits>,
}

impl Budget {
    pub fn new(limits: &Limits) -> Self {
        Self { spent: Arc::default(), limits: Arc::new(*limits) }
    }

    /// Returns `bytes`, unless they exhaust the budget.
    pub fn spend(&self, bytes: usize) -> io::Result<usize> {
        let spent_before = self.spent.fetch_add(bytes as u64, Ordering::Relaxed);
        self.check_size(spent_before + bytes as u64)?;
        Ok(bytes)
    }

    pub fn check_size(&self, bytes: u64) -> io::Result<()> {
        let limit = self.limits.archive_size;
        if bytes <= limit.0 {
            return Ok(());
        }
        let name = self.limits.name(Limit::ArchiveSize);
        let message = format!("it unpacks to more than {limit}, the limit that {name} sets");
        Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
    }
}

/// Charges a budget for what a member unpacks to, whatever size the member claims.
pub(super) struct CountingReader<R> {
    pub reader: R,
    pub budget: Budget,
}

impl<R: Read> Read for CountingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.budget.spend(self.reader.read(buffer)?)
    }
}

/// Fails at the end of its input, and past an allowance. An archive marks its own end, so running out of bytes means
/// that it was cut, and the `tar` crate would not say so.
pub(super) struct LimitedReader<'r> {
    pub reader: &'r mut dyn Read,
    /// How many more bytes may be read.
    allowance: &'r Cell<u64>,
    /// The first failure is repeated, since both a member and the archive meet it.
    failure: Option<(io::ErrorKind, String)>,
}

impl<'r> LimitedReader<'r> {
    pub fn new(reader: &'r mut dyn Read, allowance: &'r Cell<u64>) -> Self {
        Self { reader, allowance, failure: None }
    }
}

impl Read for LimitedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some((kind, cause)) = &self.failure {
            return Err(io::Error::new(*kind, cause.clone()));
        }
        let error = match self.reader.read(buffer) {
            Ok(0) if !buffer.is_empty() => io::ErrorKind::UnexpectedEof.into(),
            Ok(len) if let Some(left) = self.allowance.get().checked_sub(len as u64) => {
                self.allowance.set(left);
                return Ok(len);
            }
            Ok(_) => io::Error::new(io::ErrorKind::InvalidData, "a member's header is too long"),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Err(error),
            Err(error) => error,
        };
        self.failure = Some((error.kind(), error.to_string()));
        Err(error)
    }
}
