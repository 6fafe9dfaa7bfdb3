//! Other people's files, which are not ours to keep. A test reports a skip if one is not beside the repository.

use super::{JsonOutput, check};

fn shared(path: &str) -> Option<JsonOutput> {
    Some(check([plimsoll_testbed::shared(path)?]))
}

#[test]
fn the_bug_reports_name_their_faults() {
    for (file, rule) in [("cpms-recreate-loop.txt", "cpms/recreate-loop"), ("cpms-vsphere-rollout.txt", "cpms/rollout")]
    {
        let Some(answer) = shared(&format!("reports/{file}")) else { continue };
        assert_eq!((answer.rules(), answer.code), (vec![rule], 1), "{file}");
    }
}

#[test]
fn partial_clusters_are_undecided_and_show_no_drift() {
    for (entry, missing) in [
        ("cpms-vsphere-live-pair", &["oc get infrastructure", "only 1 Machine"][..]),
        ("cpms-vsphere-static-ip", &["oc get infrastructure", "matches no Machine"]),
        ("cpms-gcp-redacted", &["oc get controlplanemachineset"]),
        ("insights-sample", &["oc get controlplanemachineset"]),
    ] {
        let Some(answer) = shared(&format!("real/{entry}")) else { continue };
        assert!(
            missing.iter().all(|words| answer.undecided_reasons().contains(words)),
            "{entry}: {}",
            answer.undecided_reasons()
        );
        assert_eq!((answer.finding("cpms/rollout"), answer.code), (None, 3), "{entry}");
        assert_eq!(answer.finding("cpms/unknown-key").is_some(), entry == "cpms-vsphere-live-pair", "{entry}");
    }
}
