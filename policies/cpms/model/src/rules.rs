//! The rules and parameters that `cpms` and every provider declare. `cpms` holds their documentation.

use openshift::question;
use plimsoll_sdk::{
    Parameter, Rule,
    Severity::{Error, Note, Warning},
};

/// Machines are replaced, or would be once the set is Active.
pub const ROLLOUT: Rule =
    Rule::new("cpms/rollout", Error, "The operator replaces control-plane Machines, or would once the set is Active")
        .may_deny();

/// The operator's pass aborts.
pub const OPERATOR_ERROR: Rule =
    Rule::new("cpms/operator-error", Error, "The operator cannot judge the Machines, so it maintains none of them");

/// The generator replaces the set once.
pub const REGENERATED: Rule =
    Rule::new("cpms/regenerated", Warning, "The generator will delete and recreate this Inactive set, losing edits");

/// The generator replaces the set for ever.
pub const RECREATE_LOOP: Rule =
    Rule::new("cpms/recreate-loop", Error, "The generator deletes and recreates the Inactive set without end")
        .answers(question::FAULT)
        .may_deny();

/// An Active set makes no progress.
pub const STUCK: Rule = Rule::new("cpms/stuck", Error, "A control-plane rollout waits on something that will not pass")
    .answers(question::STUCK);

/// The template has a key that the operator drops.
pub const UNKNOWN_KEY: Rule =
    Rule::new("cpms/unknown-key", Warning, "The template has a key that the operator silently drops");

/// An edit has no effect.
pub const OVERRIDDEN: Rule =
    Rule::new("cpms/overridden", Warning, "An edit to the template does nothing, as the failure domains override it");

/// Activation changes the Machines, or halts, whatever their configs.
pub const UNSETTLED: Rule =
    Rule::new("cpms/unsettled", Warning, "The control plane has a Machine too few or too many for the set to start on");

/// The set cannot be stored as it is.
pub const REFUSED: Rule =
    Rule::new("cpms/refused", Warning, "The API server or the operator's webhook would refuse this set");

/// The operator's own count contradicts the prediction. This is only a note because every fix causes it until the
/// operator has counted again, and the host offers no fix that adds a warning.
pub const STATUS_DISAGREES: Rule =
    Rule::new("cpms/status-disagrees", Note, "The operator's count of updated Machines contradicts the prediction");

/// The verdicts are for a release other than a known one.
pub const RELEASE_ASSUMED: Rule = Rule::new(
    "cpms/release-assumed",
    Note,
    "The cluster's release is unknown or outside the table, so one was assumed",
);

pub(crate) const ALL: [Rule; 11] = [
    ROLLOUT,
    OPERATOR_ERROR,
    REGENERATED,
    RECREATE_LOOP,
    STUCK,
    UNKNOWN_KEY,
    OVERRIDDEN,
    UNSETTLED,
    REFUSED,
    STATUS_DISAGREES,
    RELEASE_ASSUMED,
];

pub(crate) const KEEP_MACHINES: Parameter =
    Parameter::new("keep-machines", "Let fixes undo real changes too, so that no Machine is replaced")
        .or("false")
        .parsed::<bool>();

pub(crate) const STUCK_AFTER: Parameter =
    Parameter::new("cpms-stuck-after", "How long a control-plane Machine may take to get a Node, or to be deleted")
        .or("1h")
        .duration();

/// How far apart two recreations of the set may be, and still belong to one loop.
pub const LOOP_WINDOW: Parameter =
    Parameter::new("cpms-loop-window", "The longest gap between two recreations of the set that belong to one loop")
        .or("1m")
        .duration();
