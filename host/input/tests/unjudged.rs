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
        ("x", &*elsewhere.replace("name: a", "name: b"), "in `works`"),
        ("biggearboxes.txt", TABLE, "`oc get biggearboxes.example.com -n works -o yaml`"),
    ] {
        assert_open(&[("node", &node), (name, text)], &[""], reason);
        assert_quiet(&[("whole", &whole), (name, text)], &[""]);
        assert_eq!(summary(&[("whole", &whole), (name, text)], &[""]).skipped_files.len(), 0);
    }
    assert_open(&[("whole", &whole), ("x", &elsewhere)], &[""], "in `works`");
    assert_quiet(
        &[("whole", &whole), ("node-exporter.txt", TABLE), ("patch-bgb-health.yaml", "- op: add\n"), (".keep", "")],
        &[""],
    );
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

#[test]
fn nothing_makes_up_for_a_wanted_object_in_a_form_that_is_not_judged() {
    let whole = stored(1, "u", 1);
    let other = "apiVersion: example.com/v1\nkind: BigGearBox\nmetadata:\n  name: b\nspec:\n  teeth: 2\n";
    let prefixed = |prefix: &str| other.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>();
    let page = json!({"apiVersion": "v1", "kind": "NodeList", "metadata": {"continue": "x"}, "items": [node("n", 1)]});
    let status = json!({"apiVersion": "v1", "kind": "Status", "status": "Failure", "message": "Unauthorized"});
    let config_map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}, "data": {"k": other}});
    for (name, text, reason) in [
        ("new-bgb.yaml", "spec:\n  teeth: 2\n", "a fragment"),
        ("all-nodes.yaml", "", "it is empty"),
        ("nodes.json", "[1, 2]", "it holds no object"),
        ("nodes.yaml", "a: b: c\n", "it cannot be read"),
        ("nodes.yaml", "\0\0\0\0", "neither text"),
        ("x", "Error from server (Forbidden): nodes is forbidden\n", "`oc get nodes -o yaml`"),
        ("x.yaml", "The connection to the server was refused\n", "an error from the client"),
        ("x.yaml", &format!("{}error: unexpected EOF\n", node_yaml("n", 1)), "an error from the client"),
        ("x.json", &status.to_string(), "an error from the client"),
        ("x", &page.to_string(), "one page of several"),
        ("x", &prefixed("2026-03-02T09:30:00.1Z "), "other text before its lines"),
        ("x", &prefixed("> "), "other text before its lines"),
        ("x", &other.replace("kind:", "Kind:"), "write `kind`"),
        ("x", &format!("Kind: Node\n{}", node_yaml("n", 1).replace("kind: Node\n", "")), "write `kind`"),
        ("x", &other.replace("spec:", "Spec:"), "write `spec`"),
        ("x", &other.replace("example.com", "Example.Com"), "did you mean"),
        ("x", &config_map.to_string(), "inside this `ConfigMap`"),
        (
            "x",
            &format!("- name: apply it\n  k8s:\n    definitions:\n    {}", item(other).replace('\n', "\n    ")),
            "inside this",
        ),
    ] {
        let reading = folder(&[("whole", &whole), (name, text)]);
        assert!(reading.undecided().contains(reason), "{text}\n{}", reading.undecided());
    }
    assert_quiet(&[("whole", &whole), ("x.yaml", "Error from server (NotFound): pods \"p\" not found\n")], &[""]);
}

#[test]
fn utf16_without_a_mark_is_an_error_that_names_the_cause() {
    let bytes = utf16(&node_yaml("n", 1), u16::to_le_bytes).split_off(2);
    let errors = read_files(&[("n", &bytes)], &[""], &Limits::default()).summary.errors;
    assert!(errors[0].to_string().contains("byte order mark"), "{errors:?}");
}

#[test]
fn a_path_of_which_nothing_can_be_read_is_not_passed_over() {
    assert_open(&[("base", &stored(1, "u", 1)), ("d/notes", "Some words.\n")], &["base", "d"], "nothing in it");
}

#[test]
fn a_path_over_a_stored_cluster_is_a_question() {
    let tuned = "apiVersion: x.io/v1\nkind: Tuned\nmetadata: {name: t}\n";
    let saved = tuned.replace("name: t", "name: t, resourceVersion: '1'");
    let (base, manifest) = (stored(1, "u", 1), gearbox("", 2));
    let files = [("d/a", &*base), ("m/a", &manifest), ("t/a", tuned), ("s/a", &saved)];
    let questions = |paths: &[&str]| summary(&files, paths).proposed_paths.len();
    for paths in [["d", "t"], ["t/a", "d/a"], ["d", "m"], ["d", "s/a"]] {
        assert_eq!(questions(&paths), 1, "{paths:?}");
    }
    for paths in [["m", "t"], ["d", "s"], ["d/a", "s/a"]] {
        assert_eq!(questions(&paths), 0, "{paths:?}");
    }
}

#[test]
fn a_key_in_the_wrong_case_is_found_in_an_edited_copy() {
    let base = format!("{}status: {{}}\n", stored(1, "u", 1));
    let edited = base.replace("uid: u", "uid: u, Labels: {a: b}");
    assert_open(&[("base", &base), ("edit", &edited)], &["base", "edit"], "write `labels`");
}
