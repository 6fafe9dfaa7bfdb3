//! The state of splitting one file, which the scanner of each format shares.

use std::{collections::VecDeque, io::Read, sync::Arc};

use super::{
    anchors::Anchors, cursor::Cursor, here_document::HereDocument, log_filter::LogFilter, root_keys::RootKeys,
};
use crate::{
    input::types::{Chunk, Command, Diagnostic, Document, InputFile, Role, io_problem},
    model::{Limit, Problem, ProblemKind, Source},
    yaml::{SourceText, Syntax},
};

/// How much of a line decides what it is.
pub(super) const LINE_START: usize = 16 << 10;

#[derive(Clone, Copy)]
pub(super) enum State {
    Between,
    /// In a YAML list, whose keys and dashes are indented by so much.
    YamlItems {
        base: usize,
        dash: usize,
    },
    /// In a JSON array, which may be the `items` of a list.
    JsonItems {
        in_list: bool,
    },
    Done,
}

pub(crate) struct Splitter<'a, R> {
    pub(super) cursor: Cursor<R>,
    pub(super) file: InputFile<'a>,
    pub(super) state: State,
    pub(super) ready: VecDeque<Chunk>,
    pub(super) filter: LogFilter<'a>,
    pub(super) keys: RootKeys,
    /// Of the YAML list that is being split.
    pub(super) anchors: Option<Anchors>,
    /// The last `oc` command, whose output the text may be.
    pub(super) command: Option<Arc<Command>>,
    pub(super) here_document: Option<HereDocument>,
    /// The file has had prose or a prompt, so it is not YAML or JSON throughout.
    pub(super) pasted: bool,
    /// The last line stood for something left out.
    pub(super) elided: bool,
    /// The last line was a prompt.
    pub(super) after_prompt: bool,
    /// The last value was an event of a watch.
    pub(super) after_event: bool,
    pub(super) saw_log: bool,
    pub(super) saw_invalid_utf8: bool,
    pub(super) saw_shared_anchor: bool,
}

impl<'a, R: Read> Splitter<'a, R> {
    pub fn new(cursor: Cursor<R>, file: InputFile<'a>) -> Self {
        Self {
            cursor,
            filter: LogFilter::new(file.options.requirements),
            file,
            state: State::Between,
            ready: VecDeque::new(),
            keys: RootKeys::default(),
            anchors: None,
            command: None,
            here_document: None,
            pasted: false,
            elided: false,
            after_prompt: false,
            after_event: false,
            saw_log: false,
            saw_invalid_utf8: false,
            saw_shared_anchor: false,
        }
    }

    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        self.ready.push_back(Chunk::Diagnostic(diagnostic));
    }

    pub(super) fn max_object_len(&self) -> usize {
        self.file.options.limits.object_size.bytes()
    }

    /// Takes the next bytes, unless they are too many or run into a failure to read, which may have cut them short.
    pub(super) fn take(&mut self, len: usize, syntax: Syntax) -> Option<SourceText> {
        if len > self.max_object_len() {
            self.refuse_size();
            return None;
        }
        if self.cursor.failure.is_some() && len >= self.cursor.ahead().len() {
            self.end();
            return None;
        }
        let (source, is_utf8) = self.cursor.take(len, &self.file.name, syntax);
        if !is_utf8 {
            self.note_invalid_utf8(source.place(0));
        }
        Some(source)
    }

    pub(super) fn note_invalid_utf8(&mut self, place: Source) {
        if !std::mem::replace(&mut self.saw_invalid_utf8, true) {
            let problem = Problem::input(place, "this text is not UTF-8, so its invalid bytes were read as `\u{fffd}`");
            self.report(Diagnostic::Notice(problem.with_help("save the file as UTF-8")));
        }
    }

    /// What the file is, if it cannot be edited: the text that was read differs from its bytes, or an edit of one item
    /// could reach another.
    pub fn read_only_reason(&self) -> Option<&'static str> {
        if self.saw_invalid_utf8 {
            Some("a file that is not UTF-8")
        } else if self.saw_shared_anchor {
            Some("a list whose items share a YAML anchor")
        } else {
            self.cursor.saw_bare_return.then_some("a file whose lines end in carriage returns")
        }
    }

    pub(super) fn document(&mut self, source: SourceText, role: Role) -> Document {
        let follows_elision = std::mem::take(&mut self.elided);
        Document {
            source: source.into(),
            role,
            command: self.command.clone(),
            pasted: self.pasted,
            follows_elision,
            prelude: Vec::new(),
        }
    }

    pub(super) fn emit(&mut self, source: SourceText, role: Role) {
        let document = self.document(source, role);
        self.ready.push_back(Chunk::Document(document));
    }

    /// Reads no further, though a file that was only come across is searched to learn whether that matters.
    pub(super) fn refuse_size(&mut self) {
        const OVERLAP: usize = 256;
        let limit = self.file.options.limits.object_size;
        let name = self.file.options.limits.name(Limit::ObjectSize);
        let message =
            format!("an object is larger than {limit}, the limit that {name} sets; the rest of the file was not read");
        let problem = Problem::new(ProblemKind::Limit, message).at(self.cursor.place(&self.file.name));
        while !self.file.is_explicit && !self.file.names_wanted_kind(self.cursor.ahead()) {
            self.cursor.advance(self.cursor.ahead().len().saturating_sub(OVERLAP));
            if !self.cursor.fill() {
                break;
            }
        }
        self.report(self.file.unreadable(self.cursor.ahead(), problem));
        self.end();
    }

    /// Where the cursor is, with a message.
    pub(super) fn problem_here(&self, message: &str) -> Problem {
        Problem::input(self.cursor.place(&self.file.name), message)
    }

    pub(super) fn end(&mut self) {
        self.abandon_here_document();
        if let Some(error) = self.cursor.failure.take() {
            self.report(Diagnostic::Error(io_problem(&self.file.name, &error)));
        }
        self.cursor.stop();
        self.state = State::Done;
    }
}
