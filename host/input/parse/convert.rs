//! Turns a document into JSON, whatever pasting or splitting has done to it.

use std::sync::Arc;

use super::{locator::Locator, unjudged::RENDER_IT};
use crate::{
    common::json,
    input::{
        paste,
        types::{Diagnostic, Document, InputFile},
    },
    model::{Limits, Problem, Source},
    yaml::{Converted, ParseError, SourceText, Syntax},
};

pub(super) struct Conversion {
    pub result: Result<Converted, ParseError>,
    /// For the text that was converted, which is the document's without its elisions.
    pub locator: Locator,
    /// Where the first elision was.
    pub elision: Option<Source>,
}

impl Conversion {
    pub fn of(document: &Document, limits: &Limits) -> Self {
        let (mut source, elision) = match paste::strip_elisions(&document.source, document.pasted) {
            Some((stripped, at)) => (Arc::new(stripped), at.map(|at| document.source.place(at))),
            None => (document.source.clone(), None),
        };
        if !document.prelude.is_empty() {
            let result = convert_after(&document.prelude, &source, limits);
            return Self { result, locator: Locator::with_outside_anchors(source), elision };
        }
        let mut result = source.convert(limits);
        // What is not JSON may still be YAML, and kubectl tries that next.
        if result.is_err() && source.syntax == Syntax::Json && source.text.trim_end().ends_with('}') {
            let yaml = SourceText { syntax: Syntax::Yaml, ..(*source).clone() };
            if let Ok(converted) = yaml.convert(limits) {
                (result, source) = (Ok(converted), yaml.into());
            }
        }
        Self { result, locator: Locator::new(source), elision }
    }
}

/// Converts an item behind the parts of its list that define its anchors, and keeps the item alone.
fn convert_after(prelude: &[Arc<SourceText>], item: &SourceText, limits: &Limits) -> Result<Converted, ParseError> {
    let prelude: String = prelude.iter().map(|part| part.text.as_str()).collect();
    let list = SourceText { text: [&*prelude, &item.text].concat(), file: item.file.clone(), ..*item };
    let converted =
        list.convert(limits).map_err(|error| ParseError { at: error.at.saturating_sub(prelude.len()), ..error })?;
    let items = json::pointer(&converted.json, "/items").unwrap_or_default();
    let last = json::members(items).last().map_or("", |(_, item)| item);
    Ok(Converted { json: format!("[{last}]"), repeated: Vec::new() })
}

/// What it means that some text does not parse. A template is not expected to, until it has been rendered.
pub(super) fn diagnose(source: &SourceText, error: ParseError, file: &InputFile) -> Diagnostic {
    let is_template = source.syntax == Syntax::Yaml && source.text.contains("{{") && !error.is_over_limit;
    let problem = source.problem(error);
    if is_template && file.kind_from_layout().is_none() {
        let place = problem.source.map(|place| Source { snippet: None, ..place });
        let problem = Problem::input(place, "this seems to be a template, so it cannot be judged").with_help(RENDER_IT);
        let matters = file.is_explicit || file.names_wanted_kind(source.text.as_bytes());
        return if matters { Diagnostic::Undecided(problem) } else { Diagnostic::PlainText };
    }
    file.unreadable(source.text.as_bytes(), problem)
}
