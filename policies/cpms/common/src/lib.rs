//! ControlPlaneMachineSet rules that hold on every platform.
//!
//! This policy reports what the operator is seen to do, predicts the platforms whose configs it compares byte by
//! byte, and says so when a set needs a provider that is not loaded.

mod diff;
mod logged_rollout;
mod observed_loop;
mod snapshot;

use cpms_model::{Cpms, report_degraded, rules::*, spec_writes};
use plimsoll_sdk::{AuditEntry, Context, Filter, LogLine, Object, Policy, Request, Result, Rule};
use serde::{Deserialize, Serialize};

use crate::{logged_rollout::OutdatedMachine, observed_loop::LoopHistory, snapshot::Snapshot};

const RULES: [Rule; 11] = [
    ROLLOUT.documented(include_str!("../rules/rollout.md")),
    OPERATOR_ERROR.documented(include_str!("../rules/operator-error.md")),
    REGENERATED.documented(include_str!("../rules/regenerated.md")),
    RECREATE_LOOP.documented(include_str!("../rules/recreate-loop.md")),
    STUCK.documented(include_str!("../rules/stuck.md")),
    UNKNOWN_KEY.documented(include_str!("../rules/unknown-key.md")),
    OVERRIDDEN.documented(include_str!("../rules/overridden.md")),
    UNSETTLED.documented(include_str!("../rules/unsettled.md")),
    REFUSED.documented(include_str!("../rules/refused.md")),
    STATUS_DISAGREES.documented(include_str!("../rules/status-disagrees.md")),
    RELEASE_ASSUMED.documented(include_str!("../rules/release-assumed.md")),
];

const LOG_MESSAGES: &[&str] = &[observed_loop::OUTDATED, observed_loop::DELETED, logged_rollout::REQUIRES_UPDATE];

/// What is kept about the set. The key `v3` is its version: memory without it is dropped.
#[derive(Default, Deserialize, Serialize)]
struct Memory {
    #[serde(rename = "v3")]
    loop_history: LoopHistory,
    outdated_machines: Vec<OutdatedMachine>,
    snapshot: Snapshot,
    model: cpms_model::Memory,
}

/// The policy.
pub fn policy() -> Policy {
    cpms_model::declare(Policy::new("cpms", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION")), &RULES)
        .judge(judge)
        .on_delete(on_delete)
        .normalize(normalize)
        .admit(spec_writes(Filter::new()), review)
        .on_log::<Cpms>(LOG_MESSAGES, Some(Cpms::NAME), on_log)
        .on_audit::<Cpms>(&["create", "delete"], on_audit)
}

plimsoll_sdk::export!(policy);

fn judge(set: &Object<Cpms>, cx: &mut Context) -> Result {
    with_memory(cx, |memory, cx| {
        memory.loop_history.observe_set(set, cx)?;
        memory.model.observe(set, cx)?;
        memory.snapshot = Snapshot::new(if set.is_proposal() { memory.model.stored_set() } else { Some(set) }, cx);
        if !set.needs_provider() {
            return cpms_model::judge(set, None, &mut memory.model, cx);
        }
        if !cx.is_covered(&ROLLOUT) {
            report_degraded(set, cx);
            report_missing_provider(set, cx);
        }
        Ok(())
    })
}

fn on_delete(set: &Object<Cpms>, cx: &mut Context) -> Result {
    with_memory(cx, |memory, cx| memory.loop_history.observe_delete(set, cx))
}

fn normalize(set: &Object<Cpms>, cx: &mut Context) -> Result {
    if !set.needs_provider() {
        return cpms_model::normalize(set, None, cx);
    }
    if !cx.is_covered(&ROLLOUT) {
        report_missing_provider(set, cx);
    }
    Ok(())
}

fn review(request: &Request<Cpms>, cx: &mut Context) -> Result {
    if !request.object.needs_provider() {
        return cpms_model::review(request, None, cx);
    }
    if !cx.is_covered(&ROLLOUT) {
        report_missing_provider(&request.object, cx);
    }
    Ok(())
}

fn on_log(line: &LogLine, cx: &mut Context) -> Result {
    with_memory(cx, |memory, cx| {
        if line.message.starts_with(logged_rollout::REQUIRES_UPDATE) {
            logged_rollout::observe(line, &mut memory.outdated_machines, &memory.snapshot, cx);
            return Ok(());
        }
        memory.loop_history.observe_log(line, &memory.snapshot, cx)
    })
}

fn on_audit(entry: &AuditEntry, cx: &mut Context) -> Result {
    with_memory(cx, |memory, cx| memory.loop_history.observe_audit(entry, &memory.snapshot, cx))
}

fn report_missing_provider(set: &Cpms, cx: &mut Context) {
    let platform = if set.platform().is_empty() { set.config_kind() } else { set.platform() };
    let help = "if the config gives its provider `mode: off`, turn that on; otherwise add one with `--policies`";
    cx.undecided(&ROLLOUT, format!("no loaded policy predicts a set for `{platform}`: {help}"));
}

/// Keeps the memory even if `update` ends undecided.
fn with_memory(cx: &mut Context, update: impl FnOnce(&mut Memory, &mut Context) -> Result) -> Result {
    let mut memory = cx.recall().unwrap_or_default();
    let result = update(&mut memory, cx);
    cx.remember(&memory)?;
    result
}
