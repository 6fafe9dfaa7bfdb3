//! The documents of a file that people write for Plimsoll itself: the configuration, or policy tests.

use std::borrow::Cow;

use super::{
    source_text::{SourceText, Syntax},
    writer::{Converted, ParseError},
};
use crate::{
    common::json,
    model::{Limits, Problem, Source},
};

/// One document of a YAML file.
#[derive(Debug)]
pub(crate) struct Document {
    source: SourceText,
    json: String,
}

impl Document {
    pub fn json(&self) -> &str {
        &self.json
    }

    pub fn file(&self) -> &str {
        &self.source.file
    }

    /// The place of the field at a JSON Pointer or, if it is not written there, of its nearest parent that is.
    pub fn locate(&self, pointer: &str) -> Source {
        self.source.locate("", pointer)
    }

    /// The place of a line and column, counted from 1, within the string at a JSON Pointer. `None` if the string is not
    /// written as it reads, as when it has escapes or is folded.
    pub fn locate_within(&self, pointer: &str, line: usize, column: usize) -> Option<Source> {
        let text = json::text(json::pointer(&self.json, pointer)?);
        let spans = self.source.spans()?;
        let span = spans.trail(pointer).last()?.value.span.clone();
        // Each line of the string is looked for after the one before it.
        let mut found = span.start..span.start;
        for wanted in text.split('\n').take(line) {
            let start = found.end + self.source.text.get(found.end..span.end)?.find(wanted)?;
            found = start..start + wanted.len();
        }
        let in_line = self.source.text.get(found.clone())?.char_indices().nth(column.saturating_sub(1));
        let at = in_line.map_or(found.end, |(offset, _)| found.start + offset);
        Some(self.source.show(at..self.source.text.ceil_char_boundary(at + 1), 0..self.source.text.len()))
    }
}

/// A file's text. It is UTF-8 unless a byte order mark says otherwise, as after `>` in Windows PowerShell.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, encoding, true) => Err(format!("it is not {} text", encoding.name())),
    }
}

/// Empty documents are left out, and a repeated key is an error.
pub(crate) fn documents(file: &str, text: &str, limits: &Limits) -> Result<Vec<Document>, Problem> {
    let start = |line| SourceText { file: file.into(), text: String::new(), line, column: 1, syntax: Syntax::Yaml };
    let mut sources = Vec::new();
    let mut current = start(1);
    // YAML counts a carriage return as a line break, with or without a line feed.
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        if is_separator(line.as_bytes()) || line.starts_with("%YAML") {
            sources.push(std::mem::replace(&mut current, start(number + 1)));
        } else {
            current.text.push_str(line);
        }
    }
    let mut documents = Vec::new();
    for source in sources.into_iter().chain([current]) {
        let Converted { json, repeated } = source.convert(limits).map_err(|error| problem(&source, error))?;
        if let Some(pointer) = repeated.first() {
            return Err(Problem::input(source.locate("", pointer), format!("the key `{pointer}` is written twice")));
        }
        if json != "null" {
            documents.push(Document { source, json });
        }
    }
    Ok(documents)
}

fn problem(source: &SourceText, error: ParseError) -> Problem {
    let problem = source.problem(error);
    match source.text.find('\u{a0}').and_then(|at| source.place(at).line) {
        Some(line) => {
            problem.with_help(format!("line {line} has a no-break space, which YAML does not take as a space"))
        }
        None => problem,
    }
}

/// Whether a line is `---`, with at most a comment after it.
pub(crate) fn is_separator(line: &[u8]) -> bool {
    line.strip_prefix(b"---").is_some_and(|rest| matches!(rest.trim_ascii_start().first(), None | Some(b'#')))
}
