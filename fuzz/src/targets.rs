//! A function for each target. None may panic, whatever its input.

use std::{collections::BTreeMap, fs, path::Path, sync::LazyLock};

use serde_json::Value;

use crate::{
    checker::AdmissionRequest,
    common::{json, selector::Selector},
    fix,
    input::{self, Options},
    merge::Strategy,
    model::{EventKind, GroupKind, Limits, Object, Patch, Size, Source},
    part::Part,
    policy::{Config, Requirements, manifest::Manifest},
    yaml::{SourceText, Syntax},
};

/// The first byte of an input chooses its place, since a path says how a file is read. The first is named by itself.
const PLACES: [&str; 6] = [
    "named",
    "a/cluster-scoped-resources/core/nodes/a.yaml",
    "a/namespaces/openshift-machine-api/pods/p/c/c/logs/current.log",
    "config/node/a.json",
    "kustomization.yaml",
    "a.tar",
];

/// Documents, lists, streams, pastes, descriptions, logs, recordings and archives.
pub fn input(data: &[u8]) {
    let Some((&choice, bytes)) = data.split_first() else { return };
    let place = PLACES[usize::from(choice) % PLACES.len()];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(place);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    for object in read(if place == PLACES[0] { &path } else { folder.path() }) {
        json::parse(&object.json).unwrap();
        let origin = object.origin.unwrap();
        ["", "/metadata/name", "/status/conditions/1"].iter().for_each(|path| check_place(&origin.locate(path)));
    }
}

/// The fast path agrees with the parser, and each field has a place.
pub fn yaml(data: &[u8]) {
    let Ok(text) = str::from_utf8(data) else { return };
    for syntax in [Syntax::Yaml, Syntax::Json] {
        let source = |text: String| SourceText { file: "f".into(), text, line: 1, column: 1, syntax };
        let own = source(text.into());
        match own.convert(&limits()) {
            Ok(converted) => {
                let tree = json::parse(&converted.json).unwrap();
                pointers(&tree).iter().take(8).for_each(|pointer| check_place(&own.locate("", pointer)));
                // The fast path declines any text with a tab.
                if syntax == Syntax::Yaml && !text.contains(|c: char| c.is_control() && c != '\n' || c == '\u{feff}') {
                    let parsed = source(format!("#\t\n{text}")).convert(&limits());
                    assert!(parsed.is_ok_and(|parsed| parsed.json == converted.json));
                }
            }
            Err(error) => check_place(&own.problem(error).source.unwrap()),
        }
    }
}

/// Reading JSON in place agrees with reading it into a tree. The text is also read as an admission request.
pub fn json(data: &[u8]) {
    drop(AdmissionRequest::from_json(data, &limits()));
    let Ok(text) = str::from_utf8(data) else { return };
    drop((Object::from_json(text), text.parse::<Selector>()));
    let Ok(tree) = serde_json::from_str::<Value>(text) else { return };
    assert_eq!(json::parse(&json::compact(text)).unwrap(), tree);
    // Of a repeated key the two would take different values, and the readers leave none.
    let compact = tree.to_string();
    for pointer in pointers(&tree).into_iter().take(32).filter(|pointer| !pointer.contains("managedFields")) {
        let expected = tree.pointer(&pointer).map(Value::to_string);
        assert_eq!(json::pointer(&compact, &pointer), expected.as_deref());
        let projected = json::Projection::of(std::slice::from_ref(&pointer)).project(&compact);
        assert!(compact.contains("managedFields") || json::pointer(&projected, &pointer) == expected.as_deref());
    }
}

/// A JSON patch on the first line, and a file below. An edit is refused, or reads back as the patched object.
pub fn edit(data: &[u8]) {
    let Some(end) = data.iter().position(|&byte| byte == b'\n') else { return };
    let Ok(operations) = serde_json::from_slice::<json_patch::Patch>(&data[..end]) else { return };
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &data[end + 1..]).unwrap();
    let before = read(file.path());
    let Some(object) = before.first() else { return };
    // The object is read with its declared fields alone, and another name or kind would make it another object.
    let is_in_spec = |operation: &json_patch::PatchOperation| operation.path().as_str().starts_with("/spec/");
    let mut expected = json::parse(&object.json).unwrap();
    if *object.key.kind.name != *"ControlPlaneMachineSet"
        || !operations.iter().all(is_in_spec)
        || json_patch::patch(&mut expected, &operations).is_err()
    {
        return;
    }
    let patch = Patch {
        object: object.reference(),
        patch: serde_json::json!(operations),
        on_proposal: false,
        before: object.json.clone(),
        origin: object.origin.clone(),
    };
    let Some(bytes) = fix::edited(&patch) else { return };
    fs::write(&file, bytes).unwrap();
    let after = read(file.path());
    assert_eq!(json::parse(&after[0].json).unwrap()["spec"], expected["spec"]);
    assert!(before.iter().skip(1).map(|other| &other.json).eq(after.iter().skip(1).map(|other| &other.json)));
}

/// `plan`'s three-way merge, of a stored object, a manifest and the one applied before.
pub fn merge(data: &[u8]) {
    let Ok([stored, manifest, applied]) = serde_json::from_slice::<[Value; 3]>(data) else { return };
    for (group, kind) in [("", "Service"), ("apps", "Deployment"), ("policy", "PodDisruptionBudget"), ("x", "Custom")] {
        Strategy::of(&GroupKind::new(group, kind)).apply(&mut stored.clone(), &manifest, &applied);
    }
}

/// `plimsoll.yaml`, and files of Gatekeeper's or Kubernetes' policies.
pub fn settings(data: &[u8]) {
    if let Err(problem) = Config::from_yaml("f", &String::from_utf8_lossy(data)) {
        problem.source.iter().for_each(check_place);
    }
    for part in Part::read_all("f", data, &limits()).unwrap_or_default() {
        for pointer in pointers(&part.value).iter().rev().take(8) {
            part.locate_within(pointer, 2, 3).iter().for_each(check_place);
        }
    }
}

fn limits() -> Limits {
    Limits { object_size: Size(1 << 20), ..Limits::default() }
}

/// Reads for the bundled policies, with the whole of each ControlPlaneMachineSet.
fn read(path: &Path) -> Vec<Object> {
    static REQUIREMENTS: LazyLock<Requirements> = LazyLock::new(|| {
        let text = include_str!("../../host/bundled/manifests.json");
        let mut requirements =
            Requirements::of(serde_json::from_str::<BTreeMap<String, Manifest>>(text).unwrap().values());
        let sets = GroupKind::new("machine.openshift.io", "ControlPlaneMachineSet");
        requirements.kinds.get_mut(&sets).unwrap().fields = json::Projection::everything();
        requirements
    });
    let (requirements, limits) = (&*REQUIREMENTS, &limits());
    let options =
        Options { requirements, limits, over_cluster: false, is_laid_over: false, progress: false, tap: None };
    let mut objects = Vec::new();
    let summary = input::read(&[path.into()], &options, &mut |event| {
        use EventKind::{Added, Deleted, Modified, Proposed, Snapshot};
        if let Snapshot(object) | Proposed(object) | Added(object) | Modified(object) | Deleted(object) = event {
            objects.push(object);
        }
    });
    summary.errors.iter().chain(&summary.notices).flat_map(|problem| &problem.source).for_each(check_place);
    objects
}

fn check_place(place: &Source) {
    if let Some(snippet) = &place.snippet {
        assert!(snippet.text.get(snippet.span.clone()).is_some() && snippet.first_line > 0);
    }
}

/// The JSON Pointer of every value.
fn pointers(tree: &Value) -> Vec<String> {
    let below = |step: String, value| pointers(value).into_iter().map(move |rest| format!("/{step}{rest}"));
    let mut found = vec![String::new()];
    match tree {
        Value::Object(members) => {
            found.extend(
                members.iter().flat_map(|(key, value)| below(key.replace('~', "~0").replace('/', "~1"), value)),
            );
        }
        Value::Array(items) => {
            found.extend(items.iter().enumerate().flat_map(|(index, item)| below(index.to_string(), item)));
        }
        _ => {}
    }
    found
}
