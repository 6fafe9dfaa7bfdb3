//! `policy push`, `policy pull` and `--policies oci://`.

use std::{env, fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use crate::support::{Desk, Registry, assert_says, finish, fixture, repository};

/// Returns the pinned reference.
fn push(desk: &Desk, reference: &str, component: &str) -> String {
    desk.run(0, &["policy", "push", reference, component]).lines().next().unwrap().into()
}

fn list(desk: &Desk, code: i32, reference: &str) -> String {
    desk.run(code, &["policy", "list", "--no-bundled", "--policies", reference])
}

#[test]
fn what_is_pushed_is_a_wasm_artifact_and_comes_back_whole() {
    let Some(registry) = Registry::start() else { return };
    let (desk, tag) = (Desk::with_own_cache(), registry.reference("team/policy:1"));
    let pinned = push(&desk, &tag, &fixture());
    assert_eq!(push(&desk, &tag, &fixture()), pinned);

    let manifest = registry.json(&pinned);
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    assert_eq!(manifest["layers"][0]["mediaType"], "application/wasm");
    let config = registry.json(manifest["config"]["digest"].as_str().unwrap());
    assert_eq!((&config["architecture"], &config["os"]), (&json!("wasm"), &json!("wasip2")));
    assert_eq!(config["layerDigests"], json!([manifest["layers"][0]["digest"]]));
    assert_eq!(config["component"]["exports"], json!(["describe", "evaluate"]));

    assert_says(&desk.run(0, &["policy", "pull", &tag]), &pinned);
    assert!(fs::read(desk.path("every-import.wasm")).unwrap() == fs::read(fixture()).unwrap());
}

#[test]
fn a_tag_moves_and_a_digest_does_not() {
    let Some(registry) = Registry::start() else { return };
    let (desk, tag) = (Desk::with_own_cache(), registry.reference("policy:1"));
    let pinned = push(&desk, &tag, &fixture());
    assert_says(&list(&desk, 0, &tag), "every-import");
    push(&desk, &tag, &repository("host/bundled/olm.wasm"));
    assert_says(&list(&desk, 0, &tag), "olm");
    assert_says(&list(&desk, 0, &pinned), "every-import");
}

#[test]
fn a_tag_that_has_not_moved_is_not_downloaded_again() {
    let Some(registry) = Registry::start() else { return };
    let (desk, tag) = (Desk::with_own_cache(), registry.reference("policy:1"));
    let manifest = registry.json(&push(&desk, &tag, &fixture()));
    list(&desk, 0, &tag);
    fs::remove_file(registry.blob(manifest["layers"][0]["digest"].as_str().unwrap())).unwrap();
    assert!(!list(&desk, 0, &tag).contains("cached"));
}

#[test]
fn the_cache_covers_for_a_registry_that_is_down() {
    let Some(mut registry) = Registry::start() else { return };
    let (desk, tag) = (Desk::with_own_cache(), registry.reference("policy:1"));
    let pinned = push(&desk, &tag, &fixture());
    list(&desk, 0, &tag);
    list(&desk, 0, &pinned);
    registry.stop();

    assert_says(&list(&desk, 0, &tag), "using the cached copy");
    assert!(!list(&desk, 0, &pinned).contains("cached"));
    assert_says(&desk.run(2, &["policy", "pull", &tag]), "the registry cannot be reached (connection refused)");

    for entry in fs::read_dir(desk.path(".XDG_CACHE_HOME/plimsoll/oci-1")).unwrap() {
        let path = entry.unwrap().path();
        fs::write(&path, [fs::read(&path).unwrap(), vec![0]].concat()).unwrap();
    }
    assert_says(&list(&desk, 2, &tag), "the registry cannot be reached");
}

#[test]
fn a_component_that_does_not_load_never_displaces_the_cached_one() {
    let Some(mut registry) = Registry::start() else { return };
    let (desk, tag) = (Desk::with_own_cache(), registry.reference("policy:1"));
    push(&desk, &tag, &fixture());
    list(&desk, 0, &tag);
    push(&Desk::new(), &tag, &repository("host/bundled/olm.wasm"));
    // It is a sound policy, but cannot start in so little memory.
    let starved = desk.run(2, &["policy", "pull", &tag, "--max-evaluation-memory", "64KiB"]);
    assert_says(&starved, "cannot load this policy");
    registry.stop();
    assert_says(&list(&desk, 0, &tag), "every-import");
}

#[test]
fn the_cache_does_not_bring_back_what_was_removed() {
    let Some(registry) = Registry::start() else { return };
    let (desk, tag) = (Desk::with_own_cache(), registry.reference("policy:1"));
    push(&desk, &tag, &fixture());
    list(&desk, 0, &tag);
    registry.remove("policy");
    assert_says(&list(&desk, 2, &tag), "has no such repository, tag or digest");
}

#[test]
fn a_wrong_digest_replaces_nothing() {
    let Some(registry) = Registry::start() else { return };
    let (desk, tag) = (Desk::with_own_cache(), registry.reference("policy:1"));
    let pinned = push(&desk, &tag, &fixture());
    let kept = desk.write("every-import.wasm", "the working copy");

    let mut manifest = registry.json(&pinned);
    let layer = registry.blob(manifest["layers"][0]["digest"].as_str().unwrap());
    let good = fs::read(&layer).unwrap();
    for bad in [vec![0; good.len()], good[1..].to_vec(), good.repeat(2)] {
        fs::write(&layer, bad).unwrap();
        assert_says(&desk.run(2, &["policy", "pull", &tag]), "does not have the digest");
    }
    fs::write(&layer, good).unwrap();
    manifest["annotations"] = json!({});
    fs::write(registry.blob(&pinned), manifest.to_string()).unwrap();
    assert_says(&desk.run(2, &["policy", "pull", &pinned]), "does not have the digest");
    assert_eq!(fs::read_to_string(kept).unwrap(), "the working copy");
}

#[test]
fn only_a_policy_is_pushed() {
    let Some(registry) = Registry::start() else { return };
    let (desk, tag) = (Desk::with_own_cache(), registry.reference("policy:1"));
    push(&desk, &tag, &fixture());
    for (text, cause) in [("(module)", "core WebAssembly module"), ("(component)", "another world")] {
        desk.write("other.wasm", wat::parse_str(text).unwrap());
        assert_says(&desk.run(2, &["policy", "push", &tag]), cause);
    }
    assert_says(&list(&desk, 0, &tag), "every-import");
    let too_large = desk.run(2, &["policy", "pull", &tag, "--max-component-size", "1KiB"]);
    assert_says(&too_large, "larger than 1KiB");
}

#[test]
fn tls_is_verified_and_logins_come_from_dockers_files() {
    let certificate = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let Some(registry) = Registry::start_with(|desk, config| {
        // The password is `open-sesame`.
        let users = desk.write("users", "author:$2a$04$o25C0iS49kl7Ix1wdGSJpOfvyZu7t4dvvbIpeZ2.f4kI3i32BH0Pi\n");
        config["auth"] = json!({"htpasswd": {"realm": "test", "path": users}});
        config["http"]["tls"] = json!({
            "certificate": desk.write("tls.crt", certificate.cert.pem()),
            "key": desk.write("tls.key", certificate.signing_key.serialize_pem()),
        });
    }) else {
        return;
    };
    let (mut desk, tag) = (Desk::with_own_cache(), registry.reference("policy:1"));
    let refusal = |desk: &Desk| desk.run(2, &["policy", "push", &tag, &fixture()]);
    assert_says(&refusal(&desk), "certificate is not trusted");

    desk.set("SSL_CERT_FILE", desk.write("ca.crt", certificate.cert.pem()).display());
    assert_says(&refusal(&desk), "refuses access (no login was found)");

    let login = |password: &str| json!({"auths": {&registry.address: {"username": "author", "password": password}}});
    desk.write(".DOCKER_CONFIG/config.json", login("not-the-word").to_string());
    let printed = refusal(&desk);
    assert!(printed.contains("config.json") && !printed.contains("not-the-word"), "{printed}");

    desk.write(".DOCKER_CONFIG/config.json", login("open-sesame").to_string());
    push(&desk, &tag, &fixture());

    desk.write(".DOCKER_CONFIG/config.json", json!({"credHelpers": {&registry.address: "test"}}).to_string());
    assert_says(&list(&desk, 2, &tag), "a credential helper that cannot be run");
    let script = "#!/bin/sh\ncat >/dev/null\necho '{\"Username\": \"author\", \"Secret\": \"open-sesame\"}'\n";
    // A script that this process wrote may still be open in a child that another test is forking.
    let helper = desk.write("helper", script);
    fs::set_permissions(&helper, fs::Permissions::from_mode(0o755)).unwrap();
    finish(0, desk.command("cp").args(["helper", "docker-credential-test"]));
    desk.set("PATH", format!("{}:{}", desk.path("").display(), env::var("PATH").unwrap()));
    assert_says(&list(&desk, 0, &tag), "every-import");
}
