//! The order of MachineConfigNode writes.
//!
//! An update should reach a MachineConfigNode's spec first, then its Node, then its status. [`history`] follows one
//! object's writes, and each of the [`rules`] reads from it.

mod early_status;
mod field_history;
mod history;
mod kinds;
mod rules;
#[cfg(test)]
mod tests;

use openshift::undecided;
use plimsoll_sdk::{Context, Filter, Object, Operation, Policy, Request, Requests, Result};

use history::History;
use kinds::{Field, Mcn, Node};
use rules::{spec_behind_node, status_ahead_of_spec, status_before_validation};

plimsoll_sdk::export!(policy);

/// The `mcn` policy.
pub fn policy() -> Policy {
    let status_moves = |field: Field| {
        Requests::to(&[Operation::Update]).subresource("status").only(Filter::new().changed(field.status_path()))
    };
    Policy::new("mcn", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"))
        .answers(openshift::question::FAULT)
        .operator(openshift::mco::SERVICE_ACCOUNTS)
        .rule(status_ahead_of_spec::RULE)
        .rule(spec_behind_node::RULE)
        .rule(status_before_validation::RULE)
        .parameter(spec_behind_node::GRACE)
        .reads::<Node>()
        .reads_fresh::<Node>()
        .judge(judge)
        .on_delete(forget)
        .admit(Field::ALL.map(status_moves), admit)
}

fn judge(mcn: &Object<Mcn>, cx: &mut Context) -> Result {
    // A joining node has a placeholder in spec and no status, and has been given no config that could be out of order.
    let is_joining = !mcn.is_excerpt() && mcn.names(Field::Config).spec.is_none();
    if mcn.lacks_spec_config() || (mcn.lacks_status_config() && !is_joining) {
        for rule in [&status_ahead_of_spec::RULE, &status_before_validation::RULE] {
            undecided::missing(rule, mcn, "the desired config of spec or status", cx);
        }
        if mcn.is_excerpt() || mcn.lacks_spec_config() {
            undecided::missing(&spec_behind_node::RULE, mcn, "the desired config of spec or status", cx);
            return Ok(());
        }
    }
    let mut history: History = cx.recall().unwrap_or_default();
    let changes = history.observe(mcn, cx.time(), cx.follows_gap());
    let node = cx.get::<Node>(None, mcn.name());

    status_ahead_of_spec::check(mcn, node.as_ref().ok().and_then(Option::as_ref), &mut history, &changes, cx);
    status_before_validation::check(mcn, &changes, cx);
    spec_behind_node::check(mcn, node, &mut history, cx)?;
    cx.remember(&history)
}

fn forget(_: &Object<Mcn>, cx: &mut Context) -> Result {
    cx.forget();
    Ok(())
}

fn admit(request: &Request<Mcn>, cx: &mut Context) -> Result {
    let Some(stored) = &request.old else { return Ok(()) };
    // The watch may trail the request, and a status write leaves the rest of the stored object as it is.
    let mut history: History = cx.recall().unwrap_or_default();
    history.observe(stored, None, false);
    let written = Mcn { status: request.object.status.clone(), ..Mcn::clone(stored) };
    status_ahead_of_spec::warn(stored, &history.observe(&written, None, false), cx);
    Ok(())
}
