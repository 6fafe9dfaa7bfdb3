//! The Helm chart's values, rendered by the real helm.

use plimsoll_testbed::{has_programs, helm, parse_objects, render};

use super::release::{assert_compatible, text};

/// Parts of the rendered objects that no value sets, and that a release may tune.
const NOT_PROMISED: [&str; 8] = [
    "app.kubernetes.io/version",
    ".affinity.",
    ".strategy.",
    "Probe.periodSeconds",
    "Probe.timeoutSeconds",
    "Probe.failureThreshold",
    "].annotations.",
    "].expr ",
];

#[test]
fn released_values_render_to_the_same_effect() {
    if !has_programs(&["helm"]) {
        return;
    }
    assert_compatible("chart", |inputs, facts| {
        facts.add_values("defaults", &parse_objects(&helm(&["show", "values", "."]).unwrap())[0]);
        for file in inputs.list("chart") {
            let objects = render(&["--values", inputs.path(&file).to_str().unwrap()]);
            for object in &objects {
                let name = format!("{} {}", text(&object["kind"]), text(&object["metadata"]["namespace"]));
                facts.add_values(&format!("{file}: {name}"), object);
            }
            for kind in ["ValidatingWebhookConfiguration", "PodDisruptionBudget", "ServiceMonitor", "Issuer"] {
                if !objects.iter().any(|object| object["kind"] == kind) {
                    facts.add(format!("{file}: no {kind}"));
                }
            }
        }
        facts.retain(|fact| !NOT_PROMISED.iter().any(|part| fact.contains(part)));
    });
}
