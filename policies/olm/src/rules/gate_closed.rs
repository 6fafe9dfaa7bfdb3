//! An operator's gate is closed now.

use openshift::{
    csv::{self, Csv},
    operator_condition::{BlockedBy, OperatorCondition},
    undecided,
    words::{because, short_list},
};
use plimsoll_sdk::{Context, Object, Result, Rule, Severity};
use serde_json::json;

pub const RULE: Rule =
    Rule::new("olm/gate-closed", Severity::Note, "An OperatorCondition holds back its operator's upgrade")
        .documented(include_str!("gate_closed.md"));

pub const REPLACES: &str = "/spec/replaces";

pub fn check(gate: &Object<OperatorCondition>, cx: &mut Context) -> Result {
    let Some(block) = gate.upgrade_block() else {
        if gate.is_excerpt() && gate.effective_entry().is_none() {
            undecided::missing(&RULE, gate, "the Upgradeable condition", cx);
        } else if gate.lacks_status() {
            undecided::missing(&RULE, gate, "its status", cx);
        }
        return Ok(());
    };
    // The gate is closed whether or not the input shows what waits on it.
    let csvs = cx.select_by_field::<Csv>(gate.namespace(), REPLACES, gate.name()).ok();
    let successors = csvs.iter().flatten().filter(|new| csv::predecessor(new) == Some(gate.name()));
    let (waiting, started): (Vec<_>, Vec<_>) = successors.partition(|new| new.status.is_waiting());
    let names: Vec<_> = waiting.iter().map(|new| new.name()).collect();

    let held = match names.as_slice() {
        [] => format!("`{}` may not be upgraded", gate.name()),
        names => format!("{} must wait to replace `{}`", short_list(names), gate.name()),
    };
    let mut finding = RULE
        .finding(because(format!("{held} while {}", block.cause()), &block.message))
        .at(&block.path, block.since.map_or("closes the gate".into(), |since| format!("closed since {since}")))
        .data(json!({
            "acknowledged": block.acknowledged,
            "closedBy": block.by,
            "message": block.message,
            "since": block.since,
            "waiting": names,
        }));
    for new in &waiting {
        finding = finding.related(new.reference(), "/status/phase", "waits on the gate");
    }
    if let Some(new) = started.first() {
        finding = finding.note(format!("`{}` has already left Pending, and the gate no longer stops it", new.name()));
    } else if waiting.is_empty() && csvs.is_some() {
        finding = finding.note("no newer CSV is waiting");
    }
    if !block.acknowledged {
        finding =
            finding.note("OLM has not copied the condition to status, and until it does would let an upgrade pass");
    }
    if block.by == BlockedBy::Outdated
        && let Some(generation) = gate.metadata.generation
    {
        finding = finding.note(if gate.is_removed_from_spec() {
            "the operator has removed its condition, so OLM will never bring its copy up to date".into()
        } else {
            format!("OLM has yet to acknowledge generation {generation}")
        });
    }
    // An override with no upgrade waiting would only leave the gate open for the next one, whenever that comes.
    if !waiting.is_empty() || csvs.is_none() {
        finding = finding.help(gate.advice(&block, gate.reference()));
    }
    cx.report(finding);
    Ok(())
}
