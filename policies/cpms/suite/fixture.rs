//! A cluster to edit and judge, which starts as one of the recorded cases.

use std::sync::LazyLock;

pub use cpms_model::Json;
use plimsoll_sdk::{Finding, Fix, Occasion, Outcome, Policy, testing::Scenario};
pub use serde_json::{Value, json};

pub const TEMPLATE: &str = "/spec/template/machines_v1beta1_machine_openshift_io";
pub const DOMAINS: &str = "/spec/template/machines_v1beta1_machine_openshift_io/failureDomains";
pub const CONFIG: &str = "/spec/template/machines_v1beta1_machine_openshift_io/spec/providerSpec/value";
pub const MACHINE_CONFIG: &str = "/spec/providerSpec/value";

pub static CASES: LazyLock<Vec<Value>> = LazyLock::new(|| read_json_lines("cpms.jsonl"));

/// The JSON values in a file of tests/data.
pub fn read_json_lines(file: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(format!("{}/../../../tests/data/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    serde_json::Deserializer::from_str(&text).into_iter().map(Result::unwrap).collect()
}

#[derive(Clone)]
pub struct Fixture {
    pub policy: fn() -> Policy,
    pub set: Value,
    pub infrastructure: Value,
    pub machines: Vec<Value>,
    pub others: Vec<Value>,
    pub parameters: Vec<(&'static str, String)>,
}

impl Fixture {
    /// The named case, stored in a 4.22 cluster.
    pub fn load(name: &str) -> Self {
        Self::from_case(CASES.iter().find(|case| case["name"] == name).unwrap_or_else(|| panic!("no case {name}")))
    }

    pub fn from_case(case: &Value) -> Self {
        let of_kind = |kind: &str| -> Vec<Value> {
            let mut objects = case.items("/objects").to_vec();
            objects.retain(|object| object["kind"] == kind);
            for object in &mut objects {
                object.put("/metadata/resourceVersion", json!("1"));
            }
            objects
        };
        let policy = match case.text("/provider") {
            "AWS" => policy_cpms_aws::policy,
            "Azure" => policy_cpms_azure::policy,
            "GCP" => policy_cpms_gcp::policy,
            "Nutanix" => policy_cpms_nutanix::policy,
            "OpenStack" => policy_cpms_openstack::policy,
            _ => policy_cpms_vsphere::policy,
        };
        let set = of_kind("ControlPlaneMachineSet").remove(0);
        let infrastructure = of_kind("Infrastructure").remove(0);
        Self { policy, set, infrastructure, machines: of_kind("Machine"), others: vec![], parameters: vec![] }
            .on_release("4.22")
    }

    pub fn on_release(self, release: &str) -> Self {
        self.with_parameter("openshift-version", release)
    }

    pub fn with_parameter(mut self, name: &'static str, value: &str) -> Self {
        self.parameters.push((name, value.into()));
        self
    }

    /// Edits the set. In every edit, null removes the field.
    pub fn edit_set(mut self, path: &str, value: Value) -> Self {
        self.set.put(path, value);
        self
    }

    pub fn active(self) -> Self {
        self.edit_set("/spec/state", json!("Active"))
    }

    pub fn inactive(self) -> Self {
        self.edit_set("/spec/state", json!("Inactive"))
    }

    /// Edits the template's config.
    pub fn edit_template(self, path: &str, value: Value) -> Self {
        self.edit_set(&format!("{CONFIG}{path}"), value)
    }

    pub fn edit_machine(mut self, index: usize, path: &str, value: Value) -> Self {
        self.machines[index].put(path, value);
        self
    }

    /// Edits one Machine's config.
    pub fn edit_config(self, index: usize, path: &str, value: Value) -> Self {
        self.edit_machine(index, &format!("{MACHINE_CONFIG}{path}"), value)
    }

    /// Edits every Machine's config.
    pub fn edit_configs(self, path: &str, value: Value) -> Self {
        (0..self.machines.len()).fold(self, |cluster, index| cluster.edit_config(index, path, value.clone()))
    }

    /// Edits the template's config and every Machine's.
    pub fn edit_everywhere(self, path: &str, value: Value) -> Self {
        self.edit_template(path, value.clone()).edit_configs(path, value)
    }

    pub fn edit_infrastructure(mut self, path: &str, value: Value) -> Self {
        self.infrastructure.put(path, value);
        self
    }

    pub fn with_object(mut self, object: Value) -> Self {
        self.others.push(object);
        self
    }

    pub fn scenario(&self) -> Scenario {
        let mut scenario = Scenario::new((self.policy)());
        let objects = [&self.set, &self.infrastructure].into_iter().chain(&self.machines).chain(&self.others);
        for object in objects.filter(|object| !object.is_null()) {
            scenario.given(object.clone());
        }
        for (name, value) in &self.parameters {
            scenario.set(name, value);
        }
        scenario
    }

    pub fn judge(&self) -> Outcome {
        let outcome = self.scenario().again(Occasion::Seen, &self.set);
        assert_eq!(outcome.failure, None);
        outcome
    }

    /// Judges an edited copy of the set, laid over the stored one. A later call must still know the stored one.
    pub fn propose(&self, edit: impl FnOnce(Self) -> Self) -> Outcome {
        let proposal = edit(self.clone()).edit_set("/metadata/resourceVersion", Value::Null).set;
        let mut scenario = self.scenario();
        let first = scenario.judge(proposal.clone());
        let later = scenario.again(Occasion::DependencyChanged, &proposal);
        assert_eq!((&first.findings, &first.undecided, &first.failure), (&later.findings, &later.undecided, &None));
        later
    }

    /// Gives the set a current status, in which every Machine is ready.
    pub fn with_status(self, updated: usize) -> Self {
        let all = self.machines.len();
        self.edit_set(
            "/status",
            json!({"observedGeneration": 1, "replicas": all, "readyReplicas": all, "updatedReplicas": updated}),
        )
    }

    pub fn normal_form(&self) -> Value {
        self.scenario().again(Occasion::Normalize, &self.set).normal_form.unwrap().0
    }

    pub fn find(&self, rule: &str) -> Option<Finding> {
        self.judge().findings.into_iter().find(|finding| finding.rule == rule)
    }

    pub fn finding(&self, rule: &str) -> Finding {
        self.find(rule).unwrap_or_else(|| panic!("no {rule} in {:#?}", self.judge()))
    }

    /// What each Machine is replaced for, as `index field`. The operator must reach a verdict.
    pub fn differences(&self) -> Vec<String> {
        let outcome = self.judge();
        assert!(outcome.undecided.is_empty() && !outcome.rules().contains(&"cpms/operator-error"), "{outcome:#?}");
        let data = self.find("cpms/rollout").map(|finding| finding.data).unwrap_or_default();
        data.items("/differences").iter().map(|found| format!("{} {}", found["index"], found.text("/field"))).collect()
    }

    /// The fields that differ on the first Machine that is replaced.
    pub fn differing_fields(&self) -> Vec<String> {
        let differences = self.differences();
        let index = differences.first().and_then(|first| first.split_inclusive(' ').next()).unwrap_or_default();
        differences.iter().filter_map(|found| found.strip_prefix(index)).map(Into::into).collect()
    }

    pub fn replaces_nothing(&self) -> bool {
        self.differences().is_empty()
    }

    /// The message of `cpms/operator-error`, which rules out a rollout.
    pub fn operator_error(&self) -> String {
        assert_eq!(self.find("cpms/rollout"), None);
        self.finding("cpms/operator-error").message
    }

    pub fn undecided(&self) -> String {
        self.judge().undecided.into_iter().map(|(_, reason)| reason).collect::<Vec<_>>().join("\n")
    }

    /// Applies a fix as strictly as RFC 6902 demands.
    pub fn apply(mut self, fix: &Fix) -> Self {
        for (target, patch) in &fix.patches {
            let mut objects = [&mut self.set, &mut self.infrastructure].into_iter().chain(&mut self.machines);
            let object = objects
                .find(|object| object["kind"] == *target.kind && object["metadata"]["name"] == *target.name)
                .unwrap();
            for operation in patch.items("") {
                let path = operation.text("/path");
                assert!(object.pointer(path.rsplit_once('/').unwrap().0).is_some(), "{operation}");
                assert!(operation["op"] != "test" || object.at(path) == &operation["value"], "{operation}");
                assert_eq!(object.pointer(path).is_none(), operation["op"] == "add", "{operation}");
                object.put(path, operation["value"].clone());
            }
        }
        self
    }
}
