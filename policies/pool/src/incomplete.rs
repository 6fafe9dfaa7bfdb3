//! Objects that lack what the rules need. They are judged one by one, so that each undecided verdict names its object.

use openshift::{
    mco::{self, Name},
    node::Node,
    pool::Pool,
    undecided::missing,
};
use plimsoll_sdk::{Context, Filter, Object, Result};

use crate::{
    mcn::Mcn,
    rules::{paused, stuck},
};

/// Passes the objects with no conditions. The host tests this, so that thousands of whole objects cost no call.
pub fn without_conditions() -> Filter {
    Filter::new().is("/status/conditions/0/type", &[""])
}

/// Passes the Nodes that have no annotation of the daemon.
pub fn without_daemon_state() -> Filter {
    Filter::new().is(mco::STATE, &[""])
}

pub fn check_pool(pool: &Object<Pool>, cx: &mut Context) -> Result {
    let conditions = &pool.status.conditions;
    let shows_health = conditions.get("Degraded").is_some() || conditions.get("NodeDegraded").is_some();
    if conditions.0.is_empty() {
        missing(&stuck::RULE, pool, "`status.conditions`", cx);
    } else if pool.is_excerpt() && !shows_health {
        missing(&stuck::RULE, pool, "the Degraded condition", cx);
    } else if conditions.is_true("Degraded") && !stuck::pool::reports_failure(pool) {
        missing(&stuck::RULE, pool, "the condition that says why it is Degraded", cx);
    }
    if pool.spec.paused && pool.status.machine_count.is_none() && pool.current_config().is_none() {
        missing(&paused::RULE, pool, "the status that says whether an update waits", cx);
    }
    Ok(())
}

pub fn check_node(node: &Object<Node>, cx: &mut Context) -> Result {
    let annotations = node.annotations();
    if node.is_excerpt() && annotations.state.is_empty() {
        missing(&stuck::RULE, node, "the annotations of the machine config daemon", cx);
    } else if annotations.is_updating() && !annotations.has_failed() && node.conditions().0.is_empty() {
        // Only the Ready condition shows a reboot that does not end.
        missing(&stuck::RULE, node, "`status.conditions`", cx);
    }
    Ok(())
}

pub fn check_mcn(mcn: &Object<Mcn>, cx: &mut Context) -> Result {
    // A MachineConfigNode only adds detail to what its Node says, and that of a joining node has no status yet.
    let is_joining = !mcn.is_excerpt() && mcn.spec.config_version.desired == Name::Placeholder;
    if !is_joining && !matches!(cx.get::<Node>(None, mcn.name()), Ok(Some(_))) {
        missing(&stuck::RULE, mcn, "`status.conditions`", cx);
    }
    Ok(())
}
