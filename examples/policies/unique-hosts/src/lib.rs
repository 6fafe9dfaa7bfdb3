//! No two Ingresses claim one host.

use plimsoll_sdk::{Api, Context, Object, Policy, Resource, Result, Rule, Severity};
use serde_json::Value;

const TAKEN: Rule = Rule::new("hosts/taken", Severity::Error, "Another Ingress has the same host").may_deny();
const HOST: &str = "/spec/rules/*/host";

#[derive(serde::Deserialize)]
struct Ingress(Value);

impl Resource for Ingress {
    const API: Api = Api::namespaced("networking.k8s.io", "Ingress", "ingresses").fields(&[HOST]);
}

fn check(ingress: &Object<Ingress>, cx: &mut Context) -> Result {
    let rules = ingress.0.pointer("/spec/rules").and_then(Value::as_array).into_iter().flatten();
    for (index, host) in rules.enumerate().filter_map(|(index, rule)| Some((index, rule["host"].as_str()?))) {
        let claims = cx.select_by_field::<Ingress>(None, HOST, host)?;
        if let Some(other) = claims.iter().map(Object::reference).find(|other| *other != ingress.reference()) {
            let finding = TAKEN.finding(format!("{other} has the host `{host}` too")).key(host);
            cx.report(finding.at(format!("/spec/rules/{index}/host"), "taken").deny());
        }
    }
    Ok(())
}

fn policy() -> Policy {
    Policy::new("unique-hosts", "0.1.0", "Hosts are unique").rule(TAKEN).index::<Ingress>(HOST).validate(check)
}

plimsoll_sdk::export!(policy);
