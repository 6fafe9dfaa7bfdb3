//! Why a pool's Nodes are updating. It is a note, so where the input cannot tell there is nothing to say.

use std::collections::BTreeSet;

use plimsoll_sdk::{Context, Object, Result, Severity};
use serde_json::json;

use super::{RULE, Summary};
use crate::{
    configs::Configs,
    explain::Explanation,
    kinds::{Config, Pool},
    membership::{self, Members},
    operator::Operator,
    sides::Sides,
    update::Update,
};

/// `planned` names the pools in which a proposal has a say.
pub fn check(pools: &Sides<Pool>, planned: &BTreeSet<String>, cx: &mut Context) -> Result {
    let has_both_configs = |pool: &&Object<Pool>| {
        let is_stored =
            |name: Option<&str>| name.is_some_and(|name| matches!(cx.get::<Config>(None, name), Ok(Some(_))));
        pool.target() != pool.completed() && is_stored(pool.target()) && is_stored(pool.completed())
    };
    let remaining = pools.after().filter(|pool| !planned.contains(pool.name()));
    let updating: Vec<_> =
        remaining.filter_map(|pool| Some((pools.stored(pool.name()).filter(has_both_configs)?, pool))).collect();
    if updating.is_empty() {
        return Ok(());
    }
    let stored = || updating.iter().map(|(stored, _)| *stored);
    let operator = Operator::look_up(stored(), cx)?;
    let configs = Configs::look_up(stored(), &cx.changes().unwrap_or_default(), operator.release, cx);
    let nodes = membership::candidates(stored(), cx);
    let members = Members::new(&Vec::from_iter(pools.before()), nodes.iter());

    for (stored, pool) in updating {
        let (Some(from), Some(to)) = (stored.completed(), stored.target()) else { continue };
        let (Ok(old), Ok(new)) = (configs.rendered(from, cx), configs.target_of(stored, &operator, cx)) else {
            continue;
        };
        let update = Update::under_way(&old, &new, &operator);
        let explanation = Explanation::new(&update, &configs, &operator);
        let mut summary = Summary::default();
        summary.add(&update);
        let pending = members.of(pool.name()).iter().filter(|node| node.annotations().current_config != to);
        summary.nodes.extend(pending.map(|node| node.name()));

        let (name, verb, because) = (pool.name(), update.verb(), explanation.because());
        let state = if pool.spec.paused {
            "has an update waiting, for which its Nodes will"
        } else {
            "is updating, and its Nodes"
        };
        let finding = RULE
            .finding(format!("pool `{name}` {state} {verb}, {because}"))
            .about(pool.reference())
            .severity(Severity::Note)
            .data(summary.to_json(name, json!({"from": from, "to": to, "changes": explanation.to_json()})));
        cx.report(explanation.add_details(finding));
    }
    Ok(())
}
