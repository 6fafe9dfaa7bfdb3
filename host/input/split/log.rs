//! Picks the few wanted lines out of a log by their bytes alone.

use std::io::Read;

use super::splitter::{LINE_START, Splitter};
use crate::{
    input::{
        paste::line,
        types::{Chunk, Diagnostic, klog},
    },
    yaml::Syntax,
};

/// How much of a log is searched at once.
const STRIDE: usize = 128 << 10;

impl<R: Read> Splitter<'_, R> {
    /// Leaps to the next wanted line of a file that is known to be a log.
    pub(super) fn search_log(&mut self) {
        let text = self.cursor.peek(STRIDE);
        let hit = self.filter.first_message(text);
        let line_start = memchr::memrchr(b'\n', text.get(..hit.unwrap_or(text.len())).unwrap_or_default());
        self.cursor.advance(line_start.map_or(0, |at| at + 1));
        if hit.is_some() || line_start.is_none() {
            self.log_line();
        }
    }

    pub(super) fn log_line(&mut self) {
        self.note_log();
        if self.filter.first_message(self.cursor.line_at(0, LINE_START)).is_none() {
            return self.cursor.skip_line();
        }
        let max_object_len = self.max_object_len();
        let (mut len, mut in_block) = (0, false);
        while len <= max_object_len {
            let text = self.cursor.line_at(len, max_object_len.saturating_add(1));
            if len > 0 && !(in_block && klog::is_continuation(text)) {
                break;
            }
            in_block |= text.trim_ascii_end().ends_with(b"=<");
            len += text.len();
        }
        let source = self.take(len, Syntax::Yaml);
        self.ready.extend(source.map(Chunk::Log));
    }

    pub(super) fn audit_line(&mut self) {
        self.note_log();
        let prefix_len = line::audit_entry_start(self.cursor.line_at(0, LINE_START));
        self.cursor.advance(prefix_len.unwrap_or(0));
        let max_object_len = self.max_object_len();
        let text = self.cursor.line_at(0, max_object_len.saturating_add(1));
        let len = text.len();
        if self.filter.is_audited(text) {
            let source = self.take(len, Syntax::Json);
            self.ready.extend(source.map(Chunk::Audit));
        } else {
            self.cursor.skip_line();
        }
    }

    fn note_log(&mut self) {
        self.pasted = true;
        if !std::mem::replace(&mut self.saw_log, true) {
            self.report(Diagnostic::Recognized);
        }
    }
}
