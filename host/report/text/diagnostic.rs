//! One finding, undecided entry or problem. Each ends with an empty line.

use std::io::{self, Write};

use annotate_snippets::{
    AnnotationKind, Element, Group, Level, Origin, Padding, Renderer, renderer::DEFAULT_LINE_NUM_STYLE,
};

use super::{
    grid,
    location::Location,
    style::{BOLD, GREEN, RED, YELLOW},
};
use crate::{
    common::text::escape_control,
    model::{Finding, Problem, Severity, Undecided},
    report::details::undecided_name,
};

/// The most related fields that are shown with a snippet, and the most that are named without one.
const MAX_RELATED_FIELDS: usize = 4;
const MAX_OBJECTS_NAMED: usize = 5;

/// A finding that stands alone, with no footer to follow.
#[cfg(feature = "cli")]
pub(crate) fn finding(finding: &Finding, out: &mut dyn Write) -> io::Result<()> {
    full_finding(finding, Some(&format!("`plimsoll explain {}` says more", finding.rule)), out)
}

pub(super) fn full_finding(finding: &Finding, extra_help: Option<&str>, out: &mut dyn Write) -> io::Result<()> {
    let mut elements = location_elements(finding);
    elements.extend(finding.notes.iter().map(|note| footnote("note", note)));
    if !finding.timeline.is_empty() {
        elements.push(Level::NOTE.with_name("timeline").message(grid::timeline(&finding.timeline)).into());
    }
    for table in grid::highlights(&finding.tables) {
        elements.push(Level::NOTE.no_name().message(table).into());
    }
    elements.extend(finding.help.iter().map(|help| footnote("help", help)));
    if let Some(fix) = &finding.fix {
        elements.push(footnote("fix", &format!("{} (see `plimsoll fix`)", fix.description)));
    }
    if let Some(help) = extra_help {
        elements.push(footnote("help", help));
    }

    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = level.primary_title(escape_control(&finding.message)).id(escape_control(&finding.rule));
    render(title.elements(elements), out)
}

/// The field at fault and the related ones. The renderer sets footnotes off from snippets only once, so the fields
/// that have no snippet come last.
fn location_elements(finding: &Finding) -> Vec<Element<'static>> {
    let primary = Location::of_finding(finding);
    let mut elements = primary.elements(AnnotationKind::Primary);

    let related = finding.related.iter().map(Location::of_related);
    let (mut with_snippet, mut by_name): (Vec<_>, Vec<_>) = related.partition(|location| location.snippet().is_some());
    if with_snippet.len() > MAX_RELATED_FIELDS {
        by_name.extend(with_snippet.split_off(MAX_RELATED_FIELDS));
    }
    for location in &with_snippet {
        elements.push(Padding.into());
        elements.extend(location.elements(AnnotationKind::Context));
    }

    let field = primary.labelled_path();
    if primary.snippet().is_none() && !field.is_empty() {
        elements.push(footnote("field", &field));
    }
    for location in by_name.iter().take(MAX_RELATED_FIELDS) {
        elements.push(footnote("see", format!("{} {}", location.name(), location.labelled_path()).trim_end()));
    }
    if by_name.len() > MAX_RELATED_FIELDS {
        elements.push(footnote("see", &format!("and {} more", by_name.len() - MAX_RELATED_FIELDS)));
    }
    elements
}

/// A finding on one line, with no empty line after it.
pub(super) fn brief_finding(finding: &Finding, out: &mut dyn Write) -> io::Result<()> {
    let style = match finding.severity {
        Severity::Error => RED,
        Severity::Warning => YELLOW,
        Severity::Note => GREEN,
    };
    let rule = escape_control(&finding.rule);
    let location = Location::of_finding(finding).name();
    let message = escape_control(&finding.message);
    writeln!(out, "{style}{}[{rule}]{style:#}: {location}: {BOLD}{message}{BOLD:#}", finding.severity)
}

#[cfg(feature = "cli")]
pub(crate) fn undecided(undecided: &Undecided, out: &mut dyn Write) -> io::Result<()> {
    undecided_group(&[undecided], out)
}

/// Undecided entries that differ only in their object.
pub(super) fn undecided_group(entries: &[&Undecided], out: &mut dyn Write) -> io::Result<()> {
    let Some(first) = entries.first() else { return Ok(()) };
    let objects: Vec<_> = entries.iter().filter_map(|entry| entry.object.as_ref()).collect();
    let mut names: Vec<_> = objects.iter().take(MAX_OBJECTS_NAMED).map(ToString::to_string).collect();
    if objects.len() > MAX_OBJECTS_NAMED {
        names.push(format!("and {} more", objects.len() - MAX_OBJECTS_NAMED));
    }
    let title = Level::WARNING.with_name("undecided").primary_title(escape_control(&first.reason));
    let mut group = Group::with_title(title.id(escape_control(undecided_name(first))));
    if !names.is_empty() {
        group = group.element(Origin::path(escape_control(&names.join(", ")).into_owned()));
    }
    render(group, out)
}

/// Something that kept part of the job from being done.
pub(crate) fn problem(problem: &Problem, out: &mut dyn Write) -> io::Result<()> {
    problem_at_level(Level::ERROR, problem, out)
}

/// An oddity that stopped nothing.
pub(crate) fn notice(notice: &Problem, out: &mut dyn Write) -> io::Result<()> {
    problem_at_level(Level::WARNING.with_name("notice"), notice, out)
}

fn problem_at_level(level: Level<'static>, problem: &Problem, out: &mut dyn Write) -> io::Result<()> {
    let mut group = Group::with_title(level.primary_title(escape_control(&problem.message)));
    if let Some(source) = &problem.source {
        group = group.elements(Location::of_source(source).elements(AnnotationKind::Primary));
    }
    if let Some(help) = &problem.help {
        group = group.element(footnote("help", help));
    }
    render(group, out)
}

/// A line such as `= help: run two`. The renderer escapes nothing in these.
fn footnote(name: &'static str, text: &str) -> Element<'static> {
    Level::NOTE.with_name(name).message(escape_control(text).into_owned()).into()
}

fn render(group: Group, out: &mut dyn Write) -> io::Result<()> {
    // The renderer heads a snippet that has no path of its own with a bare marker.
    let bare_marker = format!("{DEFAULT_LINE_NUM_STYLE}::: {DEFAULT_LINE_NUM_STYLE:#}");
    for line in Renderer::styled().render(&[group]).lines() {
        if line.trim_start() != bare_marker {
            writeln!(out, "{line}")?;
        }
    }
    writeln!(out)
}
