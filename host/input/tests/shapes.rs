use super::*;

#[test]
fn every_way_to_write_two_objects_reads_alike() {
    let (a, b, ya, yb) = (node("a", 1), node("b", 2), node_yaml("a", 1), node_yaml("b", 2));
    let kindless = |yaml: &str| item(&yaml.replace("apiVersion: v1\nkind: Node\n", ""));
    let list = format!("apiVersion: v1\nitems:\n{}{}kind: List\n", item(&ya), item(&yb));
    for text in [
        format!("---\n# a\n{ya}--- # b\n\n{yb}...\n"),
        format!("%YAML 1.1\n---\n{ya}...\n---\n{yb}---\n"),
        format!("{ya}{yb}"),
        format!("{ya}...\n{yb}"),
        format!("{a}{b}"),
        format!("{a},{b},\n"),
        format!("{a}{}\r{b}\r", " ".repeat(2000)),
        format!("{a:#}\n{b:#}\n"),
        format!("[\n{a:#},\n{b}]"),
        format!("{ya}---\n{b:#}"),
        format!("{}{}", item(&ya), item(&yb)),
        format!("kind: List\nitems: [{a}]\n---\n{yb}"),
        format!("apiVersion: v1\nitems:\n\n{}# b\n{}kind: NodeList\n", kindless(&ya), kindless(&yb)),
        format!("kind: List\nitems:\n  - &a {a}\n  - <<: *a\n    metadata: {}\n", b["metadata"]),
        format!(r#"{{"kind":"NodeList","apiVersion":"v1","items":[{{"metadata":{}}},{b}]}}"#, a["metadata"]),
        format!("{:#}", json!({"apiVersion": "v1", "items": [a, {"kind": "List", "items": [b]}], "kind": "List"})),
        format!("\u{feff}{ya}---\n\u{feff}{yb}"),
        list.replace('\n', "\r\n"),
        list.replace('\n', "\r"),
        list,
    ] {
        let reading = file(&text);
        assert_eq!((reading.sound(), reading.trees()), ("a@1, b@2".into(), vec![a.clone(), b.clone()]), "{text}");
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_eq!(file(utf16(&text, to_bytes)).sound(), "a@1, b@2", "{text}");
        }
    }
}

#[test]
fn fields_are_located_in_the_whole_file() {
    let yaml = format!("# list\nkind: List\nitems:\n{}{}", item(&node_yaml("a", 1)), item(&node_yaml("b", 2)));
    let json = format!("\n[{}, {}]", node("a", 1), node("b", 2));
    for (text, expected) in [(yaml, (12, 11)), (json, (2, 135))] {
        let source = file(text).objects().nth(1).unwrap().origin.as_ref().unwrap().locate("/metadata/name");
        assert_eq!(source.line.zip(source.column), Some(expected));
    }
}

#[test]
fn a_broken_part_costs_only_itself() {
    let (a, b) = (node_yaml("a", 1), node_yaml("b", 2));
    for (text, outline, error) in [
        (format!("{a}---\nkind: x: y\n---\n{b}"), "a@1, b@2", "7: invalid YAML"),
        (format!("items:\n- a: b: c\n{}kind: List\n", item(&b)), "b@2", "2: invalid YAML"),
        (format!("apiVersion: v1\nitems:\n{}", item(&a)), "a@1", "8: the list ends with no `kind`"),
        (format!("{{\"items\": [{},\n", node("a", 1)), "a@1", "2: invalid JSON: it ends"),
        (format!("[{}", node("a", 1)), "a@1", "1: invalid JSON: it ends"),
        (
            format!("{}{{\"type\":\"MOD\n{}", event("ADDED", "a", 1), event("MODIFIED", "a", 3)),
            "added a@1, gap, modified a@3",
            "2: invalid JSON",
        ),
        (format!("{a}---\nreplicas: 3\n"), "a@1", "7: this is not a Kubernetes object"),
        (a.replace("apiVersion: v1\n", ""), "", "1: the object has no `apiVersion`"),
        (a.replace("name: a", "nome: a"), "", "2: the object has no `metadata.name`"),
        ("just words\n".into(), "", "0: it holds no Kubernetes object"),
        ("\x7fELF\0\0".into(), "", "0: it is neither text"),
    ] {
        let reading = file(&text);
        assert_eq!(reading.outline(), outline, "{text}");
        assert!(reading.error().starts_with(error), "{text}\n{}", reading.error());
    }
}

#[test]
fn a_folder_skips_only_what_names_no_wanted_kind() {
    let chart = "kind: Deployment\nspec: {{ toYaml .spec }}: x\n";
    let reading =
        folder(&[("a", &node_yaml("a", 1)), ("chart.yaml", chart), ("README", "Hello.\n"), ("values.yaml", "a: 1\n")]);
    assert_eq!((reading.sound().as_str(), reading.summary.skipped_files.len()), ("a@1", 3));
    assert!(folder(&[("broken.yaml", "kind: Node\nspec: x: y\n")]).error().starts_with("2: "));
}

#[test]
fn oddities_are_noticed() {
    for (text, notice) in [
        (format!("{}spec: 1\nspec: 2\n", node_yaml("a", 1)).into_bytes(), "`/spec` is written more than once"),
        ([node_yaml("a", 1).as_bytes(), b"# caf\xe9\n"].concat(), "not UTF-8"),
    ] {
        let reading = file(text);
        assert_eq!(reading.sound(), "a@1");
        assert!(reading.summary.notices[0].message.contains(notice), "{notice}");
    }
}

#[test]
fn a_file_that_is_not_utf8_anywhere_gets_a_notice_and_is_not_editable() {
    let node = node_yaml("a", 1).into_bytes();
    let latin1 = &b"# caf\xe9\n"[..];
    for parts in [[latin1, &node, b""], [&node, latin1, b""], [&node, b"---\n", latin1]] {
        let reading = file(parts.concat());
        let [notice] = &reading.summary.notices[..] else { panic!("{:?}", reading.summary) };
        assert!(notice.message.contains("not UTF-8") && notice.source.as_ref().unwrap().file.ends_with('f'));
        let origin = reading.objects().next().unwrap().origin.as_deref().and_then(FileOrigin::of).unwrap();
        assert_eq!(origin.edit_target, Err("a file that is not UTF-8"));
    }
}

#[test]
fn a_file_that_cannot_be_opened_gets_its_cause() {
    let reading = read_files(&[("f", b"")], &["f/below"], &Limits::default());
    assert_eq!(reading.error(), "0: it cannot be read: not a directory");
}

#[test]
fn a_must_gather_gives_its_time_and_tells_none_from_not_collected() {
    let copy = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w, namespace: m, resourceVersion: '1', labels: {copy: x}}\nspec:\n";
    let event =
        "apiVersion: v1\ninvolvedObject:\n  kind: Node\n  name: a\nkind: Event\nmetadata:\n  resourceVersion: '1'\n";
    let reading = folder(&[
        ("timestamp", "2021-09-14 12:14:04.3 +0200 CEST m=+2.0\n2021-09-14 12:17:49 +0200 CEST m=+227.5\n"),
        (
            "i/cluster-scoped-resources/core/nodes.yaml",
            &format!("items:\n{}kind: NodeList\n", item(&node_yaml("a", 9))),
        ),
        ("i/cluster-scoped-resources/core/nodes/a.yaml", &node_yaml("a", 10)),
        ("i/namespaces/n/example.com/widgets.yaml", "apiVersion: example.com/v1\nitems: null\nkind: WidgetList\n"),
        ("i/namespaces/m/example.com/widgets/w.yaml", &format!("{copy}{}", "- padding\n".repeat(1000))),
        ("i/namespaces/n/core/events.yaml", &format!("items:\n{}kind: EventList\n", item(event).repeat(2))),
        (
            "i/namespaces/n/pods/p/c/c/logs/current.log",
            "noise\nI0914 10:00:00.0 1 a.go:1] \"Deleted\"\n{\"kind\":\"Node\"}\n",
        ),
    ]);
    assert_eq!(reading.sound(), "2021-09-14T10:17:49Z, a@10, listed Widget in m, listed Widget in n, Deleted");
    assert_eq!(reading.unjudged(), "2 Event, 1 Widget");
}

#[test]
fn folders_that_only_look_like_a_must_gather_are_read() {
    for path in [
        "namespaces/prod/apps/all.yaml",
        "namespaces/prod/core/pods.yaml",
        "cluster-scoped-resources/rbac.authorization.k8s.io/roles/a.yaml",
        "host_service_logs/a.yaml",
        "config/node/a.json",
        "timestamp",
    ] {
        assert_eq!(folder(&[(path, &node_yaml("a", 1)), ("b", &node_yaml("b", 2))]).sound(), "a@1, b@2", "{path}");
    }
}

#[test]
fn insights_files_get_their_kind_and_yield_to_whole_objects() {
    let masked = r#"{"metadata": {"name": "a", "uid": "u", "resourceVersion": "5"}, "spec": {"providerID": "xxxxxx"}}"#;
    assert_eq!(folder(&[("config/node/a.json", masked)]).sound(), "a@5?");
    assert_eq!(folder(&[("config/node/a.json", masked), ("b.yaml", &node_yaml("b", 1))]).sound(), "b@1");
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_loops_end() {
    let root = tempfile::tempdir().unwrap();
    let [inside, outside] = ["in", "out"].map(|name| root.path().join(name));
    [&inside, &outside].into_iter().for_each(|path| fs::create_dir(path).unwrap());
    fs::write(outside.join("a"), event("ADDED", "a", 1)).unwrap();
    for (target, link) in [("../out", "out"), ("../out", "again"), (".", "here")] {
        std::os::unix::fs::symlink(target, inside.join(link)).unwrap();
    }
    let read = || read_paths(std::slice::from_ref(&inside), &Limits::default());
    assert_eq!(read().sound(), "added a@1");

    for (target, link) in [("self", "self"), ("gone", "nodes"), ("editor.1234", ".#lock.yaml")] {
        std::os::unix::fs::symlink(target, inside.join(link)).unwrap();
    }
    let reading = read();
    assert_eq!((reading.outline().as_str(), reading.summary.undecided.len()), ("added a@1", 2));
    assert!(reading.summary.undecided[0].reason.contains("broken link"));
}

#[test]
fn a_flood_of_faults_is_counted_and_not_listed() {
    let errors = file("- 1\n".repeat(50_000) + &item(&node_yaml("a", 1))).summary.errors;
    assert_eq!((errors.len(), errors[20].message.as_str()), (21, "49980 more parts of it cannot be read"));
    assert_eq!(errors[19].source.as_ref().unwrap().line, Some(20));
}

#[test]
fn a_list_with_anchors_may_be_larger_than_an_object() {
    let node = |n: usize| match n {
        0 => format!("{}spec: &spec\n  podCIDR: shared\n", node_yaml("n0", 1)),
        1 => format!("{}spec: &more\n  <<: *spec\n  unschedulable: true\n", node_yaml("n1", 1)),
        _ => format!("{}spec: *more\n", node_yaml(&format!("n{n}"), 1)),
    };
    let list = format!("items:\n{}kind: List\n", (0..200).map(|n| item(&node(n))).collect::<String>());
    let limits = Limits { object_size: crate::model::Size(4096), ..Limits::default() };
    let reading = read_files(&[("f", list.as_bytes())], &["f"], &limits);
    reading.sound();
    assert_eq!(reading.trees().len(), 200);
    assert_eq!(reading.trees()[199]["spec"], json!({"podCIDR": "shared", "unschedulable": true}));
    let source = reading.objects().last().unwrap().origin.as_ref().unwrap().locate("/metadata/name");
    assert_eq!(list.lines().nth(source.line.unwrap() - 1), Some("    name: n99"));

    let strict = Limits { alias_expansion: 1, ..limits };
    let refusal = read_files(&[("f", list.as_bytes())], &["f"], &strict).summary.errors.remove(0);
    assert_eq!(refusal.kind(), crate::model::ProblemKind::Limit);
}

#[test]
fn an_audit_log_may_have_a_nodes_name_before_each_line() {
    let log = [1, 2].map(|id| format!("master-0.example {}", audit(id, "delete", "ResponseComplete", id))).concat();
    assert_eq!(file(log).sound(), "delete w1, delete w2");
}
