//! Requests that act on an object and carry something else. See [`Policy::admit_subresource`](crate::Policy::admit_subresource).

use serde::{Deserialize, de::DeserializeOwned};

use crate::event::Operation;

/// What the requests to one subresource carry.
pub trait Subresource: DeserializeOwned + 'static {
    /// Such as `scale`.
    const NAME: &'static str;
    /// What its requests do.
    const OPERATIONS: &'static [Operation];
}

/// A change to a workload's number of replicas, as `oc scale` and autoscalers make it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Scale {
    /// What is asked for.
    pub spec: ScaleSpec,
}

/// The `spec` of a [`Scale`].
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ScaleSpec {
    /// How many there are to be.
    pub replicas: u32,
}

impl Subresource for Scale {
    const NAME: &'static str = "scale";
    const OPERATIONS: &'static [Operation] = &[Operation::Update];
}

/// A Pod's eviction, as a drain asks for it.
#[derive(Clone, Debug, Default, Deserialize)]
#[non_exhaustive]
pub struct Eviction {}

impl Subresource for Eviction {
    const NAME: &'static str = "eviction";
    const OPERATIONS: &'static [Operation] = &[Operation::Create];
}

/// A command to run in a Pod, as `oc exec` and `oc rsh` ask for it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Exec {
    /// Empty for a Pod's only container.
    pub container: String,
    /// The program and its arguments.
    pub command: Vec<String>,
    /// The caller sends input.
    pub stdin: bool,
    /// The command gets a terminal.
    pub tty: bool,
}

impl Subresource for Exec {
    const NAME: &'static str = "exec";
    const OPERATIONS: &'static [Operation] = &[Operation::Create];
}
