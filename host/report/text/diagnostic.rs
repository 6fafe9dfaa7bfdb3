//! One finding, undecided entry or problem. Each ends with an empty line.

use std::{
    collections::BTreeSet,
    io::{self, Write},
};

use annotate_snippets::{
    AnnotationKind, Element, Group, Level, Origin, Padding, Renderer, renderer::DEFAULT_LINE_NUM_STYLE,
};

use super::{
    grid,
    location::Location,
    style::{BOLD, GREEN, RED, YELLOW},
    wrap::wrap,
};
use crate::{
    common::text::escape_control,
    model::{Finding, Problem, Severity, Undecided, split_headline},
    report::details::undecided_name,
};

/// The most related fields that are shown with a snippet, and the most that are named without one.
const MAX_RELATED_FIELDS: usize = 4;
const MAX_OBJECTS_NAMED: usize = 5;
const MAX_SYMPTOMS: usize = 8;
/// What stands before a footnote's name, beside the line numbers of a long file.
const GUTTER: usize = "1234 = ".len();

/// A finding that stands alone, with no footer to follow.
#[cfg(feature = "cli")]
pub(crate) fn finding(finding: &Finding, out: &mut dyn Write) -> io::Result<()> {
    Diagnostics::default().full_finding(
        finding,
        &[],
        Some(&format!("`plimsoll explain {}` says more", finding.rule)),
        out,
    )
}

#[cfg(feature = "cli")]
pub(crate) fn undecided(undecided: &Undecided, out: &mut dyn Write) -> io::Result<()> {
    Diagnostics::default().undecided_group(&[undecided], out)
}

/// Something that kept part of the job from being done.
pub(crate) fn problem(problem: &Problem, out: &mut dyn Write) -> io::Result<()> {
    Diagnostics::default().problem(problem, out)
}

/// An oddity that stopped nothing.
#[cfg(feature = "cli")]
pub(crate) fn notice(notice: &Problem, out: &mut dyn Write) -> io::Result<()> {
    Diagnostics::default().notice(notice, out)
}

/// How the entries of one report are laid out.
#[derive(Clone, Copy, Default)]
pub(super) struct Diagnostics {
    pub width: Option<usize>,
    /// Each entry names its cluster.
    pub is_fleet: bool,
}

impl Diagnostics {
    pub fn full_finding(
        self,
        finding: &Finding,
        clusters: &[&str],
        extra_help: Option<&str>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let (headline, detail) = split_headline(&finding.message);
        let mut elements = self.location_elements(finding);
        elements.extend(self.clusters(clusters));
        elements.extend(detail.map(|detail| self.footnote("detail", detail)));
        if finding.has_chain() {
            elements.push(self.list("chain", finding.chain.iter().cloned()));
        }
        elements.extend(self.symptoms(&finding.symptoms));
        elements.extend(finding.notes.iter().map(|note| self.footnote("note", note)));
        if !finding.timeline.is_empty() {
            elements.push(Level::NOTE.with_name("timeline").message(grid::timeline(&finding.timeline)).into());
        }
        for table in grid::highlights(&finding.tables) {
            elements.push(Level::NOTE.no_name().message(table).into());
        }
        elements.extend(finding.help.iter().map(|help| self.footnote("help", help)));
        if let Some(fix) = &finding.fix {
            elements.push(self.footnote("fix", &format!("{} (see `plimsoll fix`)", fix.description)));
        }
        elements.extend(extra_help.map(|help| self.footnote("help", help)));

        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let title = self.title(headline, &format!("{}[{}]", finding.severity, finding.rule));
        render(level.primary_title(title).id(escape_control(&finding.rule)).elements(elements), out)
    }

    /// The field at fault and the related ones. The renderer sets footnotes off from snippets only once, so the fields
    /// that have no snippet come last.
    fn location_elements(self, finding: &Finding) -> Vec<Element<'static>> {
        let primary = Location::of_finding(finding);
        let mut elements = primary.elements(AnnotationKind::Primary);

        let related = finding.related.iter().map(Location::of_related);
        let (mut with_snippet, mut by_name): (Vec<_>, Vec<_>) =
            related.partition(|location| location.snippet().is_some());
        if with_snippet.len() > MAX_RELATED_FIELDS {
            by_name.extend(with_snippet.split_off(MAX_RELATED_FIELDS));
        }
        for location in &with_snippet {
            elements.push(Padding.into());
            elements.extend(location.elements(AnnotationKind::Context));
        }

        let field = primary.labelled_path();
        if primary.snippet().is_none() && !field.is_empty() {
            elements.push(self.footnote("field", &field));
        }
        for location in by_name.iter().take(MAX_RELATED_FIELDS) {
            elements.push(self.footnote("see", format!("{} {}", location.name(), location.labelled_path()).trim_end()));
        }
        if by_name.len() > MAX_RELATED_FIELDS {
            elements.push(self.footnote("see", &format!("and {} more", by_name.len() - MAX_RELATED_FIELDS)));
        }
        elements
    }

    fn symptoms(self, symptoms: &[Finding]) -> Option<Element<'static>> {
        let shown =
            symptoms.iter().take(MAX_SYMPTOMS).map(|symptom| format!("{} [{}]", symptom.headline(), symptom.rule));
        let rest = symptoms.len().saturating_sub(MAX_SYMPTOMS);
        let rest = (rest > 0).then(|| format!("and {rest} more; `-o html` shows all"));
        (!symptoms.is_empty()).then(|| self.list("symptoms", shown.chain(rest)))
    }

    /// A finding on one line, with no empty line after it.
    pub fn brief_finding(self, finding: &Finding, clusters: &[&str], out: &mut dyn Write) -> io::Result<()> {
        let style = match finding.severity {
            Severity::Error => RED,
            Severity::Warning => YELLOW,
            Severity::Note => GREEN,
        };
        let rule = escape_control(&finding.rule);
        let location = Location::of_finding(finding).name();
        let clusters = if clusters.is_empty() { String::new() } else { format!("in {}: ", clusters.join(", ")) };
        let (clusters, message) = (escape_control(&clusters), escape_control(&finding.message));
        writeln!(out, "{style}{}[{rule}]{style:#}: {clusters}{location}: {BOLD}{message}{BOLD:#}", finding.severity)
    }

    /// Undecided entries that differ only in their object and their cluster.
    pub fn undecided_group(self, entries: &[&Undecided], out: &mut dyn Write) -> io::Result<()> {
        let Some(first) = entries.first() else { return Ok(()) };
        let objects: BTreeSet<_> = entries.iter().filter_map(|entry| entry.object.as_ref()).collect();
        let mut names: Vec<_> = objects.iter().take(MAX_OBJECTS_NAMED).map(ToString::to_string).collect();
        if objects.len() > MAX_OBJECTS_NAMED {
            names.push(format!("and {} more", objects.len() - MAX_OBJECTS_NAMED));
        }
        let mut clusters: Vec<_> = entries.iter().filter_map(|entry| entry.cluster.as_deref()).collect();
        clusters.dedup();

        let name = undecided_name(first);
        let title = self.title(&first.reason, &format!("undecided[{name}]"));
        let mut group =
            Group::with_title(Level::WARNING.with_name("undecided").primary_title(title).id(escape_control(name)));
        if !names.is_empty() {
            group = group.element(Origin::path(escape_control(&names.join(", ")).into_owned()));
        }
        let help = (!first.help.is_empty()).then(|| self.lines("help", first.help.iter().map(|line| (line, ""))));
        render(group.elements(self.clusters(&clusters)).elements(help), out)
    }

    pub fn problem(self, problem: &Problem, out: &mut dyn Write) -> io::Result<()> {
        self.problem_at_level(Level::ERROR, problem, out)
    }

    pub fn notice(self, notice: &Problem, out: &mut dyn Write) -> io::Result<()> {
        self.problem_at_level(Level::WARNING.with_name("notice"), notice, out)
    }

    fn problem_at_level(self, level: Level<'static>, problem: &Problem, out: &mut dyn Write) -> io::Result<()> {
        let mut group = Group::with_title(level.primary_title(self.title(&problem.message, "notice")));
        if let Some(source) = &problem.source {
            group = group.elements(Location::of_source(source).elements(AnnotationKind::Primary));
        }
        let help = problem.help.iter().map(|help| self.footnote("help", help));
        render(group.elements(self.clusters(problem.cluster.as_deref().as_slice())).elements(help), out)
    }

    fn clusters(self, clusters: &[&str]) -> Option<Element<'static>> {
        match clusters {
            _ if !self.is_fleet => None,
            [] => None,
            [only] => Some(self.footnote("cluster", only)),
            several => Some(self.footnote("clusters", &several.join(", "))),
        }
    }

    /// The text of a heading that starts with `label`. The renderer indents its further lines.
    fn title(self, text: &str, label: &str) -> String {
        wrap(&escape_control(text), self.width, label.len() + ": ".len()).join("\n")
    }

    /// A line such as `= help: run two`.
    fn footnote(self, name: &'static str, text: &str) -> Element<'static> {
        self.lines(name, [(text, "")].into_iter())
    }

    /// A footnote with an item on each line.
    fn list(self, name: &'static str, items: impl Iterator<Item = String>) -> Element<'static> {
        self.lines(name, items.map(|item| (format!("- {item}"), "  ")))
    }

    /// Each text comes with what indents the lines that it wraps onto. The renderer escapes nothing in these.
    fn lines(
        self,
        name: &'static str,
        texts: impl Iterator<Item = (impl AsRef<str>, &'static str)>,
    ) -> Element<'static> {
        let wrapped = texts.map(|(text, indent)| {
            let taken = GUTTER + name.len() + ": ".len() + indent.len();
            wrap(&escape_control(text.as_ref()), self.width, taken).join(&format!("\n{indent}"))
        });
        Level::NOTE.with_name(name).message(wrapped.collect::<Vec<_>>().join("\n")).into()
    }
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
