//! Where an installation runs.

use k8s_openapi::{
    ByteString,
    api::admissionregistration::v1::{ServiceReference, WebhookClientConfig},
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};

/// The name of every object. The audit's Lease and report have it too, so a cluster has one installation.
pub(super) const NAME: &str = "plimsoll";

/// How the API server reaches the webhook.
pub(crate) struct Endpoint {
    /// The namespace of its service account, its Lease, and its Service if it has one.
    pub namespace: String,
    /// Its address, if it is outside the cluster.
    pub url: Option<String>,
    /// In PEM. Without one, OpenShift injects its service CA for a Service, and a URL needs a public certificate.
    pub ca_bundle: Option<String>,
}

/// The optional parts of an installation.
#[derive(Clone, Copy)]
pub(crate) struct Features {
    pub policy_objects: bool,
    pub manages_registration: bool,
}

impl Endpoint {
    pub(super) fn client_config(&self, path: &str) -> WebhookClientConfig {
        let ca_bundle = self.ca_bundle.clone().map(|pem| ByteString(pem.into_bytes()));
        match &self.url {
            Some(url) => WebhookClientConfig { ca_bundle, url: Some(format!("{url}{path}")), service: None },
            None => {
                let namespace = self.namespace.clone();
                let service = ServiceReference { name: NAME.into(), namespace, path: Some(path.into()), port: None };
                WebhookClientConfig { ca_bundle, url: None, service: Some(service) }
            }
        }
    }

    /// The metadata of a webhook configuration.
    pub(super) fn configuration_metadata(&self) -> ObjectMeta {
        let mut metadata = metadata(None);
        if self.url.is_none() && self.ca_bundle.is_none() {
            metadata.annotations = Some([("service.beta.openshift.io/inject-cabundle".into(), "true".into())].into());
        }
        metadata
    }
}

pub(super) fn metadata(namespace: Option<&str>) -> ObjectMeta {
    ObjectMeta { name: Some(NAME.into()), namespace: namespace.map(Into::into), ..ObjectMeta::default() }
}
