//! Picks the few wanted lines out of a log by their bytes alone.

use std::io::Read;

use super::splitter::{LINE_START, Splitter};
use crate::{
    input::{
        paste::line::{self, LineKind},
        types::{Chunk, Diagnostic, klog},
    },
    yaml::Syntax,
};

/// How much of a log is searched at once.
const STRIDE: usize = 128 << 10;
const MAX_CONTINUATION_LINES: usize = 16;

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
        let Some(mut source) = self.take(len, Syntax::Yaml) else { return };
        if self.file.options.requirements.collects(&source.text) {
            source.text += &self.rest_of_message();
        }
        self.ready.push_back(Chunk::Log(source));
    }

    /// The lines ahead that have no header of their own, where an error of several lines has its cause. They are only
    /// looked at, since in a paste they may as well be the start of an object.
    fn rest_of_message(&mut self) -> String {
        let mut len = 0;
        for _ in 0..MAX_CONTINUATION_LINES {
            let text = self.cursor.line_at(len, LINE_START);
            let continues = match line::classify(klog::without_time(text)) {
                LineKind::PlainText | LineKind::Label => true,
                LineKind::Yaml => line::key(klog::without_time(text)).is_some_and(|(key, _)| key == b"error"),
                _ => false,
            };
            if !continues || !text.ends_with(b"\n") {
                break;
            }
            len += text.len();
        }
        String::from_utf8_lossy(self.cursor.peek(len)).into_owned()
    }

    /// Takes a line of prose if it quotes what a policy collects, and returns whether it did. In a folder, such a line is
    /// more likely from a runbook than from a cluster.
    pub(super) fn quoted_line(&mut self) -> bool {
        let text = self.cursor.line_at(0, LINE_START);
        let len = text.len();
        let is_collected = self.file.is_explicit
            && len < LINE_START
            && self.file.options.requirements.collects(&String::from_utf8_lossy(text));
        if is_collected {
            let source = self.take(len, Syntax::Yaml);
            self.ready.extend(source.map(Chunk::Log));
        }
        is_collected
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
