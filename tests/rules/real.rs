//! Inputs from real clusters. They may not be copied into the repository, so each test reports a skip unless they
//! are beside it.

use plimsoll_testbed::shared;
use serde_json::{Value, json};

use super::support::{Checked, check};

fn check_shared(path: &str) -> Option<Checked> {
    Some(check([shared(path)?]))
}

/// One field of `data` in each finding whose rule starts with `rule`, sorted.
fn data(checked: &Checked, rule: &str, field: &str) -> Vec<Value> {
    let mut values: Vec<_> = checked.findings(rule).iter().map(|finding| finding["data"][field].clone()).collect();
    values.sort_by_key(Value::to_string);
    values
}

#[test]
fn a_stuck_drain_names_the_nodes_that_oc_calls_degraded() {
    let Some(folder) = shared("real/nodes-drain-stuck") else { return };
    let checked = check([&folder]);
    let status = std::fs::read_to_string(folder.join("oc-adm-upgrade-status.output")).unwrap();
    let degraded = status.lines().filter_map(|line| line.strip_suffix(" is degraded")?.rsplit(' ').next());
    let degraded: Vec<_> = degraded.collect();
    assert_eq!(degraded.len(), 7);
    assert_eq!(data(&checked, "pool/", "nodes"), [json!(degraded)]);
    let mut operators = data(&checked, "upgrade/blocked", "operator");
    operators.retain(Value::is_string);
    assert_eq!(operators, ["config-operator", "machine-config"]);
}

#[test]
fn described_nodes_show_their_failures_and_no_ordering_fault() {
    let Some(degraded) = check_shared("real/mcn-describe-degraded") else { return };
    assert_eq!((degraded.rules(), degraded.is_undecided("mcn")), (vec!["pool/stuck"], false));
    assert!(degraded.findings("")[0]["message"].as_str().unwrap().ends_with("/home/core: file exists"));

    for (file, causes) in [("pis-failed.txt", vec!["pinned-images"]), ("pis-done.txt", vec![])] {
        let Some(elided) = check_shared(&format!("real/mcn-describe-elided/{file}")) else { return };
        assert_eq!(data(&elided, "", "cause"), causes, "{file}");
        assert!(elided.is_undecided("mcn"), "{file}");
    }
}

#[test]
fn an_insights_archive_shows_what_blocks_its_update() {
    let Some(checked) = check_shared("real/insights-sample") else { return };
    assert_eq!(data(&checked, "upgrade/", "operator"), ["authentication", "etcd", "ingress"]);
    assert!(checked.findings("pool/").is_empty());
}

#[test]
fn healthy_must_gathers_are_clean() {
    for platform in ["aws", "vsphere"] {
        let Some(checked) = check_shared(&format!("real/must-gather-{platform}.tar.xz")) else { return };
        assert_eq!((checked.rules(), checked.code), (vec![], 0), "{platform}");
    }
}

#[test]
fn the_excerpts_of_the_bug_report_name_its_fault() {
    let Some(checked) = check_shared("reports/mcn-order.txt") else { return };
    assert_eq!((checked.rules(), checked.code), (vec!["mcn/status-ahead-of-spec"], 1));
    assert_eq!(data(&checked, "mcn/", "status"), ["rendered-worker-25fcd6bb6fc89837a77955fcd30ce025"]);
}
