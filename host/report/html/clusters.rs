//! The checklist of one cluster, or a row for each cluster of a fleet.

use maud::{Markup, html};

use super::markup::{badge, health_class, prose, section, table};
use crate::{
    model::{CheckState, Checklist, ClusterSummary, Report, split_headline},
    report::clusters::{answer, outcome, source, state_word},
};

pub(super) fn overview(report: &Report) -> Markup {
    match report.clusters.as_slice() {
        [only] => section("Checklist", html! { @if let Some(checklist) = &only.checklist { (checks(checklist)) } }),
        fleet => section("Clusters", fleet_table(fleet)),
    }
}

/// The question and its answer, on a line.
pub(super) fn verdict(checklist: &Checklist) -> Markup {
    html! { (checklist.question) " " b class=(health_class(checklist.answer.into())) { (answer(checklist)) } }
}

fn checks(checklist: &Checklist) -> Markup {
    let rows = html! {
        @for check in &checklist.checks {
            @let is_finding = matches!(check.state, CheckState::Failed | CheckState::Risk);
            tr {
                td { (badge(state_word(check.state))) }
                td.name { (check.title) }
                td { (prose(if is_finding { split_headline(&check.detail).0 } else { &check.detail })) }
            }
        }
    };
    table(&["State", "Check", "Detail"], rows)
}

/// The worst come first, so that twenty clean clusters do not hide one that is not.
fn fleet_table(fleet: &[ClusterSummary]) -> Markup {
    let mut fleet = Vec::from_iter(fleet);
    fleet.sort_by_key(|cluster| cluster.result);
    let rows = html! {
        @for cluster in fleet {
            tr class=(health_class(cluster.result.into())) {
                td.cluster { b { (source(cluster)) } }
                @for fact in [cluster.name.as_ref().or(cluster.id.as_ref()), cluster.version.as_ref(), cluster.platform.as_ref()] {
                    td { @if let Some(fact) = fact { (fact) } }
                }
                td.name { @if let Some(time) = &cluster.time { (time) } }
                td {
                    span.outcome { (outcome(cluster)) }
                    @if let Some(checklist) = &cluster.checklist {
                        details { summary { (verdict(checklist)) } (checks(checklist)) }
                    }
                }
            }
        }
    };
    table(&["Cluster", "Name", "Release", "Platform", "Time", "Result"], rows)
}
