//! The update service does not recommend the target to this cluster.

use openshift::{
    cluster_version::ClusterVersion,
    release::Release,
    undecided::lookup_reason,
    words::{because, explanation, one_line, short_list},
};
use plimsoll_sdk::{Api, Context, Finding, Resource, Rule, Severity, meta::Conditions};
use semver::Version;
use serde::Deserialize;
use serde_json::json;

use crate::question::{Question, Seen};

pub const RULE: Rule =
    Rule::new("readiness/recommendation", Severity::Warning, "The target is not recommended for this cluster")
        .documented(include_str!("recommendation.md"));

/// The updates that the ClusterVersion lists.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Offers {
    spec: Spec,
    status: Status,
}

impl Resource for Offers {
    const API: Api = ClusterVersion::API.fields(&[
        "/spec/channel",
        "/status/availableUpdates/*/version",
        "/status/conditionalUpdates/*/release/version",
        "/status/conditionalUpdates/*/risks/*/name",
        "/status/conditionalUpdates/*/conditions",
    ]);
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    channel: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    available_updates: Vec<Update>,
    conditional_updates: Vec<ConditionalUpdate>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Update {
    version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConditionalUpdate {
    release: Update,
    risks: Vec<Risk>,
    conditions: Conditions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Risk {
    name: String,
}

impl Offers {
    /// The newest of the releases that are recommended and that pass a test.
    fn newest(&self, is_wanted: impl Fn(&str) -> bool) -> Option<&str> {
        let cleared = self.status.conditional_updates.iter().filter(|update| update.conditions.is_true("Recommended"));
        let all = self.status.available_updates.iter().chain(cleared.map(|update| &update.release));
        all.map(|update| update.version.as_str())
            .filter(|version| is_wanted(version))
            .max_by_key(|it| Version::parse(it).ok())
    }
}

pub fn check(question: &Question, cx: &mut Context) -> Seen {
    let cluster = question.cluster()?;
    let offers =
        cx.get::<Offers>(None, ClusterVersion::NAME).map_err(|unknown| lookup_reason(&unknown, "clusterversions"))?;
    let offers = offers.map(|offers| offers.into_inner()).unwrap_or_default();
    let is_of_minor = |version: &str| version.parse::<Release>() == Ok(question.to);
    let is_target = |version: &str| if question.is_exact { version == question.target } else { is_of_minor(version) };
    if cluster.status.desired.version == question.target {
        return Ok("the cluster is already on it".into());
    }
    if let Some(version) = offers.newest(is_target) {
        return Ok(format!("{version} is recommended for this cluster"));
    }

    let conditional =
        offers.status.conditional_updates.iter().enumerate().filter(|(_, it)| is_target(&it.release.version));
    let finding = match conditional.max_by_key(|(_, update)| Version::parse(&update.release.version).ok()) {
        Some((index, update)) => exposed(index, update),
        None => match cluster.status.conditions.get("RetrievedUpdates") {
            Some(retrieved) if retrieved.is_true() => not_offered(question, &offers.spec.channel),
            other => return Err(because("the cluster has no list of updates", other.map_or("", explanation))),
        },
    };
    let finding = match offers.newest(is_of_minor) {
        Some(version) => finding.help(format!("{version} is recommended instead")),
        None => finding,
    };
    cx.report(finding.about(cluster.reference()));
    Ok(String::new())
}

/// The risks are PromQL, which the cluster has evaluated for itself.
fn exposed(index: usize, update: &ConditionalUpdate) -> Finding {
    let version = &update.release.version;
    let risks: Vec<_> = update.risks.iter().map(|risk| &risk.name).collect();
    let verdict = update.conditions.get("Recommended");
    let state = if verdict.is_some_and(|it| it.is_false()) { "is exposed" } else { "may be exposed" };
    let reason = verdict.map_or("", |it| &it.reason);
    let which = if matches!(reason, "" | "MultipleReasons") {
        format!("some of {}", short_list(&risks))
    } else {
        reason.into()
    };
    let mut finding = RULE
        .finding(format!("the cluster {state} to a known risk of {version}: {which}"))
        .at(format!("/status/conditionalUpdates/{index}/release/version"), "not recommended")
        .data(json!({"cause": "risk", "risks": risks, "version": version}));
    for risk in verdict.iter().flat_map(|verdict| verdict.message.split("\n\n")).filter(|risk| !risk.trim().is_empty())
    {
        finding = finding.note(one_line(risk));
    }
    finding.help("wait for a release without the risk, unless you know that it does not apply")
}

fn not_offered(question: &Question, channel: &str) -> Finding {
    let Question { target, to, .. } = question;
    let (stream, reach) = channel.rsplit_once('-').unwrap_or_default();
    let finding = RULE
        .finding(format!("channel `{channel}` offers this cluster no update to {target}"))
        .at("/spec/channel", "decides what is offered")
        .data(json!({"cause": "not-offered", "risks": [], "version": target}));
    if reach.parse().is_ok_and(|reach| to.is_after(reach)) {
        let channel = plimsoll_sdk::meta::quote(&format!("{stream}-{to}"));
        finding.help(format!("the channel ends at {reach}; change it, and ask again: oc adm upgrade channel {channel}"))
    } else {
        finding.help("a later patch of the cluster's own release may have to come first: oc adm upgrade")
    }
}
