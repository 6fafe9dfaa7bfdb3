//! One finding, in full.

use maud::{Markup, html};

use super::markup::{badge, figure, labelled, prose, tables};
use crate::{
    model::{Finding, Report, TimelineStep, Waived, split_headline},
    report::{
        clusters::{self, Group},
        oc::oc_patch,
        summary::count,
    },
};

pub(super) fn article(index: usize, Group { finding, clusters }: &Group) -> Markup {
    let severity = finding.severity.to_string();
    html! {
        article id={ "finding-" (index) } class=(severity) {
            (heading(&severity, finding))
            @if !clusters.is_empty() { (labelled("In", &clusters.join(", "))) }
            @if finding.has_chain() { ol.chain { @for link in &finding.chain { li { (prose(link)) } } } }
            (evidence(finding))
            @for note in &finding.notes { (labelled("Note", note)) }
            @if !finding.timeline.is_empty() { (timeline(&finding.timeline)) }
            (tables(&finding.tables))
            @for help in &finding.help { (labelled("Help", help)) }
            @if let Some(fix) = &finding.fix {
                (labelled("Fix", &fix.description))
                @for step in &fix.patches { pre.command { (oc_patch(step)) } }
            }
            @if !finding.symptoms.is_empty() { (symptoms(&finding.symptoms)) }
        }
    }
}

fn symptoms(symptoms: &[Finding]) -> Markup {
    html! {
        h4 { (count(symptoms.len(), "symptom")) }
        @for symptom in symptoms {
            details {
                summary { (prose(symptom.headline())) " " span.rule { (symptom.rule) } }
                (detail(symptom))
                (evidence(symptom))
                @for note in &symptom.notes { (labelled("Note", note)) }
                (tables(&symptom.tables))
                @for help in &symptom.help { (labelled("Help", help)) }
            }
        }
    }
}

pub(super) fn waived_article(waived: &Waived, report: &Report) -> Markup {
    html! {
        article {
            (heading("waived", &waived.finding))
            @if let Some(cluster) = waived.finding.cluster.as_ref().filter(|_| clusters::is_fleet(report)) {
                (labelled("In", cluster))
            }
            (evidence(&waived.finding))
            (labelled("Reason", &waived.reason))
            @if let Some(day) = &waived.expires { (labelled("Until", day)) }
        }
    }
}

fn heading(status: &str, finding: &Finding) -> Markup {
    html! {
        p.rule { (badge(status)) " " (finding.rule) }
        h3 { (prose(finding.headline())) }
        (detail(finding))
    }
}

/// What the headline leaves out of a long message.
fn detail(finding: &Finding) -> Markup {
    html! { @if let (_, Some(detail)) = split_headline(&finding.message) { p.detail { (prose(detail)) } } }
}

/// The field at fault, and those that explain it.
fn evidence(finding: &Finding) -> Markup {
    let path = finding.path.as_deref().unwrap_or_default();
    html! {
        (figure(Some(&finding.object), path, &finding.label, finding.source.as_ref()))
        @for related in &finding.related {
            (figure(Some(&related.object), &related.path, &related.label, related.source.as_ref()))
        }
    }
}

fn timeline(steps: &[TimelineStep]) -> Markup {
    html! {
        ol.timeline {
            @for step in steps {
                li.fault[step.at_fault] {
                    span { (step.when) }
                    span { (prose(&step.what)) @if step.at_fault { " " b { "at fault" } } }
                }
            }
        }
    }
}
