use std::time::Duration;

use plimsoll_sdk::Severity;
use serde_json::{Value, json};

use super::fixtures::{NEW, OLD, causes, cluster, condition, findings, mcn, node, pool, with};

const ERRORS: [(&str, &str); 5] = [
    ("drain", "failed to drain node: NAME after 1 hour"),
    ("validation", "can't reconcile config a with b: ignition disks section contains changes"),
    ("drift", "unexpected on-disk state validating against a: content mismatch for file \"/etc/x\""),
    ("image-pull", "failed to update OS to registry.example.com/os after retries: unauthorized"),
    ("failure", "rename /home/.coreNUMBER /home/core: file exists"),
];

fn failed(name: &str, reason: &str) -> Value {
    node(name, &[("state", "Degraded"), ("reason", reason)])
}

#[test]
fn nodes_group_by_cause_whichever_kind_tells_of_them() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut objects = Vec::new();
        let mut quotes = Vec::new();
        let mut expected = Vec::new();
        for (cause, error) in ERRORS {
            let names: Vec<_> = (0..random.usize(..4)).map(|number| format!("{cause}-{number}")).collect();
            for name in &names {
                let error = error.replace("NAME", name).replace("NUMBER", &random.u32(..).to_string());
                let message = format!("Node {name} upgrade failure. {error}");
                let kinds = random.u8(1..8);
                if kinds & 1 > 0 {
                    objects.push(failed(name, &error));
                }
                if kinds & 2 > 0 {
                    objects.push(mcn(name, &[condition("NodeDegraded", "True", &message, 5)]));
                }
                if kinds & 4 > 0 {
                    quotes.push(format!("Node {name} is reporting: {error:?}"));
                }
            }
            if !names.is_empty() {
                expected.push(json!([cause, names]));
            }
        }
        random.shuffle(&mut quotes);
        let degraded =
            condition("NodeDegraded", if quotes.is_empty() { "False" } else { "True" }, &quotes.join(", "), 5);
        objects.extend([with(pool(), "/status/conditions", json!([degraded])), node("healthy", &[])]);
        assert_eq!(causes(10, objects), json!(expected), "seed {seed}");
    }
}

#[test]
fn different_errors_and_different_pools_stay_apart() {
    let infra = node("c", &[("state", "Degraded"), ("reason", "disk full"), ("desiredConfig", "rendered-infra-eu-1f")]);
    let found = findings(0, [failed("a", "disk full"), failed("b", "no such unit"), infra]);
    let pools: Vec<_> = found.iter().map(|finding| &finding.data["pool"]).collect();
    assert_eq!(pools, ["infra-eu", "worker", "worker"]);
    assert_ne!(found[1].key, found[2].key);
    assert_eq!(found[1].message, "pool `worker` is stuck because node `a` failed to update: disk full");
}

#[test]
fn a_failed_drain_names_its_pods_and_the_budgets_beside_them() {
    let error = r#"Error: Node Drain has not succeeded. Error is: [error when evicting pods/"db-0" -n "shop": timeout, error when waiting for pod "job-1" in namespace "ci" to terminate: timeout]"#;
    let budget = |namespace: &str, name: &str, allowed: u8| {
        json!({
            "apiVersion": "policy/v1", "kind": "PodDisruptionBudget",
            "metadata": {"namespace": namespace, "name": name, "resourceVersion": "7"},
            "spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": name}}},
            "status": {"disruptionsAllowed": allowed, "expectedPods": 1 + allowed, "currentHealthy": 1 + allowed, "desiredHealthy": 1},
        })
    };
    let objects = [
        failed("a", "failed to drain node: a after 1 hour"),
        budget("shop", "db", 0),
        budget("shop", "web", 1),
        budget("mail", "queue", 0),
        mcn("a", &[condition("Drained", "Unknown", error, 5)]),
    ];
    let data = &findings(70, objects.clone())[0].data;
    assert_eq!((&data["pods"], &data["budgets"]), (&json!(["ci/job-1", "shop/db-0"]), &json!(["shop/db"])));
    assert_eq!(findings(70, objects[..4].to_vec())[0].data["budgets"], json!([]), "no Pod is known");

    let pod = |namespace: &str, app: &str, node: &str| {
        json!({
            "apiVersion": "v1", "kind": "Pod",
            "metadata": {"namespace": namespace, "name": format!("{app}-0"), "labels": {"app": app}, "resourceVersion": "7"},
            "spec": {"nodeName": node}, "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
        })
    };
    let found = findings(70, [&objects[..4], &[pod("shop", "db", "b"), pod("mail", "queue", "a")]].concat());
    assert_eq!((&found[0].data["pods"], &found[0].data["budgets"]), (&json!(["mail/queue-0"]), &json!(["mail/queue"])));
    assert_eq!(found[0].chain.last().unwrap(), "the eviction waits on budget `mail/queue`");
}

#[test]
fn a_failed_step_counts_until_the_update_ends() {
    let step = condition("UpdatePrepared", "Unknown", "Update Failed compatibility validation.", 1);
    assert_eq!(
        causes(2, [mcn("a", &[condition("Updated", "False", "", 1), step.clone()])]),
        json!([["validation", ["a"]]])
    );
    assert_eq!(findings(2, [mcn("a", &[condition("Updated", "True", "", 2), step])]), []);
}

#[test]
fn a_pinned_image_set_gives_its_own_error() {
    let degraded = mcn("a", &[condition("PinnedImageSetsDegraded", "True", "see the list", 1)]);
    let set = json!({"name": "base", "lastFailedGenerationError": "manifest unknown"});
    for sets in [json!([set]), set] {
        let found = findings(2, [with(degraded.clone(), "/status/pinnedImageSets", sets)]);
        assert!(found[0].message.ends_with("failed to fetch pinned images: `base`: manifest unknown"));
    }
}

#[test]
fn a_pools_own_conditions_count_unless_its_nodes_are_in_the_input() {
    let saying = |kind, message| with(pool(), "/status/conditions", json!([condition(kind, "True", message, 1)]));
    assert_eq!(causes(2, [saying("RenderDegraded", "bad ignition")]), json!([["render", []]]));
    assert_eq!(causes(2, [saying("NodeDegraded", "")]), json!([["failure", []]]));
    assert_eq!(findings(2, [saying("NodeDegraded", r#"Node a is reporting: "disk full""#), node("a", &[])]), []);
}

#[test]
fn a_large_cluster_still_reads_the_machine_config_nodes_that_matter() {
    let updating = (0..600).map(|number| node(&format!("n{number}"), &[]));
    let detail = mcn("z", &[condition("NodeDegraded", "True", "disk full", 1)]);
    let found = findings(2, updating.chain([failed("z", ""), detail]));
    assert_eq!((found.len(), &found[0].data["error"]), (1, &json!("disk full")));
}

#[test]
fn only_the_registrys_errors_are_called_a_failed_pull() {
    for (end, cause) in
        [("manifest unknown", "image-pull"), ("No enabled repositories", "failure"), ("No space left", "failure")]
    {
        let error = format!("failed to update OS to registry.example.com/os: error running rpm-ostree rebase: {end}");
        assert_eq!(causes(0, [failed("a", &error)]), json!([[cause, ["a"]]]), "{end}");
    }
}

#[test]
fn a_node_that_has_been_given_another_config_is_timed_like_any_update() {
    let refusing = |config| {
        let reason = format!("can't reconcile config {OLD} with {config}: ignition disks section contains changes");
        node("a", &[("state", "Unreconcilable"), ("reason", &reason)])
    };
    assert_eq!(causes(0, [refusing(NEW)]), json!([["validation", ["a"]]]));
    let mut scenario = cluster(0, [refusing("rendered-worker-0c")]);
    assert!(scenario.survey().is_clean());
    assert_eq!(scenario.wait(Duration::from_hours(1)).survey().rules(), ["pool/stuck"]);
}

#[test]
fn a_hand_over_and_a_slow_prefetch_count_only_once_they_have_lasted() {
    let hand_over = condition("RenderDegraded", "True", "ignoring MC 99-a generated by older version 1a", 0);
    let pool = with(pool(), "/status/conditions", json!([hand_over]));
    assert_eq!((causes(9, [pool.clone()]), causes(10, [pool])), (json!([]), json!([["render", []]])));

    let conditions =
        [condition("PinnedImageSetsProgressing", "True", "", 0), condition("PinnedImageSetsDegraded", "True", "", 58)];
    let set =
        json!([{"name": "base", "lastFailedGenerationError": "requeue: prefetching images incomplete after timeout"}]);
    let slow = with(mcn("a", &conditions), "/status/pinnedImageSets", set);
    assert_eq!(findings(59, [slow.clone()]), []);
    assert_eq!(findings(60, [slow])[0].severity, Severity::Warning);
}

#[test]
fn errors_that_differ_in_an_id_do_not_get_a_finding_each() {
    let nodes = ('a'..='z').map(|letter| failed(&format!("n{letter}"), &format!("unit {letter} failed")));
    let found = findings(0, nodes);
    assert_eq!((found.len(), found.iter().map(|finding| finding.extent).sum::<u32>()), (6, 26));
}

#[test]
fn the_operators_copy_of_an_error_counts_unless_the_pool_is_in_the_input() {
    let quoted = format!("pool is degraded because nodes fail with \"1\": {:?}", r#"Node a is reporting: "disk full""#);
    let operator = json!({
        "apiVersion": "config.openshift.io/v1", "kind": "ClusterOperator", "metadata": {"name": "machine-config"},
        "status": {"extension": {"worker": quoted, "master": "all 3 nodes are at latest configuration"}},
    });
    let found = cluster(0, []).judge(operator.clone()).findings;
    assert_eq!(found[0].message, "pool `worker` is stuck because node `a` failed to update: disk full");
    assert!(cluster(0, [pool()]).judge(operator).is_clean());
}
