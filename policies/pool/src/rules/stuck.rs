//! Nodes hold a MachineConfigPool back.

use std::collections::BTreeMap;

use openshift::{patience::has_lasted, words::because};
use plimsoll_sdk::{Context, Object, Result, Rule, Severity, Time};
use serde_json::json;

use super::stuck_finding::finding;
use crate::{
    fleet::Member,
    kinds::Pool,
    trouble::{self, Cause, STUCK_AFTER, Trouble},
};

pub const RULE: Rule = Rule::new("pool/stuck", Severity::Error, "A MachineConfigPool cannot finish its update")
    .documented(include_str!("stuck.md"));

/// How many updating nodes are timed, which keeps the memory under its limit whatever their names.
const MOST_TIMED: usize = 200;

pub fn check(pools: &[Object<Pool>], members: &[Member], cx: &mut Context) -> Result {
    let mut troubles = of_nodes(members, cx)?;
    for pool in pools {
        let own: Vec<_> = members.iter().filter(|member| member.pool == Some(pool.name())).collect();
        let is_explained = troubles.iter().any(|trouble| trouble.member.pool == Some(pool.name()));
        report_conditions(pool, &own, is_explained, cx);
        if !is_explained {
            troubles.extend(blocking_outages(pool, &own, cx)?);
        }
    }

    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for trouble in troubles {
        groups.entry((trouble.member.pool, trouble.cause, gist(&trouble))).or_default().push(trouble);
    }
    for ((name, _, gist), group) in groups {
        let pool = pools.iter().find(|pool| Some(pool.name()) == name);
        if let Some(finding) = finding(pool, &gist, &group, cx) {
            cx.report(finding);
        }
    }
    Ok(())
}

fn of_nodes<'a>(members: &'a [Member<'a>], cx: &mut Context) -> Result<Vec<Trouble<'a>>> {
    // A Node does not say when its update began, so a watcher times it. A gap may hide the end of one.
    let earlier: BTreeMap<String, Time> = cx.recall().filter(|_| !cx.follows_gap()).unwrap_or_default();
    let (mut timed, mut troubles) = (BTreeMap::new(), Vec::new());
    for member in members {
        if let Some(failure) = trouble::failure(member) {
            troubles.push(failure);
        } else if member.is_updating() {
            let noticed = earlier.get(member.name).copied().or(cx.time());
            timed.extend(noticed.filter(|_| timed.len() < MOST_TIMED).map(|time| (member.name, time)));
            troubles.extend(trouble::delay(member, noticed, cx)?);
        }
    }
    cx.remember(&timed)?;
    Ok(troubles)
}

/// The controller starts no node that is out of service, and none at all while `maxUnavailable` are.
fn blocking_outages<'a>(pool: &Pool, own: &[&'a Member<'a>], cx: &mut Context) -> Result<Vec<Trouble<'a>>> {
    if pool.spec.paused || !pool.has_update_waiting() || own.iter().any(|member| member.is_updating()) {
        return Ok(Vec::new());
    }
    let mut outages: Vec<_> = own.iter().filter_map(|member| trouble::outage(member)).collect();
    if (outages.len() as u64) < pool.max_unavailable() {
        let wanted = pool.spec.configuration.name.real();
        outages.retain(|outage| outage.member.node.is_some_and(|node| Some(&*node.daemon().current_config) != wanted));
        if pool.outdated() != Some(outages.len() as u64) {
            return Ok(Vec::new());
        }
    }
    let since = outages.iter().filter_map(|outage| outage.since).chain(pool.outdated_since()).max();
    Ok(if has_lasted(since, &STUCK_AFTER, cx)? { outages } else { Vec::new() })
}

/// Failures that the pool reports and no node at hand accounts for.
fn report_conditions(pool: &Object<Pool>, own: &[&Member], is_explained: bool, cx: &mut Context) {
    let names_nodes = is_explained || own.iter().any(|member| member.quoted.is_some());
    let controller = "oc logs -n openshift-machine-config-operator -l k8s-app=machine-config-controller --tail=200";
    let failures = [
        ("RenderDegraded", "render", "its MachineConfigs cannot be merged", controller, false),
        ("ImageBuildDegraded", "image-build", "its OS image cannot be built", "oc get machineosbuilds", false),
        (
            "PinnedImageSetsDegraded",
            "pinned-images",
            "a pinned image set failed",
            "oc get machineconfignodes",
            names_nodes,
        ),
        ("NodeDegraded", "failure", "some of its nodes have failed", "oc get nodes -o yaml", names_nodes),
    ];
    for (name, cause, what, command, is_covered) in failures {
        let Some((index, condition)) = pool.status.conditions.find(name) else { continue };
        if condition.is_true() && !is_covered {
            cx.report(
                RULE.finding(because(format!("pool `{}` is stuck because {what}", pool.name()), &condition.message))
                    .about(pool.reference())
                    .key(name)
                    .at(format!("/status/conditions/{index}/status"), name)
                    .data(json!({"cause": cause, "nodes": [], "pool": pool.name(), "since": condition.last_transition_time}))
                    .help(format!("for the details, run: {command}")),
            );
        }
    }
}

/// What nodes of one cause must also share to form one finding. Numbers, such as those of temporary files, may differ.
fn gist(trouble: &Trouble) -> String {
    match trouble.cause {
        Cause::Drain | Cause::Reboot | Cause::Unavailable => String::new(),
        Cause::Stalled => trouble.phase().into(),
        _ => trouble.error.chars().filter(|c| !c.is_ascii_digit()).collect(),
    }
}
