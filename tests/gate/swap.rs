//! Policies and configuration change with no restart.

use std::{
    fs,
    os::unix::fs::symlink,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use serde_json::Value;

use crate::{server::*, support::*};

fn wait_for_denial(server: &Server, words: &str) {
    eventually(words, || server.denial(&widget_doing("report")).contains(words));
}

fn policies(server: &Server) -> Value {
    serde_json::from_str(&server.get("/policies").1).unwrap()
}

#[test]
fn a_bad_file_leaves_the_last_good_version_serving_and_a_deleted_one_unloads() {
    let dir = ServeDir::new("");
    let server = dir.serve(&[]);
    let first = policies(&server)["policies"][0].clone();
    dir.put("policies/test-policy.wasm", test_policy_build(1));
    wait_for_denial(&server, "build001");
    let second = policies(&server)["policies"][0].clone();
    assert!(second["name"] == "test" && second["version"] == "0.0.0-build001" && second["digest"] != first["digest"]);

    dir.put("policies/test-policy.wasm", &test_policy_build(2)[..9999]);
    dir.put("plimsoll.yaml", "mode: wran");
    eventually("both are reported", || server.metric("plimsoll_load_errors") == 2.0);
    assert!(policies(&server)["errors"].to_string().contains("did you mean `warn`?"));
    eventually("it is logged", || server.logged("not a valid component").len() == 1);
    assert_eq!(server.metric(r#"plimsoll_reloads_total{result="error"}"#), 2.0);
    assert!(server.denial(&widget_doing("report")).contains("hello from 0.0.0-build001"));

    dir.put("plimsoll.yaml", "parameters: {word: goodbye}");
    wait_for_denial(&server, "goodbye from 0.0.0-build001");
    fs::remove_file(dir.path("policies/test-policy.wasm")).unwrap();
    eventually("it is unloaded", || server.denial(&widget_doing("report")).is_empty());
    assert_eq!(
        (policies(&server)["policies"].clone(), server.metric("plimsoll_load_errors")),
        (Value::Array(vec![]), 0.0)
    );
}

#[test]
fn a_mounted_config_map_is_followed_through_its_symlink_swap() {
    let dir = ServeDir::new("");
    let mount = |number: usize| {
        let generation = format!("..2026_01_0{number}");
        fs::create_dir(dir.path("policies").join(&generation)).unwrap();
        fs::write(dir.path("policies").join(&generation).join("test-policy.wasm"), test_policy_build(number)).unwrap();
        symlink(&generation, dir.path("policies/..data_tmp")).unwrap();
        fs::rename(dir.path("policies/..data_tmp"), dir.path("policies/..data")).unwrap();
    };
    mount(1);
    fs::remove_file(dir.path("policies/test-policy.wasm")).unwrap();
    symlink("..data/test-policy.wasm", dir.path("policies/test-policy.wasm")).unwrap();
    let server = dir.serve(&[]);
    wait_for_denial(&server, "build001");
    mount(2);
    fs::remove_dir_all(dir.path("policies/..2026_01_01")).unwrap();
    wait_for_denial(&server, "build002");
}

#[test]
fn a_hundred_swaps_under_load_fail_no_request() {
    let dir = ServeDir::new("");
    let server = dir.serve(&[]);
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        let load = scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                assert!(server.denial(&widget_doing("report")).starts_with("test/error: hello from 0.0.0-build00"));
            }
        });
        let swapping = scope.spawn(|| {
            for swap in 1..=100 {
                if swap % 5 == 0 {
                    dir.put("policies/test-policy.wasm", &test_policy_build(0)[..swap * 100]);
                    eventually("the bad file is noticed", || server.metric("plimsoll_load_errors") == 1.0);
                }
                dir.put("policies/test-policy.wasm", test_policy_build(swap % 3));
                wait_for_denial(&server, &format!("build00{}", swap % 3));
            }
        });
        let swapped = swapping.join();
        done.store(true, Ordering::Relaxed);
        swapped.and(load.join()).unwrap();
    });
    assert_eq!(server.metric(r#"plimsoll_reloads_total{result="ok"}"#), 100.0);
}
