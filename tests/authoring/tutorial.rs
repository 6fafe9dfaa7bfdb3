//! `policy new` and `policy build`, as the tutorial and a new user run them.

use std::{env, fs, os::unix::process::CommandExt, path::Path};

use crate::support::{Desk, PLIMSOLL, Registry, assert_says, free_address, has, repository, skip};

/// A desk that can reach the user's toolchain, and whose builds share one target folder.
fn workshop() -> Option<Desk> {
    let mut desk = Desk::new();
    desk.set("XDG_CACHE_HOME", env::var("XDG_CACHE_HOME").unwrap_or(format!("{}/.cache", env::var("HOME").unwrap())));
    desk.set("CARGO_TARGET_DIR", format!("{}/policies", env!("CARGO_TARGET_TMPDIR")));
    desk.set("PATH", format!("{}:{}", Path::new(PLIMSOLL).parent().unwrap().display(), env::var("PATH").unwrap()));
    desk.write("probe/Cargo.toml", "");
    let probe = desk.command(PLIMSOLL).args(["policy", "build", "probe"]).output().unwrap();
    if String::from_utf8_lossy(&probe.stderr).contains("has the Wasm target") {
        skip("no Rust toolchain has the Wasm target");
        return None;
    }
    Some(desk)
}

/// Runs each `sh` block in one shell. A `text` block must be part of what the block before it printed.
#[test]
fn the_tutorial_does_what_it_says() {
    let (Some(mut desk), Some(registry), true) = (workshop(), Registry::start(), has("curl") && has("timeout")) else {
        return;
    };
    desk.set("REGISTRY", &registry.address);
    desk.set("WEBHOOK", free_address());

    const DIVIDER: &str = "=== next block";
    let page = fs::read_to_string(repository("docs/tutorial.md")).unwrap();
    let mut script = String::from("exec 2>&1; set -e; trap 'kill $server 2>/dev/null || :' EXIT\n");
    let (mut blocks, mut claims) = (0, Vec::new());
    for (language, body) in page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        match language {
            "sh" => (script, blocks) = (format!("{script}echo '{DIVIDER}'\n{body}"), blocks + 1),
            _ => claims.push((blocks, body.trim())),
        }
    }
    // `timeout` ends its whole group, so a webhook that never answers outlives nothing.
    let output = desk.command("timeout").args(["900", "sh", "-c", &script]).process_group(0).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && claims.len() >= 5, "{printed}");
    claims.into_iter().for_each(|(block, claim)| assert_says(printed.split(DIVIDER).nth(block).unwrap(), claim));
}

#[test]
fn a_panic_and_fixes_that_never_settle_reach_the_author() {
    let Some(desk) = workshop() else { return };
    desk.run(0, &["policy", "new", "fragile"]);
    // Each fix holds when it is tried, and the write that applies it raises the bar.
    let flaws = r#"
        let least = cx.old::<Deployment>()?.and_then(|old| old.spec.replicas).map_or(least, |old| old + 2);
        assert!(least > 1, "one is no minimum");
        let replicas ="#;
    let source = fs::read_to_string(desk.path("fragile/src/lib.rs")).unwrap();
    desk.write("fragile/src/lib.rs", source.replace("let replicas =", flaws));
    desk.run(0, &["policy", "build", "fragile"]);
    let printed = desk.run(1, &["policy", "test", "--policies", "fragile", "fragile/tests"]);
    for words in ["one is no minimum", "src/lib.rs:", "the fixes never settle"] {
        assert_says(&printed, words);
    }
}

#[test]
fn new_overwrites_nothing_and_takes_only_a_usable_name() {
    let desk = Desk::new();
    let own = desk.write("mine/README.md", "my own");
    assert_says(&desk.run(2, &["policy", "new", "mine"]), "exists already");
    assert_eq!(fs::read_to_string(own).unwrap(), "my own");
    assert!(!desk.path("mine/Cargo.toml").exists());
    for name in ["My_Policy", "9lives", "a\"b"] {
        assert_says(&desk.run(2, &["policy", "new", name]), "cannot name a policy");
    }
}

#[test]
fn build_says_how_to_get_a_toolchain() {
    let mut desk = Desk::new();
    assert_says(&desk.run(2, &["policy", "build"]), "policy new");
    desk.run(0, &["policy", "new", "fresh"]);
    desk.set("PATH", "");
    assert_says(&desk.run(2, &["policy", "build", "fresh"]), "--target wasm32-unknown-unknown");
}
