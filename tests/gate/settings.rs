//! A gate never enforces more or less than it says, whatever becomes of its settings, its registry or its log.

use std::{
    fs,
    io::{BufRead, BufReader},
    net::TcpStream,
    process::{Command, Stdio},
};

use plimsoll_testbed::{Registry, example_policy};
use serde_json::{Value, json};

use crate::{server::*, support::*};

fn policies(server: &Server) -> Value {
    serde_json::from_str(&server.get("/policies").1).unwrap()
}

fn wait_for_error(server: &Server, words: &str) {
    eventually(words, || policies(server)["errors"].to_string().contains(words));
}

fn pod(namespace: &str, image: &str) -> Value {
    let spec = json!({"containers": [{"name": "main", "image": image}]});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": namespace, "name": "web"}, "spec": spec})
}

#[test]
fn an_emptied_or_half_written_configuration_does_not_start_to_enforce() {
    let dir = ServeDir::new("version: 1\nmode: warn\n");
    let server = dir.serve(&[]);
    for (text, cause) in [("", "it is empty"), ("version: 1\n", "`mode` is gone"), ("# to do\n", "it is empty")] {
        dir.put("plimsoll.yaml", text);
        wait_for_error(&server, cause);
        let answer = server.validate(&widget_doing("report"));
        assert!(
            answer["allowed"] == true && answer["warnings"][0].as_str().unwrap().contains("would be denied"),
            "{answer}"
        );
    }
    assert_eq!(server.metric(r#"plimsoll_admission_would_deny_total{policy="test",rule="test/error"}"#), 3.0);
    dir.put("plimsoll.yaml", "mode: enforce");
    eventually("it enforces", || !server.denial(&widget_doing("report")).is_empty());
}

#[test]
fn settings_that_a_policy_cannot_use_are_an_error_and_hold_up_no_other() {
    let config = |registries: &str, test: &str| {
        format!(
            "policies: {{test: {{{test}}}}}\ninstances: [{{name: images, policy: allowed-images, parameters: {{registries: {registries}}}}}]"
        )
    };
    let dir = ServeDir::new(&config("[a.example]", ""));
    fs::copy(example_policy("allowed-images"), dir.path("policies/images.wasm")).unwrap();
    let server = dir.serve(&[]);

    dir.put("plimsoll.yaml", config("b.example", "parameters: {word: goodbye}"));
    wait_for_error(&server, "`registries` cannot be `b.example`");
    assert!(server.denial(&pod("shop", "b.example/app")).starts_with("images/registry (images): "));
    assert!(server.denial(&widget_doing("report")).contains("goodbye"));
    let state = policies(&server)["policies"][0].clone();
    assert!(state["name"] == "images" && state["upToDate"] == false && state["enforcing"] == true, "{state}");

    dir.put("plimsoll.yaml", config("[b.example]", "kinds: [Widgit]"));
    wait_for_error(&server, "did you mean `Widget`?");
    assert!(
        server.denial(&pod("shop", "b.example/app")).is_empty() && !server.denial(&widget_doing("report")).is_empty()
    );
    let reloads =
        ["ok", "error"].map(|result| server.metric(&format!("plimsoll_reloads_total{{result=\"{result}\"}}")));
    assert_eq!(reloads, [0.0, 2.0]);
}

#[test]
fn a_bundled_policy_refuses_a_bad_value_before_it_takes_effect() {
    let dir = ServeDir::new("skip: [cpms/*, drain/*, olm/*, pool/*, upgrade/*, operator/*, node/*, machineconfig/*]");
    let server = Server::start(&[
        "--plain-http",
        "--objects",
        dir.path("objects.yaml").to_str().unwrap(),
        "--config",
        dir.path("plimsoll.yaml").to_str().unwrap(),
    ]);
    dir.put(
        "plimsoll.yaml",
        fs::read_to_string(dir.path("plimsoll.yaml")).unwrap() + "\nparameters: {mcn-grace: soon}",
    );
    wait_for_error(&server, "the policy `mcn` cannot use its settings: `mcn-grace` cannot be `soon`");
}

#[test]
fn an_instance_spares_the_system_namespaces_unless_it_names_them() {
    let config = |matching| {
        format!(
            "instances: [{{name: a, policy: allowed-images, match: {{{matching}}}, parameters: {{registries: []}}}}]"
        )
    };
    let dir = ServeDir::new(&config(""));
    fs::copy(example_policy("allowed-images"), dir.path("policies/images.wasm")).unwrap();
    let server = dir.serve(&[]);
    let denied =
        || ["shop", "kube-system", "plimsoll"].map(|namespace| !server.denial(&pod(namespace, "app")).is_empty());
    assert_eq!(denied(), [true, false, false]);
    dir.put("plimsoll.yaml", config("namespaces: ['*', kube-system]"));
    eventually("one is named", || denied() == [true, true, false]);
    dir.put("plimsoll.yaml", config("include-system-namespaces: true"));
    eventually("both are included", || denied() == [true; 3]);
}

#[test]
fn it_is_not_ready_until_a_policy_from_a_registry_that_was_down_has_loaded() {
    let Some(mut registry) = Registry::start() else { return };
    // A tag of its own has no copy in the cache that tests share.
    let tag = registry.reference(&format!("policy:{}", fastrand::u64(..)));
    assert_eq!(run(plimsoll().args(["policy", "push", &tag, TEST_POLICY])).code, 0);
    registry.stop();
    let dir = ServeDir::new("");
    fs::remove_file(dir.path("policies/test-policy.wasm")).unwrap();
    let server = dir.serve(&["--policies", &tag, "--registry-interval=100ms"]);
    let (status, why) = server.get("/readyz");
    assert!(status == 503 && why.contains("the registry cannot be reached"), "{why}");
    assert_eq!(policies(&server)["missing"][0]["name"], tag);
    assert!(
        server.get("/metrics").1.contains(&format!("plimsoll_policy_state{{policy=\"{tag}\",state=\"loaded\"}} 0"))
    );

    registry.resume();
    eventually("it is ready", || server.get("/readyz").0 == 200);
    assert!(!server.denial(&widget_doing("report")).is_empty());
}

#[test]
fn it_answers_and_stops_while_nobody_reads_its_log() {
    let mut command = plimsoll();
    command.args([
        "serve",
        "--plain-http",
        "--listen=127.0.0.1:0",
        "--log-format=json",
        "--no-bundled",
        "--policies",
        TEST_POLICY,
    ]);
    command.args(["--set", &format!("word={}", "x".repeat(4000))]).env("KUBECONFIG", "").stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let address = log.find_map(|line| Some(line["address"].as_str()?.to_owned())).unwrap();
    // Each denial is logged, and together they are many times what a pipe holds.
    for number in 0..200 {
        let review = create_review(&widget(&format!("w{number}"), json!({"action": "report"})));
        let stream = TcpStream::connect(&address).unwrap();
        stream.set_read_timeout(Some(READ_TIMEOUT)).unwrap();
        assert_eq!(exchange(stream, "POST", "/validate", review.to_string().as_bytes()).unwrap().0, 200);
    }
    Command::new("kill").arg(child.id().to_string()).status().unwrap();
    eventually("it stops", || child.try_wait().unwrap().is_some());
    assert!(child.wait().unwrap().success());
}
