//! Undoes gzip, xz and zstd, which are told by their first bytes and never by a file's name.

use std::io::{self, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use liblzma::{bufread::XzDecoder, stream};

use super::budget::Budget;

/// Enough for the header of a tar archive.
const HEAD: usize = 1024;
const BUFFER: usize = 64 << 10;
/// Twice what `xz -9` needs.
const XZ_MEMORY: u64 = 160 << 20;

/// A reader whose first bytes have been looked at.
struct Peeked<R> {
    head: io::Cursor<Vec<u8>>,
    /// An error met while reading the head. It is returned once the head has been consumed.
    failure: Option<io::Error>,
    rest: R,
}

impl<R: Read> Peeked<R> {
    fn new(mut rest: R) -> Self {
        let mut head = Vec::with_capacity(HEAD);
        let failure = rest.by_ref().take(HEAD as u64).read_to_end(&mut head).err();
        Self { head: io::Cursor::new(head), failure, rest }
    }
}

impl<R: Read> Read for Peeked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.head.read(buffer)? {
            0 => self.failure.take().map_or_else(|| self.rest.read(buffer), Err),
            len => Ok(len),
        }
    }
}

enum Codec<R> {
    None(Peeked<R>),
    Gzip(Box<MultiGzDecoder<BufReader<Peeked<R>>>>, Budget),
    Xz(XzDecoder<BufReader<Peeked<R>>>, Budget),
    Zstd(zstd::Decoder<'static, BufReader<Peeked<R>>>, Budget),
}

impl<R: Read> Read for Codec<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::None(reader) => reader.read(buffer),
            Self::Gzip(reader, budget) => budget.spend(reader.read(buffer)?),
            Self::Xz(reader, budget) => budget.spend(reader.read(buffer)?),
            Self::Zstd(reader, budget) => budget.spend(reader.read(buffer)?),
        }
    }
}

/// A file's bytes as they were before it was compressed, if it was.
pub(super) struct Unpacked<R>(Peeked<Codec<R>>);

impl<R: Read> Unpacked<R> {
    pub fn new(reader: R, budget: &Budget) -> io::Result<Self> {
        let packed = Peeked::new(reader);
        let budget = budget.clone();
        let buffered = |packed| BufReader::with_capacity(BUFFER, packed);
        Ok(Self(Peeked::new(match packed.head.get_ref().as_slice() {
            [0x1f, 0x8b, ..] => Codec::Gzip(MultiGzDecoder::new(buffered(packed)).into(), budget),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
                let stream = stream::Stream::new_stream_decoder(XZ_MEMORY, stream::CONCATENATED)?;
                Codec::Xz(XzDecoder::new_stream(buffered(packed), stream), budget)
            }
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Codec::Zstd(zstd::Decoder::with_buffer(buffered(packed))?, budget)
            }
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', ..] => {
                return Err(io::Error::new(
                    io::ErrorKind::Unsupported,
                    "bzip2 is not supported; pipe it through `bzcat`",
                ));
            }
            _ => Codec::None(packed),
        })))
    }

    pub fn head(&self) -> &[u8] {
        self.0.head.get_ref()
    }

    pub fn is_compressed(&self) -> bool {
        !matches!(self.0.rest, Codec::None(_))
    }
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}
