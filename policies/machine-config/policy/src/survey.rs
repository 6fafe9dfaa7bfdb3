//! Judges the cluster as a whole: as it is, or as a proposal would leave it.

use std::collections::BTreeSet;

use openshift::undecided::lookup_reason;
use plimsoll_sdk::{Cause, Context, Object, Occasion, Resource, Result, Unknown};

use crate::{
    configs::COLLECT,
    forecast::{Forecast, Render},
    kinds::{ClusterVersion, Config, ControllerConfig, Node, Pool, ROLE},
    membership::Members,
    proposal::Proposal,
    rules::{alone, cannot_tell, decimal_mode, generated, membership, no_effect, refused, rollout},
    sides::Sides,
};

pub fn check(cx: &mut Context) -> Result {
    let proposal = Proposal::look_up(cx)?;
    let (found, unknown) = split(cx.select::<Pool>(None, ""));
    let pools = Sides::new(found, &proposal.pools);
    let mut planned = BTreeSet::new();
    if proposal.matters(&pools) {
        generated::check(&proposal, cx);
        if pools.before().next().is_some() {
            planned = check_proposal(&Forecast::new(&proposal, &pools, cx)?, cx)?;
        } else {
            check_without_pools(&Forecast::new(&proposal, &pools, cx)?, unknown, cx)?;
        }
        membership::check_proposed(&proposal, &pools, cx);
    }
    // The rest is about the cluster, and not about a write.
    if cx.occasion() != Occasion::Admission {
        membership::check_stored(&proposal, &pools, cx);
        rollout::under_way::check(&pools, &planned, cx)?;
    }
    Ok(())
}

/// Returns the pools whose rollout the proposal decides.
fn check_proposal(forecast: &Forecast, cx: &mut Context) -> Result<BTreeSet<String>> {
    let Forecast { proposal, pools, .. } = forecast;
    let (found, nodes_unknown) = split(cx.select::<Node>(None, ""));
    let nodes = Sides::new(found, &proposal.nodes);
    let before = Members::new(&Vec::from_iter(pools.before()), nodes.before());
    let after = Members::new(&Vec::from_iter(pools.after()), nodes.after());
    let renders: Vec<_> = pools.after().map(|pool| (pool, forecast.render(pool, cx))).collect();

    let mut planned = BTreeSet::new();
    for (pool, render) in &renders {
        let members = [before.of(pool.name()), after.of(pool.name())];
        if rollout::planned::check(forecast, pool, render, members, nodes_unknown.as_ref(), cx)? {
            planned.insert(pool.name().to_owned());
        }
        rollout::likely::check(forecast, pool, cx);
    }
    refused::check_generators(forecast, cx)?;
    no_effect::check(forecast, &renders, cx);
    for (config, stored) in proposal.written_configs() {
        decimal_mode::check(forecast, config, cx);
        let is_unknown =
            |(pool, render): &(&Object<Pool>, Render)| pool.selects(config) && matches!(render, Render::Unknown(_));
        if renders.iter().any(is_unknown) {
            alone::check_changes(config, stored, &forecast.operator, cx)?;
        }
    }
    if let Some(reason) = forecast.generators_unknown.as_ref().filter(|_| !proposal.generating.is_empty()) {
        cannot_tell(None, reason, cx)?;
    }
    Ok(planned)
}

/// Finds what the manifests show by themselves.
fn check_without_pools(forecast: &Forecast, unknown: Option<Unknown>, cx: &mut Context) -> Result {
    let Forecast { proposal, operator, .. } = forecast;
    refused::check_generators(forecast, cx)?;
    no_effect::check_without_pools(forecast, cx);
    let is_cluster = has_cluster(proposal, unknown.as_ref(), cx);
    for (config, stored) in proposal.written_configs() {
        decimal_mode::check(forecast, config, cx);
        if alone::check_valid(config, operator, cx)? {
            alone::check_changes(config, stored, operator, cx)?;
            if !is_cluster {
                alone::describe(config, operator, cx);
            }
        }
    }
    match unknown {
        // Only OpenShift has pools.
        Some(Unknown { cause: Cause::NotServed, .. }) => Ok(()),
        _ if !is_cluster => Ok(()),
        Some(unknown) if unknown.cause != Cause::NotCollected => {
            cannot_tell(None, &lookup_reason(&unknown, "machineconfigpools"), cx)
        }
        _ => cannot_tell(None, &format!("the input has no MachineConfigPools; {COLLECT}"), cx),
    }
}

/// Whether the proposal is a question about a cluster, rather than manifests that stand alone.
fn has_cluster(proposal: &Proposal, pools: Option<&Unknown>, cx: &Context) -> bool {
    fn is_stored<T: Resource>(labels: &str, cx: &Context) -> bool {
        cx.select::<T>(None, labels).is_ok_and(|found| found.iter().any(|object| !object.is_proposal()))
    }
    pools.is_some_and(|unknown| unknown.cause != Cause::NotCollected)
        || proposal.configs.iter().any(|change| change.stored.is_some())
        || is_stored::<ClusterVersion>("", cx)
        || is_stored::<ControllerConfig>("", cx)
        || is_stored::<Config>(ROLE, cx)
        || is_stored::<Node>("", cx)
}

fn split<T>(lookup: Result<Vec<T>, Unknown>) -> (Vec<T>, Option<Unknown>) {
    lookup.map_or_else(|unknown| (Vec::new(), Some(unknown)), |found| (found, None))
}
