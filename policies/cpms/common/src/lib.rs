//! ControlPlaneMachineSet rules that hold on every platform.
//!
//! This policy reports what the operator is seen to do, predicts the platforms whose configs it compares byte by
//! byte, and says so when a set needs a provider that is not loaded.

mod logged_rollout;
mod present;
mod recreation;

use cpms_model::{Set, report_degraded, rules::*, writes};
use plimsoll_sdk::{Context, Filter, LogLine, Object, Policy, Request, Result, Rule};
use serde::{Deserialize, Serialize};

use crate::present::Present;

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

const MESSAGES: &[&str] = &[recreation::OUTDATED, recreation::DELETED, logged_rollout::REQUIRES_UPDATE];

/// What is kept about the set. The key `v2` is its version: memory without it is dropped.
#[derive(Default, Deserialize, Serialize)]
struct Memory {
    #[serde(rename = "v2")]
    recreations: recreation::History,
    outdated: Vec<logged_rollout::Outdated>,
    present: Present,
    prediction: cpms_model::Memory,
}

/// The policy.
pub fn policy() -> Policy {
    cpms_model::declare(Policy::new("cpms", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION")), &RULES)
        .parameter(recreation::WINDOW)
        .judge(judge)
        .on_delete::<Set>(|set, cx| with_memory(cx, |memory, cx| memory.recreations.deleted(set, cx)))
        .normalize(normalize)
        .admit(writes(Filter::new()), review)
        .on_log::<Set>(MESSAGES, Some(Set::NAME), read_log)
        .on_audit::<Set>(&["create", "delete"], |entry, cx| {
            with_memory(cx, |memory, cx| memory.recreations.audited(entry, &memory.present, cx))
        })
}

plimsoll_sdk::export!(policy);

fn judge(set: &Object<Set>, cx: &mut Context) -> Result {
    with_memory(cx, |memory, cx| {
        memory.recreations.seen(set, cx)?;
        memory.prediction.see(set, cx)?;
        memory.present = Present::of(if set.is_proposal() { memory.prediction.stored() } else { Some(set) }, cx);
        if !set.needs_provider() {
            return cpms_model::judge(set, None, &mut memory.prediction, cx);
        }
        if !cx.is_covered(&ROLLOUT) {
            report_degraded(set, cx);
            lacks_provider(set, cx);
        }
        Ok(())
    })
}

fn normalize(set: &Object<Set>, cx: &mut Context) -> Result {
    if !set.needs_provider() {
        return cpms_model::normalize(set, None, cx);
    }
    if !cx.is_covered(&ROLLOUT) {
        lacks_provider(set, cx);
    }
    Ok(())
}

fn review(request: &Request<Set>, cx: &mut Context) -> Result {
    if !request.object.needs_provider() {
        return cpms_model::review(request, None, cx);
    }
    if !cx.is_covered(&ROLLOUT) {
        lacks_provider(&request.object, cx);
    }
    Ok(())
}

fn lacks_provider(set: &Set, cx: &mut Context) {
    let what = if set.platform().is_empty() { set.config_kind() } else { set.platform() };
    let remedy = "if the config gives its provider `mode: off`, turn that on; otherwise add one with `--policies`";
    cx.undecided(&ROLLOUT, format!("no loaded policy predicts a set for `{what}`: {remedy}"));
}

fn read_log(line: &LogLine, cx: &mut Context) -> Result {
    with_memory(cx, |memory, cx| {
        if line.message.starts_with(logged_rollout::REQUIRES_UPDATE) {
            logged_rollout::read(line, &mut memory.outdated, &memory.present, cx);
            return Ok(());
        }
        memory.recreations.logged(line, &memory.present, cx)
    })
}

fn with_memory(cx: &mut Context, update: impl FnOnce(&mut Memory, &mut Context) -> Result) -> Result {
    let mut memory = cx.recall().unwrap_or_default();
    let result = update(&mut memory, cx);
    cx.remember(&memory).and(result)
}

/// The lines of a logged `diff`, such as `["A: x != y"]`, cut to what memory can afford.
fn diff_lines(line: &LogLine) -> Vec<String> {
    let Some(diff) = line.fields.get("diff") else { return Vec::new() };
    // Go's escapes are not all JSON's, and some loggers print the list without quotes.
    let lines: Vec<String> = serde_json::from_str(diff).unwrap_or_else(|_| {
        let inner = diff.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(diff);
        inner.split("\",\"").map(|line| line.trim_matches('"').to_owned()).collect()
    });
    lines.iter().filter(|line| line.contains(" != ")).take(10).map(|line| line.chars().take(400).collect()).collect()
}

/// A diff line's field and its two values.
fn split_diff(line: &str) -> (&str, &str, &str) {
    let (fields, right) = line.split_once(" != ").unwrap_or((line, ""));
    let (field, left) = fields.split_once(": ").unwrap_or((fields.trim_end_matches(':'), ""));
    (field, left, right)
}
