//! Just enough Markdown to set off a rule's headings and code. The rest reads well as it is written.

pub(super) enum Line<'a> {
    Heading(&'a str),
    Code(&'a str),
    Prose(&'a str),
}

pub(super) fn lines(markdown: &str) -> impl Iterator<Item = Line<'_>> {
    let mut fenced = false;
    markdown.trim_matches('\n').lines().filter_map(move |line| {
        if line.trim_start().starts_with("```") {
            fenced = !fenced;
            return None;
        }
        let heading = line.strip_prefix('#').and_then(|rest| rest.trim_start_matches('#').strip_prefix(' '));
        Some(if fenced { Line::Code(line) } else { heading.map_or(Line::Prose(line), Line::Heading) })
    })
}

/// Splits a line at its backticks; the pieces that are code come with `true`. Unpaired backticks leave it whole.
pub(super) fn spans(line: &str) -> impl Iterator<Item = (&str, bool)> {
    let paired = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    line.split(move |c| paired && c == '`').zip([false, true].into_iter().cycle())
}
