//! Reads a zip archive by the index at its end or, if that is cut off or out of reach, from the front.

use std::{
    cell::Cell,
    fs,
    io::{self, BufRead, BufReader, Read, Seek},
    path::Path,
};

use flate2::{CrcReader, bufread::DeflateDecoder};
use zip::ZipArchive;

use super::{
    archive::{Archive, Budget, MAX_HELD, Strict},
    failure,
};
use crate::input::contents::Contents;

const MEMBER: [u8; 4] = *b"PK\x03\x04";
const INDEX: [u8; 4] = *b"PK\x01\x02";
/// The most words between one member's data and the next signature: a marker, a checksum and two long sizes.
const MAX_TRAILER: usize = 6;

impl Archive<'_, '_> {
    pub fn zip_on_disk(&mut self, path: &Path) {
        let result = self.admit().and_then(|()| self.zip(BufReader::new(fs::File::open(path)?)));
        self.close(result);
    }

    pub(super) fn zip_stream(&mut self, reader: &mut dyn Read) -> io::Result<()> {
        let mut held = Vec::new();
        let result = reader.take(MAX_HELD).read_to_end(&mut held);
        if held.len() as u64 == MAX_HELD {
            return self.zip_from_front(&mut held.as_slice().chain(reader));
        }
        let found = self.zip(io::Cursor::new(held));
        result.and(found)
    }

    fn zip(&mut self, mut reader: impl Read + Seek) -> io::Result<()> {
        let Ok(mut archive) = ZipArchive::new(&mut reader) else {
            reader.rewind()?;
            return self.zip_from_front(&mut reader).and(Err(io::ErrorKind::UnexpectedEof.into()));
        };
        for index in 0..archive.len() {
            match archive.by_index(index) {
                Ok(mut member) if member.is_file() => {
                    self.budget.allow(member.size())?;
                    let (name, budget) = (member.name_raw().to_vec(), self.budget.clone());
                    self.zip_member(&name, &mut Charged(&mut member, budget));
                    self.budget.spend(0)?;
                }
                Ok(_) => {}
                Err(error) => (self.out)(Contents::error(failure(&self.file.name, &io::Error::other(error)))),
            }
        }
        Ok(())
    }

    /// The zip crate cannot do this for members whose size is written after them, as macOS and Java write them.
    fn zip_from_front(&mut self, reader: &mut dyn Read) -> io::Result<()> {
        let unlimited = Cell::new(u64::MAX);
        let mut reader = BufReader::new(Strict::new(reader, &unlimited));
        let mut signature = bytes(&mut reader)?;
        while signature == MEMBER {
            signature = self.zip_member_from_front(&mut reader)?;
        }
        Ok(())
    }

    /// Returns the signature that follows the member.
    fn zip_member_from_front(&mut self, reader: &mut impl BufRead) -> io::Result<[u8; 4]> {
        let [_, _, flags, _, method, _, _, _, _, _] = bytes(reader)?;
        let mut checksums = vec![bytes(reader)?];
        let (size, _) = (u32::from_le_bytes(bytes(reader)?), bytes::<4>(reader)?);
        let (name_len, extra_len) = (u16::from_le_bytes(bytes(reader)?), u16::from_le_bytes(bytes(reader)?));
        let mut name = vec![0; usize::from(name_len) + usize::from(extra_len)];
        reader.read_exact(&mut name)?;
        name.truncate(name_len.into());
        let data: Box<dyn Read> = match (flags & 1, method) {
            (0, 0) => Box::new(reader.take(size.into())),
            (0, 8) => Box::new(DeflateDecoder::new(&mut *reader)),
            _ => {
                return Err(io::Error::other("a member is encrypted, or compressed with something other than deflate"));
            }
        };
        let mut data = CrcReader::new(Charged(data, self.budget.clone()));
        self.zip_member(&name, &mut data);
        io::copy(&mut data, &mut io::sink())?;
        let checksum = data.crc().sum().to_le_bytes();
        drop(data);
        for _ in 0..=MAX_TRAILER {
            match bytes(reader)? {
                signature @ (MEMBER | INDEX) if checksums.contains(&checksum) => return Ok(signature),
                word => checksums.push(word),
            }
        }
        Err(io::Error::other("the archive is damaged"))
    }

    fn zip_member(&mut self, name: &[u8], reader: &mut dyn Read) {
        self.member(&String::from_utf8_lossy(name).replace('\\', "/"), reader);
    }
}

fn bytes<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

/// Charges for what a member unpacks to, whatever size it claims.
struct Charged<R>(R, Budget);

impl<R: Read> Read for Charged<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.spend(self.0.read(buffer)?)
    }
}
