//! What was meant to be judged and is not must leave the verdict open, and nothing else may.

use super::*;

const GATHERED: &str = "namespaces/works/example.com/biggearboxes/a.yaml";
const TABLE: &str = "NAME   STATE    AGE\na      Active   5d\n";

fn gearbox(metadata: &str, teeth: u32) -> String {
    format!(
        "apiVersion: example.com/v1\nkind: BigGearBox\nmetadata: {{name: a, {metadata}}}\nspec:\n  teeth: {teeth}\n"
    )
}

fn stored(version: u32, uid: &str, teeth: u32) -> String {
    gearbox(&format!("resourceVersion: '{version}', uid: {uid}"), teeth)
}

fn node_with(name: &str, version: u32, uid: &str) -> String {
    format!("{}  uid: {uid}\n", node_yaml(name, version))
}

fn summary(files: &[(&str, &str)], paths: &[&str]) -> InputSummary {
    let files: Vec<_> = files.iter().map(|(name, text)| (*name, text.as_bytes())).collect();
    read_files(&files, paths, &Limits::default()).summary
}

#[track_caller]
fn assert_open(files: &[(&str, &str)], paths: &[&str], text: &str) {
    let InputSummary { undecided, errors, .. } = summary(files, paths);
    assert!(matches!(&undecided[..], [only] if only.reason.contains(text)), "{undecided:?} {errors:?}");
}

#[track_caller]
fn assert_quiet(files: &[(&str, &str)], paths: &[&str]) {
    let InputSummary { undecided, errors, .. } = summary(files, paths);
    assert_eq!((undecided, errors), (vec![], vec![]));
}

#[test]
fn an_edit_that_a_later_path_undoes() {
    let (original, edited, manifest) = (stored(1, "u", 1), stored(1, "u", 2), gearbox("", 2));
    let whole = format!("{original}---\n{}", node_yaml("n", 1));
    let files = [("d/a", &*original), ("edit", &edited), ("manifest", &manifest), ("m/a", &manifest), ("all", &whole)];
    let files = [&files[..], &[("e/a", &*edited)]].concat();
    assert_open(&files, &["edit", "d"], "edit` last");
    for paths in [["manifest", "d"], ["manifest", "d/a"], ["m", "d"]] {
        assert_open(&files, &paths, "` last");
    }
    for paths in [["d", "edit"], ["d/a", "edit"], ["d/a", "d"], ["d/a", "m"], ["d", "e"], ["all", "e"]] {
        assert_quiet(&files, &paths);
    }
}

#[test]
fn differing_copies_of_equal_age_in_a_folder() {
    let (old, edited, new) = (stored(1, "u", 1), stored(1, "u", 2), stored(2, "u", 3));
    assert_open(&[("a", &edited), ("a.bak", &old)], &[""], "remove one");
    assert_open(&[("a", &gearbox("", 1)), ("b", &gearbox("", 2))], &[""], "is judged instead");
    assert_open(&[("a", &edited), ("b", &old), ("c", &old)], &[""], "is judged instead");
    assert_open(&[("x/a", &edited), ("y/a", &old)], &[""], "`--each`");
    assert_quiet(&[("a", &old), ("b", &old)], &[""]);
    assert_quiet(&[("x/a", &old), ("y/a", &stored(2, "again", 1))], &[""]);
    assert_quiet(&[("a", &old), ("b", &edited), ("c", &new)], &[""]);
    assert_quiet(&[("a", &new), ("b", &edited), ("c", &old)], &[""]);
}

#[test]
fn a_path_that_contributes_nothing() {
    let (base, manifest) = (stored(1, "u", 1), gearbox("", 2));
    let template = format!("apiVersion: x.io/v1\nkind: Template\nmetadata: {{name: t}}\nobjects:\n{}", item(&manifest));
    for (text, reason) in [
        ("", "it is empty"),
        ("# nothing\n---\n", "it is empty"),
        (&gearbox("namespace: default", 2), "in `works`"),
        (&manifest.replace("GearBox", "Gearbox"), "did you mean `BigGearBox`"),
        (&manifest.replace("GearBox", "GaerBox"), "did you mean `BigGearBox`"),
        (&manifest.replace("example.com/v1", "v1"), "the group `example.com`"),
        (&template, "inside this `Template`"),
    ] {
        for path in ["d/x", "d"] {
            assert_open(&[("base", &base), ("d/x", text)], &["base", path], reason);
        }
    }
    for text in [
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\n  ownerReferences: [{apiVersion: v1, kind: Node, name: n}]\n",
        "apiVersion: v1\nkind: List\nitems: []\n",
        "I0101 00:00:00.000000 1 a.go:1] \"Started\"\n",
        &manifest.replace("example.com", "other.org"),
    ] {
        assert_quiet(&[("base", &base), ("x", text)], &["base", "x"]);
    }
}

#[test]
fn a_kind_that_is_there_only_in_a_form_that_is_not_judged() {
    let (node, whole, elsewhere) = (node_yaml("n", 1), stored(1, "u", 1), gearbox("namespace: default", 1));
    for (name, text, reason) in [
        ("x", &*elsewhere, "in `works`"),
        ("biggearboxes.txt", TABLE, "`oc get biggearboxes.example.com -n works -o yaml`"),
        ("new-bgb.yaml", "spec:\n  teeth: 2\n", "a fragment"),
    ] {
        assert_open(&[("node", &node), (name, text)], &[""], reason);
        assert_quiet(&[("whole", &whole), (name, text)], &[""]);
        assert_eq!(summary(&[("whole", &whole), (name, text)], &[""]).skipped_files.len(), 0);
    }
    assert_quiet(&[("whole", &whole), ("node-exporter.txt", TABLE), (".keep", "")], &[""]);
}

#[test]
fn a_gathered_file_that_does_not_hold_what_its_path_says() {
    let whole = stored(1, "u", 12);
    let cuts = (0..whole.len()).map(|len| &whole[..len]).filter(|cut| !cut.ends_with('\n'));
    for text in cuts.chain(["Error from server (Forbidden): no\n", "error: no\n", TABLE]) {
        let InputSummary { errors, undecided, skipped_files, .. } = summary(&[(GATHERED, text)], &[""]);
        assert!(errors.len() + undecided.len() > 0 && skipped_files.is_empty(), "{text}");
    }
    assert_quiet(&[(GATHERED, &whole), (&GATHERED.replace("a.yaml", ".keep"), "")], &[""]);
}

#[test]
fn two_clusters_in_one_input() {
    for (one, other) in [(node_with("n", 1, "u"), node_with("n", 2, "v")), (stored(1, "u", 1), stored(1, "v", 1))] {
        for paths in [&[""][..], &["x", "y"]] {
            assert_open(&[("x/a", &one), ("y/a", &other)], paths, "mix clusters");
        }
    }
    assert_open(&[("x/n", &node_yaml("n", 1)), ("y/n", &node_yaml("n", 2))], &[""], "`--each`");
    let (kept, before, after) = (node_with("k", 1, "k"), node_with("n", 1, "u"), node_with("n", 2, "v"));
    assert_quiet(&[("x/k", &kept), ("x/n", &before), ("y/k", &kept), ("y/n", &after)], &["x", "y"]);
}

#[test]
fn advice_names_the_kind_and_its_namespace() {
    for (command, advice) in [("bgb", "bgb -n works"), ("bgb -n own", "bgb -n own"), ("bgb -A", "bgb -A")] {
        assert_open(&[("f", &format!("$ oc get {command}\n{TABLE}"))], &["f"], &format!("`oc get {advice} -o yaml`"));
    }
    assert_open(&[("widgets", TABLE)], &["widgets"], "`oc get widgets.example.com -A -o yaml`");
}
