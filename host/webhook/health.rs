//! The truth about each policy: whether it is loaded, registered, synced and enforcing, and why not.

use std::{collections::BTreeMap, sync::Arc};

use serde::Serialize;

use crate::{
    checker::Reviewer,
    model::{ApiResource, Cause, Problem},
    policy::{ConfiguredPolicy, PolicyStatus},
};

/// What a service has found out, beyond what the running policies show.
#[derive(Default)]
pub(crate) struct Health {
    pub load: LoadHealth,
    /// By policy. `None` where there is no registration to compare them with.
    pub registration: Option<BTreeMap<Arc<str>, Comparison>>,
    /// No requests are expected, so nothing enforces.
    pub is_audit_only: bool,
    /// By policy, the kinds that it reads uncached and that RBAC withholds.
    pub forbidden_reads: BTreeMap<Arc<str>, Vec<ApiResource>>,
    /// The namespace of the service account, for the commands that grant it a right.
    pub namespace: String,
}

/// How the last attempt to load everything went.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct LoadHealth {
    pub errors: Vec<Problem>,
    pub notices: Vec<Problem>,
    /// By name or origin, why the latest version of a policy does not run. An earlier one may.
    pub refusals: BTreeMap<String, String>,
    /// The names and origins of which no version runs.
    pub missing: Vec<String>,
    /// A new replica would enforce less than it is meant to, so it must not take requests yet.
    pub is_incomplete: bool,
    /// What became of each `Policy` object.
    pub objects: BTreeMap<String, ObjectOutcome>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct ObjectOutcome {
    pub generation: i64,
    /// Some version of it runs.
    pub is_running: bool,
    /// Why that generation does not.
    pub refusal: Option<String>,
}

/// A version of a policy beside the registration.
pub(crate) struct Comparison {
    pub policy: Arc<ConfiguredPolicy>,
    /// Why it may miss requests.
    pub gaps: Vec<String>,
}

/// An entry of `/policies`.
#[derive(Serialize)]
pub(crate) struct PolicyState {
    #[serde(flatten)]
    pub status: PolicyStatus,
    #[serde(flatten)]
    pub conditions: Conditions,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Conditions {
    /// Some version of it runs.
    pub loaded: bool,
    /// That is the latest.
    pub up_to_date: bool,
    /// The API server sends it every request that it reviews. `None` where that is not known.
    pub registered: Option<bool>,
    /// It can read every kind that it needs.
    pub synced: bool,
    /// It is loaded, registered and synced, and can deny or mutate.
    pub enforcing: bool,
    /// What is wrong.
    pub reasons: Vec<String>,
}

impl Health {
    /// Every loaded policy, in order of name.
    pub fn states(&self, reviewer: &Reviewer) -> Vec<PolicyState> {
        let policies = reviewer.policies();
        let state = |status: PolicyStatus| {
            let mut conditions = match policies.get(&status.name) {
                Some(policy) => self.conditions(policy, reviewer),
                None => Conditions { loaded: true, synced: true, ..Conditions::default() },
            };
            let refusal = [&status.name, &status.origin].into_iter().find_map(|key| self.load.refusals.get(key));
            conditions.up_to_date = refusal.is_none();
            conditions.reasons.splice(..0, refusal.map(|refusal| format!("an earlier version runs: {refusal}")));
            PolicyState { status, conditions }
        };
        policies.statuses().into_iter().map(state).collect()
    }

    /// What is asked for and has not loaded, by name or origin.
    pub fn missing(&self) -> impl Iterator<Item = (&str, Conditions)> {
        self.load.missing.iter().map(|name| {
            let reasons = Vec::from_iter(self.load.refusals.get(name).cloned());
            (name.as_str(), Conditions { reasons, ..Conditions::default() })
        })
    }

    /// What has not loaded has judged nothing, and an audit without it must not look clean.
    #[cfg(feature = "service")]
    pub fn undecided(&self) -> impl Iterator<Item = crate::model::Undecided> {
        self.missing().map(|(name, conditions)| {
            crate::model::Undecided::by_host(format!("`{name}` has not loaded: {}", conditions.reasons.join("; ")))
        })
    }

    fn conditions(&self, policy: &Arc<ConfiguredPolicy>, reviewer: &Reviewer) -> Conditions {
        let reviews = policy.manifest.kinds.iter().any(|usage| !usage.admit.is_empty());
        let gaps = self.registration.as_ref().map(|compared| match compared.get(&policy.name) {
            Some(comparison) if comparison.policy.needs_same_requests(policy) => comparison.gaps.clone(),
            _ => Vec::from_iter(reviews.then(|| "it has not been compared with the registration yet".into())),
        });
        let registered = gaps.as_ref().map(Vec::is_empty);
        let unsynced = self.unsynced(policy, reviewer);
        let synced = unsynced.is_empty();
        Conditions {
            loaded: true,
            up_to_date: true,
            registered,
            synced,
            enforcing: reviews
                && !self.is_audit_only
                && (policy.may_deny() || policy.mutates)
                && synced
                && registered != Some(false),
            reasons: [gaps.unwrap_or_default(), unsynced].concat(),
        }
    }

    /// Every missing permission is one reason, with the commands that grant them.
    fn unsynced(&self, policy: &ConfiguredPolicy, reviewer: &Reviewer) -> Vec<String> {
        let mut forbidden: Vec<_> = self.forbidden_reads.get(&policy.name).into_iter().flatten().collect();
        let mut reasons = Vec::new();
        for (view, why) in reviewer.unsynced_kinds(policy) {
            if why.cause == Cause::Forbidden { forbidden.push(&view.usage.api) } else { reasons.push(why.message) }
        }
        let mut resources: Vec<_> = forbidden.into_iter().map(ApiResource::qualified_name).collect();
        resources.sort();
        resources.dedup();
        if !resources.is_empty() {
            let commands = grant_commands(&policy.name, &self.namespace, &resources);
            reasons.push(format!("it may not read all that it audits and looks up; {commands}"));
        }
        reasons
    }
}

/// How to let the gate in a namespace read some resources, for one policy.
pub(crate) fn grant_commands(policy: &str, namespace: &str, resources: &[String]) -> String {
    let (role, resources) = (format!("plimsoll-{policy}"), resources.join(","));
    format!(
        "grant that with `oc create clusterrole {role} --verb=get,list,watch --resource={resources}` and \
         `oc create clusterrolebinding {role} --clusterrole={role} --serviceaccount={namespace}:plimsoll`"
    )
}
