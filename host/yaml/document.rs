//! The documents of a file that people write for Plimsoll itself: the configuration, or policy tests.

use super::{
    source_text::{SourceText, Syntax},
    writer::Converted,
};
use crate::model::{Limits, Problem, Source};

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

    /// The place of the field at a JSON Pointer or, if it is not written there, of its nearest parent that is.
    pub fn locate(&self, pointer: &str) -> Source {
        self.source.locate("", pointer)
    }
}

/// Empty documents are left out, and a repeated key is an error.
pub(crate) fn documents(file: &str, text: &str, limits: &Limits) -> Result<Vec<Document>, Problem> {
    let start = |line| SourceText { file: file.into(), text: String::new(), line, column: 1, syntax: Syntax::Yaml };
    let mut sources = Vec::new();
    let mut current = start(1);
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').split_inclusive('\n')) {
        if is_separator(line.as_bytes()) || line.starts_with("%YAML") {
            sources.push(std::mem::replace(&mut current, start(number + 1)));
        } else {
            current.text.push_str(line);
        }
    }
    let mut documents = Vec::new();
    for source in sources.into_iter().chain([current]) {
        let Converted { json, repeated } = source.convert(limits).map_err(|error| source.problem(error))?;
        if let Some(pointer) = repeated.first() {
            return Err(Problem::input(source.locate("", pointer), format!("the key `{pointer}` is written twice")));
        }
        if json != "null" {
            documents.push(Document { source, json });
        }
    }
    Ok(documents)
}

/// Whether a line is `---`, with at most a comment after it.
pub(crate) fn is_separator(line: &[u8]) -> bool {
    line.strip_prefix(b"---").is_some_and(|rest| matches!(rest.trim_ascii_start().first(), None | Some(b'#')))
}
