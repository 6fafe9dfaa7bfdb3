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

pub fn check(mcn: &Object<Mcn>, node: Option<&Object<Node>>, history: &History, changes: &Changes, cx: &mut Context) {
    let is_guess = |early: &&EarlyStatus| early.evidence == Evidence::Signature;
    for early in
        changes.begun.iter().chain(&changes.extended).filter(|early| !is_guess(early) || early.caught_up_at.is_some())
    {
        cx.report(finding(early, mcn));
    }
    // A guess from one copy stands only while neither a later copy nor the Node shows that it was a rollback.
    for early in changes.abandoned.iter().filter(is_guess) {
        cx.withdraw(&RULE, key(early));
    }
    let node_target = node.and_then(|node| node.desired_config());
    if let Some(early) = history.config.early_status.as_ref().filter(is_guess) {
        match node.zip(node_target) {
            Some((_, node_target)) if node_target != early.target => cx.withdraw(&RULE, key(early)),
            Some((node, _)) => {
                cx.report(finding(early, mcn).related(
                    node.reference(),
                    mco::DESIRED_CONFIG,
                    "the Node has the update",
                ));
            }
            None => cx.report(finding(early, mcn)),
        }
    }
    if history.config.unexplained {
        report_fault_or_rollback(mcn, node_target, cx);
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

/// Says that an excerpt leaves out what the rule compares.
pub fn report_incomplete(mcn: &Object<Mcn>, cx: &mut Context) {
    let get = oc("get", mcn.reference());
    cx.undecided(&RULE, format!("the excerpt leaves out the desired config of spec or status; run `{get} -o yaml`"));
}

/// Warns the writer of a status. A denial would not stop the update, and would lose the report of it.
pub fn warn(changes: &Changes, cx: &mut Context) {
    if let Some(early) = changes.begun.first() {
        let warning = RULE.finding(format!("status moves to `{}` before spec does", early.target));
        cx.report(warning.at(early.field.status_path(), "ahead of spec").help("write spec first").data(data(early)));
    }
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
            Evidence::Watched => "proven: every value of spec since the node was last at rest is in the input",
            Evidence::FirstSpec => "proven: the generation is 1, so spec has never had another value",
            Evidence::PartiallyObserved => {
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

/// A node can be sent to one target twice, but only with a write to spec in between.
fn key(early: &EarlyStatus) -> String {
    format!("{}@{}", early.target, early.generation.map_or_else(|| early.began_at.clone(), |number| number.to_string()))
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
