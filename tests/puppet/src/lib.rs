//! A policy that does whatever a Puppet's `spec.act` says, well or badly, so that the host can be tested with a real
//! component.

use std::{hint::black_box, time::Duration};

use plimsoll_sdk::{
    Api, Context, Fix, Object, Occasion, Operation, Parameter, Policy, Request, Requests, Resource, Result, Rule,
    Severity, Stop,
};
use serde::Deserialize;
use serde_json::{Value, json};

/// Tests make other versions by changing these bytes in the component.
const VERSION: &str = "0.0.0-take0000";

const SAID: Rule = Rule::new("puppet/said", Severity::Error, "A Puppet asked for a finding").may_deny();
const MEEK: Rule = Rule::new("puppet/meek", Severity::Warning, "A finding that may not deny");
const SHY: Rule = Rule::new("puppet/shy", Severity::Error, "A finding that must be asked for").off_by_default();
const UNDECLARED: Rule = Rule::new("puppet/undeclared", Severity::Error, "Not in the manifest");
const WORD: Parameter = Parameter::new("word", "What `say` says").or("hello");

#[derive(Deserialize)]
struct Puppet {
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    act: String,
    /// The name of a Prop.
    prop: String,
    /// The steps of a fix, each a patch to the Puppet or to its Prop.
    fix: Vec<(String, Value)>,
    extent: usize,
}

#[derive(Deserialize)]
struct Prop {
    #[serde(default)]
    broken: bool,
}

#[derive(Deserialize)]
struct ConfigMap {}

impl Resource for Puppet {
    const API: Api = Api::namespaced("test.example", "Puppet", "puppets").fields(&["/spec"]);
}

impl Resource for Prop {
    const API: Api = Api::namespaced("test.example", "Prop", "props").fields(&["/broken"]);
}

impl Resource for ConfigMap {
    const API: Api = Api::namespaced("", "ConfigMap", "configmaps");
}

fn policy() -> Policy {
    Policy::new("puppet", VERSION, "Does what it is told")
        .rule(SAID)
        .rule(MEEK)
        .rule(SHY)
        .parameter(WORD)
        .reads::<Prop>()
        .reads_fresh::<Prop>()
        .judge(act)
        .on_delete(count)
        .admit([Requests::to(&[Operation::Create, Operation::Update, Operation::Delete])], admit)
}

plimsoll_sdk::export!(policy);

fn admit(request: &Request<Puppet>, cx: &mut Context) -> Result {
    act(&request.object, cx)
}

fn act(puppet: &Object<Puppet>, cx: &mut Context) -> Result {
    match puppet.spec.act.as_str() {
        "say" => {
            let word: String = cx.parameter(&WORD)?.unwrap_or_default();
            let finding = SAID.finding(format!("{word} from {}", black_box(VERSION))).at("/spec/act", "here");
            cx.report(with_fix(finding.help("stop saying it").extent(puppet.spec.extent).deny(), puppet));
        }
        "echo" => cx.report(MEEK.finding(puppet.json())),
        "shy" => cx.report(SHY.finding("asked for")),
        "happen" => cx.report(SAID.finding("it happened").happened()),
        "withdraw" => cx.withdraw(&SAID, ""),
        "count" => count(puppet, cx)?,
        "wait" => match cx.occasion() {
            Occasion::Recheck | Occasion::EndOfInput => cx.report(MEEK.finding(format!("{:?}", cx.occasion()))),
            _ => cx.recheck_after(Duration::from_secs(10)),
        },
        "look" | "look-fresh" => look(puppet, cx)?,
        "select" => {
            let props = cx.select::<Prop>(puppet.namespace(), &puppet.spec.prop)?;
            cx.report(MEEK.finding(props.iter().map(Object::name).collect::<Vec<_>>().join(",")));
        }
        other => misbehave(other, cx)?,
    }
    Ok(())
}

fn look(puppet: &Object<Puppet>, cx: &mut Context) -> Result {
    let (namespace, name) = (puppet.namespace(), &puppet.spec.prop);
    let prop = if puppet.spec.act == "look" { cx.get::<Prop>(namespace, name) } else { cx.get_fresh(namespace, name) };
    match prop? {
        None => cx.report(MEEK.finding("absent")),
        Some(prop) if prop.broken => {
            let message = format!("broken, fresh: {}, proposal: {}", prop.is_fresh(), prop.is_proposal());
            cx.report(with_fix(SAID.finding(message).deny(), puppet));
        }
        Some(_) => {}
    }
    Ok(())
}

fn count(puppet: &Object<Puppet>, cx: &mut Context) -> Result {
    if puppet.spec.act != "count" {
        return Ok(());
    }
    let mut calls: Vec<String> = cx.recall().unwrap_or_default();
    calls.push(format!("{:?}{}", cx.occasion(), if cx.follows_gap() { " after a gap" } else { "" }));
    cx.report(MEEK.finding(calls.join(", ")).happened());
    cx.remember(&calls)
}

fn with_fix(finding: plimsoll_sdk::Finding, puppet: &Object<Puppet>) -> plimsoll_sdk::Finding {
    let prop = Prop::API.reference(puppet.namespace(), &puppet.spec.prop);
    let step = |fix: Fix, (kind, patch): &(String, Value)| {
        fix.patch(if kind == "Prop" { &prop } else { puppet.reference() }, patch.clone())
    };
    if puppet.spec.fix.is_empty() {
        finding
    } else {
        finding.fix(puppet.spec.fix.iter().fold(Fix::new("as told"), step))
    }
}

#[allow(clippy::panic, reason = "a trap is one of the things to do")]
fn misbehave(act: &str, cx: &mut Context) -> Result {
    match act {
        "loop" => while black_box(true) {},
        "hoard" => loop {
            black_box(Vec::leak(vec![1u8; 1 << 20]));
        },
        "recurse" => drop(black_box(recurse(0))),
        "panic" => panic!("the strings snapped"),
        "flood" => (0..100).for_each(|_| cx.report(SAID.finding("x".repeat(100_000)))),
        "flood-log" => loop {
            cx.log("x".repeat(1000));
        },
        "hoard-memory" => cx.remember(&"x".repeat(100_000))?,
        "snoop" => drop(cx.get::<ConfigMap>(Some("default"), "x")),
        "invent-rule" => cx.report(UNDECLARED.finding("surprise")),
        "overreach" => cx.report(MEEK.finding("no").deny()),
        "bad-data" => cx.report(SAID.finding("odd").data(json!([1]))),
        "fail" => return Err(Stop::Failed("it would not".into())),
        _ => {}
    }
    Ok(())
}

fn recurse(depth: u64) -> Box<u64> {
    if black_box(depth) == u64::MAX { Box::new(0) } else { Box::new(*recurse(depth + 1) + black_box(1)) }
}
