//! Tables and timelines, in columns.

use std::collections::HashSet;

use super::style::{BOLD, DIM, RED, paint};
use crate::{
    common::text::escape_control,
    model::{Table, TimelineStep},
    report::summary::count,
};

/// A longer cell pushes its own row along, so that it does not widen all the others. No cell is ever cut.
const MAX_COLUMN_WIDTH: usize = 64;
/// Under a finding, a wider table is written with one cell on each line.
const MAX_TABLE_WIDTH: usize = 110;
const MAX_TABLES: usize = 3;
const MAX_ROWS: usize = 8;
/// A table with no headings is a listing, such as a diff.
const MAX_LISTING_ROWS: usize = 40;
/// A long timeline shows its first steps, and a window that ends just after the last fault.
const LEADING_STEPS: usize = 2;
const WINDOW_STEPS: usize = 10;
const STEPS_AFTER_FAULT: usize = 2;

/// A whole table, with a `*` before each marked row and an empty line after it.
#[cfg(feature = "cli")]
pub(crate) fn table(table: &Table, out: &mut dyn std::io::Write) -> std::io::Result<()> {
    if !table.title.is_empty() {
        writeln!(out, "{}", paint(BOLD, &escape_control(&table.title)))?;
    }
    let marked = marked_rows(table);
    let mut lines = align([&table.columns].into_iter().chain(&table.rows)).into_iter();
    if let Some(heading) = lines.next().filter(|heading| !heading.is_empty()) {
        writeln!(out, "  {}", paint(DIM, &heading))?;
    }
    for (index, line) in lines.enumerate() {
        if marked.contains(&index) {
            writeln!(out, "{}", paint(super::style::YELLOW, &format!("* {line}")))?;
        } else {
            writeln!(out, "  {line}")?;
        }
    }
    writeln!(out)
}

/// The rows of a finding's tables that matter: the marked ones, if any is. Tables that agree on them are shown as one.
pub(super) fn highlights(tables: &[Table]) -> Vec<String> {
    let is_any_marked = tables.iter().any(|table| !table.marked.is_empty());
    let mut highlights: Vec<Highlight> = Vec::new();
    let mut omitted = 0;
    for table in tables {
        let marked = marked_rows(table);
        let shown = table.rows.iter().enumerate().filter(|(index, _)| !is_any_marked || marked.contains(index));
        let rows: Vec<_> = shown.map(|(_, row)| row).collect();
        if rows.is_empty() {
            continue;
        }
        if let Some(same) = highlights.iter_mut().find(|other| *other.columns == table.columns && other.rows == rows) {
            same.titles.push(&table.title);
        } else if highlights.len() < MAX_TABLES {
            highlights.push(Highlight { titles: vec![&table.title], columns: &table.columns, rows });
        } else {
            omitted += 1;
        }
    }
    let mut rendered: Vec<_> = highlights.iter().map(Highlight::render).collect();
    if omitted > 0 {
        rendered.push(omission(omitted, "more table"));
    }
    rendered
}

/// The rows that one or more tables have in common.
struct Highlight<'a> {
    titles: Vec<&'a str>,
    columns: &'a Vec<String>,
    rows: Vec<&'a Vec<String>>,
}

impl Highlight<'_> {
    fn render(&self) -> String {
        let is_listing = self.columns.iter().all(String::is_empty);
        let max_rows = if is_listing { MAX_LISTING_ROWS } else { MAX_ROWS };
        let rows = self.rows.iter().copied().take(max_rows);
        let mut lines = align([self.columns].into_iter().chain(rows.clone()));
        if lines.iter().any(|line| line.chars().count() > MAX_TABLE_WIDTH) {
            lines = rows.flat_map(|row| self.stack(row)).collect();
        } else if is_listing {
            lines.remove(0);
        } else if let Some(heading) = lines.first_mut() {
            *heading = paint(DIM, heading);
        }
        if self.rows.len() > max_rows {
            lines.push(omission(self.rows.len() - max_rows, "more row"));
        }
        let titles: Vec<_> = self.titles.iter().map(|title| escape_control(title)).collect();
        let mut title = titles.join("; ");
        if title.len() > MAX_TABLE_WIDTH {
            title = titles.join(";\n");
        }
        format!("{}:\n  {}", paint(BOLD, &title), lines.join("\n  "))
    }

    /// A row's first cell, and under it each other one beside its heading, so that two long values can be compared.
    fn stack(&self, row: &[String]) -> Vec<String> {
        let Some(first) = row.first() else { return Vec::new() };
        let mut pairs = Vec::new();
        for (index, cell) in row.iter().enumerate().skip(1) {
            if !cell.is_empty() {
                pairs.push(vec![self.columns.get(index).cloned().unwrap_or_default(), cell.clone()]);
            }
        }
        let mut lines = vec![escape_control(first).into_owned()];
        lines.extend(align(&pairs).iter().map(|line| format!("  {line}")));
        lines
    }
}

fn omission(number: usize, noun: &str) -> String {
    paint(DIM, &format!("and {}; `-o html` shows all", count(number, noun)))
}

pub(super) fn timeline(steps: &[TimelineStep]) -> String {
    let window_end = match steps.iter().rposition(|step| step.at_fault) {
        Some(last_fault) => last_fault + 1 + STEPS_AFTER_FAULT,
        None => steps.len(),
    };
    let window_end = window_end.max(LEADING_STEPS + WINDOW_STEPS);
    let window = window_end - WINDOW_STEPS..window_end;
    let shown: Vec<_> =
        steps.iter().enumerate().filter(|(index, _)| *index < LEADING_STEPS || window.contains(index)).collect();
    let rows: Vec<_> = shown.iter().map(|(_, step)| vec![step.when.clone(), step.what.clone()]).collect();

    let ellipsis = |omitted: usize| paint(DIM, &format!("... {}", count(omitted, "more step")));
    let mut lines = Vec::new();
    let mut next_index = 0;
    for ((index, step), row) in shown.into_iter().zip(align(&rows)) {
        if index > next_index {
            lines.push(ellipsis(index - next_index));
        }
        lines.push(if step.at_fault { paint(RED, &format!("{row}  <- at fault")) } else { row });
        next_index = index + 1;
    }
    if steps.len() > next_index {
        lines.push(ellipsis(steps.len() - next_index));
    }
    lines.join("\n")
}

fn marked_rows(table: &Table) -> HashSet<usize> {
    table.marked.iter().map(|&index| index as usize).collect()
}

/// A line for each row, with control characters escaped and the cells padded into columns.
pub(super) fn align<'a>(rows: impl IntoIterator<Item = &'a Vec<String>>) -> Vec<String> {
    let rows: Vec<Vec<_>> = rows.into_iter().map(|row| row.iter().map(|cell| escape_control(cell)).collect()).collect();
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in &rows {
        for (cell, width) in row.iter().zip(&mut widths) {
            let cell_width = cell.chars().count();
            if cell_width <= MAX_COLUMN_WIDTH {
                *width = cell_width.max(*width);
            }
        }
    }
    let mut lines = Vec::new();
    for row in &rows {
        let line: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        lines.push(line.trim_end().into());
    }
    lines
}
