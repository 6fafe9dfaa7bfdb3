//! An etcd and a kube-apiserver. No controller runs unless a test starts it, so nothing else changes an object.

use std::{
    fs,
    net::{SocketAddr, TcpListener},
    path::{Path, PathBuf},
    process::Command,
    sync::Mutex,
};

use rcgen::KeyPair;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    api::Api,
    certificate::Authority,
    crds::{Crds, type_meta},
    objects::{collection_of, path_of},
    process::{Process, Reaper},
    time::eventually,
    tools,
};

/// A cluster on loopback, with RBAC. Dropping it stops it and deletes its data.
pub struct Cluster {
    /// A client with cluster-admin rights.
    pub api: Api,
    /// A kubeconfig with cluster-admin rights.
    pub kubeconfig: PathBuf,
    pub(crate) authority: Authority,
    pub(crate) address: SocketAddr,
    definitions: Vec<Value>,
    token: String,
    server: Mutex<Option<Process>>,
    etcd_url: String,
    etcd_command: Mutex<Command>,
    etcd: Mutex<Option<Process>>,
    folder: TempDir,
    _reaper: Reaper,
}

impl Cluster {
    /// The programs that a cluster needs.
    pub const PROGRAMS: &[&str] = &["etcd", "kube-apiserver"];

    /// Starts a cluster, or says which program is missing.
    pub fn start(crds: Crds) -> Result<Self, String> {
        let etcd = tools::find("etcd")?;
        tools::find("kube-apiserver")?;
        let folder = TempDir::with_prefix("plimsoll-testbed-").unwrap();
        let reaper = Reaper::new(&["rm".as_ref(), "-rf".as_ref(), folder.path().as_ref()]);
        // All three are bound at once, so that the ports differ, and then released for the servers to take.
        let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [address, clients, peers] = listeners.map(|listener| listener.local_addr().unwrap());
        let etcd_url = format!("http://{clients}");
        let peer_url = format!("http://{peers}");
        let mut etcd_command = Command::new(etcd);
        etcd_command
            .current_dir(&folder)
            .args(["--data-dir=etcd", "--unsafe-no-fsync", "--logger=zap", "--log-level=error"])
            .args(["--listen-client-urls", &etcd_url, "--advertise-client-urls", &etcd_url])
            .args(["--listen-peer-urls", &peer_url, "--initial-advertise-peer-urls", &peer_url])
            .arg(format!("--initial-cluster=default={peer_url}"));

        let authority = Authority::default();
        let signing_key = KeyPair::generate().unwrap();
        let token = random_token();
        let credentials = [
            ("accounts.key", signing_key.serialize_pem().into()),
            ("accounts.pub", signing_key.public_key_pem().into()),
            ("tokens.csv", format!("{token},admin,admin,system:masters\n").into()),
        ];
        for (name, contents) in authority.issue().into_iter().chain(credentials) {
            fs::write(folder.path().join(name), contents).unwrap();
        }
        let cluster = Self {
            api: Api::new(&format!("https://{address}"), &authority, Some(&token)),
            kubeconfig: folder.path().join("admin.kubeconfig"),
            definitions: crds.definitions(),
            server: None.into(),
            etcd: Some(Process::start(&mut etcd_command)).into(),
            etcd_command: etcd_command.into(),
            _reaper: reaper,
            authority,
            address,
            token,
            etcd_url,
            folder,
        };
        cluster.write_kubeconfig("admin", &cluster.url(), &json!({"token": cluster.token}));
        cluster.restart(&[]);
        cluster.install_crds(&cluster.definitions);
        Ok(cluster)
    }

    /// The API server's address.
    pub fn url(&self) -> String {
        format!("https://{}", self.address)
    }

    /// A token with cluster-admin rights.
    pub fn admin_token(&self) -> &str {
        &self.token
    }

    /// A path in the cluster's temporary folder.
    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A command that can reach this cluster and no other, and reads no configuration by accident.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env("KUBECONFIG", &self.kubeconfig).env("NO_COLOR", "1");
        for name in ["PLIMSOLL_CONFIG", "KUBERNETES_SERVICE_HOST", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"]
        {
            command.env_remove(name);
        }
        command
    }

    /// Kills the API server, and starts it again with these further flags.
    pub fn restart(&self, flags: &[&str]) {
        let mut server = self.server.lock().unwrap();
        *server = None;
        let mut command = self.command(&tools::find("kube-apiserver").unwrap());
        command
            .args(["--etcd-servers", &self.etcd_url, "--secure-port", &self.address.port().to_string()])
            .args(["--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"])
            .args(["--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "--token-auth-file=tokens.csv"])
            .args(["--service-account-signing-key-file=accounts.key", "--service-account-key-file=accounts.pub"])
            .args(["--service-account-issuer", &self.url(), "--service-cluster-ip-range=10.0.0.0/24"])
            .args(["--authorization-mode=RBAC", "--allow-privileged=true"]);
        let ready = || self.api.get("/readyz").is_ok().then_some(());
        server.insert(Process::start(command.args(flags))).until("the API server is ready", ready);
    }

    /// Runs one of Kubernetes' own controllers, such as `disruption`, until the result is dropped.
    pub fn run_controller(&self, name: &str) -> Process {
        let mut command = self.command(&tools::find("kube-controller-manager").unwrap());
        command.arg("--kubeconfig").arg(&self.kubeconfig).args(["--leader-elect=false", "--secure-port=0"]);
        Process::start(command.arg(format!("--controllers={name}")))
    }

    /// Compacts etcd up to its current revision.
    pub fn compact(&self) {
        let etcd = Api::new(&self.etcd_url, &self.authority, None);
        let revision = etcd.post("/v3/maintenance/status", &json!({})).ok()["header"]["revision"].take();
        etcd.post("/v3/kv/compaction", &json!({"revision": revision, "physical": true})).ok();
    }

    /// Copies etcd's data aside. The cluster is down meanwhile.
    pub fn back_up(&self) {
        self.while_stopped("rm -rf backup && cp -R etcd backup");
    }

    /// Puts the last backup in place, so that the revision goes backwards.
    pub fn restore_backup(&self) {
        self.while_stopped("rm -rf etcd && mv backup etcd");
    }

    fn while_stopped(&self, script: &str) {
        *self.server.lock().unwrap() = None;
        let mut etcd = self.etcd.lock().unwrap();
        etcd.take().unwrap().terminate();
        assert!(self.command("sh".as_ref()).args(["-c", script]).status().unwrap().success());
        *etcd = Some(Process::start(&mut self.etcd_command.lock().unwrap()));
        self.restart(&[]);
    }

    /// Installs CustomResourceDefinitions, and waits until they are served.
    pub fn install_crds(&self, definitions: &[Value]) {
        for definition in definitions {
            self.api.post(&collection_of(definition), definition).ok();
        }
        for path in definitions.iter().map(|definition| collection_of(&type_meta(definition))) {
            eventually(&format!("{path} is served"), || self.api.get(&path).is_ok());
        }
    }

    /// Removes one of the definitions that the cluster started with, and returns it.
    pub fn uninstall_crd(&self, kind: &str) -> Value {
        let definition = self.definitions.iter().find(|crd| crd["spec"]["names"]["kind"] == kind).unwrap();
        let path = path_of(definition);
        self.api.delete(&path).ok();
        eventually(&format!("{kind} is gone"), || self.api.get(&path).code == 404);
        definition.clone()
    }

    /// Deletes webhooks, and every object that a policy could read or Plimsoll could have written.
    pub fn clear(&self) {
        let built_in = [
            ("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"),
            ("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding"),
            ("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"),
            ("apps/v1", "Deployment"),
            ("apps/v1", "StatefulSet"),
            ("coordination.k8s.io/v1", "Lease"),
            ("networking.k8s.io/v1", "Ingress"),
            ("plimsoll.dev/v1", "Policy"),
            ("policy/v1", "PodDisruptionBudget"),
            ("v1", "Event"),
            ("v1", "Node"),
            ("v1", "Pod"),
        ];
        let built_in = built_in.map(|(version, kind)| json!({"apiVersion": version, "kind": kind}));
        for mut object in built_in.into_iter().chain(self.definitions.iter().map(type_meta)) {
            for mut listed in self.api.list(&collection_of(&object)) {
                object["metadata"] = listed["metadata"].take();
                if object["metadata"]["namespace"] != "kube-system" {
                    self.api.remove(&object);
                }
            }
        }
        // These are the rights that a test granted beyond the chart's.
        for collection in
            ["clusterrolebindings", "clusterroles"].map(|name| format!("/apis/rbac.authorization.k8s.io/v1/{name}"))
        {
            for listed in self.api.list(&collection) {
                if let Some(name) = listed["metadata"]["name"].as_str().filter(|name| name.starts_with("plimsoll-")) {
                    self.api.delete(&format!("{collection}/{name}")).ok();
                }
            }
        }
    }

    /// The audit's results, each as its rule, or `undecided`, and its object's namespace and name.
    pub fn audit_results(&self) -> Vec<String> {
        let report = self.api.get("/apis/openreports.io/v1alpha1/clusterreports/plimsoll").json();
        let describe = |result: &Value| {
            let rule = if result["result"] == "error" { "undecided" } else { result["rule"].as_str().unwrap() };
            let part = |field: &str| result["resources"][0][field].as_str().unwrap_or_default();
            format!("{rule} {}/{}", part("namespace"), part("name"))
        };
        report["results"].as_array().into_iter().flatten().map(describe).collect()
    }

    /// A new token of a service account, which is created if need be.
    pub fn token(&self, namespace: &str, name: &str) -> String {
        self.api.namespace(namespace);
        let accounts = format!("/api/v1/namespaces/{namespace}/serviceaccounts");
        self.api.post(&accounts, &json!({"metadata": {"name": name}}));
        let request = json!({"spec": {"expirationSeconds": 7 * 24 * 3600}});
        self.api.post(&format!("{accounts}/{name}/token"), &request).ok()["status"]["token"].as_str().unwrap().into()
    }

    /// A token of a service account in `default` that has just these RBAC rules. They take effect after a short delay.
    pub fn account(&self, name: &str, rules: &Value) -> String {
        let version = "rbac.authorization.k8s.io/v1";
        let metadata = json!({"name": name});
        let role = json!({"apiVersion": version, "kind": "ClusterRole", "metadata": metadata, "rules": rules});
        let binding = json!({
            "apiVersion": version, "kind": "ClusterRoleBinding", "metadata": metadata,
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": name},
            "subjects": [{"kind": "ServiceAccount", "namespace": "default", "name": name}],
        });
        self.api.apply(&role).ok();
        self.api.apply(&binding).ok();
        self.token("default", name)
    }

    /// A client with this token.
    pub fn client(&self, token: &str) -> Api {
        Api::new(&self.url(), &self.authority, Some(token))
    }

    /// Writes a kubeconfig whose context, cluster and user all have this name.
    pub fn write_kubeconfig(&self, name: &str, server: &str, user: &Value) -> PathBuf {
        let cluster = json!({"server": server, "certificate-authority-data": self.authority.bundle()});
        let kubeconfig = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": name,
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [{"name": name, "user": user}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        });
        let path = self.file(&format!("{name}.kubeconfig"));
        fs::write(&path, kubeconfig.to_string()).unwrap();
        path
    }
}

/// A new key pair is the one source of random bytes among the testbed's dependencies.
fn random_token() -> String {
    KeyPair::generate().unwrap().public_key_raw().iter().map(|byte| format!("{byte:02x}")).collect()
}
