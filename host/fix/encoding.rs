//! UTF-8 with or without a byte order mark, the UTF-16 that PowerShell writes, and lines that end in a bare CR.

use std::io::{self, Read};

const CHUNK: usize = 32 << 10;

/// How a file's text is stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Encoding {
    units: Units,
    has_mark: bool,
    bare_returns: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Units {
    Bytes,
    LittleEndian,
    BigEndian,
}

impl Encoding {
    /// Judges by a file's first bytes.
    pub fn of(head: &[u8]) -> Self {
        let head = head.get(..1024).unwrap_or(head);
        let (units, has_mark) = match head {
            [0xef, 0xbb, 0xbf, ..] => (Units::Bytes, true),
            [0xff, 0xfe, ..] => (Units::LittleEndian, true),
            [0xfe, 0xff, ..] => (Units::BigEndian, true),
            [9..127, 0, 9..127, 0, 9..127, 0, ..] => (Units::LittleEndian, false),
            [0, 9..127, 0, 9..127, 0, 9..127, ..] => (Units::BigEndian, false),
            _ => (Units::Bytes, false),
        };
        let returns = head.iter().rev().skip(3).any(|byte| *byte == b'\r');
        Self { units, has_mark, bare_returns: returns && !head.contains(&b'\n') }
    }

    pub(super) fn is_wide(self) -> bool {
        self.units != Units::Bytes
    }

    pub(super) fn decoder<R: Read>(self, reader: R) -> Decoder<R> {
        let mark = if self.has_mark { 3 - usize::from(self.is_wide()) } else { 0 };
        Decoder { reader, encoding: self, mark, undecoded: Vec::new(), decoded: io::Cursor::default() }
    }

    /// A whole file's text, if encoding that again gives the same bytes.
    pub fn decode(self, bytes: &[u8]) -> Option<String> {
        io::read_to_string(self.decoder(bytes)).ok().filter(|text| self.encode(text) == bytes)
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let mark = if self.has_mark { "\u{feff}" } else { "" };
        let text = [mark, &if self.bare_returns { text.replace('\n', "\r") } else { text.into() }].concat();
        match self.units {
            Units::Bytes => text.into(),
            Units::LittleEndian => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Units::BigEndian => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// Gives UTF-8 with no mark.
pub(super) struct Decoder<R> {
    reader: R,
    encoding: Encoding,
    /// How many bytes of the mark are still to be passed.
    mark: usize,
    undecoded: Vec<u8>,
    decoded: io::Cursor<Vec<u8>>,
}

impl<R: Read> Decoder<R> {
    fn read_wide(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoded.position() == self.decoded.get_ref().len() as u64 {
            if self.reader.by_ref().take(CHUNK as u64).read_to_end(&mut self.undecoded)? == 0 {
                return if self.undecoded.is_empty() { Ok(0) } else { Err(io::ErrorKind::UnexpectedEof.into()) };
            }
            let unit = if self.encoding.units == Units::BigEndian { u16::from_be_bytes } else { u16::from_le_bytes };
            let mut units: Vec<_> = self.undecoded.as_chunks().0.iter().copied().map(unit).collect();
            // The first half of a pair waits for its second.
            units.pop_if(|last| (0xd800..0xdc00).contains(last));
            self.undecoded.drain(..2 * units.len());
            self.decoded = io::Cursor::new(String::from_utf16_lossy(&units).into());
        }
        self.decoded.read(buffer)
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.mark > 0 {
            self.reader.read_exact(&mut vec![0; std::mem::take(&mut self.mark)])?;
        }
        let len = if self.encoding.is_wide() { self.read_wide(buffer) } else { self.reader.read(buffer) }?;
        if self.encoding.bare_returns {
            buffer.iter_mut().take(len).filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        Ok(len)
    }
}
