//! Compares the webhook configurations with what the policies review and, if asked to, keeps them current.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use kube::{
    api::{GetParams, PostParams},
    core::Request,
};
use serde_json::Value;
use tokio::{sync::watch, time::timeout};

use crate::{
    cluster::{ApiError, Cluster},
    deploy::Registration,
    model::Phase,
    policy::{ConfiguredPolicy, PolicySet},
    webhook::{Gate, health::Comparison},
};

/// A watch would need the right to list, which the first release's RBAC does not give.
const INTERVAL: Duration = Duration::from_secs(2);

pub(super) struct Registrar {
    pub cluster: Cluster,
    pub gate: Gate,
    /// The name of both configurations.
    pub name: String,
    /// Whether this replica leads, if the leader is to keep them current.
    pub leading: Option<watch::Receiver<bool>>,
}

/// The validating configuration and the mutating one, or why each cannot be read.
type Stored = [(Phase, Result<Value, String>); 2];

impl Registrar {
    /// Runs until the policies' sender is dropped.
    pub async fn run(self, mut swaps: watch::Receiver<Arc<PolicySet>>) {
        let mut compared: Option<(Arc<PolicySet>, Stored, bool)> = None;
        let mut logged = BTreeSet::new();
        loop {
            let policies = swaps.borrow_and_update().clone();
            let is_writer = self.leading.as_ref().is_some_and(|leading| *leading.borrow());
            // An outage says nothing of the registration, so the last comparison stands.
            if let Some(mut stored) = self.read(&policies).await
                && !compared.as_ref().is_some_and(|(old, known, was_writer)| {
                    Arc::ptr_eq(old, &policies) && *known == stored && *was_writer == is_writer
                })
            {
                let is_settled = !is_writer || self.update(&mut stored, &policies).await;
                logged = self.compare(&stored, &policies, &logged);
                compared = is_settled.then_some((policies, stored, is_writer));
            }
            if let Ok(Err(_)) = timeout(INTERVAL, swaps.changed()).await {
                return;
            }
        }
    }

    /// A configuration that does not exist, or is not needed, is null. `None` during an outage.
    async fn read(&self, policies: &PolicySet) -> Option<Stored> {
        let mut stored = [Phase::Validate, Phase::Mutate].map(|phase| (phase, Ok(Value::Null)));
        let needs_mutating = self.leading.is_some() || policies.enabled.iter().any(|policy| policy.mutates);
        for (phase, slot) in stored.iter_mut().filter(|(phase, _)| *phase == Phase::Validate || needs_mutating) {
            let get = async {
                Ok(self.cluster.client().request(requests(*phase).get(&self.name, &GetParams::default())?).await?)
            };
            *slot = match get.await {
                Ok(object) => Ok(object),
                Err(ApiError::Unreachable(_)) => return None,
                Err(error) if error.is_missing_object() => Ok(Value::Null),
                Err(error) => Err(error.to_string()),
            };
        }
        Some(stored)
    }

    /// Returns whether that worked. A configuration is never created, so deleting one still takes the gate out of the path.
    async fn update(&self, stored: &mut Stored, policies: &PolicySet) -> bool {
        let mut has_worked = true;
        for (phase, slot) in stored {
            let Some(object) = slot.as_mut().ok().filter(|object| !object.is_null()) else { continue };
            let written = match Registration::new(object.clone(), *phase).updated(policies) {
                Ok(None) => continue,
                Ok(Some(updated)) => self.write(*phase, &updated).await.map_err(|error| error.to_string()),
                Err(cause) => Err(cause),
            };
            match written {
                Ok(written) => {
                    tracing::info!(?phase, "updated the registration");
                    *object = written;
                }
                Err(cause) => {
                    has_worked = false;
                    if let Some(repeats) = self.gate.state().log_throttle.allow(("registration", &cause)) {
                        tracing::error!(?phase, repeats, "cannot update the registration `{}`: {cause}", self.name);
                    }
                }
            }
        }
        has_worked
    }

    async fn write(&self, phase: Phase, object: &Value) -> Result<Value, ApiError> {
        let request = requests(phase).replace(&self.name, &PostParams::default(), object.to_string().into())?;
        Ok(self.cluster.client().request(request).await?)
    }

    /// Tells the gate of each policy's gaps, and logs those that are not among `logged`. Returns them all.
    fn compare(
        &self,
        stored: &Stored,
        policies: &PolicySet,
        logged: &BTreeSet<(Arc<str>, String)>,
    ) -> BTreeSet<(Arc<str>, String)> {
        let start = |policy: &Arc<ConfiguredPolicy>| {
            (policy.name.clone(), Comparison { policy: policy.clone(), gaps: Vec::new() })
        };
        let mut comparisons: BTreeMap<_, _> = policies.enabled.iter().map(start).collect();
        for (phase, object) in stored {
            let registration = Registration::new(object.clone().unwrap_or_default(), *phase);
            for (policy, unsent) in registration.gaps(policies) {
                let gap = self.describe_gap(*phase, object, &unsent);
                comparisons.get_mut(policy).into_iter().for_each(|comparison| comparison.gaps.push(gap.clone()));
            }
        }
        let gaps = comparisons
            .iter()
            .flat_map(|(name, comparison)| comparison.gaps.iter().map(|gap| (name.clone(), gap.clone())));
        let gaps = BTreeSet::from_iter(gaps);
        for (policy, gap) in gaps.difference(logged) {
            tracing::warn!(policy = &**policy, "{gap}");
        }
        self.gate.state().update_health(|health| health.registration = Some(comparisons));
        gaps
    }

    fn describe_gap(&self, phase: Phase, object: &Result<Value, String>, unsent: &[String]) -> String {
        let registration = if phase == Phase::Mutate { "mutating registration" } else { "registration" };
        match object {
            Err(cause) => format!("the {registration} cannot be read: {cause}"),
            Ok(Value::Null) => {
                format!("there is no {registration} `{}`; apply the output of `plimsoll manifests`", self.name)
            }
            Ok(_) => {
                let remedy = if self.leading.is_some() {
                    "the leader is to update it"
                } else {
                    "apply the output of `plimsoll manifests`"
                };
                format!("the {registration} does not send {}, or not every one; {remedy}", unsent.join(", "))
            }
        }
    }
}

fn requests(phase: Phase) -> Request {
    let resource = match phase {
        Phase::Validate => "validatingwebhookconfigurations",
        Phase::Mutate => "mutatingwebhookconfigurations",
    };
    Request::new(format!("/apis/admissionregistration.k8s.io/v1/{resource}"))
}
