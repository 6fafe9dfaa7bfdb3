//! Imports every function of contract 0.1.0, and reports what the host answered.

wit_bindgen::generate!({ path: "../../../wit", world: "policy" });

use plimsoll::policy::{
    cluster::{self, Freshness},
    events::Occasion,
    types::{Kind, Operation, Severity, Table},
};

const RULE: &str = "contract/echo";
const SPARE: &str = "contract/spare";

struct EveryImport;

export!(EveryImport);

fn core(name: &str) -> Kind {
    Kind { group: String::new(), name: name.into() }
}

impl Guest for EveryImport {
    fn describe(manifest: &Manifest) {
        manifest.identify("every-import", "0.1.0", "Uses all of contract 0.1.0");
        manifest.rule(RULE, Severity::Note, "Says what it was told", "It is a fixture.").may_deny();
        manifest.rule(SPARE, Severity::Note, "Is never found", "").off_by_default();
        manifest.parameter("greeting", "Starts each message", Some("hello"));
        manifest.coalesce(0);

        let maps = manifest.uses(&core("ConfigMap"), "configmaps", true, &["v1".into()]);
        maps.field("/data");
        maps.in_namespace("shop");
        maps.labelled("!ignored");
        maps.judge().is_not("/data/state", &["ignored".into()]);
        let closing = maps.admit("", &[Operation::Update]);
        closing.was("/data/state", &["open".into()]);
        closing.is("/data/state", &["shut".into()]);
        closing.changed("/data");
        maps.follow_log("map changed", None);
        maps.follow_audit(&["delete".into()]);

        let nodes = manifest.uses(&core("Node"), "nodes", false, &[]);
        nodes.read();
        nodes.read_fresh();
        manifest.uses(&core("Namespace"), "namespaces", false, &[]).survey();
    }

    fn evaluate(event: &Event, outcome: &Outcome) -> Result<(), String> {
        let Some(subject) = event.subject() else { return Ok(()) };
        let table = Table { title: "t".into(), columns: vec!["c".into()], rows: vec![vec!["r".into()]], marked: vec![0] };
        if event.occasion() == Occasion::Normalize {
            outcome.normal_form("{}", &[table]);
            return Ok(());
        }
        let nodes = match cluster::select(&core("Node"), None, "", Freshness::Cached) {
            Ok(nodes) => nodes.len(),
            Err(unknown) => return Ok(outcome.undecided(Some(RULE), &unknown.message)),
        };
        let ready = cluster::select_by_condition(&core("Node"), None, &[("Ready".into(), "True".into())]);
        assert!(ready.is_ok_and(|ready| ready.len() <= nodes));
        let json = event.object().map(|object| object.contents().json).or(event.entry()).unwrap_or_default();
        outcome.log(&json);
        if json.contains("quiet") {
            return Ok(());
        }

        let calls = event.memory().map_or(0, |memory| memory.len()) + 1;
        outcome.remember(&vec![0; calls]);
        outcome.recheck_after(60_000);
        outcome.withdraw(RULE, "past");

        let greeting = event.parameter("greeting").unwrap_or_default();
        let finding = outcome.report(RULE, "", &format!("{greeting} {}", subject.name));
        let facts = [
            ("calls", calls as i64),
            ("nodes", nodes as i64),
            ("named", matches!(cluster::get(&core("Node"), None, "a", Freshness::Fresh), Ok(Some(_))).into()),
            ("old", event.old_object().is_some().into()),
            ("time", event.time().unwrap_or(-1)),
            ("reached", event.time_reached().unwrap_or(-1)),
            ("creation", event.is_creation().into()),
            ("gap", event.follows_gap().into()),
            ("guessed", event.order_is_guessed().into()),
            ("covered", event.is_covered(RULE).into()),
        ];
        finding.data(&format!("{{{}}}", facts.map(|(name, value)| format!("\"{name}\":{value}")).join(",")));
        finding.severity(Severity::Warning);
        finding.about(&subject);
        finding.at("/data/state", "here");
        finding.related(&subject, "/data", "there");
        finding.help("be quiet");
        finding.table(&table);
        finding.step("now", "it spoke", true);
        finding.extent(1);
        finding.fix("hush it").patch(&subject, r#"[{"op":"add","path":"/data/state","value":"quiet"}]"#);
        if event.entry().is_some() {
            finding.happened();
        }
        if let Some(request) = event.request() {
            let is_update = request.operation() == Operation::Update && request.subresource().is_empty();
            finding.note(&format!("{} of {}", request.user(), request.groups().join(",")));
            if is_update && !request.is_dry_run() {
                finding.deny();
            }
        }
        Ok(())
    }
}
