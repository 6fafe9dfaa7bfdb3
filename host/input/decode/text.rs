//! What decoding gives the next layer.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::input::types::InputFile;

pub(crate) type OwnedReader = Box<dyn Read + Send>;

pub(crate) enum Decoded<'a, 'r> {
    /// The text of a file on disk or of standard input, which may be read later.
    File(InputFile<'a>, OwnedReader),
    /// The text of a member of an archive, which must be read before the next member.
    Member(InputFile<'a>, &'r mut dyn Read),
    /// A symbolic link in an archive.
    Link(InputFile<'a>),
    /// An archive was read to its end.
    EndOfArchive(InputFile<'a>),
    Failed(InputFile<'a>, io::Error),
}

/// Takes each file as it is found.
pub(super) type Sink<'a, 's> = &'s mut dyn FnMut(Decoded<'a, '_>);

/// Honours a byte order mark, and otherwise reads UTF-8. Invalid bytes pass through, so that their line can be named.
pub(super) fn to_utf8<R: Read>(bytes: R) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}
