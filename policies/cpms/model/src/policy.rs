//! Declares a provider's policy to the host.

use std::slice;

use openshift::release::OPENSHIFT_VERSION;
use plimsoll_sdk::{Context, Filter, Object, Operation, Policy, Requests, Result, Rule};

use crate::{
    admission,
    judge::judge,
    kinds::{
        ClusterVersion, Cpms, Infrastructure, Machine, MachineSet, Node,
        paths::{CONFIG_KIND, PLATFORM},
    },
    memory::Memory,
    normalize::normalize,
    provider::{Platform, Provider},
    rules,
};

/// The policy of one provider.
pub fn policy<P: Provider + Default>(name: &'static str, summary: &'static str) -> Policy {
    let platform = P::default().platform();
    let mut policy = declare(Policy::new(name, env!("CARGO_PKG_VERSION"), summary), &rules::ALL)
        .judge_if::<Cpms>(platform_filters(platform), |set, cx| judge_with_memory(set, &P::default(), cx))
        .normalize::<Cpms>(|set, cx| normalize(set, Some(&P::default()), cx))
        .admit::<Cpms>(set_requests(platform), |request, cx| admission::review(request, Some(&P::default()), cx));
    if platform.reads_machine_sets {
        policy = policy.reads::<MachineSet>();
    }
    if platform.reads_infrastructure {
        let on_platform = Filter::new().is("/status/platformStatus/type", slice::from_ref(&platform.name));
        let requests = [Requests::to(&[Operation::Update]).only(on_platform.changed("/spec/platformSpec"))];
        policy = policy.admit::<Infrastructure>(requests, |request, cx| {
            admission::review_infrastructure(request, &P::default(), cx)
        });
    }
    policy
}

/// Declares these rules, and the parameters and lookups that [`judge`] needs.
pub fn declare(mut policy: Policy, rules: &[Rule]) -> Policy {
    for rule in rules {
        policy = policy.rule(*rule);
    }
    policy
        .answers(openshift::question::CHANGE)
        .operator(admission::OPERATOR_USER)
        .parameter(OPENSHIFT_VERSION)
        .parameter(rules::KEEP_MACHINES)
        .parameter(rules::STUCK_AFTER)
        .parameter(rules::LOOP_WINDOW)
        .reads::<Machine>()
        .reads::<Infrastructure>()
        .reads::<ClusterVersion>()
        .reads::<Node>()
}

fn judge_with_memory(set: &Object<Cpms>, provider: &dyn Provider, cx: &mut Context) -> Result {
    let mut memory: Memory = cx.recall().unwrap_or_default();
    memory.observe(set, cx)?;
    memory.recreations.observe(set, cx.time(), cx.duration(&rules::LOOP_WINDOW)?);
    let result = judge(set, Some(provider), &mut memory, cx);
    cx.remember(&memory)?;
    result
}

/// The operator goes by `failureDomains.platform`, and without one by the config's kind.
fn platform_filters(platform: &'static Platform) -> [Filter; 2] {
    [
        Filter::new().is(PLATFORM, slice::from_ref(&platform.name)),
        Filter::new().is(PLATFORM, &[""]).is(CONFIG_KIND, slice::from_ref(&platform.kind)),
    ]
}

fn set_requests(platform: &'static Platform) -> Vec<Requests> {
    let writes = platform_filters(platform).into_iter().flat_map(admission::spec_writes);
    let deletes = platform_filters(platform)
        .map(|filter| Requests::to(&[Operation::Delete]).only(filter.is("/spec/state", &["Inactive"])));
    writes.chain(deletes).collect()
}
