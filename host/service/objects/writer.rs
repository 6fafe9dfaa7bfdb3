//! Keeps this replica's entry in the status of each `Policy` object. Every replica writes its own, and a conflict is tried
//! again at the next round.

use std::{collections::BTreeMap, time::Duration};

use http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use kube::{api::PostParams, core::Request};
use serde_json::{Value, json};
use tokio::{sync::watch, time::sleep};

use super::{
    spec::{self, VERSION},
    status::{Replica, Status, whole_seconds_now},
};
use crate::{
    cluster::{ApiError, Cluster, Mirrored},
    model::Object,
    policy::kinds::OWN_GROUP,
    service::options::replica_name,
    webhook::{Gate, health::Conditions},
};

const INTERVAL: Duration = Duration::from_millis(500);
/// An entry is renewed halfway. With many objects it lasts longer, so that renewals stay at a few a second.
const MIN_LIFETIME: SignedDuration = SignedDuration::from_mins(3);
const LIFETIME_PER_OBJECT: SignedDuration = SignedDuration::from_secs(1);

/// Runs for ever. Once the service is stopping, it removes this replica's entries.
pub(in crate::service) async fn write_statuses(
    cluster: Cluster,
    gate: Gate,
    mirror: watch::Receiver<Mirrored>,
    stopping: watch::Receiver<bool>,
) {
    let name = replica_name();
    loop {
        let objects = mirror.borrow().objects.clone().unwrap_or_default();
        let lifetime = MIN_LIFETIME
            .saturating_add(LIFETIME_PER_OBJECT.saturating_mul(objects.len().try_into().unwrap_or(i32::MAX)));
        let is_stopping = *stopping.borrow();
        let mut entries =
            if is_stopping || objects.is_empty() { BTreeMap::new() } else { own_entries(&gate, &name, lifetime) };
        for object in objects.values() {
            let stored = Status::of(object);
            let own = entries.remove(&*object.key.name).map(|entry| keep_expiry(entry, &stored, lifetime));
            // An object that has not been tried yet has nothing to be said of it.
            if own.is_none() && !is_stopping {
                continue;
            }
            let status =
                stored.with_replicas(stored.others(&name).cloned().chain(own).collect(), spec::generation(object));
            if status != stored
                && let Err(error) = write(&cluster, object, &status).await
                && !error.has_status(StatusCode::CONFLICT)
                && !error.is_missing_object()
                && let Some(repeats) = gate.state().log_throttle.allow("status")
            {
                tracing::warn!(repeats, "cannot write the status of the Policy `{}`: {error}", object.key.name);
            }
        }
        sleep(INTERVAL).await;
    }
}

/// By the object's name.
fn own_entries(gate: &Gate, replica: &str, lifetime: SignedDuration) -> BTreeMap<String, Replica> {
    let health = gate.state().health();
    let states = health.states(&gate.state().reviewer);
    let mut states: BTreeMap<_, _> = states.into_iter().map(|state| (state.status.name.clone(), state)).collect();
    let entries = health.load.objects.iter().map(|(name, object)| {
        let entry = Replica {
            name: replica.into(),
            observed_generation: object.generation,
            expires: whole_seconds_now().saturating_add(lifetime).unwrap_or(Timestamp::MAX),
            conditions: Conditions { reasons: Vec::from_iter(object.refusal.clone()), ..Conditions::default() },
            ..Replica::default()
        };
        let Some(state) = states.remove(name).filter(|_| object.is_running) else { return (name.clone(), entry) };
        let running = Replica {
            policy: state.status.instance_of,
            version: Some(state.status.version),
            digest: Some(state.status.digest),
            mode: Some(state.status.mode.to_string()),
            conditions: state.conditions,
            ..entry
        };
        (name.clone(), running)
    });
    entries.collect()
}

/// An entry that says the same as the stored one is not written until half its time has passed.
fn keep_expiry(entry: Replica, stored: &Status, lifetime: SignedDuration) -> Replica {
    let is_current = |old: &&Replica| {
        **old == Replica { expires: old.expires, ..entry.clone() }
            && old.expires.duration_since(Timestamp::now()) > lifetime / 2
    };
    stored.replicas.iter().find(is_current).cloned().unwrap_or(entry)
}

async fn write(cluster: &Cluster, object: &Object, status: &Status) -> Result<(), ApiError> {
    let mut body: serde_json::Map<String, Value> =
        serde_json::from_str(&object.json).map_err(|error| ApiError::malformed("object", &error))?;
    body.insert("status".into(), json!(status));
    let requests = Request::new(format!("/apis/{OWN_GROUP}/{VERSION}/policies"));
    let request = requests.replace_subresource(
        "status",
        &object.key.name,
        &PostParams::default(),
        json!(body).to_string().into(),
    )?;
    cluster.client().request_text(request).await?;
    Ok(())
}
