use serde_json::{Value, json};

use super::scenario::Scenario;
use crate::{
    Api, Context, Filter, Object, Operation, Policy, Request, Requests, Resource, Result, Rule, Severity, Stop,
};

const FIRST: Rule = Rule::new("test/first", Severity::Note, "");
const SECOND: Rule = Rule::new("test/second", Severity::Note, "");

#[derive(serde::Deserialize)]
struct Pod {}

impl Resource for Pod {
    const API: Api = Api::namespaced("", "Pod", "pods").fields(&["/status"]);
}

fn pod(namespace: &str, name: &str, spec: Value) -> Value {
    let metadata = json!({"namespace": namespace, "name": name, "labels": {"app": name}});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
}

fn policy() -> Policy {
    Policy::new("test", "1", "")
}

fn first(_: &Object<Pod>, cx: &mut Context) -> Result {
    cx.report(FIRST.finding("found"));
    Err(Stop::Undecided("and no more".into()))
}

fn second(_: &Object<Pod>, cx: &mut Context) -> Result {
    cx.report(SECOND.finding("found"));
    Ok(())
}

fn on_host_network() -> Filter {
    Filter::new().is("/spec/hostNetwork", &["true"])
}

#[test]
fn every_handler_whose_filter_passes_is_called() {
    let rules = |spec| {
        let policy = policy().judge(first).judge_if([on_host_network()], second);
        Scenario::new(policy).judge(pod("shop", "web", spec)).rules()
    };
    assert_eq!(rules(json!({"hostNetwork": true})), ["test/first", "test/second"]);
    assert_eq!(rules(json!({})), ["test/first"]);
}

#[test]
fn the_filter_of_an_only_handler_applies_too() {
    fn admit(request: &Request<Pod>, cx: &mut Context) -> Result {
        second(&request.object, cx)
    }
    let creations = Requests::to(&[Operation::Create]).only(on_host_network());
    let mut scenario = Scenario::new(policy().judge_if([on_host_network()], second).admit([creations], admit));
    for passes in [true, false] {
        let pod = pod("shop", "web", json!({"hostNetwork": passes}));
        assert_eq!(scenario.admit(Operation::Create, "", "user", pod.clone()).is_clean(), !passes);
        assert_eq!(scenario.judge(pod).is_clean(), !passes);
    }
}

#[test]
fn an_uncached_select_is_fresh_only_on_a_cluster() {
    fn survey(cx: &mut Context) -> Result {
        for pod in cx.select_fresh::<Pod>(Some("shop"), "app!=db")? {
            cx.report(FIRST.finding(format!("{} fresh={}", pod.name(), pod.is_fresh())));
        }
        Ok(())
    }
    let mut scenario = Scenario::new(policy().reads_fresh::<Pod>().survey(survey));
    let outcome = scenario.given(pod("mail", "queue", json!({}))).survey();
    assert!(outcome.undecided[0].1.contains("oc get pods -n shop"), "another namespace says nothing of this one");

    scenario.given(pod("shop", "web", json!({}))).given(pod("shop", "db", json!({})));
    let messages = |scenario: &mut Scenario| -> Vec<_> {
        scenario.survey().findings.into_iter().map(|finding| finding.message).collect()
    };
    assert_eq!(messages(&mut scenario), ["web fresh=false"]);
    assert_eq!(messages(scenario.live()), ["web fresh=true"]);
}

#[test]
#[should_panic(expected = "did not declare this lookup of Pod")]
fn an_uncached_select_must_be_declared() {
    let survey = |cx: &mut Context| Ok(cx.select_fresh::<Pod>(None, "").map(drop)?);
    Scenario::new(policy().reads::<Pod>().survey(survey)).survey();
}
