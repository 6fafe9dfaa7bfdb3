use plimsoll_sdk::{Finding, Severity, testing::Scenario};
use serde_json::json;

use super::fixtures::{OLD, cluster, idle, node, time};

const MANAGES: &str = "Starting to manage node: a";
const FAILS: &str = r#"Marking Degraded due to: "open \"/etc/x\": denied""#;
const REFUSED: &str = r#"error when evicting pods/"db-0" -n "shop" (will retry after 5s): Cannot evict pod"#;

fn paste() -> Scenario {
    Scenario::new(crate::policy())
}

/// Each line comes with its minute.
fn read(mut scenario: Scenario, lines: &[(u32, &str)]) -> Vec<Finding> {
    for (minute, text) in lines {
        scenario.line("a.log", text, time(*minute).parse().ok());
    }
    scenario.survey().findings
}

#[test]
fn a_daemons_log_counts_for_what_it_ends_on() {
    let found = read(paste(), &[(0, MANAGES), (0, "Desired config: rendered-infra-1f"), (1, FAILS), (9, FAILS)]);
    assert_eq!(found[0].message, r#"pool `infra` is stuck because node `a` failed to update: open "/etc/x": denied"#);
    assert_eq!((&found[0].data["since"], found[0].quotes.len()), (&json!(time(1)), 1));
    assert!(!found[0].help[0].contains("log"));

    let recovered = [(1, FAILS), (2, "In desired state rendered-infra-1f")];
    assert_eq!(read(paste(), &recovered), []);
    assert_eq!(read(paste(), &[&recovered[..], &[(7, FAILS)]].concat())[0].data["since"], json!(time(7)));
}

#[test]
fn a_node_overrules_its_log_and_an_archives_clock_an_old_line() {
    let lines = [(0, MANAGES), (1, FAILS)];
    assert_eq!(read(cluster(2, [idle("a", OLD)]), &lines), []);
    assert_eq!(read(cluster(2, [idle("b", OLD)]), &lines), [], "the Node is gone");
    assert_eq!((read(cluster(60, []), &lines).len(), read(cluster(61, []), &lines).len()), (1, 0));
}

#[test]
fn a_log_gives_the_end_of_an_error_that_the_annotation_cuts() {
    let error = format!("failed: {} because the disk is full", "step ".repeat(500));
    let failed = node("a", &[("state", "Degraded"), ("reason", &error[..2000])]);
    let found = read(cluster(2, [failed]), &[(1, &format!("Marking Degraded due to: {error}"))]);
    assert!(found.len() == 1 && found[0].message.ends_with("because the disk is full"), "{found:?}");
}

#[test]
fn a_drain_that_fails_is_a_warning_until_it_has_lasted_and_nothing_once_it_ends() {
    let severities = |last: &[(u32, &str)]| {
        let found = read(paste(), &[&[(0, "node a: initiating drain"), (1, REFUSED)], last].concat());
        assert!(found.iter().all(|it| it.data["pods"] == json!(["shop/db-0"]) && !it.help[0].contains("oc logs")));
        found.iter().map(|finding| finding.severity).collect::<Vec<_>>()
    };
    assert_eq!(severities(&[]), [Severity::Warning]);
    assert_eq!(severities(&[(60, REFUSED)]), [Severity::Error]);
    assert_eq!(
        severities(&[(2, "node a: drain exceeded timeout: 1h0m0s. Will continue to retry.")]),
        [Severity::Error]
    );
    assert_eq!(severities(&[(2, "node a: Evicted pod shop/db-0")]), []);
    assert_eq!(severities(&[(70, REFUSED), (71, "node a: operation successful; applying completion annotation")]), []);
}

#[test]
fn a_refusal_is_given_to_no_node_while_two_are_draining() {
    let failed =
        r#"node b: Drain failed. Error message from drain: error when evicting pods/"mq-0" -n "mail": timeout"#;
    let found =
        read(paste(), &[(0, "node a: initiating drain"), (0, "node b: initiating drain"), (1, REFUSED), (2, failed)]);
    assert_eq!((&found[0].data["nodes"], &found[0].data["pods"]), (&json!(["b"]), &json!(["mail/mq-0"])));
}

#[test]
fn a_drain_by_hand_is_read_too() {
    assert_eq!(read(paste(), &[(0, REFUSED)])[0].message, "a node failed to drain: it cannot remove Pod `shop/db-0`");
    assert_eq!(read(paste(), &[(0, REFUSED), (1, "node/a drained")]), []);
}
