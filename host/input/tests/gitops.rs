//! What a GitOps repository holds besides plain manifests.

use super::*;

const BASE: &str = "apiVersion: v1\nkind: Node\nmetadata:\n  name: a\nspec:\n  podCIDR: base\n";

#[test]
fn a_script_is_skipped_and_a_here_document_ends_at_its_word() {
    let script = |yaml: &str| format!("cat <<'END' | oc apply -f -\n{yaml}END\necho done\n");
    let with_variable = script(&BASE.replace("name: a", "name: ${NAME}"));
    let reading = folder(&[("run", &format!("#!/bin/sh\n{}", script(BASE))), ("README.md", &with_variable)]);
    assert_eq!((reading.sound().as_str(), reading.summary.skipped_files.len()), ("", 2));
    assert_eq!(file(script(BASE)).sound(), "a");
    assert!(file(with_variable).undecided().contains("has variables"));
}

#[test]
fn a_stray_here_document_hides_no_object() {
    let yaml = BASE.replace("base", "$1");
    for text in
        [format!("see <<below\n{yaml}"), format!("see <<below\n{yaml}\n```\n"), format!("a <<bb\n{yaml}\nc <<dd\ndd\n")]
    {
        assert!(folder(&[("notes.txt", &text)]).undecided().contains("never ended"), "{text}");
    }
}

#[test]
fn templates_and_patches_are_undecided_and_fail_nothing() {
    let hive = "apiVersion: v1\nkind: Node\nname: a\npatch: '{}'\n";
    for (name, text, reason) in [
        ("chart.yaml", &*BASE.replace("name: a", "name: {{ .Values.name }}"), "a template"),
        ("hive.yaml", hive, "this patch of a Node"),
        (
            "set.yaml",
            &format!("apiVersion: h.io/v1\nkind: SyncSet\nmetadata: {{name: s}}\npatches:\n{}", item(hive)),
            "inside this `SyncSet`",
        ),
        ("kustomization.yaml", "patches:\n- target: {kind: Node}\n  patch: '[]'\n", "this kustomization"),
    ] {
        for path in ["", name] {
            let reading = read_files(&[(name, text.as_bytes())], &[path], &Limits::default());
            assert!(reading.undecided().contains(reason), "{name}: {}", reading.undecided());
        }
    }
    assert!(file("- op: remove\n  path: /spec\n").undecided().contains("no `kind`"));
    let plain =
        read_files(&[("kustomization.yaml", b"resources: [a.yaml]\n")], &["kustomization.yaml"], &Limits::default());
    assert_eq!((plain.sound(), plain.unjudged()), ("".into(), "1 Kustomization".into()));
}

#[test]
fn an_overlays_patch_does_not_hide_its_base() {
    let patch = BASE.replace("base", "patched");
    for kustomization in ["patches:\n- path: ./z/../z/p.yaml\n", "patchesStrategicMerge: [z/p.yaml]\n"] {
        let files = [("base/n.yaml", BASE), ("prod/z/p.yaml", &patch), ("prod/kustomization.yaml", kustomization)];
        let files = files.map(|(name, text)| (name, text.as_bytes()));
        for reading in [
            read_files(&files, &[""], &Limits::default()),
            read_files(&files, &["base/n.yaml", "prod/z/p.yaml"], &Limits::default()),
            file(archives::tar(&files)),
        ] {
            assert_eq!(reading.trees().iter().map(|node| &node["spec"]["podCIDR"]).collect::<Vec<_>>(), ["base"]);
            assert!(reading.undecided().contains("Kustomize patch"));
        }
    }
}
