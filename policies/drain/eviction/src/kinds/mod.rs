//! The kinds that an eviction depends on, each with the fields that matter to it.

mod budget;
mod pod;
mod workload;

pub use budget::{Budget, Demand};
pub use pod::{OwnerReference, Pod};
pub use workload::{DaemonSet, Deployment, ReplicaSet, ReplicationController, StatefulSet, Workload};
