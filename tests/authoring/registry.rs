//! `policy push`, `policy pull` and `--policies oci://`.

use std::{
    env, fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    os::unix::fs::PermissionsExt,
    sync::mpsc,
    thread,
};

use serde_json::json;

use crate::support::{Registry, TestDir, assert_contains, assert_exit, contract_policy, repository};

/// Returns the pinned reference.
fn push(dir: &TestDir, reference: &str, component: &str) -> String {
    dir.run(0, &["policy", "push", reference, component]).lines().next().unwrap().into()
}

fn list(dir: &TestDir, code: i32, reference: &str) -> String {
    dir.run(code, &["policy", "list", "--no-bundled", "--policies", reference])
}

#[test]
fn what_is_pushed_is_a_wasm_artifact_and_comes_back_whole() {
    let Some(registry) = Registry::start() else { return };
    let (dir, tag) = (TestDir::with_own_cache(), registry.reference("team/policy:1"));
    let pinned = push(&dir, &tag, &contract_policy());
    assert_eq!(push(&dir, &tag, &contract_policy()), pinned);

    let manifest = registry.json(&pinned);
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    assert_eq!(manifest["layers"][0]["mediaType"], "application/wasm");
    let config = registry.json(manifest["config"]["digest"].as_str().unwrap());
    assert_eq!((&config["architecture"], &config["os"]), (&json!("wasm"), &json!("wasip2")));
    assert_eq!(config["layerDigests"], json!([manifest["layers"][0]["digest"]]));
    assert_eq!(config["component"]["exports"], json!(["describe", "evaluate"]));

    assert_contains(&dir.run(0, &["policy", "pull", &tag]), &pinned);
    assert!(fs::read(dir.path("every-import.wasm")).unwrap() == fs::read(contract_policy()).unwrap());
}

#[test]
fn a_tag_moves_and_a_digest_does_not() {
    let Some(registry) = Registry::start() else { return };
    let (dir, tag) = (TestDir::with_own_cache(), registry.reference("policy:1"));
    let pinned = push(&dir, &tag, &contract_policy());
    assert_contains(&list(&dir, 0, &tag), "every-import");
    push(&dir, &tag, &repository("host/bundled/olm.wasm"));
    assert_contains(&list(&dir, 0, &tag), "olm");
    assert_contains(&list(&dir, 0, &pinned), "every-import");
}

#[test]
fn a_tag_that_has_not_moved_is_not_downloaded_again() {
    let Some(registry) = Registry::start() else { return };
    let (dir, tag) = (TestDir::with_own_cache(), registry.reference("policy:1"));
    let manifest = registry.json(&push(&dir, &tag, &contract_policy()));
    list(&dir, 0, &tag);
    fs::remove_file(registry.blob(manifest["layers"][0]["digest"].as_str().unwrap())).unwrap();
    assert!(!list(&dir, 0, &tag).contains("cached"));
}

#[test]
fn the_cache_covers_for_a_registry_that_is_down() {
    let Some(mut registry) = Registry::start() else { return };
    let (dir, tag) = (TestDir::with_own_cache(), registry.reference("policy:1"));
    let pinned = push(&dir, &tag, &contract_policy());
    list(&dir, 0, &tag);
    list(&dir, 0, &pinned);
    registry.stop();

    assert_contains(&list(&dir, 0, &tag), "using the cached copy");
    assert!(!list(&dir, 0, &pinned).contains("cached"));
    assert_contains(&dir.run(2, &["policy", "pull", &tag]), "the registry cannot be reached (connection refused)");

    for entry in fs::read_dir(dir.path(".XDG_CACHE_HOME/plimsoll/oci-1")).unwrap() {
        let path = entry.unwrap().path();
        fs::write(&path, [fs::read(&path).unwrap(), vec![0]].concat()).unwrap();
    }
    assert_contains(&list(&dir, 2, &tag), "the registry cannot be reached");
}

#[test]
fn a_component_that_does_not_load_never_displaces_the_cached_one() {
    let Some(mut registry) = Registry::start() else { return };
    let (dir, tag) = (TestDir::with_own_cache(), registry.reference("policy:1"));
    push(&dir, &tag, &contract_policy());
    list(&dir, 0, &tag);
    push(&TestDir::new(), &tag, &repository("host/bundled/olm.wasm"));
    // It is a sound policy, but cannot start in so little memory.
    let starved = dir.run(2, &["policy", "pull", &tag, "--max-evaluation-memory", "64KiB"]);
    assert_contains(&starved, "cannot load this policy");
    registry.stop();
    assert_contains(&list(&dir, 0, &tag), "every-import");
}

#[test]
fn the_cache_does_not_bring_back_what_was_removed() {
    let Some(registry) = Registry::start() else { return };
    let (dir, tag) = (TestDir::with_own_cache(), registry.reference("policy:1"));
    push(&dir, &tag, &contract_policy());
    list(&dir, 0, &tag);
    registry.remove("policy");
    assert_contains(&list(&dir, 2, &tag), "has no such repository, tag or digest");
}

#[test]
fn a_wrong_digest_replaces_nothing() {
    let Some(registry) = Registry::start() else { return };
    let (dir, tag) = (TestDir::with_own_cache(), registry.reference("policy:1"));
    let pinned = push(&dir, &tag, &contract_policy());
    let kept = dir.write("every-import.wasm", "the working copy");

    let mut manifest = registry.json(&pinned);
    let layer = registry.blob(manifest["layers"][0]["digest"].as_str().unwrap());
    let good = fs::read(&layer).unwrap();
    for bad in [vec![0; good.len()], good[1..].to_vec(), good.repeat(2)] {
        fs::write(&layer, bad).unwrap();
        assert_contains(&dir.run(2, &["policy", "pull", &tag]), "does not have the digest");
    }
    fs::write(&layer, good).unwrap();
    manifest["annotations"] = json!({});
    fs::write(registry.blob(&pinned), manifest.to_string()).unwrap();
    assert_contains(&dir.run(2, &["policy", "pull", &pinned]), "does not have the digest");
    assert_eq!(fs::read_to_string(kept).unwrap(), "the working copy");
}

#[test]
fn only_a_policy_is_pushed() {
    let Some(registry) = Registry::start() else { return };
    let (dir, tag) = (TestDir::with_own_cache(), registry.reference("policy:1"));
    push(&dir, &tag, &contract_policy());
    for (text, cause) in [("(module)", "core WebAssembly module"), ("(component)", "another world")] {
        dir.write("other.wasm", wat::parse_str(text).unwrap());
        assert_contains(&dir.run(2, &["policy", "push", &tag]), cause);
    }
    assert_contains(&list(&dir, 0, &tag), "every-import");
    let too_large = dir.run(2, &["policy", "pull", &tag, "--max-component-size", "1KiB"]);
    assert_contains(&too_large, "larger than 1KiB");
}

#[test]
fn tls_is_verified_and_logins_come_from_dockers_files() {
    // Self-signed and `CA:TRUE`, as `openssl req -x509` makes it.
    let key = rcgen::KeyPair::generate().unwrap();
    let mut params = rcgen::CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let certificate = params.self_signed(&key).unwrap();
    let Some(registry) = Registry::start_with(|folder, config| {
        let write = |name, text: &str| fs::write(folder.join(name), text).map(|()| folder.join(name)).unwrap();
        // The password is `open-sesame`.
        let users = write("users", "author:$2a$04$o25C0iS49kl7Ix1wdGSJpOfvyZu7t4dvvbIpeZ2.f4kI3i32BH0Pi\n");
        config["auth"] = json!({"htpasswd": {"realm": "test", "path": users}});
        config["http"]["tls"] = json!({
            "certificate": write("tls.crt", &certificate.pem()),
            "key": write("tls.key", &key.serialize_pem()),
        });
    }) else {
        return;
    };
    let (mut dir, tag) = (TestDir::with_own_cache(), registry.reference("policy:1"));
    let refusal = |dir: &TestDir| dir.run(2, &["policy", "push", &tag, &contract_policy()]);
    assert_contains(&refusal(&dir), "certificate is not trusted");

    dir.set_env("SSL_CERT_FILE", dir.write("ca.crt", certificate.pem()).display());
    assert_contains(&refusal(&dir), "refuses access (no login was found)");

    let login = |password: &str| json!({"auths": {&registry.address: {"username": "author", "password": password}}});
    dir.write(".DOCKER_CONFIG/config.json", login("not-the-word").to_string());
    let printed = refusal(&dir);
    assert!(printed.contains("config.json") && !printed.contains("not-the-word"), "{printed}");

    dir.write(".DOCKER_CONFIG/config.json", login("open-sesame").to_string());
    push(&dir, &tag, &contract_policy());

    // Podman keeps a login under a repository or a part of its path, and the closest counts.
    let nested = registry.reference("team/shop/policy:1");
    let scoped = |scope: &str| {
        let mut logins = login("not-the-word");
        logins["auths"][format!("{}/{scope}", registry.address)] =
            json!({"username": "author", "password": "open-sesame"});
        dir.write(".DOCKER_CONFIG/config.json", logins.to_string());
    };
    for (scope, code) in [("team", 0), ("team/shop/policy", 0), ("team/sh", 2)] {
        scoped(scope);
        dir.run(code, &["policy", "push", &nested, &contract_policy()]);
    }

    dir.write(".DOCKER_CONFIG/config.json", json!({"credHelpers": {&registry.address: "test"}}).to_string());
    assert_contains(&list(&dir, 2, &tag), "a credential helper that cannot be run");
    let script = "#!/bin/sh\ncat >/dev/null\necho '{\"Username\": \"author\", \"Secret\": \"open-sesame\"}'\n";
    // A script that this process wrote may still be open in a child that another test is forking.
    let helper = dir.write("helper", script);
    fs::set_permissions(&helper, fs::Permissions::from_mode(0o755)).unwrap();
    assert_exit(0, dir.command("cp").args(["helper", "docker-credential-test"]));
    dir.set_env("PATH", format!("{}:{}", dir.path("").display(), env::var("PATH").unwrap()));
    assert_contains(&list(&dir, 0, &tag), "every-import");
}

#[test]
fn a_token_is_fetched_with_the_login_and_for_no_more_than_is_needed() {
    let token_service = TcpListener::bind("127.0.0.1:0").unwrap();
    let realm = format!("http://{}/token", token_service.local_addr().unwrap());
    // This scheme sends a Bearer challenge, and takes any token.
    let auth = json!({"silly": {"realm": realm, "service": "policies"}});
    let Some(registry) = Registry::start_with(|_, config| config["auth"] = auth) else { return };
    let (sender, requests) = mpsc::channel();
    let replies = [(200, r#"{"token":"a"}"#), (200, r#"{"access_token":"b"}"#), (503, ""), (401, "")];
    thread::spawn(move || {
        for ((status, body), stream) in replies.into_iter().zip(token_service.incoming()) {
            let mut stream = stream.unwrap();
            let head = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            sender.send(head.collect::<Vec<_>>().join("\n")).unwrap();
            write!(stream, "HTTP/1.1 {status} -\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        }
    });
    let (dir, tag) = (TestDir::with_own_cache(), registry.reference("team/policy:1"));
    dir.write(
        ".DOCKER_CONFIG/config.json",
        json!({"auths": {&registry.address: {"auth": "bWU6d29yZA=="}}}).to_string(),
    );

    push(&dir, &tag, &contract_policy());
    let request = requests.recv().unwrap();
    assert_contains(&request, "scope=repository%3Ateam%2Fpolicy%3Apull%2Cpush&service=policies");
    assert_contains(&request, "Basic bWU6d29yZA==");
    assert_contains(&list(&dir, 0, &tag), "every-import");
    assert_contains(&requests.recv().unwrap(), "%3Apull&");

    assert_contains(&list(&dir, 0, &tag), "using the cached copy");
    assert_contains(&list(&dir, 2, &tag), "refuses access");
}
