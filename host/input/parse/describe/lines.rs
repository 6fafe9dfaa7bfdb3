//! Cuts a description into lines, and those into its top-level sections.

use std::ops::Range;

use crate::input::paste::{is_elision, line::described_key};

/// The sections that end one whose last field is a message, whose later lines may look like any other label.
const MAIN_LABELS: [&str; 4] = ["Spec", "Status", "Metadata", "Events"];

/// A line that is not blank.
#[derive(Clone)]
pub(super) struct Line<'a> {
    /// In characters.
    pub indent: usize,
    /// The line without its indentation, and where that starts in the description.
    pub body: &'a str,
    pub start: usize,
    /// The words before the colon, if the line is written as a field.
    pub key: Option<&'a str>,
    pub follows_elision: bool,
}

impl<'a> Line<'a> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.body.len()
    }

    pub fn key_span(&self) -> Range<usize> {
        self.start..self.start + self.key.map_or(0, str::len)
    }

    /// What follows the key or, with none, the whole line.
    pub fn value(&self) -> &'a str {
        self.body.get(self.key.map_or(0, |key| key.len() + 1)..).unwrap_or_default().trim_start()
    }

    pub fn value_span(&self) -> Range<usize> {
        self.span_of(self.value())
    }

    /// Where a slice of the body stands.
    pub fn span_of(&self, slice: &str) -> Range<usize> {
        let start = self.start + (slice.as_ptr().addr() - self.body.as_ptr().addr());
        start..start + slice.len()
    }
}

/// A top-level field and the lines below it.
pub(super) struct Section<'a> {
    pub label: &'a str,
    pub head: Line<'a>,
    pub body: Vec<Line<'a>>,
}

impl<'a> Section<'a> {
    /// The entries of a section that has one on each line, the first beside its label.
    pub fn entries(&self) -> impl Iterator<Item = (&Line<'a>, &'a str)> {
        [(&self.head, self.head.value())].into_iter().chain(self.body.iter().map(|line| (line, line.body)))
    }
}

pub(super) fn sections(text: &str) -> Vec<Section<'_>> {
    let mut sections = Vec::<Section>::new();
    let mut in_message = false;
    for line in lines(text) {
        let is_outermost = sections.first().is_none_or(|first| line.indent <= first.head.indent);
        let label = line.key.filter(|key| key.starts_with(char::is_uppercase));
        match (label, sections.last_mut()) {
            (Some(label), _) if is_outermost && (!in_message || MAIN_LABELS.contains(&label)) => {
                in_message = false;
                sections.push(Section { label, head: line, body: Vec::new() });
            }
            (_, Some(section)) => {
                if line.key.is_some() && !is_outermost {
                    in_message = line.key == Some("Message");
                }
                section.body.push(line);
            }
            (_, None) => {}
        }
    }
    sections
}

fn lines(text: &str) -> Vec<Line<'_>> {
    // Some bug trackers squeeze the spaces that align the values. Then any colon has to count.
    let is_aligned = text.contains(":  ") || text.contains(":\t");
    let mut lines = Vec::new();
    let mut end = 0;
    let mut follows_elision = false;
    for line in text.split_inclusive('\n') {
        end += line.len();
        let rest = line.trim_start_matches([' ', '\t', '\u{a0}', '\u{feff}']);
        let body = rest.trim_end();
        if body == "--" || is_elision(body.as_bytes()) {
            follows_elision = true;
        } else if !body.is_empty() {
            let aligned_key = described_key(body.as_bytes()).and_then(|key| body.get(..key.len()));
            let squeezed_key = || body.split_once(": ").map(|(key, _)| key).filter(|_| !is_aligned);
            lines.push(Line {
                indent: line.chars().count() - rest.chars().count(),
                body,
                start: end - rest.len(),
                key: aligned_key.or_else(squeezed_key),
                follows_elision: std::mem::take(&mut follows_elision),
            });
        }
    }
    lines
}
