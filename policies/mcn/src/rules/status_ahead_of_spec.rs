//! Status names a target that spec never held.

use openshift::{mco, words::oc};
use plimsoll_sdk::{Context, Finding, Object, Rule, Severity};
use serde_json::json;

use crate::{
    early_status::{Changes, EarlyStatus, Evidence},
    history::History,
    kinds::{Field, Mcn, Names, Node},
};

pub const RULE: Rule = Rule::new(
    "mcn/status-ahead-of-spec",
    Severity::Error,
    "A MachineConfigNode's status names a target before its spec",
)
.documented(include_str!("status_ahead_of_spec.md"));

pub fn check(
    mcn: &Object<Mcn>,
    node: Option<&Object<Node>>,
    history: &mut History,
    changes: &Changes,
    cx: &mut Context,
) {
    let node_target = node.and_then(|node| node.desired_config());
    for early in changes.begun.iter().chain(&changes.extended) {
        // Spec following status to the target bears a suspicion out, unless the Node shows that it was a rollback.
        let is_borne_out = early.caught_up_at.is_some() && !is_contradicted(early, node_target);
        if !is_suspicion(early) || is_borne_out {
            cx.report(finding(early, mcn));
        }
    }
    for early in changes.abandoned.iter().filter(|early| early.evidence == Evidence::Signature) {
        cx.withdraw(&RULE, key(early));
    }
    let fields = [Some(&mut history.config), history.image.as_mut()];
    for early in fields.into_iter().flatten().filter_map(|field| field.early_status.as_mut()) {
        match early.evidence {
            Evidence::Signature => check_signature(early, mcn, node, cx),
            Evidence::StartedMidUpdate => check_mid_update(early, mcn, node_target, cx),
            Evidence::Watched | Evidence::PartiallyObserved | Evidence::FirstSpec => {}
        }
    }
    if history.config.unexplained {
        report_fault_or_rollback(mcn, node_target, cx);
    }
}

/// Sound code can leave the same evidence, so the fault needs the Node or a later write to bear it out.
fn is_suspicion(early: &EarlyStatus) -> bool {
    matches!(early.evidence, Evidence::Signature | Evidence::StartedMidUpdate)
}

/// With the fault, status copies a target that the Node already has.
fn is_contradicted(early: &EarlyStatus, node_target: Option<&str>) -> bool {
    early.field == Field::Config && node_target.is_some_and(|target| target != early.target)
}

/// A finding from one copy stands only while the Node does not show that it was a rollback.
fn check_signature(early: &EarlyStatus, mcn: &Object<Mcn>, node: Option<&Object<Node>>, cx: &mut Context) {
    match node.filter(|node| node.desired_config().is_some()) {
        Some(node) if is_contradicted(early, node.desired_config()) => cx.withdraw(&RULE, key(early)),
        Some(node) => {
            cx.report(finding(early, mcn).related(node.reference(), mco::DESIRED_CONFIG, "the Node has the update"));
        }
        None => cx.report(finding(early, mcn)),
    }
}

/// A flap back to an earlier target differs from the fault only in that the Node has moved on from that target.
fn check_mid_update(early: &mut EarlyStatus, mcn: &Object<Mcn>, node_target: Option<&str>, cx: &mut Context) {
    if early.field == Field::Config && node_target == Some(&early.target) {
        early.evidence = Evidence::PartiallyObserved;
        cx.report(finding(early, mcn));
    } else if !is_contradicted(early, node_target) {
        let reason = format!(
            "status moved to `{}` in an update that began before the input did, so spec may have named it earlier; \
             follow the next update from its start with `plimsoll watch`",
            early.target
        );
        cx.undecided(&RULE, reason);
    }
}

/// The fault and a rollback leave the same three names. Without the history, only the Node can rule the fault out.
fn report_fault_or_rollback(mcn: &Object<Mcn>, node_target: Option<&str>, cx: &mut Context) {
    let Names { spec: Some(spec), desired: Some(desired), current } = mcn.names(Field::Config) else { return };
    if current == Some(spec) && mcn.status_is_newer() != Some(false) && node_target != Some(spec) {
        let watch = oc("get", mcn.reference());
        cx.undecided(
            &RULE,
            format!(
                "status names `{desired}` and spec `{spec}`: either status ran ahead or the update is being rolled \
                 back, and the writes that would tell are missing; follow them with `{watch} -w -o json`"
            ),
        );
    }
}

/// Warns the writer of a status. A denial would not stop the update, and would lose the report of it.
pub fn warn(mcn: &Object<Mcn>, changes: &Changes, cx: &mut Context) {
    let Some(early) = changes.begun.first() else { return };
    if is_suspicion(early) {
        let node = cx.get::<Node>(None, mcn.name()).ok().flatten();
        if node.is_none_or(|node| node.desired_config() != Some(&early.target)) {
            return;
        }
    }
    let warning = RULE.finding(format!("status moves to `{}` before spec does", early.target));
    cx.report(warning.at(early.field.status_path(), "ahead of spec").help("write spec first").data(data(early)));
}

fn finding(early: &EarlyStatus, mcn: &Object<Mcn>) -> Finding {
    let target = &early.target;
    let spec = early.spec.as_ref().map_or("no image".into(), |spec| format!("`{spec}`"));
    let mut finding = RULE
        .finding(format!("status moved to `{target}` while spec still named {spec}"))
        .key(key(early))
        .happened()
        .at(early.field.status_path(), "written before spec named it")
        .data(data(early))
        .note(match early.evidence {
            Evidence::Watched => "proven: every value of spec since the node was last idle is in the input",
            Evidence::FirstSpec => "proven: the generation is 1, so spec has never had another value",
            Evidence::PartiallyObserved | Evidence::StartedMidUpdate => {
                "likely: the input cannot show that spec did not hold this target a label earlier"
            }
            Evidence::Signature => "likely: a rollback that lands just before the daemon's first write looks the same",
        })
        .help(
            "the node updates correctly, but whatever reads spec sees the update late; OpenShift 4.21 and late 4.19 \
             and 4.20 releases write spec first (OCPBUGS-52302)",
        );
    if early.spec.is_some() {
        let label = if early.caught_up_at.is_some() { "followed only afterwards" } else { "should have moved first" };
        finding = finding.related(mcn.reference(), early.field.spec_path(), label);
    }

    finding = finding.step(early.previous_copy_at.as_deref().unwrap_or("earlier"), format!("spec names {spec}"));
    finding = finding.faulty_step(&early.began_at, format!("status moves to `{target}`"));
    if let Some(label) = &early.prepared_at {
        finding = finding.step(label, "UpdatePrepared turns True");
    }
    match &early.caught_up_at {
        Some(label) => finding.step(label, format!("spec follows to `{target}`")),
        None => finding,
    }
}

/// A node can be sent to one target again and again. The generation tells the faults apart unless spec is never
/// written, as when the target fails validation each time.
fn key(early: &EarlyStatus) -> String {
    match (early.generation, early.repeats) {
        (None, _) => format!("{}@{}", early.target, early.began_at),
        (Some(generation), 0) => format!("{}@{generation}", early.target),
        (Some(generation), repeats) => format!("{}@{generation}+{repeats}", early.target),
    }
}

fn data(early: &EarlyStatus) -> serde_json::Value {
    let proven = matches!(early.evidence, Evidence::Watched | Evidence::FirstSpec);
    json!({
        "certainty": if proven { "proven" } else { "likely" },
        "field": if early.field == Field::Config { "configVersion" } else { "configImage" },
        "generation": early.generation,
        "spec": early.spec,
        "status": early.target,
    })
}
