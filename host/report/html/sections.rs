//! The sections of the page. Each is left out when it would be empty.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use super::{
    finding,
    markup::{badge, figure, health_class, labelled, prose, section, table, tables},
};
use crate::{
    model::{NormalForm, Problem, Report, Undecided},
    report::{
        clusters::{self, Group},
        context::ReportContext,
        details::undecided_name,
        escape::escape_multiline,
        markdown::{self, MarkdownLine},
        summary::{accounting_line, count, unjudged_kinds, why_unchecked},
    },
};

pub(super) fn problems(title: &str, class: &str, problems: &[Problem], report: &Report) -> Markup {
    let articles = html! {
        @for problem in problems {
            article class=(class) {
                h3 { (clusters::prefix(report, &problem.cluster)) (prose(&problem.message)) }
                @if let Some(source) = &problem.source { (figure(None, "", "", Some(source))) }
                @if let Some(help) = &problem.help { (labelled("Help", help)) }
            }
        }
    };
    section(title, articles)
}

pub(super) fn overview(groups: &[Group], report: &Report) -> Markup {
    let rows = html! {
        @for (index, Group { finding, clusters }) in groups.iter().enumerate() {
            tr {
                td { (badge(&finding.severity.to_string())) }
                td {
                    (prose(finding.headline()))
                    @if !finding.symptoms.is_empty() { small { "and " (count(finding.symptoms.len(), "symptom")) } }
                }
                td { @if clusters.is_empty() { (finding.object) } @else { (cluster_list(clusters)) } }
                td { a href={ "#finding-" (index) } { (finding.rule) } }
            }
        }
    };
    let place = if clusters::is_fleet(report) { "Clusters" } else { "Object" };
    section("Root causes", table(&["Severity", "Finding", place, "Rule"], rows))
}

fn cluster_list(clusters: &[&str]) -> Markup {
    html! {
        @if let [only] = clusters {
            (only)
        } @else {
            details { summary { (count(clusters.len(), "cluster")) } (clusters.join(", ")) }
        }
    }
}

/// An entry that several clusters have is one row.
pub(super) fn undecided(report: &Report) -> Markup {
    let mut groups: BTreeMap<_, (&Undecided, Vec<&str>)> = BTreeMap::new();
    for entry in &report.undecided {
        let key = (undecided_name(entry), &entry.object, &entry.reason);
        let cluster = entry.cluster.as_deref().filter(|_| clusters::is_fleet(report));
        groups.entry(key).or_insert((entry, Vec::new())).1.extend(cluster);
    }
    let rows = html! {
        @for (entry, clusters) in groups.values() {
            tr {
                td { (badge("undecided")) }
                td.name { (undecided_name(entry)) }
                td {
                    @if let Some(object) = &entry.object { (object) " " }
                    @if !clusters.is_empty() { (cluster_list(clusters)) }
                }
                td { (prose(&entry.reason)) @for line in &entry.help { pre.command { (line) } } }
            }
        }
    };
    section("Undecided", table(&["Verdict", "Rule or policy", "About", "What is missing"], rows))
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
        p { (prose(&accounting_line(context))) }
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

pub(super) fn findings(groups: &[Group], report: &Report) -> Markup {
    let findings = html! {
        @for (index, group) in groups.iter().enumerate() { (finding::article(index, group)) }
    };
    let waived = html! {
        @for waived in &report.waived { (finding::waived_article(waived, report)) }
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
