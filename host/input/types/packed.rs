//! Compressed source text. Findings show that of few objects, and it would be half of a large input's memory.

use std::{
    cell::RefCell,
    sync::atomic::{AtomicUsize, Ordering},
};

use zstd::bulk::Compressor;

/// The process keeps this much text as it is, so that only a large input pays for compression.
const PLAIN_BYTES: usize = 32 << 20;
const LEVEL: i32 = -1;

#[derive(Debug)]
pub(crate) struct PackedText {
    bytes: Box<[u8]>,
    len: usize,
}

impl PackedText {
    /// Counts text that is to be kept, and says whether to pack it.
    pub fn is_due(len: usize) -> bool {
        static KEPT: AtomicUsize = AtomicUsize::new(0);
        KEPT.load(Ordering::Relaxed) > PLAIN_BYTES || KEPT.fetch_add(len, Ordering::Relaxed) > PLAIN_BYTES
    }

    pub fn new(text: &str) -> Option<Self> {
        thread_local! {
            static COMPRESSOR: RefCell<Option<Compressor<'static>>> = RefCell::new(Compressor::new(LEVEL).ok());
        }
        let bytes = COMPRESSOR.with_borrow_mut(|compressor| compressor.as_mut()?.compress(text.as_bytes()).ok())?;
        Some(Self { bytes: bytes.as_slice().into(), len: text.len() })
    }

    pub fn unpack(&self) -> Option<String> {
        String::from_utf8(zstd::bulk::decompress(&self.bytes, self.len).ok()?).ok()
    }
}
