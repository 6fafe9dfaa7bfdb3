//! Streams the members of tar and zip archives. Nothing is written to disk, so their paths can do no harm.

use std::{
    cell::Cell,
    io::{self, Read},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use super::{Text, compression::Unpacked, describe, failure, text, unopened};
use crate::{
    input::{
        contents::{Contents, Recording},
        layout::{self, Layout},
        records::File,
    },
    model::{Limits, Problem, Size, Source},
};

/// A zip archive has its index at its end, and a recording is replayed later. Inside an archive, both must be held.
pub(super) const MAX_HELD: u64 = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Tar,
    Zip,
}

impl Format {
    pub fn of(head: &[u8]) -> Option<Self> {
        if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") {
            return Some(Self::Zip);
        }
        // The oldest format has no magic number, but every header has a checksum.
        let block = head.get(..512)?;
        let sum: u32 = block
            .iter()
            .enumerate()
            .map(|(at, &byte)| if (148..156).contains(&at) { 32 } else { u32::from(byte) })
            .sum();
        let has_checksum = tar::Header::from_byte_slice(block).cksum().is_ok_and(|written| written == sum);
        (has_checksum && block.contains(&0)).then_some(Self::Tar)
    }
}

/// The bytes that an archive and all within it may still unpack to.
#[derive(Clone)]
pub(super) struct Budget {
    spent: Arc<AtomicU64>,
    limit: Size,
}

impl Budget {
    pub fn new(limits: &Limits) -> Self {
        Self { spent: Arc::default(), limit: limits.archive_size }
    }

    pub fn spend(&self, bytes: usize) -> io::Result<usize> {
        self.allow(self.spent.fetch_add(bytes as u64, Ordering::Relaxed) + bytes as u64).map(|()| bytes)
    }

    pub(super) fn allow(&self, bytes: u64) -> io::Result<()> {
        if bytes <= self.limit.0 {
            return Ok(());
        }
        let message = format!("it unpacks to more than {}, the limit that `--max-archive-size` sets", self.limit);
        Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
    }
}

pub(super) struct Archive<'a, 'o> {
    pub file: File<'a>,
    /// 1 for the outermost.
    pub depth: usize,
    pub budget: Budget,
    pub out: &'o mut dyn FnMut(Contents<'a>),
}

impl Archive<'_, '_> {
    pub fn read(&mut self, format: Format, reader: &mut dyn Read) {
        let result = self.admit().and_then(|()| match format {
            Format::Tar => self.tar(reader),
            Format::Zip => self.zip_stream(reader),
        });
        self.close(result);
    }

    pub(super) fn admit(&self) -> io::Result<()> {
        let deepest = self.file.options.limits.archive_depth;
        if self.depth <= deepest.min(32) {
            return Ok(());
        }
        let message =
            format!("archives are nested more than {deepest} deep, the limit that `--max-archive-depth` sets");
        Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
    }

    pub(super) fn close(&mut self, result: io::Result<()>) {
        (self.out)(match result {
            Ok(()) => Contents { time: layout::insights_time(&self.file.name), ..Contents::default() },
            Err(error) => Contents::error(failure(&self.file.name, &error)),
        });
    }

    pub(super) fn member(&mut self, path: &str, reader: &mut dyn Read) {
        let path = path.trim_start_matches("./");
        let name = format!("{}/{}", self.file.name, path.trim_start_matches('/'));
        let file = describe(name.into(), Err("an archive"), false, &self.file.options);
        if file.layout == Layout::Unwanted || path.split('/').any(|step| step == ".git") {
            return;
        }
        let mut unpacked = match Unpacked::new(reader, &self.budget) {
            Ok(unpacked) => unpacked,
            Err(error) => return (self.out)(unopened(&file, &error)),
        };
        if let Some(format) = Format::of(unpacked.head()) {
            let mut inner = Archive { file, depth: self.depth + 1, budget: self.budget.clone(), out: self.out };
            return inner.read(format, &mut unpacked);
        }
        (self.out)(match text(unpacked, &file) {
            Text::Done(contents) => *contents,
            Text::Plain(cursor) => Contents::whole(cursor, file),
            Text::Recording(cursor) => hold_recording(cursor.into_reader(), &file.name),
        });
    }
}

fn hold_recording<'a>(reader: impl Read, file: &str) -> Contents<'a> {
    let mut held = Vec::new();
    match reader.take(MAX_HELD).read_to_end(&mut held) {
        Err(error) => Contents::error(failure(file, &error)),
        Ok(len) if len as u64 == MAX_HELD => {
            let problem =
                Problem::input(Source::file(file), "this recording is too long to be replayed from inside an archive");
            Contents::error(problem.with_help("unpack it first"))
        }
        Ok(_) => {
            let recording = Recording { file: file.into(), reader: Box::new(io::Cursor::new(held)) };
            Contents { recording: Some(recording), ..Contents::default() }
        }
    }
}

/// An archive marks its own end, so running out of bytes means that it was cut. Its reader would not say so.
pub(super) struct Strict<'r> {
    pub reader: &'r mut dyn Read,
    /// How many more bytes may be read.
    allowance: &'r Cell<u64>,
    /// The first failure is repeated, since both a member and the archive meet it.
    failure: Option<(io::ErrorKind, String)>,
}

impl<'r> Strict<'r> {
    pub fn new(reader: &'r mut dyn Read, allowance: &'r Cell<u64>) -> Self {
        Self { reader, allowance, failure: None }
    }
}

impl Read for Strict<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.failure.is_none() {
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
        }
        Err(self.failure.clone().map_or(io::ErrorKind::Other.into(), |(kind, cause)| io::Error::new(kind, cause)))
    }
}
