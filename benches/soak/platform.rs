//! A platform team's policies beside the bundled ones: an instance, a `Policy` object, Rego and CEL.
#![allow(clippy::indexing_slicing, clippy::unwrap_used, reason = "a benchmark fails by panicking")]

use std::{fs, path::Path, process::Command};

use plimsoll_testbed::{Cluster, Installation, Registry, Replica, SignatureFormat, Signer, example_policy, repository};
use serde_json::{Value, json};

const SETTINGS: &str = "mode: enforce
instances: [{name: owners, policy: required-labels, match: {kinds: [Pod]}, parameters: {labels: [owner]}}]";
/// Each must deny a Pod that has no labels and an image from elsewhere.
const RULES: [&str; 4] = ["gatekeeper/trusted-registries", "gatekeeper/has-owner", "images/registry", "labels/missing"];
const REVIEWS_IN_A_ROUND: usize = 20;

pub struct Platform<'a> {
    cluster: &'a Cluster,
    _registry: Registry,
    signer: Signer,
    module: String,
    /// The one registry that the `Policy` object and the Constraint allow now.
    trusted: String,
    pub right: u64,
    pub wrong: u64,
}

impl<'a> Platform<'a> {
    pub fn new(cluster: &'a Cluster, plimsoll: &Path) -> Result<Self, String> {
        let (registry, signer) = Registry::start().zip(Signer::new()).ok_or("docker-registry and cosign are needed")?;
        let module = registry.reference("images:1");
        let pushed =
            Command::new(plimsoll).args(["policy", "push", &module, &example_policy("allowed-images")]).output();
        signer.sign(String::from_utf8_lossy(&pushed.unwrap().stdout).trim(), SignatureFormat::Bundle);
        Ok(Self { cluster, _registry: registry, signer, module, trusted: String::new(), right: 0, wrong: 0 })
    }

    pub fn install(&mut self, plimsoll: &Path) -> Installation<'a> {
        let key = format!("--set-file=verifyKeys[0]={}", self.signer.public_key());
        let mut installation = Installation::new(self.cluster, plimsoll, &["--set=webhook.managed=true", &key]);
        let rule = json!({"apiGroups": [""], "resources": ["namespaces", "pods"], "verbs": ["get", "list", "watch"]});
        let role = "/apis/rbac.authorization.k8s.io/v1/clusterroles/plimsoll";
        let mut rules = self.cluster.api.get(role).ok()["rules"].take();
        rules.as_array_mut().unwrap().push(rule);
        self.cluster.api.merge(role, &json!({"rules": rules})).ok();
        self.cluster.api.namespace("shop");
        installation.config.project(&[("plimsoll.yaml", SETTINGS.into())]);
        self.change(&mut installation, 0);
        installation.policies.project(&installation.steady);
        installation
    }

    /// Trusts another registry: in the `Policy` object now, and in the Constraint at the next swap.
    pub fn change(&mut self, installation: &mut Installation, round: u32) {
        self.trusted = format!("registry-{round}.example.com/");
        let spec =
            json!({"module": self.module, "match": {"kinds": ["Pod"]}, "parameters": {"registries": [self.trusted]}});
        let object =
            json!({"apiVersion": "plimsoll.dev/v1", "kind": "Policy", "metadata": {"name": "images"}, "spec": spec});
        self.cluster.api.apply(&object).ok();
        let example = |name| fs::read_to_string(repository(&format!("examples/gatekeeper/policies/{name}"))).unwrap();
        installation.steady = vec![
            ("labels.wasm", fs::read(example_policy("required-labels")).unwrap()),
            ("rego.yaml", example("registries.yaml").replace("registry.example.com/", &self.trusted).into()),
            ("cel.yaml", example("owner.yaml").replace("[Namespace]", "[Pod]").into()),
        ];
    }

    /// Waits for the last change to take effect, after which every answer must be right.
    pub fn wait_until_in_force(&mut self, replica: &Replica) {
        let review = |labels: Value, image: &str| {
            let metadata = json!({"namespace": "shop", "name": "web", "labels": labels});
            let spec = json!({"containers": [{"name": "main", "image": image}]});
            let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec});
            let kind = json!({"version": "v1", "kind": "Pod"});
            let request = json!({"uid": "1", "kind": kind, "namespace": "shop", "operation": "CREATE", "object": pod});
            let review = json!({"apiVersion": "admission.k8s.io/v1", "request": request});
            replica.api.post("/validate", &review).ok()["response"].take()
        };
        let is_right = || {
            let denial = review(json!({}), "elsewhere/web:1")["status"].to_string();
            review(json!({"owner": "a"}), &format!("{}web:1", self.trusted))["allowed"] == true
                && RULES.iter().all(|rule| denial.contains(rule))
        };
        replica.process.until("the platform's policies are in force", || is_right().then_some(()));
        let right = (0..REVIEWS_IN_A_ROUND).filter(|_| is_right()).count() as u64;
        self.right += 2 * right;
        self.wrong += REVIEWS_IN_A_ROUND as u64 - right;
    }
}
