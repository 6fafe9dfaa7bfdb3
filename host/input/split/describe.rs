//! Finds the start and the end of one object in the output of `oc describe`.

use std::io::Read;

use super::splitter::{LINE_START, Splitter};
use crate::{
    input::{
        paste::line::{self, LineKind},
        types::{Chunk, Role},
    },
    yaml::Syntax,
};

/// No object has as many fields at its top level.
const MAX_LABELS: usize = 256;
/// How far to look for the field after a message.
const MAX_MESSAGE_LINES: usize = 256;

/// What has been passed of one description.
struct Scan {
    /// The indentation of its top-level labels.
    base: usize,
    /// It has spaces that align its values, which tell a field from a line of a message.
    is_aligned: bool,
    labels: Vec<Vec<u8>>,
}

impl Scan {
    /// It started with its name and has yet to come to its events, so more of it is due.
    fn is_unfinished(&self) -> bool {
        self.labels.first().is_some_and(|label| label == b"Name") && self.labels.iter().all(|label| label != b"Events")
    }

    /// The label of a line that is not indented beyond the base.
    fn label<'t>(&self, body: &'t [u8]) -> Option<&'t [u8]> {
        let aligned = line::described_key(body).filter(|key| key.first().is_some_and(u8::is_ascii_uppercase));
        match (self.is_aligned, self.is_unfinished()) {
            // Nodes and budgets have labels such as `Min available`.
            (true, true) => aligned,
            (true, false) => aligned.and(line::label(body)),
            (false, _) => line::label(body),
        }
    }

    fn starts_another(&self, label: &[u8]) -> bool {
        label == b"Name" && !self.labels.is_empty() || self.labels.iter().any(|earlier| earlier == label)
    }
}

impl<R: Read> Splitter<'_, R> {
    /// Whether the label ahead starts a description, and not a sentence such as `Note: ...`.
    pub(super) fn is_description(&mut self) -> bool {
        let follows_describe = self.command.as_ref().is_some_and(|command| command.describes);
        let text = self.cursor.line_at(0, LINE_START);
        let (len, column) = (text.len(), value_column(text));
        let body = line::unindented(text).trim_ascii_end();
        let is_bare = body.ends_with(b":");
        match line::label(body) {
            Some(b"Name") => column.is_some() || follows_describe,
            Some(b"Spec" | b"Status" | b"Metadata") if is_bare => true,
            _ if follows_describe => column.is_some() || is_bare,
            // Two values in one column are from the middle of a description.
            _ => column.is_some() && column == value_column(self.cursor.line_at(len, LINE_START)),
        }
    }

    pub(super) fn description(&mut self) {
        let max_object_len = self.max_object_len();
        let first = self.cursor.line_at(0, LINE_START);
        let is_aligned = line::described_key(line::unindented(first).trim_ascii_end()).is_some();
        let mut scan = Scan { base: line::indent(first), is_aligned, labels: Vec::new() };
        let mut at = 0;
        let mut after_blank = false;
        // The end of a message whose next field has been found.
        let mut message_end = 0;
        while at <= max_object_len {
            let text = self.cursor.line_at(at, max_object_len.saturating_add(1));
            let (len, indent, body) = (text.len(), line::indent(text), line::unindented(text).trim_ascii_end());
            let is_blank = body.is_empty();
            let continues = match scan.label(body) {
                _ if is_blank => len > 0,
                _ if at < message_end || indent > scan.base || body == b"--" || line::is_elision(body) => true,
                Some(label) if indent == scan.base => {
                    let is_next_object = scan.starts_another(label);
                    scan.labels.push(label.into());
                    !is_next_object && scan.labels.len() < MAX_LABELS
                }
                _ if at == 0 => true,
                _ if after_blank && !scan.is_unfinished() => false,
                _ => {
                    message_end = self.next_field(at, &scan).unwrap_or(0);
                    message_end > 0
                }
            };
            if !continues {
                break;
            }
            at += len;
            after_blank = is_blank;
        }
        self.pasted = true;
        if let Some(source) = self.take(at, Syntax::Yaml) {
            let document = self.document(source, Role::Whole);
            self.ready.push_back(Chunk::Description(document));
        }
    }

    /// Where the description goes on, if the lines from `at` are the rest of a message. Those are printed as they are.
    fn next_field(&mut self, mut at: usize, scan: &Scan) -> Option<usize> {
        for _ in 0..MAX_MESSAGE_LINES {
            let text = self.cursor.line_at(at, LINE_START);
            let body = line::unindented(text).trim_ascii_end();
            let is_inside = line::indent(text) > scan.base;
            match line::classify(text) {
                _ if text.is_empty() => return None,
                LineKind::Fence | LineKind::Prompt => return None,
                _ if body.is_empty() && !scan.is_unfinished() => return None,
                LineKind::Label if is_inside && (!scan.is_aligned || line::described_key(body).is_some()) => {
                    return Some(at);
                }
                // An object that is pasted after a description is no message.
                LineKind::Yaml if !is_inside && body.starts_with(b"apiVersion:") => return None,
                _ if !is_inside && let Some(label) = scan.label(body) => {
                    if scan.starts_another(label) {
                        return None;
                    }
                    if scan.is_unfinished() && !body.ends_with(b":") || label == b"Addresses" {
                        return Some(at);
                    }
                }
                _ => {}
            }
            at += text.len();
        }
        None
    }
}

/// Where the value of an aligned field starts in its line.
fn value_column(text: &[u8]) -> Option<usize> {
    let body = line::unindented(text).trim_ascii_end();
    let value = body.get(line::described_key(body)?.len() + 1..)?.trim_ascii_start();
    (!value.is_empty()).then(|| line::indent(text) + body.len() - value.len())
}
