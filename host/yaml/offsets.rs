//! The parser's places as byte offsets.

use saphyr_parser::Marker;

/// Turns the parser's lines and columns into bytes, in linear time while they ascend.
pub(super) struct Offsets<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    /// The line, column and offset that were asked for last.
    last: (usize, usize, usize),
}

impl<'a> Offsets<'a> {
    pub fn of(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| bytes.get(at..at + 2) != Some(b"\r\n"));
        Self { text, line_starts: [0].into_iter().chain(breaks.map(|at| at + 1)).collect(), last: (0, 0, 0) }
    }

    pub fn offset(&mut self, marker: Marker) -> usize {
        let (column, from) = match self.last {
            (line, column, offset) if line == marker.line() && column <= marker.col() => (column, offset),
            _ => (0, self.line_starts.get(marker.line().saturating_sub(1)).copied().unwrap_or(self.text.len())),
        };
        let rest = self.text.get(from..).unwrap_or_default();
        let offset = from + rest.char_indices().nth(marker.col() - column).map_or(rest.len(), |(at, _)| at);
        self.last = (marker.line(), marker.col(), offset);
        offset
    }
}
