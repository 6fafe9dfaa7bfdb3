//! Kubernetes Events, which `oc describe` shows under the object.

use http::{Method, StatusCode};
use jiff::Timestamp;
use serde_json::json;

use super::client::{Cluster, Fault, encoded};
use crate::model::{Digest, Reference};

const MAX_MESSAGE: usize = 1000;

pub(crate) struct Notice<'a> {
    pub object: &'a Reference,
    pub uid: Option<&'a str>,
    pub warning: bool,
    pub reason: &'a str,
    pub message: String,
    /// Notices with the same identity are one Event, whoever writes them and however often.
    pub identity: String,
}

pub(crate) async fn record_event(cluster: &Cluster, notice: Notice<'_>) -> Result<(), Fault> {
    let Notice { object, uid, warning, reason, message, identity } = notice;
    let now = format!("{:.0}", Timestamp::now());
    let event = json!({
        "apiVersion": "v1",
        "kind": "Event",
        "metadata": {"name": format!("plimsoll.{:.32}", format!("{:x}", Digest::of(identity.as_bytes())))},
        "involvedObject": {
            "apiVersion": object.api_version, "kind": object.kind, "namespace": object.namespace, "name": object.name, "uid": uid,
        },
        "type": if warning { "Warning" } else { "Normal" },
        "reason": reason,
        "message": message.chars().take(MAX_MESSAGE).collect::<String>(),
        "source": {"component": "plimsoll"},
        "firstTimestamp": now,
        "lastTimestamp": now,
        "count": 1,
    });
    // The API server wants the Events of cluster-scoped objects in `default`.
    let path = format!("/api/v1/namespaces/{}/events", encoded(object.namespace.as_deref().unwrap_or("default")));
    match cluster.request(Method::POST, &path, Some(("application/json", &event))).await {
        Err(fault) if !fault.is(StatusCode::CONFLICT) => Err(fault),
        _ => Ok(()),
    }
}
