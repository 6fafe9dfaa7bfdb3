//! `plimsoll plan` over files, with the test policy.

use std::{fs, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{CommandOutput, TEST_POLICY, dependency, plimsoll, run, widget, widget_doing, write_objects};

/// A folder with `cluster.yaml`, and the files of a change.
struct Workspace(TempDir);

impl Workspace {
    fn new(cluster: &[Value]) -> Self {
        Self(tempfile::tempdir().unwrap()).with("cluster.yaml", cluster)
    }

    fn with(self, name: &str, objects: &[Value]) -> Self {
        fs::create_dir_all(self.0.path().join(name).parent().unwrap()).unwrap();
        write_objects(&self.0.path().join(name), objects);
        self
    }

    fn with_text(self, name: &str, text: impl AsRef<[u8]>) -> Self {
        fs::write(self.0.path().join(name), text).unwrap();
        self
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = plimsoll();
        command
            .current_dir(&self.0)
            .args(["plan", "--no-bundled", "--policies", TEST_POLICY])
            .args(arguments.split(' '));
        command
    }

    fn plan(&self, change: &str) -> CommandOutput {
        run(&mut self.command(&format!("-o json cluster.yaml {change}")))
    }
}

fn manifest(mut object: Value) -> Value {
    object["metadata"].as_object_mut().unwrap().remove("resourceVersion");
    object
}

/// A Widget that is at fault while the Dependency `db` is broken.
fn reader() -> Value {
    widget("reader", json!({"action": "lookup", "dependency": "db"}))
}

fn settings(value: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings", "namespace": "shop"}, "data": {"a": value}})
}

/// The spec of the Widget `echo`, as the policy saw it after the change.
fn echoed(planned: &CommandOutput) -> Value {
    serde_json::from_str::<Value>(&planned.each("findings", "message")[0]).unwrap()["spec"].take()
}

#[test]
fn only_what_the_change_causes_counts_and_the_rest_is_cleared_or_unchanged() {
    let cluster = [widget_doing("report"), widget_doing("undecided"), reader(), dependency("db", false)];
    let broken = Workspace::new(&cluster).with("db.yaml", &[manifest(dependency("db", true))]).plan("-f db.yaml");
    assert_eq!(
        (broken.code, broken.each("findings", "message")),
        (1, vec!["broken, fresh: false, proposal: true".into()])
    );
    assert_eq!((broken.each("unchanged", "rule").len(), &broken.json()["undecided"]), (1, &json!([])));
    let change = &broken.json()["changes"][0];
    assert_eq!(
        (&change["action"], &change["judged"], &change["object"]["name"]),
        (&json!("update"), &json!(true), &json!("db"))
    );

    let cluster = [widget_doing("report"), reader(), dependency("db", true)];
    let mended = Workspace::new(&cluster).with("db.yaml", &[manifest(dependency("db", false))]).plan("-f db.yaml");
    assert_eq!(
        (mended.code, mended.each("cleared", "rule"), mended.each("findings", "rule")),
        (0, vec!["test/error".into()], vec![])
    );
}

#[test]
fn a_manifest_is_merged_as_by_apply_unless_it_replaces() {
    let mut stored = widget("echo", json!({"action": "echo", "applied": 1, "theirs": 2, "earlier": 3}));
    let applied = manifest(widget("echo", json!({"action": "echo", "applied": 1}))).to_string();
    stored["metadata"]["annotations"] = json!({"kubectl.kubernetes.io/last-applied-configuration": applied});
    let workspace = Workspace::new(&[stored])
        .with("new.yaml", &[manifest(widget("echo", json!({"action": "echo", "new": 4})))])
        .with("old.yaml", &[manifest(widget("echo", json!({"earlier": 3})))]);
    assert_eq!(echoed(&workspace.plan("-f new.yaml")), json!({"action": "echo", "theirs": 2, "earlier": 3, "new": 4}));
    assert_eq!(
        echoed(&workspace.plan("-f new.yaml --previous old.yaml")),
        json!({"action": "echo", "theirs": 2, "new": 4})
    );
    assert_eq!(echoed(&workspace.plan("-f new.yaml --replace")), json!({"action": "echo", "new": 4}));
}

#[test]
fn an_object_is_deleted_by_name_or_by_leaving_the_manifests() {
    let workspace = Workspace::new(&[reader(), dependency("db", false)])
        .with("old/all.yaml", &[manifest(reader()), manifest(dependency("db", false))])
        .with("new/all.yaml", &[manifest(reader())]);
    for change in ["--delete Dependency/shop/db", "--delete dependency/db", "-f new --previous old"] {
        let planned = workspace.plan(change);
        assert_eq!(planned.each("findings", "message"), ["absent"], "{change}");
        assert_eq!(planned.each("changes", "action")[0], "delete", "{change}");
    }
    let unreadable =
        workspace.with_text("new/db.yaml", "kind: Dependency\n  apiVersion: [").plan("-f new --previous old");
    assert_eq!((unreadable.code, unreadable.each("changes", "action")), (2, vec!["none".into()]));
}

#[test]
fn a_patch_is_of_either_kind_in_json_or_yaml_however_it_was_saved() {
    let utf16: Vec<u8> = "\u{feff}broken: true\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let steps = r#"[{"op": "replace", "path": "/broken", "value": true}]"#;
    for patch in [steps.as_bytes(), b"- {op: add, path: /broken, value: true}", br#"{"broken": true}"#, &utf16] {
        let planned = Workspace::new(&[reader(), dependency("db", false)])
            .with_text("patch", patch)
            .plan("--patch Dependency/db=patch");
        assert_eq!((planned.code, planned.each("findings", "rule")), (1, vec!["test/error".into()]));
    }
}

#[test]
fn a_change_that_cannot_be_made_names_its_cause() {
    let mut elsewhere = dependency("db", false);
    elsewhere["metadata"]["namespace"] = "mail".into();
    let workspace = Workspace::new(&[reader(), dependency("db", false), elsewhere])
        .with_text("remove.json", r#"[{"op": "remove", "path": "/absent"}]"#)
        .with_text("rename.yaml", "metadata: {name: other}");
    for (change, cause) in [
        ("--delete Dependency/db", "in each of mail, shop"),
        ("--delete Dependency/shop/cache", "holds no such"),
        ("--patch Widget/reader=remove.json", "remove.json"),
        ("--patch Widget/reader=rename.yaml", "cannot change an object's kind, namespace or name"),
        ("--patch Widget/reader=absent.yaml", "cannot read the patch"),
        ("-f absent.yaml", "absent.yaml"),
        ("-k cluster.yaml", "takes a folder"),
        ("--replace", "none is given"),
        ("--fail-on warning", "no change to plan"),
    ] {
        let planned = workspace.plan(change);
        assert!(
            planned.code == 2 && (planned.stdout.clone() + &planned.stderr).contains(cause),
            "{change}: {}{}",
            planned.stdout,
            planned.stderr
        );
    }
}

#[test]
fn a_manifest_without_its_api_version_is_one_error() {
    for kind in ["Widget", "Dependency", "Pod"] {
        let workspace =
            Workspace::new(&[reader()]).with("new.yaml", &[json!({"kind": kind, "metadata": {"name": "a"}})]);
        let planned = workspace.plan("-f new.yaml");
        assert_eq!(planned.code, 2, "{kind}");
        assert_eq!(planned.each("errors", "message"), ["the object has no `apiVersion`"], "{kind}");
    }
}

#[test]
fn what_no_policy_judges_is_marked_and_is_never_clean_by_itself() {
    let workspace = Workspace::new(&[reader(), dependency("db", false), settings("a")])
        .with("settings.yaml", &[settings("b")])
        .with("both.yaml", &[settings("b"), manifest(widget_doing("echo"))]);
    let alone = workspace.plan("-f settings.yaml");
    assert!(alone.code == 3 && alone.each("undecided", "reason")[0].contains("ConfigMap"), "{}", alone.stdout);
    let both = workspace.plan("-f both.yaml").json();
    assert_eq!(
        Value::from_iter(both["changes"].as_array().unwrap().iter().map(|it| it["judged"].clone())),
        json!([false, true])
    );
    assert_eq!(run(&mut workspace.command("-f both.yaml")).code, 3, "there is no cluster");
}

#[test]
fn a_changed_field_that_no_policy_declares_is_not_judged() {
    let workspace = Workspace::new(&[reader(), dependency("db", false)])
        .with_text("unread.yaml", "size: 3")
        .with_text("both.yaml", "{size: 3, broken: null}");
    let unread = workspace.plan("--patch dependency/db=unread.yaml");
    assert!(unread.code == 3 && unread.each("undecided", "reason")[0].contains("`/size`"), "{}", unread.stdout);
    assert_eq!(unread.json()["changes"][0]["judged"], false);

    let both = workspace.plan("--patch dependency/db=both.yaml").json()["changes"][0].take();
    assert_eq!((&both["judged"], &both["unjudgedFields"]), (&json!(true), &json!(["/size"])));
    for format in ["text", "markdown"] {
        let shown =
            run(&mut workspace.command(&format!("-o {format} cluster.yaml --patch dependency/db=both.yaml"))).stdout;
        assert!(shown.contains("1 judged only in part") && shown.contains("(no rule judged `/size`)"), "{shown}");
    }
}

#[test]
fn a_kustomize_folder_is_rendered_by_oc() {
    let Some(oc) = plimsoll_testbed::program("oc") else { return };
    let workspace = Workspace::new(&[reader(), dependency("db", false)])
        .with("overlay/db.yaml", &[manifest(dependency("b", true))])
        .with_text("overlay/kustomization.yaml", "namePrefix: d\nresources: [db.yaml]\n");
    let planned = run(workspace.command("-o json cluster.yaml -k overlay").env("PATH", oc.parent().unwrap()));
    assert_eq!(planned.each("findings", "rule"), ["test/error"]);
    assert!(run(workspace.command("cluster.yaml -k overlay").env("PATH", "")).stderr.contains("none is in `PATH`"));
}

#[test]
fn the_first_lines_answer_and_no_format_shows_a_secret() {
    let mut secret = settings("hunter2");
    secret["kind"] = "Secret".into();
    let workspace = Workspace::new(&[reader(), dependency("db", false)])
        .with("change.yaml", &[secret, settings("hunter2"), manifest(dependency("db", true))]);
    for format in ["text", "markdown", "json", "sarif", "junit", "github", "html"] {
        let planned = run(&mut workspace.command(&format!("cluster.yaml -f change.yaml -o {format}")));
        assert!(
            planned.code == 1 && planned.stdout.contains("test/error") && !planned.stdout.contains("hunter2"),
            "{format}"
        );
        if matches!(format, "text" | "markdown") {
            let opening: String = planned.stdout.lines().take(5).collect();
            assert!(opening.contains("Do not apply") && opening.contains("test/error"), "{opening}");
            assert!(planned.stdout.contains("+broken: true"), "{}", planned.stdout);
        }
    }
}
