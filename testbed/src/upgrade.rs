//! Plays OLM's part, and an operator's, in one upgrade.

use serde_json::{Value, json};

use crate::{
    api::{Api, Reply},
    objects::path_of,
    time::now,
};

const OLD: &str = "ledger.v1.4.2";
const NEW: &str = "ledger.v1.5.0";

/// A ClusterServiceVersion that waits in Pending to replace another, whose OperatorCondition is the gate.
pub struct Upgrade {
    api: Api,
    namespace: String,
}

impl Upgrade {
    /// Creates the three objects, with the gate open.
    pub fn create(api: &Api, namespace: &str) -> Self {
        let upgrade = Self { api: api.clone(), namespace: namespace.into() };
        for object in [upgrade.csv(OLD, "Replacing"), upgrade.gate(), upgrade.csv(NEW, "Pending")] {
            api.store(&object);
        }
        upgrade
    }

    /// Enough of the OperatorCondition to create it.
    pub fn gate(&self) -> Value {
        let metadata = json!({"namespace": self.namespace, "name": OLD});
        json!({"apiVersion": "operators.coreos.com/v2", "kind": "OperatorCondition", "metadata": metadata, "spec": {}})
    }

    /// Writes Upgradeable, as the operator does.
    pub fn set_gate(&self, open: bool) -> Reply {
        let condition = json!({
            "type": "Upgradeable", "status": if open { "True" } else { "False" },
            "reason": "Migration", "message": "the ledger schema", "lastTransitionTime": now(),
        });
        self.api.merge(&path_of(&self.gate()), &json!({"spec": {"conditions": [condition]}}))
    }

    /// Tries to start the install, as OLM does when its cache has not yet seen the gate close.
    pub fn attempt(&self) -> Reply {
        self.set_phase("InstallReady", "")
    }

    /// The same as a dry run, which admission sees too.
    pub fn attempt_dry_run(&self) -> Reply {
        self.set_phase("InstallReady", "?dryRun=All")
    }

    /// Puts the new version back in Pending.
    pub fn reset(&self) {
        self.set_phase("Pending", "").ok();
    }

    /// The AdmissionReview that an attempt causes.
    pub fn review(&self) -> Value {
        let group = "operators.coreos.com";
        let version = "v1alpha1";
        let request = json!({
            "uid": "0", "operation": "UPDATE", "namespace": self.namespace, "name": NEW, "subResource": "status",
            "kind": {"group": group, "version": version, "kind": "ClusterServiceVersion"},
            "resource": {"group": group, "version": version, "resource": "clusterserviceversions"},
            "userInfo": {"username": "olm"},
            "object": self.csv(NEW, "InstallReady"), "oldObject": self.csv(NEW, "Pending"),
        });
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
    }

    fn set_phase(&self, phase: &str, query: &str) -> Reply {
        let csv = self.csv(NEW, phase);
        self.api.merge(&format!("{}/status{query}", path_of(&csv)), &json!({"status": csv["status"]}))
    }

    fn csv(&self, name: &str, phase: &str) -> Value {
        let mut spec = json!({"displayName": "Ledger", "install": {"strategy": "deployment"}});
        if name == NEW {
            spec["replaces"] = OLD.into();
        }
        json!({
            "apiVersion": "operators.coreos.com/v1alpha1", "kind": "ClusterServiceVersion",
            "metadata": {"namespace": self.namespace, "name": name},
            "spec": spec, "status": {"phase": phase, "lastTransitionTime": now()},
        })
    }
}
