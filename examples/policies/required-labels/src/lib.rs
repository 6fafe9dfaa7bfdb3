//! Objects of any kind have certain labels.

use plimsoll_sdk::{Api, Context, Object, Parameter, Policy, Resource, Result, Rule, Severity, meta::Metadata};

const MISSING: Rule = Rule::new("labels/missing", Severity::Error, "A required label is missing").may_deny();
const LABELS: Parameter = Parameter::new("labels", "The labels that must be set").structured::<Vec<String>>();

#[derive(serde::Deserialize)]
struct Anything {
    metadata: Metadata,
}

impl Resource for Anything {
    const API: Api = Api::any().fields(&["/metadata/labels"]);
}

fn check(object: &Object<Anything>, cx: &mut Context) -> Result {
    for label in cx.structured::<Vec<String>>(&LABELS)? {
        if object.metadata.label(&label).is_none() {
            let finding = MISSING.finding(format!("the label `{label}` is missing"));
            cx.report(finding.key(label).at("/metadata/labels", "not here").deny());
        }
    }
    Ok(())
}

fn policy() -> Policy {
    Policy::new("required-labels", "0.1.0", "Objects have certain labels")
        .rule(MISSING)
        .only_with(LABELS)
        .validate(check)
}

plimsoll_sdk::export!(policy);
