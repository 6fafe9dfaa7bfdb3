//! Finds the uncached reads that RBAC would refuse, before a request needs one. A watch finds that out for itself.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use tokio::{sync::watch, time::timeout};

use crate::{
    cluster::{ApiError, Cluster},
    model::ApiResource,
    policy::PolicySet,
    webhook::Gate,
};

const INTERVAL: Duration = Duration::from_secs(60);
/// While something is refused, someone may well be granting it.
const INTERVAL_WHILE_REFUSED: Duration = Duration::from_secs(5);

/// Runs until the policies' sender is dropped.
pub(super) async fn check_uncached_reads(cluster: Cluster, gate: Gate, mut swaps: watch::Receiver<Arc<PolicySet>>) {
    loop {
        let policies = swaps.borrow_and_update().clone();
        let mut interval = INTERVAL_WHILE_REFUSED;
        if let Ok(forbidden) = forbidden_reads(&cluster, &policies).await {
            if forbidden.is_empty() {
                interval = INTERVAL;
            }
            gate.state().update_health(|health| health.forbidden_reads = forbidden);
        }
        if let Ok(Err(_)) = timeout(interval, swaps.changed()).await {
            return;
        }
    }
}

async fn forbidden_reads(
    cluster: &Cluster,
    policies: &PolicySet,
) -> Result<BTreeMap<Arc<str>, Vec<ApiResource>>, ApiError> {
    let mut answers = BTreeMap::new();
    let mut forbidden = BTreeMap::<_, Vec<_>>::new();
    for policy in &policies.enabled {
        for usage in &policy.manifest.kinds {
            let by_name = usage.fresh_names.iter().map(|name| ("get", Some(name.as_str())));
            let of_any = [("get", None), ("list", None)].into_iter().filter(|_| usage.read_fresh);
            for (verb, name) in Vec::from_iter(by_name.chain(of_any)) {
                let question = (verb, &usage.api.kind, usage.namespace.as_deref(), name);
                let is_allowed = match answers.get(&question) {
                    Some(&known) => known,
                    None => cluster.may(verb, &usage.api, usage.namespace.as_deref(), name).await?,
                };
                answers.insert(question, is_allowed);
                if !is_allowed {
                    forbidden.entry(policy.name.clone()).or_default().push(usage.api.clone());
                }
            }
        }
    }
    Ok(forbidden)
}
