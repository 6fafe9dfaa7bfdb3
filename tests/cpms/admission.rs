//! The operator's recorded requests, and an activation, sent to `plimsoll serve`.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Stdio},
};

use serde_json::{Value, json};

use super::{plimsoll, read};

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(objects: &str, release: &str) -> Self {
        let mut serve = plimsoll();
        serve.args(["serve", "--plain-http", "--listen", "127.0.0.1:0", "--objects", objects]);
        let mut process = serve.args(["--openshift-version", release]).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let port = log.find_map(|line| Some(line.split_once("127.0.0.1:")?.1.to_owned())).unwrap();
        // Drains the pipe, so that logging never blocks the server.
        std::thread::spawn(move || log.count());
        let port: String = port.chars().take_while(char::is_ascii_digit).collect();
        Self { process, address: format!("127.0.0.1:{port}") }
    }

    fn review(&self, request: &Value) -> Value {
        let body =
            json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}).to_string();
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let mut response = String::new();
        let head = "POST /validate HTTP/1.1\r\nhost: gate\r\nconnection: close\r\ncontent-type: application/json";
        write!(stream, "{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        serde_json::from_str::<Value>(response.split_once("\r\n\r\n").unwrap().1).unwrap()["response"].take()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

fn recorded(name: &str) -> Vec<Value> {
    let text = read(&format!("tests/data/cpms/{name}.admission.jsonl"));
    let reviews = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    reviews.map(|review| review.get("request").unwrap_or(&review).clone()).collect()
}

#[test]
fn only_the_deletes_of_the_loop_are_denied() {
    for (name, release, loops) in [("loop-4.19", "4.19", true), ("regenerate-once-4.22", "4.22", false)] {
        let server = Server::start("tests/data/cpms/cluster.yaml", release);
        for request in recorded(name) {
            let response = server.review(&request);
            let is_denied = loops && request["operation"] == "DELETE";
            let message = response["status"]["message"].as_str().unwrap_or_default();
            assert_eq!(
                (response["allowed"] == false, message.starts_with("cpms/recreate-loop")),
                (is_denied, is_denied)
            );
            assert_eq!(response["warnings"], Value::Null);
        }
    }
}

#[test]
fn an_activation_that_a_cosmetic_edit_would_turn_into_a_rollout_needs_the_annotation() {
    let server = Server::start("tests/data/cpms/cluster.yaml", "4.19");
    let mut request = recorded("loop-4.19").into_iter().find(|request| request["operation"] == "UPDATE").unwrap();
    request["userInfo"] = json!({"username": "admin"});
    request["object"]["spec"]["state"] = json!("Active");
    assert_eq!(server.review(&request)["allowed"], true);

    let template = &mut request["object"]["spec"]["template"]["machines_v1beta1_machine_openshift_io"];
    template["spec"]["providerSpec"]["value"]["networkInterfaceType"] = json!("ENA");
    let message = server.review(&request)["status"]["message"].to_string();
    assert!(
        message.contains("replaces master-0, master-1 and master-2") && message.contains("allow-rollout"),
        "{message}"
    );

    request["object"]["metadata"]["annotations"] = json!({"plimsoll/allow-rollout": "true"});
    let response = server.review(&request);
    assert!(response["allowed"] == true && response["warnings"][0].as_str().unwrap().starts_with("cpms/rollout"));
}
