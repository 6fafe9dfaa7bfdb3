//! Keeps a file's encoding across an edit.

use std::borrow::Cow;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// The encoding that a file's byte order mark names. With no mark it is UTF-8.
#[derive(Clone, Copy, Debug)]
pub(super) struct Encoding {
    marked: Option<(&'static encoding_rs::Encoding, usize)>,
}

impl Encoding {
    pub fn of(bytes: &[u8]) -> Self {
        Self { marked: encoding_rs::Encoding::for_bom(bytes) }
    }

    /// `None` if the bytes are not valid in this encoding, since writing them back would then change them.
    pub fn decode(self, bytes: &[u8]) -> Option<Cow<'_, str>> {
        let (encoding, mark_len) = self.marked.unwrap_or((UTF_8, 0));
        encoding.decode_without_bom_handling_and_without_replacement(bytes.get(mark_len..)?)
    }

    /// encoding_rs does not write UTF-16.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let Some((encoding, _)) = self.marked else { return text.into() };
        let text = format!("\u{feff}{text}");
        if encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            text.into()
        }
    }
}
