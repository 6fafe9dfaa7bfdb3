//! The small templates that the sections share.

use std::collections::HashSet;

use maud::{Markup, html};

use crate::{
    model::{Reference, Snippet, Source, Table},
    report::{
        escape::escape_multiline,
        markdown,
        summary::{Health, count},
    },
};

/// A longer table shows only its marked rows until it is unfolded.
const MAX_UNFOLDED_ROWS: usize = 12;

/// Text, with what is in backticks set as code.
pub(super) fn prose(text: &str) -> Markup {
    html! {
        @for (span, is_code) in markdown::spans(text) {
            @if is_code { code { (span) } } @else { (span) }
        }
    }
}

pub(super) fn labelled(label: &str, text: &str) -> Markup {
    html! { p.labelled { b { (label) ":" } " " (prose(text)) } }
}

pub(super) fn badge(word: &str) -> Markup {
    html! { span class={ "badge " (word) } { (word) } }
}

pub(super) fn health_class(health: Health) -> &'static str {
    match health {
        Health::Failing => "failing",
        Health::Degraded => "degraded",
        Health::Passing => "passing",
    }
}

/// A field, with the lines around it if it came from a file.
pub(super) fn figure(object: Option<&Reference>, path: &str, label: &str, source: Option<&Source>) -> Markup {
    let snippet = source.and_then(|source| source.snippet.as_ref()).and_then(snippet);
    html! {
        figure {
            figcaption {
                @if let Some(object) = object { b { (object) } " " }
                @if !path.is_empty() { code { (path) } " " }
                (prose(label))
                @if let Some(source) = source { " " small { (source) } }
            }
            @if let Some(snippet) = snippet { (snippet) }
        }
    }
}

/// `None` if the snippet's span does not lie within its text.
fn snippet(Snippet { text, first_line, span }: &Snippet) -> Option<Markup> {
    let before = text.get(..span.start)?;
    let marked = text.get(span.clone())?;
    let after = text.get(span.end..)?.trim_end();
    let line_numbers = *first_line..first_line + text.trim_end().lines().count();
    Some(html! {
        div.snippet {
            pre { @for number in line_numbers { (number) br; } }
            pre { (source_lines(before)) mark { (source_lines(marked)) } (source_lines(after)) }
        }
    })
}

fn source_lines(text: &str) -> Markup {
    let text = escape_multiline(text);
    html! {
        @for (index, line) in text.split('\n').enumerate() {
            @if index > 0 { br; }
            (line)
        }
    }
}

/// Nothing, if it would be empty.
pub(super) fn section(title: &str, content: Markup) -> Markup {
    html! {
        @if !content.0.is_empty() {
            section { h2 { (title) } (content) }
        }
    }
}

/// Nothing, if it has no rows.
pub(super) fn table(columns: &[&str], rows: Markup) -> Markup {
    html! {
        @if !rows.0.is_empty() {
            table { (headings(columns)) tbody { (rows) } }
        }
    }
}

fn headings(columns: &[impl AsRef<str>]) -> Markup {
    html! { thead { tr { @for column in columns { th { (column.as_ref()) } } } } }
}

pub(super) fn tables(tables: &[Table]) -> Markup {
    html! { @for table in tables { (titled_table(table)) } }
}

#[derive(Clone, Copy)]
struct Row<'a> {
    cells: &'a [String],
    is_marked: bool,
}

fn titled_table(table: &Table) -> Markup {
    let marks: HashSet<usize> = table.marked.iter().map(|&index| index as usize).collect();
    let rows = table.rows.iter().enumerate().map(|(index, cells)| Row { cells, is_marked: marks.contains(&index) });
    let all_rows: Vec<_> = rows.collect();
    let marked_rows: Vec<_> = all_rows.iter().copied().filter(|row| row.is_marked).collect();
    let is_folded = all_rows.len() > MAX_UNFOLDED_ROWS && marked_rows.len() < all_rows.len();
    html! {
        h4 { (prose(&table.title)) }
        @if is_folded {
            @if !marked_rows.is_empty() { (grid(&table.columns, &marked_rows)) }
            details {
                summary { "All " (count(all_rows.len(), "row")) ", " (marked_rows.len()) " marked" }
                (grid(&table.columns, &all_rows))
            }
        } @else {
            (grid(&table.columns, &all_rows))
        }
    }
}

fn grid(columns: &[String], rows: &[Row]) -> Markup {
    html! {
        table.values {
            (headings(columns))
            tbody {
                @for row in rows {
                    tr.marked[row.is_marked] { @for cell in row.cells { td { (cell) } } }
                }
            }
        }
    }
}
