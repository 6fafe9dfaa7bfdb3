use serde_json::{Value, json};

use super::fixtures::{causes, condition, findings, mcn, node, pool, with};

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
            "apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"namespace": namespace, "name": name},
            "status": {"disruptionsAllowed": allowed, "expectedPods": 1},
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
    assert_eq!(findings(70, objects[..4].to_vec())[0].data["budgets"], json!(["mail/queue", "shop/db"]));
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
