//! Something blocks an update of the cluster.

pub mod cluster;
pub mod max_version;
pub mod operator;

use plimsoll_sdk::{Finding, Rule, Severity, meta::Condition};
use serde_json::{Value, json};

use crate::update::Update;

pub const RULE: Rule = Rule::new("upgrade/blocked", Severity::Warning, "Something blocks an update of the cluster")
    .documented(include_str!("../blocked.md"));

/// Starts a finding that says whether patch updates still go through.
fn blocker(message: String, blocks_patches: bool, mut data: Value, update: &Update) -> Finding {
    if let Some(data) = data.as_object_mut() {
        data.insert("blocksPatchUpdates".into(), blocks_patches.into());
    }
    let (note, severity) = if blocks_patches {
        ("this holds up patch updates too", update.severity_of_blocker())
    } else {
        ("this does not block patch updates", update.severity_of_refusal())
    };
    RULE.finding(message).severity(severity).note(note).data(data)
}

/// Whether an Upgradeable=False only says "wait for the update under way", which ends by itself.
fn is_transient(message: &str) -> bool {
    ["update is already in progress", "pools are updating"].iter().any(|phrase| message.contains(phrase))
}

/// Upgradeable=False never stops a patch, and a transient one matters only to a user who asks about a target.
fn is_relevant(message: &str, update: &Update) -> bool {
    !update.is_patch() && (update.to.is_some() || !is_transient(message))
}

fn details(operator: Option<&str>, condition: &Condition) -> Value {
    let Condition { r#type, reason, last_transition_time, .. } = condition;
    json!({"condition": r#type, "operator": operator, "reason": reason, "since": last_transition_time})
}
