//! `cpms/unsettled`: what activation does about the Machines themselves, whatever their configs.

use openshift::words;
use plimsoll_sdk::Context;
use serde_json::json;

use super::wording::{ETCD_CAUTION, index_names, machine_names};
use crate::{cluster::Cluster, json::locate, operator::prediction::Prediction, rules::UNSETTLED};

pub(crate) fn report(cluster: &Cluster, prediction: &Prediction, cx: &mut Context) {
    let set = &cluster.set;
    let stored_set_is_active = match &cluster.stored_set {
        Some(stored) => stored.is_active(),
        None => set.is_active() && !set.is_proposal,
    };
    // A stored Active set is already at work on these, which is its job.
    if set.is_active() && stored_set_is_active {
        return;
    }
    let subject = if set.is_active() { "this set" } else { "once Active, this set" };
    let mut report = |reason: &str, action: String, indexes: &[i32], help: &str| {
        let finding = UNSETTLED
            .finding(format!("{subject} {action}"))
            .key(format!("{reason} {indexes:?}"))
            .at(locate(set, "/spec/replicas").existing, "one Machine for each, at an index of its own")
            .help(help);
        cx.report(finding.data(json!({"reason": reason, "indexes": indexes})));
    };

    let by_index = prediction.by_index();
    let occupied: Vec<_> = by_index.iter().map(|(index, _)| *index).collect();
    let replicas = set.replicas();
    let unselected =
        cluster.machines.iter().filter(|machine| !cluster.selects(machine) && !machine.node_name().is_empty());
    let unselected: Vec<_> = unselected.map(|machine| machine.short_name()).collect();
    if !unselected.is_empty() {
        // For an Active set this is `cpms/stuck`.
        if !set.is_active() {
            let action = format!("maintains no Machine, because its selector misses {}", words::list(&unselected));
            report("UnmanagedNodes", action, &[], "the selector must match the labels of every control-plane Machine");
        }
        return;
    }
    if occupied.len() > replicas {
        // For an Active set this is `cpms/stuck`.
        if !set.is_active() {
            let indexes = index_names(&occupied);
            let action = format!("maintains no Machine, because it has {replicas} replicas and Machines at {indexes}");
            let help = format!("first delete the Machines of an index that you do not need; {ETCD_CAUTION}");
            report("ExcessIndexes", action, &occupied, &help);
        }
        return;
    }
    let empty: Vec<_> = (0..).filter(|index| !occupied.contains(index)).take(replicas - occupied.len()).collect();
    if !empty.is_empty() {
        let action = format!("creates {}, at {}", words::count(empty.len(), "Machine"), index_names(&empty));
        report("EmptyIndex", action, &empty, "if a control-plane Node has no Machine, give it one first");
    }
    for (index, machines) in by_index {
        let (deleting, remaining): (Vec<_>, Vec<_>) = machines.iter().partition(|info| info.machine.is_deleting());
        if remaining.is_empty() {
            let action =
                format!("creates a Machine in place of {}, whose deletion has begun", machine_names(&deleting));
            report("DeletingMachine", action, &[index], "if you are replacing it by hand, finish that first");
        } else if remaining.len() > 1 && !set.is_on_delete() {
            let action = format!("deletes all but one of {}, which share index {index}", machine_names(&remaining));
            let help = format!("to choose which stays, delete the others first; {ETCD_CAUTION}");
            report("SharedIndex", action, &[index], &help);
        }
    }
}
