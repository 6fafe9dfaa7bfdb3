//! The same rules, for one write.

use plimsoll_sdk::{Operation, Severity};

use super::{fixtures::*, refusals::disk};

#[test]
fn a_write_is_warned_of_its_reboots_unless_it_is_the_operators() {
    let finding = only(cluster([]).admit(Operation::Create, "", "alice", chrony("worker")));
    assert!(finding.message.contains("will drain and reboot") && !finding.denies);
    let operator = "system:serviceaccount:openshift-machine-config-operator:machine-config-controller";
    assert_clean(cluster([]).admit(Operation::Create, "", operator, chrony("worker")));
    assert_eq!(
        cluster([]).admit(Operation::Delete, "", "alice", template("worker")).findings[0].rule,
        "machineconfig/generated"
    );
}

#[test]
fn a_refusal_denies_only_where_that_is_turned_on() {
    let denies = |value| {
        only(cluster([]).set("deny-refused", value).admit(Operation::Create, "", "alice", disk("worker"))).denies
    };
    assert!(denies("true") && !denies("false"));
}

#[test]
fn a_node_is_reviewed_only_for_a_move_between_pools() {
    let review = |node| cluster(custom_pool("infra")).admit(Operation::Update, "", "alice", node);
    assert_eq!(only(review(with_role(node("worker-0"), "infra"))).data["nodes"], json!(["worker-0"]));
    assert_clean(review(set(node("worker-0"), "/metadata/labels/rack", "7")));
}

#[test]
fn what_is_not_known_is_a_warning_and_undecided_only_where_refusals_deny() {
    let review = |value| {
        cluster_without("00-worker").set("deny-refused", value).admit(Operation::Create, "", "alice", chrony("worker"))
    };
    let finding = only(review("false"));
    assert!(finding.severity == Severity::Warning && finding.message.contains("is not known"));
    assert_undecided(&review("true"), "is not known");
}
