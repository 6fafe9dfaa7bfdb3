//! Which Pods the eviction API would refuse.
//!
//! [`assess`] answers for one budget, and [`report_in_the_way`] for the Nodes that a change would drain. Pods and
//! workloads are never cached: they are read on demand, and only for a budget that [could refuse](could_refuse) one.

mod assess;
mod controller;
mod decision;
mod in_the_way;
mod kinds;
mod obstacle;
mod owners;
mod reader;
mod refusal;
mod selector;
mod topology;

use openshift::question;
use plimsoll_sdk::{Parameter, Policy, Rule, Severity};

pub use assess::{Assessment, assess, could_refuse, neighbours};
pub use controller::Tally;
pub use in_the_way::{InTheWay, report_in_the_way};
pub use kinds::{Budget, DaemonSet, Deployment, Pod, ReplicaSet, ReplicationController, StatefulSet};
pub use obstacle::Obstacle;
pub use owners::declared_replicas;
pub use reader::Reader;
pub use refusal::{Refusal, collect_command, name_pods, what_is_missing, with_refusals};
pub use selector::Selector;
pub use topology::Topology;

/// `drain/blocked`, without its page, which the `drain` component adds.
pub const RULE: Rule =
    Rule::new("drain/blocked", Severity::Warning, "A disruption budget would hang a drain").answers(question::UPDATE);

/// The default is the time after which the machine config operator calls a drain failed.
const BLOCKED_AFTER: Parameter =
    Parameter::new("drain-blocked-after", "How long a budget may be short of healthy Pods before that is a warning")
        .or("1h")
        .duration();

/// Declares the rule and all else that [`report_in_the_way`] needs.
pub fn declare(policy: Policy) -> Policy {
    declare_lookups(policy.rule(RULE))
}

/// Declares the kinds and the parameter, for a policy that declares the rule itself.
pub fn declare_lookups(policy: Policy) -> Policy {
    Topology::declare(policy)
        .parameter(BLOCKED_AFTER)
        .reads::<Budget>()
        .reads_fresh::<Pod>()
        .reads_fresh::<ReplicaSet>()
        .reads_fresh::<Deployment>()
        .reads_fresh::<StatefulSet>()
        .reads_fresh::<ReplicationController>()
        .reads_fresh::<DaemonSet>()
}
