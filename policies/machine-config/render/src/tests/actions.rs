//! What a Node does about each difference.

use super::*;

const CA: &str = "/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt";
const POLICY_JSON: &str = "/etc/containers/policy.json";

fn disruption(minor: u32, policies: Value, old: &[Value], new: &[Value]) -> Disruption {
    let policies = Policies::new(&serde_json::from_value(policies).unwrap(), release(minor));
    let [old, new] = [old, new].map(|specs| merge(minor, specs).unwrap());
    Diff::between(&old, &new).disruption(&policies)
}

fn actions(minor: u32, policies: Value, old: &[Value], new: &[Value]) -> String {
    disruption(minor, policies, old, new)
        .actions()
        .iter()
        .map(Action::to_string)
        .collect::<Vec<_>>()
        .join(" ")
        .replace(".service", "")
}

fn adding(minor: u32, policies: Value, paths: &[&str]) -> String {
    actions(minor, policies, &[], &[files(paths.iter().map(|path| file(path, "a")).collect::<Vec<_>>())])
}

fn restart(service: &str) -> Value {
    json!([{"type": "Restart", "restart": {"serviceName": format!("{service}.service")}}])
}

fn only(action: &str) -> Value {
    json!([{"type": action}])
}

#[test]
fn the_os_and_its_lists_reboot_whatever_the_policy() {
    let arguments = |list| json!({"kernelArguments": list});
    for new in [
        json!({"osImageURL": "b"}),
        json!({"kernelType": "realtime"}),
        json!({"extensions": ["usbguard"]}),
        arguments(json!(["a"])),
    ] {
        assert_eq!(actions(NEWEST, json!({}), &[], &[new]), "reboot");
    }
    assert_eq!(actions(NEWEST, json!({}), &[arguments(json!(["a", "b"]))], &[arguments(json!(["b", "a"]))]), "reboot");
}

#[test]
fn any_field_of_a_file_or_unit_is_a_change_and_so_is_its_removal() {
    let dropins =
        |names: [&str; 2]| units([json!({"name": "a.service", "dropins": names.map(|name| json!({"name": name}))})]);
    for (old, new) in [
        (files([file("/a", "a")]), files([with(file("/a", "a"), json!({"mode": 420}))])),
        (files([file("/a", "a")]), json!({})),
        (dropins(["1.conf", "2.conf"]), dropins(["2.conf", "1.conf"])),
    ] {
        assert_eq!(actions(NEWEST, json!({}), &[old], &[new]), "reboot");
    }
}

#[test]
fn a_new_name_alone_is_no_action() {
    let luks = spec(json!({"storage": {"luks": [{"name": "root", "device": "/dev/sda"}]}}));
    assert_eq!(actions(NEWEST, json!({}), &[], &[luks, json!({"baseOSExtensionsContainerImage": "b"})]), "none");
    let [a, b] = [file("/a", "a"), file("/b", "b")];
    assert_eq!(actions(NEWEST, json!({}), &[files([a.clone(), b.clone()])], &[files([b, a])]), "none");
}

#[test]
fn a_file_takes_the_longest_policy_for_itself_or_a_directory_above() {
    let policies = json!({"files": [
        {"path": "/etc/a", "actions": restart("outer")},
        {"path": "/etc/a/b/", "actions": restart("inner")},
        {"path": "/etc/*", "actions": only("None")},
        {"path": "/", "actions": only("None")},
    ]});
    for (path, expected) in [
        ("/etc/a", "restart:outer"),
        ("/etc/a/x/y", "restart:outer"),
        ("/etc/a/b/c", "restart:inner"),
        ("/etc/ab", "reboot"),
        ("/x", "reboot"),
    ] {
        assert_eq!(adding(NEWEST, policies.clone(), &[path]), expected, "{path}");
    }
}

#[test]
fn a_unit_takes_only_the_policy_of_its_name_and_passwd_that_of_the_ssh_key() {
    let policies = json!({
        "files": [{"path": "/etc/systemd/system", "actions": only("None")}],
        "units": [{"name": "a.service", "actions": restart("a")}],
        "sshkey": {"actions": restart("sshd")},
    });
    let unit = |name| [units([json!({"name": name, "contents": "[Unit]\n"})])];
    assert_eq!(actions(NEWEST, policies.clone(), &[], &unit("a.service")), "restart:a");
    assert_eq!(actions(NEWEST, policies.clone(), &[], &unit("b.service")), "reboot");
    let core =
        |keys: [&str; 2], hash| [users(json!([{"name": "core", "sshAuthorizedKeys": keys, "passwordHash": hash}]))];
    for new in [core(["b", "a"], "x"), core(["a", "b"], "y")] {
        assert_eq!(actions(NEWEST, policies.clone(), &core(["a", "b"], "x"), &new), "restart:sshd");
        assert_eq!(actions(NEWEST, json!({"sshkey": {"actions": []}}), &core(["a", "b"], "x"), &new), "none");
    }
}

#[test]
fn a_reboot_stands_alone_and_none_yields() {
    let policy = |path, actions| json!({"path": path, "actions": actions});
    let policies = json!({"files": [
        policy("/a", restart("a")), policy("/d", only("Drain")), policy("/n", only("None")), policy("/r", only("Reboot")),
        policy(POLICY_JSON, restart("own")),
    ]});
    for (paths, expected) in [
        (&["/a", "/d", "/n"][..], "restart:a drain"),
        (&["/a", "/r"], "reboot"),
        (&["/a", "/x"], "reboot"),
        (&[POLICY_JSON], "restart:own"),
    ] {
        assert_eq!(adding(NEWEST, policies.clone(), paths), expected);
    }
    assert_eq!(adding(16, policies, &["/a"]), "reboot", "4.16 has no policies");
}

#[test]
fn each_release_has_its_defaults() {
    let provider = "/etc/systemd/system/kubelet.service.d/40-kubelet-crio-image-credential-provider.conf";
    for (path, releases, expected) in [
        ("/var/lib/kubelet/config.json", 14..=23, "none"),
        ("/etc/nmstate/openshift/a.yml", 16..=23, "none"),
        ("/etc/nmstate/openshift/deep/a.yml", 17..=23, "none"),
        ("/etc/kubernetes/kubelet-ca.crt", 14..=16, "none"),
        ("/etc/mco/internal-registry-pull-secret.json", 14..=15, "none"),
        (REGISTRIES_CONF, 14..=23, "special"),
        (POLICY_JSON, 14..=23, "reload:crio"),
        ("/etc/machine-config-daemon/no-reboot/containers-gpg.pub", 14..=23, "reload:crio"),
        ("/etc/containers/registries.d/a.yaml", 16..=23, "reload:crio"),
        ("/etc/crio/policies/a.json", 18..=23, "reload:crio"),
        ("/etc/pki/ca-trust/source/anchors/iri-root-ca.crt", 22..=23, "restart:coreos-update-ca-trust"),
        ("/etc/kubernetes/credential-providers/a.yaml", 22..=23, "restart:kubelet"),
        (provider, 22..=23, "daemon-reload restart:kubelet"),
        ("/etc/iri-registry/a", 22..=23, "restart:iri-registry"),
        ("/usr/local/bin/load-registry-image.sh", 22..=23, "restart:iri-registry"),
    ] {
        for minor in 14..=23 {
            assert_eq!(
                adding(minor, json!({}), &[path]),
                if releases.contains(&minor) { expected } else { "reboot" },
                "{path} on 4.{minor}"
            );
        }
    }
    let registry = [units([json!({"name": "iri-registry.service"})])];
    assert_eq!(actions(22, json!({}), &[], &registry), "daemon-reload restart:iri-registry");
    assert_eq!(adding(17, json!({}), &[CA, POLICY_JSON]), "reload:crio restart:coreos-update-ca-trust restart:crio");
}

#[test]
fn without_policies_a_restart_replaces_a_reload_and_the_order_of_units_counts() {
    let both = [files([file(CA, "a"), file(POLICY_JSON, "a")])];
    assert_eq!(actions(16, json!({}), &[], &both), "restart:crio");
    assert!(
        disruption(15, json!({}), &[], &both).is_arbitrary() && !disruption(16, json!({}), &[], &both).is_arbitrary()
    );
    let ordered = |names: [&str; 2]| [units(names.map(|name| json!({"name": name})))];
    for (minor, expected) in [(16, "reboot"), (17, "none")] {
        assert_eq!(
            actions(minor, json!({}), &ordered(["a.service", "b.service"]), &ordered(["b.service", "a.service"])),
            expected
        );
    }
}

#[test]
fn a_reboot_or_a_drain_drains_and_special_does_unless_it_is_safe() {
    let drains = |minor, paths: &[&str], is_safe: bool| {
        let new = [files(paths.iter().map(|path| file(path, "a")).collect::<Vec<_>>())];
        let policies = json!({"files": [{"path": "/d", "actions": only("Drain")}]});
        disruption(minor, policies, &[], &new).drains(|| Ok::<_, ()>(is_safe)).unwrap()
    };
    assert!(drains(NEWEST, &["/x"], true) && drains(NEWEST, &["/d"], true) && !drains(NEWEST, &[POLICY_JSON], false));
    assert!(drains(NEWEST, &[REGISTRIES_CONF], false) && !drains(NEWEST, &[REGISTRIES_CONF], true));
    assert!(drains(16, &[REGISTRIES_CONF, CA], false));
    assert!(honours_drain_override(release(19)) && !honours_drain_override(release(20)));
}
