//! Just enough Markdown to set off a rule's headings and code. The rest reads well as it is written.

/// One line of a rule's documentation, without its markers.
pub(super) enum MarkdownLine<'a> {
    Heading(&'a str),
    Code(&'a str),
    Prose(&'a str),
}

pub(super) fn lines(markdown: &str) -> Vec<MarkdownLine<'_>> {
    let mut lines = Vec::new();
    let mut is_fenced = false;
    for line in markdown.trim_matches('\n').lines() {
        if line.trim_start().starts_with("```") {
            is_fenced = !is_fenced;
        } else if is_fenced {
            lines.push(MarkdownLine::Code(line));
        } else if let Some(heading) = heading(line) {
            lines.push(MarkdownLine::Heading(heading));
        } else {
            lines.push(MarkdownLine::Prose(line));
        }
    }
    lines
}

fn heading(line: &str) -> Option<&str> {
    line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')
}

/// Splits a line at its backticks; the pieces that are code come with `true`. Unpaired backticks leave it whole.
pub(crate) fn spans(line: &str) -> impl Iterator<Item = (&str, bool)> {
    let is_paired = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    line.split(move |c| is_paired && c == '`').zip([false, true].into_iter().cycle())
}
