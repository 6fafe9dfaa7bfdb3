//! One finding, in full.

use maud::{Markup, html};

use super::markup::{badge, figure, labelled, prose, tables};
use crate::{
    model::{Finding, TimelineStep, Waived},
    report::oc::oc_patch,
};

pub(super) fn article(index: usize, finding: &Finding) -> Markup {
    let severity = finding.severity.to_string();
    html! {
        article id={ "finding-" (index) } class=(severity) {
            (heading(&severity, finding))
            @for related in &finding.related {
                (figure(Some(&related.object), &related.path, &related.label, related.source.as_ref()))
            }
            @for note in &finding.notes { (labelled("Note", note)) }
            @if !finding.timeline.is_empty() { (timeline(&finding.timeline)) }
            (tables(&finding.tables))
            @for help in &finding.help { (labelled("Help", help)) }
            @if let Some(fix) = &finding.fix {
                (labelled("Fix", &fix.description))
                @for step in &fix.patches { pre.command { (oc_patch(step)) } }
            }
        }
    }
}

pub(super) fn waived_article(waived: &Waived) -> Markup {
    html! {
        article {
            (heading("waived", &waived.finding))
            (labelled("Reason", &waived.reason))
            @if let Some(day) = &waived.expires { (labelled("Until", day)) }
        }
    }
}

fn heading(status: &str, finding: &Finding) -> Markup {
    let path = finding.path.as_deref().unwrap_or_default();
    html! {
        p.rule { (badge(status)) " " (finding.rule) }
        h3 { (prose(&finding.message)) }
        (figure(Some(&finding.object), path, &finding.label, finding.source.as_ref()))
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
