//! Imports every function that contract 0.1.1 adds, and reports what the host answered.

wit_bindgen::generate!({ path: "../../../wit", world: "policy" });

use plimsoll::policy::{
    cluster::{self, Freshness},
    types::{Kind, Severity},
};

const RULE: &str = "contract/change";

struct NewImports;

export!(NewImports);

fn core(name: &str) -> Kind {
    Kind { group: String::new(), name: name.into() }
}

impl Guest for NewImports {
    fn describe(manifest: &Manifest) {
        manifest.identify("new-imports", "0.1.0", "Uses what contract 0.1.1 adds");
        manifest.rule(RULE, Severity::Note, "A Node is proposed", "It is a fixture.");
        manifest.uses(&core("Node"), "nodes", false, &[]).survey_proposals();
        manifest.uses(&core("ConfigMap"), "configmaps", true, &[]).read_fresh_named("gate");
    }

    fn evaluate(_: &Event, outcome: &Outcome) -> Result<(), String> {
        let has_gate = matches!(cluster::get(&core("ConfigMap"), Some("shop"), "gate", Freshness::Fresh), Ok(Some(_)));
        let is_complete = cluster::is_complete(&core("Node"));
        for change in cluster::changes(&core("Node")) {
            let Some(proposed) = change.proposed else { continue };
            let finding = outcome.report(RULE, "", "proposed");
            finding.about(&proposed.contents().reference);
            let is_stored = change.stored.is_some();
            finding.data(&format!(r#"{{"stored":{is_stored},"complete":{is_complete},"gate":{has_gate}}}"#));
        }
        Ok(())
    }
}
