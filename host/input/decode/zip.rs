//! Reads a zip archive by the index at its end or, if that is cut off or out of reach, from the front.

use std::{
    cell::Cell,
    io::{self, BufRead, BufReader, Read, Seek},
};

use flate2::{CrcReader, bufread::DeflateDecoder};
use zip::ZipArchive;

use super::budget::{Budget, CountingReader, LimitedReader};

const MEMBER_SIGNATURE: [u8; 4] = *b"PK\x03\x04";
const INDEX_SIGNATURE: [u8; 4] = *b"PK\x01\x02";
const END_SIGNATURE: [u8; 4] = *b"PK\x05\x06";
const STORED: u8 = 0;
const DEFLATED: u8 = 8;
/// The most words between one member's data and the next signature: a marker, a checksum and two long sizes.
const MAX_TRAILER_WORDS: usize = 6;
/// A piped or nested archive is held in memory up to this size, to get at its index.
const MAX_HELD: u64 = 64 << 20;

/// A member's path and contents, or why it cannot be opened. A symbolic link has no contents.
pub(super) type Member<'r> = io::Result<(String, Option<&'r mut dyn Read>)>;
type Visit<'v> = &'v mut dyn FnMut(Member);

pub(super) fn has_signature(head: &[u8]) -> bool {
    head.starts_with(&MEMBER_SIGNATURE) || head.starts_with(&END_SIGNATURE)
}

pub(super) fn read_stream(reader: &mut dyn Read, budget: &Budget, visit: Visit) -> io::Result<()> {
    let mut held = Vec::new();
    let read_result = reader.take(MAX_HELD).read_to_end(&mut held);
    if held.len() as u64 == MAX_HELD {
        return read_from_front(&mut held.as_slice().chain(reader), budget, visit);
    }
    // The members before a failure are still read.
    let archive_result = read_seekable(io::Cursor::new(held), budget, visit);
    read_result.and(archive_result)
}

pub(super) fn read_seekable(mut reader: impl Read + Seek, budget: &Budget, visit: Visit) -> io::Result<()> {
    let Ok(mut archive) = ZipArchive::new(&mut reader) else {
        reader.rewind()?;
        read_from_front(&mut reader, budget, visit)?;
        return Err(io::ErrorKind::UnexpectedEof.into());
    };
    for index in 0..archive.len() {
        match archive.by_index(index) {
            Ok(member) if member.is_file() => {
                budget.check_size(member.size())?;
                let path = member_path(member.name_raw());
                visit(Ok((path, Some(&mut CountingReader { reader: member, budget: budget.clone() }))));
                // Stop here if the member has exhausted the budget.
                budget.spend(0)?;
            }
            Ok(member) if member.is_symlink() => visit(Ok((member_path(member.name_raw()), None))),
            Ok(_) => {}
            Err(error) => visit(Err(io::Error::other(error))),
        }
    }
    Ok(())
}

/// The `zip` crate cannot do this for members whose size is written after them, as macOS and Java write them.
fn read_from_front(reader: &mut dyn Read, budget: &Budget, visit: Visit) -> io::Result<()> {
    let unlimited = Cell::new(u64::MAX);
    let mut reader = BufReader::new(LimitedReader::new(reader, &unlimited));
    let mut signature = read_array(&mut reader)?;
    while signature == MEMBER_SIGNATURE {
        signature = read_member(&mut reader, budget, visit)?;
    }
    Ok(())
}

/// Reads a local header, the data and any trailer. Returns the signature that follows them.
fn read_member(reader: &mut impl BufRead, budget: &Budget, visit: Visit) -> io::Result<[u8; 4]> {
    let [_, _, flags, _, method, _, _, _, _, _] = read_array(reader)?;
    let mut written_checksums = vec![read_array(reader)?];
    let packed_size = u32::from_le_bytes(read_array(reader)?);
    let _unpacked_size: [u8; 4] = read_array(reader)?;
    let name_len = u16::from_le_bytes(read_array(reader)?);
    let extra_len = u16::from_le_bytes(read_array(reader)?);
    let mut name = vec![0; usize::from(name_len) + usize::from(extra_len)];
    reader.read_exact(&mut name)?;
    name.truncate(name_len.into());

    let is_encrypted = flags & 1 != 0;
    let data: Box<dyn Read> = match method {
        STORED if !is_encrypted => Box::new(reader.take(packed_size.into())),
        DEFLATED if !is_encrypted => Box::new(DeflateDecoder::new(&mut *reader)),
        _ => return Err(io::Error::other("a member is encrypted, or compressed with something other than deflate")),
    };
    let mut data = CrcReader::new(CountingReader { reader: data, budget: budget.clone() });
    visit(Ok((member_path(&name), Some(&mut data))));
    io::copy(&mut data, &mut io::sink())?;
    let checksum = data.crc().sum().to_le_bytes();
    drop(data);

    for _ in 0..=MAX_TRAILER_WORDS {
        let word = read_array(reader)?;
        if matches!(word, MEMBER_SIGNATURE | INDEX_SIGNATURE) && written_checksums.contains(&checksum) {
            return Ok(word);
        }
        written_checksums.push(word);
    }
    Err(io::Error::other("the archive is damaged"))
}

fn member_path(name: &[u8]) -> String {
    String::from_utf8_lossy(name).replace('\\', "/")
}

fn read_array<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes)?;
    Ok(bytes)
}
