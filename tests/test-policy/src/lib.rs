//! A policy that does whatever a Widget's `spec.action` asks, valid or not, so that the host can be tested with a real
//! component. Rebuild it with `cargo xtask bundle test-policy`.

use std::{hint::black_box, time::Duration};

use plimsoll_sdk::{
    Api, Context, Finding, Fix, Object, Occasion, Operation, Parameter, Policy, Request, Requests, Resource, Result,
    Rule, Severity, Stop,
};
use serde::Deserialize;
use serde_json::{Value, json};

/// Tests make other versions by changing these bytes in the component.
const VERSION: &str = "0.0.0-build000";

const ERROR: Rule = Rule::new("test/error", Severity::Error, "An error that may deny").may_deny();
const WARNING: Rule = Rule::new("test/warning", Severity::Warning, "A warning that may not deny");
const OPT_IN: Rule = Rule::new("test/opt-in", Severity::Error, "A rule that is off by default").off_by_default();
const UNDECLARED: Rule = Rule::new("test/undeclared", Severity::Error, "A rule that is not in the manifest");
const WORD: Parameter = Parameter::new("word", "The first word of the message of the `report` action").or("hello");

#[derive(Deserialize)]
struct Widget {
    spec: WidgetSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WidgetSpec {
    action: String,
    /// The name of a Dependency or, for the `select` action, a label selector.
    dependency: String,
    /// The steps of a fix. Each is the kind to patch, `Widget` or `Dependency`, and a JSON patch.
    fix: Vec<(String, Value)>,
    extent: usize,
}

/// A kind that the policy only looks up.
#[derive(Deserialize)]
struct Dependency {
    #[serde(default)]
    broken: bool,
}

/// A kind that is not in the manifest.
#[derive(Deserialize)]
struct ConfigMap {}

impl Resource for Widget {
    const API: Api = Api::namespaced("test.example", "Widget", "widgets").fields(&["/spec"]);
}

impl Resource for Dependency {
    const API: Api = Api::namespaced("test.example", "Dependency", "dependencies").fields(&["/broken"]);
}

impl Resource for ConfigMap {
    const API: Api = Api::namespaced("", "ConfigMap", "configmaps");
}

fn policy() -> Policy {
    Policy::new("test", VERSION, "Does what each Widget asks")
        .rule(ERROR)
        .rule(WARNING)
        .rule(OPT_IN)
        .parameter(WORD)
        .reads::<Dependency>()
        .reads_fresh::<Dependency>()
        .judge(judge)
        .on_delete(on_delete)
        .admit([Requests::to(&[Operation::Create, Operation::Update, Operation::Delete])], admit)
}

plimsoll_sdk::export!(policy);

fn admit(request: &Request<Widget>, cx: &mut Context) -> Result {
    judge(&request.object, cx)
}

fn on_delete(widget: &Object<Widget>, cx: &mut Context) -> Result {
    if widget.spec.action == "count" { report_calls(cx) } else { Ok(()) }
}

fn judge(widget: &Object<Widget>, cx: &mut Context) -> Result {
    let namespace = widget.namespace();
    let dependency = &widget.spec.dependency;
    match widget.spec.action.as_str() {
        "report" => {
            let word: String = cx.parameter(&WORD)?.unwrap_or_default();
            // `black_box` keeps the version in one piece in the component, where tests can find it.
            let finding = ERROR.finding(format!("{word} from {}", black_box(VERSION))).at("/spec/action", "here");
            cx.report(with_fix(finding.help("stop saying it").extent(widget.spec.extent).deny(), widget));
        }
        "echo" => cx.report(WARNING.finding(widget.json())),
        "opt-in" => cx.report(OPT_IN.finding("asked for")),
        "report-historical" => cx.report(ERROR.finding("it happened").happened()),
        "withdraw" => cx.withdraw(&ERROR, ""),
        "count" => report_calls(cx)?,
        "recheck" => match cx.occasion() {
            Occasion::Recheck | Occasion::EndOfInput => cx.report(WARNING.finding(format!("{:?}", cx.occasion()))),
            _ => cx.recheck_after(Duration::from_secs(10)),
        },
        "lookup" => report_dependency(widget, cx.get(namespace, dependency)?, cx),
        "lookup-uncached" => report_dependency(widget, cx.get_fresh(namespace, dependency)?, cx),
        "select" => {
            let selected = cx.select::<Dependency>(namespace, dependency)?;
            cx.report(WARNING.finding(selected.iter().map(Object::name).collect::<Vec<_>>().join(",")));
        }
        other => misbehave(other, cx)?,
    }
    Ok(())
}

fn report_dependency(widget: &Object<Widget>, dependency: Option<Object<Dependency>>, cx: &mut Context) {
    match dependency {
        None => cx.report(WARNING.finding("absent")),
        Some(dependency) if dependency.broken => {
            let message = format!("broken, fresh: {}, proposal: {}", dependency.is_fresh(), dependency.is_proposal());
            cx.report(with_fix(ERROR.finding(message).deny(), widget));
        }
        Some(_) => {}
    }
}

/// Reports the occasion of every call on this object so far.
fn report_calls(cx: &mut Context) -> Result {
    let mut calls: Vec<String> = cx.recall().unwrap_or_default();
    calls.push(format!("{:?}{}", cx.occasion(), if cx.follows_gap() { " after a gap" } else { "" }));
    cx.report(WARNING.finding(calls.join(", ")).happened());
    cx.remember(&calls)
}

fn with_fix(finding: Finding, widget: &Object<Widget>) -> Finding {
    if widget.spec.fix.is_empty() {
        return finding;
    }
    let dependency = Dependency::API.reference(widget.namespace(), &widget.spec.dependency);
    let mut fix = Fix::new("as told");
    for (kind, patch) in &widget.spec.fix {
        let target = if kind == "Dependency" { &dependency } else { widget.reference() };
        fix = fix.patch(target, patch.clone());
    }
    finding.fix(fix)
}

/// The actions that the host must stop or refuse. An unknown action, such as `none`, does nothing.
#[allow(clippy::panic, reason = "a trap is one of the actions")]
fn misbehave(action: &str, cx: &mut Context) -> Result {
    match action {
        "loop" => while black_box(true) {},
        "allocate" => loop {
            black_box(Vec::leak(vec![1u8; 1 << 20]));
        },
        "recurse" => drop(black_box(recurse(0))),
        "panic" => panic!("asked to panic"),
        "flood" => {
            for _ in 0..100 {
                cx.report(ERROR.finding("x".repeat(100_000)));
            }
        }
        "flood-log" => loop {
            cx.log("x".repeat(1000));
        },
        "remember-too-much" => cx.remember(&"x".repeat(100_000))?,
        "read-undeclared" => drop(cx.get::<ConfigMap>(Some("default"), "x")),
        "report-undeclared" => cx.report(UNDECLARED.finding("surprise")),
        "deny-undeclared" => cx.report(WARNING.finding("no").deny()),
        "bad-data" => cx.report(ERROR.finding("odd").data(json!([1]))),
        "fail" => return Err(Stop::Failed("asked to fail".into())),
        _ => {}
    }
    Ok(())
}

/// The box keeps the compiler from turning the recursion into a loop.
fn recurse(depth: u64) -> Box<u64> {
    if black_box(depth) == u64::MAX { Box::new(0) } else { Box::new(*recurse(depth + 1) + black_box(1)) }
}
