use std::time::Duration;

use plimsoll_sdk::Severity::{self, Error, Note, Warning};
use serde_json::{Value, json};

use super::{
    cluster::{operator, version},
    fixtures::{at, condition, time},
};

fn waiting_on(name: &str, more: &[Value]) -> Value {
    let progressing =
        condition("Progressing", "True", &format!("Working towards 4.19.3: 7 of 9 done, waiting on {name}"));
    let mut cluster = version("4.19.3", &[&[progressing], more].concat());
    cluster["status"]["history"] = json!([{"state": "Partial", "version": "4.19.3", "startedTime": time(0)}, {"state": "Completed", "version": "4.18.9"}]);
    cluster
}

fn lagging(name: &str) -> Value {
    let mut operator = operator(name, condition("Progressing", "True", ""));
    operator["status"]["versions"] = json!([{"name": "operator", "version": "4.18.9"}]);
    operator
}

/// The severity of the one finding about the ClusterVersion, after this many minutes.
fn severity(minutes: u64, cluster: &Value, other: &Value) -> Severity {
    let outcome = at(0).wait(Duration::from_mins(minutes)).given(other.clone()).judge(cluster.clone());
    assert_eq!((outcome.findings.len(), outcome.undecided.len()), (1, 0), "{outcome:?}");
    outcome.findings[0].severity
}

#[test]
fn a_healthy_operator_is_slow_before_it_is_stuck() {
    for (name, slow_after) in [("dns", 30), ("machine-config", 90)] {
        let after = |minutes| severity(minutes, &waiting_on(name, &[]), &lagging(name));
        assert_eq!([after(slow_after - 1), after(slow_after), after(slow_after * 4)], [Note, Warning, Error], "{name}");
    }
}

#[test]
fn an_operator_that_awaits_its_turn_is_not_blamed() {
    let outcome = at(59).given(lagging("dns")).given(lagging("network")).judge(waiting_on("dns", &[]));
    assert_eq!(outcome.findings[0].data["operators"], json!(["dns"]));
}

#[test]
fn an_unhealthy_operator_gets_the_time_that_oc_gives_it() {
    for (fault, minutes) in [(condition("Available", "False", ""), 20), (condition("Degraded", "True", ""), 40)] {
        let after = |minutes| severity(minutes, &waiting_on("dns", &[]), &operator("dns", fault.clone()));
        assert_eq!([after(minutes - 1), after(minutes)], [Note, Error]);
    }
}

#[test]
fn an_operator_that_the_input_lacks_leaves_it_undecided() {
    assert!(at(5).judge(waiting_on("dns", &[])).undecided[0].1.contains("oc get clusteroperators"));
}

#[test]
fn a_request_that_was_refused_never_began() {
    let mut refusal = condition("ReleaseAccepted", "False", "The update cannot be verified");
    refusal["reason"] = "RetrievePayload".into();
    let mut cluster = version("4.18.9", &[refusal]);
    cluster["spec"] = json!({"desiredUpdate": {"version": "4.19.3"}});
    assert!(at(4).judge(cluster.clone()).is_clean());
    assert_eq!(at(5).judge(cluster).findings[0].data["cause"], "signature");
}
