//! The bytes that the daemon writes to a file.
//!
//! A source decodes to less than its own length, so it is held whole. Only gzip can expand, and that is streamed.

use std::{error::Error, fmt, io::Read};

use flate2::bufread::MultiGzDecoder;

use crate::{data_url::DataUrl, entries::File};

/// The size past which a file's contents are not decoded, unless the caller chooses another: 64 MiB.
pub const DEFAULT_SIZE_LIMIT: u64 = 64 << 20;

const CHUNK_SIZE: u64 = 32 << 10;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const MAX_DEFLATE_RATIO: u64 = 1032;

/// Why a file's bytes are not to be had.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DecodeError {
    /// The source is remote or empty. The daemon fetches nothing.
    NotDataUrl,
    /// The source is a malformed data URL.
    Malformed,
    /// `compression` is `gzip`, and the data is not, or is damaged.
    NotGzip,
    /// The contents are larger than the caller's limit. The daemon has no such limit.
    TooLarge {
        /// In bytes.
        limit: u64,
    },
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotDataUrl => f.write_str("the source is not a data URL, and the daemon fetches nothing"),
            Self::Malformed => f.write_str("the source is a malformed data URL"),
            Self::NotGzip => f.write_str("the compression is `gzip`, but the contents are not valid gzip"),
            Self::TooLarge { limit } if *limit > 0 && limit.is_multiple_of(1 << 20) => {
                write!(f, "the contents are larger than the limit of {} MiB", limit >> 20)
            }
            Self::TooLarge { limit } => write!(f, "the contents are larger than the limit of {limit} bytes"),
        }
    }
}

impl Error for DecodeError {}

impl<'a> File<'a> {
    /// The bytes, decoded and gunzipped. Memory grows up to `limit`, so pass no more than can be held.
    pub fn contents(self, limit: u64) -> Result<Vec<u8>, DecodeError> {
        let raw = self.raw_contents()?;
        let mut stream = Stream::open(&raw, self.is_gzipped(), limit)?;
        let mut contents = Vec::new();
        while let chunk @ [_, ..] = stream.next_chunk()? {
            contents.extend_from_slice(chunk);
        }
        Ok(contents)
    }

    /// The bytes, decoded but not gunzipped. That is how the daemon reads `registries.conf` for its safety check.
    pub fn raw_contents(self) -> Result<Vec<u8>, DecodeError> {
        self.data_url()?.map_or(Ok(Vec::new()), |url| url.decode().or(Err(DecodeError::Malformed)))
    }

    /// The number of bytes, counted without holding them.
    pub fn size(self, limit: u64) -> Result<u64, DecodeError> {
        let raw = self.raw_contents()?;
        let mut stream = Stream::open(&raw, self.is_gzipped(), limit)?;
        while !stream.next_chunk()?.is_empty() {}
        Ok(stream.size)
    }

    /// Whether both files get the same bytes, compared without holding them. It stops at the first difference.
    pub fn has_same_contents(self, other: File<'_>, limit: u64) -> Result<bool, DecodeError> {
        let (raw, other_raw) = (self.raw_contents()?, other.raw_contents()?);
        let mut ours = Stream::open(&raw, self.is_gzipped(), limit)?;
        let mut theirs = Stream::open(&other_raw, other.is_gzipped(), limit)?;
        loop {
            match (ours.next_chunk()?, theirs.next_chunk()?) {
                ([], []) => return Ok(true),
                (ours, theirs) if ours != theirs => return Ok(false),
                _ => {}
            }
        }
    }

    /// A file without a source is empty, whereas one whose source is `""` fails.
    fn data_url(self) -> Result<Option<DataUrl<'a>>, DecodeError> {
        match self.source() {
            None => Ok(None),
            Some(url) if url.starts_with("data:") => DataUrl::parse(url).map(Some).or(Err(DecodeError::Malformed)),
            Some(_) => Err(DecodeError::NotDataUrl),
        }
    }
}

/// Contents in chunks, all of one size but the last, so that two streams can be compared chunk by chunk.
struct Stream<'a> {
    reader: Box<dyn Read + 'a>,
    chunk: Vec<u8>,
    size: u64,
    limit: u64,
}

impl<'a> Stream<'a> {
    fn open(raw: &'a [u8], is_gzipped: bool, limit: u64) -> Result<Self, DecodeError> {
        let reader: Box<dyn Read> = if !is_gzipped {
            Box::new(raw)
        } else if !raw.starts_with(&GZIP_MAGIC) {
            return Err(DecodeError::NotGzip);
        } else if declared_size(raw).is_some_and(|size| size > limit) {
            return Err(DecodeError::TooLarge { limit });
        } else {
            Box::new(MultiGzDecoder::new(raw))
        };
        Ok(Self { reader, chunk: Vec::new(), size: 0, limit })
    }

    /// The chunk is empty at the end.
    fn next_chunk(&mut self) -> Result<&[u8], DecodeError> {
        self.chunk.clear();
        let read = self.reader.by_ref().take(CHUNK_SIZE).read_to_end(&mut self.chunk).or(Err(DecodeError::NotGzip))?;
        self.size += read as u64;
        if self.size > self.limit { Err(DecodeError::TooLarge { limit: self.limit }) } else { Ok(&self.chunk) }
    }
}

/// The size in gzip's trailer, which refuses an honest bomb without inflating it. A size that so few bytes cannot reach
/// is a sign of damage instead.
fn declared_size(gzip: &[u8]) -> Option<u64> {
    let size = u64::from(u32::from_le_bytes(*gzip.last_chunk()?));
    (size <= gzip.len() as u64 * MAX_DEFLATE_RATIO).then_some(size)
}
