//! Status names a target that spec never held.

use openshift::{mco, words::oc};
use plimsoll_sdk::{Context, Finding, Object, Rule, Severity};
use serde_json::json;

use crate::{
    history::{Evidence, Field, History, Lead, News},
    kinds::{Mcn, Names, Node},
};

pub const RULE: Rule = Rule::new(
    "mcn/status-ahead-of-spec",
    Severity::Error,
    "A MachineConfigNode's status names a target before its spec",
)
.documented(include_str!("status_ahead_of_spec.md"));

pub fn check(mcn: &Object<Mcn>, node: Option<&Object<Node>>, history: &History, news: &News, cx: &mut Context) {
    let is_guess = |lead: &&Lead| lead.evidence == Evidence::Signature;
    for lead in news.begun.iter().chain(&news.extended).filter(|lead| !is_guess(lead) || lead.caught_up.is_some()) {
        cx.report(finding(lead, mcn));
    }
    // A guess from one copy stands only while neither a later copy nor the Node shows that it was a rollback.
    for lead in news.abandoned.iter().filter(is_guess) {
        cx.withdraw(&RULE, key(lead));
    }
    let wanted = node.and_then(|node| node.desired_config());
    if let Some(lead) = history.config.lead.as_ref().filter(is_guess) {
        match node.zip(wanted) {
            Some((_, wanted)) if wanted != lead.target => cx.withdraw(&RULE, key(lead)),
            Some((node, _)) => {
                cx.report(finding(lead, mcn).related(node.reference(), mco::DESIRED_CONFIG, "the Node has the update"));
            }
            None => cx.report(finding(lead, mcn)),
        }
    }
    if history.config.unexplained {
        fault_or_rollback(mcn, wanted, cx);
    }
}

/// The fault and a rollback leave the same three names. Without the history, only the Node can rule the fault out.
fn fault_or_rollback(mcn: &Object<Mcn>, wanted: Option<&str>, cx: &mut Context) {
    let Names { spec: Some(spec), desired: Some(desired), current } = mcn.names(Field::Config) else { return };
    if current == Some(spec) && mcn.status_is_newer() != Some(false) && wanted != Some(spec) {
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
pub fn cannot_read(mcn: &Object<Mcn>, cx: &mut Context) {
    let get = oc("get", mcn.reference());
    cx.undecided(&RULE, format!("the excerpt leaves out the desired config of spec or status; run `{get} -o yaml`"));
}

/// Warns the writer of a status. A denial would not stop the update, and would lose the report of it.
pub fn warn(news: &News, cx: &mut Context) {
    if let Some(lead) = news.begun.first() {
        let warning = RULE.finding(format!("status moves to `{}` before spec does", lead.target));
        cx.report(warning.at(lead.field.status_path(), "ahead of spec").help("write spec first").data(data(lead)));
    }
}

fn finding(lead: &Lead, mcn: &Object<Mcn>) -> Finding {
    let (target, spec) = (&lead.target, lead.spec.as_ref().map_or("no image".into(), |spec| format!("`{spec}`")));
    let mut finding = RULE
        .finding(format!("status moved to `{target}` while spec still named {spec}"))
        .key(key(lead))
        .happened()
        .at(lead.field.status_path(), "written before spec named it")
        .data(data(lead))
        .note(match lead.evidence {
            Evidence::Watched => "proven: every value of spec since the node was last at rest is in the input",
            Evidence::FirstSpec => "proven: the generation is 1, so spec has never had another value",
            Evidence::Glimpsed => "likely: the input cannot show that spec did not hold this target a moment earlier",
            Evidence::Signature => "likely: a rollback that lands just before the daemon's first write looks the same",
        })
        .help(
            "the node updates correctly, but whatever reads spec sees the update late; OpenShift 4.21 and late 4.19 \
             and 4.20 releases write spec first (OCPBUGS-52302)",
        );
    if lead.spec.is_some() {
        let label = if lead.caught_up.is_some() { "followed only afterwards" } else { "should have moved first" };
        finding = finding.related(mcn.reference(), lead.field.spec_path(), label);
    }

    finding = finding.step(lead.before.as_deref().unwrap_or("earlier"), format!("spec names {spec}"));
    finding = finding.faulty_step(&lead.began, format!("status moves to `{target}`"));
    if let Some(moment) = &lead.prepared {
        finding = finding.step(moment, "UpdatePrepared turns True");
    }
    match &lead.caught_up {
        Some(moment) => finding.step(moment, format!("spec follows to `{target}`")),
        None => finding,
    }
}

/// A node can be sent to one target twice, but only with a write to spec in between.
fn key(lead: &Lead) -> String {
    format!("{}@{}", lead.target, lead.generation.map_or_else(|| lead.began.clone(), |number| number.to_string()))
}

fn data(lead: &Lead) -> serde_json::Value {
    let proven = matches!(lead.evidence, Evidence::Watched | Evidence::FirstSpec);
    json!({
        "certainty": if proven { "proven" } else { "likely" },
        "field": if lead.field == Field::Config { "configVersion" } else { "configImage" },
        "generation": lead.generation,
        "spec": lead.spec,
        "status": lead.target,
    })
}
