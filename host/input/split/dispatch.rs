//! Hands what starts at the cursor to the scanner of its format.

use std::io::Read;

use super::splitter::{LINE_START, Splitter, State};
use crate::input::{
    paste::{
        self,
        line::{self, LineKind},
    },
    types::{Chunk, Layout},
};

impl<R: Read> Iterator for Splitter<'_, R> {
    type Item = Chunk;

    fn next(&mut self) -> Option<Chunk> {
        while self.ready.is_empty() {
            match self.state {
                State::Between if self.cursor.peek(1).is_empty() => self.end(),
                State::Between if self.file.layout == Layout::Log => self.search_log(),
                State::Between => self.begin(),
                State::YamlItems { base, dash } => self.yaml_item(base, dash),
                State::JsonItems { in_list } => self.json_item(in_list),
                State::Done => return None,
            }
        }
        self.ready.pop_front()
    }
}

impl<R: Read> Splitter<'_, R> {
    fn begin(&mut self) {
        let text = self.cursor.line_at(0, LINE_START);
        let kind = line::classify(text);
        let body = line::unindented(text).trim_ascii_end();
        let is_end_marker = text.trim_ascii_end() == b"...";
        let is_client_error = paste::is_client_error(body) || !self.saw_log && paste::may_be_client_error(text);
        let ends_here_document = self.here_document.take_if(|open| open.ends_at(body)).is_some();
        let after_prompt = std::mem::replace(&mut self.after_prompt, kind == LineKind::Prompt);
        let starts_output = after_prompt || paste::is_upgrade_status(body);
        if matches!(kind, LineKind::Blank | LineKind::Prompt | LineKind::PlainText | LineKind::Label) {
            self.note_command(kind);
        }
        match kind {
            _ if ends_here_document => {}
            _ if is_client_error && self.after_event => self.interruption(),
            _ if is_client_error => self.client_error(),
            LineKind::Yaml => return self.yaml(),
            LineKind::Flow if self.is_json() => return self.json(),
            LineKind::Flow => return self.yaml(),
            LineKind::Label if self.is_description() => return self.description(),
            LineKind::Log => return self.log_line(),
            LineKind::Audit => return self.audit_line(),
            LineKind::Blank => {}
            LineKind::Separator => self.elided = false,
            LineKind::Elision if self.after_event => self.interruption(),
            // After a document of a plain file, `...` was found to be its end marker.
            LineKind::Elision => self.elided = self.pasted || self.keys.is_empty() || !is_end_marker,
            LineKind::Table => self.summary_output("a table leaves out most fields, so it cannot be judged"),
            LineKind::Flattened => self.flattened_yaml(),
            LineKind::Fence => {
                self.abandon_here_document();
                self.start_paste();
            }
            LineKind::Prompt => self.prose(false),
            LineKind::PlainText | LineKind::Label => {
                if self.after_event {
                    self.interruption();
                }
                self.prose(starts_output);
                if self.quoted_line() {
                    return;
                }
            }
        }
        self.skip_text_line();
    }

    /// Remembers what a shell command says about the lines below it.
    fn note_command(&mut self, kind: LineKind) {
        let text = self.cursor.line_at(0, LINE_START);
        match paste::find_command(text) {
            Some(command) => self.command = Some(command.into()),
            None if kind == LineKind::Prompt => self.command = None,
            None => {}
        }
        if kind != LineKind::Blank
            && let Some(terminator) = paste::here_document_terminator(text).map(Vec::from)
        {
            self.open_here_document(terminator);
        }
    }

    fn skip_text_line(&mut self) {
        // A character that the end of the window cuts in two has no `error_len`.
        if str::from_utf8(self.cursor.line_at(0, LINE_START)).is_err_and(|error| error.error_len().is_some()) {
            self.note_invalid_utf8(self.cursor.place(&self.file.name));
        }
        self.cursor.skip_line();
    }
}
