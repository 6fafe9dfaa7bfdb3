//! The routes and metrics of `serve`.

use std::{fs, process::Command};

use plimsoll_testbed::{Api, Authority, Process, read_objects};
use serde_json::{Value, json};

use super::{
    facts::Facts,
    release::{FROZEN, Inputs, assert_compatible, text},
};

pub const SERVE: &str = "serve --listen 127.0.0.1:0 --log-format json --drain 1ms";

pub struct Server {
    pub process: Process,
    pub api: Api,
}

impl Server {
    /// Starts a command that begins with [`SERVE`], and waits until it is ready.
    pub fn start(command: &mut Command, scheme: &str, authority: &Authority) -> Self {
        let process = Process::start(command);
        let listening: Value = serde_json::from_str(&process.wait_for_log("\"listening\"")).unwrap();
        let api = Api::new(&format!("{scheme}://{}", text(&listening["address"])), authority, None);
        process.until("it is ready", || api.get("/readyz").is_ok().then_some(()));
        Self { process, api }
    }

    /// Adds each metric's type, and each sample's name and labels.
    pub fn add_metrics(&self, facts: &mut Facts) {
        for line in self.api.get("/metrics").text.lines() {
            if let Some(declaration) = line.strip_prefix("# TYPE ") {
                facts.add(format!("metric {declaration}"));
            } else if !line.starts_with('#') {
                let (series, _value) = line.rsplit_once(' ').unwrap();
                facts.add(format!("series {series}"));
            }
        }
    }
}

#[test]
fn routes_and_metrics() {
    assert_compatible("server", |inputs, facts| {
        let authority = Authority::default();
        for (name, contents) in authority.issue() {
            fs::write(inputs.path(name), contents).unwrap();
        }
        let flags = "--tls-cert tls.crt --tls-key tls.key --config config/plimsoll.yaml --objects objects/clean.yaml";
        let mut server = Server::start(&mut inputs.plimsoll(&format!("{SERVE} {FROZEN} {flags}")), "https", &authority);

        for route in ["/healthz", "/readyz", "/metrics", "/policies"] {
            let reply = server.api.get(route);
            facts.add(format!("GET {route} is {} {}", reply.code, reply.content_type));
        }
        for route in ["/validate", "/mutate"] {
            facts.add(format!("POST {route} of no review is {}", server.api.post(route, &json!({})).code));
            for case in ["clean", "error", "fixable", "opt-in", "undecided", "failing"] {
                add_review(&server, route, case, inputs, facts);
            }
        }

        fs::write(inputs.path("components/invalid.wasm"), "not a component").unwrap();
        let policies = server.process.until("the invalid file is reported", || {
            Some(server.api.get("/policies").ok()).filter(|policies| policies["errors"] != json!([]))
        });
        facts.add_shape("GET /policies", [&policies]);
        facts.add_values("GET /policies.format", &policies["format"]);
        facts.add_values("GET /policies.policies", &policies["policies"]);
        server.add_metrics(facts);
        facts.add(format!("SIGTERM gives the exit code {:?}", server.process.terminate()));
    });
}

/// Sends the creation of the first object in `objects/{case}.yaml`, and adds the response but for its wording.
fn add_review(server: &Server, route: &str, case: &str, inputs: &Inputs, facts: &mut Facts) {
    let object = &read_objects(&inputs.path(&format!("objects/{case}.yaml")))[0];
    let request = json!({
        "uid": "7", "operation": "CREATE", "userInfo": {"username": "admin"}, "object": object,
        "kind": {"group": "test.example", "version": "v1", "kind": object["kind"]},
    });
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
    let mut reply = server.api.post(&format!("{route}?timeout=30s"), &review).ok();

    let label = format!("POST {route} of {case}");
    let response = &mut reply["response"];
    if response["status"].is_object() {
        response["status"]["message"] = rule_in(&response["status"]["message"]);
    }
    if let Some(warnings) = response.get_mut("warnings").and_then(Value::as_array_mut) {
        *warnings = warnings.iter().map(rule_in).collect();
    }
    facts.add_values(&label, &reply);
}

/// A message about a finding starts with its rule.
fn rule_in(message: &Value) -> Value {
    match text(message).split_once(": ") {
        Some((rule, _)) if !rule.contains(' ') => rule.into(),
        _ => "(no rule)".into(),
    }
}
