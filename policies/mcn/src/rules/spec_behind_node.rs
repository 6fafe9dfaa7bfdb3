//! Spec stays different from a settled Node's annotation.

use std::time::Duration;

use openshift::{mco, undecided};
use plimsoll_sdk::{
    Cause, Context, Finding, Fix, Object, Occasion, Parameter, Result, Rule, Severity, Unknown, spoken,
};
use serde_json::json;

use crate::{
    history::History,
    kinds::{Field, Mcn, Node},
};

pub const RULE: Rule =
    Rule::new("mcn/spec-behind-node", Severity::Warning, "A MachineConfigNode's spec stays different from its Node")
        .documented(include_str!("spec_behind_node.md"));

pub const GRACE: Parameter =
    Parameter::new("mcn-grace", "How long a MachineConfigNode's spec may differ from its settled Node")
        .or("30s")
        .duration();

/// The shortest wait before a failed uncached read is tried again.
const MIN_RETRY_DELAY: Duration = Duration::from_secs(10);

type NodeLookup = Result<Option<Object<Node>>, Unknown>;

pub fn check(mcn: &Object<Mcn>, node: NodeLookup, history: &mut History, cx: &mut Context) -> Result {
    let earlier_mismatch = history.mismatch.take();
    let Some(spec) = mcn.names(Field::Config).spec else { return Ok(()) };
    let node = match node {
        Ok(Some(node)) => node,
        Ok(None) => return Ok(()),
        Err(unknown) => {
            report_unknown_node(mcn, spec, &unknown, cx);
            return Ok(());
        }
    };
    if node.is_excerpt() && node.desired_config().is_none() && status_hints_at_fault(mcn, spec) {
        undecided::missing(&RULE, &node, "the Node's annotations", cx);
    }
    let Some(settled) = node.settled_on() else { return Ok(()) };
    if settled == spec {
        return Ok(());
    }

    // Spec leads the Node for a moment in every sound update, so only a difference that lasts counts.
    let grace = cx.duration(&GRACE)?;
    let since = match earlier_mismatch {
        Some((since, old_spec, old_settled)) if old_spec == spec && old_settled == settled && !cx.follows_gap() => {
            Some(since)
        }
        _ => cx.time(),
    };
    history.mismatch = since.map(|since| (since, spec.into(), settled.into()));
    let waited = cx.time().zip(since).map_or(Duration::ZERO, |(now, since)| now.since(since));
    if waited < grace && cx.occasion() != Occasion::EndOfInput {
        cx.recheck_after(grace - waited);
        return Ok(());
    }

    let node = match cx.get_fresh::<Node>(None, mcn.name()) {
        Ok(Some(node)) if node.settled_on() == Some(settled) => node,
        // The watch of Nodes is behind, and will bring the change.
        Ok(_) => return Ok(()),
        Err(unknown) => {
            cx.undecided(&RULE, undecided::lookup_reason(&unknown, "nodes"));
            cx.recheck_after(grace.max(MIN_RETRY_DELAY));
            return Ok(());
        }
    };
    let status_agrees = mcn.finished_on(Field::Config) == Some(settled);
    // Spec written last is an update about to start, and objects collected minutes apart may disagree.
    let is_suspicious = if status_agrees { mcn.status_is_newer() != Some(false) } else { node.is_fresh() };
    if waited >= grace || (status_agrees && shows_lasting_mismatch(mcn, history, grace, cx)) {
        cx.report(finding(mcn, spec, &node, settled));
    } else if is_suspicious {
        let reason = format!(
            "spec names `{spec}` and the Node has settled on `{settled}`, but nothing shows that this has lasted {}; \
             follow it with `plimsoll watch` or, if no update is starting, run `plimsoll check --set mcn-grace=0s`",
            spoken(grace)
        );
        cx.undecided(&RULE, reason);
    }
    Ok(())
}

/// For an input that leaves no time to wait: whether the object itself shows that spec was left behind, rather than
/// that an update is about to start.
fn shows_lasting_mismatch(mcn: &Mcn, history: &History, grace: Duration, cx: &Context) -> bool {
    let is_quiet =
        cx.time_reached().zip(mcn.last_phase_write()).is_some_and(|(now, written)| now.since(written) >= grace);
    mcn.has_first_spec() || history.config.early_status.is_some() || (is_quiet && mcn.status_is_newer() == Some(true))
}

/// An input without Nodes is undecided only where status hints at the fault. A read that failed always is.
fn report_unknown_node(mcn: &Mcn, spec: &str, unknown: &Unknown, cx: &mut Context) {
    if status_hints_at_fault(mcn, spec) || !matches!(unknown.cause, Cause::NotCollected | Cause::NotServed) {
        cx.undecided(&RULE, undecided::lookup_reason(unknown, "nodes"));
    }
}

/// Status has finished on another config than spec's, and was written last.
fn status_hints_at_fault(mcn: &Mcn, spec: &str) -> bool {
    mcn.finished_on(Field::Config).is_some_and(|config| config != spec) && mcn.status_is_newer() == Some(true)
}

fn finding(mcn: &Object<Mcn>, spec: &str, node: &Object<Node>, settled: &str) -> Finding {
    let path = Field::Config.spec_path();
    let patch = json!([{"op": "test", "path": path, "value": spec}, {"op": "replace", "path": path, "value": settled}]);
    RULE.finding(format!("spec still names `{spec}`, although the Node has settled on `{settled}`"))
        .at(path, "not what the Node was told to run")
        .related(node.reference(), mco::DESIRED_CONFIG, "the daemon acts on this")
        .data(json!({"node": settled, "spec": spec}))
        .note("the node itself is up to date; only what the MachineConfigNode reports is wrong")
        .help("set spec to the Node's config with `plimsoll fix`, or keep it there with `plimsoll watch --repair`")
        .fix(Fix::new(format!("set spec to `{settled}`, as on the Node")).patch(mcn.reference(), patch))
}
