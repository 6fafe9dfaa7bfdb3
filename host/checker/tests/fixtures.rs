//! Objects and policies for tests that need no WebAssembly.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    checker::evaluation::EvalKey,
    common::filter::Filter,
    model::{ApiResource, Change, Digest, Finding, GroupKind, Object, Problem, Severity},
    policy::{
        Evaluator, Policy,
        call::{Call, CallError, CallResult, Freshness, Lookup, Outcome, UnverifiedFinding},
        manifest::{Manifest, Rule, Usage},
    },
};

pub const RULE: &str = "test/rule";

pub fn widget_kind() -> GroupKind {
    GroupKind::new("test.example", "Widget")
}

pub fn object(kind: &str, namespace: &str, name: &str, version: u32, spec: Value) -> Object {
    let metadata = json!({"namespace": namespace, "name": name, "resourceVersion": version.to_string()});
    let object = json!({"apiVersion": "test.example/v1", "kind": kind, "metadata": metadata, "spec": spec});
    Object::from_json(&object.to_string()).unwrap()
}

pub fn widget(namespace: &str, name: &str, version: u32) -> Object {
    object("Widget", namespace, name, version, json!({}))
}

pub(in crate::checker) fn eval_key(name: &str) -> EvalKey {
    EvalKey { policy: "test".into(), object: Some(widget("shop", name, 1).key) }
}

pub fn second(number: i64) -> Timestamp {
    Timestamp::from_second(number).unwrap()
}

pub fn finding(message: &str) -> Finding {
    Finding::new("test", RULE, Severity::Error, message.into(), widget("shop", "a", 1).reference())
}

pub fn describe(changes: Vec<Change>) -> Vec<String> {
    let describe = |change| match change {
        Change::Raised(finding) => format!("raised {}", finding.message),
        Change::Updated(finding) => format!("updated {}", finding.message),
        Change::Cleared(finding) => format!("cleared {}", finding.message),
        Change::Undecided(undecided) => format!("undecided {}", undecided.reason),
        Change::Decided(undecided) => format!("decided {}", undecided.reason),
        Change::Failed { problem, .. } => format!("failed {}", problem.message),
    };
    changes.into_iter().map(describe).collect()
}

pub fn resource(kind: &str) -> ApiResource {
    let plural = format!("{}s", kind.to_lowercase());
    ApiResource::new(GroupKind::new("test.example", kind), plural, true)
}

/// A kind that may be looked up, cached or not.
pub fn usage(kind: &str) -> Usage {
    Usage { read: true, read_fresh: true, fields: vec!["/spec".into()], ..Usage::new(resource(kind)) }
}

pub fn judged(kind: &str) -> Usage {
    Usage { judge: vec![Filter::default()], ..usage(kind) }
}

/// What a closure that stands in for a component is given.
pub struct FakeCall {
    pub call: Call,
    pub outcome: Outcome,
    lookups: Vec<Lookup>,
}

impl FakeCall {
    pub fn report(&mut self, message: impl Into<String>) -> &mut UnverifiedFinding {
        let finding = Finding { object: self.call.subject.clone().unwrap(), ..finding(&message.into()) };
        self.outcome.findings.push_mut(finding.into())
    }

    pub fn spec(&self) -> Value {
        spec_of(&self.call.object.as_ref().unwrap().object)
    }

    /// The spec of an object in `shop`, or why it is unknown.
    pub fn get(
        &mut self,
        kind: &str,
        name: &str,
        freshness: Freshness,
    ) -> Result<Result<Option<Value>, String>, CallError> {
        let query = crate::model::Query::get(&object(kind, "shop", name, 1, Value::Null).key);
        let lookup = self.call.lookups.look_up(query, freshness)?;
        self.lookups.push(lookup.clone());
        let found = lookup.answer.map(|found| found.first().map(|first| spec_of(&first.object)));
        Ok(found.map_err(|unknown| format!("{:?}", unknown.cause)))
    }
}

fn spec_of(object: &Object) -> Value {
    serde_json::from_str::<Value>(&object.json).unwrap()["spec"].take()
}

struct Closure<F>(F);

impl<F: Fn(&mut FakeCall) -> Result<(), CallError> + Send + Sync> Evaluator for Closure<F> {
    fn compile(&self) -> Result<(), Problem> {
        Ok(())
    }

    fn describe(&self, _: &Arc<crate::policy::call::Parameters>) -> Result<Manifest, crate::policy::call::Refusal> {
        Err(String::from("it has no parameters").into())
    }

    fn call(&self, _: &Arc<Manifest>, call: Call) -> CallResult {
        let mut fake = FakeCall { call, outcome: Outcome::default(), lookups: Vec::new() };
        let outcome = self.0(&mut fake).map(|()| fake.outcome);
        CallResult { outcome, lookups: fake.lookups, ..CallResult::not_run(CallError::DeadlineExceeded) }
    }

    #[cfg(feature = "cli")]
    fn bytes(&self) -> &[u8] {
        &[]
    }
}

/// A policy named `test`, with one rule that may deny. Its version is also its digest.
pub fn policy(
    version: &str,
    kinds: Vec<Usage>,
    evaluate: impl Fn(&mut FakeCall) -> Result<(), CallError> + Send + Sync + 'static,
) -> Policy {
    let rule = Rule {
        name: RULE.into(),
        question: None,
        severity: Severity::Error,
        summary: String::new(),
        documentation: String::new(),
        off_by_default: false,
        may_deny: true,
    };
    let manifest =
        Manifest { name: "test".into(), version: version.into(), rules: vec![rule], kinds, ..Manifest::default() };
    Policy::new(manifest, "closure", Digest::of(version.as_bytes()), Closure(evaluate))
}
