//! The words in which every format says whose report it is, and what a fleet's clusters have in common.

use std::{cmp::Reverse, collections::HashMap};

use super::summary::tally_words;
use crate::model::{Answer, CheckState, Checklist, ClusterResult, ClusterSummary, Finding, Report};

/// Whether the report is about several clusters, so that each entry must name its own.
pub(super) fn is_fleet(report: &Report) -> bool {
    report.clusters.len() > 1
}

/// Such as `shop-prod, 4.18.9 on AWS, at 2026-03-02T14:00:40Z`. Empty if the input shows none of it.
pub(super) fn identity(cluster: &ClusterSummary) -> String {
    let release = match (&cluster.version, &cluster.platform) {
        (Some(version), Some(platform)) => Some(format!("{version} on {platform}")),
        (version, platform) => version.clone().or(platform.clone()),
    };
    let time = cluster.time.as_ref().map(|time| format!("at {time}"));
    let parts: Vec<_> = [cluster.name.clone().or(cluster.id.clone()), release, time].into_iter().flatten().collect();
    parts.join(", ")
}

/// The identity of a report's only cluster, with its source. `None` for a fleet, and if there is nothing to say.
pub(crate) fn only_identity(report: &Report) -> Option<String> {
    let [cluster] = report.clusters.as_slice() else { return None };
    let identity = identity(cluster);
    let source = cluster.source.as_ref().map(|source| format!(" (from {source})")).unwrap_or_default();
    (!identity.is_empty()).then(|| identity + &source)
}

pub(super) fn source(cluster: &ClusterSummary) -> &str {
    cluster.source.as_deref().unwrap_or_default()
}

/// Such as `clean`, or `2 errors, 1 undecided`.
pub(super) fn outcome(cluster: &ClusterSummary) -> String {
    let words = tally_words(cluster.tally).join(", ");
    match cluster.result {
        ClusterResult::Clean if words.is_empty() => "clean".into(),
        _ if words.is_empty() => "nothing was checked".into(),
        _ => words,
    }
}

/// One cluster of a fleet, on a line.
pub(super) fn line(cluster: &ClusterSummary) -> String {
    let identity = identity(cluster);
    let identity = if identity.is_empty() { identity } else { format!(" ({identity})") };
    let answer = cluster.checklist.as_ref().map(|it| format!("; {} {}", it.question, answer(it))).unwrap_or_default();
    format!("{}{identity}: {}{answer}", source(cluster), outcome(cluster))
}

/// Such as `No (2 failed)`, or `Yes (1 risk, 2 unknown)`.
pub(super) fn answer(checklist: &Checklist) -> String {
    let in_state = |state| checklist.checks.iter().filter(move |check| check.state == state);
    let word = match checklist.answer {
        Answer::Yes => "Yes",
        Answer::No => "No",
        Answer::Unknown => "Cannot tell",
    };
    let states = [CheckState::Failed, CheckState::Risk, CheckState::Unknown, CheckState::Skipped];
    let counts = states.into_iter().filter_map(|state| match (in_state(state).count(), state) {
        (0, _) => None,
        (count, CheckState::Risk) => Some(super::summary::count(count, "risk")),
        (count, _) => Some(format!("{count} {}", state_word(state))),
    });
    let counts: Vec<_> = counts.collect();
    if counts.is_empty() { word.into() } else { format!("{word} ({})", counts.join(", ")) }
}

pub(super) fn state_word(state: CheckState) -> &'static str {
    match state {
        CheckState::Failed => "failed",
        CheckState::Risk => "risk",
        CheckState::Unknown => "unknown",
        CheckState::Skipped => "skipped",
        CheckState::Passed => "passed",
    }
}

/// A finding, and every cluster of a fleet that has it in the same words.
pub(super) struct Group<'a> {
    /// That of the first cluster, whose details are the ones shown.
    pub finding: &'a Finding,
    /// Empty unless the report is about a fleet.
    pub clusters: Vec<&'a str>,
}

/// The report's findings, the most severe first. In a fleet those of one rule are together.
pub(super) fn groups(report: &Report) -> Vec<Group<'_>> {
    if !is_fleet(report) {
        return report.findings.iter().map(|finding| Group { finding, clusters: Vec::new() }).collect();
    }
    let mut groups: Vec<Group> = Vec::new();
    let mut indexes = HashMap::new();
    for finding in &report.findings {
        let index = *indexes.entry((finding.id(), finding.severity, &finding.message)).or_insert(groups.len());
        if index == groups.len() {
            groups.push(Group { finding, clusters: Vec::new() });
        }
        if let Some(group) = groups.get_mut(index) {
            group.clusters.extend(finding.cluster.as_deref());
        }
    }
    groups.sort_by_key(|group| (Reverse(group.finding.severity), &group.finding.rule, Reverse(group.clusters.len())));
    groups
}

/// `CLUSTER: `, to put before an entry of a fleet's report. Otherwise it is empty.
pub(super) fn prefix(report: &Report, cluster: &Option<String>) -> String {
    cluster.as_ref().filter(|_| is_fleet(report)).map(|cluster| format!("{cluster}: ")).unwrap_or_default()
}
