//! A refused Pod, and how findings list them.

use std::collections::BTreeSet;

use openshift::words::{count, short_list};
use plimsoll_sdk::{Finding, Object, Table, Unknown, meta::quote};
use serde_json::{Value, json};

use crate::{
    kinds::{Budget, Pod},
    obstacle::Obstacle,
};

/// The most Pods that a finding's table shows. Its data names them all.
const MAX_ROWS: usize = 20;

/// A Pod that a drain could not evict.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Refusal {
    /// That of the Pod and of its budgets.
    pub namespace: String,
    /// The Pod's name.
    pub pod: String,
    /// The Node that it holds up.
    pub node: String,
    /// The name of the budget that was assessed.
    pub budget: String,
    /// Why it is refused.
    pub obstacle: Obstacle,
}

impl Refusal {
    pub(crate) fn new(pod: &Object<Pod>, budget: &Object<Budget>, obstacle: Obstacle) -> Self {
        Self {
            namespace: pod.namespace().unwrap_or_default().into(),
            pod: pod.name().into(),
            node: pod.node().unwrap_or_default().into(),
            budget: budget.name().into(),
            obstacle,
        }
    }

    /// The names of all the budgets that select the Pod.
    pub fn budgets(&self) -> impl Iterator<Item = &str> {
        let others = if let Obstacle::Overlap(others) = &self.obstacle { others.as_slice() } else { &[] };
        [&self.budget].into_iter().chain(others).map(String::as_str)
    }

    fn qualified(&self, name: &str) -> String {
        format!("{}/{name}", self.namespace)
    }
}

/// "Pod `shop/web-0` on `worker-1`", or "3 Pods on `worker-1` and `worker-2`".
pub fn name_pods(refusals: &[Refusal]) -> String {
    let nodes = Vec::from_iter(BTreeSet::from_iter(refusals.iter().map(|refusal| &refusal.node)));
    match refusals {
        [only] => format!("Pod `{}` on `{}`", only.qualified(&only.pod), only.node),
        _ => format!("{} on {}", count(refusals.len(), "Pod"), short_list(&nodes)),
    }
}

/// Gives a finding its table and extent, and adds `pods`, `nodes`, `budgets` and `heals` to its data.
pub fn with_refusals(finding: Finding, refusals: &[Refusal]) -> Finding {
    let mut table = Table::new("Refused evictions", &["Pod", "Node", "Budget", "Cause", "Can heal"]);
    let (lasting, healing): (Vec<_>, Vec<_>) = refusals.iter().partition(|refusal| !refusal.obstacle.can_heal());
    for refusal in lasting.iter().chain(&healing).take(MAX_ROWS) {
        let Refusal { pod, node, obstacle, .. } = refusal;
        let budgets = Vec::from_iter(refusal.budgets()).join(", ");
        let heals = if obstacle.can_heal() { "yes" } else { "no" };
        table.push([refusal.qualified(pod), node.clone(), budgets, obstacle.cause().into(), heals.into()], false);
    }
    if refusals.len() > MAX_ROWS {
        table.title = format!("Refused evictions ({MAX_ROWS} of {}; `-o json` names all)", refusals.len());
    }

    let pods: BTreeSet<_> = refusals.iter().map(|refusal| refusal.qualified(&refusal.pod)).collect();
    let nodes: BTreeSet<_> = refusals.iter().map(|refusal| &refusal.node).collect();
    let budgets: BTreeSet<_> =
        refusals.iter().flat_map(|refusal| refusal.budgets().map(|name| refusal.qualified(name))).collect();
    let mut data = finding.data.as_object().cloned().unwrap_or_default();
    let added = [
        ("pods", json!(pods)),
        ("nodes", json!(nodes)),
        ("budgets", json!(budgets)),
        ("heals", json!(lasting.is_empty())),
    ];
    data.extend(added.map(|(key, value)| (key.into(), value)));
    finding.data(Value::Object(data)).table(table).extent(refusals.len())
}

/// The command that collects all that an assessment reads, in one namespace or in all.
pub fn collect_command(namespace: Option<&str>) -> String {
    let scope = namespace.map_or("-A".into(), |namespace| format!("-n {}", quote(namespace)));
    format!("oc get pods,pdb,deploy,rs,sts,rc,ds {scope} -o yaml")
}

/// A failed lookup's message without its advice, which names one kind where [`collect_command`] names them all.
pub fn what_is_missing(unknown: &Unknown) -> &str {
    unknown.message.split_once("; add it with").map_or(&unknown.message, |(missing, _)| missing)
}
