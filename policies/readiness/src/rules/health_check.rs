//! A MachineHealthCheck would take a Node's reboot for a failure.

use openshift::{undecided::lookup_reason, words::oc};
use plimsoll_sdk::{Api, Cause, Context, Resource, Rule, Severity, meta::Metadata};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::question::Seen;

pub const RULE: Rule =
    Rule::new("readiness/health-check", Severity::Warning, "A MachineHealthCheck could replace a rebooting Node")
        .documented(include_str!("health_check.md"));

const PAUSED: &str = "cluster.x-k8s.io/paused";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct HealthCheck {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

impl Resource for HealthCheck {
    const API: Api = Api::namespaced("machine.openshift.io", "MachineHealthCheck", "machinehealthchecks")
        .versions(&["v1beta1"])
        .in_namespace("openshift-machine-api")
        .fields(&[
            "/metadata/annotations/cluster.x-k8s.io~1paused",
            "/spec/unhealthyConditions",
            "/spec/maxUnhealthy",
            "/status/expectedMachines",
        ]);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    unhealthy_conditions: Vec<Trigger>,
    max_unhealthy: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Trigger {
    r#type: String,
    timeout: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    expected_machines: Option<u64>,
}

impl HealthCheck {
    fn remediates(&self) -> bool {
        let is_off = [json!(0), json!("0"), json!("0%")].contains(&self.spec.max_unhealthy);
        self.metadata.annotation(PAUSED).is_none() && self.status.expected_machines != Some(0) && !is_off
    }
}

/// The stock check for spot instances goes by another condition than Ready, and so is not reported.
pub fn check(cx: &mut Context) -> Seen {
    let checks = match cx.select::<HealthCheck>(None, "") {
        Err(unknown) if unknown.cause == Cause::NotServed => Vec::new(),
        checks => checks.map_err(|unknown| lookup_reason(&unknown, "machinehealthchecks"))?,
    };
    for check in checks.iter().filter(|check| check.remediates()) {
        let mut triggers = check.spec.unhealthy_conditions.iter().enumerate();
        let Some((index, Trigger { timeout, .. })) = triggers.find(|(_, trigger)| trigger.r#type == "Ready") else {
            continue;
        };
        let annotate = oc("annotate", check.reference()).replacen("machinehealthcheck", "mhc.machine.openshift.io", 1);
        cx.report(
            RULE.finding(format!(
                "health check `{}` would replace a Node whose reboot takes over {timeout}",
                check.name()
            ))
            .about(check.reference())
            .at(format!("/spec/unhealthyConditions/{index}/timeout"), "an update reboots every Node")
            .data(json!({"machines": check.status.expected_machines, "timeout": timeout}))
            .help(format!("pause it for the update: {annotate} {PAUSED}="))
            .help(format!("afterwards, resume it: {annotate} {PAUSED}-")),
        );
    }
    Ok("none would replace a rebooting Node".into())
}
