//! Installs the Helm chart, and stands in for the kubelet and the Service that would run it.

use std::{
    net::{SocketAddr, TcpStream},
    path::{Path, PathBuf},
    process::Command,
};

use rustls::ClientConnection;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    api::Api,
    certificate::Authority,
    cluster::Cluster,
    files::{parse_objects, repository},
    mount::Mount,
    objects::path_of,
    process::Process,
    time::eventually,
    tools,
    worker::Worker,
};

const NAMESPACE: &str = "plimsoll";

/// Runs helm, with no cluster in reach, and returns its output, as an error if it failed.
pub fn helm(arguments: &[&str]) -> Result<String, String> {
    let mut helm = Command::new(tools::find("helm")?);
    let output =
        helm.current_dir(repository("deploy")).env("KUBECONFIG", "/dev/null").args(arguments).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stdout) + &text(&output.stderr)) }
}

/// The chart's objects, given further arguments to `helm template`.
pub fn render(arguments: &[&str]) -> Vec<Value> {
    let template = ["template", "plimsoll", ".", "--namespace", NAMESPACE, "--set=image=plimsoll:test"];
    parse_objects(&helm(&[&template, arguments].concat()).unwrap_or_else(|error| panic!("{error}")))
}

/// The chart's objects in a cluster, and the volumes of its pods.
pub struct Installation<'a> {
    /// The serving certificate's volume.
    pub tls: Mount,
    /// The volume of `plimsoll.yaml`.
    pub config: Mount,
    /// The volume of further policies.
    pub policies: Mount,
    /// The files that stay in that volume through each swap.
    pub steady: Vec<(&'static str, Vec<u8>)>,
    /// The CA that signed the serving certificate.
    pub authority: Authority,
    /// Where replicas keep compiled code, if not in the user's cache.
    pub cache: Option<PathBuf>,
    /// A command, with its arguments, that replicas run under.
    pub wrapper: Vec<String>,
    cluster: &'a Cluster,
    plimsoll: PathBuf,
    rendered: Vec<Value>,
    kubeconfig: PathBuf,
    probe: Worker,
    root: TempDir,
}

/// One pod of the Deployment.
pub struct Replica {
    /// The `serve` process.
    pub process: Process,
    /// A client of its routes.
    pub api: Api,
    /// The address that it listens on.
    pub url: String,
}

impl<'a> Installation<'a> {
    /// Applies all that the chart renders with these arguments, but for the webhook configurations.
    pub fn new(cluster: &'a Cluster, plimsoll: &Path, arguments: &[&str]) -> Self {
        let rendered = render(arguments);
        for object in rendered.iter().filter(|object| object["webhooks"].is_null()) {
            if let Some(namespace) = object["metadata"]["namespace"].as_str() {
                cluster.api.namespace(namespace);
            }
            cluster.api.apply(object).ok();
        }
        if rendered.iter().any(|object| object["kind"] == "CustomResourceDefinition") {
            eventually("`Policy` objects are served", || cluster.api.get("/apis/plimsoll.dev/v1/policies").is_ok());
        }
        let root = TempDir::new_in(cluster.file("")).unwrap();
        let [tls, config, policies] = ["tls", "config", "policies"].map(|name| Mount::new(root.path().join(name)));
        let authority = Authority::default();
        tls.project(&authority.issue());
        let settings = rendered.iter().find_map(|object| object["data"]["plimsoll.yaml"].as_str()).unwrap();
        config.project(&[("plimsoll.yaml", settings.into())]);
        let user = json!({"token": cluster.token(NAMESPACE, "plimsoll")});
        let kubeconfig = cluster.write_kubeconfig("pod", &cluster.url(), &user);
        let probe = Worker::create(&cluster.api, "probe");
        // Without its labels it joins none of a test's pools.
        cluster.api.merge(&path_of(&probe.node()), &json!({"metadata": {"labels": null}})).ok();
        Self {
            tls,
            config,
            policies,
            steady: Vec::new(),
            authority,
            cache: None,
            wrapper: Vec::new(),
            cluster,
            plimsoll: plimsoll.into(),
            rendered,
            kubeconfig,
            probe,
            root,
        }
    }

    /// Runs the Deployment's own command line, with further arguments, and waits until it is ready.
    pub fn replica(&self, name: &str, extra_arguments: &[&str]) -> Replica {
        let replica = self.start(name, extra_arguments);
        replica.process.until("it is ready", || replica.api.get("/readyz").is_ok().then_some(()));
        replica
    }

    /// As [`Self::replica`], but it waits only until the replica listens.
    pub fn start(&self, name: &str, extra_arguments: &[&str]) -> Replica {
        let deployment = self.rendered.iter().find(|object| object["kind"] == "Deployment").unwrap();
        let container = &deployment["spec"]["template"]["spec"]["containers"][0];
        let arguments = container["args"].as_array().unwrap().iter().map(|argument| match argument.as_str().unwrap() {
            listen if listen.starts_with("--listen=") => "--listen=127.0.0.1:0".into(),
            other => other.replace("/etc/plimsoll", self.root.path().to_str().unwrap()),
        });
        let mut words = self.wrapper.iter().map(PathBuf::from).chain([self.plimsoll.clone()]);
        let mut command = self.cluster.command(&words.next().unwrap());
        command.args(words);
        for variable in
            container["env"].as_array().unwrap().iter().filter(|variable| variable["name"] != "PLIMSOLL_CACHE")
        {
            command.envs(variable["name"].as_str().zip(variable["value"].as_str()));
        }
        command.env("KUBECONFIG", &self.kubeconfig).env("POD_NAME", name).env("POD_NAMESPACE", NAMESPACE);
        if let Some(cache) = &self.cache {
            command.env("PLIMSOLL_CACHE", cache);
        }
        let process = Process::start(command.args(arguments).args(extra_arguments));
        let listening: Value = serde_json::from_str(&process.wait_for_log("\"listening\"")).unwrap();
        let address = listening.get("fields").unwrap_or(&listening)["address"].as_str().unwrap();
        let url = format!("https://{address}");
        let api = Api::new(&url, &self.authority, None);
        assert_eq!(container["readinessProbe"]["httpGet"]["path"], "/readyz");
        Replica { process, api, url }
    }

    /// Applies the chart's webhook configurations with a replica in the Service's place, and waits until it is called.
    pub fn register(&self, replica: &Replica) {
        self.apply_registration(replica);
        replica.process.until("the API server calls it", || self.is_called().then_some(()));
    }

    /// As [`Self::register`], but it does not wait.
    pub fn apply_registration(&self, replica: &Replica) {
        for mut configuration in self.rendered.iter().filter(|object| object["webhooks"].is_array()).cloned() {
            for webhook in configuration["webhooks"].as_array_mut().unwrap() {
                let url = format!("{}{}", replica.url, webhook["clientConfig"]["service"]["path"].as_str().unwrap());
                webhook["clientConfig"] = json!({"url": url, "caBundle": self.authority.bundle()});
            }
            self.cluster.api.apply(&configuration).ok();
        }
    }

    /// Renews the serving certificate, and waits until a replica presents the new one.
    pub fn rotate_certificate(&self, replica: &Replica) {
        let address: SocketAddr = replica.url.trim_start_matches("https://").parse().unwrap();
        let presented = || {
            let mut tls = ClientConnection::new(self.authority.client_config(), address.ip().into()).unwrap();
            tls.complete_io(&mut TcpStream::connect(address).unwrap()).unwrap();
            tls.peer_certificates().unwrap().to_vec()
        };
        let old = presented();
        self.tls.project(&self.authority.issue());
        replica.process.until("it presents the new certificate", || (presented() != old).then_some(()));
    }

    /// Puts one file in the policies' volume, and waits until a replica serves it.
    pub fn swap(&self, replica: &Replica, component: Vec<u8>) {
        let before = replica.api.get("/policies").ok();
        self.project_beside_steady(component);
        let serves = |now: Value| digests(&now) != digests(&before) && now["errors"] == json!([]);
        replica.process.until("it serves the file", || serves(replica.api.get("/policies").ok()).then_some(()));
    }

    /// Puts an invalid file in that volume, waits for the load error, and asserts that the loaded policies are unchanged.
    pub fn swap_broken(&self, replica: &Replica, component: Vec<u8>) {
        let before = replica.api.get("/policies").ok();
        self.project_beside_steady(component);
        replica.process.until("it refuses the file", || (replica.metric("plimsoll_load_errors") > 0.0).then_some(()));
        let after = replica.api.get("/policies").ok();
        assert!(digests(&after) == digests(&before) && after["errors"][0].is_object(), "{after}");
    }

    fn project_beside_steady(&self, component: Vec<u8>) {
        self.policies.project(&[self.steady.as_slice(), &[("swapped.wasm", component)]].concat());
    }

    /// Whether a write gets an answer from the webhook.
    pub fn is_called(&self) -> bool {
        self.probe.try_status_ahead().is_warned_by("mcn/status-ahead-of-spec")
    }
}

fn digests(policies: &Value) -> Vec<&Value> {
    policies["policies"].as_array().unwrap().iter().map(|policy| &policy["digest"]).collect()
}

impl Replica {
    /// The sum of the samples whose name and labels start with `prefix`.
    pub fn metric(&self, prefix: &str) -> f64 {
        let metrics = self.api.get("/metrics").text;
        let samples = metrics.lines().filter(|line| line.starts_with(prefix));
        let values = samples.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap());
        // `sum` would give -0.0 for no samples.
        values.fold(0.0, |total, value| total + value)
    }

    /// What `/policies` says of one policy.
    pub fn policy(&self, name: &str) -> Option<Value> {
        self.api.get("/policies").ok()["policies"].as_array()?.iter().find(|policy| policy["name"] == name).cloned()
    }
}
