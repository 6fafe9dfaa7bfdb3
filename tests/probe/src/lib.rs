//! A policy that reports whatever its host shows it, to compare the SDK's test host with the real one.
//!
//! It makes the lookup that each `Lookup` object describes, and reports the answer. It also reports each object that
//! it is given to judge, as it sees it.

use plimsoll_sdk::{Api, Change, Context, Filter, Object, Policy, Resource, Result, Rule, Severity, Unknown};
use serde::Deserialize;
use serde_json::{Value, json};

plimsoll_sdk::export!(policy);

const GROUP: &str = "probe.example";
const SEEN: Rule = Rule::new("probe/seen", Severity::Note, "What the host showed");

/// The `probe` policy.
pub fn policy() -> Policy {
    let is_large = Filter::new().is("/spec/size", &["2", "large"]);
    let has_first_item = Filter::new().is_not("/spec/items/0/a", &[""]).is_not("/spec/size", &["true"]);
    Policy::new("probe", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"))
        .rule(SEEN)
        .judge(look_up)
        // Two handlers for one kind, so that the SDK tests their filters too.
        .judge_if([is_large.clone()], |object: &Object<Narrow>, cx| report_object("large", object, cx))
        .judge_if([has_first_item], |object: &Object<Narrow>, cx| report_object("first-item", object, cx))
        .judge_if([is_large], |object: &Object<Scoped>, cx| report_object("large", object, cx))
        .reads::<Global>()
        .reads_fresh::<Narrow>()
        .reads_fresh::<Scoped>()
        .reads_fresh::<Global>()
}

/// A namespaced kind, of which the policy sees some fields.
#[derive(Deserialize)]
struct Narrow {}

impl Resource for Narrow {
    const API: Api = Api::namespaced(GROUP, "Narrow", "narrows").fields(&[
        "/metadata/labels/example.com~1tier",
        "/spec/items/1",
        "/spec/items/*/b",
        "/spec/map/*/a",
        "/status/conditions/*/type",
        "/status/conditions/*/status",
    ]);
}

/// A kind that the policy sees in one namespace, and only with some labels.
#[derive(Deserialize)]
struct Scoped {}

impl Resource for Scoped {
    const API: Api = Api::namespaced(GROUP, "Scoped", "scopeds")
        .in_namespace("shop")
        .labelled("app notin (db)")
        .fields(&["/spec/map"]);
}

/// A cluster-scoped kind, of which the policy sees everything.
#[derive(Deserialize)]
struct Global {}

impl Resource for Global {
    const API: Api = Api::cluster(GROUP, "Global", "globals");
}

#[derive(Deserialize)]
struct Lookup {
    spec: LookupSpec,
}

impl Resource for Lookup {
    const API: Api = Api::cluster(GROUP, "Lookup", "lookups");
}

#[derive(Deserialize)]
struct LookupSpec {
    kind: String,
    method: String,
    namespace: Option<String>,
    /// A name, a label selector or a condition's type, as the method needs.
    argument: String,
}

fn look_up(lookup: &Object<Lookup>, cx: &mut Context) -> Result {
    let answer = match lookup.spec.kind.as_str() {
        "Narrow" => answer::<Narrow>(&lookup.spec, cx),
        "Scoped" => answer::<Scoped>(&lookup.spec, cx),
        _ => answer::<Global>(&lookup.spec, cx),
    };
    let data = match answer {
        Ok(objects) => json!({"objects": objects}),
        Err(unknown) => json!({"unknown": format!("{:?}", unknown.cause)}),
    };
    cx.report(SEEN.finding("answer").data(data));
    Ok(())
}

fn answer<T: Resource>(spec: &LookupSpec, cx: &Context) -> Result<Vec<Value>, Unknown> {
    let namespace = spec.namespace.as_deref();
    let objects: Vec<Object<T>> = match spec.method.as_str() {
        "get" => Vec::from_iter(cx.get(namespace, &spec.argument)?),
        "get-fresh" => Vec::from_iter(cx.get_fresh(namespace, &spec.argument)?),
        "select" => cx.select(namespace, &spec.argument)?,
        "select-fresh" => cx.select_fresh(namespace, &spec.argument)?,
        "is-complete" => return Ok(vec![json!({"complete": cx.is_complete::<T>()})]),
        "changes" => {
            let sides =
                |change: Change<T>| json!([change.stored, change.proposed].map(|side| side.as_ref().map(describe)));
            return Ok(cx.changes()?.into_iter().map(sides).collect());
        }
        _ => cx.select_by_condition(namespace, &[(&spec.argument, "True")])?,
    };
    Ok(objects.iter().map(describe).collect())
}

fn report_object<T>(handler: &str, object: &Object<T>, cx: &mut Context) -> Result {
    cx.report(SEEN.finding(handler).key(handler).data(describe(object)));
    Ok(())
}

fn describe<T>(object: &Object<T>) -> Value {
    json!({
        "reference": object.reference(),
        "json": object.json(),
        "proposal": object.is_proposal(),
        "fresh": object.is_fresh(),
    })
}
