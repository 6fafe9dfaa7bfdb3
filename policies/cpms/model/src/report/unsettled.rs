//! `cpms/unsettled`: what the operator does about the Machines themselves, whatever their configs.

use plimsoll_sdk::Context;
use serde_json::json;

use super::nearest;
use crate::{
    cluster::Cluster,
    operator::plan::{Plan, Verdict},
    rules::UNSETTLED,
    words,
};

/// A stored Active set is already at work on these, which is its job.
pub(crate) fn all(cluster: &Cluster, plan: &Plan, cx: &mut Context) {
    let set = &cluster.set;
    let was_active = cluster.stored.as_ref().map_or(!set.is_proposal, |stored| stored.is_active());
    if set.is_active() && was_active {
        return;
    }
    let subject = if set.is_active() { "this set" } else { "once Active, this set" };
    let mut report = |reason: &str, deed: String, indexes: &[i32], help: &str| {
        let finding = UNSETTLED
            .finding(format!("{subject} {deed}"))
            .key(format!("{reason} {indexes:?}"))
            .at(nearest(set, "/spec/replicas"), "one Machine for each, at an index of its own")
            .help(help);
        cx.report(finding.data(json!({"reason": reason, "indexes": indexes})));
    };
    let groups: Vec<_> = plan.verdicts.chunk_by(|a, b| a.index == b.index).collect();
    let taken: Vec<_> = groups.iter().filter_map(|peers| Some(peers.first()?.index)).collect();
    let replicas = set.replicas();
    if taken.len() > replicas {
        // For an Active set this is `cpms/stuck`.
        if !set.is_active() {
            let deed =
                format!("maintains no Machine, because it has {replicas} replicas and Machines at {}", named(&taken));
            report("ExcessIndexes", deed, &taken, "first remove the Machines of an index that you do not need");
        }
        return;
    }
    let empty: Vec<_> = (0..).filter(|index| !taken.contains(index)).take(replicas - taken.len()).collect();
    if !empty.is_empty() {
        let deed = format!("creates {}, at {}", words::count(empty.len(), "Machine"), named(&empty));
        report("EmptyIndex", deed, &empty, "if a control-plane Node has no Machine, give it one first");
    }
    for (peers, index) in groups.into_iter().zip(taken) {
        let (going, staying): (Vec<_>, Vec<_>) = peers.iter().partition(|peer| peer.machine.is_deleting());
        if staying.is_empty() {
            let deed = format!("creates a Machine in place of {}, whose deletion has begun", names(&going));
            report("DeletingMachine", deed, &[index], "if you are replacing it by hand, finish that first");
        } else if staying.len() > 1 && !set.is_on_delete() {
            let deed = format!("deletes all but one of {}, which share index {index}", names(&staying));
            report("SharedIndex", deed, &[index], "to choose which stays, delete the others first");
        }
    }
}

fn named(indexes: &[i32]) -> String {
    let noun = if indexes.len() == 1 { "index" } else { "indexes" };
    format!("{noun} {}", words::list(&indexes.iter().map(i32::to_string).collect::<Vec<_>>()))
}

fn names(verdicts: &[&Verdict]) -> String {
    words::list(&verdicts.iter().map(|verdict| verdict.machine.short_name()).collect::<Vec<_>>())
}
