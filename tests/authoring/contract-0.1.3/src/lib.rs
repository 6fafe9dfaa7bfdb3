//! Imports every function that contract 0.1.3 adds.

wit_bindgen::generate!({ path: "../../../wit", world: "policy" });

use plimsoll::policy::{
    cluster,
    compact::{self, Declaration, DeclaredRule, Detail, Statement},
    types::{Kind, Severity},
};

const RULE: &str = "contract/fuse";

fn kind(group: &str, name: &str) -> Kind {
    Kind { group: group.into(), name: name.into() }
}

struct NewImports;

export!(NewImports);

impl Guest for NewImports {
    fn describe(manifest: &Manifest) {
        manifest.identify("new-imports", "0.1.0", "Uses what contract 0.1.3 adds");
        compact::declare(&Declaration::Rule(DeclaredRule {
            name: RULE.into(),
            severity: Severity::Error,
            summary: "A fuse has blown".into(),
            documentation: "It is a fixture.".into(),
            off_by_default: false,
            may_deny: false,
            answers: None,
        }));
        manifest.parameter("asked", "What to say", None);
        manifest.validates("asked");
        match manifest.setting("asked").as_deref() {
            Some("rudely") => manifest.refuse_at("ask nicely", "", 0, 0),
            Some(word) => manifest.keep(word.to_uppercase().as_bytes()),
            None => {}
        }
        manifest.fail_closed();
        manifest.stateless_survey();
        let nodes = manifest.uses(&kind("", "Node"), "", false, &[]);
        nodes.judge();
        nodes.index("/spec/fuse");
        let others = manifest.uses(&kind("*", "*"), "*", true, &[]);
        others.judge();
        others.only_kinds(&["*.apps".into()]);
    }

    fn evaluate(event: &Event, _: &Outcome) -> Result<(), String> {
        let name = compact::read_event().subject.ok_or("there is no subject")?.name;
        let since = cluster::unchanged_since(&kind("", "Node"), None, &name, "/spec/fuse");
        let kept = String::from_utf8(event.kept(0).unwrap_or_default()).unwrap_or_default();
        let request = event.request().map(|request| request.json());
        let message = format!("{name}: {kept}, {since:?}, {request:?}, {}", event.stored_object().is_some());
        compact::say(&Statement::Report((RULE.into(), String::new(), message, vec![Detail::Help("mend it".into())])));
        Ok(())
    }
}
