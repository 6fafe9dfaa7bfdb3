//! Mirror sets, image policies and `image.config`.

use mco_render::REGISTRIES_CONF;

use super::*;
use crate::registries::conf::RegistriesConf;

const POLICY_JSON: &str = "/etc/containers/policy.json";
const SIGSTORE: &str = "/etc/containers/registries.d/sigstore-registries.yaml";

fn rule(source: &str, mirrors: &[&str]) -> Value {
    json!({"source": source, "mirrors": mirrors})
}

fn never(source: &str, mirrors: &[&str]) -> Value {
    json!({"source": source, "mirrors": mirrors, "mirrorSourcePolicy": "NeverContactSource"})
}

fn by_digest(rules: &[Value]) -> State {
    state().with::<ImageDigestMirrorSet>("digests", json!({"imageDigestMirrors": rules}))
}

fn image(state: State, sources: Value) -> State {
    state.with::<ImageConfig>("cluster", json!({"registrySources": sources}))
}

fn signed(scope: &str) -> Value {
    json!({"scopes": [scope], "policy": {"rootOfTrust": {"policyType": "PublicKey", "publicKey": {"keyData": "a2V5"}}}})
}

/// Each entry as its scope, its flags, and its mirrors with `@` for digest-only and `:` for tag-only.
fn entries(state: State) -> Vec<String> {
    let (_, text) = files(&creating(state)).into_iter().find(|(path, _)| path == REGISTRIES_CONF).unwrap();
    let conf = RegistriesConf::parse(text.as_bytes()).unwrap();
    assert_eq!(conf.search, ["registry.access.redhat.com", "docker.io"]);
    let flag = |is_set, word| if is_set { word } else { "" };
    let mut entries = Vec::new();
    for entry in &conf.registries {
        let mut line =
            format!("{}{}{}", entry.scope(), flag(entry.blocked, " blocked"), flag(entry.insecure, " insecure"));
        for mirror in &entry.mirrors {
            let sign = if mirror.pull_from_mirror == "digest-only" { '@' } else { ':' };
            line += &format!(" {sign}{}{}", mirror.location, flag(mirror.insecure, "(insecure)"));
        }
        entries.push(line);
    }
    entries
}

#[test]
fn only_built_in_pools_get_a_config_and_equal_lists_write_nothing() {
    let mirrored = by_digest(&[rule("a.io", &["m.io"]), rule("b.io", &["m.io"])]);
    let first = creating(mirrored.clone());
    assert_eq!(names(&first), ["99-master-generated-registries", "99-worker-generated-registries"]);
    let stored: Vec<_> = first.written.iter().map(|written| &written.machine_config).collect();
    let reordered = by_digest(&[rule("b.io", &["m.io"]), rule("a.io", &["m.io"])]);
    assert_eq!(predict_on(23, &stored, &mirrored, &reordered), Prediction::default());
    assert!(paths(&predict_on(23, &stored, &mirrored, &state())).is_empty(), "the template's file is back");
}

#[test]
fn digest_sources_come_first_and_each_source_has_one_entry() {
    let state = by_digest(&[rule("z.io", &["d.io"]), rule("self.io", &["self.io"]), rule("none.io", &[])])
        .with::<ImageContentSourcePolicy>("old", json!({"repositoryDigestMirrors": [rule("c.io", &["d.io"])]}))
        .with::<ImageTagMirrorSet>(
            "tags",
            json!({"imageTagMirrors": [rule("z.io", &["t.io"]), rule("a.io", &["t.io"])]}),
        );
    assert_eq!(entries(state), ["c.io @d.io", "z.io @d.io :t.io", "a.io :t.io"]);
}

#[test]
fn a_sources_lists_merge_in_topological_order() {
    let merged =
        |lists: &[&[&str]]| entries(by_digest(&lists.iter().map(|list| rule("s.io", list)).collect::<Vec<_>>()));
    assert_eq!(merged(&[&["c.io", "b.io"], &["b.io", "a.io"]]), ["s.io @c.io @b.io @a.io"]);
    assert_eq!(merged(&[&["b.io"], &["a.io"]]), ["s.io @a.io @b.io"]);
    assert_eq!(merged(&[&["b.io", "a.io"], &["a.io", "b.io"]]), ["s.io @a.io @b.io"]);
    assert_eq!(merged(&[&["a.io", "s.io"]]), ["s.io @a.io"]);
    assert_eq!(merged(&[&["s.io", "a.io"]]), ["s.io @s.io @a.io"]);
    assert_eq!(entries(by_digest(&[never("s.io", &["a.io"])])), ["s.io blocked @a.io"]);
}

#[test]
fn flags_spread_to_nested_entries_and_those_inherit_mirrors() {
    let mirrored = by_digest(&[rule("a.io/team", &["m.lab.io/team"]), rule("x.corp.io", &["n.io"])]);
    let sources =
        json!({"blockedRegistries": ["*.corp.io", "a.io/team/old"], "insecureRegistries": ["m.lab.io", "a.io"]});
    let expected = [
        "a.io/team insecure @m.lab.io/team(insecure)",
        "x.corp.io blocked @n.io",
        "*.corp.io blocked",
        "a.io/team/old blocked insecure @m.lab.io/team/old(insecure)",
        "m.lab.io insecure",
        "a.io insecure",
    ];
    assert_eq!(entries(image(mirrored, sources)), expected);
}

#[test]
fn the_release_image_is_blocked_only_if_it_has_an_open_digest_mirror() {
    let blocked = json!({"blockedRegistries": ["quay.io", "b.io"]});
    assert_eq!(entries(image(state(), blocked.clone())), ["b.io blocked"]);
    assert_eq!(creating(image(state(), blocked.clone())).ignored.len(), 1);
    let mirrored = by_digest(&[rule("quay.io/openshift-release-dev/ocp-release", &["m.io/release"])]);
    assert!(entries(image(mirrored, blocked)).contains(&"quay.io blocked".into()));
}

#[test]
fn each_setting_writes_its_own_files() {
    let allowed = |scopes: [&str; 2]| creating(image(state(), json!({"allowedRegistries": scopes})));
    assert_eq!(paths(&allowed(["a.io", "b.io"])), [POLICY_JSON]);
    assert_eq!(files(&allowed(["a.io", "b.io"])), files(&allowed(["b.io", "a.io"])));
    assert_eq!(
        paths(&creating(image(state(), json!({"blockedRegistries": ["a.io"]})))),
        [REGISTRIES_CONF, POLICY_JSON]
    );
    let searched = creating(image(state(), json!({"containerRuntimeSearchRegistries": ["a.io"]})));
    assert_eq!(paths(&searched), ["/etc/containers/registries.conf.d/01-image-searchRegistries.conf"]);
    assert!(
        creating(state().with::<ImageConfig>("cluster", json!({"additionalTrustedCA": {"name": "a"}})))
            .written
            .is_empty()
    );

    let cluster_wide = files(&creating(
        by_digest(&[rule("a.io/app", &["m.io/app"])]).with::<ClusterImagePolicy>("a", signed("a.io/app")),
    ));
    let (path, text) = &cluster_wide[2];
    assert!(
        cluster_wide[1].0 == POLICY_JSON && path == SIGSTORE && text.contains("a.io/app") && text.contains("m.io/app")
    );
    let namespaced = creating(state().with::<ImagePolicy>("shop/a", signed("a.io/app")));
    assert_eq!(paths(&namespaced), [POLICY_JSON, SIGSTORE, "/etc/crio/policies/shop.json"]);
}

#[test]
fn a_generator_that_fails_writes_nothing() {
    let policy = |sources| image(state(), sources).with::<ClusterImagePolicy>("a", signed("a.io/app"));
    for (fault, state) in [
        ("allowed and blocked", image(state(), json!({"allowedRegistries": ["a.io"], "blockedRegistries": ["b.io"]}))),
        ("a stray wildcard", image(state(), json!({"insecureRegistries": ["a.*.io"]}))),
        ("two source policies", by_digest(&[rule("a.io", &["m.io"]), never("a.io", &["n.io"])])),
        ("its own mirror", by_digest(&[never("a.io", &["m.io", "a.io"])])),
        ("under a wildcard", image(by_digest(&[rule("*.a.io", &["m.io"])]), json!({"blockedRegistries": ["x.a.io"]}))),
        ("a blocked scope", policy(json!({"blockedRegistries": ["a.io"]}))),
        ("a scope that is not allowed", policy(json!({"allowedRegistries": ["b.io"]}))),
    ] {
        let prediction = creating(state);
        assert!(prediction.refused.len() == 1 && prediction.written.is_empty(), "{fault}: {prediction:?}");
    }
}
