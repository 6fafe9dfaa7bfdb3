use super::*;

fn paths(texts: &[&str]) -> String {
    let names = &["0", "1", "2"][..texts.len()];
    let files: Vec<_> = names.iter().copied().zip(texts.iter().map(|text| text.as_bytes())).collect();
    read_files(&files, names, &Limits::default()).sound()
}

#[test]
fn differing_copies_in_a_file_are_history() {
    let text = [node("a", 5), node("a", 5), node("a", 3), node("b", 1), node("b", 1)].map(|it| it.to_string()).concat();
    assert_eq!(file(text).sound(), "b@1, added a@5, modified a@3");
    let reborn = [1, 2].map(|n| format!("{}  uid: u{n}\n---\n", node_yaml("a", n))).concat();
    assert_eq!(file(reborn).sound(), "added a@1, deleted a@1, added a@2");
}

#[test]
fn later_paths_and_manifests_are_laid_over_stored_objects() {
    assert_eq!(paths(&[&node_yaml("a", 9), &node_yaml("a", 1), &node_yaml("b", 1)]), "a@9, b@1, overlay a@1");
    assert_eq!(paths(&[&event("ADDED", "a", 9), &node_yaml("a", 1)]), "added a@9, overlay a@1");
    let manifest = "apiVersion: v1\nkind: Node\nmetadata: {name: a}\n";
    assert_eq!(folder(&[("1", manifest), ("2", &node_yaml("a", 1))]).sound(), "a@1, overlay a");
}

#[test]
fn streams_merge_by_revision() {
    let a = [event("ADDED", "a", 1), event("BOOKMARK", "", 3), event("DELETED", "a", 10)].concat();
    let b = [event("ADDED", "b", 2), "{\"type\":\"ERROR\",\"object\":{}}\n".into(), event("MODIFIED", "b", 9)].concat();
    assert_eq!(paths(&[&a, &b, &a]), "OrderGuessed, added a@1, added b@2, gap, modified b@9, deleted a@10");
}

#[test]
fn a_snapshot_takes_its_place_in_a_history() {
    let stream = [event("ADDED", "a", 3), event("MODIFIED", "a", 5)].concat();
    let with = |version| folder(&[("stream", &stream), ("snapshot", &node_yaml("a", version))]).sound();
    assert_eq!(with(2), "a@2, added a@3, modified a@5");
    assert_eq!(with(4), "added a@3, modified a@5");
    assert_eq!(with(6), "added a@3, modified a@5, gap, modified a@6");
}

#[test]
fn long_streams_and_logs_are_read_as_they_are_judged() {
    let padding = " ".repeat(300);
    let events =
        |name, first: u32| (0..4000).map(|n| event("MODIFIED", name, first + 2 * n) + &padding).collect::<String>();
    let log: String =
        (0..9000).map(|n| format!("I0101 00:00:00.{n:06} 1 a.go:1] \"Deleted\" n={n}{padding}\n")).collect();
    let reading = folder(&[("a", &(events("a", 0) + "{\"kind")), ("b", &events("b", 1)), ("log", &log)]);
    let versions = reading.objects().map(|object| object.resource_version.as_ref().unwrap().parse::<u32>().unwrap());
    assert!(versions.eq(0..8000));
    assert_eq!((reading.summary.read, reading.outline().matches("Deleted").count()), (17_000, 9000));
    assert!(reading.error().starts_with("4001: invalid JSON"));
}

#[test]
fn log_and_audit_entries_are_filtered_merged_and_given_once() {
    let line =
        |second, message| format!("2025-07-23T17:28:0{second}Z I0723 17:28:0{second}.0 1 a.go:1] \"{message}\"\n");
    let current = [line(3, "Deleted 3"), line(4, "Not Deleted"), line(5, "Deleted 5")].concat();
    let done = "ResponseComplete";
    let audits = [
        audit(6, "delete", done, 6),
        audit(2, "delete", done, 2),
        audit(7, "get", done, 7),
        audit(8, "delete", "RequestReceived", 8),
    ];
    let reading = folder(&[
        ("current", &current),
        ("previous", &(line(1, "Deleted 1") + &line(3, "Deleted 3"))),
        ("audit", &audits.concat()),
    ]);
    assert_eq!(reading.sound(), "Deleted 1, delete w2, Deleted 3, Deleted 5, delete w6");
}

#[test]
fn other_text_in_a_stream_is_a_gap() {
    for line in ["error: connection lost\n", "Unable to connect\n", "...\n"] {
        let text = ["$ oc get no -w\n", &event("ADDED", "a", 1), line, &event("MODIFIED", "a", 2), "$ \n"].concat();
        assert_eq!(file(text).sound(), "added a@1, gap, modified a@2", "{line}");
    }
}
