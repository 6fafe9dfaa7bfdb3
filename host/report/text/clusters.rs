//! The checklist of one cluster, or a line for each cluster of a fleet.

use std::io::{self, Write};

use super::{
    grid::align,
    style::{BOLD, DIM, GREEN, RED, YELLOW, of_health, paint},
    wrap::wrap,
};
use crate::{
    common::text::escape_control,
    model::{CheckState, Checklist, ClusterSummary, Report, split_headline},
    report::clusters,
};

const STATE_WIDTH: usize = "unknown".len();

pub(super) fn write(report: &Report, width: Option<usize>, out: &mut dyn Write) -> io::Result<()> {
    match report.clusters.as_slice() {
        [] => Ok(()),
        [only] => only.checklist.iter().try_for_each(|checklist| write_checklist(checklist, width, out)),
        fleet => write_fleet(fleet, out),
    }
}

fn write_checklist(checklist: &Checklist, width: Option<usize>, out: &mut dyn Write) -> io::Result<()> {
    let answer = paint(of_health(checklist.answer.into()), &clusters::answer(checklist));
    writeln!(out, "{} {answer}", paint(BOLD, &escape_control(&checklist.question)))?;
    let titles: Vec<_> = checklist.checks.iter().map(|check| escape_control(&check.title)).collect();
    let title_width = titles.iter().map(|title| title.chars().count()).max().unwrap_or(0);
    let indent = STATE_WIDTH + title_width + 3 * "  ".len();
    for (check, title) in checklist.checks.iter().zip(titles) {
        let (style, detail) = match check.state {
            // The finding above has the rest.
            CheckState::Failed => (RED, split_headline(&check.detail).0),
            CheckState::Risk => (YELLOW, split_headline(&check.detail).0),
            CheckState::Unknown => (YELLOW, &*check.detail),
            CheckState::Skipped => (DIM, &*check.detail),
            CheckState::Passed => (GREEN, &*check.detail),
        };
        let detail = wrap(&escape_control(detail), width, indent).join(&format!("\n{:indent$}", ""));
        let state = clusters::state_word(check.state);
        let line = format!("  {style}{state:STATE_WIDTH$}{style:#}  {title:title_width$}  {detail}");
        writeln!(out, "{}", line.trim_end())?;
    }
    writeln!(out)
}

fn write_fleet(fleet: &[ClusterSummary], out: &mut dyn Write) -> io::Result<()> {
    let cells = |cluster: &ClusterSummary| {
        let name = cluster.name.clone().or(cluster.id.clone());
        let facts = [&cluster.source, &name, &cluster.version, &cluster.time].map(|it| it.clone().unwrap_or_default());
        let answer = cluster.checklist.as_ref().map(clusters::answer).unwrap_or_default();
        facts.into_iter().chain([clusters::outcome(cluster), answer]).collect()
    };
    let rows: Vec<Vec<String>> = fleet.iter().map(cells).collect();
    // A column that no cluster fills is left out.
    let is_filled = |column: usize| rows.iter().any(|row| row.get(column).is_some_and(|cell| !cell.is_empty()));
    let narrow =
        |row: &[String]| row.iter().enumerate().filter(|(at, _)| is_filled(*at)).map(|(_, it)| it.clone()).collect();
    let headings = ["Cluster", "Name", "Release", "Time", "Result", "Answer"].map(String::from);
    let table: Vec<Vec<String>> =
        [&headings[..]].into_iter().chain(rows.iter().map(Vec::as_slice)).map(narrow).collect();

    let styles = [DIM].into_iter().chain(fleet.iter().map(|cluster| of_health(cluster.result.into())));
    for (line, style) in align(&table).iter().zip(styles) {
        writeln!(out, "{}", paint(style, line))?;
    }
    writeln!(out)
}
