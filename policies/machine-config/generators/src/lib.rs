//! The MachineConfigs that the machine config operator generates from other objects.
//!
//! The operator starts from templates that are built into it, and no cluster object holds them. So [`predict`] works
//! from the stored MachineConfigs, and compares what the generators would write before and after a change: where the
//! two are equal, nothing is written, whatever is stored.

mod cluster_settings;
pub mod kinds;
mod kubelet;
mod objects;
mod pool_configs;
mod prediction;
mod quantity;
mod registries;
mod runtime;
mod stored;
#[cfg(test)]
mod tests;
mod tls;

use std::collections::BTreeMap;

use openshift::{mco, release::Release};
use plimsoll_sdk::{Api, Reference};
use serde_json::Value;

pub use objects::{Generator, Objects};
pub use prediction::{Deleted, Ignored, Likely, Prediction, Refusal, Written};
pub use registries::safety::{Safety, registries_safety};

use crate::{
    kinds::{ContainerRuntimeConfig, KubeletConfig},
    stored::Stored,
};

/// What the generators read that a change to their objects leaves alone.
#[derive(Clone, Copy, Debug)]
pub struct Cluster<'a> {
    /// The operator's release.
    pub release: Release,
    /// ClusterVersion's `status.desired.image`, or else ControllerConfig's `spec.releaseImage`. Without it, OpenShift's
    /// public repository is assumed, and a result that depends on it has a doubt.
    pub release_image: Option<&'a str>,
    /// The stored MachineConfigs, with `metadata.name`, `metadata.annotations` and `spec.config`. The rendered ones may
    /// be left out.
    pub machine_configs: &'a [&'a Value],
}

/// The pools and the generating objects, before or after a change.
#[derive(Clone, Debug, Default)]
pub struct State {
    /// Every MachineConfigPool.
    pub pools: Vec<Pool>,
    /// Every object of the [`kinds`].
    pub objects: Objects,
}

/// A MachineConfigPool, as the generators see it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pool {
    /// Its name.
    pub name: String,
    /// Its own labels.
    pub labels: BTreeMap<String, String>,
}

/// What the generators do when `before` becomes `after`.
///
/// With equal states, the prediction holds only what is refused or ignored already.
pub fn predict(cluster: &Cluster, before: &State, after: &State) -> Prediction {
    let transition = Transition { cluster, stored: Stored::new(cluster), before, after };
    let mut prediction = Prediction::default();
    registries::predict(&transition, &mut prediction);
    pool_configs::predict::<KubeletConfig>(&transition, &mut prediction);
    pool_configs::predict::<ContainerRuntimeConfig>(&transition, &mut prediction);
    cluster_settings::predict(&transition, &mut prediction);
    prediction
}

/// All that a generator is given.
struct Transition<'a> {
    cluster: &'a Cluster<'a>,
    stored: Stored<'a>,
    before: &'a State,
    after: &'a State,
}

impl Transition<'_> {
    fn is_since(&self, minor: u32) -> bool {
        self.cluster.release >= Release::new(4, minor)
    }
}

impl State {
    fn pool(&self, name: &str) -> Option<&Pool> {
        self.pools.iter().find(|pool| pool.name == name)
    }

    fn sorted_pools(&self) -> impl Iterator<Item = &Pool> {
        self.pools.iter().map(|pool| (&pool.name, pool)).collect::<BTreeMap<_, _>>().into_values()
    }
}

impl Pool {
    fn reference(&self) -> Reference {
        Api::cluster(mco::GROUP, "MachineConfigPool", "machineconfigpools").reference(None, &self.name)
    }
}
