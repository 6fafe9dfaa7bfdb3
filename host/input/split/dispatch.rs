//! Hands what starts at the cursor to the scanner of its format.

use std::io::Read;

use super::splitter::{LINE_START, Splitter, State};
use crate::{
    input::{
        paste::{
            self,
            line::{self, LineKind},
        },
        types::{Chunk, Command, Diagnostic, Layout},
    },
    model::Problem,
    yaml::kinds_named,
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
        let shape = line::classify(text);
        let (is_end_marker, is_client_error) = (text.trim_ascii_end() == b"...", text.starts_with(b"error: "));
        if matches!(shape, LineKind::Blank | LineKind::Prompt | LineKind::PlainText | LineKind::Label) {
            match paste::find_command(text) {
                Some(command) => self.command = Some(command.into()),
                None if shape == LineKind::Prompt => self.command = None,
                None => {}
            }
        }
        match shape {
            LineKind::Yaml if self.after_event && is_client_error => self.interruption(),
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
            LineKind::Table => self.table(),
            LineKind::Flattened => self.report_malformed("this YAML has lost its line breaks, so it cannot be judged"),
            LineKind::Fence | LineKind::Prompt | LineKind::PlainText | LineKind::Label => self.prose(shape),
        }
        self.skip_text_line();
    }

    fn skip_text_line(&mut self) {
        // A character that the end of the window cuts in two has no `error_len`.
        if str::from_utf8(self.cursor.line_at(0, LINE_START)).is_err_and(|error| error.error_len().is_some()) {
            self.note_invalid_utf8(self.cursor.place(&self.file.name));
        }
        self.cursor.skip_line();
    }

    fn prose(&mut self, shape: LineKind) {
        self.elided = false;
        if !std::mem::replace(&mut self.pasted, true) {
            self.report(Diagnostic::PlainText);
        }
        if shape == LineKind::Prompt || shape == LineKind::Fence {
            return;
        }
        if self.after_event {
            self.interruption();
        }
        // An object that has lost its shape must not pass for prose. Other people's files quote objects, though.
        let sign: &[u8] = if self.file.is_explicit { b"\"kind\":" } else { b"{\"apiVersion\":" };
        let text = self.cursor.line_at(0, LINE_START);
        if !self.saw_log && memchr::memmem::find(text, sign).is_some() && self.file.names_wanted_kind(text) {
            self.report_malformed("this JSON has lost its start or has other text before it, so it cannot be judged");
        }
    }

    fn interruption(&mut self) {
        self.after_event = false;
        let problem =
            Problem::input(self.cursor.place(&self.file.name), "this line is not an event, so some may be missing");
        self.ready.extend([Chunk::Diagnostic(Diagnostic::Notice(problem)), Chunk::Gap]);
    }

    fn report_malformed(&mut self, message: &str) {
        let apis = self.file.options.requirements.kinds.values().map(|kind| &kind.api);
        let api = kinds_named(self.cursor.line_at(0, LINE_START))
            .find_map(|named| apis.clone().find(|api| api.kind.name.as_bytes() == named));
        let command = api.map(|api| Command::listing(api, self.file.options.requirements));
        let problem = Problem::input(self.cursor.place(&self.file.name), message);
        self.report(self.file.undecided(problem, command.as_ref()));
        self.pasted = true;
    }

    fn table(&mut self) {
        let message = "a table leaves out most fields, so it cannot be judged";
        let problem = Problem::input(self.cursor.place(&self.file.name), message);
        self.report(self.file.unjudgeable(problem, self.command.as_deref()));
        self.pasted = true;
    }
}
