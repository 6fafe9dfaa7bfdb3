//! Cuts text into pieces that can each be parsed alone: documents, list items, `oc describe` output and log lines.
//!
//! A file may mix them with prompts and prose. Until it does, it is held to being YAML or JSON throughout.

mod command;
mod cursor;
mod describe;
mod json;
mod line;
mod log;
mod yaml;

use std::{collections::VecDeque, io::Read, sync::Arc};

pub(super) use command::Command;
pub(super) use cursor::Cursor;
use line::Line;
pub(super) use line::{is_elision, key};

use super::{intake::Remark, layout::Layout, records::File};
use crate::{
    model::Problem,
    yaml::{Passage, Syntax, kinds_named},
};

/// How much of a line decides what it is.
const LINE_START: usize = 16 << 10;

#[derive(Debug)]
pub(super) enum Piece {
    Document(Document),
    Description(Document),
    Log(Passage),
    Audit(Passage),
    Gap,
    Remark(Remark),
}

impl Piece {
    pub fn len(&self) -> usize {
        match self {
            Self::Document(Document { passage, .. }) | Self::Description(Document { passage, .. }) => {
                passage.text.len()
            }
            Self::Log(passage) | Self::Audit(passage) => passage.text.len(),
            Self::Gap | Self::Remark(_) => 0,
        }
    }
}

#[derive(Debug)]
pub(super) struct Document {
    pub passage: Arc<Passage>,
    pub role: Role,
    /// The command whose output it seems to be.
    pub command: Option<Arc<Command>>,
    /// It stands among prose, and may be prose itself.
    pub pasted: bool,
    /// Its start has been left out.
    pub follows_elision: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Whole,
    /// A list's fields before its items.
    Head,
    Item,
    /// A list's fields after its items.
    Tail,
}

#[derive(Clone, Copy)]
enum State {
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

pub(super) struct Splitter<'a, R> {
    cursor: Cursor<R>,
    file: File<'a>,
    state: State,
    ready: VecDeque<Piece>,
    filter: log::Filter<'a>,
    keys: yaml::RootKeys,
    command: Option<Arc<Command>>,
    pasted: bool,
    elided: bool,
    /// The last value was an event of a watch.
    after_event: bool,
    saw_log: bool,
    saw_legacy_text: bool,
}

impl<R: Read> Iterator for Splitter<'_, R> {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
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

impl<'a, R: Read> Splitter<'a, R> {
    pub fn new(cursor: Cursor<R>, file: File<'a>) -> Self {
        let (ready, keys, command, pasted, elided, after_event, saw_log, saw_legacy_text) = Default::default();
        let (state, filter) = (State::Between, log::Filter::new(file.options.wanted));
        Self {
            cursor,
            file,
            state,
            ready,
            filter,
            keys,
            command,
            pasted,
            elided,
            after_event,
            saw_log,
            saw_legacy_text,
        }
    }

    fn begin(&mut self) {
        let text = self.cursor.line_at(0, LINE_START);
        let shape = line::classify(text);
        let (is_end_marker, is_client_error) = (text.trim_ascii_end() == b"...", text.starts_with(b"error: "));
        if matches!(shape, Line::Blank | Line::Prompt | Line::Prose | Line::Label) {
            match Command::find(text) {
                Some(command) => self.command = Some(command.into()),
                None if shape == Line::Prompt => self.command = None,
                None => {}
            }
        }
        match shape {
            Line::Yaml if self.after_event && is_client_error => self.interruption(),
            Line::Yaml => return self.yaml(),
            Line::Flow if self.is_json() => return self.json(),
            Line::Flow => return self.yaml(),
            Line::Label if self.is_description() => return self.description(),
            Line::Log => return self.log_line(),
            Line::Audit => return self.audit_line(),
            Line::Blank => {}
            Line::Separator => self.elided = false,
            Line::Elision if self.after_event => self.interruption(),
            // After a document of a plain file, `...` was found to be its end marker.
            Line::Elision => self.elided = self.pasted || self.keys.is_empty() || !is_end_marker,
            Line::Table => self.table(),
            Line::Flattened => self.misshapen("this YAML has lost its line breaks, so it cannot be judged"),
            Line::Fence | Line::Prompt | Line::Prose | Line::Label => self.prose(shape),
        }
        self.cursor.skip_line();
    }

    fn prose(&mut self, shape: Line) {
        self.elided = false;
        if !std::mem::replace(&mut self.pasted, true) {
            self.remark(Remark::Prose);
        }
        if shape == Line::Prompt || shape == Line::Fence {
            return;
        }
        if self.after_event {
            self.interruption();
        }
        // An object that has lost its shape must not pass for prose. Other people's files quote objects, though.
        let sign: &[u8] = if self.file.named { b"\"kind\":" } else { b"{\"apiVersion\":" };
        let text = self.cursor.line_at(0, LINE_START);
        if !self.saw_log && memchr::memmem::find(text, sign).is_some() && self.file.names_wanted_kind(text) {
            self.misshapen("this JSON has lost its start or has other text before it, so it cannot be judged");
        }
    }

    fn interruption(&mut self) {
        self.after_event = false;
        let problem =
            Problem::input(self.cursor.place(&self.file.name), "this line is not an event, so some may be missing");
        self.ready.extend([Piece::Remark(Remark::Notice(problem)), Piece::Gap]);
    }

    fn misshapen(&mut self, message: &str) {
        let apis = self.file.options.wanted.kinds.values().map(|kind| &kind.api);
        let api = kinds_named(self.cursor.line_at(0, LINE_START))
            .find_map(|named| apis.clone().find(|api| api.kind.name.as_bytes() == named));
        let command = api.map(|api| Command::listing(api, self.file.options.wanted));
        let problem = Problem::input(self.cursor.place(&self.file.name), message);
        self.remark(self.file.undecided(problem, command.as_ref()));
        self.pasted = true;
    }

    fn table(&mut self) {
        let message = "a table leaves out most fields, so it cannot be judged";
        let problem = Problem::input(self.cursor.place(&self.file.name), message);
        self.remark(self.file.unjudgeable(problem, self.command.as_deref()));
        self.pasted = true;
    }

    fn remark(&mut self, remark: Remark) {
        self.ready.push_back(Piece::Remark(remark));
    }

    fn longest(&self) -> usize {
        self.file.options.limits.object_size.bytes()
    }

    /// Takes the next bytes, unless they are too many or run into a failure to read, which may have cut them short.
    fn take(&mut self, len: usize, syntax: Syntax) -> Option<Passage> {
        if len > self.longest() {
            self.refuse_size();
            return None;
        }
        if self.cursor.failure.is_some() && len >= self.cursor.ahead().len() {
            self.end();
            return None;
        }
        let (passage, is_utf8) = self.cursor.take(len, &self.file.name, syntax);
        if !is_utf8 && !std::mem::replace(&mut self.saw_legacy_text, true) {
            let problem = Problem::input(passage.place(0), "this text is not UTF-8, so it was read as Latin-1");
            self.remark(Remark::Notice(problem));
        }
        Some(passage)
    }

    fn document(&mut self, passage: Passage, role: Role) -> Document {
        let follows_elision = std::mem::take(&mut self.elided);
        Document { passage: passage.into(), role, command: self.command.clone(), pasted: self.pasted, follows_elision }
    }

    fn emit(&mut self, passage: Passage, role: Role) {
        let document = self.document(passage, role);
        self.ready.push_back(Piece::Document(document));
    }

    /// Reads no further, though a file that was only come across is searched to learn whether that matters.
    fn refuse_size(&mut self) {
        const OVERLAP: usize = 256;
        let limit = self.file.options.limits.object_size;
        let message = format!(
            "an object is larger than {limit}, the limit that `--max-object-size` sets; the rest of the file was not read"
        );
        let problem = Problem::input(self.cursor.place(&self.file.name), message);
        while !self.file.named && !self.file.names_wanted_kind(self.cursor.ahead()) {
            self.cursor.advance(self.cursor.ahead().len().saturating_sub(OVERLAP));
            if !self.cursor.fill() {
                break;
            }
        }
        self.remark(self.file.fault(self.cursor.ahead(), problem));
        self.end();
    }

    fn end(&mut self) {
        if let Some(error) = self.cursor.failure.take() {
            self.remark(Remark::Error(super::open::failure(&self.file.name, &error)));
        }
        self.cursor.stop();
        self.state = State::Done;
    }
}
