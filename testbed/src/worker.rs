//! Plays the Machine Config Operator's part for one node.

use serde_json::{Value, json};

use crate::{
    api::{Api, Reply},
    objects::{collection_of, path_of},
    time::now,
};

/// A Node and its MachineConfigNode. Configs are numbered.
pub struct Worker {
    api: Api,
    /// The name of both.
    pub name: String,
    /// The config that it last finished on.
    pub config: u32,
    generation: i64,
}

impl Worker {
    /// The name of a numbered config.
    pub fn config_name(number: u32) -> String {
        format!("rendered-worker-{number:032x}")
    }

    /// Creates an idle worker on config 0.
    pub fn create(api: &Api, name: &str) -> Self {
        let worker = Self { api: api.clone(), name: name.into(), config: 0, generation: 1 };
        let mut node = worker.node();
        let mut mcn = worker.mcn();
        node["metadata"]["annotations"] = annotations(0, 0);
        node["metadata"]["labels"] = json!({"node-role.kubernetes.io/worker": "", "kubernetes.io/hostname": name});
        node["status"] = json!({"conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": now()}]});
        let version = json!({"desired": Self::config_name(0)});
        mcn["spec"] = json!({"node": {"name": name}, "pool": {"name": "worker"}, "configVersion": version});
        for object in [node, mcn] {
            api.post(&collection_of(&object), &object).ok();
        }
        worker.set_status(0, 0).ok();
        worker
    }

    /// Enough of the Node to name it.
    pub fn node(&self) -> Value {
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": self.name}})
    }

    /// Enough of the MachineConfigNode to name it.
    pub fn mcn(&self) -> Value {
        let version = "machineconfiguration.openshift.io/v1";
        json!({"apiVersion": version, "kind": "MachineConfigNode", "metadata": {"name": self.name}})
    }

    /// Writes the MachineConfigNode's spec.
    pub fn set_spec(&mut self, config: u32) {
        let patch = json!({"spec": {"configVersion": {"desired": Self::config_name(config)}}});
        self.generation =
            self.api.merge(&path_of(&self.mcn()), &patch).ok()["metadata"]["generation"].as_i64().unwrap();
    }

    /// Writes the Node's annotations.
    pub fn set_node(&self, desired: u32, current: u32) {
        self.api
            .merge(&path_of(&self.node()), &json!({"metadata": {"annotations": annotations(desired, current)}}))
            .ok();
    }

    /// Writes the MachineConfigNode's status.
    pub fn set_status(&self, desired: u32, current: u32) -> Reply {
        self.write_status(desired, current, "")
    }

    /// Moves status ahead of spec, as a dry run.
    pub fn try_status_ahead(&self) -> Reply {
        self.write_status(self.config + 1, self.config, "?dryRun=All")
    }

    /// A whole update as fixed releases make it: spec, Node, status.
    pub fn update_in_order(&mut self) {
        self.set_spec(self.config + 1);
        self.set_node(self.config + 1, self.config);
        self.set_status(self.config + 1, self.config).ok();
        self.finish();
    }

    /// A whole update in which status leads spec for one write.
    pub fn update_out_of_order(&mut self) {
        self.set_node(self.config + 1, self.config);
        self.set_status(self.config + 1, self.config).ok();
        self.set_spec(self.config + 1);
        self.finish();
    }

    /// Completes an update: the Node and the status reach the next config.
    pub fn finish(&mut self) {
        self.config += 1;
        self.set_node(self.config, self.config);
        self.set_status(self.config, self.config).ok();
    }

    fn write_status(&self, desired: u32, current: u32, query: &str) -> Reply {
        let phases = ["UpdatePrepared", "UpdateExecuted", "Cordoned", "Drained", "AppliedFilesAndOS", "RebootedNode"];
        let ending = ["UpdatePostActionComplete", "Resumed", "UpdateComplete", "Uncordoned", "NodeDegraded"];
        let condition = |name: &str| {
            let is_true = name == "Updated" && desired == current;
            json!({
                "type": name, "status": if is_true { "True" } else { "False" }, "lastTransitionTime": now(),
                "reason": if name == "Updated" { name } else { "NotYetOccurred" },
                "message": format!("The state of the {name} phase on this node"),
            })
        };
        let names = ["Updated"].into_iter().chain(phases).chain(ending);
        let status = json!({
            "observedGeneration": self.generation + 1,
            "configVersion": {"desired": Self::config_name(desired), "current": Self::config_name(current)},
            "conditions": names.map(condition).collect::<Value>(),
        });
        self.api.merge(&format!("{}/status{query}", path_of(&self.mcn())), &json!({"status": status}))
    }
}

fn annotations(desired: u32, current: u32) -> Value {
    json!({
        "machineconfiguration.openshift.io/desiredConfig": Worker::config_name(desired),
        "machineconfiguration.openshift.io/currentConfig": Worker::config_name(current),
        "machineconfiguration.openshift.io/state": if desired == current { "Done" } else { "Working" },
    })
}
