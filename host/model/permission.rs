//! Makes one undecided entry of all the reads that the cluster refused, with the RBAC that would allow them.

use std::collections::{BTreeMap, BTreeSet};

use super::Undecided;
use crate::common::text::quote_for_shell;

const ROLE: &str = "plimsoll-reader";

/// A read that the API server forbade.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MissingPermission {
    /// Such as `machines.machine.openshift.io`.
    pub resource: String,
    /// The one namespace in which the policies need it.
    pub namespace: Option<String>,
    /// The one object that they need.
    pub name: Option<String>,
    /// What they were told. An undecided entry that follows from the refusal quotes it.
    pub refusal: String,
}

pub(super) fn gather(undecided: &mut Vec<Undecided>, missing: &[MissingPermission]) {
    let is_refused =
        |entry: &mut Undecided| missing.iter().any(|permission| entry.reason.contains(&permission.refusal));
    let policies: BTreeSet<_> = undecided.extract_if(.., is_refused).map(|entry| entry.policy).collect();
    if policies.is_empty() {
        return;
    }
    let resources: BTreeSet<_> = missing.iter().map(|permission| permission.resource.as_str()).collect();
    let reason = format!(
        "permissions are missing, so these policies could not finish: {}; the cluster forbids reading `{}`",
        Vec::from_iter(policies).join(", "),
        Vec::from_iter(resources).join("`, `"),
    );
    undecided.insert(0, Undecided { help: commands(missing), ..Undecided::by_host(reason) });
}

/// A role and its binding for each scope, so that no command grants more than the policies need.
fn commands(missing: &[MissingPermission]) -> Vec<String> {
    let mut by_scope: BTreeMap<_, BTreeSet<&str>> = BTreeMap::new();
    for MissingPermission { resource, namespace, name, .. } in missing {
        by_scope.entry((namespace, name)).or_default().insert(resource);
    }
    let mut commands = vec!["an administrator can grant them, with your name in place of USER:".into()];
    for ((namespace, name), resources) in by_scope {
        let (role, rights) = match name {
            Some(name) => (format!("{ROLE}-{name}"), format!("--verb=get --resource-name={}", quote_for_shell(name))),
            None => (ROLE.into(), "--verb=get,list,watch".into()),
        };
        let (kind, place) = match namespace {
            Some(namespace) => ("role", format!(" -n {}", quote_for_shell(namespace))),
            None => ("clusterrole", String::new()),
        };
        let (role, resources) = (quote_for_shell(&role), Vec::from_iter(resources).join(","));
        commands.push(format!("oc create {kind} {role}{place} {rights} --resource={resources}"));
        commands.push(format!("oc create {kind}binding {role}{place} --{kind}={role} --user=USER"));
    }
    commands
}
