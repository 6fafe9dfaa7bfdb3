//! Holds a CSV in Pending while an uncached read shows its predecessor's gate closed.

use openshift::{
    csv::{self, Csv, Status},
    operator_condition::OperatorCondition,
    undecided::lookup_reason,
    words::because,
};
use plimsoll_sdk::{Cause, Context, Filter, Operation, Request, Requests, Result, Stop};
use serde_json::json;

use crate::rules::gate_bypassed::RULE;

/// The one transition that the gate guards. Any later write comes after the Deployment has changed.
pub fn requests() -> Requests {
    let leaves_pending = Filter::new()
        .was("/status/phase", Status::WAITING)
        .is("/status/phase", Status::INSTALLING)
        .is_not("/spec/replaces", &[""])
        .is_not("/status/reason", &["Copied"]);
    Requests::to(&[Operation::Update]).subresource("status").only(leaves_pending)
}

pub fn review(request: &Request<Csv>, cx: &mut Context) -> Result {
    let new = &request.object;
    let leaves_pending = request.old.as_ref().is_some_and(|old| old.status.is_waiting()) && new.status.is_installing();
    if !leaves_pending {
        return Ok(());
    }
    let Some(replaced) = csv::predecessor(new) else { return Ok(()) };

    let gate = match cx.get_fresh::<OperatorCondition>(new.namespace(), replaced) {
        Ok(gate) => gate,
        Err(unknown) if unknown.cause == Cause::NotServed => None,
        Err(unknown) => return Err(Stop::Undecided(lookup_reason(&unknown, "operatorconditions"))),
    };
    let Some(gate) = gate else { return Ok(()) };
    let Some(block) = gate.upgrade_block() else { return Ok(()) };
    // Only a CSV that is known to be gone lifts its gate. OLM mistakes a failed read for that, and skips the gate.
    if matches!(cx.get_fresh::<Csv>(new.namespace(), replaced), Ok(None)) {
        return Ok(());
    }

    let refusal = format!("`{}` may not replace `{replaced}` while {}", new.name(), block.cause());
    cx.report(
        RULE.finding(because(refusal, &block.message))
            .deny()
            .at("/status/phase", "must stay Pending")
            .related(gate.reference(), &block.path, "the gate is closed")
            .data(json!({"certainty": "proven", "closedBy": block.by, "replaces": replaced, "since": block.since}))
            .help(format!("OLM retries by itself; {}", gate.advice(&block, gate.reference()))),
    );
    Ok(())
}
