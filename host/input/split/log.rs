//! Picks the few wanted lines out of a log by their bytes alone.

use std::io::Read;

use memchr::memmem::Finder;

use super::{LINE_START, Piece, Splitter};
use crate::{
    input::{intake::Remark, parse::klog},
    policy::Requirements,
    yaml::Syntax,
};

/// How much of a log is searched at once.
const STRIDE: usize = 128 << 10;

pub(super) struct Filter<'a> {
    wanted: &'a Requirements,
    /// Most files are not logs, so these wait to be built.
    finders: std::cell::OnceCell<[Vec<Finder<'a>>; 2]>,
}

impl<'a> Filter<'a> {
    pub fn new(wanted: &'a Requirements) -> Self {
        Self { wanted, finders: Default::default() }
    }

    fn finders(&self) -> &[Vec<Finder<'a>>; 2] {
        self.finders.get_or_init(|| {
            // A quote or a backslash in a message is escaped in the log.
            let literal = |message: &'a String| message.split(['"', '\\']).next().unwrap_or_default();
            let mut resources: Vec<_> = self.wanted.audited.iter().map(|(api, _)| api.plural.as_str()).collect();
            resources.dedup();
            [
                self.wanted.log_messages.iter().map(literal).map(Finder::new).collect(),
                resources.into_iter().map(Finder::new).collect(),
            ]
        })
    }

    fn first_message(&self, text: &[u8]) -> Option<usize> {
        let [messages, _] = self.finders();
        messages.iter().fold(None, |first, finder| {
            let end = first.map_or(text.len(), |at: usize| text.len().min(at + finder.needle().len()));
            finder.find(text.get(..end).unwrap_or_default()).or(first)
        })
    }

    fn is_audited(&self, text: &[u8]) -> bool {
        let [_, resources] = self.finders();
        resources.iter().any(|finder| finder.find(text).is_some())
    }
}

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
        let longest = self.longest();
        let (mut len, mut in_block) = (0, false);
        while len <= longest {
            let text = self.cursor.line_at(len, longest.saturating_add(1));
            if len > 0 && !(in_block && klog::continues(text)) {
                break;
            }
            in_block |= text.trim_ascii_end().ends_with(b"=<");
            len += text.len();
        }
        let passage = self.take(len, Syntax::Yaml);
        self.ready.extend(passage.map(Piece::Log));
    }

    pub(super) fn audit_line(&mut self) {
        self.note_log();
        let longest = self.longest();
        let text = self.cursor.line_at(0, longest.saturating_add(1));
        let len = text.len();
        if self.filter.is_audited(text) {
            let passage = self.take(len, Syntax::Json);
            self.ready.extend(passage.map(Piece::Audit));
        } else {
            self.cursor.skip_line();
        }
    }

    fn note_log(&mut self) {
        self.pasted = true;
        if !std::mem::replace(&mut self.saw_log, true) {
            self.remark(Remark::Understood);
        }
    }
}
