use plimsoll_sdk::testing::Scenario;
use serde_json::json;

use super::fixtures::{gate, old, pending, time};

#[test]
fn it_says_by_whom_since_when_what_waits_and_how_to_open_it() {
    let outcome = Scenario::new(crate::policy()).given(old()).given(pending()).judge(gate(2, "False", 10));
    let [finding] = &outcome.findings[..] else { panic!("expected one finding") };
    assert_eq!(finding.message, "`v2` must wait to replace `v1` while the operator says Upgradeable=False: migrating");
    assert_eq!(finding.path.as_deref(), Some("/spec/conditions/0/status"));
    assert_eq!((&finding.data["since"], &finding.data["waiting"]), (&json!(time(10)), &json!(["v2"])));
    assert!(finding.help[0].contains("oc patch operatorcondition v1 -n ledger --type=merge -p '{"));
}

#[test]
fn it_needs_no_csvs() {
    let closed = Scenario::new(crate::policy()).judge(gate(2, "False", 10));
    assert_eq!((closed.rules(), closed.undecided), (vec!["olm/gate-closed"], vec![]));
    assert!(Scenario::new(crate::policy()).judge(gate(2, "True", 10)).is_clean());
}
