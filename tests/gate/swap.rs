//! Policies and configuration change with no restart.

use std::{
    fs,
    os::unix::fs::symlink,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use serde_json::Value;

use crate::{server::*, support::*};

fn take(number: usize) -> Vec<u8> {
    puppet_with("take0000", &format!("take{number:04}"))
}

fn speaks(server: &Server, words: &str) {
    eventually(words, || server.denial(&acting("say")).contains(words));
}

fn policies(server: &Server) -> Value {
    serde_json::from_str(&server.get("/policies").1).unwrap()
}

#[test]
fn a_bad_file_leaves_the_last_good_version_serving_and_a_deleted_one_unloads() {
    let stage = Stage::new("");
    let server = stage.serve(&[]);
    let first = policies(&server)["policies"][0].clone();
    stage.put("policies/puppet.wasm", take(1));
    speaks(&server, "take0001");
    let second = policies(&server)["policies"][0].clone();
    assert!(second["name"] == "puppet" && second["version"] == "0.0.0-take0001" && second["digest"] != first["digest"]);

    stage.put("policies/puppet.wasm", &take(2)[..9999]);
    stage.put("plimsoll.yaml", "mode: wran");
    eventually("both are reported", || server.metric("plimsoll_load_errors") == 2.0);
    assert!(policies(&server)["errors"].to_string().contains("did you mean `warn`?"));
    eventually("it is logged", || server.logged("not a valid component").len() == 1);
    assert_eq!(server.metric(r#"plimsoll_reloads_total{result="error"}"#), 2.0);
    assert!(server.denial(&acting("say")).contains("hello from 0.0.0-take0001"));

    stage.put("plimsoll.yaml", "parameters: {word: goodbye}");
    speaks(&server, "goodbye from 0.0.0-take0001");
    fs::remove_file(stage.path("policies/puppet.wasm")).unwrap();
    eventually("it is unloaded", || server.denial(&acting("say")).is_empty());
    assert_eq!(
        (policies(&server)["policies"].clone(), server.metric("plimsoll_load_errors")),
        (Value::Array(vec![]), 0.0)
    );
}

#[test]
fn a_mounted_config_map_is_followed_through_its_symlink_swap() {
    let stage = Stage::new("");
    let mount = |number: usize| {
        let generation = format!("..2026_01_0{number}");
        fs::create_dir(stage.path("policies").join(&generation)).unwrap();
        fs::write(stage.path("policies").join(&generation).join("puppet.wasm"), take(number)).unwrap();
        symlink(&generation, stage.path("policies/..data_tmp")).unwrap();
        fs::rename(stage.path("policies/..data_tmp"), stage.path("policies/..data")).unwrap();
    };
    mount(1);
    fs::remove_file(stage.path("policies/puppet.wasm")).unwrap();
    symlink("..data/puppet.wasm", stage.path("policies/puppet.wasm")).unwrap();
    let server = stage.serve(&[]);
    speaks(&server, "take0001");
    mount(2);
    fs::remove_dir_all(stage.path("policies/..2026_01_01")).unwrap();
    speaks(&server, "take0002");
}

#[test]
fn a_hundred_swaps_under_load_fail_no_request() {
    let stage = Stage::new("");
    let (server, done) = (stage.serve(&[]), AtomicBool::new(false));
    thread::scope(|scope| {
        let load = scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                assert!(server.denial(&acting("say")).starts_with("puppet/said: hello from 0.0.0-take000"));
            }
        });
        let swapping = scope.spawn(|| {
            for swap in 1..=100 {
                if swap % 5 == 0 {
                    stage.put("policies/puppet.wasm", &take(0)[..swap * 100]);
                    eventually("the bad file is noticed", || server.metric("plimsoll_load_errors") == 1.0);
                }
                stage.put("policies/puppet.wasm", take(swap % 3));
                speaks(&server, &format!("take000{}", swap % 3));
            }
        });
        let swapped = swapping.join();
        done.store(true, Ordering::Relaxed);
        swapped.and(load.join()).unwrap();
    });
    assert_eq!(server.metric(r#"plimsoll_reloads_total{result="ok"}"#), 100.0);
}
