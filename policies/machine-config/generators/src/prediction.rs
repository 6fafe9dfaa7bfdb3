//! What the generators do about a change.

use plimsoll_sdk::Reference;
use serde_json::Value;

/// What the generators do about a change. Each list is in a stable order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prediction {
    /// The MachineConfigs that are created or replaced.
    pub written: Vec<Written>,
    /// The MachineConfigs that are deleted.
    pub deleted: Vec<Deleted>,
    /// The objects that a generator refuses after the change, whether or not it did before.
    pub refused: Vec<Refusal>,
    /// The objects and fields that have no effect after the change, whether or not they had before.
    pub ignored: Vec<Ignored>,
    /// The effects that only the operator's templates could confirm. They are in no written MachineConfig.
    pub likely: Vec<Likely>,
}

/// A generated MachineConfig that is created, or that replaces the stored one of its name.
#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    /// Such as `99-worker-generated-registries`.
    pub name: String,
    /// The pool that it is written for. Other pools may select it too.
    pub pool: String,
    /// The whole object, with its role label. A file that the change leaves alone keeps its stored entry.
    pub machine_config: Value,
    /// The changed objects that lead to it.
    pub causes: Vec<Reference>,
    /// Why it is not certain that the files change as given: a lower-case clause. `None` if it is certain.
    pub doubt: Option<String>,
}

/// A generated MachineConfig that is deleted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deleted {
    /// Such as `99-worker-generated-kubelet-1`.
    pub name: String,
    /// The object that it was generated from.
    pub cause: Reference,
}

/// An object that its generator refuses. The MachineConfigs that were generated earlier stay as they are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The object. Of several that conflict, it is one that the change touches, if there is one.
    pub object: Reference,
    /// The JSON Pointer of the field at fault.
    pub field: String,
    /// What is wrong: a lower-case clause.
    pub reason: String,
    /// The other objects in the conflict.
    pub related: Vec<Reference>,
    /// The pools that render nothing new until it is corrected. Only KubeletConfigs and ContainerRuntimeConfigs stall any.
    pub stalls: Vec<String>,
}

impl Refusal {
    pub(crate) fn new(object: &Reference, field: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { object: object.clone(), field: field.into(), reason: reason.into(), related: vec![], stalls: vec![] }
    }
}

/// A field that its generator passes over, while it carries on with the rest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ignored {
    /// The object.
    pub object: Reference,
    /// The JSON Pointer of the field.
    pub field: String,
    /// Why it has no effect: a lower-case clause.
    pub reason: String,
}

impl Ignored {
    pub(crate) fn new(object: &Reference, field: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { object: object.clone(), field: field.into(), reason: reason.into() }
    }
}

/// What a change probably does, where only the operator's templates could tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Likely {
    /// The changed object.
    pub cause: Reference,
    /// The JSON Pointer of the changed field.
    pub field: String,
    /// The pools whose generated MachineConfigs change. A pool that selects another's changes with it.
    pub pools: Vec<String>,
    /// The paths of the files that change. The node disruption policy for each gives the action.
    pub files: Vec<String>,
    /// Some systemd units change too, and only the templates name them. Expect a reboot.
    pub units: bool,
    /// The kernel arguments that are added or removed. Any means a reboot.
    pub kernel_arguments: Vec<String>,
    /// Why it is not certain: a lower-case clause.
    pub doubt: String,
}
