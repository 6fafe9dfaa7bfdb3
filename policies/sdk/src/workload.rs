//! One view of the Pods of any workload.

use serde::Deserialize;
use serde_json::Value;

use crate::{
    meta::Metadata,
    object::{Object, Reference},
    resource::Api,
    stop::{Result, Stop},
};

/// A kind that holds a Pod's `metadata` and `spec`.
pub(crate) struct Workload {
    pub api: Api,
    /// The JSON Pointer of those two.
    pub template: &'static str,
    /// An update that leaves this alone leaves the Pods alone.
    pub changed_part: &'static str,
    /// The kind of workload from which a controller copies this one's template.
    pub generator: Option<&'static str>,
}

const OWNERS: &str = "/metadata/ownerReferences";
const JOB_TEMPLATE: &str = "/spec/jobTemplate/spec/template";

impl Workload {
    const fn new(group: &'static str, kind: &'static str, plural: &'static str) -> Self {
        const TEMPLATE: &str = "/spec/template";
        let api = Api::namespaced(group, kind, plural).fields(&[TEMPLATE, OWNERS]);
        Self { api, template: TEMPLATE, changed_part: TEMPLATE, generator: None }
    }

    const fn generated_by(self, kind: &'static str) -> Self {
        Self { generator: Some(kind), ..self }
    }
}

pub(crate) const WORKLOADS: [Workload; 9] = [
    Workload {
        api: Api::namespaced("", "Pod", "pods").fields(&["/metadata/labels", "/metadata/annotations", "/spec"]),
        template: "",
        changed_part: "/spec",
        generator: None,
    },
    Workload {
        api: Api::namespaced("batch", "CronJob", "cronjobs").fields(&[JOB_TEMPLATE]),
        template: JOB_TEMPLATE,
        changed_part: JOB_TEMPLATE,
        generator: None,
    },
    Workload::new("", "ReplicationController", "replicationcontrollers").generated_by("DeploymentConfig"),
    Workload::new("apps", "DaemonSet", "daemonsets"),
    Workload::new("apps", "Deployment", "deployments"),
    Workload::new("apps", "ReplicaSet", "replicasets").generated_by("Deployment"),
    Workload::new("apps", "StatefulSet", "statefulsets"),
    Workload::new("apps.openshift.io", "DeploymentConfig", "deploymentconfigs"),
    Workload::new("batch", "Job", "jobs").generated_by("CronJob"),
];

/// A Pod, or a workload's template for its Pods.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PodTemplate {
    /// The Pod or the workload.
    pub owner: Reference,
    /// Where `metadata` and `spec` are in that object, as a JSON Pointer. It is empty for a Pod.
    pub path: &'static str,
    /// The Pod's labels and annotations.
    pub metadata: Metadata,
    /// The Pod's `spec`.
    pub spec: Value,
    /// False for a Pod or a Job that already exists, since the API server refuses nearly every change to their Pods.
    pub can_change: bool,
}

impl PodTemplate {
    /// `None` for a workload that has no template, or only a copy of its owner's.
    pub(crate) fn of(object: Object<Value>, workload: &Workload, is_update: bool) -> Result<Option<Self>> {
        let owners = object.pointer(OWNERS).and_then(Value::as_array);
        let controller = owners.into_iter().flatten().find(|owner| owner["controller"] == true);
        if controller.zip(workload.generator).is_some_and(|(controller, kind)| controller["kind"] == kind) {
            return Ok(None);
        }
        let is_stored = is_update || !object.is_proposal();
        let can_change = !(is_stored && matches!(workload.api.kind, "Pod" | "Job"));
        let owner = object.reference().clone();
        let mut object = object.into_inner();
        let mut take = |part| object.pointer_mut(&format!("{}/{part}", workload.template)).map(Value::take);
        let Some(spec) = take("spec") else { return Ok(None) };
        let mut metadata = take("metadata").unwrap_or_default();
        crate::parse::drop_nulls(&mut metadata);
        match Option::<Metadata>::deserialize(metadata) {
            Ok(metadata) => Ok(Some(Self {
                owner,
                path: workload.template,
                metadata: metadata.unwrap_or_default(),
                spec,
                can_change,
            })),
            Err(cause) => Err(Stop::Failed(format!("cannot read the metadata of the Pods of {owner}: {cause}"))),
        }
    }

    /// Each init, ordinary and ephemeral container, with its JSON Pointer in the [owner](Self::owner).
    pub fn containers(&self) -> impl Iterator<Item = (String, &Value)> {
        ["initContainers", "containers", "ephemeralContainers"].into_iter().flat_map(move |list| {
            let containers = self.spec.get(list).and_then(Value::as_array).into_iter().flatten();
            containers
                .enumerate()
                .map(move |(index, container)| (format!("{}/spec/{list}/{index}", self.path), container))
        })
    }
}
