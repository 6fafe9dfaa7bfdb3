//! Keeps a `Policy` object from widening a watch beyond what RBAC allows.
//!
//! One watch serves every policy that reads a kind. Where the gate may read the kind in one namespace only, an object that
//! asks for more would turn that watch into one that is refused, and the other policies would see nothing.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use tokio::{runtime::Handle, time::timeout};

use crate::{
    cluster::Cluster,
    model::{ApiResource, GroupKind},
    policy::{ConfiguredPolicy, manifest::Usage},
    webhook::health::grant_commands,
};

const RETRY_INTERVAL: Duration = Duration::from_secs(5);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(2);

/// The kinds that some policies list in one namespace only, and that namespace.
pub(super) struct NarrowWatches<'a>(BTreeMap<&'a GroupKind, Option<&'a str>>);

impl<'a> NarrowWatches<'a> {
    pub fn of(policies: impl Iterator<Item = &'a ConfiguredPolicy>) -> Self {
        let mut namespaces = BTreeMap::new();
        for usage in policies.flat_map(listed) {
            let namespace = usage.namespace.as_deref();
            let shared = namespaces.entry(&usage.api.kind).or_insert(namespace);
            *shared = shared.filter(|_| *shared == namespace);
        }
        Self(namespaces)
    }

    fn is_widened_by(&self, usage: &Usage) -> bool {
        self.0.get(&usage.api.kind).is_some_and(|own| own.is_some() && *own != usage.namespace.as_deref())
    }
}

fn listed(policy: &ConfiguredPolicy) -> impl Iterator<Item = &Usage> {
    policy.manifest.kinds.iter().filter(|usage| policy.is_enabled() && usage.is_listed())
}

/// What RBAC says of watching kinds in every namespace. Its methods block, so they must be called outside the runtime.
pub(super) struct WatchRights {
    cluster: Cluster,
    runtime: Handle,
    own_namespace: String,
    refused: BTreeMap<GroupKind, ApiResource>,
    asked: Instant,
}

impl WatchRights {
    pub fn new(cluster: Cluster, own_namespace: &str) -> Self {
        let (runtime, own_namespace) = (Handle::current(), own_namespace.into());
        Self { cluster, runtime, own_namespace, refused: BTreeMap::new(), asked: Instant::now() }
    }

    /// The error has the commands that grant what is missing.
    pub fn check(&mut self, policy: &ConfiguredPolicy, watches: &NarrowWatches) -> Result<(), String> {
        let mut missing = Vec::new();
        for Usage { api, .. } in listed(policy).filter(|usage| watches.is_widened_by(usage)) {
            if self.refused.contains_key(&api.kind) || !self.is_allowed(api) {
                self.refused.insert(api.kind.clone(), api.clone());
                missing.push(api.qualified_name());
            }
        }
        if missing.is_empty() {
            return Ok(());
        }
        Err(format!(
            "it needs every namespace of a watch that other policies share and that RBAC allows in only one; {}",
            grant_commands(&policy.name, &self.own_namespace, &missing)
        ))
    }

    /// Whether something that was refused has been granted since the last call.
    pub fn has_new_grant(&mut self) -> bool {
        if self.asked.elapsed() < RETRY_INTERVAL {
            return false;
        }
        let mut refused = self.refused.clone();
        refused.retain(|_, api| !self.is_allowed(api));
        self.asked = Instant::now();
        let is_granted = refused.len() < self.refused.len();
        self.refused = refused;
        is_granted
    }

    /// No answer counts as a refusal, which is asked about again.
    fn is_allowed(&self, api: &ApiResource) -> bool {
        ["list", "watch"].into_iter().all(|verb| {
            let answer = async { timeout(REQUEST_TIMEOUT, self.cluster.may(verb, api, None, None)).await };
            matches!(self.runtime.block_on(answer), Ok(Ok(true)))
        })
    }
}
