//! Looks ahead in a stream of bytes, and knows the line and column that it has come to.

use std::{
    io::{self, Read},
    sync::Arc,
};

use crate::{
    model::Source,
    yaml::{SourceText, Syntax},
};

const FIRST_READ: usize = 16 << 10;
const MAX_READ: usize = 256 << 10;

pub(crate) struct Cursor<R> {
    reader: R,
    buffer: Vec<u8>,
    start: usize,
    read_size: usize,
    line: usize,
    column: usize,
    ended: bool,
    /// What ended the stream, unless it came to its proper end.
    pub failure: Option<io::Error>,
    /// A line has ended in a carriage return alone.
    pub saw_bare_return: bool,
}

impl<R: Read> Cursor<R> {
    pub fn new(reader: R) -> Self {
        Self {
            reader,
            buffer: Vec::new(),
            start: 0,
            read_size: FIRST_READ,
            line: 1,
            column: 1,
            ended: false,
            failure: None,
            saw_bare_return: false,
        }
    }

    /// What has been looked at but not passed.
    pub fn ahead(&self) -> &[u8] {
        self.buffer.get(self.start..).unwrap_or_default()
    }

    /// Looks further, unless the stream has ended.
    pub fn fill(&mut self) -> bool {
        if self.ended {
            return false;
        }
        self.buffer.drain(..std::mem::take(&mut self.start));
        let before = self.buffer.len();
        self.buffer.reserve(self.read_size);
        self.failure = self.reader.by_ref().take(self.read_size as u64).read_to_end(&mut self.buffer).err();
        self.ended = self.failure.is_some() || self.buffer.len() < before + self.read_size;
        self.read_size = MAX_READ.min(2 * self.read_size);
        self.replace_bare_returns(before.saturating_sub(1));
        self.buffer.len() > before
    }

    /// YAML counts a carriage return alone as a line break, and the scanners look only for line feeds.
    fn replace_bare_returns(&mut self, mut from: usize) {
        while let Some(found) = self.buffer.get(from..).and_then(|rest| memchr::memchr(b'\r', rest)) {
            let at = from + found;
            from = at + 1;
            let is_bare = self.buffer.get(from).map_or(self.ended, |next| !matches!(next, b'\r' | b'\n'));
            if is_bare && let Some(byte) = self.buffer.get_mut(at) {
                *byte = b'\n';
                self.saw_bare_return = true;
            }
        }
    }

    /// The next bytes: fewer than `len` only at the end.
    pub fn peek(&mut self, len: usize) -> &[u8] {
        while self.ahead().len() < len && self.fill() {}
        self.ahead().get(..len).unwrap_or(self.ahead())
    }

    /// The line that starts `at` bytes ahead, with its break, but at most `max_len` bytes of it. Empty at the end.
    pub fn line_at(&mut self, at: usize, max_len: usize) -> &[u8] {
        let (mut searched, last) = (at, at.saturating_add(max_len));
        let end = loop {
            let visible = last.min(self.ahead().len());
            if let Some(found) = memchr::memchr(b'\n', self.ahead().get(searched..visible).unwrap_or_default()) {
                break searched + found + 1;
            }
            searched = visible.max(at);
            if visible == last || !self.fill() {
                break visible;
            }
        };
        self.ahead().get(at..end).unwrap_or_default()
    }

    pub fn advance(&mut self, len: usize) {
        let passed = self.buffer.get(self.start..self.start + len).unwrap_or_default();
        let last_break = memchr::memrchr(b'\n', passed);
        let in_line = passed.get(last_break.map_or(0, |at| at + 1)..).unwrap_or_default();
        self.line += memchr::memchr_iter(b'\n', passed).count();
        self.column =
            last_break.map_or(self.column, |_| 1) + in_line.iter().filter(|&&byte| byte as i8 >= -0x40).count();
        self.start += passed.len();
    }

    /// However long it is.
    pub fn skip_line(&mut self) {
        loop {
            let line = self.line_at(0, MAX_READ);
            let (len, done) = (line.len(), line.is_empty() || line.ends_with(b"\n"));
            self.advance(len);
            if done {
                return;
            }
        }
    }

    /// Gives up on the rest.
    pub fn stop(&mut self) {
        (self.start, self.ended) = (self.buffer.len(), true);
    }

    /// Passes some bytes and returns them as text, and whether they were UTF-8.
    pub fn take(&mut self, len: usize, file: &Arc<str>, syntax: Syntax) -> (SourceText, bool) {
        let bytes = self.ahead().get(..len).unwrap_or_default();
        let (text, valid) = str::from_utf8(bytes)
            .map_or_else(|_| (String::from_utf8_lossy(bytes).into_owned(), false), |text| (text.into(), true));
        let source = SourceText { file: file.clone(), text, line: self.line, column: self.column, syntax };
        self.advance(len);
        (source, valid)
    }

    pub fn place(&self, file: &str) -> Source {
        Source { line: Some(self.line), ..Source::file(file) }
    }

    /// Everything from here on, with no more counting of lines.
    pub fn into_reader(mut self) -> impl Read {
        self.buffer.drain(..self.start);
        io::Cursor::new(self.buffer).chain(Rest { reader: (!self.ended).then_some(self.reader), failure: self.failure })
    }
}

struct Rest<R> {
    reader: Option<R>,
    failure: Option<io::Error>,
}

impl<R: Read> Read for Rest<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.failure.take().map_or_else(|| self.reader.as_mut().map_or(Ok(0), |reader| reader.read(buffer)), Err)
    }
}
