//! The only ways in which other people's text enters the page. None puts it in an attribute.

use std::{
    collections::HashSet,
    fmt::{self, Display, Write as _},
    io::{self, Write},
};

use crate::{
    model::{Reference, Snippet, Source, Table},
    report::{count, escape::escape_lines, markdown},
};

/// Displays a value as text.
pub(super) struct Text<T>(pub T);

impl<T: Display> Display for Text<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        escape_lines(&self.0.to_string()).chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            c => f.write_char(c),
        })
    }
}

/// As [`Text`], with what is in backticks set as code.
pub(super) struct Prose<'a>(pub &'a str);

impl Display for Prose<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        markdown::spans(self.0).try_for_each(|(span, is_code)| {
            if is_code { write!(f, "<code>{}</code>", Text(span)) } else { Text(span).fmt(f) }
        })
    }
}

pub(super) fn remark(name: &str, text: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, r#"<p class="remark"><b>{name}:</b> {}</p>"#, Prose(text))
}

/// A field, with the lines around it if it came from a file.
pub(super) fn place(
    object: Option<&Reference>,
    path: &str,
    label: &str,
    source: Option<&Source>,
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(out, "<figure><figcaption>")?;
    if let Some(object) = &object {
        write!(out, "<b>{}</b> ", Text(object))?;
    }
    if !path.is_empty() {
        write!(out, "<code>{}</code> ", Text(path))?;
    }
    write!(out, "{}", Prose(label))?;
    if let Some(source) = &source {
        write!(out, " <small>{}</small>", Text(source))?;
    }
    write!(out, "</figcaption>")?;
    if let Some(Snippet { text, first_line, span }) = source.and_then(|source| source.snippet.as_ref())
        && let (Some(before), Some(inside), Some(after)) =
            (text.get(..span.start), text.get(span.clone()), text.get(span.end..))
    {
        let numbers: String = (*first_line..).zip(text.trim_end().lines()).map(|(it, _)| format!("{it}\n")).collect();
        let (before, inside, after) = (Text(before), Text(inside), Text(after.trim_end()));
        // A parser drops the newline that directly follows `<pre>`, and this one is there to be dropped.
        write!(
            out,
            "<div class=\"excerpt\"><pre>{numbers}</pre><pre>\n{before}<mark>{inside}</mark>{after}</pre></div>"
        )?;
    }
    writeln!(out, "</figure>")
}

/// A long table shows its marked rows, and unfolds to show all.
pub(super) fn tables(tables: &[Table], out: &mut dyn Write) -> io::Result<()> {
    const SHORT: usize = 12;
    for table in tables {
        let marked: HashSet<_> = table.marked.iter().map(|&index| index as usize).collect();
        let all = || table.rows.iter().enumerate().map(|(index, row)| (row, marked.contains(&index)));
        writeln!(out, "<h4>{}</h4>", Prose(&table.title))?;
        if table.rows.len() <= SHORT || all().all(|(_, marked)| marked) {
            grid(&table.columns, all(), out)?;
            continue;
        }
        if !marked.is_empty() {
            grid(&table.columns, all().filter(|(_, marked)| *marked), out)?;
        }
        writeln!(out, "<details><summary>All {}, {} marked</summary>", count(table.rows.len(), "row"), marked.len())?;
        grid(&table.columns, all(), out)?;
        writeln!(out, "</details>")?;
    }
    Ok(())
}

fn grid<'a>(
    columns: &[String],
    rows: impl Iterator<Item = (&'a Vec<String>, bool)>,
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(out, r#"<table class="values"><thead><tr>"#)?;
    for column in columns {
        write!(out, "<th>{}</th>", Text(column))?;
    }
    writeln!(out, "</tr></thead><tbody>")?;
    for (cells, marked) in rows {
        write!(out, "<tr{}>", if marked { r#" class="marked""# } else { "" })?;
        for cell in cells {
            write!(out, "<td>{}</td>", Text(cell))?;
        }
        writeln!(out, "</tr>")?;
    }
    writeln!(out, "</tbody></table>")
}
