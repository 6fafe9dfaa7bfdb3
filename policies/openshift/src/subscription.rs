//! The Subscription: the request that OLM install an operator and keep it up to date.

use plimsoll_sdk::{
    Api, Object, Reference, Resource,
    meta::{Condition, Conditions},
};
use serde::Deserialize;

use crate::csv::GROUP;

/// A Subscription.
#[derive(Default, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "the fields are OLM's own")]
pub struct Subscription {
    pub spec: Spec,
    pub status: Status,
}

impl Resource for Subscription {
    const API: Api = Api::namespaced(GROUP, "Subscription", "subscriptions").fields(&[
        "/spec/installPlanApproval",
        "/spec/source",
        "/spec/sourceNamespace",
        "/status/installedCSV",
        "/status/currentCSV",
        "/status/installPlanRef/name",
        "/status/conditions",
        "/status/catalogHealth/*/healthy",
        "/status/catalogHealth/*/catalogSourceRef/name",
        "/status/catalogHealth/*/catalogSourceRef/namespace",
    ]);
}

/// A Subscription's spec.
#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    install_plan_approval: String,
    source: String,
    source_namespace: String,
}

/// A Subscription's status.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[allow(missing_docs, reason = "the fields are OLM's own")]
pub struct Status {
    #[serde(rename = "installedCSV")]
    pub installed_csv: String,
    /// The newest CSV that OLM has resolved, installed or not.
    #[serde(rename = "currentCSV")]
    pub current_csv: String,
    install_plan_ref: ObjectReference,
    pub conditions: Conditions,
    catalog_health: Vec<CatalogHealth>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CatalogHealth {
    catalog_source_ref: ObjectReference,
    healthy: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ObjectReference {
    name: String,
    namespace: Option<String>,
}

impl Subscription {
    /// A condition that is True, with its index. Each of a Subscription's is bad news.
    pub fn complaint(&self, name: &str) -> Option<(usize, &Condition)> {
        self.status.conditions.find(name).filter(|(_, condition)| condition.is_true())
    }

    /// Those of the catalogs that it can see which OLM calls unhealthy.
    pub fn unhealthy_catalogs(&self) -> impl Iterator<Item = Reference> {
        let unhealthy = self.status.catalog_health.iter().filter(|it| !it.healthy).map(|it| &it.catalog_source_ref);
        unhealthy.map(|source| catalog(source.namespace.as_deref(), &source.name))
    }

    /// Its InstallPlans wait for an administrator.
    pub fn is_manual(&self) -> bool {
        self.spec.install_plan_approval == "Manual"
    }

    /// The name of its latest InstallPlan, or nothing.
    pub fn plan(&self) -> &str {
        &self.status.install_plan_ref.name
    }

    /// OLM has resolved a version that is not installed yet.
    pub fn has_successor(&self) -> bool {
        self.status.current_csv != self.status.installed_csv
    }
}

/// The CatalogSource that a Subscription installs from.
pub fn catalog_of(subscription: &Object<Subscription>) -> Reference {
    let Spec { source, source_namespace, .. } = &subscription.spec;
    let namespace = Some(source_namespace.as_str()).filter(|name| !name.is_empty()).or(subscription.namespace());
    catalog(namespace, source)
}

/// Names a CatalogSource.
pub fn catalog(namespace: Option<&str>, name: &str) -> Reference {
    Api::namespaced(GROUP, "CatalogSource", "catalogsources").versions(&["v1alpha1"]).reference(namespace, name)
}

/// Names a namespace, whose OperatorGroups decide whether OLM installs anything in it.
pub fn namespace(name: Option<&str>) -> Reference {
    Api::cluster("", "Namespace", "namespaces").reference(None, name.unwrap_or_default())
}
