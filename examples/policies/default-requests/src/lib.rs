//! Containers that request no resources get a default. With `mutate: true` the gate applies it, and `fix` does in files.

use std::collections::BTreeMap;

use plimsoll_sdk::{Context, Fix, Parameter, PodTemplate, Policy, Result, Rule, Severity};
use serde_json::json;

const UNSET: Rule = Rule::new("requests/unset", Severity::Warning, "A container requests no resources");
const REQUESTS: Parameter = Parameter::new("requests", "What such a container is given")
    .structured::<BTreeMap<String, String>>()
    .or(r#"{"cpu":"100m","memory":"128Mi"}"#);

fn check(pod: &PodTemplate, cx: &mut Context) -> Result {
    let resources = json!({"requests": cx.structured::<BTreeMap<String, String>>(&REQUESTS)?});
    // An ephemeral container may have no resources, and limits stand for requests.
    for (path, container) in pod.containers().filter(|(path, _)| !path.contains("/ephemeralContainers/")) {
        if container["resources"].as_object().is_none_or(|given| given.is_empty()) {
            let name = container["name"].as_str().unwrap_or_default();
            let patch = json!([{"op": "add", "path": format!("{path}/resources"), "value": resources}]);
            let fix = Fix::new(format!("give `{name}` the default requests")).patch(&pod.owner, patch);
            let finding = UNSET.finding(format!("`{name}` requests no resources")).key(name).at(path, "here");
            cx.report(if pod.can_change { finding.fix(fix) } else { finding });
        }
    }
    Ok(())
}

fn policy() -> Policy {
    Policy::new("default-requests", "0.1.0", "Sets default requests")
        .rule(UNSET)
        .parameter(REQUESTS)
        .validate_pods(check)
}

plimsoll_sdk::export!(policy);
