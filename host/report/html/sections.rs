//! The sections of the page. Each is left out when it would be empty.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::{
    finding,
    markup::{badge, figure, headings, health_class, labelled, prose, tables},
};
use crate::{
    model::{Finding, NormalForm, Problem, Report, Undecided},
    report::{
        context::ReportContext,
        details::undecided_name,
        escape::escape_multiline,
        markdown::{self, MarkdownLine},
        summary::{count, unjudged_kinds, why_unchecked},
    },
};

fn section(title: &str, content: Markup) -> Markup {
    html! {
        @if !content.0.is_empty() {
            section { h2 { (title) } (content) }
        }
    }
}

fn table(columns: &[&str], rows: Markup) -> Markup {
    html! {
        @if !rows.0.is_empty() {
            table { (headings(columns)) tbody { (rows) } }
        }
    }
}

pub(super) fn problems(title: &str, class: &str, problems: &[Problem]) -> Markup {
    let articles = html! {
        @for problem in problems {
            article class=(class) {
                h3 { (prose(&problem.message)) }
                @if let Some(source) = &problem.source { (figure(None, "", "", Some(source))) }
                @if let Some(help) = &problem.help { (labelled("Help", help)) }
            }
        }
    };
    section(title, articles)
}

pub(super) fn overview(findings: &[Finding]) -> Markup {
    let rows = html! {
        @for (index, finding) in findings.iter().enumerate() {
            tr {
                td { (badge(&finding.severity.to_string())) }
                td { a href={ "#finding-" (index) } { (finding.rule) } }
                td { (finding.object) }
                td { (prose(&finding.message)) }
            }
        }
    };
    section("Summary", table(&["Severity", "Rule", "Object", "Finding"], rows))
}

pub(super) fn undecided(entries: &[Undecided]) -> Markup {
    let rows = html! {
        @for entry in entries {
            tr {
                td { (badge("undecided")) }
                td { (undecided_name(entry)) }
                td { @if let Some(object) = &entry.object { (object) } }
                td { (prose(&entry.reason)) }
            }
        }
    };
    section("Undecided", table(&["Verdict", "Rule or policy", "Object", "What is missing"], rows))
}

pub(super) fn coverage(context: &ReportContext) -> Markup {
    let summary = &context.report.summary;
    let checked_rows = html! {
        @for coverage in &summary.kinds {
            tr {
                td { (coverage.kind) }
                td {
                    @if let Some((why, health)) = why_unchecked(coverage) {
                        span class=(health_class(health)) { (why) }
                    } @else {
                        (coverage.checked)
                    }
                }
                td { (coverage.policies.join(", ")) }
            }
        }
    };
    let unjudged = unjudged_kinds(summary);
    let unjudged_objects = unjudged.iter().map(|kind| kind.count).sum();
    let skipped_files = context.listed_skipped_files();
    let content = html! {
        (table(&["Kind", "Objects checked", "By"], checked_rows))
        @if !unjudged.is_empty() {
            details {
                summary { "Read and not judged: " (count(unjudged_objects, "object")) " of " (count(unjudged.len(), "kind")) }
                ul.counts { @for kind in &unjudged { li { (kind.count) " " (kind.kind) } } }
            }
        }
        @if !skipped_files.is_empty() {
            details {
                summary { "Skipped: " (count(skipped_files.len(), "unrelated file")) }
                ul { @for file in skipped_files { li { (file) } } }
            }
        }
    };
    section("Coverage", content)
}

pub(super) fn findings(report: &Report) -> Markup {
    let findings = html! {
        @for (index, reported) in report.findings.iter().enumerate() { (finding::article(index, reported)) }
    };
    let waived = html! {
        @for waived in &report.waived { (finding::waived_article(waived)) }
    };
    html! { (section("Findings", findings)) (section("Waived", waived)) }
}

pub(super) fn normal_forms(forms: &[NormalForm]) -> Markup {
    let articles = html! {
        @for form in forms.iter().filter(|form| !form.tables.is_empty()) {
            article { h3 { (form.object) } (tables(&form.tables)) }
        }
    };
    section("As the operator sees it", articles)
}

/// The documentation of the rules that found something, since the page's reader may not have `plimsoll explain`.
pub(super) fn rules(context: &ReportContext) -> Markup {
    let names: BTreeSet<_> = context.report.findings.iter().map(|finding| &finding.rule).collect();
    let rules = names.into_iter().filter_map(|name| context.rule(name));
    let entries = html! {
        @for rule in rules {
            details {
                summary { b { (rule.name) } ": " (prose(&rule.summary)) }
                div.documentation { (documentation(&rule.documentation)) }
            }
        }
    };
    section("About the rules", entries)
}

fn documentation(text: &str) -> Markup {
    let text = escape_multiline(text);
    html! {
        @for line in markdown::lines(&text) {
            @match line {
                MarkdownLine::Heading(heading) => { b { (heading) } }
                MarkdownLine::Code(code) => { "    " samp { (code) } }
                MarkdownLine::Prose(words) => { (prose(words)) }
            }
            br;
        }
    }
}
