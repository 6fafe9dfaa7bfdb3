//! Policies change under a gate that is in use.

use std::time::Duration;

use plimsoll_testbed::{Component, Load, Upgrade, measure, parse_objects};

use super::{gate::enforcing, *};

#[test]
fn under_load_100_swaps_with_broken_files_among_them_fail_no_request_and_leak_nothing() {
    let Some(cluster) = cluster() else { return };
    let (installation, replica) = enforcing(&cluster, &[]);
    let digest = || replica.policy("olm").unwrap()["digest"].clone();
    let (bundled, olm) = (digest(), Component::bundled("olm"));
    let load = Load::start(&cluster.api, &replica.api, Duration::from_millis(50));
    let mut memory = Vec::new();
    for swap in 0..100 {
        // Three versions take turns, since compiling a hundred would take minutes. The soak does that.
        match swap % 10 {
            5 => installation.swap_broken(&replica, olm.broken()),
            _ => installation.swap(&replica, olm.variant(swap % 3)),
        }
        memory.extend(replica.process.resident_megabytes());
    }
    installation.policies.project(&[]);
    replica.process.until("the bundled policy is back", || (digest() == bundled).then_some(()));

    let tally = load.finish();
    assert!(tally.wrong == 0 && tally.right > 100, "{tally:#?}");
    assert!(memory.is_empty() || measure::is_flat(&memory), "{:?}", measure::quarters(&memory));
    println!("{tally:?}; resident MB by quarter: {:.1?}", measure::quarters(&memory));
}

#[test]
fn a_policy_that_is_turned_on_gets_its_kinds_watched_and_a_warning_about_the_registration() {
    let Some(cluster) = cluster() else { return };
    let needs = cluster.file("mcn-needs.yaml");
    let mut values = parse_objects(&run(&cluster, &["manifests", "-o", "helm"]).stdout).remove(0);
    values["needs"]["validating"]
        .as_array_mut()
        .unwrap()
        .retain(|webhook| text(&webhook["name"]).contains("machineconfig"));
    fs::write(&needs, values.to_string()).unwrap();
    Upgrade::create(&cluster.api, "ledger").set_gate(false).ok();
    let (installation, replica) =
        enforcing(&cluster, &["--values", utf8(&needs), "--set=config.skip={olm/*,upgrade/*,cpms/*}"]);
    assert!(!replica.api.get("/metrics").text.contains("OperatorCondition"));

    installation.config.project(&[("plimsoll.yaml", "mode: enforce".into())]);
    replica.process.wait_for_log("does not send UPDATE of `clusterserviceversions.operators.coreos.com/status`");
    replica.process.until("it is audited", || {
        (cluster.audit_results() == [format!("{CLOSED} ledger/ledger.v1.4.2")]).then_some(())
    });
}
