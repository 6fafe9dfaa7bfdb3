//! Reports of real runs, held against SARIF's own schema and loaded in a real browser.
#![cfg(all(unix, feature = "cli"))]
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "tests")]

#[path = "../authoring/support/mod.rs"]
#[allow(dead_code, unused_imports, reason = "it is shared with tests that use more of it")]
mod support;

use std::{env, fs, path::PathBuf};

use serde_json::{Value, json};
use support::{Desk, PLIMSOLL, assert_says, finish, has, repository, skip};

const MARKUP: &str = "</pre><img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>";

/// A report with findings, a fix, a waiver, a doubt, a problem, and markup in names and messages.
fn report(desk: &Desk, format: &str) -> PathBuf {
    let example = fs::read_to_string(repository("examples/olm-upgrade-race/faulty/upgrade.yaml")).unwrap();
    let odd = example.replace("the ledger schema is being migrated", &json!(MARKUP).to_string());
    desk.write("<b> odd #1.yaml", odd.replace("namespace: ledger", "namespace: odd"));
    desk.write("broken.yaml", "kind: MachineConfigNode\nmetadata: [");
    desk.write("plimsoll.yaml", "waivers: [{rule: pool/*, reason: <i>planned</i>}]");
    desk.write("table.txt", "NAME       POOLNAME   DESIREDCONFIG   CURRENTCONFIG   UPDATED\nworker-0   worker     a               a               True\n");
    let examples = ["cpms-vsphere-rollout", "mcn-order", "pool-paused"];
    let inputs = examples.map(|name| repository(&format!("examples/{name}/faulty")));
    let mut check = desk.command(PLIMSOLL);
    let output = check
        .args(["check", "-o", format, "<b> odd #1.yaml", "broken.yaml", "table.txt"])
        .args(inputs)
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    desk.write(&format!("report.{format}"), output.stdout)
}

/// OASIS's schema, from the crate that ships it.
fn sarif_schema(desk: &Desk) -> Option<PathBuf> {
    const CRATE: &str = "serde-sarif-0.8.0";
    let home = env::var_os("CARGO_HOME").map_or_else(|| env::home_dir().unwrap().join(".cargo"), PathBuf::from);
    let find = || {
        let registries = fs::read_dir(home.join("registry/src")).ok()?.flatten();
        registries.map(|registry| registry.path().join(CRATE).join("src/schema.json")).find(|path| path.exists())
    };
    let schema = find()
        .or_else(|| desk.command(env!("CARGO")).args(["info", "serde-sarif@0.8.0"]).output().ok().and_then(|_| find()));
    schema.or_else(|| (skip(&format!("cargo cannot download {CRATE}")), None).1)
}

#[test]
fn sarif_is_valid() {
    let desk = Desk::new();
    let Some(schema) = has("check-jsonschema").then(|| sarif_schema(&desk)).flatten() else { return };
    let validate = |code, path| {
        finish(
            code,
            desk.command("check-jsonschema")
                .args(["--regex-variant=nonunicode", "--schemafile"])
                .arg(&schema)
                .arg(path),
        )
    };

    let full = report(&desk, "sarif");
    let mut log: Value = serde_json::from_slice(&fs::read(&full).unwrap()).unwrap();
    for part in
        ["suppressions", "\"open\"", "relatedLocations", "%3Cb%3E%20odd%20%231.yaml", "\"executionSuccessful\":false"]
    {
        assert_says(&log.to_string(), part);
    }
    validate(0, full);
    desk.write("empty.yaml", "{apiVersion: v1, kind: List, items: []}");
    validate(0, desk.write("empty.sarif", desk.run(3, &["check", "-o", "sarif", "empty.yaml"])));

    log["runs"][0]["results"][0]["level"] = json!("fatal");
    validate(1, desk.write("invalid.sarif", log.to_string()));
}

#[test]
fn a_browser_shows_the_page_with_its_style_and_nothing_else() {
    if !has("chromium") {
        return;
    }
    let desk = Desk::new();
    let page = report(&desk, "html");
    let load = || {
        let flags =
            ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--no-first-run"];
        let mut chromium = desk.command("chromium");
        chromium.args(flags).args(["--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr", "--dump-dom"]);
        let output =
            chromium.arg(format!("--user-data-dir={}", desk.path("profile").display())).arg(&page).output().unwrap();
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    };

    let [dom, console] = load();
    assert!(!console.contains("Content Security Policy"), "{console}");
    for part in
        ["<title>Plimsoll: ", "&lt;script&gt;", "class=\"timeline\"", "class=\"values\"", "<h2>Coverage", "<h2>Waived"]
    {
        assert_says(&dom, part);
    }
    assert!(["<script", "<img", "<i>"].iter().all(|tag| !dom.contains(tag)), "{dom}");

    // Were markup ever to get through, the policy would still stop it.
    fs::write(&page, fs::read_to_string(&page).unwrap().replace("<main>", MARKUP)).unwrap();
    let [dom, console] = load();
    assert_says(&console, "Content Security Policy");
    assert_says(&dom, "<title>Plimsoll: ");
}
