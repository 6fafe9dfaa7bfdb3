//! The `help:` line for each cause of `pool/stuck`. It must do no harm if it is followed to the letter.

use std::collections::BTreeMap;

use openshift::pool::is_control_plane;
use plimsoll_sdk::meta::quote;

use super::{
    blocker::{Blocker, Cause},
    diagnose::CORDONED,
    holds::Hold,
};

const NAMESPACE: &str = "-n openshift-machine-config-operator";

pub fn advice(blocker: &Blocker, held: &BTreeMap<String, Hold>) -> String {
    let node = if blocker.node.name.is_empty() { "NODE".into() } else { quote(&blocker.node.name) };
    match blocker.cause {
        Cause::Drain => drain_advice(blocker, held),
        // Deleting a MachineConfig that was only edited also removes the rest of it from every node.
        Cause::Validation => {
            "undo the change, and the pool rolls back: restore the MachineConfig if it was edited, and \
                              delete it only if it is new. Leave the `rendered-` ones alone"
                .into()
        }
        Cause::Drift => format!("restore what was changed on the node: oc debug node/{node}"),
        Cause::MissingConfig => {
            "if the config was deleted, create it again from `/etc/machine-config-daemon/currentconfig` on the node. If \
             the cluster is new, the installer rendered another than the cluster does: look for a setting that changed \
             during the installation"
                .into()
        }
        Cause::ImagePull => "check the pull secret, and that the node can reach the registry or its mirror".into(),
        Cause::PinnedImages => "check the set's image digests, the pull secret and the node's free disk space".into(),
        // Deleting the Node would let the pool go on too, and take the next node down with the same config.
        Cause::Reboot => "look at the machine's console: the pool goes on once the Node is ready".into(),
        Cause::Unavailable => outage_advice(blocker, &node),
        Cause::Failure if !blocker.error.is_empty() => {
            format!("remove the cause, and the daemon tries again by itself; for a shell on the node: oc debug node/{node}")
        }
        Cause::Failure | Cause::Stalled if blocker.node.log.has_daemon_lines => {
            "the log of the node's daemon is in the input, and its last lines show the step that it is in".into()
        }
        Cause::Failure | Cause::Stalled => format!(
            "read the log of the node's daemon, whose pod this finds: \
             oc get pods {NAMESPACE} -l k8s-app=machine-config-daemon --field-selector spec.nodeName={node}"
        ),
    }
}

fn drain_advice(blocker: &Blocker, held: &BTreeMap<String, Hold>) -> String {
    let general =
        "scale up or move the workload that cannot be evicted; relax its disruption budget only if it may go down";
    match held.values().find_map(|hold| hold.obstacle) {
        Some(obstacle) => format!("{}. The drain is then retried", obstacle.advice()),
        None if !held.is_empty() || blocker.node.logged_drain().is_some() => {
            format!("{general}. The drain is then retried")
        }
        None => format!(
            "{general}. The drain is then retried, and its log names the Pod: \
             oc logs {NAMESPACE} -l k8s-app=machine-config-controller --tail=200"
        ),
    }
}

fn outage_advice(blocker: &Blocker, node: &str) -> String {
    let restore = if blocker.error == CORDONED {
        format!("find out why the node was cordoned and, once that work is done, run `oc adm uncordon {node}`")
    } else {
        format!("repair the node, starting from `oc describe node {node}`")
    };
    // With a second member down, etcd loses its quorum.
    if blocker.node.pool.is_none_or(is_control_plane) {
        return restore;
    }
    format!("{restore}; or, if the workloads can spare another node, raise the pool's `maxUnavailable`")
}
