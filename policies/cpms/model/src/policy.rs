//! Wiring a provider to the host.

use std::slice;

use plimsoll_sdk::{Context, Filter, Object, Operation, Policy, Requests, Result, Rule};

use crate::{
    Infrastructure, Memory, Platform, Provider, Set, admission,
    cluster::Cluster,
    kinds::{CONFIG_KIND, ClusterVersion, Machine, MachineSet, Node, PLATFORM},
    normalize,
    operator::{configs::is_decoded, generator},
    report,
    rules::{self, ROLLOUT},
};

/// The policy of one provider.
pub fn policy<P: Provider + Default>(name: &'static str, summary: &'static str) -> Policy {
    let platform = P::default().platform();
    let deletes =
        filters(platform).map(|own| Requests::to(&[Operation::Delete]).only(own.is("/spec/state", &["Inactive"])));
    let requests: Vec<_> = filters(platform).into_iter().flat_map(admission::writes).chain(deletes).collect();
    let mut policy = declare(Policy::new(name, env!("CARGO_PKG_VERSION"), summary), &rules::ALL)
        .judge_if::<Set>(filters(platform), |set, cx| {
            let mut memory: Memory = cx.recall().unwrap_or_default();
            memory.see(set, cx)?;
            let result = judge(set, Some(&P::default()), &mut memory, cx);
            cx.remember(&memory).and(result)
        })
        .normalize::<Set>(|set, cx| normalize(set, Some(&P::default()), cx))
        .admit::<Set>(requests, |request, cx| admission::review(request, Some(&P::default()), cx));
    if platform.reads_machine_sets {
        policy = policy.reads::<MachineSet>();
    }
    if platform.reads_infrastructure {
        let own = Filter::new().is("/status/platformStatus/type", slice::from_ref(&platform.name));
        let requests = [Requests::to(&[Operation::Update]).only(own.changed("/spec/platformSpec"))];
        policy = policy.admit::<Infrastructure>(requests, |request, cx| {
            admission::review_infrastructure(request, &P::default(), cx)
        });
    }
    policy
}

/// Declares these rules, and the parameters and lookups that [`judge`] needs.
pub fn declare(policy: Policy, rules: &[Rule]) -> Policy {
    rules
        .iter()
        .fold(policy, |policy, rule| policy.rule(*rule))
        .parameter(rules::OPENSHIFT_VERSION)
        .parameter(rules::KEEP_MACHINES)
        .parameter(rules::STUCK_AFTER)
        .reads::<Machine>()
        .reads::<Infrastructure>()
        .reads::<ClusterVersion>()
        .reads::<Node>()
}

/// The operator goes by `failureDomains.platform`, and without one by the config's kind.
fn filters(platform: &'static Platform) -> [Filter; 2] {
    [
        Filter::new().is(PLATFORM, slice::from_ref(&platform.name)),
        Filter::new().is(PLATFORM, &[""]).is(CONFIG_KIND, slice::from_ref(&platform.kind)),
    ]
}

impl Set {
    /// What the filters of a provider test.
    pub(crate) fn is_on(&self, platform: &Platform) -> bool {
        self.platform() == platform.name || self.platform().is_empty() && self.config_kind() == platform.kind
    }

    /// The operator decodes its config, so only a provider can predict it.
    pub fn needs_provider(&self) -> bool {
        match self.platform() {
            "" => is_decoded(self.config_kind()),
            platform => ["AWS", "Azure", "GCP", "Nutanix", "OpenStack", "VSphere"].contains(&platform),
        }
    }
}

/// Reports all that the operator will do with a set. With no provider, configs are compared byte by byte.
pub fn judge(set: &Object<Set>, provider: Option<&dyn Provider>, memory: &mut Memory, cx: &mut Context) -> Result {
    // All that the operator still does for such a set is to let go of its Machines.
    if set.is_deleting() {
        return Ok(());
    }
    let mut explained = false;
    let result = predict(set, provider, memory, &mut explained, cx);
    if !explained {
        report::stuck::reported(set, cx);
    }
    result
}

fn predict(
    set: &Object<Set>,
    provider: Option<&dyn Provider>,
    memory: &mut Memory,
    explained: &mut bool,
    cx: &mut Context,
) -> Result {
    let mut cluster = Cluster::around(set, provider, cx)?;
    cluster.stored = memory.stored().cloned();
    let machines = cluster.find_machines(cx);
    report::template::unknown_keys(&cluster, cx);
    report::template::refused(&cluster, cx);
    machines?;
    report::release::assumed(&cluster, cx);
    let missing = cluster.missing_machines();
    if let Some(reason) = &missing {
        cx.undecided(&ROLLOUT, reason);
    }
    *explained = match report::plan(&cluster, cx)? {
        Some(plan) => {
            if let Some(finding) = report::rollout::finding(&cluster, &plan, cx)? {
                cx.report(finding);
            }
            report::template::overridden(&cluster, &plan, cx);
            report::status::check(&cluster, &plan, &mut memory.accounted, cx);
            report::release::decisive(&cluster, &plan, cx);
            if missing.is_none() {
                report::unsettled::all(&cluster, &plan, cx);
            }
            missing.is_none() && report::stuck::predicted(&cluster, &plan, cx)?
        }
        None => true,
    };
    if let Some(finding) = generator::pending(&cluster)?.and_then(|new| report::generator::finding(&cluster, &new)) {
        cx.report(finding);
    }
    Ok(())
}
