//! `policy new` and `policy build`, as the tutorial and a new user run them.

use std::{env, fs, os::unix::process::CommandExt, path::Path};

use crate::support::{PLIMSOLL, Registry, TestDir, assert_contains, free_address, has_program, repository, skip};

/// A folder that can reach the user's toolchain, and whose builds share one target folder.
fn dir_with_toolchain() -> Option<TestDir> {
    let mut dir = TestDir::new();
    dir.set_env(
        "XDG_CACHE_HOME",
        env::var("XDG_CACHE_HOME").unwrap_or(format!("{}/.cache", env::var("HOME").unwrap())),
    );
    dir.set_env("CARGO_TARGET_DIR", format!("{}/policies", env!("CARGO_TARGET_TMPDIR")));
    dir.set_env("PATH", format!("{}:{}", Path::new(PLIMSOLL).parent().unwrap().display(), env::var("PATH").unwrap()));
    dir.write("probe/Cargo.toml", "");
    let probe = dir.command(PLIMSOLL).args(["policy", "build", "probe"]).output().unwrap();
    if String::from_utf8_lossy(&probe.stderr).contains("has the Wasm target") {
        skip("no Rust toolchain has the Wasm target");
        return None;
    }
    Some(dir)
}

/// Runs each `sh` block in one shell. A `text` block must be part of what the block before it printed.
#[test]
fn the_tutorial_does_what_it_says() {
    let (Some(mut dir), Some(registry), true) =
        (dir_with_toolchain(), Registry::start(), has_program("curl") && has_program("timeout"))
    else {
        return;
    };
    dir.set_env("REGISTRY", &registry.address);
    dir.set_env("WEBHOOK", free_address());

    const DIVIDER: &str = "=== next block";
    let page = fs::read_to_string(repository("docs/tutorial.md")).unwrap();
    let mut script = String::from("exec 2>&1; set -e; trap 'kill $server 2>/dev/null || :' EXIT\n");
    let mut blocks = 0;
    let mut expected_outputs = Vec::new();
    for (language, body) in page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        match language {
            "sh" => {
                script += &format!("echo '{DIVIDER}'\n{body}");
                blocks += 1;
            }
            _ => expected_outputs.push((blocks, body.trim())),
        }
    }
    // `timeout` ends its whole group, so a webhook that never answers outlives nothing.
    let output = dir.command("timeout").args(["900", "sh", "-c", &script]).process_group(0).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && expected_outputs.len() >= 5, "{printed}");
    for (block, expected) in expected_outputs {
        assert_contains(printed.split(DIVIDER).nth(block).unwrap(), expected);
    }
}

#[test]
fn a_panic_and_fixes_that_never_settle_reach_the_author() {
    let Some(dir) = dir_with_toolchain() else { return };
    dir.run(0, &["policy", "new", "fragile"]);
    // Each fix holds when it is tried, and the write that applies it raises the bar.
    let flaws = r#"
        let minimum = cx.old::<Deployment>()?.and_then(|old| old.spec.replicas).map_or(minimum, |old| old + 2);
        assert!(minimum > 1, "one is no minimum");
        let replicas ="#;
    let source = fs::read_to_string(dir.path("fragile/src/lib.rs")).unwrap();
    dir.write("fragile/src/lib.rs", source.replace("let replicas =", flaws));
    dir.run(0, &["policy", "build", "fragile"]);
    let printed = dir.run(1, &["policy", "test", "--policies", "fragile", "fragile/tests"]);
    for words in ["one is no minimum", "src/lib.rs:", "the fixes never settle"] {
        assert_contains(&printed, words);
    }
}

#[test]
fn new_overwrites_nothing_and_takes_only_a_usable_name() {
    let dir = TestDir::new();
    let own = dir.write("mine/README.md", "my own");
    assert_contains(&dir.run(2, &["policy", "new", "mine"]), "exists already");
    assert_eq!(fs::read_to_string(own).unwrap(), "my own");
    assert!(!dir.path("mine/Cargo.toml").exists());
    for name in ["My_Policy", "9lives", "a\"b"] {
        assert_contains(&dir.run(2, &["policy", "new", name]), "cannot name a policy");
    }
}

#[test]
fn build_says_how_to_get_a_toolchain() {
    let mut dir = TestDir::new();
    assert_contains(&dir.run(2, &["policy", "build"]), "policy new");
    dir.run(0, &["policy", "new", "fresh"]);
    dir.set_env("PATH", "");
    assert_contains(&dir.run(2, &["policy", "build", "fresh"]), "--target wasm32-unknown-unknown");
}
