//! One finding, doubt or problem. Each ends with an empty line.

use std::{
    io::{self, Write},
    ops::Range,
};

use annotate_snippets::{
    AnnotationKind, Element, Group, Level, Origin, Padding, Renderer, renderer::DEFAULT_LINE_NUM_STYLE,
};

use super::{BOLD, GREEN, RED, YELLOW, escape_control, grid};
use crate::{
    model::{Finding, Problem, Reference, Severity, Snippet, Source, Undecided},
    report::{escape::escape_lines, verdict::undecided_name},
};

const RELATED_SHOWN: usize = 4;
const OBJECTS_SHOWN: usize = 5;

/// A finding that stands alone, with no summary to follow.
pub(crate) fn finding(finding: &Finding, out: &mut dyn Write) -> io::Result<()> {
    full(finding, Some(format!("`plimsoll explain {}` says more", finding.rule)), out)
}

pub(super) fn full(finding: &Finding, last_help: Option<String>, out: &mut dyn Write) -> io::Result<()> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let primary = Place {
        object: Some(&finding.object),
        path: finding.path.as_deref().unwrap_or_default(),
        label: &finding.label,
        source: finding.source.as_ref(),
    };
    let related = finding.related.iter().map(|related| Place {
        object: Some(&related.object),
        path: &related.path,
        label: &related.label,
        source: related.source.as_ref(),
    });
    // The renderer sets footnotes off from excerpts only once, so places that have no excerpt come last.
    let (mut quoted, mut named): (Vec<_>, Vec<_>) = related.partition(|place| place.snippet().is_some());
    named.extend(quoted.split_off(quoted.len().min(RELATED_SHOWN)));
    let unnamed = named.len().saturating_sub(RELATED_SHOWN);

    let group = Group::with_title(level.primary_title(own(&finding.message)).id(own(&finding.rule)))
        .elements(primary.elements(AnnotationKind::Primary))
        .elements(
            quoted.iter().flat_map(|place| [Padding.into()].into_iter().chain(place.elements(AnnotationKind::Context))),
        )
        .elements(primary.snippet().is_none().then(|| primary.field()).flatten())
        .elements(named.iter().take(RELATED_SHOWN).map(Place::mention))
        .elements((unnamed > 0).then(|| footnote("see", &format!("and {unnamed} more"))))
        .elements(finding.notes.iter().map(|note| footnote("note", note)))
        .elements(grid::timeline(&finding.timeline).map(|timeline| styled_footnote("timeline", timeline)))
        .elements(grid::highlights(&finding.tables).into_iter().map(|table| Level::NOTE.no_name().message(table)))
        .elements(finding.help.iter().map(|help| footnote("help", help)))
        .elements(finding.fix.iter().map(|fix| footnote("fix", &format!("{} (see `plimsoll fix`)", fix.description))))
        .elements(last_help.map(|help| footnote("help", &help)));
    render(group, out)
}

/// A finding on one line, with no empty line after it.
pub(super) fn brief(finding: &Finding, out: &mut dyn Write) -> io::Result<()> {
    let style = match finding.severity {
        Severity::Error => RED,
        Severity::Warning => YELLOW,
        Severity::Note => GREEN,
    };
    let place = Place { object: Some(&finding.object), path: "", label: "", source: finding.source.as_ref() };
    let (severity, rule, message) = (finding.severity, escape_control(&finding.rule), escape_control(&finding.message));
    writeln!(out, "{style}{severity}[{rule}]{style:#}: {}: {BOLD}{message}{BOLD:#}", place.name())
}

pub(crate) fn undecided(undecided: &Undecided, out: &mut dyn Write) -> io::Result<()> {
    undecided_alike(&[undecided], out)
}

/// Verdicts that differ only in their object.
pub(super) fn undecided_alike(alike: &[&Undecided], out: &mut dyn Write) -> io::Result<()> {
    let Some(first) = alike.first() else { return Ok(()) };
    let title = Level::WARNING.with_name("undecided").primary_title(escape_control(&first.reason));
    let objects: Vec<_> = alike.iter().filter_map(|undecided| undecided.object.as_ref()).collect();
    let mut names: Vec<_> = objects.iter().take(OBJECTS_SHOWN).map(ToString::to_string).collect();
    names.extend((objects.len() > OBJECTS_SHOWN).then(|| format!("and {} more", objects.len() - OBJECTS_SHOWN)));
    let origin = (!names.is_empty()).then(|| Origin::path(own(&names.join(", "))));
    render(title.id(escape_control(undecided_name(first))).elements(origin), out)
}

/// Something that kept part of the job from being done.
pub(crate) fn problem(problem: &Problem, out: &mut dyn Write) -> io::Result<()> {
    problem_at(Level::ERROR, problem, out)
}

/// An oddity that stopped nothing.
pub(crate) fn notice(notice: &Problem, out: &mut dyn Write) -> io::Result<()> {
    problem_at(Level::WARNING.with_name("notice"), notice, out)
}

fn problem_at(level: Level<'static>, problem: &Problem, out: &mut dyn Write) -> io::Result<()> {
    let place = Place { object: None, path: "", label: "", source: problem.source.as_ref() };
    let group = Group::with_title(level.primary_title(own(&problem.message)))
        .elements(problem.source.iter().flat_map(|_| place.elements(AnnotationKind::Primary)))
        .elements(problem.help.iter().map(|help| footnote("help", help)));
    render(group, out)
}

fn own(text: &str) -> String {
    escape_control(text).into_owned()
}

fn render(group: Group, out: &mut dyn Write) -> io::Result<()> {
    // The renderer heads an excerpt that has no path of its own with a bare marker.
    let marker = format!("{DEFAULT_LINE_NUM_STYLE}::: {DEFAULT_LINE_NUM_STYLE:#}");
    let text = Renderer::styled().render(&[group]);
    text.lines().filter(|line| line.trim_start() != marker).chain([""]).try_for_each(|line| writeln!(out, "{line}"))
}

fn footnote(name: &'static str, text: &str) -> Element<'static> {
    styled_footnote(name, escape_lines(text))
}

/// The renderer passes this text through as it is.
fn styled_footnote(name: &'static str, text: String) -> Element<'static> {
    Level::NOTE.with_name(name).message(text).into()
}

/// A field, and as much as is known of where it is written.
struct Place<'a> {
    object: Option<&'a Reference>,
    path: &'a str,
    label: &'a str,
    source: Option<&'a Source>,
}

impl Place<'_> {
    fn name(&self) -> String {
        let name = match (self.source, self.object) {
            (Some(source), Some(object)) => format!("{source} ({object})"),
            (Some(source), None) => source.to_string(),
            (None, object) => object.map(ToString::to_string).unwrap_or_default(),
        };
        own(&name)
    }

    fn snippet(&self) -> Option<&Snippet> {
        self.source?.snippet.as_ref().filter(|snippet| snippet.text.get(snippet.span.clone()).is_some())
    }

    /// The position is written out, since the renderer would count columns in an excerpt that may have been clipped.
    fn elements(&self, kind: AnnotationKind) -> impl Iterator<Item = Element<'static>> + use<> {
        let excerpt = self.snippet().map(|snippet| {
            let (text, span) = visible(snippet);
            let label = (!self.label.is_empty()).then(|| own(self.label));
            let excerpt = annotate_snippets::Snippet::source(text).line_start(snippet.first_line).fold(false);
            excerpt.annotation(kind.span(span).label(label)).into()
        });
        [Origin::path(self.name()).into()].into_iter().chain(excerpt)
    }

    /// Stands in for the underline where there is no text to show.
    fn field(&self) -> Option<Element<'static>> {
        Some(self.labelled_path()).filter(|field| !field.is_empty()).map(|field| footnote("field", &field))
    }

    fn mention(&self) -> Element<'static> {
        footnote("see", format!("{} {}", self.name(), self.labelled_path()).trim_end())
    }

    fn labelled_path(&self) -> String {
        let parts: Vec<_> =
            [self.path, self.label].into_iter().filter(|part| !part.is_empty()).map(escape_control).collect();
        parts.join(": ")
    }
}

/// An excerpt with its hidden characters spelled out, and where that leaves its span.
fn visible(Snippet { text, span, .. }: &Snippet) -> (String, Range<usize>) {
    let part = |range: Range<usize>| escape_lines(text.get(range).unwrap_or_default().trim_end_matches('\r'));
    let [before, inside, after] = [0..span.start, span.clone(), span.end..text.len()].map(part);
    let span = before.len()..before.len() + inside.len();
    (before + &inside + after.trim_end(), span)
}
