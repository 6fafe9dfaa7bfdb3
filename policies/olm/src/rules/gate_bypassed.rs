//! An upgrade began through a closed gate.

use std::time::Duration;

use openshift::{
    csv::{self, Csv},
    gate::{Closer, Closure, OperatorCondition},
    words::{because, oc},
};
use plimsoll_sdk::{Cause, Context, Finding, Object, Occasion, Parameter, Resource, Result, Rule, Severity, Time};
use serde_json::json;

use crate::passage::{Crossing, GateState, Passage, Verdict};

pub const RULE: Rule =
    Rule::new("olm/gate-bypassed", Severity::Error, "An operator upgrade began through a closed gate")
        .documented(include_str!("gate_bypassed.md"))
        .may_deny();

pub const SKEW: Parameter =
    Parameter::new("clock-skew", "How far an operator's clock may be from OLM's when timestamps are compared").or("0s");

/// How long a late event of the gate is waited for.
const PATIENCE: Duration = Duration::from_secs(5);

pub fn check(new: &Object<Csv>, cx: &mut Context) -> Result {
    if new.is_excerpt() && new.status.phase.is_empty() {
        cx.undecided(&RULE, format!("the excerpt leaves out the phase; run `{} -o yaml`", oc("get", new.reference())));
        return Ok(());
    }
    let Some(replaced) = csv::predecessor(new) else { return Ok(()) };
    let known = cx.recall::<Passage>().filter(|passage| passage.uid == new.metadata.uid);
    let is_gated = cx.get::<Csv>(new.namespace(), replaced)?.is_some();
    if known.is_none() && !is_gated {
        without_predecessor(new, replaced, cx);
        return Ok(());
    }

    let mut passage = known.unwrap_or_default();
    passage.uid.clone_from(&new.metadata.uid);
    let crossed = passage.follow_csv(new, cx.follows_gap());
    // A predecessor that was gone by then had no gate. One that went during a gap may have had.
    if crossed && !is_gated && (passage.crossing.as_ref().is_some_and(|c| c.witnessed) || !passage.was_closed()) {
        return forget(new, cx);
    }
    match cx.get::<OperatorCondition>(new.namespace(), replaced) {
        Ok(gate) => {
            passage.follow_gate(gate.as_deref());
            conclude(new, replaced, &mut passage, cx)?;
        }
        Err(unknown) if passage.crossing.is_some() && unknown.cause != Cause::NotServed => cx.undecided(&RULE, unknown),
        Err(_) => {}
    }
    cx.remember(&passage)
}

pub fn forget(_: &Object<Csv>, cx: &mut Context) -> Result {
    cx.forget();
    Ok(())
}

/// An OperatorCondition goes with its CSV, so a closed one that is still there suggests an incomplete input.
fn without_predecessor(new: &Object<Csv>, replaced: &str, cx: &mut Context) {
    let gate = cx.get::<OperatorCondition>(new.namespace(), replaced).ok().flatten();
    if new.status.is_installing() && gate.is_some_and(|gate| gate.closure().is_some()) {
        let get = oc("get", &Csv::API.reference(new.namespace(), replaced));
        cx.undecided(
            &RULE,
            format!("the gate of `{replaced}` is closed, but that CSV is missing; run `{get} -o yaml`"),
        );
    }
}

fn conclude(new: &Object<Csv>, replaced: &str, passage: &mut Passage, cx: &mut Context) -> Result {
    let Some(crossing) = &passage.crossing else { return Ok(()) };
    let (mut reported, mut lagging) = (crossing.reported, crossing.lagging);
    match passage.verdict(cx.duration(&SKEW)?) {
        Verdict::Closed { .. } if reported => {}
        Verdict::Closed { state, closure, seen_before, is_latest } => {
            // The gate may have opened in time, with the news still on its way.
            let reread = is_latest.then(|| cx.get_fresh::<OperatorCondition>(new.namespace(), replaced));
            let is_behind = matches!(&reread, Some(Ok(gate)) if !passage.is_up_to_date(gate.as_deref()));
            let is_confirmed = !is_behind && matches!(&reread, Some(Ok(Some(gate))) if gate.is_fresh());
            let may_change =
                is_behind || (is_latest && closure.by == Closer::Outdated) || matches!(reread, Some(Err(_)));
            lagging |= is_behind;
            if may_change && !matches!(cx.occasion(), Occasion::Recheck | Occasion::EndOfInput) {
                cx.recheck_after(PATIENCE);
            } else if is_behind {
                cannot_tell(replaced, "the gate changed while it was being read", cx);
            } else {
                let stamped_earlier = state.time.zip(crossing.time).is_some_and(|(closed, crossed)| closed < crossed);
                let ordered = !cx.order_is_guessed() || (is_confirmed && stamped_earlier);
                let proven = crossing.witnessed && seen_before && ordered;
                cx.report(finding(new, replaced, crossing, state, closure, proven));
                reported = true;
            }
        }
        verdict => {
            if std::mem::take(&mut reported) {
                cx.withdraw(&RULE, key(crossing));
            }
            if let Verdict::Unclear(why) = verdict {
                cannot_tell(replaced, why, cx);
            }
        }
    }
    if let Some(crossing) = &mut passage.crossing {
        (crossing.reported, crossing.lagging) = (reported, lagging);
    }
    Ok(())
}

fn cannot_tell(replaced: &str, why: &str, cx: &mut Context) {
    let advice = "only the order of the writes can, which `plimsoll watch --record FILE` keeps";
    cx.undecided(&RULE, format!("cannot tell whether the gate of `{replaced}` was open: {why}; {advice}"));
}

fn finding(
    new: &Object<Csv>,
    replaced: &str,
    crossing: &Crossing,
    state: &GateState,
    closure: &Closure,
    proven: bool,
) -> Finding {
    let gate = OperatorCondition::API.reference(new.namespace(), replaced);
    let path = match crossing.entry {
        Some(index) if new.status.phase != "InstallReady" => format!("/status/conditions/{index}/phase"),
        _ => "/status/phase".into(),
    };
    let message = format!("`{}` began to replace `{replaced}` through a closed gate", new.name());
    let mut finding = RULE
        .finding(because(format!("{message} ({})", closure.cause()), &closure.message))
        .key(key(crossing))
        .happened()
        .at(path, "should have stayed Pending")
        .related(&gate, &closure.path, "the gate was closed")
        .step(
            moment(state.time.or(closure.since), state.revision, "earlier"),
            format!("the gate closes: {}", closure.cause()),
        )
        .faulty_step(moment(crossing.time, crossing.revision, "then"), format!("`{}` leaves Pending", new.name()))
        .data(json!({
            "certainty": if proven { "proven" } else { "likely" },
            "closedBy": closure.by,
            "installReady": crossing.time,
            "replaces": replaced,
            "since": closure.since,
        }))
        .note(match (proven, crossing.witnessed) {
            (true, _) => "proven: the gate was closed when the CSV was seen to leave Pending",
            (false, true) => "likely: the two kinds are watched apart, so the order of their writes is inferred",
            (false, false) => "likely: the order rests on timestamps, which the writers supply themselves",
        });
    if crossing.witnessed && !closure.visible {
        finding = finding.note("OLM had not yet copied the condition to status, and does not read it in spec");
    }
    finding
        .help(format!("check that the work which `{replaced}` was protecting survived: OLM does not roll back"))
        .help("run `plimsoll serve` as an admission webhook to hold later upgrades at the gate")
}

/// Timestamps often tie, and the resourceVersion then shows which write came first.
fn moment(time: Option<Time>, revision: Option<u64>, otherwise: &str) -> String {
    match (time, revision) {
        (Some(time), Some(revision)) => format!("{time} (rv {revision})"),
        (Some(time), None) => time.to_string(),
        (None, Some(revision)) => format!("rv {revision}"),
        (None, None) => otherwise.into(),
    }
}

/// A CSV that is reinstalled while its predecessor lasts comes to the gate again.
fn key(crossing: &Crossing) -> String {
    moment(crossing.time, crossing.revision.filter(|_| crossing.time.is_none()), "")
}
