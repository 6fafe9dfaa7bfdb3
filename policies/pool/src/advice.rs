//! The `help:` line for each cause of `pool/stuck`. It must do no harm if it is followed to the letter.

use plimsoll_sdk::meta::quote;

use crate::{
    blocker::{Blocker, Cause},
    diagnose::CORDONED,
};

const NAMESPACE: &str = "-n openshift-machine-config-operator";

pub fn advice(blocker: &Blocker) -> String {
    let node = quote(blocker.node.name);
    match blocker.cause {
        Cause::Drain => format!(
            "scale up or move the workload that cannot be evicted; relax its disruption budget only if it may go down. \
             The drain is then retried, and its log names the pod: \
             oc logs {NAMESPACE} -l k8s-app=machine-config-controller --tail=200"
        ),
        // Deleting a MachineConfig that was only edited also removes the rest of it from every node.
        Cause::Validation => {
            "undo the change, and the pool rolls back: restore the MachineConfig if it was edited, and \
                              delete it only if it is new. Leave the `rendered-` ones alone"
                .into()
        }
        Cause::Drift => format!("restore what was changed on the node: oc debug node/{node}"),
        Cause::ImagePull => "check the pull secret, and that the node can reach the registry or its mirror".into(),
        Cause::PinnedImages => "check the set's image digests, the pull secret and the node's free disk space".into(),
        // Deleting the Node would let the pool go on too, and take the next node down with the same config.
        Cause::Reboot => "look at the machine's console: the pool goes on once the Node is ready".into(),
        Cause::Unavailable => outage_advice(blocker, &node),
        Cause::Failure | Cause::Stalled => format!(
            "read the log of the node's daemon, whose pod this finds: \
             oc get pods {NAMESPACE} -l k8s-app=machine-config-daemon --field-selector spec.nodeName={node}"
        ),
    }
}

fn outage_advice(blocker: &Blocker, node: &str) -> String {
    let restore = if blocker.error == CORDONED {
        format!("find out why the node was cordoned and, once that work is done, run `oc adm uncordon {node}`")
    } else {
        format!("repair the node, starting from `oc describe node {node}`")
    };
    match blocker.node.pool {
        // With a second member down, etcd loses its quorum.
        Some("master" | "arbiter") | None => restore,
        Some(_) => format!("{restore}; or, if the workloads can spare another node, raise the pool's `maxUnavailable`"),
    }
}
