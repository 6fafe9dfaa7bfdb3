//! An upgrade began through a closed gate.

use std::time::Duration;

use openshift::{
    csv::{self, Csv},
    operator_condition::{BlockedBy, OperatorCondition},
    undecided,
    words::{because, oc},
};
use plimsoll_sdk::{
    Cause, Context, Finding, Object, Occasion, Parameter, Resource, Result, Rule, Severity, Stop, Time,
};
use serde_json::json;

use crate::{
    install_start::InstallStart,
    upgradeable_history::{ClosedGate, GateAtInstall, UpgradeableHistory},
};

pub const RULE: Rule =
    Rule::new("olm/gate-bypassed", Severity::Error, "An operator upgrade began through a closed gate")
        .documented(include_str!("gate_bypassed.md"))
        .may_deny();

pub const SKEW: Parameter =
    Parameter::new("clock-skew", "How far an operator's clock may be from OLM's when timestamps are compared")
        .or("0s")
        .duration();

/// How long to wait for a late event of the OperatorCondition.
const LATE_EVENT_TIMEOUT: Duration = Duration::from_secs(5);

pub fn check(new: &Object<Csv>, cx: &mut Context) -> Result {
    // Without a phase the object may also have lost `spec.replaces`, so this comes before the test for a predecessor.
    if new.status.phase.is_empty() && !csv::is_copy(new) {
        undecided::missing(&RULE, new, "`status.phase`", cx);
        if new.is_excerpt() {
            return Ok(());
        }
    }
    let Some(replaced) = csv::predecessor(new) else { return Ok(()) };
    let remembered = cx.recall::<UpgradeableHistory>().filter(|history| history.uid == new.metadata.uid);
    let has_predecessor = match cx.get::<Csv>(new.namespace(), replaced) {
        Ok(predecessor) => predecessor.is_some(),
        Err(unknown) => return Err(Stop::Undecided(undecided::lookup_reason(&unknown, "clusterserviceversions"))),
    };
    if remembered.is_none() && !has_predecessor {
        check_orphaned_gate(new, replaced, cx);
        return Ok(());
    }

    let mut history = remembered.unwrap_or_default();
    history.uid.clone_from(&new.metadata.uid);
    let has_started = history.observe_csv(new, cx.follows_gap());
    // A predecessor that was gone when the install started had no gate. One that went during a gap may have had.
    let witnessed = history.install_start.as_ref().is_some_and(|start| start.witnessed);
    if has_started && !has_predecessor && (witnessed || !history.was_closed()) {
        return forget(new, cx);
    }
    match cx.get::<OperatorCondition>(new.namespace(), replaced) {
        Ok(gate) => {
            if let Some(gate) = &gate
                && gate.is_excerpt()
                && gate.effective_entry().is_none()
                && history.install_start.is_some()
            {
                undecided::missing(&RULE, gate, "the Upgradeable condition", cx);
            }
            history.observe_gate(gate.as_deref());
            judge_install(new, replaced, &mut history, cx)?;
        }
        Err(unknown) if history.install_start.is_some() && unknown.cause != Cause::NotServed => {
            cx.undecided(&RULE, undecided::lookup_reason(&unknown, "operatorconditions"));
        }
        Err(_) => {}
    }
    cx.remember(&history)
}

pub fn forget(_: &Object<Csv>, cx: &mut Context) -> Result {
    cx.forget();
    Ok(())
}

/// An OperatorCondition is deleted with its CSV, so a closed one without that CSV suggests an incomplete input.
fn check_orphaned_gate(new: &Object<Csv>, replaced: &str, cx: &mut Context) {
    let gate = cx.get::<OperatorCondition>(new.namespace(), replaced).ok().flatten();
    if new.status.is_installing() && gate.is_some_and(|gate| gate.upgrade_block().is_some()) {
        let get = oc("get", &Csv::API.reference(new.namespace(), replaced));
        let reason = format!("the gate of `{replaced}` is closed, but that CSV is missing; run `{get} -o yaml`");
        cx.undecided(&RULE, reason);
    }
}

fn judge_install(new: &Object<Csv>, replaced: &str, history: &mut UpgradeableHistory, cx: &mut Context) -> Result {
    let Some(start) = &history.install_start else { return Ok(()) };
    let mut reported = start.reported;
    let mut watch_lags = start.watch_lags;
    match history.gate_at_install(cx.duration(&SKEW)?) {
        GateAtInstall::Closed(_) if reported => {}
        GateAtInstall::Closed(closed) => {
            // The gate may have opened in time, with the event still on its way.
            let reread = if closed.is_latest { reread_gate(new, replaced, history, cx) } else { Reread::Inconclusive };
            watch_lags |= reread == Reread::Changed;
            let awaits_acknowledgement = closed.is_latest && closed.block.by == BlockedBy::Outdated;
            let may_change = awaits_acknowledgement || matches!(reread, Reread::Changed | Reread::Failed);
            if may_change && !matches!(cx.occasion(), Occasion::Recheck | Occasion::EndOfInput) {
                cx.recheck_after(LATE_EVENT_TIMEOUT);
            } else if reread == Reread::Changed {
                report_unknown_order(replaced, "the gate changed while it was being read", cx);
            } else {
                let is_stamped_earlier = closed.state.time.zip(start.time).is_some_and(|(gate, csv)| gate < csv);
                let is_ordered = !cx.order_is_guessed() || (reread == Reread::Confirmed && is_stamped_earlier);
                let proven = start.witnessed && closed.arrived_first && is_ordered;
                cx.report(finding(new, replaced, start, &closed, proven));
                reported = true;
            }
        }
        open_or_unknown => {
            if reported {
                cx.withdraw(&RULE, key(start));
                reported = false;
            }
            if let GateAtInstall::Unknown(why) = open_or_unknown {
                report_unknown_order(replaced, why, cx);
            }
        }
    }
    if let Some(start) = &mut history.install_start {
        start.reported = reported;
        start.watch_lags = watch_lags;
    }
    Ok(())
}

/// What an uncached read says about the last state of the gate that the watch delivered.
#[derive(Clone, Copy, PartialEq)]
enum Reread {
    /// The API server holds the same state.
    Confirmed,
    /// The API server holds another, so the watch is behind.
    Changed,
    Failed,
    /// No API server answered, as when the input is files.
    Inconclusive,
}

fn reread_gate(new: &Object<Csv>, replaced: &str, history: &UpgradeableHistory, cx: &Context) -> Reread {
    match cx.get_fresh::<OperatorCondition>(new.namespace(), replaced) {
        Err(_) => Reread::Failed,
        Ok(gate) if !history.is_up_to_date(gate.as_deref()) => Reread::Changed,
        Ok(Some(gate)) if gate.is_fresh() => Reread::Confirmed,
        Ok(_) => Reread::Inconclusive,
    }
}

fn report_unknown_order(replaced: &str, why: &str, cx: &mut Context) {
    let advice = "only the order of the writes can, which `plimsoll watch --record FILE` keeps";
    cx.undecided(&RULE, format!("cannot tell whether the gate of `{replaced}` was open: {why}; {advice}"));
}

fn finding(new: &Object<Csv>, replaced: &str, start: &InstallStart, closed: &ClosedGate, proven: bool) -> Finding {
    let ClosedGate { state, block, .. } = closed;
    let gate = OperatorCondition::API.reference(new.namespace(), replaced);
    let path = match start.condition_index {
        Some(index) if new.status.phase != "InstallReady" => format!("/status/conditions/{index}/phase"),
        _ => "/status/phase".into(),
    };
    let message = format!("`{}` began to replace `{replaced}` through a closed gate", new.name());
    let closed_at = timeline_label(state.time.or(block.since), state.revision, "earlier");
    let started_at = timeline_label(start.time, start.revision, "then");
    let mut finding = RULE
        .finding(because(format!("{message} ({})", block.cause()), &block.message))
        .key(key(start))
        .happened()
        .at(path, "should have stayed Pending")
        .related(&gate, &block.path, "the gate was closed")
        .step(closed_at, format!("the gate closes: {}", block.cause()))
        .faulty_step(started_at, format!("`{}` leaves Pending", new.name()))
        .data(json!({
            "certainty": if proven { "proven" } else { "likely" },
            "closedBy": block.by,
            "installReady": start.time,
            "replaces": replaced,
            "since": block.since,
        }))
        .note(match (proven, start.witnessed) {
            (true, _) => "proven: the gate was closed when the CSV was seen to leave Pending",
            (false, true) => "likely: the two kinds are watched apart, so the order of their writes is inferred",
            (false, false) => "likely: the order rests on timestamps, which the writers supply themselves",
        });
    if start.witnessed && !block.acknowledged {
        finding = finding.note("OLM had not yet copied the condition to status, and does not read it in spec");
    }
    finding
        .help(format!("check that the work which `{replaced}` was protecting survived: OLM does not roll back"))
        .help("run `plimsoll serve` as an admission webhook to hold later upgrades at the gate")
}

/// Timestamps often tie, and the resourceVersion then shows which write came first.
fn timeline_label(time: Option<Time>, revision: Option<u64>, fallback: &str) -> String {
    match (time, revision) {
        (Some(time), Some(revision)) => format!("{time} (rv {revision})"),
        (Some(time), None) => time.to_string(),
        (None, Some(revision)) => format!("rv {revision}"),
        (None, None) => fallback.into(),
    }
}

/// A CSV that is reinstalled while its predecessor still exists leaves Pending again, which is another finding.
fn key(start: &InstallStart) -> String {
    match start.time {
        Some(time) => time.to_string(),
        None => timeline_label(None, start.revision, ""),
    }
}
