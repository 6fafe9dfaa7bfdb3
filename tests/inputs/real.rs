//! Bug reports and real inputs, which are kept outside the repository and used when they are there.

use super::*;

fn shared(path: &str) -> Option<Checked> {
    plimsoll_testbed::shared(path).map(check)
}

#[test]
fn reports_and_logs_name_their_fault() {
    for (path, rule, detail) in [
        ("reports/mcn-order.txt", "mcn/status-ahead-of-spec", "rendered-worker-25fcd6bb"),
        ("reports/cpms-recreate-loop.txt", "cpms/recreate-loop", "authoritativeAPI"),
        ("reports/cpms-vsphere-rollout.txt", "cpms/rollout", "demo-vs07c-p6258-master-2"),
        ("recorded/cpms/loop-4.19.log", "cpms/recreate-loop", "7 times"),
        ("recorded/cpms/loop-4.19.audit.jsonl", "cpms/recreate-loop", "7 times"),
        ("real/mcn-describe-degraded", "pool/stuck", "file exists"),
    ] {
        let Some(checked) = shared(path) else { continue };
        assert_eq!(checked.rules(), [rule], "{path}");
        assert!(checked.says("findings", detail) && checked.code != 2, "{path}");
    }
}

#[test]
fn packed_must_gathers_are_clean() {
    for checked in ["real/must-gather-aws.tar.xz", "real/must-gather-vsphere.tar.xz"].into_iter().filter_map(shared) {
        assert_eq!((checked.code, checked.all("notices", "message")), (0, vec![]), "{checked:?}");
    }
}

#[test]
fn partial_inputs_are_neither_clean_nor_unreadable() {
    for (path, list, text) in [
        ("real/insights-sample", "undecided", "oc get controlplanemachineset"),
        ("real/gitops-acm-template", "summary", "\"checked\":0"),
        ("real/cpms-gcp-redacted/cpms.yaml", "notices", "\"line\":75"),
        ("real/mcn-describe-elided/pis-done.txt", "undecided", "oc get machineconfignode"),
        ("real/mcn-table-rollout/transcript.txt", "undecided", "oc get machineconfignodes -o yaml"),
        ("reports/olm-upgrade-race.txt", "undecided", "lost its line breaks"),
    ] {
        let Some(checked) = shared(path) else { continue };
        assert!([1, 3].contains(&checked.code) && checked.says(list, text), "{path}: {checked:?}");
    }
}
