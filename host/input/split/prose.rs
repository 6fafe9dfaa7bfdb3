//! Accounts for the lines that start no document: prose, errors, tables, and objects that have lost their shape.

use std::io::Read;

use memchr::memmem;

use super::splitter::{LINE_START, Splitter};
use crate::{
    input::types::{Chunk, Diagnostic, resource},
    model::ApiResource,
};

impl<R: Read> Splitter<'_, R> {
    pub(super) fn start_paste(&mut self) {
        self.elided = false;
        if !std::mem::replace(&mut self.pasted, true) {
            self.report(Diagnostic::PlainText);
        }
    }

    /// `starts_output` says that the line is the first that a command printed.
    pub(super) fn prose(&mut self, starts_output: bool) {
        self.start_paste();
        let requirements = self.file.options.requirements;
        let line = self.cursor.line_at(0, LINE_START);
        let line_len = line.len();
        let Some(named) = resource::named_in(line, requirements) else {
            if starts_output && self.command.as_ref().is_some_and(|command| command.api(requirements).is_some()) {
                self.summary_output("this output leaves out most fields, so it cannot be judged");
            }
            return;
        };
        if memmem::find(line, b"\"kind\":").is_some() && self.file.is_explicit && !self.saw_log {
            return self
                .misshapen(named, "this JSON has lost its start or has other text before it, so it cannot be judged");
        }
        // Logs and other people's files quote references, so there it takes the header of an object.
        let is_quoted_in_log = self.saw_log && line.contains(&b'{');
        let header = resource::header_in(self.cursor.peek(line_len + resource::HEADER_LEN), requirements);
        if let Some((api, _)) = header.filter(|(_, end)| *end <= line_len && !is_quoted_in_log) {
            self.misshapen(api, "this object has other text before its lines, so it cannot be judged");
        }
    }

    pub(super) fn flattened_yaml(&mut self) {
        let message = "this YAML has lost its line breaks, so it cannot be judged";
        match resource::named_in(self.cursor.line_at(0, LINE_START), self.file.options.requirements) {
            Some(api) => self.misshapen(api, message),
            None => self.summary_output(message),
        }
        self.pasted = true;
    }

    fn misshapen(&mut self, api: &ApiResource, message: &str) {
        self.report(Diagnostic::Undecided(self.problem_here(message).with_help(self.file.advice_for(api))));
    }

    pub(super) fn summary_output(&mut self, message: &str) {
        self.report(self.file.summary_output(self.problem_here(message), self.command.as_deref()));
        self.pasted = true;
    }

    pub(super) fn client_error(&mut self) {
        let error = String::from_utf8_lossy(self.cursor.line_at(0, LINE_START)).into_owned();
        self.report(self.file.failed_request(&error, self.cursor.place(&self.file.name), self.command.as_deref()));
        self.pasted = true;
    }

    /// A line between the events of a watch.
    pub(super) fn interruption(&mut self) {
        self.after_event = false;
        let problem = self.problem_here("this line is not an event, so some may be missing");
        self.ready.extend([Chunk::Diagnostic(Diagnostic::Notice(problem)), Chunk::Gap]);
    }
}
