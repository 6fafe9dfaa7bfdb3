//! Decompresses on a thread of its own, so that an archive takes no longer to judge than to list.

use std::{
    io::{self, Read},
    sync::mpsc::{Receiver, sync_channel},
    thread,
};

const CHUNK: usize = 256 << 10;
const CHUNKS_AHEAD: usize = 32;

pub(super) struct ReadAhead {
    /// An empty chunk marks the end.
    chunks: Receiver<io::Result<Vec<u8>>>,
    current: io::Cursor<Vec<u8>>,
    ended: bool,
}

/// The thread ends with the input, or soon after the reader is dropped.
pub(super) fn spawn(mut reader: impl Read + Send + 'static) -> ReadAhead {
    let (sender, chunks) = sync_channel(CHUNKS_AHEAD);
    let failures = sender.clone();
    let pump = move || {
        loop {
            let mut chunk = Vec::with_capacity(CHUNK);
            let result = reader.by_ref().take(CHUNK as u64).read_to_end(&mut chunk);
            if !chunk.is_empty() && sender.send(Ok(chunk)).is_err() {
                return;
            }
            if !matches!(result, Ok(CHUNK)) {
                // The reader may be gone, and then needs no end marker.
                _ = sender.send(result.map(|_| Vec::new()));
                return;
            }
        }
    };
    if let Err(error) = thread::Builder::new().name("unpack".into()).spawn(pump) {
        _ = failures.send(Err(error));
    }
    ReadAhead { chunks, current: io::Cursor::default(), ended: false }
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.ended && self.current.position() == self.current.get_ref().len() as u64 {
            let chunk = self.chunks.recv().map_err(|_| io::ErrorKind::UnexpectedEof)?;
            self.current = io::Cursor::new(chunk?);
            self.ended = self.current.get_ref().is_empty();
        }
        self.current.read(buffer)
    }
}
