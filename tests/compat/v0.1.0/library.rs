//! The public items of the `plimsoll` crate in 0.1.0. Most of this is checked by compiling it.
//!
//! A feature that implies another is named beside it in each `cfg`, so that dropping the implication fails to compile.

use std::{
    error::Error,
    fmt::{Debug, Display},
    hash::Hash,
    panic::{RefUnwindSafe, UnwindSafe},
    path::Path,
    time::SystemTime,
};

use plimsoll::{
    Checker, Config, Event, Finding, Fix, Object, ObjectError, Patch, Policy, Problem, Reference, Report, Sandbox,
    Severity, Source, Summary, Undecided, Waived,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

#[cfg(feature = "default")]
const _: () = assert!(cfg!(feature = "cli") && cfg!(feature = "live") && cfg!(feature = "server"));

implements!(Debug + Send + Sync + Unpin + 'static => Checker);
implements!(Clone + Debug + Send + Sync + Unpin + 'static =>
    Config, Event, Finding, Fix, Object, Patch, Policy, Problem, Reference, Report, Sandbox, Severity, Source, Summary,
    Undecided, Waived);
implements!(UnwindSafe + RefUnwindSafe => Config, ObjectError, Problem, Reference, Severity, Source, Summary, Undecided);
implements!(Error + Send + Sync + Unpin + 'static => ObjectError, Problem);
implements!(Default => Config, Report, Source, Summary);
implements!(Display => Reference, Severity, Source);
implements!(PartialEq => Config, Finding, Fix, Patch, Waived);
implements!(Eq => Problem, Source);
implements!(Ord => Reference, Severity, Undecided);
implements!(Hash => Reference, Severity);
implements!(Copy => Severity);
implements!(Serialize => Finding, Fix, Patch, Problem, Reference, Report, Severity, Source, Summary, Undecided, Waived);
implements!(DeserializeOwned => Config, Reference, Severity);

fields!(Finding {
    policy: String,
    rule: String,
    key: String,
    severity: Severity,
    message: String,
    object: Reference,
    path: Option<String>,
    source: Option<Source>,
    data: Value,
    fix: Option<Fix>,
    notes: Vec<String>,
    help: Vec<String>,
});
fields!(Fix { description: String, patches: Vec<Patch> });
fields!(Patch { object: Reference, patch: Value });
fields!(Problem { source: Option<Source>, message: String, help: Option<String> });
fields!(Reference { api_version: String, kind: String, namespace: Option<String>, name: String });
fields!(Report {
    findings: Vec<Finding>,
    undecided: Vec<Undecided>,
    errors: Vec<Problem>,
    waived: Vec<Waived>,
    notices: Vec<Problem>,
    summary: Summary,
});
fields!(Source { file: String, line: Option<usize>, column: Option<usize> });
fields!(Summary { read: usize, checked: usize, skipped: usize });
fields!(Undecided { policy: String, rule: Option<String>, object: Option<Reference>, reason: String });
fields!(Waived { finding: Finding, reason: String, expires: Option<String> });

exhaustive!(Severity { Note = 0, Warning = 1, Error = 2 });

const _: fn(String) -> ObjectError = ObjectError::Malformed;
const _: fn(&'static str) -> ObjectError = ObjectError::Missing;

const _: fn(&mut Checker, Event) = Checker::observe;
const _: fn(&mut Checker) -> Report = Checker::report;
const _: fn(Checker) -> Report = Checker::finish;
const _: fn(&str, &str) -> Result<Config, Problem> = Config::from_yaml;
const _: [fn(Object) -> Event; 4] = [Event::snapshot, Event::added, Event::modified, Event::deleted];
const _: fn(&str, &str) -> Event = Event::listed;
const _: fn(SystemTime) -> Event = Event::time;
const _: fn(&str) -> Result<Object, ObjectError> = Object::from_json;
const _: fn(&Object) -> Reference = Object::reference;
const _: [fn(&Policy) -> &str; 2] = [Policy::name, Policy::version];
const _: fn(&Report) -> bool = Report::is_clean;
const _: fn() -> Result<Sandbox, Problem> = Sandbox::new;
const _: fn(&Sandbox) -> Result<Vec<Policy>, Problem> = Sandbox::bundled;
const _: fn(&Sandbox, &str, Vec<u8>) -> Result<Policy, Problem> = Sandbox::load_bytes;

// A generic function is called from one with its released bounds, which fails to compile if they become narrower.

fn _checker_new(policies: impl IntoIterator<Item = Policy>, config: Config) -> Checker {
    Checker::new(policies, config)
}

fn _config_set(config: Config, name: impl Into<String>, value: impl Into<String>) -> Config {
    config.set(name, value)
}

fn _sandbox_load(sandbox: &Sandbox, path: impl AsRef<Path>) -> Result<Policy, Problem> {
    sandbox.load(path)
}

#[cfg(any(feature = "server", feature = "cli"))]
mod server {
    use plimsoll::{Checker, Gate, Problem};

    implements!(Clone + std::fmt::Debug + Send + Sync + Unpin + 'static => Gate);

    const _: fn(&Checker) -> Result<Gate, Problem> = Gate::new;
    const _: fn(&Gate) -> axum::Router = Gate::router;
}

#[cfg(any(feature = "live", feature = "cli"))]
fn _check_cluster(checker: Checker) -> impl Future<Output = Result<Report, Problem>> + 'static {
    plimsoll::check_cluster(checker)
}

#[cfg(feature = "cli")]
const _: fn() -> std::process::ExitCode = plimsoll::cli::main;

#[test]
fn a_program_written_for_the_release_gets_its_verdict() {
    let component = include_bytes!("inputs/components/puppet.wasm");
    let policy = Sandbox::new().unwrap().load_bytes("frozen", component.to_vec()).unwrap();
    assert_eq!([policy.name(), policy.version()], ["puppet", "0.0.0-take0000"]);
    let object = |name: &str, act: &str| {
        let metadata = serde_json::json!({"name": name, "namespace": "stage", "resourceVersion": "1"});
        let object = serde_json::json!({
            "apiVersion": "test.example/v1", "kind": "Puppet", "metadata": metadata, "spec": {"act": act},
        });
        Object::from_json(&object.to_string()).unwrap()
    };

    let mut checker = Checker::new([policy], Config::default().set("word", "ahoy"));
    checker.observe(Event::snapshot(object("a", "rest")));
    assert!(checker.report().is_clean());
    checker.observe(Event::modified(object("a", "say")));
    checker.observe(Event::added(object("b", "look")));
    assert_eq!(checker.report().undecided.len(), 1);
    checker.observe(Event::listed("test.example/v1", "Prop"));

    let report = checker.finish();
    let describe = |finding: &Finding| format!("{} {}: {}", finding.severity, finding.object, finding.message);
    let findings: Vec<_> = report.findings.iter().map(describe).collect();
    assert_eq!(findings, ["error Puppet stage/a: ahoy from 0.0.0-take0000", "warning Puppet stage/b: absent"]);
    assert_eq!(serde_json::to_value(&report).unwrap()["format"], 1);
}

#[test]
fn errors_and_severities_keep_their_meaning() {
    assert!(matches!(Object::from_json("{"), Err(ObjectError::Malformed(_))));
    assert!(matches!(Object::from_json(r#"{"apiVersion": "v1"}"#), Err(ObjectError::Missing("kind"))));
    assert!(Severity::Note < Severity::Warning && Severity::Warning < Severity::Error);
    let problem = Config::from_yaml("plimsoll.yaml", "version: 1\nunknown: 1").unwrap_err();
    assert_eq!(problem.source.unwrap().line, Some(2));
}
