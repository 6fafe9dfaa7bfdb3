//! Finds the ends of YAML documents and of the items of a list, from their indentation.

use std::io::Read;

use super::{
    anchors::Anchors,
    root_keys::RootKeys,
    splitter::{LINE_START, Splitter, State},
};
use crate::{
    input::{
        paste::{
            self,
            line::{self, LineKind},
        },
        types::{Chunk, Diagnostic, Document, Role},
    },
    model::{Limit, Problem, ProblemKind},
    yaml::{SourceText, Syntax},
};

/// Where a scan stopped.
enum End {
    Document,
    /// At the first item after `items:`, or at the next one.
    Item {
        dash: usize,
    },
    /// At the first field after a list's items.
    Items,
}

/// What a scan is passing through.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Document,
    Item { dash: usize },
    Tail,
}

impl<R: Read> Splitter<'_, R> {
    pub(super) fn yaml(&mut self) {
        if self.cursor.peek(3) == "\u{feff}".as_bytes() {
            self.cursor.advance(3);
        }
        let base = line::indent(self.cursor.line_at(0, LINE_START));
        self.keys = RootKeys::default();
        let (len, end) = self.scan(base, Within::Document);
        let Some(source) = self.take(len, Syntax::Yaml) else { return };
        match end {
            End::Item { dash } => {
                self.state = State::YamlItems { base, dash };
                let head = self.document(source, Role::Head);
                self.anchors = Some(Anchors::new(head.source.clone()));
                self.ready.push_back(Chunk::Document(head));
            }
            _ if self.here_document.is_some() && source.text.contains('$') => self.shell_template(&source),
            _ => self.emit(source, Role::Whole),
        }
    }

    pub(super) fn yaml_item(&mut self, base: usize, dash: usize) {
        let (len, end) = self.scan(base, Within::Item { dash });
        let Some(source) = self.take(len, Syntax::Yaml) else { return };
        self.emit_item(source);
        let len = match end {
            End::Item { .. } => return,
            End::Items => self.scan(base, Within::Tail).0,
            End::Document => 0,
        };
        self.state = State::Between;
        if let Some(source) = self.take(len, Syntax::Yaml) {
            self.emit(source, Role::Tail);
        }
    }

    fn emit_item(&mut self, source: SourceText) {
        let item = self.document(source, Role::Item);
        let limits = self.file.options.limits;
        let Some(anchors) = &mut self.anchors else { return self.ready.push_back(Chunk::Document(item)) };
        let prelude = anchors.prelude_of(&item.source);
        self.saw_shared_anchor |= !prelude.is_empty();
        if prelude.is_empty() || !anchors.expands_beyond(limits.alias_expansion) {
            return self.ready.push_back(Chunk::Document(Document { prelude, ..item }));
        }
        let (times, name) = (limits.alias_expansion, limits.name(Limit::AliasExpansion));
        let message = format!("its aliases make the list over {times} times as large, the limit that {name} sets");
        self.report(Diagnostic::Error(Problem::new(ProblemKind::Limit, message).at(item.source.place(0))));
        self.anchors = None;
    }

    /// Looks for the end of what starts at the cursor, in a document whose keys are indented by `base`.
    fn scan(&mut self, base: usize, within: Within) -> (usize, End) {
        let outer = if let Within::Item { dash } = within { dash } else { base };
        let (mut at, mut after_blank, mut after_items) = (0, false, false);
        let max_object_len = self.max_object_len();
        while at <= max_object_len {
            let text = self.cursor.line_at(at, max_object_len.saturating_add(1));
            let (len, indent) = (text.len(), line::indent(text));
            let body = text.get(indent..).unwrap_or_default();
            match body.first() {
                None if len == 0 => break,
                None | Some(b'\n' | b'\r') => after_blank = true,
                Some(b'#') => {}
                Some(_) if at > 0 && self.here_document.as_ref().is_some_and(|open| open.ends_at(body)) => break,
                Some(_) if at > 0 && indent == 0 && paste::is_client_error(body) => break,
                Some(_) if at > 0 && indent == 0 && self.keys.has_kind && paste::may_be_client_error(body) => break,
                Some(_) if indent > outer && !after_items => after_blank = false,
                Some(_) if line::is_item(body) && indent >= base && !line::is_elision(body.trim_ascii_end()) => {
                    let starts_item = after_items || at > 0 && within == Within::Item { dash: indent };
                    if starts_item {
                        return (at, End::Item { dash: indent });
                    }
                    (after_blank, after_items) = (false, false);
                }
                Some(_)
                    if let Some((key, value)) = line::key(body)
                        && indent == base =>
                {
                    if at > 0 && matches!(within, Within::Item { .. }) {
                        return (at, End::Items);
                    }
                    let has_no_value = matches!(value.first(), None | Some(b'#'));
                    (after_blank, after_items) = (false, within == Within::Document && key == b"items" && has_no_value);
                    if self.keys.starts_another(key) {
                        self.note_missing_separator(at);
                        break;
                    }
                }
                Some(_) if at == 0 || indent > outer => (after_blank, after_items) = (false, false),
                Some(_) => {
                    let (shape, is_end_marker) = (line::classify(text), text.trim_ascii_end() == b"...");
                    let ends = match shape {
                        LineKind::Elision if is_end_marker && !self.pasted => self.is_last_in_document(at + len),
                        LineKind::Elision | LineKind::Blank => false,
                        LineKind::Separator
                        | LineKind::Fence
                        | LineKind::Prompt
                        | LineKind::Log
                        | LineKind::Audit
                        | LineKind::Table => true,
                        LineKind::Flow => indent == base && self.keys.has_kind,
                        LineKind::Label => self.pasted,
                        LineKind::Yaml => self.pasted && indent < base,
                        LineKind::PlainText | LineKind::Flattened => {
                            self.pasted && (after_blank || indent < base || self.keys.first.is_none())
                        }
                    };
                    if ends {
                        break;
                    }
                }
            }
            at += len;
        }
        (at, End::Document)
    }

    /// Whether nothing more of a document follows, so that a `...` before this is its end and not an elision.
    fn is_last_in_document(&mut self, mut at: usize) -> bool {
        let limit = at + LINE_START;
        while at < limit {
            let text = self.cursor.line_at(at, LINE_START);
            match line::classify(text) {
                LineKind::Blank if !text.is_empty() => at += text.len(),
                LineKind::Yaml => {
                    return line::key(text).is_some_and(|(key, _)| self.keys.first.as_deref() == Some(key));
                }
                shape => return matches!(shape, LineKind::Blank | LineKind::Separator),
            }
        }
        false
    }

    fn note_missing_separator(&mut self, at: usize) {
        if !self.pasted {
            let mut place = self.cursor.place(&self.file.name);
            let lines = memchr::memchr_iter(b'\n', self.cursor.ahead().get(..at).unwrap_or_default()).count();
            place.line = place.line.map(|line| line + lines);
            let problem = Problem::input(place, "another object starts here with no `---` before it; both were read");
            self.report(Diagnostic::Notice(problem.with_help("add the `---`, or kubectl will apply only the last")));
        }
    }
}
