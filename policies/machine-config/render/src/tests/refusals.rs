//! What the controller and the daemon refuse.

use super::*;

fn by_controller(minor: u32, old: &[Value], new: &[Value], overrides: &Overrides) -> Option<String> {
    let [old, new] = [old, new].map(|specs| merge(minor, specs).unwrap());
    controller_refusal(Some(&old), &new, overrides, release(minor)).map(|refusal| refusal.reason)
}

fn reason(old: &[Value], new: &[Value]) -> String {
    by_controller(NEWEST, old, new, &Overrides::default()).unwrap_or_default()
}

fn storage(section: &str) -> Value {
    let entry = match section {
        "disks" => json!({"device": "/dev/sdb", "wipeTable": true}),
        "filesystems" => json!({"device": "/dev/sdb1", "format": "xfs"}),
        "raid" => json!({"name": "md", "level": "raid1", "devices": ["/dev/sdb", "/dev/sdc"]}),
        "links" => json!({"path": "/l", "target": "/t"}),
        "luks" => json!({"name": "root", "device": "/dev/sda"}),
        _ => json!({"path": "/d"}),
    };
    spec(json!({"storage": {section: [entry]}}))
}

#[test]
fn only_cores_keys_and_password_may_change() {
    let core = |fields| users(json!([with(json!({"name": "core"}), fields)]));
    let keyed = |key| core(json!({"sshAuthorizedKeys": [key]}));
    let alice = users(json!([{"name": "alice"}]));
    for (old, new, words) in [
        (
            vec![],
            vec![spec(json!({"passwd": {"groups": [{"name": "ops"}]}}))],
            "ignition Passwd Groups section contains changes",
        ),
        (vec![], vec![alice.clone()], "non-core user"),
        (vec![alice.clone(), keyed("a")], vec![alice.clone(), keyed("b")], "non-core user"),
        (vec![keyed("a")], vec![core(json!({}))], "user must be core and have 1 or more sshKeys"),
        (
            vec![keyed("a")],
            vec![keyed("a"), core(json!({"groups": ["wheel"]}))],
            "SSH keys and password hash are not reconcilable",
        ),
    ] {
        assert!(reason(&old, &new).contains(words), "{words}");
    }
    assert_eq!(reason(&[keyed("a")], &[core(json!({"passwordHash": "x"}))]), "");
    assert_eq!(reason(std::slice::from_ref(&alice), &[alice.clone(), files([file("/a", "a")])]), "");
}

#[test]
fn what_only_a_first_boot_applies_may_be_neither_added_nor_removed() {
    for section in ["disks", "filesystems", "raid", "directories", "links"] {
        let words = format!("ignition {section} section contains changes");
        assert_eq!(reason(&[], &[storage(section)]), words);
        assert_eq!(reason(&[storage(section)], &[]), if section == "links" { "" } else { &words });
        assert_eq!(reason(&[storage(section)], &[storage(section), files([file("/a", "a")])]), "");
    }
    let second_link = spec(json!({"storage": {"links": [{"path": "/m", "target": "/t"}]}}));
    assert_ne!(reason(&[storage("links"), second_link], &[storage("links")]), "");
    let arguments = spec(json!({"kernelArguments": {"shouldExist": ["quiet"]}}));
    assert_eq!(reason(&[], &[arguments]), "ignition kargs section contains changes");
    assert_eq!(reason(&[], &[storage("luks")]), "");
}

#[test]
fn an_override_waives_its_section_from_4_23_or_as_a_preview_from_4_20() {
    for (section, name) in [("disks", "Disks"), ("filesystems", "FileSystems"), ("raid", "Raid")] {
        let is_waived = |minor, tech_preview| {
            by_controller(minor, &[], &[storage(section)], &Overrides { storage: vec![name.into()], tech_preview })
                .is_none()
        };
        assert!(is_waived(23, false) && !is_waived(22, false) && is_waived(20, true) && !is_waived(19, true), "{name}");
    }
}

#[test]
fn the_first_refusal_wins() {
    let faults = [
        (users(json!([{"name": "alice"}])), "non-core user"),
        (storage("disks"), "disks section"),
        (
            files([with(file("/a", "a"), json!({"append": [{"source": "data:,b"}]}))]),
            "ignition file /a includes append",
        ),
        (
            files([file("/run/machine-config-daemon-force", "")]),
            "cannot create /run/machine-config-daemon-force via Ignition",
        ),
        (json!({"fips": true}), "detected change to FIPS flag"),
    ];
    for first in 0..faults.len() {
        let specs: Vec<_> = faults[first..].iter().map(|(spec, _)| spec.clone()).collect();
        assert!(reason(&[], &specs).contains(faults[first].1), "{}", faults[first].1);
    }
    assert_ne!(reason(&[json!({"fips": true})], &[]), "");
}

#[test]
fn up_to_4_15_and_for_a_new_pool_only_the_daemon_refuses() {
    let (old, new, overrides) = (rendered(&[]), rendered(&[storage("disks")]), Overrides::default());
    assert!(controller_refusal(Some(&old), &new, &overrides, release(16)).is_some());
    assert!(controller_refusal(Some(&old), &new, &overrides, release(15)).is_none());
    assert!(controller_refusal(None, &new, &overrides, release(NEWEST)).is_none());
    assert_eq!(refusal_before_preparing(&old, &new, &overrides, release(15)).unwrap().by, Refuser::DaemonPreparing);
}

#[test]
fn from_4_22_a_rendered_config_must_fit_in_etcd() {
    let sized = |kib: usize| [files([file("/a", &"a".repeat(kib << 10))])];
    let is_refused = |minor, kib| by_controller(minor, &[], &sized(kib), &Overrides::default()).is_some();
    assert!(is_refused(22, 1537) && !is_refused(22, 1530) && !is_refused(21, 1537));
}

#[test]
fn the_daemon_fails_on_what_it_cannot_decode_or_install() {
    for spec in [
        files([json!({"path": "/a", "contents": {"source": "https://example.com/a"}})]),
        files([json!({"path": "/a", "contents": {"source": "data:,a", "compression": "gzip"}})]),
        json!({"extensions": ["htop"]}),
    ] {
        assert_eq!(reason(&[], std::slice::from_ref(&spec)), "");
        let refusal = refusal_when_applying(&rendered(&[]), &rendered(&[spec]), DEFAULT_SIZE_LIMIT, release(NEWEST));
        assert_eq!(refusal.unwrap().unwrap().by, Refuser::DaemonApplying);
    }
}
