//! `drain/blocked`, for one budget.

use std::time::Duration;

use eviction::{
    Assessment, Budget, Obstacle, RULE, Reader, Tally, Topology, assess, collect_command, could_refuse, neighbours,
    what_is_missing,
};
use openshift::{undecided::missing, words::oc};
use plimsoll_sdk::{Cause, Context, Object, Occasion, Result, Unknown};

use crate::{finding, without_pods};

/// Pods are not watched, so nothing else would repeat a read that failed.
const RETRY_AFTER: Duration = Duration::from_secs(60);

pub fn check(budget: &Object<Budget>, cx: &mut Context) -> Result {
    if let Some(fault) = budget.fault() {
        undecided(format!("the API server would refuse the budget: {fault}"), cx);
        return Ok(());
    }
    let namespace = cx.select::<Budget>(budget.namespace(), "").unwrap_or_else(|unknown| {
        if unknown.cause == Cause::Failed {
            undecided(format!("the budget may overlap another: {unknown}"), cx);
        }
        Vec::new()
    });
    let neighbours = neighbours(budget, &namespace);
    if !could_refuse(budget) && neighbours.is_empty() {
        return Ok(());
    }
    let topology = Topology::look_up(cx);
    if topology == Topology::SingleReplica {
        return Ok(());
    }

    let has_cluster = topology != Topology::Unknown || has_stored_budget(&namespace, cx);
    let mut reader = Reader::default();
    match assess(budget, &neighbours, &mut reader, cx) {
        Ok(assessment) => {
            if budget.is_proposal() && !assessment.guards_pods {
                // Helm creates a budget before its workload, so at admission the lack of one proves nothing.
                let sees_all_workloads = has_cluster && cx.occasion() != Occasion::Admission;
                without_pods::check_workloads(budget, sees_all_workloads, &mut reader, cx)?;
            }
            report(budget, assessment, cx)
        }
        Err(unknown) => {
            let standing = Tally::standing(budget, cx);
            if unknown.cause == Cause::Failed {
                cx.recheck_after(RETRY_AFTER);
                cannot_tell(budget, &unknown, cx);
            } else if standing.is_none() && !budget.is_proposal() {
                missing(&RULE, budget, "the counts in its status", cx);
            } else if standing.as_ref().map_or(has_cluster || unknown.cause != Cause::NotCollected, Tally::is_outdated)
            {
                cannot_tell(budget, &unknown, cx);
            }
            without_pods::check(budget, standing.as_ref(), &neighbours, &mut reader, cx)
        }
    }
}

fn report(budget: &Object<Budget>, assessment: Assessment, cx: &mut Context) -> Result {
    if let Some(unknown) = &assessment.doubt {
        cannot_tell(budget, unknown, cx);
    }
    let (shared, own): (Vec<_>, Vec<_>) =
        assessment.refusals.into_iter().partition(|refusal| matches!(refusal.obstacle, Obstacle::Overlap(_)));
    finding::report_refusals(budget, &shared, cx)?;
    finding::report_refusals(budget, &own, cx)
}

/// A stored budget shows that a proposal is a question about a cluster, rather than a manifest that stands alone.
fn has_stored_budget(namespace: &[Object<Budget>], cx: &Context) -> bool {
    let old = cx.old::<Budget>().ok().flatten();
    namespace.iter().chain(&old).any(|budget| !budget.is_proposal())
}

fn cannot_tell(budget: &Object<Budget>, unknown: &Unknown, cx: &mut Context) {
    let next_step = if unknown.cause == Cause::NotServed {
        format!("once the budget is applied, run `{}`", oc("get", budget.reference()))
    } else {
        format!("add the output of `{}`", collect_command(budget.namespace()))
    };
    undecided(format!("which Pods the budget would hold is not known: {}; {next_step}", what_is_missing(unknown)), cx);
}

fn undecided(reason: String, cx: &mut Context) {
    // A write must not fail over what is only ever a warning.
    if cx.occasion() != Occasion::Admission {
        cx.undecided(&RULE, reason);
    }
}
