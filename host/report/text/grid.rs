//! Tables and timelines, in columns.

use std::{
    borrow::Cow,
    collections::HashSet,
    io::{self, Write},
};

use anstyle::Style;

use super::{BOLD, DIM, RED, YELLOW, escape_control};
use crate::{
    model::{Table, TimelineStep},
    report::count,
};

/// A longer cell pushes its own row along, so that it does not widen all the others. No cell is ever cut.
const WIDEST_COLUMN: usize = 64;
/// Under a finding, a table wider than this is written a cell to a line.
const WIDEST_TABLE: usize = 110;
const TABLES_SHOWN: usize = 3;
const ROWS_SHOWN: usize = 8;
const STEPS_SHOWN: usize = 12;

/// A whole table, with a `*` before each marked row and an empty line after it.
pub(crate) fn table(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    if !table.title.is_empty() {
        writeln!(out, "{BOLD}{}{BOLD:#}", escape_control(&table.title))?;
    }
    let marked = marks(table);
    let mut lines = aligned([&table.columns].into_iter().chain(&table.rows).map(|row| cells(row))).into_iter();
    if let Some(heading) = lines.next().filter(|heading| !heading.is_empty()) {
        writeln!(out, "  {DIM}{heading}{DIM:#}")?;
    }
    lines.enumerate().try_for_each(|(index, line)| {
        if marked.contains(&index) { writeln!(out, "{YELLOW}* {line}{YELLOW:#}") } else { writeln!(out, "  {line}") }
    })?;
    writeln!(out)
}

/// The rows of a finding's tables that matter: the marked ones, if any is. Tables that agree on them are shown as one.
pub(super) fn highlights(tables: &[Table]) -> Vec<String> {
    let any_marked = tables.iter().any(|table| !table.marked.is_empty());
    let mut distinct: Vec<Highlight> = Vec::new();
    let mut left_out = 0;
    for table in tables {
        let marked = marks(table);
        let rows = table.rows.iter().enumerate().filter(|(index, _)| !any_marked || marked.contains(index));
        let own =
            Highlight { titles: vec![&table.title], columns: &table.columns, rows: rows.map(|it| it.1).collect() };
        if let Some(same) = distinct.iter_mut().find(|it| (it.columns, &it.rows) == (own.columns, &own.rows)) {
            same.titles.push(&table.title);
        } else if !own.rows.is_empty() {
            if distinct.len() < TABLES_SHOWN { distinct.push(own) } else { left_out += 1 }
        }
    }
    let rest =
        (left_out > 0).then(|| format!("{DIM}and {}; `-o html` shows all{DIM:#}", count(left_out, "more table")));
    distinct.iter().map(Highlight::render).chain(rest).collect()
}

struct Highlight<'a> {
    titles: Vec<&'a str>,
    columns: &'a [String],
    rows: Vec<&'a Vec<String>>,
}

impl Highlight<'_> {
    fn render(&self) -> String {
        let rows = self.rows.iter().take(ROWS_SHOWN).map(|row| row.as_slice());
        let mut lines = aligned([self.columns].into_iter().chain(rows.clone()).map(cells));
        if lines.iter().any(|line| line.chars().count() > WIDEST_TABLE) {
            lines = rows.flat_map(|row| self.stacked(row)).collect();
        } else if let Some(heading) = lines.first_mut() {
            *heading = paint(DIM, heading);
        }
        if self.rows.len() > ROWS_SHOWN {
            let rest = count(self.rows.len() - ROWS_SHOWN, "more row");
            lines.push(paint(DIM, &format!("and {rest}; `-o html` shows all")));
        }
        let titles: Vec<_> = self.titles.iter().map(|title| escape_control(title)).collect();
        let fit = titles.iter().map(|title| title.len() + 2).sum::<usize>() <= WIDEST_TABLE;
        format!("{}:\n  {}", paint(BOLD, &titles.join(if fit { "; " } else { ";\n" })), lines.join("\n  "))
    }

    /// The first cell, and under it each other one beside its heading, so that two long values can be compared.
    fn stacked(&self, row: &[String]) -> Vec<String> {
        let heading = |index: usize| self.columns.get(index).map_or("", String::as_str);
        let rest = row.iter().enumerate().skip(1).filter(|(_, cell)| !cell.is_empty());
        let rest = aligned(rest.map(|(index, cell)| vec![escape_control(heading(index)), escape_control(cell)]));
        let first = row.first().map(|cell| escape_control(cell).into_owned());
        first.into_iter().chain(rest.iter().map(|line| format!("  {line}"))).collect()
    }
}

/// A long timeline keeps its start and the steps that lead up to the last fault.
pub(super) fn timeline(steps: &[TimelineStep]) -> Option<String> {
    let end = steps.iter().rposition(|step| step.at_fault).map_or(steps.len(), |fault| fault + 3).max(STEPS_SHOWN);
    let shown = |index: usize| index < 2 || (end + 2 - STEPS_SHOWN..end).contains(&index);
    let kept: Vec<_> = steps.iter().enumerate().filter(|(index, _)| shown(*index)).collect();
    let rows = aligned(kept.iter().map(|(_, step)| vec![escape_control(&step.when), escape_control(&step.what)]));
    let gap = |steps: usize| (steps > 0).then(|| paint(DIM, &format!("... {}", count(steps, "more step"))));
    let (mut lines, mut next) = (Vec::new(), 0);
    for ((index, step), row) in kept.into_iter().zip(rows) {
        lines.extend(gap(index - next));
        lines.push(if step.at_fault { paint(RED, &format!("{row}  <- at fault")) } else { row });
        next = index + 1;
    }
    lines.extend(gap(steps.len() - next));
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn marks(table: &Table) -> HashSet<usize> {
    table.marked.iter().map(|&index| index as usize).collect()
}

fn cells(row: &[String]) -> Vec<Cow<'_, str>> {
    row.iter().map(|cell| escape_control(cell)).collect()
}

fn aligned<'a>(rows: impl Iterator<Item = Vec<Cow<'a, str>>>) -> Vec<String> {
    let rows: Vec<_> = rows.collect();
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        if let (Some(width), own @ ..=WIDEST_COLUMN) = (widths.get_mut(column), cell.chars().count()) {
            *width = own.max(*width);
        }
    }
    let line = |row: &Vec<Cow<str>>| row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
    rows.iter().map(line).map(|line: String| line.trim_end().into()).collect()
}

fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}
