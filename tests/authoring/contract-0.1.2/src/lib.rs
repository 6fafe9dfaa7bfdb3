//! Imports every function that contract 0.1.2 adds.

wit_bindgen::generate!({ path: "../../../wit", world: "policy" });

use plimsoll::policy::{
    cluster,
    types::{Kind, Reference, Severity},
};

const RULE: &str = "contract/fuse";

fn node() -> Kind {
    Kind { group: String::new(), name: "Node".into() }
}

struct NewImports;

export!(NewImports);

impl Guest for NewImports {
    fn describe(manifest: &Manifest) {
        manifest.identify("new-imports", "0.1.0", "Uses what contract 0.1.2 adds");
        manifest.rule(RULE, Severity::Error, "A fuse has blown", "It is a fixture.").answers("Why is it dark?");
        manifest.parameter("asked", "Turns the policy on", None);
        manifest.only_with("asked");
        manifest.validates("asked");
        if manifest.setting("asked").as_deref() == Some("rudely") {
            manifest.refuse("ask nicely");
        }
        manifest.operator("electrician");
        manifest.spare_system_namespaces();
        manifest.collect_lines("fuse");
        let nodes = manifest.uses(&node(), "nodes", false, &[]);
        nodes.survey();
        nodes.if_allowed();
        nodes.index("/spec/fuse");
        // That would silence the rest, so it is imported and never called.
        if std::hint::black_box(false) {
            manifest.identifies_cluster();
        }
    }

    fn evaluate(_: &Event, outcome: &Outcome) -> Result<(), String> {
        drop(cluster::select_by_field(&node(), None, "/spec/fuse", "blown"));
        let node = Reference { api_version: "v1".into(), kind: "Node".into(), namespace: None, name: "a".into() };
        outcome.identify("name", "house");
        outcome.ask("Is there light?");
        outcome.check("fuses", "Fuses", &[RULE.into()], Severity::Error, Ok("all are whole"));
        for line in cluster::lines() {
            let symptom = outcome.report(RULE, "dark", "it is dark");
            symptom.about(&node);
            symptom.symptom_of(&node, "power");
            symptom.link("it is dark");

            let cause = outcome.report(RULE, "fuse", &line.text);
            cause.about(&node);
            cause.explains(&node, "power");
            cause.link(&line.text);
            cause.fails("fuses");
            cause.quotes(line.id, "here");
        }
        Ok(())
    }
}
