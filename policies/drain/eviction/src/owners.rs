//! Finds how many Pods the owners of a budget's Pods ask for.

use std::collections::{BTreeMap, BTreeSet};

use plimsoll_sdk::{Cause, Context, Object, Unknown};

use crate::{
    kinds::{Deployment, OwnerReference, Pod, ReplicaSet, ReplicationController, StatefulSet, Workload},
    reader::{Reader, Workloads},
    selector::Selector,
};

/// What the disruption controller finds when it follows a Pod's owner.
pub enum Owner {
    Scaled(Scale),
    /// The controller gives up on the whole budget, for this reason.
    Unusable(String),
    Unknown(Unknown),
}

pub struct Scale {
    /// The ReplicaSets of one Deployment share its uid, and count once.
    pub uid: String,
    pub replicas: i64,
    /// The budget selects the Pods that the owner has yet to create.
    pub is_selected: bool,
}

pub type Owners<'a> = BTreeMap<&'a OwnerReference, Owner>;

/// Looks up the owners of the Pods that a selector matched in one namespace.
pub fn look_up<'a>(pods: &'a [Object<Pod>], selector: &Selector, reader: &mut Reader, cx: &Context) -> Owners<'a> {
    let namespace = pods.first().and_then(Object::namespace);
    let references: BTreeSet<_> = pods.iter().filter_map(|pod| pod.controller()).collect();
    let names = |kind| names_of_kind(references.iter().copied(), kind);

    let replica_sets = reader.named::<ReplicaSet>(namespace, &names("ReplicaSet"), cx);
    let in_use = references.iter().filter_map(|reference| find(&replica_sets, reference).ok()?);
    let deployment_names = names_of_kind(in_use.filter_map(Workload::controller), "Deployment");
    let deployments = reader.named::<Deployment>(namespace, &deployment_names, cx);
    let stateful_sets = reader.named::<StatefulSet>(namespace, &names("StatefulSet"), cx);
    let controllers = reader.named::<ReplicationController>(namespace, &names("ReplicationController"), cx);

    let follow = |reference: &OwnerReference| {
        let OwnerReference { kind, name, .. } = reference;
        let workloads = match reference.built_in_kind() {
            Some("ReplicaSet") => &replica_sets,
            Some("StatefulSet") => &stateful_sets,
            Some("ReplicationController") => &controllers,
            Some("Deployment") | None => return Err(unreadable_scale(reference)),
            Some(_) => return Ok(Owner::Unusable(format!("{kind} `{name}` has no scale"))),
        };
        let Some(workload) = find(workloads, reference)? else {
            return Ok(Owner::Unusable(format!("{kind} `{name}` no longer exists")));
        };
        // A ReplicaSet that has lost its Deployment counts for itself.
        if let Some(parent) = workload.controller().filter(|parent| parent.built_in_kind() == Some("Deployment"))
            && let Some(deployment) = find(&deployments, parent)?
        {
            return Ok(scaled(parent, deployment, selector));
        }
        Ok(scaled(reference, workload, selector))
    };
    references.iter().map(|&reference| (reference, follow(reference).unwrap_or_else(Owner::Unknown))).collect()
}

/// How many Pods that a selector matches the Deployments and StatefulSets of a namespace ask for. `None` if no such
/// workload is known, or one leaves the number open.
pub fn declared_replicas(
    namespace: Option<&str>,
    selector: &Selector,
    reader: &mut Reader,
    cx: &Context,
) -> Option<i64> {
    let kinds = [reader.all::<Deployment>(namespace, cx), reader.all::<StatefulSet>(namespace, cx)];
    let workloads = kinds.iter().flatten().flat_map(BTreeMap::values);
    let selected = workloads.filter(|workload| selector.matches(workload.pod_labels()));
    selected.map(|workload| workload.replicas().map(i64::from)).sum::<Option<i64>>().filter(|&total| total > 0)
}

pub fn names_of_kind<'a>(references: impl Iterator<Item = &'a OwnerReference>, kind: &str) -> BTreeSet<&'a str> {
    references.filter(|owner| owner.built_in_kind() == Some(kind)).map(|owner| owner.name.as_str()).collect()
}

fn find<'a>(found: &'a Result<Workloads, Unknown>, owner: &OwnerReference) -> Result<Option<&'a Workload>, Unknown> {
    Ok(found.as_ref().map_err(Unknown::clone)?.get(&owner.name).filter(|workload| workload.has_uid_of(owner)))
}

fn scaled(reference: &OwnerReference, workload: &Workload, selector: &Selector) -> Owner {
    Owner::Scaled(Scale {
        uid: reference.uid.clone(),
        replicas: workload.replicas().unwrap_or(1).into(),
        is_selected: selector.matches(workload.pod_labels()),
    })
}

/// A policy can read only the kinds that it declares, and a custom resource may or may not have a scale.
fn unreadable_scale(OwnerReference { kind, name, .. }: &OwnerReference) -> Unknown {
    let message = format!("only the disruption controller can tell the scale of {kind} `{name}`");
    Unknown { cause: Cause::NotServed, message }
}
