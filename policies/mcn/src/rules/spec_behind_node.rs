//! Spec stays different from a settled Node's annotation.

use std::time::Duration;

use openshift::mco;
use plimsoll_sdk::{
    Cause, Context, Finding, Fix, Object, Occasion, Parameter, Result, Rule, Severity, Unknown, spoken,
};
use serde_json::json;

use crate::{
    history::{Field, History},
    kinds::{Mcn, Node},
};

pub const RULE: Rule =
    Rule::new("mcn/spec-behind-node", Severity::Warning, "A MachineConfigNode's spec stays different from its Node")
        .documented(include_str!("spec_behind_node.md"));

pub const GRACE: Parameter =
    Parameter::new("mcn-grace", "How long a MachineConfigNode's spec may differ from its settled Node").or("30s");

type Lookup = Result<Option<Object<Node>>, Unknown>;

pub fn check(mcn: &Object<Mcn>, node: Lookup, history: &mut History, cx: &mut Context) -> Result {
    let earlier = history.behind.take().filter(|_| !cx.follows_gap());
    let Some(spec) = mcn.names(Field::Config).spec else { return Ok(()) };
    let node = node.unwrap_or_else(|unknown| without_node(mcn, spec, &unknown, cx));
    let Some(settled) = node.as_ref().and_then(|node| node.settled_on()).filter(|config| *config != spec) else {
        return Ok(());
    };

    // Spec leads the Node for a moment in every sound update, so only a difference that lasts counts.
    let grace = cx.duration(&GRACE)?;
    let since = earlier.filter(|(_, was, node_was)| was == spec && node_was == settled).map(|(since, ..)| since);
    let since = since.or(cx.time());
    history.behind = since.map(|since| (since, spec.into(), settled.into()));
    let waited = cx.time().zip(since).map_or(Duration::ZERO, |(now, since)| now.since(since));
    if waited < grace && cx.occasion() != Occasion::EndOfInput {
        cx.recheck_after(grace - waited);
        return Ok(());
    }

    let node = match cx.get_fresh::<Node>(None, mcn.name()) {
        Ok(Some(node)) if node.settled_on() == Some(settled) => node,
        // The watch is behind, and will bring the change.
        Ok(_) => return Ok(()),
        Err(unknown) => {
            cx.undecided(&RULE, unknown);
            cx.recheck_after(grace.max(Duration::from_secs(10)));
            return Ok(());
        }
    };
    let status_agrees = mcn.finished_on(Field::Config) == Some(settled);
    // Spec written last is an update about to start, and objects collected minutes apart may disagree.
    let suspicious = if status_agrees { mcn.status_is_newer() != Some(false) } else { node.is_fresh() };
    if waited >= grace || (status_agrees && shows_it_has_lasted(mcn, history, grace, cx)) {
        cx.report(finding(mcn, spec, &node, settled));
    } else if suspicious {
        let reason = format!(
            "spec names `{spec}` and the Node has settled on `{settled}`, but nothing shows that this has lasted {}; \
             follow it with `plimsoll watch`, or pass `--set mcn-grace=0s` if no update is starting",
            spoken(grace)
        );
        cx.undecided(&RULE, reason);
    }
    Ok(())
}

/// With no time to wait: the object itself shows that spec was left behind, and is not an update about to start.
fn shows_it_has_lasted(mcn: &Mcn, history: &History, grace: Duration, cx: &Context) -> bool {
    let quiet = cx.time_reached().zip(mcn.last_phase_write()).is_some_and(|(now, then)| now.since(then) >= grace);
    mcn.has_first_spec() || history.config.lead.is_some() || (quiet && mcn.status_is_newer() == Some(true))
}

/// An input without Nodes is undecided only where status hints at the fault.
fn without_node(mcn: &Mcn, spec: &str, unknown: &Unknown, cx: &mut Context) -> Option<Object<Node>> {
    let hinted =
        mcn.finished_on(Field::Config).is_some_and(|config| config != spec) && mcn.status_is_newer() == Some(true);
    if hinted || !matches!(unknown.cause, Cause::NotCollected | Cause::NotServed) {
        cx.undecided(&RULE, unknown);
    }
    None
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
