//! Streams the members of tar and zip archives. Nothing is written to disk, so their paths can do no harm.

use std::{
    cell::Cell,
    fs,
    io::{self, BufReader, Read, Seek},
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use zip::ZipArchive;

use super::{Text, compression::Unpacked, describe, failure, text, unopened};
use crate::{
    model::{Limits, Problem, Size, Source},
    sources::{
        contents::{Contents, Recording},
        layout::{self, Layout},
        records::File,
    },
};

/// The tar reader holds a member's long name and attributes in memory.
const LONGEST_HEADER: u64 = 1 << 20;
/// A zip archive has its index at its end, and a recording is replayed later. Inside an archive, both must be held.
const MOST_HELD: u64 = 64 << 20;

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

    fn allow(&self, bytes: u64) -> io::Result<()> {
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

    pub fn zip_on_disk(&mut self, path: &Path) {
        let result = self.admit().and_then(|()| self.zip(BufReader::new(fs::File::open(path)?)));
        self.close(result);
    }

    fn admit(&self) -> io::Result<()> {
        let deepest = self.file.options.limits.archive_depth;
        if self.depth <= deepest.min(32) {
            return Ok(());
        }
        let message =
            format!("archives are nested more than {deepest} deep, the limit that `--max-archive-depth` sets");
        Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
    }

    fn close(&mut self, result: io::Result<()>) {
        (self.out)(match result {
            Ok(()) => Contents { time: layout::insights_time(&self.file.name), ..Contents::default() },
            Err(error) => Contents::error(failure(&self.file.name, &error)),
        });
    }

    fn tar(&mut self, reader: &mut dyn Read) -> io::Result<()> {
        let allowance = Cell::new(LONGEST_HEADER);
        let mut archive = tar::Archive::new(Strict { reader, allowance: &allowance, failure: None });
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
            allowance.set(LONGEST_HEADER);
        }
        // A compressed stream has its checksum at its end.
        io::copy(archive.into_inner().reader, &mut io::sink()).map(drop)
    }

    fn zip(&mut self, mut reader: impl Read + Seek) -> io::Result<()> {
        let Ok(mut archive) = ZipArchive::new(&mut reader) else {
            reader.rewind()?;
            self.zip_members(&mut reader).ok();
            return Err(io::ErrorKind::UnexpectedEof.into());
        };
        for index in 0..archive.len() {
            match archive.by_index(index) {
                Ok(mut member) => self.zip_member(&mut member)?,
                Err(error) => (self.out)(Contents::error(failure(&self.file.name, &io::Error::other(error)))),
            }
        }
        Ok(())
    }

    fn zip_stream(&mut self, reader: &mut dyn Read) -> io::Result<()> {
        let mut held = Vec::new();
        let result = reader.take(MOST_HELD).read_to_end(&mut held);
        if held.len() as u64 == MOST_HELD {
            return self.zip_members(&mut held.as_slice().chain(reader));
        }
        self.zip(io::Cursor::new(held)).and(result.map(drop))
    }

    /// Reads from the front, with no index. That fails at a member whose size is written after it.
    fn zip_members(&mut self, mut reader: &mut dyn Read) -> io::Result<()> {
        while let Some(mut member) = zip::read::read_zipfile_from_stream(&mut reader)? {
            self.zip_member(&mut member)?;
        }
        Ok(())
    }

    fn zip_member(&mut self, member: &mut zip::read::ZipFile<'_, impl Read>) -> io::Result<()> {
        let size = member.size();
        self.budget.spend(size.try_into().unwrap_or(usize::MAX / 2).min(usize::MAX / 2))?;
        if member.is_file() {
            let path = String::from_utf8_lossy(member.name_raw()).replace('\\', "/");
            self.member(&path, &mut Exact { reader: member, left: size });
        }
        Ok(())
    }

    fn member(&mut self, path: &str, reader: &mut dyn Read) {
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
    match reader.take(MOST_HELD).read_to_end(&mut held) {
        Err(error) => Contents::error(failure(file, &error)),
        Ok(len) if len as u64 == MOST_HELD => {
            let problem =
                Problem::new(Source::file(file), "this recording is too long to be replayed from inside an archive");
            Contents::error(problem.help("unpack it first"))
        }
        Ok(_) => {
            let recording = Recording { file: file.into(), reader: Box::new(io::Cursor::new(held)) };
            Contents { recording: Some(recording), ..Contents::default() }
        }
    }
}

/// The tar reader's own errors quote the bytes that it took for a header.
fn damaged(error: io::Error) -> io::Error {
    if error.kind() == io::ErrorKind::Other { io::Error::other("the archive is damaged") } else { error }
}

/// A tar archive marks its own end, so running out of bytes means that it was cut. The tar reader would not say so.
struct Strict<'r> {
    reader: &'r mut dyn Read,
    allowance: &'r Cell<u64>,
    /// The first failure is repeated, since both a member and the archive meet it.
    failure: Option<(io::ErrorKind, String)>,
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

/// Holds a zip member to the size that it claims, which is what it was charged for.
struct Exact<R> {
    reader: R,
    left: u64,
}

impl<R: Read> Read for Exact<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.reader.read(buffer)?;
        self.left = self.left.checked_sub(len as u64).ok_or_else(|| io::Error::other("it is larger than it claims"))?;
        if len == 0 && self.left > 0 && !buffer.is_empty() { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(len) }
    }
}
