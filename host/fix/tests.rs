use std::{fs, path::Path};

use serde_json::{Value, json};

use super::{
    edit::{FileEdit, plan},
    encoding::Encoding,
    file::StagedFile,
    render,
};
use crate::{
    common::json,
    input::tests::objects,
    model::{Object, Patch, Problem},
    yaml::{emit, tests::fuzz},
};

const HEAD: &str = "apiVersion: v1\nkind: Node\nmetadata: {name: a}\n";

fn patch(object: &Object, patch: Value) -> Patch {
    Patch {
        object: object.reference(),
        patch,
        on_proposal: false,
        before: Default::default(),
        origin: object.origin.clone(),
    }
}

fn stage(edit: &FileEdit) -> Result<StagedFile<'_>, Problem> {
    StagedFile::new(&edit.path, &edit.before, &edit.after)
}

/// An edit that adds a field to the first object of a file.
fn any_edit(path: &Path) -> FileEdit {
    plan(&[patch(&objects(path)[0], set("/s", json!(1)))]).0.remove(0)
}

/// Patches the first object of a file, and gives the file's bytes afterwards.
fn edited(bytes: impl AsRef<[u8]>, operations: Value) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("f");
    fs::write(&path, bytes).unwrap();
    let (edits, problems) = plan(&[patch(&objects(&path)[0], operations)]);
    edits.iter().for_each(|edit| stage(edit).unwrap().commit().unwrap());
    problems.first().map_or_else(|| Ok(fs::read(&path).unwrap()), |problem| Err(problem.message.clone()))
}

fn set(path: &str, value: Value) -> Value {
    json!([{"op": "add", "path": path, "value": value}])
}

fn remove(path: &str) -> Value {
    json!([{"op": "remove", "path": path}])
}

#[test]
fn only_the_patched_text_changes() {
    for (before, operations, after) in [
        ("s:\n  # why\n  t: \"\" # c\n", set("/s/t", json!("/dc/vm")), "s:\n  # why\n  t: /dc/vm # c\n"),
        ("s: 'a'\nt: \"b\"\n", set("/s", json!("it's")), "s: 'it''s'\nt: \"b\"\n"),
        ("s: a\n", set("/s", json!("no")), "s: \"no\"\n"),
        ("s:\nt: 1", set("/s", json!(2)), "s: 2\nt: 1"),
        (
            "s:\n    a: 1 # c\n\n# d\nt: 1\n",
            set("/s/b", json!(["x"])),
            "s:\n    a: 1 # c\n    b:\n    - x\n\n# d\nt: 1\n",
        ),
        ("s: {} # c\n", set("/s/a", json!({"b": 1})), "s: # c\n  a:\n    b: 1\n"),
        ("s: # c\n  a: 1\nt: 1\n", remove("/s/a"), "s: {} # c\nt: 1\n"),
        ("s:\n- a: 1\n  b: 2 # c\n", remove("/s/0/a"), "s:\n- b: 2 # c\n"),
        ("s:\n- a # 1\n- b # 2\n- c\n", remove("/s/1"), "s:\n- a # 1\n- c\n"),
        ("s: [a, c]\n", set("/s/1", json!("b")), "s: [a, b, c]\n"),
        ("s: |\n  a\n\nt: 1\n", set("/s", json!("b")), "s: b\n\nt: 1\n"),
        ("s: &s {a: 1}\nt: *s\n", set("/t/a", json!(2)), "s: &s {a: 1}\nt:\n  a: 2\n"),
        ("s: &s {a: 1}\nt:\n  <<: *s\n", set("/t/a", json!(2)), "s: &s {a: 1}\nt:\n  <<: *s\n  a: 2\n"),
    ] {
        let result = edited([HEAD, before].concat(), operations).map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(result, Ok([HEAD, after].concat()));
    }
}

#[test]
fn json_keeps_its_indentation() {
    let file = |spec: Value| {
        let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}, "spec": spec});
        json!({"items": [node], "kind": "List"})
    };
    let (before, after) = (file(json!({"a": 1})), file(json!({"a": 1, "b": {"c": [2]}})));
    for print in [|value: &Value| value.to_string(), |value: &Value| format!("{value:#}\n").replace("  ", "\t")] {
        assert_eq!(edited(print(&before), set("/spec/b", json!({"c": [2]}))), Ok(print(&after).into()));
    }
}

#[test]
fn the_encoding_and_line_ends_stay() {
    for mark in [&b"\xff\xfe"[..], b"\xfe\xff", b"\xef\xbb\xbf"] {
        let encode = |text: &str| Encoding::of(mark).encode(&[HEAD, text].concat().replace('\n', "\r\n"));
        assert_eq!(
            edited(encode("s: # é\n  a: 1\n"), set("/s/b", json!([2]))),
            Ok(encode("s: # é\n  a: 1\n  b:\n  - 2\n"))
        );
    }
}

#[test]
fn an_edit_that_would_reach_another_object_is_refused() {
    let item = |name, spec| format!("- apiVersion: v1\n  kind: Node\n  metadata: {{name: {name}}}\n  spec: {spec}\n");
    let list = format!("kind: List\nitems:\n{}{}", item("a", "&s {x: 1}"), item("b", "*s"));
    assert!(edited(list, set("/spec/x", json!(2))).unwrap_err().contains("anchor"));
}

#[test]
fn streams_excerpts_and_failed_tests_are_refused() {
    let event = json!({"type": "ADDED", "object": {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}}});
    for (text, cause) in [
        (event.to_string(), "a stream"),
        (format!("{HEAD}s: 1\n---\n{HEAD}s: 2\n"), "a stream"),
        (format!("{HEAD}<snip>\n"), "an excerpt"),
        (format!("{HEAD}s: 3\n"), "`/s` does not have the value"),
    ] {
        let message = edited(text, json!([{"op": "test", "path": "/s", "value": 0}])).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[cfg(unix)]
#[test]
fn writing_keeps_links_and_modes_and_notices_a_change() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (target, link) = (folder.path().join("target"), folder.path().join("link"));
    fs::write(&target, HEAD).unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, &link).unwrap();
    let edit = any_edit(&link);
    stage(&edit).unwrap().commit().unwrap();
    assert_eq!(fs::read_to_string(&target).unwrap(), format!("{HEAD}s: 1\n"));
    assert!(link.is_symlink() && target.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
    assert!(stage(&edit).err().unwrap().message.contains("has changed"));
}

#[cfg(target_os = "linux")]
#[test]
fn an_acl_is_kept_and_none_is_inherited() {
    const ACCESS: &str = "system.posix_acl_access";
    // Version 2, then the owner, the user 1234, the group, the mask and others: each a tag, its rights and an id.
    let entries = [(1u16, 6u16, u32::MAX), (2, 6, 1234), (4, 4, u32::MAX), (16, 6, u32::MAX), (32, 0, u32::MAX)];
    let entries =
        entries.map(|(tag, rights, id)| [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat());
    let acl = [2u32.to_le_bytes().to_vec(), entries.concat()].concat();
    let folder = tempfile::tempdir().unwrap();
    let [with, without] = ["with", "without"].map(|name| folder.path().join(name));
    [&with, &without].into_iter().for_each(|path| fs::write(path, HEAD).unwrap());
    if xattr::set(&with, ACCESS, &acl).is_err() {
        return plimsoll_testbed::skip_unsupported("the temporary folder's file system has no ACLs");
    }
    xattr::set(folder.path(), "system.posix_acl_default", &acl).unwrap();
    for (path, expected) in [(with, Some(acl)), (without, None)] {
        stage(&any_edit(&path)).unwrap().commit().unwrap();
        assert_eq!(xattr::get(&path, ACCESS).unwrap(), expected);
    }
}

#[cfg(unix)]
#[test]
fn a_read_only_file_and_one_with_hard_links_are_refused() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("f");
    fs::write(&path, HEAD).unwrap();
    let edit = any_edit(&path);
    fs::hard_link(&path, folder.path().join("other")).unwrap();
    assert!(stage(&edit).err().unwrap().message.contains("hard links"));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o444)).unwrap();
    assert!(stage(&edit).err().unwrap().message.contains("read-only"));
}

#[test]
fn an_edit_made_during_the_write_is_kept_and_a_staged_file_is_never_judged() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("f.yaml");
    fs::write(&path, HEAD).unwrap();
    let edit = any_edit(&path);
    let staged = stage(&edit).unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    assert_eq!(objects(folder.path()).iter().map(|object| &object.json).collect::<Vec<_>>(), [&objects(&path)[0].json]);

    let saved = format!("{HEAD}# mine\n");
    fs::write(&path, &saved).unwrap();
    assert!(staged.commit().unwrap_err().message.contains("has changed"));
    assert_eq!((fs::read_to_string(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (saved, 1));
}

#[test]
fn a_diff_has_the_lines_of_its_file_and_nothing_of_a_neighbour() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let secret = "apiVersion: v1\nkind: secret\ndata: {key: hunter2}\n";
    fs::write(&file, format!("{HEAD}---\n{secret}---\n{}", HEAD.replace("name: a", "name: b"))).unwrap();
    let patches: Vec<_> = objects(file.path()).iter().map(|object| patch(object, set("/s", json!(1)))).collect();
    let (edits, _) = plan(&patches);
    let hunks: Vec<_> = edits[0].diffs.iter().flat_map(|diff| diff.hunks().unwrap()).collect();
    assert_eq!([&*hunks[0].header, &hunks[1].header], ["@@ -1,3 +1,4 @@", "@@ -9,3 +10,4 @@"]);
    assert!(hunks.iter().flat_map(|hunk| &hunk.lines).all(|(_, line)| !line.contains("hunter2")));
}

fn any_value(rng: &mut fastrand::Rng, depth: usize) -> Value {
    const WORDS: [&str; 12] = ["a", "b", "", "no", "1", "a: b", "- #", "é\u{85}", "it's", "a\nb", "x/y", "null"];
    let word = |rng: &mut fastrand::Rng| rng.choice(WORDS).unwrap().to_owned();
    match rng.usize(..if depth == 0 { 4 } else { 9 }) {
        0 => Value::Null,
        1 => rng.i8(..).into(),
        2 | 3 => word(rng).into(),
        4 | 5 => (0..rng.usize(..4)).map(|_| any_value(rng, depth - 1)).collect(),
        _ => Value::Object((0..rng.usize(..4)).map(|_| (word(rng), any_value(rng, depth - 1))).collect()),
    }
}

fn any_pointer(value: &Value, rng: &mut fastrand::Rng) -> String {
    let children: Vec<_> = match value {
        Value::Object(members) => members.iter().map(|(key, value)| (key.replace('/', "~1"), value)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, value)| (index.to_string(), value)).collect(),
        _ => Vec::new(),
    };
    match rng.choice(children) {
        Some((step, child)) if rng.u8(..5) > 0 => format!("/{step}{}", any_pointer(child, rng)),
        _ => rng.choice(["", "", "", "/new", "/-"]).unwrap().into(),
    }
}

#[test]
fn any_patch_in_any_style_reads_back_as_the_patched_object() {
    fuzz(600, |rng| {
        let spec = json!({"a": any_value(rng, 3), "b": any_value(rng, 2)});
        let mut node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}, "spec": spec});
        let block = render::block(&node, 0);
        let text = match rng.u8(..6) {
            0 => node.to_string(),
            1 => format!("{node:#}"),
            2 => emit::flow(&node),
            3 => format!("kind: List\nitems:\n  {}", render::entry(None, &node, 2)),
            4 => block.replace('\n', " # c\n"),
            _ => block,
        };
        let (above, below) = ("# above\n---\n", format!("\n---\n{}", HEAD.replace("name: a", "name: z")));
        let mut operations = Vec::new();
        for _ in 0..4 {
            let [path, from] = [(); 2].map(|()| format!("/spec{}", any_pointer(&node["spec"], rng)));
            let op = rng.choice(["add", "add", "replace", "remove", "move", "copy"]);
            let operation = json!({"op": op, "path": path, "from": from, "value": any_value(rng, 2)});
            let mut patched = node.clone();
            if json_patch::patch(&mut patched, &[serde_json::from_value(operation.clone()).unwrap()]).is_ok() {
                node = patched;
                operations.push(operation);
            }
        }
        let line_end = rng.choice(["\n", "\r\n"]).unwrap();
        let [above, text, below] = [above, &text, &below].map(|text| text.replace('\n', line_end));
        let context = format!("{text}\n{}", Value::from(operations.clone()));
        let after = edited([&*above, &text, &below].concat(), operations.into()).expect(&context);
        assert!(after.starts_with(above.as_bytes()) && after.ends_with(below.as_bytes()), "{context}");
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, after).unwrap();
        assert_eq!(json::parse(&objects(file.path())[0].json).unwrap(), node, "{context}");
    });
}
