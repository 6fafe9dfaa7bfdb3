//! An alert that bears on an update is firing.

use std::collections::BTreeMap;

use eviction::Budget;
use openshift::{
    cluster_operator::ClusterOperator,
    node::Node,
    trouble,
    words::{because, short_list},
};
use plimsoll_sdk::{Api, Context, Finding, Reference, Resource, Rule, Severity};
use serde::Deserialize;
use serde_json::json;

use crate::question::Seen;

pub const RULE: Rule = Rule::new("readiness/alert", Severity::Warning, "An alert that bears on an update is firing")
    .documented(include_str!("alert.md"));

/// The name that the host gives to Prometheus' answer.
pub const NAME: &str = "cluster";

/// The alerts that `oc adm upgrade recommend` counts although they are not critical.
const RELEVANT: [&str; 8] = [
    "KubeContainerWaiting",
    "KubeNodeNotReady",
    "KubeNodeReadinessFlapping",
    "KubeNodeUnreachable",
    "KubeletHealthState",
    "PodDisruptionBudgetAtLimit",
    "VMCannotBeEvicted",
    "VirtHandlerDaemonSetRolloutFailing",
];

/// Prometheus' list of alerts, or of rules with their alerts.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct AlertList {
    data: Data,
}

impl Resource for AlertList {
    const API: Api = Api::cluster("prometheus.io", "AlertList", "alertlists")
        .fields(&["/data/alerts", "/data/groups/*/rules/*/alerts"]);
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Data {
    alerts: Vec<Alert>,
    groups: Vec<Group>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Group {
    rules: Vec<AlertingRule>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AlertingRule {
    alerts: Vec<Alert>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Alert {
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
    state: String,
}

impl Data {
    /// Each alert, with its JSON Pointer.
    fn alerts(&self) -> Vec<(String, &Alert)> {
        let mut all: Vec<_> =
            self.alerts.iter().enumerate().map(|(index, alert)| (format!("/data/alerts/{index}"), alert)).collect();
        for (group_index, group) in self.groups.iter().enumerate() {
            for (rule_index, rule) in group.rules.iter().enumerate() {
                let path = |index| format!("/data/groups/{group_index}/rules/{rule_index}/alerts/{index}");
                all.extend(rule.alerts.iter().enumerate().map(|(index, alert)| (path(index), alert)));
            }
        }
        all
    }
}

impl Alert {
    fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    fn name(&self) -> &str {
        self.label("alertname").unwrap_or_default()
    }

    fn bears_on_update(&self) -> bool {
        let is_marked =
            self.label("severity") == Some("critical") || self.label("openShiftUpdatePrecheck") == Some("true");
        self.state == "firing" && (is_marked || RELEVANT.contains(&self.name()))
    }

    /// The object that it is about, where another rule may explain that.
    fn subject(&self) -> Option<Reference> {
        let budget = self.label("poddisruptionbudget").map(|name| Budget::API.reference(self.label("namespace"), name));
        let operator = self.label("name").filter(|_| self.name().starts_with("ClusterOperator"));
        let node = self.label("node").filter(|_| self.name().starts_with("KubeNode"));
        budget
            .or(operator.map(|name| ClusterOperator::API.reference(None, name)))
            .or(node.map(|name| Node::API.reference(None, name)))
    }
}

pub fn check(cx: &mut Context) -> Seen {
    let Ok(Some(list)) = cx.get_fresh::<AlertList>(None, NAME) else {
        return Err("the input has no alerts; add a must-gather, or the output of `oc adm inspect-alerts`".into());
    };
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (path, alert) in list.data.alerts().into_iter().filter(|(_, alert)| alert.bears_on_update()) {
        groups.entry((alert.name(), alert.subject())).or_default().push((path, alert));
    }
    for ((_, subject), group) in &groups {
        if let Some(finding) = finding(group, subject.as_ref()) {
            cx.report(finding.about(list.reference()));
        }
    }
    Ok("none that bears on an update is firing".into())
}

fn finding(group: &[(String, &Alert)], subject: Option<&Reference>) -> Option<Finding> {
    let (path, alert) = group.first()?;
    let name = alert.name();
    let text = ["description", "message", "summary"].iter().find_map(|key| alert.annotations.get(*key));
    let about = subject.map(|subject| format!(" for {subject}")).unwrap_or_default();
    let mut finding = RULE
        .finding(because(format!("alert `{name}` is firing{about}"), text.map_or("", String::as_str)))
        .key(format!("{name}{about}"))
        .at(format!("{path}/state"), alert.label("severity").unwrap_or("firing"))
        .extent(group.len())
        .data(json!({"alert": name, "count": group.len(), "labels": alert.labels}))
        .help(
            alert
                .annotations
                .get("runbook_url")
                .map_or("clear it before you update".into(), |url| format!("follow its runbook: {url}")),
        );
    if group.len() > 1 {
        let mut namespaces: Vec<_> = group.iter().filter_map(|(_, alert)| alert.label("namespace")).collect();
        namespaces.sort_unstable();
        namespaces.dedup();
        let places = if namespaces.is_empty() { String::new() } else { format!(", in {}", short_list(&namespaces)) };
        finding = finding.note(format!("it is firing {} times{places}", group.len()));
    }
    Some(subject.iter().fold(finding, |finding, subject| finding.symptom_of(subject, trouble::HEALTH)))
}
