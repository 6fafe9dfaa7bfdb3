//! Finds the end of one object in the output of `oc describe`.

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

impl<R: Read> Splitter<'_, R> {
    /// Whether the label ahead starts a description, and not a sentence such as `Note: ...`.
    pub(super) fn is_description(&mut self) -> bool {
        let follows_describe = self.command.as_ref().is_some_and(|command| command.describes);
        let text = line::unindented(self.cursor.line_at(0, LINE_START)).trim_ascii_end();
        let value = line::label(text).and_then(|label| text.get(label.len() + 1..)).unwrap_or_default();
        let is_aligned = value.starts_with(b"  ") || value.starts_with(b"\t");
        match line::label(text) {
            Some(b"Name") => is_aligned || follows_describe,
            Some(b"Spec" | b"Status" | b"Metadata") if value.is_empty() => true,
            _ => follows_describe && (is_aligned || value.is_empty()),
        }
    }

    pub(super) fn description(&mut self) {
        let max_object_len = self.max_object_len();
        let base = line::indent(self.cursor.line_at(0, LINE_START));
        let (mut at, mut labels, mut after_blank) = (0, Vec::<Vec<u8>>::new(), false);
        while at <= max_object_len {
            let text = self.cursor.line_at(at, max_object_len.saturating_add(1));
            let (len, indent, body) = (text.len(), line::indent(text), line::unindented(text).trim_ascii_end());
            let is_blank = body.is_empty();
            let goes_on = match line::label(body) {
                _ if is_blank => len > 0,
                _ if indent > base || body == b"--" || line::is_elision(body) => true,
                Some(label) if indent == base => {
                    let is_next_object = label == b"Name" && at > 0 || labels.iter().any(|earlier| earlier == label);
                    labels.push(label.into());
                    !is_next_object && labels.len() < MAX_LABELS
                }
                // The later lines of a message are printed as they are, with no indentation.
                _ => {
                    !after_blank
                        && matches!(line::classify(text), LineKind::PlainText | LineKind::Yaml)
                        && self.resumes(at + len, base)
                }
            };
            if !goes_on {
                break;
            }
            (at, after_blank) = (at + len, is_blank);
        }
        self.pasted = true;
        if let Some(passage) = self.take(at, Syntax::Yaml) {
            let document = self.document(passage, Role::Whole);
            self.ready.push_back(Chunk::Description(document));
        }
    }

    /// Whether an indented label follows soon, before any blank line.
    fn resumes(&mut self, mut at: usize, base: usize) -> bool {
        for _ in 0..32 {
            let text = self.cursor.line_at(at, LINE_START);
            match line::classify(text) {
                LineKind::Label if line::indent(text) > base => return true,
                LineKind::PlainText | LineKind::Yaml => at += text.len(),
                _ => break,
            }
        }
        false
    }
}
