//! Brings results and schedules into line with a new set of policies.

use super::{
    evaluation::{EvalKey, Trigger},
    results::Update,
    router::Router,
};
use crate::policy::{
    ConfiguredPolicy, PolicySet,
    call::{Occasion, Withdrawal},
};

/// Drops what the new policies no longer say, and queues whatever a changed policy must judge again. The router has the
/// new policies.
pub(super) fn reconcile(router: &mut Router, old: &PolicySet) {
    let new = &router.environment.policies;
    let is_unchanged = |name: &str| new.get(name).zip(old.get(name)).is_some_and(|(new, old)| new.is_equivalent(old));
    router.results.retain_failures(is_unchanged);

    let affected: Vec<EvalKey> = router.results.keys().filter(|key| !is_unchanged(&key.policy)).cloned().collect();
    for key in affected {
        router.scheduler.untrack(&key);
        match new.get(&key.policy) {
            Some(policy) => reconcile_result(router, policy, key),
            None => {
                router.results.remove(&key);
                router.environment.store.forget(&key);
            }
        }
    }
    for kind in &router.environment.store.kinds() {
        // Unchanged policies judge the kind again too: one may defer to another that has just come or gone.
        let mut policies = new.enabled.iter().chain(&old.enabled);
        if policies.any(|policy| !is_unchanged(&policy.name) && policy.checks(kind)) {
            router.requeue_kind(kind, Occasion::DependencyChanged);
        }
    }
}

fn reconcile_result(router: &mut Router, policy: &ConfiguredPolicy, key: EvalKey) {
    let findings = router.results.findings_of(&key).iter();
    let withdrawn = findings
        .filter(|finding| policy.manifest.rule(&finding.rule).is_none())
        .map(|finding| Withdrawal { rule: finding.rule.clone(), key: finding.key.clone() })
        .collect();
    router.results.record(&key, Update { withdrawn, is_additive: true, ..Update::default() });

    match &key.object {
        Some(object) if router.environment.store.get(object).is_some_and(|object| policy.judges(&object)) => {}
        None if policy.views().any(|view| view.usage.is_surveyed()) => {
            router.scheduler.enqueue(key, Trigger::new(Occasion::Seen));
        }
        _ => router.untrack(&key),
    }
}
