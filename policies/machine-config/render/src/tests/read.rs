//! Reading one MachineConfig.

use super::*;

fn is_read(minor: u32, spec: &Value) -> bool {
    merge(minor, std::slice::from_ref(spec)).is_ok()
}

fn source(url: &str) -> Value {
    files([json!({"path": "/a", "contents": {"source": url}})])
}

fn unit_text(text: &str) -> Value {
    units([json!({"name": "a.service", "contents": text})])
}

#[test]
fn a_config_may_be_absent_but_needs_a_known_version_which_leaves_no_trace() {
    assert!(is_read(NEWEST, &json!({})) && !is_read(NEWEST, &json!({"config": {}})));
    for version in ["2.0.0", "2.1.0", "2.2.0", "3.0.0", "3.1.0", "3.2.0", "3.3.0", "3.4.0", "3.5.0"] {
        assert_eq!(rendered(&[versioned(version, json!({}))]), rendered(&[json!({})]), "{version}");
    }
    for version in ["1.0.0", "2.3.0", "3.6.0", "3.4", "3.5.0-experimental", ""] {
        assert!(!is_read(NEWEST, &versioned(version, json!({}))), "{version}");
    }
}

#[test]
fn keys_match_in_any_case_and_unknown_or_newer_ones_are_dropped() {
    let shouted = spec(json!({"STORAGE": {"Files": [{"Path": "/a", "contents": {"SOURCE": "data:,a"}}]}}));
    assert_eq!(rendered(&[shouted]), rendered(&[files([file("/a", "a")])]));

    let luks = json!({"storage": {"luks": [{"name": "root", "device": "/dev/sda"}]}});
    let arguments = json!({"kernelArguments": {"shouldExist": ["quiet"]}});
    for (sections, last_without, first_with) in [(luks, "3.1.0", "3.2.0"), (arguments, "3.2.0", "3.3.0")] {
        assert_eq!(rendered(&[versioned(last_without, sections.clone())]), rendered(&[]));
        assert_ne!(rendered(&[versioned(first_with, sections)]), rendered(&[]));
    }
    let misspelt =
        MachineConfig::from_object(&object("a", "worker", &spec(json!({"storge": {"a": 1}}))), release(NEWEST));
    assert_eq!(&*misspelt.unwrap().ignored_keys()[0].pointer, "/spec/config/storge");
}

#[test]
fn null_and_empty_collections_are_absent_but_zero_values_are_not() {
    let unit = |fields| rendered(&[units([with(json!({"name": "a.service"}), fields)])]);
    assert_eq!(unit(json!({"dropins": [], "mask": null})), unit(json!({})));
    assert_eq!(rendered(&[spec(json!({"storage": {}, "passwd": null}))]), rendered(&[]));
    assert_ne!(unit(json!({"mask": false})), unit(json!({})));
    assert_ne!(unit(json!({"contents": ""})), unit(json!({})));
    assert_ne!(rendered(&[files([with(file("/a", ""), json!({"mode": 0}))])]), rendered(&[files([file("/a", "")])]));
}

#[test]
fn each_fault_fails_even_if_a_later_config_overrides_it() {
    let a = || file("/a", "a");
    let dropin = |name: &str| json!({"name": name, "contents": "[Unit]\n"});
    let at_unit = |path, unit| spec(json!({"storage": {"files": [file(path, "a")]}, "systemd": {"units": [unit]}}));
    let faults = [
        ("a wrong type", files([with(a(), json!({"mode": "0644"}))])),
        ("a relative path", files([file("etc/a", "a")])),
        ("an unclean path", files([file("/etc/../a", "a")])),
        (
            "a path below a link",
            spec(json!({"storage": {"files": [file("/l/a", "a")], "links": [{"path": "/l", "target": "/t"}]}})),
        ),
        ("a decimal mode", files([with(a(), json!({"mode": 644}))])),
        ("an id and a name", files([with(a(), json!({"user": {"id": 1, "name": "bin"}}))])),
        ("a repeated path", files([a(), a()])),
        ("a repeated unit", units([json!({"name": "a.service"}), json!({"name": "a.service"})])),
        ("a repeated dropin", units([json!({"name": "a.service", "dropins": [dropin("a.conf"), dropin("a.conf")]})])),
        ("a repeated user", users(json!([{"name": "core"}, {"name": "core"}]))),
        ("a repeated key", users(json!([{"name": "core", "sshAuthorizedKeys": ["k", "k"]}]))),
        ("overwrite without a source", files([json!({"path": "/a", "overwrite": true})])),
        ("another compression", files([json!({"path": "/a", "contents": {"source": "data:,a", "compression": "xz"}})])),
        (
            "a malformed hash",
            files([json!({"path": "/a", "contents": {"source": "data:,a", "verification": {"hash": "sha512-1"}}})]),
        ),
        ("another scheme", source("ftp://example.com/a")),
        ("a bad media type", source("data:nonsense/plain,a")),
        ("bad base64", source("data:;base64,YQ")),
        ("a bad escape", source("data:,100%")),
        ("no unit suffix", units([json!({"name": "a"})])),
        ("no dropin suffix", units([json!({"name": "a.service", "dropins": [dropin("a")]})])),
        ("a malformed section", unit_text("[Unit\nA=b\n")),
        ("a long line", unit_text(&format!("[Unit]\nA={}\n", "b".repeat(2048)))),
        ("a line with no `=`", unit_text("[Unit]\nnonsense\n")),
        (
            "a file at a unit's path",
            at_unit("/etc/systemd/system/a.service", json!({"name": "a.service", "contents": "[Unit]\n"})),
        ),
        (
            "a file at a dropin's path",
            at_unit(
                "/etc/systemd/system/a.service.d/a.conf",
                json!({"name": "a.service", "dropins": [dropin("a.conf")]}),
            ),
        ),
        ("another kernel type", json!({"kernelType": "rt"})),
        ("an unknown extension", with(spec(json!({})), json!({"extensions": ["htop"]}))),
    ];
    for (fault, spec) in faults {
        let refusal = merge(NEWEST, &[spec, files([with(a(), json!({"mode": 420}))])]).expect_err(fault);
        assert_eq!((&*refusal.origin.expect(fault).config, refusal.by), ("00", Refuser::Controller), "{fault}");
    }
    for character in " \né<>#\"{}|\\^[]`".chars() {
        assert!(!is_read(NEWEST, &source(&format!("data:,a{character}b"))), "{character}");
    }
}

#[test]
fn the_neighbours_of_those_faults_are_accepted() {
    for url in [
        "data:,",
        "data:text/plain;charset=utf-8;base64,YQ==",
        "http://a/b",
        "https://a/b",
        "tftp://a/b",
        "s3://a/b",
        "gs://a/b",
    ] {
        assert!(is_read(NEWEST, &source(url)), "{url}");
    }
    assert!(is_read(NEWEST, &source("arn:aws:s3:::bucket/key")));
    assert!(is_read(NEWEST, &unit_text("stray\n[Unit]\n# a\n; b\nA=b \\\n  more\n")));
    assert!(is_read(NEWEST, &json!({"extensions": ["htop"]})));
    let beside = json!({"storage": {"files": [file("/etc/systemd/system/a.service", "a")]}, "systemd": {"units": [{"name": "a.service", "enabled": true}]}});
    assert!(is_read(NEWEST, &spec(beside)));
}

#[test]
fn each_release_has_its_own_versions_extensions_and_kernels() {
    let extension = |name| with(spec(json!({})), json!({"extensions": [name]}));
    for (spec, first) in [
        (versioned("3.5.0", json!({})), 19),
        (extension("two-node-ha"), 19),
        (extension("sysstat"), 18),
        (json!({"kernelType": "64k-pages"}), 15),
        (json!({"extensions": ["htop"]}), 18),
    ] {
        assert!(is_read(first, &spec) && !is_read(first - 1, &spec), "{spec}");
    }
    assert!(is_read(21, &extension("wasm")) && !is_read(22, &extension("wasm")));
    assert!(is_read(15, &extension("htop")), "only the daemon checks it");
    for name in ["ipsec", "kerberos", "kernel-devel", "sandboxed-containers", "usbguard"] {
        assert!(is_read(NEWEST, &extension(name)), "{name}");
    }
}

#[test]
fn up_to_4_22_an_old_spec_loses_the_special_bits_of_a_mode() {
    let decimal =
        |version| versioned(version, json!({"storage": {"files": [with(file("/a", "a"), json!({"mode": 644}))]}}));
    assert_eq!(merge(22, &[decimal("3.3.0")]).unwrap().file("/a").unwrap().mode(), 0o204);
    assert!(!is_read(22, &decimal("3.4.0")) && !is_read(23, &decimal("3.3.0")));
    let config = MachineConfig::from_object(&object("a", "worker", &decimal("3.2.0")), release(22)).unwrap();
    assert_eq!(config.decimal_modes()[0].intended, 420);
}

#[test]
fn spec_2_is_translated() {
    let old = |sections| versioned("2.2.0", sections);
    let on_root = |entry| with(entry, json!({"filesystem": "root"}));
    let stored =
        |files: Vec<Value>| old(json!({"storage": {"files": files.into_iter().map(on_root).collect::<Vec<_>>()}}));
    assert!(!is_read(NEWEST, &old(json!({"storage": {"files": [file("/a", "a")]}}))), "no filesystem");
    assert!(!is_read(NEWEST, &old(json!({"networkd": {"units": [{"name": "a.network", "contents": "[Match]\n"}]}}))));
    assert!(!is_read(NEWEST, &old(json!({"passwd": {"users": [{"name": "alice"}]}}))));

    let config = rendered(&[stored(vec![file("/a", "first"), file("/x/../b", "b"), file("/a", "last")])]);
    assert_eq!((paths(&config), text_of(&config, "/a")), (vec!["/a", "/b"], "last".into()));
    assert_eq!(paths(&rendered(&[stored(vec![file("/a", "a"), file("/b", "b")])])), ["/b", "/a"]);
    assert_eq!(
        rendered(&[stored(vec![json!({"path": "/a"})])]).file("/a").unwrap().raw_contents(),
        Err(DecodeError::NotDataUrl)
    );
    let appended = rendered(&[stored(vec![with(file("/a", "a"), json!({"append": true}))])]);
    let refusal = controller_refusal(Some(&rendered(&[])), &appended, &Overrides::default(), release(NEWEST));
    assert_eq!(refusal.unwrap().reason, "ignition file /a includes append");

    let listed = json!([
        {"name": "a.service", "dropins": [{"name": "1.conf", "contents": "[Unit]\n"}]},
        {"name": "b.service", "contents": "", "mask": false},
        {"name": "a.service", "enable": true},
    ]);
    let config = rendered(&[old(json!({"systemd": {"units": listed}}))]);
    let [a, b] = config.units().collect::<Vec<_>>()[..] else { panic!("not two units") };
    assert_eq!((a.name(), a.enabled(), a.dropins().count()), ("a.service", Some(true), 1));
    assert_eq!((b.contents(), b.mask()), (None, None));
    let keys = old(json!({"passwd": {"users": [{"name": "core", "sshAuthorizedKeys": ["k", "k"]}]}}));
    assert_eq!(rendered(&[keys]).ssh_keys().count(), 1);
}

#[test]
fn no_value_in_any_place_panics_or_is_quoted() {
    const SECRET: &str = "hunter2";
    let whole = spec(json!({
        "storage": {"files": [{"path": "/a", "mode": 420, "user": {"id": 0}, "contents": {"source": "data:,a", "verification": {"hash": null}}}]},
        "systemd": {"units": [{"name": "a.service", "contents": "[Unit]\n", "dropins": [{"name": "a.conf", "contents": ""}]}]},
        "passwd": {"users": [{"name": "core", "passwordHash": "x", "sshAuthorizedKeys": ["k"]}]},
    }));
    let values = [
        json!(null),
        json!(-1),
        json!(1e300),
        json!(true),
        json!([SECRET, SECRET]),
        json!({"é": SECRET}),
        json!(format!("data:;{SECRET}é%")),
    ];
    for seed in 0..3000 {
        let (mut random, mut mutated) = (fastrand::Rng::with_seed(seed), whole.clone());
        mutated["config"]["ignition"]["version"] = random.choice(["2.2.0", "3.0.0", "3.5.0"]).into();
        let (mut place, mut is_name) = (&mut mutated["config"], false);
        while random.u8(..8) > 0 {
            let keys: Vec<String> = place.as_object().into_iter().flatten().map(|(key, _)| key.clone()).collect();
            if place.is_array() {
                place = &mut place[0];
            } else if let Some(key) = random.choice(keys) {
                is_name = ["name", "path", "version"].contains(&key.as_str());
                place = &mut place[key];
            }
        }
        *place = random.choice(&values).unwrap().clone();
        if let Err(refusal) = merge(NEWEST, &[whole.clone(), mutated]) {
            assert!(is_name || !refusal.reason.contains(SECRET), "seed {seed}: {refusal}");
        }
    }
}
