//! Follows an update to the operators that it waits on, and an operator to its pools and Nodes.

use std::time::Duration;

use openshift::{
    cluster_operator::{ClusterOperator, MACHINE_CONFIG},
    cluster_version::ClusterVersion,
    node::Node,
    pool::{self, Pool},
    timeout::Age,
    trouble,
    words::{short_list, word_after},
};
use plimsoll_sdk::{Context, Finding, Object, Reference, Resource, Time, meta::Condition};

/// A longer list of suspects would only be more of one outage.
const MAX_NODES: usize = 20;

/// The platform's operators, as far as the input has them.
pub struct Operators {
    pub all: Vec<Object<ClusterOperator>>,
    /// The newest time in them and in the ClusterVersion. Files are often saved on different days, so a newer Node does
    /// not show that an operator was still unhealthy by then.
    reached: Option<Time>,
}

impl Operators {
    pub fn look_up(cx: &Context) -> Self {
        let all = cx.select::<ClusterOperator>(None, "").unwrap_or_default();
        let cluster = ClusterVersion::look_up(cx).ok().flatten();
        let lists = all.iter().map(|it| &it.status.conditions).chain(cluster.iter().map(|it| &it.status.conditions));
        let reached = lists.flat_map(|list| &list.0).filter_map(|condition| condition.last_transition_time).max();
        Self { all, reached }
    }

    pub fn get(&self, name: &str) -> Option<&Object<ClusterOperator>> {
        self.all.iter().find(|operator| operator.name() == name)
    }

    pub fn age(&self, since: Option<Time>, limit: Duration, cx: &mut Context) -> Age {
        Age::of(since, limit, self.reached, cx)
    }
}

/// The operators that a message of the cluster version operator names, in any of its wordings.
pub fn named_operators(message: &str) -> Vec<&str> {
    const BEFORE_NAMES: [&str; 8] = [
        "luster operator ",
        "luster operators ",
        "waiting on ",
        " minutes on ",
        " minutes and ",
        "for these operators: ",
        "still updating: ",
        "have not yet rolled out: ",
    ];
    let is_name = |word: &str| {
        word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
            && !matches!(word, "" | "are" | "have" | "has" | "is")
    };
    let mut names = Vec::new();
    for rest in BEFORE_NAMES.iter().flat_map(|phrase| message.split(phrase).skip(1)) {
        for word in rest.split_whitespace() {
            let name = word.trim_end_matches(',');
            if is_name(name) && !names.contains(&name) {
                names.push(name);
            }
            if name == word {
                break;
            }
        }
    }
    names
}

/// What an operator may be waiting on. Whether that is at fault is for the rules about pools and Nodes to say.
#[derive(Default)]
pub struct Suspects {
    /// The likeliest first.
    objects: Vec<Reference>,
    /// What the operator itself names, such as "pool `master`".
    named: Option<String>,
    /// The operator's own words, or a pool's, show that it is more than a guess.
    pub is_certain: bool,
}

impl Suspects {
    /// `complaint` is the condition in which the operator says what is wrong, if it does.
    pub fn of(name: &str, operator: Option<&ClusterOperator>, complaint: Option<&Condition>, cx: &Context) -> Self {
        let (reason, message) = complaint.map_or(("", ""), |it| (it.reason.as_str(), it.message.as_str()));
        let is_about_pools = reason.contains("Pool") || message.contains("Pool") || reason.is_empty();
        if name == MACHINE_CONFIG && is_about_pools {
            return Self::pools(operator, message, cx);
        }
        Self::nodes(reason, message, cx)
    }

    /// The operator waits for every degraded pool, and for those of the control plane to finish.
    fn pools(operator: Option<&ClusterOperator>, message: &str, cx: &Context) -> Self {
        let pools = cx.select::<Pool>(None, "").unwrap_or_default();
        let degraded = pools.iter().filter(|pool| pool.status.conditions.is_true("Degraded")).map(Object::name);
        let reported = operator.into_iter().flat_map(ClusterOperator::degraded_pools).map(|(name, _)| name);
        let named = word_after(message, "MachineConfigPool ").or(word_after(message, "error pool "));
        let paused = pools.iter().filter(|it| it.spec.paused && pool::is_control_plane(it.name())).map(Object::name);
        let mut names = Vec::new();
        for name in degraded.chain(reported).chain(named).chain(paused) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let is_certain = !names.is_empty();
        let unfinished = pools.iter().filter(|it| pool::is_control_plane(it.name()) && it.has_update_waiting());
        if !is_certain {
            names.extend(unfinished.map(Object::name));
        }
        Self {
            objects: names.iter().map(|name| Pool::API.reference(None, name)).collect(),
            named: (!names.is_empty()).then(|| format!("pool {}", short_list(&names))),
            is_certain,
        }
    }

    fn nodes(reason: &str, message: &str, cx: &Context) -> Self {
        let down =
            cx.select_by_condition::<Node>(None, &[("Ready", "False"), ("Ready", "Unknown")]).unwrap_or_default();
        let is_named =
            |name: &str| message.split(|c: char| !c.is_alphanumeric() && !".-".contains(c)).any(|it| it == name);
        let quoted = word_after(message, "nodes not ready: node ");
        let name = quoted.or(down.iter().map(Object::name).take(MAX_NODES).find(|name| is_named(name)));
        if let Some(name) = name {
            let named = Some(format!("node `{name}`, which is not ready"));
            return Self { objects: vec![Node::API.reference(None, name)], named, is_certain: true };
        }

        // A Pod of the control plane has no other Node to go to, and a DaemonSet needs every Node.
        let needs_masters =
            ["UnavailablePod", "UnavailableReplicas", "GuardController"].iter().any(|it| reason.contains(it));
        let needs_all = message.to_ascii_lowercase().contains("daemonset") || message.contains("DNS pods");
        let is_needed =
            |node: &&Object<Node>| needs_all || needs_masters && node.pool().is_some_and(pool::is_control_plane);
        let nodes = down.iter().filter(is_needed).take(MAX_NODES).map(|node| node.reference().clone());
        let master_pool = needs_masters.then(|| Pool::API.reference(None, "master"));
        Self { objects: nodes.chain(master_pool).collect(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// Makes a finding the symptom of whichever suspect another finding explains.
    pub fn blame(&self, finding: Finding) -> Finding {
        self.objects.iter().fold(finding, |finding, object| finding.symptom_of(object, trouble::HEALTH))
    }

    /// Adds the link from the operator to what it names.
    pub fn link(&self, finding: Finding, operator: &str) -> Finding {
        match &self.named {
            Some(named) => finding.link(format!("operator `{operator}` waits on {named}")),
            None => finding,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_are_found_in_each_wording() {
        for (message, names) in [
            ("Cluster operator console is degraded", &["console"][..]),
            ("Cluster operators etcd, kube-apiserver are degraded", &["etcd", "kube-apiserver"]),
            ("Unable to apply 4.20.8: wait has exceeded 40 minutes for these operators: etcd, dns", &["etcd", "dns"]),
            ("Working towards 4.18.5: 706 of 901 done (78% complete), waiting on network", &["network"]),
            ("Working towards 4.15.0: 3 of 9 done, waiting up to 40 minutes on cluster-api", &["cluster-api"]),
            (
                "waiting on dns over 30 minutes and machine-config over 90 minutes which is longer",
                &["dns", "machine-config"],
            ),
            ("Some cluster operators are still updating: dns", &["dns"]),
            ("Unable to apply 4.18.5: some cluster operators have not yet rolled out", &[]),
            ("Could not update deployment \"a/b\" (5 of 9)", &[]),
        ] {
            assert_eq!(named_operators(message), names, "{message}");
        }
    }
}
