//! A field of an object, as elements of a diagnostic.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Origin};

use crate::{
    common::text::escape_control,
    model::{Finding, Reference, Related, Snippet, Source},
    report::escape::escape_multiline,
};

/// A field, and as much as is known of where it is written.
pub(super) struct Location<'a> {
    object: Option<&'a Reference>,
    path: &'a str,
    label: &'a str,
    source: Option<&'a Source>,
}

impl<'a> Location<'a> {
    pub fn of_finding(finding: &'a Finding) -> Self {
        let path = finding.path.as_deref().unwrap_or_default();
        Self { object: Some(&finding.object), path, label: &finding.label, source: finding.source.as_ref() }
    }

    pub fn of_related(related: &'a Related) -> Self {
        let Related { object, path, label, source } = related;
        Self { object: Some(object), path, label, source: source.as_ref() }
    }

    pub fn of_source(source: &'a Source) -> Self {
        Self { object: None, path: "", label: "", source: Some(source) }
    }

    /// Such as `web.yaml:10:13 (Deployment shop/web)`, with control characters escaped.
    pub fn name(&self) -> String {
        let name = match (self.source, self.object) {
            (Some(source), Some(object)) => format!("{source} ({object})"),
            (Some(source), None) => source.to_string(),
            (None, Some(object)) => object.to_string(),
            (None, None) => String::new(),
        };
        escape_control(&name).into_owned()
    }

    /// Such as `/spec/replicas: only one`. It stands in for the underline where there is no snippet.
    pub fn labelled_path(&self) -> String {
        let parts: Vec<_> = [self.path, self.label].into_iter().filter(|part| !part.is_empty()).collect();
        parts.join(": ")
    }

    pub fn snippet(&self) -> Option<&'a Snippet> {
        self.source?.snippet.as_ref().filter(|snippet| snippet.text.get(snippet.span.clone()).is_some())
    }

    /// The name, and under it any snippet. The renderer is not left to work out the position, since it would count
    /// columns in a snippet that may have been clipped.
    pub fn elements(&self, kind: AnnotationKind) -> Vec<Element<'static>> {
        let mut elements = vec![Origin::path(self.name()).into()];
        if let Some(snippet) = self.snippet() {
            let (text, span) = escape_snippet(snippet);
            let label = if self.label.is_empty() { None } else { Some(escape_control(self.label).into_owned()) };
            let lines = annotate_snippets::Snippet::source(text).line_start(snippet.first_line).fold(false);
            elements.push(lines.annotation(kind.span(span).label(label)).into());
        }
        elements
    }
}

/// A snippet's text with its control characters spelled out, and where that leaves its span.
fn escape_snippet(Snippet { text, span, .. }: &Snippet) -> (String, Range<usize>) {
    let escape = |range: Range<usize>| escape_multiline(text.get(range).unwrap_or_default().trim_end_matches('\r'));
    let before = escape(0..span.start);
    let marked = escape(span.clone());
    let after = escape(span.end..text.len());
    let span = before.len()..before.len() + marked.len();
    (before + &marked + after.trim_end(), span)
}
