//! Kubernetes Events, which `oc describe` shows under the object.

use http::StatusCode;
use jiff::Timestamp;
use k8s_openapi::{
    api::core::v1::{Event, EventSource, ObjectReference},
    apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time},
};
use kube::{Api, api::PostParams};

use super::api::{ApiError, Cluster};
use crate::model::{Digest, Reference};

const MAX_MESSAGE_CHARS: usize = 1000;

/// An Event to record.
pub(super) struct EventSpec<'a> {
    pub object: &'a Reference,
    pub uid: Option<&'a str>,
    pub is_warning: bool,
    pub reason: &'a str,
    pub message: String,
    /// The Event's name is derived from this, so it is recorded once, however often and by whichever replica.
    pub identity: String,
}

impl EventSpec<'_> {
    pub async fn record(self, cluster: &Cluster) -> Result<(), ApiError> {
        // The API server wants the Events of cluster-scoped objects in `default`.
        let namespace = self.object.namespace.as_deref().unwrap_or("default");
        let events = Api::<Event>::namespaced(cluster.client().clone(), namespace);
        match events.create(&PostParams::default(), &self.to_event()).await.map_err(ApiError::from) {
            Ok(_) => Ok(()),
            Err(error) if error.has_status(StatusCode::CONFLICT) => Ok(()),
            Err(error) => Err(error),
        }
    }

    fn to_event(&self) -> Event {
        let digest = format!("{:x}", Digest::of(self.identity.as_bytes()));
        let now = Time(Timestamp::now());
        Event {
            metadata: ObjectMeta { name: Some(format!("plimsoll.{digest:.32}")), ..ObjectMeta::default() },
            involved_object: ObjectReference {
                api_version: Some(self.object.api_version.clone()),
                kind: Some(self.object.kind.clone()),
                namespace: self.object.namespace.clone(),
                name: Some(self.object.name.clone()),
                uid: self.uid.map(Into::into),
                ..ObjectReference::default()
            },
            type_: Some(if self.is_warning { "Warning" } else { "Normal" }.into()),
            reason: Some(self.reason.into()),
            message: Some(self.message.chars().take(MAX_MESSAGE_CHARS).collect()),
            source: Some(EventSource { component: Some("plimsoll".into()), host: None }),
            first_timestamp: Some(now.clone()),
            last_timestamp: Some(now),
            count: Some(1),
            ..Event::default()
        }
    }
}
