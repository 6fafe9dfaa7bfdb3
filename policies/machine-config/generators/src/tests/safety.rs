//! Which changes to `registries.conf` need no drain.

use crate::{Safety, registries_safety};

const BY_DIGEST: &str = "mirror-by-digest-only = true";

fn entry(settings: &str, mirrors: &[(&str, &str)]) -> String {
    let mirror = |(location, pull): &(&str, &str)| {
        format!("[[registry.mirror]]\nlocation = '{location}'\npull-from-mirror = '{pull}'\n")
    };
    format!("[[registry]]\nlocation = 'a.io'\n{settings}\n{}", mirrors.iter().map(mirror).collect::<String>())
}

fn is_safe(old: &str, new: &str) -> bool {
    match registries_safety(old.as_bytes(), new.as_bytes()) {
        Safety::Safe => true,
        Safety::Unsafe(_) => false,
        Safety::NotToml(reason) => panic!("{reason}"),
    }
}

#[test]
fn the_search_list_may_only_grow_at_its_end_and_no_entry_may_go() {
    let search = |list| format!("unqualified-search-registries = [{list}]\n");
    assert!(is_safe(&search("'a'"), &search("'a', 'b'")));
    assert!(!is_safe(&search("'a'"), &search("'b', 'a'")) && !is_safe(&search("'a', 'b'"), &search("'a'")));
    assert!(!is_safe(&entry("", &[]), ""));
    assert!(!is_safe(&entry("", &[]), &entry("prefix = 'b.io'", &[("m", "digest-only")])), "the prefix is the key");
}

#[test]
fn a_new_entry_is_safe_if_it_serves_only_digests() {
    assert!(is_safe("", &entry("blocked = true", &[("m", "digest-only")])) && is_safe("", &entry(BY_DIGEST, &[])));
    for new in [entry("", &[]), entry("", &[("m", "digest-only"), ("n", "tag-only")]), entry(BY_DIGEST, &[("m", "")])] {
        assert!(!is_safe("", &new), "{new}");
    }
}

#[test]
fn a_kept_entry_keeps_its_flags_and_mirrors_and_gains_none_that_serves_tags() {
    let old = entry("", &[("m", "tag-only")]);
    for (new, expected) in [
        (old.clone(), true),
        (entry("", &[("n", "digest-only"), ("m", "tag-only")]), true),
        (entry("", &[("m", "digest-only")]), true),
        (entry(BY_DIGEST, &[("m", "tag-only"), ("n", "")]), true),
        (entry("", &[("m", "tag-only"), ("n", "")]), false),
        (entry("", &[("m", "all")]), false),
        (entry("", &[("n", "digest-only")]), false),
        (entry("blocked = true", &[("m", "tag-only")]), false),
        (entry("insecure = true", &[("m", "tag-only")]), false),
        (entry("prefix = 'a.io'", &[("m", "tag-only")]), false),
    ] {
        assert_eq!(is_safe(&old, &new), expected, "{new}");
    }
}

#[test]
fn what_is_not_toml_is_refused_without_being_quoted() {
    for bytes in [&b"[[registry]\nhunter2"[..], b"\x1f\x8b\x08\0hunter2"] {
        for verdict in [registries_safety(b"", bytes), registries_safety(bytes, b"")] {
            assert!(matches!(&verdict, Safety::NotToml(reason) if !reason.contains("hunter2")), "{verdict:?}");
        }
    }
}
