//! What makes a proposal undecided, and leaves a cluster at rest clean.

use plimsoll_sdk::{Cause, testing::Scenario};

use super::fixtures::*;
use crate::kinds::{Config, MachineConfiguration, Node, Pool};

#[track_caller]
fn assert_only_a_proposal_is_undecided(scenario: &mut Scenario, words: &str) {
    assert_clean(scenario.survey());
    assert_undecided(&scenario.propose(chrony("worker")).survey(), words);
}

#[test]
fn sources_that_do_not_merge_to_the_rendered_config() {
    let pending = stored(config("50-a", "worker", files([file("/a", "a")])));
    assert_only_a_proposal_is_undecided(&mut cluster([pending]), "do not merge to `rendered-worker-1`");
    assert_only_a_proposal_is_undecided(&mut cluster_without("00-worker"), "oc get");
    assert_only_a_proposal_is_undecided(&mut cluster_without("rendered-worker-1"), "lacks the MachineConfig");
    assert_only_a_proposal_is_undecided(&mut cluster_without("MachineConfig"), "oc get");
    assert_eq!(only(cluster_without("00-worker").propose(chrony("master")).survey()).data["pool"], "master");
}

#[test]
fn a_rendered_config_that_was_stripped_of_its_spec() {
    let stripped = stored(set(rendered("rendered-worker-1", base()), "/spec", serde_json::Value::Null));
    assert_only_a_proposal_is_undecided(&mut cluster([stripped]), "lacks its spec");
}

#[test]
fn kinds_that_are_missing_or_forbidden() {
    assert_only_a_proposal_is_undecided(&mut cluster_without("MachineConfigPool"), "no MachineConfigPools");
    assert_only_a_proposal_is_undecided(
        cluster([]).unknown::<Config>(Cause::Forbidden),
        "oc auth can-i list machineconfigs",
    );
    assert_only_a_proposal_is_undecided(cluster([]).unknown::<Pool>(Cause::Forbidden), "oc auth can-i");
    assert_only_a_proposal_is_undecided(cluster([]).unknown::<Node>(Cause::Forbidden), "oc auth can-i list nodes");
    let outcome = cluster_without("worker-1").propose(chrony("worker")).survey();
    assert_undecided(&outcome, "lacks 1 Node");
    assert!(outcome.findings[0].message.starts_with("2 Nodes of pool `worker` will drain and reboot"));
}

#[test]
fn policies_that_cannot_be_read_promise_no_quiet_update() {
    let policy_json = config("99-a", "worker", files([file("/etc/containers/policy.json", "{}")]));
    let outcome = cluster([]).unknown::<MachineConfiguration>(Cause::Forbidden).propose(policy_json).survey();
    assert_undecided(&outcome, "machineconfigurations");
}

#[test]
fn what_is_not_modelled() {
    let build = object(GROUP, "MachineOSConfig", "worker", json!({"machineConfigPool": {"name": "worker"}}));
    assert_only_a_proposal_is_undecided(&mut cluster([stored(build.clone())]), "on-cluster builds");
    assert_undecided(&cluster([]).propose(build).survey(), "a new OS image");
    let streamed = set(pool("worker", 2), "/spec/osImageStream/name", "rhel-10");
    assert_only_a_proposal_is_undecided(&mut cluster([streamed]), "osImageStream");
    let updating = set(version("4.22.1"), "/status/history", json!([{"state": "Partial"}, {"state": "Completed"}]));
    assert_only_a_proposal_is_undecided(&mut cluster([updating]), "the cluster is updating");
}

#[test]
fn a_file_past_the_limit_names_the_limit_and_its_parameter() {
    // A thousand zeros.
    let source = "data:;base64,H4sIAAAAAAACA2NgGAWjYBQMdwAAgBcLBugDAAA=";
    let bomb = config(
        "99-a",
        "worker",
        files([set(file("/a", ""), "/contents", json!({"source": source, "compression": "gzip"}))]),
    );
    assert_eq!(only(cluster([]).propose(bomb.clone()).survey()).rule, "pool/rollout");
    let outcome = cluster([]).set("machine-config-file-size", "999").propose(bomb).survey();
    assert_undecided(&outcome, "limit of 999 bytes; raise it with `--set machine-config-file-size=");
}

#[test]
fn a_redacted_pull_secret_is_no_refusal() {
    let redacted = set(file("/var/lib/kubelet/config.json", ""), "/contents/source", "<redacted>");
    let template = set(template("worker"), "/spec", files([base(), vec![redacted]].concat()));
    let outcome = cluster([template]).propose(chrony("worker")).survey();
    assert_undecided(&outcome, "redacted");
    assert!(outcome.findings.is_empty(), "{outcome:#?}");
}
