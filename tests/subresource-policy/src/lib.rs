//! A policy that reviews subresources and reads a request's Namespace, so that the host can be tested with a real
//! component. Rebuild it with `cargo xtask bundle subresource-policy`.

use plimsoll_sdk::{
    Api, Context, Object, Policy, Request, Resource, Result, Rule, Severity,
    meta::Namespace,
    subresource::{Eviction, Exec, Scale},
};
use serde::Deserialize;

const REFUSED: Rule = Rule::new("guard/refused", Severity::Error, "The request is refused").may_deny();

#[derive(Deserialize)]
struct Deployment {}

#[derive(Deserialize)]
struct Pod {}

#[derive(Deserialize)]
struct ConfigMap {}

impl Resource for Deployment {
    const API: Api = Api::namespaced("apps", "Deployment", "deployments").fields(&["/spec/paused"]);
}

impl Resource for Pod {
    const API: Api = Api::namespaced("", "Pod", "pods").fields(&["/spec/nodeName"]);
}

impl Resource for ConfigMap {
    const API: Api = Api::namespaced("", "ConfigMap", "configmaps").fields(&["/immutable"]);
}

fn policy() -> Policy {
    Policy::new("guard", "0.0.0", "Refuses what it is shown")
        .rule(REFUSED)
        .reads::<Namespace>()
        .admit_subresource::<Deployment, Scale>(scale)
        .admit_subresource::<Pod, Eviction>(evict)
        .admit_subresource::<Pod, Exec>(exec)
        .validate(config_map)
}

plimsoll_sdk::export!(policy);

fn scale(request: &Request<Scale>, cx: &mut Context) -> Result {
    let before = request.old.as_ref().map_or(0, |old| old.spec.replicas);
    refuse(format!("{} goes from {before} to {}", request.object.reference(), request.object.spec.replicas), cx)
}

fn evict(request: &Request<Eviction>, cx: &mut Context) -> Result {
    refuse(format!("{} is evicted", request.object.reference()), cx)
}

fn exec(request: &Request<Exec>, cx: &mut Context) -> Result {
    refuse(format!("{} runs {}", request.object.reference(), request.object.command.join(" ")), cx)
}

/// It reports twice under one key.
fn config_map(_: &Object<ConfigMap>, cx: &mut Context) -> Result {
    if cx.namespace()?.is_some_and(|namespace| namespace.metadata.label("frozen").is_some()) {
        refuse("the namespace is frozen".into(), cx)?;
        refuse("and it stays so".into(), cx)?;
    }
    Ok(())
}

fn refuse(message: String, cx: &mut Context) -> Result {
    cx.report(REFUSED.finding(message).deny());
    Ok(())
}
