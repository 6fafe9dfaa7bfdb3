//! An administrator has yet to acknowledge something that the update needs.

use std::collections::BTreeMap;

use openshift::{
    release::Release,
    trouble,
    update::ADMIN_ACKS,
    words::{because, oc},
};
use plimsoll_sdk::{
    Api, Context, Finding, Object, Resource, Rule, Severity,
    meta::{escape, quote},
};
use serde::Deserialize;
use serde_json::json;

use crate::question::{Question, Seen};

pub const RULE: Rule =
    Rule::new("readiness/acknowledgement", Severity::Error, "The update needs an administrator's acknowledgement")
        .documented(include_str!("acknowledgement.md"));

/// The namespace and name of the ConfigMap that lists what must be acknowledged.
pub const ADMIN_GATES: (&str, &str) = ("openshift-config-managed", "admin-gates");

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ConfigMap {
    data: BTreeMap<String, String>,
}

impl Resource for ConfigMap {
    const API: Api = Api::namespaced("", "ConfigMap", "configmaps").fields(&["/data"]);
}

pub fn check(question: &Question, cx: &mut Context) -> Seen {
    if question.is_patch() {
        return Ok(String::new());
    }
    let cluster = question.cluster()?;
    let read = |(namespace, name)| cx.get_fresh::<ConfigMap>(Some(namespace), name).ok().flatten();
    // A missing acknowledgement or map also makes the ClusterVersion refuse, which `upgrade/blocked` reports.
    let Some(gates) = read(ADMIN_GATES) else { return Ok("the cluster asks for none".into()) };
    let acks = read(ADMIN_ACKS);
    if acks.is_none() && !cluster.status.conditions.is_false("Upgradeable") {
        return Ok("the cluster asks for none".into());
    }

    let release = cluster.completed_version().parse::<Release>().ok();
    let mut given = 0;
    for (key, text) in &gates.data {
        let value = acks.as_ref().and_then(|acks| acks.data.get(key));
        let finding = match release_of_gate(key) {
            None => malformed(key, "its name is not `ack-X.Y-DESCRIPTION`"),
            own if own != release => continue,
            Some(_) if text.is_empty() => malformed(key, "it has no text"),
            Some(_) if value.is_some_and(|value| value == "true") => {
                given += 1;
                continue;
            }
            Some(_) => missing(key, text, acks.as_ref(), question),
        };
        let acknowledgements = ConfigMap::API.reference(Some(ADMIN_ACKS.0), ADMIN_ACKS.1);
        let finding = finding.about(gates.reference()).key(key).at(format!("/data/{}", escape(key)), "the gate");
        cx.report(finding.explains(&acknowledgements, trouble::UPGRADEABLE));
    }
    Ok(if given == 0 { "the cluster asks for none".into() } else { format!("{given} asked for, and given") })
}

fn release_of_gate(key: &str) -> Option<Release> {
    let (release, description) = key.strip_prefix("ack-")?.split_once('-')?;
    let is_well_formed = release.split('.').count() == 2 && !description.is_empty() && !description.starts_with('-');
    release.parse().ok().filter(|_| is_well_formed)
}

fn malformed(key: &str, why: &str) -> Finding {
    RULE.finding(format!("gate `{key}` blocks every minor update, because {why}"))
        .data(json!({"cause": "malformed", "gate": key}))
        .help("have whoever added the gate correct or remove it")
}

fn missing(key: &str, text: &str, acks: Option<&Object<ConfigMap>>, question: &Question) -> Finding {
    let map = ConfigMap::API.reference(Some(ADMIN_ACKS.0), ADMIN_ACKS.1);
    let command =
        format!("{} --type=merge -p {}", oc("patch", &map), quote(&json!({"data": {key: "true"}}).to_string()));
    let finding = RULE
        .finding(because(format!("the update to {} needs the acknowledgement `{key}`", question.to), text))
        .data(json!({"cause": "missing", "command": command, "gate": key}))
        .help(format!("make the checks that it asks for, and only then run: {command}"));
    match acks.map(|acks| acks.data.get(key)) {
        Some(Some(value)) => {
            finding.related(&map, format!("/data/{}", escape(key)), format!("is `{value}`, where only `true` counts"))
        }
        Some(None) => finding,
        None => finding.note("`admin-acks` is not in the input, so this gate may have been acknowledged"),
    }
}
