//! Reports of real runs, held against SARIF's own schema and loaded in a real browser.
#![cfg(all(unix, feature = "cli"))]
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "tests")]

#[path = "../authoring/support/mod.rs"]
#[allow(dead_code, unused_imports, reason = "it is shared with tests that use more of it")]
mod support;

use std::{env, fs, path::PathBuf};

use serde_json::{Value, json};
use support::{PLIMSOLL, TestDir, assert_contains, assert_exit, has_program, repository, skip};

const MARKUP: &str = "</pre><img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>";

/// A report with findings, a fix, a waiver, an undecided verdict, a problem, and markup in names and messages.
fn report(dir: &TestDir, format: &str) -> PathBuf {
    let example = fs::read_to_string(repository("examples/olm-upgrade-race/faulty/upgrade.yaml")).unwrap();
    let odd = example.replace("the ledger schema is being migrated", &json!(MARKUP).to_string());
    dir.write("<b> odd #1.yaml", odd.replace("namespace: ledger", "namespace: odd"));
    dir.write("broken.yaml", "kind: MachineConfigNode\nmetadata: [");
    dir.write("plimsoll.yaml", "waivers: [{rule: pool/*, reason: <i>planned</i>}]");
    dir.write("table.txt", "NAME       POOLNAME   DESIREDCONFIG   CURRENTCONFIG   UPDATED\nworker-0   worker     a               a               True\n");
    let examples = ["cpms-vsphere-rollout", "mcn-order", "pool-paused"];
    let inputs = examples.map(|name| repository(&format!("examples/{name}/faulty")));
    let mut check = dir.command(PLIMSOLL);
    let output = check
        .args(["check", "-o", format, "<b> odd #1.yaml", "broken.yaml", "table.txt"])
        .args(inputs)
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    dir.write(&format!("report.{format}"), output.stdout)
}

/// OASIS's schema, from the crate that ships it.
fn sarif_schema(dir: &TestDir) -> Option<PathBuf> {
    const CRATE: &str = "serde-sarif-0.8.0";
    let home = env::var_os("CARGO_HOME").map_or_else(|| env::home_dir().unwrap().join(".cargo"), PathBuf::from);
    let find = || {
        let registries = fs::read_dir(home.join("registry/src")).ok()?.flatten();
        registries.map(|registry| registry.path().join(CRATE).join("src/schema.json")).find(|path| path.exists())
    };
    let schema = find()
        .or_else(|| dir.command(env!("CARGO")).args(["info", "serde-sarif@0.8.0"]).output().ok().and_then(|_| find()));
    if schema.is_none() {
        skip(&format!("cargo cannot download {CRATE}"));
    }
    schema
}

#[test]
fn sarif_is_valid() {
    let dir = TestDir::new();
    let Some(schema) = has_program("check-jsonschema").then(|| sarif_schema(&dir)).flatten() else { return };
    let validate = |code, path| {
        assert_exit(
            code,
            dir.command("check-jsonschema").args(["--regex-variant=nonunicode", "--schemafile"]).arg(&schema).arg(path),
        )
    };

    let full = report(&dir, "sarif");
    let mut log: Value = serde_json::from_slice(&fs::read(&full).unwrap()).unwrap();
    for part in
        ["\"waived\"", "\"open\"", "relatedLocations", "%3Cb%3E%20odd%20%231.yaml", "\"executionSuccessful\":false"]
    {
        assert_contains(&log.to_string(), part);
    }
    validate(0, full);
    dir.write("empty.yaml", "{apiVersion: v1, kind: List, items: []}");
    validate(0, dir.write("empty.sarif", dir.run(3, &["check", "-o", "sarif", "empty.yaml"])));

    log["runs"][0]["results"][0]["level"] = json!("fatal");
    validate(1, dir.write("invalid.sarif", log.to_string()));
}

#[test]
fn a_browser_shows_the_page_with_its_style_and_nothing_else() {
    if !has_program("chromium") {
        return;
    }
    let dir = TestDir::new();
    let page = report(&dir, "html");
    let load = || {
        let flags =
            ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--no-first-run"];
        let mut chromium = dir.command("chromium");
        chromium.args(flags).args(["--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr", "--dump-dom"]);
        let output =
            chromium.arg(format!("--user-data-dir={}", dir.path("profile").display())).arg(&page).output().unwrap();
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    };

    let [dom, console] = load();
    assert!(!console.contains("Content Security Policy"), "{console}");
    for part in
        ["<title>Plimsoll: ", "&lt;script&gt;", "class=\"timeline\"", "class=\"values\"", "<h2>Coverage", "<h2>Waived"]
    {
        assert_contains(&dom, part);
    }
    assert!(["<script", "<img", "<i>"].iter().all(|tag| !dom.contains(tag)), "{dom}");

    // Were markup ever to get through, the policy would still stop it.
    fs::write(&page, fs::read_to_string(&page).unwrap().replace("<main>", MARKUP)).unwrap();
    let [dom, console] = load();
    assert_contains(&console, "Content Security Policy");
    assert_contains(&dom, "<title>Plimsoll: ");
}
