//! `plimsoll normalize`.

use plimsoll_sdk::Occasion;

use super::fixtures::*;

#[test]
fn each_file_is_listed_with_the_configs_that_set_it() {
    let motd = file("/etc/motd", "hunter2");
    let merged = rendered("rendered-worker-1", vec![motd.clone(), base().remove(1)]);
    let outcome = cluster([stored(config("99-motd", "worker", files([motd]))), merged])
        .again(Occasion::Normalize, &pool("worker", 2));
    let (form, tables) = outcome.normal_form.unwrap();
    assert_eq!(
        form["parts"][0],
        json!({"part": "file", "name": "/etc/motd", "mode": "0644", "from": ["00-worker", "99-motd"]})
    );
    assert!(form["unknown"].is_null() && !format!("{form} {tables:?}").contains("hunter2"));
}

#[test]
fn what_the_input_lacks_is_said() {
    let form = |word| cluster_without(word).again(Occasion::Normalize, &pool("worker", 2)).normal_form.unwrap().0;
    assert!(form("00-worker")["parts"][0]["from"] == json!([]) && form("00-worker")["unknown"].is_string());
    assert!(form("MachineConfig")["unknown"].as_str().unwrap().contains("oc get"));
}
