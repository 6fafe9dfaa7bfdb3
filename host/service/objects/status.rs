//! A `Policy` object's status: an entry for each replica, and what they come to.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{common::json, model::Object, webhook::health::Conditions};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Status {
    enforcing: String,
    conditions: Vec<Condition>,
    pub replicas: Vec<Replica>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Replica {
    pub name: String,
    pub observed_generation: i64,
    /// A replica that was killed cannot remove its entry, so each lapses unless it is renewed.
    pub expires: Timestamp,
    pub policy: Option<String>,
    pub version: Option<String>,
    pub digest: Option<String>,
    pub mode: Option<String>,
    #[serde(flatten)]
    pub conditions: Conditions,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Condition {
    r#type: String,
    status: String,
    reason: String,
    message: String,
    observed_generation: i64,
    last_transition_time: Timestamp,
}

impl Status {
    pub fn of(object: &Object) -> Self {
        json::pointer(&object.json, "/status").and_then(|status| serde_json::from_str(status).ok()).unwrap_or_default()
    }

    /// The entries of the other replicas that have not lapsed.
    pub fn others(&self, own_name: &str) -> impl Iterator<Item = &Replica> {
        self.replicas.iter().filter(move |replica| replica.name != own_name && replica.expires > Timestamp::now())
    }

    /// The status with these entries, for this generation of the spec.
    pub fn with_replicas(&self, mut replicas: Vec<Replica>, generation: i64) -> Self {
        replicas.sort_by(|a, b| a.name.cmp(&b.name));
        let fault = replicas.iter().find_map(|replica| Some((replica.fault(generation)?, replica)));
        let (status, reason, message) = match fault {
            Some((reason, replica)) => {
                ("False", reason, format!("{}: {}", replica.name, replica.conditions.reasons.join("; ")))
            }
            None if replicas.is_empty() => ("False", "NoReplica", "no replica runs it".into()),
            None => ("True", "Running", "every replica runs it as its spec says".into()),
        };
        let unchanged = self.conditions.first().filter(|earlier| earlier.status == status);
        let ready = Condition {
            r#type: "Ready".into(),
            status: status.into(),
            reason: reason.into(),
            message: message.trim_end_matches([':', ' ']).into(),
            observed_generation: generation,
            last_transition_time: unchanged.map_or_else(whole_seconds_now, |earlier| earlier.last_transition_time),
        };
        let enforcing = replicas.iter().filter(|replica| replica.conditions.enforcing).count();
        Self { enforcing: format!("{enforcing}/{}", replicas.len()), conditions: vec![ready], replicas }
    }
}

impl Replica {
    fn fault(&self, generation: i64) -> Option<&'static str> {
        let Conditions { loaded, up_to_date, registered, synced, .. } = self.conditions;
        let checks = [
            (self.observed_generation == generation, "Progressing"),
            (loaded, "NotLoaded"),
            (up_to_date, "NotUpToDate"),
            (registered != Some(false), "NotRegistered"),
            (synced, "NotSynced"),
        ];
        checks.into_iter().find(|(holds, _)| !holds).map(|(_, reason)| reason)
    }
}

pub(super) fn whole_seconds_now() -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;

    use super::*;

    #[test]
    fn it_is_ready_only_when_every_living_replica_runs_the_present_spec() {
        let running =
            Conditions { loaded: true, up_to_date: true, synced: true, enforcing: true, ..Conditions::default() };
        let replica = |name: &str, observed_generation, minutes| Replica {
            name: name.into(),
            observed_generation,
            expires: Timestamp::now() + SignedDuration::from_mins(minutes),
            conditions: running.clone(),
            ..Replica::default()
        };
        let status = Status::default().with_replicas(vec![replica("b", 1, -1), replica("a", 2, 1)], 2);
        assert_eq!((&*status.enforcing, &*status.conditions[0].reason), ("2/2", "Progressing"));
        let status = status.with_replicas(status.others("c").cloned().collect(), 2);
        assert_eq!((&*status.enforcing, &*status.conditions[0].status), ("1/1", "True"));
    }
}
