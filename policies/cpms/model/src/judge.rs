//! Runs every rule on one set.

use plimsoll_sdk::{Context, Object, Result};

use crate::{
    cluster::Cluster, kinds::Cpms, lookup, memory::Memory, operator::generator, provider::Provider, report,
    rules::ROLLOUT,
};

/// Reports all that the operator will do with a set. With no provider, configs are compared byte by byte.
pub fn judge(set: &Object<Cpms>, provider: Option<&dyn Provider>, memory: &mut Memory, cx: &mut Context) -> Result {
    // For a set that is being deleted, the operator only releases the Machines.
    if set.is_deleting() {
        return Ok(());
    }
    let mut is_blocked = false;
    let result = judge_cluster(set, provider, memory, &mut is_blocked, cx);
    if !is_blocked {
        report::stuck::report_from_conditions(set, cx);
    }
    result
}

/// Sets `is_blocked` once a finding says what stops the operator. That must outlive an undecided result.
fn judge_cluster(
    set: &Object<Cpms>,
    provider: Option<&dyn Provider>,
    memory: &mut Memory,
    is_blocked: &mut bool,
    cx: &mut Context,
) -> Result {
    let mut cluster = lookup::cluster(set, provider, cx)?;
    cluster.stored_set = memory.stored_set().cloned();
    let machines_lookup = lookup::add_machines(&mut cluster, cx);
    // These two rules can do without the Machines.
    report::template::report_unknown_keys(&cluster, cx);
    report::template::report_refusals(&cluster, cx);
    machines_lookup?;

    report::release::report_assumed(&cluster, cx);
    *is_blocked = judge_machines(&cluster, memory, cx)?;
    if let Some(generated) = generator::pending_replacement(&cluster)? {
        report::generator::report(&cluster, &generated, &memory.recreations, cx)?;
    }
    Ok(())
}

/// Runs the rules that compare the set with its Machines. Returns whether a finding says what stops the operator.
fn judge_machines(cluster: &Cluster, memory: &mut Memory, cx: &mut Context) -> Result<bool> {
    let missing_machines = cluster.missing_machines();
    if let Some(reason) = &missing_machines {
        cx.undecided(&ROLLOUT, reason);
    }
    let Some(prediction) = report::operator_error::predict_or_report(cluster, cx)? else { return Ok(true) };
    if let Some(finding) = report::rollout::finding(cluster, &prediction, cx)? {
        cx.report(finding);
    }
    report::template::report_overridden(cluster, &prediction, cx);
    report::status::compare_counts(cluster, &prediction, &mut memory.explained_counts, cx);
    report::release::compare_releases(cluster, &prediction, cx);
    if missing_machines.is_some() {
        return Ok(false);
    }
    report::unsettled::report(cluster, &prediction, cx);
    report::stuck::report_from_machines(cluster, &prediction, cx)
}
